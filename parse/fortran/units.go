package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// unit is a program unit, a contained procedure or the body of an interface.
type unit struct {
	// kind is the keyword of the heading, which a main program may lack.
	kind    string
	heading *syntax.Statement
	// statements ends with CONTAINS or END; last is the END.
	statements  []*syntax.Statement
	first, last *syntax.Statement
	contained   []*unit
	// interfaces holds the bodies under each INTERFACE statement.
	interfaces map[*syntax.Statement][]*unit
	// components holds the lines inside each STRUCTURE.
	components map[*syntax.Statement][]*card.Statement
	// types holds what follows each TYPE statement.
	types map[*syntax.Statement]*typeBody
	// skimmed holds the lines after the heading, while statements has only those that shape the unit.
	skimmed     []*card.Statement
	isInterface bool
	// fault is the error for which a procedure is only skimmed.
	fault *ir.Diagnostic
}

// typeBody is the inside of a derived type's definition.
type typeBody struct {
	// components are declarations, SEQUENCE and PRIVATE. bindings follow CONTAINS: PROCEDURE declarations,
	// GENERIC, FINAL and PRIVATE.
	components, bindings []*syntax.Statement
}

func (u *unit) isModule() bool { return u.kind == "MODULE" || u.kind == "SUBMODULE" }

// usesModule reports whether a USE stands anywhere in the unit.
func (u *unit) usesModule() bool {
	for _, bodies := range u.interfaces {
		if slices.ContainsFunc(bodies, (*unit).usesModule) {
			return true
		}
	}
	isUse := func(stmt *syntax.Statement) bool { return stmt.Keyword == "USE" }
	return slices.ContainsFunc(u.statements, isUse) || slices.ContainsFunc(u.contained, (*unit).usesModule)
}

// name returns nil for a unit that has none.
func (u *unit) name() *syntax.Name {
	if u.heading == nil {
		return nil
	}
	switch shape := u.heading.Shape.(type) {
	case *syntax.Heading:
		return shape.Name
	case *syntax.Header:
		return shape.Name
	case *syntax.Members:
		if len(shape.Members) > 0 {
			return shape.Members[0].Name
		}
	}
	return nil
}

func isHeading(keyword string) bool {
	switch keyword {
	case "PROGRAM", "SUBROUTINE", "FUNCTION", "MODULE", "SUBMODULE", "BLOCK DATA", "MODULE PROCEDURE":
		return true
	}
	return false
}

func isEnd(keyword string) bool {
	kind, ok := strings.CutPrefix(keyword, "END ")
	return keyword == "END" || ok && (isHeading(kind) || kind == "PROCEDURE")
}

// splitter parses statements and groups them into units.
type splitter struct {
	statements  []*card.Statement
	next, depth int
	// lazy only skims contained procedures; skimming is set inside one.
	lazy, skimming bool
	spoiled        spoiled
}

func (s *splitter) more() bool { return s.next < len(s.statements) }

func (s *splitter) parse(context syntax.Context, opening *syntax.Statement, closing string) *syntax.Statement {
	for s.skimming && context == syntax.InsideUnit && s.more() && !mayShapeUnit(s.statements[s.next]) {
		s.next++
	}
	if !s.more() {
		bail.Out(spanOf(opening), "the file ends before the %s that should close what starts here", closing)
	}
	s.next++
	return syntax.Parse(s.statements[s.next-1], context)
}

// mayShapeUnit reports whether a statement must be parsed to find a procedure's entries and its end.
func mayShapeUnit(stmt *card.Statement) bool {
	starts := func(word string) bool { return strings.HasPrefix(stmt.Code, word) }
	return stmt.Kind == card.Plain && !starts("ENDIF") && !starts("ENDDO") &&
		(starts("END") || starts("ENTRY") || starts("CONTAINS") || starts("INTERFACE") || starts("ABSTRACT") ||
			starts("TYPE") && !starts("TYPE("))
}

func (s *splitter) unit(context syntax.Context) *unit {
	s.depth, s.skimming = 0, false
	return s.unitFrom(s.parse(context, nil, ""))
}

func (s *splitter) unitFrom(first *syntax.Statement) *unit {
	if s.depth++; s.depth > ir.MaxNesting {
		bail.TooDeep(spanOf(first))
	}
	u := &unit{kind: "PROGRAM", first: first}
	stmt := first
	if isHeading(first.Keyword) {
		u.kind, u.heading = first.Keyword, first
		stmt = s.parse(syntax.InsideUnit, first, "END")
	}
	for ; stmt.Keyword != "CONTAINS" && !isEnd(stmt.Keyword); stmt = s.parse(syntax.InsideUnit, first, "END") {
		s.add(u, stmt)
	}
	if u.statements, u.last = append(u.statements, stmt), stmt; stmt.Keyword == "CONTAINS" {
		s.contained(u)
	}
	if kind := strings.TrimPrefix(u.last.Keyword, "END"); kind != "" && !strings.HasSuffix(" "+u.kind, kind) {
		bail.Out(spanOf(u.last), "%s cannot close a %s", u.last.Keyword, u.kind)
	}
	s.depth--
	return u
}

func (s *splitter) add(u *unit, stmt *syntax.Statement) {
	u.statements = append(u.statements, stmt)
	switch stmt.Keyword {
	case "INTERFACE", "ABSTRACT INTERFACE":
		if u.interfaces == nil {
			u.interfaces = map[*syntax.Statement][]*unit{}
		}
		u.interfaces[stmt] = s.interfaceBodies(u, stmt)
	case "TYPE":
		u.statements = append(u.statements, s.endOfType(u, stmt))
	case "STRUCTURE":
		u.statements = append(u.statements, s.endOfStructure(u, stmt))
	default:
		if isHeading(stmt.Keyword) {
			bail.Out(spanOf(stmt), "an END is missing before this %s statement", stmt.Keyword)
		}
	}
}

// endOfType sets aside the body of a derived type.
func (s *splitter) endOfType(u *unit, opening *syntax.Statement) *syntax.Statement {
	body := &typeBody{}
	if u.types == nil {
		u.types = map[*syntax.Statement]*typeBody{}
	}
	u.types[opening] = body
	for list := &body.components; ; {
		switch stmt := s.parse(syntax.InsideUnit, opening, "END TYPE"); stmt.Keyword {
		case "END TYPE":
			return stmt
		case "CONTAINS":
			list = &body.bindings
		case syntax.DeclarationKeyword, "SEQUENCE", "PRIVATE", "GENERIC", "FINAL":
			*list = append(*list, stmt)
		default:
			bail.Out(spanOf(stmt), "a derived type may hold only components and bindings; is END TYPE missing?")
		}
	}
}

// interfaceBodies returns a unit with no statements for a list of procedures.
func (s *splitter) interfaceBodies(u *unit, opening *syntax.Statement) (bodies []*unit) {
	for {
		switch stmt := s.parse(syntax.BetweenProcedures, opening, "END INTERFACE"); stmt.Keyword {
		case "END INTERFACE":
			u.statements = append(u.statements, stmt)
			return bodies
		case "SUBROUTINE", "FUNCTION":
			body := s.unitFrom(stmt)
			body.isInterface, bodies = true, append(bodies, body)
		case "MODULE PROCEDURE", syntax.DeclarationKeyword:
			bodies = append(bodies, &unit{heading: stmt})
		default:
			bail.Out(spanOf(stmt), "an interface block may hold only procedures; is END INTERFACE missing?")
		}
	}
}

func (s *splitter) contained(u *unit) {
	for {
		switch stmt := s.parse(syntax.BetweenProcedures, u.first, "END"); {
		case isEnd(stmt.Keyword):
			u.last = stmt
			return
		case stmt.Keyword == "SUBROUTINE" || stmt.Keyword == "FUNCTION" || stmt.Keyword == "MODULE PROCEDURE":
			u.contained = append(u.contained, s.procedure(stmt))
		default:
			bail.Out(spanOf(stmt), "only procedures may follow CONTAINS")
		}
	}
}

func (s *splitter) procedure(heading *syntax.Statement) *unit {
	start := s.next
	fault := s.spoiled[start-1]
	if !s.lazy && fault == nil || s.skimming {
		return s.unitFrom(heading)
	}
	s.skimming = true
	u := s.unitFrom(heading)
	s.skimming, u.skimmed, u.fault = false, s.statements[start:s.next], fault
	return u
}
