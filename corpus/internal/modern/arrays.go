package modern

import "fmt"

// This file has the idioms that are made of array statements.

func (b *builder) assignment(of shape) string {
	a := b.anyMatrix()
	return of(a) + " = " + b.value(b.sections(of, a))
}

func (b *builder) assignments() (lines []string) {
	of := b.anyShape()
	for range 1 + b.IntN(3) {
		lines = append(lines, b.assignment(of))
	}
	if b.oneIn(8) {
		a := b.anyMatrix()
		add(&lines, "%s = counted(%s)", of(a), of(b.surelyOtherThan(a)))
	}
	return lines
}

// rearrangement moves elements: by a shift, a transposition, a copy of one line or a vector of subscripts.
func (b *builder) rearrangement() (lines []string) {
	a := b.anyMatrix()
	from := b.otherThan(a)
	square := func(a matrix) string { return a.at(b.square(a, 0), b.square(a, 1)) }
	switch b.IntN(5) {
	case 0:
		add(&lines, "%s = %s(%s, %s, dim=%d) + %s", a.whole(), pick(b, "cshift", "eoshift"), from.whole(),
			pick(b, "1", "-1", "2", "n"), 1+b.IntN(2), b.otherThan(a).whole())
	case 1:
		add(&lines, "%s = transpose(%s) + %s", square(a), square(from), b.value(b.sections(square, a)))
	case 2:
		first := from.at(":", from.index(1, "", 1))
		add(&lines, "if (m > 0) %s = %s - spread(%s, 2, m)", a.whole(), b.anyMatrix().whole(), first)
	case 3:
		add(&lines, "if (n > 0 .and. m > 0) %s = %s + %s", a.whole(), b.anyMatrix().whole(),
			from.at(from.index(0, "n/2", 1), from.index(1, "m/2", 1)))
	default:
		permuted := func(a matrix) string { return a.at(pick(b, ":", a.index(0, "g%order", 0)), ":") }
		add(&lines, "%s = %s + 1", permuted(a), permuted(from))
	}
	return lines
}

func (b *builder) where() (lines []string) {
	of := b.anyShape()
	mask := func() string { return b.mask(func() string { return of(b.anyMatrix()) }) }
	if b.oneIn(3) {
		add(&lines, "where (%s) %s", mask(), b.assignment(of))
		return lines
	}
	add(&lines, "where (%s)!", mask())
	for range 1 + b.IntN(2) {
		lines = append(lines, b.assignment(of))
	}
	if b.oneIn(4) {
		add(&lines, "where (%s) %s", mask(), b.assignment(of))
	}
	if b.oneIn(2) {
		lines = append(lines, "elsewhere ("+mask()+")", b.assignment(of))
	}
	if b.oneIn(2) {
		lines = append(lines, "elsewhere", b.assignment(of))
	}
	return append(lines, "end where")
}

// control spells the indexes of a FORALL or a DO CONCURRENT over the interior.
func (b *builder) control(x operand) string {
	// gfortran asks for a negative size if a mask or a temporary has a range that ends far below its start.
	down := "i = 2:max(1," + b.rows + "-1)"
	across := "j = 2:max(1," + b.columns + "-1)" + pick(b, "", "", ":2")
	control := pick(b, down+", "+across, across+", "+down)
	if b.oneIn(3) {
		control += ", " + b.mask(x)
	}
	return control
}

func (b *builder) forall() (lines []string) {
	update := func() string {
		a := b.anyMatrix()
		return a.element(0, 0) + " = " + b.value(b.neighbours(a))
	}
	control := b.control(b.neighbours(b.anyMatrix()))
	if b.oneIn(2) {
		return []string{"forall (" + control + ") " + update()}
	}
	return []string{"forall (" + control + ")!", update(), update(), "end forall"}
}

// concurrent keeps the promise that no iteration reads what another writes.
func (b *builder) concurrent() (lines []string) {
	if b.overlaps {
		return b.forall()
	}
	a := b.anyMatrix()
	x := func() string { return pick(b, a.element(0, 0), b.surelyOtherThan(a).element(b.IntN(3)-1, b.IntN(3)-1)) }
	add(&lines, "do concurrent (%s)", b.control(x))
	add(&lines, "t = %s", b.value(x))
	add(&lines, "%s = %s + t", a.element(0, 0), x())
	return append(lines, "end do")
}

// reduced returns a scalar that an intrinsic makes of arrays, or that is 0 if they are empty.
func (b *builder) reduced(x operand) string {
	mask := pick(b, "", "", ", mask="+b.mask(x))
	switch b.IntN(7) {
	case 0:
		return fmt.Sprintf("max(0.0_wp, maxval(%s%s))", b.value(x), mask)
	case 1:
		return fmt.Sprintf("min(0.0_wp, minval(%s%s))", x(), mask)
	case 2:
		return "count(" + b.mask(x) + ")"
	case 3:
		return fmt.Sprintf("merge(1, 0, %s(%s))", pick(b, "any", "all"), b.mask(x))
	case 4:
		return fmt.Sprintf("sum(%s(%s%s))", pick(b, "maxloc", "minloc"), x(), mask)
	}
	return "sum(" + b.value(x) + mask + ")"
}

func (b *builder) reduction() (lines []string) {
	a := b.anyMatrix()
	of := b.anyShape()
	x := b.sections(of, a)
	switch b.IntN(6) {
	case 0:
		add(&lines, "%s = %s - %s", of(a), x(), b.reduced(x))
	case 1:
		add(&lines, "if (m > 0) %s = sum(%s, dim=2)", a.at(":", a.index(1, "", 1)), b.value(b.sections(matrix.whole, a)))
	case 2:
		lastRow := a.at(a.index(0, "n", 0), ":")
		add(&lines, "if (n > 0) %s = %s(%s, 1)", lastRow, pick(b, "sum", "maxval"), b.otherThan(a).whole())
	case 3:
		add(&lines, "if (%s > 3) %s", b.reduced(x), b.assignment(of))
	default:
		add(&lines, "%s = %[1]s + %s", b.total, b.reduced(x))
	}
	return lines
}

func (b *builder) product() (lines []string) {
	a := b.anyMatrix()
	left, right := b.otherThan(a), b.otherThan(a)
	if a.field+left.field+right.field != "" { // gfortran's MATMUL gets the strides of such arrays wrong
		return b.assignments()
	}
	rightPart := right.at(b.square(right, 0), ":")
	leftPart := left.at(":", b.square(left, 1))
	switch b.IntN(4) {
	case 0:
		add(&lines, "if (m > 0) %s = matmul(%s, %s)", a.at(":", a.index(1, "", 1)), leftPart,
			right.at(b.square(right, 0), right.index(1, "m", 0)))
	case 1:
		add(&lines, "%s = matmul(transpose(%s), %s)", a.at(b.square(a, 0), ":"), leftPart, right.whole())
	default:
		add(&lines, "%s = %smatmul(%s, %s)", a.whole(), pick(b, "", a.whole()+" + s*"), leftPart, rightPart)
	}
	return lines
}

// reallocation assigns to an allocatable array that may be unallocated, or of another shape.
func (b *builder) reallocation() (lines []string) {
	name := b.newName("copy")
	add(&b.declarations, "real(wp), allocatable :: %s(:,:)", name)
	if bounds := pick(b, "", "n,m", "0:n-1,2:m+1", "m,n", "2,2"); bounds != "" {
		add(&lines, "allocate (%s(%s))", name, bounds)
	}
	a := b.anyMatrix()
	add(&lines, "%s = %s", name, b.value(b.sections(matrix.whole, a)))
	add(&lines, "%s = %s - %s", a.whole(), name, b.anyMatrix().whole())
	add(&lines, "if (size(%s) > 0) total = total + lbound(%[1]s, 1) + 2*ubound(%[1]s, 2)", name)
	return lines
}
