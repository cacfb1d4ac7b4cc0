package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file writes the loops by which a thread fills or copies its own arrays as array statements.
//
//	DO IE1 = 1, N
//	   W_OWN(IE1) = W(IE1)      =>      W_OWN(1:N) = W(1:N)
//	END DO

// withSections does that in the body of a directive.
func withSections(list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if assignment := asSections(s); assignment != nil {
			return []ir.Stmt{assignment}, true
		}
		return []ir.Stmt{s}, ir.AsWritten(s) != s
	})
}

// asSections returns the array statement for a new block that is one nest over its own indexes, or nil.
func asSections(s ir.Stmt) ir.Stmt {
	block, ok := s.(*ir.Block)
	if !ok || block.Span.Source != nil || block.Array != nil {
		return nil
	}
	var loops []*ir.Loop
	var indexes []*ir.Var
	body := block.Body
	for loop, ok := ir.Only[*ir.Loop](body); ok && loop.Step == nil; loop, ok = ir.Only[*ir.Loop](body) {
		loops, indexes, body = slices.Insert(loops, 0, loop), append(indexes, loop.Index), loop.Body
	}
	assignment, ok := ir.Only[*ir.Assign](body)
	if !ok || len(loops) == 0 || !slices.Equal(indexes, block.Locals) || assignment.Span.Source != nil {
		return nil
	}
	target, value := sectionOf(assignment.Target, loops, indexes), assignment.Value
	if !ir.IsConstant(value) {
		value = sectionOf(value, loops, indexes)
	}
	if target == nil || value == nil {
		return nil
	}
	// Nothing overlaps a temporary, so the compiler needs none of its own.
	to, from := ir.LeadingVar(target), ir.LeadingVar(value)
	if to == from || !to.Temporary && (from == nil || !from.Temporary) {
		return nil
	}
	return &ir.Assign{Target: target, Value: value}
}

// sectionOf returns the section that an element sweeps, if its first subscripts are the indexes of loops, or nil.
func sectionOf(e ir.Expr, loops []*ir.Loop, indexes []*ir.Var) ir.Expr {
	element, ok := e.(*ir.Index)
	if !ok || ir.VarOf(element.Base) == nil || len(element.Subs) < len(loops) || !element.T.IsArithmetic() {
		return nil
	}
	section := &ir.Index{Typed: ir.Typed{T: element.T}, Base: element.Base, Subs: slices.Clone(element.Subs)}
	for i, loop := range loops {
		if ir.VarOf(element.Subs[i]) != loop.Index {
			return nil
		}
		section.Subs[i] = &ir.Triplet{Typed: ir.Typed{T: loop.Index.Type}, Lo: loop.Lo, Hi: loop.Hi}
	}
	if ir.MentionsAny(section, indexes) {
		return nil
	}
	return section
}
