package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes over the description that package deps gives of a nest: it groups the
// statements into runs, numbers the parameters, and finds the arrays that are scratch.

// MaxStatements is the most runs in a nest. It keeps the integer programs small.
const MaxStatements = 24

// readRuns groups the statements of the nest, and returns the members of each run.
func (n *scheduler) readRuns() (members [][]*deps.Statement) {
	// A statement that might be a contraction stands alone.
	isAlone := func(s *deps.Statement) bool { return len(s.Loops) >= 3 && isAccumulation(s.Stmt) && sumsAlongLoop(s) }
	for i, s := range n.Nest.Statements {
		if len(s.Loops) > maxDepth {
			giveUp("it has too many loops")
		}
		if i == 0 || isAlone(s) || isAlone(n.Nest.Statements[i-1]) || n.Nest.Statements[i-1].Context != s.Context {
			run := &statement{loops: s.Loops, domain: n.domainOf(s.Context), tests: testsOf(s.Context)}
			n.statements = append(n.statements, run)
			members = append(members, nil)
		}
		last := len(members) - 1
		n.statements[last].body = append(n.statements[last].body, withoutBlocks(s.Stmt)...)
		members[last] = append(members[last], s)
	}
	if len(members) > MaxStatements {
		giveUp("it has too many statements")
	}
	return members
}

// sumsAlongLoop reports whether a statement has a loop that moves one of its references, but not its store.
func sumsAlongLoop(s *deps.Statement) bool {
	return slices.ContainsFunc(positions(len(s.Loops)), func(d int) bool {
		moves := func(a *deps.Access) bool { return movesWith(a, d) }
		isFixedStore := func(a *deps.Access) bool { return a.Write && !moves(a) }
		return slices.ContainsFunc(s.Accesses, moves) && slices.ContainsFunc(s.Accesses, isFixedStore)
	})
}

// isAccumulation reports whether s assigns to what it also reads.
func isAccumulation(s ir.Stmt) bool {
	a, ok := s.(*ir.Assign)
	return ok && ir.Contains(a.Value, func(x ir.Expr) bool { return ir.Same(x, a.Target) })
}

func (n *scheduler) domainOf(at *deps.Context) (domain []constraint) {
	for _, form := range at.Domain {
		domain = append(domain, n.affineFor(form).AtLeast(affine{}))
	}
	return domain
}

func (n *scheduler) affineFor(form deps.Linear) affine {
	result := constant(form.Const)
	for d, coef := range form.Loops {
		result = result.Plus(coef, column(d))
	}
	for _, term := range form.Params {
		result = result.Plus(term.Coef, n.symbol(term.Param))
	}
	return result
}

// affineOf returns an integer expression of a statement as a form, if it is one.
func (n *scheduler) affineOf(e ir.Expr, loops []*ir.Loop) (affine, bool) {
	if d := slices.IndexFunc(loops, func(loop *ir.Loop) bool { return loop.Index == ir.VarOf(e) }); d >= 0 {
		return column(d), true // also inside a macro
	}
	form, ok := n.Nest.Linear(e, loops)
	if !ok {
		return affine{}, false
	}
	return n.affineFor(form), true
}

// accessReader gives the runs their accesses.
type accessReader struct {
	*scheduler
	// arrays is keyed by an array of the nest and the scratch that it is in some loops, if any.
	arrays map[arrayKey]*array
	order  []*array
}

type arrayKey struct {
	storage *deps.Array
	scratch *scratch
}

func (n *scheduler) readAccesses(members [][]*deps.Statement) {
	r := &accessReader{scheduler: n, arrays: map[arrayKey]*array{}}
	for i, s := range n.statements {
		for k, mask := range members[i][0].Masks {
			s.tests[k].reads = r.add(s, mask.Reads, s.loops[:mask.Depth])
		}
		for _, member := range members[i] {
			r.add(s, member.Accesses, s.loops)
		}
	}
	for _, a := range r.order {
		if a.scratch != nil {
			n.expand(a.scratch)
		}
	}
	for _, s := range n.statements {
		n.checkTests(s)
	}
}

func testsOf(at *deps.Context) (tests []test) {
	for _, mask := range at.Masks {
		tests = append(tests, test{cond: mask.Cond, negated: mask.Negated, depth: mask.Depth, lasts: mask.Lasts})
	}
	return tests
}

// add gives a statement some accesses that it makes inside the given loops, and returns them.
func (r *accessReader) add(s *statement, accesses []*deps.Access, loops []*ir.Loop) (added []*access) {
	for _, described := range accesses {
		if slices.Contains(r.reduced(), described.Root) {
			r.shared[described.Root] = true
			continue
		}
		a := &access{expr: described.Expr, write: described.Write, fields: described.Fields}
		a.array = r.arrayFor(described, loops)
		a.array.written = a.array.written || a.write
		for _, sub := range described.Subs {
			a.subs = append(a.subs, subscript{r.affineFor(sub.Linear), sub.Exact})
		}
		setsIt := func(earlier *access) bool { return earlier.write && earlier.sameElement(a) }
		a.exposed = !a.write && !s.touches(setsIt)
		if a.array.scratch != nil {
			a.array.scratch.accesses = append(a.array.scratch.accesses, a)
		} else {
			r.shared[r.canonical(described.Root)] = true
		}
		added = append(added, a)
	}
	s.accesses = append(s.accesses, added...)
	return added
}

func (r *accessReader) arrayFor(a *deps.Access, loops []*ir.Loop) *array {
	key := arrayKey{a.Array, r.scratchOf(a.Root, loops)}
	if r.arrays[key] != nil {
		return r.arrays[key]
	}
	if key.scratch == nil && slices.Contains(r.locals, a.Root) {
		giveUp("it has a reference whose storage is not known")
	}
	sharesScratch := func(other *array) bool { return other.scratch == key.scratch }
	if key.scratch != nil && slices.ContainsFunc(r.order, sharesScratch) {
		giveUp("it reaches one array by two names")
	}
	r.arrays[key] = &array{scratch: key.scratch}
	r.order = append(r.order, r.arrays[key])
	return r.arrays[key]
}

// checkTests gives up if the IF of a test changes what the test reads, since each
// of its statements will evaluate the test again.
func (n *scheduler) checkTests(s *statement) {
	for _, t := range s.tests {
		for _, other := range n.statements {
			under := slices.ContainsFunc(other.tests, func(u test) bool { return u.cond == t.cond })
			if under && !t.lasts && other.writesAny(t.reads) {
				giveUp("an IF changes its own condition")
			}
		}
	}
}

func (s *statement) writesAny(reads []*access) bool {
	return s.touches(func(a *access) bool {
		return a.write && slices.ContainsFunc(reads, func(read *access) bool { return read.array == a.array })
	})
}

// isOnlyName reports whether the nest reaches a scalar's storage by no other reference.
func (n *scheduler) isOnlyName(v *ir.Var) bool { return n.Facts.IsNamedOnly(v) }

// isIndex reports whether a loop of the nest counts with v.
func (n *scheduler) isIndex(v *ir.Var) bool { return ir.IsIndexIn([]ir.Stmt{n.Loop}, v) }
