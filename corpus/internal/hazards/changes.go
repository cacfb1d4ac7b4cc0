package hazards

import "fmt"

// edit is the sed command that replaces text, in either case. The text must hold a unique name.
func edit(before, after string) string { return fmt.Sprintf("s/%s/%s/I\n", before, after) }

// changingInclude returns the line that includes a definition, in which %s is a unique name, and %v the value.
// The value is changed after restructuring.
func (b *builder) changingInclude(format, name string, before, after any) string {
	old, changed := fmt.Sprintf(format, name, before), fmt.Sprintf(format, name, after)
	b.program.includeEdits += edit(old, changed)
	return b.include(spelled(b, "      ", "") + old + "\n")
}

// changingConstant returns a constant of the entry routine, which is changed after restructuring.
func (b *builder) changingConstant(before, after int) string {
	name := b.unique("kc")
	if b.chance(50) {
		b.entry.declare(spelled(b, "parameter (%s = %d)", "enum { %s = %d }"), name, before)
	} else {
		b.entry.local(integer, name)
		b.entry.do("%s = %d", name, before)
	}
	b.program.sourceEdits += edit(fmt.Sprint(name, " = ", before), fmt.Sprint(name, " = ", after))
	return name
}

// changedPrecision takes the type of some scalars from an include, which is changed after restructuring.
func (b *builder) changedPrecision() {
	before := pick(b, single, single, double)
	after := before
	if b.risks("changed precision") {
		after = pick(b, double, double, single)
		before = double
		if after == double {
			before = single
		}
	}
	k := b.kernel()
	b.includePrecision(k, before, after)
	k.inputs(integer, "n")
	k.arrays(double, "x", "y")
	k.do("s = 0")
	k.each("i", "n", func() {
		k.do("t = x[i]")
		switch b.IntN(4) {
		case 0:
			k.update("s", "+", "t")
			k.do("y[i] = s")
		case 1:
			k.when("t > s", "s = t")
		case 2:
			k.do("y[i] = t + s")
			k.do("s = t")
		default:
			k.update("s", "+", "t")
		}
	})
	k.do("y[%s] = s", plus("n", b.origin()))
	n := b.trips()
	x, y := b.numbers(n), b.zeros(double, n+1)
	if after == double {
		// Single precision loses the fraction, and double precision still adds exactly.
		b.put(x, 0, n-1, b.between(2, 5), b.real(9+0x1p-28))
	}
	b.run(k, n, x, y)
	b.show(y)
}

// includePrecision declares s and t.
func (b *builder) includePrecision(k *routine, before, after typ) {
	name := b.unique("kp")
	switch {
	case !b.isFortran():
		k.above += b.changingInclude(pick(b, "typedef %[2]v %[1]s;", "#define %s %v"), name, before.c, after.c)
		k.declare("%s s, t", name)
	case b.chance(50):
		k.declarations += b.changingInclude("implicit %[2]v (a-h, o-z) ! %[1]s.", name, before.fortran, after.fortran)
	default:
		k.declarations += b.changingInclude("parameter (%s = %v)", name, before.bytes, after.bytes)
		k.declare("real(%s) s, t", name)
	}
}

// A dependentLoop is a kernel whose treatment depends on an integer. It has a value that makes the loop easy, and
// one that does not. Given the integer's name, it writes the kernel and returns the arguments and the results.
type dependentLoop struct {
	easy, hard int
	// sizesArray is set if the integer must be a constant.
	sizesArray bool
	write      func(k *routine, constant string) (args []any, results array)
}

// changedConstant has a constant, in an include or in the caller, that is changed after restructuring.
func (b *builder) changedConstant() {
	loop := pick(b, b.shifted, b.shifted, b.strided, b.switched, b.flattened, b.buffered)()
	k := b.kernel()
	included := loop.sizesArray || b.entry.file == hidden || b.chance(35)
	hazard := "changed argument"
	if included {
		hazard = "changed PARAMETER"
	}
	if !b.risks(hazard) {
		loop.hard = loop.easy
	}
	var args []any
	name := "kd"
	if included {
		name = b.unique("kc")
		b.includeConstant(k, name, loop.easy, loop.hard)
	} else {
		k.inputs(integer, name)
		args = append(args, b.changingConstant(loop.easy, loop.hard))
	}
	rest, results := loop.write(k, name)
	b.run(k, append(args, rest...)...)
	b.show(results)
}

func (b *builder) includeConstant(k *routine, name string, before, after int) {
	if b.isFortran() {
		k.declarations += b.changingInclude("parameter (%s = %v)", name, before, after)
		return
	}
	format := pick(b, "#define %s %v", "enum { %s = %v };", "static const int %s = %v;")
	k.above += b.changingInclude(format, name, before, after)
}

// vectorLoop is a dependentLoop with the given body, over n elements of an array a that has 3n.
func (b *builder) vectorLoop(n, easy, hard int, body func(k *routine, constant string)) dependentLoop {
	return dependentLoop{easy: easy, hard: hard, write: func(k *routine, constant string) ([]any, array) {
		k.inputs(integer, "n")
		k.arrays(double, "a")
		k.each("i", pick(b, "n", fmt.Sprint(n)), func() { body(k, constant) })
		a := b.numbers(3 * n)
		return []any{n, a}, a
	}}
}

func (b *builder) shifted() dependentLoop {
	n := b.trips()
	return b.vectorLoop(n, pick(b, 0, n), pick(b, 1, 2, n/2), func(k *routine, shift string) {
		k.do(pick(b, "a[i + %s] = a[i] + 1", "a[i] = a[i + %s]/2 - i"), shift)
	})
}

func (b *builder) strided() dependentLoop {
	return b.vectorLoop(b.trips(), pick(b, 1, 2), 0, func(k *routine, stride string) {
		k.do("a[%s*i + 1] = a[%[1]s*i + 1]/2 + i", stride)
	})
}

func (b *builder) switched() dependentLoop {
	return b.vectorLoop(b.trips(), 0, 1, func(k *routine, mode string) {
		k.do("a[i] = a[i]/2 + 1")
		k.when(mode+" > 0", "a[i + 1] = a[i + 1] - a[i]")
	})
}

// flattened has columns that overlap once the leading dimension shrinks.
func (b *builder) flattened() dependentLoop {
	rows, columns := b.matrixSize()
	return dependentLoop{easy: rows, hard: rows / 2, write: func(k *routine, leading string) ([]any, array) {
		k.inputs(integer, "n")
		k.arrays(double, "a")
		k.each("j", "n", func() {
			k.each("i", fmt.Sprint(rows), func() { k.do("a[i + %s*j] = a[i + %[1]s*j]/2 + j", leading) })
		})
		a := b.numbers(rows * (columns + 1))
		return []any{columns, a}, a
	}}
}

// buffered has a work array that grows, at times past what a Fortran routine may keep on the stack.
func (b *builder) buffered() dependentLoop {
	rows, columns := b.matrixSize()
	loop := dependentLoop{easy: rows / 2, hard: rows, sizesArray: true}
	if b.isFortran() && b.chance(40) {
		loop.hard = 100_000 // growth past a thread's stack is a documented limit
	}
	loop.write = func(k *routine, size string) ([]any, array) {
		k.inputs(integer, "n")
		k.matrix("a", fmt.Sprint(rows), "n")
		k.localArray(double, "w", size)
		b.throughWorkArray(k, fmt.Sprintf("MIN(%s, %d)", size, rows))
		a := b.numbers(rows * columns)
		return []any{columns, b.asMatrix(a)}, a
	}
	return loop
}
