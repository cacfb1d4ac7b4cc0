package clone

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file clones the callees that may end the program, so that their exits can wait for a loop's earlier iterations.
// The originals cannot have that directive, since other threads may call them.

// Exits says how to keep error exits in order.
type Exits interface {
	// Ordered returns what stands for a statement that holds an exit, or nil for any other.
	Ordered(s ir.Stmt) []ir.Stmt
	// CanClone reports whether such a statement does the same in a clone.
	CanClone(s ir.Stmt) bool
}

// RedirectExits returns a copy of list whose calls go to clones with ordered exits, and reports whether any do.
// The clones are kept once commit has run.
func (set *Set) RedirectExits(list []ir.Stmt, exits Exits) (redirected []ir.Stmt, commit func(), found, ok bool) {
	var used []*clone
	redirected, ok = ir.Rewrite(list, set.exitRedirection(list, exits, &used))
	return redirected, func() { set.addClones(used) }, len(used) > 0, ok && !slices.ContainsFunc(used, hasFailed)
}

// returningCalls lists the calls in some statements, but for those on the way to an exit.
func (set *Set) returningCalls(list []ir.Stmt) []*ir.Call {
	var last []*ir.Call
	ir.Walk(list, func(s ir.Stmt) bool {
		if test, ok := s.(*ir.If); ok {
			ir.Bodies(test, func(arm []ir.Stmt) {
				if set.program.EndsProgram(arm) {
					last = append(last, ir.CallsIn(arm)...)
				}
			})
		}
		return true
	})
	return slices.DeleteFunc(ir.CallsIn(list), func(call *ir.Call) bool { return slices.Contains(last, call) })
}

func (set *Set) exitRedirection(list []ir.Stmt, exits Exits, used *[]*clone) func(ir.Expr) ir.Expr {
	returning := set.returningCalls(list)
	var redirect func(ir.Expr) ir.Expr
	redirect = func(e ir.Expr) ir.Expr {
		call, ok := e.(*ir.Call)
		if !ok || !slices.Contains(returning, call) || !set.leadsToExit(call, exits, map[*ir.Routine]bool{}) {
			return nil
		}
		callee := set.program.Callee(call)
		if callee == nil || call.ByReference != (set.program.FileOf(callee).Language == ir.Fortran) {
			*used = append(*used, &clone{failed: true})
			return nil
		}
		c := set.orderedClone(callee, exits)
		*used = ir.AppendNew(*used, c)
		args := slices.Clone(call.Args)
		for i, arg := range call.Args {
			args[i], ok = ir.RewriteExpr(arg, redirect)
			c.failed = c.failed || !ok
		}
		return c.callOf(call, args, nil)
	}
	return redirect
}

func (set *Set) leadsToExit(call *ir.Call, exits Exits, seen map[*ir.Routine]bool) bool {
	return slices.ContainsFunc(set.program.Entered(call), func(r *ir.Routine) bool {
		if seen[r] {
			return false
		}
		seen[r] = true
		leadsOn := func(next *ir.Call) bool { return set.leadsToExit(next, exits, seen) }
		hasExit := holdsExit(r.Body, exits) || set.program.LastWords(r) != nil
		return hasExit || slices.ContainsFunc(set.returningCalls(r.Body), leadsOn)
	})
}

func holdsExit(list []ir.Stmt, exits Exits) bool {
	return ir.ContainsStmt(list, func(s ir.Stmt) bool { return exits.Ordered(s) != nil })
}

func (set *Set) orderedClone(r *ir.Routine, exits Exits) *clone {
	siblings := slices.DeleteFunc(slices.Clone(set.clones), func(c *clone) bool { return c.original != r })
	if i := slices.IndexFunc(siblings, func(c *clone) bool { return c.OrdersExits }); i >= 0 {
		return siblings[i]
	}
	c := &clone{original: r, Routine: set.routineFor(r)}
	c.OrdersExits = true
	set.clones = append(set.clones, c)
	isUnfit := func(s ir.Stmt) bool { return exits.Ordered(s) != nil && !exits.CanClone(s) }
	c.failed = r.Pure || !set.isClonable(c) || ir.ContainsStmt(r.Body, isUnfit)
	last := set.program.LastWords(r)
	body := r.Body[:len(r.Body)-len(last)]
	redirect, jumps := set.exitRedirection(body, exits, &c.callees), ir.CountJumps(r.Body)
	for _, s := range body {
		one := []ir.Stmt{s}
		isRedirected := func(e ir.Expr) bool { return redirect(e) != nil }
		if c.failed || !holdsExit(one, exits) && !ir.ContainsExpr(one, isRedirected) {
			continue
		}
		rewritten, ok := ir.Rewrite(one, redirect)
		rewritten = build.ReplaceStmts(rewritten, func(s ir.Stmt) ([]ir.Stmt, bool) {
			ordered := exits.Ordered(s)
			return ordered, ordered != nil
		})
		c.failed = !ok || s.At().Pinned || !ir.IsSealed(one, jumps)
		c.Edits = append(c.Edits, ir.Edit{Old: s, New: rewritten})
	}
	for i, s := range last {
		edit := ir.Edit{Old: s}
		if i == 0 {
			edit.New = []ir.Stmt{&ir.OpenMP{Construct: "ordered", Body: last}}
		}
		c.failed = c.failed || s.At().Pinned
		c.Edits = append(c.Edits, edit)
	}
	c.failed = c.failed || slices.ContainsFunc(c.callees, hasFailed)
	return c
}
