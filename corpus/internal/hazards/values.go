package hazards

import (
	"fmt"
	"math"
)

// reduction returns a kernel that folds the n elements of x into a result, whose old value starts it.
// The step is given the name of the accumulator.
func (b *builder) reduction(t typ, step func(k *routine, s string)) *routine {
	k := b.kernel()
	k.inputs(integer, "n")
	k.arrays(t, "x")
	result := k.output(t, "res")
	if b.chance(35) {
		k.each("i", "n", func() { step(k, result) })
		return k
	}
	k.local(t, "s")
	k.do("s = %s", result)
	k.each("i", "n", func() { step(k, "s") })
	k.do("%s = s", result)
	return k
}

// reduce calls a reduction from a starting value, and returns the array that holds the result.
func (b *builder) reduce(k *routine, x array, start string) array {
	result := b.zeros(x.typ, 1)
	b.put(result, 0, 0, 1, start)
	b.run(k, x.size, x, b.from(result, 0))
	return result
}

// reorderingError bounds the relative difference between two orders of n operations that cannot cancel.
// Each order is within g = nu/(1 - nu) of the true value (Higham, Accuracy and Stability, lemma 3.1).
func reorderingError(t typ, n int) float64 {
	nu := float64(n+1) * t.roundoff
	g := nu / (1 - nu)
	return 2 * g / (1 - g)
}

func (b *builder) powerOfTwo(exponent int) string { return b.real(math.Ldexp(1, exponent)) }

// alternate stores up at the start of each period of an array, and down half-way through it.
func (b *builder) alternate(x array, up, down string) {
	period := pick(b, 2, 2, 4, 8)
	b.put(x, 0, x.size-1, period, up)
	b.put(x, period/2, x.size-1, period, down)
}

// burst stores a value four times in a row. Together they are out of range, if each is a third of it.
func (b *builder) burst(x array, first int, value string) { b.put(x, first, first+3, 1, value) }

// product multiplies factors of which some subsets overflow or underflow.
func (b *builder) product() {
	t, n := pick(b, double, single), b.trips()
	x := b.zeros(t, n)
	b.put(x, 0, n-1, 1, b.real(1))
	start, third := 0, pick(b, 1, -1)*(t.maxExponent/3)
	switch kind := b.IntN(4); {
	case kind <= 1 && b.risks("partial products out of range"):
		b.alternate(x, b.powerOfTwo(third), b.powerOfTwo(-third))
	case kind == 2 && b.risks("partial products out of range"):
		start = -2 * third
		b.burst(x, b.IntN(n-3), b.powerOfTwo(third))
	case kind == 3 && b.risks("running value out of range"):
		b.burst(x, n/2-4, b.powerOfTwo(third))
		b.burst(x, n/2, b.powerOfTwo(-third))
	default:
		b.alternate(x, b.real(1.1), b.real(1/1.1))
	}
	k := b.reduction(t, func(k *routine, s string) { k.update(s, "*", "x[i]") })
	b.showNear(b.reduce(k, x, b.powerOfTwo(start)), 0, reorderingError(t, n), 0)
}

// sum adds terms that are huge, or not finite, or that cancel. Every total on the way is exact or not finite.
func (b *builder) sum() {
	t, n := pick(b, double, single), b.trips()
	kind := b.IntN(7)
	if kind >= 5 {
		t = single
	}
	x := b.zeros(t, n)
	start := 0.0
	huge := math.Ldexp(pick(b, 1.0, -1.0), t.maxExponent-1)
	switch {
	case kind <= 1 && b.risks("partial sums out of range"):
		b.alternate(x, b.real(huge), b.real(-huge))
	case kind == 2 && b.risks("partial sums out of range"):
		start = -2 * huge
		b.burst(x, b.IntN(n-3), b.real(huge))
	case kind == 3 && b.risks("running value out of range"):
		b.burst(x, n/2-4, b.real(huge))
		b.burst(x, n/2, b.real(-huge))
	case kind == 4 && b.risks("infinity or NaN in a sum"):
		b.alternate(x, b.real(3), b.real(-1))
		b.sprinkle(x, -1, 0, 1)
	case kind >= 5 && b.risks("single sum that cancels"):
		// The totals need 24 bits at most. A lane of one sign needs more, but far fewer than a double has.
		big := float64(b.between(1<<19, 1<<20))
		b.alternate(x, b.real(big+0.125), b.real(-big))
	default:
		b.alternate(x, b.real(3), b.real(-1))
	}
	operator := pick(b, "+", "+", "+", "-")
	if operator == "-" {
		start = -start
	}
	k := b.reduction(t, func(k *routine, s string) { k.update(s, operator, "x[i]") })
	b.showNear(b.reduce(k, x, b.real(start)), 0, 2*t.roundoff, 0)
}

// byZero is an infinity of the sign of k, or for 0 a NaN.
func (b *builder) byZero(k int) string {
	if b.isFortran() {
		b.entry.local(double, "byzero")
	}
	return fmt.Sprintf("byzero(%d)", k)
}

// sprinkle stores one or two values that are not finite, often at the ends of an array or of its halves.
func (b *builder) sprinkle(x array, signs ...int) {
	for range b.between(1, 2) {
		at := pick(b, 0, x.size-1, x.size/2, (x.size+1)/2, b.IntN(x.size), b.IntN(x.size))
		b.put(x, at, at, 1, b.byZero(pick(b, signs...)))
	}
}

// extremum finds a maximum or a minimum among infinities and NaNs. Each spelling treats a NaN in its own way.
func (b *builder) extremum() {
	t, n := pick(b, double, single), b.trips()
	beats, yields, name := " > ", " <= ", "max"
	if b.chance(50) {
		beats, yields, name = " < ", " >= ", "min"
	}
	signs := []int{-1, 0, 0, 0, 1}
	k := b.reduction(t, func(k *routine, s string) {
		switch form := b.IntN(5); {
		case form == 0:
			k.when("!(x[i]"+yields+s+")", "%s = x[i]", s)
		case form == 1 && b.isFortran():
			signs = []int{-1, 1} // the standard does not say what MAX makes of a NaN
			k.do("%s = %s(%[1]s, x[i])", s, name)
		case form == 1:
			k.do("%s = f%s(%[1]s, x[i])", s, name)
		case form == 2 && !b.isFortran():
			k.do(pick(b, "%s = %[1]s%s x[i] ? %[1]s : x[i]", "%s = x[i]%s%[1]s ? x[i] : %[1]s"), s, beats)
		default:
			k.when("x[i]"+beats+s, "%s = x[i]", s)
		}
	})
	x := b.zeros(t, n)
	b.alternate(x, b.real(3), b.real(-2))
	at := b.IntN(n)
	b.put(x, at, at, 1, b.real(pick(b, 50.0, -50.0)))
	start := b.real(1)
	if b.risks("infinity or NaN in a maximum") {
		switch b.IntN(4) {
		case 0:
			start = b.byZero(pick(b, signs...))
		case 1:
			start = b.byZero(pick(b, signs...))
			b.put(x, 0, n-1, 1, b.byZero(pick(b, signs...)))
		default:
			b.sprinkle(x, signs...)
		}
	}
	b.showNear(b.reduce(k, x, start), 0, 0, 0)
}
