package hazards

import "fmt"

// Sizes of arrays of doubles. gfortran keeps a local of over 64 KB static, until it is given -fopenmp.
func (b *builder) smallSize() int  { return 100 * b.between(1, 40) }
func (b *builder) middleSize() int { return 1000 * b.between(9, 120) }
func (b *builder) hugeSize() int   { return 100000 * b.between(11, 14) }

// touches is how many elements of a big array are used. They are spread over all of it.
const touches = 8

// bigLocal declares an array of doubles in Fortran, in any of many ways. The statements that use it are given the
// format of a reference.
func (b *builder) bigLocal(r *routine, size int, use func(reference string)) {
	name := b.unique("big")
	reference := name + "[%s]"
	form := b.IntN(10)
	if b.Shape == Closed {
		// The restructurer does not analyse the last three forms, so one of them would leave the whole batch open.
		form = b.IntN(7)
	}
	switch form {
	case 0:
		r.declare("parameter (n%s = %de2)", name, size/100)
		r.localArray(double, name, "n"+name)
	case 1:
		r.declare("parameter (x%s = %d., d%[1]s = 0.25, n%[1]s = nint(x%[1]s/d%[1]s))", name, size/4)
		r.localArray(double, name, "n"+name)
	case 2:
		r.declare("double precision %s(%d, 2)", name, size/2)
		reference = name + "[(%s + 1)/2, 2]"
	case 3:
		r.block("block", "end block", func() {
			r.do("double precision %s(%d)", name, size)
			use(reference)
		})
		return
	case 7:
		r.declare("type t%s", name)
		r.localArray(double, "v", size)
		r.declare("end type")
		r.declare("type(t%s) %[1]s", name)
		reference = name + "%%v[%s]"
	case 8:
		r.declare("type t%s", name)
		r.declare("double precision v")
		r.declare("end type")
		r.declare("type(t%s) %[1]s(%d)", name, size)
		reference = name + "[%s]%%v"
	case 9:
		r.declare("real s%s(%d)", name, size)
		r.localArray(double, name, "size(s"+name+")")
	default:
		r.localArray(double, name, size)
	}
	use(reference)
}

// scratch writes some elements of an array, and adds them to a total in another order.
func (b *builder) scratch(r *routine, reference string, size int, seed, total string) {
	stride := size / (touches + 1)
	element := func(i string) string { return fmt.Sprintf(reference, fmt.Sprintf("%d*%s", stride, i)) }
	r.loop("ibig", "1", fmt.Sprint(touches), "1", func() { r.do("%s = %s + ibig", element("ibig"), seed) })
	r.loop("ibig", "1", fmt.Sprint(touches), "1", func() {
		r.do("%s = 2*%[1]s + %s", total, element(fmt.Sprintf("(%d - ibig)", touches+1)))
	})
}

// addBigLocal makes a Fortran routine start with some work in a big array.
func (b *builder) addBigLocal(r *routine) {
	size := pick(b, b.smallSize(), b.middleSize())
	if b.risks("big local") {
		size = b.hugeSize()
	}
	r.local(double, "sbig")
	r.atStart(func() {
		r.do("sbig = 0")
		b.bigLocal(r, size, func(reference string) { b.scratch(r, reference, size, "3", "sbig") })
		r.call("near", "sbig", "0d0")
	})
}

// keptLocal relies, with no SAVE, on a big array's starting at zero or keeping its values between calls.
func (b *builder) keptLocal() {
	size := pick(b, b.middleSize(), b.hugeSize())
	k := b.kernel()
	k.inputs(integer, "mode")
	k.arrays(double, "y")
	isKept := b.risks("big local that keeps its values")
	b.bigLocal(k, size, func(reference string) {
		element := fmt.Sprintf(reference, fmt.Sprintf("%d*i", size/touches))
		k.loop("i", "1", fmt.Sprint(touches), "1", func() {
			if !isKept {
				k.do("%s = i", element)
			} else if b.chance(50) {
				k.when("mode == 1", "%s = i", element)
			}
			k.update(element, "+", "y[i]")
			k.do("y[i] = %s*mode", element)
		})
	})
	if !isKept && size*double.bytes > 8<<20 {
		b.has("big local")
	}
	y := b.numbers(touches)
	b.run(k, 1, y)
	b.show(y) // which also uses the stack between the calls
	b.entry.invoke(k, 2, y)
	b.show(y)
}

// ownThreads calls a routine with a big array from the program's own parallel loop.
func (b *builder) ownThreads() {
	size := b.smallSize()
	if b.risks("big local under the program's threads") {
		size = pick(b, b.middleSize(), b.middleSize(), b.hugeSize())
	}
	work := b.kernel()
	work.inputs(integer, "j")
	total := work.output(double, "total")
	b.bigLocal(work, size, func(reference string) {
		// The repeats make the calls last, so that threads meet in them.
		work.each("k", "40", func() {
			work.do("%s = mod(%[1]s, 1009d0)", total)
			b.scratch(work, reference, size, "j", total)
		})
	})
	caller := b.kernel()
	caller.file = threaded
	if b.Shape == Library && b.chance(40) {
		caller.file = hiddenThreaded
	} else if b.chance(50) {
		work.file = threaded
	}
	caller.inputs(integer, "n")
	caller.arrays(double, "y")
	caller.body += pick(b, "C$OMP", "!$OMP", "c$omp") + " PARALLEL DO\n"
	caller.loop("j", "1", "n", "1", func() { caller.invoke(work, "j", "y[j]") })
	y := b.numbers(b.between(50, 150))
	b.entry.invoke(caller, y.size, y)
	b.show(y)
}

// bigFrame has a parallel loop whose body or callee keeps more on the stack than a worker may have.
// The main thread has room for it.
func (b *builder) bigFrame() {
	size := b.smallSize()
	if b.risks("big frame in a parallel loop") {
		size = 10000 * b.between(28, 85)
	}
	extent := pick(b, "m", "m", fmt.Sprint(size))
	var callee *routine
	if b.isFortran() || b.chance(60) {
		callee = b.frameCallee(extent, size)
	}
	k := b.kernel()
	k.inputs(integer, "n", "m")
	k.arrays(double, "y")
	k.each("j", "n", func() {
		if callee != nil {
			k.invoke(callee, "j", "m", spelled(b, "y[j]", "&y[j]"))
			return
		}
		k.do("double t[%s]", extent)
		b.scratch(k, "t[%s]", size, "j", "y[j]")
	})
	y := b.numbers(min(b.trips(), 2000))
	b.entry.invoke(k, y.size, size, y)
	b.show(y)
}

func (b *builder) frameCallee(extent string, size int) *routine {
	r := b.kernel()
	r.inputs(integer, "j", "m")
	total := r.output(double, "total")
	r.localArray(double, "t", extent)
	b.scratch(r, "t[%s]", size, "j", total)
	if b.isFortran() {
		r.opening = r.format(0, "recursive subroutine "+r.name+"(j, m, total)") // or t would be static
	}
	return r
}
