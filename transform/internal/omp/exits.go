package omp

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// keepIterationsWhole lists the actions after which each iteration still runs once, as a whole, and on true values.
var keepIterationsWhole = []string{
	version.Threads, version.Privatize, version.Clone, version.Inspect, version.Induction, version.Simd, version.Pin,
	version.Promote, version.Protect, version.Structure, version.Unswitch, version.WrapAround, version.FirstCall,
	version.Rebase,
}

// OrderExits gives threads to a loop that may end the program with an error. An iteration that is about to do so waits
// for all earlier ones, so the message and the exit status are those of the first that fails.
//
//	DO I = 1, N                            PARALLEL DO ORDERED
//	   IF (K(I) .LT. 0) THEN               DO I = 1, N
//	      PRINT *, I               =>         IF (K(I) .LT. 0) THEN
//	      STOP 1                                 ORDERED
//	   END IF                                       PRINT *, I
//	   A(I) = B(K(I))                               STOP 1
func OrderExits(n *pass.Nest) *version.Version {
	if len(n.Facts.Obstacles) == 0 || !n.IsAnalysed() || n.Facts.DoubtsBounds() {
		return nil
	}
	loop := withExitsInside(n)
	isExit := func(s ir.Stmt) bool { return ordered(n, s) != nil }
	// A callee's assert cannot wait its turn. It may fail out of turn if every way out of the loop is an abort.
	isOtherExit := func(s ir.Stmt) bool { return isExit(s) && deps.Asserted(s) == nil }
	abortsInCallee := !ir.ContainsStmt(loop.Body, isOtherExit) && n.Facts.AssertsInCallee()
	stopsInCall := func(o deps.Obstacle) bool { return o.Cause == deps.Stops && ir.Is[*ir.Call](o.Expr) }
	mayExit := ir.ContainsStmt(loop.Body, isExit) || slices.ContainsFunc(n.Facts.Obstacles, stopsInCall)
	if !mayExit || n.Program.HasExitHandlers() {
		return nil
	}
	if ir.ContainsStmt(loop.Body, func(s ir.Stmt) bool { return isExit(s) && !canOrder(s) }) {
		n.Refuse(nil, "an error exit is tested inside a macro, where no directive can keep it in order",
			"write the test out, or use assert")
		return nil
	}
	site := n.Site
	if loop != n.Loop {
		site = n.Site.Replace([]ir.Stmt{loop}).Site(loop)
	}
	if abortsInCallee {
		site = site.WithAssertsAnywhere()
	}
	exitless := n.DerivedAt(site.WithOrderedExits(), loop)
	v := n.Driver.Solve(exitless)
	inCallees := v == nil && n.Enabled(version.Clone) && slices.ContainsFunc(exitless.Facts.Obstacles, stopsInCall)
	inCallees = inCallees && !leavesOnData(exitless)
	if inCallees {
		exitless = n.DerivedAt(site.WithAllExitsOrdered(), loop)
		v = n.Driver.Solve(exitless)
	}
	if v == nil {
		explainRest(n, exitless, "even with its error exits kept in order")
	}
	splitsIterations := func(action string) bool { return !slices.Contains(keepIterationsWhole, action) }
	if v == nil || slices.ContainsFunc(v.Actions, splitsIterations) || inCallees && v.Has(version.Clone) {
		return nil
	}
	o := &exitOrderer{n: n, v: v, inCallees: inCallees}
	v.Body = build.ReplaceStmts(v.Body, o.sharedLoop)
	if o.failed {
		return nil
	}
	v.Directive = nil
	v.Scratch = ir.AppendNew(v.Scratch, v.Private...)
	v.Did(version.Exits)
	return v
}

type exitOrderer struct {
	n *pass.Nest
	v *version.Version
	// inCallees is set if the exits of callees are to be ordered too.
	inCallees, failed bool
}

func (o *exitOrderer) Ordered(s ir.Stmt) []ir.Stmt { return ordered(o.n, s) }

// CanClone leaves out assert, whose message names its function.
func (o *exitOrderer) CanClone(s ir.Stmt) bool {
	namesFunction := bytes.Contains(s.At().Span.Text(), []byte("__func__"))
	return deps.Asserted(s) == nil && canOrder(s) && !namesFunction
}

// withClones returns a loop whose calls go to clones with ordered exits, and reports whether any do.
func (o *exitOrderer) withClones(loop []ir.Stmt) ([]ir.Stmt, bool) {
	if !o.inCallees {
		return loop, false
	}
	redirected, keepClones, found, ok := o.n.Clones.RedirectExits(loop, o)
	if !ok {
		o.n.Refuse(nil, "a routine that it calls may end the program, and cannot be cloned to do so in order",
			"make the check in the loop itself")
		o.failed = true
	}
	if !ok || !found {
		return loop, false
	}
	o.v.Did(version.Clone)
	o.v.Commits = append(o.v.Commits, keepClones)
	return redirected, true
}

// sharedLoop orders the exits in a loop whose iterations threads share.
func (o *exitOrderer) sharedLoop(s ir.Stmt) ([]ir.Stmt, bool) {
	directive, ok := s.(*ir.OpenMP)
	if !ok || !strings.HasSuffix(directive.Construct, "for") {
		isExit := func(s ir.Stmt) bool { return ordered(o.n, s) != nil }
		inLanes := ok && strings.HasSuffix(directive.Construct, "simd")
		if inLanes && (ir.ContainsStmt(directive.Body, isExit) || o.inCallees && len(ir.CallsIn(directive.Body)) > 0) {
			o.failed = true
		}
		return nil, false
	}
	body, hasExit := o.withClones(directive.Body)
	body = build.ReplaceStmts(body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if ir.Is[*ir.OpenMP](s) {
			return o.sharedLoop(s)
		}
		replacement := ordered(o.n, s)
		hasExit = hasExit || replacement != nil
		return replacement, replacement != nil
	})
	if !hasExit {
		return []ir.Stmt{s}, true
	}
	clauses := append(slices.Clip(directive.Clauses), ir.Clause{Name: "ordered"})
	if !slices.ContainsFunc(clauses, func(c ir.Clause) bool { return c.Name == "schedule" }) {
		clauses = append(clauses, ir.Clause{Name: "schedule", Modifier: "static"})
	}
	return []ir.Stmt{&ir.OpenMP{Construct: directive.Construct, Clauses: clauses, Body: body}}, true
}

// ordered returns what stands for an assert, or an IF with an arm that ends the program; or nil for anything else.
func ordered(n *pass.Nest, s ir.Stmt) []ir.Stmt {
	inOrder := func(list []ir.Stmt) []ir.Stmt { return []ir.Stmt{&ir.OpenMP{Construct: "ordered", Body: list}} }
	if cond := deps.Asserted(s); cond != nil && !ir.HasEffects(cond) {
		fails := &ir.Unary{Typed: ir.Typed{T: ir.Bool}, Op: ir.Not, X: asWritten(s, cond)}
		return build.When(fails, inOrder([]ir.Stmt{s}))
	}
	test, ok := s.(*ir.If)
	if !ok || !n.Program.EndsProgram(test.Then) && !n.Program.EndsProgram(test.Else) {
		return nil
	}
	return []ir.Stmt{build.WithBodies(test, func(arm []ir.Stmt) []ir.Stmt {
		if n.Program.EndsProgram(arm) {
			return inOrder(build.Unchained(arm))
		}
		return build.ReplaceStmts(arm, func(s ir.Stmt) ([]ir.Stmt, bool) {
			replacement := ordered(n, s)
			return replacement, replacement != nil
		})
	})}
}

// maxLastWords bounds the statements, from a label to a STOP, that are copied into a loop.
const maxLastWords = 6

// withExitsInside returns the loop with a copy of the statements that end the program in place of each jump to them.
func withExitsInside(n *pass.Nest) *ir.Loop {
	body := build.ReplaceStmts(n.Loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		jump, ok := s.(*ir.Goto)
		if !ok {
			return nil, false
		}
		words := lastWordsAt(n, jump.Target)
		return ir.Copy(words), words != nil
	})
	if slices.Equal(body, n.Loop.Body) {
		return n.Loop
	}
	return build.CopyLoop(build.WithBody(n.Loop, body))
}

// lastWordsAt returns the statements that follow a label in the routine's outermost list, if they end the program.
func lastWordsAt(n *pass.Nest, label *ir.Label) []ir.Stmt {
	body := n.Routine.Body
	start := slices.IndexFunc(body, func(s ir.Stmt) bool {
		place, ok := s.(*ir.LabelDef)
		return ok && place.Label == label
	})
	// In C, a name there may mean something else in the loop.
	isHidden := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		isNamesake := func(other *ir.Var) bool { return other != v && other.Name == v.Name }
		return v != nil && slices.ContainsFunc(n.Routine.Vars, isNamesake)
	}
	var words []ir.Stmt
	for _, s := range body[start+1:] {
		isPlain := ir.Is[*ir.Eval](s) || ir.Is[*ir.IO](s) || ir.Is[*ir.Stop](s) || ir.Is[*ir.Assign](s)
		switch {
		case start < 0 || len(words) == maxLastWords || s.At().Pinned || ir.ContainsExpr([]ir.Stmt{s}, isHidden):
			return nil
		case isPlain:
			words = append(words, s)
		case !ir.Is[*ir.Continue](s) && !ir.Is[*ir.Declaration](s) && !ir.Is[*ir.LabelDef](s):
			return nil
		}
		if n.Program.EndsProgram(words) {
			return words
		}
	}
	return nil
}

// canOrder reports whether the test of an exit has text of its own.
func canOrder(exit ir.Stmt) bool {
	if deps.Asserted(exit) != nil {
		return exit.At().HasText() && assertText.Match(exit.At().Span.Text())
	}
	return exit.At().Origin != ir.Expanded
}

var assertText = regexp.MustCompile(`^assert\s*(\((?s:.*)\))\s*;$`)

// asWritten returns the condition of an assert with the text of the macro's argument, parentheses and all.
func asWritten(assertion ir.Stmt, cond ir.Expr) ir.Expr {
	span := assertion.At().Span
	at := assertText.FindSubmatchIndex(span.Text())
	if at == nil {
		return cond
	}
	span.Start, span.End = span.Start+at[2], span.Start+at[3]
	return &ir.Paren{Typed: ir.Typed{Node: ir.Node{Span: span}, T: cond.Type()}, X: cond}
}

// explainRest notes for the report what keeps a loop serial once some of its obstacles are out of the way.
func explainRest(n, rest *pass.Nest, given string) {
	for _, d := range rest.Facts.Carried {
		if d.Var != nil {
			n.Refuse(d.Var, given+", its iterations may depend on each other through "+d.Var.Name, "")
		}
	}
}
