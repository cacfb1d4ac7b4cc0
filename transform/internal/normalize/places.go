package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// LoadPlaces keeps in scalars the sizes and the pointers that the nest finds at fixed places in memory
// (Cooper and Lu, "Register promotion in C programs", 1997). A guard can then name them.
//
//	for (i = 0; i < n; i++)                    if (n >= 1) { m_data = m->data; m_cols = m->cols; }
//	    m->data[i*m->cols] = 0;        =>      for (i = 0; i < n; i++)
//	                                               m_data[i*m_cols] = 0;
func LoadPlaces(f *Form) bool {
	wanted := f.placingLoads()
	if len(wanted) == 0 || f.traced() == nil {
		return false
	}
	places := f.trace.FixedPlaces(func(e ir.Expr) bool { return slices.Contains(wanted, e) })
	scalars := make([]*ir.Var, len(places))
	rewritten, ok := respelledAll([]ir.Stmt{f.Loop}, func(e ir.Expr) ir.Expr {
		for i, place := range places {
			if !ir.Same(e, place.Expr) {
				continue
			}
			if scalars[i] == nil {
				scalars[i] = ir.NewTemporary(nameForPlace(place.Expr), place.Expr.Type().Unqualified())
				if !place.Written {
					scalars[i].CopyOf = place.Expr
				}
			}
			return ir.NewRef(scalars[i])
		}
		return nil
	})
	if !ok || rewritten[0] == f.Loop {
		return false
	}
	for i, place := range places {
		if scalars[i] == nil {
			continue
		}
		start := place.Expr
		if !isLiveBefore(ir.BodyOf(rewritten[0]), scalars[i], func(*ir.Var) bool { return true }) {
			start = ir.NewInt(0, ir.Int32) // each iteration sets the place first, so it may have no value yet
		}
		f.load(scalars[i], start, place.Exists)
		if place.Written {
			f.stores = append(f.stores, &ir.Assign{Target: place.Expr, Value: ir.NewRef(scalars[i])})
		}
	}
	return f.setLoop(rewritten[0].(*ir.Loop))
}

// SaveNarrowed gives a name to each wide size that a bound narrows, since a guard cannot reckon with the conversion.
func SaveNarrowed(f *Form) bool {
	var narrowed ir.Expr
	ir.Walk([]ir.Stmt{f.Loop}, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok && narrowed == nil {
			narrowed = f.narrowedIn(loop.Hi)
		}
		return narrowed == nil
	})
	if narrowed == nil {
		return false
	}
	scalar := ir.NewTemporary("count", narrowed.Type().Unqualified())
	rewritten, ok := respelledAll([]ir.Stmt{f.Loop}, func(e ir.Expr) ir.Expr {
		if ir.Same(e, narrowed) {
			return ir.NewRef(scalar)
		}
		return nil
	})
	if !ok {
		return false
	}
	f.load(scalar, explicit(narrowed), nil)
	return f.setLoop(rewritten[0].(*ir.Loop))
}

func (f *Form) narrowedIn(bound ir.Expr) (found ir.Expr) {
	ir.Contains(bound, func(e ir.Expr) bool {
		conversion, ok := e.(*ir.Convert)
		isOfIntegers := ok && e.Type().Kind == ir.Integer && conversion.X.Type().Kind == ir.Integer
		narrows := isOfIntegers && conversion.X.Type().Size > e.Type().Size
		if narrows && ir.Contains(e, isWideUnsigned) && f.isFlag(e) {
			found = e
		}
		return found != nil
	})
	return found
}

func isWideUnsigned(e ir.Expr) bool {
	return ir.VarOf(e) != nil && e.Type().Unsigned && e.Type().Size == 8
}

// load reads a place before the nest. Loads under one test share an IF.
func (f *Form) load(scalar *ir.Var, place, exists ir.Expr) {
	f.Locals = append(f.Locals, scalar)
	load := build.Assign(scalar, place)
	if exists == nil {
		f.Before = append(f.Before, load)
		return
	}
	f.require(exists)
	clear := ir.NewAssign(ir.NewRef(scalar), ir.NewInt(0, ir.Int32))
	last := len(f.Before) - 1
	if test, ok := ir.Only[*ir.If](f.Before[max(last, 0):]); ok && ir.Same(test.Cond, exists) {
		f.Before = append(f.Before[:last:last], clear, &ir.If{Cond: exists, Then: append(slices.Clip(test.Then), load)})
		return
	}
	f.Before = append(f.Before, clear, &ir.If{Cond: exists, Then: []ir.Stmt{load}})
}

func nameForPlace(e ir.Expr) string {
	if member, ok := e.(*ir.Member); ok {
		return ir.FirstName(member.Base) + "_" + member.Field.Name
	}
	return ir.FirstName(e) + "_val"
}

// placingLoads lists the loads that may say where other references go: members, the pointers
// of a table that is only ever indexed by constants, and integers in inner bounds or behind pointers.
func (f *Form) placingLoads() (loads []ir.Expr) {
	var tables []ir.Expr
	ir.WalkExprs([]ir.Stmt{f.Loop}, func(e ir.Expr) bool {
		if entry, ok := e.(*ir.Index); ok && e.Type().Kind == ir.Pointer && !ir.IsConstant(entry.Subs[0]) {
			tables = append(tables, entry.Base)
		}
		return true
	})
	ir.Walk([]ir.Stmt{f.Loop}, func(s ir.Stmt) bool {
		isInnerBound := ir.Is[*ir.Loop](s) && s != ir.Stmt(f.Loop)
		ir.Exprs(s, func(root ir.Expr) {
			ir.Inspect(root, func(e ir.Expr) bool {
				kind := e.Type().Kind
				isWanted := isElement(e) && (kind == ir.Integer || kind == ir.Pointer)
				if entry, ok := e.(*ir.Index); ok && isWanted {
					isRow := slices.ContainsFunc(tables, func(table ir.Expr) bool { return ir.Same(table, entry.Base) })
					isWanted = !isRow && (isInnerBound || ir.IsConstant(entry.Subs[0]))
				}
				if isWanted {
					loads = append(loads, e)
				}
				return true
			})
		})
		return true
	})
	return loads
}
