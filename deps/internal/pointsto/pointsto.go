// Package pointsto finds the blocks of memory that the pointers of a C program may point into.
//
//	static double *vector(int n) { return malloc(8*n); }
//	s->in = vector(n);                       s->in:  {the first call's block}
//	s->out = vector(n);              =>      s->out: {the second call's block}
//	apply(s->in, s->out);                    in each call of apply, its two parameters are apart
//	apply(s->out, s->in);
//
// The analysis ignores the order of statements (Andersen, "Program analysis and specialization for the C programming
// language", 1994). It tells fields apart by their bytes, so that casts and unions need no rules of their own (Wilson
// and Lam, "Efficient context-sensitive pointer analysis for C programs", 1995). A routine that takes or returns
// pointers is analysed anew for each call, as far as a budget goes (Nystrom, Kim and Hwu, "Importance of heap
// specialization in pointer analysis", 2004).
//
// A block whose address reaches code out of sight has escaped. A pointer from such code may point into any of those.
package pointsto

import (
	"slices"
	"sync"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/parse/ir"
)

// Analysis answers for one program. The work is done at the first question. It is safe for concurrent use.
type Analysis struct {
	// asCalled takes the calls in sight, and fromAnywhere lets every routine be called with anything.
	// Either returns nil if the program is beyond the analysis.
	asCalled, fromAnywhere func() *program
}

// New returns the analysis of the C files in a graph.
func New(graph *calls.Graph) *Analysis {
	return &Analysis{
		asCalled:     sync.OnceValue(func() *program { return solved(graph, false) }),
		fromAnywhere: sync.OnceValue(func() *program { return solved(graph, true) }),
	}
}

// AreApart reports whether two pointers of a routine are in different blocks in every call that the program makes.
func (a *Analysis) AreApart(r *ir.Routine, x, y Path) bool {
	p := a.asCalled()
	if p == nil || len(p.instances[r]) == 0 {
		return false
	}
	return !slices.ContainsFunc(p.instances[r], func(in *instance) bool { return in.mayMeet(x, y) })
}

// AreAlwaysApart reports whether they are so whoever calls the routine, and whatever it is passed.
func (a *Analysis) AreAlwaysApart(r *ir.Routine, x, y Path) bool {
	p := a.fromAnywhere()
	return p != nil && p.shared[r] != nil && !p.shared[r].mayMeet(x, y)
}

func (in *instance) mayMeet(x, y Path) bool {
	some, others := in.targetsOf(x), in.targetsOf(y)
	return slices.ContainsFunc(some, func(a *place) bool {
		return slices.ContainsFunc(others, func(b *place) bool { return in.mayBeOne(a.block, b.block) })
	})
}

func (s *solver) mayBeOne(a, b *block) bool {
	outside := s.unknown.block
	return a == b || a == outside && b.isExposed || b == outside && a.isExposed
}

// targetsOf returns the places that a path may point to. It changes nothing.
func (in *instance) targetsOf(path Path) (targets []*place) {
	loads := path.loads
	if isRegister(path.root) {
		loads = loads[1:]
		if n := in.registers[path.root]; n != nil {
			targets = n.places
		}
	} else if b := in.existingBlock(path.root); b != nil {
		targets = []*place{{block: b}}
	} else {
		return []*place{in.unknown}
	}
	for _, load := range loads {
		targets = in.loadedFrom(targets, load)
	}
	return targets
}

func (in *instance) loadedFrom(addresses []*place, load move) (values []*place) {
	for _, address := range addresses {
		if address == in.unknown {
			values = ir.AppendNew(values, in.unknown)
			continue
		}
		load.leavesArray = address.block.isRecast
		read := load.applied(*address).covering(pointerSize)
		for _, written := range address.block.written {
			if written.meets(read) {
				values = ir.AppendNew(values, written.places...)
			}
		}
	}
	return values
}
