package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file sorts the references of a [Nest] into arrays, and gives them subscripts that can be compared one by one.

func (t *Trace) findArrays(accesses []*Access) {
	var groups [][]*Access
	for _, a := range accesses {
		a.place = t.p.asMatrices([]*access{a.place})[0]
		if a.place.base() == nil || a.place.size <= 0 || a.place.partial || a.place.punned {
			panic(beyondModel("it has a reference whose storage is not known"))
		}
		groups = addToGroup(groups, a, func(b *Access) bool {
			return t.p.known.Atom(a.place.base()).Equal(t.p.known.Atom(b.place.base()))
		})
	}
	for _, group := range groups {
		isWritten := slices.ContainsFunc(group, isWrite)
		var shapes [][]*Access
		for _, a := range group {
			shapes = addToGroup(shapes, a, func(b *Access) bool { return haveOneShape(a, b) })
		}
		// Each shape becomes an array of its own, which takes members of one struct.
		for i, shape := range shapes {
			mayOverlap := func(other []*Access) bool { return !areMembers(shape[0], other[0]) }
			if isWritten && slices.ContainsFunc(shapes[:i], mayOverlap) {
				panic(beyondModel("it reaches one array by two names"))
			}
			t.describePieces(t.pieces(shape))
		}
	}
}

func addToGroup(groups [][]*Access, a *Access, belongs func(first *Access) bool) [][]*Access {
	i := slices.IndexFunc(groups, func(group []*Access) bool { return belongs(group[0]) })
	if i < 0 {
		return append(groups, []*Access{a})
	}
	groups[i] = append(groups[i], a)
	return groups
}

func isWrite(a *Access) bool { return a.Write }

func haveOneShape(a, b *Access) bool {
	return a.Root == b.Root && a.Fields == b.Fields && sameShape(a.place.location, b.place.location)
}

// areMembers reports whether two references name different members of structs of one type.
func areMembers(a, b *Access) bool {
	return a.Root == b.Root && a.Fields != "" && b.Fields != "" && a.Fields != b.Fields
}

// subscript returns subscript k of an access, in terms of indexes.
func (a *Access) subscript(k int) placed {
	t, d := a.at.trace, a.place.dims[k]
	if extent := d.extent.Atom(); extent != nil && ir.Is[extentIn](extent.Tag) {
		// Every reference subtracts the lower bound, which need not become a parameter.
		d.sub = d.sub.Add(t.p.boundIn(lowerIn(extent.Tag.(extentIn)), extent.Args[0]))
	}
	return placed{a.at, t.inIndexes(a.at.settled(d.sub))}
}

func subscripts(accesses []*Access, k int) (subs []placed) {
	for _, a := range accesses {
		subs = append(subs, a.subscript(k))
	}
	return subs
}

func hasProduct(sub placed) bool {
	multipliesIndex := func(term sym.Term) bool { return slices.ContainsFunc(term.Atom.Factors, isIndex) }
	return slices.ContainsFunc(sub.value.Terms, multipliesIndex)
}

// pieces divides the accesses to a pool by the offsets of the matrices in it. Any other array is one piece.
func (t *Trace) pieces(accesses []*Access) (pieces [][]*Access) {
	if len(accesses[0].place.dims) != 1 || !slices.ContainsFunc(subscripts(accesses, 0), hasProduct) {
		return [][]*Access{accesses}
	}
	for _, a := range accesses {
		offset := t.poolOffset(a.subscript(0).value)
		pieces = addToGroup(pieces, a, func(b *Access) bool { return t.poolOffset(b.subscript(0).value).Equal(offset) })
	}
	return pieces
}

func (t *Trace) describePieces(pieces [][]*Access) {
	for i, piece := range pieces {
		array := &Array{Written: slices.ContainsFunc(piece, isWrite)}
		for _, other := range pieces[:i] {
			isEitherWritten := array.Written || other[0].Array.Written
			if isEitherWritten && !t.requireApart(subscripts(piece, 0), subscripts(other, 0)) {
				panic(beyondModel("the pieces of a pool may overlap"))
			}
		}
		for _, a := range piece {
			a.Array = array
		}
		for k := range piece[0].place.dims {
			t.describeDimension(piece, k, len(pieces) > 1)
		}
		for _, a := range piece {
			if origin := t.inIndexes(a.place.origin); varies(origin) {
				a.addMovingOrigin(origin)
			}
		}
	}
}

// addMovingOrigin notes that an access goes through a pointer that changes, of which nothing more is known.
func (a *Access) addMovingOrigin(origin sym.Poly) {
	if a.Array.Written {
		panic(beyondModel("it stores through a pointer that moves"))
	}
	a.Subs = append(a.Subs, a.inexact(origin))
}

// describeDimension adds the subscripts that one dimension stands for: several, if it is a flat matrix.
func (t *Trace) describeDimension(accesses []*Access, k int, isPiece bool) {
	subs := subscripts(accesses, k)
	var values []sym.Poly
	for i, sub := range subs {
		if isPiece {
			subs[i].value = sub.value.Sub(t.poolOffset(sub.value))
		}
		values = append(values, subs[i].value)
	}
	parts := make([][]sym.Poly, len(subs))
	strides, _ := t.stridesOf(values)
	for _, stride := range strides {
		within, positions := slices.Clone(subs), make([]sym.Poly, len(subs))
		for i, sub := range subs {
			positions[i], within[i].value = sub.at.split(sub.value, stride)
		}
		if accesses[0].Array.Written && !t.requireWindow(withoutRepeats(within), stride) {
			break
		}
		for i := range subs {
			parts[i] = append(parts[i], positions[i])
		}
		subs = within
	}
	for i, a := range accesses {
		for _, value := range slices.Backward(append(parts[i], subs[i].value)) {
			if form, ok := t.linear(value, false); ok {
				a.Subs = append(a.Subs, Subscript{form, true})
			} else {
				a.Subs = append(a.Subs, a.inexact(value))
			}
		}
	}
}

func withoutRepeats(values []placed) (distinct []placed) {
	for _, v := range values {
		repeats := func(other placed) bool { return other.value.Equal(v.value) && other.at.reached() == v.at.reached() }
		if !slices.ContainsFunc(distinct, repeats) {
			distinct = append(distinct, v)
		}
	}
	return distinct
}

// inexact returns a subscript that names the loops with which a value may change.
func (a *Access) inexact(value sym.Poly) (s Subscript) {
	usesAll := value.Any(sym.NewTest(isUnknown))
	for _, loop := range a.at.Loops() {
		s.Loops = append(s.Loops, 0)
		if usesAll || value.Any(sym.Uses(loop.index)) {
			s.Loops[len(s.Loops)-1] = 1
		}
	}
	return s
}

// Guard is what must hold before a nest for its description to be true.
type Guard struct {
	// Sizes is a test of sizes and offsets, and Apart one of addresses. Either may be nil.
	Sizes, Apart ir.Expr
	Rows         *RowCheck
}

// Guard returns nil if no test tells the nest's arrays apart.
func (n *Nest) Guard() *Guard {
	if n.guard != nil {
		return n.guard
	}
	p := n.trace.p
	attempt(func() {
		if apart := p.separation(p.site.stmt.(*ir.Loop)); apart != nil {
			n.guard = &Guard{n.sizes, apart.Test, apart.Rows}
		}
	})
	return n.guard
}
