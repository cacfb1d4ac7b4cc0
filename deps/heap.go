package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file follows the memory that one iteration, or one call, allocates and frees again.
// Each such block is an object with no name, which no other iteration can touch.
//
//	for (i = 0; i < n; i++) {
//	    double *w = malloc(m*sizeof *w);
//	    ...                                   =>      the accesses through w carry no dependence
//	    free(w);

// heapBlock is the type of those objects.
var heapBlock = &ir.Type{}

func isOnHeap(o *object) bool { return o != nil && o.ValueType() == heapBlock }

// allocation is a block, and the call that returned it.
type allocation struct {
	block *object
	call  *ir.Call
}

// allocate returns the address of a new block.
func (w *walker) allocate(call *ir.Call) sym.Poly {
	if w.sites != nil || w.peeking > 0 || w.unreachable {
		return w.fresh(call.T)
	}
	block := w.objectOf(ir.NewVar("", heapBlock, ir.Automatic))
	w.allocations = append(w.allocations, allocation{block, call})
	w.touchInCall(call, call, &access{location: startOf(block).somewhere(), write: true, guard: sym.True})
	return block.Address.Poly()
}

// release notes a call of free. It is an unknown call until the block turns out to be the code's own.
func (w *walker) release(call *ir.Call) {
	freed := location{origin: w.value(call.Args[0]), t: byteType}.somewhere()
	w.touchInCall(call, call, &access{location: freed, write: true, guard: sym.True, effect: UnknownCall})
}

// settleAllocations ends the walk of an iteration or a routine. The allocation of a block that may outlast it, other
// than as the routine's result, is an unknown call after all.
func (w *walker) settleAllocations() {
	if len(w.allocations) == 0 {
		return
	}
	isLost := w.hasUnknownPointer()
	for _, made := range w.allocations {
		result := find(w.bindings, w.result)
		isResult := result != nil && result.value.Atom() == made.block.Address
		if isFreed := w.settleReleases(made.block); isLost || isFreed == isResult {
			lost := &access{location: location{partial: true}, write: true, guard: sym.True, effect: UnknownCall}
			lost.expr, lost.stmt = made.call, w.statementOf(made.block)
			w.accesses = append(w.accesses, lost)
		}
		holds := sym.Uses(made.block.Address)
		for _, b := range slices.Clone(w.bindings) {
			if b.value.Any(holds) && !(isResult && b.object == w.result) {
				w.scramble(b.object)
			}
		}
	}
}

// settleReleases makes plain writes of the calls that free a block, and reports whether there are any.
func (w *walker) settleReleases(block *object) (isFreed bool) {
	for _, a := range w.accesses {
		if a.effect == UnknownCall && a.base() == block.Address {
			a.effect = 0
			isFreed = true
		}
	}
	return isFreed
}

// statementOf returns the statement that allocates a block.
func (w *walker) statementOf(block *object) ir.Stmt {
	if i := slices.IndexFunc(w.accesses, func(a *access) bool { return a.base() == block.Address }); i >= 0 {
		return w.accesses[i].stmt
	}
	return w.stmt
}

// hasUnknownPointer reports whether the code follows a pointer that the walk has lost, and that may be to a block.
func (w *walker) hasUnknownPointer() bool {
	stable := w.stableValues(nil)
	return slices.ContainsFunc(w.accesses, func(a *access) bool {
		base := baseOf(stable.Poly(a.origin))
		return a.effect == 0 && (base == nil || ir.Is[*unknown](base.Tag))
	})
}

// meansNoMemory reports whether a test, just made, has an outcome only if one of the walk's allocations has failed.
// An exit for that cause is no obstacle, since the original program cannot say where it would take it either.
func (w *walker) meansNoMemory(test ir.Expr, outcome bool) bool {
	if len(w.allocations) == 0 {
		return false
	}
	switch e := ir.Bare(unconverted(test)).(type) {
	case *ir.Unary:
		return e.Op == ir.Not && w.meansNoMemory(e.X, !outcome)
	case *ir.Binary:
		switch {
		case e.Op == ir.OrElse && outcome, e.Op == ir.AndThen && !outcome:
			return w.meansNoMemory(e.X, outcome) && w.meansNoMemory(e.Y, outcome)
		case e.Op == ir.Eq && outcome, e.Op == ir.Ne && !outcome:
			return w.holdsBlock(e.X) && isNull(e.Y) || w.holdsBlock(e.Y) && isNull(e.X)
		}
	}
	return !outcome && w.holdsBlock(test)
}

// holdsBlock reports whether e is a variable, or an assignment to one, that points to a block of the walk.
func (w *walker) holdsBlock(e ir.Expr) bool {
	e = withoutPointerCasts(unconverted(e))
	if update, ok := e.(*ir.Update); ok {
		e = update.Target
	}
	v := ir.VarOf(e)
	return v != nil && v.Type.Kind == ir.Pointer && isOnHeap(objectAt(w.peek(e).Atom()))
}

func isNull(e ir.Expr) bool {
	for ir.Is[*ir.Convert](ir.Bare(e)) {
		e = ir.Bare(e).(*ir.Convert).X
	}
	value, isLiteral := ir.Literal(e)
	return isLiteral && value == 0
}
