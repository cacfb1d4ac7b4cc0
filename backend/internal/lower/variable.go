package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// role is what a hidden variable holds.
type role int

const (
	address role = iota
	length
	// presence tells whether an optional argument that is passed by value is there.
	presence
)

type hiddenKey struct {
	owner any
	role  role
}

func (f *function) hiddenVar(owner any, r role) *ir.Var {
	key := hiddenKey{owner, r}
	if f.hiddenVars[key] == nil {
		f.hiddenVars[key] = ir.NewVar("hidden", ir.Int64, ir.Automatic)
	}
	return f.hiddenVars[key]
}

func (f *function) hidden(owner any, r role) *ssa.Value {
	return f.load(f.variable(f.hiddenVar(owner, r)))[0]
}

// define makes a hidden variable that belongs to this function.
func (f *function) define(owner any, r role, x *ssa.Value) {
	v := f.hiddenVar(owner, r)
	f.bound[v] = f.temporary(v.Type)
	f.store(f.bound[v], value{x})
}

// temporary returns a new place in the frame.
func (f *function) temporary(t *ir.Type) place {
	return f.placeIn(&ssa.Object{Name: "temp", Size: t.Size, Align: max(t.Align, 1)}, t)
}

func (f *function) placeIn(o *ssa.Object, t *ir.Type) place {
	return place{base: f.Addr(o), object: o, t: t, align: o.Align}
}

// keep holds values where a jump into the middle of a construct still finds them defined.
func (f *function) keep(x value, t *ir.Type) place {
	p := f.temporary(t)
	f.store(p, x)
	return p
}

const stackAlignment = 16

// declare brings a local variable to life in this function.
func (f *function) declare(v *ir.Var) {
	if v.Storage == nil || v.Storage.Class != ir.Automatic {
		return
	}
	f.fixBounds(v.Type)
	switch align := max(v.Type.Align, v.Align); {
	case hasUnknownSize(v.Type) && !f.isFortran():
		refuse(v.Decl, "%s, whose size it does not know", v.Name)
	case isSizedAtRunTime(v.Type):
		f.define(v, address, f.growStack(f.sizeOf(v.Type), align))
	case align > stackAlignment:
		room := f.temporary(&ir.Type{Size: v.Type.Size + align, Align: stackAlignment})
		f.atEntry(func() {
			start := f.With(ssa.And, f.With(ssa.Add, f.address(room), align-1), -align)
			f.bound[v] = place{base: start, object: room.object, t: v.Type, align: align}
		})
	case len(v.Storage.Vars) == 1:
		f.bound[v] = f.placeIn(&ssa.Object{Name: v.Name, Size: v.Type.Size, Align: max(align, 1)}, v.Type)
	}
}

// growStack makes room just below the arrays in scope, so that a declaration that runs again takes no more.
func (f *function) growStack(size *ssa.Value, align int64) *ssa.Value {
	if f.callsAlloca {
		return f.alloca(size, align)
	}
	if f.stackTop == nil {
		f.stackTop = ir.NewVar("stack", ir.Int64, ir.Automatic)
		f.atEntry(func() { f.bound[f.stackTop] = f.keep(value{f.stackPointer()}, ir.Int64) })
	}
	start := f.allocateBelow(f.load(f.bound[f.stackTop])[0], size, align)
	f.stackTop = ir.NewVar("stack", ir.Int64, ir.Automatic)
	f.bound[f.stackTop] = f.keep(value{f.stackPointer()}, ir.Int64)
	return start
}

func (f *function) stackPointer() *ssa.Value { return f.New(ssa.Value{Op: ssa.Stack, Type: ssa.Int}) }

func (f *function) alloca(size *ssa.Value, align int64) *ssa.Value {
	return f.allocateBelow(f.stackPointer(), size, align)
}

func (f *function) allocateBelow(top, size *ssa.Value, align int64) *ssa.Value {
	slack := max(align, stackAlignment) - stackAlignment
	bottom := f.With(ssa.And, f.Op(ssa.Sub, top, f.With(ssa.Add, size, slack)), -stackAlignment)
	start := f.New(ssa.Value{Op: ssa.SetStack, Type: ssa.Int, Args: value{bottom}})
	if slack == 0 {
		return start
	}
	return f.With(ssa.And, f.With(ssa.Add, start, slack), -align)
}

// callsAlloca reports whether the stack may hold something that outlives its scope.
func callsAlloca(body []ir.Stmt) (found bool) {
	ir.WalkExprs(body, func(e ir.Expr) bool {
		ref, ok := e.(*ir.RoutineRef)
		found = found || ok && (ref.Symbol == "alloca" || ref.Symbol == "__builtin_alloca")
		return !found
	})
	return found
}

// variable returns the place of v or, if it is allocatable or a pointer, of what it stands for.
func (f *function) variable(v *ir.Var) place {
	if hasHandle(v) {
		return f.held(f.handleOfVar(v))
	} else if v.Storage == nil && takesSizeFromValue(v.Type) {
		return f.constantOfItsOwnSize(v)
	}
	p := f.storageOf(v)
	if v.Selector == nil {
		p.t = v.Type
	}
	if p.length == nil && v.Type.Element().Kind == ir.Character {
		p.length = f.declaredLength(v)
	}
	return p
}

// storageOf returns the place of v, which may lack its type and its length.
func (f *function) storageOf(v *ir.Var) place {
	if p, found := f.bound[v]; found {
		return p
	}
	return f.unboundVariable(v)
}

func (f *function) declaredLength(v *ir.Var) *ssa.Value {
	if t := v.Type.Element(); t.Len != nil || t.Size > 0 {
		return f.sizeOf(t)
	}
	return f.hidden(v, length)
}

func (f *function) unboundVariable(v *ir.Var) place {
	align := max(v.Type.Align, 1)
	if f.isFortran() {
		f.checkType(v.Type, v.Name)
	}
	switch {
	case hasUnknownSize(v.Type):
		f.refuse("%s, whose size it does not know", v.Name)
	case v.Storage == nil:
		return f.placeIn(f.namedConstant(v), v.Type)
	case f.region != nil && f.region.parent.hasCopyOf(v):
		return f.capture(v)
	case v.Address != nil:
		return place{base: f.convert(f.load(f.variable(v.Address)), v.Address.Type, ir.Int64)[0], align: align}
	case f.isHostsOwn(v):
		return f.reachHost(v)
	case v.Storage.Class == ir.Indirect && f.isFortran():
		f.refuse("%s, which comes from a module that is not in sight", v.Name)
	case v.Storage.Class != ir.Reference && f.isFortran() && isSizedAtRunTime(v.Type):
		if v.Storage.Class == ir.Automatic {
			f.refuse("%s, whose size it cannot reduce to a constant", v.Name)
		}
	case v.Storage.Class == ir.Reference, isSizedAtRunTime(v.Type):
		return place{base: f.hidden(v, address), object: f.borrowedBy(v), align: align}
	case v.Offset < 0:
		f.refuse("%s, whose place in its block is unknown", v.Name)
	}
	if v.Storage.Class != ir.Automatic || f.isStaticInMain(v) {
		return f.staticPlace(v)
	}
	if f.region != nil {
		return f.capture(v)
	}
	if f.frame[v.Storage] == nil {
		size, align := layoutOf(v.Storage)
		f.frame[v.Storage] = &ssa.Object{Name: v.Name, Size: size, Align: align}
	}
	return f.placeIn(f.frame[v.Storage], v.Type).at(v.Offset, v.Type)
}

// isStaticInMain reports whether v is a main program's, and is big or is used by its procedures.
func (f *function) isStaticInMain(v *ir.Var) bool {
	if host := f.inherited[f.ownerOf(v)]; host != nil {
		return host.Kind == ir.MainProgram
	}
	isBig := v.Type.Kind == ir.Array || v.Type.Fields != nil || len(v.Storage.Vars) > 1
	return f.code.Kind == ir.MainProgram && isBig
}

// hasCopyOf reports whether v is bound here or in a function around this one, whatever its storage.
func (f *function) hasCopyOf(v *ir.Var) bool {
	_, found := f.bound[v]
	return found || f.region != nil && f.region.parent.hasCopyOf(v)
}

func layoutOf(s *ir.Storage) (size, align int64) {
	align = 1
	for _, v := range s.Vars {
		size, align = max(size, v.Offset+v.Type.Size), max(align, v.Type.Align, v.Align)
	}
	return size, align
}

// borrowedBy returns the object that v alone reaches, one that it shares with other dummies, or else nil.
func (f *function) borrowedBy(v *ir.Var) *ssa.Object {
	if _, isKnown := f.borrowed[v]; !isKnown {
		f.borrowed[v] = nil
		if v.Storage.Class != ir.Reference || !v.Reachable && !v.Target && !f.facts.MayHaveAlias(f.code, v) {
			f.borrowed[v] = &ssa.Object{Name: v.Name, Home: ssa.Borrowed, Escapes: true}
			if v.Storage.Class == ir.Reference && v.Type.IsScalar() && !hasHandle(v) && f.entry == nil {
				f.borrowed[v].Size = v.Type.Size // which lets a loop read it ahead of a test
			}
		} else if !v.Reachable && !v.Target && f.sharesWithDummiesOnly(v) {
			f.borrowed[v] = f.overlapping
		}
	}
	return f.borrowed[v]
}

// sharesWithDummiesOnly reports whether the calls in sight give a dummy argument no other names but those of dummies.
func (f *function) sharesWithDummiesOnly(v *ir.Var) bool {
	isOnly := !f.AssumeAliasing && !f.code.Admits(ir.ArgumentAliasing) && f.family == nil
	ir.Vars(f.code.Body, func(other *ir.Var) {
		if other.Storage != nil && other.Storage.Class != ir.Reference && f.facts.Binds(v, other) {
			isOnly = false
		}
	})
	return isOnly
}

// mayBeDummy answers for the routines that may be inlined in this one, whose variables borrowedBy does not consider.
func (r *routine) mayBeDummy(o *ssa.Object) bool {
	for v, borrowed := range r.borrowed {
		isBound := func(s *ir.Storage) bool { return r.facts.MayStandFor(v, r.facts.ExtentOf(s.Vars...)) }
		if borrowed != nil && slices.ContainsFunc(r.blocks[o], isBound) {
			return true
		}
	}
	return r.code.Host != nil && r.family != nil && r.family.host.mayBeDummy(o)
}

// restricted returns the object behind a pointer that is a restrict parameter, or an offset from one.
func (f *function) restricted(pointer ir.Expr) *ssa.Object {
	switch e := ir.Bare(pointer).(type) {
	case *ir.Ref:
		if v := e.Var; v.Type.Restrict && !v.Reachable && !f.reassigned[v] && slices.Contains(f.code.Params, v) {
			return f.borrowedBy(v)
		}
	case *ir.Binary:
		if e.Op == ir.Add || e.Op == ir.Sub {
			return f.restricted(e.X)
		}
	}
	return nil
}

func (f *function) staticPlace(v *ir.Var) place {
	o := f.static(v)
	p := f.placeIn(o, v.Type)
	if o.PerThread {
		if f.threadCopies[o] == nil {
			f.atEntry(func() {
				key := f.New(ssa.Value{Op: ssa.ThreadKey, Type: ssa.Int, Object: o})
				f.threadCopies[o] = f.pure("__tls_get_addr", ssa.Int, key)
			})
		}
		p.base = f.threadCopies[o]
	}
	link := f.linkage(v.Name)
	if v.Storage.Class == ir.Indirect || f.claims[o.Name].isAlias || link.Alias != "" || link.Kept && v.Reachable {
		p.object = nil // it may have another name
	}
	return p.at(v.Offset, v.Type)
}

// rootOf returns the variable that a designator is part of, or nil.
func rootOf(e ir.Expr) *ir.Var {
	switch e := e.(type) {
	case *ir.Index:
		if e.Base.Type().Kind == ir.Array {
			return rootOf(e.Base)
		}
	case *ir.Substring:
		return rootOf(e.Base)
	case *ir.Member:
		return rootOf(e.Base)
	}
	return ir.VarOf(e)
}

// changedIn returns the variables that statements may change by name.
func changedIn(list []ir.Stmt) map[*ir.Var]bool {
	changed := map[*ir.Var]bool{}
	note := func(e ir.Expr) { changed[rootOf(e)] = true }
	var visit func(ir.Expr) bool
	var statement func(ir.Stmt) bool
	visit = func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Update:
			note(e.Target)
		case *ir.ImpliedDo:
			changed[e.Index] = true
			ir.Operands(e, note)
		case *ir.OpaqueExpr:
			ir.Operands(e, note)
		case *ir.BlockExpr:
			ir.Walk(e.Body, statement)
			if e.Value != nil {
				ir.Inspect(e.Value, visit)
			}
			return false
		case *ir.Call:
			if e.ByReference {
				ir.Operands(e, note)
			}
		}
		return true
	}
	statement = func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			note(s.Target)
		case *ir.Loop:
			changed[s.Index] = true
		case *ir.OpenMP:
			for _, c := range s.Clauses {
				for _, v := range c.Vars {
					changed[v] = changed[v] || c.Name == "lastprivate" || c.Name == "reduction"
				}
			}
		case *ir.IO, *ir.Opaque:
			ir.Exprs(s, note)
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, visit) })
		return true
	}
	ir.Walk(list, statement)
	return changed
}
