package pass

import (
	"slices"
	"strconv"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file breaks a long guard into short statements, and gives names to its long parts.
//
//	IF (N .GE. 100 .AND.                             OK = N .GE. 100
//	   (LOC(A) + 8*N*M .LE. LOC(B) .OR.              IF (OK) THEN
//	    LOC(B) + 8*M .LE. LOC(A)) .AND.        =>       A_END = LOC(A) + 8*N*M
//	   (LOC(A) + 8*N*M .LE. LOC(C) .OR. ...             OK = (A_END .LE. LOC(B) .OR. ...
//
// A test may protect those after it, so nothing is evaluated before the tests that stood in front of it have held.
// Tests of overlap protect nothing, and so those that are neighbours share their parts.

const (
	// narrowTest is the most characters in one statement of a guard, which then takes about five lines of fixed form.
	// wideTest is the same for free form and C.
	narrowTest, wideTest = 180, 260
	// longAddress is the length from which an address gets a name, and shortAddress that if it is used again.
	longAddress, shortAddress = 40, 14
)

// guardParts writes one guard.
type guardParts struct {
	*Nest
	ok    *ir.Var
	names []*ir.Var
}

// SetFlag returns short statements that set a flag to whether all of some tests hold.
func (n *Nest) SetFlag(ok *ir.Var, tests []ir.Expr) []ir.Stmt {
	g := &guardParts{Nest: n, ok: ok}
	code := g.chain(ir.AndThen, g.chunks(ir.AndThen, tests))
	return build.Scoped(g.names, code)
}

// hasLong reports whether a guard needs parts, and can have them.
func (n *Nest) hasLong(stages []ir.Expr) bool {
	isLong := func(stage ir.Expr) bool { return !n.fits(stage) }
	canDeclare := n.File.Language != ir.Fortran || n.Routine.CanDeclare
	return canDeclare && slices.ContainsFunc(stages, isLong)
}

// fits reports whether an expression is short enough for one statement, and draws no warning.
func (n *Nest) fits(e ir.Expr) bool {
	if maySkipLoc(e) {
		return false
	}
	if n.File.Language == ir.Fortran && !n.File.FreeForm {
		return n.lengthOf(e) <= narrowTest
	}
	return n.lengthOf(e) <= wideTest
}

// maySkipLoc reports whether LOC stands on the right of .AND. or .OR., where gfortran warns of an impure function.
func maySkipLoc(test ir.Expr) bool {
	return ir.Contains(test, func(e ir.Expr) bool {
		both, ok := e.(*ir.Binary)
		return ok && ir.And <= both.Op && both.Op <= ir.OrElse && ir.Contains(both.Y, isLoc)
	})
}

// lengthOf estimates the characters that an expression takes.
func (n *Nest) lengthOf(e ir.Expr) (length int) {
	if e.At().HasText() {
		return len(e.At().Span.Text())
	}
	ir.Operands(e, func(operand ir.Expr) { length += n.lengthOf(operand) })
	switch e := e.(type) {
	case *ir.Ref:
		return len(e.Var.Name)
	case *ir.IntConst:
		return len(strconv.FormatInt(e.Value, 10))
	case *ir.Member:
		return length + len(e.Field.Name) + len("->")
	case *ir.Binary:
		if e.T == ir.Bool {
			return length + len(" .AND. ")
		}
		return length + len(" + ")
	case *ir.Convert:
		if e.Implicit {
			return length
		}
		return length + len("INT(, 8)")
	case *ir.Intrinsic:
		// Without the function, an extremum is a choice that spells each operand twice.
		if (e.Name == "min" || e.Name == "max") && (n.File.Language == ir.C || n.Routine.Hidden[e.Name]) {
			length *= 2 * (len(e.Args) - 1)
		}
		return length + len(e.Name) + 2*len(e.Args)
	}
	return length + len("LOC()")
}

// stages returns code that sets the flag to whether all of some tests hold.
func (g *guardParts) stages(stages []ir.Expr) []ir.Stmt {
	var steps [][]ir.Stmt
	var overlaps, others []ir.Expr
	flush := func() {
		steps = append(steps, g.chunks(ir.AndThen, others)...)
		others = nil
	}
	flushOverlaps := func() {
		if len(overlaps) > 0 {
			flush()
			steps = append(steps, g.overlapSteps(overlaps)...)
		}
		overlaps = nil
	}
	for _, stage := range stages {
		for _, test := range ir.Conjuncts(stage) {
			if isOverlapTest(test) {
				overlaps = append(overlaps, test)
				continue
			}
			flushOverlaps()
			others = append(others, test)
		}
		flush()
	}
	flushOverlaps()
	// A second reading finds the start of a guard by its flag.
	if first, _ := ir.ScalarAssignment(steps[0][0]); first != g.ok {
		steps = slices.Insert(steps, 0, []ir.Stmt{build.Flag(g.ok, true)})
	}
	return g.chain(ir.AndThen, steps)
}

// chain runs steps, each of which sets the flag, until one decides a conjunction or a disjunction.
func (g *guardParts) chain(op ir.Op, steps [][]ir.Stmt) []ir.Stmt {
	code, isOpen := steps[0], ir.NewRef(g.ok)
	if op == ir.OrElse {
		isOpen = ir.NewNot(isOpen)
	}
	for _, step := range steps[1:] {
		code = append(code, build.When(isOpen, step)...)
	}
	return code
}

// chunks joins neighbouring tests as far as a statement holds them, and returns a step for each statement.
func (g *guardParts) chunks(op ir.Op, tests []ir.Expr) (steps [][]ir.Stmt) {
	var joined []ir.Expr
	for _, test := range tests {
		if last := len(joined) - 1; last >= 0 && g.fits(ir.Join(op, joined[last], test)) {
			joined[last] = ir.Join(op, joined[last], test)
		} else {
			joined = append(joined, test)
		}
	}
	for _, test := range joined {
		steps = append(steps, g.evaluate(test))
	}
	return steps
}

// evaluate returns code that sets the flag to a test.
func (g *guardParts) evaluate(test ir.Expr) (code []ir.Stmt) {
	if !g.fits(test) {
		if both, ok := test.(*ir.Binary); ok && isNew(both) && (both.Op == ir.AndThen || both.Op == ir.OrElse) {
			return g.chain(both.Op, g.chunks(both.Op, termsOf(both.Op, both)))
		}
		code, test = g.shortened(test)
	}
	return append(code, build.Assign(g.ok, test))
}

// termsOf takes a conjunction or a disjunction apart.
func termsOf(op ir.Op, e ir.Expr) []ir.Expr {
	if both, ok := e.(*ir.Binary); ok && both.Op == op && isNew(both) {
		return append(termsOf(op, both.X), termsOf(op, both.Y)...)
	}
	return []ir.Expr{e}
}

// isNew reports whether a node has no text of its own, which might be a macro's.
func isNew(e ir.Expr) bool { return e.At().Span.Source == nil }

// shortened names the longest parts of an expression until the rest is short, and returns the code that sets them.
func (g *guardParts) shortened(e ir.Expr) (code []ir.Stmt, rest ir.Expr) {
	for !g.fits(e) {
		part := g.longestPart(e)
		if part == nil || g.lengthOf(part) <= shortAddress {
			break
		}
		name := g.name("part", part)
		code = append(code, build.Assign(name, part))
		e = replaced(e, part, name)
	}
	return code, e
}

// longestPart returns the longest integer that fits a statement, of those that e is sure to evaluate; or nil.
func (g *guardParts) longestPart(e ir.Expr) (longest ir.Expr) {
	if !isStrict(e) {
		return nil
	}
	ir.Operands(e, func(part ir.Expr) {
		if !g.fits(part) || !canName(part) {
			part = g.longestPart(part)
		}
		if part != nil && (longest == nil || g.lengthOf(part) > g.lengthOf(longest)) {
			longest = part
		}
	})
	return longest
}

// isStrict reports whether e is new, and needs the values of all its operands.
func isStrict(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Binary:
		return isNew(e) && (e.Op < ir.And || e.Op > ir.OrElse)
	case *ir.Intrinsic:
		return isNew(e) && slices.Contains([]string{"min", "max", "abs", "mod", "modulo"}, e.Name)
	case *ir.Convert, *ir.Unary, *ir.Paren:
		return isNew(e)
	}
	return false
}

// canName reports whether a variable can hold a value, whatever the macros and included files say.
func canName(e ir.Expr) bool {
	t := e.Type()
	return t.Kind == ir.Integer && t.Size == 8 && t.Setting == "" && ir.IsWritable(e)
}

func (g *guardParts) name(hint string, value ir.Expr) *ir.Var {
	name := ir.NewTemporary(hint, value.Type().Unqualified())
	g.names = append(g.names, name)
	return name
}

// replaced returns e with a name in place of a part.
func replaced(e, part ir.Expr, name *ir.Var) ir.Expr {
	e, _ = ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		switch {
		case ir.SameScalar(x.Type(), part.Type()) && ir.Same(x, part):
			return ir.NewRef(name)
		case !isNew(x):
			return x
		}
		return nil
	})
	return e
}
