package splice

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// WalkPrinted visits the statements of list that are printed by structure. It
// visits a Verbatim, but nothing inside it.
func WalkPrinted(list []ir.Stmt, visit func(ir.Stmt)) {
	ir.WalkWritten(list, func(s ir.Stmt) bool {
		visit(s)
		_, verbatim := s.(*ir.Verbatim)
		return !verbatim
	})
}

// WalkNew is like [WalkPrinted], but also enters the edits of a Verbatim.
func WalkNew(list []ir.Stmt, visit func(ir.Stmt)) {
	WalkPrinted(list, func(s ir.Stmt) {
		visit(s)
		if verbatim, ok := s.(*ir.Verbatim); ok {
			for _, edit := range verbatim.Edits {
				WalkNew(edit.New, visit)
			}
		}
	})
}

// Calls visits each routine that the new code of edits names.
func Calls(edits []ir.Edit, visit func(*ir.RoutineRef)) {
	inspect := func(e ir.Expr) bool {
		if ref, ok := e.(*ir.RoutineRef); ok {
			visit(ref)
		}
		return true
	}
	for _, edit := range edits {
		WalkNew(edit.New, func(s ir.Stmt) {
			ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, inspect) })
		})
	}
}

// Survey holds what a writer must know about new code before printing it.
type Survey struct {
	// Keeps is set if the original text is part of the new code.
	Keeps bool
	// Jumps counts the printed jumps to each label.
	Jumps map[*ir.Label]int
	// Places holds the labels that printed statements place.
	Places map[*ir.Label]bool
}

// SurveyOf looks through new code.
func SurveyOf(list []ir.Stmt) Survey {
	survey := Survey{Jumps: map[*ir.Label]int{}, Places: map[*ir.Label]bool{}}
	WalkPrinted(list, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Verbatim:
			survey.Keeps = true
		case *ir.LabelDef:
			survey.Places[s.Label] = true
		}
		ir.Targets(s, func(l *ir.Label) { survey.Jumps[l]++ })
	})
	return survey
}

// HoldsLoop reports whether s is a loop or has one inside.
func HoldsLoop(s ir.Stmt) bool {
	found := false
	ir.Walk([]ir.Stmt{s}, func(s ir.Stmt) bool {
		found = found || ir.IsLoop(s)
		return !found
	})
	return found
}

// IsLoopConstruct reports whether a directive governs exactly one loop.
func IsLoopConstruct(d *ir.OpenMP) bool {
	return strings.HasSuffix(d.Construct, "for") || strings.HasSuffix(d.Construct, "simd")
}

// HasClause reports whether a directive has the named clause.
func HasClause(d *ir.OpenMP, name string) bool {
	return slices.ContainsFunc(d.Clauses, func(c ir.Clause) bool { return c.Name == name })
}

// Lists reports whether a clause of the directive names v.
func Lists(d *ir.OpenMP, v *ir.Var) bool {
	return slices.ContainsFunc(d.Clauses, func(c ir.Clause) bool { return slices.Contains(c.Vars, v) })
}

// OnlyPrefixes reports whether list is the original text with, at most, a
// directive in front of it.
func OnlyPrefixes(list []ir.Stmt) bool {
	if len(list) != 1 {
		return false
	}
	switch s := list[0].(type) {
	case *ir.Verbatim:
		return true
	case *ir.OpenMP:
		return IsLoopConstruct(s) && !HasClause(s, "nowait") && OnlyPrefixes(s.Body)
	}
	return false
}

// Exit describes a label that a loop or a switch implies.
type Exit struct {
	Owner ir.Stmt
	// Next tells the end of an iteration from the end of the owner.
	Next bool
}

// ExitsOf finds the implied labels of list.
func ExitsOf(list []ir.Stmt) map[*ir.Label]Exit {
	exits := map[*ir.Label]Exit{}
	add := func(owner ir.Stmt, next, done *ir.Label) {
		exits[next], exits[done] = Exit{owner, true}, Exit{owner, false}
	}
	ir.Walk(list, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Loop:
			add(s, s.Next, s.Done)
		case *ir.While:
			add(s, s.Next, s.Done)
		case *ir.Switch:
			add(s, nil, s.Done)
		}
		return true
	})
	delete(exits, nil)
	return exits
}

// Encloses reports whether the owner of the exit lies around s.
func (e Exit) Encloses(s ir.Stmt) bool {
	return e.Owner != nil && s != nil && e.Owner.At().Span.Start < s.At().Span.Start
}

// ElseIf returns the If that continues the chain of s, or nil.
func ElseIf(s *ir.If) *ir.If {
	if len(s.Else) == 1 {
		if next, ok := s.Else[0].(*ir.If); ok && next.Chained {
			return next
		}
	}
	return nil
}
