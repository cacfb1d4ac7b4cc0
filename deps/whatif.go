package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file shows a loop as it would be after an edit, so that a report can tell whether the edit is worth advising.
// The answers are no proofs about the code as it is, and no decision may rest on them.
//
//	DO I = 2, N                         DO I = 2, N
//	   PRINT *, A(I)           =>          A(I) = A(I-1)        to move the PRINT would be of no use
//	   A(I) = A(I-1)

// effectless holds the view of [Site.WithoutEffects], which all the loops of a file share.
type effectless struct {
	view *skipped
	// terms counts those that were built in it.
	terms int
}

// effectlessTerms bounds the work on one file in that view.
const effectlessTerms = 2_000_000

// WithoutEffects returns the site as it would be if the loop and its callees did no input or output, never stopped
// or left early, and made no call that cannot be followed. It returns nil once the file's budget for that is spent.
func (s *Site) WithoutEffects() *Site {
	r := s.scope.r
	shared := &r.effectless
	if shared.terms > effectlessTerms {
		return nil
	}
	if shared.view == nil {
		shared.view = &skipped{asserts: true, routines: map[viewedCallee]*routineFacts{}}
	}
	start, foreign := r.Terms(), r.foreignSteps
	site := s.seenThrough(func(r *routineFacts) { r.skipped = shared.view })
	site.Analyze()
	shared.terms += r.Terms() - start
	r.foreignSteps = foreign // that budget is for the verdicts
	return site
}

func (r *routineFacts) overlooksEffects() bool {
	return r.skipped != nil && r.skipped == r.effectless.view
}

// callHarmless steps over a call as if it touched nothing, but for the scalars in which a library returns results.
func (w *walker) callHarmless(call *ir.Call) sym.Poly {
	name := syntax.CalleeName(call)
	isLibrary := name != nil && len(w.DefinitionsOf(name)) == 0
	for i, arg := range call.Args {
		x := referent(call, arg)
		isResult := x != nil && (x != arg || call.ByReference && w.MayDefineArg(call, i))
		if isLibrary && isResult && isScalarVar(x) && syntax.HasStorage(ir.VarOf(x)) {
			w.store(w.locate(x), w.fresh(x.Type()), x)
		} else if x == nil {
			w.read(arg)
		}
	}
	return w.fresh(call.T)
}

// Gaps returns the calls, this one and those below it, that have no summary, each with the reason.
func (p *Program) Gaps(call *ir.Call) map[*ir.Call]Gap {
	gaps := map[*ir.Call]Gap{}
	for _, next := range p.callsFrom(call) {
		if gap, found := p.gapAt(next); found {
			gaps[next] = gap
		}
	}
	return gaps
}

// mended holds the bases that supposed edits have dealt with.
type mended struct {
	// freed ones carry nothing between iterations any more, and moved ones have storage of their own.
	freed, moved []*sym.Atom
}

// Mended returns the site as it would be if edits had removed some dependences, and all others of their kind on the
// same variables.
func (s *Site) Mended(dependences []*Dependence) *Site {
	site := *s
	site.analysis = nil
	site.mended = mended{slices.Clip(s.mended.freed), slices.Clip(s.mended.moved)}
	for _, d := range dependences {
		writer := d.source
		if !writer.write {
			writer = d.sink
		}
		if d.source.base() == d.sink.base() {
			site.mended.freed = append(site.mended.freed, writer.base())
		} else {
			site.mended.moved = append(site.mended.moved, writer.base())
		}
	}
	return &site
}

// filter leaves out the stores into what has been freed.
func (m mended) filter(accesses []*access) []*access {
	if len(m.freed) == 0 {
		return accesses
	}
	return where(accesses, func(a *access) bool { return !a.write || !slices.Contains(m.freed, a.base()) })
}

func (m mended) keepsApart(a, b []*access) bool {
	return slices.Contains(m.moved, a[0].base()) || slices.Contains(m.moved, b[0].base())
}

// Usage is what all of a loop's accesses to one variable have in common. It decides which edit would help.
type Usage struct {
	// Proved is a dependence of a read on a store that holds whatever the data, or nil.
	Proved *Dependence
	// StoresMeet is set if two iterations may store into one place.
	StoresMeet bool
	// NeverSet is set if each store is an update, whose statement reads the same place. OnlyUpdated is set if there
	// are no other reads either.
	NeverSet, OnlyUpdated bool
	// AlwaysRead is set if every iteration reads the variable before it sets it.
	AlwaysRead bool
}

// usageSteps bounds the linear systems that one [Usage] may cost.
const usageSteps = 500

// Usage returns that of the dependence's variable.
func (d *Dependence) Usage() Usage {
	if d.usage == nil {
		d.usage = &Usage{StoresMeet: true}
		if d.p != nil && !d.Aliased {
			attempt(func() { d.p.findUsage(d.p.groupOf(d.source), d.usage) })
		}
	}
	return *d.usage
}

func (p *prover) findUsage(group []*access, usage *Usage) {
	if len(group) == 0 { // it is a matrix of row pointers
		return
	}
	defer func(deadline int) { p.deadline = deadline }(p.deadline)
	p.deadline = p.table.Steps + usageSteps
	usage.AlwaysRead = !group[0].write && group[0].guard == sym.True
	isNoUpdate := func(a *access) bool { return !p.isUpdate(a, group) }
	usage.NeverSet = !slices.ContainsFunc(where(group, (*access).isWrite), isNoUpdate)
	usage.OnlyUpdated = usage.NeverSet && !slices.ContainsFunc(group, isNoUpdate)
	usage.StoresMeet = false
	for range p.carried(where(group, (*access).isWrite)) {
		usage.StoresMeet = true
		break
	}
	for d := range p.carried(group) {
		if d.sink.write || p.table.Steps > p.deadline {
			return
		}
		if d.source.isExact() && d.sink.size > 0 && p.isProven(d) {
			usage.Proved = d
			return
		}
	}
}

// isUpdate reports whether the statement of an access both reads and writes its place.
func (p *prover) isUpdate(a *access, group []*access) bool {
	stmtOf := func(a *access) ir.Stmt {
		for a.inCallee != nil {
			a = a.inCallee
		}
		return a.stmt
	}
	return a.size > 0 && slices.ContainsFunc(group, func(b *access) bool {
		isOfSameStmt := b.call == a.call && stmtOf(b) == stmtOf(a)
		return isOfSameStmt && b.write != a.write && p.placeOf(b.location) == p.placeOf(a.location)
	})
}
