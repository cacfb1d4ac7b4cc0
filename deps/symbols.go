package deps

import (
	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// These are the tags of the symbols that values are made of.
type (
	// entry is the value of a scalar when a walk starts. Summaries use epoch 0.
	// The walk of a whole routine takes a new epoch whenever it forgets everything.
	entry struct {
		*object
		epoch int
	}
	// rowsOf is where the matrix starts that a table of row pointers stands for.
	rowsOf struct {
		table *sym.Atom
		route route
	}
	// named is the value of a named constant.
	named struct{ *ir.Var }
	// unknown is a value that nothing is known of. Its arguments are the counters
	// of the loops around it, since it may differ in every iteration.
	unknown struct {
		sym.Unique
		t *ir.Type
		// isLoad is set if it was read from memory, at the address that then comes first among the arguments.
		isLoad bool
		// isOfCallee is set if it was computed inside a call.
		isOfCallee bool
	}
	// currentIndex is a loop's index while its body is walked. Its entry symbol would do, but that
	// lasts as long as the table, and so would every expression that the walk builds on it.
	currentIndex struct {
		sym.Unique
		t *ir.Type
	}
	// loaded is the value at the address in its argument, after a number of stores.
	loaded struct {
		kind   scalarKind
		stores int
	}
	// operation is a pure function of its arguments that is not arithmetic on integers.
	operation struct {
		name string
		op   ir.Op
		kind scalarKind
	}
	// power is its first argument raised to its second.
	power struct{}
	// declared is an array bound as it was when its declaration was reached.
	declared struct{ bound *ir.Expr }
)

// scalarKind is the comparable part of a scalar type.
type scalarKind struct {
	kind     ir.Kind
	size     int64
	unsigned bool
}

func kindOf(t *ir.Type) scalarKind { return scalarKind{t.Kind, t.Size, t.Unsigned} }

func (k scalarKind) asType() *ir.Type {
	return &ir.Type{Kind: k.kind, Size: k.size, Unsigned: k.unsigned}
}

// Range bounds integers of under 8 bytes. Unsigned 8-byte values are read as
// signed ones, which makes their wrap-around ordinary arithmetic.
func (k scalarKind) Range() (lo, hi int64, ok bool) {
	if k.kind != ir.Integer || k.size <= 0 || k.size >= 8 {
		return 0, 0, false
	}
	if k.unsigned {
		return 0, 1<<(8*k.size) - 1, true
	}
	return -1 << (8*k.size - 1), 1<<(8*k.size-1) - 1, true
}

func (e entry) Range() (lo, hi int64, ok bool)         { return kindOf(e.ValueType()).Range() }
func (u *unknown) Range() (lo, hi int64, ok bool)      { return kindOf(u.t).Range() }
func (c *currentIndex) Range() (lo, hi int64, ok bool) { return kindOf(c.t).Range() }
func (l loaded) Range() (lo, hi int64, ok bool)        { return l.kind.Range() }

// Holder says where a value was found; see [alias.Stored].
func (e entry) Holder() *object { return e.object }
func (loaded) Holder() *object  { return nil }
func (rowsOf) Holder() *object  { return nil }

func isPointer(a *sym.Atom) bool {
	switch tag := a.Tag.(type) {
	case alias.AddressOf, alias.Component, rowsOf, *association:
		return true
	case entry:
		return tag.ValueType().Kind == ir.Pointer
	case *unknown:
		return tag.t.Kind == ir.Pointer
	case loaded:
		return tag.kind.kind == ir.Pointer
	}
	return false
}

// baseOf returns the one pointer that an address is an offset from, or nil.
func baseOf(address sym.Poly) *sym.Atom {
	var base *sym.Atom
	for _, term := range address.Terms {
		if isPointer(term.Atom) {
			if base != nil || term.Coef != 1 {
				return nil
			}
			base = term.Atom
		}
	}
	return base
}

func (p *Program) fresh(t *ir.Type, args ...sym.Poly) sym.Poly {
	return p.table.Symbol(&unknown{t: t}, args...).Poly()
}

// maybe returns a condition that nothing is known of.
func (p *Program) maybe() *sym.Cond { return p.table.GE(p.fresh(ir.Bool), sym.Int(1)) }

func (p *Program) entryValue(o *object) sym.Poly { return p.table.Symbol(entry{object: o}).Poly() }
