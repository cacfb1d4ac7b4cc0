package tune

import (
	"testing"
	"time"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/tuning"
)

func TestWhenAProgramIsBehind(t *testing.T) {
	took := func(milliseconds ...time.Duration) *trial {
		made := &trial{hasFailed: milliseconds == nil}
		for _, m := range milliseconds {
			made.runs = append(made.runs, &run{elapsed: m * time.Millisecond})
		}
		return made
	}
	for name, c := range map[string]struct {
		tuned, rival *trial
		want         bool
	}{
		"slower in every run": {took(103, 104, 105), took(100, 100, 150), true},
		"slightly slower":     {took(101, 101), took(100), false},
		"disturbed":           {took(130, 100, 120), took(100), false},
		"a lucky rival":       {took(100), took(80, 100, 100), false},
		"a failure":           {took(), took(100), true},
		"a rival's failure":   {took(100), took(), false},
	} {
		if got := isBehind(c.tuned, c.rival); got != c.want {
			t.Errorf("%s: behind is %v", name, got)
		}
	}
}

func TestWideningAddsWhatRanAndKeepsSumsInOrder(t *testing.T) {
	hot := hotOutline(t)
	hot.loops()[2].entry.Choice.Ways = tuning.InOrder
	files := []*ir.File{hot[0].file}
	loops := hot.widened(files, stepsProfile).plan(nil).Routines[0].Loops
	if len(loops) != 4 || !loops[2].Choice.Has(tuning.InOrder) || loops[3].Line != 10 {
		t.Errorf("the loops are %+v", loops)
	}
	if got := len(hot.widened(files, stepsProfile[:3]).loops()); got != 4 {
		t.Errorf("%d loops are listed, though one of five never ran", got)
	}
}
