package schedule

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file moves allocations out of loops, where the C library would hand the pages back to the
// system and fault them in again each time round. A buffer gets the greatest size that it can need.
//
//	parallel for i                parallel
//	    allocate W(n - i)    =>       allocate W(n)
//	    ...                           for i ...

// allocateOnce returns code with its heap arrays declared once for each thread of a region, and the others around all.
func (n *scheduler) allocateOnce(code []ir.Stmt) []ir.Stmt {
	return build.Scoped(n.takeHeapArrays(code, false), code)
}

// takeHeapArrays removes the heap arrays that are declared inside loops, and returns those that no region takes.
func (n *scheduler) takeHeapArrays(code []ir.Stmt, inLoop bool) (taken []*ir.Var) {
	for _, s := range code {
		region, isDirective := s.(*ir.OpenMP)
		if isDirective && region.Construct == "simd" {
			continue // each lane needs its own
		}
		if block, ok := s.(*ir.Block); ok && inLoop {
			for _, v := range block.Locals {
				if n.isOnHeap(v) {
					v.Type = n.heap[v]
					taken = append(taken, v)
				}
			}
			block.Locals = slices.DeleteFunc(block.Locals, n.isOnHeap)
		}
		var inside []*ir.Var
		ir.Bodies(s, func(body []ir.Stmt) {
			inside = append(inside, n.takeHeapArrays(body, inLoop || ir.IsLoop(s))...)
		})
		if isDirective && inside != nil {
			declareInRegion(region, inside)
		} else {
			taken = append(taken, inside...)
		}
	}
	return taken
}

func (n *scheduler) isOnHeap(v *ir.Var) bool { return v.OnHeap && n.heap[v] != nil }

// declareInRegion splits a "parallel for" into its two constructs, with arrays between them.
func declareInRegion(region *ir.OpenMP, arrays []*ir.Var) {
	loop := &ir.OpenMP{Construct: "for", Body: region.Body}
	if i := slices.IndexFunc(region.Clauses, func(c ir.Clause) bool { return c.Name == "schedule" }); i >= 0 {
		loop.Clauses = []ir.Clause{region.Clauses[i]}
		region.Clauses = slices.Delete(region.Clauses, i, i+1)
	}
	loop.Clauses = append(loop.Clauses, ir.Clause{Name: "nowait"})
	region.Construct = "parallel"
	region.Body = build.Scoped(arrays, []ir.Stmt{loop})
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
