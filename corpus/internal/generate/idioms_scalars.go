package generate

// privateScalar is set before it is read, except in a twin.
func (b *builder) privateScalar() []*stmt {
	t := b.temporary(pick(b.Rand, double, double, double, integer))
	define := b.set(t, b.value())
	if b.chance(25) {
		define = b.ifElse(b.condition(), sequence(define), sequence(b.flawed(b.set(t, b.value()))))
	}
	if b.chance(8) {
		return sequence(b.consume(t), define)
	}
	return sequence(b.flawed(define), b.consume(t))
}

// lastValue leaves the value of the last iteration that sets it.
func (b *builder) lastValue() []*stmt {
	define := b.set(b.carried(double), b.value())
	if b.chance(40) {
		define = b.set(b.carried(integer), b.index())
	}
	if b.chance(60) {
		define = b.when(b.condition(), define)
	}
	return sequence(define, b.consume(b.value()))
}

func (b *builder) elementTemporary() []*stmt {
	w := b.vector()
	one := w.at(b.origin)
	other := w.at(b.oneOf(b.origin+2, b.origin+2, b.input("m")))
	read := b.oneOf(one, one, w.at(b.origin+1), w.at(b.index()), other)
	return sequence(b.flawed(b.set(one, b.value())), b.set(other, sub(read, b.value())), b.consume(add(one, other)))
}

// work returns an array with room for size elements and a few more.
func (b *builder) work(size operand) *variable {
	high := b.oneOf(add(size, 2), longest+2)
	if b.chance(50) {
		return b.array("w", double, high)
	}
	if b.chance(30) {
		return b.fixed("w", global, longest+2)
	}
	w := b.fixed("w", local, high)
	if high.op == opConstant && b.inC(50) {
		b.inner().locals = append(b.inner().locals, w)
	}
	return w
}

// workArray is filled and then read. A twin reads what it has not filled, which
// is harmless only if no iteration fills it.
func (b *builder) workArray() []*stmt {
	if len(b.levels) == maxDepth {
		return nil
	}
	all, outer := b.upTo(b.nextSize()), b.inner()
	switch b.IntN(8) {
	case 0:
		all.size, all.last = outer.size, outer.index.at()
	case 1:
		all.size, all.last = outer.size, sub(add(outer.size, 2*b.origin-1), outer.index)
	}
	w, filled := b.work(all.size), all
	filled.first, filled.last = add(all.first, max(0, b.offBy())), add(all.last, b.offBy())
	if b.chance(8) {
		filled.step = toExpr(2)
	}
	fill := b.loop(filled, func(j *variable) []*stmt {
		return sequence(b.flawed(b.set(w.at(j), add(b.value(), outer.index))))
	})
	drain := b.loop(all, func(j *variable) []*stmt {
		at := b.oneOf(j, j, sub(add(all.last, b.origin), j), add(j, b.offBy()), b.origin)
		return sequence(b.consume(w.at(at)))
	})
	if b.twin() {
		drain = append(drain, b.set(w.at(b.oneOf(b.origin, add(all.last, 1))), b.value()))
	}
	return sequence(fill, drain)
}

// counter returns an integer that is set on entry, or afresh before one of the loops.
func (b *builder) counter() *variable {
	k := b.carried(pick(b.Rand, integer, integer, integer, integer, b.narrow()))
	if b.chance(45) {
		l := b.anyLevel()
		l.before = append(l.before, b.set(k, b.oneOf(0, 1, b.input("m"))))
	}
	return k
}

// narrow returns an integer type that wraps around, where the language has one.
func (b *builder) narrow() typ {
	if b.language == C {
		return pick(b.Rand, unsignedChar, unsignedChar, short, unsigned)
	}
	return integer
}

// induction steps a counter, through all the loops around it or just some.
func (b *builder) induction() []*stmt {
	k, a := b.counter(), b.wideVector()
	by := b.oneOf(1, 1, 1, 1, 2, 5, -1, b.input("inc"), b.input("m"))
	step := b.flawed(b.update(k, opAdd, by))
	store := b.set(a.at(k), sub(b.value(), a.at(add(k, b.offBy()))))
	switch b.IntN(6) {
	case 0:
		return sequence(step, store, b.update(k, opAdd, b.oneOf(1, 1, -1)), b.set(a.at(k), b.value()))
	case 1:
		return sequence(b.ifElse(b.condition(), sequence(step, store), sequence(b.update(k, opAdd, add(by, b.offBy())))))
	case 2:
		copied := b.temporary(integer)
		return sequence(b.set(copied, add(k, by)), store, b.set(k, add(copied, b.IntN(2))))
	}
	return b.mix([][]*stmt{{step}, {store}})
}

// higherInduction is triangular, geometric or alternating.
func (b *builder) higherInduction() []*stmt {
	k := b.counter()
	use := b.consume(mod(k, 1001))
	var step *stmt
	switch b.IntN(6) {
	case 0, 1:
		a := b.wideVector()
		step, use = b.update(k, opAdd, add(b.index(), b.offBy())), b.set(a.at(k), sub(b.value(), a.at(k)))
	case 2, 3:
		step = b.set(k, add(mul(b.oneOf(2, 2, 3, -1, -2, b.input("inc")), k), b.offBy()))
	case 4:
		step = b.set(k, b.oneOf(sub(3, k), div(add(k, 40), 2), mod(add(k, 1), 5)))
	default:
		s := b.carried(double)
		step, use = b.update(s, pick(b.Rand, opAdd, opAdd, opMul), b.oneOf(2, -1, b.carried(double))), b.consume(s)
	}
	return b.mix([][]*stmt{{b.flawed(step)}, {use}})
}

// wrapAround reads what the iteration before it left, or the one before that.
func (b *builder) wrapAround() []*stmt {
	if b.chance(35) {
		previous, x := b.carried(double), b.read()
		return sequence(b.consume(previous), b.flawed(b.set(previous, x)), b.flawed(b.set(b.oneOf(b.output(), b.output(), x), b.value())))
	}
	previous, a := b.counter(), pick(b.Rand, b.source, b.source, b.vector)()
	remember := b.flawed(b.set(previous, b.index()))
	if b.chance(30) {
		earlier := b.counter()
		return sequence(b.consume(sub(a.at(earlier), a.at(previous))), b.set(earlier, previous), remember)
	}
	return sequence(b.consume(a.at(previous)), remember)
}

// pointerInto declares a pointer that is set before one of the loops.
func (b *builder) pointerInto(a *variable) *variable {
	p := b.declare("q", pointer, local)
	p.host = a
	l := b.anyLevel()
	l.before = append(l.before, b.set(p, add(a.address(), b.oneOf(0, 0, 0, 1, b.input("kd")))))
	return p
}

func (b *builder) pointerWalk() []*stmt {
	if b.language != C {
		return nil
	}
	a := b.wideVector()
	c := pick(b.Rand, a, b.wideVector(), b.wideVector(), b.wideVector())
	to, from := b.pointerInto(a), b.pointerInto(c)
	if b.chance(50) {
		return sequence(b.flawed(b.set(a.at(to.step(1)), sub(b.value(), c.at(from.step(pick(b.Rand, 1, 1, -1)))))))
	}
	by := b.oneOf(1, 2, -1, b.input("inc"))
	return sequence(b.update(a.at(to), opSub, c.at(add(from, b.IntN(2)))), b.flawed(b.update(to, opAdd, by)), b.update(from, opAdd, 1))
}

// sideEffect steps a counter inside an expression, at times one that is not always evaluated.
func (b *builder) sideEffect() []*stmt {
	if b.language != C {
		return nil
	}
	// Nothing else knows the counter, so no statement both steps it and reads it.
	k, a := b.declare("k", integer, local), b.wideVector()
	b.liveOut(k)
	element := a.at(k.step(pick(b.Rand, 1, 1, -1)))
	switch b.IntN(5) {
	case 0:
		return sequence(b.when(compare(pick(b.Rand, opAnd, opOr), b.condition(), compare(opGreater, element, 0)), b.consume(k)))
	case 1:
		return sequence(b.consume(typed(opChoose, double, b.condition(), element, b.value())))
	}
	return sequence(b.flawed(b.set(element, b.value())))
}
