package deps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// tangles records the control flow that a forward walk cannot follow.
type tangles struct {
	// labels are reached by a jump backwards or into a loop.
	labels map[*ir.Label]bool
	// loops hold such a label or an ENTRY, and map to a statement at fault.
	loops map[ir.Stmt]ir.Stmt
}

func findTangles(body []ir.Stmt) tangles {
	f := tangleFinder{
		tangles: tangles{map[*ir.Label]bool{}, map[ir.Stmt]ir.Stmt{}},
		placed:  map[*ir.Label]*nesting{}, waiting: map[*ir.Label][]jump{},
	}
	f.walk(body, &nesting{})
	return f.tangles
}

// nesting is a chain of loops, innermost first.
type nesting struct {
	loop  ir.Stmt
	outer *nesting
}

func (n *nesting) within(m *nesting) bool {
	for ; n != nil; n = n.outer {
		if n == m {
			return true
		}
	}
	return false
}

type jump struct {
	from  ir.Stmt
	where *nesting
}

type tangleFinder struct {
	tangles
	placed  map[*ir.Label]*nesting
	waiting map[*ir.Label][]jump
}

func (f *tangleFinder) walk(list []ir.Stmt, where *nesting) {
	for _, s := range list {
		ir.Targets(s, func(l *ir.Label) { f.jump(l, jump{s, where}) })
		inner := where
		switch s := s.(type) {
		case *ir.Place:
			f.place(s.Label, where)
		case *ir.Entry:
			f.mark(where, s)
		case *ir.Cycle:
			f.place(s.Head, where)
			inner = &nesting{s, where}
		case *ir.Loop, *ir.While, *ir.Opaque:
			inner = &nesting{s, where}
		}
		ir.Bodies(s, func(body []ir.Stmt) { f.walk(body, inner) })
	}
}

func (f *tangleFinder) jump(to *ir.Label, j jump) {
	target, backwards := f.placed[to]
	if !backwards {
		f.waiting[to] = append(f.waiting[to], j)
		return
	}
	for n := j.where; n != nil; n = n.outer {
		if cycle, ok := n.loop.(*ir.Cycle); ok && cycle.Head == to {
			return
		}
	}
	f.labels[to] = true
	f.mark(target, j.from)
}

func (f *tangleFinder) place(l *ir.Label, where *nesting) {
	if _, done := f.placed[l]; done {
		return
	}
	f.placed[l] = where
	if i := slices.IndexFunc(f.waiting[l], func(j jump) bool { return !j.where.within(where) }); i >= 0 {
		f.labels[l] = true
		f.mark(where, f.waiting[l][i].from)
	}
}

func (f *tangleFinder) mark(where *nesting, cause ir.Stmt) {
	for n := where; n.loop != nil; n = n.outer {
		f.loops[n.loop] = cause
	}
}
