// Package modern makes random programs in modern Fortran, and checks that each prints the same once restructured.
//
// A program is a module with a kernel of one to three idioms. These work on three matrices of N by M whole numbers,
// each of which is stored in a way of its own: as an argument, in another module, in a component or behind a pointer.
package modern

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Program is one generated program.
type Program struct {
	Number int
	// Features names its idioms and its ways of storing data.
	Features []string

	// state declares the variables of its data module, and renames gives them other names in the kernel's module.
	state, renames []string
	// The entry routine declares its own, sets them up, calls the kernel with the actuals, and tears them down.
	own, setUp, actuals, tearDown []string
	// The kernel runs its parts between opening and closing.
	dummies, declarations, opening, closing, contained []string
	parts                                              [][]string
	layout                                             layout
}

// builder holds what the parts of a program share while it is made.
type builder struct {
	*rand.Rand
	*Program
	matrices []matrix
	// rows and columns spell N and M, and total the variable that takes the sums.
	rows, columns, total string
	// overlaps is set if pointers may lead to the same elements.
	overlaps bool
	// names counts the names that were made up.
	names int
}

// New returns the program that a seed and a number decide.
func New(seed uint64, number int) *Program {
	b := &builder{Rand: rand.New(rand.NewPCG(seed, uint64(number))), Program: &Program{Number: number}}
	b.chooseStorage()
	for range pick(b, 1, 1, 1, 2, 2, 3) {
		idiom := pick(b, idioms...)
		b.note(idiom.name)
		b.parts = append(b.parts, idiom.write(b))
	}
	b.layout = layout{width: pick(b, 50, 80, 132, 132), upper: b.oneIn(5), splitsTokens: b.oneIn(4)}
	return b.Program
}

// without returns the program less one of its parts.
func (p *Program) without(part int) *Program {
	smaller := *p
	smaller.parts = slices.Delete(slices.Clone(p.parts), part, part+1)
	return &smaller
}

// dataModule returns the text of the module that holds the program's global variables.
func (p *Program) dataModule() string {
	heading := []string{fmt.Sprint("module data", p.Number), "use support, only: wp", "implicit none"}
	return p.layout.text(slices.Concat(heading, p.state, []string{"end module"}))
}

// kernelModule returns the text of the module with the entry routine and the kernel.
func (p *Program) kernelModule() string {
	heading := []string{
		fmt.Sprint("module kernel", p.Number),
		"use support",
		list(fmt.Sprint("use data", p.Number), p.renames...),
		"implicit none",
		"private",
		fmt.Sprint("public :: run", p.Number),
		"contains",
	}
	return p.layout.text(slices.Concat(heading, p.entry(), p.kernel(), []string{"end module"}))
}

func (p *Program) entry() []string {
	heading := []string{
		fmt.Sprintf("subroutine run%d(n, m, pool, g, total)", p.Number),
		"integer, intent(in) :: n, m",
		"real(wp), target :: pool(:,:), total",
		"class(grid), target :: g",
	}
	call := "call kernel(" + list("n, m, 2.0_wp, g, total", p.actuals...) + ")"
	return slices.Concat(heading, p.own, p.setUp, []string{call}, p.tearDown, []string{"end subroutine"})
}

func (p *Program) kernel() []string {
	heading := []string{
		"subroutine kernel(" + list("n, m, s, g, total", p.dummies...) + ")",
		"integer, intent(in) :: n, m",
		"real(wp), intent(in) :: s",
		"real(wp), intent(inout) :: total",
		"integer :: i, j, k",
		"real(wp) :: t",
	}
	lines := slices.Concat(heading, p.declarations, p.opening, slices.Concat(p.parts...), p.closing)
	if len(p.contained) > 0 {
		lines = slices.Concat(lines, []string{"contains"}, p.contained)
	}
	return append(lines, "end subroutine")
}

func list(first string, rest ...string) string {
	return strings.Join(append([]string{first}, rest...), ", ")
}

func pick[T any](b *builder, choices ...T) T { return choices[b.IntN(len(choices))] }

func (b *builder) oneIn(n int) bool { return b.IntN(n) == 0 }

func (b *builder) note(feature string) {
	if !slices.Contains(b.Features, feature) {
		b.Features = append(b.Features, feature)
	}
}

func (b *builder) newName(stem string) string {
	b.names++
	return fmt.Sprint(stem, b.names)
}

// add appends a formatted line.
func add(lines *[]string, format string, args ...any) {
	*lines = append(*lines, fmt.Sprintf(format, args...))
}
