package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// selection is scalars that some iterations set, and whose last setting counts:
// a minimum or maximum and its location, or one scalar assigned under a condition.
type selection struct {
	vars []*ir.Var
	// update, if set, is the IF that assigns them all when its candidate beats best. That reads vars[:keys].
	update *ir.If
	best   ir.Expr
	keys   int
	deps.CandidateTest
	// tables and found hold each block's result. If the test takes a NaN, hadNaN marks the blocks that have.
	tables        []*ir.Var
	found, hadNaN *ir.Var
	// isFirst is then set until a block has taken a candidate.
	isFirst *ir.Var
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
		if s.TakesNaN {
			s.hadNaN = b.Table(scratch, s.vars[0].Name+"_nan", ir.Bool)
			s.isFirst = scratch.Temporary("first", ir.Bool)
			except = append(except, s.isFirst)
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
		if s.TakesNaN {
			start = append(start, ir.NewAssign(b.At(s.hadNaN), ir.NewBool(false)), build.Flag(s.isFirst, true))
		}
		for _, key := range s.vars[:s.keys] {
			incoming := t.Temporary(key.Name+"0", key.Type)
			restore := build.Assign(key, ir.NewRef(incoming))
			t.before = append(t.before, build.Assign(incoming, ir.NewRef(key)))
			start = append(start, restore)
			t.after = append(t.after, restore)
		}
		take := s.merged(b)
		if take == nil {
			return nil
		}
		merge = append(merge, build.When(b.At(s.found), take)...)
	}
	t.after = append(t.after, b.Each(merge...))
	t.Body = t.runBlocks(b, append(start, b.Within(t.loop))...)
	return t.Version
}

// merged returns the code that takes a block's result, if that is better; or nil.
func (s *selection) merged(b *version.Blocks) (take []ir.Stmt) {
	for i, v := range s.vars {
		take = append(take, build.Assign(v, b.At(s.tables[i])))
	}
	if s.update == nil {
		return take
	}
	rival, ok := ir.RewriteExpr(s.best, func(e ir.Expr) ir.Expr {
		if i := slices.Index(s.vars, ir.VarOf(e)); i >= 0 {
			return b.At(s.tables[i])
		}
		return nil
	})
	if !ok {
		return nil
	}
	wins := ir.NewBinary(s.Op, rival, s.best)
	if s.TakesNaN { // after a NaN the next candidate is taken, so nothing before it counts
		wins = ir.Join(ir.OrElse, b.At(s.hadNaN), ir.NewNot(ir.NewBinary(s.Op.Negated(), rival, s.best)))
	}
	return build.When(wins, take)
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
		v, value := ir.ScalarAssignment(stmt)
		isRisky := func(e ir.Expr) bool { return (ir.MayFault(e) || mayRaise(e)) && !isTested(e) }
		return v == ir.VarOf(s.best) || !ir.Contains(value, isRisky)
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
			if s.TakesNaN {
				noted.Cond = ir.Join(ir.OrElse, ir.NewRef(s.isFirst), noted.Cond)
				isNaN := ir.NewBinary(ir.Ne, s.best, s.best)
				note = append(note, build.Flag(s.isFirst, false))
				note = append(note, build.When(isNaN, []ir.Stmt{ir.NewAssign(b.At(s.hadNaN), ir.NewBool(true))})...)
			}
			noted.Then = slices.Concat(noted.Then, note)
			noted.Short = false
			return []ir.Stmt{noted}, true
		}
		return nil, false
	})
}
