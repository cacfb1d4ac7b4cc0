package polyhedral

import "testing"

func TestRememberedAnswerCostsTheSame(t *testing.T) {
	system := []Constraint{
		{Coefs: []int64{11, 13}, Const: -27}, {Coefs: []int64{-11, -13}, Const: 45},
		{Coefs: []int64{7, -9}, Const: 10}, {Coefs: []int64{-7, 9}, Const: 4},
	}
	const plenty = 10000
	var costs [2]int
	for i := range costs {
		budget := NewBudget(plenty)
		if feasible, err := Feasible(system, budget); feasible || err != nil {
			t.Fatalf("got %v and %v for a system with no integer solution", feasible, err)
		}
		costs[i] = plenty - budget.left
	}
	if costs[0] != costs[1] {
		t.Errorf("the two calls cost %v steps", costs)
	}
	if _, err := Feasible(system, NewBudget(costs[0]-1)); err != ErrBudget {
		t.Errorf("with one step too few the error is %v", err)
	}
}
