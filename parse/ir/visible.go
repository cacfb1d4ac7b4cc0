package ir

import (
	"slices"
	"strings"
)

// This file says what new code of a Fortran routine can call by name.

// NameOf returns the name by which the routine knows a variable or a constant, or "" if it is a module's and has none.
func (r *Routine) NameOf(v *Var) string {
	if r.Scope == nil || v.Symbol == "" || v.Temporary {
		return v.Name
	}
	if symbol, _ := r.Scope.Lookup(v.Name); symbol == v.Symbol {
		return v.Name
	}
	if name := r.Scope.NameOf(v.Symbol); name != "" {
		return name
	}
	if r.Scope.IsOpen() && slices.Contains(r.Vars, v) {
		return v.Name // a module that is not in sight could hide it, but the routine's own text has the same trust
	}
	return ""
}

// IsOpen reports whether a module that is not in sight may bring names into the scope or one around it.
func (s *Scope) IsOpen() bool { return s != nil && (s.Open || s.Host.IsOpen()) }

// Within reports whether the scope is outer or lies inside it.
func (s *Scope) Within(outer *Scope) bool { return s != nil && (s == outer || s.Host.Within(outer)) }

// Declares reports whether the scope itself gives a name its meaning, by a declaration or a USE statement.
func (s *Scope) Declares(name string) bool {
	if s == nil {
		return false
	}
	_, found := s.Symbols[strings.ToUpper(name)]
	return found
}

// Inherits reports whether v belongs to a module or to the routine's host.
func (r *Routine) Inherits(v *Var) bool {
	isModules := r.Scope != nil && v.Symbol != "" && (v.Storage == nil || v.Storage.Name == "")
	return isModules || r.Host != nil && slices.Contains(r.Host.Vars, v)
}

// Sees reports whether a routine of a module or of a host can be called from r without a USE statement.
func (r *Routine) Sees(callee *Routine) bool {
	return callee.Scope != nil && r.Scope.Within(callee.Scope.Host)
}

// KeepsHeader reports whether a copy of one of the routine's DO loops still has the header that its text spells. That
// can then be copied, whatever macros it has.
func (r *Routine) KeepsHeader(loop *Loop) bool {
	return r.Scope != nil && ContainsStmt(r.Body, func(s Stmt) bool {
		own, ok := s.(*Loop)
		return ok && own.HasText() && own.Span == loop.Span && own.Index == loop.Index && own.Lo == loop.Lo &&
			own.Hi == loop.Hi && own.Step == loop.Step
	})
}

// GivesNames reports whether s is an ASSOCIATE or a SELECT TYPE, whose bodies are statements like any others.
func (s *Opaque) GivesNames() bool { return s.Action == Associates || s.Action == Selects }
