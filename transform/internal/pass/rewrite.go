package pass

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/version"
)

// Rewrite is what an enabling pass makes of a loop: plain loops that do the same where a guard holds. They have no
// directives yet, so the scheduler and further passes can take them.
type Rewrite struct {
	// Version holds the guard and the temporaries. [Nest.Complete] gives it its body.
	*version.Version
	// Before and After stand around the loops.
	Before, After []ir.Stmt
	// Loop runs the same iterations as the original. If it is nil, Pieces run one after another.
	Loop   *ir.Loop
	Pieces []Piece
	// Scope, if set, is the routine with the pieces in place, for pieces that Finish is going to wrap.
	Scope *deps.Scope
	// SplitsRange is set if a piece may have only a few of the iterations.
	SplitsRange bool
	// OnlyAccumulates is set if Before only sets temporaries and After takes results from them, so that the loop as
	// written can run any iterations that Loop has not.
	OnlyAccumulates bool
	// Protected lists the reductions that the rewrite allows to be reordered.
	Protected []*ir.Var
	// Finish, if set, has the last word on the completed version, and may change or reject it.
	// It is told which of the pieces have got versions.
	Finish func(isFreed []bool) bool
}

// Piece is one of several loops that stand for one.
type Piece struct {
	Loop *ir.Loop
	Need Need
}

// Need says whether a piece is to get a version.
type Need uint8

const (
	// Required pieces must get one, or the rewrite is of no use.
	Required Need = iota
	// Optional pieces run as they are if they get none.
	Optional
	// Serial pieces run as they are.
	Serial
	// Peeled pieces are short. One of a single iteration loses its loop.
	Peeled
)

// Solver returns a version of a nest, or nil.
type Solver func(*Nest) *version.Version

// Complete turns a rewrite of n's loop into a version, with solve's versions of its loops. It may return nil.
func (n *Nest) Complete(r *Rewrite, solve Solver) *version.Version {
	from := *n
	from.IsPart = n.IsPart || r.SplitsRange
	from.Protected = slices.Concat(n.Protected, r.Protected)
	complete := from.completeLoop
	if r.Loop == nil {
		complete = from.completePieces
	}
	isFreed := complete(r, solve)
	if !slices.Contains(isFreed, true) || r.Finish != nil && !r.Finish(isFreed) {
		return nil
	}
	return r.Version
}

func (n *Nest) completeLoop(r *Rewrite, solve Solver) (isFreed []bool) {
	rewritten := n.Propose(slices.Concat(r.Prelude, r.Before, []ir.Stmt{r.Loop}, r.After), r.Loop)
	inner := solve(rewritten)
	if inner == nil {
		return nil
	}
	assigned := ir.AssignedVars(r.Before)
	usesBefore := func(test ir.Expr) bool { return ir.MentionsAny(test, assigned) }
	fallsBackLate := inner.Resume != nil || inner.Succeeds != nil
	hasStages := fallsBackLate || len(inner.Prelude) > 0 || len(inner.Inspectors) > 0
	needsBefore := usesBefore(inner.Presumed) || slices.ContainsFunc(inner.Tests, usesBefore)
	isWrapped := len(r.Before) > 0 || len(r.After) > 0
	switch {
	case isWrapped && hasStages && r.canHandOver(inner):
		r.handOver(inner)
	case isWrapped && (hasStages || needsBefore):
		r.Body = slices.Concat(r.Before, rewritten.Embed(r.Version, inner, nil), r.After)
		r.ExtraSizeTests = slices.DeleteFunc(slices.Clone(inner.ExtraSizeTests), usesBefore)
	case inner.Resume != nil && len(r.Tests) > 0, fallsBackLate && len(r.Prelude) > 0:
		// The iterations that are left, or that run again, must run in the rewritten loop.
		r.Body = rewritten.Embed(r.Version, inner, nil)
	default:
		r.Inherit(inner)
		r.JoinGuard(inner)
		if !isWrapped { // then the rewritten loop touches all that the version does
			r.Facts = inner.Facts
			r.Borrows = inner.Borrows
		}
		r.Body = slices.Concat(r.Before, inner.Body, r.After)
	}
	return []bool{true}
}

func (n *Nest) completePieces(r *Rewrite, solve Solver) (isFreed []bool) {
	scope := r.Scope
	if scope == nil {
		scope = n.Site.Replace(r.Statements())
	}
	r.Body = slices.Clone(r.Before)
	shares := n.sharesOf(r.Pieces)
	for i, piece := range r.Pieces {
		var nest *Nest
		var inner *version.Version
		if piece.Need == Required || piece.Need == Optional {
			nest = n.Derived(scope, piece.Loop)
			inner = solve(nest)
		}
		switch {
		case inner != nil:
			inner.Cost = inner.Cost.Scaled(shares[i])
			r.Body = append(r.Body, nest.Embed(r.Version, inner, nil)...)
		case piece.Need == Required:
			return nil
		case piece.Need == Peeled:
			r.Body = append(r.Body, build.Unrolled(piece.Loop)...)
		default:
			r.Body = append(r.Body, piece.Loop)
			r.Verdict = min(r.Verdict, version.Partial)
			r.Cost = r.Cost.Plus(cost.Unshared(shares[i], WhySmallShare))
		}
		isFreed = append(isFreed, inner != nil)
	}
	r.Body = append(r.Body, r.After...)
	return isFreed
}

// WhySmallShare explains a version that leaves too much to one thread.
const WhySmallShare = "the part that could have threads is too small a share of its work"

// sharesOf returns each piece's part of the work.
func (n *Nest) sharesOf(pieces []Piece) []float64 {
	shares, total := make([]float64, len(pieces)), 0.0
	for i, piece := range pieces {
		if piece.Need != Peeled {
			shares[i] = n.Cost.TotalOperations(piece.Loop.Body)
			total += shares[i]
		}
	}
	for i := range shares {
		shares[i] /= max(total, 1)
	}
	return shares
}

// Statements returns the rewrite's code, before it is completed.
func (r *Rewrite) Statements() []ir.Stmt {
	list := slices.Concat(r.Prelude, r.Before)
	if r.Loop != nil {
		list = append(list, r.Loop)
	}
	for _, piece := range r.Pieces {
		list = append(list, piece.Loop)
	}
	return append(list, r.After...)
}
