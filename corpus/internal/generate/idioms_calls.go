package generate

func (b *builder) helper(params ...*variable) *routine {
	for _, v := range params {
		v.restrict = false // the caller may pass one array twice
	}
	return &routine{name: b.declare("sub", integer, local).name, params: params}
}

// helperLoop makes a loop for a helper, which has its own index.
func (b *builder) helperLoop(first, last operand, body func(i *variable) []*stmt) *stmt {
	i := b.declare("i", integer, local)
	loop := b.header(i, span{first: toExpr(first), last: toExpr(last), step: toExpr(1)})
	loop.body = body(i)
	return loop
}

// vectorHelper makes a routine of a count, a value and a vector. It updates the
// vector, or as a function returns its sum.
func (b *builder) vectorHelper(isFunction bool) *routine {
	n, by := b.declare("n", integer, input), b.declare("s", double, input)
	v := b.array("v", double, b.last(n))
	r := b.helper(n, by, v)
	if isFunction {
		r.result = b.declare("s", double, local)
		r.body = sequence(b.set(r.result, by), b.helperLoop(b.origin, b.last(n), func(i *variable) []*stmt {
			return sequence(b.update(r.result, opAdd, v.at(i)))
		}))
		return r
	}
	r.body = sequence(b.helperLoop(b.origin, b.last(n), func(i *variable) []*stmt {
		return sequence(b.set(v.at(i), sub(add(by, i), v.at(i))))
	}))
	if b.chance(25) {
		return b.forwarder(r)
	}
	return r
}

// forwarder makes a routine that only calls a vector helper.
func (b *builder) forwarder(callee *routine) *routine {
	n, by := b.declare("n", integer, input), b.declare("s", double, input)
	v := b.array("v", double, add(b.last(n), 1))
	v.assumed = "*"
	r := b.helper(n, by, v)
	r.body = sequence(simple(calling, callee.call(n, by, v.at(b.origin))))
	return r
}

// reshapingHelper makes a routine like a vector helper that sees two columns of n.
func (b *builder) reshapingHelper() *routine {
	n, by := b.declare("n", integer, input), b.declare("s", double, input)
	v := b.array("v", double, n, 2)
	r := b.helper(n, by, v)
	r.body = sequence(b.helperLoop(1, n, func(i *variable) []*stmt {
		return sequence(b.set(v.at(i, 2), sub(v.at(i, 1), by)), b.set(v.at(i, 1), by))
	}))
	return r
}

// columnCall passes a column, or a slice of a vector. A twin's runs into the next.
func (b *builder) columnCall() []*stmt {
	l, m := b.inner(), b.input("l")
	var column func(j operand) *expr
	if b.chance(65) {
		p := b.grid(collision, m, l.size)
		column = func(j operand) *expr { return p.at(b.origin, j) }
	} else {
		a := b.wideVector()
		column = func(j operand) *expr { return a.at(add(mul(sub(j, b.origin), m), b.origin)) }
	}
	count := add(m, b.offBy())
	if b.language == Fortran && b.chance(25) {
		return sequence(simple(calling, b.reshapingHelper().call(div(count, pick(b.Rand, 2, 2, 1)), b.value(), column(l.index))))
	}
	if b.chance(50) {
		return sequence(simple(calling, b.vectorHelper(false).call(count, b.value(), column(l.index))))
	}
	t := b.temporary(double)
	total := b.set(t, b.vectorHelper(true).call(count, b.value(), column(add(l.index, max(0, b.offBy())))))
	if b.chance(50) {
		return sequence(total, b.consume(t))
	}
	return sequence(total, simple(calling, b.vectorHelper(false).call(count, t, column(l.index))))
}

// scratchCall has a callee fill a work array, global or passed, for the caller to read.
func (b *builder) scratchCall() []*stmt {
	x, w := b.declare("s", double, input), b.fixed("w", global, b.last(6))
	r, inside, args := b.helper(x), w, []operand{b.value()}
	if b.chance(40) {
		w, inside = b.work(6), b.array("v", double, b.last(6))
		r, args = b.helper(x, inside), append(args, w.at(b.origin))
	}
	first := b.set(inside.at(b.origin), x)
	if b.twin() {
		first = pick(b.Rand, b.when(compare(opGreater, x, 0), first), b.set(inside.at(b.origin), sub(x, inside.at(b.origin+4))))
	}
	r.body = sequence(first, b.helperLoop(b.origin+1, b.last(5+b.offBy()), func(k *variable) []*stmt {
		return sequence(b.set(inside.at(k), sub(mul(k, x), inside.at(sub(k, 1)))))
	}))
	return sequence(simple(calling, r.call(args...)), b.consume(sub(w.at(b.origin+4), w.at(b.origin+b.IntN(6)))))
}

// scalarCall has a callee set a scalar or an element. A twin's keeps state.
func (b *builder) scalarCall() []*stmt {
	x, result := b.declare("s", double, input), b.declare("s", double, argument)
	r := b.helper(x, result)
	define := b.set(result, b.oneOf(mul(2, x), mul(2, x), add(result, x)))
	if b.twin() {
		define = b.when(compare(opGreater, x, 0), define)
	}
	r.body = sequence(define)
	if b.twin() {
		calls := b.declare("k", integer, global)
		r.body = append(r.body, b.update(calls, opAdd, 1), b.update(result, opAdd, b.oneOf(calls, 1)))
	}
	if b.chance(40) {
		a := b.site()
		return sequence(simple(calling, r.call(b.oneOf(b.value(), b.value(), a(1)), a(0))))
	}
	t := b.temporary(double)
	return sequence(simple(calling, r.call(b.value(), t)), b.consume(t))
}
