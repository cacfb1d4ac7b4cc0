package generate

// A march is a time loop that is being built: each step sweeps one plane of a grid from one or two others.
type march struct {
	*builder
	// rows and columns are the last subscripts. Columns is nil for a grid of one dimension.
	rows, columns *expr
	steps         *expr
}

// marching makes a time loop, whose planes take turns in one of the usual ways.
func (b *builder) marching() []*stmt {
	m := &march{builder: b, rows: b.last(b.size("n"))}
	if b.chance(75) {
		m.columns = b.last(b.size("m"))
	}
	steps := b.size(pick(b.Rand, "l", "l", "l", "m"))
	m.steps = b.oneOf(steps, steps, steps, mul(2, steps), add(steps, 1))
	switch {
	case b.inC(50):
		return m.byPointers()
	case b.chance(40):
		return m.byPlaneNumbers()
	case b.chance(35):
		return m.copyingBack()
	}
	return m.thereAndBack()
}

func (m *march) timeLoop(body func(t *variable) []*stmt) []*stmt {
	first := pick(m.Rand, m.origin, m.origin, m.origin, 1-m.origin)
	return m.over(first, add(m.steps, first-1), body)
}

// eachColumn makes the loops of a sweep over the inner points.
func (m *march) eachColumn(op func(j *expr) lineOp) []*stmt {
	spelled := func(j *expr) []*stmt {
		op := op(j)
		op.first, op.last = toExpr(m.origin+1), m.rows
		return m.spell(op, 30)
	}
	if m.columns == nil {
		return spelled(toExpr(m.origin))
	}
	return m.over(m.origin+1, m.columns, func(j *variable) []*stmt { return spelled(j.at()) })
}

// sweep sets the first plane from the neighbours in the second, and from the third if there is one.
func (m *march) sweep(planes []matrix) []*stmt {
	return m.eachColumn(func(j *expr) lineOp {
		lines := []line{column(planes[0], j), column(planes[1], j)}
		if m.columns != nil {
			lines = append(lines, column(planes[1], sub(j, 1)), column(planes[1], add(j, 1)))
		}
		for _, older := range planes[2:] {
			lines = append(lines, column(older, j))
		}
		return lineOp{lines: lines, reach: 1, value: func(x []cursor, _ *variable) *expr {
			value := sub(x[1](-1), x[1](m.IntN(2)))
			for _, other := range x[2:] {
				value = distance(value, other(pick(m.Rand, 0, 0, 0, 0, 1, -1)))
			}
			if m.chance(8) {
				value = distance(value, x[0](m.IntN(3)-1))
			}
			return add(value, 1+m.IntN(3))
		}}
	})
}

// sweeper returns a function that makes sweeps of planes like the given ones, in place or as calls of one helper.
func (m *march) sweeper(like []matrix) func(planes ...matrix) []*stmt {
	isPassable := m.language == Fortran || like[0].plane == nil
	if !isPassable || m.chance(45) {
		return func(planes ...matrix) []*stmt { return m.sweep(planes) }
	}
	m.note("sweep routine")
	formals := mapped(like, m.formal)
	helper := m.outlined(nil, func() []*stmt { return m.sweep(formals) })
	return func(planes ...matrix) []*stmt {
		given := actuals{}
		for i, plane := range planes {
			given[formals[i].v] = plane.v.at()
			if plane.plane != nil || plane.isFlat() && !plane.offset.is(0) {
				given[formals[i].v] = plane.at(m.origin, m.origin)
			}
		}
		return sequence(simple(calling, helper.callWith(given)))
	}
}

// formal is how a helper sees a matrix. In Fortran that may be another shape than its caller's.
func (m *march) formal(actual matrix) matrix {
	formal := matrix{v: m.pointer(argument), origin: m.origin, hasAccessors: actual.hasAccessors}
	isFlat := actual.isFlat()
	if m.language == Fortran && m.chance(40) {
		m.note("reshaped dummy")
		isFlat = !isFlat
	}
	if isFlat {
		formal.stride, formal.offset = actual.leading(), toExpr(0)
		return formal
	}
	formal.v.dims = []dimension{{m.origin, m.last(actual.leading())}, {m.origin, toExpr(m.origin)}}
	if actual.v.layout == rowPointers {
		formal.v.layout = rowPointers
	}
	return formal
}

// thereAndBack makes two sweeps a step. A twin sweeps a plane onto itself, or touches one between the sweeps.
func (m *march) thereAndBack() []*stmt {
	p := m.matrices(2, m.anyStorage())
	return m.timeLoop(func(t *variable) []*stmt {
		sweep := m.sweeper(p)
		if m.twin() {
			return sequence(sweep(p[1], p[0]), sweep(p[1], p[1]))
		}
		return sequence(sweep(p[1], p[0]), m.disturbance(p[1], t), sweep(p[0], p[1]))
	})
}

// disturbance is mostly nothing, and otherwise a source or a boundary condition at one point.
func (m *march) disturbance(plane matrix, t *variable) []*stmt {
	if !m.twin() {
		return nil
	}
	j := m.origin
	if m.columns != nil {
		j++
	}
	return sequence(m.set(plane.at(m.origin+m.IntN(2), j), add(plane.at(m.oneOf(m.origin+1, m.rows), j), t)))
}

func (m *march) copyingBack() []*stmt {
	m.note("copying back")
	p := m.matrices(2, m.anyStorage())
	return m.timeLoop(func(t *variable) []*stmt {
		return sequence(m.sweeper(p)(p[1], p[0]), m.disturbance(p[1], t), m.perhapsOutlined(40, func() []*stmt {
			return m.eachColumn(func(j *expr) lineOp {
				copied := func(x []cursor, _ *variable) *expr { return x[1](0) }
				return lineOp{lines: []line{column(p[0], j), column(p[1], j)}, value: copied}
			})
		}))
	})
}

// byPointers swaps two pointers after each step, or rotates three.
func (m *march) byPointers() []*stmt {
	m.note("swapped pointers")
	kind := pick(m.Rand, inVector, inVector, inVector, twoDimensions, behindRowPointers)
	planes := m.matrices(pick(m.Rand, 2, 2, 3), kind)
	holder := pick(m.Rand, argument, local, field)
	if kind == twoDimensions && holder == field {
		holder = local // a structure cannot hold a pointer to rows of variable length
	}
	var start []*stmt
	var pointers []*variable
	for i, plane := range planes {
		if holder == argument {
			plane.v.restrict = false
		} else {
			planes[i] = plane.in(m.pointerLike(plane.v, holder))
			start = append(start, m.point(planes[i].v, plane.v))
		}
		pointers = append(pointers, planes[i].v)
	}
	spare := m.pointerLike(pointers[0], local)
	return sequence(start, m.timeLoop(func(t *variable) []*stmt {
		sweep := m.sweeper(planes)(planes...)
		if holder == field && m.chance(50) {
			sweep = m.perhapsOutlined(100, func() []*stmt { return m.sweep(planes) })
		}
		return m.turn(sweep, t, rotation(pointers, spare, m.point))
	}), m.afterwards(planes))
}

func (m *march) pointerLike(v *variable, c class) *variable {
	p := m.pointer(c)
	p.layout = v.layout
	if len(v.dims) > 1 {
		p.dims = v.dims
	}
	return p
}

// rotation gives each variable the value of the one before it.
func rotation(ring []*variable, spare *variable, assign func(*variable, operand) *stmt) []*stmt {
	last := len(ring) - 1
	list := sequence(assign(spare, ring[last]))
	for i := last; i > 0; i-- {
		list = append(list, assign(ring[i], ring[i-1]))
	}
	return append(list, assign(ring[0], spare))
}

// turn joins a sweep and a rotation. A twin's rotation is incomplete or conditional, or the loop ends between them.
func (m *march) turn(sweep []*stmt, t *variable, rotate []*stmt) []*stmt {
	switch m.IntN(20) {
	case 0, 1:
		return sequence(rotate, sweep)
	case 2:
		return sequence(sweep, rotate[:len(rotate)-1])
	case 3:
		atTimes := m.oneOf(compare(opNotEqual, t, 2), compare(opGreater, m.input("mode"), 0))
		return sequence(sweep, m.when(atTimes, rotate))
	case 4:
		return sequence(sweep, m.when(compare(opEqual, t, 2), simple(pick(m.Rand, exiting, cycling))), rotate)
	}
	return sequence(sweep, rotate)
}

// afterwards mostly shows which plane has ended up under which name.
func (m *march) afterwards(planes []matrix) (list []*stmt) {
	for i, plane := range planes {
		if m.chance(60) {
			list = append(list, m.update(plane.at(m.origin, m.origin), opAdd, 10*(i+1)))
		}
	}
	return list
}

// byPlaneNumbers keeps the planes in one array, and picks them by the step's parity or by numbers that swap.
func (m *march) byPlaneNumbers() []*stmt {
	m.note("plane numbers")
	count, lda := pick(m.Rand, 2, 2, 2, 3), m.input("lda")
	grid := m.array("p", double, m.last(lda), m.last(lda), m.last(count))
	planeAt := func(number *expr) matrix { return matrix{v: grid, plane: number, origin: m.origin} }
	if m.chance(25) {
		pool := m.array("a", double, m.last(mul(count, mul(lda, lda))))
		planeAt = func(number *expr) matrix {
			offset := mul(mul(sub(number, m.origin), lda), lda)
			return matrix{v: pool, stride: lda.at(), offset: offset, origin: m.origin}
		}
	}
	var numbers []*variable
	var start []*stmt
	for i := range count {
		numbers = append(numbers, m.declare("k", integer, local))
		start = append(start, m.set(numbers[i], m.origin+i))
	}
	if m.twin() {
		start[0] = m.set(numbers[0], add(mod(abs(m.input("kd")), 2), m.origin))
	}
	planes := mapped(numbers, func(v *variable) matrix { return planeAt(v.at()) })
	return sequence(start, m.timeLoop(func(t *variable) []*stmt {
		if m.chance(45) {
			return m.byParity(t, numbers, planeAt)
		}
		set := func(v *variable, o operand) *stmt { return m.set(v, o) }
		rotate := rotation(numbers, m.declare("k", integer, local), set)
		if count == 2 && m.chance(50) {
			rotate = sequence(m.set(numbers[1], numbers[0]), m.set(numbers[0], sub(2*m.origin+1, numbers[0])))
		}
		return m.turn(m.sweeper(planes)(planes...), t, rotate)
	}), m.afterwards(planes))
}

// byParity makes a step whose planes follow from its number. A twin's change only at every second step.
func (m *march) byParity(t *variable, numbers []*variable, planeAt func(*expr) matrix) (step []*stmt) {
	clock := t.at()
	if m.twin() {
		clock = div(t, 2)
	}
	var planes []matrix
	areNamed := m.chance(50)
	for i, name := range numbers {
		number := add(mod(add(clock, len(numbers)-1-i), len(numbers)), m.origin)
		if areNamed {
			step = append(step, m.set(name, number))
			number = name.at()
		}
		planes = append(planes, planeAt(number))
	}
	return sequence(step, m.sweeper(planes)(planes...))
}
