package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file explains what keeps a loop serial, other than dependences.

// obstacleTexts holds each obstacle's label in a graph, its message and its hint.
var obstacleTexts = map[deps.Cause]struct{ label, message, hint string }{
	deps.InputOutput: {"I/O", "input and output must stay in order",
		"if it only reports progress, put it under a flag that the loop does not change; " +
			"otherwise keep the values in an array, and read them before the loop or write them after it"},
	deps.Stops: {"stop", "the loop may stop the program",
		"make the check in a loop of its own, beforehand"},
	deps.UnknownCall: {"call", "the effects of a call are unknown",
		"name the file that defines the routine on the command line too"},
	deps.Volatile: {"volatile", "volatile accesses must stay in order",
		"if nothing else touches it meanwhile, work on a copy that is not volatile"},
	deps.Unmodelled: {"unknown", "the loop holds a construct whose effects are not analysed",
		"write it with plain assignments and loops"},
	deps.Directive: {"directive", "the loop holds an OpenMP directive",
		"remove the directive to have the whole nest considered"},
	deps.ThreadPrivate: {"threadprivate", "the loop uses a variable of which each thread has its own copy",
		"copy the value to an ordinary variable before the loop"},
	deps.Leaves: {"exit", "a jump may leave the loop early",
		"if its test needs nothing that the loop computes, find the last iteration first, and then loop up to it"},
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

// obstacleReasons gives one reason for all the obstacles that would read alike, but for those of some causes.
func obstacleReasons(n *pass.Nest, omitted ...deps.Cause) (reasons []Reason) {
	// Error exits are kept in order by a pass, so moving one helps only where nothing else is at fault.
	isOther := func(o deps.Obstacle) bool { return o.Cause != deps.Stops }
	onlyStops := !slices.ContainsFunc(n.Facts.Obstacles, isOther) && len(n.Effort.Refusals) == 0
	for _, o := range n.Facts.Obstacles {
		if slices.Contains(omitted, o.Cause) {
			continue
		}
		reason := obstacleReason(n, o)
		if o.Cause == deps.Stops && !onlyStops {
			reason.Hint = Phrase{}
		}
		i := slices.IndexFunc(reasons, func(r Reason) bool {
			a, b := r.Message, reason.Message
			return a.Format == b.Format && slices.EqualFunc(a.Args, b.Args, sameName)
		})
		asksTheSame := func(r Reason) bool { return r.Hint.Format == reason.Hint.Format }
		if i >= 0 {
			reasons[i].Lines = ir.AppendNew(reasons[i].Lines, reason.Lines...)
		} else if len(reasons) < maxReasons || !slices.ContainsFunc(reasons, asksTheSame) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

func sameName(a, b ir.Expr) bool {
	first, isRoutine := a.(*ir.RoutineRef)
	second, isRoutineToo := b.(*ir.RoutineRef)
	return isRoutine && isRoutineToo && first.Symbol == second.Symbol || ir.Same(a, b)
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
		if origin := n.Facts.OriginOf(o); origin.Call != nil && origin.Stmt != nil {
			reason.Message.Format += " (" + placeOf(origin.Stmt, o.Stmt) + ")"
		}
	case o.Cause == deps.Unmodelled:
		nameUnmodelled(n, o, &reason)
	case o.Cause == deps.Uncounted:
		nameUncounted(n, o, &reason)
	case o.Expr != nil && (o.Cause == deps.Volatile || o.Cause == deps.ThreadPrivate || o.Cause == deps.Overrun):
		reason.Message = version.Phrasef("%s: "+reason.Message.Format, o.Expr)
	}
	return reason
}

// nameUncounted says which of the demands on a loop's index is not met.
func nameUncounted(n *pass.Nest, o deps.Obstacle, reason *Reason) {
	switch index := ir.NewRef(n.Loop.Index); {
	case n.Loop.Index.Type.Kind != ir.Integer:
		reason.Message = version.Phrasef("the index %s is not an integer", index)
		reason.Hint = version.Phrasef("if a change in rounding will do, count with an integer, and compute %s from it",
			index)
	case o.Expr != nil:
		reason.Message = version.Phrasef("the body may reach the index %s other than to read it by name", index)
		reason.Hint = version.Phrasef("if it never changes %s, count with a new local variable", index)
	}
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
	deps.Oversized: {"%s is in another file, and runs too much code to follow from here",
		"move %s into this file"},
	deps.OverBudget: {"%s touches too many variables, or runs too much code, for the analysis",
		"call from the loop only the part of %s that it needs"},
}

func explainCall(n *pass.Nest, call *ir.Call) (message, hint Phrase) {
	culprit, gap := n.Program.FirstGap(call)
	texts := gapTexts[gap]
	kind := libraryKindOf(culprit, gap)
	if kind != nil {
		texts.message = kind.message
		texts.hint = kind.hint
	}
	switch {
	case kind == nil:
		message = version.Phrasef("the effects of calling %s are unknown: "+texts.message, call.Callee, culprit.Callee)
	case culprit == call:
		message = version.Phrasef(texts.message, culprit.Callee)
	default:
		message = version.Phrasef("below the call of %s, "+texts.message, call.Callee, culprit.Callee)
	}
	return message, version.Phrasef(texts.hint, culprit.Callee)
}
