// Package innerloops writes random inner loops in C, for the pipeliner, and a driver that
// runs them at many trip counts with each array against an unmapped page.
//
// Values are small whole numbers that grow at most linearly, so every order of operations gives the same result.
package innerloops

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Driver is the C source of the main program. It prints a checksum for each loop.
//
//go:embed driver/driver.c
var Driver string

// A loop has this many arrays. The first half of them are only read, and the first holds integers.
const arrays = 6

type array struct {
	kind   string
	stride int
	fill   int
	// lowest and highest are the offsets in use, if any is.
	lowest, highest int
	isUsed          bool
}

type loop struct {
	*rand.Rand
	arrays [arrays]array
	real   string
}

func (l *loop) pick(choices ...string) string { return choices[l.IntN(len(choices))] }

func (l *loop) element(first int) string { return l.at(first+l.IntN(arrays/2), l.IntN(4)*l.IntN(2)) }

func (l *loop) at(i, offset int) string {
	a := &l.arrays[i]
	if !a.isUsed {
		a.lowest, a.highest, a.isUsed = offset, offset, true
	}
	a.lowest, a.highest = min(a.lowest, offset), max(a.highest, offset)
	return fmt.Sprintf("a%d[%d*i + %d]", i, a.stride, offset)
}

func (l *loop) input() string  { return l.element(0) }
func (l *loop) output() string { return l.element(arrays / 2) }

// bounded returns an expression of what the loop never changes.
func (l *loop) bounded(depth int) string {
	if depth == 0 {
		if l.IntN(4) == 0 {
			return l.pick("c", "2", "(i & 3)", "table[i * 5 & 7]")
		}
		return l.input()
	}
	x, y := l.bounded(depth-1), l.bounded(l.IntN(depth))
	switch l.IntN(8) {
	case 0:
		return fmt.Sprintf("(%s > %s ? %[1]s : %[3]s)", x, y, l.input())
	case 1:
		return fmt.Sprintf("(%s * 4 / c)", x)
	}
	return fmt.Sprintf("(%s %s %s)", x, l.pick("+", "-", "*"), y)
}

func (l *loop) statement() string {
	term, sign := l.bounded(l.IntN(3)), l.pick("+", "-")
	switch l.IntN(11) {
	case 0, 1:
		return fmt.Sprintf("sum %s= %s;", sign, term)
	case 2:
		return fmt.Sprintf("if (%s > most) most = %[1]s, where = i;", term)
	case 3:
		return fmt.Sprintf("run = %s + %s*run; %s = run;", term, l.pick("1", "minus"), l.output())
	case 4:
		return fmt.Sprintf("%s = older; older = old; old = %s;", l.output(), term)
	case 5:
		return fmt.Sprintf("if (%s > 0) %s = %s;", l.input(), l.output(), term)
	case 7:
		rare := fmt.Sprintf("%s = %s*4/c/c - %s*8/c/c", l.output(), l.input(), term)
		return fmt.Sprintf("if (%s*1e6 > 2e6) %s; else %s = %s;", l.input(), rare, l.output(), term)
	case 6:
		return fmt.Sprintf("%s = %s;", l.output(), term)
	}
	return fmt.Sprintf("%s = %s %s %s;", l.output(), l.output(), sign, term)
}

func (l *loop) header() string {
	return l.pick("int i = 0; i < n; i++", "long i = 0; i < n; i++", "int i = n - 1; i >= 0; i--")
}

func (l *loop) simple() string {
	var body []string
	for range 1 + l.IntN(3) {
		body = append(body, l.statement())
	}
	// Other orders of operations may give a zero the other sign.
	return fmt.Sprintf("for (%s) {\n\t\t%s\n\t}\n\tmost += 0.5;", l.header(), strings.Join(body, "\n\t\t"))
}

// write returns the function, and its entry in the driver's table.
func (l *loop) write(name string) (function, entry string) {
	l.real = l.pick("double", "double", "float")
	var parameters []string
	for i := range l.arrays {
		l.arrays[i] = array{kind: l.real, stride: []int{1, 1, 1, 2, 3}[l.IntN(5)]}
		if i == 0 || l.IntN(8) == 0 {
			l.arrays[i].kind = l.pick("int", "int", "long")
		}
		parameters = append(parameters, fmt.Sprintf("%s *%sa%d", l.arrays[i].kind, l.pick("restrict ", "restrict ", "restrict ", ""), i))
	}
	shapes := []func() string{
		l.simple, l.simple, l.simple, l.simple, l.extremes, l.extremes, l.search, l.nest, l.recurrence, l.overlapping,
		l.elimination, l.rareArm, l.edges,
	}
	function = fmt.Sprintf(`double %s(int n, %s)
{
	%s sum = 1, most = %s, run = 2, old = 4, older = 5, c = two, minus = 1 - c;
	int where = -1, least = 0, count = 0;
	static %[3]s kept;
	static int found;
	kept = found = 1;
	%[5]s
	return sum + 3.0*code(most) + 5.0*run + 7.0*old + 11.0*older + 13.0*where
		+ 17*least + 19*count + 23*code(kept) + 29*found;
}
`, name, strings.Join(parameters, ", "), l.real, l.pick("-3", "3", "0", "-0.0"), shapes[l.IntN(len(shapes))]())
	for _, a := range l.arrays {
		entry += fmt.Sprintf("{'%c', %d, %d, %d, %d}, ", a.kind[0], a.stride, a.lowest, a.highest, a.fill)
	}
	return function, fmt.Sprintf("\t{%s, {%s}},\n", name, entry)
}

// Generate returns a file of loops, to be linked with [Driver].
func Generate(seed uint64, count int) string {
	text, table := "extern int two;\nextern const int table[8];\ndouble code(double);\n", ""
	for i := range count {
		function, entry := (&loop{Rand: rand.New(rand.NewPCG(seed, uint64(i)))}).write(fmt.Sprint("loop", i))
		text, table = text+function, table+entry
	}
	const entry = "struct { void *run; struct { int kind, stride, lowest, highest, fill; } arrays[%d]; }"
	return fmt.Sprintf("%s"+entry+" loops[] = {\n%s\t{0}\n};\n", text, arrays, table)
}
