package opt

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file gives the addresses that step through a loop pointers of their own (Allen,
// Cocke and Kennedy, "Reduction of operator strength", 1981).

// stream is the loads and stores whose addresses keep a constant distance.
type stream struct {
	start, stride poly
	accesses      []*ssa.Value
	offsets       []int64
	pointer       *ssa.Value
}

// Offsets in a stream stay well inside the 16 bits of an instruction, to leave room for unrolling.
// Past maxPointers, streams share a pointer, and each keeps its distance from that.
const maxSpread, maxPointers = 1 << 14, 14

func (o *optimizer) reduceStrength() {
	o.FindLoops()
	for _, l := range o.Loops {
		s := surveyOf(l)
		streams := o.streamsOf(s)
		slices.SortStableFunc(streams, func(a, b *stream) int { return cmp.Compare(a.rank(l), b.rank(l)) })
		for i, st := range streams {
			leader := slices.IndexFunc(streams[:i], func(other *stream) bool { return other.pointer != nil && slices.Equal(other.stride, st.stride) })
			_, isFixed := st.stride.value()
			// The pipeliner folds the steps of a pointer into offsets, and so has them for nothing.
			isFree := isFixed && o.Pipeline && len(l.Blocks) == 1 && !s.hasCalls
			if leader >= 0 && (st.isIndexable() && !isFree || i >= maxPointers || s.hasCalls && i >= maxPointers/4) {
				o.follow(s, st, streams[leader])
			} else {
				o.lead(s, st)
			}
		}
		if !s.hasCalls {
			o.reduceProducts(s)
		}
		if len(l.Blocks) == 1 {
			for _, v := range s.accesses {
				o.reduceChoices(s, v.Args[0])
			}
		}
	}
	o.number()
}

// reduceProducts makes induction variables of the products, such as J*LDA, that the streams have left.
func (o *optimizer) reduceProducts(s *survey) {
	var made []*stream
	for _, b := range s.Blocks {
		for _, v := range slices.Clone(b.Values) {
			if b.Loop != s.Loop || v.Op != ssa.Mul || v.Type != ssa.Int || v.Args[1].Op == ssa.Const {
				continue
			}
			start, stride, isLinear := s.linear(s.expand(v, 0))
			if !isLinear || stride == nil {
				continue
			}
			before := o.at(s.Preheader)
			i := slices.IndexFunc(made, func(st *stream) bool { return slices.Equal(st.stride, stride) })
			if i < 0 {
				i = len(made)
				first := o.newInduction(s, compute(before, start), compute(before, stride))
				made = append(made, &stream{start: start, stride: stride, pointer: first})
			}
			distance := compute(before, start.plus(-1, made[i].start))
			o.before(v, func(b *ssa.Builder) { v.ReplaceBy(b.Op(ssa.Add, made[i].pointer, distance)) })
		}
	}
	if made != nil {
		o.Resolve()
	}
}

// reduceChoices gives pointers to the addresses that a guarded load or store chooses between.
func (o *optimizer) reduceChoices(s *survey, choice *ssa.Value) {
	if choice.Op != ssa.Select || !s.varies(choice) {
		return
	}
	for i := 1; i < len(choice.Args); i++ {
		start, stride, isLinear := s.linear(s.expand(choice.Args[i], 0))
		if !isLinear || stride == nil {
			o.reduceChoices(s, choice.Args[i])
			continue
		}
		st := &stream{start: start, stride: stride}
		o.lead(s, st)
		offset, _ := start.plus(-1, st.start).value()
		o.before(choice, func(b *ssa.Builder) { choice.Args[i] = b.With(ssa.Add, st.pointer, offset) })
	}
}

func (o *optimizer) streamsOf(s *survey) (streams []*stream) {
	for _, v := range s.accesses {
		if v.Block.Loop != s.Loop || !s.varies(v.Args[0]) || !s.Innermost && !v.Block.Dominates(s.Latch) {
			continue
		}
		address := s.addressOf(v)
		start, stride, ok := s.linear(address)
		if !ok {
			o.regroup(s, v, address)
			continue
		}
		i := slices.IndexFunc(streams, func(st *stream) bool {
			distance, isConstant := start.plus(-1, st.start).value()
			return isConstant && -maxSpread < distance && distance < maxSpread && slices.Equal(stride, st.stride)
		})
		if i < 0 {
			// A small constant is left to the offset, which costs nothing.
			first := start
			if rest, n := start.split(); -maxSpread < n && n < maxSpread {
				first = rest
			}
			i, streams = len(streams), append(streams, &stream{start: first, stride: stride})
		}
		distance, _ := start.plus(-1, streams[i].start).value()
		streams[i].accesses, streams[i].offsets = append(streams[i].accesses, v), append(streams[i].offsets, distance)
	}
	return streams
}

// rank orders the claims to a pointer. First is a stream that cannot use an indexed instruction. In a loop that keeps
// its branches, next is one with a store, since the pointer's step can pass that only if it has an offset.
func (st *stream) rank(l *ssa.Loop) int {
	switch {
	case !st.isIndexable():
		return 0
	case l.Innermost && len(l.Blocks) > 1 && slices.ContainsFunc(st.accesses, (*ssa.Value).Writes):
		return 1
	}
	return 2
}

// isIndexable reports whether the sum of two registers can address all of a stream.
func (st *stream) isIndexable() bool {
	return slices.Min(st.offsets) == slices.Max(st.offsets) && !slices.ContainsFunc(st.accesses, func(v *ssa.Value) bool { return v.Held().Type == ssa.Int })
}

// lead gives a stream a pointer: one that the loop has already, or a new one.
func (o *optimizer) lead(s *survey, st *stream) {
	var shift int64
	for _, phi := range s.Header.Phis() {
		if step, ok := s.stepOf(phi); ok && slices.Equal(step, st.stride) && !phi.From(s.Latch).Word {
			if n, ok := st.start.plus(-1, s.expand(phi.From(s.Preheader), 0)).value(); ok && -maxSpread < n && n < maxSpread {
				st.pointer, st.start, shift = phi, st.start.plus(-1, constant(n)), n
				break
			}
		}
	}
	if st.pointer == nil {
		before := o.at(s.Preheader)
		st.pointer = o.newInduction(s, compute(before, st.start), compute(before, st.stride))
	}
	for i, v := range st.accesses {
		v.Args[0], v.Aux = st.pointer, st.offsets[i]+shift
	}
}

func (o *optimizer) newInduction(s *survey, first, step *ssa.Value) *ssa.Value {
	phi, entry := o.NewPhi(s.Header, ssa.Int), slices.Index(s.Header.Preds, s.Preheader)
	phi.Args[entry], phi.Args[1-entry] = first, o.at(s.Latch).Op(ssa.Add, phi, step)
	return phi
}

// follow addresses a stream by its distance from another's pointer.
func (o *optimizer) follow(s *survey, st, leader *stream) {
	first := st.offsets[0]
	distance := o.pinned(s, st.start.plus(-1, leader.start).plus(1, constant(first)))
	for i, v := range st.accesses {
		o.before(v, func(b *ssa.Builder) { v.Args[0], v.Aux = b.Op(ssa.Add, distance, leader.pointer), st.offsets[i]-first })
	}
}

// pinned computes a sum before the loop, in a form that simplification will not take its constant from.
func (o *optimizer) pinned(s *survey, p poly) *ssa.Value {
	b := o.at(s.Preheader)
	return b.To(ssa.Reinterpret, ssa.Int, compute(b, p))
}

// regroup adds up outside the loop the part of an irregular address that does not change.
func (o *optimizer) regroup(s *survey, v *ssa.Value, address poly) {
	varying, fixed := address.partition(s.varies)
	rest, offset := fixed.split()
	if len(varying) != 1 || len(rest) == 0 || varying[0].factors[1] != nil {
		return
	}
	if v.Held().Type.IsFloat() || offset != int64(int16(offset)) {
		rest, offset = fixed, 0
	}
	base := o.pinned(s, rest)
	o.before(v, func(b *ssa.Builder) { v.Args[0], v.Aux = b.Op(ssa.Add, base, compute(b, varying)), offset })
}

// before lets build put values just ahead of v.
func (o *optimizer) before(v *ssa.Value, build func(*ssa.Builder)) {
	b, i := o.at(v.Block), slices.Index(v.Block.Values, v)
	rest := slices.Clone(b.Block.Values[i:])
	b.Block.Values, b.Span = b.Block.Values[:i], v.Span
	build(b)
	b.Block.Values = append(b.Block.Values, rest...)
}
