package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

// selection is scalars that some iterations set, and whose last setting counts:
// a minimum or maximum and its location, or one scalar assigned under a condition.
type selection struct {
	vars []*ir.Var
	// update, if set, is the IF that assigns them all when its candidate beats vars[0].
	update *ir.If
	beats  ir.Op
	// tables and found hold each block's result.
	tables []*ir.Var
	found  *ir.Var
}

// SelectByBlocks lets each block of iterations make its own selections, and then
// merges the blocks in order, so that ties go as they did.
//
//	DO I = 1, N                        PARALLEL DO over blocks B
//	   IF (X(I) .GT. BIG) THEN    =>      the loop over block B, which also sets BIG_BLOCK(B) and K_BLOCK(B)
//	      BIG = X(I); K = I            DO over blocks B
//	                                      IF (BIG_BLOCK(B) .GT. BIG) take BIG and K from block B
func SelectByBlocks(n *pass.Nest) *version.Version {
	selections, ok := findSelections(n)
	if !ok || len(selections) == 0 {
		return nil
	}
	if slices.ContainsFunc(selections, func(s *selection) bool { return len(s.unsafeCompanions(n.MayRaise)) > 0 }) {
		return nil
	}
	scratch := version.New("")
	b := version.NewBlocks(n.Loop, scratch)
	var except []*ir.Var
	for _, s := range selections {
		except = append(except, s.vars...)
		s.found = b.Table(scratch, s.vars[0].Name+"_found", ir.Bool)
		for _, v := range s.vars {
			s.tables = append(s.tables, b.Table(scratch, v.Name+"_block", v.Type))
		}
	}
	if isSetInHeader(n.Loop.Body, except) {
		return nil
	}
	t := newTeam(n, version.Select, noteSelections(n.Loop.Body, selections, b), except...)
	if t == nil || slices.ContainsFunc(except, func(v *ir.Var) bool { return !isListable(n, v) }) {
		return nil
	}
	t.Locals = append(t.Locals, scratch.Locals...)
	t.Trips = 1
	t.list("private", "", except...)
	t.Reduced = append(t.Reduced, except...)
	var start, merge []ir.Stmt
	t.before = append(t.before, b.Setup)
	for _, s := range selections {
		start = append(start, ir.NewAssign(b.At(s.found), ir.NewBool(false)))
		var take []ir.Stmt
		for i, v := range s.vars {
			take = append(take, build.Assign(v, b.At(s.tables[i])))
		}
		if best := s.vars[0]; s.update != nil {
			incoming := t.Temporary(best.Name+"0", best.Type)
			restore := build.Assign(best, ir.NewRef(incoming))
			t.before = append(t.before, build.Assign(incoming, ir.NewRef(best)))
			start = append(start, restore)
			t.after = append(t.after, restore)
			take = build.When(ir.NewBinary(s.beats, b.At(s.tables[0]), ir.NewRef(best)), take)
		}
		merge = append(merge, build.When(b.At(s.found), take)...)
	}
	t.after = append(t.after, b.Each(merge...))
	t.Body = t.runBlocks(b, append(start, b.Within(t.loop))...)
	return t.Version
}

// isSetInHeader reports whether the header of a C loop assigns any of vars. No note of that can stand there.
func isSetInHeader(body []ir.Stmt, vars []*ir.Var) bool {
	return ir.ContainsStmt(body, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.While)
		isListed := func(v *ir.Var) bool { return slices.Contains(vars, v) }
		return ok && slices.ContainsFunc(ir.AssignedVars(slices.Concat(loop.Init, loop.Post)), isListed)
	})
}

// unsafeCompanions returns the assignments that might trap for a candidate which
// only a block takes, and the whole loop would have passed over.
func (s *selection) unsafeCompanions(mayRaise func(ir.Expr) bool) []ir.Stmt {
	if s.update == nil {
		return nil
	}
	isTested := func(e ir.Expr) bool {
		return ir.Contains(s.update.Cond, func(x ir.Expr) bool { return ir.Same(x, e) })
	}
	return slices.DeleteFunc(ir.WithoutNoOps(s.update.Then, nil), func(stmt ir.Stmt) bool {
		_, value := ir.ScalarAssignment(stmt)
		return !ir.Contains(value, func(e ir.Expr) bool { return (ir.MayFault(e) || mayRaise(e)) && !isTested(e) })
	})
}

// DeferCompanions prepares for [SelectByBlocks] a loop in which something that may trap goes with an extreme.
func DeferCompanions(n *pass.Nest) *pass.Rewrite {
	selections, _ := findSelections(n)
	for _, s := range selections {
		if late := s.unsafeCompanions(n.MayRaise); len(late) > 0 {
			return deferCompanions(n, s.update, late)
		}
	}
	return nil
}

// deferCompanions makes the loop note only the winning iteration, for which late then runs.
func deferCompanions(n *pass.Nest, update *ir.If, late []ir.Stmt) *pass.Rewrite {
	if slices.ContainsFunc(late, func(s ir.Stmt) bool {
		target, value := ir.ScalarAssignment(s)
		return ir.CountUses(update.Then, target) > 1 || !n.Facts.IsUnwritten(value)
	}) {
		return nil
	}
	v, index := version.New(""), n.Loop.Index
	winner := v.Temporary(index.Name+"best", index.Type)
	won := v.Temporary("found", ir.Bool)
	after, ok := ir.Rewrite(late, build.Renaming(index, winner))
	if !ok {
		return nil
	}
	noting := ir.Rebuild(update)
	noting.Then = slices.DeleteFunc(slices.Clone(update.Then), func(s ir.Stmt) bool { return slices.Contains(late, s) })
	noting.Then = append(noting.Then, build.Assign(winner, ir.NewRef(index)), build.Assign(won, ir.NewBool(true)))
	noting.Short = false
	loop := build.WithBody(n.Loop, build.Substituted(n.Loop.Body, map[ir.Stmt][]ir.Stmt{update: {noting}}))
	before := []ir.Stmt{build.Assign(winner, n.Loop.Lo), build.Assign(won, ir.NewBool(false))}
	return &pass.Rewrite{Version: v, Before: before, Loop: loop, After: build.When(ir.NewRef(won), after)}
}

// noteSelections adds, after each setting of a selection, its storing for the block.
func noteSelections(body []ir.Stmt, selections []*selection, b *version.Blocks) []ir.Stmt {
	return build.ReplaceStmts(body, func(stmt ir.Stmt) ([]ir.Stmt, bool) {
		assigned, _ := ir.ScalarAssignment(stmt)
		for _, s := range selections {
			if stmt != s.update && (s.update != nil || assigned != s.vars[0]) {
				continue
			}
			note := []ir.Stmt{ir.NewAssign(b.At(s.found), ir.NewBool(true))}
			for i, v := range s.vars {
				note = append(note, ir.NewAssign(b.At(s.tables[i]), ir.NewRef(v)))
			}
			if s.update == nil {
				return append([]ir.Stmt{stmt}, note...), true
			}
			noted := ir.Rebuild(s.update)
			noted.Then = slices.Concat(noted.Then, note)
			noted.Short = false
			return []ir.Stmt{noted}, true
		}
		return nil, false
	})
}

func findSelections(n *pass.Nest) (selections []*selection, ok bool) {
	if len(n.Facts.Obstacles) > 0 {
		return nil, false
	}
	var keys, taken []*ir.Var
	for _, d := range n.Facts.Carried {
		keys = append(keys, d.Var)
	}
	for _, r := range n.Facts.Reductions {
		if r.Bounds == nil && !rounding.MayReorder(n, r) {
			keys = append(keys, r.Var)
		}
	}
	for _, key := range keys {
		s := findExtreme(n, key)
		if s == nil {
			return nil, false
		}
		selections = append(selections, s)
		taken = append(taken, s.vars...)
	}
	for _, private := range n.Facts.Private {
		if v := private.Var; private.Last == deps.Sporadic && !slices.Contains(taken, v) {
			if private.CopyIn || private.Hidden || !v.Type.IsScalar() || !isOnlyAssigned(n.Loop.Body, v) {
				return nil, false
			}
			selections = append(selections, &selection{vars: []*ir.Var{v}})
		}
	}
	return selections, true
}

// isOnlyAssigned reports whether nothing in list but plain assignments can define v.
func isOnlyAssigned(list []ir.Stmt, v *ir.Var) bool {
	isVar := func(e ir.Expr) bool { return ir.VarOf(e) == v }
	defines := func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Call:
			return e.ByReference && slices.ContainsFunc(e.Args, isVar)
		case *ir.Update:
			return isVar(ir.Bare(e.Target))
		}
		return false
	}
	return !v.Reachable && !ir.IsIndexIn(list, v) && !ir.ContainsExpr(list, defines)
}

// findExtreme recognizes the one IF that keeps best, and whatever goes with it.
func findExtreme(n *pass.Nest, best *ir.Var) (found *selection) {
	if best == nil || !best.Type.IsArithmetic() || !n.Facts.IsNamedOnly(best) {
		return nil
	}
	ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
		if update, ok := s.(*ir.If); ok && len(update.Else) == 0 && ir.Mentions(update.Cond, best) {
			found = asSelection(n, update, best)
		}
		return found == nil
	})
	return found
}

func asSelection(n *pass.Nest, update *ir.If, best *ir.Var) *selection {
	s := &selection{vars: []*ir.Var{best}, update: update}
	var test deps.CandidateTest
	recognized := false
	for _, stmt := range ir.WithoutNoOps(update.Then, nil) {
		v, value := ir.ScalarAssignment(stmt)
		if v == nil || ir.HasEffects(value) || ir.Is[*ir.Declare](stmt) || v != best && !n.Facts.IsNamedOnly(v) {
			return nil
		}
		if v == best {
			test, recognized = deps.CompareCandidate(update.Cond, value, ir.NewRef(best), false)
			recognized = recognized && !ir.MentionsAny(value, ir.AssignedVars(update.Then))
		}
		s.vars = ir.AppendNew(s.vars, v)
	}
	// Blocks take other candidates on the way than the whole loop did, so nothing
	// else may see these variables.
	isSeen := func(v *ir.Var) bool {
		return ir.CountUses(n.Loop.Body, v) != ir.CountUses(update.Then, v) ||
			!slices.ContainsFunc(n.Facts.Private, func(p deps.Private) bool { return p.Var == v && !p.CopyIn })
	}
	if !recognized || ir.CountUses(n.Loop.Body, best) != 2 || slices.ContainsFunc(s.vars[1:], isSeen) {
		return nil
	}
	if test.TakesNaN && n.Roundoff < 3 {
		n.Refuse(best, best.Name+" is an extreme whose test lets a NaN through, so the order of the candidates matters",
			"write the test so that it is true for a better candidate, or use --roundoff=3")
		return nil
	}
	s.beats = test.Op
	return s
}
