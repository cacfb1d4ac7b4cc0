package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// subprogram is a unit as one file sees it. Its declarations are read when it is first called, or with its host's.
type subprogram struct {
	unit *unit
	host *scope
	// link is its symbol, if that is not its plain external name.
	link    string
	isTried bool
	// scope is nil until the declarations have been read, and after a fault in those of another file.
	scope     *scope
	described *explicitInterface
}

// explicitInterface is an [ir.Interface] with the symbols behind it.
type explicitInterface struct {
	*ir.Interface
	dummies     []*symbol
	isElemental bool
}

// declared returns nil if the declarations cannot be had, or not yet.
func (p *subprogram) declared() *scope {
	if p.isTried || !p.unit.isInterface && !p.host.isDeclared {
		return p.scope
	}
	p.isTried = true
	r := p.host.reader
	if r == r.main {
		r.within(p.unit.first, func() { r.declareUnit(p) })
		return p.scope
	}
	isSound := r.attempt(p.unit.first, func() {
		p.unit = p.unit.specificationPart()
		r.declareUnit(p)
		p.explicit()
	})
	if !isSound {
		p.scope, p.described = nil, nil
	}
	return p.scope
}

// specificationPart parses a skimmed procedure as far as its first executable statement.
func (u *unit) specificationPart() *unit {
	if u.skimmed == nil {
		return u
	}
	part := &unit{kind: u.kind, heading: u.heading, first: u.first, last: u.last}
	for lines := (&splitter{statements: u.skimmed}); ; {
		stmt := lines.parse(syntax.InsideUnit, u.first, "END")
		if !mayPrecedeDeclaration(stmt) {
			part.statements = append(part.statements, u.last)
			return part
		}
		lines.add(part, stmt)
	}
}

func mayPrecedeDeclaration(stmt *syntax.Statement) bool {
	if assignment, ok := stmt.Shape.(*syntax.Assignment); ok {
		head, ok := assignment.Target.(*syntax.Apply)
		return ok && syntax.Key(head.Base) != "" // a statement function, perhaps
	}
	return isDeclaration(stmt.Keyword) || isDeclarative(stmt) || stmt.Keyword == "FORMAT" || stmt.Keyword == "ENTRY"
}

// explicit returns the interface of a procedure, or nil if that is not known.
func (p *subprogram) explicit() *explicitInterface {
	if p == nil {
		return nil
	}
	s := p.declared()
	if s == nil || p.described != nil {
		return p.described
	}
	heading, ok := s.model.heading.Shape.(*syntax.Heading)
	if !ok {
		return nil
	}
	x := &explicitInterface{isElemental: s.model.hasPrefix("ELEMENTAL")}
	x.Interface = &ir.Interface{Pure: s.model.isPure(), Simple: s.isBuiltin, BindC: s.model.isBindC()}
	x.Params, x.Result = s.signature(heading)
	for _, param := range itemsOf(heading.Params) {
		sym := s.symbols[syntax.Key(param)]
		if sym != nil {
			s.settle(sym)
		}
		x.dummies = append(x.dummies, sym)
	}
	p.described = x
	return x
}

// subprogram returns the unit that gives a procedure its interface, or nil.
func (sym *symbol) subprogram() *subprogram {
	if model := sym.model; model != "" {
		sym.model = "" // PROCEDURE statements may name each other
		if other, doubtful := sym.home.find(model); other != nil && !doubtful {
			sym.callee = other.subprogram()
		}
		if sym.callee != nil && sym.link == "" && sym.callee.unit.isBindC() && !sym.isVariable() {
			sym.link = bindName(nil, nil, sym.key)
		}
	}
	return sym.callee
}

func (u *unit) hasPrefix(word string) bool {
	if u.heading == nil {
		return false
	}
	heading, ok := u.heading.Shape.(*syntax.Heading)
	return ok && slices.Contains(heading.Prefixes, word)
}

func (u *unit) isPure() bool {
	return u.hasPrefix("PURE") || u.hasPrefix("ELEMENTAL") && !u.hasPrefix("IMPURE")
}

func (u *unit) isBindC() bool {
	if u.heading == nil {
		return false
	}
	heading, ok := u.heading.Shape.(*syntax.Heading)
	return ok && suffix(heading, "BIND") != nil
}

// isSeparate holds for the body and for the interface of a separate module procedure.
func (u *unit) isSeparate() bool { return u.kind == "MODULE PROCEDURE" || u.hasPrefix("MODULE") }

func (s *scope) interfaceBlock(m *syntax.Members) {
	stmt := s.stmt
	var set *symbol
	if len(m.Members) > 0 && m.Members[0].Name != nil {
		set = s.declareGeneric(m.Members[0].Name)
	}
	for _, body := range s.unit.interfaces[stmt] {
		if set != nil {
			s.addSpecifics(set, body)
		}
		if !body.isInterface {
			continue
		}
		var module *scope
		if body.isSeparate() {
			module = s.owner
		}
		if p := s.declareProcedure(body, module); s.reader == s.main {
			p.declared()
		}
	}
}

// separateInterface returns the interface that a separate module procedure in s implements, or nil.
func (s *scope) separateInterface(u *unit) *subprogram {
	sym, doubtful := s.find(u.name().Key)
	if sym != nil && !doubtful && sym.callee != nil && sym.callee.unit.isInterface {
		return sym.callee
	}
	return nil
}

// borrowDummies gives the body that MODULE PROCEDURE opens the dummies and the result of its interface.
func (s *scope) borrowDummies() {
	var lender *scope
	if model := s.parent.separateInterface(s.unit); model != nil {
		lender = (&subprogram{unit: model.unit, host: model.host, link: model.link}).declared()
	}
	if lender == nil {
		s.unseen = true
		return
	}
	s.model, s.result = lender.unit, lender.result
	lender.owner, lender.lends = s, true
	for _, sym := range lender.order {
		if sym.is(dummy | result) {
			s.symbols[sym.key], s.names[sym.key] = sym, true
			s.order = append(s.order, sym)
			sym.stale = true
		}
	}
}
