package lower

import (
	"slices"
	"sync"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
)

// Loops are tested at the bottom, behind a first test outside them.

// inLoop lowers the body of the loop s, each of whose iterations starts at top.
func (f *function) inLoop(s ir.Stmt, top *ssa.Block, body func()) {
	outer, span := f.loop, s.At().Span
	f.loop = &ssa.SourceLoop{Span: span, Routine: f.code.Name, Lanes: f.lanes, IsCold: f.isCold(span)}
	if f.lanes == nil {
		f.loop.Lanes = sync.OnceValue(func() int64 { return f.provedLanes(s) })
	}
	f.lanes, top.Source = nil, f.loop
	body()
	f.loop = outer
}

// provedLanes asks the dependence analysis how far apart conflicting references are.
func (f *function) provedLanes(s ir.Stmt) int64 {
	if !ir.Is[*ir.Loop](s) && len(f.code.HintsOn(s, ir.Concurrent)) > 0 {
		return 0
	}
	site, _ := f.countedSite(s)
	if site == nil {
		return 1
	}
	facts := site.Analyze()
	if len(facts.Obstacles)+len(facts.Elements)+facts.Inspections() > 0 ||
		slices.ContainsFunc(facts.Private, func(p deps.Private) bool { return holdsElements(p.Var, p.Copy) }) ||
		slices.ContainsFunc(facts.Reductions, func(r deps.Reduction) bool { return holdsElements(r.Var, r.Copy) }) {
		return 1
	}
	return facts.SafeLanes()
}

// countedSite returns a loop as the dependence analysis takes it, with the same statements in the same order; or nil.
func (f *function) countedSite(s ir.Stmt) (*deps.Site, *ir.Loop) {
	scope := f.facts.Scope(f.code)
	switch s := s.(type) {
	case *ir.Loop:
		return scope.Site(s), s
	case *ir.While:
		if s.Cond == nil || ir.HasEffects(s.Cond) {
			break
		}
		form := counted.NewRecognizer(f.code, scope).FormOf(s)
		if form != nil && form.Requires == nil && !form.Hoisted {
			return scope.Site(s).Replace(append(slices.Clone(form.Before), form.Loop)).Site(form.Loop), form.Loop
		}
	}
	return nil, nil
}

// holdsElements reports whether a thread's copy of a variable would be of an array, such as one that v points to.
func holdsElements(v *ir.Var, shape deps.Copy) bool { return shape.Bounds != nil || !isLoneScalar(v) }

// isLoneScalar reports whether no array element can be v.
func isLoneScalar(v *ir.Var) bool {
	return v != nil && v.Type.IsScalar() && !v.Reachable && !v.Unlistable
}

func (f *function) while(s *ir.While) {
	if f.runInParts(s) {
		return
	}
	f.statements(s.Init)
	top, done := f.NewBlock(), f.NewBlock()
	test := func() {
		if s.Cond == nil {
			f.Jump(top)
		} else {
			f.locate(s.Cond.At())
			f.branch(s.Cond, top, done)
		}
	}
	// A test that may hold labels cannot be written twice.
	bottom, once := f.NewBlock(), ir.Contains(s.Cond, func(e ir.Expr) bool { _, ok := e.(*ir.BlockExpr); return ok })
	switch {
	case s.TestLast:
		f.Jump(top)
	case once:
		f.Jump(bottom)
	default:
		test()
	}
	f.inLoop(s, top, func() {
		f.Block = top
		f.statements(s.Body)
		f.placeLabel(s.Next)
		f.statements(s.Post)
		f.enter(bottom)
		test()
	})
	f.Block = done
	f.placeLabel(s.Done)
}

// repeat runs body, which starts at the block top, a number of times that may be zero or less.
func (f *function) repeat(trips *ssa.Value, body func(top *ssa.Block)) {
	left, top, done := f.keep(value{trips}, ir.Int64), f.NewBlock(), f.NewBlock()
	f.Branch(f.Op(ssa.Lt, f.Int(0), trips), top, done)
	f.Block = top
	body(top)
	rest := f.With(ssa.Sub, f.load(left)[0], 1)
	f.store(left, value{rest})
	f.Branch(f.With(ssa.Ne, rest, 0), top, done)
	f.Block = done
}

// countUp runs body with each index from 0 to below n.
func (f *function) countUp(n *ssa.Value, body func(i *ssa.Value)) {
	index := f.keep(value{f.Int(0)}, ir.Int64)
	f.repeat(n, func(*ssa.Block) {
		i := f.load(index)[0]
		body(i)
		f.store(index, value{f.With(ssa.Add, i, 1)})
	})
}

// progression is the values that the index of a counted loop takes.
type progression struct {
	index       *ir.Var
	first, step value
	// trips is 0 or less if there are none.
	trips *ssa.Value
}

func (f *function) progression(index *ir.Var, lo, hi, step ir.Expr) progression {
	t := index.Type
	p := progression{index: index, first: f.value(lo), step: f.number(1, t)}
	last := f.value(hi)
	if step != nil {
		p.step = f.value(step)
	}
	if t.Kind != ir.Integer {
		span := f.arithmetic(ir.Add, f.arithmetic(ir.Sub, last, p.first, t), p.step, t)
		p.trips = f.convert(f.arithmetic(ir.Div, span, p.step, t), t, ir.Int64)[0]
		return p
	}
	first := p.first[0]
	if !ir.HasEffects(lo) && !ir.HasEffects(hi) && (step == nil || !ir.HasEffects(step)) && t.Size == 4 && !t.Unsigned { // in whole registers, what the two have in common cancels
		first, last = f.subscript(lo), value{f.subscript(hi)}
	}
	p.trips = f.tripsBetween(first, last[0], p.step[0])
	return p
}

func (f *function) tripsBetween(first, last, step *ssa.Value) *ssa.Value {
	if step.IsInt(-1) {
		return f.count(last, first)
	}
	return f.Op(ssa.Div, f.Op(ssa.Add, f.Op(ssa.Sub, last, first), step), step)
}

// after returns the value of the index after n steps.
func (f *function) after(p progression, n *ssa.Value) value {
	return value{f.narrow(f.Op(ssa.Add, p.first[0], f.Op(ssa.Mul, n, p.step[0])), p.index.Type)}
}

// iterate runs body with each value of the index, and leaves the index at the first value not run.
func (f *function) iterate(p progression, body func(top *ssa.Block)) {
	t := p.index.Type
	if t.Kind == ir.Pointer {
		t = ir.Int64
	}
	current, step := f.keep(p.first, t), f.keep(p.step, t)
	var final place
	if t.IsFloat() {
		final = current
	} else {
		final = f.keep(f.after(p, f.Max(p.trips, f.Int(0))), t)
	}
	f.repeat(p.trips, func(top *ssa.Block) {
		f.store(f.variable(p.index), f.load(current))
		body(top)
		f.store(current, f.arithmetic(ir.Add, f.load(current), f.load(step), t))
	})
	f.store(f.variable(p.index), f.load(final))
}

func (f *function) doLoop(s *ir.Loop) {
	f.runLoop(f.progression(s.Index, s.Lo, s.Hi, s.Step), s)
	f.placeLabel(s.Done)
}

// iteration lowers the body of a DO or a for.
func (f *function) iteration(s ir.Stmt, top *ssa.Block) {
	f.inLoop(s, top, func() {
		switch s := s.(type) {
		case *ir.Loop:
			f.statements(s.Body)
			f.placeLabel(s.Next)
		case *ir.While:
			f.statements(s.Body)
			f.placeLabel(s.Next)
		}
	})
	f.locate(s.At())
}
