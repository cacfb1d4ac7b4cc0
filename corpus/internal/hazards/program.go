// Package hazards makes random whole programs that work as they are, and that a careless restructurer breaks.
//
// A program is an entry routine that holds the data, and up to three parts. A part is a kernel, the call of it, and
// the printing of its results. It has a hazard, or is that hazard's harmless twin. Any kernel may also be dressed
// with a big local or with oddly placed declarations. The oracle is the program itself, compiled without -fopenmp.
package hazards

import (
	"fmt"
	"math/rand/v2"

	"github.com/restructure/restructure/corpus/internal/generate"
)

// Shape says how much of a program the restructurer is shown.
type Shape int

const (
	// Library hides the main program, and some callers.
	Library Shape = iota
	// Closed shows everything. One main program calls the entry routines of many programs.
	Closed
	// Solo shows everything, and the entry routine is itself the main program.
	Solo
)

// Options suit a program to the way in which it will be tested.
type Options struct {
	Language generate.Language
	Shape    Shape
	// Optimized leaves out what only an unoptimized build is sure to get right, such as aliased dummy arguments.
	Optimized bool
	// Long makes loops long enough for threads under the default cost model.
	Long bool
}

// Program is the text of one program, which [Assemble] puts into files.
type Program struct {
	Number int
	// Parts lists the hazards of each part. A harmless part has none.
	Parts [][]string

	options  Options
	entry    string
	text     map[File]string
	includes map[string]string
	// sourceEdits and includeEdits are sed commands, to be run between restructuring and compiling.
	sourceEdits, includeEdits string
}

// builder makes one program.
type builder struct {
	*rand.Rand
	Options
	program  *Program
	entry    *routine
	routines []*routine
	names    int
}

// A recipe writes a part. Its weights say how often it is drawn in each language.
type recipe struct {
	fortran, c int
	write      func(*builder)
}

var recipes = []recipe{
	{16, 16, (*builder).nest},
	{8, 10, (*builder).overlap},
	{4, 3, (*builder).passedGlobal},
	{5, 4, (*builder).columns},
	{6, 4, (*builder).shortDummy},
	{5, 0, (*builder).keptLocal},
	{4, 0, (*builder).ownThreads},
	{4, 0, (*builder).temporary},
	{2, 7, (*builder).bigFrame},
	{4, 4, (*builder).changedPrecision},
	{7, 8, (*builder).changedConstant},
	{9, 10, (*builder).extremeRange},
	{4, 5, (*builder).closedForm},
	{0, 2, (*builder).pointerWalk},
	{0, 7, (*builder).gather},
	{0, 8, (*builder).rowTable},
	{4, 4, (*builder).product},
	{7, 7, (*builder).sum},
	{4, 4, (*builder).extremum},
	{3, 3, (*builder).runningTotal},
	{3, 3, (*builder).steeringTotal},
}

// New returns the program of the given seed and number.
func New(o Options, seed uint64, number int) *Program {
	p := &Program{Number: number, options: o, text: map[File]string{}, includes: map[string]string{}}
	b := &builder{Rand: rand.New(rand.NewPCG(seed, uint64(number))), Options: o, program: p}
	b.entry = b.newEntry()
	p.entry = b.entry.name
	for part := range pick(b, 1, 1, 1, 1, 1, 2, 2, 3) {
		p.Parts = append(p.Parts, nil)
		b.entry.call("part", fmt.Sprint(part))
		b.draw().write(b)
	}
	if o.Shape == Solo {
		b.entry.call("done")
	}
	for _, r := range append(b.routines, b.entry) {
		p.text[r.file] += r.text()
	}
	return p
}

func (b *builder) draw() recipe {
	var urn []recipe
	for _, r := range recipes {
		for range spelled(b, r.fortran, r.c) {
			urn = append(urn, r)
		}
	}
	return pick(b, urn...)
}

// has records a hazard of the part that is being written.
func (b *builder) has(hazard string) {
	part := &b.program.Parts[len(b.program.Parts)-1]
	*part = append(*part, hazard)
}

// risks decides whether the part gets a hazard or its harmless twin.
func (b *builder) risks(hazard string) bool {
	if b.chance(25) {
		return false
	}
	b.has(hazard)
	return true
}

// takesLiberty is risks for a hazard that the standard forbids, and that an optimizer may therefore break.
func (b *builder) takesLiberty(hazard string) bool { return !b.Optimized && b.risks(hazard) }

// aliases is risks for a hazard that only Fortran forbids.
func (b *builder) aliases(hazard string) bool {
	if b.isFortran() {
		return b.takesLiberty(hazard)
	}
	return b.risks(hazard)
}

// unique returns a name that nothing else has, in any program.
func (b *builder) unique(prefix string) string {
	b.names++
	return fmt.Sprintf("%s%dn%d", prefix, b.program.Number, b.names)
}

// trips returns the length of a loop.
func (b *builder) trips() int {
	if b.Long && b.chance(45) {
		return b.between(30000, 66000)
	}
	return pick(b, b.between(16, 100), b.between(100, 600), b.between(600, 3000))
}

func (b *builder) isFortran() bool           { return b.Language == generate.Fortran }
func (b *builder) chance(percent int) bool   { return b.IntN(100) < percent }
func (b *builder) between(low, high int) int { return low + b.IntN(high-low+1) }

func pick[T any](b *builder, choices ...T) T { return choices[b.IntN(len(choices))] }

// spelled returns the one that suits the language.
func spelled[T any](b *builder, fortran, c T) T {
	if b.isFortran() {
		return fortran
	}
	return c
}
