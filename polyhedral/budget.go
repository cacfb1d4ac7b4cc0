package polyhedral

import "errors"

// ErrBudget says that an operation ran out of steps. Its other results mean nothing.
var ErrBudget = errors.New("polyhedral: budget spent")

// Budget limits work by counting steps, so that a result never depends on the
// speed of the machine. A step is about the work of deriving one constraint.
// Calls may share a Budget, one at a time. A nil Budget has no limit.
type Budget struct{ left int }

// NewBudget allows the given number of steps.
func NewBudget(steps int) *Budget { return &Budget{left: steps} }

// Spent reports whether no step is left.
func (b *Budget) Spent() bool { return b != nil && b.left <= 0 }

// spend unwinds to [solve] when the steps run out.
func (b *Budget) spend(steps int) {
	if b == nil {
		return
	}
	if b.left < steps {
		b.left = 0
		panic(ErrBudget)
	}
	b.left -= steps
}
