package modern

import (
	"fmt"
	"slices"
)

// This file has the idioms that are made of DO loops.

// An idiom writes one part of a kernel.
type idiom struct {
	name  string
	write func(*builder) []string
}

var idioms = []idiom{
	{"array assignments", (*builder).assignments},
	{"array assignments", (*builder).assignments},
	{"rearrangement", (*builder).rearrangement},
	{"where", (*builder).where},
	{"forall", (*builder).forall},
	{"do concurrent", (*builder).concurrent},
	{"reduction intrinsic", (*builder).reduction},
	{"matmul", (*builder).product},
	{"reallocation", (*builder).reallocation},
	{"nest", (*builder).nest},
	{"nest", (*builder).nest},
	{"nest", (*builder).nest},
	{"columns", (*builder).byColumns},
	{"scratch", (*builder).scratch},
	{"scratch", (*builder).scratch},
	{"time steps", (*builder).timeSteps},
}

// across puts a loop over the inner columns around statements.
func (b *builder) across(body ...string) []string {
	return slices.Concat([]string{"do j = 2, " + b.columns + "-1"}, body, []string{"end do"})
}

func (b *builder) nest() []string {
	name := b.newName("outer")
	outer := "do j = 2, " + b.columns + "-1"
	inner := "do i = " + pick(b, "2, "+b.rows+"-1", "2, "+b.rows+"-1", b.rows+"-1, 2, -1")
	if b.oneIn(3) {
		outer, inner = inner, outer
	}
	lines := []string{name + ": " + outer, inner}
	for range 1 + b.IntN(2) {
		lines = append(lines, b.step(name)...)
	}
	lines = append(lines, "end do", "end do "+name)
	if b.oneIn(10) {
		b.note("select type")
		opening := []string{"select type (any_grid => spare)", "type is (grid)"}
		return slices.Concat(opening, lines, []string{"end select"})
	}
	return lines
}

// step returns statements on the element (I,J), inside a loop with a name.
func (b *builder) step(loop string) (lines []string) {
	a := b.anyMatrix()
	x, target := b.neighbours(a), a.element(0, 0)
	switch b.IntN(16) {
	case 0, 1:
		add(&lines, "%s = %[1]s + %s", b.total, b.value(x))
	case 2:
		add(&lines, "%s = max(%[1]s, %s)", b.total, x())
	case 3:
		add(&lines, "if (%s) %s %s", b.mask(x), pick(b, "cycle", "cycle", "exit"), pick(b, "", loop))
		add(&lines, "%s = %s", target, b.value(x))
	case 4:
		b.note("block")
		lines = append(lines, "block", "real(wp) :: t, pair(2)")
		add(&lines, "pair = [%s, %s]", x(), x())
		add(&lines, "t = %s", pick(b, "sum(pair)", "dot_product(pair, [1, -1])", "maxval(pair)"))
		lines = append(lines, target+" = t + pair(2)", "end block")
	case 5:
		b.note("associate in a loop")
		add(&lines, "associate (here => %s, before => (%s))", target, x())
		lines = append(lines, "here = here + 1", "here = here - before", "end associate")
	case 6:
		b.note("defined operator")
		name := b.newName("sum")
		add(&b.declarations, "type(cell) :: %s", name)
		add(&b.opening, "%s = cell(0)", name)
		add(&lines, "%s = %s + cell(%s, v=[s, %s, s])", name, pick(b, "cell("+x()+")", name), x(), x())
		add(&lines, "%s = %s%%x - %[2]s%%v(2)", target, name)
	case 7:
		b.note("call that may have effects")
		add(&lines, "%s = %s(%s)", target, pick(b, "counted", "g%probe", "spare%probe"), x())
	case 8:
		add(&lines, "if (%s /= %[1]s) error stop 3", x())
		add(&lines, "%s = %s", target, b.value(x))
	case 9:
		return b.containedStep(target, x)
	default:
		add(&lines, "%s = %s", target, b.value(x))
	}
	return lines
}

// containedStep calls a routine that takes its indexes, or its scratch, from its host.
func (b *builder) containedStep(target string, x operand) []string {
	update := target + " = t + " + x()
	if slices.Contains(b.Features, "associate name") {
		return []string{"t = s", update}
	}
	b.note("contained procedure")
	name := b.newName("update")
	params := pick(b, "i, j", "i, j", "j", "")
	add(&b.contained, "subroutine %s(%s)", name, params)
	if params != "" {
		add(&b.contained, "integer, intent(in) :: %s", params)
	}
	if !b.oneIn(3) {
		add(&b.contained, "real(wp) :: t")
	}
	b.contained = append(b.contained, "t = "+b.value(x), update, "end subroutine")
	return []string{fmt.Sprintf("call %s(%s)", name, params)}
}

func (b *builder) byColumns() []string {
	of := b.column(b.anySpan())
	a := b.anyMatrix()
	x := b.sections(of, a)
	var body []string
	switch b.IntN(7) {
	case 0:
		add(&body, "%s = %[1]s + %s", b.total, pick(b, b.reduced(x), "dot_product("+x()+", "+x()+")"))
	case 1:
		add(&body, "where (%s) %s = %s", b.mask(x), of(a), b.value(x))
	case 2:
		if !b.overlaps {
			add(&body, "call %s%s, %s)", pick(b, "smooth(", "accumulate(s, "), of(b.surelyOtherThan(a)), of(a))
		}
	case 3:
		if a.isTarget {
			b.note("pointer to a column")
			name := b.newName("line")
			add(&b.declarations, "real(wp), pointer :: %s(:)", name)
			add(&body, "%s => %s", name, of(a))
			add(&body, "%s = %[1]s + %s", name, x())
		}
	case 4:
		add(&body, "%s = %s - %s", of(a), x(), b.reduced(x))
	}
	if body == nil || b.oneIn(3) {
		body = append(body, b.assignment(of))
	}
	return b.across(body...)
}

// scratch fills a work array for each column and reads it back.
// Its near twins leave a part as it was, or read it later.
func (b *builder) scratch() []string {
	a := b.anyMatrix()
	x := b.sections(b.column(b.full), a)
	w := b.newName("work")
	var before, enter, leave, after []string
	outlives := true
	switch b.IntN(7) {
	case 0:
		add(&b.declarations, "real(wp) :: %s(n)", w)
	case 1:
		add(&b.declarations, "real(wp), allocatable :: %s(:)", w)
		add(&before, "allocate (%s(n))", w)
	case 2:
		add(&b.state, "real(wp), allocatable :: %s(:)", w)
		add(&before, "allocate (%s(n))", w)
		add(&after, "deallocate (%s)", w)
	case 3:
		w = "g%work"
	case 4:
		outlives = false
		add(&b.declarations, "real(wp), allocatable :: %s(:)", w)
		add(&enter, "allocate (%s(n))", w)
		add(&leave, "deallocate (%s)", w)
	case 5:
		outlives = false
		enter, leave = []string{"block", "real(wp) :: " + w + "(n)"}, []string{"end block"}
	default:
		outlives = false
		add(&b.declarations, "real(wp), allocatable :: %s(:)", w)
		add(&enter, "%s = %s", w, x())
	}
	fill := pick(b, w+" = "+b.value(x), w+"(:) = "+b.value(x), "call smooth("+x()+", "+w+")")
	if outlives {
		add(&before, "%s = 1", w)
		if b.oneIn(4) {
			fill = pick(b, "where ("+b.mask(x)+") "+w+" = "+x(), w+" = "+w+" + "+x(), "if (j /= 3) "+fill)
		}
		if b.oneIn(4) {
			after = append([]string{"total = total + sum(" + w + ")"}, after...)
		}
	}
	use := []string{a.at(":", a.index(1, "j", 0)) + " = " + w + "(n:1:-1) + " + x()}
	if b.oneIn(2) {
		use = []string{"do i = 2, n", fmt.Sprintf("%s = %s(i) - %[2]s(i-1)", a.element(0, 0), w), "end do"}
	}
	return slices.Concat(before, b.across(slices.Concat(enter, []string{fill}, use, leave)...), after)
}

// timeSteps repeats sweeps, and rotates two matrices if they are pointers.
func (b *builder) timeSteps() []string {
	lines := []string{"do k = 1, 3"}
	for range 1 + b.IntN(2) {
		lines = append(lines, pick(b, b.nest, b.assignments, b.byColumns)()...)
	}
	first, second := b.matrices[0], b.matrices[1]
	if first.isPointer && second.isPointer {
		b.note("rotating pointers")
		spare := b.newName("swap")
		add(&b.declarations, "real(wp), pointer :: %s(:,:)", spare)
		rebased := func(a matrix) string {
			if a.low == first.low && a.low == second.low {
				return a.name
			}
			return fmt.Sprintf("%s(%d:,%d:)", a.name, a.low[0], a.low[1])
		}
		add(&lines, "%s => %s; %s => %s; %s => %[1]s", spare, first.name, rebased(first), second.name, rebased(second))
	}
	return append(lines, "end do")
}
