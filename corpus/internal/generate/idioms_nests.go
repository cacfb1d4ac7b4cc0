package generate

import "slices"

// These idioms are whole nests of the kinds that get another order.

// square returns a matrix with room for any of the sizes. With the given chance it is one in use.
func (b *builder) square(percent int) *variable {
	return b.pooled("square", percent, func() *variable {
		v := b.array("p", double, longest+2, longest+2)
		if b.inC(15) {
			v.layout, v.assumed, v.restrict = rowPointers, "*", false
		}
		return v
	})
}

// eitherWay is the element of a matrix, or of its transpose.
func (b *builder) eitherWay(v *variable, x, y operand) *expr {
	if b.chance(35) {
		x, y = y, x
	}
	return v.at(x, y)
}

// affineSpan is a whole range, or with the given chance a side of a triangle. It may run down.
func (b *builder) affineSpan(triangular int) span {
	s := b.upTo(b.nextSize())
	if len(b.levels) > 0 && b.chance(triangular) {
		outer := b.anyLevel()
		if s = b.upTo(outer.size); b.chance(50) {
			s.last = sub(outer.index, b.IntN(2))
		} else {
			s.first = add(outer.index, b.IntN(2))
		}
	}
	if b.chance(15) {
		s.first, s.last, s.step = s.last, s.first, toExpr(-1)
	}
	return s
}

// contraction is a matrix product in any order of loops. Where an operand is the
// result itself, it is a factorization or a triangular solve.
func (b *builder) contraction() []*stmt {
	triangular, shared := pick(b.Rand, 0, 60, 100), pick(b.Rand, 0, 0, 60)
	c := b.square(0)
	left, right := b.square(shared), b.square(shared)
	// roles gives the level of the row, of the column and of the sum.
	roles := b.Perm(maxDepth)
	index := func(role int) *variable { return b.levels[roles[role]].index }
	target := func() *expr { return c.at(index(0), index(1)) }
	accumulate := func(into operand, x, y *expr) *stmt {
		if b.chance(20) {
			return b.set(into, extreme(opMax, into, add(x, y)))
		}
		return b.update(into, pick(b.Rand, opAdd, opSub), mul(x, y))
	}
	return b.loop(b.affineSpan(0), func(outer *variable) []*stmt {
		var before []*stmt
		if b.chance(30) {
			before = b.loop(b.affineSpan(triangular), func(j *variable) []*stmt {
				return sequence(b.update(b.eitherWay(c, j, outer), opAdd, b.oneOf(1, c.at(outer, outer))))
			})
		}
		return sequence(before, b.loop(b.affineSpan(triangular), func(middle *variable) []*stmt {
			inner := func(body func() *stmt) []*stmt {
				return b.loop(b.affineSpan(triangular), func(*variable) []*stmt { return sequence(body()) })
			}
			x := func() *expr { return b.eitherWay(left, add(index(0), b.IntN(8)/7), index(2)) }
			y := func() *expr { return b.eitherWay(right, index(2), index(1)) }
			switch last := slices.Index(roles, maxDepth-1); {
			case last == 2 && b.chance(60):
				t := b.temporary(double)
				return sequence(b.set(t, b.oneOf(0, target())), inner(func() *stmt { return accumulate(t, x(), y()) }), b.set(target(), sub(t, middle)))
			case last == 0 && b.chance(60):
				t, factor := b.temporary(double), y()
				step := sequence(b.set(t, factor), inner(func() *stmt { return accumulate(target(), x(), t.at()) }))
				if b.chance(50) {
					return sequence(b.when(compare(opNotEqual, factor, 0), step))
				}
				return step
			}
			loop := inner(func() *stmt { return accumulate(target(), x(), y()) })
			if b.chance(30) {
				return sequence(loop, b.update(b.eitherWay(c, middle, outer), opSub, c.at(middle, middle)))
			}
			return loop
		}))
	})
}

// stencil sweeps a grid again and again, in place or between two arrays.
func (b *builder) stencil() []*stmt {
	rank := 1 + b.IntN(2)
	grids := []*variable{b.square(0), b.square(30)}
	sizes := []*variable{b.input(pick(b.Rand, "n", "n", "m")), b.input(pick(b.Rand, "n", "m", "l"))}[:rank]
	var sweep func(to, from *variable, depth int) []*stmt
	sweep = func(to, from *variable, depth int) []*stmt {
		if depth < rank {
			s := b.upTo(sizes[depth])
			if s.first = add(s.first, 1); b.chance(10) {
				s.first, s.last, s.step = s.last, s.first, toExpr(-1)
			}
			return b.loop(s, func(*variable) []*stmt { return sweep(to, from, depth+1) })
		}
		near := func(v *variable, reach int) *expr {
			shifted := func(l *level) *expr { return add(l.index, b.IntN(2*reach+1)-reach) }
			if rank == 1 {
				return v.at(shifted(b.inner()), b.origin)
			}
			return v.at(shifted(b.inner()), shifted(b.levels[len(b.levels)-2]))
		}
		return sequence(b.set(near(to, 0), sub(extreme(opMin, near(from, 1), add(near(from, 1), 3)), b.oneOf(1, b.levels[0].index, near(to, 1)))))
	}
	if rank == 2 && b.chance(20) {
		return sweep(grids[0], grids[0], 0)
	}
	return b.loop(b.upTo(b.input(pick(b.Rand, "m", "l", "n"))), func(*variable) []*stmt {
		if b.chance(40) {
			return sweep(grids[0], grids[0], 0)
		}
		return sequence(sweep(grids[0], grids[1], 0), sweep(grids[1], grids[0], 0))
	})
}

// crossGrain runs recurrences along the slow direction of a matrix, in its inner loop.
func (b *builder) crossGrain() []*stmt {
	to, from := b.square(0), b.square(collision)
	return b.loop(b.affineSpan(0), func(i *variable) (body []*stmt) {
		for range 1 + b.IntN(2) {
			t := b.temporary(double)
			body = sequence(body, b.flawed(b.set(t, b.oneOf(0, b.read()))), b.loop(b.affineSpan(25), func(j *variable) []*stmt {
				if b.chance(40) {
					return sequence(b.set(to.at(i, add(j, 1)), sub(from.at(i, j), to.at(add(i, max(b.offBy(), 0)), j))))
				}
				return sequence(b.update(t, opAdd, from.at(i, j)), b.update(to.at(i, j), opSub, t))
			}), b.consume(t))
		}
		return body
	})
}

// shortSum does so little that it gets partial sums.
func (b *builder) shortSum() []*stmt {
	return b.loop(b.affineSpan(0), func(*variable) []*stmt {
		s := b.carried(double)
		return sequence(b.update(s, pick(b.Rand, opAdd, opSub), b.oneOf(b.read(), mul(b.read(), b.read()))), b.peek(s))
	})
}
