package deps

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file describes a nest in the polyhedral model (Feautrier, "Dataflow analysis of array and scalar
// references", 1991), from the values of its trace.
//
//	DO J = 1, N
//	   DO I = J, M                    for J - 1 >= 0, N - J >= 0, I - J >= 0, M - I >= 0:
//	      A((J-1)*M + I) = X(I)           read X[I - 1], write A[I - 1, J - 1]

// Nest is a loop nest as statements, the integer points at which each runs, and the elements that each touches.
type Nest struct {
	// Outermost is the context directly inside the outermost loop.
	Outermost  *Context
	Statements []*Statement

	trace *Trace
	// sizes is the test on which the subscripts rest.
	sizes ir.Expr
	guard *Guard
}

// Statement is an assignment, or an IF that holds no loop.
type Statement struct {
	*Context
	Stmt     ir.Stmt
	Accesses []*Access
}

// Context is where statements stand. Those of one list share it.
type Context struct {
	// Loops are outermost first, and step by 1 or -1.
	Loops []*ir.Loop
	// Domain holds the forms that are not negative wherever the statements run.
	Domain []Linear
	Masks  []*Mask
}

// Mask is the condition, on data, of an IF that holds loops.
type Mask struct {
	Cond    ir.Expr
	Negated bool
	// Depth is the number of loops around the IF.
	Depth int
	Reads []*Access
	// Lasts is set if neither arm can change the condition.
	Lasts bool
}

// Linear is a sum of multiples of indexes and of parameters, and a constant.
type Linear struct {
	// Loops holds the coefficient of each loop's index, outermost first.
	Loops  []int64
	Params []Multiple
	Const  int64
}

// Multiple is a parameter and its coefficient. A parameter keeps its value, and can be evaluated before the nest.
type Multiple struct {
	Coef  int64
	Param ir.Expr
}

// Array is storage that overlaps no other under the tests of [Nest.Guard]. A scalar is one with no subscripts.
type Array struct{ Written bool }

// Access is a reference to an element.
type Access struct {
	Expr  ir.Expr
	Write bool
	// Root is the variable that the reference starts from.
	Root  *ir.Var
	Array *Array
	// Fields tells apart the members of a struct.
	Fields string
	// Subs lists the subscripts, the fastest varying first.
	Subs []Subscript

	at    *Point
	place *access
}

// Subscript is a linear form or, if not Exact, only names the loops that it depends on.
type Subscript struct {
	Linear
	Exact bool
}

// beyondModel is the panic that abandons a description, and says why.
type beyondModel string

// Nest describes the nest, or says why it cannot. Its loops must step by 1 or -1, and hold assignments and IFs alone.
func (t *Trace) Nest() (nest *Nest, whyNot string) {
	defer func() {
		cause := recover()
		if why, ok := cause.(beyondModel); ok {
			nest, whyNot = nil, string(why)
		} else if cause != nil {
			panic(cause)
		}
	}()
	nest = &Nest{trace: t}
	failure := attempt(func() {
		nest.Outermost = t.Root.enter(&Context{})
		nest.add(t.Root.Bodies[0], nest.Outermost)
		t.findArrays(nest.accesses())
		nest.sizes = t.Test()
	})
	if failure != nil {
		return nil, "it is too complex"
	}
	return nest, ""
}

func (n *Nest) accesses() (all []*Access) {
	for _, s := range n.Statements {
		for _, mask := range s.Masks {
			all = ir.AppendNew(all, mask.Reads...)
		}
		all = append(all, s.Accesses...)
	}
	return all
}

func (n *Nest) add(points []*Point, at *Context) {
	for _, pt := range points {
		switch s := pt.Stmt.(type) {
		case *ir.Loop:
			n.add(pt.Bodies[0], pt.enter(at))
		case *ir.Continue, *ir.LabelDef:
		case *ir.Block:
			n.add(pt.Bodies[0], at)
		case *ir.If:
			if !ir.ContainsStmt([]ir.Stmt{s}, ir.IsLoop) {
				n.Statements = append(n.Statements, &Statement{at, s, pt.references()})
				continue
			}
			then, otherwise := pt.arms(at)
			n.add(pt.Bodies[0], then)
			n.add(pt.Bodies[1], otherwise)
		default:
			n.Statements = append(n.Statements, &Statement{at, s, pt.references()})
		}
	}
}

// enter returns the context inside a loop.
func (pt *Point) enter(at *Context) *Context {
	loop := pt.Stmt.(*ir.Loop)
	lo, hi := loop.Lo, loop.Hi
	if step, _ := ir.LiteralStep(loop); step == -1 {
		lo, hi = hi, lo
	} else if step != 1 {
		panic(beyondModel("a loop's step is beyond the model"))
	}
	inside := &Context{Loops: append(slices.Clip(at.Loops), loop), Domain: slices.Clip(at.Domain), Masks: at.Masks}
	bound := func(distance sym.Poly) {
		form, ok := pt.trace.linear(distance, true)
		if !ok {
			panic(beyondModel("a bound is not affine"))
		}
		inside.Domain = append(inside.Domain, form)
	}
	for _, least := range pt.sides(pt.boundValue(lo), sym.Maximum) {
		bound(pt.index.Poly().Sub(least))
	}
	for _, greatest := range pt.sides(pt.boundValue(hi), sym.Minimum) {
		bound(greatest.Sub(pt.index.Poly()))
	}
	return inside
}

// boundValue returns the value of a bound in terms of indexes. A macro in it stays whole, so as to keep its name.
func (pt *Point) boundValue(bound ir.Expr) sym.Poly {
	t := pt.trace
	isPartOfMacro := func(e ir.Expr) bool { return !ir.IsWritable(e) }
	whole, ok := ir.RewriteExpr(bound, func(e ir.Expr) ir.Expr {
		isMacro := e.At().HasText() && e.Type().Kind == ir.Integer && ir.Contains(e, isPartOfMacro)
		ir.Operands(e, func(operand ir.Expr) {
			isMacro = isMacro && (isPartOfMacro(operand) || !operand.At().HasText())
		})
		if !isMacro || !t.p.standsAlone(e) || varies(pt.value(e)) || pt.value(e).Atom() != nil {
			return nil
		}
		standIn := &ir.Var{Type: e.Type(), Configurable: true}
		atom := t.p.table.Symbol(named{standIn})
		t.spellingOf(atom)
		t.spellings[atom] = spelling{e, pt}
		return ir.NewRef(standIn)
	})
	if !ok {
		whole = bound
	}
	return t.inIndexes(pt.value(whole))
}

// sides returns the values of which a bound is the maximum or the minimum, as kind says.
func (pt *Point) sides(bound sym.Poly, kind sym.Kind) []sym.Poly {
	for _, term := range bound.Terms {
		if a := term.Atom; varies(a.Poly()) && pt.extremeKind(a, term.Coef) == kind {
			rest := bound.AddScaled(-term.Coef, a.Poly())
			first := pt.sides(rest.AddScaled(term.Coef, a.Args[0]), kind)
			second := pt.sides(rest.AddScaled(term.Coef, a.Args[1]), kind)
			return append(first, second...)
		}
	}
	return []sym.Poly{bound}
}

// extremeKind tells whether a multiple of an atom is the maximum or the minimum of the same multiples of its two parts.
func (pt *Point) extremeKind(a *sym.Atom, coef int64) sym.Kind {
	table, kind := pt.trace.p.table, a.Kind
	if kind == sym.Gate {
		first, second := table.GE(a.Args[0], a.Args[1]), table.GE(a.Args[1], a.Args[0])
		if table.Implies(a.Cond, first) && table.Implies(table.Not(a.Cond), second) {
			kind = sym.Maximum
		} else if table.Implies(a.Cond, second) && table.Implies(table.Not(a.Cond), first) {
			kind = sym.Minimum
		}
	}
	switch {
	case coef < 0 && kind == sym.Maximum:
		return sym.Minimum
	case coef < 0 && kind == sym.Minimum:
		return sym.Maximum
	}
	return kind
}

// arms returns the contexts in the two arms of an IF.
func (pt *Point) arms(at *Context) (then, otherwise *Context) {
	s, t := pt.Stmt.(*ir.If), pt.trace
	cond := pt.truth(s.Cond)
	holds, okThen := pt.inequalities(cond)
	fails, okElse := pt.inequalities(t.p.table.Not(cond))
	then, otherwise = &Context{at.Loops, at.Domain, at.Masks}, &Context{at.Loops, at.Domain, at.Masks}
	if okThen && (okElse || len(s.Else) == 0) {
		then.Domain, otherwise.Domain = slices.Concat(at.Domain, holds), slices.Concat(at.Domain, fails)
		return then, otherwise
	}
	reads := pt.reads(s.Cond)
	lasts := !ir.MentionsAny(s.Cond, ir.AssignedVars([]ir.Stmt{s})) && pt.Survives(s.Cond, slices.Concat(pt.Bodies...))
	then.Masks = append(slices.Clip(at.Masks), &Mask{s.Cond, false, len(at.Loops), reads, lasts})
	otherwise.Masks = append(slices.Clip(at.Masks), &Mask{s.Cond, true, len(at.Loops), reads, lasts})
	return then, otherwise
}

// inequalities returns a condition on the indexes as forms that are not negative.
func (pt *Point) inequalities(c *sym.Cond) (forms []Linear, ok bool) {
	t := pt.trace
	if c.Relation == sym.Some {
		// A comparison of unsigned values has alternatives for those beyond the signed range.
		isImpossible := func(part *sym.Cond) bool { return pt.proves(t.p.table.Not(part)) }
		c = t.p.dropImplied(t.p.table.Or(slices.DeleteFunc(slices.Clone(c.Parts), isImpossible)...), pt.reached())
	}
	for _, part := range c.Conjuncts() {
		value := t.inIndexes(part.Poly)
		form, isLinear := t.linear(value, true)
		if part.Relation > sym.Zero || !isLinear || !varies(value) {
			return nil, false
		}
		forms = append(forms, form)
		if part.Relation == sym.Zero {
			opposite, _ := t.linear(value.Neg(), true)
			forms = append(forms, opposite)
		}
	}
	return forms, len(forms) > 0
}

// maxCoefficient keeps the arithmetic on forms far from overflow.
const maxCoefficient = 1 << 24

// linear returns a value, given in terms of indexes, as a linear form. A bound can only
// use the parameters that the type of the indexes holds.
func (t *Trace) linear(value sym.Poly, isBound bool) (form Linear, ok bool) {
	form.Const = value.Const
	for _, term := range value.Terms {
		if max(term.Coef, -term.Coef) > maxCoefficient {
			return form, false
		}
		if index, ok := term.Atom.Tag.(indexOf); ok {
			depth := len(index.loop.Loops())
			form.Loops = append(form.Loops, make([]int64, max(depth+1-len(form.Loops), 0))...)
			form.Loops[depth] += term.Coef
			continue
		}
		if ir.Is[declared](term.Atom.Tag) && !isBound {
			continue // the lower bound of a dimension, which every reference to it subtracts
		}
		param := t.parameter(term.Atom)
		if param == nil {
			return form, false
		}
		form.Params = append(form.Params, Multiple{term.Coef, param})
	}
	return form, max(form.Const, -form.Const) <= maxCoefficient
}

// parameter returns an atom as an expression that can be evaluated before the nest, or nil.
func (t *Trace) parameter(a *sym.Atom) ir.Expr {
	if varies(a.Poly()) {
		return nil
	}
	e := t.spellingOf(a).expr
	if e == nil || !t.p.standsAlone(e) {
		e = t.p.writeLasting(a.Poly())
	}
	if e == nil || e.Type().Kind != ir.Integer || ir.Contains(e, t.mayFail) {
		return nil
	}
	if isWideUnsigned(e.Type()) {
		return ir.NewConvert(e, ir.Int64)
	}
	return e
}

// mayFail reports whether the top node of an expression may trap before the nest.
func (t *Trace) mayFail(e ir.Expr) bool {
	root := t.Root.Stmt.(*ir.Loop)
	isEvaluated := func(other ir.Expr) bool { return ir.Same(e, other) }
	if ir.Contains(root.Lo, isEvaluated) || ir.Contains(root.Hi, isEvaluated) {
		return false
	}
	switch e := e.(type) {
	case *ir.Ref:
		return e.Var.Optional || e.Var.Storage != nil && e.Var.Storage.Class == ir.Indirect
	case *ir.Binary, *ir.Intrinsic:
		return ir.MayDivideByZero(e) || ir.IsUserFunction(e)
	}
	return ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e)
}

// Linear returns an integer expression of a statement inside the given loops as a linear form, if it is one.
func (n *Nest) Linear(e ir.Expr, loops []*ir.Loop) (form Linear, ok bool) {
	t := n.trace
	isChanged := func(x ir.Expr) bool {
		v := ir.VarOf(x)
		isOwnIndex := slices.ContainsFunc(loops, func(loop *ir.Loop) bool { return loop.Index == v })
		return v != nil && !isOwnIndex && !t.p.standsAlone(ir.NewRef(v)) || !ir.IsWritable(x)
	}
	isInInnermost := func(pt *Point) bool { return pt.Outer != nil && pt.Outer.Stmt == loops[len(loops)-1] }
	i := slices.IndexFunc(t.points, isInInnermost)
	if i < 0 || ir.Contains(e, isChanged) {
		return form, false
	}
	attempt(func() { form, ok = t.linear(t.inIndexes(t.points[i].value(e)), true) })
	return form, ok
}

// references lists the accesses of a statement that holds no loop.
func (pt *Point) references() (accesses []*Access) {
	switch s := pt.Stmt.(type) {
	case *ir.Assign:
		accesses = append(pt.reads(s.Value), pt.reference(ir.Bare(s.Target), true)...)
	case *ir.If:
		accesses = pt.reads(s.Cond)
	case *ir.Block, *ir.Continue, *ir.LabelDef:
	default:
		panic(beyondModel("it has a jump or a statement that cannot move"))
	}
	for _, inner := range slices.Concat(pt.Bodies...) {
		accesses = append(accesses, inner.references()...)
	}
	return accesses
}

func (pt *Point) reads(e ir.Expr) (accesses []*Access) {
	if ir.HasEffects(e) {
		panic(beyondModel("it has a call or a side effect"))
	}
	ir.Inspect(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Ref:
			isOwnIndex := func(loop *Point) bool { return loop.Stmt.(*ir.Loop).Index == x.Var }
			if x.Var.Storage == nil || slices.ContainsFunc(pt.Loops(), isOwnIndex) {
				return false
			}
		case *ir.Index, *ir.Member, *ir.Deref:
		case *ir.Substring, *ir.AddressOf, *ir.Aggregate:
			panic(beyondModel("it reads something other than a number"))
		default:
			return true
		}
		accesses = append(accesses, pt.reference(x, false)...)
		return false
	})
	return accesses
}

// reference returns the accesses of a reference's subscripts, and then its own.
func (pt *Point) reference(e ir.Expr, write bool) (accesses []*Access) {
	a := &Access{Expr: e, Write: write, at: pt}
	isAfterPointer := true
	for part := e; a.Root == nil; {
		switch step := ir.Bare(part).(type) {
		case *ir.Ref:
			a.Root = step.Var
		case *ir.Index:
			for _, sub := range step.Subs {
				accesses = append(accesses, pt.reads(sub)...)
			}
			isAfterPointer = isAfterPointer && step.Base.Type().Kind != ir.Pointer
			part = step.Base
		case *ir.Deref:
			isAfterPointer = false
			part = step.X
		case *ir.Member:
			if isAfterPointer {
				a.Fields = fmt.Sprintf(".%d%s", step.Field.Offset, a.Fields)
			}
			part = step.Base
		default:
			panic(beyondModel("it has a reference that cannot be described"))
		}
	}
	isNumber := e.Type().IsScalar() && (!write || e.Type().Kind != ir.Pointer)
	if !isNumber || a.Root.Storage == nil || ir.HasEffects(e) || ir.IsIndexIn([]ir.Stmt{pt.trace.Root.Stmt}, a.Root) {
		panic(beyondModel("it has a reference that cannot be described"))
	}
	a.place = pt.access(e)
	return append(accesses, a)
}
