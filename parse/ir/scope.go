package ir

import "strings"

// Scope holds the names of one Fortran routine or module, those that it takes from modules included.
type Scope struct {
	// Symbols gives, for each name in upper case, the Symbol of the module's variable or constant, of the routine
	// or of the derived type that it stands for. Any other name has "".
	Symbols map[string]string
	// Open is set if a module that is not in sight may bring more names.
	Open bool
	// Host is the scope around this one, or nil.
	Host *Scope
}

// CompilerOptionsSymbol is the symbol of ISO_FORTRAN_ENV's COMPILER_OPTIONS.
const CompilerOptionsSymbol = "?UNSEEN%COMPILER_OPTIONS"

// Lookup returns the symbol that a name stands for, and whether the name is known to mean anything.
func (s *Scope) Lookup(name string) (symbol string, found bool) {
	name = strings.ToUpper(name)
	mayBeHidden := false
	for ; s != nil; s = s.Host {
		if symbol, found = s.Symbols[name]; found {
			if mayBeHidden {
				return "", true
			}
			return symbol, true
		}
		mayBeHidden = mayBeHidden || s.Open
	}
	return "", false
}

// NameOf returns a name, in upper case, that surely stands for a symbol here, or "" if there is none.
func (s *Scope) NameOf(symbol string) (best string) {
	for outer := s; outer != nil && symbol != ""; outer = outer.Host {
		for name, meaning := range outer.Symbols {
			if meaning != symbol || best != "" && best < name {
				continue
			}
			if seen, _ := s.Lookup(name); seen == symbol {
				best = name
			}
		}
	}
	return best
}

// Spell names, in upper case, a derived type or a number whose kind is a module's constant, as the routine's own
// declarations could: "TYPE(CELL)", "REAL(WP)". It returns "" if the routine has no name for the type or the kind.
func (r *Routine) Spell(t *Type) string {
	family, symbol := "TYPE", t.Symbol
	switch t.Kind {
	case Integer:
		family, symbol = "INTEGER", t.KindSymbol
	case Logical:
		family, symbol = "LOGICAL", t.KindSymbol
	case Real:
		family, symbol = "REAL", t.KindSymbol
	case Complex:
		family, symbol = "COMPLEX", t.KindSymbol
	}
	name := r.Scope.NameOf(symbol)
	if name == "" || t.Polymorphic {
		return ""
	}
	return family + "(" + name + ")"
}

// CanName reports whether the routine may name a component.
func (r *Routine) CanName(f *Field) bool { return f.PrivateTo == "" || f.PrivateTo == r.Module }
