package enable

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes a nest without the loops over lanes that [Unjam] has found, and checks the result.

// side is a loop over strips around a statement, with the loop over its lanes if that stands around it too.
type side struct{ strip, lanes *ir.Loop }

func (u *unjamming) list(list []ir.Stmt, sides []side) (result []ir.Stmt) {
	for _, s := range ir.WithoutNoOps(list, nil) {
		result = append(result, u.statement(s, sides)...)
	}
	return result
}

func (u *unjamming) statement(s ir.Stmt, sides []side) []ir.Stmt {
	inside := func(body []ir.Stmt) []ir.Stmt { return u.list(body, sides) }
	switch s := s.(type) {
	case *ir.Assign:
		u.failed = u.failed || !u.storesOncePerLane(s.Target, sides)
		return u.inOneLane(s, sides)
	case *ir.Declare:
		return u.declaration(s, sides)
	case *ir.Block:
		isTile := func(v *ir.Var) bool {
			return slices.ContainsFunc(u.tiles, func(t *tile) bool { return t.array == v })
		}
		u.failed = u.failed || s.Array != nil
		return build.Scoped(slices.DeleteFunc(slices.Clone(s.Locals), isTile), inside(s.Body))
	case *ir.If:
		test := ir.Rebuild(build.WithBodies(s, inside).(*ir.If))
		test.Cond = u.expr(s.Cond, sides)
		return []ir.Stmt{test}
	case *ir.Loop:
		return u.loop(s, sides)
	}
	u.failed = true
	return nil
}

func (u *unjamming) loop(loop *ir.Loop, sides []side) []ir.Stmt {
	if strip := u.stripOf[loop]; strip != nil {
		inside := slices.Clone(sides)
		i := slices.IndexFunc(inside, func(s side) bool { return s.strip == strip })
		u.failed = u.failed || inside[i].lanes != nil
		inside[i].lanes = loop
		return u.list(loop.Body, inside)
	}
	plain := ir.Rebuild(loop)
	plain.Lo, plain.Hi, plain.Step = u.expr(loop.Lo, sides), u.expr(loop.Hi, sides), u.expr(loop.Step, sides)
	for _, strip := range u.stripOf {
		if strip == loop && plain.Step != nil {
			u.failed = u.failed || u.Scope.Site(loop).LiveAfter(loop.Index)
			u.joined = append(u.joined, loop.Index)
			plain.Hi, plain.Step = u.lastLane(plain), nil
			sides = append(slices.Clip(sides), side{strip: loop})
		}
	}
	return []ir.Stmt{build.WithBody(plain, u.list(loop.Body, sides))}
}

// lastLane returns the value of the joined index in the last lane of the last strip.
func (u *unjamming) lastLane(strip *ir.Loop) ir.Expr {
	last := ir.Offset(build.IndexAt(strip, build.TripCount(strip)), -1)
	if !u.Facts.IsInvariant(last) {
		return last
	}
	hasNone := ir.Join(ir.AndThen, ir.NewBinary(ir.Lt, last, strip.Lo), ir.NewBinary(ir.Lt, strip.Hi, strip.Lo))
	if u.trace.Root.Proves(nil, ir.Join(ir.OrElse, ir.NewBinary(ir.Eq, last, strip.Hi), hasNone)) {
		return strip.Hi
	}
	return last
}

// storesOncePerLane reports whether each lane may make a store for itself. Any may repeat what is done to a scalar.
func (u *unjamming) storesOncePerLane(target ir.Expr, sides []side) bool {
	t := u.tileOf(target)
	return ir.VarOf(target) != nil || !slices.ContainsFunc(sides, func(s side) bool {
		needsLanes := t == nil || slices.Contains(t.strips, s.strip)
		return needsLanes != (s.lanes != nil)
	})
}

// declaration drops that of a tile, but for the zeros that it may start with.
func (u *unjamming) declaration(s *ir.Declare, sides []side) []ir.Stmt {
	i := slices.IndexFunc(u.tiles, func(t *tile) bool { return slices.Contains(s.Vars, t.array) })
	if i < 0 {
		return u.inOneLane(s, sides)
	}
	t := u.tiles[i]
	u.failed = u.failed || len(s.Vars) > 1
	if len(s.Inits) == 0 || s.Inits[0] == nil {
		return nil
	}
	isInLanes := func(s side) bool { return s.lanes != nil }
	u.failed = u.failed || !isZero(s.Inits[0]) || slices.ContainsFunc(sides, isInLanes)
	return []ir.Stmt{build.Assign(t.scalar, build.Constant(0, t.scalar.Type))}
}

func isZero(init ir.Expr) bool {
	switch e := ir.Bare(init).(type) {
	case *ir.Aggregate:
		return !slices.ContainsFunc(e.Items, func(item ir.Expr) bool { return !isZero(item) })
	case *ir.Convert:
		return isZero(e.X)
	case *ir.RealConst:
		return strings.Trim(e.Digits, "0.") == ""
	}
	value, isLiteral := ir.Literal(init)
	return isLiteral && value == 0
}

// inOneLane returns a simple statement as it is in the first lane of its strips, which now has all the values.
func (u *unjamming) inOneLane(s ir.Stmt, sides []side) []ir.Stmt {
	ir.Exprs(s, func(e ir.Expr) { u.check(e, sides) })
	code, ok := ir.Rewrite([]ir.Stmt{s}, u.replacer(sides))
	u.failed = u.failed || !ok
	return code
}

// expr is inOneLane for an expression, which may be nil.
func (u *unjamming) expr(e ir.Expr, sides []side) ir.Expr {
	if e == nil {
		return nil
	}
	u.check(e, sides)
	rewritten, ok := ir.RewriteExpr(e, u.replacer(sides))
	u.failed = u.failed || !ok
	return rewritten
}

// check fails unless e depends on each strip and its lane only by their sum.
func (u *unjamming) check(whole ir.Expr, sides []side) {
	for _, s := range sides {
		ir.Inspect(whole, func(e ir.Expr) bool {
			v := ir.VarOf(e)
			isIndex := v != nil && (v == s.strip.Index || s.lanes != nil && v == s.lanes.Index)
			if u.tileOf(e) != nil || ir.IsConstant(e) || u.followsSum(e, s.strip, s.lanes) {
				return false
			}
			u.failed = u.failed || isIndex
			return true
		})
	}
}

func (u *unjamming) replacer(sides []side) func(ir.Expr) ir.Expr {
	firstLane := func(e ir.Expr) ir.Expr {
		i := slices.IndexFunc(sides, func(s side) bool { return s.lanes != nil && s.lanes.Index == ir.VarOf(e) })
		if i < 0 {
			return nil
		}
		return sides[i].lanes.Lo
	}
	return func(e ir.Expr) ir.Expr {
		if t := u.tileOf(e); t != nil {
			return ir.NewRef(t.scalar)
		}
		if sum, ok := e.(*ir.Binary); ok && sum.Op == ir.Add && ir.VarOf(sum.X) != nil && firstLane(sum.X) == nil {
			if lo := firstLane(sum.Y); lo != nil && isZero(lo) {
				return sum.X
			}
		}
		return firstLane(e)
	}
}

// isParallel reports whether the joined loops of the new nest carry no dependence, and requires the test for that.
func (u *unjamming) isParallel(nest *ir.Loop) bool {
	isUsed := func(t *tile) bool { return ir.CountUses(nest.Body, t.array) > 0 }
	if slices.ContainsFunc(u.tiles, isUsed) {
		return false
	}
	isFree := func(f *deps.Loop) bool {
		isScratch := func(p deps.Private) bool { return p.Var.Type.IsScalar() && p.Last == deps.Unused && !p.CopyIn }
		return !f.IsBlocked() && !f.NeedsRewriting() && !f.NeedsNewCode() && f.AllPrivate(isScratch)
	}
	whole := u.Propose(build.Scoped(u.v.Locals, []ir.Stmt{nest}), nest)
	u.v.Require(whole.Facts.Condition)
	u.v.Presume(whole.Facts.Presumed)
	return isFree(whole.Facts) && !ir.ContainsStmt(nest.Body, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Loop)
		if !ok || !slices.Contains(u.joined, loop.Index) {
			return false
		}
		site := whole.Facts.SiteInside(loop)
		if site == nil {
			site = whole.Scope.Site(loop)
		}
		inner := site.Analyze()
		u.v.Presume(inner.Presumed)
		return !isFree(inner) || inner.Condition != nil || !ir.IsConstant(inner.Presumed)
	})
}
