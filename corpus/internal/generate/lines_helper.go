package generate

import "slices"

// A lineHelper is a routine in the style of DAXPY or DDOT that is being built.
type lineHelper struct {
	*builder
	// op has the helper's own factor and sum.
	op    lineOp
	count *variable
	// vectors has a dummy for each line, and increments a dummy or the constant 1.
	vectors    []*variable
	increments []*expr
	// index is the loops' variable. Like the other scalars, it has a name that the caller uses too.
	index *variable
}

// lineCall spells an operation as a call that passes the first element of each line.
func (b *builder) lineCall(op lineOp) []*stmt {
	b.note("line routine")
	h := &lineHelper{builder: b, op: op}
	h.count = b.scalarNamed(pick(b.Rand, "n", "m"), input)
	h.index = b.scalarNamed(pick(b.Rand, "i", "j"), local)
	first := sub(op.first, op.reach)
	params, args := []*variable{h.count}, []operand{add(sub(op.last, first), 1)}
	if op.factor != nil {
		h.op.factor = b.declare("s", double, pick(b.Rand, input, input, input, input, input, argument))
		params, args = append(params, h.op.factor), append(args, op.factor)
	}
	isGeneral := b.chance(40)
	for _, l := range op.lines {
		increment := toExpr(1)
		if l.across || isGeneral {
			dummy := b.declare("inc", integer, input)
			increment = dummy.at()
			params, args = append(params, dummy), append(args, b.actualIncrement(l))
		}
		h.increments = append(h.increments, increment)
	}
	for _, l := range op.lines {
		h.vectors = append(h.vectors, b.pointer(argument))
		args = append(args, l.element(first))
	}
	r := b.helper(slices.Concat(params, h.vectors)...)
	if op.sum == nil {
		r.body = h.body()
		return sequence(simple(calling, r.call(args...)))
	}
	r.result = b.declare("s", double, local)
	h.op.sum = r.result
	r.body = h.body()
	return sequence(b.set(op.sum, r.call(args...)))
}

func (b *builder) scalarNamed(name string, c class) *variable {
	v := b.declare("", integer, c)
	v.name = name
	return v
}

// actualIncrement is the line's own, or in a rare twin one that may be zero or negative.
func (b *builder) actualIncrement(l line) *expr {
	if b.chance(4) {
		return b.input("inc").at()
	}
	return l.increment()
}

func (h *lineHelper) body() []*stmt {
	var loops []*stmt
	switch {
	case h.op.reach > 0 || h.chance(65):
		loops = h.rolled()
	case h.increments[0].is(1):
		loops = h.unrolled()
	default:
		areOne := compare(opEqual, h.increments[0], 1)
		for _, increment := range h.increments[1:] {
			if !increment.is(1) {
				areOne = compare(opAnd, areOne, compare(opEqual, increment, 1))
			}
		}
		unit := *h
		unit.increments = slices.Repeat(toExprs(1), len(h.vectors))
		loops = sequence(h.ifElse(areOne, unit.unrolled(), h.rolled()))
	}
	return sequence(h.startSum(h.op), h.earlyReturn(), loops, h.sideEffects())
}

// earlyReturn mostly skips only what would have no effect.
func (h *lineHelper) earlyReturn() (list []*stmt) {
	if h.chance(50) {
		h.note("early return")
		list = sequence(h.when(compare(opLessEqual, h.count, pick(h.Rand, 0, 0, 0, 0, 1, 2)), simple(returning)))
	}
	if h.op.factor != nil && h.chance(20) {
		list = append(list, h.when(compare(opEqual, h.op.factor, 0), simple(returning)))
	}
	return list
}

// sideEffects is mostly nothing. Otherwise the helper changes its factor, or counts its calls.
func (h *lineHelper) sideEffects() []*stmt {
	switch {
	case h.op.factor != nil && h.op.factor.class == argument:
		h.note("changed argument")
		return sequence(h.update(h.op.factor, opAdd, 1))
	case h.chance(5):
		h.note("helper with a global")
		return sequence(h.update(h.declare("k", integer, global), opAdd, 1))
	}
	return nil
}

// indexed gives the element of a vector at a subscript of the loop's.
func (h *lineHelper) indexed(which int, k operand) *expr {
	return h.vectors[which].at(add(mul(sub(k, h.origin), h.increments[which]), h.origin))
}

func (h *lineHelper) loop(first, last operand, step int, body []*stmt) *stmt {
	loop := h.header(h.index, span{first: toExpr(first), last: toExpr(last), step: toExpr(step)})
	loop.body = body
	return loop
}

func (h *lineHelper) rolled() []*stmt {
	var walks []walk
	style := h.IntN(3)
	for which := range h.vectors {
		walks = append(walks, h.walk(which, style))
	}
	start, body := h.joinWalks(h.op, walks)
	if h.language == C && style > 0 && h.op.reach == 0 && h.chance(40) {
		countdown := &stmt{action: looping, form: while, index: h.index, body: body(h.index)}
		countdown.args = toExprs(0, compare(opGreater, h.count.step(-1), 0), 0)
		return sequence(start, countdown)
	}
	return sequence(start, h.loop(h.origin+h.op.reach, h.last(h.count), 1, body(h.index)))
}

// walk goes along a vector by its index if style is 0, by a pointer in C if it is 1, and otherwise by a counter.
func (h *lineHelper) walk(which, style int) walk {
	v, increment := h.vectors[which], h.increments[which]
	skipped := mul(h.op.reach, increment)
	switch {
	case style == 0 || h.language == Fortran && increment.is(1):
		return walk{element: func(k *variable, steps int) *expr { return h.indexed(which, add(k, steps)) }}
	case style == 1 && h.language == C:
		w := h.byPointer(v, increment)
		if h.op.reach > 0 {
			w.start = sequence(h.point(v, v.at(skipped)))
		}
		return w
	case style == 1 && h.op.reach > 0:
		// No unrolled loop uses this vector, so it can become X(INC,*).
		h.note("reshaped dummy")
		v.dims = []dimension{{1, increment}, {1, toExpr(1)}}
		return walk{element: func(k *variable, steps int) *expr { return v.at(1, add(k, steps)) }}
	}
	w := h.byCounter(v, add(skipped, h.origin), increment)
	if counter := w.start[0].args[0]; !increment.is(1) && h.chance(40) {
		fromEnd := add(mul(sub(1, h.count), increment), h.origin)
		w.start = append(w.start, h.when(compare(opLess, increment, 0), h.set(counter, fromEnd)))
	}
	return w
}

// unrolled is LINPACK's pair of a clean-up loop and an unrolled one. A twin's copies are not quite alike.
func (h *lineHelper) unrolled() []*stmt {
	h.note("unrolled")
	step := func(ahead int) *stmt {
		var x []cursor
		for which := range h.vectors {
			x = append(x, func(steps int) *expr { return h.indexed(which, add(h.index, ahead+steps)) })
		}
		return h.lineStep(h.op, x)
	}
	times, rest := 2+h.IntN(3), h.scalarNamed("l", local)
	var copies []*stmt
	for ahead := range times {
		copies = append(copies, step(ahead))
	}
	cleaned := rest.at()
	switch h.IntN(20) {
	case 0:
		slices.Reverse(copies)
	case 1:
		copies[times-1] = step(0)
	case 2:
		cleaned = sub(rest, 1)
	}
	return sequence(
		h.set(rest, mod(h.count, times)),
		h.loop(h.origin, h.last(cleaned), 1, sequence(step(0))),
		h.loop(add(rest, h.origin), h.last(h.count), times, copies),
	)
}
