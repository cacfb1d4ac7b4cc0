package pass

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file breaks a long guard into short statements, and gives names to its long parts.
//
//	IF (N .GE. 100 .AND.                             OK = N .GE. 100
//	   (LOC(A) + 8*N*M .LE. LOC(B) .OR.              IF (OK) OK = APART(1, 3, 8,
//	    LOC(B) + 8*M .LE. LOC(A)) .AND.        =>       (/ LOC(A), N*M, LOC(B), M, LOC(C), N /))
//	   (LOC(A) + 8*N*M .LE. LOC(C) .OR. ...          IF (OK) THEN
//
// A test may protect those after it, so nothing is evaluated before the tests that stood in front of it have held.
// Tests of overlap protect nothing, and so they come last, together.

const (
	// mostLines is what one statement of a guard may take.
	mostLines = 6
	// longAddress is the length from which an address gets a name, and shortAddress that if it is used again.
	longAddress, shortAddress = 40, 14
)

// guardParts writes one guard.
type guardParts struct {
	*Nest
	ok    *ir.Var
	names []*ir.Var
	// given are the tests that have held when those of overlap are made.
	given []ir.Expr
	// defined are the parts of those that have names.
	defined []definition
	// summary holds the tests of overlap as a report gives them, if some are made by tables.
	summary []ir.Expr
}

// SetFlag returns short statements that set a flag to whether all of some tests hold.
func (n *Nest) SetFlag(ok *ir.Var, tests []ir.Expr) []ir.Stmt {
	g := &guardParts{Nest: n, ok: ok}
	code := g.chain(ir.AndThen, g.chunks(ir.AndThen, tests))
	return build.Scoped(g.names, code)
}

// InClause returns the code that use makes of a test for a directive's clause. A table of ranges is compared before the
// directive, since GCC 12 miscompiles one that stands in a clause.
func InClause(test ir.Expr, use func(test ir.Expr) []ir.Stmt) []ir.Stmt {
	isTable := func(e ir.Expr) bool { return rangesIn(e) != nil }
	parts := ir.Conjuncts(test)
	first := slices.IndexFunc(parts, func(part ir.Expr) bool { return ir.Contains(part, isTable) })
	if first < 0 {
		return use(test)
	}
	ok := ir.NewTemporary("ok", ir.Bool)
	// The flag is read here too, so that a compiler without OpenMP sees a use of it.
	start := cmp.Or(ir.Join(ir.AndThen, parts[:first]...), ir.Expr(ir.NewBool(true)))
	rest := build.When(ir.NewRef(ok), []ir.Stmt{build.Assign(ok, ir.Join(ir.AndThen, parts[first:]...))})
	return build.Scoped([]*ir.Var{ok}, slices.Concat([]ir.Stmt{build.Assign(ok, start)}, rest, use(ir.NewRef(ok))))
}

// shortCircuits reports whether a test is made only if those before it in a conjunction have held.
func (n *Nest) shortCircuits() bool { return n.File.Language == ir.C }

// canDeclare reports whether the routine has a place for new variables.
func (n *Nest) canDeclare() bool { return n.File.Language != ir.Fortran || n.Routine.CanDeclare }

// fits reports whether an expression is short enough for one statement, and draws no warning.
func (n *Nest) fits(e ir.Expr) bool { return !maySkipLoc(e) && n.lengthOf(e) <= n.room() }

// room is the characters that a statement surely holds, since its lines break at operators and are far from full.
func (n *Nest) room() int { return mostLines * n.lineLength() / 2 }

// lineLength is about what a line of a guard holds, at the loop's indentation.
func (n *Nest) lineLength() int {
	const continuation, shortest = 6, 28
	column := 8
	if at := n.Loop.Span; at.Source != nil {
		before := at.Source.Text[:at.Start]
		before = before[bytes.LastIndexByte(before, '\n')+1:]
		column = len(before) + 7*bytes.Count(before, []byte("\t"))
	}
	switch {
	case n.File.Language == ir.C:
		return max(100-column-2*continuation, shortest)
	case n.File.FreeForm:
		return 64
	}
	return max(72-column-continuation, shortest)
}

// maySkipLoc reports whether LOC stands on the right of .AND. or .OR., where gfortran warns of an impure function.
func maySkipLoc(test ir.Expr) bool {
	return ir.Contains(test, func(e ir.Expr) bool {
		both, ok := e.(*ir.Binary)
		return ok && ir.And <= both.Op && both.Op <= ir.OrElse && ir.Contains(both.Y, isLoc)
	})
}

// linesOf estimates the lines that a conjunction takes, if they break between its tests and between a table's ranges.
func (n *Nest) linesOf(test ir.Expr) int {
	width := n.lineLength()
	lines, used := 1, len("if (ok) ok = ")
	put := func(length int) {
		if used+length > width {
			lines += (length + width - 1) / width
			used = 0
		}
		used += length
	}
	for _, part := range ir.Conjuncts(test) {
		ranges := rangesIn(part)
		if ranges == nil {
			put(n.lengthOf(part) + len(" && "))
			continue
		}
		if !n.shortCircuits() {
			width = max(width, 62) // the writer may do without the indentation
		}
		used += len("ranges_apart(1, 2, (const void *[][2]){")
		for _, values := range ranges {
			length := len("{}, ")
			for _, value := range values {
				length += n.lengthOf(value)
			}
			put(length)
		}
	}
	return lines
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
		return length + n.lengthOfOperator(e)
	case *ir.Convert:
		if e.Implicit {
			return length
		}
		if e.T.Unsigned {
			return length + len("(unsigned long)")
		}
		return length + len("INT(,8)")
	case *ir.Intrinsic:
		// Without the function, an extremum is a choice that spells each operand twice.
		if (e.Name == "min" || e.Name == "max") && (n.File.Language == ir.C || n.Routine.Hidden[e.Name]) {
			length *= 2 * (len(e.Args) - 1)
		}
		return length + len(e.Name) + 2*len(e.Args)
	}
	return length + len("LOC()")
}

func (n *Nest) lengthOfOperator(e *ir.Binary) int {
	switch {
	case n.File.Language == ir.C && e.T == ir.Bool:
		return len(" && ")
	case e.T == ir.Bool:
		return len(" .AND. ")
	case n.File.Language == ir.Fortran && e.Op == ir.Mul:
		return len("*")
	}
	return len(" + ")
}

// steps returns the pieces of code that set the flag, each of which is to run only if those before it have set it.
func (g *guardParts) steps(stages []ir.Expr, needsTeam bool, inspectors []func(*ir.Var) []ir.Stmt) (steps [][]ir.Stmt) {
	var overlaps []ir.Expr
	isLong := len(stages) > 0 && !g.fits(ir.Join(ir.AndThen, stages...))
	for i, stage := range stages {
		var others []ir.Expr
		for _, test := range ir.Conjuncts(stage) {
			if isLong && isOverlapTest(test) {
				overlaps = append(overlaps, test)
			} else {
				others = append(others, test)
			}
		}
		if i == len(stages)-1 {
			known := slices.Concat(g.given, others)
			signs := g.Facts.WithoutImplied(append(known, signsOfTrips(overlaps)...))[len(known):]
			others = append(others, ir.Conjuncts(ir.Join(ir.AndThen, signs...))...)
		}
		g.given = append(g.given, others...)
		if isLong && !g.shortCircuits() {
			others = g.withSharedBounds(others)
		}
		steps = append(steps, g.chunks(ir.AndThen, others)...)
	}
	if needsTeam {
		steps = g.withTeam(steps)
	}
	steps = append(steps, g.overlapSteps(overlaps)...)
	for _, inspect := range inspectors {
		steps = append(steps, inspect(g.ok))
	}
	if g.shortCircuits() {
		return g.merged(steps)
	}
	return steps
}

// withSharedBounds joins the tests of one stage that put the same bound on three or more variables.
//
//	L .GE. 8 .AND. M .GE. 8 .AND. N .GE. 8       =>       MIN(L, M, N) .GE. 8
func (g *guardParts) withSharedBounds(tests []ir.Expr) (joined []ir.Expr) {
	extremes := map[ir.Op]string{ir.Ge: "min", ir.Le: "max"}
	for len(tests) > 0 {
		first, _ := tests[0].(*ir.Binary)
		var values, others []ir.Expr
		for _, test := range tests {
			bound, ok := test.(*ir.Binary)
			if ok && first != nil && bound.Op == first.Op && ir.VarOf(bound.X) != nil && ir.Same(bound.Y, first.Y) &&
				bound.X.Type().Kind == ir.Integer && bound.X.Type().Setting == "" &&
				ir.SameScalar(bound.X.Type(), first.X.Type()) {
				values = append(values, bound.X)
			} else {
				others = append(others, test)
			}
		}
		if len(values) < 3 || values[0] != first.X || extremes[first.Op] == "" || g.Routine.Hidden[extremes[first.Op]] {
			joined = append(joined, tests[0])
			tests = tests[1:]
			continue
		}
		joined = append(joined, ir.NewBinary(first.Op, ir.NewIntrinsic(extremes[first.Op], values...), first.Y))
		tests = others
	}
	return joined
}

// withTeam adds the test that there is more than one thread. In Fortran only OpenMP compilers see its statement.
//
//	      OK = .FALSE.
//	C$    IF (N .GE. 100) OK = OMP_GET_MAX_THREADS() .GT. 1
func (g *guardParts) withTeam(steps [][]ir.Stmt) [][]ir.Stmt {
	ask := []ir.Stmt{build.Assign(g.ok, &ir.Intrinsic{Typed: ir.Typed{T: ir.Bool}, Name: hasTeam})}
	if g.shortCircuits() {
		return append(steps, ask)
	}
	if len(steps) > 0 && g.testOf(steps[0]) != nil && !ir.Contains(g.testOf(steps[0]), isLoc) {
		ask = build.When(g.testOf(steps[0]), ask)
		steps = steps[1:]
	}
	return slices.Insert(steps, 0, append([]ir.Stmt{build.Flag(g.ok, false)}, ask...))
}

// testOf returns the value that a step gives the flag, if it does nothing else; or nil.
func (g *guardParts) testOf(step []ir.Stmt) ir.Expr {
	if v, value := ir.ScalarAssignment(step[0]); v == g.ok && len(step) == 1 && !ir.Mentions(value, v) {
		return value
	}
	return nil
}

// merged joins neighbouring steps as far as a statement holds them.
func (g *guardParts) merged(steps [][]ir.Stmt) (joined [][]ir.Stmt) {
	for _, step := range steps {
		if last := len(joined) - 1; last >= 0 && g.testOf(joined[last]) != nil && g.testOf(step) != nil {
			both := ir.Join(ir.AndThen, g.testOf(joined[last]), g.testOf(step))
			if g.linesOf(both) <= mostLines {
				joined[last] = []ir.Stmt{build.Assign(g.ok, both)}
				continue
			}
		}
		joined = append(joined, step)
	}
	return joined
}

// asCondition returns the test of a guard that needs no flag, which is nil if it has no steps.
func (g *guardParts) asCondition(steps [][]ir.Stmt) (test ir.Expr, ok bool) {
	if len(steps) == 0 {
		return nil, true
	}
	test = g.testOf(steps[0])
	if len(steps) > 1 || test == nil {
		return nil, false
	}
	return test, g.shortCircuits() || g.fits(test) && !g.hidesAddresses(test)
}

// run returns code that sets the flag by some steps. It starts with an assignment to the flag, by which a second
// reading finds the start of the guard.
func (g *guardParts) run(steps [][]ir.Stmt) []ir.Stmt {
	if len(steps) == 0 || g.testOf(steps[0][:1]) == nil {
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
		code, test = g.shortened("part", test)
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
func (g *guardParts) shortened(hint string, e ir.Expr) (code []ir.Stmt, rest ir.Expr) {
	for !g.fits(e) {
		part := g.longestPart(e)
		if part == nil || g.lengthOf(part) <= shortAddress {
			break
		}
		name := g.name(hint, part)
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
