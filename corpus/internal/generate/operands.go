package generate

import (
	"fmt"
	"slices"
)

// collision is the percentage of requests that get a variable already in use.
const collision = 14

var scalarPrefixes = map[typ]string{logical: "ok", unsignedChar: "k", short: "k", integer: "k", unsigned: "k", double: "s", doubleComplex: "z"}

func scalarPool(t typ) string { return fmt.Sprint("scalar ", t) }

// liveOut copies a local scalar in before the nest, and out after it.
func (b *builder) liveOut(v *variable) {
	t := v.typ
	if t < double {
		t = integer
	}
	copied := b.declare("io", t, argument)
	b.prologue = append(b.prologue, b.set(v, copied))
	b.epilogue = append(b.epilogue, b.set(copied, v))
}

// carried returns a scalar that has a value on entry, and is read afterwards.
func (b *builder) carried(t typ) *variable {
	return b.pooled(scalarPool(t), collision, func() *variable {
		if (t == integer || t >= double) && b.chance(60) && !b.inC(70) {
			return b.declare(scalarPrefixes[t], t, pick(b.Rand, argument, argument, argument, global))
		}
		v := b.declare(scalarPrefixes[t], t, local)
		b.liveOut(v)
		return v
	})
}

// temporary returns a scalar that is at times carried, and at times the loop's own.
func (b *builder) temporary(t typ) *variable {
	var v *variable
	if b.chance(35) {
		v = b.carried(t)
	} else {
		v = b.declare(scalarPrefixes[t], t, local)
		if b.chance(50) {
			b.prologue = append(b.prologue, b.set(v, 1))
		}
	}
	if v.class == local && b.inC(25) && !slices.Contains(b.inner().locals, v) {
		b.inner().locals = append(b.inner().locals, v)
	}
	return v
}

// array declares an array argument with the given upper bounds.
func (b *builder) array(prefix string, t typ, highs ...operand) *variable {
	v := b.declare(prefix, t, argument)
	for _, high := range highs {
		v.dims = append(v.dims, dimension{b.origin, toExpr(high)})
	}
	v.assumed = pick(b.Rand, "*", "*", "*", "1", "")
	return v
}

// fixed declares an array of constant size that is not an argument.
func (b *builder) fixed(prefix string, c class, highs ...operand) *variable {
	v := b.array(prefix, double, highs...)
	v.class, v.assumed, v.restrict = c, "", false
	return v
}

// newVector declares an array that may reach below its origin.
func (b *builder) newVector(t typ, end int) *variable {
	if t == double && b.chance(10) {
		return b.fixed("g", global, end)
	}
	v := b.array("a", t, end)
	if b.language == C || b.chance(40) {
		v.dims[0].low, v.assumed = -slack, "*"
	}
	return v
}

func (b *builder) vector() *variable {
	return b.pooled("vector", collision, func() *variable { return b.newVector(double, vectorEnd) })
}

// wideVector returns a vector that has room for negative subscripts and for counters.
func (b *builder) wideVector() *variable {
	return b.pooled("wide vector", collision, func() *variable {
		v := b.array("a", double, longVectorEnd)
		v.dims[0].low, v.assumed = -slack, "*"
		b.pools["vector"] = append(b.pools["vector"], v)
		return v
	})
}

// indexArray returns an array of subscripts, one for each trip of the innermost loop.
func (b *builder) indexArray(c content) *variable {
	return b.pooled(fmt.Sprint("indices ", c), 40, func() *variable {
		v := b.array("ix", integer, longest+3)
		v.content, v.countedBy = c, b.inner().size.name
		return v
	})
}

// grid returns an array with a dimension for each size, and mostly room to spare.
func (b *builder) grid(percent int, sizes ...*variable) *variable {
	pool := "grid " + joined(sizes, func(v *variable) string { return v.name })
	return b.pooled(pool, percent, func() *variable {
		if len(sizes) == 2 && b.chance(8) {
			return b.fixed("g", global, longest+2, longest+2)
		}
		var highs []operand
		for _, size := range sizes {
			highs = append(highs, add(b.last(size), pick(b.Rand, 0, 2, 2, 2)))
		}
		v := b.array("p", double, highs...)
		if len(sizes) == 2 && b.inC(20) {
			v.layout, v.assumed, v.restrict = rowPointers, "*", false
		}
		return v
	})
}

// A site is the element of an array that belongs to this iteration, or one near it.
type site func(shift operand) *expr

// site returns a place to write.
func (b *builder) site() site { return b.siteIn(collision, b.vector) }

func (b *builder) siteIn(percent int, vector func() *variable) site {
	if len(b.levels) == 1 || b.chance(15) {
		v, index := vector(), b.anyLevel().index
		return func(shift operand) *expr { return v.at(add(index, shift)) }
	}
	levels := slices.Clone(b.levels)
	if b.chance(75) {
		slices.Reverse(levels)
	}
	if len(levels) == maxDepth && b.chance(25) {
		levels = levels[:2]
	}
	var sizes []*variable
	var indices []operand
	for _, l := range levels {
		sizes, indices = append(sizes, l.size), append(indices, l.index)
	}
	element := b.linearized(sizes)
	if b.chance(80) {
		element = b.grid(percent, sizes...).at
	}
	shifted, skew := b.IntN(len(indices)), pick(b.Rand, 0, 0, 0, 1, -1)
	return func(shift operand) *expr {
		subscripts := slices.Clone(indices)
		subscripts[shifted] = add(indices[shifted], shift)
		if other := (shifted + 1) % len(indices); shift != 0 {
			subscripts[other] = add(indices[other], skew)
		}
		return element(subscripts...)
	}
}

// linearized keeps a grid in a vector, as a[i*n + j]. A twin's rows may overlap.
func (b *builder) linearized(sizes []*variable) func(...operand) *expr {
	v, strides := b.wideVector(), slices.Clone(sizes)
	if b.twin() {
		strides[0] = b.input("ld")
	}
	return func(subscripts ...operand) *expr {
		at := toExpr(subscripts[len(subscripts)-1])
		for i := len(subscripts) - 2; i >= 0; i-- {
			at = add(mul(sub(at, b.origin), strides[i]), subscripts[i])
		}
		return v.at(at)
	}
}

// output returns an element to write.
func (b *builder) output() *expr { return b.site()(0) }

// read returns an element that, but for a collision, nothing writes.
func (b *builder) read() *expr {
	if b.chance(collision) {
		return b.siteIn(100, func() *variable { return b.pooled("vector", 100, b.vector) })(pick(b.Rand, 0, 0, 1))
	}
	if len(b.levels) > 1 && b.chance(30) {
		return b.siteIn(0, b.source)(0)
	}
	index := pick(b.Rand, b.index(), b.index(), b.anyLevel().index)
	if b.chance(5) {
		return b.source().at(typed(opNext, max(integer, index.typ), index))
	}
	return b.source().at(add(index, pick(b.Rand, 0, 0, 0, 1)))
}

// source returns a vector that is only read.
func (b *builder) source() *variable {
	return b.pooled("source", 65, func() *variable { return b.newVector(double, vectorEnd) })
}

// value returns a small expression of type double.
func (b *builder) value() *expr {
	x := b.read()
	switch b.IntN(16) {
	case 0, 1:
		return binary(pick(b.Rand, opAdd, opSub, opMul), x, b.read())
	case 2, 3:
		return add(x, b.anyLevel().index)
	case 4:
		return mul(convert(double, 2+b.IntN(2)), x)
	case 5:
		return typed(opSquare, double, x)
	case 6:
		return extreme(pick(b.Rand, opMin, opMax), abs(x), b.IntN(5))
	case 7:
		if scalars := b.pools[scalarPool(pick(b.Rand, double, integer))]; scalars != nil {
			return add(x, pick(b.Rand, scalars...))
		}
	case 8, 9:
		if b.inexact {
			return b.oneOf(div(x, convert(double, 3)), typed(opSqrt, double, abs(x)))
		}
	}
	return x
}

// condition returns a test on data, on an index, or on what the loop does not change.
func (b *builder) condition() *expr {
	l := b.anyLevel()
	switch b.IntN(12) {
	case 0:
		return compare(opEqual, mod(l.index, 2+b.IntN(2)), b.IntN(2))
	case 1:
		return compare(opGreater, b.input("mode"), 0)
	case 2:
		return compare(pick(b.Rand, opEqual, opNotEqual, opGreater), l.index, b.oneOf(b.origin, b.last(l.size)))
	case 3:
		return compare(opLess, l.index, b.oneOf(b.input("m"), div(l.size, 2), b.levels[0].index))
	case 4:
		return compare(pick(b.Rand, opAnd, opOr), b.condition(), b.condition())
	}
	return compare(pick(b.Rand, opGreater, opGreater, opLessEqual), b.read(), b.IntN(11)-4)
}

// consume stores something that depends on an operand, so that a wrong one shows.
func (b *builder) consume(o operand) *stmt {
	if b.chance(40) {
		return b.update(b.output(), opAdd, o)
	}
	return b.set(b.output(), binary(pick(b.Rand, opAdd, opSub), o, b.value()))
}

// peek, in a twin, reads a value that had better not be read.
func (b *builder) peek(o operand) []*stmt {
	if b.twin() {
		return sequence(b.consume(o))
	}
	return nil
}

// affine returns a random function of the indices and the inputs, at times with
// a division or a remainder.
func (b *builder) affine() *expr {
	e := toExpr(b.IntN(8))
	for _, l := range b.levels {
		switch factor := pick(b.Rand, 0, 1, 1, 1, 2, 2, 3, 4, -1, -2); {
		case factor > 0:
			e = add(mul(factor, l.index), e)
		case factor < 0:
			e = sub(e, mul(-factor, l.index))
		}
	}
	if b.chance(30) {
		e = add(e, b.input(pick(b.Rand, "n", "m", "kd")))
	}
	if b.chance(25) {
		e = add(binary(pick(b.Rand, opDiv, opMod), e, pick(b.Rand, 2, 2, 3, 4, 7)), b.IntN(3))
	}
	return e
}
