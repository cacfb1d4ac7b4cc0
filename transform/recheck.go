package transform

import (
	"slices"
	"strings"
	"sync"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file checks the assumptions that an earlier run left in marker comments against the program as it is now.

// rechecker sees the program as it was before that run, as far as its text still shows.
type rechecker struct {
	linked *deps.Linked
	// serial holds each file without its directives and its guarded fast paths.
	serial map[*ir.File]*ir.File
}

// newRechecker returns a function that makes the rechecker on first use, since few files need one.
func newRechecker(files []*ir.File, link func(...*ir.File) *deps.Linked) func() *rechecker {
	return sync.OnceValue(func() *rechecker {
		k := &rechecker{serial: map[*ir.File]*ir.File{}}
		var all []*ir.File
		for _, file := range files {
			k.serial[file] = serialFile(file)
			all = append(all, k.serial[file])
		}
		k.linked = link(all...)
		return k
	})
}

func serialFile(file *ir.File) *ir.File {
	serial := *file
	serial.Routines = nil
	copies := map[*ir.Routine]*ir.Routine{}
	for _, r := range file.Routines {
		copied := *r
		copied.Body = serialCode(r.Body, false)
		copied.Host = copies[r.Host]
		copies[r] = &copied
		serial.Routines = append(serial.Routines, &copied)
	}
	return &serial
}

// serialCode keeps the original loop where there is a choice. ours is set inside a generated block.
func serialCode(list []ir.Stmt, ours bool) []ir.Stmt {
	return build.ReplaceStmts(withoutFlagTests(list), func(s ir.Stmt) ([]ir.Stmt, bool) {
		generated := ours || s.At().Generated
		switch s := s.(type) {
		case *ir.OpenMP:
			return []ir.Stmt{&ir.Block{Node: s.Node, Body: serialCode(s.Body, false)}}, true
		case *ir.Opaque:
			return nil, s.What == "ALLOCATE" || s.What == "DEALLOCATE"
		case *ir.Assign:
			return nil, countsThreads(s)
		case *ir.Block:
			inside := func(body []ir.Stmt) []ir.Stmt { return serialCode(body, generated) }
			return []ir.Stmt{build.WithBodies(s, inside)}, true
		case *ir.If:
			if _, isOnlyCopy := ir.Only[*ir.OpenMP](s.Then); s.Generated && isOnlyCopy && len(s.Else) == 0 {
				return serialCode(s.Then, false), true // the test is that the loop runs at all
			}
			if not, _ := ir.Bare(s.Cond).(*ir.Unary); generated && (len(s.Else) > 0 || not == nil) {
				return serialCode(s.Else, true), true
			}
		}
		return []ir.Stmt{build.WithBodies(s, func(body []ir.Stmt) []ir.Stmt { return serialCode(body, false) })}, true
	})
}

// withoutFlagTests drops the statements of each guard that sets a flag for the choice below it.
//
//	OK = N .GE. 100
//	IF (OK) OK = ...         =>       IF (OK) THEN
//	IF (OK) THEN
func withoutFlagTests(list []ir.Stmt) (kept []ir.Stmt) {
	for _, s := range list {
		if choice, ok := s.(*ir.If); ok && s.At().Generated && ir.VarOf(choice.Cond) != nil {
			kept = kept[:startOfGuard(kept, ir.VarOf(choice.Cond))]
		}
		kept = append(kept, s)
	}
	return kept
}

// startOfGuard returns the position from which a list only sets a flag.
func startOfGuard(list []ir.Stmt, flag *ir.Var) int {
	for i, s := range slices.Backward(list) {
		if v, _ := ir.ScalarAssignment(s); v == flag {
			return i
		}
		if test, ok := s.(*ir.If); !ok || len(test.Else) > 0 || !ir.Mentions(test.Cond, flag) && !onlySets(test, flag) {
			break
		}
	}
	return len(list)
}

func onlySets(test *ir.If, flag *ir.Var) bool {
	assignment, ok := ir.Only[*ir.Assign](test.Then)
	return ok && ir.VarOf(assignment.Target) == flag
}

func countsThreads(s *ir.Assign) bool {
	return ir.Contains(s.Value, func(e ir.Expr) bool {
		name, ok := e.(*ir.RoutineRef)
		return ok && strings.EqualFold(name.Name, "omp_get_max_threads")
	})
}

// recheck returns an error for each assumption of a file that has become false, and
// a warning if some are about callers that are out of sight.
func (u *filePlanner) recheck(rechecker func() *rechecker) (found []*ir.Diagnostic) {
	var program *deps.Program
	warned := false
	for i, r := range u.file.Routines {
		for _, a := range r.Assumptions() {
			if a.Kind == ir.Scratch {
				continue // which the placement of the routine's arrays decides anew
			}
			if a.Kind == ir.Copied {
				found = append(found, u.recheckCopy(a, r)...)
				continue
			}
			serial := rechecker().serial[u.file]
			if program == nil {
				program = rechecker().linked.Program(serial, u.AssumeAliasing)
			}
			isSeen := program.IsClosed() || r.Private && (a.Kind == ir.Apart || a.Kind == ir.Unaliased)
			switch {
			case !u.holds(a, program, r, serial.Routines[i], isSeen):
				found = append(found, noLongerSo(a))
			case !isSeen && !warned:
				message := "this code " + a.String() + ", which cannot be checked without the whole program"
				found = append(found, &ir.Diagnostic{Span: a.Span, Warning: true, Message: message})
				warned = true
			}
		}
	}
	return found
}

func noLongerSo(a ir.Assumption) *ir.Diagnostic {
	message := "this code " + a.String() + ", which is no longer so; put the original back, and restructure it again"
	return &ir.Diagnostic{Span: a.Span, Message: message}
}

// holds reports whether nothing in sight contradicts an assumption of r, whose serial form is given too.
func (u *filePlanner) holds(a ir.Assumption, program *deps.Program, r, serial *ir.Routine, isSeen bool) bool {
	var vars []*ir.Var
	for _, name := range a.Names {
		if i := slices.IndexFunc(r.Vars, func(v *ir.Var) bool { return v.Name == name && v.Storage != nil }); i >= 0 {
			vars = append(vars, r.Vars[i])
		} else if v := program.GlobalNamed(serial, name); v != nil {
			vars = append(vars, v)
		}
	}
	switch a.Kind {
	case ir.Unshared:
		return !u.program.RunsOnOwnThreads(r)
	case ir.Unaliased:
		return !slices.ContainsFunc(vars, func(v *ir.Var) bool { return !program.HasOneName(serial, v) })
	case ir.OwnBlocks:
		return !isSeen || program.PathsAreUnshared(serial, a.Names)
	case ir.Apart:
		isApart := program.CallersKeepApart(serial, vars)
		if u.file.Language != ir.C {
			return isApart
		}
		// In C, callers out of sight count as a contradiction.
		return !isSeen || isApart && len(vars) == len(a.Names) || program.PathsAreApart(serial, a.Names)
	}
	loop := lastLoopBelow(serial.Body, a.Span)
	return !isSeen || loop == nil || !slices.ContainsFunc(vars, func(v *ir.Var) bool {
		return !program.IsUnreadAfter(serial, loop, v)
	})
}

// lastLoopBelow returns the last outermost loop of the first statement below a comment that holds any.
func lastLoopBelow(list []ir.Stmt, comment ir.Span) (loop ir.Stmt) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if loop == nil && s.At().Span.Source == comment.Source && s.At().Span.Start > comment.Start {
			ir.Walk([]ir.Stmt{s}, func(inner ir.Stmt) bool {
				if ir.IsLoop(inner) {
					loop = inner
				}
				return !ir.IsLoop(inner)
			})
		}
		return loop == nil
	})
	return loop
}
