package counted

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file finds out, for the report, why a loop has no counted form.

// Flaw is what keeps a loop from counting.
type Flaw uint8

const (
	// NoTest loops end by jumps alone, and NoCounter ones by a test of something that does not step.
	NoTest Flaw = iota
	NoCounter
	// Entered loops are jumped into, or lie too deep.
	Entered
	// MayWrap loops have a counter that could miss its bound.
	MayWrap
	// Changes is said of a loop that may store into its bound or its step, or a second time into its index.
	Changes
)

// Diagnosis says why a loop has no counted form.
type Diagnosis struct {
	Flaw Flaw
	// Test is the loop's test, and Index its counter, if it has them.
	Test  ir.Expr
	Index *ir.Var
	// Changed is what may change, and By the store that may do it, if that is known.
	Changed ir.Expr
	By      deps.Reference
}

// Diagnose is for a loop whose [Recognizer.FormOf] is nil.
func (r *Recognizer) Diagnose(loop ir.Stmt) (d Diagnosis) {
	c := r.loops[loop]
	if !r.isRecognizable(c) {
		return Diagnosis{Flaw: Entered}
	}
	var readings []whileForm
	switch s := ir.Copy([]ir.Stmt{build.WithBodies(loop, r.withCountedLoops)})[0].(type) {
	case *ir.Cycle:
		readings = asWhile(s, c.following)
	case *ir.While:
		readings = []whileForm{{While: s}}
	}
	for _, reading := range readings {
		for _, w := range reading.shapes() {
			if next := r.diagnoseShape(c, w); next.Flaw > d.Flaw {
				d = next
			}
		}
	}
	return d
}

func (r *Recognizer) diagnoseShape(c *input, w whileForm) (d Diagnosis) {
	if _, isFixed := ir.Literal(w.Cond); w.Cond == nil || isFixed {
		return d
	}
	d = Diagnosis{Flaw: NoCounter, Test: w.Cond}
	for _, mirrored := range []bool{false, true} {
		k, ok := findCounter(w, mirrored)
		if !ok {
			continue
		}
		d.Index = k.index
		d.Flaw = MayWrap
		if form := k.form(); form != nil {
			d.Flaw = Changes
			d.Changed, d.By = r.findChange(c, k, form)
			return d
		}
	}
	return d
}

// findChange returns the first of the index, the step and the bound that the body may change.
func (r *Recognizer) findChange(c *input, k *counter, form *Form) (changed ir.Expr, by deps.Reference) {
	probe := k.probe(form)
	facts := r.scope.Site(c.stmt).Replace(append(slices.Clone(form.Before), probe)).Site(probe).Survey()
	bound := cmp.Or(k.called, k.bound)
	for _, e := range []ir.Expr{ir.NewRef(k.index), k.step, bound} {
		if store, found := facts.Changer(e); found {
			return e, store
		}
	}
	return bound, by
}
