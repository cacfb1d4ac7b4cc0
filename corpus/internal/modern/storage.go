package modern

import (
	"fmt"
	"slices"
)

// matrix is how the kernel names N by M numbers.
type matrix struct {
	// An element is name(i,j)field.
	name, field string
	// low holds the lower bounds.
	low [2]int
	// A pointer may lead to another's elements. A target may be pointed to.
	isPointer, isTarget bool
}

func (a matrix) whole() string { return a.name + a.field }

func (a matrix) at(row, column string) string {
	return a.name + "(" + row + "," + column + ")" + a.field
}

// index spells the subscript of a place along an axis, counted from 1.
func (a matrix) index(axis int, place string, offset int) string {
	return plus(place, offset+a.low[axis]-1)
}

// element spells the element at an offset from (I,J).
func (a matrix) element(down, across int) string {
	return a.at(a.index(0, "i", down), a.index(1, "j", across))
}

// plus spells a sum. An empty term is 0.
func plus(term string, offset int) string {
	switch {
	case term == "":
		return fmt.Sprint(offset)
	case offset == 0:
		return term
	}
	return fmt.Sprintf("%s%+d", term, offset)
}

// A storage declares the matrix with a number, and connects it to the pool that the driver fills and sums up.
type storage struct {
	name    string
	declare func(b *builder, a *matrix, number int)
}

var storages = []storage{
	{"assumed shape", (*builder).assumedShape},
	{"assumed shape", (*builder).assumedShape},
	{"explicit shape", (*builder).explicitShape},
	{"allocatable argument", (*builder).allocatableArgument},
	{"module array", (*builder).moduleArray},
	{"allocatable component", (*builder).allocatableComponent},
	{"array of records", (*builder).records},
	{"pointer", (*builder).pointer},
	{"pointer component", (*builder).pointerComponent},
}

func (b *builder) chooseStorage() {
	b.overlaps = b.oneIn(3)
	add(&b.declarations, "%s(grid), intent(inout)%s :: g", pick(b, "type", "class"), pick(b, "", "", ", target"))
	way := pick(b, storages...)
	for number, name := range []string{"a", "b", "c"} {
		if b.oneIn(3) {
			way = pick(b, storages...)
		}
		a := matrix{name: name, low: [2]int{pick(b, 1, 1, 1, 0, -2), pick(b, 1, 1, 1, 0, 3)}}
		b.note(way.name)
		way.declare(b, &a, number)
		b.matrices = append(b.matrices, a)
	}
	b.overlaps = b.overlaps && slices.ContainsFunc(b.matrices, func(a matrix) bool { return a.isPointer })
	if b.overlaps {
		b.note("overlapping pointers")
	}
	first := b.matrices[0].name
	b.rows = pick(b, "n", "n", "size("+first+",1)", "g%n", "g%rows")
	b.columns = pick(b, "m", "m", "size("+first+", dim=2)", "g%m")
	b.chooseTotal()
}

func (b *builder) chooseTotal() {
	b.total = pick(b, "total", "total", "g%total", "tally")
	if b.total == "tally" {
		add(&b.state, "real(wp) :: tally")
		add(&b.setUp, "tally = 1")
		add(&b.tearDown, "total = total + tally")
	}
}

// view spells the part of the pool for a matrix. Pointers have columns of their own, which they may share.
func (b *builder) view(a *matrix, number int) string {
	rows := pick(b, "1:n", "1:n", "1:2*n:2", "n:1:-1")
	shift := 0
	if a.isPointer {
		number += 3
		if b.overlaps && !b.oneIn(3) {
			number, shift = 3, b.IntN(2)
		}
	}
	return fmt.Sprintf("pool(%s, %d*m+%d:%d*m+%d)", rows, number, shift+1, number+1, shift)
}

func (b *builder) pass(name, actual string) {
	b.dummies = append(b.dummies, name)
	b.actuals = append(b.actuals, actual)
}

// copyInAndOut gives an allocatable array the pool's values, and the pool its results.
func (b *builder) copyInAndOut(designator string, a *matrix, number int) {
	view := b.view(a, number)
	add(&b.setUp, "call load(%s, %s, %d, %d)", designator, view, a.low[0], a.low[1])
	add(&b.tearDown, "call store(%s, %s)", designator, view)
}

func (b *builder) assumedShape(a *matrix, number int) {
	attribute := pick(b, "", "", ", contiguous", ", target")
	a.isTarget = attribute == ", target"
	shape := fmt.Sprintf("%d:,%d:", a.low[0], a.low[1])
	if a.low == [2]int{1, 1} {
		shape = ":,:"
	}
	add(&b.declarations, "real(wp), dimension(%s), intent(inout)%s :: %s", shape, attribute, a.name)
	b.pass(a.name, b.view(a, number))
}

func (b *builder) explicitShape(a *matrix, number int) {
	lastRow, lastColumn := a.index(0, "n", 0), a.index(1, "m", 0)
	add(&b.declarations, "real(wp) :: %s(%d:%s,%d:%s)", a.name, a.low[0], lastRow, a.low[1], lastColumn)
	b.pass(a.name, b.view(a, number))
}

func (b *builder) allocatableArgument(a *matrix, number int) {
	add(&b.own, "real(wp), allocatable :: %s(:,:)", a.name)
	add(&b.declarations, "real(wp), allocatable, intent(inout) :: %s(:,:)", a.name)
	b.copyInAndOut(a.name, a, number)
	b.pass(a.name, a.name)
}

func (b *builder) moduleArray(a *matrix, number int) {
	declared := a.name
	if b.oneIn(3) {
		declared = b.newName("field")
		add(&b.renames, "%s => %s", a.name, declared)
	}
	attribute := pick(b, "", "", ", target")
	a.isTarget = attribute != ""
	add(&b.state, "real(wp), allocatable%s :: %s(:,:)", attribute, declared)
	b.copyInAndOut(a.name, a, number)
}

func (b *builder) allocatableComponent(a *matrix, number int) {
	path := pick(b, "g%"+"uvw"[number:number+1], fmt.Sprintf("g%%tiles(%d)%%cells", number+1))
	b.copyInAndOut(path, a, number)
	b.nameComponent(a, path)
}

// nameComponent lets the kernel use a path, or an associate name for it.
func (b *builder) nameComponent(a *matrix, path string) {
	if a.isPointer && b.overlaps || !b.oneIn(4) {
		a.name = path
		return
	}
	b.note("associate name")
	a.isPointer, a.isTarget = false, false
	add(&b.opening, "associate (%s => %s)", a.name, path)
	add(&b.closing, "end associate")
}

func (b *builder) records(a *matrix, number int) {
	a.low, a.field = [2]int{1, 1}, pick(b, "%x", "%v(2)")
	view := b.view(a, number)
	add(&b.own, "type(cell) :: %s(n,m)", a.name)
	add(&b.declarations, "type(cell), intent(inout) :: %s(:,:)", a.name)
	add(&b.setUp, "%s = %s", a.whole(), view)
	add(&b.tearDown, "%s = %s", view, a.whole())
	b.pass(a.name, a.name)
}

func (b *builder) pointer(a *matrix, number int) {
	a.isPointer, a.isTarget = true, true
	declaration := "real(wp), pointer :: " + a.name + "(:,:)"
	if b.oneIn(2) {
		b.state = append(b.state, declaration)
	} else {
		b.own = append(b.own, declaration)
		b.declarations = append(b.declarations, declaration)
		b.pass(a.name, a.name)
	}
	add(&b.setUp, "%s(%d:,%d:) => %s", a.name, a.low[0], a.low[1], b.view(a, number))
}

func (b *builder) pointerComponent(a *matrix, number int) {
	a.isPointer, a.isTarget = true, true
	path := "g%" + "pqr"[number:number+1]
	add(&b.setUp, "%s(%d:,%d:) => %s", path, a.low[0], a.low[1], b.view(a, number))
	b.nameComponent(a, path)
}
