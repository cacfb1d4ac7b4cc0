package worth

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds the loops that read commands and carry them out. Their iterations are few.

// isMenu reports whether s is a loop that reads something, and compares it with many words.
func (g *Gauge) isMenu(s ir.Stmt) bool {
	const manyWords = 6
	if _, asked := g.menus[s]; !asked && ir.IsLoop(s) {
		hasMany := func(inner ir.Stmt) bool { return wordsTried(inner) >= manyWords }
		g.menus[s] = g.readsEachTime(s) && slices.ContainsFunc(ir.BodyOf(s), hasMany)
	}
	return g.menus[s]
}

// wordsTried counts the arms of a choice that are taken for some text.
func wordsTried(s ir.Stmt) (count int) {
	hasWord := func(e ir.Expr) bool { return e != nil && ir.Contains(e, ir.IsExpr[*ir.StringConst]) }
	switch s := s.(type) {
	case *ir.Switch:
		for _, arm := range s.Cases {
			if hasWord(arm.Lo) {
				count++
			}
		}
	case *ir.If:
		if next, ok := ir.Only[*ir.If](s.Else); ok {
			count = wordsTried(next)
		}
		if hasWord(s.Cond) {
			count++
		}
	}
	return count
}

// readers are the functions of C's library that a loop over commands calls.
var readers = []string{"scanf", "fscanf", "fgets", "getline", "getchar"}

// readsEachTime reports whether a loop that counts nothing waits for input in each iteration.
func (g *Gauge) readsEachTime(loop ir.Stmt) bool {
	if ir.Is[*ir.Loop](loop) {
		return false
	}
	seen := map[*ir.Routine]bool{}
	var reads func(s ir.Stmt) bool
	reads = func(s ir.Stmt) (found bool) {
		ir.Exprs(s, func(e ir.Expr) {
			for _, call := range ir.CallsIn([]ir.Stmt{&ir.Eval{X: e}}) {
				name, isNamed := call.Callee.(*ir.RoutineRef)
				found = found || isNamed && slices.Contains(readers, name.Name)
				if callee := g.program.Callee(call); callee != nil && !seen[callee] {
					seen[callee] = true
					found = found || slices.ContainsFunc(callee.Body, reads)
				}
			}
		})
		io, isIO := s.(*ir.IO)
		return found || isIO && io.Verb == "read" || ir.Is[*ir.Cycle](s) && slices.ContainsFunc(ir.BodyOf(s), reads)
	}
	return reads(loop) || slices.ContainsFunc(ir.BodyOf(loop), reads)
}
