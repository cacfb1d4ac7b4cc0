package lower

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file begins and ends the lives of Fortran's local variables, and of temporaries.

// later asks for something to be done when the temporaries are freed.
func (f *function) later(cleanup func()) { f.cleanups = append(f.cleanups, cleanup) }

// freeingTemps frees the scratch that use asks for, as soon as use is done.
func (f *function) freeingTemps(use func()) {
	mark := len(f.cleanups)
	use()
	cleanups := slices.Clone(f.cleanups[mark:])
	f.cleanups = f.cleanups[:mark]
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

// scope is a routine, a BLOCK or an ASSOCIATE whose body is being lowered.
type scope struct {
	// labels holds those that a jump can reach without leaving it, and exits what leaving does.
	labels map[*ir.Label]bool
	exits  []func()
}

// within lowers body after begin. What that asks for [function.later] is done on each way out.
func (f *function) within(begin func(), body []ir.Stmt) {
	f.openScope(begin, body)
	f.statements(body)
	f.closeScope()
}

func (f *function) closeScope() {
	f.leaveScopes(len(f.scopes) - 1)
	f.scopes = f.scopes[:len(f.scopes)-1]
}

func (f *function) openScope(begin func(), body []ir.Stmt) {
	mark := len(f.cleanups)
	begin()
	s := scope{labels: map[*ir.Label]bool{}, exits: slices.Clone(f.cleanups[mark:])}
	f.cleanups = f.cleanups[:mark]
	ir.Walk(body, func(stmt ir.Stmt) bool {
		ir.Labels(stmt, func(label *ir.Label) { s.labels[label] = true })
		return true
	})
	f.scopes = append(f.scopes, s)
}

// leaveScopes ends all but the outermost few, on the path that is being lowered.
func (f *function) leaveScopes(kept int) {
	for _, s := range slices.Backward(f.scopes[kept:]) {
		for _, exit := range slices.Backward(s.exits) {
			exit()
		}
	}
}

func (f *function) jumpTo(label *ir.Label) {
	kept := len(f.scopes)
	for i, s := range slices.Backward(f.scopes) {
		if s.labels[label] {
			break
		}
		kept = i
	}
	f.leaveScopes(kept)
	f.Jump(f.label(label))
	f.startUnreachable()
}

// rebind makes the name of a variable mean p, and returns what undoes that.
func (f *function) rebind(v *ir.Var, p place) (restore func()) {
	outer, wasBound := f.bound[v]
	f.bound[v] = p
	return func() {
		if delete(f.bound, v); wasBound {
			f.bound[v] = outer
		}
	}
}

// begin brings a local variable to life, unless it is saved. One that is mortal ends with its scope.
func (f *function) begin(v *ir.Var, isMortal bool) {
	if v.Storage == nil || homeOf(v) != ir.Automatic {
		f.fixBounds(v.Type)
		return
	}
	switch f.fixBounds(v.Type); {
	case hasHandle(v):
		if v.Pointer && whyUnsupported(v.Type.Element()) != "" {
			return // any use of it is refused
		}
		h := f.handleOfVar(v)
		if f.nullify(h); v.Allocatable && isMortal {
			f.later(func() { f.release(h) })
		}
		return
	case isSizedAtRunTime(v.Type):
		// As with gfortran, an automatic array is on the heap.
		start := f.malloc(f.sizeOf(v.Type))
		f.bound[v] = place{base: start, object: f.allocation(v.Storage, v.Name), align: max(v.Type.Align, 1)}
		f.later(func() { f.library("free", start) })
	}
	if f.zeroLocal(v); hasDefaults(v.Type) || v.Type.Element().RunsCode {
		p := f.variable(v)
		if f.setDefaults(p); isMortal {
			f.later(func() { f.releaseParts(p) })
		}
	}
}

// block makes the variables of a Fortran BLOCK. In C each has a statement for that.
func (f *function) block(s *ir.Block) {
	if !f.isFortran() {
		f.scoped(func() { f.statements(s.Body) })
		return
	}
	f.within(func() {
		for _, v := range s.Locals {
			if v.Address == nil && v.Type.Kind != ir.Function || v.Pointer {
				f.giveRoom(v)
				f.begin(v, true)
			}
		}
	}, s.Body)
}

// giveRoom puts a BLOCK's variable in the frame of the function that runs the BLOCK, so that each thread has one.
func (f *function) giveRoom(v *ir.Var) {
	switch {
	case v.Storage == nil || homeOf(v) != ir.Automatic:
	case hasHandle(v):
		for _, cell := range f.cellVars(v) {
			f.declare(cell)
		}
	case v.Type.Size > maxFrameVariable:
		start := f.malloc(f.Int(v.Type.Size))
		f.bound[v] = place{base: start, object: f.allocation(v.Storage, v.Name), align: max(v.Type.Align, 1)}
		f.later(func() { f.library("free", start) })
	case !isSizedAtRunTime(v.Type):
		f.declare(v)
	}
}

// maxFrameVariable is the size above which gfortran keeps a variable off the stack.
const maxFrameVariable = 65536
