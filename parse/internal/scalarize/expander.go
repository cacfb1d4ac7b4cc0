package scalarize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// refusal is the panic that leaves a statement as it is.
type refusal struct{}

func require(holds bool) {
	if !holds {
		panic(refusal{})
	}
}

// expander builds the loops of one statement.
type expander struct {
	*routine
	// at locates the statement.
	at ir.Node
	// code is the list that is being built, and locals are the temporaries of its block.
	code   []ir.Stmt
	locals []*ir.Var
	// hoists lists the expressions that are computed before the loops.
	hoists []ir.Expr
	// shape is that of an assignment, and allocation as for an [ir.ArrayStatement].
	shape      []extent
	allocation ir.Stmt
	// depth counts the loops around the code.
	depth int
	// trips holds the loops' counts, or -1, and rare the statements that only unusual data reach.
	trips  map[*ir.Loop]int64
	rare   map[ir.Stmt]bool
	manner manner
	// overlaps is set if a store needs a temporary, mayAlias if that is because of another name, and isOrdered if the
	// order of the loops spares one.
	overlaps, mayAlias, isOrdered bool
	// isImpure is set by a call that may have effects. The others are as for an [ir.ArrayStatement].
	isImpure, rounds, multiplies bool
}

// manner says what to do about a store that overlaps its value.
type manner uint8

const (
	// safely orders the loops if that will do, and otherwise takes a temporary.
	safely manner = iota
	// buffered takes a temporary in both cases, and inPlace in neither.
	buffered
	inPlace
)

// expand returns the block that fill makes of a statement, or nil if it refuses or makes no loop.
func (r *routine) expand(s ir.Stmt, how manner, fill func(*expander)) (block *ir.Block) {
	defer func() {
		if cause := recover(); cause != nil && cause != (refusal{}) {
			panic(cause)
		}
	}()
	x := &expander{
		routine: r, at: *s.At(), manner: how, trips: map[*ir.Loop]int64{}, rare: map[ir.Stmt]bool{},
	}
	made := x.enclosed(s, func() { fill(x) })
	require(ir.ContainsStmt(made.Body, ir.IsLoop))
	made.Node, made.Array.Rounds = x.at, x.rounds
	if x.overlaps && how == safely {
		made.Array.InPlace, made.Array.MayAlias = r.expand(s, inPlace, fill), x.mayAlias
	} else if x.isOrdered && how == safely {
		made.Array.Buffered = r.expand(s, buffered, fill)
	}
	if assignment, ok := s.(*ir.Assign); ok && x.multiplies {
		made.Array.Strip = x.strips(assignment)
	}
	made.Array.Multiplies, made.Array.Allocation = x.multiplies, x.allocation
	if how == safely {
		r.recent = x.shape
	}
	return made
}

// enclosed returns the block of what fill adds, which stands for a statement.
func (x *expander) enclosed(s ir.Stmt, fill func()) *ir.Block {
	outer := x.locals
	x.locals = nil
	body := x.apart(fill)
	block := &ir.Block{Locals: x.locals, Body: body, Array: &ir.ArrayStatement{Stmt: s, Loops: body}}
	block.Array.Elements = x.work(body)
	x.locals = outer
	return block
}

// work counts the iterations of the innermost loops, or is -1.
func (x *expander) work(list []ir.Stmt) (count int64) {
	const most = 1 << 30
	ir.Walk(list, func(s ir.Stmt) bool {
		if block := ir.ArrayBlock(s); block != nil && !x.rare[s] {
			if count >= 0 && block.Array.Elements >= 0 {
				count += block.Array.Elements
			} else {
				count = -1
			}
			return false
		}
		loop, ok := s.(*ir.Loop)
		if !ok {
			return !x.rare[s]
		}
		trips, isCounted := x.trips[loop]
		if inner := x.work(loop.Body); count < 0 || !isCounted || trips < 0 || inner < 0 {
			count = -1
		} else {
			count = min(count+min(trips, most)*max(inner, 1), most)
		}
		return false
	})
	return count
}

func (x *expander) add(code ...ir.Stmt) {
	for _, s := range code {
		if at := s.At(); at.Span.Source == nil && !ir.Is[*ir.Block](s) {
			at.Span, at.Origin = x.at.Span, ir.Rebuilt
		}
	}
	x.code = append(x.code, code...)
}

// apart returns what fill adds, as a list of its own.
func (x *expander) apart(fill func()) []ir.Stmt {
	outer := x.code
	x.code = nil
	fill()
	code := x.code
	x.code = outer
	return code
}

// when adds what fill does, under a condition that may be nil.
func (x *expander) when(cond ir.Expr, fill func()) {
	if code := x.apart(fill); len(code) > 0 {
		x.add(build.When(cond, code)...)
	}
}

func (x *expander) temporary(name string, t *ir.Type) *ir.Var {
	require(t.Element().IsScalar() && !t.Element().KindUnseen)
	v := ir.NewTemporary(name, t.Unqualified())
	x.locals = append(x.locals, v)
	return v
}

// maxStackBytes bounds the array temporaries that are not taken from the heap.
const maxStackBytes = 1024

// array returns a temporary with the bounds of some loops.
func (x *expander) array(name string, element *ir.Type, axes []*axis) *ir.Var {
	t, size := arrayOf(element.Unqualified(), len(axes)), element.Size
	for i, a := range axes {
		t.Dims[i] = ir.Dim{Lower: a.first.expr(), Upper: a.last().expr()}
		// The block allocates it before anything else.
		require(!ir.Contains(t.Dims[i].Lower, isTemporary) && !ir.Contains(t.Dims[i].Upper, isTemporary))
		if a.first.isNumber() && a.count.isSmallNumber() && size <= maxStackBytes {
			size *= max(a.count.number, 1)
		} else {
			size = maxStackBytes + 1
		}
	}
	if size <= maxStackBytes {
		t.Size = size
	}
	v := x.temporary(name, t)
	v.OnHeap = t.Size == 0
	return v
}

// list returns a temporary with a few elements.
func (x *expander) list(name string, element *ir.Type, length int) *ir.Var {
	return x.array(name, element, []*axis{{extent: newExtent(number(1), number(int64(length)), 0)}})
}

func isTemporary(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e).Temporary }

// axis is a loop over an extent. In a list of them the innermost comes first.
type axis struct {
	extent
	index     *ir.Var
	backwards bool
}

func (a *axis) last() linear { return a.first.plus(a.count).minus(number(1)) }

// newAxes names the loops over a shape, inside those that are open.
func (x *expander) newAxes(shape []extent) (axes []*axis) {
	const names = "ijklmn"
	for i, e := range shape {
		axes = append(axes, x.newAxis(string(names[(x.depth+i)%len(names)]), e))
	}
	return axes
}

func (x *expander) newAxis(name string, e extent) *axis {
	a := &axis{extent: e}
	kind := a.first.kind()
	if a.last().kind() == ir.Int64 {
		kind = ir.Int64
	}
	a.index = x.temporary(name, kind)
	return a
}

func placeOf(axes []*axis) (place []linear) {
	for _, a := range axes {
		place = append(place, linearOf(ir.NewRef(a.index)).minus(a.first))
	}
	return place
}

func indexesOf(axes []*axis) (indexes []*ir.Var) {
	for _, a := range axes {
		indexes = append(indexes, a.index)
	}
	return indexes
}

func elementAt(array *ir.Var, axes []*axis) ir.Expr {
	var subs []ir.Expr
	for _, a := range axes {
		subs = append(subs, ir.NewRef(a.index))
	}
	return ir.NewIndex(array, subs...)
}

// inside returns what fill adds, for the body of some loops.
func (x *expander) inside(axes []*axis, fill func()) []ir.Stmt {
	x.depth += len(axes)
	body := x.apart(fill)
	x.depth -= len(axes)
	return body
}

// loops adds a nest around what fill adds, and returns its outermost loop.
func (x *expander) loops(axes []*axis, fill func()) *ir.Loop {
	return x.nest(axes, x.inside(axes, fill))
}

func (x *expander) nest(axes []*axis, body []ir.Stmt) (loop *ir.Loop) {
	for _, a := range axes {
		loop = build.Count(a.index, a.first.expr(), a.last().expr(), body...)
		if a.backwards {
			loop.Lo, loop.Hi, loop.Step = loop.Hi, loop.Lo, ir.NewInt(-1, a.index.Type)
		}
		loop.Span, loop.Origin = x.at.Span, ir.Rebuilt
		x.trips[loop], body = a.known, []ir.Stmt{loop}
	}
	x.add(body...)
	return loop
}

// store adds loops that give target, which is an element, its value. Every value is computed before any is stored.
// guard wraps some code in the mask that it runs under.
func (x *expander) store(axes []*axis, guard func(fill func()), sides func() (target, value ir.Expr)) {
	var target, value ir.Expr
	valued := x.inside(axes, func() { target, value = sides() })
	require(pathOf(target).root != nil && !target.Type().Volatile)
	masked := func(code ...ir.Stmt) []ir.Stmt { return x.apart(func() { guard(func() { x.add(code...) }) }) }
	direct := masked(append(slices.Clip(valued), ir.NewAssign(target, value))...)

	used := readsOf(direct)
	for _, a := range axes {
		require(!readsOf(nil, a.first.expr(), a.count.expr()).touches([]ir.Expr{target}))
	}
	distances := used.distancesFrom(target, axes)
	backwards, ok := reversals(distances, axes)
	isOrdered := slices.ContainsFunc(distances, func(d distance) bool { return !d.isZero(axes) })
	ok = ok && (backwards == nil || !x.isImpure) && (!isOrdered || x.manner != buffered)
	if ok || x.manner == inPlace {
		x.isOrdered = x.isOrdered || isOrdered
		for _, a := range axes {
			a.backwards = ok && slices.Contains(backwards, a)
		}
		x.nest(axes, direct)
		return
	}

	x.overlaps = true
	x.mayAlias = x.mayAlias || slices.ContainsFunc(distances, func(d distance) bool { return d == nil })
	held := elementAt(x.array("values", target.Type(), axes), axes)
	located := masked(ir.NewAssign(target, held))
	require(!readsOf(located).touches([]ir.Expr{target}) && !ir.MentionsAny(target, ir.AssignedVars(valued)))
	x.nest(axes, masked(append(slices.Clip(valued), ir.NewAssign(held, value))...))
	x.nest(axes, located)
}

func unmasked(fill func()) { fill() }
