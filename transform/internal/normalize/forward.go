package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Forward puts the value of a scalar in place of its uses, where the scalar only names a cheap operand of an inner loop
// or of a sum, an argument or a result of inlined code, or an element just stored. The update of an element then
// shows all that it is made of.
//
//	T = -A(K,J)
//	DO I = K+1, N                         =>      DO I = K+1, N
//	   A(I,J) = A(I,J) + T*A(I,K)                    A(I,J) = A(I,J) + (-A(K,J))*A(I,K)
func Forward(f *Form) bool {
	if len(f.scalars(ir.Real, ir.Complex, ir.Integer, ir.Logical)) == 0 || f.traced() == nil {
		return false
	}
	isLiveAtEnd := func(v *ir.Var) bool {
		return isExposed(f.Loop.Body, v) || f.isLiveAfter(v)
	}
	return f.setBody(f.forwardIn(f.trace.Root.Bodies[0], isLiveAtEnd))
}

// forwardIn changes a list by one assignment and its uses at a time, since the points describe the old statements.
func (f *Form) forwardIn(points []*deps.Point, isLiveAtEnd func(*ir.Var) bool) (result []ir.Stmt) {
	list := statementsOf(points)
	for i := 0; i < len(points); i++ {
		if replacement, count := f.forwarded(points[i:], isLiveAtEnd); count > 0 {
			result = append(result, replacement...)
			i += count - 1
			continue
		}
		pt, rest := points[i], list[i+1:]
		isLiveAfterBody := func(v *ir.Var) bool {
			return ir.IsLoop(pt.Stmt) && isExposed(ir.BodyOf(pt.Stmt), v) || isLiveBefore(rest, v, isLiveAtEnd)
		}
		result = append(result, withPoints(pt.Stmt, pt, func(body []*deps.Point) []ir.Stmt {
			return f.forwardIn(body, isLiveAfterBody)
		}))
	}
	return result
}

func statementsOf(points []*deps.Point) (list []ir.Stmt) {
	for _, pt := range points {
		list = append(list, pt.Stmt)
	}
	return list
}

// forwarded returns what some statements become if the first can be forwarded, and how many they are; or else 0.
func (f *Form) forwarded(points []*deps.Point, isLiveAtEnd func(*ir.Var) bool) (replacement []ir.Stmt, count int) {
	list := statementsOf(points)
	v, value := ir.ScalarAssignment(list[0])
	if v == nil || v.Type.Kind == ir.Pointer || !f.isPlain(v) || !ir.IsWritable(value) && ir.Mentions(value, v) {
		return nil, 0
	}
	// The uses end before the next assignment.
	end := 1
	for i := 1; i < len(list) && !slices.Contains(ir.AssignedVars(list[i:i+1]), v); i++ {
		if ir.CountUses(list[i:i+1], v) > 0 {
			end = i + 1
		}
	}
	users := points[1:end]
	if isLiveBefore(list[end:], v, isLiveAtEnd) || len(users) == 0 && !v.Temporary {
		return nil, 0
	}
	if store := storeOf(v, users); store != nil && !isCheap(value) && f.survives(users[0], store.Target, users[1:]) {
		replacement = []ir.Stmt{withValue(store, value)}
		value = store.Target
		users = users[1:]
	} else if !isWorthForwarding(points[0], v, value, list[1:end]) || !f.survives(points[0], value, users) {
		return nil, 0
	}
	rewritten, ok := respelledAll(statementsOf(users), func(e ir.Expr) ir.Expr {
		if ir.VarOf(e) != v {
			return nil
		}
		return ownCopy(ir.NewConvert(value, v.Type))
	})
	if !ok || ir.CountUses(rewritten, v) > 0 && !ir.Mentions(value, v) {
		return nil, 0
	}
	return append(replacement, rewritten...), end
}

// ownCopy returns a value as an operand that shares no node with another use, or nil.
func ownCopy(value ir.Expr) ir.Expr {
	var copied func(ir.Expr) ir.Expr
	copied = func(e ir.Expr) ir.Expr {
		if ir.IsConstant(e) && ir.IsWritable(e) {
			return e
		}
		return withOperands(e, copied)
	}
	value = copied(value)
	if value == nil {
		return nil
	}
	return grouped(value)
}

// storeOf returns the first of some statements if it stores v in an element, and later ones use v in a loop.
func storeOf(v *ir.Var, users []*deps.Point) *ir.Assign {
	if len(users) < 2 || !ir.ContainsStmt(statementsOf(users[1:]), ir.IsLoop) {
		return nil
	}
	store, ok := users[0].Stmt.(*ir.Assign)
	if !ok || ir.VarOf(store.Value) != v || !isElement(store.Target) || ir.Mentions(store.Target, v) {
		return nil
	}
	if ir.Contains(store.Target, isInteger(isElement)) {
		return nil // the store might move its own target
	}
	return store
}

func withValue(s *ir.Assign, value ir.Expr) ir.Stmt {
	copied := ir.Rebuild(s)
	copied.Value = value
	return copied
}

// survives reports whether a value is the same wherever some later statements use it.
func (f *Form) survives(pt *deps.Point, value ir.Expr, users []*deps.Point) bool {
	if last := len(users) - 1; last >= 0 && ir.Is[*ir.Assign](users[last].Stmt) {
		users = users[:last] // which reads before it stores
	}
	return !ir.MentionsAny(value, ir.AssignedVars(statementsOf(users))) && pt.Survives(value, users)
}

// maxOperations is the most arithmetic that is worth doing again in an inner loop.
const maxOperations = 3

func isCheap(value ir.Expr) bool {
	operations := 0
	return !ir.Contains(value, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Binary:
			if e.T.IsFloat() {
				operations++
			}
			return e.Op > ir.Mul || operations > maxOperations
		case *ir.Intrinsic, *ir.Choice:
			return true
		}
		return false
	})
}

func isWorthForwarding(pt *deps.Point, v *ir.Var, value ir.Expr, users []ir.Stmt) bool {
	const sumDepth = 3
	if ir.ContainsStmt(users, ir.IsLoop) {
		return isCheap(value)
	}
	feedsSum := len(pt.Loops()) >= sumDepth && len(users) > 0 && updatesItself(users[len(users)-1])
	if ir.CountUses(users, v) <= 1 {
		return v.Temporary || feedsSum
	}
	return (v.Temporary || feedsSum) && isCheap(value)
}

// updatesItself reports whether a statement assigns to something that it reads, or tests it first.
func updatesItself(s ir.Stmt) bool {
	return ir.ContainsStmt([]ir.Stmt{s}, func(inner ir.Stmt) bool {
		store, ok := inner.(*ir.Assign)
		isRead := func(e ir.Expr) bool { return e != store.Target && ir.Same(e, store.Target) }
		return ok && (ir.ContainsExpr([]ir.Stmt{s}, isRead) || store.Compound)
	})
}

// isExposed reports whether list may read a scalar before it assigns it.
func isExposed(list []ir.Stmt, v *ir.Var) bool {
	return isLiveBefore(list, v, func(*ir.Var) bool { return false })
}

// isLiveBefore reports whether the value that a scalar has before list may be used, there or later.
func isLiveBefore(list []ir.Stmt, v *ir.Var, isLiveAtEnd func(*ir.Var) bool) bool {
	for i, s := range list {
		if target, value := ir.ScalarAssignment(s); target == v {
			return ir.Mentions(value, v)
		}
		reads := false
		ir.Exprs(s, func(e ir.Expr) { reads = reads || ir.Mentions(e, v) })
		if block, ok := s.(*ir.Block); ok {
			return isLiveBefore(slices.Concat(block.Body, list[i+1:]), v, isLiveAtEnd)
		}
		if loop, ok := s.(*ir.Loop); ok && loop.Index == v {
			return reads
		}
		ir.Bodies(s, func(body []ir.Stmt) { reads = reads || isExposed(body, v) })
		if reads {
			return true
		}
	}
	return isLiveAtEnd(v)
}
