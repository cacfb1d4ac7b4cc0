package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// tracks reports whether the walk follows an object's value from statement to statement.
func (r *routine) tracks(o *object) bool { return o.isScalar() }

// isConstant reports whether nothing in the program can change a static object.
func (r *routine) isConstant(o *object) bool {
	return o.class() == ir.Static && !o.reachable && !r.callSites().isTouched(o)
}

// hasAliases reports whether a write to o by name may change another object.
func (r *routine) hasAliases(o *object) bool {
	switch o.class() {
	case ir.Indirect:
		return true
	case ir.Reference, ir.Global:
		return r.argumentsMayAlias() || o.reachable && o.class() == ir.Reference || r.callSites().overlaps(r.code)
	}
	return false
}

// mayAlias reports whether two locations may lie in the same object. A location
// with no base is anywhere that an unknown routine or pointer can reach.
func (r *routine) mayAlias(a, b location) bool {
	x, y := a.base(), b.base()
	if x == y {
		return true
	}
	p, q := objectAt(x), objectAt(y)
	if p != nil && q != nil {
		return r.objectsMayAlias(p, q)
	}
	if p != nil {
		x, y, q = y, x, p
	}
	switch {
	case q == r.world:
		return x == nil
	case q == r.constants:
		return false
	case x == nil && q != nil:
		return q.reachable || q.outlivesCalls() && !r.isConstant(q) || q.class() == ir.Reference && r.hasAliases(q)
	case x == nil || y == nil:
		return true
	case q != nil && !q.reachable && q.class() != ir.Global && q.class() != ir.Indirect:
		return false
	}
	return (r.assumeAliasing || r.file.AnyTypeAliases || typesMayAlias(a, b)) && r.rootsMayMeet(x, y)
}

func (r *routine) objectsMayAlias(p, q *object) bool {
	if p == r.world || q == r.world || p == r.constants || q == r.constants {
		return false
	}
	if q.class() == ir.Indirect || q.class() == ir.Reference && p.class() != ir.Indirect {
		p, q = q, p
	}
	switch p.class() {
	case ir.Indirect:
		return q.reachable || q.class() != ir.Automatic && !r.isConstant(q)
	case ir.Reference:
		if q.class() != ir.Reference && !q.outlivesCalls() {
			return false
		}
		assumed := r.argumentsMayAlias() && q.class() != ir.Static && p.valueType().Element().Kind == q.valueType().Element().Kind
		return assumed || p.reachable && q.reachable || r.overlap(p, q)
	}
	return false
}

// overlap remembers its answers, since a member of COMMON has a name in every routine.
func (p *Program) overlap(dummy, other *object) bool {
	if len(other.vars) == 1 {
		return p.callSites().overlap(dummy, other)
	}
	overlap, asked := p.overlaps[[2]*object{dummy, other}]
	if !asked {
		overlap = p.callSites().overlap(dummy, other)
		p.overlaps[[2]*object{dummy, other}] = overlap
	}
	return overlap
}

// typesMayAlias applies C's rule that an object is accessed only through its own
// type, a character type, or a struct or union that holds it.
func typesMayAlias(a, b location) bool {
	if a.t == nil || b.t == nil || a.punned || b.punned {
		return true
	}
	s, t := a.t.Element(), b.t.Element()
	if !s.IsScalar() || !t.IsScalar() || s.Size == 1 || t.Size == 1 {
		return true
	}
	return s.Kind == t.Kind && s.Size == t.Size || s.IsFloat() && t.IsFloat() && s.Kind != t.Kind
}

// rootsMayMeet reports whether two different bases may point into one object.
func (r *routine) rootsMayMeet(x, y *sym.Atom) bool {
	roots := r.pointerRoots()
	return slices.ContainsFunc(roots.ofBase(x), func(a root) bool {
		return slices.ContainsFunc(roots.ofBase(y), func(b root) bool { return roots.mayMeet(a, b) })
	})
}
