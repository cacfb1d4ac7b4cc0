// Package normalize rewrites a loop nest, however it is spelled, as the textbook nest that the scheduler takes:
// loops that step by 1, around assignments to elements whose subscripts name the loops' indexes.
//
//	DO J = 1, N                                    DO J = 1, N
//	   CALL AXPY(N-K, T, A(K+1,K), A(K+1,J))  =>      DO I = K+1, N
//	                                                     A(I,J) = A(I,J) + T*A(I,K)
//
// Each pass makes one kind of change to a [Form], and reports whether it did. They enable each other, so the driver
// runs them until none applies. A form is not meant to be written as it is: it may hold pointers in Fortran, and
// it is right only under the tests that keep its arrays apart. It is dropped unless the scheduler gains by it.
package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// Place is where a nest stands.
type Place struct {
	File    *ir.File
	Routine *ir.Routine
	Program *deps.Program
	Site    *deps.Site
	// Lent lists the members of the COMMON blocks that the routine's earlier nests may have borrowed.
	Lent []*ir.Var
	// Interposable is set if another routine may take the place of one that is exported.
	Interposable bool
}

// Form is a nest on its way to the textbook form, with what must stand around it.
type Form struct {
	Place
	Loop *ir.Loop
	// Before only reads memory, into some of Locals. It runs ahead of Tests, which must hold for Loop to be right.
	Before []ir.Stmt
	Tests  []ir.Expr
	Locals []*ir.Var
	// Inlined lists the routines whose statements Loop holds, and Borrowed the members of
	// the COMMON blocks that those declare and this routine does not.
	Inlined  []*ir.Routine
	Borrowed []*ir.Var
	// IsHopeless is set once it is clear that the nest has no textbook form.
	IsHopeless bool

	input *ir.Loop
	// next stands, in finals and in resume, for the first value of Loop's index that the new code does not run.
	next   *ir.Var
	finals []final
	// resume is the input's index at that point. If isPartial is set the input's loop has to go on from there.
	resume    ir.Expr
	isPartial bool
	// stores put back what Before has read.
	stores []*ir.Assign

	// These describe the present Loop, and are made on first use.
	facts *deps.Loop
	site  *deps.Site
	trace *deps.Trace
	nest  *deps.Nest
}

// final is the value of a variable that Loop no longer assigns: at the start of iteration next, which is nil if
// no iteration reads it, and at the end of the iteration before.
type final struct {
	v              *ir.Var
	atStart, atEnd ir.Expr
	isLive         bool
}

// New returns the form of a loop as it is, given its facts.
func New(at Place, facts *deps.Loop) *Form {
	loop := facts.Stmt
	next := ir.NewTemporary("next", loop.Index.Type.Unqualified())
	return &Form{Place: at, Loop: loop, input: loop, next: next, resume: ir.NewRef(next), facts: facts, site: at.Site}
}

// IsChanged reports whether any pass has applied.
func (f *Form) IsChanged() bool { return f.Loop != f.input }

// Code returns the statements that stand in for the input's loop, for analysis.
func (f *Form) Code() []ir.Stmt {
	inside := []ir.Stmt{f.Loop}
	for _, store := range f.stores {
		inside = append(inside, store)
	}
	return build.Scoped(f.Locals, slices.Concat(f.Before, build.When(ir.Join(ir.AndThen, f.Tests...), inside)))
}

// Finish returns what follows new code for Loop, which has run at least once. If keepsLast is set that code has
// left out the last iteration. resume is the index from which the input's loop must go on, or nil if it need not.
func (f *Form) Finish(keepsLast bool) (after []ir.Stmt, resume ir.Expr) {
	next := f.Loop.Hi
	if !keepsLast {
		next = build.Advanced(f.Loop, next, 1)
	}
	for _, final := range f.finals {
		value := final.atStart
		if !keepsLast && (final.isLive || f.isPartial && value != nil) {
			value = final.atEnd
		} else if !keepsLast {
			value = nil
		}
		if value != nil && ir.VarOf(value) != final.v {
			after = append(after, build.Assign(final.v, substituted(value, f.next, next)))
		}
	}
	changed := ir.AssignedVars(append([]ir.Stmt{f.Loop}, after...))
	for _, store := range f.stores {
		if ir.MentionsAny(store.Value, changed) {
			after = append(after, store)
		}
	}
	if keepsLast || f.isPartial {
		resume = substituted(f.resume, f.next, next)
	}
	return after, resume
}

// setLoop replaces the nest, and returns true for a pass to return.
func (f *Form) setLoop(loop *ir.Loop) bool {
	f.Loop = loop
	f.facts, f.site, f.trace, f.nest = nil, nil, nil, nil
	return true
}

// setBody replaces the body of the outermost loop, and reports whether it is another.
func (f *Form) setBody(body []ir.Stmt) bool {
	if slices.Equal(body, f.Loop.Body) {
		return false
	}
	loop := ir.Rebuild(f.Loop)
	loop.Body = bottomUp(body, withoutUnusedLocals)
	return f.setLoop(loop)
}

func withoutUnusedLocals(s ir.Stmt) []ir.Stmt {
	block, ok := s.(*ir.Block)
	if !ok {
		return []ir.Stmt{s}
	}
	isDeclaration := func(inner ir.Stmt) bool { return ir.Is[*ir.Declare](inner) || ir.Is[*ir.Declaration](inner) }
	declares := ir.ContainsStmt(block.Body, isDeclaration)
	isUnused := func(v *ir.Var) bool { return !declares && ir.CountUses(block.Body, v) == 0 }
	used := slices.DeleteFunc(slices.Clone(block.Locals), isUnused)
	switch {
	case len(used) == 0 && !declares && len(ir.CountJumps(block.Body)) == 0:
		return block.Body
	case len(used) == len(block.Locals):
		return []ir.Stmt{s}
	}
	pruned := ir.Rebuild(block)
	pruned.Locals = used
	return []ir.Stmt{pruned}
}

// isLiveAfter reports whether the value that the nest leaves in a scalar may be used.
// Any routine may come to read one in COMMON.
func (f *Form) isLiveAfter(v *ir.Var) bool {
	return !slices.Contains(ir.LocalsOf(f.Loop.Body), v) && (v.Storage.Class == ir.Global || f.Here().LiveAfter(v))
}

func (f *Form) require(test ir.Expr) {
	if test != nil && !slices.ContainsFunc(f.Tests, func(other ir.Expr) bool { return ir.Same(test, other) }) {
		f.Tests = append(f.Tests, test)
	}
}

// Here returns the site of the present Loop.
func (f *Form) Here() *deps.Site {
	if f.site == nil {
		f.site = f.Site.Replace(f.Code()).Site(f.Loop)
	}
	return f.site
}

func (f *Form) survey() *deps.Loop {
	if f.facts == nil {
		f.facts = f.Here().Survey()
	}
	return f.facts
}

// traced returns the values at the statements of the present Loop, or nil. What was required of it before is forgotten.
func (f *Form) traced() *deps.Trace {
	if f.trace == nil && !f.IsHopeless {
		f.trace = f.survey().Trace()
		f.IsHopeless = f.trace == nil
	}
	if f.trace != nil && f.nest == nil {
		f.trace.ForgetTest()
	}
	return f.trace
}

// Nest returns the description of the present Loop, or says why there is none.
func (f *Form) Nest() (nest *deps.Nest, whyNot string) {
	if f.nest != nil {
		return f.nest, ""
	}
	if f.traced() == nil {
		return nil, "it has a jump or a statement that cannot move"
	}
	f.nest, whyNot = f.trace.Nest()
	return f.nest, whyNot
}

// scalars lists the variables of the given kinds that assignments in the nest set.
func (f *Form) scalars(kinds ...ir.Kind) (vars []*ir.Var) {
	ir.Walk(f.Loop.Body, func(s ir.Stmt) bool {
		if v, _ := ir.ScalarAssignment(s); v != nil && slices.Contains(kinds, v.Type.Kind) {
			vars = ir.AppendNew(vars, v)
		}
		return true
	})
	return vars
}

// isPlain reports whether a scalar is reached by its name alone, so that its assignments can go once its uses have.
func (f *Form) isPlain(v *ir.Var) bool {
	if v.Type.Volatile || v.Optional || v.Reachable && !f.survey().IsOutOfReach(v) {
		return false
	}
	if v.Storage.Class == ir.Automatic && len(v.Storage.Vars) == 1 {
		if v.Temporary || f.File.Language != ir.C {
			return true
		}
		return !ir.HidesName(f.input.Body, v) || !slices.Contains(ir.LocalsOf(f.input.Body), v)
	}
	isFortranOwn := f.File.Language == ir.Fortran && (v.Storage.Class == ir.Global || v.Storage.Class == ir.Static)
	return isFortranOwn && f.survey().IsNamedOnly(v) && f.hasNoDummyArrays()
}

// hasNoDummyArrays reports whether no caller can have passed a variable in COMMON to the nest.
func (f *Form) hasNoDummyArrays() bool {
	return !ir.ContainsExpr(f.Loop.Body, func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Storage != nil && v.Storage.Class == ir.Reference && v.Type.Kind == ir.Array &&
			v.Type.Elem.Kind == ir.Integer
	})
}
