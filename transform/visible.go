package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file finds what new code needs and its place has no name for: a module may keep a name private, a USE may leave
// it out, and a declaration may hide it.

// standIns are the intrinsics that the writer can spell in other words.
var standIns = strings.Fields("max min abs mod merge sqrt iand ior ieor shiftl shifta")

// nameCheck looks through the new code for one place.
type nameCheck struct {
	routine *ir.Routine
	// inner holds the variables of the constructs around the code being checked, innermost last.
	inner []*ir.Var
	// confined holds the variables of all the routine's constructs.
	confined []*ir.Var
	// missing completes "it needs ...".
	missing string
}

// whyUnnameable says what code cannot name if it stands at a place of the routine, if anything.
func (p *planner) whyUnnameable(at ir.Span, code []ir.Stmt) string {
	if p.routine.Scope == nil {
		return ""
	}
	k := &nameCheck{routine: p.routine, confined: p.confinedNames()}
	ir.Walk(p.routine.Body, func(s ir.Stmt) bool {
		span := s.At().Span
		isAround := span.Overlaps(at) && span.Start < at.Start
		if isAround {
			k.inner = append(k.inner, namesOf(s)...)
		}
		return isAround
	})
	for _, v := range build.AutomaticArraysInTeams(code) {
		if v.Local.Shape.Source != p.file.Source || v.Local.SizesAnother || v.Unlistable {
			k.missing = v.Name + " to be ALLOCATABLE, or gfortran's threads would share its bounds"
		}
	}
	k.substrings(code)
	k.stores(code)
	if k.list(code); k.missing == "" {
		return ""
	}
	return "its new code needs " + k.missing
}

// substrings looks for those of a string of deferred length in a parallel region, on which gfortran crashes.
func (k *nameCheck) substrings(code []ir.Stmt) {
	ir.Walk(code, func(s ir.Stmt) bool {
		directive, ok := s.(*ir.OpenMP)
		if !ok || !directive.StartsTeam() {
			return true
		}
		ir.WalkExprs(directive.Body, func(e ir.Expr) bool {
			if part, ok := e.(*ir.Substring); ok {
				if v := ir.VarOf(part.Base); v != nil && (v.Allocatable || v.Pointer) && v.Type.Size == 0 {
					k.missing = "a substring of " + v.Name + " on threads, which gfortran cannot compile"
				}
			}
			return true
		})
		return false
	})
}

// stores looks for those of an inlined procedure into a variable that only its own module may define.
func (k *nameCheck) stores(code []ir.Stmt) {
	r := k.routine
	deps.VisitTargets(code, func(target ir.Expr) {
		v := ir.LeadingVar(target)
		// PROTECTED is among the attributes that make a variable unlistable.
		if v == nil || !v.Unlistable || v.Symbol == "" || strings.HasPrefix(v.Symbol, "__"+r.Module+"_MOD_") {
			return
		}
		isAssignment := func(s ir.Stmt) bool {
			assignment, ok := s.(*ir.Assign)
			return ok && ir.LeadingVar(assignment.Target) == v
		}
		if !target.At().Span.Overlaps(r.Span) && !ir.ContainsStmt(r.Body, isAssignment) {
			k.missing = "to define " + v.Name + ", which its module may protect"
		}
	})
}

// namesOf returns the variables that have their names only inside s.
func namesOf(s ir.Stmt) []*ir.Var {
	construct, ok := s.(*ir.Opaque)
	if !ok || !construct.GivesNames() {
		return ir.DeclaredBy(s)
	}
	var names []*ir.Var
	for _, binding := range construct.Bindings {
		if v := ir.VarOf(binding.Object); v != nil {
			names = append(names, v)
		}
	}
	return names
}

// namesInside returns the source's variables that have their names only inside some statement of a list, at any depth.
func namesInside(list []ir.Stmt) (names []*ir.Var) {
	ir.Walk(list, func(s ir.Stmt) bool {
		names = append(names, namesOf(s)...)
		return true
	})
	return slices.DeleteFunc(names, func(v *ir.Var) bool { return v.Temporary })
}

func (k *nameCheck) list(list []ir.Stmt) {
	for _, s := range list {
		if s = ir.AsWritten(s); ir.Is[*ir.Verbatim](s) {
			continue
		}
		ir.Exprs(s, k.expr)
		if directive, ok := s.(*ir.OpenMP); ok {
			k.clauses(directive.Clauses)
		}
		if copied, ok := s.(*ir.Assign); ok && copied.Span.Source == nil && copied.Target.Type().Kind == ir.Struct {
			if _, isDefined := k.routine.Scope.Lookup("ASSIGNMENT(=)"); isDefined || k.routine.Scope.IsOpen() {
				k.missing = "to copy a record, and assignment may have been redefined"
			}
		}
		around := k.inner
		k.inner = slices.Concat(around, namesOf(s))
		for _, v := range ir.DeclaredBy(s) {
			k.declaration(v)
		}
		ir.Bodies(s, k.list)
		k.inner = around
	}
}

func (k *nameCheck) clauses(clauses []ir.Clause) {
	for _, clause := range clauses {
		for _, v := range clause.Vars {
			k.variable(v)
		}
	}
}

func (k *nameCheck) declaration(v *ir.Var) {
	if !v.Temporary {
		return
	}
	if t := v.Type.Element(); (t.Kind == ir.Struct || t.KindUnseen) && k.routine.Spell(t) == "" && t.Spelling == "" {
		k.missing = "a variable of a type that has no name here"
	}
	for _, d := range v.Type.Dims {
		k.expr(d.Lower)
		k.expr(d.Upper)
	}
}

func (k *nameCheck) expr(e ir.Expr) {
	if e == nil {
		return
	}
	ir.Inspect(e, func(x ir.Expr) bool {
		isOwn := x.At().Span.Overlaps(k.routine.Span)
		switch x := x.(type) {
		case *ir.Ref:
			if !isOwn || k.routine.NameOf(x.Var) != "" {
				k.variable(x.Var)
			}
		case *ir.Member:
			if !isOwn && !k.routine.CanName(x.Field) {
				k.missing = "the component " + x.Field.Name + ", which is private"
			}
		case *ir.Intrinsic:
			if x.Spelling == "" && k.routine.Hidden[x.Name] && !slices.Contains(standIns, x.Name) {
				k.missing = "the intrinsic " + strings.ToUpper(x.Name) + ", whose name means something else here"
			}
		}
		return true
	})
}

func (k *nameCheck) variable(v *ir.Var) {
	name := k.routine.NameOf(v)
	_, isNumber := ir.IntValue(ir.NewRef(v))
	switch {
	case v.Temporary:
	case name == "" && !isNumber:
		k.missing = v.Name + ", which its module does not give to this routine"
	case slices.Contains(k.confined, v) && !slices.Contains(k.inner, v):
		k.missing = v.Name + " outside the construct that declares it"
	case k.isHidden(v, name):
		k.missing = v.Name + ", which another " + name + " hides here"
	}
}

// isHidden reports whether the name of v stands for another variable.
func (k *nameCheck) isHidden(v *ir.Var, name string) bool {
	isNamesake := func(other *ir.Var) bool { return !other.Temporary && strings.EqualFold(other.Name, name) }
	if slices.ContainsFunc(k.inner, isNamesake) {
		return !slices.Contains(k.inner, v)
	}
	r := k.routine
	isLocal := func(other *ir.Var) bool {
		return isNamesake(other) && !r.Inherits(other) && (other.Local == nil || !other.Local.IsInBlock)
	}
	return v.Symbol == "" && r.Inherits(v) && r.Scope.Declares(name) && slices.ContainsFunc(r.Vars, isLocal)
}
