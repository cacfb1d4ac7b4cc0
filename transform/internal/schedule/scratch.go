package schedule

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// scratch is the use of a variable within one iteration of a loop, if no value
// enters or leaves the iteration. It is modelled as fully expanded (Feautrier,
// "Array expansion", 1988), and gets only the storage that the new order needs.
type scratch struct {
	v *ir.Var
	// loop is the innermost loop that it is private to, and depth counts that loop.
	loop     *ir.Loop
	depth    int
	accesses []*access
}

// scratchOf returns what a variable is inside the given loops, or nil if it is shared.
func (n *scheduler) scratchOf(v *ir.Var, loops []*ir.Loop) *scratch {
	for d, loop := range slices.Backward(loops) {
		i := slices.IndexFunc(n.scratches, func(s *scratch) bool { return s.v == v && s.loop == loop })
		if i >= 0 {
			return n.scratches[i]
		}
		if n.isPrivate(v, loop) {
			n.scratches = append(n.scratches, &scratch{v: v, loop: loop, depth: d + 1})
			return n.scratches[len(n.scratches)-1]
		}
	}
	return nil
}

func (n *scheduler) scratchVars() (vars []*ir.Var) {
	for _, s := range n.scratches {
		vars = ir.AppendNew(vars, s.v)
	}
	indexes := slices.DeleteFunc(ir.AssignedVars([]ir.Stmt{n.Loop}), func(v *ir.Var) bool { return !n.isIndex(v) })
	return ir.AppendNew(vars, indexes...)
}

func (n *scheduler) isPrivate(v *ir.Var, loop *ir.Loop) bool {
	if slices.Contains(n.locals, v) && declares(loop, v) {
		return true
	}
	if v.Unlistable || v.Optional || !n.assigned[v] && privateIn(n.Facts, v) == nil {
		return false
	}
	facts := n.Scope.Site(loop).Analyze()
	private := privateIn(facts, v)
	if private == nil || facts.Presumed != nil && facts != n.Facts {
		return false
	}
	if v.Type.Kind != ir.Array && v.Type.Kind != ir.Pointer && !v.Type.IsScalar() {
		return false
	}
	if private.Bounds != nil && len(facts.Carried) > 0 {
		// Copies of an array cost much, and would not free this loop.
		return false
	}
	// A value that is needed later comes from the last iteration of the nest, run as written.
	outermost := privateIn(n.Facts, v)
	redone := outermost != nil && outermost.Last != deps.Sporadic && countUses(loop, v) == countUses(n.Loop, v)
	n.keepsLast = n.keepsLast || private.Last != deps.Unused && redone && outermost.Last != deps.Unused
	return private.Last == deps.Unused || redone
}

func privateIn(facts *deps.Loop, v *ir.Var) *deps.Private {
	i := slices.IndexFunc(facts.Private, func(p deps.Private) bool {
		// A new order does not make the test on which a Tested copy rests.
		return p.Var == v && !p.CopyIn && !p.Hidden && !p.Tested
	})
	if i < 0 {
		return nil
	}
	return &facts.Private[i]
}

func declares(loop *ir.Loop, v *ir.Var) (found bool) {
	ir.Walk(loop.Body, func(s ir.Stmt) bool {
		block, ok := s.(*ir.Block)
		found = found || ok && slices.Contains(block.Locals, v)
		return !found
	})
	return found
}

func countUses(s ir.Stmt, v *ir.Var) int { return ir.CountUses([]ir.Stmt{s}, v) }

// checkIndexes sees to the values that the loops leave in their indexes.
func (n *scheduler) checkIndexes() {
	ir.Walk([]ir.Stmt{n.Loop}, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Loop)
		if !ok {
			return true
		}
		v := loop.Index
		private := privateIn(n.Facts, v)
		switch {
		case v.Unlistable || v.Optional:
			giveUp("an index cannot be private")
		case slices.Contains(n.locals, v):
		case loop == n.Loop:
			n.keepsLast = n.keepsLast || n.Scope.Site(loop).LiveAfter(v)
		case private == nil || private.Last == deps.Sporadic:
			giveUp("an inner index is used after its loop")
		default:
			n.keepsLast = n.keepsLast || private.Last != deps.Unused
		}
		return true
	})
}

// expand gives each access a subscript for each loop that the scratch is private
// to. The loop that suits the statements around it varies fastest.
func (n *scheduler) expand(s *scratch) {
	var loops []int
	strided := make([]int, s.depth)
	for d := range s.depth {
		loops = slices.Insert(loops, 0, d)
		strided[d] = n.stridedAround(s, d)
	}
	slices.SortStableFunc(loops, func(a, b int) int { return strided[a] - strided[b] })
	for _, a := range s.accesses {
		rank := len(s.accesses[0].subs)
		if a != s.accesses[0] {
			rank -= s.depth // the first access has been expanded already
		}
		isInexact := slices.ContainsFunc(a.subs, func(sub subscript) bool { return !sub.exact })
		if isInexact || a.fields != "" || len(a.subs) != rank {
			giveUp("a private array has a subscript that is not affine")
		}
		for _, d := range loops {
			a.subs = append(a.subs, subscript{column(d), true})
		}
	}
}

// stridedAround counts the strided accesses to shared arrays, along one loop, in the statements that use s.
// A store counts twice.
func (n *scheduler) stridedAround(s *scratch, loop int) (count int) {
	isOwn := func(a *access) bool { return slices.Contains(s.accesses, a) }
	for _, user := range n.statements {
		if len(user.loops) != s.depth || !user.touches(isOwn) {
			continue
		}
		for _, a := range user.accesses {
			if a.array.scratch != nil || !a.isStrided(loop) {
				continue
			}
			count++
			if a.write {
				count++
			}
		}
	}
	return count
}
