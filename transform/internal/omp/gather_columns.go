package omp

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file finds the columns of a gathered loop. All of an iteration's loads move before its work and all its stores
// after it, so a load must not follow a store that may reach the same place under another spelling.

// isColumn reports whether e is a value that may differ from one iteration to the next, and is not worked out in it.
func (g *gathering) isColumn(e ir.Expr) bool {
	varies := func(x ir.Expr) bool {
		v := ir.VarOf(x)
		return v == g.Loop.Index || g.values[v] != nil && !ir.IsConstant(g.values[v])
	}
	if ir.VarOf(e) != nil {
		return varies(e)
	}
	isReference := ir.Is[*ir.Index](e) || ir.Is[*ir.Member](e) || ir.Is[*ir.Deref](e)
	if !isReference || !e.Type().IsScalar() || g.isWorkArray(ir.LeadingVar(e)) {
		return false
	}
	place, ok := ir.RewriteExpr(e, g.valueOf)
	return !ok || ir.Contains(e, varies) || g.readsOwnScalar(place) || !g.Facts.IsInvariant(place)
}

func (g *gathering) columnOf(e ir.Expr) *column {
	place := g.spelled(e)
	i := slices.IndexFunc(g.columns, func(c *column) bool { return ir.Same(c.place, place) })
	if i < 0 {
		i = len(g.columns)
		table := ir.NewTemporary(ir.FirstName(e)+"_v", build.TableOf(e.Type(), stripLength))
		g.columns = append(g.columns, &column{place: place, table: table})
		g.failed = g.failed || len(g.columns) > mostColumns || !e.Type().IsArithmetic() || isBitField(place) ||
			!g.hasFixedAddress(place)
	}
	g.columns[i].refs = ir.AppendNew(g.columns[i].refs, e)
	return g.columns[i]
}

// hasFixedAddress reports whether the subscripts and pointers that lead to a place are the same after the work.
func (g *gathering) hasFixedAddress(place ir.Expr) bool {
	isFixed := true
	ir.Operands(place, func(e ir.Expr) {
		if kind := e.Type().Kind; kind == ir.Array || kind == ir.Struct {
			isFixed = isFixed && g.hasFixedAddress(e)
		} else {
			isFixed = isFixed && !ir.HasEffects(e) && g.Facts.IsUnwritten(e)
		}
	})
	return isFixed
}

func isBitField(e ir.Expr) bool {
	member, ok := e.(*ir.Member)
	return ok && member.Field.Bits > 0
}

// load notes the columns that an expression, which may be nil, reads.
func (g *gathering) load(value ir.Expr) {
	if value == nil {
		return
	}
	ir.Inspect(value, func(e ir.Expr) bool {
		// A compiler works out a constant power in another way, and unrolling could make one.
		if power, ok := e.(*ir.Binary); ok && power.Op == ir.Pow && !ir.IsConstant(power.Y) {
			g.failed = true
		}
		if !g.isColumn(e) {
			return true
		}
		c := g.columnOf(e)
		c.isLoaded = c.isLoaded || !slices.Contains(g.stored, c)
		for _, stored := range g.stored {
			if stored != c && ir.VarOf(e) == nil {
				c.follows = ir.AppendNew(c.follows, stored)
			}
		}
		return false
	})
}

// store notes the column that an assignment writes, unless its target is scratch.
func (g *gathering) store(target ir.Expr) {
	if v := ir.VarOf(target); v != nil || g.isWorkArray(ir.LeadingVar(target)) {
		g.failed = g.failed || !target.Type().IsArithmetic() || v != nil && v.Reachable
		return
	}
	if !g.isColumn(target) {
		g.failed = true
		return
	}
	c := g.columnOf(target)
	g.stored = append(slices.DeleteFunc(g.stored, func(other *column) bool { return other == c }), c)
}

func (g *gathering) loaded() []*column {
	return slices.DeleteFunc(slices.Clone(g.columns), func(c *column) bool { return !c.isLoaded })
}

// mayMissStore reports whether a column's table could lack what the iteration has stored before it reads the column.
// That is costly to find out, so it is asked last.
func (g *gathering) mayMissStore(c *column) bool {
	return slices.ContainsFunc(c.follows, func(stored *column) bool { return g.mayMeet(stored, c) })
}

func (g *gathering) mayMeet(a, b *column) bool {
	return !lieInSiblings(a.place, b.place) && slices.ContainsFunc(a.refs, func(x ir.Expr) bool {
		return slices.ContainsFunc(b.refs, func(y ir.Expr) bool { return !g.Facts.AreInSeparateArrays(x, y) })
	})
}

// lieInSiblings reports whether two places are, or lie in, different parts of one object.
func lieInSiblings(a, b ir.Expr) bool {
	return slices.ContainsFunc(wholesOf(a), func(x ir.Expr) bool {
		return slices.ContainsFunc(wholesOf(b), func(y ir.Expr) bool { return areSiblings(x, y) })
	})
}

// wholesOf lists a place, and the arrays and records whose own storage holds it.
func wholesOf(e ir.Expr) []ir.Expr {
	parent := ir.Parent(e)
	if parent == nil || parent.Type().Kind == ir.Pointer || ir.IsPointer(e) || ir.IsAllocatable(e) {
		return []ir.Expr{e}
	}
	return append(wholesOf(parent), e)
}

// areSiblings reports whether two places are different members or elements of one object.
func areSiblings(a, b ir.Expr) bool {
	switch a := ir.Bare(a).(type) {
	case *ir.Member:
		b, ok := ir.Bare(b).(*ir.Member)
		if !ok || ir.IsPointer(a) || ir.IsPointer(b) || ir.IsAllocatable(a) || ir.IsAllocatable(b) ||
			a.Base.Type().Union {
			return false
		}
		areApart := a.Field.Offset+a.T.Size <= b.Field.Offset || b.Field.Offset+b.T.Size <= a.Field.Offset
		return areApart && a.T.Size > 0 && b.T.Size > 0 && ir.Same(a.Base, b.Base)
	case *ir.Index:
		b, ok := ir.Bare(b).(*ir.Index)
		return ok && ir.Same(a.Base, b.Base) && differInOne(a.Subs, b.Subs)
	}
	return false
}

// differInOne reports whether two lists of subscripts are the same, but for a constant that is added to one.
func differInOne(a, b []ir.Expr) bool {
	differences := 0
	areAlike := slices.EqualFunc(a, b, func(x, y ir.Expr) bool {
		xRest, xOffset := ir.SplitOffset(x)
		yRest, yOffset := ir.SplitOffset(y)
		if xOffset != yOffset {
			differences++
		}
		return xRest == nil && yRest == nil || xRest != nil && yRest != nil && ir.Same(xRest, yRest)
	})
	return areAlike && differences == 1
}
