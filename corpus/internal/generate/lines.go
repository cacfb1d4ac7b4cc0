package generate

import "slices"

// A line is a column of a matrix, or if across is set a row.
type line struct {
	matrix
	// fixed is the subscript that stays, and shift is added to the one that runs.
	fixed  *expr
	across bool
	shift  int
}

func column(m matrix, j operand) line { return line{matrix: m, fixed: toExpr(j)} }

func (l line) subscripts(k operand) (i, j *expr) {
	if l.across {
		return l.fixed, add(k, l.shift)
	}
	return add(k, l.shift), l.fixed
}

func (l line) element(k operand) *expr { return l.at(l.subscripts(k)) }

// increment is the distance between the line's elements.
func (l line) increment() *expr {
	if l.across {
		return l.leading()
	}
	return toExpr(1)
}

// A cursor gives the current element of a line, or one some steps from it.
type cursor func(steps int) *expr

// A lineOp is a vector operation. Each step stores a value in the first line, or else adds one to a sum.
type lineOp struct {
	first, last *expr
	lines       []line
	// factor and sum may be nil. The operation starts the sum at 0.
	factor, sum *variable
	// reach is how many elements before the current one a step may read.
	reach int
	value func(x []cursor, factor *variable) *expr
}

// spell writes a vector operation: with the given chance in a roundabout way, and otherwise as a plain loop.
func (b *builder) spell(op lineOp, percent int) []*stmt {
	// In C, a pointer must not leave its row.
	isPassable := b.language == Fortran || !slices.ContainsFunc(op.lines, func(l line) bool {
		return l.across && !l.isFlat()
	})
	switch {
	case !b.chance(percent):
		return b.plainLoop(op)
	case isPassable && b.chance(60):
		return b.lineCall(op)
	}
	return b.walkingLoop(op)
}

func (b *builder) startSum(op lineOp) []*stmt {
	if op.sum == nil {
		return nil
	}
	return sequence(b.set(op.sum, 0))
}

// lineStep is one step of an operation, on the elements that the cursors give.
func (b *builder) lineStep(op lineOp, x []cursor) *stmt {
	if op.sum != nil {
		return b.update(op.sum, opAdd, op.value(x, op.factor))
	}
	return b.set(x[0](0), op.value(x, op.factor))
}

func (b *builder) plainLoop(op lineOp) []*stmt {
	return sequence(b.startSum(op), b.over(op.first, op.last, func(k *variable) []*stmt {
		x := mapped(op.lines, func(l line) cursor {
			return func(steps int) *expr {
				i, j := l.subscripts(add(k, steps))
				return b.get(l.matrix, i, j)
			}
		})
		if op.sum != nil {
			return sequence(b.lineStep(op, x))
		}
		i, j := op.lines[0].subscripts(k)
		return sequence(b.put(op.lines[0].matrix, i, j, op.value(x, op.factor)))
	}))
}

// A walk is a way along a line: statements for before the loop and for the end of each trip, and the elements.
type walk struct {
	start, advance []*stmt
	element        func(k *variable, steps int) *expr
}

// joinWalks returns what all the walks do before the loop, and a function that makes the loop's body.
func (b *builder) joinWalks(op lineOp, walks []walk) (start []*stmt, body func(k *variable) []*stmt) {
	var advance []*stmt
	for _, w := range walks {
		start = append(start, w.start...)
		advance = append(advance, w.advance...)
	}
	return start, func(k *variable) []*stmt {
		step := b.lineStep(op, mapped(walks, func(w walk) cursor {
			return func(steps int) *expr { return w.element(k, steps) }
		}))
		if b.chance(5) {
			return sequence(advance, step)
		}
		return sequence(step, advance)
	}
}

// byCounter walks along a vector with a running counter.
func (b *builder) byCounter(v *variable, first, increment *expr) walk {
	b.note("running counter")
	at := b.declare("k", integer, local)
	return walk{
		start:   sequence(b.set(at, first)),
		advance: sequence(b.update(at, opAdd, increment)),
		element: func(_ *variable, steps int) *expr { return v.at(add(at, mul(steps, increment))) },
	}
}

// byPointer walks by moving a pointer that is in place already.
func (b *builder) byPointer(p *variable, increment *expr) walk {
	b.note("walking pointer")
	return walk{
		advance: sequence(b.point(p, p.at(increment))),
		element: func(_ *variable, steps int) *expr { return p.at(mul(steps, increment)) },
	}
}

// walkingLoop spells an operation in place, with named rows, walking pointers and running counters.
func (b *builder) walkingLoop(op lineOp) []*stmt {
	start, body := b.joinWalks(op, mapped(op.lines, func(l line) walk {
		p := b.pointer(local)
		switch {
		case !l.across && b.inC(55):
			b.note("named row")
			return walk{
				start:   sequence(b.point(p, l.at(0, l.fixed))),
				element: func(k *variable, steps int) *expr { return p.at(add(k, l.shift+steps)) },
			}
		case (!l.across || l.isFlat()) && b.inC(65):
			w := b.byPointer(p, l.increment())
			w.start = sequence(b.point(p, l.element(op.first)))
			return w
		case l.isFlat():
			return b.byCounter(l.v, l.element(op.first).args[0], l.increment())
		}
		return walk{element: func(k *variable, steps int) *expr { return l.element(add(k, steps)) }}
	}))
	return sequence(b.startSum(op), start, b.over(op.first, op.last, body))
}
