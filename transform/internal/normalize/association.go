package normalize

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds the caller's names for what a Fortran routine takes from a module or from its host.

// isFromModule reports whether a variable or a constant is a module's.
func isFromModule(file *ir.File, v *ir.Var) bool {
	return file.Language == ir.Fortran && v.Symbol != "" && (v.Storage == nil || v.Storage.Name == "")
}

// isFromHost reports whether a variable that a routine names may be its host's.
func isFromHost(r *ir.Routine, v *ir.Var) bool {
	if r.Host == nil || v.Temporary || v == r.Result || slices.Contains(r.Params, v) {
		return false
	}
	return slices.Contains(r.Host.Vars, v) || !v.Decl.Overlaps(r.Span)
}

// byUse returns the caller's name for something of a module's, or nil. Each file has variables of its own for those.
func (c *copier) byUse(v *ir.Var) ir.Expr {
	candidates := slices.Clip(c.Routine.Vars)
	if c.file == c.File {
		candidates = append(candidates, v)
	}
	for _, r := range c.File.Routines {
		candidates = append(candidates, r.Vars...)
	}
	for _, own := range candidates {
		if own.Symbol != v.Symbol || !isAlike(own.Type, v.Type) || c.hasNamesake(own) {
			continue
		}
		if symbol, _ := c.Routine.Scope.Lookup(own.Name); symbol == v.Symbol {
			return ir.NewRef(own)
		}
	}
	return nil
}

// byHost returns a variable of the callee's host, if the caller is that host or sees the variable too; or nil.
func (c *copier) byHost(v *ir.Var) ir.Expr {
	host := c.callee.Host
	if !slices.Contains(host.Vars, v) || c.hasNamesake(v) || c.Routine != host && c.Routine.Host != host {
		return nil
	}
	if own := c.Routine.Scope; c.Routine != host {
		if _, isHidden := own.Symbols[strings.ToUpper(v.Name)]; isHidden || own.Open {
			return nil
		}
	}
	return ir.NewRef(v)
}

// hasNamesake reports whether a construct of the caller's may hide a variable.
func (c *copier) hasNamesake(v *ir.Var) bool {
	return slices.ContainsFunc(c.Routine.Vars, func(other *ir.Var) bool {
		return other != v && !other.Temporary && strings.EqualFold(other.Name, v.Name)
	})
}

// isAlike reports whether an object of type a can stand for one of type b, which may be another file's.
func isAlike(a, b *ir.Type) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind == ir.Array:
		return len(a.Dims) == len(b.Dims) && isAlike(a.Elem, b.Elem)
	case a.Kind == ir.Struct:
		isExtension := b.Polymorphic && slices.Contains(a.Ancestors, b.Symbol)
		return a.Symbol != "" && (a.Symbol == b.Symbol || isExtension) && (b.Polymorphic || !a.Polymorphic)
	}
	return a.IsScalar() && ir.SameScalar(a, b)
}

// actsUnseen reports whether entering or leaving a routine does more than its statements show.
func actsUnseen(r *ir.Routine) bool {
	return slices.ContainsFunc(slices.Concat(r.Params, r.Vars), func(v *ir.Var) bool {
		if v == nil || v.Storage == nil {
			return false
		}
		t := v.Type.Element()
		isReset := v.Intent == ir.IntentOut && (t.Initialized || t.Deep || t.RunsCode || t.Polymorphic)
		return isReset || v.Storage.Class == ir.Automatic && t.RunsCode && !isFromHost(r, v)
	})
}
