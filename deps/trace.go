package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file runs the symbolic walk through a whole nest, and keeps what it knows before each statement.
//
//	L = 0
//	DO J = 1, N
//	   DO I = 1, M
//	      L = L + 1
//	      A(L) = 0          here L is (J-1)*MAX(M,0) + I, and 1 <= I <= M

// Trace holds the values of the scalars at every statement of a nest.
type Trace struct {
	// Root stands before the outermost loop, and End at the end of its body.
	Root, End *Point

	p      *prover
	points []*Point
	// stable finishes a value of the walk.
	stable *translation
	// toIndexes replaces counters by the loops' indexes, and toCounters undoes that.
	toIndexes, toCounters *sym.Subst
	// required is what the answers so far rest on; see [Trace.Test].
	required *sym.Cond
	// deadline is the count of steps at which questions go unanswered.
	deadline int

	// These are found on first use.
	typical   *sym.Cond
	spellings map[*sym.Atom]spelling
}

// Point is a statement of a nest, with what is known just before it.
type Point struct {
	Stmt ir.Stmt
	// Bodies holds the points of the lists in a counted loop, an IF or a block.
	Bodies [][]*Point
	// Outer is the innermost loop around the statement, or nil.
	Outer *Point

	trace  *Trace
	state  state
	stores int
	// accesses are those of the whole statement. The first few, up to own, are not in its bodies.
	accesses []*access
	own      int
	// A counted loop's index is lo + step*counter.
	frame    *frame
	index    *sym.Atom
	lo, step sym.Poly
}

// indexOf is the tag of the symbol for a loop's index.
type indexOf struct{ loop *Point }

// Trace walks the nest, or returns nil if it is beyond the analysis. The nest must have no jumps.
func (l *Loop) Trace() (trace *Trace) {
	l.ask(func(p *prover) {
		if p.summary.failure != nil || len(ir.CountJumps(l.Stmt.Body)) > 0 {
			return
		}
		t := &Trace{p: p, required: sym.True, deadline: p.Steps() + maxTraceSteps}
		w := p.newWalker()
		t.Root = t.visit(w, l.Stmt, nil)
		t.stable = translate(w.stableValues(nil), nil)
		t.relateIndexes()
		trace = t
	})
	return trace
}

// maxTraceSteps bounds the work on the questions about one trace.
const maxTraceSteps = 3000

// spend abandons the question in hand once the budget is used up.
func (t *Trace) spend() {
	if t.p.Steps() > t.deadline {
		panic(Obstacle{Cause: TooComplex})
	}
}

func (t *Trace) pointAt(w *walker, s ir.Stmt, outer *Point) *Point {
	return &Point{Stmt: s, Outer: outer, trace: t, state: w.assuming(sym.True), stores: w.stores}
}

func (t *Trace) visit(w *walker, s ir.Stmt, outer *Point) *Point {
	pt, first := t.pointAt(w, s, outer), len(w.accesses)
	t.points = append(t.points, pt)
	body := func(list []ir.Stmt, outer *Point) {
		if pt.Bodies == nil {
			pt.own = len(w.accesses) - first
		}
		var points []*Point
		for _, inner := range list {
			points = append(points, t.visit(w, inner, outer))
		}
		pt.Bodies = append(pt.Bodies, points)
	}
	w.stmt = s
	switch s := s.(type) {
	case *ir.Loop:
		t.iterate(w, pt, func() { body(s.Body, pt) })
	case *ir.If:
		w.branch(w.truth(s.Cond), func() { body(s.Then, outer) }, func() { body(s.Else, outer) })
	case *ir.Block:
		w.open(s.Locals)
		body(s.Body, outer)
	default:
		w.statement(s)
		pt.own = len(w.accesses) - first
	}
	pt.accesses = slices.Clip(w.accesses[first:])
	return pt
}

// iterate walks the body of a counted loop at any one iteration, and then steps over the loop.
func (t *Trace) iterate(w *walker, pt *Point, body func()) {
	loop := pt.Stmt.(*ir.Loop)
	w.readAll(loop.Lo, loop.Hi, loop.Step)
	s := w.summarizeLoop(loop)
	if s.failure != nil || !s.counted || s.leaves || slices.ContainsFunc(s.accesses, writesIndexOf(s)) {
		panic(Obstacle{Cause: Uncounted, Stmt: loop})
	}
	// The outermost loop keeps its counter, which the prover knows.
	here := w.instantiate(func(a *sym.Atom) (sym.Poly, bool) { return a.Poly(), a == t.p.summary.counter })
	pt.frame = &frame{stmt: loop, counter: here.Atom(s.counter).Atom(), last: here.Poly(s.last), counted: true}
	pt.frame.inRange = here.Cond(s.inRange)
	if pt.Outer != nil && pt.Outer.Outer != nil {
		pt.frame.outer = pt.Outer.frame
	}
	pt.index = w.table.Symbol(indexOf{pt})
	pt.lo, pt.step = here.Poly(s.lo), here.Poly(s.step)

	before := w.assuming(sym.True)
	w.invalidateAll(s.accesses, here)
	for _, b := range s.start {
		w.bind(binding{b.object, here.Poly(b.value), false})
	}
	w.path = w.path.and(pt.frame.inRange)
	body()
	if pt.Outer == nil {
		t.End = t.pointAt(w, nil, pt)
	}
	w.state = before
	w.finishLoop(s, here)
}

func writesIndexOf(s *loopSummary) func(*access) bool {
	return func(a *access) bool { return a.write && a.base() == s.index.Address }
}

func (t *Trace) relateIndexes() {
	table, loops := t.p.table, map[*sym.Atom]*Point{}
	for _, pt := range t.points {
		if pt.frame != nil {
			pt.lo, pt.step = t.stable.Poly(pt.lo), t.stable.Poly(pt.step)
			loops[pt.frame.counter] = pt
		}
	}
	t.toIndexes = table.NewSubst(func(s *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		loop := loops[a]
		if loop == nil {
			return sym.Poly{}, false
		}
		distance := loop.index.Poly().Sub(s.Poly(loop.lo))
		if loop.step.IsConst() && loop.step.Const > 1 {
			return table.ExactQuo(distance, loop.step.Const), true
		}
		return table.Quo(distance, s.Poly(loop.step)), true
	})
	t.toCounters = table.NewSubst(func(_ *sym.Subst, a *sym.Atom) (sym.Poly, bool) {
		tag, ok := a.Tag.(indexOf)
		if !ok {
			return sym.Poly{}, false
		}
		return tag.loop.lo.Add(table.Mul(tag.loop.step, tag.loop.frame.counter.Poly())), true
	})
}

// inIndexes returns a value in terms of the loops' indexes.
func (t *Trace) inIndexes(value sym.Poly) sym.Poly {
	value = t.toIndexes.Poly(value)
	for _, term := range value.Terms {
		if a := term.Atom; a.Kind == sym.Exact && term.Coef%a.Args[1].Const == 0 {
			value = value.AddScaled(-term.Coef, a.Poly()).AddScaled(term.Coef/a.Args[1].Const, a.Args[0])
		}
	}
	return value
}

func isIndex(a *sym.Atom) bool { return ir.Is[indexOf](a.Tag) }

func isUnknown(a *sym.Atom) bool { return ir.Is[*unknown](a.Tag) }

// mayVary reports whether an atom, by itself, may have another value in another iteration.
func mayVary(a *sym.Atom) bool { return a.Kind == sym.Counter || isIndex(a) || isUnknown(a) }

func varies(value sym.Poly) bool { return value.Any(sym.NewTest(mayVary)) }

// Loops returns the loops around the point, outermost first.
func (pt *Point) Loops() []*Point {
	if pt.Outer == nil {
		return nil
	}
	return append(pt.Outer.Loops(), pt.Outer)
}

// walker returns a walk that starts at the point.
func (pt *Point) walker() *walker {
	w := pt.trace.p.newWalker()
	w.state, w.stores = pt.state.assuming(sym.True), pt.stores
	return w
}

func (pt *Point) value(e ir.Expr) sym.Poly { return pt.trace.stable.Poly(pt.walker().peek(e)) }

func (pt *Point) truth(e ir.Expr) *sym.Cond { return pt.trace.stable.Cond(pt.walker().truth(e)) }

// reached returns the condition under which control comes to the point.
func (pt *Point) reached() *sym.Cond {
	return pt.trace.stable.Cond(pt.state.path.guard(pt.trace.p.table))
}

// access returns a reference, made at the point, as the summary of the outermost loop would list it.
func (pt *Point) access(e ir.Expr) *access {
	a := &access{location: pt.walker().locate(e), expr: e, stmt: pt.Stmt, guard: pt.state.path.guard(pt.trace.p.table)}
	if pt.Outer != nil && pt.Outer.Outer != nil {
		a.frame = pt.Outer.frame
	}
	return pt.trace.stable.access(a)
}

// SameValue reports whether two expressions are proved equal at the point.
func (pt *Point) SameValue(x, y ir.Expr) (same bool) {
	attempt(func() {
		a, b := pt.value(x), pt.value(y)
		isExact := !x.Type().IsFloat() && !y.Type().IsFloat()
		same = a.Equal(b) || isExact && pt.proves(pt.trace.p.table.EQ(a, b))
	})
	return same
}

// Constant returns the value of an integer at the point, if that is known and no -D can change it.
func (pt *Point) Constant(e ir.Expr) (value int64, known bool) {
	attempt(func() {
		v := pt.trace.p.context.Poly(pt.value(e))
		value, known = v.Const, v.IsConst()
	})
	return value, known
}

// AreIdentical reports whether two integers are equal whatever values their variables have.
func (t *Trace) AreIdentical(x, y ir.Expr) (same bool) {
	attempt(func() {
		w := t.p.newWalker()
		same = w.peek(x).Equal(w.peek(y))
	})
	return same
}

// Survives reports whether e has the same value throughout some later statements as at the point.
// It takes different arrays to be apart, as the tests of a [Nest] ensure.
func (pt *Point) Survives(e ir.Expr, later []*Point) (survives bool) {
	t, p := pt.trace, pt.trace.p
	attempt(func() {
		w := pt.walker()
		w.read(e)
		reads := p.asMatrices(t.stable.all(w.accesses))
		for _, other := range later {
			for _, write := range p.asMatrices(t.stable.all(slices.DeleteFunc(slices.Clone(other.accesses), isRead))) {
				if slices.ContainsFunc(reads, func(read *access) bool { return t.mayOverwrite(write, read) }) {
					return
				}
			}
		}
		survives = true
	})
	return survives
}

func isRead(a *access) bool { return !a.write }

func (t *Trace) mayOverwrite(write, read *access) bool {
	p := t.p
	x, y := write.base(), read.base()
	if x == nil || y == nil || varies(x.Poly()) || varies(y.Poly()) {
		return p.mayAlias(write.location, read.location)
	}
	if x != y {
		return p.known.Atom(x).Equal(p.known.Atom(y))
	}
	return p.possible(p.table.And(p.meet(read.location, write.location), p.relevant(write.guard)))
}
