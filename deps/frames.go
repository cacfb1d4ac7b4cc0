package deps

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file answers what decides where a big local variable may live.

// stackLimit is the size above which gfortran makes a local variable static, unless it compiles for OpenMP.
const stackLimit = 65536

func isBig(v *ir.Var) bool { return v.Local != nil && v.Local.Bytes > stackLimit }

// StaticBySize reports whether v is a local of r that the compiler keeps
// between calls only because it is too big for the stack.
func (p *Program) StaticBySize(r *ir.Routine, v *ir.Var) bool {
	return isBig(v) && !r.Recursive && v.Storage.Class == ir.Automatic
}

// IsScratch reports whether every call of a routine writes the elements of v before it reads them.
func (p *Program) IsScratch(r *ir.Routine, v *ir.Var) bool {
	if v.Reachable {
		return false
	}
	if p.calls[r] == nil {
		one := ir.NewInt(1, ir.Int32)
		p.calls[r] = &ir.Loop{Index: ir.NewTemporary("call", ir.Int32), Lo: one, Hi: one, Body: r.Body}
	}
	return p.Scope(r).Site(p.calls[r]).writesBeforeReading(p.objectOf(v), proving)
}

// SharesWork reports whether a routine has a directive that needs all the threads of its caller's team.
func (p *Program) SharesWork(r *ir.Routine) (shares bool) {
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		if ok && !startsThreads(directive) {
			first, _, _ := strings.Cut(directive.Construct, " ")
			shares = shares || slices.Contains([]string{"for", "sections", "single", "workshare", "barrier"}, first)
		}
		return !ok || !startsThreads(directive)
	})
	return shares
}

func startsThreads(directive *ir.OpenMP) bool {
	return strings.Contains(directive.Construct, "parallel") || strings.HasPrefix(directive.Construct, "task")
}

// RunsOnOwnThreads reports whether the program's own directives show that several threads may be in a routine at once.
func (p *Program) RunsOnOwnThreads(r *ir.Routine) bool {
	if p.threaded == nil {
		var roots []*ir.Routine
		for _, file := range p.linked.files {
			for _, caller := range file.Routines {
				roots = append(roots, p.calledByThreads(caller)...)
			}
		}
		p.threaded = p.reachFrom(roots...)
	}
	return p.threaded.has[r] || p.threaded.indirect && r.Escapes
}

// calledByThreads returns the routines that a routine's parallel regions call, and the routine itself if it shares
// work.
func (p *Program) calledByThreads(r *ir.Routine) (called []*ir.Routine) {
	if p.SharesWork(r) {
		return []*ir.Routine{r}
	}
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		if !ok || !startsThreads(directive) {
			return true
		}
		ir.WalkExprs(directive.Body, func(e ir.Expr) bool {
			if name, ok := e.(*ir.RoutineRef); ok {
				called = append(called, p.definitionsOf(name)...)
			}
			if call, ok := e.(*ir.Call); ok && calleeName(call) == nil {
				for _, name := range p.linked.passed {
					called = append(called, p.definitionsOf(name)...)
				}
			}
			return true
		})
		return false
	})
	return called
}
