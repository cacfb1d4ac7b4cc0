package omp

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file runs a loop on threads before it is known that its work arrays carry nothing from one iteration to the
// next, and undoes it if they do (Rauchwerger and Padua, "The LRPD test", 1995). The test is of values, so no access is
// slowed down (Maleki, Musuvathi and Mytkowicz, "Parallelizing dynamic programming through rank convergence", 2014).
//
//	save the shared arrays that are updated in place
//	pass 1, each block:   from W, run the iteration before the block; what W_OWN then holds is the block's guess
//	restore the shared arrays
//	pass 2, each block:   from its guess, run the block
//	if each block has ended with the next one's guess, W gets what the last ended with;
//	or else restore the shared arrays, and run the original loop
//
// The first block starts from W itself. So if the check holds, every block has started as it would have in order.

const (
	// leastBlock is the fewest iterations that repay running one of them twice.
	leastBlock = 4
	// speculationShare is the part of a loop's time that is expected to go into saving, guessing and restoring.
	speculationShare = 0.2
	// unfollowedWork is how many times the operations that are counted such a loop is taken to do. The loops of the
	// callees that cannot be followed are not counted.
	unfollowedWork = 8
)

type speculator struct {
	*team
	blocks *version.Blocks
	// count is the number of blocks, and pass is 1 or 2.
	count, pass *ir.Var
	// checked pairs each work array with its states after each pass of each block, and saved each shared array
	// with its old values.
	checked, saved []*shadow
	// hopeful is cleared for the rest of the run once a check has failed.
	hopeful *ir.Var
}

// speculate returns the version of a loop that only a check of its work arrays can free, or nil.
func speculate(n *pass.Nest) *version.Version {
	isRewritten := len(n.Path) > 1 || n.InRegion
	if isRewritten || !n.Enabled(version.Speculate) || n.File.WatchesExceptions || n.Loop.Index.Type.Unsigned {
		return nil
	}
	if linkage := n.File.Linkage[n.Routine.Symbol]; linkage != nil && linkage.Inline {
		return nil // such a function may have no static variable
	}
	facts := n.Site.Speculate()
	if facts == nil {
		return nil
	}
	trusting := *n
	trusting.Facts = facts.Loop
	t := newTeam(&trusting, "", n.Loop.Body)
	if t == nil {
		return nil
	}
	t.leaveLastIteration()
	s := &speculator{team: t, count: t.Temporary("nblocks", n.Loop.Index.Type)}
	s.pass = ir.NewTemporary("ipass", ir.Int32)
	s.blocks = &version.Blocks{Loop: t.loop}
	s.blocks.Index = t.Temporary("iblock", s.count.Type)
	s.blocks.Size = t.Temporary("lblock", s.count.Type)
	s.makeShadows(facts)
	s.describe()
	s.rememberFailure()
	t.Body = s.code()
	return t.Version
}

func (s *speculator) makeShadows(facts *deps.Speculation) {
	last := s.state(s.lastBlock(), ir.NewInt(2, ir.Int32))
	for _, private := range facts.Private {
		if private.Checked {
			s.checked = append(s.checked, newShadow(s.n.File.Language, private.Var, s.owns[private.Var], "_at", last))
		}
	}
	for _, saved := range facts.Saved {
		bounds := saved.Bounds
		if !saved.Whole {
			bounds = s.pinned(saved.Var, bounds)
		}
		shape := ir.NewTemporary("", &ir.Type{Kind: ir.Array, Elem: saved.Var.Type.Elem, Dims: bounds})
		s.saved = append(s.saved, newShadow(s.n.File.Language, saved.Var, shape, "_old", nil))
	}
}

func (s *speculator) describe() {
	var names []string
	for _, c := range s.checked {
		names = append(names, c.original.Name)
	}
	s.Did(version.Speculate)
	condition := "no iteration uses what another left in " + strings.Join(names, ", ")
	s.Conditions = append(s.Conditions, version.Phrase{Format: condition + ", which the loop checks as it runs"})
	s.Verdict = min(s.Verdict, version.Conditional)
	s.NeedsTwoThreads = true
	s.NeedTrips(2)
	s.Cost = s.Cost.Plus(cost.Overhead(0, speculationShare, "checking its work arrays would cost what threads gain"))
	if s.n.MinWork > 0 {
		s.ExtraSizeTests = append(s.ExtraSizeTests, s.n.AtLeast(2*leastBlock))
	}
}

// rememberFailure keeps a loop whose check has failed from trying again. Several threads may call its routine.
func (s *speculator) rememberFailure() {
	s.hopeful = s.Temporary("hopeful", ir.Bool)
	s.hopeful.Lasts = true
	s.Inspectors = append(s.Inspectors, func(ok *ir.Var) []ir.Stmt {
		return []ir.Stmt{build.Directive("atomic read", build.Assign(ok, ir.NewRef(s.hopeful)))}
	})
}

func (s *speculator) code() []ir.Stmt {
	ok := s.MayFail()
	before, after := slices.Concat(s.before, s.cutIntoBlocks()), s.after
	s.before, s.after = nil, nil
	if !s.n.Site.LiveAfter(s.loop.Index) {
		s.own(s.loop.Index, false)
	}
	eachBlock := build.Count(s.blocks.Index, build.Number(0, ir.NewRef(s.count)), s.lastBlock(), s.runBlock()...)
	region := s.runWithin(eachBlock, func(shared ir.Stmt) []ir.Stmt {
		onePass := append(s.saveOrRestore(), shared)
		passes := build.Count(s.pass, ir.NewInt(1, ir.Int32), ir.NewInt(2, ir.Int32), onePass...)
		return build.Scoped([]*ir.Var{s.pass}, []ir.Stmt{passes})
	})
	var arrays []*ir.Var
	for _, a := range slices.Concat(s.checked, s.saved) {
		arrays = append(arrays, a.Var)
	}
	code := append(before, build.WithArrays(ok, arrays, append(region, build.When(ir.NewRef(ok), s.verdict())...))...)
	if len(after) > 0 {
		code = append(code, build.When(ir.NewRef(ok), after)...)
	}
	return code
}

func (s *speculator) lastBlock() ir.Expr { return ir.Offset(ir.NewRef(s.count), -1) }

func (s *speculator) isFirstPass() ir.Expr { return build.Compare(ir.Eq, ir.NewRef(s.pass), 1) }

// cutIntoBlocks makes a block for each thread, as far as the iterations and the memory for their states go.
func (s *speculator) cutIntoBlocks() []ir.Stmt {
	s.size = s.Temporary("nthreads", ir.Int32)
	code := []ir.Stmt{&ir.CountThreads{Var: s.size}}
	if affordable := s.affordable(ir.NewRef(s.size)); affordable != nil {
		code = append(code, build.Assign(s.size, affordable))
	}
	most, last := ir.NewConvert(ir.NewRef(s.size), s.count.Type), build.Position(s.loop, s.loop.Hi)
	if s.n.MinWork > 0 {
		most = build.Smaller(most, ir.Offset(build.Quotient(last, build.Number(leastBlock, last)), 1))
	}
	return append(code,
		build.Assign(s.blocks.Size, ir.Offset(build.Quotient(last, most), 1)),
		build.Assign(s.count, ir.Offset(build.Quotient(last, ir.NewRef(s.blocks.Size)), 1)),
	)
}

// state returns the number of the state that a block leaves in a pass.
func (s *speculator) state(block, pass ir.Expr) ir.Expr {
	block, blocksBefore := ir.SplitOffset(block)
	doubled := build.Times(build.Number(2, block), block)
	if number, literal := ir.Literal(pass); literal {
		return ir.Offset(doubled, 2*blocksBefore+number-1)
	}
	return ir.Offset(build.Plus(doubled, ir.NewConvert(pass, block.Type())), 2*blocksBefore-1)
}

func (s *speculator) runBlock() []ir.Stmt {
	index, block := s.loop.Index, ir.NewRef(s.blocks.Index)
	first, last := ir.NewTemporary(index.Name+"lo", index.Type), ir.NewTemporary(index.Name+"hi", index.Type)
	lo, hi := s.blocks.Bounds()
	guess := []ir.Stmt{build.Assign(last, build.Advanced(s.loop, ir.NewRef(first), -1))}
	stepBack := []ir.Stmt{build.Assign(first, ir.NewRef(last))}
	guess = append(guess, build.When(build.Compare(ir.Gt, block, 0), stepBack)...)
	run := []ir.Stmt{build.Assign(last, hi)}
	var keep []ir.Stmt
	for _, c := range s.checked {
		guess = append(guess, build.EachElement(c.shape, func(at func(*ir.Var) ir.Expr) []ir.Stmt {
			return []ir.Stmt{ir.NewAssign(at(c.shape), at(c.original))}
		})...)
		run = append(run, c.each(s.state(block, ir.NewInt(1, ir.Int32)), c.shape, loadFromShadow)...)
		keep = append(keep, c.each(s.state(block, ir.NewRef(s.pass)), c.shape, storeInShadow)...)
	}
	return build.Scoped([]*ir.Var{first, last}, append([]ir.Stmt{
		build.Assign(first, lo),
		&ir.If{Cond: s.isFirstPass(), Then: guess, Else: run},
		build.WithRange(s.loop, ir.NewRef(first), ir.NewRef(last)),
	}, keep...))
}

// saveOrRestore returns what the team does to the shared arrays before each pass.
func (s *speculator) saveOrRestore() []ir.Stmt {
	var save, restore []ir.Stmt
	for _, a := range s.saved {
		save = append(save, sharedOut(a.each(nil, a.original, storeInShadow))...)
		restore = append(restore, sharedOut(a.each(nil, a.original, updateFromShadow))...)
	}
	if save == nil {
		return nil
	}
	return []ir.Stmt{&ir.If{Cond: s.isFirstPass(), Then: save, Else: restore}}
}

// sharedOut gives the threads of the team the iterations of a nest that [build.EachElement] has made.
func sharedOut(each []ir.Stmt) []ir.Stmt {
	block := *each[0].(*ir.Block)
	block.Body = []ir.Stmt{build.Directive("for", block.Body[0])}
	return []ir.Stmt{&block}
}

// verdict checks the guesses, and either keeps the results or undoes them.
func (s *speculator) verdict() []ir.Stmt {
	ok, block := s.Succeeds, ir.NewRef(s.blocks.Index)
	one, two := ir.NewInt(1, ir.Int32), ir.NewInt(2, ir.Int32)
	var compare, keep []ir.Stmt
	undo := []ir.Stmt{build.Directive("atomic write", build.Flag(s.hopeful, false))}
	for _, c := range s.checked {
		compare = append(compare, build.EachElement(c.shape, func(at func(*ir.Var) ir.Expr) []ir.Stmt {
			ended, guessed := c.at(s.state(ir.Offset(block, -1), two), at), c.at(s.state(block, one), at)
			return c.ifOther(ended, guessed, func(ir.Expr) ir.Stmt { return build.Flag(ok, false) })
		})...)
		keep = append(keep, c.each(s.state(s.lastBlock(), two), c.original, updateFromShadow)...)
	}
	for _, a := range s.saved {
		undo = append(undo, a.each(nil, a.original, updateFromShadow)...)
	}
	for _, induction := range s.n.Facts.Inductions {
		undo = append(undo, build.Assign(induction.Var, ir.NewRef(induction.Saved)))
	}
	return []ir.Stmt{
		build.Count(s.blocks.Index, build.Number(1, block), s.lastBlock(), compare...),
		&ir.If{Cond: ir.NewRef(ok), Then: keep, Else: undo},
	}
}
