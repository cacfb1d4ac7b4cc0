package fortran

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file is about what a scope can name. New code may be written in any routine, from types that were declared
// in another scope, with constants that are private there or renamed on the way.

// identify returns what a name has in [ir.Scope.Symbols].
func (sym *symbol) identify() string {
	switch {
	case sym.derived != nil:
		return sym.derived.symbol
	case sym.identity != "":
		return sym.identity
	case sym.isVariable() && sym.home.isModule() && !sym.is(foreign):
		return sym.variable().Symbol
	case sym.is(procedure) && !sym.isVariable():
		return sym.home.symbolOf(sym)
	}
	return ""
}

// describeScope fills in the [ir.Scope] of a unit, and those of the modules of other files that are its hosts.
func (s *scope) describeScope() {
	if s.visible.Symbols != nil {
		return
	}
	s.importAll()
	s.visible.Open = s.isOpen()
	s.visible.Symbols = make(map[string]string, len(s.symbols))
	for key, sym := range s.symbols {
		s.visible.Symbols[key] = sym.identify()
	}
	for _, block := range s.blocks {
		s.visible.Open = s.visible.Open || block.isOpen()
		for key, sym := range block.symbols {
			if outer, _ := s.find(key); outer != sym {
				s.visible.Symbols[key] = ""
			}
		}
	}
	if s.parent != nil {
		s.visible.Host = s.parent.visible
	}
}

// isOpen reports whether an unseen module may bring any name at all.
func (s *scope) isOpen() bool {
	_, d := s.own("?") // no declaration has this key
	return d == fullDoubt
}

// portable returns a type without the spelling and the fixed constants of its scope, which others may not share.
func (s *scope) portable(t *ir.Type) *ir.Type {
	moved := *t
	if s.reader != s.main || strings.Contains(t.Spelling, "(") {
		moved.Spelling = ""
	}
	if t.Kind == ir.Array {
		moved.Elem = s.portable(t.Elem)
	}
	return withSizes(&moved, func(size ir.Expr) ir.Expr {
		if value, ok := ir.IntValue(size); ok && !ir.IsConfigurable(size) {
			return s.impliedInt(value, ir.Span{})
		}
		return size
	})
}

// withSizes changes the length and the bounds of t itself.
func withSizes(t *ir.Type, change func(ir.Expr) ir.Expr) *ir.Type {
	t.Len, t.Dims = change(t.Len), slices.Clone(t.Dims)
	for i, d := range t.Dims {
		t.Dims[i] = ir.Dim{Lower: change(d.Lower), Upper: change(d.Upper), Start: change(d.Start)}
	}
	return t
}

// canSpell reports whether every name in e, which may be nil, means the same in s as where it was written.
func (s *scope) canSpell(e ir.Expr) bool {
	return !ir.Contains(e, func(x ir.Expr) bool {
		v := ir.VarOf(x)
		if v == nil {
			return false
		}
		if v.Symbol == "" && v.Configurable && v.Decl.Source == s.source && s.file.Macros[v.Name] {
			return false
		}
		sym, doubtful := s.find(strings.ToUpper(v.Name))
		return sym == nil || doubtful || sym.v != v
	})
}

func (s *scope) canSpellSizes(t *ir.Type) bool {
	cannotSpell := func(d ir.Dim) bool { return !s.canSpell(d.Lower) || !s.canSpell(d.Upper) }
	return s.canSpell(t.Element().Len) && !slices.ContainsFunc(t.Dims, cannotSpell)
}

// spellable returns the type of a component, with numbers for the sizes that s has no names for.
func (s *scope) spellable(t *ir.Type) *ir.Type {
	if t.Kind == ir.Struct || s.canSpellSizes(t) {
		return t
	}
	plain := *t
	if t.Kind == ir.Array {
		plain.Elem = s.spellable(t.Elem)
	}
	isKnown := true
	withSizes(&plain, func(size ir.Expr) ir.Expr {
		if s.canSpell(size) {
			return size
		}
		value, ok := ir.IntValue(size)
		isKnown = isKnown && ok
		return s.impliedInt(value, ir.Span{})
	})
	if !isKnown {
		plain.Len, plain.Dims = nil, make([]ir.Dim, len(t.Dims))
	}
	return &plain
}

// listComponentSizes adds to the routine's variables the constants that size the components of its records, so that
// a guard can test them. It may pass a record to a routine that goes by those sizes, and never name them itself.
func (s *scope) listComponentSizes() {
	list := func(size ir.Expr) bool {
		if v := ir.VarOf(size); v != nil && v.Configurable {
			if sym, doubtful := s.find(strings.ToUpper(v.Name)); sym != nil && sym.v == v && !doubtful {
				s.list(sym)
			}
		}
		return true
	}
	seen := map[string]bool{}
	var visit func(t *ir.Type)
	visit = func(t *ir.Type) {
		if t.Kind != ir.Struct || seen[t.Symbol] {
			return
		}
		seen[t.Symbol] = true
		for _, f := range t.Fields {
			for _, d := range f.Type.Dims {
				if d.Upper != nil {
					ir.Inspect(d.Lower, list)
					ir.Inspect(d.Upper, list)
				}
			}
			visit(f.Type.Element())
		}
	}
	for _, sym := range s.listed {
		if sym.v != nil {
			visit(sym.v.Type.Element())
		}
	}
}

// noteSizedByName remembers a module's variable whose sizes name constants.
func (s *scope) noteSizedByName(sym *symbol) {
	if !s.isBuiltin && !s.nothingInSight().canSpellSizes(sym.v.Type) {
		s.sizedByName = append(s.sizedByName, sym)
	}
}

func (s *scope) nothingInSight() *scope { return &scope{reader: s.reader} }

// respellSizes lets each module's variable that s can name give its own sizes, where s lacks their constants.
//
//	REAL U(NX)    with NX private    REAL U(ubound(U,1))
func (s *scope) respellSizes() {
	for _, sym := range s.sizedByName {
		v := sym.v
		if !s.sees(sym) || s.canSpellSizes(v.Type) {
			continue
		}
		inquire := func(size *ir.Expr, function, rest string) {
			name := function + "(" + v.Name + rest + ")"
			if earlier := ir.VarOf(*size); s.canSpell(*size) || earlier != nil && earlier.Name == name {
				return
			}
			inquiry := &ir.Var{Name: name, Type: (*size).Type(), Value: *size, Configurable: true}
			if other, _ := s.find(strings.ToUpper(function)); other == nil || other.is(intrinsic) {
				*size = ir.NewRef(inquiry)
			} else if value, ok := ir.IntValue(*size); ok {
				*size = s.impliedInt(value, ir.Span{})
			}
		}
		inquire(&v.Type.Element().Len, "len", "")
		for i := range v.Type.Dims {
			inquire(&v.Type.Dims[i].Lower, "lbound", fmt.Sprintf(",%d", i+1))
			inquire(&v.Type.Dims[i].Upper, "ubound", fmt.Sprintf(",%d", i+1))
		}
	}
}

func (s *scope) sees(sym *symbol) bool {
	key := strings.ToUpper(sym.v.Name)
	for outer := s; outer != nil; outer = outer.parent {
		if found := outer.symbols[key]; found != nil {
			return found == sym || s.isListed[sym]
		}
	}
	return s.isListed[sym]
}
