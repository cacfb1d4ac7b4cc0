package generate

// mirror combines the two halves of an array, which only the bound keeps apart.
func (b *builder) mirror() []*stmt {
	s, a := b.upTo(b.nextSize()), b.vector()
	s.last = b.last(div(add(s.size, pick(b.Rand, -1, 0, 0, 1, 1, 2, 3)), 2))
	end := add(s.size, 2*b.origin-1+pick(b.Rand, 0, 0, 1))
	return b.mixedLoop(s, func(i *variable) []*stmt {
		t, low, high := b.temporary(double), a.at(i), a.at(sub(end, i))
		return sequence(b.set(t, low), b.set(low, add(high, b.value())), b.set(high, sub(t, i)))
	})
}

// symbolicStep runs up or down as INC says.
func (b *builder) symbolicStep() []*stmt {
	s, inc, a := b.upTo(b.nextSize()), b.input("inc"), b.wideVector()
	first, last := b.declare("k", integer, local), b.declare("k", integer, local)
	ends := b.ifElse(compare(opLess, inc, 0), sequence(b.set(first, s.last), b.set(last, s.first)), sequence(b.set(first, s.first), b.set(last, s.last)))
	return sequence(ends, b.mixedLoop(span{first.at(), last.at(), inc.at(), s.size}, func(i *variable) []*stmt {
		if b.chance(40) {
			return b.use(bodyIdioms)
		}
		return sequence(b.set(a.at(i), sub(b.value(), a.at(b.oneOf(i, i, i, add(i, 1), add(i, inc))))))
	}))
}

// symbolicRelation reads an element that earlier statements put just outside the range written.
func (b *builder) symbolicRelation() []*stmt {
	s, a, mode := b.upTo(b.nextSize()), b.wideVector(), b.input("mode")
	first, outside := b.declare("k", integer, local), b.declare("k", integer, local)
	setup := sequence(b.set(first, add(b.oneOf(abs(mode), mode, 0), b.origin+1)), b.set(outside, add(first, b.offBy()-1)))
	if b.chance(50) {
		moved := pick(b.Rand, b.update(outside, opSub, 1), b.update(first, opAdd, 1), b.update(outside, opAdd, 2), b.update(first, opSub, 1))
		setup = append(setup, b.when(compare(opEqual, mode, b.IntN(2)), moved))
	}
	s.first = first.at()
	return sequence(setup, b.mixedLoop(s, func(i *variable) []*stmt {
		return sequence(b.set(a.at(i), add(a.at(outside), b.value())))
	}))
}

// enclosingTest has an IF that proves a shift harmless, or in a twin falls just short.
func (b *builder) enclosingTest() []*stmt {
	s, a, kd := b.upTo(b.nextSize()), b.wideVector(), b.input("kd")
	shifted := func() []*stmt {
		return b.mixedLoop(s, func(i *variable) []*stmt {
			return sequence(b.set(a.at(add(i, kd)), add(a.at(i), b.value())))
		})
	}
	far := add(convert(integer, s.size), b.offBy())
	test := b.oneOf(compare(opGreaterEqual, kd, far), compare(opGreaterEqual, abs(kd), far), compare(opEqual, kd, b.offBy()),
		compare(opOr, compare(opGreaterEqual, kd, far), compare(opGreater, b.input("mode"), 0)))
	if b.chance(30) {
		return sequence(b.ifElse(test, shifted(), shifted()))
	}
	return sequence(b.when(test, shifted()))
}

func (b *builder) randomBounds() []*stmt {
	s := b.upTo(b.nextSize())
	switch b.IntN(4) {
	case 0:
		s.first = extreme(opMax, s.first, b.affine())
	case 1:
		s.last = extreme(opMin, s.last, add(b.affine(), div(s.size, 2)))
	case 2:
		s.first, s.step = add(mod(s.size, 3), b.origin), toExpr(3)
	default:
		s.first, s.last = b.affine(), add(b.affine(), s.size)
	}
	return b.mixedLoop(s, func(*variable) []*stmt { return b.randomSubscripts() })
}

// changingBound assigns to the bound, which a DO loop ignores and others do not.
func (b *builder) changingBound() []*stmt {
	s, bound := b.upTo(b.nextSize()), b.carried(integer)
	start := b.set(bound, s.last)
	s.last = bound.at()
	return sequence(start, b.mixedLoop(s, func(*variable) []*stmt {
		return sequence(b.flawed(b.update(bound, opSub, 1)), b.consume(b.value()))
	}))
}

// pointerLoop steps a pointer up to an end.
func (b *builder) pointerLoop() []*stmt {
	if b.language != C {
		return nil
	}
	a, p := b.wideVector(), b.declare("q", pointer, local)
	p.host = a
	loop := b.header(p, span{first: a.address(), last: sub(add(a.address(), b.nextSize()), 1), step: b.oneOf(1, 1, 1, 2)})
	loop.body = sequence(b.set(a.at(p), sub(b.oneOf(3, b.carried(double)), a.at(add(p, b.offBy())))))
	if b.chance(40) {
		loop.body = append(loop.body, b.update(b.carried(double), opAdd, a.at(p)))
	}
	return sequence(loop)
}
