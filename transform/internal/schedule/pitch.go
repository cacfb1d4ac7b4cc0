package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file chooses how many rows of its arrays a strip walks along at once. Rows that lie a multiple of 4 KB apart all
// fall into one set of the cache, and evict each other (Lam, Rothberg and Wolf, "The cache performance and
// optimizations of blocked algorithms", 1991), so such a pitch gets narrower strips:
//
//	ISIZE = 5
//	IF (MOD(LDA, 512) .EQ. 0) ISIZE = 2

// ways is the number of lines in one set of the first-level cache.
const ways = 8

// conflict is the narrower size that a strip has if pitch is a multiple of period. Both count elements.
type conflict struct {
	pitch        ir.Expr
	period, size int64
}

// stridedStrips cuts a loop whose iterations lie in different rows of some arrays.
func (n *scheduler) stridedStrips(p *piece, loop int, c context) tiling {
	// An array that lies the other way is walked down its columns, a few cache lines at a time.
	liesAcross := func(a *access) bool { return !a.isScratch() && len(a.subs) > 1 && a.isUnitStride(loop) }
	if p.touches(liesAcross) {
		return tiling{size: 2 * n.Machine.Jam}
	}
	// Each row of each array is a stream, and the prefetcher follows only so many.
	var arrays []*array
	var sample *access
	for _, a := range p.accesses {
		if a.isScratch() || !a.isStrided(loop) {
			continue
		}
		arrays = ir.AppendNew(arrays, a.array)
		if len(a.subs) > 1 && a.subs[1].Coef(loop) != 0 {
			sample = a
		}
	}
	const fewestLanes, fewestRows = 4, 2
	streams := int64(max(len(arrays), 1))
	t := tiling{size: max(n.Machine.Jam/streams, min(fewestLanes, n.Machine.Jam))}
	narrow := max(ways/streams, fewestRows)
	if sample == nil || narrow >= t.size {
		return t
	}
	pitch := n.declaredPitch(sample)
	if pitch == nil {
		pitch = n.coveredPitch(p, sample, c)
	}
	period := max(n.Machine.L1/ways/indexedSize(sample.expr), 1)
	if fixed, ok := ir.IntValue(pitch); ok && fixed%period == 0 {
		t.size = narrow
	} else if !ok && pitch != nil {
		t.conflict = &conflict{pitch, period, narrow}
	}
	return t
}

// declaredPitch returns the length of a row as its array is declared, or nil unless the nest can surely evaluate that.
func (n *scheduler) declaredPitch(a *access) ir.Expr {
	element, ok := ir.Bare(a.expr).(*ir.Index)
	if !ok || element.Base.Type().Kind != ir.Array {
		return nil
	}
	row := element.Base.Type().Dims[0]
	isOnlyDimension := len(element.Subs) == 1 && !ir.Is[*ir.Index](ir.Bare(element.Base))
	if row.Lower == nil || row.Upper == nil || isOnlyDimension {
		return nil
	}
	extent := build.ExtentOf(row)
	if _, ok := ir.IntValue(extent); ok {
		return extent
	}
	valueOf := func(v *ir.Var) ir.Expr {
		isArgument := v.Storage != nil && v.Storage.Class == ir.Reference
		if v.Temporary || n.assigned[v] || n.isIndex(v) || !isArgument && countUses(n.Loop, v) == 0 {
			return nil
		}
		return ir.NewRef(v)
	}
	if v := ir.VarOf(ir.Bare(extent)); v != nil {
		return valueOf(v)
	}
	return build.Arithmetic(extent, valueOf)
}

// coveredPitch guesses that a piece goes through whole rows of an array. It returns nil if it has no bounds for them.
func (n *scheduler) coveredPitch(p *piece, sample *access, c context) ir.Expr {
	isInexact := func(a *access) bool { return a.array == sample.array && !a.subs[0].exact }
	if slices.ContainsFunc(p.accesses, isInexact) {
		return nil
	}
	var why string
	defer catch(&why)
	lo, hi := n.hull(group{pieces: []*piece{p}}.subscriptDomains(sample.array, 0), c.facts)
	return n.write(minus(hi, lo).Offset(1))
}

// avoidingConflicts returns a size that the run chooses.
func (n *scheduler) avoidingConflicts(t tiling, named *ir.Loop) tileSize {
	size, pitch := n.temporary(named, "size"), t.conflict.pitch
	conflicts := build.Compare(ir.Eq, ir.NewBinary(ir.Rem, pitch, build.Number(t.conflict.period, pitch)), 0)
	setup := []ir.Stmt{build.Assign(size, n.number(t.size))}
	setup = append(setup, build.When(conflicts, []ir.Stmt{build.Assign(size, n.number(t.conflict.size))})...)
	return tileSize{ir.NewRef(size), setup, []*ir.Var{size}}
}
