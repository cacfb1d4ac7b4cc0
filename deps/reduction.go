package deps

import (
	"slices"
	"strconv"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Reduction is a scalar or an array that a loop only accumulates into.
type Reduction struct {
	Var *ir.Var
	// Op is the operator, as in [ir.Clause].
	Op string
	// Roundoff is the least level at which the updates may be reordered.
	Roundoff int
	// Copy is the shape of an array of partial results.
	Copy
	// Updates lists the statements that combine values into it, and Carriers the
	// temporaries through which the running value passes.
	Updates  []*Update
	Carriers []*ir.Var
	// ByIntrinsic is set if an extreme is taken by a function, and not by a comparison.
	ByIntrinsic bool
}

// IsExtreme reports whether the reduction is a maximum or a minimum.
func (r Reduction) IsExtreme() bool { return r.Op == "max" || r.Op == "min" }

// Update is one step of a reduction: Target = Running op Terms.
type Update struct {
	// Stmt is an assignment, a declaration, or the IF that keeps an extreme.
	Stmt            ir.Stmt
	Target, Running ir.Expr
	Terms           []Term
}

// Term is a value that goes into a reduction.
type Term struct {
	Value      ir.Expr
	Subtracted bool
}

// FindReduction reports whether all that list does with v is to combine other
// values into it with one operator. The running value may pass through
// temporaries for which isScratch holds, if that is not nil.
//
//	T = S + A(I)            =>       a sum of A(I) and -B(I), which T carries
//	S = T - B(I)
func FindReduction(list []ir.Stmt, v *ir.Var, isScratch func(*ir.Var) bool) (Reduction, bool) {
	f := &reductionFinder{Reduction: Reduction{Var: v}, isScratch: isScratch, scratch: map[*ir.Var]bool{}}
	f.element = v.Type.Element()
	f.isArray = v.Type.Kind == ir.Array || v.Type.Kind == ir.Pointer
	if v.Type.Kind == ir.Pointer {
		f.element = v.Type.Elem.Element()
	}
	// A round may find a temporary that the statements before it must not read.
	for known := -1; known < len(f.scratch) && !f.failed; {
		known = len(f.scratch)
		f.Updates = nil
		f.list(list)
	}
	return f.Reduction, !f.failed && f.Op != "" && (f.element.IsArithmetic() || f.element.Kind == ir.Logical)
}

type reductionFinder struct {
	Reduction
	element   *ir.Type
	isArray   bool
	isScratch func(*ir.Var) bool
	// scratch holds the temporaries that ever carry the running value. carrying
	// says, for those assigned in this run of assignments, whether they do now.
	scratch, carrying map[*ir.Var]bool
	failed            bool
}

func (f *reductionFinder) list(list []ir.Stmt) {
	f.carrying = map[*ir.Var]bool{}
	for _, s := range list {
		switch s := s.(type) {
		case *ir.Assign:
			f.assignment(s, s.Target, s.Value)
		case *ir.Declare:
			for i, init := range s.Inits {
				if init != nil {
					f.assignment(s, ir.NewRef(s.Vars[i]), init)
				}
			}
		case *ir.Continue:
		default:
			if choice, ok := s.(*ir.If); ok && f.extremeByIf(choice) {
				continue
			}
			ir.Exprs(s, f.mustBeClean)
			if loop, ok := s.(*ir.Loop); ok && loop.Index == f.Var {
				f.failed = true
			}
			ir.Bodies(s, f.list)
			f.carrying = map[*ir.Var]bool{}
		}
	}
}

// isTainted reports whether e may depend on the running value.
func (f *reductionFinder) isTainted(e ir.Expr) bool {
	var measured ir.Expr // a name that is only asked for its shape
	return ir.Contains(e, func(x ir.Expr) bool {
		if subject := syntax.Subject(x); subject != nil {
			measured = subject
		} else if syntax.AsksType(x) {
			measured = x.(*ir.Intrinsic).Args[0]
		}
		if x == measured {
			measured = nil
			return false
		}
		v := ir.VarOf(x)
		carries, assigned := f.carrying[v]
		return v == f.Var || carries || f.scratch[v] && !assigned
	})
}

func (f *reductionFinder) mustBeClean(e ir.Expr) { f.failed = f.failed || f.isTainted(e) }

// isAccumulator reports whether e is the variable, or an element with clean subscripts.
func (f *reductionFinder) isAccumulator(e ir.Expr) bool {
	if !f.isArray {
		return ir.VarOf(e) == f.Var
	}
	if !e.Type().IsScalar() {
		return false
	}
	for {
		element, ok := e.(*ir.Index)
		if !ok || slices.ContainsFunc(element.Subs, f.isTainted) {
			return false
		}
		e = ir.Bare(element.Base)
		if ir.VarOf(e) == f.Var {
			return true
		}
	}
}

func (f *reductionFinder) assignment(s ir.Stmt, target, value ir.Expr) {
	v := ir.VarOf(target)
	switch {
	case f.isAccumulator(target):
		f.startUpdate(s, target)
		if constant, ok := unconverted(value).(*ir.IntConst); ok && f.element.Kind == ir.Logical {
			f.setFlag(constant.Value != 0)
		} else {
			f.follow(value, target)
		}
	case !f.isTainted(value) && v != nil && v != f.Var:
		f.carrying[v] = false
	case !f.isTainted(value):
		f.mustBeClean(target)
	case v != nil && !f.isArray && f.isScratch != nil && f.isScratch(v) && ir.SameScalar(v.Type, f.element):
		f.startUpdate(s, target)
		f.follow(value, ir.NewRef(f.Var))
		if !f.scratch[v] {
			f.Carriers = append(f.Carriers, v)
		}
		f.scratch[v] = true
		f.carrying[v] = true
	default:
		f.failed = true
	}
}

// setFlag takes FOUND = .TRUE. for FOUND = FOUND .OR. .TRUE., and the like for .FALSE.
func (f *reductionFinder) setFlag(value bool) {
	if value {
		f.combine("||", 0)
	} else {
		f.combine("&&", 0)
	}
}

func (f *reductionFinder) startUpdate(s ir.Stmt, target ir.Expr) {
	f.Updates = append(f.Updates, &Update{Stmt: s, Target: target, Running: target})
}

func (f *reductionFinder) update() *Update { return f.Updates[len(f.Updates)-1] }

func unconverted(e ir.Expr) ir.Expr {
	for {
		convert, ok := ir.Bare(e).(*ir.Convert)
		if !ok {
			return ir.Bare(e)
		}
		e = convert.X
	}
}

func (f *reductionFinder) combine(op string, roundoff int) {
	f.failed = f.failed || f.Op != "" && f.Op != op || op == ""
	f.Op = op
	f.Roundoff = max(f.Roundoff, roundoff)
}

// reordering is the roundoff level that regrouping arithmetic on the variable needs.
func (f *reductionFinder) reordering() int {
	if f.element.IsFloat() {
		return 2
	}
	return 0
}

var (
	reducingOps = map[ir.Op]string{
		ir.Add: "+", ir.Sub: "+", ir.Mul: "*", ir.And: "&&", ir.AndThen: "&&", ir.Or: "||", ir.OrElse: "||",
		ir.Eqv: "eqv", ir.Neqv: "neqv", ir.BitAnd: "&", ir.BitOr: "|", ir.BitXor: "^",
	}
	reducingIntrinsics = map[string]string{"max": "max", "min": "min", "iand": "&", "ior": "|", "ieor": "^"}
)

// follow checks that e is the accumulator combined with clean values.
func (f *reductionFinder) follow(e, accumulator ir.Expr) {
	e = ir.Bare(e)
	if e == accumulator || ir.Same(e, accumulator) || f.carrying[ir.VarOf(e)] {
		f.update().Running = e
		return
	}
	var op string
	var subtracted ir.Expr
	var operands []ir.Expr
	switch e := e.(type) {
	case *ir.Convert:
		f.failed = f.failed || !f.keepsValues(e.X.Type())
		f.follow(e.X, accumulator)
		return
	case *ir.Choice:
		if !f.extremeByChoice(e, accumulator) {
			f.failed = true
		}
		return
	case *ir.Binary:
		op = reducingOps[e.Op]
		operands = []ir.Expr{e.X, e.Y}
		if e.Op == ir.Sub {
			subtracted = e.Y
		}
		f.failed = f.failed || !f.mayRegroup(e)
	case *ir.Intrinsic:
		op = reducingIntrinsics[e.Name]
		operands = e.Args
		f.ByIntrinsic = true
		f.failed = f.failed || f.element.Kind == ir.Integer && !ir.SameScalar(e.T, f.element)
	}
	f.combine(op, f.reordering())
	tainted := slices.DeleteFunc(slices.Clone(operands), func(x ir.Expr) bool { return !f.isTainted(x) })
	if len(tainted) != 1 {
		f.failed = true
		return
	}
	f.follow(tainted[0], accumulator)
	for _, operand := range operands {
		if operand != tainted[0] {
			f.update().Terms = append(f.update().Terms, Term{operand, operand == subtracted})
		}
	}
}

// mayRegroup reports whether an operator does to the running value what a reduction clause of its name would.
func (f *reductionFinder) mayRegroup(e *ir.Binary) bool {
	if (e.Op == ir.AndThen || e.Op == ir.OrElse) && f.isTainted(e.X) {
		return false // threads would evaluate the operand that the short circuit skips
	}
	if e.Op == ir.Sub && f.isTainted(e.Y) {
		return false
	}
	isFlag := f.element.Kind == ir.Logical
	if op := reducingOps[e.Op]; op == "&&" || op == "||" {
		return isFlag
	}
	return !isFlag || e.T.Kind == ir.Logical
}

// keepsValues reports whether the running value may pass through type t.
func (f *reductionFinder) keepsValues(t *ir.Type) bool {
	return t.Kind == f.element.Kind && t.Size >= f.element.Size || f.element.Kind == ir.Logical && t.Kind == ir.Integer
}

// extremeByIf recognizes IF (X .GT. S) S = X.
func (f *reductionFinder) extremeByIf(s *ir.If) bool {
	if len(s.Then) != 1 || len(s.Else) > 0 {
		return false
	}
	update, ok := s.Then[0].(*ir.Assign)
	if !ok || !f.isAccumulator(update.Target) || !f.extreme(s.Cond, update.Value, update.Target, false) {
		return false
	}
	f.startUpdate(s, update.Target)
	return true
}

func (f *reductionFinder) extremeByChoice(e *ir.Choice, accumulator ir.Expr) bool {
	if ir.Same(e.Else, accumulator) {
		return f.extreme(e.Cond, e.Then, accumulator, false)
	}
	return ir.Same(e.Then, accumulator) && f.extreme(e.Cond, e.Else, accumulator, true)
}

func (f *reductionFinder) extreme(cond, candidate, accumulator ir.Expr, negated bool) bool {
	test, ok := CompareCandidate(cond, candidate, accumulator, negated)
	if !ok || f.isTainted(candidate) {
		return false
	}
	op, roundoff := "min", f.reordering()
	if test.Op == ir.Gt || test.Op == ir.Ge {
		op = "max"
	}
	if test.TakesNaN {
		roundoff = 3
	}
	f.combine(op, roundoff)
	return true
}

// CandidateTest is a condition in the form "candidate Op best".
type CandidateTest struct {
	Op ir.Op
	// TakesNaN is set if the condition also holds when either side is NaN, so
	// that the outcome depends on the order of the candidates.
	TakesNaN bool
}

// CompareCandidate recognizes cond, or its negation, as an ordering of candidate and best.
func CompareCandidate(cond, candidate, best ir.Expr, negated bool) (CandidateTest, bool) {
	if not, ok := ir.Bare(cond).(*ir.Unary); ok && not.Op == ir.Not {
		return CompareCandidate(not.X, candidate, best, !negated)
	}
	test, ok := ir.Bare(cond).(*ir.Binary)
	if !ok || !test.Op.IsComparison() || test.Op == ir.Eq || test.Op == ir.Ne {
		return CandidateTest{}, false
	}
	op := test.Op
	// An arithmetic IF compares a difference with zero, which has its sign unless both sides are infinite.
	difference, isDifference := ir.Bare(test.X).(*ir.Binary)
	isDifference = isDifference && difference.Op == ir.Sub && difference.T.IsFloat()
	if isDifference && isZero(test.Y) && (op == ir.Lt || op == ir.Gt) {
		test = &ir.Binary{Op: op, X: difference.X, Y: difference.Y}
	}
	if ir.Same(test.X, best) && ir.Same(test.Y, candidate) {
		op = op.Mirrored()
	} else if !ir.Same(test.X, candidate) || !ir.Same(test.Y, best) {
		return CandidateTest{}, false
	}
	if negated {
		op = op.Negated()
	}
	return CandidateTest{op, negated && best.Type().IsFloat()}, true
}

func isZero(e ir.Expr) bool {
	switch e := ir.Bare(e).(type) {
	case *ir.Convert:
		return isZero(e.X)
	case *ir.RealConst:
		value, err := strconv.ParseFloat(e.Digits, 64)
		return err == nil && value == 0
	}
	value, isLiteral := ir.Literal(e)
	return isLiteral && value == 0
}
