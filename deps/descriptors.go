package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file gives bounds to the arrays that carry their own. A descriptor is one abstract value, which is followed as
// a scalar or a load is, and the bounds are functions of it. A pointer's is also the address of its target.
// Every array is laid out as if it had no gaps, which tells its own elements apart as well as the true strides would.
//
//	REAL, ALLOCATABLE :: A(:,:)
//	A(I,J)          =>        &A + (I - lower0(d))*4 + (J - lower1(d))*4*extent0(d), after a read of d
//	SIZE(A, 1)      =>        extent0(d), and no element is read

// These are the tags of the symbols for shapes.
type (
	// lowerIn and extentIn describe a dimension of the descriptor in their argument.
	lowerIn  struct{ dim int }
	extentIn struct{ dim int }
	// extentOf is the extent that a dimension got when its variable came to life.
	extentOf struct{ dim *ir.Dim }
	// presence is 1 if an optional argument is present, and otherwise 0.
	presence struct{ *object }
)

// maxExtent is more elements than any memory holds.
const maxExtent = 1 << 46

func (extentIn) Range() (lo, hi int64, ok bool) { return 0, maxExtent, true }
func (extentOf) Range() (lo, hi int64, ok bool) { return 0, maxExtent, true }

// polymorphicSize stands for the size of a record whose type may have any further components.
const polymorphicSize = 1 << 30

// bytesOf returns the size of a type if that is a constant, and otherwise 0.
func bytesOf(t *ir.Type) int64 {
	if t.Polymorphic && t.Kind == ir.Struct {
		return polymorphicSize
	}
	return t.Size
}

func isDescriptorAccess(a *access) bool { return a.t == alias.Descriptor }

// locateDescriptor evaluates the address of a pointer itself, or of an allocatable's bounds.
func (w *walker) locateDescriptor(e ir.Expr) location {
	member, ok := e.(*ir.Member)
	if !ok {
		l := startOf(w.objects.DescriptorOf(ir.VarOf(e)))
		l.size = l.t.Size
		return l
	}
	l := w.locateMember(member)
	l.t = alias.Descriptor
	if l.size <= 0 {
		return l.somewhere()
	}
	l.size = l.t.Size
	return l
}

// follow returns where a whole allocatable or pointer leads, and its descriptor.
func (w *walker) follow(e ir.Expr) (l location, descriptor sym.Poly) {
	at := w.locateDescriptor(e)
	w.record(at, false, e)
	descriptor = w.load(at)
	if ir.IsPointer(e) {
		return location{origin: descriptor, size: unsized}, descriptor
	}
	if member, ok := e.(*ir.Member); ok {
		return w.ownedBy(at, member.Field.Name), descriptor
	}
	return w.storageOf(ir.VarOf(e)), descriptor
}

// bounds is [walker.dimension] for an array that may have a descriptor, which is 0 if it has none.
func (w *walker) bounds(array *ir.Type, k int, descriptor sym.Poly) (lower, extent sym.Poly, bounded bool) {
	if descriptor.Is(0) {
		return w.dimension(&array.Dims[k])
	}
	return w.boundIn(lowerIn{k}, descriptor), w.boundIn(extentIn{k}, descriptor), true
}

// boundIn returns the lower bound or the extent that a tag stands for.
func (p *Program) boundIn(tag any, descriptor sym.Poly) sym.Poly {
	target, isKnown := targetOf(descriptor.Atom())
	if lower, ok := tag.(lowerIn); ok && isKnown && lower.dim < len(target.axes) {
		return target.axes[lower.dim].first
	}
	if extent, ok := tag.(extentIn); ok && isKnown && extent.dim < len(target.axes) {
		return target.axes[extent.dim].count
	}
	return p.table.Symbol(tag, descriptor).Poly()
}

// inquire returns the value of SIZE, ALLOCATED or the like.
func (w *walker) inquire(e *ir.Intrinsic) sym.Poly {
	subject := syntax.Subject(e)
	switch v := ir.VarOf(subject); {
	case e.Name == "present" && v != nil:
		return w.table.Symbol(presence{w.objectOf(v)}).Poly()
	case len(e.Args) == 1 && (e.Name == "allocated" || e.Name == "associated") && ir.IsDeferred(subject):
		_, descriptor := w.follow(subject)
		return w.table.Symbol(operation{name: e.Name, kind: kindOf(e.T)}, descriptor).Poly()
	case e.Name == "associated" && len(e.Args) > 1 && w.sites == nil:
		w.unanalysable(e) // it can tell any copy from the original
	}
	axes := w.section(subject).axes
	w.readAll(e.Args[1:]...)
	dim, isConstant := ir.IntValue(e.Arg("dim"))
	switch {
	case len(axes) == 0 || e.T.Kind != ir.Integer:
	case e.Name == "size" && e.Arg("dim") == nil:
		size := sym.Int(1)
		for _, a := range axes {
			size = w.table.Mul(size, a.count)
		}
		return size
	case !isConstant || ir.IsConfigurable(e.Arg("dim")) || dim < 1 || dim > int64(len(axes)):
	case e.Name == "size":
		return axes[dim-1].count
	case e.Name == "lbound":
		return w.lowerBound(axes[dim-1])
	case e.Name == "ubound":
		return w.lowerBound(axes[dim-1]).Add(axes[dim-1].count).Plus(-1)
	}
	return w.fresh(e.T)
}

// lowerBound returns what LBOUND does, which is 1 for an empty dimension however that is declared.
func (w *walker) lowerBound(a axis) sym.Poly {
	first, count := a.first.Atom(), w.fixedConstants().Poly(a.count)
	if a.first.Is(1) || first != nil && ir.Is[lowerIn](first.Tag) || count.IsConst() && count.Const > 0 {
		return a.first
	}
	return w.table.Symbol(operation{name: "lbound"}, a.first, a.count).Poly()
}

// fixedConstants puts in the values of the named constants that are not configurable.
func (r *routineFacts) fixedConstants() *sym.Subst {
	if r.fixed == nil {
		r.fixed = r.table.NewSubst(fixedConstant)
	}
	return r.fixed
}

// dimensionIn returns the dimension among those of vars whose bound a symbol is, or nil.
func dimensionIn(vars []*ir.Var, tag any) *ir.Dim {
	for _, v := range vars {
		for k := range v.Type.Dims {
			d := &v.Type.Dims[k]
			if slices.Contains([]any{extentOf{d}, declared{&d.Lower}, declared{&d.Start}, declared{&d.Upper}}, tag) {
				return d
			}
		}
	}
	return nil
}
