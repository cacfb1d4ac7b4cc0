package schedule

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// path describes a reference without its subscripts.
type path struct {
	root *ir.Var
	// shape spells each step, and fields the members among them.
	shape, fields string
}

// pathOf takes a reference apart. The subscripts come fastest varying first.
func pathOf(e ir.Expr) (p path, subs []ir.Expr) {
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		p.root = e.Var
	case *ir.Index:
		p, subs = pathOf(e.Base)
		p.shape, subs = p.shape+"[]", slices.Concat(e.Subs, subs)
	case *ir.Deref:
		p, subs = pathOf(e.X)
		p.shape += "*"
	case *ir.Member:
		p, subs = pathOf(e.Base)
		overlaps := slices.ContainsFunc(ir.Bare(e.Base).Type().Fields, func(f *ir.Field) bool {
			return f.Bits > 0 || f != e.Field && f.Offset == e.Field.Offset
		})
		if overlaps {
			p.root = nil
		}
		member := fmt.Sprintf(".%d", e.Field.Offset)
		if p.shape += member; len(subs) > 0 || e.T.Kind != ir.Pointer {
			p.fields += member
		}
	}
	return p, subs
}

// storageClasses tells, for each way to spell a reference, which storage it reaches.
func (n *scheduler) storageClasses() map[path]int {
	classes := map[path]int{}
	for e, class := range n.separation.Class {
		if p, _ := pathOf(e); p.root != nil {
			if other, known := classes[p]; known && other != class {
				class = -1
			}
			classes[p] = class
		}
	}
	return classes
}

// describe finds the accesses of all statements.
func (n *scheduler) describe() {
	d := &describer{scheduler: n, classes: n.storageClasses(), arrays: map[any]*array{}, paths: map[*array][]path{}, flat: map[*array][]flattened{}}
	for _, s := range n.statements {
		d.statement, s.tests = s, slices.Clone(s.tests)
		for i, t := range s.tests {
			before := len(s.accesses)
			d.read(t.cond, s.loops[:t.depth])
			s.tests[i].reads = slices.Clone(s.accesses[before:])
		}
		ir.Walk(s.body, func(stmt ir.Stmt) bool {
			if a, ok := stmt.(*ir.Assign); ok {
				d.read(a.Value, s.loops)
				d.reference(ir.Bare(a.Target), s.loops, true)
			} else {
				d.read(stmt.(*ir.If).Cond, s.loops)
			}
			return true
		})
	}
	for _, a := range d.order {
		d.finish(a)
	}
	for _, s := range n.statements {
		n.checkTests(s)
	}
}

type describer struct {
	*scheduler
	statement *statement
	classes   map[path]int
	// arrays is keyed by a class of storage, a local variable or a scratch.
	arrays map[any]*array
	order  []*array
	paths  map[*array][]path
	flat   map[*array][]flattened
}

func (d *describer) read(e ir.Expr, loops []*ir.Loop) {
	ir.Inspect(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Ref:
			if x.Var.Storage == nil || slices.ContainsFunc(loops, func(loop *ir.Loop) bool { return loop.Index == x.Var }) {
				return false
			}
		case *ir.Index, *ir.Member, *ir.Deref:
		case *ir.Substring, *ir.AddressOf, *ir.Aggregate:
			giveUp("it reads something other than a number")
		default:
			return true
		}
		d.reference(x, loops, false)
		return false
	})
}

func (d *describer) reference(e ir.Expr, loops []*ir.Loop, write bool) {
	p, subs := pathOf(e)
	if p.root == nil || p.root.Storage == nil || !e.Type().IsScalar() || d.isIndex(p.root) {
		giveUp("it has a reference that cannot be described")
	}
	if slices.Contains(d.reduced(), p.root) {
		d.shared[p.root] = true
		return
	}
	for _, sub := range subs {
		d.read(sub, loops)
	}
	a := &access{array: d.arrayOf(p, loops), expr: e, write: write, fields: p.fields}
	a.array.written = a.array.written || write
	d.paths[a.array] = append(d.paths[a.array], p)
	for _, sub := range subs {
		value, ok := d.polynomialOf(sub, loops, true)
		if ok && len(subs) == 1 {
			d.flat[a.array] = append(d.flat[a.array], flattened{a, d.statement.domain, value})
		}
		a.subs = append(a.subs, subscriptOf(sub, value, ok, loops, d.assigned))
	}
	if s := a.array.scratch; s != nil {
		s.accesses = append(s.accesses, a)
	} else {
		d.shared[d.canonical(p.root)] = true
	}
	d.statement.accesses = append(d.statement.accesses, a)
}

func subscriptOf(e ir.Expr, value polynomial, ok bool, loops []*ir.Loop, assigned map[*ir.Var]bool) (s subscript) {
	if ok && len(value) == 0 || ok && len(value) == 1 && len(value[0].stride) == 0 {
		return subscript{polynomial{{}}.plus(1, value)[0].form, true}
	}
	isIndex := func(v *ir.Var) bool {
		return slices.ContainsFunc(loops, func(loop *ir.Loop) bool { return loop.Index == v })
	}
	throughScalar := ir.Contains(e, func(x ir.Expr) bool { return assigned[ir.VarOf(x)] && !isIndex(ir.VarOf(x)) })
	for d, loop := range loops {
		if throughScalar || ir.Mentions(e, loop.Index) {
			s.affine = s.Plus(1, column(d))
		}
	}
	return s
}

func (n *scheduler) isIndex(v *ir.Var) bool {
	for loop := range n.inputs {
		if loop.Index == v {
			return true
		}
	}
	return false
}

func (d *describer) arrayOf(p path, loops []*ir.Loop) *array {
	var key any = p.root
	s := d.scratchOf(p.root, loops)
	if class, known := d.classes[p]; s != nil {
		key = s
	} else if known && class >= 0 {
		key = class
	} else if known || slices.Contains(d.locals, p.root) || d.assigned[p.root] || p.shape != "" {
		giveUp("it has a reference whose storage is not known")
	}
	if d.arrays[key] == nil {
		d.arrays[key] = &array{scratch: s}
		d.order = append(d.order, d.arrays[key])
	}
	return d.arrays[key]
}

// finish completes the subscripts of an array, once all its accesses are known.
func (d *describer) finish(a *array) {
	paths, flat := d.paths[a], d.flat[a]
	if a.written && slices.ContainsFunc(paths, func(p path) bool {
		return p.root != paths[0].root || p.fields == paths[0].fields && p.shape != paths[0].shape || (p.fields == "") != (paths[0].fields == "")
	}) {
		giveUp("it reaches one array by two names")
	}
	if slices.ContainsFunc(flat, func(f flattened) bool { return !f.access.subs[0].exact }) {
		if a.scratch != nil || len(flat) != len(paths) && a.written {
			giveUp("a subscript is not affine")
		}
		d.delinearize(flat)
	}
	if a.scratch != nil {
		d.expand(a.scratch)
	}
}

// checkTests gives up if the IF of a test changes what the test reads, since each
// of its statements will evaluate the test again.
func (n *scheduler) checkTests(s *statement) {
	for _, t := range s.tests {
		for _, other := range n.statements {
			under := slices.ContainsFunc(other.tests, func(u test) bool { return u.cond == t.cond })
			if under && other.writesAny(t.reads) {
				giveUp("an IF changes its own condition")
			}
		}
	}
}

func (s *statement) writesAny(reads []*access) bool {
	return s.touches(func(a *access) bool {
		return a.write && slices.ContainsFunc(reads, func(read *access) bool { return read.array == a.array })
	})
}
