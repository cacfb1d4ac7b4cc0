package calls_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// randomProgram returns routines that call each other in cycles. The first prints, and the second calls an unknown one.
func randomProgram(t *testing.T, random *rand.Rand) *ir.File {
	const routines = 12
	var text strings.Builder
	for r := range routines {
		fmt.Fprintf(&text, "      RECURSIVE SUBROUTINE S%d\n", r)
		for range random.IntN(3) {
			fmt.Fprintf(&text, "      CALL S%d\n", random.IntN(routines))
		}
		switch r {
		case 0:
			text.WriteString("      PRINT *, 1\n")
		case 1:
			text.WriteString("      CALL UNSEEN\n")
		}
		text.WriteString("      END\n")
	}
	file, err := parse.Read(&ir.Source{Path: "in.f", Text: []byte(text.String())}, ir.Fortran, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestComponentsAgreeWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 200 {
		file := randomProgram(t, random)
		view, all := calls.Link([]*ir.File{file}, false).ViewFrom(file), file.Routines
		// The components are found on demand, so the order of the questions must not matter.
		for _, i := range random.Perm(len(all)) {
			r := all[i]
			reached := slices.Collect(view.Reach(r))
			want := calls.Traits{Transfers: slices.Contains(reached, all[0]), Open: slices.Contains(reached, all[1])}
			if got := view.TraitsOf(r); got != want {
				t.Errorf("trial %d: %s has the traits %+v, want %+v", trial, r.Name, got, want)
			}
			for _, target := range all {
				if got := view.LeadsTo(r, target); got != slices.Contains(reached, target) {
					t.Errorf("trial %d: %s leads to %s: %v", trial, r.Name, target.Name, got)
				}
			}
			var callees []*ir.Routine
			for _, call := range view.OutlineOf(r).Calls {
				callees = append(callees, view.Callees(call)...)
			}
			if got := view.CallsItself(r); got != slices.Contains(slices.Collect(view.Reach(callees...)), r) {
				t.Errorf("trial %d: %s calls itself: %v", trial, r.Name, got)
			}
		}
	}
}
