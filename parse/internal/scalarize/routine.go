package scalarize

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// routine holds what the statements of one routine share.
type routine struct {
	*ir.Routine
	// changed holds the variables that the routine may store into, and meanings the variables of each name.
	changed  map[*ir.Var]bool
	meanings map[string][]*ir.Var
	// free holds the variables that are used outside the loops that count with them.
	free map[*ir.Var]bool
	// allocated holds those that an ALLOCATE names.
	allocated map[*ir.Var]bool
	// recent are the extents that the last statement ran over.
	recent []extent
}

func (r *routine) declares(v *ir.Var) bool { return v.Decl.Overlaps(r.Span) }

// isSteady reports whether a bound from a declaration has the same value throughout the routine.
func (r *routine) isSteady(bound ir.Expr) bool {
	steady := !ir.HasEffects(bound)
	ir.Inspect(bound, func(e ir.Expr) bool {
		if ir.IsInquiry(e) {
			v := ir.VarOf(e.(*ir.Intrinsic).Args[0])
			steady = steady && v != nil && !v.Allocatable && !v.Pointer && r.hasOneMeaning(v) &&
				!slices.ContainsFunc(e.(*ir.Intrinsic).Args[1:], func(arg ir.Expr) bool { return !r.isSteady(arg) })
			return false
		}
		if v := ir.VarOf(e); v != nil {
			steady = steady && r.hasOneMeaning(v) && (v.Storage == nil && !v.IsRetired || r.neverChanges(v))
		}
		return true
	})
	return steady
}

func (r *routine) hasOneMeaning(v *ir.Var) bool {
	return !slices.ContainsFunc(r.meanings[strings.ToUpper(v.Name)], func(other *ir.Var) bool { return other != v })
}

func (r *routine) neverChanges(v *ir.Var) bool {
	return slices.Contains(r.Params, v) && v.Type.IsScalar() && !v.Pointer && !v.Target &&
		(v.Type.Const || !v.Reachable && !r.changed[v])
}

// mayCountWith reports whether the value that a loop leaves in v is of no use to anything.
func (r *routine) mayCountWith(v *ir.Var) bool {
	isPlain := v.Storage.Class == ir.Automatic && len(v.Storage.Vars) == 1 && !v.Reachable && !v.Unlistable
	return isPlain && v != r.Result && !slices.Contains(r.Params, v) && r.declares(v) && !r.free[v]
}

// survey looks at the statements before any is replaced.
func (r *routine) survey() {
	r.changed, r.meanings, r.free = map[*ir.Var]bool{}, map[string][]*ir.Var{}, map[*ir.Var]bool{}
	r.allocated = map[*ir.Var]bool{}
	note := func(v *ir.Var) {
		name := strings.ToUpper(v.Name)
		r.meanings[name] = ir.AppendNew(r.meanings[name], v)
	}
	ir.Vars(r.Body, note)
	for _, v := range ir.LocalsOf(r.Body) {
		note(v)
	}
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		r.noteChanges(s)
		return true
	})
	r.noteFree(r.Body, nil)
}

func (r *routine) noteChanges(s ir.Stmt) {
	change := func(e ir.Expr) { r.changed[ir.VarOf(e)] = true }
	switch s := s.(type) {
	case *ir.Assign:
		change(s.Target)
	case *ir.Loop:
		r.changed[s.Index] = true
	case *ir.Entry:
		for _, v := range r.Params {
			r.changed[v] = true
		}
	case *ir.Opaque:
		if s.Masked == nil {
			ir.Exprs(s, change)
		} else {
			for _, values := range s.Masked.Ranges {
				// Inside the construct the name means its index, even if it is that of an INTENT(IN) dummy.
				name := strings.ToUpper(values.Index.Name)
				r.meanings[name] = append(r.meanings[name], nil)
			}
		}
		for _, b := range s.Bindings {
			r.allocated[ir.VarOf(b.Object)] = r.allocated[ir.VarOf(b.Object)] || s.Action == ir.Allocates
		}
	case *ir.IO:
		if s.Verb != "write" && s.Verb != "print" {
			ir.Exprs(s, change)
		}
		for _, spec := range s.Specs {
			change(spec.Value)
		}
	}
	ir.Exprs(s, func(e ir.Expr) {
		ir.Inspect(e, func(e ir.Expr) bool {
			switch e := e.(type) {
			case *ir.Call, *ir.OpaqueExpr, *ir.AddressOf:
				ir.Operands(e, change)
			case *ir.ImpliedDo:
				r.changed[e.Index] = true
				ir.Operands(e, change)
			}
			return true
		})
	})
}

// noteFree looks through statements that lie inside loops over the given indexes.
func (r *routine) noteFree(list []ir.Stmt, bound []*ir.Var) {
	for _, s := range list {
		inside, inHeader := slices.Clip(bound), bound
		if loop, ok := s.(*ir.Loop); ok {
			inside = append(inside, loop.Index)
		} else if masked := maskedOf(s); masked != nil {
			for _, values := range masked.Ranges {
				r.free[values.Index] = r.free[values.Index] || slices.Contains(bound, values.Index)
				inside = append(inside, values.Index)
			}
			inHeader = inside
			for _, values := range masked.Ranges {
				r.noteUses(bound, values.Lo, values.Hi, values.Step)
			}
		}
		ir.Exprs(s, func(e ir.Expr) { r.noteUses(inHeader, e) })
		ir.Bodies(s, func(body []ir.Stmt) { r.noteFree(body, inside) })
	}
}

func (r *routine) noteUses(bound []*ir.Var, list ...ir.Expr) {
	for _, e := range list {
		ir.Contains(e, func(x ir.Expr) bool {
			if v := ir.VarOf(x); v != nil && !slices.Contains(bound, v) {
				r.free[v] = true
			}
			return false
		})
	}
}

func maskedOf(s ir.Stmt) *ir.Masked {
	if opaque, ok := s.(*ir.Opaque); ok {
		return opaque.Masked
	}
	return nil
}
