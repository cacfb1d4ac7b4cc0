// Package counted recognizes the loops that count: C's for and while, DO WHILE, and loops made of IF and GOTO.
//
//	   I = 1                          DO I = 1, N
//	10 IF (I .GT. N) GO TO 20    =>      A(I) = 0
//	   A(I) = 0
//	   I = I + 1
//	   GO TO 10
package counted

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// Form is a loop of the input as a counted loop, with the loops inside it
// counted too where they can be.
type Form struct {
	Loop *ir.Loop
	// Index is the variable that the input counts with; the loop may have another.
	Index         *ir.Var
	Before, After []ir.Stmt
	Locals        []*ir.Var
	// Requires, if not nil, must hold for the form to be right.
	Requires ir.Expr
	// KeepsText is set if a guard can stand before the loop as written and choose it.
	KeepsText bool
	// TakesDirective is set if OpenMP accepts the loop as written.
	TakesDirective bool
	// Hoisted is set if Before copies values that the loop reads.
	Hoisted bool
}

// IsAsWritten reports whether the input's loop sets its own index, and needs nothing around it.
func (f *Form) IsAsWritten(s ir.Stmt) bool {
	return ir.Is[*ir.Loop](s) && len(f.Before)+len(f.After) == 0
}

// Statements returns what stands for the loop of the input, given code for the counted loop.
func (f *Form) Statements(code []ir.Stmt) []ir.Stmt {
	before := f.Before
	var label []ir.Stmt
	if len(before) > 0 && ir.Is[*ir.LabelDef](before[0]) {
		label = before[:1]
		before = before[1:]
	}
	body := slices.Concat(before, code, f.After)
	// A reordered nest may have no use for the input's index.
	unused := func(v *ir.Var) bool { return (v == f.Index || v == f.Loop.Index) && !ir.IsNamedIn(body, v) }
	return slices.Concat(label, build.Scoped(slices.DeleteFunc(slices.Clone(f.Locals), unused), body))
}

// saved returns a new variable that holds a value from before the loop.
func (f *Form) saved(hint string, t *ir.Type, value ir.Expr) ir.Expr {
	v := ir.NewTemporary(hint, t.Unqualified())
	f.Locals = append(f.Locals, v)
	f.Before = append(f.Before, build.Assign(v, value))
	return ir.NewRef(v)
}

// Recognizer finds the counted forms of a routine's loops.
type Recognizer struct {
	// OnlyDoLoops limits it to the loops that count as they are written.
	OnlyDoLoops bool
	// Keeps, if set, names the loops that are to stay as written inside the forms of others.
	Keeps func(loop ir.Stmt) bool

	scope *deps.Scope
	jumps map[*ir.Label]int
	loops map[ir.Stmt]*input
}

// input is a loop of the routine.
type input struct {
	stmt ir.Stmt
	// preceding and following are its neighbours in its list, if any.
	preceding, following ir.Stmt
	depth                int
	form                 *Form
	isDone               bool
}

// NewRecognizer returns the recognizer for a routine, whose scope is given too.
func NewRecognizer(routine *ir.Routine, scope *deps.Scope) *Recognizer {
	r := &Recognizer{scope: scope, jumps: ir.CountJumps(routine.Body), loops: map[ir.Stmt]*input{}}
	r.collect(routine.Body, 1)
	return r
}

func (r *Recognizer) collect(list []ir.Stmt, depth int) {
	for i, s := range list {
		inside := depth
		if ir.IsLoop(s) {
			inside++
			r.loops[s] = &input{stmt: s, depth: depth}
			if i > 0 {
				r.loops[s].preceding = list[i-1]
			}
			if i+1 < len(list) {
				r.loops[s].following = list[i+1]
			}
		}
		ir.Bodies(s, func(body []ir.Stmt) { r.collect(body, inside) })
	}
}

// FormOf returns the counted form of a loop of the routine, or nil if it has none.
func (r *Recognizer) FormOf(loop ir.Stmt) *Form {
	c := r.loops[loop]
	if c.isDone {
		return c.form
	}
	c.isDone = true
	s := build.WithBodies(loop, r.withCountedLoops)
	if doLoop, ok := s.(*ir.Loop); ok {
		c.form = formOfLoop(doLoop)
	} else if !r.OnlyDoLoops && r.isRecognizable(c) {
		c.form = r.recognize(c, ir.Copy([]ir.Stmt{s})[0])
	}
	return c.form
}

// isRecognizable reports whether a loop is shallow enough to be worth recognizing, and is entered only at its top.
func (r *Recognizer) isRecognizable(c *input) bool {
	const maxDepth = 20
	inside := []ir.Stmt{c.stmt}
	if cycle, ok := c.stmt.(*ir.Cycle); ok {
		inside = cycle.Body[1:]
	}
	return c.depth <= maxDepth && ir.IsSealed(inside, r.jumps)
}

func (r *Recognizer) withCountedLoops(list []ir.Stmt) []ir.Stmt {
	return build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if r.loops[s] == nil {
			return nil, false
		}
		isKept := r.Keeps != nil && r.Keeps(s)
		if form := r.FormOf(s); form != nil && form.Requires == nil && !isKept {
			return form.Statements([]ir.Stmt{form.Loop}), true
		}
		return []ir.Stmt{build.WithBodies(s, r.withCountedLoops)}, true
	})
}

func formOfLoop(loop *ir.Loop) *Form {
	form := &Form{Loop: loop, Index: loop.Index, KeepsText: true, TakesDirective: true}
	converted := func(e ir.Expr) bool { return ir.Is[*ir.Convert](e) && e.(*ir.Convert).Implicit }
	if loop.Index.Type.Kind == ir.Integer && slices.ContainsFunc([]ir.Expr{loop.Lo, loop.Hi, loop.Step}, converted) {
		// New code computes with the bounds, so their conversions must show.
		form.Loop = ir.Rebuild(loop)
		form.TakesDirective = false
		for _, bound := range []*ir.Expr{&form.Loop.Lo, &form.Loop.Hi, &form.Loop.Step} {
			if *bound != nil {
				*bound = ir.NewConvert(*bound, loop.Index.Type)
			}
		}
	}
	return form
}

func (r *Recognizer) recognize(c *input, s ir.Stmt) *Form {
	var readings []whileForm
	if cycle, ok := s.(*ir.Cycle); ok {
		readings = asWhile(cycle, c.following)
	} else {
		readings = []whileForm{{While: s.(*ir.While)}}
	}
	cycle, _ := c.stmt.(*ir.Cycle)
	isJumpedTo := cycle != nil && r.jumps[cycle.Head] > 1
	for _, w := range readings {
		if !isJumpedTo {
			w.preceding = c.preceding
		}
		form := r.firstFaithful(c, w.shapes())
		if form != nil && isJumpedTo {
			form.Before = slices.Insert(form.Before, 0, cycle.Body[0])
			form.KeepsText = false
		}
		if form != nil {
			return form
		}
	}
	return nil
}

func (r *Recognizer) firstFaithful(c *input, shapes []whileForm) *Form {
	for _, w := range shapes {
		for _, mirrored := range []bool{false, true} {
			counter, ok := findCounter(w, mirrored)
			if !ok {
				continue
			}
			if form := counter.form(); form != nil && r.isFaithful(c, counter, form) {
				return form
			}
		}
	}
	return nil
}

// isFaithful checks what the shape of a loop cannot show: that nothing but the
// increment changes the index, and nothing at all the bound and the step. It then
// drops the assignment of a final value that nobody uses.
func (r *Recognizer) isFaithful(c *input, k *counter, form *Form) bool {
	site := r.scope.Site(c.stmt)
	survey := func(loop *ir.Loop) *deps.Loop {
		return site.Replace(append(slices.Clone(form.Before), loop)).Site(loop).Survey()
	}
	if !survey(k.probe(form)).IsInvariant(ir.NewRef(k.index)) {
		return false
	}
	facts, bound := survey(form.Loop), cmp.Or(k.called, k.bound)
	if !facts.IsInvariant(k.step) || ir.Mentions(bound, k.index) {
		return false
	}
	if !facts.IsInvariant(bound) && !k.requireFixedBound(form, facts) {
		return false
	}
	if k.ifCallsStop != nil && !facts.OnlyComputes() {
		form.Requires = ir.Join(ir.AndThen, form.Requires, k.ifCallsStop)
	}
	// The call is made before the index is set, so it must not see that by any other way.
	if k.called != nil && (k.index.Reachable || k.index.Storage.Class != ir.Automatic) {
		return false
	}
	countsApart := form.Loop.Index != k.index && !slices.Contains(form.Locals, k.index)
	if countsApart && (site.LiveAfter(k.index) || len(form.After) > 0) {
		form.After = slices.Concat(k.finalValue, form.After)
		form.TakesDirective = false
	}
	return true
}

// probe returns the body without its increment, in a loop that counts with another variable.
func (k *counter) probe(form *Form) *ir.Loop {
	probe := build.WithBody(form.Loop, k.withoutIncrement())
	probe.Index = ir.NewTemporary("k", ir.Int32)
	probe.Lo = ir.NewInt(0, ir.Int32)
	probe.Hi = ir.NewRef(ir.NewTemporary("n", ir.Int32))
	probe.Step = nil
	return probe
}

// requireFixedBound makes a form depend on a test that the loop does not store into its bound, as in i < *n.
// It reports whether there is such a test.
func (k *counter) requireFixedBound(form *Form, facts *deps.Loop) bool {
	if !form.KeepsText || k.index.Reachable || k.index != form.Loop.Index {
		return false
	}
	apart := facts.InvariantIf(k.bound)
	if apart == nil {
		return false
	}
	runs := ir.NewBinary(ir.Le, form.Loop.Lo, form.Loop.Hi)
	if k.down {
		runs = ir.NewBinary(ir.Ge, form.Loop.Lo, form.Loop.Hi)
	}
	form.Requires = ir.Join(ir.AndThen, form.Requires, runs, apart)
	form.TakesDirective = false
	return true
}
