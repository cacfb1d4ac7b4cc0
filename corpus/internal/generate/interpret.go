package generate

import (
	"fmt"
	"math"
	"strings"
)

const (
	// maxSteps and maxLines keep each call quick.
	maxSteps = 40000
	maxLines = 200
)

// A cell holds a value of any type. NaN is a value that was never set.
type cell = complex128

// invalid is the panic that abandons a call on which the program is not valid.
type invalid string

func require(holds bool, why invalid) {
	if !holds {
		panic(why)
	}
}

// A view is a variable's storage, from its first element on.
type view struct {
	cells   []cell
	extents [3]int
	// rows, for row pointers, says where in cells each row starts.
	rows []int
}

// machine interprets one call of a nest.
type machine struct {
	language Language
	inexact  bool
	// views is indexed by a variable's id; nothing is recursive.
	views   []view
	steps   int
	lines   int
	printed strings.Builder
	// touched is kept while a Fortran callee runs, to find forbidden aliases.
	touched map[*cell]touch
}

type touch struct {
	by               *variable
	written, aliased bool
}

// shape evaluates a variable's extents, and returns a view with no cells yet.
func (m *machine) shape(v *variable) (w view, size int) {
	size = 1
	for i, d := range v.dims {
		w.extents[i] = max(0, m.integer(d.high)-d.low+1)
		declared := v.assumed == "" || i < len(v.dims)-1
		require(m.language != C || !declared || w.extents[i] > 0, "an empty array")
		size *= w.extents[i]
	}
	require(size <= 20000, "too big an array")
	return w, size
}

func (m *machine) allocate(v *variable) {
	w, size := m.shape(v)
	w.cells = make([]cell, size)
	for i := range w.cells {
		w.cells[i] = complex(math.NaN(), 0)
	}
	m.views[v.id] = w
}

// bind lays a variable over existing storage.
func (m *machine) bind(v *variable, cells []cell) {
	w, size := m.shape(v)
	require(size <= len(cells), "an array declared bigger than it is")
	w.cells = cells[:size]
	m.views[v.id] = w
}

// offset checks a reference's subscripts and returns its place in the view.
func (m *machine) offset(ref *expr) int {
	w := &m.views[ref.v.id]
	at, stride := 0, 1
	for i, subscript := range ref.args {
		n := m.integer(subscript) - ref.v.dims[i].low
		require(0 <= n && n < w.extents[i], "a subscript out of bounds")
		if i == 1 && w.rows != nil {
			return at + w.rows[n]
		}
		at += n * stride
		stride *= w.extents[i]
	}
	return at
}

func (m *machine) access(v *variable, at int, writing bool) *cell {
	c := &m.views[v.id].cells[at]
	if m.touched != nil {
		t := m.touched[c]
		t = touch{v, t.written || writing, t.aliased || t.by != nil && t.by != v}
		require(!t.written || !t.aliased, "a written dummy argument with an alias")
		m.touched[c] = t
	}
	return c
}

func (m *machine) load(v *variable, at int) cell {
	value := *m.access(v, at, false)
	require(!math.IsNaN(real(value)), "a value that was never set")
	return value
}

func (m *machine) store(v *variable, at int, from typ, value cell) {
	value = converted(v.typ, from, value)
	if v.typ == pointer {
		m.checkPointer(v.host, value)
	}
	*m.access(v, at, true) = value
}

func (m *machine) checkPointer(array *variable, value cell) {
	at := int(real(value)) - array.dims[0].low
	require(0 <= at && at <= m.views[array.id].extents[0], "a pointer outside its array")
}

// enter sets up a routine's own variables and runs it.
func (m *machine) enter(r *routine, u *usage) {
	for _, v := range u.variables {
		switch v.class {
		case local:
			m.allocate(v)
		case overlay:
			m.bind(v, m.views[v.host.id].cells[v.offset:])
		}
	}
	m.run(r.body)
}

func (m *machine) call(e *expr) cell {
	r := e.callee
	// Arrays come last, so the extents that they need are bound by then.
	for i, param := range r.params {
		m.bind(param, m.actual(param, e.args[i]))
	}
	if m.language == Fortran && m.touched == nil {
		m.touched = map[*cell]touch{}
		defer func() { m.touched = nil }()
	}
	m.enter(r, r.usage())
	m.steps += 10
	if r.result == nil {
		return 0
	}
	return m.load(r.result, 0)
}

// actual returns the storage that a callee may reach through a parameter.
func (m *machine) actual(param *variable, arg *expr) []cell {
	if param.class == input && (m.language == C || arg.op != opRef) {
		return []cell{converted(param.typ, arg.typ, m.eval(arg))}
	}
	w := m.views[arg.v.id]
	cells := w.cells[m.offset(arg):]
	if m.language == C && len(arg.args) > 1 {
		return cells[:w.extents[0]-m.integer(arg.args[0])] // C may not run on into the next row
	}
	return cells
}

// run returns the jump that ended the statements, or nil.
func (m *machine) run(list []*stmt) (jump *stmt) {
	for _, s := range list {
		m.tick()
		switch s.action {
		case assigning:
			target, value := s.args[0], m.eval(s.args[1])
			m.store(target.v, m.offset(target), s.args[1].typ, value)
		case branching:
			if m.holds(s.args[0]) {
				jump = m.run(s.body)
			} else {
				jump = m.run(s.orElse)
			}
		case counting, looping:
			jump = m.loop(s)
		case calling:
			m.call(s.args[0])
		case printing:
			m.lines++
			require(m.lines <= maxLines, "too much output")
			fmt.Fprintf(&m.printed, "%12d\n", m.integer(s.args[0]))
		default:
			jump = s
		}
		if jump != nil {
			return jump
		}
	}
	return nil
}

func (m *machine) tick() {
	m.steps++
	require(m.steps <= maxSteps, "too many steps")
}

func (m *machine) loop(s *stmt) (jump *stmt) {
	if s.form == declaring {
		defer m.shadow(s.index)()
	}
	first := m.eval(s.args[0])
	var trips, step int
	if s.action == counting {
		step = m.integer(s.args[2])
		require(step != 0, "a DO step of zero")
		trips = (m.integer(s.args[1]) - int(real(first)) + step) / step
	}
	m.store(s.index, 0, s.args[0].typ, first)
	for trip := 0; m.continues(s, trip, trips); trip++ {
		m.tick()
		restore := m.shadow(s.locals...)
		jump = m.run(s.body)
		restore()
		if jump != nil && jump.action == exiting {
			break
		}
		if jump != nil && jump.action == returning {
			return jump
		}
		if s.action == looping {
			step = m.integer(s.args[2])
		}
		m.advance(s.index, step)
	}
	return nil
}

func (m *machine) continues(s *stmt, trip, trips int) bool {
	if s.action == counting {
		return trip < trips
	}
	return trip == 0 && s.form == testAtBottom || m.holds(s.args[1])
}

// advance adds to a scalar and returns its old value.
func (m *machine) advance(v *variable, by int) cell {
	old := m.load(v, 0)
	m.store(v, 0, integer, old+number(by))
	return old
}

// shadow declares variables anew, and returns the function that ends their scope.
func (m *machine) shadow(variables ...*variable) (restore func()) {
	var outer []view
	for _, v := range variables {
		outer = append(outer, m.views[v.id])
		m.allocate(v)
	}
	return func() {
		for i, v := range variables {
			m.views[v.id] = outer[i]
		}
	}
}
