package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file makes plain scalars of what inlined code has reached through addresses and whole structs.

// PromoteLocals gives a block's scalar whose address is no longer taken a variable that no pointer can reach.
func PromoteLocals(f *Form) bool {
	for _, v := range ir.LocalsOf(f.Loop.Body) {
		isCandidate := v.Reachable && v.Type.IsScalar() && !v.Type.Volatile && v.Storage.Class == ir.Automatic
		if !isCandidate || ir.TakesAddress(f.Loop.Body, v) || ir.ContainsExpr(f.Loop.Body, ir.HasEffects) {
			continue
		}
		plain := ir.NewTemporary(v.Name, v.Type.Unqualified())
		body, ok := respelledAll(f.Loop.Body, replacing(v, ir.NewRef(plain)))
		if ok && ir.CountUses(body, v) == 0 && f.setBody(withLocals(body, v, plain)) {
			return true
		}
	}
	return false
}

// withLocals declares other variables in the block that declares v.
func withLocals(list []ir.Stmt, v *ir.Var, others ...*ir.Var) []ir.Stmt {
	return bottomUp(list, func(s ir.Stmt) []ir.Stmt {
		block, isBlock := s.(*ir.Block)
		if !isBlock || !slices.Contains(block.Locals, v) {
			return []ir.Stmt{s}
		}
		kept := slices.DeleteFunc(slices.Clone(block.Locals), func(local *ir.Var) bool { return local == v })
		return []ir.Stmt{&ir.Block{Locals: append(kept, others...), Body: block.Body}}
	})
}

// SplitCopies takes apart the assignment of one small struct variable to another, as in a swap of two planes.
func SplitCopies(f *Form) bool {
	return f.setBody(bottomUp(f.Loop.Body, func(s ir.Stmt) []ir.Stmt {
		if copying, ok := s.(*ir.Assign); ok && isRecord(copying.Target.Type()) && ir.VarOf(copying.Target) != nil {
			return memberByMember(copying)
		}
		return []ir.Stmt{s}
	}))
}

// UnifyStrides uses one name, under a test, for two sizes that both serve as the row length of one array.
// Each of two planes may hold its own copy of the size.
func UnifyStrides(f *Form) bool {
	if !f.IsChanged() || len(f.Before) == 0 || f.traced() == nil {
		return false
	}
	kept, other := f.trace.RivalStrides()
	if kept == nil || !ir.SameScalar(kept.Type, other.Type) {
		return false
	}
	rewritten, ok := respelledAll([]ir.Stmt{f.Loop}, replacing(other, ir.NewRef(kept)))
	if !ok || rewritten[0] == f.Loop {
		return false
	}
	f.require(ir.NewBinary(ir.Eq, ir.NewRef(kept), ir.NewRef(other)))
	return f.setLoop(rewritten[0].(*ir.Loop))
}
