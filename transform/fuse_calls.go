package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/fuse"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file reads a run whose stages are routines. The run is made the body of a loop of one trip, whose calls are
// inlined. The calls stay as the fallback.
//
//	CALL FLUX(N, U, F)               DO I = 1, N: F(I) = U(I)**2
//	CALL DIFF(N, F, R)       =>      DO I = 2, N: R(I) = F(I) - F(I-1)

// A routine that is inlined for fusion has at most this many statements, and loops this deep.
const (
	largestSweep = 40
	deepestSweep = 3
)

// callsSweep reports whether a statement calls a small routine that does nothing but run loops, whatever its arguments.
func (p *planner) callsSweep(s ir.Stmt) bool {
	statement, ok := s.(*ir.Eval)
	if !ok || !ir.Is[*ir.Call](statement.X) || !p.enabled(version.Inline) {
		return false
	}
	if len(p.Selection.Only) > 0 || len(p.Selection.Skip) > 0 {
		return false // a selection names loops, and a call is none
	}
	callee := p.program.Callee(statement.X.(*ir.Call))
	if callee == nil || normalize.Size(callee.Body) > largestSweep {
		return false
	}
	if depth := normalize.Depth(callee.Body); depth == 0 || depth > deepestSweep || len(ir.CallsIn(callee.Body)) > 0 {
		return false
	}
	isOnHeap := func(v *ir.Var) bool { return v.OnHeap }
	if ir.ContainsStmt(callee.Body, p.needsLibrary) || slices.ContainsFunc(ir.LocalsOf(callee.Body), isOnHeap) {
		return false
	}
	body, _ := opened(callee.Body)
	isOther := func(s ir.Stmt) bool {
		isPlain := ir.Is[*ir.Return](s) || ir.Is[*ir.Declaration](s) || mayStandInRun(s) && !ir.Is[*ir.Eval](s)
		return !ir.IsLoop(s) && !isPlain
	}
	// A directive, or an earlier run, has had its say on the code inside it.
	protects := func(around ir.Stmt) bool {
		return (around.At().Generated || ir.Is[*ir.OpenMP](around)) && ir.HoldsStmt([]ir.Stmt{around}, s)
	}
	return !slices.ContainsFunc(body, isOther) && !ir.ContainsStmt(p.routine.Body, protects)
}

// callsSweeps reports whether the routine has two such calls, and so may have a run though it has no loop.
func (p *planner) callsSweeps() bool {
	count := 0
	ir.Walk(p.routine.Body, func(s ir.Stmt) bool {
		if p.callsSweep(s) {
			count++
		}
		return count < 2
	})
	return count >= 2
}

// opened returns a list without the blocks at its top, and their locals.
func opened(list []ir.Stmt) (flat []ir.Stmt, locals []*ir.Var) {
	for _, s := range list {
		if block, ok := s.(*ir.Block); ok {
			inner, innerLocals := opened(block.Body)
			flat = append(flat, inner...)
			locals = slices.Concat(locals, block.Locals, innerLocals)
		} else {
			flat = append(flat, s)
		}
	}
	return flat, locals
}

// inliningPasses are those that take a call to loops over the caller's own arrays.
var inliningPasses = []func(*normalize.Form) bool{
	normalize.SplitEffects, normalize.Inline, normalize.CountLoops, normalize.Substitute,
}

// inlineRun fills in the parts of a run that has calls, or reports that it cannot.
func (p *planner) inlineRun(r *fusible) bool {
	if slices.ContainsFunc(r.text, func(s ir.Stmt) bool { return ir.Is[*ir.Declare](s) }) {
		return false // what it declares is needed after the run
	}
	one := ir.NewInt(1, ir.Int32)
	once := build.Count(ir.NewTemporary("once", ir.Int32), one, one, ir.Copy(countedCode(p.forms, r.text))...)
	form := normalize.New(p.placeAt(r.Site), r.Site.Replace([]ir.Stmt{once}).Site(once).Survey())
	for range maxSimplifications {
		changes := func(simplify func(*normalize.Form) bool) bool { return !form.IsHopeless && simplify(form) }
		if !slices.ContainsFunc(inliningPasses, changes) {
			break
		}
	}
	after, resume := form.Finish(false)
	if form.IsHopeless || resume != nil || len(form.Before) > 0 || len(form.Borrowed) > 0 ||
		ir.IsNamedIn(form.Loop.Body, once.Index) || ir.Check(form.Code()) != nil {
		return false
	}

	body, locals := opened(form.Loop.Body)
	locals = slices.Concat(form.Locals, locals)
	isPointer := func(v *ir.Var) bool { return v.Type.Kind == ir.Pointer && ir.IsNamedIn(body, v) }
	if slices.ContainsFunc(slices.Concat(locals, ir.LocalsOf(body)), isPointer) {
		return false // which Fortran could not spell
	}
	for i, s := range body {
		part := fuse.Part{Stmt: s}
		if loop, ok := s.(*ir.Loop); ok {
			others := slices.Concat(body[:i], body[i+1:], after)
			part.Loop = loop
			part.Locals = slices.DeleteFunc(usedIn(s, locals), func(v *ir.Var) bool { return ir.IsNamedIn(others, v) })
			part.IsLiveAfter = form.Here().Scope().Site(loop).LiveAfter
			locals = slices.DeleteFunc(locals, func(v *ir.Var) bool { return slices.Contains(part.Locals, v) })
		}
		r.Parts = append(r.Parts, part)
	}
	r.locals, r.after, r.requires, r.inlined = locals, after, form.Tests, form.Inlined
	return true
}
