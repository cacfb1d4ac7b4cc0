package deps

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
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

// references lists the accesses of a statement that holds no loop.
func (pt *Point) references() (accesses []*Access) {
	switch s := pt.Stmt.(type) {
	case *ir.Assign:
		if reallocates(s.Target, s.Value) {
			panic(beyondModel("it may allocate"))
		}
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
		if syntax.Subject(x) != nil {
			syntax.VisitEvaluated(x, func(operand ir.Expr) { accesses = append(accesses, pt.reads(operand)...) })
			return false
		}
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
