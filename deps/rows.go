package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file describes the run-time check that makes a table of row pointers the matrix that it stands for.
// The check reads only entries that the loop reads too, or that lie between two such in one table.

// RowCheck lists the regions that must not overlap.
type RowCheck struct {
	// Test, if not nil, must hold before any table is read.
	Test ir.Expr
	// Written tables must each have rows that ascend without overlap.
	Written []*Rows
	// Apart pairs rows, which ascend if they are written, with others that must not meet any of them.
	Apart [][2]*Rows
	// Frees is a dependence that the check rules out.
	Frees *Dependence
}

// Depth returns the most levels that a table of the check has.
func (c *RowCheck) Depth() (depth int) {
	for _, rows := range c.Written {
		depth = max(depth, len(rows.Entries))
	}
	for _, pair := range c.Apart {
		depth = max(depth, len(pair[0].Entries), len(pair[1].Entries))
	}
	return depth
}

// Rows is the bytes that a loop may touch through one table, or one plain pointer.
type Rows struct {
	// Entries has the range of each level's subscript, the outermost first. A plain pointer has none.
	Entries []Entries
	// Span returns the address of the first byte of a row and of the byte after it, given those subscripts.
	Span func(row ...ir.Expr) (start, end ir.Expr)
}

// Entries is a range of subscripts in a table.
type Entries struct{ First, Last ir.Expr }

// rowChecker builds a check. It has failed once it has met rows that it cannot describe.
type rowChecker struct {
	*prover
	*RowCheck
	described map[*access][]*Rows
	nonEmpty  *sym.Cond
	hasFailed bool
}

// separateRows adds the check that the matrices assumed, or else a dependence.
func (l *Loop) separateRows(groups [][]*access) {
	c := &rowChecker{prover: l.p, RowCheck: &RowCheck{}, described: map[*access][]*Rows{}, nonEmpty: sym.True}
	c.hasFailed = len(l.Carried) > 0
	for _, matrix := range groups {
		if isMatrix(matrix) && isWritten(matrix) && !l.needsNoRows(matrix) {
			c.requireAscending(matrix)
		}
	}
	for i, matrix := range groups {
		for j, other := range groups {
			if !isMatrix(matrix) || j == i || isMatrix(other) && (!isWritten(matrix) || isWritten(other) && j < i) {
				continue
			}
			if write, read := c.conflict(matrix, other); write != nil {
				c.requireApart(matrix, other)
				c.Frees = c.newDependence(write, read, sym.True)
			}
		}
	}
	if c.Frees == nil {
		return
	}
	c.Frees.Aliased = true
	if c.nonEmpty != sym.True {
		c.Test = c.exprBuilder().writeCond(c.nonEmpty)
	}
	l.Rows = c.RowCheck
	if c.hasFailed || len(c.Apart) > maxOverlapTests || c.nonEmpty != sym.True && c.Test == nil {
		l.Carried = append(l.Carried, c.Frees)
	}
}

// needsNoRows reports whether the rows of a written matrix are known not to overlap, or may overlap
// since threads only add to copies of them.
func (l *Loop) needsNoRows(matrix []*access) bool {
	store := slices.IndexFunc(matrix, (*access).isWrite)
	return l.isOnlySummed(matrix) || l.p.separateBase(matrix[store]) != nil || l.p.hasOwnRows(matrix)
}

func (l *Loop) isOnlySummed(matrix []*access) bool {
	return slices.ContainsFunc(l.Reductions, func(r Reduction) bool {
		return r.View != nil && len(where(matrix, r.View.holds)) == len(matrix)
	})
}

func (c *rowChecker) requireAscending(matrix []*access) {
	store := slices.IndexFunc(matrix, (*access).isWrite)
	c.Frees = c.newDependence(matrix[store], matrix[0], sym.True)
	parts := c.describe(matrix)
	c.hasFailed = c.hasFailed || len(parts) != 1
	c.Written = ir.AppendNew(c.Written, parts...)
}

func (c *rowChecker) requireApart(matrix, other []*access) {
	if isMatrix(other) {
		c.requireAscending(matrix) // two tables are compared in one pass
	}
	for _, rows := range c.describe(matrix) {
		for _, others := range c.describe(other) {
			c.Apart = append(c.Apart, [2]*Rows{rows, others})
		}
	}
}

// describe returns the rows of a group in parts, each of which is a box of subscripts.
func (c *rowChecker) describe(group []*access) []*Rows {
	if c.described[group[0]] != nil || c.hasFailed {
		return c.described[group[0]]
	}
	var parts []*Rows
	if !isMatrix(group) {
		parts = append(parts, c.describeRegion(group))
	}
	for _, part := range byOuterTables(group) {
		parts = append(parts, c.describeRows(part))
	}
	if c.hasFailed = slices.Contains(parts, nil); !c.hasFailed {
		c.described[group[0]] = parts
	}
	return c.described[group[0]]
}

// byOuterTables sorts the accesses to a matrix by their subscripts in all but the last table.
func byOuterTables(group []*access) (parts [][]*access) {
	if !isMatrix(group) {
		return nil
	}
	for _, a := range group {
		i := slices.IndexFunc(parts, func(part []*access) bool { return haveSameSubscripts(a, part[0], 2) })
		if i < 0 {
			i = len(parts)
			parts = append(parts, nil)
		}
		parts[i] = append(parts[i], a)
	}
	return parts
}

// haveSameSubscripts compares those of two accesses to one matrix, from a dimension on.
func haveSameSubscripts(a, b *access, from int) bool {
	return slices.EqualFunc(a.dims[from:], b.dims[from:], func(x, y dimension) bool { return x.sub.Equal(y.sub) })
}

func (c *rowChecker) describeRegion(group []*access) *Rows {
	start, end := c.region(group)
	if start == nil {
		return nil
	}
	return &Rows{Span: func(...ir.Expr) (ir.Expr, ir.Expr) { return start, end }}
}

// describeRows returns nil unless the entries in the box are safe to read.
func (c *rowChecker) describeRows(group []*access) *Rows {
	matrix, names := group[0].base().Tag.(rowsOf), c.exprBuilder()
	entries, ok := c.entriesOf(c.whereLoaded(group))
	if !ok {
		return nil
	}
	columnOf := func(a *access) (span, bool) { return span{a.dims[0].sub, a.dims[0].sub}, a.size == group[0].size }
	columns, ok := c.hull(group, columnOf)
	table := c.tableExpr(matrix.table)
	if !ok || table == nil {
		return nil
	}
	result := &Rows{}
	var firsts []ir.Expr
	for _, e := range entries {
		first, last := names.write(e.lo), names.write(e.hi)
		if first == nil || last == nil {
			return nil
		}
		result.Entries = append(result.Entries, Entries{first, last})
		firsts = append(firsts, first)
	}
	sample := rowPointer(table, matrix.route, firsts)
	if sample == nil {
		return nil
	}
	from, to := c.inRow(sample, columns.lo, group[0].size), c.inRow(sample, columns.hi.Plus(1), group[0].size)
	if from == nil || to == nil {
		return nil
	}
	result.Span = func(row ...ir.Expr) (start, end ir.Expr) {
		pointer := rowPointer(table, matrix.route, row)
		return from(pointer), to(pointer)
	}
	return result
}

// rowPointer returns the entry at some subscripts, or nil if the table's type does not fit the route.
func rowPointer(table ir.Expr, way route, subscripts []ir.Expr) ir.Expr {
	pointer := table
	for i, at := range way.all() {
		element := pointer.Type().Elem
		members, held := membersTo(element, at.offset)
		if held == nil || element.Size != at.size {
			return nil
		}
		pointer = &ir.Index{Typed: ir.Typed{T: element}, Base: pointer, Subs: subscripts[i : i+1 : i+1]}
		pointer = selected(pointer, members)
	}
	return pointer
}

// inRow returns a way to write the address of a column, given a pointer to its row that is like sample; or nil.
func (c *rowChecker) inRow(sample ir.Expr, column sym.Poly, unit int64) func(row ir.Expr) ir.Expr {
	inElements := sample.Type().Elem.Size == unit
	offset := c.exprBuilder().write(column)
	if !inElements {
		offset = c.exprBuilder().writeWide(column.Scale(unit))
	}
	if offset == nil {
		return nil
	}
	return func(row ir.Expr) ir.Expr {
		switch {
		case column.Is(0):
			return ir.NewConvert(row, AddressType)
		case inElements:
			return ir.NewConvert(ir.NewBinary(ir.Add, row, offset), AddressType)
		}
		return ir.NewBinary(ir.Add, ir.NewConvert(row, AddressType), ir.NewConvert(offset, AddressType))
	}
}

// whereLoaded returns the accesses to a matrix, each under the weakest condition that is known to load its row pointer.
// That load may stand outside a test on data, and both arms of a test may use one row.
func (c *rowChecker) whereLoaded(group []*access) []*access {
	t, matrix := c.table, group[0].base().Tag.(rowsOf)
	loads := make([]*access, len(group))
	for i, a := range group {
		load := *a
		for _, other := range group {
			if other.frame == a.frame && haveSameSubscripts(a, other, 1) {
				load.guard = t.Or(load.guard, other.guard)
			}
		}
		for _, other := range c.accesses {
			if load.guard.Includes(other.guard) && c.loadsRow(other, rowPlace{matrix, rowSubscripts(a)}) {
				load.guard = other.guard
				load.frame = other.frame
			}
		}
		loads[i] = &load
	}
	return loads
}

func rowSubscripts(a *access) (subscripts []sym.Poly) {
	for _, d := range a.dims[1:] {
		subscripts = append(subscripts, d.sub)
	}
	return subscripts
}

// loadsRow reports whether an access reads the pointer to a row.
func (p *prover) loadsRow(a *access, row rowPlace) bool {
	if a.write || !a.isExact() || a.t.Kind != ir.Pointer {
		return false
	}
	return slices.ContainsFunc(p.placesOf(p.valueReadBy(a)), func(place rowPlace) bool {
		return place.matrix == row.matrix && slices.EqualFunc(place.subscripts, row.subscripts, sym.Poly.Equal)
	})
}

// entriesOf returns the range of each level's subscript, the outermost first, for accesses that differ in the last.
func (c *rowChecker) entriesOf(group []*access) (entries []span, ok bool) {
	rows, ok := c.rowsOfSure(group, &c.nonEmpty)
	isDeep := len(group[0].dims) > 2
	if !ok && !isDeep {
		rows, ok = c.rowsAtCorners(group, &c.nonEmpty)
	}
	if !ok || isDeep && slices.ContainsFunc(group, func(a *access) bool { return !c.fillsBox(a) }) {
		return nil, false
	}
	for _, d := range slices.Backward(group[0].dims[2:]) {
		outer, ok := c.linearHull(group, func(*access) (span, bool) { return span{d.sub, d.sub}, true })
		if !ok {
			return nil, false
		}
		entries = append(entries, outer)
	}
	return append(entries, rows), true
}

// fillsBox reports whether each level's subscript is fixed, or steps by one with a loop of its own and of one length.
func (p *prover) fillsBox(a *access) bool {
	loops := p.loopsAround(a)
	for _, sub := range rowSubscripts(a) {
		i := slices.IndexFunc(loops, func(f *frame) bool { return sub.Any(sym.Uses(f.counter)) })
		if i < 0 && !sub.Any(p.counted) {
			continue
		} else if i < 0 {
			return false
		}
		step, rest := p.table.Split(sub, loops[i].counter)
		if !step.Is(1) && !step.Is(-1) || rest.Any(p.counted) || loops[i].last.Any(p.counted) {
			return false
		}
		loops = slices.Delete(loops, i, i+1)
	}
	return true
}

func rowSubscript(a *access) (span, bool) { return span{a.dims[1].sub, a.dims[1].sub}, true }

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
	rows, ok = p.linearHull(sure, rowSubscript)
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
