package polyhedral

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func (a Affine) at(point []int64) int64 {
	value := a.Const
	for column, x := range point {
		value += a.Coef(column) * x
	}
	return value
}

func isIn(point []int64, constraints []Constraint) bool {
	return !slices.ContainsFunc(constraints, func(c Constraint) bool {
		value := c.Form().at(point)
		return value < 0 || c.Equality && value != 0
	})
}

// cubeOf returns the constraints and the points of a cube with sides from 0 to last.
func cubeOf(width int, last int64) (constraints []Constraint, points [][]int64) {
	points = [][]int64{nil}
	for column := range width {
		constraints = append(constraints, Variable(column).AtLeast(Affine{}), Affine{Const: last}.AtLeast(Variable(column)))
		var longer [][]int64
		for _, point := range points {
			for x := range last + 1 {
				longer = append(longer, append(slices.Clip(point), x))
			}
		}
		points = longer
	}
	return constraints, points
}

func randomForm(r *rand.Rand, width int) Affine {
	form := Affine{Const: r.Int64N(7) - 3}
	for column := range width {
		form = form.Plus(r.Int64N(5)-2, Variable(column))
	}
	return form
}

func TestHyperplaneSkewsAStencil(t *testing.T) {
	cube, _ := cubeOf(4, 9)
	step := append(cube, Variable(2).Equals(Variable(0).Offset(1)), Variable(3).Equals(Variable(1).Offset(-1)))
	statement := Statement{Loops: []Loop{{Column: 0}, {Column: 1, Inner: true}}}
	for column, want := range []Affine{Variable(0), Variable(0).Plus(1, Variable(1))} {
		statement.Advance = []int{column}
		row, err := Hyperplane([]Statement{statement}, []Edge{{Dependence: &Dependence{Depth: 2, Constraints: step}}}, false, NewBudget(1e6))
		if err != nil || row == nil || !row[0].Equal(want) {
			t.Errorf("the row for loop %d is %v, %v; want %v", column, row, err, want)
		}
	}
}

func TestHyperplaneKeepsEveryPairInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	cube, pairs := cubeOf(4, 4)
	found := 0
	for trial := range 600 {
		loops := []Loop{{Column: 0}, {Column: 1}}
		statements := []Statement{{Loops: loops, Advance: []int{r.IntN(2)}}, {Loops: loops}}
		var edges []Edge
		for range 1 + r.IntN(3) {
			constraints := append(slices.Clip(cube), Variable(2).Equals(Variable(0).Offset(r.Int64N(2))), Variable(3).Equals(Variable(1).Offset(r.Int64N(5)-2)))
			if r.IntN(2) == 0 {
				constraints[len(constraints)-1] = randomForm(r, 4).AtLeast(Affine{})
			}
			edges = append(edges, Edge{r.IntN(2), r.IntN(2), &Dependence{Depth: 2, Constraints: constraints}})
		}
		parallel := r.IntN(3) == 0
		row, err := Hyperplane(statements, edges, parallel, NewBudget(1e7))
		if err != nil {
			t.Fatal(err)
		}
		if row == nil {
			continue
		}
		if found++; row[0].Coef(statements[0].Advance[0]) == 0 {
			t.Errorf("trial %d: %v does not use the loop asked for", trial, row)
		}
		for _, e := range edges {
			for _, pair := range pairs {
				if distance := row[e.Sink].at(pair[2:]) - row[e.Source].at(pair[:2]); isIn(pair, e.Constraints) && (distance < 0 || parallel && distance > 0) {
					t.Fatalf("trial %d: %v breaks the pair %v", trial, row, pair)
				}
			}
		}
	}
	if found < 200 {
		t.Errorf("only %d trials had a row", found)
	}
}

func TestBoundsHoldOfEveryPoint(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	cube, points := cubeOf(3, 5)
	for trial := range 400 {
		var domains [][]Constraint
		for range 1 + r.IntN(2) {
			domains = append(domains, append(slices.Clip(cube), randomForm(r, 3).AtLeast(Affine{}), randomForm(r, 3).AtLeast(Affine{})))
		}
		bounds, err := Bounds(domains, 1, []bool{true}, cube[:2], NewBudget(1e7))
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(bounds, func(c Constraint) bool { return c.Form().Coef(2) != 0 || c.Form().Coef(1) == 0 }) {
			t.Fatalf("trial %d: %v are not bounds on the second column by the first", trial, bounds)
		}
		for _, point := range points {
			if !slices.ContainsFunc(domains, func(d []Constraint) bool { return isIn(point, d) }) {
				continue
			}
			if !isIn(point, bounds) || len(domains) == 1 && (isIn([]int64{point[0], -1}, bounds) || isIn([]int64{point[0], 6}, bounds)) {
				t.Fatalf("trial %d: the bounds %v miss %v, or leave the cube", trial, bounds, point)
			}
		}
	}
}
