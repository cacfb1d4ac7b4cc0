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

// Question asks something of one instance of a routine.
type Question func(*instance) bool

// Holds reports whether the answer is yes in every call that the program makes of a routine.
func (a *Analysis) Holds(r *ir.Routine, q Question) bool {
	p := a.asCalled()
	if p == nil || len(p.instances[r]) == 0 {
		return false
	}
	return !slices.ContainsFunc(p.instances[r], func(in *instance) bool { return !q(in) })
}

// AlwaysHolds reports whether it is so whoever calls the routine, and whatever it is passed.
func (a *Analysis) AlwaysHolds(r *ir.Routine, q Question) bool {
	p := a.fromAnywhere()
	return p != nil && p.shared[r] != nil && q(p.shared[r])
}

// Apart asks whether two pointers are in different blocks.
func Apart(x, y Path) Question {
	if y.root == calleesRoot {
		x, y = y, x
	}
	return func(in *instance) bool {
		if in.startsOutside(x) && in.startsOutside(y) && (len(x.loads) > 0 || len(y.loads) > 0) {
			return false // which settles most questions about a library at once
		}
		if x.root == calleesRoot {
			return y.root != calleesRoot && !in.calleesMayMeet(in.targetsOf(y.root, y.loads))
		}
		some, others := in.targetsOf(x.root, x.loads), in.targetsOf(y.root, y.loads)
		return !slices.ContainsFunc(some, func(a *place) bool {
			return slices.ContainsFunc(others, func(b *place) bool { return in.mayBeOne(a.block, b.block) })
		})
	}
}

// Unshared asks whether the pointers that a path may load last, from different addresses, are in different blocks.
func Unshared(x Path) Question {
	return func(in *instance) bool {
		last := len(x.loads) - 1
		if last < 0 || last == 0 && isRegister(x.root) || x.root == calleesRoot {
			return false
		}
		isShared := func(c cell) bool { return !c.isFresh && len(c.places) > 0 }
		return !slices.ContainsFunc(in.cellsAt(in.targetsOf(x.root, x.loads[:last]), x.loads[last]), isShared)
	}
}

// OnlyLent asks whether the address of a local variable goes to callees alone, and none of them keeps it.
func OnlyLent(v *ir.Var) Question {
	return func(in *instance) bool {
		b := in.locals[v]
		if b == nil {
			return true
		}
		for _, n := range in.registers {
			if slices.ContainsFunc(n.places, func(p *place) bool { return p.block == b }) {
				return false
			}
		}
		return !b.isStored && !b.isExposed
	}
}

// startsOutside reports whether code out of sight may have provided a path's variable, or what that points to.
func (in *instance) startsOutside(x Path) bool {
	switch {
	case x.root == calleesRoot:
		return true
	case isRegister(x.root):
		n := in.registers[x.root]
		return n != nil && slices.Contains(n.places, in.unknown)
	}
	b := in.existingBlock(x.root)
	return b != nil && b.hasEscaped
}

func (s *solver) mayBeOne(a, b *block) bool {
	outside := s.unknown.block
	return a == b || a == outside && b.isExposed || b == outside && a.isExposed
}

// targetsOf returns the places that some loads lead to from a variable. It changes nothing.
func (in *instance) targetsOf(root *ir.Var, loads []move) (targets []*place) {
	if isRegister(root) {
		loads = loads[1:]
		if n := in.registers[root]; n != nil {
			targets = n.places
		}
	} else if b := in.existingBlock(root); b != nil {
		targets = []*place{{block: b}}
	} else {
		return []*place{in.unknown}
	}
	for _, load := range loads {
		cells := in.cellsAt(targets, load)
		targets = nil
		for _, c := range cells {
			targets = ir.AppendNew(targets, c.places...)
		}
	}
	return targets
}

// cellsAt returns those that a load may read.
func (in *instance) cellsAt(addresses []*place, load move) (cells []cell) {
	for _, address := range addresses {
		if address == in.unknown {
			cells = append(cells, cell{node: in.fromOutside})
			continue
		}
		load.leavesArray = address.block.isRecast
		read := load.applied(*address).covering(pointerSize)
		for _, written := range address.block.written {
			if written.meets(read) {
				cells = append(cells, written)
			}
		}
	}
	return cells
}
