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
		if n.isPrivate(v, n.inputs[loop]) {
			n.scratches = append(n.scratches, &scratch{v: v, loop: loop, depth: d + 1})
			return n.scratches[len(n.scratches)-1]
		}
	}
	return nil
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
	if private == nil || facts.Presumed != nil && facts != n.Facts || v.Type.Kind != ir.Array && v.Type.Kind != ir.Pointer && !v.Type.IsScalar() {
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
	i := slices.IndexFunc(facts.Private, func(p deps.Private) bool { return p.Var == v && !p.CopyIn && !p.Hidden })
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

func countUses(s ir.Stmt, v *ir.Var) (count int) {
	ir.Vars([]ir.Stmt{s}, func(other *ir.Var) {
		if other == v {
			count++
		}
	})
	return count
}

// checkIndexes sees to the values that the loops leave in their indexes.
func (n *scheduler) checkIndexes() {
	for _, loop := range n.inputs {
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
	}
}

// expand gives each access a subscript for each loop that the scratch is private
// to. The loop that suits the statements around it varies fastest.
func (n *scheduler) expand(s *scratch) {
	var loops []int
	strided := make([]int, s.depth)
	for d := range s.depth {
		loops = slices.Insert(loops, 0, d)
		for _, user := range n.statements {
			if len(user.loops) == s.depth && user.touches(func(a *access) bool { return slices.Contains(s.accesses, a) }) {
				for _, a := range user.accesses {
					if a.array.scratch == nil && a.isStrided(d) {
						strided[d] += 1 + btoi(a.write)
					}
				}
			}
		}
	}
	slices.SortStableFunc(loops, func(a, b int) int { return strided[a] - strided[b] })
	for _, a := range s.accesses {
		if slices.ContainsFunc(a.subs, func(sub subscript) bool { return !sub.exact }) || a.fields != "" || len(a.subs) != len(s.accesses[0].subs)-btoi(a != s.accesses[0])*s.depth {
			giveUp("a private array has a subscript that is not affine")
		}
		for _, d := range loops {
			a.subs = append(a.subs, subscript{column(d), true})
		}
	}
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// propagate replaces the scalars that only name a cheap expression by that
// expression, where a subscript, an inner loop or a contraction uses them.
func (n *scheduler) propagate(list []ir.Stmt, loops []*ir.Loop) []ir.Stmt {
	list = slices.Clone(list)
	for i := 0; i < len(list); i++ {
		switch s := list[i].(type) {
		case *ir.Loop:
			s.Body = n.propagate(s.Body, append(slices.Clip(loops), s))
		case *ir.If:
			if holdsLoop(s) {
				c := ir.Rebuild(s)
				c.Then, c.Else = n.propagate(s.Then, loops), n.propagate(s.Else, loops)
				list[i] = c
			}
		case *ir.Assign:
			if rest, ok := n.forward(s, list[i+1:], loops); ok {
				list, i = append(list[:i], rest...), i-1
			}
		}
	}
	return list
}

// forward returns the statements after an assignment with its value put in, if
// they are all that use it.
func (n *scheduler) forward(s *ir.Assign, rest []ir.Stmt, loops []*ir.Loop) ([]ir.Stmt, bool) {
	v, loop := ir.VarOf(s.Target), loops[len(loops)-1]
	feedsSum := len(loops) >= 3 && len(rest) > 0 && isAccumulation(rest[len(rest)-1]) && len(rest) <= maxOperands
	if v == nil || v.Type.Kind != ir.Integer && !slices.ContainsFunc(rest, holdsLoop) && !feedsSum || !n.isCheapConstant(s.Value, loops) {
		return nil, false
	}
	uses, redefined := 1, false
	for _, later := range rest {
		uses += countUses(later, v)
	}
	ir.Walk(rest, func(later ir.Stmt) bool {
		a, assigns := later.(*ir.Assign)
		inner, counts := later.(*ir.Loop)
		redefined = redefined || assigns && ir.VarOf(a.Target) == v || counts && inner.Index == v
		return !redefined
	})
	if redefined || uses != countUses(loop, v) || !n.isPrivate(v, n.inputs[loop]) {
		return nil, false
	}
	value := ir.NewConvert(s.Value, v.Type)
	if ir.Is[*ir.Binary](value) && v.Type.IsFloat() {
		value = &ir.Paren{Typed: ir.Typed{T: value.Type()}, X: value}
	}
	rewritten, ok := ir.Rewrite(rest, func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) == v {
			return value
		}
		return nil
	})
	if ok {
		n.inheritInputs(rest, rewritten)
	}
	return rewritten, ok
}

// isCheapConstant reports whether e costs little, and depends only on the given
// loops and on storage that the nest leaves alone.
func (n *scheduler) isCheapConstant(e ir.Expr, loops []*ir.Loop) bool {
	const maxOperations = 3
	operations := 0
	return ir.IsWritable(e) && !ir.Contains(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Binary:
			operations += btoi(x.T.IsFloat())
			return x.Op > ir.Mul || operations > maxOperations
		case *ir.Ref:
			isIndex := slices.ContainsFunc(loops, func(loop *ir.Loop) bool { return loop.Index == x.Var })
			return !isIndex && (n.assigned[x.Var] || x.Var.Storage != nil && n.mayWrite(x))
		case *ir.Index, *ir.Member, *ir.Deref:
			return n.mayWrite(x)
		}
		return !ir.Is[*ir.IntConst](x) && !ir.Is[*ir.RealConst](x) && !ir.Is[*ir.Paren](x) && !ir.Is[*ir.Convert](x) && !ir.Is[*ir.Unary](x)
	})
}

// mayWrite reports whether the nest stores into the storage of a reference.
func (n *scheduler) mayWrite(e ir.Expr) (written bool) {
	classes := n.storageClasses()
	p, _ := pathOf(e)
	class, known := classes[p]
	if !known || class < 0 {
		return e.Type().Kind != ir.Array
	}
	ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
		if a, ok := s.(*ir.Assign); ok {
			target, known := n.separation.Class[ir.Bare(a.Target)]
			written = written || known && target == class
		}
		return !written
	})
	return written
}

// inheritInputs notes which loop of the input each loop of a copy stands for.
func (n *scheduler) inheritInputs(list, copied []ir.Stmt) {
	var inputs []*ir.Loop
	ir.Walk(list, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok {
			inputs = append(inputs, n.inputs[loop])
		}
		return true
	})
	ir.Walk(copied, func(s ir.Stmt) bool {
		if loop, ok := s.(*ir.Loop); ok {
			n.inputs[loop], inputs = inputs[0], inputs[1:]
		}
		return true
	})
}
