package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// RivalStrides returns two variables that the nest leaves alone, and by which a store and another
// reference step from row to row of one array. Otherwise both are nil.
func (t *Trace) RivalStrides() (first, second *ir.Var) {
	attempt(func() {
		all := t.stable.all(t.Root.accesses)
		for _, store := range all {
			if !store.write || t.strideOf(store) == nil {
				continue
			}
			isRival := func(a *access) bool {
				return a.base() == store.base() && t.strideOf(a) != nil && t.strideOf(a) != t.strideOf(store)
			}
			if i := slices.IndexFunc(all, isRival); i >= 0 {
				first, second = t.strideOf(store), t.strideOf(all[i])
				return
			}
		}
	})
	return first, second
}

// strideOf returns the one variable by which an address multiplies counters, or nil.
func (t *Trace) strideOf(a *access) *ir.Var {
	var sizes []*sym.Atom
	for _, term := range a.address(t.p.table).Terms {
		if slices.ContainsFunc(term.Atom.Factors, mayVary) {
			sizes = ir.AppendNew(sizes, slices.DeleteFunc(slices.Clone(term.Atom.Factors), mayVary)...)
		}
	}
	if len(sizes) != 1 || a.base() == nil {
		return nil
	}
	name := t.p.writeLasting(sizes[0].Poly())
	if v := ir.VarOf(name); v != nil && v.Storage != nil {
		return v
	}
	return nil
}
