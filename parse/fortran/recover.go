package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file goes on after an error, for [Options.KeepGoing]. An error spoils the unit that holds it, but in a module
// only the procedure: the file is then read again, with that procedure skimmed.

// spoiled holds the errors in the procedures of modules, by the index of each one's heading.
type spoiled map[int]*ir.Diagnostic

// maxSpoiled limits the readings of a file. A further error spoils its whole module.
const maxSpoiled = 16

// spoil records an error in the unit that starts at an index, if it lies in a procedure of a module.
func (s *splitter) spoil(start int, fault *ir.Diagnostic) {
	var u *unit
	outline := &splitter{statements: s.statements, next: start, lazy: true}
	skim := func() { u = outline.unit(syntax.BetweenUnits) }
	if len(s.spoiled) == maxSpoiled || bail.Catch(skim) != nil || !u.isModule() {
		return
	}
	holdsFault := func(line *card.Statement) bool {
		return line.Source == fault.Span.Source && line.LineStart <= fault.Span.Start && fault.Span.Start < line.Next
	}
	for _, procedure := range u.contained {
		if holdsFault(procedure.first.Statement) || slices.ContainsFunc(procedure.skimmed, holdsFault) {
			s.spoiled[slices.Index(s.statements, procedure.first.Statement)] = fault
			return
		}
	}
}

func (r *reader) warnUnread(fault *ir.Diagnostic) {
	r.warn(fault.Span, fault.Message+"; the routine is left unchanged")
}

// leaveUnread stands in for a spoiled procedure of the module s, which may call any of the others.
func (s *scope) leaveUnread(p *subprogram) {
	u := p.unit
	s.warnUnread(u.fault)
	routine := s.unreadable(u.first.Statement, u.last.Statement, []*syntax.Statement{u.first})
	routine.Symbol, routine.Module = p.link, s.moduleName
	s.file.Routines = append(s.file.Routines, routine)
	for _, other := range s.contained {
		s.escaping[other.link] = true
	}
}

// skipUnit passes over the faulty unit that starts at an index, and returns
// its first and last statements and those that parse.
func (s *splitter) skipUnit(start int) (first, last *card.Statement, parsed []*syntax.Statement) {
	s.next = start
	context, open, interfaces := syntax.BetweenUnits, 1, 0
	for ; open > 0 && s.more(); s.next++ {
		var stmt *syntax.Statement
		if bail.Catch(func() { stmt = syntax.Parse(s.statements[s.next], context) }) != nil {
			if context == syntax.BetweenProcedures {
				open++
			}
			context = syntax.InsideUnit
			continue
		}
		parsed = append(parsed, stmt)
		switch stmt.Keyword {
		case "INTERFACE", "ABSTRACT INTERFACE":
			interfaces++
		case "END INTERFACE":
			interfaces--
		}
		switch {
		case isEnd(stmt.Keyword):
			open--
			context = syntax.BetweenProcedures
		case stmt.Keyword == "CONTAINS" || stmt.Keyword == "INTERFACE" || stmt.Keyword == "ABSTRACT INTERFACE":
			context = syntax.BetweenProcedures
		case context != syntax.BetweenProcedures || stmt.Keyword == "END INTERFACE" || stmt.Keyword == "END TYPE":
			context = syntax.InsideUnit
		case stmt.Keyword == "SUBROUTINE" || stmt.Keyword == "FUNCTION",
			stmt.Keyword == "MODULE PROCEDURE" && interfaces == 0:
			open++
			context = syntax.InsideUnit
		}
	}
	return s.statements[start], s.statements[s.next-1], parsed
}

// unreadable stands in for a faulty unit.
func (r *reader) unreadable(first, last *card.Statement, parsed []*syntax.Statement) *ir.Routine {
	routine := &ir.Routine{Name: "?", Unreadable: true, Span: first.Span(0, len(first.Code))}
	if last.Source == first.Source {
		routine.Span.End = max(routine.Span.End, last.Span(0, len(last.Code)).End)
	}
	if len(parsed) > 0 && parsed[0].Statement == first && isHeading(parsed[0].Keyword) {
		if name := (&unit{heading: parsed[0]}).name(); name != nil {
			routine.Name, routine.Symbol = first.Text[name.From:name.To], r.file.Naming.Symbol(name.Key)
			routine.NameSpan = first.Span(name.From, name.To)
			r.file.Reserved[name.Key] = true
			delete(r.modules, name.Key)
		}
		routine.Kind = routineKind(parsed[0].Keyword)
	}
	return routine
}
