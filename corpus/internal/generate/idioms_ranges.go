package generate

// These are whole nests whose subscripts are not affine, or whose strides and counts only the run knows.

// neighbour returns the subscript at a distance from an index, kept within size elements in one of the usual ways.
// A twin's goes one past the end.
func (b *builder) neighbour(index, size *variable, distance int) *expr {
	first, last, at := toExpr(b.origin), add(b.last(size), b.offBy()), add(convert(integer, index), distance)
	switch b.IntN(4) {
	case 0:
		return extreme(opMin, extreme(opMax, at, first), convert(integer, last))
	case 1:
		if b.language == C && distance < 0 {
			return typed(opChoose, integer, compare(opLess, at, first), convert(integer, b.oneOf(index, last)), at)
		}
		if b.language == C {
			return typed(opChoose, integer, compare(opGreater, at, convert(integer, last)), first, at)
		}
	}
	around := add(sub(at, b.origin), b.offBy())
	if distance < 0 || b.chance(30) {
		around = add(around, size)
	}
	return add(mod(around, size), b.origin)
}

// edges is a stencil with clamped or periodic neighbours. A twin works in place.
func (b *builder) edges() []*stmt {
	rows, columns := b.input("m"), b.input("n")
	to, from := b.wideVector(), b.wideVector()
	if b.twin() {
		from = to
	}
	place := func(row, column operand) *expr { return add(mul(sub(row, b.origin), columns), column) }
	return b.loop(b.upTo(rows), func(i *variable) []*stmt {
		return b.loop(b.upTo(columns), func(j *variable) []*stmt {
			left := b.temporary(integer)
			findLeft := sequence(b.set(left, b.neighbour(j, columns, -1-b.IntN(2))))
			if b.chance(40) {
				isEdge := compare(opEqual, j, b.origin+b.offBy())
				findLeft = sequence(b.set(left, sub(j, 1)), b.when(isEdge, b.set(left, b.oneOf(j, b.last(columns)))))
			} else if b.chance(50) {
				isInside := compare(opGreater, j, b.origin+b.offBy())
				if b.chance(50) {
					isInside = compare(pick(b.Rand, opAnd, opOr), isInside, b.condition())
				}
				findLeft = sequence(b.ifElse(isInside, sequence(b.set(left, sub(j, 1))), sequence(b.set(left, j))))
			}
			right, across := b.neighbour(j, columns, 1+b.IntN(3)), b.neighbour(i, rows, pick(b.Rand, -1, 1))
			sum := add(sub(from.at(place(i, left)), from.at(place(i, right))), from.at(place(across, j)))
			return sequence(findLeft, b.set(to.at(place(i, j)), sum))
		})
	})
}

// twoStrides has lines that are apart if either stride spans the other's range.
func (b *builder) twoStrides() []*stmt {
	a, lines, length := b.wideVector(), b.input("n"), b.input("m")
	along := b.oneOf(b.input("inc"), b.input("inc"), b.input("lda"), lines, b.input("kd"))
	between := b.oneOf(b.input("ld"), b.input("inc"), mul(b.input("inc"), length), mul(length, b.input("l")), 2)
	return b.loop(b.upTo(lines), func(i *variable) []*stmt {
		return b.loop(b.upTo(length), func(j *variable) []*stmt {
			at := add(mul(sub(i, b.origin), between), mul(sub(j, b.origin), along))
			other := b.oneOf(at, at, add(at, 1), add(at, along), add(at, b.input("kd")), mul(j, along))
			return sequence(b.set(a.at(at), sub(add(j, i), a.at(other))))
		})
	})
}

// cube has strides that are products of sizes, and its loops in any order.
func (b *builder) cube() []*stmt {
	a, sizes := b.wideVector(), []*variable{b.input("n"), b.input("m"), b.input(pick(b.Rand, "l", "m"))}
	order, row := b.Perm(len(sizes)), b.offBy()
	return b.loop(b.upTo(sizes[0]), func(i *variable) []*stmt {
		return b.loop(b.upTo(sizes[1]), func(j *variable) []*stmt {
			return b.loop(b.upTo(sizes[2]), func(k *variable) []*stmt {
				at, indexes := toExpr(0), []*variable{i, j, k}
				for _, d := range order {
					at = add(mul(at, add(sizes[d], row)), sub(indexes[d], b.origin))
				}
				return sequence(b.set(a.at(at), sub(add(i, mul(2, k)), a.at(add(at, b.offBy())))))
			})
		})
	})
}

// bins has inner loops whose lengths, and at times whose starts, are read from memory.
func (b *builder) bins() []*stmt {
	a := b.wideVector()
	return b.loop(b.upTo(b.input("n")), func(i *variable) []*stmt {
		counts, starts := b.indexArray(smallNumbers), b.indexArray(pick(b.Rand, rowStarts, indices))
		count := b.oneOf(counts.at(i), counts.at(i), add(counts.at(i), 1), sub(starts.at(add(i, 1)), starts.at(i)))
		first := b.oneOf(mul(i, b.oneOf(8, 9, 10, 12, b.input("ld"))), mul(i, 9), starts.at(i), mul(starts.at(i), 4))
		sum := b.output()
		return b.loop(span{toExpr(0), add(count, b.offBy()-1), toExpr(1), b.inner().size}, func(k *variable) []*stmt {
			if b.chance(25) {
				return sequence(b.update(sum, opAdd, a.at(add(first, k))))
			}
			return sequence(b.set(a.at(add(first, k)), sub(i, a.at(add(add(first, k), b.offBy())))))
		})
	})
}

// raggedCounter counts through inner loops of any lengths, one of which may differ from the rest.
func (b *builder) raggedCounter() []*stmt {
	a, k, end := b.wideVector(), b.carried(integer), b.declare("k", integer, local)
	count := func(j *variable) []*stmt {
		return sequence(b.flawed(b.update(k, opAdd, 1)), b.set(a.at(k), sub(j, a.at(add(k, b.offBy())))))
	}
	upTo := func(first, last operand) span { return span{toExpr(first), toExpr(last), toExpr(1), b.inner().size} }
	outer := b.upTo(b.input(pick(b.Rand, "n", "m")))
	return sequence(b.set(k, 1), b.loop(outer, func(i *variable) []*stmt {
		switch b.IntN(4) {
		case 0:
			length := b.oneOf(b.indexArray(smallNumbers).at(i), div(i, 2), mod(i, 3), sub(i, b.input("l")))
			return b.loop(upTo(1, length), count)
		case 1:
			restart := b.set(k, add(mul(i, b.oneOf(b.input("ld"), b.input("nb"), 10)), 1))
			return sequence(restart, b.loop(b.upTo(b.input("l")), func(j *variable) []*stmt {
				return b.loop(upTo(b.origin, j), count)
			}))
		case 2:
			return b.loop(upTo(b.origin, b.oneOf(i, b.input("l"))), func(j *variable) []*stmt {
				isOdd := compare(opEqual, j, b.oneOf(i, b.origin, 2, b.input("l")))
				return sequence(b.set(end, j), b.when(isOdd, b.set(end, b.oneOf(b.input("l"), 1, i))),
					b.loop(upTo(b.origin, end), count))
			})
		}
		return sequence(b.set(end, b.oneOf(i, 2)), b.loop(upTo(b.oneOf(i, 1), b.input("l")), func(j *variable) []*stmt {
			return sequence(b.loop(upTo(1, end), count), b.set(end, add(j, b.IntN(3)-1)))
		}))
	}))
}

// shrinkingScratch fills a part of a work array that differs between iterations, and leaves it to the caller.
func (b *builder) shrinkingScratch() []*stmt {
	n, w := b.input("n"), b.newVector(double, vectorEnd)
	w.dims[0].low = b.origin
	return b.loop(b.upTo(n), func(i *variable) []*stmt {
		part := span{b.oneOf(i, b.origin), b.oneOf(b.last(n), sub(n, i), add(mod(i, 7), 2)), toExpr(1), n}
		sum := b.output()
		fill := b.loop(part, func(j *variable) []*stmt { return sequence(b.flawed(b.set(w.at(j), add(i, b.value())))) })
		return sequence(fill, b.loop(part, func(j *variable) []*stmt {
			return sequence(b.update(w.at(j), opAdd, j), b.update(sum, opAdd, w.at(add(j, b.offBy()))))
		}))
	})
}
