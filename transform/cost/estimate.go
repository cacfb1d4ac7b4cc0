package cost

import (
	"math"

	"github.com/restructure/restructure/parse/ir"
)

const (
	// leastGain is the speed-up on two threads for which new code is worth having.
	leastGain = 1.2
	// mostAlone is the time that a version may take on one thread.
	mostAlone = 1.06
)

// Estimate says how the time of a version differs from that of the loop as written, which is 1. The zero Estimate
// shares out all the work, and adds none.
//
//	time on P threads = Serial + (1 + Shared)/P
type Estimate struct {
	// Serial is the work that one thread does alone, and Shared the change in the work that they share.
	Serial, Shared float64
	// Why names the greatest overhead, for the report if the version does not pay.
	Why string

	greatest float64
}

// Overhead returns the estimate of some work, as shares of the loop's time. why completes "no threads: ".
func Overhead(serial, shared float64, why string) Estimate {
	return Estimate{Serial: serial, Shared: shared, Why: why, greatest: serial + shared/2}
}

// OfPanels returns the estimate of a factorization whose updates wait, and so find their columns in the cache.
func OfPanels(isJammed, hasThreads bool) Estimate {
	// inPanels is the share of the work that is left to one thread.
	const inPanels = 0.04
	time := 1.0 / TileGain
	if isJammed {
		time /= JamGain
	}
	if !hasThreads {
		return Overhead(time, -1, "")
	}
	return Overhead(time*inPanels, time*(1-inPanels)-1, "")
}

// Unshared returns the estimate of leaving a share of the loop's work to one thread.
func Unshared(share float64, why string) Estimate { return Overhead(share, -share, why) }

// Plus returns the estimate with both sets of overheads.
func (e Estimate) Plus(other Estimate) Estimate {
	e.Serial += other.Serial
	e.Shared += other.Shared
	if other.greatest > e.greatest {
		e.Why = other.Why
		e.greatest = other.greatest
	}
	return e
}

// Scaled turns the estimate for a part of a loop into one for the whole, given the part's share of the work.
func (e Estimate) Scaled(share float64) Estimate {
	return Estimate{Serial: e.Serial * share, Shared: e.Shared * share, Why: e.Why, greatest: e.greatest * share}
}

// On returns the time on a number of threads, which share the given number of iterations; 0 stands for many.
func (e Estimate) On(threads, iterations int64) float64 {
	busiest := 1 / float64(threads)
	if iterations > 0 {
		busiest = float64((iterations+threads-1)/threads) / float64(iterations)
	}
	return e.Serial + max(1+e.Shared, 0)*busiest
}

// Time is the figure by which candidates are compared. The output must serve any machine, so it weighs
// the time on two threads, which counts most, and that on eight.
func (e Estimate) Time(iterations int64) float64 {
	return 0.75*e.On(2, iterations) + 0.25*e.On(8, iterations)
}

// Pays reports whether two threads gain enough.
func (e Estimate) Pays() bool { return e.On(2, 0)*leastGain <= 1 }

// LosesAlone reports whether one thread is better off with the loop as written.
func (e Estimate) LosesAlone() bool { return e.On(1, 0) > mostAlone }

// Saving is what the versions of some loops gain, by the measure of [Estimate.Time].
type Saving struct {
	// Operations are counted as by [Model.TotalOperations], and Teams is how many are started.
	Operations, Teams float64
}

// Plus returns the saving of both.
func (s Saving) Plus(other Saving) Saving {
	return Saving{s.Operations + other.Operations, s.Teams + other.Teams}
}

// Repeated returns the saving of a loop around the code. known is its number of trips, or -1.
func (s Saving) Repeated(known int64) Saving {
	return Saving{s.Operations * GuessedTrips, s.Teams * typicalTrips(known)}
}

// TimeAfter returns the time of the nest, as written 1, once the loops inside it have saved s. minWork is the work at
// which two threads win back the start of their team.
func (n Nest) TimeAfter(s Saving, minWork int64) float64 {
	// Nests are compared at a size where threads matter.
	const worthwhile = 32
	work, _ := n.Work()
	operations := work.Constant
	if len(work.Levels) > 0 {
		operations = max(operations*math.Pow(typicalTrips(-1), float64(len(work.Levels))), worthwhile*float64(minWork))
	}
	starts := s.Teams * float64(minWork) / 2 / max(operations, 1)
	return 1 - s.Operations/n.Model.TotalOperations([]ir.Stmt{n.Facts.Stmt}) + starts
}

// typicalTrips guesses the length of a loop that is worth threads. known is its number of trips, or -1.
func typicalTrips(known int64) float64 {
	if known < 0 {
		return 256
	}
	return float64(known)
}
