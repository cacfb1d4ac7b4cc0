package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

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

func (c context) bufferOf(a *access) *buffer {
	for _, b := range slices.Backward(c.buffers) {
		if b.target != nil && b.target.sameElement(a) || b.scratch != nil && b.scratch == a.array.scratch {
			return b
		}
	}
	return nil
}

// element returns the place in a buffer of an access of a piece, or nil if that is
// the variable as written.
func (n *scheduler) element(b *buffer, p *piece, a *access) ir.Expr {
	if b.scratch != nil && b.v == b.scratch.v {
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
			if a.array.scratch == nil || c.bufferOf(a) != nil || !crosses && !isLeaf {
				continue
			}
			b := n.allocate(a, g, c)
			if c.buffers = append(slices.Clip(c.buffers), b); b.v == b.scratch.v {
				c.busy = append(slices.Clip(c.busy), n.canonical(b.v))
			} else {
				locals = append(locals, b.v)
			}
		}
	}
	return scoped(code(c), locals...)
}

// allocate returns a buffer that holds all that a group touches of a scratch.
func (n *scheduler) allocate(sample *access, g group, c context) *buffer {
	s, element := sample.array.scratch, sample.expr.Type().Unqualified()
	b := &buffer{scratch: s}
	t := &ir.Type{Kind: ir.Array, Elem: element, Size: element.Size}
	widest := &ir.Type{Kind: ir.Array, Elem: element}
	var open []int
	for k := range sample.subs {
		var domains [][]constraint
		for _, p := range g.pieces {
			for _, a := range p.accesses {
				if a.array == sample.array {
					domains = append(domains, append(slices.Clip(p.domain), p.resolve(a.subs[k].affine).Equals(column(spare))))
				}
			}
		}
		lo, hi := n.hull(domains, c.facts)
		most := n.greatest(minus(hi, lo), c.facts)
		if most <= 0 {
			continue
		}
		upper := n.number(most)
		if t.Size *= min(most+1, smallBuffer); most >= nominalTrips*4 {
			upper, t.Size = n.write(minus(hi, lo)), 0
			if loop := slices.IndexFunc(sample.subs[k].Coefs, func(coef int64) bool { return coef != 0 }); k >= len(sample.subs)-s.depth {
				open = append(open, loop)
			}
		}
		widest.Dims = append(widest.Dims, ir.Dim{Lower: n.number(0), Upper: n.widest(sample, k, g, most, upper)})
		b.subs, b.origins, t.Dims = append(b.subs, k), append(b.origins, lo), append(t.Dims, ir.Dim{Lower: n.number(0), Upper: upper})
	}
	n.checkExpansion(s, open)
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

// widest returns a bound on upper, the last index of a buffer along subscript k, that holds throughout the nest.
func (n *scheduler) widest(sample *access, k int, g group, most int64, upper ir.Expr) ir.Expr {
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
	var domains [][]constraint
	for _, p := range g.pieces {
		for _, a := range p.accesses {
			if a.array == sample.array {
				domains = append(domains, append(slices.Clip(p.statement.domain),
					a.subs[k].affine.Equals(column(spare))))
			}
		}
	}
	lo, hi := n.hull(domains, n.assumed)
	return n.write(minus(hi, lo))
}

// heapOf bounds the arrays that code allocates outside its parallel loops, and inside them.
func (n *scheduler) heapOf(code []ir.Stmt) (shared, own []*ir.Type) {
	ir.Walk(code, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Block:
			for _, v := range s.Locals {
				if v.OnHeap {
					shared = append(shared, n.heap[v])
				}
			}
		case *ir.OpenMP:
			inside, _ := n.heapOf(s.Body)
			own = append(own, inside...)
			return false
		}
		return true
	})
	return shared, own
}

// checkExpansion gives up unless a scratch that grows along some loops stays within
// the size of an array that the nest has anyway.
func (n *scheduler) checkExpansion(s *scratch, loops []int) {
	covers := func(a *access) bool {
		return a.array.scratch == nil && !slices.ContainsFunc(loops, func(d int) bool { return !a.uses(d) }) && len(a.subs) >= len(s.accesses[0].subs)-s.depth+len(loops)
	}
	if loops != nil && !slices.ContainsFunc(n.statements, func(user *statement) bool {
		return len(user.loops) >= s.depth && user.loops[s.depth-1] == s.loop && user.touches(covers)
	}) {
		giveUp("its scratch would need too much memory")
	}
}
