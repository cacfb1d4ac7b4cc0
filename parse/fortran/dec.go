package fortran

import (
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads the structures of DEC's compilers. Like derived types, they are only measured.

// DEC says which of gfortran's -fdec extensions are on.
type DEC = card.DEC

// structureKey keeps the names of structures apart from those of variables.
func structureKey(name string) string { return "/" + name }

// endOfStructure sets aside the lines of a STRUCTURE, those of inner ones included.
func (s *splitter) endOfStructure(u *unit, opening *syntax.Statement) *syntax.Statement {
	first := s.next
	for depth := 1; ; {
		stmt := s.parse(syntax.InsideUnit, opening, "END STRUCTURE")
		switch stmt.Keyword {
		case "STRUCTURE":
			depth++
		case "END STRUCTURE":
			depth--
		case "UNION", "END UNION", "MAP", "END MAP", "RECORD", syntax.DeclarationKeyword:
		default:
			bail.Out(spanOf(stmt), "a STRUCTURE may hold only fields; is END STRUCTURE missing?")
		}
		if depth == 0 {
			if u.components == nil {
				u.components = map[*syntax.Statement][]*card.Statement{}
			}
			u.components[opening] = s.statements[first : s.next-1]
			return stmt
		}
	}
}

// record declares the variables of a RECORD statement.
func (s *scope) record(members []*syntax.Member) {
	var declared *declaredType
	for _, member := range members {
		switch {
		case member.BlockName != nil:
			declared = &declaredType{base: s.namedType("TYPE"), derived: structureKey(member.BlockName.Key)}
		case declared == nil || member.Block:
			s.fail(s.stmt, "RECORD needs the name of a structure between slashes")
		default:
			sym := s.local(member.Name)
			sym.declared = declared
			s.setDims(sym, member.Dims)
		}
	}
}

// structure declares the STRUCTURE that the current statement opens.
func (s *scope) structure(members []*syntax.Member) {
	if len(members) != 1 || members[0].BlockName == nil {
		s.fail(s.stmt, "STRUCTURE needs a name between slashes")
	}
	outer, lines := s.context, s.unit.components[s.stmt]
	s.nameStructure(members[0].BlockName.Key, s.measureFields(&lines, "END STRUCTURE", 0))
	s.context = outer
}

func (s *scope) nameStructure(name string, size bulk) {
	s.symbols[structureKey(name)] = &symbol{key: name, name: name, home: s, attrs: generic, size: &size}
	s.owner.names[name] = true
}

// measureFields takes lines up to closer, and returns their size: in a UNION, that of the biggest MAP.
func (s *scope) measureFields(lines *[]*card.Statement, closer string, depth int) (size bulk) {
	if depth > ir.MaxNesting {
		bail.TooDeep(spanOf(s.stmt))
	}
	add := func(part bulk) {
		if closer == "END UNION" {
			size.bytes = math.Max(size.bytes, part.bytes)
		} else {
			size.bytes += part.bytes
		}
		size.unseen, size.isActive = size.unseen || part.unseen, size.isActive || part.isActive
	}
	for len(*lines) > 0 {
		stmt := syntax.Parse((*lines)[0], syntax.InsideUnit)
		*lines, s.stmt = (*lines)[1:], stmt
		fields := s.nested()
		fields.owner = s.newScope(s.unit, nil)
		switch stmt.Keyword {
		case closer:
			return size
		case "UNION", "MAP":
			add(s.measureFields(lines, "END "+stmt.Keyword, depth+1))
		case "STRUCTURE":
			members := stmt.Shape.(*syntax.Members).Members
			inner := s.measureFields(lines, "END STRUCTURE", depth+1)
			if len(members) == 0 || members[0].BlockName == nil {
				members = slices.Insert(slices.Clone(members), 0, &syntax.Member{BlockName: &syntax.Name{}})
			}
			s.nameStructure(members[0].BlockName.Key, inner)
			s.stmt = stmt
			fields.record(members)
		case "RECORD":
			fields.record(stmt.Shape.(*syntax.Members).Members)
		case syntax.DeclarationKeyword:
			fields.typeDeclaration(stmt.Shape.(*syntax.Declaration))
		default:
			s.fail(stmt, "%s closes nothing here", stmt.Keyword)
		}
		for _, sym := range fields.order {
			field := sym.bulk()
			field.isActive = field.isActive || sym.is(saved)
			add(field)
		}
	}
	return size
}

// respellMembers turns the dot of each member access into the % that it stands for.
func respellMembers(statements []*card.Statement) {
	fields, depth := map[string]bool{}, 0
	operators := map[string]bool{}
	for _, stmt := range statements {
		code := stmt.Code
		if stmt.Kind != card.Plain {
			continue
		}
		if strings.HasPrefix(code, "STRUCTURE") && !strings.Contains(code, "=") {
			depth++
		} else if strings.HasPrefix(code, "ENDSTRUCTURE") {
			depth--
		}
		if depth > 0 {
			stmt.Code = syntax.NameFillers(code)
			for _, name := range fieldNames(stmt) {
				fields[name] = !operators[name]
			}
			continue
		}
		for _, after := range strings.Split(code, "OPERATOR(.")[1:] {
			name, _, _ := strings.Cut(after, ".")
			fields[name], operators[name] = false, true
		}
		stmt.Code = syntax.RespellMembers(code, fields)
	}
}

// fieldNames returns the names that a line of a STRUCTURE declares. Its errors are reported later.
func fieldNames(line *card.Statement) (names []string) {
	bail.Catch(func() {
		switch shape := syntax.Parse(line, syntax.InsideUnit).Shape.(type) {
		case *syntax.Declaration:
			for _, entity := range shape.Entities {
				names = append(names, entity.Name.Key)
			}
		case *syntax.Members:
			for _, member := range shape.Members {
				if member.Name != nil {
					names = append(names, member.Name.Key)
				}
			}
		}
	})
	return names
}
