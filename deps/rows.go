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
	return base != nil && is[rowsOf](base.Tag)
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// rowOf returns the table and the row that an access goes through, if it does.
func (p *prover) rowOf(a *access) (table *sym.Atom, row sym.Poly) {
	base := a.origin.Atom()
	if base == nil || !is[loaded](base.Tag) || len(a.dims) != 1 || !a.dims[0].stride.Is(a.size) {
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
			c.dims = []dimension{{sub: a.dims[0].sub, stride: a.dims[0].stride, extent: length, bounded: true}, {sub: row, stride: length}}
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
		if j := slices.IndexFunc(matrix, func(a *access) bool { return a.write }); j >= 0 && p.separateBase(matrix[j]) == nil {
			check.Written, check.Frees = append(check.Written, describe(matrix)), p.newDependence(matrix[j], matrix[0], sym.True)
		}
		for j, other := range groups {
			write, read := p.conflict(matrix, other)
			if j == i || write == nil || isMatrix(other) && (!isWritten(matrix) || isWritten(other) && j < i) {
				continue
			}
			check.Apart, check.Frees = append(check.Apart, [2]*Rows{describe(matrix), describe(other)}), p.newDependence(write, read, sym.True)
		}
	}
	if check.Frees == nil {
		return
	}
	check.Frees.Aliased = true
	if nonEmpty != sym.True {
		check.Test = p.exprBuilder().writeCond(nonEmpty)
	}
	if l.Rows = check; !ok || len(check.Apart) > maxOverlapTests || nonEmpty != sym.True && check.Test == nil {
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
	t, names := p.table, p.exprBuilder()
	sure := slices.DeleteFunc(slices.Clone(group), func(a *access) bool { return !p.isSure(a, nonEmpty) })
	rows, okRows := p.hull(sure, lastSubscript)
	columns, okColumns := p.hull(group, func(a *access) (span, bool) { return span{a.dims[0].sub, a.dims[0].sub}, a.size == group[0].size })
	table := p.tableExpr(group[0].base().Tag.(rowsOf).table)
	if !okRows || !okColumns || table == nil || table.Type().Elem.Kind != ir.Pointer || table.Type().Elem.Elem.Size != group[0].size {
		return nil
	}
	for _, a := range group {
		if !slices.Contains(sure, a) && !p.proves(t.And(p.inRange, a.guard, *nonEmpty), t.Between(rows.lo, a.dims[1].sub, rows.hi)) {
			return nil
		}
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
