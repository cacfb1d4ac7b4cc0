package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// assurances are the lines by which a user vouches for what cannot be proved.
// Each %s is a variable.
type assurances struct{ concurrent, concurrentCall, permutation, private, sized string }

var assurancesIn = [...]assurances{
	ir.Fortran: {
		"C*$* ASSERT DO (CONCURRENT)", "C*$* ASSERT CONCURRENT CALL", "C*$* ASSERT PERMUTATION (%s)",
		"C*$* ASSERT PRIVATE (%s)", "C*$* ASSERT PRIVATE (%s(length))",
	},
	ir.C: {
		"#pragma concurrent", "#pragma concurrent call", "#pragma permutation(%s)",
		"#pragma private(%s)", "#pragma private(%s[length])",
	},
}

// A premise is all that its assertion says, which is more than the one obstacle needs.
const (
	isConcurrent       = "no iteration touches an array element that another one writes"
	callsAreConcurrent = "the calls may run in any order, and at the same time as the other iterations"
)

// vouch advises to put an assertion on the loop.
func vouch(n *pass.Nest, premise, assertion string) string {
	return fmt.Sprintf("if %s, put `%s` above line %d", premise, assertion, n.Loop.Span.Line())
}

// obstacleTexts holds each obstacle's label in a graph, its message and its hint.
var obstacleTexts = map[deps.Cause]struct{ label, message, hint string }{
	deps.InputOutput: {"I/O", "input and output must stay in order",
		"move it out of the loop, or under a flag that the loop does not change"},
	deps.Stops: {"stop", "the loop may stop the program",
		"make the check in a loop of its own, beforehand"},
	deps.UnknownCall: {"call", "the effects of a call are unknown",
		"name the file that defines the routine on the command line too"},
	deps.Volatile: {"volatile", "volatile accesses must stay in order", "work on a copy that is not volatile"},
	deps.Unmodelled: {"unknown", "the loop holds a construct whose effects are not analysed",
		"write it with plain assignments and loops"},
	deps.Directive: {"directive", "the loop holds an OpenMP directive",
		"remove the directive to have the whole nest considered"},
	deps.ThreadPrivate: {"threadprivate", "the loop uses a variable of which each thread has its own copy",
		"copy the value to an ordinary variable before the loop"},
	deps.Leaves: {"exit", "a jump may leave the loop early",
		"find the last iteration first, and then loop up to it"},
	deps.Tangled: {"jump", "a jump goes into the loop, or back inside it without forming a loop",
		"use block IF and DO instead"},
	deps.SharedIndex: {"index", "a callee reads the index, and would not see a thread's copy of it",
		"pass the index as an argument"},
	deps.Uncounted: {"index", "the index is not an integer that only the loop changes, or the bounds have side effects",
		"count with a local integer, between plain bounds"},
	deps.Overrun: {"bounds", "a subscript leaves its array, and may reach a variable that lies beside it",
		"declare the array with the size that the loop uses"},
	deps.TooComplex: {"size", "the loop is too big or too deeply nested for the analysis",
		"move part of it into a routine of its own"},
}

// obstacleReasons gives one reason for all the obstacles that would read alike.
func obstacleReasons(n *pass.Nest) (reasons []Reason) {
	for _, o := range n.Facts.Obstacles {
		reason := obstacleReason(n, o)
		i := slices.IndexFunc(reasons, func(r Reason) bool {
			a, b := r.Message, reason.Message
			return a.Format == b.Format && slices.EqualFunc(a.Args, b.Args, sameCallee)
		})
		if i >= 0 {
			reasons[i].Lines = ir.AppendNew(reasons[i].Lines, reason.Lines...)
		} else if len(reasons) < maxReasons {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

func sameCallee(a, b ir.Expr) bool {
	first, isNamed := a.(*ir.RoutineRef)
	second, isNamedToo := b.(*ir.RoutineRef)
	return isNamed && isNamedToo && first.Symbol == second.Symbol
}

func obstacleReason(n *pass.Nest, o deps.Obstacle) Reason {
	reason := plainReason(obstacleTexts[o.Cause].message, obstacleTexts[o.Cause].hint)
	reason.Lines = lines(o.Stmt)
	call, isCall := o.Expr.(*ir.Call)
	switch {
	case isCall && o.Cause == deps.UnknownCall:
		reason.Message, reason.Hint = explainCall(n, call)
	case isCall:
		reason.Message = version.Phrasef(reason.Message.Format+", in %s", call.Callee)
	case o.Cause == deps.Unmodelled:
		nameUnmodelled(n, o, &reason)
	}
	return reason
}

// gapTexts says of a routine why a call of it has no summary, and what would give it one.
var gapTexts = map[deps.Gap]struct{ message, hint string }{
	deps.Unfollowed: {"%s is too involved to follow", "use block IF and DO in %s, in place of jumps"},
	deps.Undefined:  {"the source of %s was not given", "if %s has a source file, name it on the command line too"},
	deps.Indirect:   {"%s may be any routine", "call the routine by its name, in place of %s"},
	deps.Entered:    {"%s is an ENTRY that cannot be followed", "make %s a routine of its own"},
	deps.Unreadable: {"%s could not be read", "correct the errors in %s"},
	deps.Mismatched: {"the arguments of %s cannot be matched with one definition",
		"pass %s the number and kinds of arguments that it declares"},
	deps.Wrapping: {"the subscripts or bounds in %s may wrap around",
		"compile %s without -fwrapv, if they never do"},
	deps.Recursive: {"the recursion in %s is too involved to follow", "turn the recursion in %s into a loop"},
	deps.Allocating: {"the memory that %s handles may outlast the iteration",
		"keep the pointer of %s in one local variable, and allocate and free in the same iteration"},
	deps.Oversized: {"%s is in another file, and runs too much code to follow from here",
		"move %s into this file"},
	deps.OverBudget: {"%s touches too many variables, or runs too much code, for the analysis",
		"call from the loop only the part of %s that it needs"},
}

func explainCall(n *pass.Nest, call *ir.Call) (message, hint Phrase) {
	culprit, gap := n.Program.FirstGap(call)
	vouch := vouch(n, callsAreConcurrent, assurancesIn[n.File.Language].concurrentCall)
	texts := gapTexts[gap]
	if callee, ok := culprit.Callee.(*ir.RoutineRef); ok && strings.HasPrefix(callee.Symbol, "_gfortran_") {
		texts.message = "the intrinsic %s has a state of its own, or does input or output"
		texts.hint = "call %s outside the loop"
	}
	message = version.Phrasef("the effects of calling %s are unknown: "+texts.message, call.Callee, culprit.Callee)
	return message, version.Phrasef(texts.hint+"; or, "+vouch, culprit.Callee)
}

// dependenceHint advises an assertion where a dependence is only feared, and an
// edit where it is real.
func dependenceHint(n *pass.Nest, d *deps.Dependence) Phrase {
	name, says := "the storage", assurancesIn[n.File.Language]
	if d.Var != nil {
		name = d.Var.Name
	}
	hint := ""
	switch index := indexArray(d.Source.Expr); {
	case d.Aliased:
		hint = vouch(n, isConcurrent, says.concurrent)
	case d.Var != nil && d.Var.Type.IsScalar() && (d.Var.Type.Kind != ir.Pointer || ir.VarOf(d.Source.Expr) == d.Var):
		hint = "set " + name + " before each use in every iteration, or only accumulate into it"
	case index != nil && ir.Same(d.Source.Expr, d.Sink.Expr):
		return version.Phrasef(vouch(n, index.Name+" never repeats a value", says.permutation), ir.NewRef(index))
	case constantDistance(d) == 0 && !staysPut(n, d):
		hint = vouch(n, isConcurrent, says.concurrent)
	case staysPut(n, d) && d.Source.Write:
		if hint, ok := privacyHint(n, d); ok {
			return hint
		}
		hint = "if " + name + " is work space, set every element that an iteration reads at its start, " +
			"and use none after the loop"
	case d.Source.Write && !d.Sink.Write:
		hint = "this is a recurrence; if the old values of " + name + " would do, read them from a copy"
	case d.Source.Write:
		hint = "give each iteration its own elements of " + name
	default:
		hint = "write the results to another array than " + name
	}
	return Phrase{Format: hint}
}

// privacyHint advises to assert that the array of a dependence is work space, if that could give it copies.
func privacyHint(n *pass.Nest, d *deps.Dependence) (hint Phrase, ok bool) {
	may, needsLength := n.Facts.MayAssertPrivate(d)
	if !may {
		return hint, false
	}
	says := assurancesIn[n.File.Language]
	premise := "no iteration reads what another has stored in " + d.Var.Name +
		", and nothing after the loop needs what any but the last has"
	if needsLength {
		return version.Phrasef(vouch(n, premise, says.sized)+", with its length filled in", ir.NewRef(d.Var)), true
	}
	return version.Phrasef(vouch(n, premise, says.private), ir.NewRef(d.Var)), true
}

// staysPut reports whether the references name the same elements in every
// iteration, as far as their text tells.
func staysPut(n *pass.Nest, d *deps.Dependence) bool {
	varies := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		switch {
		case v == nil || v == d.Var:
			return ir.Is[*ir.Call](e)
		case v == n.Loop.Index || v.Type.Kind == ir.Array:
			return true
		}
		return !ir.IsIndexIn(n.Loop.Body, v) && !n.Facts.IsInvariant(e)
	}
	moves := func(e ir.Expr) bool { return e == nil || ir.Contains(e, varies) }
	return !moves(d.Source.Expr) && !moves(d.Sink.Expr)
}

// indexArray returns IP for A(IP(I)), or nil.
func indexArray(e ir.Expr) *ir.Var {
	if element, ok := e.(*ir.Index); ok {
		for _, subscript := range element.Subs {
			if inner, ok := ir.Bare(subscript).(*ir.Index); ok && len(inner.Subs) == 1 {
				return ir.VarOf(ir.Bare(inner.Base))
			}
		}
	}
	return nil
}
