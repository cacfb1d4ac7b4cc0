package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
)

// This file takes the edges off an innermost loop whose tests and remainders only matter there.
//
//	for (x = 0; x < n; x++)                             x = 0 as it was
//	    b[x] = a[x > 0 ? x - 1 : x] + a[(x+1) % n]; =>   for (x = 1; x <= n - 2; x++) b[x] = a[x - 1] + a[x + 1];
//	                                                    x = n - 1 as it was

// maxEdge is the most iterations that are taken off one end.
const maxEdge = 4

// Interior is a loop without its edges.
type Interior struct {
	Loop *ir.Loop
	// Before and After count the iterations that it leaves out.
	Before, After int64
}

// MayHaveEdges is a quick test that [InteriorOf] is worth asking.
func MayHaveEdges(loop *ir.Loop) bool {
	step, _ := ir.LiteralStep(loop)
	return step == 1 && !ir.ContainsStmt(loop.Body, ir.IsLoop) && ir.ContainsExpr(loop.Body, isIntegerChoice)
}

// InteriorOf returns the part of a loop in which some of its choices always go one way, or nil.
func InteriorOf(n *pass.Nest) *Interior {
	if !MayHaveEdges(n.Loop) {
		return nil
	}
	trace := n.Facts.Trace()
	if trace == nil || !n.HasFixedBounds() {
		return nil
	}
	e := &edges{Nest: n, settled: map[ir.Expr]outcome{}}
	e.survey(trace.Root.Bodies[0])
	in := &Interior{Before: maxEdge, After: maxEdge}
	for _, width := range []*int64{&in.Before, &in.After} {
		*width = 0
		for *width < maxEdge && !e.allHold(in) {
			*width++
		}
	}
	if in.Before+in.After == 0 {
		return nil
	}
	body := e.list(trace.Root.Bodies[0])
	if e.failed || len(body) == 0 {
		return nil
	}
	in.Loop = build.WithBody(n.Loop, body)
	in.Loop.Lo = ir.Offset(n.Loop.Lo, in.Before)
	in.Loop.Hi = ir.Offset(n.Loop.Hi, -in.After)
	return in
}

// outcome is what an expression comes to at a point, where a condition holds. A comparison has no value: it is true
// if the condition is the comparison itself.
type outcome struct {
	at           *deps.Point
	where, value ir.Expr
}

type edges struct {
	*pass.Nest
	// settled holds the expressions that have one outcome away from the edges, and order lists them.
	settled map[ir.Expr]outcome
	order   []ir.Expr
	failed  bool
}

// isIntegerChoice reports whether e compares integer scalars, or takes their extreme or their remainder.
func isIntegerChoice(e ir.Expr) bool {
	return outcomesOf(e) != nil && !ir.Contains(e, ir.IsExpr[*ir.Index]) && !ir.HasEffects(e)
}

// outcomesOf lists the plain values that an operation on two integers may come to.
func outcomesOf(e ir.Expr) []outcome {
	var name string
	var operands []ir.Expr
	switch e := e.(type) {
	case *ir.Binary:
		operands = []ir.Expr{e.X, e.Y}
		if e.Op == ir.Rem {
			name = "mod"
		} else if e.Op.IsComparison() {
			name = "compare"
		}
	case *ir.Intrinsic:
		name, operands = e.Name, e.Args
	}
	if len(operands) != 2 {
		return nil
	}
	x, y := operands[0], operands[1]
	if x.Type().Kind != ir.Integer || !ir.SameScalar(x.Type(), y.Type()) {
		return nil
	}
	isBelowY := func(value ir.Expr) ir.Expr {
		return ir.Join(ir.AndThen, build.Compare(ir.Ge, value, 0), ir.NewBinary(ir.Lt, value, y))
	}
	switch name {
	case "compare":
		return []outcome{{where: e}, {where: ir.NewNot(e)}}
	case "min":
		return []outcome{{where: ir.NewBinary(ir.Le, x, y), value: x}, {where: ir.NewBinary(ir.Le, y, x), value: y}}
	case "max":
		return []outcome{{where: ir.NewBinary(ir.Ge, x, y), value: x}, {where: ir.NewBinary(ir.Ge, y, x), value: y}}
	case "mod":
		less := build.Minus(x, y)
		isOnceOver := ir.Join(ir.AndThen, ir.NewBinary(ir.Ge, x, y), isBelowY(less))
		return []outcome{{where: isBelowY(x), value: x}, {where: isOnceOver, value: less}}
	}
	return nil
}

// within returns the test that the index is in an interior.
func (e *edges) within(in *Interior) ir.Expr {
	index := ir.NewRef(e.Loop.Index)
	return ir.Join(ir.AndThen, ir.NewBinary(ir.Ge, index, ir.Offset(e.Loop.Lo, in.Before)),
		ir.NewBinary(ir.Le, index, ir.Offset(e.Loop.Hi, -in.After)))
}

// survey finds the expressions that the widest edges settle.
func (e *edges) survey(points []*deps.Point) {
	inside := e.within(&Interior{Before: maxEdge, After: maxEdge})
	for _, pt := range points {
		declared := ir.DeclaredBy(pt.Stmt) // which have no values yet at the point
		ir.Exprs(pt.Stmt, func(whole ir.Expr) {
			e.failed = e.failed || ir.HasEffects(whole)
			ir.Inspect(whole, func(x ir.Expr) bool {
				if !isIntegerChoice(x) || ir.MentionsAny(x, declared) || e.Facts.IsInvariant(x) {
					return true
				}
				outcomes := outcomesOf(x)
				if i := slices.IndexFunc(outcomes, func(o outcome) bool { return pt.Proves(inside, o.where) }); i >= 0 {
					e.settled[x] = outcome{pt, outcomes[i].where, outcomes[i].value}
					e.order = append(e.order, x)
				}
				return true
			})
		})
		e.survey(slices.Concat(pt.Bodies...))
	}
}

func (e *edges) allHold(in *Interior) bool {
	return !slices.ContainsFunc(e.order, func(x ir.Expr) bool {
		return !e.settled[x].at.Proves(e.within(in), e.settled[x].where)
	})
}

// list returns statements as they are in the interior.
func (e *edges) list(points []*deps.Point) (list []ir.Stmt) {
	for _, pt := range points {
		switch s := pt.Stmt.(type) {
		case *ir.If:
			list = append(list, e.branch(s, e.list(pt.Bodies[0]), e.list(pt.Bodies[1]))...)
		case *ir.Block:
			block := ir.Rebuild(s)
			block.Body = e.list(pt.Bodies[0])
			list = append(list, block)
		default:
			rewritten, ok := ir.Rewrite([]ir.Stmt{s}, e.plain)
			e.failed = e.failed || !ok
			list = append(list, rewritten...)
		}
	}
	return list
}

func (e *edges) branch(s *ir.If, then, otherwise []ir.Stmt) []ir.Stmt {
	cond, holds, isDecided := e.condition(s.Cond)
	switch {
	case isDecided && holds:
		return then
	case isDecided:
		return build.Unchained(otherwise)
	case len(then) == 1 && len(otherwise) == 1:
		v, x := ir.ScalarAssignment(then[0])
		w, y := ir.ScalarAssignment(otherwise[0])
		if v != nil && v == w && e.asOffset(cond, x, y) != nil {
			return []ir.Stmt{build.Assign(v, e.asOffset(cond, x, y))}
		}
	}
	e.failed = e.failed || len(then) == 0 || s.Origin == ir.Expanded
	rebuilt := ir.Rebuild(s)
	rebuilt.Cond, rebuilt.Then, rebuilt.Else = cond, then, otherwise
	rebuilt.Short = s.Short && len(then) == 1 && ir.IsSimple(then[0])
	return []ir.Stmt{rebuilt}
}

// condition returns what is left of a test in the interior, or else its outcome.
func (e *edges) condition(cond ir.Expr) (rest ir.Expr, holds, isDecided bool) {
	switch c := ir.Bare(cond).(type) {
	case *ir.Unary:
		if _, holds, isDecided := e.condition(c.X); c.Op == ir.Not && isDecided {
			return nil, !holds, true
		}
	case *ir.Binary:
		if o, ok := e.settled[c]; ok && c.Op.IsComparison() {
			return nil, o.where == ir.Expr(c), true
		}
		isOr := c.Op == ir.Or || c.Op == ir.OrElse
		if !isOr && c.Op != ir.And && c.Op != ir.AndThen {
			break
		}
		x, xHolds, xDecided := e.condition(c.X)
		y, yHolds, yDecided := e.condition(c.Y)
		switch {
		case xDecided && xHolds == isOr, yDecided && yHolds == isOr:
			return nil, isOr, true
		case xDecided:
			return y, yHolds, yDecided
		case yDecided:
			return x, false, false
		case x != c.X || y != c.Y:
			e.failed = e.failed || !ir.IsWritable(x) || !ir.IsWritable(y)
			return &ir.Binary{Typed: ir.Typed{T: c.T}, Op: c.Op, X: x, Y: y}, false, false
		}
	}
	return e.expr(cond), false, false
}

func (e *edges) expr(x ir.Expr) ir.Expr {
	if plain := e.plain(ir.Bare(x)); plain != nil {
		return plain
	}
	rewritten, ok := ir.RewriteExpr(x, e.plain)
	e.failed = e.failed || !ok
	return rewritten
}

// plain returns what an expression comes to in the interior, or nil if its own operator stays.
func (e *edges) plain(x ir.Expr) (plain ir.Expr) {
	if o, ok := e.settled[ir.Bare(x)]; ok && o.value != nil {
		plain = e.expr(ir.Bare(o.value))
	} else if choice, ok := ir.Bare(x).(*ir.Choice); ok {
		plain = e.chosen(choice)
	}
	if plain == nil {
		return nil
	}
	plain = outOfMacro(plain)
	e.failed = e.failed || !ir.IsWritable(plain) || !ir.SameScalar(plain.Type(), x.Type())
	return plain
}

// outOfMacro spells anew a sum of variables that was an argument of a macro such as MAX. It leaves anything else alone.
func outOfMacro(x ir.Expr) ir.Expr {
	if ir.IsWritable(x) {
		return x
	}
	switch x := ir.Bare(x).(type) {
	case *ir.Ref:
		if x.Var.Storage != nil {
			return ir.NewRef(x.Var)
		}
	case *ir.Binary:
		if x.Op == ir.Add || x.Op == ir.Sub {
			return &ir.Binary{Typed: ir.Typed{T: x.T}, Op: x.Op, X: outOfMacro(x.X), Y: outOfMacro(x.Y)}
		}
	}
	return x
}

func (e *edges) chosen(choice *ir.Choice) ir.Expr {
	cond, holds, isDecided := e.condition(choice.Cond)
	switch {
	case isDecided && holds:
		return e.expr(ir.Bare(choice.Then))
	case isDecided:
		return e.expr(ir.Bare(choice.Else))
	}
	return e.asOffset(cond, choice.Then, choice.Else)
}

// asOffset writes a choice that the loop does not change as a step from a place that it does, or returns nil.
// A compiler then sees that neighbouring iterations use neighbouring elements.
//
//	y == 0 ? c : c - nx       =>       c - (y == 0 ? 0 : nx)
func (e *edges) asOffset(cond, then, otherwise ir.Expr) ir.Expr {
	t := then.Type()
	if t.Kind != ir.Integer || !ir.IsWritable(cond) || !e.Facts.IsInvariant(cond) {
		return nil
	}
	arms := []ir.Expr{then, otherwise}
	for i, arm := range arms {
		sum, ok := ir.Bare(arm).(*ir.Binary)
		if !ok || sum.Op != ir.Add && sum.Op != ir.Sub || !ir.Same(sum.X, arms[1-i]) || !e.Facts.IsInvariant(sum.Y) {
			continue
		}
		if !ir.IsWritable(sum.X) || !ir.IsWritable(sum.Y) || ir.MayTrap(sum.Y) {
			return nil
		}
		step := &ir.Choice{Typed: ir.Typed{T: t}, Cond: cond, Then: sum.Y, Else: ir.NewInt(0, t)}
		if i == 1 {
			step.Then, step.Else = step.Else, step.Then
		}
		return &ir.Binary{Typed: ir.Typed{T: sum.T}, Op: sum.Op, X: e.expr(sum.X), Y: step}
	}
	return nil
}
