package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/polyhedral"
)

type (
	affine     = polyhedral.Affine
	constraint = polyhedral.Constraint
)

// All forms share one layout of columns: the loops of a statement, outermost
// first; those of a second statement, in a dependence; and then symbols, which are
// the nest's parameters and the variables of the new loops.
const (
	maxDepth    = 6
	firstSymbol = 2 * maxDepth
)

func column(i int) affine      { return polyhedral.Variable(i) }
func constant(n int64) affine  { return affine{Const: n} }
func negated(a affine) affine  { return affine{}.Plus(-1, a) }
func minus(a, b affine) affine { return a.Plus(-1, b) }

// within returns the constraints lo <= a <= hi.
func within(a, lo, hi affine) []constraint { return []constraint{a.AtLeast(lo), hi.AtLeast(a)} }

// usesLoops reports whether a depends on a loop of a statement.
func usesLoops(a affine) bool {
	return !affine{Coefs: a.Coefs[:min(len(a.Coefs), firstSymbol)]}.IsConst()
}

// atSink moves a form from the first statement's loops to the second's.
func atSink(a affine) affine {
	for d := range maxDepth {
		a = a.Substitute(d, column(maxDepth+d))
	}
	return a
}

func mapped(list []constraint, change func(affine) affine) []constraint {
	result := make([]constraint, len(list))
	for i, c := range list {
		form := change(c.Form())
		result[i] = constraint{Coefs: form.Coefs, Const: form.Const, Equality: c.Equality}
	}
	return result
}

// statement is a run of simple statements, which is moved as a whole.
type statement struct {
	body []ir.Stmt
	// loops are those around it in the input, outermost first.
	loops  []*ir.Loop
	domain []constraint
	// tests are the conditions on data that it stands under, outermost first.
	tests    []test
	accesses []*access
	// update is set if the statement only combines values into one element.
	update *update
	// spelled is an update that is one assignment, in a spelling whose references can be replaced; or nil.
	spelled *ir.Assign
	// carries marks the loops that would pass a value on if they were innermost.
	// It does so in every iteration if recurs is set too, and not just from or to one, or through a temporary.
	carries, recurs [maxDepth]bool
	// ordered marks the loops whose iterations must all keep their order, whether or not they pass values on.
	ordered [maxDepth]bool
}

// test is a condition of an IF that holds loops.
type test struct {
	cond    ir.Expr
	negated bool
	// depth is the number of loops around the IF.
	depth int
	reads []*access
	// lasts is set if the IF's own statements cannot change the condition.
	lasts bool
}

func (t test) same(other test) bool { return t.cond == other.cond && t.negated == other.negated }

// array is storage that overlaps no other; a scalar is one with no subscripts.
type array struct {
	written bool
	// scratch is set if each iteration of some loops can have its own copy.
	scratch *scratch
}

// access is a reference to an element.
type access struct {
	array *array
	expr  ir.Expr
	write bool
	// exposed is set for a read of an element that the statement's earlier assignments have not written.
	exposed bool
	// subs lists the subscripts, the fastest varying first.
	subs []subscript
	// fields tells apart the members of a struct.
	fields string
}

// subscript is an affine form or, if not exact, only names the loops that it depends on.
type subscript struct {
	affine
	exact bool
}

func (a *access) uses(loop int) bool {
	return slices.ContainsFunc(a.subs, func(s subscript) bool { return s.Coef(loop) != 0 })
}

func (a *access) sameElement(b *access) bool {
	return a.array == b.array && a.fields == b.fields && slices.EqualFunc(a.subs, b.subs, func(x, y subscript) bool {
		return x.exact && y.exact && x.Equal(y.affine)
	})
}

// isUnitStride reports whether a loop steps from an element to its neighbour.
func (a *access) isUnitStride(loop int) bool {
	if len(a.subs) == 0 || !a.subs[0].exact || a.fields != "" && !ir.Is[*ir.Index](ir.Bare(a.expr)) {
		return false
	}
	step := a.subs[0].Coef(loop)
	return step*step == 1 && a.runsAlongRow(loop)
}

// runsAlongRow reports whether a loop moves the contiguous subscript alone.
func (a *access) runsAlongRow(loop int) bool {
	return len(a.subs) > 0 && a.uses(loop) && !(&access{subs: a.subs[1:]}).uses(loop)
}

func (a *access) isStrided(loop int) bool { return a.uses(loop) && !a.isUnitStride(loop) }

// asDeclared returns the access without the subscripts that the expansion of a scratch has added.
func (a *access) asDeclared() *access {
	if !a.isScratch() {
		return a
	}
	declared := *a
	declared.subs = a.subs[:len(a.subs)-a.array.scratch.depth]
	return &declared
}

// asCached returns the access as the caches feel it. The copies of a scalar or of one row lie close enough together
// that a step from one to the next costs nothing. Those of a matrix do not.
func (a *access) asCached() *access {
	if declared := a.asDeclared(); len(declared.subs) < 2 {
		return declared
	}
	return a
}

func (s *statement) touches(test func(*access) bool) bool {
	return slices.ContainsFunc(s.accesses, test)
}

func (s *statement) runsDown(loop int) bool {
	step, _ := ir.Literal(s.loops[loop].Step)
	return step < 0
}

// loopsOf returns the loops whose indexes e mentions, itself or through scratch storage.
func (s *statement) loopsOf(e ir.Expr) (loops [maxDepth]bool) {
	ir.Inspect(e, func(x ir.Expr) bool {
		a := s.accessAt(x)
		for d, loop := range s.loops {
			loops[d] = loops[d] || ir.VarOf(x) == loop.Index || a != nil && a.uses(d)
		}
		return true
	})
	return loops
}

// accessAt returns the access that an expression of the statement is, or nil.
func (s *statement) accessAt(e ir.Expr) *access {
	if i := slices.IndexFunc(s.accesses, func(a *access) bool { return a.expr == e }); i >= 0 {
		return s.accesses[i]
	}
	return nil
}

// mayTrap looks at the top node of an expression only.
func mayTrap(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var.Optional || e.Var.Storage != nil && e.Var.Storage.Class == ir.Indirect
	case *ir.Binary:
		divisor, _ := ir.Literal(e.Y)
		return e.T.Kind == ir.Integer && (e.Op == ir.Div || e.Op == ir.Rem || e.Op == ir.Pow) && divisor <= 0
	case *ir.Intrinsic:
		return e.T.Kind == ir.Integer && (e.Name == "mod" || e.Name == "modulo")
	}
	return ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e) || ir.IsUserFunction(e)
}
