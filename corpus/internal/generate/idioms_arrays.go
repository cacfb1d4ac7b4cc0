package generate

func (b *builder) plainUpdate() []*stmt {
	if b.chance(20) {
		a := b.output()
		return sequence(b.ifElse(b.condition(), sequence(b.set(a, b.value())), sequence(b.update(a, opSub, b.value()))))
	}
	return sequence(b.consume(b.value()))
}

// neighbours reads an array at a small constant distance from where it is written.
func (b *builder) neighbours() []*stmt {
	a := b.site()
	return sequence(b.set(a(b.IntN(3)), sub(a(b.IntN(3)), b.value())))
}

// shift is independent if KD is zero or large.
func (b *builder) shift() []*stmt {
	a, i, kd := b.wideVector(), b.anyLevel(), b.input("kd")
	to, from := a.at(i.index), a.at(add(b.oneOf(add(i.index, kd), add(i.index, kd), sub(i.index, kd), add(i.index, i.size)), b.offBy()))
	if b.chance(30) {
		to, from = from, to
	}
	return sequence(b.set(to, add(from, b.value())))
}

// stride is independent unless INC is zero.
func (b *builder) stride() []*stmt {
	a, inc, l := b.wideVector(), b.input("inc"), b.inner()
	if b.chance(40) {
		at := add(mul(sub(l.index, b.origin), inc), b.origin)
		return sequence(b.set(a.at(at), sub(b.value(), a.at(add(at, b.offBy())))))
	}
	k := b.declare("k", integer, local)
	l.before = sequence(l.before, b.set(k, b.origin), b.when(compare(opLess, inc, 0), b.set(k, sub(b.origin, mul(sub(l.size, 1), inc)))))
	return sequence(b.set(a.at(k), sub(b.value(), a.at(k))), b.flawed(b.update(k, opAdd, inc)))
}

func (b *builder) randomSubscripts() []*stmt {
	a := b.wideVector()
	to := b.affine()
	if b.chance(25) {
		p := b.array("p", double, 30, 2*longest)
		p.dims[0].low = 0
		row := func() *expr { return abs(mod(b.affine(), 31)) }
		return sequence(b.set(p.at(row(), add(b.index(), b.IntN(2))), add(p.at(row(), b.oneOf(b.index(), abs(b.affine()))), b.value())))
	}
	from := b.oneOf(to, add(to, 1+b.IntN(3)), b.affine(), b.affine())
	if b.chance(30) {
		return sequence(b.set(a.at(to), b.value()), b.consume(a.at(from)))
	}
	return sequence(b.set(a.at(to), sub(b.value(), a.at(from))))
}

// interleaved touches the residues of a multiple of the index.
func (b *builder) interleaved() []*stmt {
	a, factor := b.vector(), 2+b.IntN(2)
	at := mul(factor, b.index())
	return sequence(b.set(a.at(add(at, b.IntN(2))), sub(a.at(add(at, b.IntN(factor+2))), b.value())))
}

// fixedElement reads an element that one iteration at most writes, which peeling
// or splitting the loop gets around.
func (b *builder) fixedElement() []*stmt {
	a, l := b.vector(), b.inner()
	at := b.oneOf(b.origin, b.origin+1, b.last(l.size), add(b.last(l.size), 1), div(l.size, 2), b.levels[0].index, sub(add(l.size, 2*b.origin-1), l.index))
	return sequence(b.set(a.at(l.index), add(a.at(at), b.value())))
}

// recurrence has a serial statement and another that distribution may free.
func (b *builder) recurrence() []*stmt {
	a, c := b.site(), b.site()
	link := operand(c(b.IntN(2)))
	free := b.set(c(b.IntN(2)), add(b.value(), b.oneOf(1, 1, a(0), a(1), a(2))))
	if b.chance(40) {
		link = b.temporary(double)
		free = b.set(link, b.value())
		return sequence(free, b.set(a(1), sub(link, a(0))), b.consume(link))
	}
	serial := b.set(a(1), sub(link, a(0)))
	if b.chance(25) {
		return sequence(b.when(compare(opGreater, b.oneOf(a(0), c(0), b.read()), 0), free, serial))
	}
	return b.mix([][]*stmt{{free}, {serial}})
}

// antiDependence has a cycle that node splitting or renaming breaks.
func (b *builder) antiDependence() []*stmt {
	a, c := b.site(), b.site()
	if b.chance(50) {
		return sequence(b.set(a(0), b.value()), b.set(c(0), add(a(0), a(1+b.offBy()))))
	}
	return sequence(b.set(a(0), add(c(0), b.value())), b.flawed(b.set(c(0), sub(a(1), a(0)))), b.set(a(b.IntN(2)), b.value()))
}

// overlays names parts of one block, which lie apart, coincide, or nearly so.
func (b *builder) overlays() []*stmt {
	const part = 2 * longest
	pool := b.fixed("g", global, 3*part)
	view := func(offset int) *variable {
		v := b.fixed("e", overlay, b.last(part))
		v.host, v.offset = pool, offset
		b.pools["vector"] = append(b.pools["vector"], v)
		return v
	}
	offset, i := pick(b.Rand, part, part, part, 0, 1, 5, 66), b.index()
	to, from := view(offset), view(pick(b.Rand, 0, 0, 2))
	return sequence(b.set(to.at(i), add(sub(from.at(i), pool.at(add(i, offset+b.offBy()))), b.value())))
}

// structMembers writes one member and reads a neighbour's other, or in a twin the same.
func (b *builder) structMembers() []*stmt {
	p := b.array("p", double, b.origin+1, longest+3)
	if b.language == C {
		p.layout, p.assumed = members, "*"
	}
	read := b.origin + 1
	if b.twin() {
		read = b.origin
	}
	return sequence(b.update(p.at(b.origin, b.index()), opSub, add(p.at(read, add(b.index(), 1)), b.value())))
}

// target returns an array for an index array to point into, mostly of a declared size.
func (b *builder) target() *variable {
	if b.chance(25) {
		return b.vector()
	}
	v := b.array("h", double, b.oneOf(b.last(b.input("nb")), b.last(b.input("nb")), 2*longest+4))
	v.assumed = ""
	return v
}

// scatter is independent unless an index repeats.
func (b *builder) scatter() []*stmt {
	a, ix, i := b.target(), b.indexArray(indices), b.index()
	at := ix.at(i)
	var first []*stmt
	if b.chance(30) {
		k := b.temporary(integer)
		first, at = sequence(b.set(k, at)), k.at()
	}
	if b.chance(8) {
		first = append(first, b.set(ix.at(add(i, 1)), b.oneOf(ix.at(i), i)))
	}
	from := b.oneOf(a.at(at), a.at(at), a.at(at), 1, 1, a.at(i), a.at(add(at, 1)), a.at(ix.at(add(i, 1))))
	return sequence(first, b.set(a.at(at), sub(add(b.value(), i), from)))
}

// sparseRows walks compressed rows, which are apart only if their starts are in order.
func (b *builder) sparseRows() []*stmt {
	if len(b.levels) == maxDepth {
		return nil
	}
	starts, i, a, y := b.indexArray(pick(b.Rand, rowStarts, rowStarts, indices)), b.index(), b.vector(), b.output()
	row := span{starts.at(i), add(starts.at(add(i, 1)), b.offBy()-1), toExpr(1), b.inner().size}
	return b.loop(row, func(k *variable) []*stmt {
		if b.chance(50) {
			return sequence(b.update(y, opAdd, a.at(k)))
		}
		return sequence(b.set(a.at(k), sub(i, a.at(k))))
	})
}

// printLine must keep its order, unless a flag turns it off.
func (b *builder) printLine() []*stmt {
	a := b.output()
	line := simple(printing, convert(integer, b.oneOf(a, a, b.index())))
	if b.chance(65) {
		line = b.when(b.oneOf(compare(opGreater, b.input("mode"), 0), b.condition()), line)
	}
	return b.mix([][]*stmt{{b.update(a, opAdd, b.value())}, {line}})
}

// search leaves the loop at the first match.
func (b *builder) search() []*stmt {
	l := b.inner()
	keys := b.array("a", double, b.last(l.size))
	keys.assumed = pick(b.Rand, "", "", "*")
	match := compare(pick(b.Rand, opGreater, opEqual), keys.at(l.index), 7+b.IntN(3))
	found := b.set(b.carried(integer), l.index)
	if b.chance(20) {
		found = b.set(b.carried(double), b.value())
	}
	return sequence(b.when(match, found, simple(pick(b.Rand, exiting, exiting, returning))))
}

func (b *builder) skip() []*stmt {
	return sequence(b.when(b.condition(), simple(cycling)), b.use(bodyIdioms))
}
