package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// MarkColdArms puts a STOP in place of each arm of an IF that the scheduler could not move: one that prints,
// leaves the nest or makes a call. Such a nest does as the original does, so long as it does not stop.
func MarkColdArms(f *Form) bool {
	body := bottomUp(f.Loop.Body, func(s ir.Stmt) []ir.Stmt {
		if !ir.Is[*ir.If](s) {
			return []ir.Stmt{s}
		}
		return []ir.Stmt{build.WithBodies(s, func(arm []ir.Stmt) []ir.Stmt {
			if _, isMarked := ir.Only[*ir.Stop](arm); !isMarked && slices.ContainsFunc(arm, isCold) {
				return []ir.Stmt{&ir.Stop{}}
			}
			return arm
		})}
	})
	f.IsHopeless = f.IsHopeless || slices.ContainsFunc(body, isCold) || !ir.ContainsStmt(body, ir.IsLoop)
	f.IsHopeless = f.IsHopeless || hasScaledBound(build.WithBody(f.Loop, body))
	return !f.IsHopeless && f.setBody(body)
}

// isCold reports whether a statement does something beyond the scheduler's model whichever way its IFs go.
func isCold(s ir.Stmt) (cold bool) {
	ir.Exprs(s, func(e ir.Expr) { cold = cold || ir.HasEffects(e) })
	switch s := s.(type) {
	case *ir.Assign, *ir.LabelDef, *ir.Continue:
		return cold
	case *ir.If:
		return cold || slices.ContainsFunc(s.Then, isCold) && slices.ContainsFunc(s.Else, isCold)
	case *ir.Loop, *ir.Block:
		return cold || slices.ContainsFunc(ir.BodyOf(s), isCold)
	}
	return true
}

func isStop(s ir.Stmt) bool { return ir.Is[*ir.Stop](s) }

// Specialize removes the IFs that go one way throughout the nest, by proof or under a test: those that lead
// to a STOP, and in inlined code those that tell increments or tiny sizes apart (Allen and Cocke's unswitching,
// "A catalogue of optimizing transformations", 1972).
//
//	IF (DEBUG) PRINT *, I                  given .NOT. DEBUG and LDA .NE. 1:
//	IF (LDA .EQ. 1) THEN          =>
//	   Y(I) = 0                            Y(IY) = 0
//	ELSE
//	   Y(IY) = 0
func Specialize(f *Form) bool {
	if len(f.Inlined) == 0 && !ir.ContainsStmt(f.Loop.Body, isStop) || f.traced() == nil {
		return false
	}
	var decide func([]*deps.Point) []ir.Stmt
	decide = func(points []*deps.Point) (result []ir.Stmt) {
		for _, pt := range points {
			if arm, decided := f.armTaken(pt); decided {
				result = append(result, build.Unchained(decide(arm))...)
			} else {
				result = append(result, withPoints(pt.Stmt, pt, decide))
			}
		}
		return result
	}
	body := decide(f.trace.Root.Bodies[0])
	if slices.Equal(body, f.Loop.Body) {
		return false
	}
	f.require(f.trace.Test())
	return f.setBody(body)
}

func (f *Form) armTaken(pt *deps.Point) (arm []*deps.Point, decided bool) {
	s, ok := pt.Stmt.(*ir.If)
	if !ok {
		return nil, false
	}
	then, otherwise := pt.Bodies[0], pt.Bodies[1]
	holds, fails := s.Cond, &ir.Unary{Typed: ir.Typed{T: ir.Bool}, Op: ir.Not, X: s.Cond}
	switch {
	case slices.ContainsFunc(s.Then, isStop):
		return otherwise, f.ensure(pt, fails)
	case slices.ContainsFunc(s.Else, isStop):
		return then, f.ensure(pt, holds)
	case pt.Proves(nil, holds):
		return then, true
	case pt.Proves(nil, fails):
		return otherwise, true
	}
	outcome, expected := pt.Expects(s.Cond)
	if outcome {
		return then, expected && pt.Require(holds)
	}
	return otherwise, expected && pt.Require(fails)
}

// ensure makes a condition hold at a point, by a test of sizes or of a flag.
func (f *Form) ensure(pt *deps.Point, cond ir.Expr) bool {
	// A test that the nest ends before its first report, every hundred steps, would seldom pass.
	isPeriodic := ir.Contains(cond, func(e ir.Expr) bool { return modulus(e) > 0 })
	if !isPeriodic && pt.Require(cond) {
		return true
	}
	for _, sufficient := range alternatives(cond) {
		if f.isFlag(sufficient) {
			f.require(sufficient)
			return true
		}
	}
	return false
}

// alternatives returns a condition, and the parts of it of which each makes it true.
func alternatives(cond ir.Expr) []ir.Expr {
	if not, ok := cond.(*ir.Unary); ok && not.Op == ir.Not {
		both, ok := ir.Bare(not.X).(*ir.Binary)
		if ok && (both.Op == ir.And || both.Op == ir.AndThen) {
			negation := func(e ir.Expr) ir.Expr { return &ir.Unary{Typed: ir.Typed{T: ir.Bool}, Op: ir.Not, X: e} }
			whole := []ir.Expr{ir.NewNot(not.X)}
			return slices.Concat(whole, alternatives(negation(both.X)), alternatives(negation(both.Y)))
		}
		return []ir.Expr{ir.NewNot(not.X)}
	}
	return []ir.Expr{cond}
}

// isFlag reports whether a test can be made before the nest, and has one outcome throughout.
func (f *Form) isFlag(cond ir.Expr) bool {
	return CanTestEarly(f.File, f.Loop, cond) && f.survey().IsInvariant(cond)
}

// CanTestEarly reports whether a condition in a loop can be evaluated before it, and may well not change in it.
func CanTestEarly(file *ir.File, loop *ir.Loop, cond ir.Expr) bool {
	isUnsafe := func(e ir.Expr) bool {
		mayRaise := false
		ir.Operands(e, func(x ir.Expr) { mayRaise = mayRaise || file.WatchesExceptions && x.Type().IsFloat() })
		return mayRaise || ir.VarOf(e) != nil && ir.VarOf(e).Optional || ir.Is[*ir.Substring](e) || ir.IsUserFunction(e)
	}
	changed := ir.AssignedVars([]ir.Stmt{loop})
	return ir.IsWritable(cond) && !ir.HasEffects(cond) && !ir.MayFault(cond) && !ir.MentionsAny(cond, changed) &&
		!ir.Contains(cond, isUnsafe)
}

// modulus returns the constant by which e takes a remainder, or 0.
func modulus(e ir.Expr) int64 {
	switch e := e.(type) {
	case *ir.Binary:
		by, _ := ir.Literal(e.Y)
		if e.Op == ir.Rem {
			return by
		}
		if e.Op == ir.BitAnd && by == 1 {
			return 2
		}
	case *ir.Intrinsic:
		if e.Name == "mod" && e.T.Kind == ir.Integer {
			by, _ := ir.Literal(e.Args[1])
			return by
		}
	}
	return 0
}
