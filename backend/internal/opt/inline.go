package opt

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file chooses the calls that give way to the bodies of their callees (Scheifler, "An analysis of inline
// substitution for a structured programming language", 1977). A loop around one can then be pipelined.
//
//	A(I) = BLEND(B(I), C(I))        A(I) = B(I) + 0.25*(C(I) - B(I))
//
// Callees come before their callers, so a chain of small functions goes in whole.

// Bounds on the size of a callee: where it is rarely called, anywhere else, in a loop, and if nothing else uses it.
// The last is also for a vector operation, which may have an unrolled loop and a strided one.
const maxInlinedRarely, maxInlined, maxInlinedInLoop, maxInlinedOnce = 8, 40, 100, 400

// rarely is a frequency, against 1 for the caller's entry.
const rarely = 1.0 / 50

// Bounds on what one caller gains: in size, and in bytes of its frame, which a recursion would multiply.
const maxGrowth, maxFrameGrowth = 2000, 256

// callee is what the inliner knows of a function.
type callee struct {
	// size is 0 if the function cannot be inlined, or is not yet finished.
	size               int
	frame              int64
	hasLoops, hasCalls bool
	neverReturns       bool
	isInlined          bool
	// A vector operation has only simple loops along arrays. They lose nothing by being inlined, but other loops
	// may rely on dummies.
	isVectorOperation, reliesOnDummies bool
}

type inliner struct {
	Options
	callees map[*ssa.Func]*callee
	uses    map[*ssa.Object]int
	err     error
}

// prepare runs the early passes on f and on all that it calls, and inlines what is worth it.
func (in *inliner) prepare(f *ssa.Func) *callee {
	if known := in.callees[f]; known != nil {
		return known
	}
	self := &callee{}
	in.callees[f] = self
	o := newOptimizer(f, in.Options)
	in.run(o, early)
	if o.Level < 2 || in.err != nil {
		return self
	}
	in.cutAfterExits(o)
	in.inlineChosen(o)
	if resolveCalls(f) {
		in.inlineChosen(o)
	}
	in.run(o, []pass{{"hoist", 2, (*optimizer).hoist}}) // while the dummy arguments are known to be apart
	self.measure(f)
	return self
}

func (in *inliner) inlineChosen(o *optimizer) {
	calls := in.choose(o.Func)
	if calls == nil {
		return
	}
	var strays []stray
	for _, call := range calls {
		in.callees[call.Object.Func].isInlined = true
		strays = append(strays, o.inline(call)...)
	}
	o.Resolve()
	in.run(o, early)
	o.adopt(strays)
}

func isFunction(v *ssa.Value) bool { return v.Op == ssa.Addr && v.Object.Func != nil }

// resolveCalls makes direct the calls through a pointer whose value inlining has shown.
func resolveCalls(f *ssa.Func) (found bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if last := len(v.Args) - 1; v.Op == ssa.Call && v.Object == nil && isFunction(v.Args[last]) {
				v.Object, v.Args = v.Args[last].Object, v.Args[:last]
				found = true
			}
		}
	}
	return found
}

func (in *inliner) run(o *optimizer, passes []pass) {
	if in.err == nil {
		in.err = o.run(passes)
	}
}

// cutAfterExits ends each block at a call that never returns.
func (in *inliner) cutAfterExits(o *optimizer) {
	isExit := func(v *ssa.Value) bool {
		if isOwnCall(v) {
			return in.prepare(v.Object.Func).neverReturns && !v.Object.MayBeReplaced(in.Shared)
		}
		return v.Op == ssa.Call && slices.Contains(exits, libraryName(v))
	}
	isCut := false
	for _, b := range o.Blocks {
		if i := slices.IndexFunc(b.Values, isExit); i >= 0 {
			b.KeepOnly(nil)
			b.Values = b.Values[:i+1]
			b.Succs = nil
			isCut = true
		}
	}
	if isCut {
		o.number()
	}
}

func isOwnCall(v *ssa.Value) bool {
	return v.Op == ssa.Call && !v.Passing.Pure && v.Object != nil && v.Object.Func != nil
}

// choose returns the calls of f to inline. The most frequent have first claim to the room.
func (in *inliner) choose(f *ssa.Func) (chosen []*ssa.Value) {
	f.EstimateFrequencies()
	var calls []*ssa.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if isOwnCall(v) {
				calls = append(calls, v)
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b *ssa.Value) int { return cmp.Compare(b.Block.Frequency, a.Block.Frequency) })
	room, frameRoom := maxGrowth, int64(maxFrameGrowth)
	for _, call := range calls {
		c := in.prepare(call.Object.Func)
		isWanted := 0 < c.size && c.size <= min(room, in.limit(f, call, c)) && c.frame <= frameRoom
		if isWanted && !call.Object.MayBeReplaced(in.Shared) && fits(call) {
			chosen = append(chosen, call)
			room -= c.size
			frameRoom -= c.frame
		}
	}
	return chosen
}

// limit returns the greatest size at which a callee is worth a copy.
func (in *inliner) limit(f *ssa.Func, call *ssa.Value, c *callee) int {
	isRare := call.Block.Frequency < rarely || f.IsCold || call.Block.Loop != nil && call.Block.Loop.IsCold()
	switch {
	case !isRare && c.isVectorOperation && in.callsOnlyLeaves(call.Block.Loop):
		return maxInlinedOnce
	case c.reliesOnDummies:
		return 0
	case isRare:
		return maxInlinedRarely
	case in.uses[call.Object] == 1:
		return maxInlinedOnce
	case call.Block.Loop != nil && !c.hasCalls, c.hasLoops && slices.ContainsFunc(call.Args, isFunction):
		return maxInlinedInLoop
	case call.Block.Loop != nil:
		return maxInlinedInLoop / 2
	case c.hasLoops:
		return 0
	}
	return maxInlined
}

// callsOnlyLeaves reports whether l is an inner loop that may lose all its calls, and so be jammed.
func (in *inliner) callsOnlyLeaves(l *ssa.Loop) bool {
	return l != nil && l.Innermost && !slices.ContainsFunc(surveyOf(l).writes, func(v *ssa.Value) bool {
		return v.Op == ssa.Call && (!isOwnCall(v) || in.prepare(v.Object.Func).hasCalls || v.Object.NoInline)
	})
}

// isAlongArrays reports whether a loop has no branches, and stores to no fixed address.
func isAlongArrays(l *ssa.Loop) bool {
	s := surveyOf(l)
	isFixed := func(store *ssa.Value) bool { return !s.varies(store.Args[0]) }
	return len(l.Blocks) == 1 && !s.hasCalls && !slices.ContainsFunc(s.writes, isFixed)
}

func (c *callee) measure(f *ssa.Func) {
	f.FindLoops()
	c.hasLoops = len(f.Loops) > 0
	c.neverReturns = !slices.ContainsFunc(f.Blocks, (*ssa.Block).Returns)
	c.reliesOnDummies = slices.ContainsFunc(f.Loops, reliesOnDummies)
	isOther := func(l *ssa.Loop) bool { return !isAlongArrays(l) }
	c.isVectorOperation = c.hasLoops && !slices.ContainsFunc(f.Loops, isOther)
	size := 0
	inFrame := map[*ssa.Value]bool{}
	for _, b := range f.Blocks {
		size += len(b.Values) + len(b.Succs)/2
		for _, v := range b.Values {
			if v.Op == ssa.Stack || v.Op == ssa.SetStack {
				return
			}
			for _, arg := range v.Args {
				if isInFrame(arg) && !inFrame[arg] {
					inFrame[arg] = true
					c.frame += arg.Object.Size
				}
			}
			if v.Op == ssa.Call {
				c.hasCalls = true
				size += 1 + len(v.Args)
			}
		}
	}
	if !c.neverReturns && !f.Variadic && !f.Object.NoInline {
		c.size = size
	}
}

// reliesOnDummies reports whether a loop knows a dummy argument to be apart from something else that it touches.
// That holds within one call only, and is worth more than the call costs.
func reliesOnDummies(l *ssa.Loop) bool {
	s := surveyOf(l)
	isDummy := func(v *ssa.Value) bool { return v.Access.Object != nil && v.Access.Object.Home == ssa.Borrowed }
	return slices.ContainsFunc(s.writes, func(store *ssa.Value) bool {
		return store.Op == ssa.Store && slices.ContainsFunc(s.accesses, func(v *ssa.Value) bool {
			return (isDummy(store) || isDummy(v)) && store.Access.InOtherObject(v.Access)
		})
	})
}

// countUses counts what names each function. One that is seen from outside the module has two uses more.
func countUses(m *ssa.Module) map[*ssa.Object]int {
	uses := map[*ssa.Object]int{}
	for o := range m.Entered() {
		uses[o] = 2
	}
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == ssa.Call {
					uses[v.Object]++
				}
			}
		}
	}
	return uses
}

// dropInlined removes the functions that only their copies are left of.
func (in *inliner) dropInlined(m *ssa.Module) {
	uses := countUses(m)
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *ssa.Func) bool {
		return in.callees[f].isInlined && uses[f.Object] == 0
	})
}
