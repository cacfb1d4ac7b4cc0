// Package jumps finds the control flow that a forward walk cannot follow.
//
//	   GOTO 20                 label 20 is unstructured, since a jump from outside enters its loop;
//	   DO I = 1, N             so is that loop, and any loop around both
//	20    A(I) = 0
//	   END DO
package jumps

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Unstructured is the labels and loops of a routine that such jumps touch.
type Unstructured struct {
	// Labels are reached by a jump backwards or into a loop.
	Labels map[*ir.Label]bool
	// Loops hold such a label or an ENTRY, and map to a statement at fault.
	Loops map[ir.Stmt]ir.Stmt
}

// Find searches the body of a routine.
func Find(body []ir.Stmt) Unstructured {
	f := finder{
		Unstructured: Unstructured{Labels: map[*ir.Label]bool{}, Loops: map[ir.Stmt]ir.Stmt{}},
		placed:       map[*ir.Label]*nesting{},
		waiting:      map[*ir.Label][]jump{},
	}
	f.walk(body, &nesting{})
	return f.Unstructured
}

type finder struct {
	Unstructured
	// placed holds the labels passed so far, and waiting the jumps to those still to come.
	placed  map[*ir.Label]*nesting
	waiting map[*ir.Label][]jump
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

func (f *finder) walk(list []ir.Stmt, where *nesting) {
	for _, s := range list {
		ir.Targets(s, func(l *ir.Label) { f.jump(l, jump{s, where}) })
		inner := where
		switch s := s.(type) {
		case *ir.LabelDef:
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

func (f *finder) jump(to *ir.Label, j jump) {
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
	f.Labels[to] = true
	f.mark(target, j.from)
}

func (f *finder) place(l *ir.Label, where *nesting) {
	if _, done := f.placed[l]; done {
		return
	}
	f.placed[l] = where
	if i := slices.IndexFunc(f.waiting[l], func(j jump) bool { return !j.where.within(where) }); i >= 0 {
		f.Labels[l] = true
		f.mark(where, f.waiting[l][i].from)
	}
}

func (f *finder) mark(where *nesting, cause ir.Stmt) {
	for n := where; n.loop != nil; n = n.outer {
		f.Loops[n.loop] = cause
	}
}
