package polyhedral

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// radius bounds the visible variables of a random formula, of which there are three.
const radius, visible = 3, 3

// formula is a conjunction of congruences and comparisons with quotients. The
// solver gets it as constraints, with a further variable for each quotient.
type formula struct {
	system []Constraint
	tests  []func(point []int64) bool
}

func smallForm(random *rand.Rand) (c Constraint, value func([]int64) int64) {
	c = ge(random.Int64N(9) - 4)
	for range visible {
		c.Coefs = append(c.Coefs, random.Int64N(7)-3)
	}
	return c, func(point []int64) int64 {
		sum := c.Const
		for i, x := range point {
			sum += c.Coefs[i] * x
		}
		return sum
	}
}

// add conjoins "a mod m = 1" or "floor(a/m) <= b".
func (f *formula) add(random *rand.Rand) {
	a, valueOfA := smallForm(random)
	b, valueOfB := smallForm(random)
	m := 2 + random.Int64N(3)
	remainder := func(point []int64) int64 { return (valueOfA(point)%m + m) % m }
	// with returns sign*c + k + times*q, for the new quotient q.
	with := func(sign int64, c Constraint, k, times int64) Constraint {
		coefs := make([]int64, visible+len(f.tests), visible+len(f.tests)+1)
		for i, coef := range c.Coefs {
			coefs[i] = sign * coef
		}
		return ge(sign*c.Const+k, append(coefs, times)...)
	}
	if random.IntN(2) == 0 {
		f.system = append(f.system, with(1, a, -1, -m), with(-1, a, 1, m))
		f.tests = append(f.tests, func(point []int64) bool { return remainder(point) == 1 })
		return
	}
	f.system = append(f.system, with(1, a, 0, -m), with(-1, a, m-1, m), with(1, b, 0, -1))
	f.tests = append(f.tests, func(point []int64) bool {
		return (valueOfA(point)-remainder(point))/m <= valueOfB(point)
	})
}

func TestQuotientsAgainstEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 5))
	outcomes := map[bool]int{}
	for range 400 {
		var f formula
		for i := range visible {
			zeros := make([]int64, i)
			f.system = append(f.system, ge(radius, append(zeros, 1)...), ge(radius, append(zeros, -1)...))
		}
		for range 1 + random.IntN(4) {
			f.add(random)
		}
		solutions := slices.DeleteFunc(box(visible, radius), func(point []int64) bool {
			return slices.ContainsFunc(f.tests, func(holds func([]int64) bool) bool { return !holds(point) })
		})
		outcomes[len(solutions) > 0]++
		if got, err := Feasible(f.system, NewBudget(1e7)); got != (len(solutions) > 0) || err != nil {
			t.Fatalf("Feasible(%v) = %v, %v", f.system, got, err)
		}
		if len(solutions) > 0 {
			checkRange(t, f.system, random.IntN(visible), solutions)
		}
	}
	if min(outcomes[true], outcomes[false]) < 20 {
		t.Errorf("lopsided trials: %v", outcomes)
	}
}
