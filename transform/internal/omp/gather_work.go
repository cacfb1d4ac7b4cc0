package omp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/enable"
	"github.com/restructure/restructure/transform/internal/normalize"
)

// This file writes the body of a gathered loop as it runs in one lane: with its short loops unrolled, its work arrays
// in scalars, and its references on the tables.

// takeSubscript reports whether a statement gives an integer or a pointer its only value, which can stand in its place.
func (g *gathering) takeSubscript(s ir.Stmt) bool {
	v, value := ir.ScalarAssignment(s)
	if v == nil || v.Type.Kind != ir.Integer && v.Type.Kind != ir.Pointer || v.Reachable || ir.HasEffects(value) {
		return false
	}
	setsItToo := func(other ir.Stmt) bool {
		target, _ := ir.ScalarAssignment(other)
		return target == v && other != s
	}
	if ir.ContainsStmt(g.Loop.Body, setsItToo) || ir.IsIndexIn(g.Loop.Body, v) || ir.HidesName(g.Loop.Body, v) {
		return false
	}
	whole, ok := ir.RewriteExpr(value, g.valueOf)
	if !ok || !ir.IsWritable(whole) || g.readsOwnScalar(whole) || !g.Facts.IsUnwritten(whole) {
		return false
	}
	if v.Type.Kind == ir.Integer {
		whole = ir.NewConvert(whole, v.Type.Unqualified())
	}
	g.values[v] = whole
	return true
}

// valueOf returns what stands for a scalar that has a value, or for a reference through one; and otherwise nil.
func (g *gathering) valueOf(e ir.Expr) ir.Expr {
	if element := enable.Rebased(e, g.values); element != nil {
		whole, ok := ir.RewriteExpr(element, g.valueOf)
		g.failed = g.failed || !ok
		return whole
	}
	if e.Type().Kind == ir.Pointer {
		return nil // any other use of a pointer is left, and so fails
	}
	return g.values[ir.VarOf(e)]
}

// readsOwnScalar reports whether e names a variable that the body sets or declares.
func (g *gathering) readsOwnScalar(e ir.Expr) bool {
	return ir.MentionsAny(e, slices.Concat(ir.AssignedVars(g.Loop.Body), ir.LocalsOf(g.Loop.Body)))
}

// spelled returns an expression in terms of the loop's index alone.
func (g *gathering) spelled(e ir.Expr) ir.Expr {
	whole, ok := ir.RewriteExpr(e, g.valueOf)
	g.failed = g.failed || !ok || !ir.IsWritable(whole) || g.readsOwnScalar(whole)
	return whole
}

// replaced lists the variables that the arithmetic must have done without.
func (g *gathering) replaced() []*ir.Var {
	vars := []*ir.Var{g.Loop.Index}
	ir.Vars(g.Loop.Body, func(v *ir.Var) {
		if g.values[v] != nil || ir.IsIndexIn(g.Loop.Body, v) || g.isWorkArray(v) {
			vars = ir.AppendNew(vars, v)
		}
	})
	return vars
}

// isWorkArray reports whether v, which may be nil, is an array that each iteration fills for itself.
func (g *gathering) isWorkArray(v *ir.Var) bool {
	isPrivate := slices.ContainsFunc(g.Facts.Private, func(p deps.Private) bool { return p.Var == v })
	return v != nil && !v.Type.IsScalar() && (isPrivate || slices.Contains(ir.LocalsOf(g.Loop.Body), v))
}

// list returns statements as they run in a lane: unrolled, and on the tables.
func (g *gathering) list(list []ir.Stmt) (work []ir.Stmt) {
	for _, s := range ir.WithoutNoOps(list, ir.CountJumps(list)) {
		if !g.failed && !g.takeSubscript(s) {
			work = append(work, g.statement(s)...)
		}
		g.failed = g.failed || normalize.Size(work) > mostStatements
	}
	return work
}

func (g *gathering) statement(s ir.Stmt) []ir.Stmt {
	switch s := s.(type) {
	case *ir.Assign:
		g.load(s.Value)
		g.store(s.Target)
		return g.onTables(s)
	case *ir.Declare:
		return g.declaration(s)
	case *ir.Block:
		g.failed = g.failed || s.Array != nil || slices.ContainsFunc(s.Locals, isKept)
		return g.scoped(s.Locals, g.list(s.Body))
	case *ir.Loop:
		return g.unrolled(s)
	}
	g.failed = true
	return nil
}

func isKept(v *ir.Var) bool {
	return v.Storage == nil || v.Storage.Class != ir.Automatic || v.Reachable
}

// scoped declares those of some locals that the work still needs.
func (g *gathering) scoped(locals []*ir.Var, work []ir.Stmt) []ir.Stmt {
	replaced := g.replaced()
	isReplaced := func(v *ir.Var) bool { return slices.Contains(replaced, v) }
	return build.Scoped(slices.DeleteFunc(slices.Clone(locals), isReplaced), work)
}

// declaration returns one for each variable that the work still needs.
func (g *gathering) declaration(s *ir.Declare) (work []ir.Stmt) {
	for i, v := range s.Vars {
		own := &ir.Declare{Vars: []*ir.Var{v}, Inits: []ir.Expr{nil}}
		if len(s.Inits) > 0 {
			own.Inits[0] = s.Inits[i]
		}
		switch init := own.Inits[0]; {
		case slices.Contains(g.replaced(), v):
			g.failed = g.failed || init != nil
		case len(s.Vars) == 1:
			g.load(init)
			return g.onTables(s)
		default:
			g.load(init)
			work = append(work, g.onTables(own)...)
		}
	}
	return work
}

func (g *gathering) unrolled(loop *ir.Loop) (work []ir.Stmt) {
	for _, bound := range []ir.Expr{loop.Lo, loop.Hi} {
		if _, isLiteral := ir.Literal(bound); !isLiteral {
			value, _ := ir.IntValue(bound)
			g.v.Presume(build.Compare(ir.Eq, bound, value))
		}
	}
	for _, value := range rangeOf(loop) {
		g.values[loop.Index] = ir.NewInt(value, loop.Index.Type.Unqualified())
		work = append(work, g.list(loop.Body)...)
	}
	delete(g.values, loop.Index)
	return work
}

// onTables returns a statement with its references to columns and work arrays replaced.
func (g *gathering) onTables(s ir.Stmt) []ir.Stmt {
	code, ok := ir.Rewrite([]ir.Stmt{s}, func(e ir.Expr) ir.Expr {
		switch {
		case g.isColumn(e):
			return ir.NewIndex(g.columnOf(e).table, ir.NewRef(g.lane))
		case e.Type().IsScalar() && g.isWorkArray(ir.LeadingVar(e)):
			return g.scalarFor(e)
		}
		return cmp.Or(g.quotientOf(e), g.valueOf(e))
	})
	g.failed = g.failed || !ok
	return code
}

// quotientOf returns the value of an integer division that unrolling has left between numbers, of which gfortran
// would warn; and otherwise nil.
func (g *gathering) quotientOf(e ir.Expr) ir.Expr {
	division, ok := e.(*ir.Binary)
	if !ok || division.Op != ir.Div || e.Type().Kind != ir.Integer || ir.IsConstant(e) {
		return nil
	}
	isNamed := func(x ir.Expr) bool {
		_, isNumber := ir.Literal(x)
		return !isNumber && !ir.Is[*ir.Binary](ir.Bare(x))
	}
	whole, ok := ir.RewriteExpr(e, g.valueOf)
	if !ok || !ir.IsConstant(whole) {
		return nil
	}
	value, isKnown := ir.IntValue(whole)
	g.failed = g.failed || !isKnown || ir.Contains(whole, isNamed) // a name may come to have another value
	return ir.NewInt(value, e.Type())
}

// scalarFor returns the variable that stands for an element of a work array.
func (g *gathering) scalarFor(e ir.Expr) ir.Expr {
	place, _ := ir.RewriteExpr(e, g.valueOf)
	element, ok := place.(*ir.Index)
	isVariable := func(sub ir.Expr) bool {
		rest, _ := ir.SplitOffset(sub)
		return rest != nil
	}
	if !ok || ir.VarOf(element.Base) == nil || len(element.Subs) > 1 || isVariable(element.Subs[0]) {
		g.failed = true
		return e
	}
	_, at := ir.SplitOffset(element.Subs[0])
	place = ir.NewIndex(ir.VarOf(element.Base), ir.NewInt(at, ir.Int32))
	i := slices.IndexFunc(g.scratch, func(c *column) bool { return ir.Same(c.place, place) })
	if i < 0 {
		i = len(g.scratch)
		name := fmt.Sprint(ir.FirstName(place), max(at, -at))
		g.scratch = append(g.scratch, &column{place: place, table: ir.NewTemporary(name, e.Type().Unqualified())})
	}
	return ir.NewRef(g.scratch[i].table)
}

func (g *gathering) scalars() (vars []*ir.Var) {
	for _, c := range g.scratch {
		vars = append(vars, c.table)
	}
	return vars
}
