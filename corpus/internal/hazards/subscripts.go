package hazards

import "fmt"

// matrixSize returns the rows and columns of a matrix of about as many elements as a loop has trips.
func (b *builder) matrixSize() (rows, columns int) {
	rows = b.between(4, 40)
	return rows, 8 + b.trips()/rows
}

// columns sweeps a matrix with a subscript that the loop's own bounds send into the next or the previous column.
func (b *builder) columns() {
	rows, columns := b.matrixSize()
	k := b.kernel()
	k.inputs(integer, "m", "n")
	m := pick(b, "m", "m", fmt.Sprint(rows))
	k.matrix("a", m, "n")
	shift := pick(b, -1, -1, 1, 1, -2, 3)
	first, last := b.origin(), 0
	if !b.takesLiberty("subscript into another column") {
		first += max(0, -shift)
		last -= max(0, shift)
	}
	here, there := b.element("a", "i", "j"), b.element("a", plus("i", shift), "j")
	if b.chance(30) {
		here, there = there, here
	}
	value := fmt.Sprintf(pick(b, "(%s + %s)/2", "%[1]s/2 + j", "%s/4 - %s/2"), there, here)
	k.loop("j", fmt.Sprint(b.origin()+1), plus("n", b.origin()-2), "1", func() {
		k.loop("i", fmt.Sprint(first), plus(m, last+b.origin()-1), "1", func() { k.do("%s = %s", here, value) })
	})
	a := b.numbers(rows * columns)
	b.run(k, rows, columns, b.asMatrix(a))
	b.show(a)
}

// shortDummy declares a parameter shorter than the array that is passed.
func (b *builder) shortDummy() {
	size := b.between(12, 60)
	declared := size
	if b.takesLiberty("dummy declared short") {
		declared = pick(b, 1, 1, 2, 10, size-1)
	}
	k := b.kernel()
	t := pick(b, double, integer)
	k.param(t, "w", fmt.Sprintf("(%d)", declared), fmt.Sprintf("w[restrict %d]", declared))
	w := b.zeros(t, size)
	pick(b, b.shortHistogram, b.shortWorkArray, b.shortShift)(k, w)
	b.show(w)
}

func (b *builder) shortHistogram(k *routine, w array) {
	k.inputs(integer, "n")
	k.arrays(integer, "key")
	k.each("i", "n", func() { k.update("w[key[i]]", "+", pick(b, "1", "2", "key[i]")) })
	n := b.trips()
	b.run(k, w, n, b.keys(n, w.size))
}

func (b *builder) shortWorkArray(k *routine, w array) {
	k.inputs(integer, "m", "n")
	k.matrix("a", "m", "n")
	b.throughWorkArray(k, "m")
	columns := 8 + b.trips()/w.size
	a := b.numbers(w.size * columns)
	b.run(k, w, w.size, columns, b.asMatrix(a))
	b.show(a)
}

// throughWorkArray reverses each of the n columns of a, by way of w.
func (b *builder) throughWorkArray(k *routine, rows string) {
	a := b.element("a", "i", "j")
	mirror := plus(rows+" - i", 2*b.origin()-1)
	k.each("j", "n", func() {
		k.each("i", rows, func() { k.do("w[i] = %s + %s", a, pick(b, "j", "1", "i")) })
		k.each("i", rows, func() { k.do("%s = w[%s]%s", a, mirror, pick(b, "", " - 2*w[i]")) })
	})
}

// shortShift has a dependence whose distance the declared size would rule out.
func (b *builder) shortShift(k *routine, w array) {
	distance := pick(b, 1, 2, 10)
	k.inputs(integer, "n")
	k.each("i", "n", func() { k.do("w[i + %d] = w[i] + i", distance) })
	b.run(k, w, w.size-distance)
}
