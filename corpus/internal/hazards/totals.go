package hazards

import "fmt"

// totalling returns a kernel that adds positive steps to s, and uses each total.
func (b *builder) totalling(t typ, use func(k *routine)) *routine {
	k := b.kernel()
	k.inputs(integer, "n")
	k.arrays(t, "x")
	k.arrays(double, "y")
	k.local(t, "s", "dx")
	k.local(integer, "k")
	k.do("dx = x[1]")
	k.do("s = 0")
	k.do("k = 0")
	k.each("i", "n", func() {
		k.update("s", "+", pick(b, "x[i]", "x[i]", "dx"))
		use(k)
	})
	return k
}

// runningTotal stores a total of steps, some of which are smaller than its rounding errors. It must never fall.
func (b *builder) runningTotal() {
	t, n := pick(b, double, single), b.trips()
	x, y := b.zeros(t, n), b.zeros(double, n)
	if b.risks("running total") {
		b.put(x, 0, n-1, 1, b.real(t.roundoff/8))
		b.put(x, 1-b.origin(), n-1, b.between(2, 9), b.real(pick(b, 0.1, 0.7, 1.0/3)))
	} else {
		b.put(x, 0, n-1, 1, b.real(0.25))
	}
	b.run(b.totalling(t, func(k *routine) { k.do("y[i] = s") }), n, x, y)
	b.entry.call("falls", y.name, fmt.Sprint(n))
	for _, at := range []int{b.IntN(n), n - 1} {
		b.showNear(y, at, reorderingError(t, n), 0)
	}
}

// steeringTotal turns a total into an integer, or tests it, where the last bit decides.
func (b *builder) steeringTotal() {
	t, n := pick(b, double, single), b.trips()
	parts := 4
	if b.risks("total that steers") {
		parts = pick(b, 10, 10, 5, 3)
	}
	x, y := b.zeros(t, n), b.zeros(double, n)
	b.put(x, 0, n-1, 1, b.real(1/float64(parts)))
	k := b.totalling(t, func(k *routine) {
		switch b.IntN(6) {
		case 0:
			k.when(fmt.Sprintf("s*%d >= i + %d", parts, 1-b.origin()), "y[i] = 1")
		case 1:
			k.when(fmt.Sprint("s < ", b.between(1, n/parts)), "k = k + 1")
		case 2:
			k.do("y[i] = %s(s)", spelled(b, "int", "(int)"))
		case 3:
			k.do("y[i] = %s(s)", spelled(b, "aint", "floor"))
		case 4:
			k.do("y[i] = %s(s + 0.5)", spelled(b, "anint", "round"))
		default:
			k.do("k = s*%d", parts)
			k.do("y[i] = k")
		}
	})
	k.do("y[1] = y[1] + k")
	b.run(k, n, x, y)
	b.show(y)
}
