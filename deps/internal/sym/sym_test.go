package sym_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/restructure/restructure/deps/internal/sym"
)

// point holds the values of three symbols and, last, of a counter.
type point [4]int64

// points is every point of a small box. The counter is never negative.
var points = func() (all []point) {
	for i := range int64(7 * 7 * 7 * 4) {
		all = append(all, point{i%7 - 3, i/7%7 - 3, i/49%7 - 3, i / 343})
	}
	return all
}()

// world makes random expressions, each together with a function that computes it
// without the package's help.
type world struct {
	*sym.Table
	random *rand.Rand
	atoms  []*sym.Atom
	// linear leaves out products.
	linear bool
}

type value struct {
	sym.Poly
	at func(point) int64
}

type condition struct {
	*sym.Cond
	at func(point) bool
}

func eachWorld(t *testing.T, count int, check func(*world) error) {
	for seed := range uint64(count) {
		table := sym.NewTable()
		w := &world{Table: table, random: rand.New(rand.NewPCG(seed, 0))}
		w.atoms = []*sym.Atom{table.Symbol("x"), table.Symbol("y"), table.Symbol("z"), table.NewCounter()}
		if err := check(w); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func (w *world) value(depth int) value {
	if depth == 0 {
		i, scale, offset := w.random.IntN(4), w.random.Int64N(5)-2, w.random.Int64N(7)-3
		return value{w.atoms[i].Poly().Scale(scale).Plus(offset), func(p point) int64 { return scale*p[i] + offset }}
	}
	a, b := w.value(depth-1), w.value(w.random.IntN(depth))
	switch kind := w.random.IntN(10); {
	case kind <= 1 && !w.linear:
		return value{w.Mul(a.Poly, b.Poly), func(p point) int64 { return a.at(p) * b.at(p) }}
	case kind == 2:
		divisor := []int64{-3, -2, 2, 2, 3}[w.random.IntN(5)]
		return value{w.Quo(a.Poly, sym.Int(divisor)), func(p point) int64 { return a.at(p) / divisor }}
	case kind == 3 && !w.linear:
		return value{w.Quo(a.Poly, w.Max(b.Poly, sym.Int(1))), func(p point) int64 { return a.at(p) / max(b.at(p), 1) }}
	case kind == 4:
		return value{w.Max(a.Poly, b.Poly), func(p point) int64 { return max(a.at(p), b.at(p)) }}
	case kind == 5:
		return value{w.Min(a.Poly, b.Poly), func(p point) int64 { return min(a.at(p), b.at(p)) }}
	case kind == 6:
		c := w.comparison(depth - 1)
		return value{w.Select(c.Cond, a.Poly, b.Poly), func(p point) int64 {
			if c.at(p) {
				return a.at(p)
			}
			return b.at(p)
		}}
	case kind == 7 && !w.linear:
		return value{w.Wrap(a.Poly, -4, 3), func(p point) int64 { return (a.at(p)+4)&7 - 4 }}
	}
	return value{a.Sub(b.Poly), func(p point) int64 { return a.at(p) - b.at(p) }}
}

func (w *world) comparison(depth int) condition {
	a, b := w.value(depth), w.value(w.random.IntN(depth+1))
	switch w.random.IntN(4) {
	case 0:
		return condition{w.GE(a.Poly, b.Poly), func(p point) bool { return a.at(p) >= b.at(p) }}
	case 1:
		return condition{w.GT(a.Poly, b.Poly), func(p point) bool { return a.at(p) > b.at(p) }}
	case 2:
		return condition{w.EQ(a.Poly, b.Poly), func(p point) bool { return a.at(p) == b.at(p) }}
	}
	return condition{w.NE(a.Poly, b.Poly), func(p point) bool { return a.at(p) != b.at(p) }}
}

func (w *world) condition(depth int) condition {
	if depth == 0 {
		return w.comparison(w.random.IntN(3))
	}
	a, b := w.condition(depth-1), w.condition(depth-1)
	switch w.random.IntN(4) {
	case 0:
		return condition{w.Or(a.Cond, b.Cond), func(p point) bool { return a.at(p) || b.at(p) }}
	case 1:
		return condition{w.And(a.Cond, w.Not(b.Cond)), func(p point) bool { return a.at(p) && !b.at(p) }}
	}
	return condition{w.And(a.Cond, b.Cond), func(p point) bool { return a.at(p) && b.at(p) }}
}

func (w *world) point() point { return points[w.random.IntN(len(points))] }

// box holds at the points and nowhere else.
func (w *world) box() *sym.Cond {
	box := sym.True
	for _, a := range w.atoms {
		box = w.And(box, w.Between(sym.Int(-3), a.Poly(), sym.Int(3)))
	}
	return box
}

// evaluate has the package put a point into a polynomial.
func (w *world) evaluate(poly sym.Poly, p point) int64 {
	constant := w.substitution(p).Poly(poly)
	if !constant.IsConst() {
		panic("a polynomial of constants is not folded")
	}
	return constant.Const
}

func (w *world) substitution(p point) *sym.Subst {
	values := map[*sym.Atom]sym.Poly{}
	for i, a := range w.atoms {
		values[a] = sym.Int(p[i])
	}
	return w.Replacing(values)
}

func TestArithmeticAgreesWithEvaluation(t *testing.T) {
	eachWorld(t, 2000, func(w *world) error {
		v := w.value(2 + w.random.IntN(2))
		for range 10 {
			if p := w.point(); w.evaluate(v.Poly, p) != v.at(p) {
				return fmt.Errorf("at %v: got %d, want %d", p, w.evaluate(v.Poly, p), v.at(p))
			}
		}
		return nil
	})
}

func TestConditionsAgreeWithEvaluation(t *testing.T) {
	eachWorld(t, 1000, func(w *world) error {
		c := w.condition(2)
		for range 10 {
			p := w.point()
			want := sym.False
			if c.at(p) {
				want = sym.True
			}
			if w.substitution(p).Cond(c.Cond) != want {
				return fmt.Errorf("at %v: want %v", p, c.at(p))
			}
		}
		return nil
	})
}

func TestSubstitutionComposes(t *testing.T) {
	eachWorld(t, 1000, func(w *world) error {
		outer, inner, p := w.value(2), w.value(1), w.point()
		composed := w.Replacing(map[*sym.Atom]sym.Poly{w.atoms[0]: inner.Poly}).Poly(outer.Poly)
		if got, want := w.evaluate(composed, p), outer.at(point{inner.at(p), p[1], p[2], p[3]}); got != want {
			return fmt.Errorf("at %v: got %d, want %d", p, got, want)
		}
		return nil
	})
}

// Each condition is pinned to one point at which it holds, so that any wrong step
// of the solver loses the only solution.
func TestSolverNeverMissesASolution(t *testing.T) {
	eachWorld(t, 1500, func(w *world) error {
		c, p := w.condition(1), w.point()
		conds := []*sym.Cond{c.Cond}
		if !c.at(p) {
			conds[0] = w.Not(c.Cond)
		}
		for i, a := range w.atoms {
			conds = append(conds, w.EQ(a.Poly(), sym.Int(p[i])))
		}
		if !w.Satisfiable(conds...) {
			return fmt.Errorf("%v is a solution", p)
		}
		return nil
	})
}

func TestSolverIsExactWithoutProducts(t *testing.T) {
	answers := map[bool]int{}
	eachWorld(t, 400, func(w *world) error {
		w.linear = true
		c := w.condition(2)
		want := slices.ContainsFunc(points, c.at)
		got, firm := w.Solve(c.Cond, w.box())
		if got != want && (firm || want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		answers[got]++
		return nil
	})
	if answers[true] < 40 || answers[false] < 40 {
		t.Errorf("the answers are too one-sided to show much: %v", answers)
	}
}

func TestProjectionAndRangeHoldEverySolution(t *testing.T) {
	checked := 0
	eachWorld(t, 300, func(w *world) error {
		c, hidden := w.condition(1), sym.Uses(w.atoms[0], w.atoms[3])
		shadow := sym.False
		complete := w.Project(c.Cond, hidden, func(part *sym.Cond) bool { shadow = w.Or(shadow, part); return true })
		if shadow.Any(hidden) {
			return fmt.Errorf("the projection names a hidden atom")
		}
		lo, hi, hasLo, hasHi := w.Range(w.atoms[1], c.Cond)
		for range 30 {
			switch p := w.point(); {
			case !c.at(p):
			case hasLo && p[1] < lo || hasHi && p[1] > hi:
				return fmt.Errorf("%v is outside the range %d to %d", p, lo, hi)
			case complete && w.substitution(p).Cond(shadow) != sym.True:
				return fmt.Errorf("%v is outside the projection", p)
			case complete && shadow != sym.True:
				checked++
			}
		}
		return nil
	})
	if checked < 300 {
		t.Errorf("only %d solutions met a projection that says anything", checked)
	}
}

func TestSumsInClosedForm(t *testing.T) {
	eachWorld(t, 300, func(w *world) error {
		k, term := w.atoms[3], w.value(0)
		other := w.value(0)
		product := w.Mul(term.Poly, other.Poly)
		p := w.point()
		trips, want := p[3]+2, int64(0)
		sum, ok := w.SumBelow(product, k, w.atoms[2].Poly().Plus(trips-p[2]))
		for p[3] = 0; p[3] < trips; p[3]++ {
			want += term.at(p) * other.at(p)
		}
		if !ok || w.evaluate(sum, p) != want {
			return fmt.Errorf("no closed form gives %d for %d terms at %v", want, trips, p)
		}
		return nil
	})
}

func TestProofs(t *testing.T) {
	s := sym.NewTable()
	symbol := func(name string) sym.Poly { return s.Symbol(name).Poly() }
	i, j, k, l, n := symbol("i"), symbol("j"), symbol("k"), symbol("l"), symbol("n")
	zero, one, two := sym.Int(0), sym.Int(1), sym.Int(2)
	rowsOf := func(length sym.Poly) *sym.Cond {
		return s.And(s.Between(one, k, length), s.Between(one, l, length), s.GT(j, i), s.GE(n, one))
	}
	rowsDiffer := s.NE(s.Mul(i, n).Add(k), s.Mul(j, n).Add(l))
	for _, row := range []struct {
		name        string
		facts, goal *sym.Cond
		want        bool
	}{
		{"parity", sym.True, s.NE(i.Scale(2), j.Scale(4).Plus(1)), true},
		{"no integer in between", s.GT(i, j), s.GE(i, j.Plus(1)), true},
		{"rows of length n", rowsOf(n), rowsDiffer, true},
		{"rows one too long", rowsOf(n.Plus(1)), rowsDiffer, false},
		{"half of a positive", s.GE(n, zero), s.GE(n, s.Quo(n, two).Scale(2)), true},
		{"half of a negative", sym.True, s.GE(n, s.Quo(n, two).Scale(2)), false},
		{"absolute value", sym.True, s.GE(s.Max(i, i.Neg()), zero), true},
		{"a gate under its test", s.GT(n, zero), s.EQ(s.Select(s.GE(n, zero), i, j), i), true},
		{"no wrap-around in range", s.Between(zero, i, sym.Int(254)), s.GT(s.Wrap(i.Plus(1), 0, 255), i), true},
		{"wrap-around at the end", s.Between(zero, i, sym.Int(255)), s.GT(s.Wrap(i.Plus(1), 0, 255), i), false},
	} {
		if got := s.Implies(row.facts, row.goal); got != row.want {
			t.Errorf("%s: proved = %v", row.name, got)
		}
	}
}

func TestOverflowPanics(t *testing.T) {
	defer func() {
		if got := recover(); got != sym.ErrOverflow {
			t.Errorf("got %v, want ErrOverflow", got)
		}
	}()
	sym.NewTable().Symbol("x").Poly().Scale(1 << 40).Scale(1 << 40)
}
