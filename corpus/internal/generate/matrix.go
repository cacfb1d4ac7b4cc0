package generate

// A matrix is a table of any of the nest's sizes, with two rows and columns to spare, however it is stored.
// Subscripts are in Fortran's order.
type matrix struct {
	v *variable
	// stride is set if the matrix lies in a vector, from offset on. A stride of 0 makes all columns one vector.
	stride, offset *expr
	// plane is the last subscript of an array of three dimensions.
	plane  *expr
	origin int
	// hasAccessors is set if helpers read and write the elements.
	hasAccessors bool
}

func (m matrix) isFlat() bool { return m.stride != nil }

func (m matrix) at(i, j operand) *expr {
	switch {
	case m.isFlat():
		return m.v.at(add(add(m.offset, mul(sub(j, m.origin), m.stride)), i))
	case m.plane != nil:
		return m.v.at(i, j, m.plane)
	}
	return m.v.at(i, j)
}

// leading is the distance from one column to the next.
func (m matrix) leading() *expr {
	if m.isFlat() {
		return m.stride
	}
	return add(m.v.dims[0].high, 1-m.origin)
}

// in returns the same layout over another variable.
func (m matrix) in(v *variable) matrix {
	m.v = v
	return m
}

// A storageKind is a way to store a matrix.
type storageKind uint8

const (
	twoDimensions storageKind = iota
	inVector
	inPool
	behindRowPointers
)

func (b *builder) anyStorage() storageKind {
	if b.language == C {
		return pick(b.Rand, twoDimensions, twoDimensions, inVector, inVector, inVector, inPool, behindRowPointers)
	}
	return pick(b.Rand, twoDimensions, twoDimensions, twoDimensions, twoDimensions, inVector, inPool)
}

// matrices declares arguments that are all stored alike.
func (b *builder) matrices(count int, kind storageKind) []matrix {
	lda := b.input("lda")
	area := mul(lda, lda)
	like := matrix{origin: b.origin, hasAccessors: b.chance(15)}
	if kind == inVector || kind == inPool {
		like.stride, like.offset = lda.at(), toExpr(0)
		if b.chance(6) {
			like.stride = b.input("ld").at() // columns may then overlap
		}
	}
	pool := b.array("a", double, b.last(mul(count, area)))
	made := make([]matrix, count)
	for i := range made {
		switch kind {
		case inVector:
			made[i] = like.in(b.array("a", double, b.last(area)))
		case inPool:
			made[i] = like.in(pool)
			made[i].offset = b.poolOffset(i, area)
		default:
			made[i] = like.in(b.array("p", double, b.last(lda), b.last(lda)))
		}
		if v := made[i].v; kind == behindRowPointers {
			b.note("row pointers")
			v.layout, v.assumed, v.restrict = rowPointers, "*", false
		}
	}
	return made
}

// poolOffset says where one of a pool's matrices starts. A twin's overlaps the one before.
func (b *builder) poolOffset(place int, area *expr) *expr {
	b.note("pool")
	start := mul(place, area)
	if place > 0 && b.twin() {
		start = add(mul(place-1, area), b.oneOf(1, b.input("lda")))
	}
	offset := b.declare("k", integer, pick(b.Rand, local, local, b.shared()))
	b.prologue = append(b.prologue, b.set(offset, start))
	return offset.at()
}

// asMatrix lets a vector stand for each column of a matrix.
func (b *builder) asMatrix(v *variable) matrix {
	return matrix{v: v, stride: toExpr(0), offset: toExpr(0), origin: b.origin}
}

// shared is a class of variables that helpers reach without an argument of their own.
func (b *builder) shared() class {
	if b.inC(70) {
		return field
	}
	return global
}

// size returns an input, or a copy of it: in COMMON, in a structure, or under the name of an intrinsic function.
func (b *builder) size(name string) *variable {
	if b.sizes[name] != nil {
		return b.sizes[name]
	}
	v := b.input(name)
	intrinsic := pick(b.Rand, "max", "min")
	switch {
	case b.chance(6) && b.named[intrinsic] == nil:
		b.note("variable called MAX")
		v, _ = b.byName(intrinsic, local)
	case b.chance(10):
		v = b.declare("n", integer, b.shared())
	}
	if v.class != input {
		b.prologue = append(b.prologue, b.set(v, b.input(name)))
	}
	b.sizes[name] = v
	return v
}

// pointer declares a C pointer to doubles, or in Fortran an assumed-size vector.
func (b *builder) pointer(c class) *variable {
	v := b.declare("q", double, c)
	v.dims = []dimension{{b.origin, toExpr(b.origin)}}
	v.open, v.assumed, v.restrict = true, "*", false
	return v
}

// point makes a pointer point to an element or to an array.
func (b *builder) point(p *variable, to operand) *stmt {
	s := simple(pointing, p, to)
	s.form = pick(b.Rand, block, terse, terse)
	return s
}

// get reads an element, through an accessor if the matrix has them.
func (b *builder) get(m matrix, i, j operand) *expr {
	if !m.hasAccessors {
		return m.at(i, j)
	}
	b.note("accessor")
	row, column := b.declare("i", integer, local), b.declare("j", integer, local)
	given := actuals{row: toExpr(i), column: toExpr(j)}
	if m.isFlat() && b.chance(40) {
		place := b.declare("k", integer, local)
		locate := b.outlined(place, func() []*stmt { return sequence(b.set(place, m.at(row, column).args[0])) })
		return m.v.at(locate.callWith(given))
	}
	result := b.declare("s", double, local)
	return b.outlined(result, func() []*stmt {
		fetch := b.set(result, m.at(row, column))
		if b.chance(10) {
			return sequence(b.set(result, 0), b.when(compare(opLessEqual, row, b.origin), simple(returning)), fetch)
		}
		return sequence(fetch)
	}).callWith(given)
}

// put writes an element, through an accessor if the matrix has them.
func (b *builder) put(m matrix, i, j operand, value *expr) *stmt {
	if !m.hasAccessors || b.chance(30) {
		return b.set(m.at(i, j), value)
	}
	row, column, x := b.declare("i", integer, local), b.declare("j", integer, local), b.declare("s", double, local)
	store := b.outlined(nil, func() []*stmt { return sequence(b.set(m.at(row, column), x)) })
	return simple(calling, store.callWith(actuals{row: toExpr(i), column: toExpr(j), x: convert(double, value)}))
}

// over makes a loop from first to last, which at times has a feature that stands in the way of a new order.
func (b *builder) over(first, last operand, body func(i *variable) []*stmt) []*stmt {
	s := span{toExpr(first), toExpr(last), toExpr(1), b.nextSize()}
	switch b.IntN(30) {
	case 0:
		b.note("step of 2")
		s.step = toExpr(2)
	case 1:
		s.first, s.last, s.step = s.last, s.first, toExpr(-1)
	}
	return b.loop(s, func(i *variable) []*stmt { return sequence(b.hurdle(i), body(i)) })
}

// hurdle is mostly nothing, and otherwise a CYCLE or a statement under a debugging flag.
func (b *builder) hurdle(i *variable) []*stmt {
	switch b.IntN(40) {
	case 0, 1:
		b.note("cycle in a nest")
		mask := b.pooled("mask", 100, func() *variable { return b.array("a", double, b.last(b.input("lda"))) })
		skips := b.oneOf(compare(opEqual, i, b.levels[0].size), compare(opEqual, mod(i, 3), 1),
			compare(opGreater, mask.at(i), 3), compare(opLess, b.input("mode"), 0))
		return sequence(b.when(skips, simple(cycling)))
	case 2:
		b.note("debugging flag")
		return sequence(b.when(compare(opGreater, b.input("mode"), 1), simple(printing, convert(integer, i))))
	}
	return nil
}
