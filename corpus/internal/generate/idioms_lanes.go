package generate

// These idioms are nests whose work is regrouped for vector lanes.

// lanes makes a short loop, whose index is not that of a level.
func (b *builder) lanes(index *variable, count int, body ...piece) *stmt {
	loop := b.header(index, span{toExpr(b.origin), b.last(count), toExpr(1), nil})
	loop.body = sequence(body...)
	return loop
}

// registerTile is a matrix product that sums a strip of rows into a small array.
// A twin's strips overlap or leave gaps, its lanes meet, or its result is also an operand.
func (b *builder) registerTile() []*stmt {
	width := pick(b.Rand, 2, 2, 3, 4)
	c, left, right := b.square(0), b.square(pick(b.Rand, 0, 0, 0, 0, 100)), b.square(0)
	tile, lane := b.fixed("w", local, b.last(width)), b.declare("k", integer, local)
	strips := b.upTo(b.nextSize())
	strips.last, strips.step = sub(strips.last, width-1), toExpr(width+b.offBy())
	return b.loop(strips, func(i *variable) []*stmt {
		row, sum := sub(add(i, lane), b.origin), tile.at(lane)
		return b.loop(b.upTo(b.nextSize()), func(j *variable) []*stmt {
			if b.inC(50) {
				b.inner().locals = append(b.inner().locals, tile)
			}
			start := b.lanes(lane, width, b.set(sum, b.oneOf(0, 0, c.at(row, j))))
			sums := b.loop(b.upTo(b.nextSize()), func(k *variable) []*stmt {
				factor, old := b.eitherWay(right, k, j), sum
				var fetch []*stmt
				if b.chance(50) {
					t := b.temporary(double)
					fetch, factor = sequence(b.set(t, factor)), t.at()
				}
				if b.twin() {
					old = tile.at(b.origin)
				}
				update := b.set(sum, add(old, mul(b.eitherWay(left, row, k), factor)))
				return sequence(fetch, b.lanes(lane, width, update))
			})
			return sequence(start, sums, b.lanes(lane, width, b.set(c.at(add(row, max(b.offBy(), 0)), j), sum)))
		})
	})
}

// maskedDivisions does heavy arithmetic on the records that pass a test. Its divisions leave no remainder.
// A twin tests or reads what another iteration stores, or reads a field after a store to any.
func (b *builder) maskedDivisions() []*stmt {
	const fields = 3
	records := b.array("p", double, b.last(fields), longest+3)
	return b.loop(b.upTo(b.nextSize()), func(i *variable) []*stmt {
		field := func(at operand, shift int) *expr { return records.at(add(at, b.origin), add(i, 1+shift)) }
		x, two := b.temporary(double), b.temporary(double)
		heavy := func(e *expr) *expr {
			for range 4 + b.IntN(3) {
				e = div(mul(e, two), two)
			}
			return e
		}
		tested := field(0, b.offBy())
		work := sequence(b.set(x, tested), b.set(two, div(add(x, x), x))) // which may be 0/0 where the test fails
		if b.chance(40) {
			w, k := b.fixed("w", local, b.last(2)), b.declare("k", integer, local)
			work = sequence(work, b.lanes(k, 2, b.set(w.at(k), heavy(add(x, div(k, 2))))),
				b.set(x, sub(w.at(b.origin), mul(w.at(b.origin+1), two))))
		}
		stored := toExpr(b.IntN(fields))
		if b.twin() {
			stored = abs(b.input("mode"))
		}
		work = sequence(work, b.set(field(stored, 0), heavy(x.at())),
			b.set(field(2, 0), heavy(add(x, field(1, b.offBy())))))
		if b.chance(30) {
			return sequence(b.when(compare(opLessEqual, tested, 0), simple(cycling)), work)
		}
		return sequence(b.when(compare(opGreater, tested, 0), work))
	})
}
