package generate

// These idioms are linear algebra, made of vector operations that [builder.spell] writes in many ways.

// roundabout is the percentage of their vector operations that are not plain loops.
const roundabout = 75

// lineOf is a column of a matrix, or at times a row.
func (b *builder) lineOf(m matrix, fixed operand) line {
	l := column(m, fixed)
	l.across = b.chance(35)
	return l
}

func dot(first, last *expr, sum *variable, x, y line) lineOp {
	return lineOp{first: first, last: last, sum: sum, lines: []line{x, y},
		value: func(x []cursor, _ *variable) *expr { return mul(x[0](0), x[1](0)) }}
}

// axpy adds a multiple of x to y.
func axpy(first, last *expr, factor *variable, x, y line) lineOp {
	return lineOp{first: first, last: last, factor: factor, lines: []line{y, x},
		value: func(x []cursor, factor *variable) *expr { return add(x[0](0), mul(factor, x[1](0))) }}
}

// distance combines two values so that, unlike a sum, they do not grow from step to step.
func distance(x, y operand) *expr { return abs(sub(x, y)) }

// productByLines is a matrix product, by dot products or by updates of lines. A twin's result is also an operand.
func (b *builder) productByLines() []*stmt {
	m := b.matrices(3, b.anyStorage())
	result, left, right := m[0], m[1], m[pick(b.Rand, 2, 2, 1)]
	if b.twin() {
		right = result
	}
	t, first := b.declare("s", double, local), toExpr(b.origin)
	if b.twin() {
		b.liveOut(t)
	}
	return b.over(first, b.last(b.size("n")), func(j *variable) []*stmt {
		return b.perhapsOutlined(15, func() []*stmt {
			last, inner := b.oneOf(b.last(b.size("m")), b.last(b.size("m")), j), b.last(b.size("l"))
			return b.over(first, last, func(k *variable) []*stmt {
				if b.chance(50) {
					sum := b.spell(dot(first, inner, t, b.lineOf(left, k), b.lineOf(right, j)), roundabout)
					return sequence(sum, b.put(result, k, j, add(t, b.oneOf(0, b.get(result, k, j)))))
				}
				update := axpy(first, inner, t, b.lineOf(left, k), b.lineOf(result, j))
				return sequence(b.set(t, b.get(right, k, j)), b.spell(update, roundabout))
			})
		})
	})
}

// elimination has the shape of an LU or a Cholesky factorization, in which one matrix is passed twice.
func (b *builder) elimination() []*stmt {
	a := b.matrices(1, b.anyStorage())[0]
	t, n := b.declare("s", double, local), b.last(b.size(pick(b.Rand, "n", "m")))
	differences := func(x []cursor, _ *variable) *expr { return sub(x[0](0), x[1](0)) }
	if b.chance(50) {
		return b.over(b.origin, n, func(j *variable) []*stmt {
			return b.over(b.origin, sub(j, 1), func(k *variable) []*stmt {
				op := dot(toExpr(b.origin), add(k, b.offBy()-1), t, column(a, k), column(a, j))
				op.value = differences
				return sequence(b.spell(op, roundabout), b.put(a, k, j, distance(b.get(a, k, j), t)))
			})
		})
	}
	across := b.chance(25)
	return b.over(b.origin, sub(n, 1), func(k *variable) []*stmt {
		return b.over(add(k, 1+min(0, b.offBy())), n, func(j *variable) []*stmt {
			pivot, other := line{a, k.at(), across, 0}, line{a, j.at(), across, 0}
			op := axpy(add(k, 1+min(0, b.offBy())), n, t, pivot, other)
			op.value = func(x []cursor, factor *variable) *expr { return distance(differences(x, nil), factor) }
			return sequence(b.set(t, other.element(k)), b.spell(op, roundabout))
		})
	})
}

// lineByLine runs recurrences along each line, as ADI does. A twin reads the next line, or overlaps its own.
func (b *builder) lineByLine() []*stmt {
	m := b.matrices(2, b.anyStorage())
	across, t := b.chance(70), b.declare("s", double, local)
	last := b.last(b.size("m"))
	b.liveOut(t)
	return b.over(b.origin, b.last(b.size("n")), func(j *variable) (body []*stmt) {
		for range 1 + b.IntN(2) {
			to, from := line{m[0], j.at(), across, 0}, line{m[1], j.at(), across, 0}
			if b.twin() {
				from = pick(b.Rand, line{m[0], add(j, 1), across, 0}, line{m[0], j.at(), across, 1})
			}
			body = sequence(body, b.spell(lineOp{
				first: toExpr(b.origin + 1), last: last, lines: []line{to, from}, factor: t, reach: 1,
				value: func(x []cursor, factor *variable) *expr { return add(sub(x[1](0), x[0](-1)), factor) },
			}, roundabout))
			m[0], m[1] = m[1], m[0]
		}
		return body
	})
}

// runningCounter stores a matrix in a vector, at a place that the nest or a helper keeps and moves on.
func (b *builder) runningCounter() []*stmt {
	from, to := b.matrices(1, b.anyStorage())[0], b.matrices(1, inVector)[0].v
	x, at := b.declare("s", double, local), b.declare("k", integer, pick(b.Rand, local, local, b.shared()))
	store := func() []*stmt { return sequence(b.set(to.at(at), x), b.flawed(b.update(at, opAdd, 1))) }
	start := sequence(b.set(at, b.origin))
	if at.class == local && b.chance(50) {
		b.liveOut(at)
	}
	return sequence(start, b.over(b.origin, b.last(b.size("n")), func(j *variable) []*stmt {
		return b.over(b.origin, b.oneOf(j, b.last(b.size("m"))), func(i *variable) []*stmt {
			fetch := b.set(x, b.get(from, j, i))
			if b.chance(30) {
				return sequence(fetch, b.withMemory(x, i), store())
			}
			return sequence(fetch, b.perhapsOutlined(70, store))
		})
	}))
}

// withMemory calls a helper that adds to x what x was in the call before, which it keeps in a saved variable.
// It starts afresh when i is the first subscript.
func (b *builder) withMemory(x, i *variable) *stmt {
	b.note("saved state")
	y, index := b.declare("s", double, argument), b.scalarNamed("i", input)
	kept, old := b.declare("s", double, saved), b.declare("s", double, local)
	r := b.helper(index, y)
	reset := b.when(compare(opEqual, index, b.origin), b.set(kept, 0))
	r.body = sequence(reset, b.set(old, kept), b.set(kept, y), b.update(y, opAdd, old))
	return simple(calling, r.call(i, x))
}
