package generate

// endsByCall has a callee set the ends of a work array, and the caller its middle. A twin's leaves a gap between.
func (b *builder) endsByCall() []*stmt {
	n, x := b.declare("n", integer, input), b.declare("s", double, input)
	v := b.array("v", double, b.last(n))
	r := b.helper(n, x, v)
	r.body = sequence(b.set(v.at(b.origin), x), b.helperLoop(sub(b.last(n), 1), b.last(n), func(k *variable) []*stmt {
		store := b.set(v.at(k), mul(k, x))
		if b.twin() {
			return sequence(b.when(compare(opGreater, x, 0), store))
		}
		return sequence(store)
	}))
	w := b.work(6)
	middle := b.helperLoop(b.origin+1, b.last(4-max(b.offBy(), 0)), func(k *variable) []*stmt {
		return sequence(b.set(w.at(k), add(w.at(sub(k, 1)), b.value())))
	})
	ends := simple(calling, r.call(6, b.value(), w.at(b.origin)))
	return sequence(ends, middle, b.consume(sub(w.at(b.origin+3), w.at(b.origin+b.IntN(6)))))
}

// tracedCall calls a routine that prints if it is given a mode. A twin's prints at some values instead.
func (b *builder) tracedCall() []*stmt {
	mode, x := b.declare("k", integer, input), b.declare("s", double, input)
	result := b.declare("s", double, argument)
	r := b.helper(mode, x, result)
	traces := compare(opGreater, mode, 0)
	if b.twin() {
		traces = compare(opGreater, add(x, mode), 3)
	}
	r.body = sequence(b.when(traces, simple(printing, convert(integer, x))), b.set(result, mul(2, x)))
	return sequence(simple(calling, r.call(b.input("mode"), b.value(), b.output())))
}
