package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file treats a table of row pointers as the matrix that it stands for, and
// describes the run-time check that makes it one.

// RowCheck lists the regions that must not overlap.
type RowCheck struct {
	// Test, if not nil, must hold before any table is read.
	Test ir.Expr
	// Written tables must each have rows that ascend without overlap.
	Written []*Rows
	// Apart pairs one of Written with rows that must not meet any of its own.
	Apart [][2]*Rows
	// Frees is a dependence that the check rules out.
	Frees *Dependence
}

// Rows is the bytes that a loop may touch through one table, or one plain pointer.
type Rows struct {
	// Table is nil for a plain pointer; otherwise its entries from First to Last count.
	Table, First, Last ir.Expr
	// Span returns the address of the first byte of a row and of the byte after it.
	Span func(row ir.Expr) (start, end ir.Expr)
}

func isMatrix(group []*access) bool {
	base := group[0].base()
	return base != nil && ir.Is[rowsOf](base.Tag)
}

// rowOf returns the table and the row that an access goes through, if it does.
func (p *prover) rowOf(a *access) (table *sym.Atom, row sym.Poly) {
	base := a.origin.Atom()
	if base == nil || !ir.Is[loaded](base.Tag) || len(a.dims) != 1 || !a.dims[0].stride.Is(a.size) {
		return nil, row
	}
	table = baseOf(base.Args[0])
	if table == nil || p.counted.Atom(table) {
		return nil, row
	}
	row, whole := base.Args[0].Sub(table.Poly()).DivExact(base.Tag.(loaded).kind.size)
	if !whole {
		return nil, row
	}
	return table, row
}

// asMatrices returns some of the loop's accesses, with those through a table whose row changes given two subscripts.
func (p *prover) asMatrices(accesses []*access) []*access {
	var tables []*sym.Atom
	for _, a := range p.accesses {
		if table, row := p.rowOf(a); table != nil && row.Any(p.counted) {
			tables = append(tables, table)
		}
	}
	accesses = slices.Clone(accesses)
	for i, a := range accesses {
		if table, row := p.rowOf(a); table != nil && slices.Contains(tables, p.known.Atom(table).Atom()) {
			c, length := *a, p.table.Symbol(operation{name: "row length"}).Poly()
			c.origin = p.table.Symbol(rowsOf{table}).Poly()
			column := dimension{sub: a.dims[0].sub, stride: a.dims[0].stride, extent: length, bounded: true}
			c.dims = []dimension{column, {sub: row, stride: length}}
			accesses[i] = &c
		}
	}
	return accesses
}

// separateRows adds the check that the matrices assumed, or else a dependence.
func (l *Loop) separateRows(groups [][]*access) {
	p := l.p
	check, described, ok := &RowCheck{}, map[*access]*Rows{}, len(l.Carried) == 0
	nonEmpty := sym.True
	describe := func(group []*access) *Rows {
		if described[group[0]] == nil && ok {
			described[group[0]] = p.describeRows(group, &nonEmpty)
			ok = described[group[0]] != nil
		}
		return described[group[0]]
	}
	for i, matrix := range groups {
		if !isMatrix(matrix) {
			continue
		}
		store := slices.IndexFunc(matrix, func(a *access) bool { return a.write })
		if store >= 0 && p.separateBase(matrix[store]) == nil {
			check.Written = append(check.Written, describe(matrix))
			check.Frees = p.newDependence(matrix[store], matrix[0], sym.True)
		}
		for j, other := range groups {
			write, read := p.conflict(matrix, other)
			if j == i || write == nil || isMatrix(other) && (!isWritten(matrix) || isWritten(other) && j < i) {
				continue
			}
			check.Apart = append(check.Apart, [2]*Rows{describe(matrix), describe(other)})
			check.Frees = p.newDependence(write, read, sym.True)
		}
	}
	if check.Frees == nil {
		return
	}
	check.Frees.Aliased = true
	if nonEmpty != sym.True {
		check.Test = p.exprBuilder().writeCond(nonEmpty)
	}
	l.Rows = check
	if !ok || len(check.Apart) > maxOverlapTests || nonEmpty != sym.True && check.Test == nil {
		l.Carried = append(l.Carried, check.Frees)
	}
}

// describeRows returns nil unless every entry of the table in the range is one that
// the loop reads too, given nonEmpty, which it adds to.
func (p *prover) describeRows(group []*access, nonEmpty **sym.Cond) *Rows {
	if !isMatrix(group) {
		start, end := p.region(group)
		if start == nil {
			return nil
		}
		return &Rows{Span: func(ir.Expr) (ir.Expr, ir.Expr) { return start, end }}
	}
	names := p.exprBuilder()
	rows, okRows := p.rowsOfSure(group, nonEmpty)
	if !okRows {
		rows, okRows = p.rowsAtCorners(group, nonEmpty)
	}
	columnOf := func(a *access) (span, bool) { return span{a.dims[0].sub, a.dims[0].sub}, a.size == group[0].size }
	columns, okColumns := p.hull(group, columnOf)
	table := p.tableExpr(group[0].base().Tag.(rowsOf).table)
	if !okRows || !okColumns || table == nil {
		return nil
	}
	if row := table.Type().Elem; row.Kind != ir.Pointer || row.Elem.Size != group[0].size {
		return nil
	}
	from, to := names.write(columns.lo), names.write(columns.hi.Plus(1))
	result := &Rows{Table: table, First: names.write(rows.lo), Last: names.write(rows.hi)}
	if from == nil || to == nil || result.First == nil || result.Last == nil {
		return nil
	}
	result.Span = func(row ir.Expr) (start, end ir.Expr) {
		pointer := &ir.Index{Typed: ir.Typed{T: table.Type().Elem}, Base: table, Subs: []ir.Expr{row}}
		start = pointer
		if !columns.lo.Is(0) {
			start = ir.NewBinary(ir.Add, pointer, from)
		}
		return ir.NewConvert(start, AddressType), ir.NewConvert(ir.NewBinary(ir.Add, pointer, to), AddressType)
	}
	return result
}

// rowsOfSure returns the rows of the accesses that always happen, if those take in all the others.
func (p *prover) rowsOfSure(group []*access, nonEmpty **sym.Cond) (rows span, ok bool) {
	needed := *nonEmpty
	var sure, others []*access
	for _, a := range group {
		if p.isSure(a, &needed) {
			sure = append(sure, a)
		} else {
			others = append(others, a)
		}
	}
	rows, ok = p.linearHull(sure, lastSubscript)
	if !ok || !p.stayWithin(others, rows, needed) {
		return rows, false
	}
	*nonEmpty = needed
	return rows, true
}

func (p *prover) stayWithin(group []*access, rows span, given *sym.Cond) bool {
	t := p.table
	return !slices.ContainsFunc(group, func(a *access) bool {
		return !p.proves(t.And(p.inRange, a.guard, given), t.Between(rows.lo, a.dims[1].sub, rows.hi))
	})
}

// rowsAtCorners returns the rows of a group in a triangular nest, whose inner loops do not always run.
// Each end must be the row of some access in a first or a last iteration, under a test that big sizes pass.
func (p *prover) rowsAtCorners(group []*access, nonEmpty **sym.Cond) (rows span, ok bool) {
	t := p.table
	var reached []corner
	for _, a := range group {
		isBig := t.And(*nonEmpty, p.inRange, a.guard)
		for _, f := range p.loopsAround(a) {
			isBig = t.And(isBig, t.GE(f.counter.Poly(), sym.Int(longTrips)))
		}
		for _, c := range p.cornersReached(a) {
			test := p.exprBuilder().writeCond(c.needed)
			if test != nil && !ir.MayFault(test) && p.possible(t.And(isBig, c.needed)) {
				reached = append(reached, c)
			}
		}
	}
	lo := slices.IndexFunc(reached, func(c corner) bool { return p.areBeyond(group, c, 1) })
	hi := slices.IndexFunc(reached, func(c corner) bool { return p.areBeyond(group, c, -1) })
	if lo < 0 || hi < 0 {
		return rows, false
	}
	*nonEmpty = p.dropImplied(t.And(*nonEmpty, reached[lo].needed, reached[hi].needed), sym.True)
	return span{reached[lo].value, reached[hi].value}, true
}

// areBeyond reports whether no row of a group is below a corner's, or for a direction of -1 above it.
func (p *prover) areBeyond(group []*access, c corner, direction int64) bool {
	t := p.table
	return !slices.ContainsFunc(group, func(a *access) bool {
		distance := a.dims[1].sub.Sub(c.value).Scale(direction)
		return !p.proves(t.And(p.inRange, a.guard, c.needed), t.GE(distance, sym.Int(0)))
	})
}

// cornersReached returns the rows of an access in the first and the last iterations of its loops, and when it has them.
func (p *prover) cornersReached(a *access) []corner {
	t := p.table
	corners := []corner{{a.dims[1].sub, t.And(p.inRange, a.guard)}}
	for _, f := range p.loopsAround(a) {
		if !f.counted || len(corners) > 2*maxCorners {
			return nil
		}
		var both []corner
		for _, counter := range []sym.Poly{sym.Int(0), f.last} {
			at := t.Replacing(map[*sym.Atom]sym.Poly{f.counter: counter})
			for _, c := range corners {
				both = append(both, corner{at.Poly(c.value), t.And(at.Cond(c.needed), t.GE(f.last, sym.Int(0)))})
			}
		}
		corners = both
	}
	return slices.DeleteFunc(corners, func(c corner) bool { return c.value.Any(p.counted) || c.needed.Any(p.counted) })
}

func (p *prover) tableExpr(table *sym.Atom) ir.Expr {
	if word := p.exprBuilder().exprOf[table]; word != nil {
		return word
	}
	if o := objectAt(table); o != nil && o.ValueType().Kind == ir.Array && p.exprBuilder().visible[o.Vars[0]] {
		return ir.NewRef(o.Vars[0])
	}
	return nil
}

// isSure reports whether an access happens for every value of its counters, and
// each loop around it runs. Where that takes a test, it adds it to nonEmpty.
func (p *prover) isSure(a *access, nonEmpty **sym.Cond) bool {
	t, ranges, needed := p.table, p.inRange, *nonEmpty
	var loops []*frame
	for f := a.frame; f != nil; f = f.outer {
		loops = append(loops, f)
	}
	for _, f := range slices.Backward(loops) {
		runs := t.GE(f.last, sym.Int(0))
		if !f.counted || f.last.Any(p.counted) && !p.proves(ranges, runs) {
			return false
		}
		if !f.last.Any(p.counted) && !p.proves(p.atIteration(sym.Int(0)), runs) {
			needed = t.And(needed, runs)
		}
		ranges = t.And(ranges, f.inRange)
	}
	if !ranges.Includes(a.guard) {
		return false
	}
	*nonEmpty = needed
	return true
}
