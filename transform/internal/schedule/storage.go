package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file gives scratch the storage that the new order needs: a dimension for each
// subscript that still varies where a dependence first passes through it.
//
//	for i                          for each strip of i
//	    S = 0                          REAL SS(strip)
//	    for j                 =>       for i in the strip: SS(i-i0) = 0
//	        S = S + A(i,j)             for j, and i in the strip: SS(i-i0) = SS(i-i0) + A(i,j)

// buffer is where a scratch is kept, or the element that a loop updates.
type buffer struct {
	scratch *scratch
	target  *access
	v       *ir.Var
	// subs lists the subscripts that still vary, and origins the least value of each.
	subs    []int
	origins []affine
}

// smallBuffer is the most bytes that go on the stack.
const smallBuffer = 32 << 10

func (a *access) isScratch() bool { return a.array.scratch != nil }

func (c context) bufferOf(a *access) *buffer {
	for _, b := range slices.Backward(c.buffers) {
		if b.target != nil && b.target.sameElement(a) || b.scratch != nil && b.scratch == a.array.scratch {
			return b
		}
	}
	return nil
}

func (c context) lacksStorage(a *access) bool { return a.isScratch() && c.bufferOf(a) == nil }

func (c context) storesScratchOf(s *statement) bool { return !s.touches(c.lacksStorage) }

// isOriginal reports whether the buffer is the scratch variable itself.
func (b *buffer) isOriginal() bool { return b.scratch != nil && b.v == b.scratch.v }

// element returns the place in a buffer of an access of a piece, or nil if that is
// the variable as written.
func (n *scheduler) element(b *buffer, p *piece, a *access) ir.Expr {
	if b.isOriginal() {
		return nil
	}
	if b.subs == nil {
		return ir.NewRef(b.v)
	}
	var subs []ir.Expr
	for i, k := range b.subs {
		subs = append(subs, n.write(minus(p.resolve(a.subs[k].affine), b.origins[i])))
	}
	return ir.NewIndex(b.v, subs...)
}

// withStorage declares, around some code, the scratch that the given edges pass
// through. For a group with no free loop, that is all the scratch it has left.
func (n *scheduler) withStorage(g group, c context, edges []edge, code func(context) []ir.Stmt) []ir.Stmt {
	var locals []*ir.Var
	isLeaf := len(g.pieces) == 1 && len(g.pieces[0].free) == 0
	for _, p := range g.pieces {
		for _, a := range p.accesses {
			crosses := slices.ContainsFunc(edges, func(e edge) bool { return e.array == a.array })
			if !c.lacksStorage(a) || !crosses && !isLeaf {
				continue
			}
			b := n.allocate(a, g, c)
			c = c.storing(b)
			if b.isOriginal() {
				c = c.using(n.canonical(b.v))
			} else {
				locals = append(locals, b.v)
			}
		}
	}
	return build.Scoped(locals, code(c))
}

// allocate returns a buffer that holds all that a group touches of a scratch.
func (n *scheduler) allocate(sample *access, g group, c context) *buffer {
	// longestFixed is the longest dimension that is given its greatest length, and not the one that it has.
	const longestFixed = 4 * nominalTrips
	s, element := sample.array.scratch, sample.expr.Type().Unqualified()
	b := &buffer{scratch: s}
	t := &ir.Type{Kind: ir.Array, Elem: element, Size: element.Size}
	widest := &ir.Type{Kind: ir.Array, Elem: element}
	var growing []int
	for k, sub := range sample.subs {
		lo, hi := n.hull(g.subscriptDomains(sample.array, k), c.facts)
		most := n.greatest(minus(hi, lo), c.facts)
		if most <= 0 {
			continue
		}
		upper := n.number(most)
		t.Size *= min(most+1, smallBuffer)
		if most >= longestFixed {
			upper = n.write(minus(hi, lo))
			t.Size = 0
			if isExpansion := k >= len(sample.subs)-s.depth; isExpansion {
				growing = append(growing, slices.IndexFunc(sub.Coefs, func(coef int64) bool { return coef != 0 }))
			}
		}
		t.Dims = append(t.Dims, ir.Dim{Lower: n.number(0), Upper: upper})
		longest := n.widest(sample, k, g, most, upper, func(least, greatest affine) int64 {
			return max(n.greatest(minus(least, lo), c.facts), 0) + max(n.greatest(minus(hi, greatest), c.facts), 0)
		})
		widest.Dims = append(widest.Dims, ir.Dim{Lower: n.number(0), Upper: longest})
		b.subs = append(b.subs, k)
		b.origins = append(b.origins, lo)
	}
	n.checkExpansion(s, growing)

	switch v := n.canonical(s.v); {
	case b.subs != nil:
		b.v = ir.NewTemporary(s.v.Name+"s", t)
		b.v.OnHeap = t.Size == 0 || t.Size > smallBuffer
		n.heap[b.v] = widest
	case ir.VarOf(sample.expr) == s.v && !n.shared[v] && !slices.Contains(c.busy, v):
		b.v = s.v
	default:
		b.v = ir.NewTemporary(s.v.Name, element)
	}
	return b
}

// subscriptDomains returns a domain for each access to an array, with its subscript k in the spare column.
func (g group) subscriptDomains(to *array, k int) (domains [][]constraint) {
	for _, p := range g.pieces {
		for _, a := range p.accesses {
			if a.array == to {
				domains = append(domains, withSpare(p.domain, p.resolve(a.subs[k].affine)))
			}
		}
	}
	return domains
}

// widest returns a bound on upper, the last index of a buffer along subscript k, that holds throughout the nest.
// excess says how far the buffer may reach beyond a range of subscripts.
func (n *scheduler) widest(sample *access, k int, g group, most int64, upper ir.Expr,
	excess func(least, greatest affine) int64) ir.Expr {
	varies := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && (v.Temporary || n.assigned[v] || n.isIndex(v))
	}
	switch {
	case !ir.Contains(upper, varies):
		return upper
	case most < 1<<20:
		return n.number(most)
	}
	var whole group
	for _, p := range g.pieces {
		whole.pieces = append(whole.pieces, wholePiece(p.statement))
	}
	lo, hi := n.hull(whole.subscriptDomains(sample.array, k), n.assumed)
	// A buffer's own ends are only bounds, and may lie outside the range that the nest uses.
	extra := excess(lo, hi)
	if extra < 0 || extra >= 1<<20 {
		giveUp("the size of its scratch cannot be bounded")
	}
	return ir.Offset(n.write(minus(hi, lo)), extra)
}

// checkExpansion gives up unless a scratch that grows along some loops stays within
// the size of an array that the nest has anyway.
func (n *scheduler) checkExpansion(s *scratch, loops []int) {
	if loops == nil {
		return
	}
	dimensions := len(s.accesses[0].subs) - s.depth + len(loops)
	isAsLarge := func(a *access) bool {
		return !a.isScratch() && a.countLoops(loops) == len(loops) && len(a.subs) >= dimensions
	}
	for _, user := range n.statements {
		if len(user.loops) >= s.depth && user.loops[s.depth-1] == s.loop && user.touches(isAsLarge) {
			return
		}
	}
	giveUp("its scratch would need too much memory")
}

// arrayOf returns the type of an array whose subscripts start at zero.
func (n *scheduler) arrayOf(element *ir.Type, lengths ...int64) *ir.Type {
	t := &ir.Type{Kind: ir.Array, Elem: element.Unqualified(), Size: element.Size}
	for _, length := range lengths {
		t.Dims = append(t.Dims, ir.Dim{Lower: n.number(0), Upper: n.number(length - 1)})
		t.Size *= length
	}
	return t
}

// nameOf returns the name of the first array in an expression of the statement.
func (s *statement) nameOf(e ir.Expr) (name string) {
	ir.Contains(e, func(x ir.Expr) bool {
		if a := s.accessAt(x); a != nil && len(a.subs) > 0 {
			name = ir.FirstName(x)
		}
		return name != ""
	})
	return name
}
