package polyhedral

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func ge(k int64, coefs ...int64) Constraint { return Constraint{Coefs: coefs, Const: k} }
func eq(k int64, coefs ...int64) Constraint { return Constraint{coefs, k, true} }

// nightmare is Pugh's example: 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4
// have real solutions and no integer one.
var nightmare = []Constraint{ge(-27, 11, 13), ge(45, -11, -13), ge(10, 7, -9), ge(4, -7, 9)}

func TestFeasible(t *testing.T) {
	for name, test := range map[string]struct {
		system []Constraint
		want   bool
	}{
		"no constraints":    {nil, true},
		"false constant":    {[]Constraint{ge(-1)}, false},
		"nonzero constant":  {[]Constraint{eq(1, 0)}, false},
		"gcd":               {[]Constraint{eq(1, 6, 10)}, false},
		"no unit":           {[]Constraint{eq(1, 6, 10, 15)}, true},
		"odd and even":      {[]Constraint{eq(0, 1, -2), eq(1, 1, 0, -2)}, false},
		"nightmare":         {nightmare, false},
		"only on splinter":  {append(nightmare[:3:3], ge(5, -7, 9)), true},
		"beyond int64":      {[]Constraint{ge(math.MinInt64, 1), eq(0, math.MaxInt64, -1), ge(math.MaxInt64, 0, -1)}, false},
		"least coefficient": {[]Constraint{eq(math.MinInt64, math.MinInt64), ge(1, 1)}, true},
	} {
		if got, err := Feasible(test.system, nil); got != test.want || err != nil {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestShadow(t *testing.T) {
	for name, test := range map[string]struct{ system, want []Constraint }{
		"chain":      {[]Constraint{ge(-1, 0, 0, 1), ge(0, 1, 0, -1)}, []Constraint{ge(-1, 1, 0)}},
		"congruence": {[]Constraint{eq(0, 1, 0, -2), ge(-1, 0, 0, 1)}, []Constraint{ge(-2, 1, 0)}},
		"joined":     {[]Constraint{ge(0, 1, 0, -1), ge(0, 0, -1, 1), ge(0, -1, 1)}, []Constraint{eq(0, 1, -1)}},
		"redundant":  {[]Constraint{ge(5, 1, 1), ge(0, 1), ge(0, 0, 1)}, []Constraint{ge(0, 1, 0), ge(0, 0, 1)}},
		"implicit":   {[]Constraint{ge(0, 1), ge(0, 0, 1), ge(0, -1, -1)}, []Constraint{eq(0, 1, 0), eq(0, 0, 1)}},
	} {
		got, feasible, err := Shadow(test.system, []bool{true, true}, nil)
		if !reflect.DeepEqual(got, test.want) || !feasible || err != nil {
			t.Errorf("%s: got %v, %v, %v", name, got, feasible, err)
		}
	}
}

func TestRangeWithoutEnds(t *testing.T) {
	system := []Constraint{eq(-1, 1, -7), ge(-3, 1)} // x = 7y + 1 >= 3
	if lo, _, hasLo, hasHi, err := Range(system, 0, nil); lo != 8 || !hasLo || hasHi || err != nil {
		t.Errorf("got %v, %v, %v, %v", lo, hasLo, hasHi, err)
	}
	if _, _, hasLo, hasHi, err := Range(system, 2, nil); hasLo || hasHi || err != nil {
		t.Errorf("unconstrained variable: got %v, %v, %v", hasLo, hasHi, err)
	}
	if _, _, _, _, err := Range(nightmare, 0, nil); err == nil {
		t.Error("no error for an infeasible system")
	}
}

func TestBudget(t *testing.T) {
	for steps := 0; ; steps++ {
		budget := NewBudget(steps)
		found, err := Feasible(nightmare, budget)
		if err == nil {
			if found || steps < len(nightmare) {
				t.Errorf("got %v in %d steps", found, steps)
			}
			return
		}
		if !errors.Is(err, ErrBudget) || !budget.Spent() {
			t.Fatalf("%d steps: got %v, spent %v", steps, err, budget.Spent())
		}
	}
}

// box returns the points whose n coordinates lie within radius, in lexicographic order.
func box(n int, radius int64) [][]int64 {
	if n == 0 {
		return [][]int64{{}}
	}
	var points [][]int64
	for _, prefix := range box(n-1, radius) {
		for x := -radius; x <= radius; x++ {
			points = append(points, append(slices.Clone(prefix), x))
		}
	}
	return points
}

func satisfies(system []Constraint, point []int64) bool {
	var sum, a, b big.Int
	for _, c := range system {
		sum.SetInt64(c.Const)
		for i, coef := range c.Coefs {
			sum.Add(&sum, a.Mul(a.SetInt64(coef), b.SetInt64(point[i])))
		}
		if sum.Sign() < 0 || c.Equality && sum.Sign() != 0 {
			return false
		}
	}
	return true
}

// randomSystem confines n variables to a box, then adds cuts, thin slabs and
// equalities that pass near one point, so that many systems are barely feasible.
func randomSystem(random *rand.Rand, n int, radius, size int64) (system []Constraint) {
	within := func(limit int64) int64 { return random.Int64N(2*limit+1) - limit }
	center := make([]int64, n)
	for i := range center {
		center[i] = within(radius)
	}
	for range 1 + random.IntN(4) {
		c, opposite := ge(within(size)), ge(0)
		for i := range 1 + max(random.IntN(n), random.IntN(n)) {
			coef := within(size) * min(random.Int64N(5), 1)
			c.Coefs, opposite.Coefs = append(c.Coefs, coef), append(opposite.Coefs, -coef)
			c.Const -= coef * center[i]
			opposite.Const += coef * center[i]
		}
		switch random.IntN(6) {
		case 0:
			c.Const, c.Equality = -opposite.Const+within(1), true
		case 1, 2:
			opposite.Const = random.Int64N(size+1) - c.Const
			system = append(system, opposite)
		}
		system = append(system, c)
	}
	for i := range n {
		system = append(system, ge(radius, append(make([]int64, i), 1)...), ge(radius, append(make([]int64, i), -1)...))
	}
	return system
}

func TestConjunctionsAgainstEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	outcomes := map[bool]int{}
	for trial := range 4000 {
		n := 1 + random.IntN(4)
		radius := []int64{20, 12, 4, 2}[n-1]
		size := []int64{1, 3, 7, 30, 1 << 33, 1 << 57}[trial%6]
		system := randomSystem(random, n, radius, size)
		points := box(n, radius)
		solutions := slices.DeleteFunc(points, func(p []int64) bool { return !satisfies(system, p) })
		outcomes[len(solutions) > 0]++
		if got, err := Feasible(system, NewBudget(1e7)); got != (len(solutions) > 0) || err != nil {
			t.Fatalf("Feasible(%v) = %v, %v", system, got, err)
		}
		keep := make([]bool, random.IntN(n+1))
		for i := range keep {
			keep[i] = random.IntN(3) > 0
		}
		checkShadow(t, system, keep, solutions)
		if len(solutions) > 0 {
			checkRange(t, system, random.IntN(n), solutions)
		}
	}
	if min(outcomes[true], outcomes[false]) < 1000 {
		t.Errorf("lopsided trials: %v", outcomes)
	}
}

func checkShadow(t *testing.T, system []Constraint, keep []bool, solutions [][]int64) {
	shadow, feasible, err := Shadow(system, keep, NewBudget(1e7))
	wrong := err != nil || !feasible && len(solutions) > 0
	for _, p := range solutions {
		wrong = wrong || !satisfies(shadow, p)
	}
	for _, c := range shadow {
		for i, coef := range c.Coefs {
			wrong = wrong || coef != 0 && !keep[i]
		}
	}
	if wrong {
		t.Fatalf("Shadow(%v, %v) = %v, %v, %v", system, keep, shadow, feasible, err)
	}
}

func checkRange(t *testing.T, system []Constraint, variable int, solutions [][]int64) {
	var values []int64
	for _, p := range solutions {
		values = append(values, p[variable])
	}
	lo, hi, hasLo, hasHi, err := Range(system, variable, NewBudget(1e7))
	if lo != slices.Min(values) || hi != slices.Max(values) || !hasLo || !hasHi || err != nil {
		t.Fatalf("Range(%v, %d) = %v, %v, %v, %v, %v", system, variable, lo, hi, hasLo, hasHi, err)
	}
}

// A slanted triangle has no slab to split on, so its thin cases need splinters.
func TestTrianglesAgainstEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	points := box(2, 6)
	for range 3000 {
		var x, y [3]int64 // corners, in sevenths
		for i := range x {
			x[i], y[i] = random.Int64N(41)-20, random.Int64N(41)-20
		}
		if (x[1]-x[0])*(y[2]-y[0]) <= (y[1]-y[0])*(x[2]-x[0]) {
			continue
		}
		var system []Constraint
		for i := range x {
			dx, dy := x[(i+1)%3]-x[i], y[(i+1)%3]-y[i]
			system = append(system, ge(dy*x[i]-dx*y[i], -7*dy, 7*dx))
		}
		solutions := slices.DeleteFunc(slices.Clone(points), func(p []int64) bool { return !satisfies(system, p) })
		if got, err := Feasible(system, nil); got != (len(solutions) > 0) || err != nil {
			t.Fatalf("Feasible(%v) = %v, %v", system, got, err)
		}
		if len(solutions) > 0 {
			checkRange(t, system, 1, solutions)
		}
	}
}

// dependence asks whether two iterations of a triangular nest, each index from 1
// to the one outside it, touch A(i, j, ...) and A(i-1, j-1, ...). Column 0 is N.
func dependence(depth int) (system []Constraint) {
	difference := func(k int64, plus, minus int, equality bool) {
		coefs := make([]int64, 1+2*depth)
		coefs[plus]++
		if minus >= 0 {
			coefs[minus]--
		}
		system = append(system, Constraint{coefs, k, equality})
	}
	for col := 1; col <= 2*depth; col++ {
		difference(-1, col, -1, false)
		difference(0, max(col-2, 0), col, false)
		if col%2 == 0 && col <= 6 {
			difference(-1, col, col-1, true)
		}
	}
	difference(-1, 2, 1, false)
	return system
}

func BenchmarkFeasible(b *testing.B) {
	for _, test := range []struct {
		name   string
		system []Constraint
	}{
		{"7 variables", dependence(3)},
		{"13 variables", dependence(6)},
		{"29 variables", dependence(14)},
		{"nightmare", nightmare},
	} {
		b.Run(test.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Feasible(test.system, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The shadow of |x| + |y| <= z <= 4, among many looser bounds on z, is a diamond.
func TestShadowOfManyRows(t *testing.T) {
	system := []Constraint{ge(4, 0, 0, -1)}
	for _, p := range box(2, 4) {
		a, b := p[0], p[1]
		system = append(system, ge(0, a, b, max(a, -a, b, -b)))
	}
	shadow, _, err := Shadow(system, []bool{true, true}, NewBudget(1e5))
	if len(shadow) != 4 || err != nil {
		t.Fatalf("got %v, %v", shadow, err)
	}
	for _, p := range box(2, 6) {
		if satisfies(shadow, p) != (max(p[0], -p[0])+max(p[1], -p[1]) <= 4) {
			t.Errorf("%v is wrong at %v", shadow, p)
		}
	}
}
