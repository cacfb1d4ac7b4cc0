package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// location is a piece of memory: origin plus the sum of subscripts times strides.
type location struct {
	origin sym.Poly
	dims   []dimension
	// size is in bytes. It is 0 for an unknown part of whatever origin points into.
	size int64
	t    *ir.Type
	// partial is set if a store here may leave some of the bytes as they were.
	partial bool
	// punned is set for a member of a union, whose type proves nothing.
	punned bool
	// inRecord is set for a component of a derived type.
	inRecord bool
}

// dimension is one subscript, counted from 0.
type dimension struct {
	sub, stride sym.Poly
	// extent is the number of elements, if declared. If bounded, sub stays below it.
	extent            sym.Poly
	declared, bounded bool
}

// isInside returns the condition that the subscript is within the extent.
func (d dimension) isInside(t *sym.Table) *sym.Cond {
	return t.Between(sym.Int(0), d.sub, d.extent.Plus(-1))
}

func (l location) base() *sym.Atom { return baseOf(l.origin) }

func (l location) address(t *sym.Table) sym.Poly {
	address := l.origin
	for _, d := range l.dims {
		address = address.Add(t.Mul(d.sub, d.stride))
	}
	return address
}

func (l location) inBounds(t *sym.Table) *sym.Cond {
	bounds := sym.True
	for _, d := range l.dims {
		if d.bounded {
			bounds = t.And(bounds, d.isInside(t))
		}
	}
	return bounds
}

// startOf returns a location in an object, for questions of aliasing.
func startOf(o *object) location { return location{origin: o.Address.Poly(), t: o.ValueType()} }

// somewhere widens a location to all that can be reached from its base.
func (l location) somewhere() location {
	if base := l.base(); base != nil {
		l.origin = base.Poly()
	}
	l.dims = nil
	l.size = 0
	l.partial = true
	return l
}

// sameShape reports whether two locations can be compared subscript by subscript.
func sameShape(a, b location) bool {
	if a.size != b.size || len(a.dims) != len(b.dims) || !a.origin.Equal(b.origin) {
		return false
	}
	for i, d := range a.dims {
		// Only the slowest subscript may leave its dimension without landing in the next.
		staysInside := i == len(a.dims)-1 || d.bounded && b.dims[i].bounded
		if !d.stride.Equal(b.dims[i].stride) || !staysInside {
			return false
		}
	}
	return true
}

// access is a read or a write, for every iteration of the loops around it.
type access struct {
	location
	write bool
	// guard holds exactly when the access happens.
	guard *sym.Cond
	// frame is the innermost loop around the access, inside the summarized code.
	frame *frame
	// covered marks the read of a scalar that the code has surely assigned before.
	covered bool
	// effect is set on an access to the world, or to everything that a call can reach.
	effect Cause

	expr ir.Expr
	stmt ir.Stmt
	// call is the outermost call that the access happens in, if any; a hidden
	// access reaches its object by another way than that call's arguments.
	call   *ir.Call
	hidden bool
	// inCallee is this access as the summary of that call's routine has it.
	inCallee *access
	// top is the position of the statement of the loop's body that holds the access.
	top int
}

func (a *access) isWrite() bool { return a.write }

// isInCall reports whether a callee makes the access.
func (a *access) isInCall() bool { return a.call != nil }

// isExact reports whether the bytes of the access are known, and a store sets them all.
func (a *access) isExact() bool { return a.size > 0 && !a.partial }

// isUnconditional reports whether the code's own text makes the access, at a known place, on every path.
func (a *access) isUnconditional() bool { return a.call == nil && a.guard == sym.True && a.size > 0 }

// where returns the accesses that pass a test, in a new list.
func where(accesses []*access, test func(*access) bool) []*access {
	return slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool { return !test(a) })
}

// frame is one activation of a loop inside summarized code.
type frame struct {
	stmt    ir.Stmt
	counter *sym.Atom
	// last is the counter's final value, if counted. It is negative for no trips.
	last    sym.Poly
	counted bool
	// inRange holds for the values of the counter that are run.
	inRange *sym.Cond
	outer   *frame
}

// counters lists the counters of f and the loops around it, outermost first.
func (f *frame) counters() []*sym.Atom {
	if f == nil {
		return nil
	}
	return append(f.outer.counters(), f.counter)
}

// translation applies a substitution to accesses, keeping shared frames shared.
type translation struct {
	*sym.Subst
	// root becomes the frame around what had none.
	root   *frame
	frames map[*frame]*frame
}

func translate(s *sym.Subst, root *frame) *translation {
	return &translation{s, root, map[*frame]*frame{}}
}

func (tr *translation) frame(f *frame) *frame {
	if f == nil {
		return tr.root
	}
	if tr.frames[f] == nil {
		tr.frames[f] = &frame{
			stmt:    f.stmt,
			counter: tr.Atom(f.counter).Atom(),
			last:    tr.Poly(f.last),
			counted: f.counted,
			inRange: tr.Cond(f.inRange),
			outer:   tr.frame(f.outer),
		}
	}
	return tr.frames[f]
}

func (tr *translation) access(a *access) *access {
	c := *a
	tr.rewrite(&c)
	return &c
}

func (tr *translation) rewrite(a *access) {
	a.origin = tr.Poly(a.origin)
	a.guard = tr.Cond(a.guard)
	a.frame = tr.frame(a.frame)
	a.dims = tr.dimensions(a.dims)
}

// dimensions returns its argument itself if nothing changes, which is common and saves most of the memory.
func (tr *translation) dimensions(dims []dimension) []dimension {
	translated, isCopy := dims, false
	for i, d := range dims {
		sub, stride, extent := tr.Poly(d.sub), tr.Poly(d.stride), tr.Poly(d.extent)
		if sub.Equal(d.sub) && stride.Equal(d.stride) && extent.Equal(d.extent) {
			continue
		}
		if !isCopy {
			translated = slices.Clone(dims)
			isCopy = true
		}
		translated[i] = dimension{sub, stride, extent, d.declared, d.bounded}
	}
	return translated
}

// all leaves out the accesses that turn out never to happen.
func (tr *translation) all(accesses []*access) []*access {
	translated := make([]*access, 0, len(accesses))
	for _, a := range accesses {
		if c := tr.access(a); c.guard != sym.False {
			translated = append(translated, c)
		}
	}
	return translated
}

// inPlace is all for accesses that nothing else refers to.
func (tr *translation) inPlace(accesses []*access) []*access {
	for _, a := range accesses {
		tr.rewrite(a)
	}
	return slices.DeleteFunc(accesses, func(a *access) bool { return a.guard == sym.False })
}
