// Package innerloops writes random single loops in C, for the pipeliner, and a driver that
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

func (l *loop) element(first int) string {
	i, offset := first+l.IntN(arrays/2), l.IntN(4)*l.IntN(2)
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
	switch l.IntN(10) {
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
	case 6:
		return fmt.Sprintf("%s = %s;", l.output(), term)
	}
	return fmt.Sprintf("%s = %s %s %s;", l.output(), l.output(), sign, term)
}

// write returns the function, and its entry in the driver's table.
func (l *loop) write(name string) (function, entry string) {
	l.real = l.pick("double", "double", "float")
	var parameters, body []string
	for i := range l.arrays {
		l.arrays[i] = array{kind: l.real, stride: []int{1, 1, 1, 2, 3}[l.IntN(5)]}
		if i == 0 || l.IntN(8) == 0 {
			l.arrays[i].kind = l.pick("int", "int", "long")
		}
		parameters = append(parameters, fmt.Sprintf("%s *%sa%d", l.arrays[i].kind, l.pick("restrict ", "restrict ", "restrict ", ""), i))
	}
	for range 1 + l.IntN(3) {
		body = append(body, l.statement())
	}
	function = fmt.Sprintf(`double %s(int n, %s)
{
	%s sum = 1, most = -3, run = 2, old = 4, older = 5, c = two, minus = 1 - c;
	int where = -1;
	for (%s) {
		%s
	}
	return sum + 3.0*most + 5.0*run + 7.0*old + 11.0*older + 13.0*where;
}
`, name, strings.Join(parameters, ", "), l.real, l.pick("int i = 0; i < n; i++", "long i = 0; i < n; i++", "int i = n - 1; i >= 0; i--"), strings.Join(body, "\n\t\t"))
	for _, a := range l.arrays {
		entry += fmt.Sprintf("{'%c', %d, %d, %d}, ", a.kind[0], a.stride, a.lowest, a.highest)
	}
	return function, fmt.Sprintf("\t{%s, {%s}},\n", name, entry)
}

// Generate returns a file of loops, to be linked with [Driver].
func Generate(seed uint64, count int) string {
	text, table := "extern int two;\nextern const int table[8];\n", ""
	for i := range count {
		function, entry := (&loop{Rand: rand.New(rand.NewPCG(seed, uint64(i)))}).write(fmt.Sprint("loop", i))
		text, table = text+function, table+entry
	}
	return fmt.Sprintf("%sstruct { void *run; struct { int kind, stride, lowest, highest; } arrays[%d]; } loops[] = {\n%s\t{0}\n};\n", text, arrays, table)
}
