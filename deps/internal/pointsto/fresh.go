package pointsto

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the stores that put a new block into memory each time that they run, and that no other such store
// shares a block with. Where only those fill a table, or exchange its entries, no two of them point into one block.
//
//	t[i] = vector(n);         row = malloc(n);          t[i] -= first;           but not       t[i] = t[i-1] + n;
//	                          t[i] = row;

// freshness is what one routine does with new blocks.
type freshness struct {
	// stores holds the targets of the fresh stores.
	stores map[ir.Expr]bool
	// returns is set if each call returns a new block that no fresh store has taken, or null.
	returns bool
}

type freshFinder struct {
	*freshness
	in *instance
	// values lists what is assigned to each variable. A nil stands for anything.
	values map[*ir.Var][]ir.Expr
	// visited holds the variables whose values have been, or are being, looked at.
	visited map[*ir.Var]bool
}

func (p *program) freshnessOf(r *ir.Routine) *freshness {
	if known := p.freshness[r]; known != nil {
		return known
	}
	f := &freshFinder{
		freshness: &freshness{stores: map[ir.Expr]bool{}},
		in:        &instance{program: p, routine: r, file: p.graph.FileOf(r)},
		values:    map[*ir.Var][]ir.Expr{}, visited: map[*ir.Var]bool{},
	}
	p.freshness[r] = f.freshness
	f.list(r.Body)
	returnsOther := func(s ir.Stmt) bool {
		result, ok := s.(*ir.Return)
		return ok && result.Value != nil && !f.holdsNew(result.Value)
	}
	hidesReturn := func(e ir.Expr) bool {
		block, ok := e.(*ir.BlockExpr)
		return ok && ir.ContainsStmt(block.Body, ir.IsStmt[*ir.Return])
	}
	f.returns = !ir.ContainsStmt(r.Body, returnsOther) && !ir.ContainsExpr(r.Body, hidesReturn)
	return f.freshness
}

func (f *freshFinder) list(list []ir.Stmt) {
	for i, s := range list {
		switch s := s.(type) {
		case *ir.Assign:
			f.assignment(s.Target, s.Value, list[:i])
			f.exchange(list[:i+1])
		case *ir.Declare:
			for k, init := range s.Inits {
				if init != nil {
					f.assignment(ir.NewRef(s.Vars[k]), init, nil)
				}
			}
		case *ir.Opaque:
			f.spoil(s.Operands)
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, f.expression) })
		ir.Bodies(s, f.list)
	}
}

func (f *freshFinder) expression(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Update:
		f.assignment(e.Target, e.Value, nil)
	case *ir.BlockExpr:
		f.list(e.Body)
	case *ir.OpaqueExpr:
		f.spoil(e.Operands)
	}
	return true
}

func (f *freshFinder) spoil(operands []ir.Expr) {
	for _, operand := range operands {
		syntax.VisitVars(operand, func(v *ir.Var) { f.values[v] = append(f.values[v], nil) })
	}
}

// assignment notes one, which follows the given statements in its list.
func (f *freshFinder) assignment(target, value ir.Expr, before []ir.Stmt) {
	if target.Type().Kind != ir.Pointer {
		return
	}
	if v := ir.VarOf(ir.Bare(target)); v != nil {
		f.values[v] = append(f.values[v], value)
		return
	}
	source := origin(value)
	staysInPlace := source == target || ir.Same(source, target) && !ir.HasEffects(target) && !ir.HasEffects(value)
	if staysInPlace || f.isNew(source) {
		f.stores[target] = true
	} else if v := ir.VarOf(source); v != nil && f.hasJustGotNew(v, before) && !ir.HasEffects(target) {
		f.stores[target] = true
		f.values[v] = append(f.values[v], nil) // the block is taken
	}
}

// exchange notes the stores of a swap or a rotation of a table's entries, if the statements end with one.
//
//	row = t[i]; t[i] = t[k]; t[k] = row;
func (f *freshFinder) exchange(list []ir.Stmt) {
	last := list[len(list)-1].(*ir.Assign)
	spare := ir.VarOf(ir.Bare(last.Value))
	first, isEntry := ir.Bare(last.Target).(*ir.Index)
	if !isEntry || !isPointerValue(first) || !syntax.HasStorage(spare) || !isRegister(spare) {
		return
	}
	var targets []ir.Expr
	for i, vacated := len(list)-2, last.Target; i >= 0 && staysPut(vacated, first.Base, spare); i-- {
		targets = append(targets, vacated)
		if v, value := ir.ScalarAssignment(list[i]); v == spare && ir.Same(value, vacated) {
			f.acceptExchange(targets)
			return
		}
		step, ok := list[i].(*ir.Assign)
		if !ok || !ir.Same(step.Value, vacated) {
			return
		}
		vacated = step.Target
	}
}

// staysPut reports whether e is an entry of a table, at a place that stores of rows or into spare do not move.
func staysPut(e, table ir.Expr, spare *ir.Var) bool {
	entry, ok := ir.Bare(e).(*ir.Index)
	if !ok || !ir.Same(entry.Base, table) || ir.HasEffects(e) || ir.Mentions(e, spare) {
		return false
	}
	return !ir.Contains(entry.Subs[0], func(x ir.Expr) bool { return ir.Is[*ir.Index](x) && isPointerValue(x) })
}

// acceptExchange takes any swap, and a rotation of constant entries. Among others, two could be the same.
func (f *freshFinder) acceptExchange(targets []ir.Expr) {
	var subscripts []int64
	for _, target := range targets {
		if n, isLiteral := ir.Literal(ir.Bare(target).(*ir.Index).Subs[0]); isLiteral {
			subscripts = ir.AppendNew(subscripts, n)
		}
	}
	if len(targets) <= 2 || len(subscripts) == len(targets) {
		for _, target := range targets {
			f.stores[target] = true
		}
	}
}

// origin returns a pointer without its casts and offsets.
func origin(e ir.Expr) ir.Expr {
	switch e := ir.Bare(e).(type) {
	case *ir.Convert:
		if isPointerValue(e.X) {
			return origin(e.X)
		}
	case *ir.Binary:
		if (e.Op == ir.Add || e.Op == ir.Sub) && isPointerValue(e.X) && isPointerValue(e) {
			return origin(e.X)
		}
	}
	return ir.Bare(e)
}

// isNew reports whether an expression allocates a block, or is null.
func (f *freshFinder) isNew(e ir.Expr) bool {
	if cast, ok := e.(*ir.Convert); ok {
		n, isLiteral := ir.Literal(cast.X)
		return isLiteral && n == 0
	}
	call, ok := e.(*ir.Call)
	if !ok || syntax.CalleeName(call) == nil {
		return false
	}
	name := syntax.CalleeName(call)
	if callees := f.in.definitionsOf(name); len(callees) > 0 {
		return !slices.ContainsFunc(callees, func(r *ir.Routine) bool { return !f.in.freshnessOf(r).returns })
	}
	return f.in.isOfLibrary(name) && slices.Contains(allocators, plainName(name))
}

// hasJustGotNew reports whether some statements end with a new block in v, which they have not stored.
func (f *freshFinder) hasJustGotNew(v *ir.Var, before []ir.Stmt) bool {
	if v.Storage == nil || !isRegister(v) {
		return false
	}
	for _, s := range slices.Backward(before) {
		if target, value := ir.ScalarAssignment(s); target == v {
			return f.isNew(origin(value))
		}
		if store, ok := s.(*ir.Assign); ok && ir.VarOf(origin(store.Value)) == v {
			return false
		}
		mayChange := false
		note := func(target ir.Expr) { mayChange = mayChange || ir.VarOf(ir.Bare(target)) == v }
		syntax.VisitTargets([]ir.Stmt{s}, note, nil)
		if mayChange || ir.ContainsStmt([]ir.Stmt{s}, ir.IsStmt[*ir.LabelDef]) {
			return false
		}
	}
	return false
}

// holdsNew reports whether a pointer can only be to a block that this call of the routine has allocated.
func (f *freshFinder) holdsNew(e ir.Expr) bool {
	if e == nil {
		return false
	}
	source := origin(e)
	v := ir.VarOf(source)
	switch {
	case v == nil:
		return f.isNew(source)
	case v.Storage == nil:
		return v.Value != nil && f.isNew(origin(v.Value))
	case !isRegister(v) || v.Type.Kind != ir.Pointer || slices.Contains(f.in.routine.Params, v):
		return false
	case f.visited[v]:
		return true // any other value fails the whole question
	}
	f.visited[v] = true
	return !slices.ContainsFunc(f.values[v], func(value ir.Expr) bool { return !f.holdsNew(value) })
}
