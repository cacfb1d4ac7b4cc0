// Package clone copies the routines that name a private variable themselves, so that each thread can pass its own.
package clone

import (
	"cmp"
	"fmt"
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
	// Extra are the variables to add to the parameter list: at its end, or with ExtraFirst at its start. One that is
	// not temporary hides a variable of the same name, which the routine has from its host.
	Extra      []*ir.Var
	ExtraFirst bool
	// Edits turn the original body into the clone's. Each replaces a statement
	// of the body's outermost list.
	Edits []ir.Edit
	// OrdersExits is set if the copy is for that, and takes no storage.
	OrdersExits bool
}

// Purpose completes "a copy of the routine", for a comment.
func (r *Routine) Purpose() string {
	if r.OrdersExits {
		return "whose error exits wait their turn"
	}
	return "that takes its scratch storage as arguments"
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
func (set *Set) Redirect(loop *ir.Loop, storage []*ir.Var) (redirected *ir.Loop, commit func(), ok bool) {
	var used []*clone
	redirected, ok = build.RewriteLoop(loop, set.redirection(storage, ir.NewRef, &used, nil))
	return redirected, func() { set.addClones(used) }, ok && !slices.ContainsFunc(used, hasFailed)
}

func hasFailed(c *clone) bool { return c.failed }

// clone is a copy of a routine that takes, as arguments, storage that the original
// names itself, so that each thread can pass its own (Cooper, Hall and Kennedy,
// "Procedure cloning", 1992).
//
//	DO I = 1, N                            PARALLEL DO PRIVATE(W)
//	   CALL STEP(I)                =>      DO I = 1, N
//	                                          CALL STEP_OWN(I, W)
//	SUBROUTINE STEP(I)                     SUBROUTINE STEP_OWN(I, W_OWN)
//	COMMON /WORK/ W(9)
type clone struct {
	Routine
	original *ir.Routine
	// storage holds a variable for each of the Extra parameters.
	storage []*ir.Var
	// parting is set in place of storage if the one Extra parameter is work space for another.
	parting *deps.Parting
	// callees are the clones that this one calls.
	callees       []*clone
	failed, added bool
}

func (set *Set) addClones(clones []*clone) {
	for _, c := range clones {
		if !c.added {
			c.added = true
			set.keep(c.original, &c.Routine)
			set.addClones(c.callees)
		}
	}
}

// redirection returns the rewrite that sends calls to clones, passing place(v) for
// each variable of storage that they need. Other expressions go to otherwise.
func (set *Set) redirection(storage []*ir.Var, place func(*ir.Var) ir.Expr, used *[]*clone,
	otherwise func(ir.Expr) ir.Expr) func(ir.Expr) ir.Expr {
	var redirect func(ir.Expr) ir.Expr
	redirect = func(e ir.Expr) ir.Expr {
		call, ok := e.(*ir.Call)
		if !ok || len(set.program.Entered(call)) == 0 {
			if otherwise != nil {
				return otherwise(e)
			}
			return nil
		}
		callees := set.program.Entered(call)
		needed := slices.DeleteFunc(slices.Clone(storage), func(v *ir.Var) bool {
			return set.nameIn(callees, v, map[*ir.Routine]bool{}) == nil
		})
		if len(needed) == 0 {
			return nil
		}
		if len(callees) > 1 || call.ByReference != (set.program.FileOf(callees[0]).Language == ir.Fortran) {
			*used = append(*used, &clone{failed: true})
			return nil
		}
		c := set.cloneOf(callees[0], needed)
		*used = ir.AppendNew(*used, c)
		var args, extra []ir.Expr
		for _, arg := range call.Args {
			arg, ok := ir.RewriteExpr(arg, redirect)
			args = append(args, arg)
			c.failed = c.failed || !ok
		}
		for _, v := range needed {
			arg := place(v)
			if !call.ByReference && v.Type.Kind != ir.Array {
				arg = &ir.AddressOf{Typed: ir.Typed{T: ir.PointerTo(v.Type)}, X: arg}
			}
			extra = append(extra, arg)
		}
		return c.callOf(call, args, extra)
	}
	return redirect
}

// nameIn returns a variable by which one of routines, or one that they call, names v's storage.
func (set *Set) nameIn(routines []*ir.Routine, v *ir.Var, seen map[*ir.Routine]bool) (name *ir.Var) {
	for _, r := range routines {
		if seen[r] || name != nil {
			continue
		}
		seen[r] = true
		ir.Vars(r.Body, func(other *ir.Var) {
			if set.program.SameStorage(v, other) {
				name = other
			}
		})
		name = cmp.Or(name, set.sizeNamed(r, v))
		for _, call := range ir.CallsIn(r.Body) {
			if name == nil {
				name = set.nameIn(set.program.Entered(call), v, seen)
			}
		}
	}
	return name
}

// sizeNamed returns a variable by which a declaration in r uses v's storage, or nil.
func (set *Set) sizeNamed(r *ir.Routine, v *ir.Var) (name *ir.Var) {
	for _, declared := range r.Vars {
		deps.VisitBounds(declared.Type, func(other *ir.Var) {
			if set.program.SameStorage(v, other) {
				name = other
			}
		})
	}
	return name
}

// routineFor starts a clone of r. Its name differs from those of the clones of r's namesakes in other scopes too.
func (set *Set) routineFor(r *ir.Routine) Routine {
	namesakes := 0
	for _, c := range set.clones {
		if strings.EqualFold(c.original.Name, r.Name) {
			namesakes++
		}
	}
	return Routine{Name: set.freeName(r, namesakes), ExtraFirst: hasOptional(r)}
}

func (set *Set) cloneOf(r *ir.Routine, storage []*ir.Var) *clone {
	for _, c := range set.clones {
		if c.original == r && c.parting == nil && slices.EqualFunc(c.storage, storage, set.program.SameStorage) {
			return c
		}
	}
	c := &clone{original: r, storage: storage, Routine: set.routineFor(r)}
	set.clones = append(set.clones, c)
	extra := func(v *ir.Var) ir.Expr {
		i := slices.IndexFunc(storage, func(s *ir.Var) bool { return set.program.SameStorage(s, v) })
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
		c.Extra = append(c.Extra, set.extraParameter(c, set.nameIn([]*ir.Routine{r}, v, map[*ir.Routine]bool{})))
	}
	redirect := set.redirection(storage, extra, &c.callees, func(e ir.Expr) ir.Expr {
		if v := build.InquiredOf(e); v != nil && set.passes(c, v) {
			return e
		}
		if v := ir.VarOf(e); v != nil && !set.hides(c, v) {
			return extra(v)
		}
		return nil
	})
	c.failed = c.failed || !set.isClonable(c)
	set.rewriteClone(c, redirect)
	c.failed = c.failed || slices.ContainsFunc(c.callees, hasFailed)
	return c
}

func (set *Set) extraParameter(c *clone, name *ir.Var) *ir.Var {
	otherNames := false
	ir.Vars(c.original.Body, func(v *ir.Var) {
		otherNames = otherNames || v != name && set.program.SameStorage(v, name)
	})
	c.failed = c.failed || otherNames || set.sizeNamed(c.original, name) != nil
	c.failed = c.failed || deps.NeedsAttributes(c.original.Body, name)
	if c.original.Inherits(name) {
		parameter := set.inheritedParameter(c, name)
		c.failed = c.failed || parameter == nil
		return cmp.Or(parameter, name)
	}
	t := name.Type.Unqualified()
	if ir.CountUses(c.original.Body, name) == 0 && set.file.Language == ir.Fortran {
		t = build.WithoutNames(t)
	} else if ir.CountUses(c.original.Body, name) == 0 {
		t.Dims = build.NumericBounds(t.Dims)
		t.Spelling = ""
	}
	if t.Kind != ir.Array && set.file.Language == ir.C {
		t = ir.PointerTo(t)
	}
	isPassable := name.Type.Size > 0 && name.Type.Kind != ir.Pointer && !isInitializedGlobal(name)
	c.failed = c.failed || !isPassable
	parameter := ir.NewTemporary(name.Name+"_own", t)
	if c.original.Pure {
		// A pure routine writes its big locals, but a pure function may write no argument.
		c.failed = c.failed || name.Storage.Class == ir.Automatic
		parameter.Intent = ir.IntentIn
	}
	return parameter
}

func (set *Set) rewriteClone(c *clone, redirect func(ir.Expr) ir.Expr) {
	jumps := ir.CountJumps(c.original.Body)
	changes := func(e ir.Expr) bool {
		replacement := redirect(e)
		return replacement != nil && replacement != e
	}
	for _, s := range c.original.Body {
		one := []ir.Stmt{s}
		if !ir.ContainsExpr(one, changes) {
			continue
		}
		rewritten, ok := ir.Rewrite(one, redirect)
		c.failed = c.failed || !ok || s.At().Pinned || !ir.IsSealed(one, jumps)
		c.Edits = append(c.Edits, ir.Edit{Old: s, New: rewritten})
	}
}

// maxNameLength is Fortran's limit.
const maxNameLength = 63

// isClonable reports whether a second copy of a routine's text means the same.
func (set *Set) isClonable(c *clone) bool {
	r, file := c.original, set.program.FileOf(c.original)
	if file != set.file && !set.canBorrow(r) || !hasCopyableText(file, r) || len(c.Name) > maxNameLength {
		return false
	}
	isHost := slices.ContainsFunc(file.Routines, func(other *ir.Routine) bool { return other.Host == r })
	if isHost || !set.canBeCalled(r) || set.hasOwnState(c) || set.program.CallsItself(r) {
		return false
	}
	return !ir.ContainsStmt(r.Body, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Loop)
		return ir.Is[*ir.Entry](s) || ok && set.passes(c, loop.Index) && !set.hides(c, loop.Index)
	})
}

// hasCopyableText reports whether a routine's text means the same in another place, and can take new declarations.
func hasCopyableText(file *ir.File, r *ir.Routine) bool {
	holdsPart := func(group ir.Conditional) bool { return group.Span.Overlaps(r.Span) }
	if r.DependsOnPlace || r.Span.Source != file.Source || slices.ContainsFunc(file.Conditionals, holdsPart) {
		return false
	}
	return file.Language != ir.Fortran || r.CanDeclare
}

// passes reports whether a clone gets a variable's storage as an argument.
func (set *Set) passes(c *clone, v *ir.Var) bool {
	return slices.ContainsFunc(c.storage, func(s *ir.Var) bool { return set.program.SameStorage(s, v) })
}

// hides reports whether the name of a variable stands for an argument in the clone.
func (set *Set) hides(c *clone, v *ir.Var) bool {
	i := slices.IndexFunc(c.storage, func(s *ir.Var) bool { return set.program.SameStorage(s, v) })
	return i >= 0 && !c.Extra[i].Temporary
}

// hasOwnState reports whether the routine defines static storage, which its clone would have a second time.
func (set *Set) hasOwnState(c *clone) bool {
	r := c.original
	return slices.ContainsFunc(r.Vars, func(v *ir.Var) bool {
		isDeclaredHere := v.Decl.Source == nil || v.Decl.Overlaps(r.Span) || set.file.Language == ir.Fortran
		if v.Storage == nil || !isDeclaredHere || r.Inherits(v) || set.passes(c, v) {
			return false
		}
		return v.Storage.Class == ir.Static || set.program.StaticBySize(r, v) || isInitializedGlobal(v)
	})
}

func isInitializedGlobal(v *ir.Var) bool { return len(v.Init) > 0 && v.Storage.Class == ir.Global }

// freeName names a clone. Since several Fortran files may borrow one routine, each adds
// the name of a routine of its own.
func (set *Set) freeName(r *ir.Routine, skip int) string {
	suffix := "_own"
	if set.program.FileOf(r) != set.file && set.file.Language == ir.Fortran {
		first := slices.IndexFunc(set.file.Routines, func(r *ir.Routine) bool { return r.Kind != ir.BlockData })
		suffix = "_" + strings.ToLower(set.file.Routines[first].Name)
	}
	if r.Name == strings.ToUpper(r.Name) {
		suffix = strings.ToUpper(suffix)
	}
	for i := 1; ; i++ {
		name := r.Name + suffix
		if i > 1 {
			name += fmt.Sprint(i)
		}
		if set.isTaken(name, r) {
			continue
		}
		if skip == 0 {
			return name
		}
		skip--
	}
}

// isTaken reports whether a name means something in the program, in this file or in the routine to be cloned.
func (set *Set) isTaken(name string, cloned *ir.Routine) bool {
	isAmong := func(names map[string]bool) bool { return names[name] || names[strings.ToUpper(name)] }
	isUsedIn := func(r *ir.Routine) bool {
		_, isInScope := r.Scope.Lookup(name)
		return isInScope || isAmong(r.Names)
	}
	return isAmong(set.file.Reserved) || isUsedIn(cloned) || set.program.IsDefined(name) ||
		slices.ContainsFunc(set.file.Routines, isUsedIn)
}
