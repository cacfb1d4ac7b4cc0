package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file lifts the variables that blocks declare to the whole nest, since statements leave their blocks.

// readVariables notes the variables that list assigns and declares. open are those in scope.
func (n *scheduler) readVariables(list []ir.Stmt, open []*ir.Var) {
	for _, s := range list {
		inside := open
		switch s := s.(type) {
		case *ir.Assign:
			if s.Origin == ir.Expanded {
				giveUp("a macro would have to be rewritten")
			}
			n.assigned[ir.VarOf(s.Target)] = ir.VarOf(s.Target) != nil
		case *ir.Loop:
			if s.Origin == ir.Expanded || !ir.SameScalar(s.Index.Type, n.indexType) {
				giveUp("a loop is part of a macro, or counts in another type")
			}
			n.assigned[s.Index] = true
		case *ir.Block:
			for _, v := range s.Locals {
				n.declare(v, inside)
				inside = append(slices.Clip(inside), v)
			}
		}
		ir.Bodies(s, func(body []ir.Stmt) { n.readVariables(body, inside) })
	}
}

func hasSameName(a, b *ir.Var) bool { return a.Name == b.Name && !a.Temporary && !b.Temporary }

// declare lifts a block's variable. Variables of one name become one, so that the text which mentions them stays.
func (n *scheduler) declare(v *ir.Var, open []*ir.Var) {
	isNamesake := func(other *ir.Var) bool { return hasSameName(v, other) }
	i := slices.IndexFunc(n.locals, isNamesake)
	switch {
	case !v.Type.IsScalar() || v.Reachable || v.Storage == nil || v.Storage.Class != ir.Automatic:
		giveUp("it declares more than scalars")
	case slices.ContainsFunc(open, isNamesake) || i >= 0 && !ir.SameScalar(v.Type, n.locals[i].Type):
		giveUp("it declares one name for two things")
	}
	n.locals = ir.AppendNew(n.locals, v)
	n.assigned[v] = true
}

// canonical returns the variable that stands for v in new code.
func (n *scheduler) canonical(v *ir.Var) *ir.Var {
	if v.Temporary || !slices.Contains(n.locals, v) {
		return v
	}
	return n.locals[slices.IndexFunc(n.locals, func(other *ir.Var) bool { return hasSameName(v, other) })]
}

// checkShadows gives up if a lifted variable would hide another.
func (n *scheduler) checkShadows() {
	ir.Vars([]ir.Stmt{n.Loop}, func(v *ir.Var) {
		isNamesake := func(local *ir.Var) bool { return hasSameName(v, local) }
		if !slices.Contains(n.locals, v) && slices.ContainsFunc(n.locals, isNamesake) {
			giveUp("it declares one name for two things")
		}
	})
}

// withoutBlocks returns a statement with each block in it replaced by its body, and without what does nothing.
func withoutBlocks(s ir.Stmt) []ir.Stmt {
	var unwrap func(ir.Stmt) ([]ir.Stmt, bool)
	unwrap = func(s ir.Stmt) ([]ir.Stmt, bool) {
		block, ok := s.(*ir.Block)
		if !ok {
			return nil, ir.Is[*ir.Continue](s) || ir.Is[*ir.LabelDef](s)
		}
		return build.ReplaceStmts(block.Body, unwrap), true
	}
	return build.ReplaceStmts([]ir.Stmt{s}, unwrap)
}
