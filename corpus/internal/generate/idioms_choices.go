package generate

// This file has the idioms in which data choose a place: a pivot, an extreme, the end of a search, a part of an array.

// pivoting is an elimination that searches each column for its pivot. A twin's search looks at the next column, or its
// swap reaches back into the finished ones.
func (b *builder) pivoting() []*stmt {
	a, n := b.matrices(1, b.anyStorage())[0], b.last(b.size(pick(b.Rand, "n", "m")))
	t, pivot := b.declare("s", double, local), b.declare("k", integer, local)
	swap := func(k, j *variable) []*stmt {
		return sequence(b.set(t, a.at(pivot, j)), b.set(a.at(pivot, j), a.at(k, j)), b.set(a.at(k, j), t))
	}
	return b.over(b.origin, sub(n, 1), func(k *variable) []*stmt {
		searched := add(k, max(0, b.offBy()))
		search := b.over(add(k, 1), n, func(i *variable) []*stmt {
			return sequence(b.when(compare(opGreater, a.at(i, searched), a.at(pivot, searched)), b.set(pivot, i)))
		})
		var swaps []*stmt
		if b.chance(30) {
			swaps = b.over(add(k, min(0, b.offBy())), n, func(j *variable) []*stmt { return swap(k, j) })
		}
		updates := b.over(add(k, 1+min(0, b.offBy())), n, func(j *variable) []*stmt {
			start := sequence(b.set(t, a.at(k, j)))
			if swaps == nil {
				start = swap(k, j)
			}
			op := axpy(add(k, 1+b.offBy()), n, t, column(a, k), column(a, j))
			op.value = func(x []cursor, factor *variable) *expr { return distance(distance(x[0](0), x[1](0)), factor) }
			sweep := b.spell(op, roundabout)
			if b.chance(40) {
				sweep = sequence(b.when(compare(opGreater, t, 1), sweep))
			}
			return sequence(start, sweep)
		})
		if b.chance(40) {
			updates = sequence(b.when(compare(opNotEqual, a.at(pivot, k), 9), updates))
		}
		return sequence(b.set(pivot, k), search, swaps, updates)
	})
}

// placeAlone keeps an extreme by its subscript. A twin changes the array, or reads the place on the way.
func (b *builder) placeAlone() []*stmt {
	a, at, i := b.wideVector(), b.declare("k", integer, local), b.index()
	b.prologue = append(b.prologue, b.set(at, b.origin))
	b.epilogue = append(b.epilogue, b.set(b.declare("io", integer, argument), at))
	better := compare(pick(b.Rand, opGreater, opGreaterEqual, opLess, opLessEqual), a.at(add(i, b.offBy())), a.at(at))
	step := sequence(b.when(better, b.set(at, i)), b.peek(at))
	if b.twin() {
		step = append(step, b.update(a.at(i), opSub, 1))
	}
	return step
}

// twoTests has a test on data, or a second bound, beside the one that counts.
func (b *builder) twoTests() []*stmt {
	s := b.upTo(b.nextSize())
	if b.chance(50) {
		s.first, s.last, s.step = s.last, s.first, toExpr(-1)
	}
	keys := b.wideVector()
	made := b.mixedLoop(s, nil)
	loop := made[len(made)-1]
	if loop.action != looping {
		loop.action, loop.form = looping, pick(b.Rand, while, goTo)
		loop.args = []*expr{s.first, b.test(loop.index, s), s.step}
	}
	other := b.oneOf(compare(opLess, keys.at(loop.index), 9), compare(opLess, loop.index, add(b.input("kd"), 40)))
	loop.args[1] = compare(opAnd, loop.args[1], other)
	return made
}

// placedPointer sums into a few elements from a place that data give. A twin also reads one of them.
func (b *builder) placedPointer() []*stmt {
	if b.language != C {
		return nil
	}
	a, p := b.wideVector(), b.declare("q", pointer, local)
	p.host = a
	place := b.set(p, add(a.address(), b.indexArray(indices).at(b.index())))
	first := b.update(a.at(p), opAdd, b.value())
	return sequence(place, first, b.flawed(b.update(p, opAdd, 1)), b.update(a.at(add(p, 1)), opSub, 1), b.peek(a.at(p)))
}
