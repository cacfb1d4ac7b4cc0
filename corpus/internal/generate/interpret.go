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
	// origin is how far into the first dimension subscript 0 lies. It changes when a pointer moves.
	origin int
	// actual is the caller's variable, if this is a dummy argument that stands for one.
	actual *variable
	// rows, for row pointers, says where in cells each row starts.
	rows []int
}

// machine interprets one call of a nest.
type machine struct {
	language Language
	Options
	// views is indexed by a variable's id; nothing is recursive.
	views   []view
	steps   int
	lines   int
	printed strings.Builder
	// frames has an entry for each Fortran callee that is running, to find forbidden aliases.
	frames []frame
	// usages saves working out a routine's at each call.
	usages map[*routine]*usage
}

// shape evaluates a variable's extents, and returns a view with no cells yet.
func (m *machine) shape(v *variable) (w view, size int) {
	size = 1
	if len(v.dims) > 0 {
		w.origin = -v.dims[0].low
	}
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
	if v.open {
		m.views[v.id] = view{} // a pointer that points nowhere yet
		return
	}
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
	if len(ref.args) == 0 {
		return 0
	}
	w := &m.views[ref.v.id]
	n := m.integer(ref.args[0]) + w.origin
	require(0 <= n && n < w.extents[0], "a subscript out of bounds")
	return m.lineStart(ref) + n
}

// lineStart is the place of the C row, or the Fortran column, that a reference lies in.
func (m *machine) lineStart(ref *expr) (at int) {
	w := &m.views[ref.v.id]
	stride := w.extents[0]
	for i := 1; i < len(ref.args); i++ {
		n := m.integer(ref.args[i]) - ref.v.dims[i].low
		require(0 <= n && n < w.extents[i], "a subscript out of bounds")
		if w.rows != nil {
			return w.rows[n]
		}
		at += n * stride
		stride *= w.extents[i]
	}
	return at
}

// pointerTo returns what a C pointer to an array, or to one of its elements, may reach.
func (m *machine) pointerTo(ref *expr) view {
	w := m.views[ref.v.id]
	require(w.cells != nil, "a pointer that was never set")
	if len(ref.args) == 0 {
		return w
	}
	length, origin := w.extents[0], w.origin+m.integer(ref.args[0])
	require(0 <= origin && origin <= length, "a pointer outside its array")
	return view{cells: w.cells[m.lineStart(ref):][:length], extents: [3]int{length}, origin: origin}
}

func (m *machine) access(v *variable, at int, writing bool) *cell {
	cells := m.views[v.id].cells
	require(at < len(cells), "a subscript past the end of what was passed")
	m.checkAliases(v, &cells[at], writing)
	return &cells[at]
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

// run returns the jump that ended the statements, or nil.
func (m *machine) run(list []*stmt) (jump *stmt) {
	for _, s := range list {
		m.tick()
		switch s.action {
		case assigning:
			target, value := s.args[0], m.eval(s.args[1])
			m.store(target.v, m.offset(target), s.args[1].typ, value)
		case pointing:
			m.views[s.args[0].v.id] = m.pointerTo(s.args[1])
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
