package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// The inside of a macro has no text of its own, and so cannot be rewritten. A register block
// needs other references in its copies of a statement, and spells out the macros around them:
//
//	t[i][j] = MAX(t[i][j], a[i][k] + b[k][j])   =>   t[i][j] = t[i][j] > a[i][k] + b[k][j] ? ... : ...

// isRewritable reports whether no reference of the statement is inside a macro.
func (s *statement) isRewritable() bool { return canReplace(s.body, s.isAccess) }

// hasRewritableIndexes reports whether no reference is inside a macro, and no index either.
func (s *statement) hasRewritableIndexes() bool {
	isIndex := func(e ir.Expr) bool {
		return slices.ContainsFunc(s.loops, func(loop *ir.Loop) bool { return ir.VarOf(e) == loop.Index })
	}
	return s.isRewritable() && canReplace(s.body, isIndex)
}

func (s *statement) isAccess(e ir.Expr) bool { return s.accessAt(e) != nil }

func canReplace(body []ir.Stmt, isReplaced func(ir.Expr) bool) bool {
	_, ok := ir.Rewrite(body, func(e ir.Expr) ir.Expr {
		if isReplaced(e) {
			return ir.NewInt(0, e.Type())
		}
		return nil
	})
	return ok
}

// spellOut sets s.spelled.
func (s *statement) spellOut() {
	assignment, isAlone := ir.Only[*ir.Assign](s.body)
	if !isAlone || s.update == nil {
		return
	}
	if !s.isRewritable() && !assignment.Compound {
		assignment = ir.Rebuild(assignment)
		assignment.Value = s.spell(assignment.Value)
		if !ir.IsWritable(assignment.Value) {
			return
		}
	}
	if canReplace([]ir.Stmt{assignment}, s.isAccess) {
		s.spelled = assignment
	}
}

// spell returns e in new nodes where it has no text. A new reference joins the statement's accesses.
func (s *statement) spell(e ir.Expr) ir.Expr {
	hasNoText := func(x ir.Expr) bool { return !ir.IsWritable(x) }
	if a := s.accessAt(e); a != nil && ir.IsWritable(e) || !ir.Contains(e, hasNoText) {
		return e
	}
	spelled := s.spellNode(e)
	if a := s.accessAt(e); a != nil {
		same := *a
		same.expr = spelled
		s.accesses = append(s.accesses, &same)
	}
	return spelled
}

// spellNode copies the kinds of node that need no name of a type, and leaves the others.
func (s *statement) spellNode(e ir.Expr) ir.Expr {
	typed := ir.Typed{T: e.Type()}
	switch e := e.(type) {
	case *ir.Ref:
		return ir.NewRef(e.Var)
	case *ir.Index:
		index := &ir.Index{Typed: typed, Base: s.spell(e.Base)}
		for _, sub := range e.Subs {
			index.Subs = append(index.Subs, s.spell(sub))
		}
		return index
	case *ir.Paren:
		return &ir.Paren{Typed: typed, X: s.spell(e.X)}
	case *ir.Binary:
		return &ir.Binary{Typed: typed, Op: e.Op, X: s.spell(e.X), Y: s.spell(e.Y)}
	case *ir.Choice:
		return &ir.Choice{Typed: typed, Cond: s.spell(e.Cond), Then: s.spell(e.Then), Else: s.spell(e.Else)}
	case *ir.Convert:
		if e.Implicit {
			return &ir.Convert{Typed: typed, X: s.spell(e.X), Implicit: true}
		}
	}
	return e
}
