package cost

// This file estimates one instance of a statement in cycles, so that orders of its loops can be compared.

const (
	// scalarRate is the operations that one cycle does, and vectorRate likewise in vector lanes.
	scalarRate, vectorRate = 3, 8
	// missCycles is a reference that moves to another cache line in each iteration,
	// and nearCycles one that is not contiguous but finds its line in the cache.
	missCycles, nearCycles = 6, 1
	// latency is what a recurrence adds to the operations on its path.
	latency = 3
	// ShortLoop is the most iterations whose cache lines are still there when the loop around comes back to them.
	ShortLoop = 128
	// MaskCycles is a test that once skipped whole loops, and is now made in the innermost.
	// It is charged to the instances that pass, which may be as few as one in this many.
	MaskCycles = 100
)

// The speed-ups that are expected of the scheduler's steps.
const (
	// TileGain is that of data that stays in the cache.
	TileGain = 2
	// JamGain is that of taking several rows of a matrix at once.
	JamGain = 1.6
	// PackGain is that of a register block, over plain vectors.
	PackGain = 6
)

// Instance is one run of a statement, as its innermost loop makes it.
type Instance struct {
	Operations float64
	// Far counts the references that move to a cache line that a later iteration of an outer loop needs again.
	// Near counts the others that are not contiguous: gathers, members of structs and short strides.
	Near, Far int
	// Vectors is set if all operations have a vector form.
	Vectors bool
	// Waits is set if the instance needs the result of the one before, and Sums if it only adds to that, in any order.
	Waits, Sums bool
}

// Cycles is the time of an instance in a loop of the given length.
func (x Instance) Cycles(trips int64) float64 {
	strides := float64(x.Near*nearCycles + x.Far*missCycles)
	if trips <= ShortLoop {
		strides = float64((x.Near + x.Far) * nearCycles)
	}
	isScalar := strides > 0 || !x.Vectors
	switch {
	case x.Waits && !x.Sums:
		return x.Operations + latency + strides
	case x.Waits && isScalar:
		return x.Operations/scalarRate + strides + 1
	case isScalar:
		return x.Operations/scalarRate + strides
	case x.Waits:
		return x.Operations/vectorRate + 0.5
	}
	return x.Operations / vectorRate
}
