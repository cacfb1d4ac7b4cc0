package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// normalize returns list as assignments, IFs and loops of unit step alone, and
// gives up if it is not that. The variables that blocks declare become n.locals.
func (n *scheduler) normalize(list []ir.Stmt, depth int) (result []ir.Stmt) {
	for _, s := range list {
		ir.Exprs(s, func(e ir.Expr) {
			if ir.HasEffects(e) {
				giveUp("it has a call or a side effect")
			}
		})
		switch s := s.(type) {
		case *ir.Continue, *ir.Place:
		case *ir.Assign:
			if s.Origin == ir.Expanded || !s.Target.Type().IsScalar() || s.Target.Type().Kind == ir.Pointer {
				giveUp("it assigns something other than a number")
			}
			n.assigned[ir.VarOf(s.Target)], result = ir.VarOf(s.Target) != nil, append(result, s)
		case *ir.If:
			c := ir.Rebuild(s)
			if c.Then, c.Else = n.normalize(s.Then, depth), n.normalize(s.Else, depth); slices.Equal(c.Then, s.Then) && slices.Equal(c.Else, s.Else) {
				c = s
			}
			result = append(result, c)
		case *ir.Loop:
			result = append(result, n.normalizeLoop(s, depth))
		case *ir.Block:
			outer := len(n.open)
			for _, v := range s.Locals {
				n.declare(v)
			}
			result, n.open = append(result, n.normalize(s.Body, depth)...), n.open[:outer]
		case *ir.Declare:
			result = append(result, n.normalize(initializations(s), depth)...)
		default:
			giveUp("it has a jump or a statement that cannot move")
		}
	}
	return result
}

func (n *scheduler) normalizeLoop(s *ir.Loop, depth int) *ir.Loop {
	step, _ := ir.Literal(s.Step)
	if s.Step != nil && step*step != 1 || depth == maxDepth || s.Origin == ir.Expanded || !ir.SameScalar(s.Index.Type, n.indexType) {
		giveUp("a loop's step, type or depth is beyond the model")
	}
	n.assigned[s.Index] = true
	c := ir.Rebuild(s)
	c.Body, n.inputs[c] = n.normalize(s.Body, depth+1), s
	return c
}

func initializations(s *ir.Declare) (list []ir.Stmt) {
	for i, init := range s.Inits {
		if init != nil {
			assignment := &ir.Assign{Node: s.Node, Target: ir.NewRef(s.Vars[i]), Value: init}
			if i > 0 {
				assignment.Node = ir.Node{}
			}
			list = append(list, ir.Rebuild(assignment))
		}
	}
	return list
}

// declare lifts a block's variable to the whole nest. Variables of one name become
// one, so that the text which mentions them stays as it is.
func (n *scheduler) declare(v *ir.Var) {
	sameName := func(other *ir.Var) bool { return other.Name == v.Name && !other.Temporary && !v.Temporary }
	i := slices.IndexFunc(n.locals, sameName)
	switch {
	case !v.Type.IsScalar() || v.Reachable || v.Storage == nil || v.Storage.Class != ir.Automatic:
		giveUp("it declares more than scalars")
	case slices.ContainsFunc(n.open, sameName) || i >= 0 && !ir.SameScalar(v.Type, n.locals[i].Type):
		giveUp("it declares one name for two things")
	}
	n.locals, n.open, n.assigned[v] = append(n.locals, v), append(n.open, v), true
}

// canonical returns the variable that stands for v in new code.
func (n *scheduler) canonical(v *ir.Var) *ir.Var {
	if v.Temporary || !slices.Contains(n.locals, v) {
		return v
	}
	return n.locals[slices.IndexFunc(n.locals, func(other *ir.Var) bool { return other.Name == v.Name && !other.Temporary })]
}

// checkShadows gives up if a lifted variable would hide another.
func (n *scheduler) checkShadows() {
	ir.Vars([]ir.Stmt{n.Loop}, func(v *ir.Var) {
		if !v.Temporary && !slices.Contains(n.locals, v) && slices.ContainsFunc(n.locals, func(local *ir.Var) bool { return local.Name == v.Name && !local.Temporary }) {
			giveUp("it declares one name for two things")
		}
	})
}
