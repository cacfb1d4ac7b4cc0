// Package clone copies the routines that name a private variable themselves, so that each thread can pass its own.
package clone

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// Routine is a copy of a routine that takes some global storage as arguments.
type Routine struct {
	// Name is free in the whole file. Calls name it in an [ir.RoutineRef].
	Name string
	// Extra are the temporaries to add to the end of the parameter list.
	Extra []*ir.Var
	// Edits turn the original body into the clone's. Each replaces a statement
	// of the body's outermost list.
	Edits []ir.Edit
}

// Set holds the clones that one file may need.
type Set struct {
	file    *ir.File
	program *deps.Program
	clones  []*clone
	// keep receives each clone that the chosen code calls.
	keep func(original *ir.Routine, clone *Routine)
}

// NewSet returns an empty set. keep receives each clone that turns out to be needed, once.
func NewSet(file *ir.File, program *deps.Program, keep func(original *ir.Routine, clone *Routine)) *Set {
	return &Set{file: file, program: program, keep: keep}
}

// Redirect returns a copy of loop that calls clones, and passes them the variables of storage that they need.
// The clones are kept once commit has run.
func (u *Set) Redirect(loop *ir.Loop, storage []*ir.Var) (redirected *ir.Loop, commit func(), ok bool) {
	var used []*clone
	redirected, ok = build.RewriteLoop(loop, u.redirection(storage, ir.NewRef, &used, nil))
	return redirected, func() { u.addClones(used) }, ok && !slices.ContainsFunc(used, hasFailed)
}

func hasFailed(c *clone) bool { return c.failed }

// clone is a copy of a routine that takes, as arguments, storage that the original
// names itself, so that each thread can pass its own (Cooper, Hall and Kennedy,
// "Procedure cloning", 1992).
type clone struct {
	Routine
	original *ir.Routine
	// storage holds a variable for each of the Extra parameters.
	storage []*ir.Var
	// callees are the clones that this one calls.
	callees       []*clone
	failed, added bool
}

func (u *Set) addClones(clones []*clone) {
	for _, c := range clones {
		if !c.added {
			c.added = true
			u.keep(c.original, &c.Routine)
			u.addClones(c.callees)
		}
	}
}

// redirection returns the rewrite that sends calls to clones, passing place(v) for
// each variable of storage that they need. Other expressions go to otherwise.
func (u *Set) redirection(storage []*ir.Var, place func(*ir.Var) ir.Expr, used *[]*clone, otherwise func(ir.Expr) ir.Expr) func(ir.Expr) ir.Expr {
	var redirect func(ir.Expr) ir.Expr
	redirect = func(e ir.Expr) ir.Expr {
		call, ok := e.(*ir.Call)
		if !ok || len(u.program.Callees(call)) == 0 {
			if otherwise != nil {
				return otherwise(e)
			}
			return nil
		}
		callees := u.program.Callees(call)
		needed := slices.DeleteFunc(slices.Clone(storage), func(v *ir.Var) bool { return u.nameIn(callees, v, map[*ir.Routine]bool{}) == nil })
		if len(needed) == 0 {
			return nil
		}
		if len(callees) > 1 || call.ByReference != (u.program.FileOf(callees[0]).Language == ir.Fortran) {
			*used = append(*used, &clone{failed: true})
			return nil
		}
		c := u.cloneOf(callees[0], needed)
		*used = ir.AppendNew(*used, c)
		redirected := ir.Rebuild(call)
		redirected.Callee = &ir.RoutineRef{Typed: ir.Typed{T: call.Callee.Type()}, Name: c.Name, Symbol: c.Name}
		redirected.Args = nil
		for _, arg := range call.Args {
			arg, ok := ir.RewriteExpr(arg, redirect)
			redirected.Args, c.failed = append(redirected.Args, arg), c.failed || !ok
		}
		for _, v := range needed {
			arg := place(v)
			if !call.ByReference && v.Type.Kind != ir.Array {
				arg = &ir.AddressOf{Typed: ir.Typed{T: ir.PointerTo(v.Type)}, X: arg}
			}
			redirected.Args = append(redirected.Args, arg)
		}
		return redirected
	}
	return redirect
}

// nameIn returns a variable by which one of routines, or one that they call, names v's storage.
func (u *Set) nameIn(routines []*ir.Routine, v *ir.Var, seen map[*ir.Routine]bool) (name *ir.Var) {
	for _, r := range routines {
		if seen[r] || name != nil {
			continue
		}
		seen[r] = true
		ir.Vars(r.Body, func(other *ir.Var) {
			if u.program.SameStorage(v, other) {
				name = other
			}
		})
		name = cmp.Or(name, u.sizeNamed(r, v))
		for _, call := range ir.CallsIn(r.Body) {
			if name == nil {
				name = u.nameIn(u.program.Callees(call), v, seen)
			}
		}
	}
	return name
}

// sizeNamed returns a variable by which a declaration in r uses v's storage, or nil.
func (u *Set) sizeNamed(r *ir.Routine, v *ir.Var) (name *ir.Var) {
	for _, declared := range r.Vars {
		deps.VisitBounds(declared.Type, func(other *ir.Var) {
			if u.program.SameStorage(v, other) {
				name = other
			}
		})
	}
	return name
}

func (u *Set) cloneOf(r *ir.Routine, storage []*ir.Var) *clone {
	siblings := 0
	for _, c := range u.clones {
		if c.original == r && slices.EqualFunc(c.storage, storage, u.program.SameStorage) {
			return c
		} else if c.original == r {
			siblings++
		}
	}
	c := &clone{original: r, storage: storage, Routine: Routine{Name: u.freeName(r, siblings)}}
	u.clones = append(u.clones, c)
	extra := func(v *ir.Var) ir.Expr {
		i := slices.IndexFunc(storage, func(s *ir.Var) bool { return u.program.SameStorage(s, v) })
		if i < 0 {
			return nil
		}
		ref := ir.NewRef(c.Extra[i])
		if ref.Type().Kind == ir.Pointer && v.Type.Kind != ir.Pointer {
			return &ir.Deref{Typed: ir.Typed{T: v.Type}, X: ref}
		}
		return ref
	}
	for _, v := range storage {
		c.Extra = append(c.Extra, u.extraParameter(c, u.nameIn([]*ir.Routine{r}, v, map[*ir.Routine]bool{})))
	}
	redirect := u.redirection(storage, extra, &c.callees, func(e ir.Expr) ir.Expr {
		if v := ir.VarOf(e); v != nil {
			return extra(v)
		}
		return nil
	})
	c.failed = c.failed || !u.isClonable(c)
	u.rewriteClone(c, redirect)
	c.failed = c.failed || slices.ContainsFunc(c.callees, func(callee *clone) bool { return callee.failed })
	return c
}

func (u *Set) extraParameter(c *clone, name *ir.Var) *ir.Var {
	t := name.Type.Unqualified()
	if ir.CountUses(c.original.Body, name) == 0 && u.file.Language == ir.Fortran {
		t = build.WithoutNames(t)
	} else if ir.CountUses(c.original.Body, name) == 0 {
		t.Dims, t.Spelling = build.NumericBounds(t.Dims), ""
	}
	if t.Kind != ir.Array && u.file.Language == ir.C {
		t = ir.PointerTo(t)
	}
	otherNames := false
	ir.Vars(c.original.Body, func(v *ir.Var) { otherNames = otherNames || v != name && u.program.SameStorage(v, name) })
	c.failed = c.failed || otherNames || u.sizeNamed(c.original, name) != nil || name.Type.Size == 0 || name.Type.Kind == ir.Pointer || len(name.Init) > 0 && name.Storage.Class == ir.Global
	return ir.NewTemporary(name.Name+"_own", t)
}

func (u *Set) rewriteClone(c *clone, redirect func(ir.Expr) ir.Expr) {
	jumps := ir.CountJumps(c.original.Body)
	for _, s := range c.original.Body {
		one := []ir.Stmt{s}
		if !ir.ContainsExpr(one, func(e ir.Expr) bool { return redirect(e) != nil }) {
			continue
		}
		rewritten, ok := ir.Rewrite(one, redirect)
		c.failed = c.failed || !ok || s.At().Pinned || !ir.IsSealed(one, jumps)
		c.Edits = append(c.Edits, ir.Edit{Old: s, New: rewritten})
	}
}

// maxNameLength is Fortran's limit.
const maxNameLength = 63

// dependsOnPlace finds the text whose meaning changes when it stands twice.
var dependsOnPlace = regexp.MustCompile(`(?m)__LINE__|__COUNTER__|__func__|__FUNCTION__|__PRETTY_FUNCTION__|^[ \t]*#[ \t]*(define|undef|include)`)

// isClonable reports whether a second copy of a routine's text means the same.
func (u *Set) isClonable(c *clone) bool {
	r, file := c.original, u.program.FileOf(c.original)
	if file != u.file && !u.canBorrow(r) || dependsOnPlace.Match(r.Span.Text()) {
		return false
	}
	isCloned := func(v *ir.Var) bool {
		return slices.ContainsFunc(c.storage, func(s *ir.Var) bool { return u.program.SameStorage(s, v) })
	}
	hasOwnState := slices.ContainsFunc(r.Vars, func(v *ir.Var) bool {
		declaredHere := v.Decl.Source == nil || v.Decl.Overlaps(r.Span) || u.file.Language == ir.Fortran
		if v.Storage == nil || !declaredHere || isCloned(v) {
			return false
		}
		return v.Storage.Class == ir.Static || u.program.StaticBySize(r, v) || v.Storage.Class == ir.Global && len(v.Init) > 0
	})
	contains := slices.ContainsFunc(file.Routines, func(other *ir.Routine) bool { return other.Host == r })
	isExternal := r.Symbol == r.Name || r.Symbol == file.Naming.Symbol(r.Name)
	conditional := slices.ContainsFunc(file.Conditionals, func(group ir.Conditional) bool { return group.Span.Overlaps(r.Span) })
	if file.Language == ir.Fortran && !r.CanDeclare {
		return false
	}
	return !hasOwnState && !contains && isExternal && !conditional && r.Host == nil && !u.program.CallsItself(r) && len(c.Name) <= maxNameLength && r.Span.Source == file.Source &&
		!ir.ContainsStmt(r.Body, func(s ir.Stmt) bool {
			loop, ok := s.(*ir.Loop)
			return ir.Is[*ir.Entry](s) || ok && isCloned(loop.Index)
		})
}

// freeName names a clone. Since several files may borrow one routine, each adds
// the name of a routine of its own.
func (u *Set) freeName(r *ir.Routine, skip int) string {
	name, suffix := r.Name, "_own"
	if u.program.FileOf(r) != u.file {
		first := u.file.Routines[slices.IndexFunc(u.file.Routines, func(r *ir.Routine) bool { return r.Kind != ir.BlockData })]
		suffix = "_" + strings.ToLower(first.Name)
	}
	if name == strings.ToUpper(name) {
		suffix = strings.ToUpper(suffix)
	}
	for i := 1; ; i++ {
		free := name + suffix
		if i > 1 {
			free += fmt.Sprint(i)
		}
		taken := func(names map[string]bool) bool { return names[free] || names[strings.ToUpper(free)] }
		if !taken(u.file.Reserved) && !taken(r.Names) && !u.program.IsDefined(free) && !slices.ContainsFunc(u.file.Routines, func(r *ir.Routine) bool { return taken(r.Names) }) {
			if skip--; skip < 0 {
				return free
			}
		}
	}
}
