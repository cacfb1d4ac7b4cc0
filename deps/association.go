package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file walks the statements that give storage or a name to an object.
//
//	P => A(:,J)
//	P(I) = 0            =>        sets P's descriptor, and writes A(I,J)

// These are the tags of the descriptors that such statements make.
type (
	// association is that of a pointer to a section. The section's values are the symbol's arguments.
	association struct{ like standIn }
	// allocated has for its first argument what the descriptor was before, and will be again after DEALLOCATE.
	allocated struct{}
)

// visitValues calls visit on each value that describes a section.
func (s *section) visitValues(visit func(*sym.Poly)) {
	visit(&s.origin)
	for k := range s.dims {
		visit(&s.dims[k].sub)
		visit(&s.dims[k].stride)
		visit(&s.dims[k].extent)
	}
	for k := range s.axes {
		visit(&s.axes[k].step)
		visit(&s.axes[k].count)
		visit(&s.axes[k].first)
	}
}

// pointingAt returns the descriptor of a name of some type that stands for a section.
func (p *Program) pointingAt(s section, name *ir.Type) sym.Poly {
	var values []sym.Poly
	s.visitValues(func(value *sym.Poly) { values = append(values, *value) })
	return p.table.Symbol(&association{standIn{s, bytesOf(name.Element())}}, values...).Poly()
}

// targetOf is the inverse of pointingAt. The descriptor may be nil.
func targetOf(descriptor *sym.Atom) (standIn, bool) {
	if descriptor == nil || !ir.Is[*association](descriptor.Tag) {
		return standIn{}, false
	}
	target := descriptor.Tag.(*association).like
	target.dims, target.axes = slices.Clone(target.dims), slices.Clone(target.axes)
	values := descriptor.Args
	target.visitValues(func(value *sym.Poly) { *value, values = values[0], values[1:] })
	return target, true
}

// standsFor returns the section that a pointer has turned out to lead to, unless it is still only a pointer.
func (p *Program) standsFor(value sym.Poly, pointer *sym.Atom) (standIn, bool) {
	a := value.Atom()
	if target, ok := targetOf(a); ok {
		return target, true
	}
	if a != nil && isPointer(a) && (a == pointer || objectAt(a) == nil) {
		return standIn{}, false
	}
	return standIn{section: section{location: location{origin: value}}}, true
}

// restoredDescriptors returns those that the walk has changed, and changed back.
func (w *walker) restoredDescriptors() map[*object]bool {
	restored := map[*object]bool{}
	for _, b := range w.bindings {
		if b.object.IsDescriptor() && b.value.Equal(w.entryValue(b.object)) {
			restored[b.object] = true
		}
	}
	return restored
}

// bindObjects walks a modelled statement.
func (w *walker) bindObjects(s *ir.Opaque) {
	switch s.Action {
	case ir.Associates:
		w.declareNames(s.Bindings)
		w.list(s.Bodies[0])
	case ir.Selects:
		w.selectType(s.Bindings, s.Bodies)
	case ir.Points:
		for _, b := range s.Bindings {
			target := w.pointerValue(b)
			w.store(w.locateDescriptor(b.Object), target, b.Object)
		}
	default:
		for _, b := range s.Bindings {
			w.readBinding(b)
			w.reallocate(b.Object, s.Action)
		}
		for _, report := range syntax.Reports(s) {
			w.setReport(report)
		}
	}
}

func (w *walker) readBinding(b ir.Binding) {
	w.readAll(b.Source)
	if b.Type != nil {
		w.readAll(b.Type.Len)
	}
	for _, d := range b.Bounds {
		w.readAll(d.Lower, d.Upper)
	}
}

// setReport stores a status, and perhaps a message.
func (w *walker) setReport(e ir.Expr) {
	if e.Type().IsScalar() {
		w.store(w.locate(e), w.fresh(e.Type()), e)
	} else {
		w.mayWrite(w.locate(e), e)
	}
}

// reallocate gives an object storage, or takes that away.
func (w *walker) reallocate(object ir.Expr, action ir.Action) {
	at := w.locateDescriptor(object)
	before, after := w.load(at), w.fresh(alias.Descriptor)
	if action == ir.Deallocates {
		w.overwrite(object)
		after = w.freed(before)
	} else if ir.IsAllocatable(object) {
		after = w.table.Symbol(allocated{}, before, after).Poly()
	} else if w.sites == nil {
		after = w.newTarget(object.Type())
	}
	w.store(at, after, object)
	if action == ir.Allocates {
		w.overwrite(object)
	}
}

// newTarget returns a pointer to storage that no other iteration or call has.
func (w *walker) newTarget(t *ir.Type) sym.Poly {
	block := ir.NewVar("", t, ir.Automatic)
	block.Target = true
	w.open([]*ir.Var{block})
	return w.pointingAt(w.section(ir.NewRef(block)), t)
}

// freed returns what DEALLOCATE makes of a descriptor.
func (w *walker) freed(descriptor sym.Poly) sym.Poly {
	if made := descriptor.Atom(); made != nil && ir.Is[allocated](made.Tag) {
		return made.Args[0]
	}
	return w.fresh(alias.Descriptor)
}

// overwrite may change any of what a whole allocatable or pointer leads to.
func (w *walker) overwrite(object ir.Expr) {
	l := w.locate(object)
	if l.size != unsized {
		w.mayWrite(l, object)
		return
	}
	if ownsStorage(l.t) {
		w.mayWrite(w.ownedBy(l, ""), object)
	}
	l.t = nil
	w.mayWrite(w.anywhereIn(l), object)
}

// pointerValue evaluates the right side of a pointer assignment.
func (w *walker) pointerValue(b ir.Binding) sym.Poly {
	isRemapped := slices.ContainsFunc(b.Bounds, func(d ir.Dim) bool { return d.Upper != nil })
	switch {
	case b.Source == nil:
		return w.fresh(alias.Descriptor)
	case !syntax.IsDesignator(b.Source):
		w.readBinding(b)
		return w.fresh(alias.Descriptor)
	case ir.IsPointer(b.Source) && b.Bounds == nil && sameElements(b.Object.Type(), b.Source.Type()):
		_, descriptor := w.follow(b.Source)
		return descriptor
	}
	target := w.section(b.Source)
	if o := objectAt(target.base()); o != nil && o.IsScalar() && w.sites == nil {
		w.unanalysable(b.Source) // threads may have copies of it, if only as a loop's index
	}
	if isRemapped || len(b.Bounds) > len(target.axes) {
		w.readBinding(ir.Binding{Bounds: b.Bounds})
		return w.fresh(alias.Descriptor)
	}
	for k, d := range b.Bounds {
		target.axes[k].first = w.value(d.Lower)
	}
	return w.pointingAt(target, b.Object.Type())
}

func sameElements(a, b *ir.Type) bool { return bytesOf(a.Element()) == bytesOf(b.Element()) }

// declareNames enters a construct.
func (w *walker) declareNames(bindings []ir.Binding) {
	for _, b := range bindings {
		v := ir.VarOf(b.Object)
		if v.Selector == nil || !syntax.IsDesignator(v.Selector) {
			w.open([]*ir.Var{v})
			w.assign(b.Object, b.Source, false)
			continue
		}
		w.section(b.Source)
		w.locals[w.objectOf(v)] = true
		if !w.isSteady(v) {
			w.unanalysable(b.Source)
		}
	}
}

// selectType runs one of the bodies, or none.
func (w *walker) selectType(bindings []ir.Binding, bodies [][]ir.Stmt) {
	if len(bindings) == 0 {
		return
	}
	w.branch(w.maybe(), func() {
		w.declareNames(bindings[:1])
		w.list(bodies[0])
	}, func() { w.selectType(bindings[1:], bodies[1:]) })
}

// selected returns the descriptor of a name whose selector means the same throughout its construct.
func (w *walker) selected(v *ir.Var) sym.Poly {
	w.peeking++
	defer func() { w.peeking-- }()
	return w.pointingAt(w.section(v.Selector), v.Type)
}

// isSteady reports whether v is such a name. Any other may stand for whatever a pointer could reach.
func (r *routineFacts) isSteady(v *ir.Var) bool {
	if v.Selector == nil {
		return false
	}
	if r.steady == nil {
		r.steady = map[*ir.Var]bool{}
		ir.Walk(r.code.Body, func(s ir.Stmt) bool {
			if construct, ok := s.(*ir.Opaque); ok && construct.Action >= ir.Associates {
				r.noteSteadyNames(construct)
			}
			return true
		})
	}
	return r.steady[v]
}

func (r *routineFacts) noteSteadyNames(construct *ir.Opaque) {
	changes := r.changesIn(slices.Concat(construct.Bodies...))
	for _, b := range construct.Bindings {
		if !syntax.IsDesignator(b.Source) || ir.HasEffects(b.Source) {
			continue
		}
		moves := changes.pointers && slices.ContainsFunc(ir.Path(b.Source), ir.IsPointer)
		syntax.VisitSubscripts(b.Source, func(sub ir.Expr) { moves = moves || ir.Contains(sub, changes.affect) })
		r.steady[ir.VarOf(b.Object)] = !moves
	}
}

// changes is what some statements may alter, whatever their order.
type changes struct {
	*routineFacts
	assigned map[*object]bool
	// pointers is set if one may get another target, calls if a routine with side effects may run, and targets if
	// there is a store through a pointer.
	pointers, calls, targets bool
}

func (r *routineFacts) changesIn(list []ir.Stmt) changes {
	c := changes{routineFacts: r, assigned: map[*object]bool{}}
	syntax.VisitTargets(list, func(target ir.Expr) {
		c.pointers = c.pointers || target.Type().Element().Kind == ir.Struct
		for ; syntax.HasStorage(syntax.RootVar(target)); target = syntax.RootVar(target).Selector {
			v := syntax.RootVar(target)
			c.assigned[r.objectOf(v)] = true
			c.targets = c.targets || v.Target || slices.ContainsFunc(ir.Path(target), ir.IsPointer)
		}
	}, r.MayDefineArg)
	c.calls = ir.ContainsStmt(list, func(s ir.Stmt) bool {
		opaque, ok := s.(*ir.Opaque)
		c.pointers = c.pointers || ok && opaque.Action < ir.Associates
		return ok && !syntax.IsModelled(opaque)
	}) || ir.ContainsExpr(list, func(e ir.Expr) bool {
		call, ok := e.(*ir.Call)
		return ok && (call.Interface == nil || !call.Interface.Pure) || ir.Is[*ir.OpaqueExpr](e)
	})
	c.pointers = c.pointers || c.calls
	return c
}

// affect reports whether the value of the last name in e may be among the changes.
func (c changes) affect(e ir.Expr) bool {
	if ir.IsPointer(e) && (c.pointers || c.targets) {
		return true
	}
	v := ir.VarOf(e)
	if !syntax.HasStorage(v) {
		return false
	}
	o := c.objectOf(v)
	if v.Selector != nil {
		return c.assigned[o] || ir.Contains(v.Selector, c.affect)
	}
	isOpen := o.Reachable || o.OutlivesCalls()
	return c.assigned[o] || isOpen && c.calls || v.Target && c.targets || o.Class() == ir.Indirect && !v.Pointer
}
