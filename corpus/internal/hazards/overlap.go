package hazards

import "fmt"

// overlap passes parts of one array to a kernel that writes y and reads x, z and perhaps a scalar.
func (b *builder) overlap() {
	n := b.trips()
	k := b.kernel()
	k.inputs(integer, "n")
	for _, name := range []string{"y", "x", "z"} {
		k.param(double, name, "(*)", "*"+name)
	}
	k.param(double, "f", "", "*f")
	b.transfer(k, "y", "x", pick(b, "z[i]", spelled(b, "f", "*f"), "1"))

	// Each argument reaches over less than span elements.
	span := 2*n + 8
	pool := b.numbers(4 * span)
	y, x, z, f := span, 0, 2*span, 3*span
	if b.aliases("overlapping arguments") {
		near := y + pick(b, 0, 0, 1, -1, 2, -3, n/2, -n/2, n-1, 1-n)
		switch b.IntN(6) {
		case 0:
			z = near
			f = y + b.IntN(n)
		case 1:
			x = near
			z = y
		default:
			x = near
		}
	}
	b.run(k, n, b.from(pool, y), b.from(pool, x), b.from(pool, z), b.from(pool, f))
	b.show(pool)
}

// passedGlobal passes a global array to a kernel that also names it.
func (b *builder) passedGlobal() {
	n := b.trips()
	span := 2*n + 8
	global := array{b.unique("g"), double, 2 * span}
	k := b.kernel()
	k.inputs(integer, "n")
	k.param(double, "x", "(*)", "*x")
	if b.isFortran() {
		for _, r := range []*routine{k, b.entry} {
			r.localArray(double, global.name, global.size)
			r.declare("common /c%s/ %[1]s", global)
		}
	} else {
		k.above += fmt.Sprintf("double %s[%d];\n", global, global.size)
		b.entry.above += fmt.Sprintf("extern double %s[%d];\n", global, global.size)
	}
	if b.chance(50) {
		b.transfer(k, global.name, "x", "1")
	} else {
		b.transfer(k, "x", global.name, "1")
	}
	b.fill(global, b.IntN(1000))
	offset := span
	if b.aliases("global passed as an argument") {
		offset = pick(b, 0, 0, 1, 2, n/2, n-1)
	}
	b.run(k, n, b.from(global, offset))
	b.show(global)
}

// transfer writes loops of n trips that compute one array from another, with subscripts below 2n + 8.
// They hold no sum, so their results are exact however the arrays overlap.
func (b *builder) transfer(k *routine, to, from, term string) {
	subscript := func() string {
		return pick(b, "i", "i", "i", "i + 1", "i + 3", "2*i", "n + 1 - i", "i + n")
	}
	target := fmt.Sprintf("%s[%s]", to, pick(b, "i", subscript()))
	source := fmt.Sprintf("%s[%s]", from, subscript())
	value := fmt.Sprintf(pick(b, "%s + %s", "(%s - %s)/2", "%[2]s - %[1]s"), source, term)
	switch b.IntN(6) {
	case 0:
		k.each("i", "n", func() { k.when(source+" > -5", "%s = %s", target, value) })
	case 1:
		k.local(double, "t")
		k.each("i", "n", func() {
			k.do("t = %s", value)
			k.do("%s = %s", source, target)
			k.do("%s = t", target)
		})
	case 2:
		k.loop("i", b.last("n"), fmt.Sprint(b.origin()), "-1", func() { k.do("%s = %s", target, value) })
	case 3:
		k.each("j", "2", func() {
			k.each("i", "n", func() { k.do("%s = %s + j", target, value) })
		})
	default:
		k.each("i", "n", func() { k.do("%s = %s", target, value) })
	}
}
