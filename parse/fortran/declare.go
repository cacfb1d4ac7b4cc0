package fortran

import (
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// specification holds what the declarations of a scope leave to be done once
// they have all been read.
type specification struct {
	commonLists []*commonList
	commonIndex map[*ir.Storage]*commonList
	// declaredPrivate lists the blocks that a THREADPRIVATE here names.
	declaredPrivate []*ir.Storage
	equivalences    []deferred
	// postponed are DATA, NAMELIST, statement functions and initial values.
	postponed  []func()
	enumerator int64
}

func (s *scope) postpone(work func()) {
	stmt := s.stmt
	s.postponed = append(s.postponed, func() {
		s.stmt = stmt
		work()
	})
}

func attributeNamed(keyword string) (attrs, bool) {
	switch keyword {
	case "SAVE", "STATIC":
		return saved, true
	case "EXTERNAL":
		return procedure, true
	case "INTRINSIC":
		return intrinsic, true
	case "OPTIONAL":
		return optional, true
	case "TARGET", "BIND":
		return target, true
	case "ALLOCATABLE":
		return allocatable, true
	case "POINTER":
		return pointer, true
	case "VOLATILE", "ASYNCHRONOUS":
		return volatile, true
	case "VALUE":
		return byValue, true
	case "CONTIGUOUS":
		return contiguous, true
	case "PROTECTED":
		return protected, true
	case "CODIMENSION":
		return coarray, true
	case "DIMENSION", "INTENT", "PUBLIC", "PRIVATE", "PARAMETER":
		return 0, true
	}
	return 0, false
}

func isDeclaration(keyword string) bool {
	switch keyword {
	case syntax.DeclarationKeyword, "COMMON", "EQUIVALENCE", "NAMELIST", "DATA", "IMPLICIT", "IMPLICIT NONE", "USE",
		"IMPORT", "INTERFACE", "ABSTRACT INTERFACE", "END INTERFACE", "TYPE", "END TYPE", "ENUM", "END ENUM",
		"STRUCTURE", "END STRUCTURE", "RECORD":
		return true
	}
	_, isAttribute := attributeNamed(keyword)
	return isAttribute
}

// declare reads the declarations that open list, and returns how many statements they take.
func (s *scope) declare(list []*syntax.Statement) int {
	for i, stmt := range list {
		switch s.stmt = stmt; {
		case isDeclaration(stmt.Keyword):
			s.declaration(stmt)
		case stmt.Keyword == "FORMAT" || stmt.Keyword == "ENTRY":
		case isDeclarative(stmt):
			s.postpone(func() { s.declarativeDirective(stmt) })
		case !s.declareStatementFunction(stmt):
			return i
		}
	}
	return len(list)
}

func (s *scope) declaration(stmt *syntax.Statement) {
	switch shape := stmt.Shape.(type) {
	case *syntax.Declaration:
		s.typeDeclaration(shape)
	case *syntax.Implicit:
		for _, rule := range shape.Rules {
			s.implicitRule(rule)
		}
	case *syntax.Use:
		s.useModule(shape)
	case *syntax.Data:
		if s.reader == s.main {
			s.postpone(func() { s.data(shape) })
		}
	case *syntax.Members:
		s.memberStatement(stmt.Keyword, shape)
	case *syntax.Items:
		for _, item := range shape.Items {
			s.group(stmt.Keyword, item)
		}
	case *syntax.Header:
		if stmt.Keyword == "PARAMETER" {
			s.parameters(shape.List.Items)
		} else if stmt.Keyword == "IMPLICIT NONE" && s.code(stmt) != "IMPLICITNONE(EXTERNAL)" {
			s.implicit = [26]*declaredType{}
		}
	default:
		if s.options.ShortEnums && stmt.Keyword == "ENUM" {
			s.fail(stmt, "an ENUM under -fshort-enums is not supported")
		}
		s.enumerator = 0
	}
}

func (s *scope) typeDeclaration(d *syntax.Declaration) {
	declared := s.declaredType(d.Type)
	for _, entity := range d.Entities {
		sym := s.local(entity.Name)
		if sym.declared != nil && !sym.is(result) {
			s.fail(entity.Name, "%s already has a type", s.text(entity.Name))
		}
		sym.declared = s.resize(declared, entity.Length)
		isConstant := d.Type.Name == "ENUMERATOR"
		for _, attribute := range d.Attributes {
			s.attribute(sym, attribute.Name, attribute.List)
			isConstant = isConstant || attribute.Name == "PARAMETER"
		}
		s.setDims(sym, entity.Dims)
		if entity.Codims != nil {
			sym.attrs |= coarray
		}
		if d.Type.Name == "PROCEDURE" {
			s.procedureLike(sym, itemsOf(d.Type.Params))
		}
		switch {
		case isConstant:
			s.define(sym, entity.Name, entity.Value)
		case entity.Value != nil || entity.Data != nil:
			sym.attrs |= saved
			s.postpone(func() { s.initialize(sym, entity) })
		}
	}
}

// initialize leaves the values of another file's variables to that file.
func (s *scope) initialize(sym *symbol, entity *syntax.Entity) {
	switch {
	case s.reader != s.main || entity.Points && isNull(entity.Value):
	case entity.Points:
		sym.variable().Init = []ir.Initializer{{Count: 1, Value: s.expr(entity.Value)}}
	default:
		s.initializeEntity(sym, entity)
	}
}

// procedureLike declares sym by PROCEDURE (model).
func (s *scope) procedureLike(sym *symbol, model []syntax.Expr) {
	sym.attrs |= procedure
	if len(model) == 0 {
		sym.declared = nil
		return
	}
	if t := s.namedType(syntax.Key(model[0])); t.IsScalar() && syntax.Key(model[0]) != "BYTE" {
		sym.declared = &declaredType{base: t} // PROCEDURE(REAL)
		return
	}
	sym.model = syntax.Key(model[0])
}

func (s *scope) setDims(sym *symbol, dims *syntax.List) {
	if dims == nil {
		return
	}
	if len(dims.Items) == 0 {
		s.fail(dims, "array %s needs at least one dimension", sym.name)
	}
	sym.dims, sym.sharesDims = &deferred{s.stmt, dims.Items}, false
}

var intents = map[string]ir.Intent{"(IN)": ir.IntentIn, "(OUT)": ir.IntentOut, "(INOUT)": ir.IntentInOut}

func (s *scope) attribute(sym *symbol, keyword string, list *syntax.List) {
	attribute, known := attributeNamed(keyword)
	switch sym.attrs |= attribute; {
	case !known:
		s.fail(s.stmt, "%s is not an attribute that is supported", keyword)
	case keyword == "DIMENSION":
		s.setDims(sym, list)
		sym.sharesDims = list != nil
	case keyword == "INTENT" && list != nil:
		sym.intent = intents[s.code(list)]
	case keyword == "BIND":
		sym.link = bindName(s.stmt, itemsOf(list), sym.key)
	case keyword == "PUBLIC" || keyword == "PRIVATE":
		s.owner.access[sym.key] = keyword == "PUBLIC"
	}
}

func (s *scope) memberStatement(keyword string, m *syntax.Members) {
	switch keyword {
	case "COMMON":
		s.common(m.Members)
	case "NAMELIST":
		s.namelist(m.Members)
	case "INTERFACE", "ABSTRACT INTERFACE":
		s.interfaceBlock(m)
	case "TYPE":
		s.declareType(m)
	case "STRUCTURE":
		s.structure(m.Members)
	case "RECORD":
		s.record(m.Members)
	case "PUBLIC", "PRIVATE":
		s.setAccess(m.Members, keyword == "PUBLIC")
	case "END INTERFACE", "IMPORT":
	default:
		s.saveAll = s.saveAll || (keyword == "SAVE" || keyword == "STATIC") && len(m.Members) == 0
		for _, member := range m.Members {
			if member.Block {
				continue
			}
			// Only these two attributes may be given to a host's variable, or a module's.
			sym, doubtful := s.find(member.Name.Key)
			if keyword != "VOLATILE" && keyword != "ASYNCHRONOUS" || sym == nil && !doubtful {
				sym = s.local(member.Name)
			} else {
				sym = s.lookup(member.Name)
			}
			s.attribute(sym, keyword, m.List)
			s.setDims(sym, member.Dims)
			sym.stale = true
		}
	}
}

func (s *scope) namelist(members []*syntax.Member) {
	var group *symbol
	for _, member := range members {
		switch {
		case member.BlockName != nil:
			group = s.local(member.BlockName)
			group.attrs |= namelist
		case group == nil || member.Block:
			s.fail(s.stmt, "a NAMELIST group needs a name between slashes")
		default:
			owner := group
			s.postpone(func() {
				sym := s.lookup(member.Name)
				s.use(sym).Unlistable = true
				owner.group = append(owner.group, sym)
			})
		}
	}
}

// group declares one parenthesised group of EQUIVALENCE or of a Cray POINTER.
func (s *scope) group(keyword string, item syntax.Expr) {
	list, ok := item.(*syntax.List)
	if !ok || len(list.Items) < 2 || keyword == "POINTER" && len(list.Items) > 2 {
		s.fail(item, "%s needs groups such as (A, B)", keyword)
	}
	for _, member := range list.Items {
		s.local(s.rootName(member))
	}
	if keyword == "EQUIVALENCE" {
		s.equivalences = append(s.equivalences, deferred{s.stmt, list.Items})
		return
	}
	address, sym := s.local(s.nameOf(list.Items[0])), s.local(s.rootName(list.Items[1]))
	sym.attrs, address.attrs = sym.attrs|pointee, address.attrs|crayPointer
	if array, ok := list.Items[1].(*syntax.Apply); ok {
		s.setDims(sym, &syntax.List{Extent: array.Extent, Items: array.Args})
	}
	s.postpone(func() {
		sym.variable().Address = address.variable()
		address.v.Unlistable = true
	})
}

// rootName returns the name that a designator starts with.
func (s *scope) rootName(e syntax.Expr) *syntax.Name {
	for {
		switch part := e.(type) {
		case *syntax.Apply:
			e = part.Base
		case *syntax.Component:
			e = part.Base
		case *syntax.Coindexed:
			e = part.Base
		default:
			return s.nameOf(e)
		}
	}
}

func (s *scope) implicitRule(rule *syntax.ImplicitRule) {
	spec, letters := *rule.Type, rule.Letters
	if letters == nil {
		if letters, spec.Params = spec.Params, nil; letters == nil {
			s.fail(s.stmt, "IMPLICIT needs a list of letters")
		}
		spec.EndPos.Offset = letters.From
	}
	declared := s.declaredType(&spec)
	for _, item := range letters.Items {
		first, last, isRange := strings.Cut(s.code(item), "-")
		if !isRange {
			last = first
		}
		if len(first) != 1 || len(last) != 1 || first < "A" || last < first || last > "Z" {
			s.fail(item, "a letter or a range of letters is needed here")
		}
		for letter := first[0]; letter <= last[0]; letter++ {
			s.implicit[letter-'A'] = declared
		}
	}
}

// completeDeclarations does what had to wait for the last declaration.
func (s *scope) completeDeclarations() {
	if s.reader == s.main {
		s.importAll()
	}
	for _, sym := range s.order {
		s.owner.list(sym)
	}
	for _, work := range s.postponed {
		work()
	}
	for i := 0; i < len(s.order); i++ {
		if sym := s.order[i]; sym.isVariable() {
			sym.variable()
			if s.isModule() && !sym.is(foreign) {
				s.noteSizedByName(sym)
			}
		}
	}
}
