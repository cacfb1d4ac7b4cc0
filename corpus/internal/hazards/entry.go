package hazards

import "fmt"

// An array is data of the entry routine. It starts as zeros.
type array struct {
	name string
	typ  typ
	size int
}

func (a array) String() string { return a.name }

func (b *builder) newEntry() *routine {
	file := pick(b, kernels, callers)
	if b.Shape == Library && b.chance(65) {
		file = hidden
	}
	r := b.newRoutine("entry", file)
	r.isMain = b.Shape == Solo
	return r
}

func (b *builder) zeros(t typ, size int) array {
	a := array{b.unique("v"), t, size}
	if !b.isFortran() {
		b.entry.declare("static %s %s[%d]", t.c, a, size)
		return a
	}
	b.entry.localArray(t, a.name, size)
	if b.chance(30) {
		b.entry.declare("common /c%s/ %[1]s", a)
	} else {
		b.entry.declare("save %s", a)
	}
	return a
}

// numbers returns an array of small whole numbers, whose sums are exact in any order.
func (b *builder) numbers(size int) array {
	a := b.zeros(double, size)
	b.fill(a, b.IntN(1000))
	return a
}

func (b *builder) fill(a array, seed int) {
	b.entry.call("fill8", a.name, fmt.Sprint(a.size), fmt.Sprint(seed))
}

// keys returns an array of subscripts of an array of a size.
func (b *builder) keys(count, size int) array {
	a := b.zeros(integer, count)
	b.entry.call("keys", a.name, fmt.Sprint(count), fmt.Sprint(size))
	return a
}

// put stores a double at every step-th offset from first to last.
func (b *builder) put(a array, first, last, step int, value string) {
	b.entry.call(fmt.Sprint("put", a.typ.bytes), a.name, fmt.Sprint(first), fmt.Sprint(last), fmt.Sprint(step), value)
}

// from is the argument that passes an array from an offset on.
func (b *builder) from(a array, offset int) string {
	if b.isFortran() {
		return b.at(a, offset)
	}
	return plus(a.name, offset)
}

func (b *builder) at(a array, offset int) string { return fmt.Sprintf("%s[%d]", a, offset+b.origin()) }

// asMatrix is the argument that passes an array to a parameter of two dimensions.
func (b *builder) asMatrix(a array) string { return spelled(b, "", "(void *)") + a.name }

// show prints checksums of arrays of doubles or integers.
func (b *builder) show(arrays ...array) {
	for _, a := range arrays {
		name := "show8"
		if a.typ == integer {
			name = "showi"
		}
		b.entry.call(name, a.name, fmt.Sprint(a.size))
	}
}

// showNear prints an element that rounding may move by relative times its size, plus absolute.
func (b *builder) showNear(a array, offset int, relative, absolute float64) {
	value := b.widened(b.at(a, offset))
	b.entry.call("near", value, fmt.Sprintf("%s * fabs(%s) + %s", b.real(relative), value, b.real(absolute)))
}

// run dresses a kernel, and calls it from the entry routine.
func (b *builder) run(kernel *routine, args ...any) {
	b.dress(kernel)
	b.entry.invoke(kernel, args...)
}
