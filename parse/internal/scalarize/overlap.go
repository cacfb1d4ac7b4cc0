package scalarize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file decides whether loops may store each element as soon as it is computed (Allen and Kennedy, Optimizing
// Compilers for Modern Architectures, chapter 13). It goes by the rules of the language, as a compiler does; what it
// cannot tell gets a temporary.

// path is a designator, as its variable and the selections from that.
type path struct {
	root *ir.Var
	// steps are Members and Indexes, the innermost first.
	steps []ir.Expr
	whole ir.Expr
	// reachesOn is set for an element that a routine may take for the start of an array.
	reachesOn bool
}

// pathOf returns a path with no root for anything but a designator of a variable.
func pathOf(e ir.Expr) path {
	parts := ir.Path(e)
	p := path{whole: e, steps: slices.DeleteFunc(parts[1:], ir.IsExpr[*ir.Substring])}
	if v := ir.VarOf(parts[0]); v != nil && v.Storage != nil {
		p.root = v
	}
	return p
}

func followsPointer(steps []ir.Expr) bool {
	return slices.ContainsFunc(steps, func(step ir.Expr) bool {
		member, ok := step.(*ir.Member)
		return ok && member.Field.Pointer
	})
}

func (p path) isIndirect() bool {
	return p.root.Storage.Class == ir.Indirect || followsPointer(p.steps)
}

// isTarget reports whether a pointer may lead to the object.
func (p path) isTarget() bool { return p.isIndirect() || p.root.Target }

// isVisible reports whether a routine that is not given the object may read it.
func (p path) isVisible() bool {
	class := p.root.Storage.Class
	return p.isTarget() || p.root.Reachable || class == ir.Global || class == ir.Static
}

// mayMeet reports whether objects that are reached in different ways may share storage.
func mayMeet(a, b path) bool {
	x, y := a.whole.Type().Element(), b.whole.Type().Element()
	isPlain := func(t *ir.Type) bool { return t.IsScalar() && t.Kind != ir.Complex }
	hasAnyType := func(p path) bool { return p.root.Storage.Class == ir.Indirect && !p.root.Pointer }
	isCallers := func(p path) bool { return p.root.Storage.Class == ir.Reference }
	switch {
	case hasAnyType(a) && b.isVisible() || hasAnyType(b) && a.isVisible():
		return true
	case !a.isTarget() || !b.isTarget() || isPlain(x) && isPlain(y) && x.Kind != y.Kind:
		return false
	case a.isIndirect() || b.isIndirect():
		return true
	}
	isOwn := a.root.Storage.Class == ir.Automatic || b.root.Storage.Class == ir.Automatic
	return a.root != b.root && !isOwn && (isCallers(a) || isCallers(b))
}

func areEquivalenced(a, b *ir.Var) bool {
	isBefore := func(a, b *ir.Var) bool {
		return a.Offset >= 0 && b.Offset >= 0 && a.Type.Size > 0 && a.Offset+a.Type.Size <= b.Offset
	}
	return a.Storage == b.Storage && !isBefore(a, b) && !isBefore(b, a)
}

// distance holds, for each index, how much greater it is where an element is stored than where it is read. An index
// that is left out may differ in any way. It is nil between two different names.
type distance map[*ir.Var]int64

// distanceOf relates a store to a reference, in loops over some indexes. It reports whether they may meet at all.
func distanceOf(store, other path, indexes []*ir.Var) (d distance, meet bool) {
	if store.root != other.root {
		return nil, areEquivalenced(store.root, other.root) || mayMeet(store, other)
	}
	d = distance{}
	for i := range min(len(store.steps), len(other.steps)) {
		a, b := store.steps[i], other.steps[i]
		if !isSameStep(a, b) && (followsPointer(store.steps[i:]) || followsPointer(other.steps[i:])) {
			return nil, mayMeet(store, other)
		}
		x, isElement := a.(*ir.Index)
		y, isElementToo := b.(*ir.Index)
		switch {
		case isElement != isElementToo:
			return nil, true
		case !isElement && !isSameStep(a, b):
			fields := a.(*ir.Member).Base.Type().Element().Fields
			return nil, !slices.Contains(fields, a.(*ir.Member).Field) || !slices.Contains(fields, b.(*ir.Member).Field)
		case isElement && other.reachesOn:
			return nil, true
		case isElement && !d.narrow(x.Subs, y.Subs, indexes):
			return nil, false
		}
	}
	return d, true
}

func isSameStep(a, b ir.Expr) bool {
	switch a := a.(type) {
	case *ir.Member:
		b, ok := b.(*ir.Member)
		return ok && a.Field == b.Field
	case *ir.Index:
		b, ok := b.(*ir.Index)
		return ok && slices.EqualFunc(a.Subs, b.Subs, ir.Same)
	}
	return false
}

// narrow adds what it takes for two lists of subscripts to be equal, and reports whether they can be.
func (d distance) narrow(stored, read []ir.Expr, indexes []*ir.Var) bool {
	for dim, sub := range stored {
		if ir.IsArray(sub) || ir.IsArray(read[dim]) {
			continue
		}
		subscript := linearOf(sub)
		gap := linearOf(read[dim]).minus(subscript)
		varying := subscript.termsWith(indexes)
		switch {
		case !gap.isNumber() || len(varying) > 1:
		case len(varying) == 0 && gap.number != 0:
			return false
		case len(varying) == 0:
		case slices.Contains(indexes, indexOf(varying[0].value)):
			if gap.number%varying[0].factor != 0 {
				return false
			}
			d[indexOf(varying[0].value)] = gap.number / varying[0].factor
		case gap.number == 0:
			if index := steppedIndex(varying[0].value, indexes); index != nil {
				d[index] = 0
			}
		}
	}
	return true
}

// indexOf returns the variable that e is, in whatever kind.
func indexOf(e ir.Expr) *ir.Var {
	if convert, ok := e.(*ir.Convert); ok {
		e = convert.X
	}
	return ir.VarOf(e)
}

// steppedIndex returns the index of a product that [linear.scaled] has made with a step, which is never 0.
func steppedIndex(e ir.Expr, indexes []*ir.Var) *ir.Var {
	product, ok := e.(*ir.Binary)
	if !ok || product.Op != ir.Mul || product.Span.Source != nil || ir.MentionsAny(product.X, indexes) {
		return nil
	}
	position := linearOf(product.Y).termsWith(indexes)
	if len(position) == 1 && slices.Contains(indexes, indexOf(position[0].value)) {
		return indexOf(position[0].value)
	}
	return nil
}

// reads lists the variables whose values some code uses.
type reads struct {
	paths []path
	// calls is set if a routine may read others.
	calls bool
	// assigned are the scalars that the code sets.
	assigned []*ir.Var
}

func readsOf(code []ir.Stmt, values ...ir.Expr) *reads {
	r := &reads{assigned: ir.AssignedVars(code)}
	ir.Walk(code, func(s ir.Stmt) bool {
		if assignment, ok := s.(*ir.Assign); ok {
			r.addSubscripts(pathOf(assignment.Target))
			r.add(assignment.Value)
		} else {
			ir.Exprs(s, r.add)
		}
		return true
	})
	for _, e := range values {
		r.add(e)
	}
	return r
}

func (r *reads) add(e ir.Expr) {
	if p := pathOf(e); p.root != nil {
		r.paths = append(r.paths, p)
		r.addSubscripts(p)
		return
	}
	call, isCall := e.(*ir.Call)
	r.calls = r.calls || isCall || ir.Is[*ir.OpaqueExpr](e)
	for i, operand := range operandsOf(e) {
		p := pathOf(operand)
		switch {
		case p.root != nil && i == 0 && ir.IsInquiry(e):
			r.addSubscripts(p)
		case p.root != nil && i > 0 && isCall && !takesScalar(call, i-1):
			p.reachesOn = true
			r.paths = append(r.paths, p)
			r.addSubscripts(p)
		default:
			r.add(operand)
		}
	}
}

func takesScalar(call *ir.Call, i int) bool {
	return call.Interface != nil && call.Interface.Params[i] != nil && call.Interface.Params[i].Type.Kind != ir.Array
}

func (r *reads) addSubscripts(p path) {
	if substring, ok := p.whole.(*ir.Substring); ok {
		for _, bound := range operandsOf(substring)[1:] {
			r.add(bound)
		}
	}
	for _, step := range p.steps {
		if element, ok := step.(*ir.Index); ok {
			for _, sub := range element.Subs {
				r.add(sub)
			}
		}
	}
}

// distancesFrom returns one distance for each read that may meet a store.
func (r *reads) distancesFrom(store ir.Expr, axes []*axis) []distance {
	return r.distancesOver(store, indexesOf(axes))
}

func (r *reads) distancesOver(store ir.Expr, indexes []*ir.Var) (found []distance) {
	target := pathOf(store)
	if r.calls && target.isVisible() {
		found = append(found, nil)
	}
	varying := slices.Concat(indexes, r.assigned)
	for _, p := range r.paths {
		if d, meet := distanceOf(target, p, varying); meet {
			found = append(found, d)
		}
	}
	return found
}

// touches reports whether any of the reads may meet any of some stores.
// Any variable in a subscript may be the index of a FORALL, and so have another value in the read.
func (r *reads) touches(stores []ir.Expr) bool {
	return slices.ContainsFunc(stores, func(store ir.Expr) bool {
		var indexes []*ir.Var
		ir.Vars([]ir.Stmt{&ir.Eval{X: store}}, func(v *ir.Var) { indexes = append(indexes, v) })
		return len(r.distancesOver(store, indexes)) > 0
	})
}

// isZero reports whether the two ends are in one iteration of the loops.
func (d distance) isZero(axes []*axis) bool {
	return !slices.ContainsFunc(axes, func(a *axis) bool {
		steps, known := d[a.index]
		return !known || steps != 0
	})
}

// reversals returns the loops that must run backwards for every element to be read before it is stored, if any will do.
func reversals(distances []distance, axes []*axis) (backwards []*axis, ok bool) {
	for _, a := range slices.Backward(axes) {
		var open []distance
		var ahead, behind bool
		for _, d := range distances {
			steps, known := d[a.index]
			if !known {
				return nil, false
			}
			if ahead, behind = ahead || steps > 0, behind || steps < 0; steps == 0 {
				open = append(open, d)
			}
		}
		if ahead && behind {
			return nil, false
		}
		if distances = open; behind {
			backwards = append(backwards, a)
		}
	}
	return backwards, true
}
