package clone

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file clones Fortran's contained and module procedures. The copy stands beside its original, where all names
// mean the same, and a dummy argument can hide the variable that it stands for.
//
//	SUBROUTINE FACTOR(LINE)                SUBROUTINE FACTOR_OWN(LINE, PIVOT)
//	   PIVOT(1) = LINE(1)          =>         REAL PIVOT(DEPTH)
//	                                          PIVOT(1) = LINE(1)

func isExternal(file *ir.File, r *ir.Routine) bool {
	return r.Host == nil && (r.Symbol == r.Name || r.Symbol == file.Naming.Symbol(r.Name))
}

// canBeCalled reports whether a copy that stands beside r can be called from wherever r can.
func (set *Set) canBeCalled(r *ir.Routine) bool {
	file := set.program.FileOf(r)
	switch {
	case r.BindC || r.Separate || r.Scope != nil && r.Elemental && !r.Pure:
		return false
	case isExternal(file, r):
		return r.Scope == nil || !needsInterface(r)
	}
	return file == set.file && r.Scope != nil
}

// needsInterface reports whether callers must see the declarations of a routine.
func needsInterface(r *ir.Routine) bool {
	isSpecial := func(v *ir.Var) bool {
		if v == nil || v.Type.Kind == ir.Function {
			return false
		}
		hasDescriptor := v.Allocatable || v.Pointer || v.Type.Polymorphic ||
			v.Type.Kind == ir.Array && v.Type.Dims[0].Lower == nil
		isValue := v != r.Result && v.Storage != nil && v.Storage.Class == ir.Automatic
		return hasDescriptor || isValue || v.Omittable || v.Target || v.Type.Volatile
	}
	hasPlainResult := r.Result == nil || !isSpecial(r.Result) && r.Result.Type.Kind != ir.Array
	return r.Pure || !hasPlainResult || slices.ContainsFunc(r.Params, isSpecial)
}

// hasOptional reports whether calls of a routine may leave arguments out. Those of its clone then come first.
func hasOptional(r *ir.Routine) bool {
	return slices.ContainsFunc(r.Params, func(v *ir.Var) bool { return v != nil && v.Omittable })
}

// callOf returns a call of the clone in place of one of its original, with other arguments.
func (c *clone) callOf(call *ir.Call, args, extra []ir.Expr) *ir.Call {
	redirected := ir.Rebuild(call)
	redirected.Callee = &ir.RoutineRef{Typed: ir.Typed{T: call.Callee.Type()}, Name: c.Name, Symbol: c.Name}
	redirected.Args, redirected.Form = slices.Concat(args, extra), nil
	c.failed = c.failed || call.Elemental
	if call.Interface == nil {
		return redirected
	}
	extended := *call.Interface
	extended.Params = slices.Concat(call.Interface.Params, c.Extra)
	redirected.Interface = &extended
	if c.ExtraFirst {
		keywords, isNamed := make([]string, len(extra)), false
		for i, arg := range args {
			keywords = append(keywords, "")
			if isNamed = isNamed || ir.Is[*ir.Absent](arg); isNamed {
				keywords[len(keywords)-1] = c.original.Params[i].Name
			}
		}
		extended.Params = slices.Concat(c.Extra, call.Interface.Params)
		redirected.Args, redirected.ByValue = slices.Concat(extra, args), nil
		redirected.Form = &ir.CallForm{Keywords: keywords}
	}
	return redirected
}

// inheritedParameter returns the dummy argument of a clone for a variable of a module or a host, or nil.
func (set *Set) inheritedParameter(c *clone, v *ir.Var) *ir.Var {
	r, t := c.original, v.Type.Unqualified()
	isUsed := ir.CountUses(r.Body, v) > 0
	isArray := t.Kind == ir.Array
	switch {
	case t.Element().Size == 0 || !isArray && (v.Allocatable || v.Pointer) || isArray && r.Elemental:
		return nil
	case t.Size > 0 && (!isUsed || !keepsBounds(r, t)):
		t = build.WithoutNames(t)
	case t.Size > 0:
	case !isUsed:
		t.Elem, t.Dims = build.WithoutNames(t.Elem), []ir.Dim{{Lower: ir.NewInt(1, ir.Int32)}}
	case r.Hidden["lbound"] || r.Hidden["ubound"] || v.Omittable:
		return nil
	default:
		t.Dims = build.ActualBounds(ir.NewRef(v))
	}
	if t.Element().Kind == ir.Struct && r.Spell(t.Element()) == "" {
		return nil
	}
	parameter := ir.NewTemporary(v.Name+"_own", t)
	if isUsed && t.Size > 0 && !hasBound(t, isInquiry) && !r.Scope.Declares(v.Name) && !isInDeclarations(r, v.Name) {
		parameter = ir.NewVar(v.Name, t, ir.Reference)
	}
	if r.Pure {
		parameter.Intent = ir.IntentIn
	}
	return parameter
}

// keepsBounds reports whether the names in the bounds of an inherited array mean the same in a routine.
func keepsBounds(r *ir.Routine, t *ir.Type) bool {
	isHidden := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Symbol == "" && r.Scope.Declares(v.Name)
	}
	return !hasBound(t, isHidden)
}

func hasBound(t *ir.Type, test func(ir.Expr) bool) bool {
	return slices.ContainsFunc(t.Dims, func(d ir.Dim) bool {
		return ir.Contains(d.Lower, test) || ir.Contains(d.Upper, test)
	})
}

// isInquiry reports whether a constant is spelled as a question to its array, for lack of a name of its own.
func isInquiry(e ir.Expr) bool { return ir.VarOf(e) != nil && strings.Contains(ir.VarOf(e).Name, "(") }

// isInDeclarations reports whether a word occurs above the body of a routine.
func isInDeclarations(r *ir.Routine, name string) bool {
	text := r.Span.Source.Text[r.Span.Start:max(r.BodyStart, r.Span.Start)]
	code := comment.ReplaceAll(text, nil)
	return slices.ContainsFunc(word.FindAll(code, -1), func(w []byte) bool { return strings.EqualFold(string(w), name) })
}

var comment = regexp.MustCompile(`(?m)![^'"\n]*$`)

// hasModulesOf reports whether a file is compiled where all the modules are to be had that another's text may use.
func hasModulesOf(here, there *ir.File) bool {
	isAtHand := func(name string) bool {
		isIt := func(use ir.ModuleUse) bool { return use.Name == name }
		return slices.Contains(here.Modules, name) || slices.ContainsFunc(here.Uses, isIt)
	}
	isMissing := func(use ir.ModuleUse) bool { return use.Direct && !isAtHand(use.Name) }
	return !slices.ContainsFunc(there.Uses, isMissing) &&
		!slices.ContainsFunc(there.Modules, func(name string) bool { return !isAtHand(name) })
}

// IsCopy reports whether a routine is a clone, or any other that an earlier run has written.
func IsCopy(r *ir.Routine) bool {
	if r.Span.Source == nil {
		return false
	}
	above := r.Span.Source.Text[:r.Span.Start]
	above = above[:max(bytes.LastIndexByte(above, '\n'), 0)]
	above = above[bytes.LastIndexByte(above, '\n')+1:]
	return bytes.Contains(above, []byte(ir.Marker))
}
