package polyhedral

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// radius bounds every variable of a random formula.
const radius = 3

// formula is a condition on n, x and y, as text and as code.
type formula struct {
	text  string
	holds func(p []int64) bool
}

type generator struct{ *rand.Rand }

var variables = []string{"n", "x", "y", "u", "v"}

// affine returns a form over the first width variables.
func (g generator) affine(width int) (string, func([]int64) int64) {
	k, coefs := g.Int64N(9)-4, make([]int64, width)
	text := fmt.Sprint(k)
	for i := range coefs {
		if g.IntN(3) > 0 {
			coefs[i] = g.Int64N(7) - 3
			text += fmt.Sprintf(" + %d%s", coefs[i], variables[i])
		}
	}
	return "(" + text + ")", func(p []int64) int64 {
		sum := k
		for i, coef := range coefs {
			sum += coef * p[i]
		}
		return sum
	}
}

func (g generator) atom(width int) formula {
	a, x := g.affine(width)
	b, y := g.affine(width)
	m := 2 + g.Int64N(3)
	mod := func(v int64) int64 { return (v%m + m) % m }
	switch g.IntN(8) {
	case 0:
		return formula{a + " = " + b, func(p []int64) bool { return x(p) == y(p) }}
	case 1:
		return formula{fmt.Sprintf("%s mod %d = 1", a, m), func(p []int64) bool { return mod(x(p)) == 1 }}
	case 2:
		return formula{fmt.Sprintf("floor(%s/%d) <= %s", a, m, b), func(p []int64) bool { return (x(p)-mod(x(p)))/m <= y(p) }}
	case 3: // the second form only breaks ties
		return formula{"100000000000000000000" + a + " + " + b + " > 0", func(p []int64) bool { return x(p) > 0 || x(p) == 0 && y(p) > 0 }}
	}
	return formula{a + " >= 0", func(p []int64) bool { return x(p) >= 0 }}
}

func (g generator) formula(width, depth int) formula {
	if depth == 0 {
		return g.atom(width)
	}
	f, h := g.formula(width, depth-1), g.formula(width, g.IntN(depth))
	switch g.IntN(5) {
	case 0:
		return formula{"(" + f.text + " or " + h.text + ")", func(p []int64) bool { return f.holds(p) || h.holds(p) }}
	case 1:
		return formula{"not (" + f.text + ")", func(p []int64) bool { return !f.holds(p) }}
	case 2:
		f, h = g.formula(width+1, depth-1), g.atom(width+1)
		text := fmt.Sprintf("exists (%s : -%d <= %[1]s <= %[2]d and %s and %s)", variables[width], radius, f.text, h.text)
		return formula{text, func(p []int64) bool {
			return some(func(u int64) bool { q := append(slices.Clip(p), u); return f.holds(q) && h.holds(q) })
		}}
	}
	return formula{f.text + " and " + h.text, func(p []int64) bool { return f.holds(p) && h.holds(p) }}
}

func some(holds func(int64) bool) bool {
	for v := int64(-radius); v <= radius; v++ {
		if holds(v) {
			return true
		}
	}
	return false
}

// relation returns a random bounded relation.
func (g generator) relation() formula {
	f := g.formula(3, 1+g.IntN(2))
	return formula{
		fmt.Sprintf("[n] -> { [x] -> [y] : -1 <= n <= 1 and -%d <= x, y <= %[1]d and %s }", radius, f.text),
		func(p []int64) bool {
			return max(p[0], -p[0]) <= 1 && max(p[1], -p[1], p[2], -p[2]) <= radius && f.holds(p)
		},
	}
}

// members tests each point of a box that reaches beyond the sets.
func members(holds func([]int64) bool, width int) [][]int64 {
	return slices.DeleteFunc(box(width, radius+1), func(p []int64) bool { return max(p[0], -p[0]) > 2 || !holds(p) })
}

func TestSetsAgainstEnumeration(t *testing.T) {
	for seed := range uint64(150) {
		g := generator{rand.New(rand.NewPCG(seed, 5))}
		f, h := g.relation(), g.relation()
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Logf("a = %s\nb = %s", f.text, h.text)
			checkOperations(t, f, h)
		})
	}
}

func checkOperations(t *testing.T, f, h formula) {
	budget := NewBudget(1e8)
	a, b := must(Parse(f.text, budget)), must(Parse(h.text, budget))
	check := func(name string, got *Set, holds func(p []int64) bool) {
		want := members(holds, got.visible())
		have := members(func(p []int64) bool { return must(got.Contains(p, budget)) }, got.visible())
		if !slices.EqualFunc(have, want, slices.Equal) || got.IsEmpty() != (len(want) == 0) {
			t.Errorf("%s = %s\nholds %v\nwant  %v", name, got, have, want)
		} else if sample := must(got.Sample(budget)); len(want) > 0 && !slices.Equal(sample, want[0]) {
			t.Errorf("sample of %s = %v, want %v", got, sample, want[0])
		}
	}
	inA := func(p ...int64) bool { return f.holds(p) }
	both := func(p []int64) bool { return f.holds(p) && h.holds(p) }
	onlyA := func(p []int64) bool { return f.holds(p) && !h.holds(p) }

	check("Parse", a, f.holds)
	check("String", must(Parse(a.String(), budget)), f.holds)
	check("Intersect", must(a.Intersect(b, budget)), both)
	check("Union", must(a.Union(b, budget)), func(p []int64) bool { return f.holds(p) || h.holds(p) })
	check("Subtract", must(a.Subtract(b, budget)), onlyA)
	check("Gist", must(must(a.Gist(b, budget)).Intersect(b, budget)), both)
	check("Inverse", must(a.Inverse(budget)), func(p []int64) bool { return inA(p[0], p[2], p[1]) })
	check("Project", must(a.Project([]bool{false, true}, budget)), func(p []int64) bool {
		return some(func(x int64) bool { return inA(p[0], x, p[1]) })
	})
	check("Apply", must(a.Apply(b, budget)), func(p []int64) bool {
		return some(func(z int64) bool { return inA(p[0], p[1], z) && h.holds([]int64{p[0], z, p[2]}) })
	})
	check("LexMin", must(a.LexMin(budget)), func(p []int64) bool {
		return f.holds(p) && !some(func(y int64) bool { return y < p[2] && inA(p[0], p[1], y) })
	})
	pairs := must(Parse(strings.Replace(f.text, "[x] -> [y]", "[y, x]", 1), budget))
	check("LexMin of pairs", must(pairs.LexMin(budget)), func(p []int64) bool {
		return inA(p[0], p[2], p[1]) && !some(func(y int64) bool {
			return some(func(x int64) bool { return (y < p[1] || y == p[1] && x < p[2]) && inA(p[0], x, y) })
		})
	})
	if got := must(a.IsSubset(b, budget)); got != (len(members(onlyA, 3)) == 0) {
		t.Errorf("IsSubset = %v", got)
	}
}
