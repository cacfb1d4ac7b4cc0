package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file puts adjacent threaded loops into one parallel region, and drops the
// barriers between them that order nothing (Tseng, "Compiler optimizations for
// eliminating barrier synchronization", 1995).

// member is a loop that needs only a directive, and tests of its size.
type member struct {
	*candidate
	directive *ir.OpenMP
	size      []ir.Expr
	// safety are the tests of the loop's range and of its arguments.
	safety []ir.Expr
	alone  outcome
}

// asMember returns what a region needs to know of a loop given a version, or nil if it can join none.
func (p *planner) asMember(c *candidate, v *version.Version, size []ir.Expr) *member {
	form := c.counted
	if !p.enabled(version.Region) || v.Directive == nil || !v.Has(version.Threads) || !form.TakesDirective || !form.KeepsText ||
		form.Requires != nil || v.Trips > 0 || v.Presumed != nil || len(v.Tests)+len(v.Inspectors)+len(v.Prelude) > 0 || p.vectorTier(c, v) != nil {
		return nil
	}
	end, sharesEnd := c.stmt.At().Span.End, false
	for other := range p.candidates {
		sharesEnd = sharesEnd || other.At().Span.End == end && other.At().Span.Start < c.stmt.At().Span.Start
	}
	if sharesEnd || slices.ContainsFunc(v.Directive.Clauses, func(clause ir.Clause) bool { return clause.Name == "lastprivate" }) {
		return nil
	}
	m := &member{candidate: c, directive: p.directiveOn(v.Directive, c, nil).(*ir.OpenMP), size: size}
	tests := c.nest.WithinRange(v, slices.Clone(size))
	m.safety = slices.Concat(tests[:len(tests)-len(size)], c.premises.apart)
	if slices.ContainsFunc(m.safety, ir.MayFault) {
		return nil
	}
	return m
}

// maxMembers bounds a region, since each of its loops is analysed with every other.
const maxMembers = 12

// region is a run of adjacent loops that can share a team.
type region struct {
	*planner
	members []*member
	size    []ir.Expr
}

// admit adds a loop that directly follows the region's last, if it can.
func (r *region) admit(m *member) bool {
	if len(r.members) == 0 {
		r.members, r.size = []*member{m}, m.size
		return true
	}
	last := r.members[len(r.members)-1].stmt.At().Span
	between := ir.Span{Source: last.Source, Start: last.End, End: m.stmt.At().Span.Start}
	// The tests of all the loops are made before the first.
	changesTest := func(earlier *member) bool {
		return slices.ContainsFunc(m.safety, func(test ir.Expr) bool { return !earlier.leavesAlone(test) })
	}
	if slices.ContainsFunc(r.members, changesTest) {
		return false
	}
	size, ok := commonSize(r.size, m.size, m.isVector() || slices.ContainsFunc(r.members, (*member).isVector))
	if !ok || len(r.members) == maxMembers || r.file.HasDirectiveIn(between) || m.needsSharedIndex(m) ||
		slices.ContainsFunc(r.members, func(other *member) bool {
			return other.needsSharedIndex(m) || m.needsSharedIndex(other) || other.needsSharedIndex(other)
		}) {
		return false
	}
	r.members, r.size = append(r.members, m), size
	return true
}

// leavesAlone reports whether a test gives the same answer before the loop as after it.
func (m *member) leavesAlone(test ir.Expr) bool {
	return !ir.Mentions(test, m.counted.Index) && m.nest.Facts.IsInvariant(test)
}

// mayShareArguments reports whether only a caller's good manners keep one loop from touching what another writes.
func (m *member) mayShareArguments(other *member, assumesNoAliasing bool) bool {
	isTrusted := assumesNoAliasing || m.nest.Program.SeesAllCallers(m.nest.Routine)
	return !isTrusted && m.nest.Facts.MayShareArguments(other.nest.Facts)
}

func (m *member) isVector() bool { return m.directive.Construct != "parallel for" }

// needsSharedIndex reports whether a loop uses the shared value of an index of
// other's. Fortran makes every index private to the whole region.
func (m *member) needsSharedIndex(other *member) (needs bool) {
	ir.Vars([]ir.Stmt{m.stmt}, func(v *ir.Var) {
		if !needs && ir.IsIndexIn([]ir.Stmt{other.stmt}, v) {
			needs = !m.owns(v)
		}
	})
	return needs
}

func (m *member) owns(v *ir.Var) bool {
	return v == m.counted.Index || slices.ContainsFunc(m.nest.Facts.Private, func(p deps.Private) bool { return p.Var == v && !p.CopyIn && p.Last == deps.Unused })
}

// commonSize returns one list of size tests for two loops, if theirs measure the
// same things. The loop with more work pays for the team; a SIMD loop needs its own test to hold.
func commonSize(a, b []ir.Expr, strict bool) ([]ir.Expr, bool) {
	if len(a) != len(b) {
		return nil, false
	}
	var common []ir.Expr
	for i := range a {
		x, okX := a[i].(*ir.Binary)
		y, okY := b[i].(*ir.Binary)
		if ir.Same(a[i], b[i]) {
			common = append(common, a[i])
			continue
		}
		if !okX || !okY || x.Op != ir.Ge || y.Op != ir.Ge || !ir.Same(x.X, y.X) {
			return nil, false
		}
		least, okX := ir.Literal(x.Y)
		most, okY := ir.Literal(y.Y)
		if least > most {
			x, y, least, most = y, x, most, least
		}
		if !okX || !okY || strict && most > 2*least {
			return nil, false
		}
		common = append(common, map[bool]ir.Expr{false: x, true: y}[strict])
	}
	return common, true
}

// close returns the edits for the loops admitted so far, and empties the region.
func (r *region) close() (o outcome) {
	members := r.members
	r.members = nil
	for _, m := range members {
		o.add(m.alone)
	}
	if len(members) < 2 {
		return o
	}
	tests, assumed := r.premisesOfAll(members)
	span, guard := members[0].stmt.At().Span, ir.Join(ir.AndThen, tests...)
	span.End = members[len(members)-1].stmt.At().Span.End
	all := &ir.Block{Node: ir.Node{Span: span}}
	text, team := &ir.Verbatim{Stmt: all}, &ir.OpenMP{Construct: "parallel"}
	for i, directive := range r.worksharing(members) {
		m := members[i]
		all.Body = append(all.Body, m.stmt)
		if guard == nil {
			directive.Body = []ir.Stmt{&ir.Verbatim{Stmt: m.stmt, Edits: r.vectorEdits(m.candidate)}}
			text.Edits, team.Body = append(text.Edits, ir.Edit{Old: m.stmt, New: []ir.Stmt{directive}}), []ir.Stmt{text}
		} else {
			directive.Body = r.withVectors(ir.Copy([]ir.Stmt{m.stmt}), m.candidate)
			team.Body = append(team.Body, directive)
		}
	}
	edit := ir.Edit{Old: all, New: []ir.Stmt{team}, Assumes: assumed}
	if guard != nil {
		whole := &version.Version{Body: edit.New, Tests: tests}
		for _, m := range members {
			whole.Presumed = ir.Join(ir.AndThen, whole.Presumed, kindTests(m.nest, &version.Version{Tests: m.safety}))
		}
		edit.New, guard = members[0].nest.Behind(whole, nil, false, []ir.Stmt{text})
		edit.Note = note(members[0].candidate, members[0].version) + ", one region for the loops that follow"
		if r.whyUnwritable(members[0].candidate, edit.New) != "" {
			return o
		}
	}
	r.dump(version.Region, edit.New)
	o.edits = []ir.Edit{edit}
	o.commits = append(o.commits, func() {
		for _, m := range members {
			m.report.Guard, m.report.Actions = guard, ir.AppendNew(m.report.Actions, version.Region)
		}
	})
	return o
}

// premisesOfAll returns the tests of a region, each once, and what it assumes at its end.
func (r *region) premisesOfAll(members []*member) (tests []ir.Expr, assumed []ir.Assumption) {
	tests = slices.Clone(r.size)
	last := members[len(members)-1]
	for _, m := range members {
		for _, test := range m.safety {
			if !slices.ContainsFunc(tests, func(other ir.Expr) bool { return ir.Same(other, test) }) {
				tests = append(tests, test)
			}
		}
		for _, a := range m.premises.assumed {
			if a.Kind == ir.Unread {
				a.Names = ir.NamesOf(r.unreadAfter(last.stmt, m.premises.unread))
			}
			if len(a.Names) > 0 {
				assumed = withAssumption(assumed, a)
			}
		}
	}
	return tests, assumed
}

// worksharing returns each loop's directive. The region's end is a barrier, and
// between loops there is one only where a later loop needs what an earlier did.
func (r *region) worksharing(members []*member) (directives []*ir.OpenMP) {
	static := make([]bool, len(members))
	first := 0
	for i, m := range members {
		directive := &ir.OpenMP{Construct: m.directive.Construct[len("parallel "):], Clauses: slices.Clone(m.directive.Clauses)}
		directives = append(directives, directive)
		var aligned []int
		for j := first; j < i && first < i; j++ {
			earlier := members[j]
			isExposed := earlier.mayShareArguments(m, r.AssumeNoAliasing)
			switch {
			case !isExposed && !earlier.nest.Facts.Conflicts(m.nest.Facts):
			case !isExposed && earlier.meetsOnlyInStep(m):
				aligned = append(aligned, i, j)
			default:
				first, aligned = i, nil
			}
		}
		for _, j := range aligned {
			static[j] = true
		}
		if first < i {
			directives[i-1].Clauses = append(directives[i-1].Clauses, ir.Clause{Name: "nowait"})
		}
	}
	last := directives[len(directives)-1]
	last.Clauses = append(last.Clauses, ir.Clause{Name: "nowait"})
	for i, directive := range directives {
		if static[i] {
			directive.Clauses = slices.Insert(directive.Clauses, 0, ir.Clause{Name: "schedule", Modifier: "static"})
		}
	}
	return directives
}

// meetsOnlyInStep reports whether each iteration of a later loop needs only the
// same iteration of m, which a static schedule gives to the same thread.
func (m *member) meetsOnlyInStep(later *member) bool {
	a, b := m.nest.Loop, later.nest.Loop
	isPlain := func(m *member) bool {
		return !m.isVector() && !slices.ContainsFunc(m.directive.Clauses, func(c ir.Clause) bool { return c.Name != "private" })
	}
	sameStep := a.Step == nil && b.Step == nil || a.Step != nil && b.Step != nil && ir.Same(a.Step, b.Step)
	if !isPlain(m) || !isPlain(later) || !ir.Same(a.Lo, b.Lo) || !ir.Same(a.Hi, b.Hi) || !sameStep || a.Next != nil || b.Next != nil {
		return false
	}
	body, ok := ir.Rewrite(b.Body, func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == b.Index && a.Index != b.Index {
			return ir.NewRef(a.Index)
		}
		return nil
	})
	if !ok || a.Index != b.Index && (ir.CountUses(b.Body, a.Index)+ir.CountUses(a.Body, b.Index) > 0 || !ir.SameScalar(a.Index.Type, b.Index.Type)) {
		return false
	}
	fused := build.WithBody(a, slices.Concat(a.Body, body))
	f := m.nest.Site.Replace([]ir.Stmt{fused}).Site(fused).Analyze()
	return len(f.Obstacles)+len(f.Carried)+len(f.Reductions)+len(f.Inductions)+len(f.Elements)+f.Inspections() == 0 && f.Condition == nil && f.Presumed == nil &&
		!slices.ContainsFunc(f.Private, func(p deps.Private) bool {
			return p.Hidden || !m.owns(p.Var) && ir.CountUses(a.Body, p.Var) > 0 || !later.owns(p.Var) && ir.CountUses(b.Body, p.Var) > 0
		})
}
