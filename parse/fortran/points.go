package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the points of a routine's text at which a writer may add statements.

// findPoints sets the routine's DeclarationsEnd and BodyStart.
func (s *scope) findPoints(routine *ir.Routine) {
	u := s.unit
	prologue, next := u.statements[:s.executable], u.statements[s.executable]
	if u.heading != nil {
		prologue = slices.Insert(slices.Clone(prologue), 0, u.heading)
	}
	if u.first.Source != s.file.Source && u.heading != nil {
		return
	}
	if len(prologue) == 0 {
		routine.DeclarationsEnd, routine.BodyStart, routine.CanDeclare = next.Before, next.Before, true
		return
	}
	routine.BodyStart = afterGroups(prologue[len(prologue)-1], routine.Span)
	for _, group := range s.file.Conditionals {
		// An arm that is not read may hold more declarations.
		if at := group.Span; at.Source == s.file.Source && at.Start >= routine.BodyStart && at.End <= next.Before {
			routine.BodyStart = next.Before
		}
	}
	s.noteDeclarations(prologue)
	// The end of the declarations may lie in an included file or an #if arm, together with executable
	// statements. New declarations then stand earlier, though never above a USE or an IMPLICIT.
	nested := 0
	for _, stmt := range slices.Backward(prologue) {
		isDeclared := stmt == u.heading || isDeclaration(stmt.Keyword) && stmt.Keyword != "DATA"
		switch stmt.Keyword {
		case "INTERFACE", "ABSTRACT INTERFACE", "TYPE", "ENUM", "STRUCTURE":
			nested--
			continue
		}
		if offset := afterGroups(stmt, routine.Span); isDeclared && nested == 0 && offset <= next.Before {
			routine.DeclarationsEnd, routine.CanDeclare = offset, true
			return
		}
		switch stmt.Keyword {
		case "END INTERFACE", "END TYPE", "END ENUM", "END STRUCTURE":
			nested++
		case "USE", "IMPORT", "IMPLICIT", "IMPLICIT NONE":
			return
		}
		routine.DeclaresEarly = routine.DeclaresEarly || isDeclared
	}
	if u.heading == nil {
		routine.DeclarationsEnd, routine.CanDeclare = u.first.Before, true
	}
}

// afterGroups returns the first point after a statement that is outside every #if group but those around the whole
// routine.
func afterGroups(stmt *syntax.Statement, routine ir.Span) int {
	offset := stmt.After
	for g := stmt.Group; isWithin(g, routine); g = g.Parent {
		offset = g.After
	}
	return offset
}

func isWithin(g *cpp.Group, routine ir.Span) bool {
	return g != nil && (g.Span.Start > routine.Start || g.Span.End < routine.End)
}

// noteDeclarations remembers the last of a scope's declarations.
func (s *scope) noteDeclarations(list []*syntax.Statement) {
	for _, stmt := range list {
		if stmt == s.unit.heading || isDeclaration(stmt.Keyword) && stmt.Keyword != "DATA" {
			s.lastDeclaration = stmt
		}
	}
}

// savePoint returns where a SAVE of a variable may stand, which is under the same #if as its declaration.
func (s *scope) savePoint(sym *symbol) ir.Span {
	routine := s.owner.routine
	stmt := s.lastDeclaration
	isConditional := sym.dims != nil && isWithin(sym.dims.stmt.Group, routine.Span)
	switch {
	case isConditional:
		stmt = sym.dims.stmt
	case s == s.owner && routine.CanDeclare:
		return ir.Span{Source: s.file.Source, Start: routine.DeclarationsEnd, End: routine.DeclarationsEnd}
	case stmt == nil:
		return ir.Span{}
	}
	return ir.Span{Source: stmt.Source, Start: stmt.Next, End: stmt.Next}
}
