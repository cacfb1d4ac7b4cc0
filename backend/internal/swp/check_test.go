package swp

import (
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/backend/internal/isel"
	"github.com/restructure/restructure/backend/internal/lower"
	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/opt"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/machine"
)

// pipelined returns the code of a loop over one statement, for the R8000.
func pipelined(t *testing.T, statement string) *expander {
	t.Helper()
	text := "\tSUBROUTINE S(N, A, X, Y)\n\tREAL*8 A, X(*), Y(*)\n\tDO I = 9, N\n\t" + statement + "\n\tEND DO\n\tEND\n"
	file, err := parse.Read(&ir.Source{Path: "s.f", Text: []byte(text)}, ir.Fortran, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	module, err := lower.Files([]*ir.File{file}, lower.Options{Roundoff: 2})
	if err == nil {
		err = opt.Module(module, opt.Options{Level: 3, Pipeline: true, Predicate: true, Check: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	f := isel.Func(module.Funcs[0], isel.NewLinker(module, 8, false))
	best, err := Options{Pipeline: machine.PipelineOf("r8000")}.plan(f, f.Loops[0])
	if best == nil {
		t.Fatal(err)
	}
	return best.expand()
}

const axpy = "Y(I) = Y(I) + A*X(I)"

func TestIntervalsAreThoseOfTheBounds(t *testing.T) {
	for statement, want := range map[string]float64{
		axpy:                       1.5, // three references, two to a cycle
		"Y(I) = A*Y(I-1) + X(I)":   4,   // one madd after another
		"Y(I) = A*Y(I-2) + X(I)":   2,   // two such chains
		"Y(I) = A/(Y(I-1) + X(I))": 24,  // a sum and a division
		"A = A + X(I)*Y(I)":        1,   // partial sums leave the two loads
	} {
		x := pipelined(t, statement)
		if got := float64(x.interval) / float64(x.unroll); got != want {
			t.Errorf("%s takes %v cycles, want %v", statement, got, want)
		}
		if err := x.check(); err != nil {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

func TestCheckerFindsEachKindOfFault(t *testing.T) {
	first := func(x *expander, class machine.Class) *mir.Inst {
		insts := x.passes[0].Insts
		return &insts[slices.IndexFunc(insts, func(in mir.Inst) bool { return in.Op.Class == class })]
	}
	// A schedule that was made for one processor is wrong for a slower one.
	slowed := func(x *expander) *machine.Pipeline {
		slower := *x.Pipeline
		x.Pipeline, x.original.Pipeline = &slower, &slower
		return &slower
	}
	for want, spoil := range map[string]func(*expander){
		"finds another value":        func(x *expander) { first(x, machine.FloatLoad).Dst = x.NewReg(mir.Floats) },
		"has the wrong address":      func(x *expander) { first(x, machine.FloatStore).Imm += 8 },
		"too many memory references": func(x *expander) { slowed(x).Capacity[machine.Memory] = 1 },
		"comes too soon":             func(x *expander) { slowed(x).Timings[machine.Madd].Latency = 40 },
	} {
		x := pipelined(t, axpy)
		spoil(x)
		if err := x.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the checker says %v, want %q", err, want)
		}
	}
}
