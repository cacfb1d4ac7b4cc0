package highlight

import (
	"reflect"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func TestFreeForm(t *testing.T) {
	got := Lines("call f(0.5_wp, a%data) ! why\n  !$omp do\nc = 'a&\n&!b'", &ir.File{FreeForm: true})
	want := [][]Piece{
		{{"keyword", "call"}, {"", " f("}, {"number", "0.5_wp"}, {"", ", a%data) "}, {"comment", "! why"}},
		{{"directive", "  !$omp do"}},
		{{"", "c = "}, {"string", "'a&"}},
		{{"string", "&!b'"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
