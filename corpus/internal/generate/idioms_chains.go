package generate

// A pipeline is a chain of neighbouring nests that is being built. Each stage passes values to later ones.
//
//	DO I = 1, N:  W(I) = A(I) - B(I)
//	DO I = 2, N:  C(I) = W(I) - W(I-1)
type pipeline struct {
	*builder
	// lasts has the last subscript of a whole row and, if each stage is a nest of two loops, of a whole column.
	lasts []*expr
	// column is the second subscript, where stages have just one loop.
	column *expr
	// tables holds the inputs, and then what the stages so far have made.
	tables []*table
	output *table
	factor *variable
}

// A table is a matrix, with the part of it that may be read.
type table struct {
	matrix
	// low and high are added to the ends of a whole row, and of a whole column.
	low, high [2]int
	// isFilled is set if every element had a value before the chain.
	isFilled bool
}

func filled(m matrix) *table { return &table{matrix: m, high: [2]int{2, 2}, isFilled: true} }

// chain makes neighbouring nests of two loops, or single loops, at times inside a loop over columns or steps.
func (b *builder) chain() []*stmt {
	p := &pipeline{builder: b, lasts: []*expr{b.last(b.size("n"))}, column: toExpr(b.origin)}
	p.factor = b.declare("s", double, local)
	b.liveOut(p.factor)
	arguments := b.matrices(3, b.anyStorage())
	shape := b.IntN(10)
	switch {
	case shape < 5:
		p.lasts = append(p.lasts, b.last(b.size("m")))
	case shape < 8:
		for i := range arguments {
			arguments[i] = b.asMatrix(b.array("a", double, b.last(b.input("lda"))))
		}
	}
	p.tables, p.output = mapped(arguments[:2], filled), filled(arguments[2])
	switch {
	case shape >= 8:
		return b.over(b.origin, b.last(b.size("m")), func(j *variable) []*stmt {
			p.column = j.at()
			return p.stages()
		})
	case b.chance(20):
		return b.over(b.origin, b.last(b.size("l")), func(*variable) []*stmt { return p.stages() })
	}
	return p.stages()
}

func (p *pipeline) stages() (list []*stmt) {
	for range pick(p.Rand, 1, 1, 2, 2, 3) {
		target, fill := p.workArray()
		if p.chance(10) {
			target, fill = pick(p.Rand, p.tables...), nil
		}
		list = sequence(fill, list, p.stage(target), p.interlude())
	}
	last := p.output
	if p.chance(20) {
		last = p.tables[0]
	}
	list = sequence(list, p.stage(last))
	if p.twin() {
		p.note("work array read later")
		list = append(list, p.sample(pick(p.Rand, p.tables[2:]...), p.output.at(p.origin, p.column)))
	}
	return list
}

// workArray declares an array that is dead after the chain, or one that is not. At times it is filled beforehand.
func (p *pipeline) workArray() (t *table, fill []*stmt) {
	class := pick(p.Rand, local, local, local, local, saved, argument, argument, global)
	extent := p.input("lda").at()
	if class == saved || class == global || class == local && p.chance(40) {
		extent = toExpr(longest + 3)
	}
	var m matrix
	switch {
	case len(p.lasts) == 1:
		m = p.asMatrix(p.fixed("w", class, p.last(extent)))
	case p.inC(50):
		m = p.asMatrix(p.fixed("w", class, p.last(mul(extent, extent))))
		m.stride = p.input("lda").at()
	default:
		m = matrix{v: p.fixed("w", class, p.last(extent), p.last(extent)), origin: p.origin}
	}
	if class == local && m.isFlat() && p.inC(40) {
		m.v.layout = allocated
	}
	switch {
	case class == argument || class == global:
		m.v.restrict = class == argument && p.chance(p.restricted)
		return filled(m), nil
	case p.twin():
		p.note("work array partly written")
		t = filled(m)
		return t, p.loops(t, func(j *expr) lineOp {
			return lineOp{lines: []line{column(m, j)}, value: func([]cursor, *variable) *expr { return toExpr(5) }}
		})
	}
	return &table{matrix: m}, nil
}

// loops makes a nest that covers the given part of a table.
func (p *pipeline) loops(part *table, op func(j *expr) lineOp) []*stmt {
	spelled := func(j *expr) []*stmt {
		op := op(j)
		op.first, op.last = toExpr(p.origin+part.low[0]), add(p.lasts[0], part.high[0])
		return p.spell(op, 12)
	}
	if len(p.lasts) == 1 {
		return spelled(p.column)
	}
	return p.over(p.origin+part.low[1], add(p.lasts[1], part.high[1]), func(j *variable) []*stmt {
		return spelled(j.at())
	})
}

// A tap is a table that a stage reads, with the shift in each dimension.
type tap struct {
	*table
	shift [2]int
}

// taps picks what a stage reads, and returns the part of a table for which all of that has values.
func (p *pipeline) taps(target *table) (taps []tap, part *table) {
	latest := p.tables[len(p.tables)-1]
	sources := []*table{latest, pick(p.Rand, latest, pick(p.Rand, p.tables...))}
	if target.isFilled && p.chance(25) {
		sources = append(sources, target)
	}
	part = &table{matrix: target.matrix}
	for _, source := range sources {
		t := tap{table: source}
		for d := range p.lasts {
			t.shift[d] = pick(p.Rand, 0, 0, 0, 0, 0, 0, -1, -1, 1, 1, 2, -2)
			part.low[d] = max(part.low[d], source.low[d]-t.shift[d])
			part.high[d] = min(part.high[d], source.high[d]-t.shift[d])
		}
		taps = append(taps, t)
	}
	if d := p.IntN(len(p.lasts)); p.chance(20) {
		part.low[d] += p.IntN(2)
		part.high[d] -= p.IntN(2)
	}
	return taps, part
}

// stage makes a nest that sets a table from earlier ones. A twin reads one of them transposed.
func (p *pipeline) stage(target *table) []*stmt {
	taps, part := p.taps(target)
	nest := p.perhapsOutlined(8, func() []*stmt {
		return p.loops(part, func(j *expr) lineOp {
			lines := []line{column(target.matrix, j)}
			for _, t := range taps {
				across := len(p.lasts) == 2 && t.isFilled && p.chance(6)
				lines = append(lines, line{t.matrix, add(j, t.shift[1]), across, t.shift[0]})
			}
			return lineOp{lines: lines, factor: p.factor, value: p.combine}
		})
	})
	if !target.isFilled {
		target = part
	}
	p.tables = append(p.tables, target)
	return nest
}

func (p *pipeline) combine(x []cursor, factor *variable) *expr {
	value := add(x[1](0), p.oneOf(1, 2, 3, factor))
	for _, other := range x[2:] {
		value = p.oneOf(sub(mul(2, value), other(0)), add(abs(value), other(0)))
	}
	return value
}

// interlude is mostly nothing. Otherwise it changes what the next stage needs, from what the last one made.
func (p *pipeline) interlude() []*stmt {
	made := p.tables[len(p.tables)-1]
	switch p.IntN(24) {
	case 0:
		return sequence(p.update(p.factor, opAdd, 1))
	case 1:
		return sequence(p.sample(made, p.factor.at()))
	case 2:
		return sequence(p.sample(made, p.corner(made, toExpr(p.origin+made.low[0]))))
	case 3, 4:
		p.note("sum between stages")
		sum := p.declare("s", double, local)
		first, last := toExpr(p.origin+made.low[0]), add(p.lasts[0], made.high[0])
		total := lineOp{first: first, last: last, sum: sum, lines: []line{column(made.matrix, p.firstColumn(made))},
			value: func(x []cursor, _ *variable) *expr { return x[0](0) }}
		return sequence(p.spell(total, 12), p.set(p.factor, sum))
	}
	return nil
}

func (p *pipeline) firstColumn(t *table) *expr { return add(p.column, t.low[1]) }

func (p *pipeline) corner(t *table, i *expr) *expr { return t.at(i, p.firstColumn(t)) }

// sample copies the last element of a table's first column, if it has one, as a periodic boundary does.
func (p *pipeline) sample(t *table, to *expr) *stmt {
	last := add(p.lasts[0], t.high[0])
	return p.when(compare(opGreaterEqual, last, p.origin+t.low[0]), p.set(to, p.corner(t, last)))
}
