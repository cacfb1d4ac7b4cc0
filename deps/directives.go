package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file steps over an OpenMP loop without forgetting the scalars that it leaves alone. The loops after it are then
// judged as they were before it had its directive, so that a second run changes nothing.

// skipLoopsUnderDirectives is [walker.skip], but keeps what it can if s is or holds nothing worse than such loops.
func (w *walker) skipLoopsUnderDirectives(s ir.Stmt) {
	before := w.assuming(sym.True)
	w.skip(s)
	isTangled := ir.ContainsStmt([]ir.Stmt{s}, func(s ir.Stmt) bool { return w.unstructured.Loops[s] != nil })
	if isTangled || w.code.PresumesNoWrap || len(ir.Escapes([]ir.Stmt{s})) > 0 {
		return
	}
	if !ir.ContainsStmt([]ir.Stmt{s}, isLoopDirective) {
		return
	}
	serial := w.newWalker()
	serial.state = before.assuming(sym.True)
	failure := attempt(func() { serial.list(withoutLoopDirectives([]ir.Stmt{s}, false)) })
	if failure != nil || serial.epoch != before.epoch {
		return
	}
	// A variable that the serial code changes may have been a private copy.
	w.state = before
	for _, b := range serial.bindings {
		if !b.value.Equal(w.valueIn(&before, b.object)) {
			w.bind(binding{b.object, w.fresh(b.object.ValueType()), false})
		}
	}
	for _, a := range serial.accesses {
		if o := objectAt(a.base()); a.write && o != nil && o.IsScalar() {
			w.bind(binding{o, w.fresh(o.ValueType()), false})
		}
	}
}

// isLoopDirective reports whether s is a directive that only shares out loops among a team of its own, or among lanes.
func isLoopDirective(s ir.Stmt) bool {
	directive, ok := s.(*ir.OpenMP)
	if !ok {
		return false
	}
	if directive.Construct == "parallel" {
		return !slices.ContainsFunc(directive.Body, func(s ir.Stmt) bool { return !isWorksharingLoop(s) })
	}
	return slices.Contains([]string{"simd", "parallel for", "parallel for simd"}, directive.Construct)
}

func isWorksharingLoop(s ir.Stmt) bool {
	if block, ok := s.(*ir.Block); ok {
		return !slices.ContainsFunc(block.Body, func(s ir.Stmt) bool { return !isWorksharingLoop(s) })
	}
	directive, ok := s.(*ir.OpenMP)
	return ok && (directive.Construct == "for" || directive.Construct == "for simd")
}

func withoutLoopDirectives(list []ir.Stmt, inRegion bool) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		directive, ok := s.(*ir.OpenMP)
		if !ok || !isLoopDirective(s) && !(inRegion && isWorksharingLoop(s)) {
			return nil, false
		}
		return withoutLoopDirectives(directive.Body, directive.Construct == "parallel"), true
	})
}
