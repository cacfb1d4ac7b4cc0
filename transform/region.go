package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/fuse"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file puts neighbouring threaded loops into one parallel region, so that they start a team once.
//
//	PARALLEL DO I = 1, N              C = 2*H
//	C = 2*H                    =>     PARALLEL
//	PARALLEL DO I = 1, M                 DO I = 1, N
//	                                     DO I = 1, M

// member is a loop that needs only a directive and a guard.
type member struct {
	*candidate
	directive *ir.OpenMP
	size      []ir.Expr
	// safety are the tests of the loop's range and of its arrays. They hold whether or not the size tests do.
	safety []ir.Expr
	// rangeIfSmall are the tests of its range that the size tests make unnecessary.
	rangeIfSmall []ir.Expr
	// alone is the outcome for the loop by itself.
	alone outcome
}

// asMember returns what a region needs to know of a loop given a version, or nil if it can join none.
func (p *planner) asMember(c *candidate, v *version.Version, size []ir.Expr) *member {
	form := c.counted
	if !p.enabled(version.Region) || v.Directive == nil || !v.Has(version.Threads) {
		return nil
	}
	if !form.TakesDirective || !form.KeepsText || form.Requires != nil || p.closesLoopAround(c.stmt.At().Span) {
		return nil
	}
	needsOwnGuard := v.Trips > 0 || v.Presumed != nil || len(v.Tests) > 0 || len(v.Inspectors) > 0 || len(v.Prelude) > 0
	if needsOwnGuard || p.vectorTier(c, v) != nil {
		return nil
	}
	if slices.ContainsFunc(v.Directive.Clauses, func(clause ir.Clause) bool { return clause.Name == "lastprivate" }) {
		return nil
	}

	m := &member{candidate: c, directive: p.directiveOn(v.Directive, c, nil).(*ir.OpenMP), size: size}
	withSize := c.nest.WithinRange(v, slices.Clone(size))
	m.safety = slices.Concat(withSize[:len(withSize)-len(size)], c.premises.apart)
	m.rangeIfSmall = c.nest.WithinRange(v, nil)
	if mayMiscount(c) {
		m.rangeIfSmall = append(m.rangeIfSmall, c.nest.AtLeast(1))
	}
	if mayMiscount(c) && len(size) == 0 {
		m.safety = append(m.safety, c.nest.AtLeast(1))
	}
	if slices.ContainsFunc(m.safety, ir.MayFault) {
		return nil // the test may be valid only once the loops before have run
	}
	return m
}

// closesLoopAround reports whether the last statement of some text is also that of a loop around it.
func (p *planner) closesLoopAround(text ir.Span) bool {
	return slices.ContainsFunc(p.all, func(c *candidate) bool {
		around := c.stmt.At().Span
		return around.End == text.End && around.Start < text.Start
	})
}

// isVector reports whether the loop's threads run it in vector lanes too.
func (m *member) isVector() bool { return m.directive.Construct != "parallel for" }

// leavesAlone reports whether a test gives the same answer before the loop as after it.
func (m *member) leavesAlone(test ir.Expr) bool {
	return !ir.Mentions(test, m.counted.Index) && m.nest.Facts.IsInvariant(test)
}

// needsSharedIndex reports whether a loop uses the shared value of an index of other's. Fortran makes every index
// private to the whole region.
func (m *member) needsSharedIndex(other *member) (needs bool) {
	ir.Vars([]ir.Stmt{m.stmt}, func(v *ir.Var) {
		needs = needs || ir.IsIndexIn([]ir.Stmt{other.stmt}, v) && !m.owns(v)
	})
	return needs
}

// owns reports whether a variable brings no value into the loop, and takes none out.
func (m *member) owns(v *ir.Var) bool {
	return v == m.counted.Index || slices.ContainsFunc(m.nest.Facts.Private, func(p deps.Private) bool {
		return p.Var == v && !p.CopyIn && p.Last == deps.Unused
	})
}

// maxMembers bounds a region, since each of its loops is analysed with every other.
const maxMembers = 12

// region is a run of neighbouring loops that can share a team.
type region struct {
	*planner
	members []*member
	// parts are the loops and the statements between them. Those that do something go before the team starts.
	parts []fuse.Part
	// size lists alternatives, each a list of tests. The team pays if any one holds.
	size [][]ir.Expr
}

// add takes the outcome for a loop that could be a member, given the statements before it in its list. It returns the
// edits for the earlier members if the loop cannot join them.
func (r *region) add(next outcome, before []ir.Stmt) (o outcome) {
	m := next.member
	m.alone = next
	part := fuse.Part{Stmt: m.stmt, Loop: m.nest.Loop, Facts: m.nest.Facts}
	if len(before) > 0 && ir.Is[*ir.LabelDef](before[len(before)-1]) {
		o = r.close() // its label would be inside the region
		o.add(next)
		return o
	}
	if len(r.members) > 0 {
		parts := slices.Clone(r.parts)
		for _, s := range before[slices.Index(before, parts[len(parts)-1].Stmt)+1:] {
			parts = append(parts, fuse.Part{Stmt: s})
		}
		parts = append(parts, part)
		if size, ok := r.sizeWith(m); ok && r.isOneRun(parts) && r.admits(m) {
			r.members = append(r.members, m)
			r.parts, r.size = parts, size
			return o
		}
		o = r.close()
	}
	r.members = []*member{m}
	r.parts, r.size = []fuse.Part{part}, [][]ir.Expr{m.size}
	return o
}

// isOneRun reports whether some parts can be replaced together, with all but the loops moved to the front.
func (r *region) isOneRun(parts []fuse.Part) bool {
	_, moved, ok := fuse.Prelude(r.program, parts)
	return ok && r.isOneText(statementsOf(parts)) && (len(moved) == 0 || !r.hasConditionals())
}

func statementsOf(parts []fuse.Part) (list []ir.Stmt) {
	for _, part := range parts {
		list = append(list, part.Stmt)
	}
	return list
}

// admits reports whether a loop may run in the same team as the members, and have its tests made before them.
func (r *region) admits(m *member) bool {
	if len(r.members) == maxMembers || m.needsSharedIndex(m) {
		return false
	}
	for _, earlier := range r.members {
		if earlier.needsSharedIndex(m) || m.needsSharedIndex(earlier) || earlier.needsSharedIndex(earlier) {
			return false
		}
		for _, test := range slices.Concat(m.safety, m.rangeIfSmall, m.size) {
			if !earlier.leavesAlone(test) {
				return false
			}
		}
	}
	return true
}

// sizeWith returns the region's size tests once it has another loop. The loop with the most work pays for the team.
func (r *region) sizeWith(m *member) (size [][]ir.Expr, ok bool) {
	hasVectors := m.isVector() || slices.ContainsFunc(r.members, (*member).isVector)
	size = slices.Clone(r.size)
	for i, alternative := range size {
		if common, ok := commonSize(alternative, m.size, hasVectors); ok {
			size[i] = common
			return size, !hasVectors || len(size) == 1
		}
	}
	// A vector loop must be long enough itself, whatever the others are.
	return append(size, m.size), !hasVectors && !slices.ContainsFunc(m.size, ir.MayFault)
}

// vectorFloor is a number of trips that leaves none of a team's threads idle, which a vector loop requires.
const vectorFloor = 512

// commonSize returns the weaker of two lists of size tests, if they put floors under the same values.
func commonSize(a, b []ir.Expr, hasVectors bool) (common []ir.Expr, ok bool) {
	if len(a) != len(b) {
		return nil, false
	}
	for i := range a {
		weaker, stronger := a[i], b[i]
		if !pass.Implies(stronger, weaker) {
			weaker, stronger = stronger, weaker
		}
		if !pass.Implies(stronger, weaker) {
			return nil, false
		}
		if hasVectors && !ir.Same(weaker, stronger) && floorOf(weaker) < vectorFloor {
			if floorOf(stronger) > 2*floorOf(weaker) {
				return nil, false
			}
			weaker = stronger
		}
		common = append(common, weaker)
	}
	return common, true
}

func floorOf(test ir.Expr) int64 {
	floor, _ := ir.Literal(test.(*ir.Binary).Y)
	return floor
}

// close returns the edits for the loops added so far, and empties the region.
func (r *region) close() (o outcome) {
	for _, m := range r.members {
		o.add(m.alone)
	}
	members := r.members
	if len(members) >= 2 {
		if edit, guard, ok := r.edit(); ok {
			r.dump(version.Region, edit.New)
			o.edits = []ir.Edit{edit}
			o.commits = append(o.commits, func() { reportShared(members, guard) })
		}
	}
	r.members = nil
	return o
}

func reportShared(members []*member, guard ir.Expr) {
	for _, m := range members {
		m.report.Guard = guard
		m.report.Actions = ir.AppendNew(m.report.Actions, version.Region)
	}
}

// edit returns the whole region behind its guard, which may be nil, unless that cannot be written.
func (r *region) edit() (edit ir.Edit, guard ir.Expr, ok bool) {
	run, first := statementsOf(r.parts), r.members[0]
	old := &ir.Block{Node: ir.Node{Span: spanOf(run)}, Body: run}
	text, team := &ir.Verbatim{Stmt: old}, &ir.OpenMP{Construct: "parallel"}
	edit = ir.Edit{Old: old, New: []ir.Stmt{team}, Assumes: r.assumptions()}
	prelude, moved, _ := fuse.Prelude(r.program, r.parts)
	tests, directives := r.tests(), r.worksharing()

	if len(prelude) == 0 && r.needsOneCopy(tests) && !r.overflowsUnoptimized(run...) {
		guard = ir.Join(ir.AndThen, tests...)
		team.Clauses = ifClause(guard)
		// The directives go into the text as it stands.
		for i, m := range r.members {
			directives[i].Body = []ir.Stmt{&ir.Verbatim{Stmt: m.stmt, Edits: r.vectorEdits(m.candidate)}}
			text.Edits = append(text.Edits, ir.Edit{Old: m.stmt, New: []ir.Stmt{directives[i]}})
		}
		team.Body = []ir.Stmt{text}
		return edit, guard, true
	}

	whole := &version.Version{Body: edit.New, Tests: tests}
	for i, m := range r.members {
		directives[i].Body = r.withVectors(ir.Copy([]ir.Stmt{m.stmt}), m.candidate)
		team.Body = append(team.Body, directives[i])
		whole.Presumed = ir.Join(ir.AndThen, whole.Presumed, kindTests(m.nest, &version.Version{Tests: m.safety}))
	}
	r.requireOptimization(whole)
	for _, s := range moved {
		text.Edits = append(text.Edits, ir.Edit{Old: s})
	}
	code, guard := first.nest.Behind(whole, nil, false, []ir.Stmt{text})
	edit.New = slices.Concat(prelude, code)
	edit.Note = note(first.candidate, first.version) + ", one region for the loops that follow"
	isTestable := r.canTestOptimization() || !r.overflowsUnoptimized(run...)
	return edit, guard, isTestable && r.whyUnwritable(first.candidate, edit.New) == ""
}

// tests returns those of the region's guard, each once.
func (r *region) tests() (tests []ir.Expr) {
	isAlwaysBig := slices.ContainsFunc(r.size, func(alternative []ir.Expr) bool { return len(alternative) == 0 })
	switch {
	case len(r.size) == 1:
		tests = slices.Clone(r.size[0])
	case !isAlwaysBig:
		var either ir.Expr
		for _, alternative := range r.size {
			either = ir.Join(ir.OrElse, either, ir.Join(ir.AndThen, alternative...))
		}
		tests = []ir.Expr{either}
	}
	for _, m := range r.members {
		own := m.safety
		if len(r.size) > 1 {
			own = slices.Concat(m.rangeIfSmall, own)
		}
		tests = append(tests, notImpliedBy(tests, own)...)
	}
	return tests
}

// assumptions returns what the members take for granted, as it stands at the region's end.
func (r *region) assumptions() (assumed []ir.Assumption) {
	last := r.members[len(r.members)-1]
	for _, m := range r.members {
		for _, a := range m.premises.assumed {
			if a.Kind == ir.Unread {
				a.Names = ir.NamesOf(r.unreadAfter(last.stmt, m.premises.unread))
			}
			if len(a.Names) > 0 {
				assumed = withAssumption(assumed, a)
			}
		}
	}
	return assumed
}
