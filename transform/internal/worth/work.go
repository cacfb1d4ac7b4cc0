package worth

import (
	"cmp"
	"math"
	"slices"
)

// This file holds the polynomials in which work is counted.

// size numbers an unknown length, such as NX. Parameter i of the routine at hand is -(i+1), and 0 stands for none.
type size int32

// sizes is a product of them, in no order that matters but always the same one, and then zeros.
type sizes [10]size

func (s sizes) list() []size {
	if end := slices.Index(s[:], 0); end >= 0 {
		return s[:end]
	}
	return s[:]
}

// times leaves out the factors that do not fit.
func (s sizes) times(other sizes) (product sizes) {
	all := slices.Concat(s.list(), other.list())
	slices.Sort(all)
	copy(product[:], all)
	return product
}

// beyond counts the factors that s has more than other, if it has all of those.
func (s sizes) beyond(other sizes) (extra int, hasAll bool) {
	missing := other.list()
	for _, factor := range s.list() {
		if len(missing) > 0 && missing[0] == factor {
			missing = missing[1:]
		} else {
			extra++
		}
	}
	return extra, len(missing) == 0
}

func (s sizes) hasTwice(factor size) bool {
	first := slices.Index(s[:], factor)
	return first >= 0 && slices.Contains(s[first+1:], factor)
}

// count is a number of iterations: a constant times sizes.
type count struct {
	constant float64
	sizes    sizes
	// repeats says how many of the sizes count steps in time, and not elements.
	repeats int
}

var once = count{constant: 1}

func (c count) times(other count) count {
	return count{c.constant * other.constant, c.sizes.times(other.sizes), c.repeats + other.repeats}
}

// Unknown lengths are taken to be this short, so that little is thought to dwarf a loop.
// A program's outermost steps in time are many more than those of a solver inside them.
const guessedLength, innerSteps, outerSteps = 16, 8, 100

// longLoop is the least length at which a single loop gains by a version. A square of that length dwarfs it by as much.
const longLoop = 128

// guess returns a number for a count.
func (c count) guess() float64 { return c.over(once, outerSteps) }

// over returns how many times more c is than other, or 0 if that depends on which sizes are the greater.
func (c count) over(other count, guessedSteps float64) float64 {
	extra, hasAll := c.sizes.beyond(other.sizes)
	if !hasAll {
		return 0
	}
	steps := min(max(c.repeats-other.repeats, 0), extra)
	guess := math.Pow(guessedSteps, float64(steps)) * math.Pow(guessedLength, float64(extra-steps))
	if own := other.sizes.list(); len(own)-other.repeats == 1 && slices.ContainsFunc(own, c.sizes.hasTwice) {
		guess *= longLoop / guessedLength
	}
	return guess * c.constant / other.constant
}

// term is the operations that are done some number of times.
type term struct {
	count count
	// sure leaves out the branches that a whole run may never take, and possible does not.
	sure, possible float64
}

// times folds a short constant loop into the operations: it is a part of the work on one element.
func (t term) times(c count) term {
	if c.sizes[0] == 0 && c.constant < guessedLength {
		return term{t.count, t.sure * c.constant, t.possible * c.constant}
	}
	return term{t.count.times(c), t.sure, t.possible}
}

// work is a sum of terms.
type work []term

// optional returns the work of a branch, which may stand for an option that is off.
func (w work) optional() work {
	w = slices.Clone(w)
	for i := range w {
		w[i].sure = 0
	}
	return w
}

// repeated returns the work of a loop with this body. Some of its iterations are thought to take each branch.
func (w work) repeated(trips count) (product work) {
	const leastTaken = 1.0 / 8
	for _, t := range w {
		if trips.guess() >= guessedLength {
			t.sure = max(t.sure, leastTaken*t.possible)
		}
		product = append(product, t.times(trips))
	}
	return product
}

// maxTerms bounds a sum. The least terms go.
const maxTerms = 96

// collected adds up the terms that have the same sizes, and about the same constant.
func (w work) collected() (sum work) {
	places := map[count]int{}
	for _, t := range w {
		key := t.count
		key.constant = math.Floor(math.Log2(key.constant))
		if i, isKnown := places[key]; isKnown {
			scale := t.count.constant / sum[i].count.constant
			sum[i].sure += scale * t.sure
			sum[i].possible += scale * t.possible
		} else {
			places[key] = len(sum)
			sum = append(sum, t)
		}
	}
	if len(sum) > maxTerms {
		weight := func(t term) float64 { return t.count.guess() * (t.sure + t.possible) }
		slices.SortStableFunc(sum, func(a, b term) int { return cmp.Compare(weight(b), weight(a)) })
		sum = sum[:maxTerms]
	}
	return sum
}

// dwarfs is the ratio of iterations at which work is of a higher order.
const dwarfs = 8

// leading returns the terms that no other may dwarf.
func (w work) leading() work {
	return slices.DeleteFunc(slices.Clone(w), func(t term) bool {
		isDwarfedBy := func(other term) bool {
			return other.count.over(t.count, innerSteps)*other.possible >= dwarfs*t.possible
		}
		return slices.ContainsFunc(w, isDwarfedBy)
	})
}

// shareOf returns the part of w that is of the order of one of its terms. The whole order counts, since many small
// loops may add up to most of a run.
func (w work) shareOf(t term, guessedSteps float64) float64 {
	var alike, higher float64
	for _, other := range w {
		if ratio := other.count.over(t.count, guessedSteps); ratio >= dwarfs {
			higher += ratio * other.sure
		} else {
			alike += ratio * other.possible
		}
	}
	alike = max(alike, t.possible)
	return alike / (alike + higher)
}
