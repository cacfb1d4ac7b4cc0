package cost

import "testing"

func TestEstimates(t *testing.T) {
	for _, row := range []struct {
		name            string
		estimate        Estimate
		iterations      int64
		onTwo           float64
		pays, needsTeam bool
	}{
		{"all shared", Estimate{}, 0, 0.5, true, false},
		{"five iterations", Estimate{}, 5, 0.6, true, false},
		{"half serial", Unshared(0.5, ""), 0, 0.75, true, false},
		{"two passes", Overhead(0, 0.5, ""), 0, 0.75, true, true},
		{"a check as dear as the gain", Overhead(0.5, 0, ""), 0, 1, false, true},
		{"that check in a quarter of the loop", Overhead(0.5, 0, "").Scaled(0.25), 0, 0.625, true, true},
		{"and in a sixteenth", Overhead(0.5, 0, "").Scaled(0.0625), 0, 0.53125, true, false},
	} {
		e := row.estimate
		if got := e.On(2, row.iterations); got != row.onTwo || e.Pays() != row.pays || e.LosesAlone() != row.needsTeam {
			t.Errorf("%s: %v on two threads, pays = %v, loses alone = %v", row.name, got, e.Pays(), e.LosesAlone())
		}
	}
}

func TestGreatestOverheadIsBlamed(t *testing.T) {
	sum := Overhead(0.1, 0, "small").Plus(Overhead(0, 0.6, "great")).Plus(Overhead(0.2, 0, "middling"))
	if sum.Why != "great" {
		t.Errorf("got %q", sum.Why)
	}
}
