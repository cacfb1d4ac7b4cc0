package clone

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file gives a thread its own work space in an array that also holds a table. The table stays where it is, so a
// routine that is passed the array for both uses is cloned, to take the two apart.
//
//	SUBROUTINE RFFTF(N, R, W)                    SUBROUTINE RFFTF_OWN(N, R, W, W_OWN)
//	CALL PASSES(N, R, W, W(N+1))        =>       CALL PASSES(N, R, W_OWN, W(N+1))

// Part returns a copy of loop that has own for the work space of v. The clones are kept once commit has run.
func (set *Set) Part(loop *ir.Loop, v, own *ir.Var, parting *deps.Parting) (parted *ir.Loop, commit func(), ok bool) {
	p := &parter{Set: set, Parting: parting, whole: v, own: own}
	parted, ok = build.RewriteLoop(loop, p.replace)
	return parted, func() { set.addClones(p.used) }, ok && p.succeeded()
}

// parter rewrites the mentions of one array in one routine.
type parter struct {
	*Set
	*deps.Parting
	whole, own *ir.Var
	used       []*clone
	// found holds the parting's mentions that have been met.
	found  []ir.Expr
	failed bool
}

// succeeded is false if an earlier rewrite has put another expression in the place of a mention.
func (p *parter) succeeded() bool {
	return !p.failed && len(p.found) == len(p.Table)+len(p.Passed) && !slices.ContainsFunc(p.used, hasFailed)
}

func (p *parter) replace(e ir.Expr) ir.Expr {
	if slices.Contains(p.Table, e) {
		p.found = ir.AppendNew(p.found, e)
		p.failed = p.failed || ir.CountUses([]ir.Stmt{&ir.Eval{X: e}}, p.whole) > 1
		return e
	}
	if call, ok := e.(*ir.Call); ok {
		if i := slices.IndexFunc(call.Args, func(arg ir.Expr) bool { return p.Passed[arg] != nil }); i >= 0 {
			return p.redirected(call, call.Args[i])
		}
	}
	return build.Renaming(p.whole, p.own)(e)
}

// redirected returns a call of a clone, which gets the work space for one argument as a further one.
func (p *parter) redirected(call *ir.Call, both ir.Expr) ir.Expr {
	callee := p.program.Callee(call)
	if callee == nil || call.ByReference != (p.program.FileOf(callee).Language == ir.Fortran) {
		p.failed = true
		return call
	}
	p.found = ir.AppendNew(p.found, both)
	c := p.partedClone(callee, p.Passed[both])
	p.used = ir.AppendNew(p.used, c)
	var args []ir.Expr
	add := func(arg ir.Expr, replace func(ir.Expr) ir.Expr) {
		arg, ok := ir.RewriteExpr(arg, replace)
		args = append(args, arg)
		p.failed = p.failed || !ok
	}
	for _, arg := range call.Args {
		if arg == both {
			add(arg, nil)
		} else {
			add(arg, p.replace)
		}
	}
	add(both, build.Renaming(p.whole, p.own))
	return c.callOf(call, args[:len(call.Args)], args[len(call.Args):])
}

func (set *Set) partedClone(r *ir.Routine, parting *deps.Parting) *clone {
	for _, c := range set.clones {
		if c.parting == parting {
			return c
		}
	}
	own := ir.NewTemporary(parting.Var.Name+"_own", parting.Var.Type)
	c := &clone{original: r, parting: parting, Routine: set.routineFor(r)}
	c.Extra = []*ir.Var{own}
	set.clones = append(set.clones, c)
	p := &parter{Set: set, Parting: parting, whole: parting.Var, own: own}
	set.rewriteClone(c, p.replace)
	c.callees = p.used
	isMoved := slices.Contains(ir.AssignedVars(r.Body), parting.Var) && parting.Var.Type.Kind == ir.Pointer
	c.failed = c.failed || !p.succeeded() || isMoved || r.Pure || needsInterface(r) && r.Scope != nil ||
		!set.isClonable(c)
	return c
}
