package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

func (r *reader) readUnit(u *unit) {
	if u.isModule() && u.name() != nil {
		r.file.Modules = append(r.file.Modules, strings.ToLower(u.moduleKey()))
	}
	s := r.declareUnit(&subprogram{unit: u})
	s.lowerUnit()
	if u.isModule() {
		r.modules[u.moduleKey()] = s
	}
}

func routineKind(keyword string) ir.RoutineKind {
	switch keyword {
	case "PROGRAM":
		return ir.MainProgram
	case "BLOCK DATA":
		return ir.BlockData
	}
	return ir.Procedure
}

// linkName returns the symbol of the procedure that a heading opens in host.
func (r *reader) linkName(stmt *syntax.Statement, key string, host *scope) string {
	if heading, ok := stmt.Shape.(*syntax.Heading); ok {
		if bind := suffix(heading, "BIND"); len(bind) > 0 && (host == nil || host.isModule()) {
			if name := bindName(stmt, bind, key); name != "" {
				return name
			}
		}
	}
	switch {
	case host == nil:
		return r.file.Naming.Symbol(key)
	case host.isModule() && (&unit{kind: stmt.Keyword, heading: stmt}).isSeparate():
		return moduleSymbol(host.moduleName, key)
	case host.isModule():
		return moduleSymbol(host.link, key)
	}
	return host.link + "." + strings.ToLower(key)
}

// bindName returns the symbol that the list of a BIND gives.
func bindName(stmt *syntax.Statement, list []syntax.Expr, key string) string {
	for _, item := range list {
		if name, ok := item.(*syntax.Named); ok {
			return strings.Trim(stmt.Text[name.Value.Where().From:name.To], `'" `)
		}
	}
	return strings.ToLower(key)
}

func suffix(heading *syntax.Heading, word string) []syntax.Expr {
	for _, attribute := range heading.Suffixes {
		if attribute.Name == word && attribute.List != nil {
			return attribute.List.Items
		}
	}
	return nil
}

// declareUnit reads the declarations of a unit and, in the main file, of those that it contains.
func (r *reader) declareUnit(p *subprogram) *scope {
	u := p.unit
	p.isTried = true
	s := r.newScope(u, p.host)
	s.link, r.stmt = p.link, u.first
	switch name := u.name(); {
	case u.kind == "PROGRAM":
		s.link = "MAIN__"
	case name == nil && u.kind != "BLOCK DATA":
		r.fail(u.first, "this %s statement lacks a name", u.kind)
	case u.isModule():
		s.openModule()
	case u.kind == "MODULE PROCEDURE" && p.host != nil:
		s.borrowDummies()
	case name != nil && p.link == "":
		s.link = r.linkName(u.heading, name.Key, nil)
	}
	s.declareEntries(p)
	for _, inner := range u.contained {
		s.contained = append(s.contained, s.declareProcedure(inner, s))
	}
	s.executable = s.declare(u.statements)
	s.declareResultType()
	p.scope, s.isDeclared = s, true
	if r != r.main {
		return s
	}
	for outer := s.parent; outer != nil && outer.reader != r; outer = outer.parent {
		outer.describeScope()
	}
	for _, inner := range s.contained {
		if inner.unit.isSeparate() {
			if model := s.separateInterface(inner.unit); model != nil {
				inner.link = model.link
			}
		}
		inner.declared()
	}
	return s
}

// declareProcedure names a contained procedure of host, or with no host, one
// that an interface describes. The body of a separate procedure leaves the name to its interface.
func (s *scope) declareProcedure(u *unit, host *scope) *subprogram {
	s.stmt = u.heading
	name := u.name()
	if name == nil {
		s.fail(u.heading, "this statement lacks a name")
	}
	p := &subprogram{unit: u, host: s, link: s.linkName(u.heading, name.Key, host), isTried: u.fault != nil}
	if u.isSeparate() && !u.isInterface {
		return p
	}
	sym := s.local(name)
	sym.attrs |= procedure
	sym.callee, sym.link = p, p.link
	for _, stmt := range u.statements {
		if stmt.Keyword == "ENTRY" && host != nil {
			s.stmt = stmt
			entry := s.local(stmt.Shape.(*syntax.Heading).Name)
			entry.attrs |= procedure | generic | partial
			entry.link = s.linkName(stmt, entry.key, host)
		}
	}
	return p
}

// declareEntries declares the dummies and results of the heading and of every
// ENTRY, since a declaration may come before the ENTRY that gives it meaning.
func (s *scope) declareEntries(p *subprogram) {
	u := s.unit
	if u.kind == "SUBROUTINE" || u.kind == "FUNCTION" {
		s.result = s.declareEntry(u.heading, s.link, p)
	}
	for _, stmt := range u.statements {
		if stmt.Keyword != "ENTRY" {
			continue
		}
		if u.kind != "SUBROUTINE" && u.kind != "FUNCTION" {
			bail.Out(spanOf(stmt), "ENTRY may stand only in a subroutine or a function")
		}
		s.declareEntry(stmt, s.entrySymbol(stmt), nil)
	}
}

func (s *scope) entrySymbol(stmt *syntax.Statement) string {
	return s.linkName(stmt, stmt.Shape.(*syntax.Heading).Name.Key, s.parent)
}

// declareEntry returns the result variable, if there is one. p is nil for an ENTRY.
func (s *scope) declareEntry(stmt *syntax.Statement, link string, p *subprogram) *symbol {
	s.stmt = stmt
	heading := stmt.Shape.(*syntax.Heading)
	for _, param := range itemsOf(heading.Params) {
		if _, isStar := param.(*syntax.Star); !isStar {
			s.local(s.nameOf(param)).attrs |= dummy
		}
	}
	name := s.resultName(heading)
	// A host has the name already, and may have made it generic too.
	if name != heading.Name && (s.parent == nil || s.unit.isInterface) {
		self := s.local(heading.Name)
		self.attrs |= procedure
		self.link, self.callee = link, p
		if p == nil && name != nil {
			self.attrs |= generic | partial
		}
	}
	if name == nil {
		return nil
	}
	sym := s.local(name)
	sym.attrs |= result
	return sym
}

func (s *scope) resultName(heading *syntax.Heading) *syntax.Name {
	if s.model.kind != "FUNCTION" {
		return nil
	}
	if names := suffix(heading, "RESULT"); len(names) > 0 {
		return s.nameOf(names[0])
	}
	return heading.Name
}

// declareResultType comes last, as the heading may use a kind from the unit's own USE.
func (s *scope) declareResultType() {
	if s.result == nil || s.model != s.unit {
		return
	}
	s.stmt = s.unit.heading
	if heading := s.stmt.Shape.(*syntax.Heading); heading.Type != nil {
		s.result.declared, s.result.stale = s.resize(s.declaredType(heading.Type), heading.Length), true
	}
}

func itemsOf(list *syntax.List) []syntax.Expr {
	if list == nil {
		return nil
	}
	return list.Items
}

func (s *scope) nameOf(e syntax.Expr) *syntax.Name {
	name, ok := e.(*syntax.Name)
	if !ok {
		s.fail(e, "a name is needed here")
	}
	return name
}

// signature returns the parameters and the result of a heading or an ENTRY.
func (s *scope) signature(heading *syntax.Heading) (params []*ir.Var, result *ir.Var) {
	for _, param := range itemsOf(heading.Params) {
		var v *ir.Var
		if key := syntax.Key(param); key != "" {
			v = s.symbols[key].variable()
		}
		params = append(params, v)
	}
	if name := s.resultName(heading); name != nil {
		result = s.symbols[name.Key].variable()
	}
	return params, result
}

// lowerUnit builds the routine of a unit, and those of the units that it contains.
func (s *scope) lowerUnit() {
	u := s.unit
	s.completeDeclarations()
	if u.isModule() {
		s.checkModule()
	} else {
		s.routine = s.newRoutine()
		s.file.Routines = append(s.file.Routines, s.routine)
		s.lowerBody()
	}
	for _, inner := range s.contained {
		if inner.unit.fault != nil {
			s.leaveUnread(inner)
		} else {
			inner.scope.lowerUnit()
		}
	}
	s.layOut()
	if name := u.name(); name != nil {
		s.file.Reserved[name.Key] = true
	}
	if u.isModule() {
		s.finishModule()
	} else {
		s.finishRoutine()
	}
}

func (s *scope) newRoutine() *ir.Routine {
	u := s.unit
	routine := &ir.Routine{
		Name: "MAIN", Symbol: s.link, Kind: routineKind(u.kind), Span: spanOf(u.first),
		Recursive: s.model.hasPrefix("RECURSIVE") ||
			s.options.StackLocals && !s.options.StaticLocals && u.kind != "PROGRAM",
		Pure: s.model.isPure(), Elemental: s.model.hasPrefix("ELEMENTAL"),
		BindC: s.model.isBindC(), Separate: u.isSeparate(), Module: s.moduleName, Scope: s.visible,
		Names: s.names, Hidden: map[string]bool{}, Labels: map[int]bool{}, UsesModule: u.usesModule(),
	}
	if end := spanOf(u.last); end.Source == routine.Span.Source {
		routine.Span.End = max(routine.Span.End, end.End)
	}
	if s.parent != nil && s.parent.routine != nil {
		routine.Host, routine.Private = s.parent.routine, true
		routine.Pure = routine.Pure || routine.Host.Pure
	}
	routine.Private = routine.Private || s.isPrivateProcedure()
	s.stmt = u.first
	if name := u.name(); name != nil {
		routine.Name, routine.NameSpan = s.text(name), s.node(name).Span
		routine.ParamsSpan = ir.Span{Source: routine.NameSpan.Source, Start: routine.NameSpan.End, End: routine.NameSpan.End}
		s.names[name.Key] = true
	} else if u.kind == "BLOCK DATA" {
		routine.Name, routine.Symbol = "BLOCK DATA", "__BLOCK_DATA__"
	}
	if s.model.kind == "SUBROUTINE" || s.model.kind == "FUNCTION" {
		heading := s.model.heading.Shape.(*syntax.Heading)
		routine.Params, routine.Result = s.signature(heading)
		if heading.Params != nil && s.model == u {
			routine.ParamsSpan = s.node(heading.Params).Span
		}
	}
	if closing := u.statements[len(u.statements)-1]; !closing.Pinned {
		routine.Closing = spanOf(closing)
	}
	s.findPoints(routine)
	return routine
}

func (s *scope) finishRoutine() {
	routine := s.routine
	for _, scope := range append([]*scope{s}, s.blocks...) {
		scope.describeLocals()
		if s.options.StaticLocals {
			scope.saveLocals()
		}
	}
	s.listComponentSizes()
	for _, sym := range s.listed {
		if sym.isVariable() && (sym.v != nil || sym.declared != nil) {
			routine.Vars = append(routine.Vars, sym.variable())
		}
	}
	routine.Vars = append(routine.Vars, s.macroOrder...)
	// A new variable of a host could capture a name that is implicit in a contained routine.
	for _, inner := range s.contained {
		for name := range inner.scope.names {
			s.names[name] = true
		}
		inner.scope.addImplicitHidden(routine.Hidden)
	}
	for outer := s; outer != nil; outer = outer.parent {
		outer.addHidden(routine.Hidden)
	}
	for _, block := range s.blocks {
		block.addHidden(routine.Hidden)
	}
	if s.file.StandardOnly {
		routine.Hidden["loc"] = true
	}
	if routine.Host != nil {
		for name := range s.parent.symbols {
			s.names[name] = true
		}
	}
	s.describeScope()
	s.respellSizes()
	ir.GroupCycles(routine)
	s.pinAnchoredLoops()
}

func (s *scope) pinAnchoredLoops() {
	ir.Walk(s.routine.Body, func(stmt ir.Stmt) bool {
		at := stmt.At().Span
		next, _ := slices.BinarySearch(s.anchors, at.Start)
		holds := at.Source == s.file.Source && next < len(s.anchors) && s.anchors[next] < at.End
		if holds && ir.IsLoop(stmt) {
			s.routine.Pin(stmt, "it holds #define, #undef, #include or __LINE__")
		}
		return holds
	})
}

// addHidden adds the intrinsics whose names mean something else in s.
func (s *scope) addHidden(hidden map[string]bool) {
	for key := range intrinsics() {
		if sym := s.symbols[key]; sym != nil && !sym.is(intrinsic) {
			hidden[strings.ToLower(key)] = true
		}
	}
	if name := s.unit.name(); name != nil && intrinsics()[name.Key] != nil {
		hidden[strings.ToLower(name.Key)] = true
	}
}

// addImplicitHidden adds the intrinsics whose names s uses for something else without declaring them. A call of one
// in the host of s would capture the name.
func (s *scope) addImplicitHidden(hidden map[string]bool) {
	for key, sym := range s.symbols {
		if sym != nil && sym.isUndeclared && !sym.is(intrinsic) && intrinsics()[key] != nil {
			hidden[strings.ToLower(key)] = true
		}
	}
}
