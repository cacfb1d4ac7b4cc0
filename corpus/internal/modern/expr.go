package modern

import "fmt"

// An operand makes the leaves of an expression, which all have one shape.
type operand func() string

func (b *builder) anyMatrix() matrix { return pick(b, b.matrices...) }

// otherThan returns a matrix that is not a, or one time in five a itself, which may make a dependence.
func (b *builder) otherThan(a matrix) matrix {
	if b.oneIn(5) {
		return a
	}
	return b.surelyOtherThan(a)
}

func (b *builder) surelyOtherThan(a matrix) matrix {
	for {
		if other := b.anyMatrix(); other != a {
			return other
		}
	}
}

// value returns an elemental expression without side effects. It gives whole numbers.
func (b *builder) value(x operand) string {
	text := b.term(x)
	for range pick(b, 0, 1, 1, 2) {
		text += pick(b, " + ", " - ") + b.term(x)
	}
	return text
}

func (b *builder) term(x operand) string {
	switch b.IntN(20) {
	case 0, 1:
		return pick(b, "s", "2", "g%gain", "3.0_wp") + "*" + x()
	case 2:
		return fmt.Sprintf("%s(%s, %s)", pick(b, "max", "min"), x(), x())
	case 3:
		return fmt.Sprintf("merge(%s, %s, %s)", x(), pick(b, x(), "s"), b.mask(x))
	case 4:
		return "abs(" + x() + ")"
	case 5:
		return pick(b, "twice(", "scaled(", "g%damp(") + x() + ")"
	case 6:
		return fmt.Sprintf(pick(b, "blend(%s, %s)", "blend(y=%s, x=%s)", "blend(%s, %s, weight=s)"), x(), x())
	case 7:
		return "scaled(int(mod(" + x() + ", 7.0_wp)))"
	}
	return x()
}

func (b *builder) mask(x operand) string {
	return x() + pick(b, " > ", " <= ", " /= ", " .lt. ") + pick(b, "0", "s", "-3", x())
}

// neighbours gives elements around (I,J), mostly of other matrices than the one written.
func (b *builder) neighbours(written matrix) operand {
	return func() string { return b.otherThan(written).element(pick(b, 0, 0, 0, -1, 1), pick(b, 0, 0, 0, -1, 1)) }
}

// A span spells ranges along an axis of any matrix, which differ but are all as long.
type span func(a matrix, axis int) string

func (b *builder) extent(axis int) string { return [2]string{b.rows, b.columns}[axis] }

// triplet runs from a place, counted from 1, to an offset from the last.
func (b *builder) triplet(a matrix, axis, first, fromLast int) string {
	return a.index(axis, "", first) + ":" + a.index(axis, b.extent(axis), fromLast)
}

func (b *builder) reversed(a matrix, axis, first, fromLast int) string {
	return a.index(axis, b.extent(axis), fromLast) + ":" + a.index(axis, "", first) + ":-1"
}

func (b *builder) full(a matrix, axis int) string {
	return pick(b, ":", ":", ":", ":", b.triplet(a, axis, 1, 0), b.reversed(a, axis, 1, 0))
}

func (b *builder) interior(a matrix, axis int) string {
	shift := pick(b, 0, 0, -1, 1)
	if b.oneIn(8) {
		return b.reversed(a, axis, 2+shift, shift-1)
	}
	return b.triplet(a, axis, 2+shift, shift-1)
}

func (b *builder) alternate(a matrix, axis int) string {
	shift := b.IntN(2)
	return b.triplet(a, axis, 1+shift, shift-1) + ":2"
}

// square is as long on both axes.
func (b *builder) square(a matrix, axis int) string {
	return a.index(axis, "", 1) + ":" + a.index(axis, "min(n,m)", 0)
}

func (b *builder) anySpan() span {
	return pick[span](b, b.full, b.full, b.interior, b.interior, b.alternate)
}

// A shape spells parts of any matrix that conform.
type shape func(a matrix) string

func (b *builder) anyShape() shape {
	if b.oneIn(3) {
		return matrix.whole
	}
	down, across := b.anySpan(), b.anySpan()
	return func(a matrix) string { return a.at(down(a, 0), across(a, 1)) }
}

// column is the shape of a column beside J.
func (b *builder) column(down span) shape {
	return func(a matrix) string { return a.at(down(a, 0), a.index(1, "j", pick(b, 0, 0, 0, 0, -1, 1))) }
}

// sections gives parts of one shape, mostly of other matrices than the one written.
func (b *builder) sections(of shape, written matrix) operand {
	return func() string { return of(b.otherThan(written)) }
}
