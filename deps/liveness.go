package deps

import (
	"math/big"
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// liveness says which objects may be read, after each loop, before they are
// assigned. It is the classic backward analysis, run over the tree until the
// sets at labels and loop heads stop growing.
//
//	DO ... T = ... S = ...           after the loop S is live, and T is not
//	T = 0
//	PRINT *, S, T
type liveness struct {
	scope *Scope
	// bits gives each object that is followed its place in an objectSet.
	bits map[*object]int
	// only, if set, is the one array being followed. A loop whose reads of it all
	// follow its own writes then does not count as using it.
	only *object
	// across is set if only is followed through calls too. afterCalls then says
	// whether it is live when each returns.
	across     *lifetime
	afterCalls map[*ir.Call]bool
	atStart    objectSet
	// atEnd is live after the scope, and outside at unknown calls.
	atEnd, outside, all objectSet
	liveAtEnd           func(*object) bool

	// placed holds the labels in the scope. The sets are what is live at labels, at loop heads and after loops.
	placed  map[*ir.Label]bool
	labels  map[*ir.Label]objectSet
	heads   map[ir.Stmt]objectSet
	loops   map[ir.Stmt]objectSet
	changed bool
}

// objectSet is an immutable set of bits; nil is empty.
type objectSet = *big.Int

var noObjects = new(big.Int)

func union(a, b objectSet) objectSet {
	switch {
	case a == nil:
		return b
	case b == nil || a == b:
		return a
	}
	return new(big.Int).Or(a, b)
}

// isSeenOutside reports whether other routines, or later calls, can read an object.
func (r *routineFacts) isSeenOutside(o *object) bool {
	if o.Reachable || o.Class() == ir.Global || o.Class() == ir.Indirect {
		return true
	}
	if r.code.Kind == ir.MainProgram {
		return false
	}
	v := o.Vars[0]
	return o.Class() != ir.Automatic || r.StaticBySize(r.code, v) || r.results[o.Root()] || !r.declares(o)
}

func (s *Scope) newLiveness(only *object) *liveness {
	return &liveness{
		scope: s, only: only, bits: map[*object]int{}, placed: map[*ir.Label]bool{},
		labels: map[*ir.Label]objectSet{}, heads: map[ir.Stmt]objectSet{}, loops: map[ir.Stmt]objectSet{},
		atEnd: new(big.Int), outside: new(big.Int), all: new(big.Int), liveAtEnd: s.isLiveAtEnd,
	}
}

// mayBeLive reports whether a value may be read after a loop, taking no array for assigned.
func (s *Scope) mayBeLive(loop ir.Stmt, o *object) bool {
	if s.liveness == nil {
		s.liveness = s.solveLiveness(nil, func(o *object) bool { return s.replaces != nil || s.r.isSeenOutside(o) })
	}
	if live := s.liveness.after(loop, o); !live || s.replaces == nil {
		return live
	}
	// What follows proposed code is costly to ask about, so it is asked about this object alone.
	if s.ownUses == nil {
		s.ownUses = s.solveLiveness(nil, func(*object) bool { return false })
	}
	return s.ownUses.after(loop, o) || s.isLiveAtEnd(o)
}

func (s *Scope) solveLiveness(only *object, liveAtEnd func(*object) bool) *liveness {
	l := s.newLiveness(only)
	l.liveAtEnd = liveAtEnd
	ir.Vars(s.list, func(v *ir.Var) {
		if v.Storage == nil {
			return
		}
		o := s.r.heldBy(v)
		if _, known := l.bits[o]; !known && (only == nil || o == only) {
			bit := len(l.bits)
			l.bits[o] = bit
			l.all.SetBit(l.all, bit, 1)
			if s.r.isSeenOutside(o) {
				l.outside.SetBit(l.outside, bit, 1)
			}
			if liveAtEnd(o) {
				l.atEnd.SetBit(l.atEnd, bit, 1)
			}
		}
	})
	l.solve()
	return l
}

func (l *liveness) solve() {
	ir.Walk(l.scope.list, func(s ir.Stmt) bool {
		ir.Labels(s, func(label *ir.Label) { l.placed[label] = true })
		return true
	})
	for l.changed = true; l.changed; {
		l.changed = false
		l.atStart = l.list(l.scope.list, l.atEnd)
	}
}

func (s *Scope) isLiveAtEnd(o *object) bool {
	if s.replaces != nil {
		return s.replaces.isLive(o)
	}
	return s.r.isSeenOutside(o)
}

func (l *liveness) after(loop ir.Stmt, o *object) bool {
	bit, followed := l.bits[o]
	if !followed {
		return l.liveAtEnd(o)
	}
	live := l.loops[loop]
	return live == nil || live.Bit(bit) == 1
}

func grow[K comparable](l *liveness, sets map[K]objectSet, key K, live objectSet) objectSet {
	old := sets[key]
	sets[key] = union(old, live)
	l.changed = l.changed || old == nil || old.Cmp(sets[key]) != 0
	return sets[key]
}

func (l *liveness) list(list []ir.Stmt, live objectSet) objectSet {
	for _, s := range slices.Backward(list) {
		before := l.statement(s, live)
		if l.across != nil {
			l.noteCalls(s, before, live)
		}
		live = before
	}
	return live
}

func (l *liveness) at(label *ir.Label) objectSet {
	if !l.placed[label] {
		return l.all
	}
	return union(noObjects, l.labels[label])
}

func (l *liveness) place(label *ir.Label, live objectSet) objectSet {
	if label != nil {
		grow(l, l.labels, label, live)
	}
	return live
}

func (l *liveness) statement(s ir.Stmt, live objectSet) objectSet {
	switch s := s.(type) {
	case *ir.Assign:
		if v := ir.VarOf(s.Target); v != nil && !v.Pointer && v.Selector == nil {
			return l.use(s.Value, l.kill(v, live))
		}
		return l.use(s.Value, l.useAddress(s.Target, live))
	case *ir.Eval:
		l.loops[s] = live // a call may be inlined, and its loops asked about
	case *ir.Declare:
		for _, v := range s.Vars {
			live = l.useBounds(v.Type, l.kill(v, live))
		}
	case *ir.If:
		live = union(l.list(s.Then, live), l.list(s.Else, live))
	case *ir.Loop, *ir.While, *ir.Cycle:
		return l.loop(s, live)
	case *ir.LabelDef:
		return l.place(s.Label, live)
	case *ir.Goto:
		live = noObjects
	case *ir.Return:
		live = union(l.outside, l.atEnd)
	case *ir.Stop:
		live = l.outside
	case *ir.Switch:
		live = union(live, l.list(s.Body, l.place(s.Done, live)))
	case *ir.Block:
		if s.Array != nil {
			l.loops[s] = live
		}
		return l.list(s.Body, live)
	case *ir.OpenMP, *ir.Opaque, *ir.Verbatim:
		opaque, ok := s.(*ir.Opaque)
		if ok && syntax.IsModelled(opaque) {
			return l.bindings(opaque, live)
		}
		if ok && (opaque.What == "ALLOCATE" || opaque.What == "DEALLOCATE") && l.across == nil {
			live = union(live, l.outside) // a finalizer may run
			break
		}
		ir.Bodies(s, func(body []ir.Stmt) { l.list(body, l.all) })
		return l.all
	}
	ir.Targets(s, func(to *ir.Label) { live = union(live, l.at(to)) })
	ir.Exprs(s, func(e ir.Expr) { live = l.use(e, live) })
	return live
}

// bindings steps back over a statement that gives objects storage or names.
func (l *liveness) bindings(s *ir.Opaque, after objectSet) objectSet {
	live := after
	for _, body := range s.Bodies {
		live = union(live, l.list(body, after))
	}
	use := func(e ir.Expr) { live = l.use(e, live) }
	for _, b := range slices.Backward(s.Bindings) {
		switch v := ir.VarOf(b.Object); {
		case s.Action >= ir.Associates:
		case v == nil || v.Pointer && s.Action == ir.Deallocates:
			use(b.Object)
		default:
			live = l.forget(l.scope.r.heldBy(v), live)
		}
		use(b.Source)
		if b.Type != nil {
			use(b.Type.Len)
		}
		for _, d := range b.Bounds {
			use(d.Lower)
			use(d.Upper)
		}
	}
	for _, report := range syntax.Reports(s) {
		syntax.VisitSubscripts(report, use)
	}
	return live
}

// heldBy returns the object whose value a variable's own statements set. For a pointer that is its descriptor.
func (r *routineFacts) heldBy(v *ir.Var) *object {
	if v.Pointer {
		return r.objects.DescriptorOf(v)
	}
	return r.objectOf(v)
}

func (l *liveness) loop(s ir.Stmt, after objectSet) objectSet {
	l.loops[s] = after
	head := union(l.heads[s], after)
	var before objectSet
	switch loop := s.(type) {
	case *ir.Loop:
		l.place(loop.Done, after)
		head = grow(l, l.heads, s, union(after, l.list(loop.Body, l.place(loop.Next, head))))
		before = l.kill(loop.Index, head)
		ir.Exprs(s, func(e ir.Expr) { before = l.use(e, before) })
	case *ir.While:
		l.place(loop.Done, after)
		body := l.list(loop.Body, l.place(loop.Next, l.list(loop.Post, l.use(loop.Cond, head))))
		before = l.list(loop.Init, l.use(loop.Cond, grow(l, l.heads, s, union(after, body))))
	case *ir.Cycle:
		before = l.list(loop.Body, after)
	}
	if l.readsOnlyOwnWrites(s) {
		before = after
		for _, to := range ir.Escapes([]ir.Stmt{s}) {
			before = union(before, l.at(to))
		}
		if l.scope.r.summarizeLoop(s).returns {
			before = union(before, l.atEnd)
		}
	}
	return before
}

// readsOnlyOwnWrites reports whether a loop needs no earlier value of the one object that is being followed.
func (l *liveness) readsOnlyOwnWrites(loop ir.Stmt) bool {
	if l.across != nil {
		return l.across.covers(l.scope, loop, l.only)
	}
	return l.only != nil && l.scope.Site(loop).writesBeforeReading(l.only, proving)
}

func (l *liveness) kill(v *ir.Var, live objectSet) objectSet {
	if v.Storage == nil {
		return live
	}
	if o := l.scope.r.objectOf(v); o.IsScalar() {
		return l.forget(o, live)
	}
	return live
}

func (l *liveness) forget(o *object, live objectSet) objectSet {
	if bit, followed := l.bits[o]; followed && live.Bit(bit) == 1 {
		return new(big.Int).SetBit(live, bit, 0)
	}
	return live
}

// useAddress adds what is read to find the target of an assignment.
func (l *liveness) useAddress(target ir.Expr, live objectSet) objectSet {
	element, ok := target.(*ir.Index)
	if !ok || element.Base.Type().Kind != ir.Array {
		return l.use(target, live)
	}
	for _, sub := range element.Subs {
		live = l.use(sub, live)
	}
	if v := ir.VarOf(element.Base); v != nil && !v.Pointer {
		return live
	}
	return l.useAddress(element.Base, live)
}

func (l *liveness) use(e ir.Expr, live objectSet) objectSet {
	if e == nil {
		return live
	}
	ir.Inspect(e, func(x ir.Expr) bool {
		if v := ir.VarOf(syntax.Subject(x)); v != nil && !v.Pointer {
			syntax.VisitEvaluated(x, func(operand ir.Expr) { live = l.use(operand, live) })
			return false
		}
		switch x := x.(type) {
		case *ir.Ref:
			live = l.use(x.Var.Selector, live)
			live = l.useVar(x.Var, live)
		case *ir.Convert:
			live = l.useBounds(x.T, live)
		case *ir.Call:
			live = union(live, l.outside)
			if l.across != nil && l.across.isReadBy(x) {
				live = l.all
			}
		case *ir.OpaqueExpr:
			live = union(live, l.outside)
		case *ir.BlockExpr:
			if !syntax.OnlyTestsAndCalls(x) {
				live = l.all
			}
		}
		if x.Type().Kind == ir.Pointer || ir.IsPointer(x) {
			live = union(live, l.outside)
		}
		return true
	})
	return live
}

func (l *liveness) useVar(v *ir.Var, live objectSet) objectSet {
	switch {
	case v.Storage == nil:
		return live
	case l.across != nil && l.across.isName(v):
		return l.all
	case l.across != nil:
		return live
	}
	o := l.scope.r.heldBy(v)
	if bit, followed := l.bits[o]; followed && live.Bit(bit) == 0 {
		live = new(big.Int).SetBit(live, bit, 1)
	}
	if l.scope.r.aliases.HasAliases(o) {
		return union(live, l.outside)
	}
	return live
}

// useBounds adds what sizes a variable-length type.
func (l *liveness) useBounds(t *ir.Type, live objectSet) objectSet {
	syntax.VisitBounds(t, func(v *ir.Var) { live = l.useVar(v, live) })
	return live
}
