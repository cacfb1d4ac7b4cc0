package ir

import "strings"

// Naming is a rule by which a Fortran compiler spells external names for the linker.
type Naming uint8

const (
	OneUnderscore Naming = iota
	// SecondUnderscore is f2c's rule: a name that holds an underscore gets two.
	SecondUnderscore
	NoUnderscore
)

// Symbol returns the linker's name for an external routine or a COMMON block.
func (n Naming) Symbol(name string) string {
	switch name = strings.ToLower(name); {
	case name == "//":
		return "__BLNK__"
	case n == NoUnderscore:
		return name
	case n == SecondUnderscore && strings.Contains(name, "_"):
		return name + "__"
	}
	return name + "_"
}

// HasPlainSymbol reports whether the linker knows a routine by its name and some underscores,
// and not by that of a host, a module or a binding.
func (r *Routine) HasPlainSymbol() bool {
	return strings.EqualFold(strings.TrimRight(r.Symbol, "_"), strings.TrimRight(r.Name, "_"))
}
