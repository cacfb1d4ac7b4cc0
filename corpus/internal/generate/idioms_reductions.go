package generate

// accumulator returns a scalar, or an element that the innermost loop does not
// move: at times of the array that it also returns a term from.
func (b *builder) accumulator() (total, term *expr) {
	l := b.inner()
	switch b.IntN(8) {
	case 0, 1:
		a := b.wideVector()
		return a.at(add(b.oneOf(b.origin-1, add(b.last(l.size), 1), b.input("kd")), b.offBy())), a.at(l.index)
	case 2, 3:
		if len(b.levels) > 1 {
			return b.vector().at(b.anyLevel().index), b.value()
		}
	}
	return b.carried(double).at(), b.value()
}

func (b *builder) sum() []*stmt {
	s, term := b.accumulator()
	if b.chance(10) {
		return sequence(b.set(s, b.oneOf(sub(term, s), add(abs(s), term), extreme(opMax, add(s, term), 0), add(mul(s, -1), term))))
	}
	var steps []*stmt
	switch b.IntN(8) {
	case 0:
		steps = sequence(b.set(s, sub(add(term, s), b.value())))
	case 1:
		steps = sequence(b.when(b.oneOf(b.condition(), b.condition(), compare(opLess, s, 20)), b.update(s, opAdd, term)))
	case 2, 3:
		next := b.temporary(double)
		steps = sequence(b.set(next, add(s, term)), b.flawed(b.set(s, next)), b.peek(next))
	case 4:
		second := pick(b.Rand, b.update(s, opSub, b.value()), b.update(s, opAdd, 1), b.set(s, extreme(opMin, s, b.read())), b.set(s, 0))
		steps = sequence(b.update(s, opAdd, term), b.flawed(second))
	default:
		steps = sequence(b.update(s, pick(b.Rand, opAdd, opAdd, opSub), term))
	}
	return sequence(steps, b.peek(s))
}

// integerSum may wrap around, or truncate at each step.
func (b *builder) integerSum() []*stmt {
	k := b.carried(pick(b.Rand, integer, b.narrow()))
	term := b.oneOf(1, mul(b.index(), 37), convert(integer, b.value()), b.value())
	return sequence(b.when(b.condition(), b.update(k, opAdd, term)), b.peek(k))
}

// productOf keeps its factors tiny, so that no partial product overflows in any order.
func (b *builder) productOf() []*stmt {
	s := b.carried(pick(b.Rand, double, double, integer))
	sign := sub(1, mul(2, mod(abs(convert(integer, b.read())), 2)))
	if b.chance(50) {
		return sequence(b.when(compare(opGreater, b.read(), 8), b.update(s, opMul, -2)), b.peek(s))
	}
	return sequence(b.update(s, opMul, sign), b.peek(s))
}

func (b *builder) extremeValue() []*stmt {
	s, term := b.accumulator()
	better := compare(pick(b.Rand, opGreater, opGreaterEqual, opLess, opLessEqual), term, s)
	if b.chance(30) {
		better = compare(better.op, s, term)
	}
	kept := term
	if b.twin() {
		kept = b.oneOf(b.value(), abs(term), sub(term, 1))
	}
	step := b.set(s, extreme(pick(b.Rand, opMin, opMax), s, term))
	if b.chance(50) {
		step = b.when(better, b.set(s, kept))
	} else if b.inC(50) {
		step = b.set(s, typed(opChoose, double, better, kept, s))
	}
	return sequence(step, b.peek(s))
}

// location finds an extreme and where it is. The data is full of ties.
func (b *builder) location() []*stmt {
	best, at, x := b.carried(double), b.carried(integer), b.read()
	if b.chance(30) {
		x = abs(x)
	}
	keep := sequence(b.set(best, x), b.flawed(b.set(at, b.index())))
	if len(b.levels) > 1 {
		keep = append(keep, b.set(b.carried(integer), b.levels[0].index))
	}
	if b.chance(15) {
		keep = append(keep, pick(b.Rand, b.set(b.carried(double), b.value()), b.update(b.carried(integer), opAdd, 1)))
	}
	return sequence(b.when(compare(pick(b.Rand, opGreater, opGreaterEqual, opLess, opLessEqual), x, best), keep), b.peek(at))
}

func (b *builder) logicalReduction() []*stmt {
	flag, saved := b.declare("ok", logical, local), b.declare("io", integer, argument)
	b.prologue = append(b.prologue, b.set(flag, compare(opGreater, saved, 1)))
	b.epilogue = append(b.epilogue, b.when(flag.at(), b.set(saved, 77)))
	o, rarely := opOr, compare(opGreater, b.read(), 8)
	if b.chance(50) {
		o, rarely.op = opAnd, opLessEqual
	}
	step := b.set(flag, compare(o, flag, rarely))
	if b.twin() {
		return sequence(step, b.when(flag.at(), b.consume(b.value())))
	}
	return sequence(step)
}

func (b *builder) complexSum() []*stmt {
	if b.language != Fortran {
		return nil
	}
	u, term, total := b.newVector(doubleComplex, vectorEnd), b.temporary(doubleComplex), b.carried(doubleComplex)
	own := u.at(b.index())
	define := b.set(term, mul(typed(opConjugate, doubleComplex, own), typed(opComplex, doubleComplex, b.value(), b.read())))
	switch b.IntN(4) {
	case 0:
		return sequence(define, b.set(u.at(add(b.index(), b.offBy())), term), b.consume(typed(opImaginary, double, term)))
	case 1:
		return sequence(define, b.set(total, add(typed(opConjugate, doubleComplex, total), term)))
	}
	return sequence(define, b.update(total, opAdd, term), b.peek(convert(double, total)))
}

// histogram is a reduction on a whole array.
func (b *builder) histogram() []*stmt {
	h, i := b.target(), b.index()
	at := b.oneOf(b.indexArray(indices).at(i), b.indexArray(indices).at(i), add(mod(i, 4), 1), add(convert(integer, abs(b.read())), 1))
	var first []*stmt
	if b.chance(40) {
		k := b.temporary(integer)
		first, at = sequence(b.set(k, at)), k.at()
	}
	step := b.set(h.at(at), add(h.at(add(at, max(0, b.offBy()))), b.value()))
	if b.chance(20) {
		step = b.set(h.at(at), extreme(opMax, h.at(at), b.value()))
	}
	if b.chance(20) {
		return sequence(first, step, b.update(h.at(add(at, 1)), pick(b.Rand, opAdd, opSub), 1))
	}
	return sequence(first, step, b.peek(h.at(b.oneOf(at, b.origin))))
}

// prefixSum stores each running total, before or after the step.
func (b *builder) prefixSum() []*stmt {
	if b.chance(25) {
		a := b.site()
		return sequence(b.set(a(1), add(a(0), b.value())))
	}
	s, out := b.carried(pick(b.Rand, double, double, integer)), b.site()
	term := b.value()
	if b.twin() {
		term = out(b.IntN(2))
	}
	step := b.set(s, b.oneOf(add(s, term), add(s, term), add(s, term), extreme(opMax, s, term)))
	return b.mix([][]*stmt{{b.flawed(step)}, {b.set(out(b.IntN(2)), s)}})
}
