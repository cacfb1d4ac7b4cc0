package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file treats the rows that a loop reaches through tables of pointers as the array that they stand for.
// That is right if different entries lead to different rows, which rows.go proves or has checked.
//
//	u[i][j][k]            =>       U(k, j, i)
//	layer[i].weight[j]    =>       WEIGHT(j, i)
//	body[i]->mass         =>       BODY(the place of mass, i)

// level is one table on the way to a row: its elements have a size, and the pointer is at an offset in each.
type level struct{ size, offset int64 }

// maxLevels is the most tables on the way to a row.
const maxLevels = 5

// route lists the levels from a table to its rows. The zero route is a plain table of pointers.
type route struct {
	levels [maxLevels]level
	depth  int
}

var plainTable = level{size: 8}

func (r route) all() []level {
	if r.depth == 0 {
		return []level{plainTable}
	}
	return r.levels[:r.depth]
}

func routeOf(levels []level) (r route) {
	if len(levels) > 1 || levels[0] != plainTable {
		r.depth = copy(r.levels[:], levels)
	}
	return r
}

// rowPlace says which row of a matrix a pointer is: subscripts has one for each level, the last level first.
type rowPlace struct {
	matrix     rowsOf
	subscripts []sym.Poly
}

func isMatrix(group []*access) bool {
	base := group[0].base()
	return base != nil && ir.Is[rowsOf](base.Tag)
}

// placesOf returns the ways to see a pointer as a row, from its nearest table to its farthest.
func (p *prover) placesOf(pointer *sym.Atom) (places []rowPlace) {
	var levels []level
	var subscripts []sym.Poly
	for pointer != nil && ir.Is[loaded](pointer.Tag) && len(levels) < maxLevels {
		table := baseOf(pointer.Args[0])
		if table == nil {
			break
		}
		at, subscript, ok := p.entryAt(table, pointer.Args[0].Sub(table.Poly()))
		if !ok {
			break
		}
		levels = slices.Concat([]level{at}, levels)
		subscripts = append(slices.Clip(subscripts), subscript)
		if !p.counted.Atom(table) {
			places = append(places, rowPlace{rowsOf{table, routeOf(levels)}, subscripts})
		}
		pointer = table
	}
	return places
}

// entryAt takes apart the offset of a pointer in a table.
func (p *prover) entryAt(table *sym.Atom, offset sym.Poly) (at level, subscript sym.Poly, ok bool) {
	if t := p.elementOf(table); t != nil && t.Kind == ir.Struct {
		if subscript, inside, ok := inElements(offset, t.Size); ok {
			return level{t.Size, inside}, subscript, true
		}
	}
	subscript, ok = offset.DivExact(plainTable.size)
	return plainTable, subscript, ok
}

// inElements returns the values for which offset = subscript*size + inside, with inside from 0 to size - 1.
func inElements(offset sym.Poly, size int64) (subscript sym.Poly, inside int64, ok bool) {
	if size <= 0 {
		return subscript, 0, false
	}
	inside = (offset.Const%size + size) % size
	subscript, ok = offset.Plus(-inside).DivExact(size)
	return subscript, inside, ok
}

// elementOf returns the type that a pointer is declared to point to, without any levels of array; or nil.
func (p *prover) elementOf(pointer *sym.Atom) *ir.Type {
	switch tag := pointer.Tag.(type) {
	case entry:
		return tag.ValueType().Elem.Element()
	case loaded:
		holder := baseOf(pointer.Args[0])
		if holder == nil || p.elementOf(holder) == nil {
			return nil
		}
		t := p.elementOf(holder)
		if _, inside, ok := inElements(pointer.Args[0].Sub(holder.Poly()), t.Size); ok {
			if _, held := membersTo(t, inside); held != nil {
				return held.Elem.Element()
			}
		}
	}
	if o := objectAt(pointer); o != nil {
		return o.ValueType().Element()
	}
	return nil
}

// membersTo returns the members that lead to a pointer at an offset in a type, and its type; or nil.
func membersTo(t *ir.Type, offset int64) (members []*ir.Field, pointer *ir.Type) {
	return membersOfKind(t, offset, scalarKind{kind: ir.Pointer, size: plainTable.size})
}

// membersOfKind is membersTo for a scalar of any kind.
func membersOfKind(t *ir.Type, offset int64, k scalarKind) (members []*ir.Field, found *ir.Type) {
	if kindOf(t) == k && offset == 0 {
		return nil, t
	}
	for _, field := range t.Fields {
		inside := offset - field.Offset
		if inside < 0 || inside >= field.Type.Size || field.Name == "" || field.Bits > 0 {
			continue
		}
		if members, found = membersOfKind(field.Type, inside, k); found != nil {
			return append([]*ir.Field{field}, members...), found
		}
	}
	return nil, nil
}

// selected returns a member of a struct, given the members that lead to it.
func selected(whole ir.Expr, members []*ir.Field) ir.Expr {
	for _, field := range members {
		whole = &ir.Member{Typed: ir.Typed{T: field.Type}, Base: whole, Field: field}
	}
	return whole
}

// withMatrices returns the loop's accesses, with those through a table whose row changes as elements of a matrix.
func (p *prover) withMatrices() []*access {
	places, isMoving := map[*access][]rowPlace{}, map[rowsOf]bool{}
	for _, a := range p.accesses {
		if all := p.placesOf(a.base()); len(all) > 0 {
			places[a] = all
			isMoving[all[0].matrix] = isMoving[all[0].matrix] || p.counted.Atom(a.base())
		}
	}
	if len(places) == 0 {
		return p.accesses
	}
	chosen, members := map[*access]rowPlace{}, map[rowsOf][]*access{}
	for _, a := range p.accesses {
		for _, place := range slices.Backward(places[a]) {
			if isMoving[place.matrix] {
				chosen[a] = place
				members[place.matrix] = append(members[place.matrix], a)
				break
			}
		}
	}
	units := map[rowsOf]int64{}
	for matrix, all := range members {
		units[matrix] = p.unitOf(all)
	}
	accesses := slices.Clone(p.accesses)
	for i, a := range accesses {
		if place, ok := chosen[a]; ok {
			accesses[i] = p.inMatrix(a, place, units[place.matrix])
		}
	}
	return accesses
}

// unitOf returns the size of a column: that of the accesses if they agree, or else that of a row's elements.
func (p *prover) unitOf(members []*access) int64 {
	size := members[0].size
	isOdd := func(a *access) bool {
		_, inside, ok := inElements(p.offsetInRow(a), size)
		return a.size != size || !ok || inside != 0
	}
	if !slices.ContainsFunc(members, isOdd) {
		return size
	}
	if t := p.elementOf(members[0].base()); t != nil && t.Size > 0 {
		return t.Size
	}
	return 1
}

func (p *prover) offsetInRow(a *access) sym.Poly { return a.address(p.table).Sub(a.base().Poly()) }

// inMatrix returns an access as one to an element of a matrix, whose columns are unit bytes wide.
func (p *prover) inMatrix(a *access, place rowPlace, unit int64) *access {
	c := *a
	column, inside, ok := inElements(p.offsetInRow(a), unit)
	if !ok || a.size <= 0 || inside+a.size > unit {
		// It may be anywhere in its row, and elsewhere each time.
		var counters []sym.Poly
		for _, counter := range append(a.frame.counters(), p.summary.counter) {
			counters = append(counters, counter.Poly())
		}
		column = p.fresh(ir.Int64, counters...)
	}
	c.partial = a.partial || !ok || a.size != unit || len(a.dims) != 1
	c.size = unit
	c.origin = p.table.Symbol(place.matrix).Poly()
	c.dims = p.matrixDimensions(append([]sym.Poly{column}, place.subscripts...), unit)
	return &c
}

// matrixDimensions gives subscripts extents that are never reached.
func (p *prover) matrixDimensions(subscripts []sym.Poly, unit int64) []dimension {
	length, stride := p.table.Symbol(operation{name: "row length"}).Poly(), sym.Int(unit)
	dims := make([]dimension, len(subscripts))
	for i, sub := range subscripts {
		dims[i] = dimension{sub: sub, stride: stride}
		if i < len(dims)-1 {
			dims[i].extent = length
			dims[i].bounded = true
		}
		stride = length
	}
	return dims
}

// rowOf returns the table and the row that an access goes through, if it is an element of a plain matrix.
func (p *prover) rowOf(a *access) (table *sym.Atom, row sym.Poly) {
	base := a.origin.Atom()
	if base == nil || !ir.Is[loaded](base.Tag) || len(a.dims) != 1 || !a.dims[0].stride.Is(a.size) {
		return nil, row
	}
	table = baseOf(base.Args[0])
	if table == nil || p.counted.Atom(table) {
		return nil, row
	}
	row, whole := base.Args[0].Sub(table.Poly()).DivExact(plainTable.size)
	if !whole {
		return nil, row
	}
	return table, row
}

// asMatrices is withMatrices for some accesses and for plain matrices alone, whose subscripts are those of the text.
// New loop orders need that.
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
			c := *a
			c.origin = p.table.Symbol(rowsOf{table: table}).Poly()
			c.dims = p.matrixDimensions([]sym.Poly{a.dims[0].sub, row}, a.size)
			accesses[i] = &c
		}
	}
	return accesses
}
