package generate

// These idioms have work arrays and sums whose extent or privacy no declaration tells.

// pairSums adds to both ends of each pair, in an array of no stated size. A twin looks at a partial sum.
func (b *builder) pairSums() []*stmt {
	if len(b.levels) == maxDepth {
		return nil
	}
	f, i := b.vector(), b.index()
	return b.loop(b.upTo(b.nextSize()), func(j *variable) []*stmt {
		other := f.at(b.oneOf(j, add(j, 1), add(i, j), b.indexArray(indices).at(j)))
		return sequence(b.update(f.at(i), opAdd, b.value()), b.update(other, opSub, b.value()), b.peek(f.at(j)))
	})
}

// missCount sets the elements of a work array that pass a test, and reads one if none has failed it.
// In a twin the tests differ, the count leaves one out, or the values change in between.
func (b *builder) missCount() []*stmt {
	if len(b.levels) == maxDepth {
		return nil
	}
	const length = 4
	q, r, misses := b.work(length+1), b.work(length+1), b.temporary(integer)
	each := func(short int) span {
		return span{toExpr(b.origin), b.last(length - short), toExpr(1), b.inner().size}
	}
	limit := 3 + b.IntN(5)
	note := b.update(misses, opAdd, 1)
	if b.chance(40) {
		note = b.set(misses, 1)
	}
	count := b.loop(each(max(0, b.offBy())), func(k *variable) []*stmt {
		return sequence(b.set(q.at(k), sub(b.value(), k)), b.when(compare(opGreater, q.at(k), limit), note))
	})
	if b.twin() {
		count = append(count, b.update(q.at(b.origin+1), opAdd, 4))
	}
	fill := b.loop(each(0), func(k *variable) []*stmt {
		isMiss := compare(opGreater, q.at(k), limit+b.offBy())
		return sequence(b.ifElse(isMiss, sequence(b.consume(q.at(k))), sequence(b.set(r.at(k), q.at(k)))))
	})
	use := b.consume(r.at(b.origin + b.IntN(length)))
	return sequence(b.set(misses, 0), count, fill, b.when(compare(opEqual, misses, max(0, b.offBy())), use))
}

// hiddenWork has a callee use as much of a work array as the data say. Often an iteration reads what an earlier one
// left there, which only a check at run time can tell.
func (b *builder) hiddenWork() []*stmt {
	n, x := b.declare("n", integer, input), b.declare("s", double, input)
	plan, inside := b.array("ix", integer, b.last(1)), b.array("v", double, add(b.last(n), 1))
	plan.assumed, inside.assumed = "*", "*"
	r := b.helper(n, x, plan, inside)
	part := b.last(div(n, add(mod(abs(plan.at(b.origin)), 2), 1)))
	r.body = sequence(b.helperLoop(b.origin, part, func(k *variable) []*stmt {
		return sequence(b.set(inside.at(k), add(x, k)))
	}), b.helperLoop(b.origin, part, func(k *variable) []*stmt {
		return sequence(b.set(inside.at(k), sub(x, inside.at(add(k, b.IntN(2))))))
	}))
	const length = 6
	w := b.work(length + 1)
	at := b.oneOf(b.origin, b.origin, b.index())
	call := simple(calling, r.call(length, b.value(), b.indexArray(indices).at(at), w.at(b.origin)))
	return sequence(call, b.consume(w.at(b.origin+b.IntN(length))))
}
