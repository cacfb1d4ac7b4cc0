package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// state is what a walk knows at one point.
type state struct {
	// bindings hold the scalars that may have changed since the walk's epoch began.
	bindings []binding
	// isShared is set if another state has the same list, which is then copied before it changes.
	isShared bool
	epoch    int
	path     *path
	// unreachable is set after a jump, until a label is reached.
	unreachable bool
}

type binding struct {
	object *object
	value  sym.Poly
	// defined is set if every way here assigns the scalar.
	defined bool
}

// path is the chain of conditions under which control reaches a point.
type path struct {
	cond  *sym.Cond
	outer *path
	depth int
	all   *sym.Cond
}

func (p *path) and(c *sym.Cond) *path {
	if c == sym.True {
		return p
	}
	return &path{cond: c, outer: p, depth: p.length() + 1}
}

func (p *path) length() int {
	if p == nil {
		return 0
	}
	return p.depth
}

func (p *path) guard(t *sym.Table) *sym.Cond {
	if p == nil {
		return sym.True
	}
	if p.all == nil {
		p.all = t.And(p.outer.guard(t), p.cond)
	}
	return p.all
}

func find(bindings []binding, o *object) *binding {
	for i := range bindings {
		if bindings[i].object == o {
			return &bindings[i]
		}
	}
	return nil
}

// findNear is find with a guess at the position: lists that have grown from one start agree on most.
func findNear(bindings []binding, o *object, position int) *binding {
	if position < len(bindings) && bindings[position].object == o {
		return &bindings[position]
	}
	return find(bindings, o)
}

func (s *state) bind(b binding) {
	if s.isShared {
		s.bindings = append(make([]binding, 0, len(s.bindings)+1), s.bindings...)
		s.isShared = false
	}
	if old := find(s.bindings, b.object); old != nil {
		*old = b
	} else {
		s.bindings = append(s.bindings, b)
	}
}

func (s *state) isDefined(o *object) bool {
	b := find(s.bindings, o)
	return b != nil && b.defined
}

// assuming returns a copy of s for the case that c holds.
func (s *state) assuming(c *sym.Cond) state {
	s.isShared = true
	branch := *s
	branch.require(c)
	return branch
}

// require goes on only where c holds.
func (s *state) require(c *sym.Cond) {
	s.path = s.path.and(c)
	s.unreachable = s.unreachable || c == sym.False
}

func (r *routineFacts) valueIn(s *state, o *object) sym.Poly {
	if b := find(s.bindings, o); b != nil {
		return b.value
	}
	if value, ok := r.fixedValue(o); ok {
		return sym.Int(value)
	}
	return r.table.Symbol(entry{o, s.epoch}).Poly()
}

// fixedValue returns the initial value of an integer that nothing can change.
func (r *routineFacts) fixedValue(o *object) (int64, bool) {
	v := o.Vars[0]
	if len(v.Init) != 1 || v.Init[0].Value == nil || !r.aliases.IsConstant(o) || ir.IsConfigurable(v.Init[0].Value) {
		return 0, false
	}
	value, ok := ir.IntValue(v.Init[0].Value)
	return value, ok && v.Type.Kind == ir.Integer && v.Type.Holds(value) && fitsCoefficient(value)
}

// merge joins two ways of reaching a point, as gated SSA does.
//
//	IF (P) THEN
//	   K = K + 1           =>        K is K0 + (P ? 1 : 2)
//	ELSE
//	   K = K + 2
//	END IF
func (w *walker) merge(a, b state) state {
	switch {
	case a.unreachable:
		return b
	case b.unreachable:
		return a
	}
	shared, onlyA, onlyB := fork(a.path, b.path)
	viaA, viaB := w.conjunction(onlyA), w.conjunction(onlyB)
	merged := state{epoch: a.epoch, path: shared.and(w.table.Or(viaA, viaB))}
	if a.epoch != b.epoch {
		merged.epoch = w.nextEpoch()
		return merged
	}
	merged.bindings = make([]binding, 0, max(len(a.bindings), len(b.bindings))+1)
	shares := 0
	for i, x := range a.bindings {
		if y := findNear(b.bindings, x.object, i); y != nil {
			x.value = w.choose(viaA, x.value, y.value, x.object.ValueType())
			x.defined = x.defined && y.defined
			shares++
		} else {
			x.value = w.choose(viaA, x.value, w.valueIn(&b, x.object), x.object.ValueType())
			x.defined = false
		}
		merged.bindings = append(merged.bindings, x)
	}
	for i, y := range b.bindings {
		if shares < len(b.bindings) && findNear(a.bindings, y.object, i) == nil {
			value := w.choose(viaA, w.valueIn(&a, y.object), y.value, y.object.ValueType())
			merged.bindings = append(merged.bindings, binding{y.object, value, false})
		}
	}
	return merged
}

// fork returns the start that two paths share, and the conditions that each has after it, innermost first.
func fork(a, b *path) (shared *path, onlyA, onlyB []*sym.Cond) {
	for a != b {
		if a.length() >= b.length() {
			onlyA = append(onlyA, a.cond)
			a = a.outer
		} else {
			onlyB = append(onlyB, b.cond)
			b = b.outer
		}
	}
	return a, onlyA, onlyB
}

// maxGateDepth bounds the history of a value that the walk of a whole routine keeps.
const maxGateDepth = 2

func gateDepth(p sym.Poly) (depth int) {
	for _, term := range p.Terms {
		if a := term.Atom; a.Kind == sym.Gate {
			depth = max(depth, 1+gateDepth(a.Args[0]), 1+gateDepth(a.Args[1]))
		}
	}
	return depth
}

// maxConjuncts bounds the conditions that one merge keeps.
const maxConjuncts = 32

func (w *walker) conjunction(innermostFirst []*sym.Cond) *sym.Cond {
	if len(innermostFirst) > maxConjuncts {
		return w.maybe()
	}
	slices.Reverse(innermostFirst)
	return w.table.And(innermostFirst...)
}

// choose returns x if c holds, else y.
func (w *walker) choose(c *sym.Cond, x, y sym.Poly, t *ir.Type) sym.Poly {
	if x.Equal(y) || c == sym.True {
		return x
	}
	if c == sym.False {
		return y
	}
	tooRich := w.sites != nil && (!isSmall(c) || max(gateDepth(x), gateDepth(y)) >= maxGateDepth)
	if tooRich || t.IsFloat() || t.Kind == ir.Pointer && baseOf(x) != baseOf(y) {
		return w.fresh(t)
	}
	return w.table.Select(c, x, y)
}
