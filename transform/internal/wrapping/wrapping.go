// Package wrapping makes the test that a nest's counters, bounds and subscripts do not wrap around. Under -fwrapv the
// analysis still takes them for exact; see [ir.MarkWrapping]. The test bounds each by a polynomial in the magnitudes of
// what the nest leaves alone, and evaluates that in floating point, where it cannot wrap itself.
//
//	for (i = 0; i < n; i++)
//	    for (j = 0; j < n; j++)       =>     |n|*|n| + 2*|n| + 1 < 2147483647
//	        a[i*n+j] = 0;
package wrapping

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Tests returns the tests that the exact operations of a nest fit their types. ok is false if some have no test.
func Tests(facts *deps.Loop) (tests []ir.Expr, ok bool) {
	b := &bounder{facts: facts, demands: map[int64]envelope{}}
	b.statement(facts.Stmt, ceilings{})
	for _, size := range slices.Sorted(maps.Keys(b.demands)) {
		tests = append(tests, ir.NewBinary(ir.Lt, b.spell(b.demands[size]), double(capacity(size))))
	}
	return tests, !b.failed
}

// envelope is a polynomial that bounds an absolute value. A key lists, in order, a byte for each factor of a term:
// its position among the leaves. Nil is no bound at all.
type envelope map[string]float64

const (
	maxLeaves = 64
	maxTerms  = 32
)

func (m envelope) combine(other envelope, coefficients func(x, y float64) float64) envelope {
	if m == nil || other == nil {
		return nil
	}
	result := maps.Clone(m)
	for term, y := range other {
		result[term] = coefficients(result[term], y)
	}
	return result
}

func (m envelope) plus(other envelope) envelope {
	return m.combine(other, func(x, y float64) float64 { return x + y })
}

func (m envelope) or(other envelope) envelope { return m.combine(other, math.Max) }

func (m envelope) times(other envelope) envelope {
	if m == nil || other == nil || len(m)*len(other) > maxTerms {
		return nil
	}
	result := envelope{}
	for a, x := range m {
		for b, y := range other {
			factors := []byte(a + b)
			slices.Sort(factors)
			result[string(factors)] += x * y
		}
	}
	return result
}

// capacity is the greatest signed integer of a size, less a margin for rounding where there is any.
func capacity(size int64) float64 {
	if size >= 8 {
		return 9e18
	}
	return float64(int64(1)<<(8*size-1) - 1)
}

func widest(t *ir.Type) float64 {
	if t.Unsigned {
		return math.Ldexp(1, 8*int(t.Size))
	}
	return math.Ldexp(1, 8*int(t.Size)-1)
}

// ceilings bounds the scalars that the nest sets, at one point of it.
type ceilings map[*ir.Var]envelope

type bounder struct {
	facts  *deps.Loop
	leaves []ir.Expr
	// demands holds, by the size of a type, what must fit it.
	demands map[int64]envelope
	// inHeader is set in the outermost loop's own bounds, which are sure to be evaluated.
	inHeader bool
	failed   bool
}

func (b *bounder) list(list []ir.Stmt, known ceilings) {
	// Control may come to a label from where less is known.
	atEntry := maps.Clone(known)
	for _, s := range list {
		if _, isLabel := s.(*ir.LabelDef); isLabel {
			forgetSet(atEntry, list)
			known = maps.Clone(atEntry)
		}
		b.statement(s, known)
	}
}

// forgetSet drops the scalars that list may change.
func forgetSet(known ceilings, list []ir.Stmt) {
	// An opaque statement may store into what it does not name.
	if ir.ContainsStmt(list, ir.IsStmt[*ir.Opaque]) || ir.ContainsExpr(list, ir.IsExpr[*ir.OpaqueExpr]) {
		clear(known)
	}
	deps.VisitTargets(list, func(target ir.Expr) { delete(known, ir.VarOf(target)) })
}

func (b *bounder) statement(s ir.Stmt, known ceilings) {
	forgetSet(known, []ir.Stmt{s})
	if loop, ok := s.(*ir.Loop); ok {
		b.counted(loop, known)
		return
	}
	ir.Exprs(s, func(e ir.Expr) { b.check(e, known) })
	ir.Bodies(s, func(body []ir.Stmt) { b.list(body, maps.Clone(known)) })
	set := func(v *ir.Var, value ir.Expr) {
		if v != nil && value != nil && v.Type.Kind == ir.Integer && v.Storage != nil &&
			v.Storage.Class == ir.Automatic && !v.Reachable && len(v.Storage.Vars) == 1 {
			known[v] = b.of(value, known)
		}
	}
	switch s := s.(type) {
	case *ir.Assign:
		set(ir.VarOf(s.Target), s.Value)
	case *ir.Declare:
		for i, value := range s.Inits {
			set(s.Vars[i], value)
		}
	}
}

func (b *bounder) counted(loop *ir.Loop, known ceilings) {
	b.inHeader = loop == b.facts.Stmt
	step, end := envelope{"": 1}, b.of(loop.Hi, known)
	if loop.Step != nil {
		step = b.of(loop.Step, known)
		b.check(loop.Step, known)
	}
	b.check(loop.Lo, known)
	if bound := strictBound(loop); bound != nil {
		b.check(bound, known)
		end = b.of(bound, known)
	} else if b.check(loop.Hi, known); loop.Index.Type.Kind == ir.Integer {
		b.demand(end.plus(step), loop.Index.Type)
	}
	inside := maps.Clone(known)
	inside[loop.Index] = b.of(loop.Lo, known).or(end)
	b.inHeader = false
	b.list(loop.Body, inside)
}

// strictBound returns the n of a loop that counts by ones while i < n or i > n, and so stops before it can wrap.
func strictBound(loop *ir.Loop) ir.Expr {
	step, _ := ir.LiteralStep(loop)
	last, ok := loop.Hi.(*ir.Binary)
	if !ok || last.Span.Source != nil || !(step == 1 && last.Op == ir.Sub || step == -1 && last.Op == ir.Add) {
		return nil
	}
	convert, converts := ir.Bare(last.X).(*ir.Convert)
	mayNarrow := converts && convert.X.Type().Size >= convert.T.Size
	if by, _ := ir.Literal(last.Y); by != 1 || mayNarrow {
		return nil
	}
	return last.X
}

// check demands that each exact operation in e fits.
func (b *bounder) check(e ir.Expr, known ceilings) {
	ir.Inspect(e, func(x ir.Expr) bool {
		if ir.MayOverflow(x) && !x.Type().Wraps {
			b.demand(b.of(x, known), x.Type())
		}
		return !b.failed
	})
}

func (b *bounder) demand(m envelope, t *ir.Type) {
	most := 0.0
	for _, term := range slices.Sorted(maps.Keys(m)) {
		value := m[term]
		b.failed = b.failed || value >= capacity(t.Size) && term != ""
		for _, leaf := range []byte(term) {
			value *= widest(b.leaves[leaf].Type())
		}
		most += value
	}
	switch {
	case m == nil || m[""] > capacity(t.Size) || len(m) > maxTerms:
		b.failed = true
	case most <= capacity(t.Size):
	case b.demands[t.Size] == nil:
		b.demands[t.Size] = m
	default:
		b.demands[t.Size] = m.or(b.demands[t.Size])
	}
}

// of bounds e. Wrapping into a signed type never makes a value greater, so the bound holds either way.
func (b *bounder) of(e ir.Expr, known ceilings) envelope {
	e = ir.Bare(e)
	t := e.Type()
	if t.Kind != ir.Integer {
		return nil
	}
	if value, ok := ir.IntValue(e); ok && !ir.IsConfigurable(e) && !ir.MayOverflow(e) && (value >= 0 || !t.Unsigned) {
		return envelope{"": math.Abs(float64(value))}
	}
	m := known[ir.VarOf(e)]
	if m == nil && !t.Unsigned {
		m = b.ofOperation(e, known)
	}
	if m == nil {
		m = b.ofLeaf(e)
	}
	if m == nil && !ir.MayOverflow(e) && t.Size < 8 {
		m = envelope{"": widest(t)}
	}
	return m
}

func (b *bounder) ofOperation(e ir.Expr, known ceilings) envelope {
	switch e := e.(type) {
	case *ir.Convert:
		return b.of(e.X, known)
	case *ir.Unary:
		if e.Op == ir.Neg || e.Op == ir.Plus {
			return b.of(e.X, known)
		}
	case *ir.Intrinsic:
		if slices.Contains([]string{"abs", "min", "max", "mod"}, e.Name) {
			m := envelope{}
			ir.Operands(e, func(x ir.Expr) { m = m.or(b.of(x, known)) })
			return m
		}
	case *ir.Binary:
		if e.X.Type().Kind == ir.Pointer {
			return envelope{"": 1 << 60} // no object is bigger
		}
		x := b.of(e.X, known)
		switch by, _ := ir.Literal(e.Y); {
		case e.Op == ir.Add || e.Op == ir.Sub:
			return x.plus(b.of(e.Y, known))
		case e.Op == ir.Mul:
			return x.times(b.of(e.Y, known))
		case e.Op == ir.Div || e.Op == ir.Rem || e.Op == ir.Shr:
			return x
		case e.Op == ir.Shl && 0 < by && by < 63:
			return x.times(envelope{"": math.Ldexp(1, int(by))})
		case e.Op == ir.Pow && by == 2:
			return x.times(x)
		}
	}
	return nil
}

// ofLeaf bounds e by its own value, if the guard can read that.
func (b *bounder) ofLeaf(e ir.Expr) envelope {
	v := ir.VarOf(e)
	if v != nil {
		e = ir.NewRef(v)
	}
	isSure := b.inHeader || v != nil && !v.Optional && (v.Storage == nil || v.Storage.Class != ir.Indirect)
	isNew := func(x ir.Expr) bool { return ir.VarOf(x) != nil && ir.VarOf(x).Temporary }
	if !isSure || ir.MayOverflow(e) || ir.Contains(e, isNew) || !ir.IsWritable(e) || !b.facts.IsInvariant(e) {
		return nil
	}
	i := slices.IndexFunc(b.leaves, func(leaf ir.Expr) bool { return leaf == e || v != nil && ir.VarOf(leaf) == v })
	if i < 0 {
		if len(b.leaves) == maxLeaves {
			return nil
		}
		i = len(b.leaves)
		b.leaves = append(b.leaves, e)
	}
	return envelope{string([]byte{byte(i)}): 1}
}

func double(value float64) ir.Expr {
	if value <= math.MaxInt32 {
		return ir.NewInt(int64(value), ir.Int32)
	}
	return &ir.RealConst{Typed: ir.Typed{T: ir.Float64}, Digits: strconv.FormatFloat(value, 'e', -1, 64)}
}

func (b *bounder) spell(m envelope) (sum ir.Expr) {
	join := func(op ir.Op, x, y ir.Expr) ir.Expr {
		if x == nil {
			return y
		}
		return ir.NewBinary(op, x, y)
	}
	for _, term := range slices.Backward(slices.Sorted(maps.Keys(m))) {
		var product ir.Expr
		if m[term] != 1 || term == "" {
			product = double(m[term])
		}
		for _, leaf := range []byte(term) {
			product = join(ir.Mul, product, ir.NewIntrinsic("abs", ir.NewConvert(b.leaves[leaf], ir.Float64)))
		}
		if m[term] != 0 {
			sum = join(ir.Add, sum, product)
		}
	}
	return sum
}
