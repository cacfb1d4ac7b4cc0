package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Counter is an integer or a pointer with no closed form, whose step in any iteration can be computed beforehand.
//
//	DO I = 1, N
//	   DO J = 1, LEN(I)       =>       the step of K is MAX(LEN(I), 0)
//	      K = K + 1
type Counter struct {
	Var *ir.Var
	// Step is in terms of the loop's index. That of a pointer counts elements.
	Step ir.Expr
}

// Counters returns the scalars that the loop carries, if all of them are counters and it has loops inside it.
func (l *Loop) Counters() (counters []Counter) {
	l.ask(func(p *prover) {
		if len(l.Obstacles) > 0 || !p.hasWorkForChecks() || !p.stepsByOne() {
			return
		}
		var found []Counter
		for _, d := range l.Carried {
			if d.Aliased || !isScalarAccess(d.source) {
				continue
			}
			counter := Counter{d.Var, p.stepOfCounter(objectAt(d.source.base()))}
			if counter.Step == nil || !l.IsNamedOnly(d.Var) {
				return
			}
			found = append(found, counter)
		}
		counters = found
	})
	return counters
}

func (p *prover) stepOfCounter(o *object) ir.Expr {
	step := find(p.summary.steps, o)
	if step == nil {
		return nil
	}
	value, t := p.known.Poly(step.value), o.ValueType()
	if t.Kind == ir.Pointer {
		elements, whole := value.DivExact(max(t.Elem.Size, 1))
		if !whole || t.Elem.Size == 0 {
			return nil
		}
		value = elements
	}
	index := p.site.stmt.(*ir.Loop).Index
	names, byIndex := p.namesInside(index, 0)
	written := names.writeOffset(byIndex.Poly(value))
	isChanged := func(b binding) bool { return b.object != p.summary.index && ir.MentionsAny(written, b.object.Vars) }
	if written == nil || slices.ContainsFunc(p.summary.start, isChanged) {
		return nil
	}
	return written
}
