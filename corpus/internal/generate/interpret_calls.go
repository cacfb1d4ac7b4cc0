package generate

func (m *machine) call(e *expr) cell {
	r := e.callee
	// All actuals come first, since one of them may call the same routine.
	passed := make([]view, len(r.params))
	for i, param := range r.params {
		passed[i] = m.actual(param, e.args[i])
	}
	// Arrays come last, so the extents that they need are bound by then.
	for i, param := range r.params {
		m.bindDummy(param, passed[i])
	}
	if m.language == Fortran {
		m.frames = append(m.frames, frame{})
		defer func() { m.frames = m.frames[:len(m.frames)-1] }()
	}
	if m.usages[r] == nil {
		m.usages[r] = r.usage()
	}
	m.enter(r, m.usages[r])
	m.steps += 4
	if r.result == nil {
		return 0
	}
	return m.load(r.result, 0)
}

// actual returns the storage that a callee may reach through a parameter.
func (m *machine) actual(param *variable, arg *expr) view {
	if param.class == input && (m.language == C || arg.op != opRef) {
		return view{cells: []cell{converted(param.typ, arg.typ, m.eval(arg))}}
	}
	if m.language == C && param.open {
		return m.pointerTo(arg)
	}
	w := m.views[arg.v.id]
	at := m.offset(arg)
	require(at <= len(w.cells), "a subscript past the end of what was passed")
	cells := w.cells[at:]
	if m.language == C && len(arg.args) > 1 {
		cells = cells[:w.extents[0]-m.integer(arg.args[0])] // C may not run on into the next row
	}
	return view{cells: cells, actual: arg.v}
}

func (m *machine) bindDummy(param *variable, passed view) {
	if !param.open {
		m.bind(param, passed.cells)
		m.views[param.id].actual = passed.actual
		return
	}
	declared, _ := m.shape(param)
	last := len(param.dims) - 1
	if m.language == C {
		hasFixedRows := last > 0 && param.layout != rowPointers
		require(!hasFixedRows || declared.extents[0] == passed.extents[0], "rows of another length")
	} else {
		passed.origin = declared.origin
		passed.extents = declared.extents
		passed.extents[last] = len(passed.cells)
	}
	m.views[param.id] = passed
}

// A frame says how one call of a Fortran routine has touched each cell so far.
type frame map[*cell]touch

type touch struct {
	by               *variable
	written, aliased bool
}

// checkAliases holds every running routine to Fortran's rule: what it writes, it knows by one name only.
func (m *machine) checkAliases(v *variable, c *cell, writing bool) {
	for depth := len(m.frames) - 1; depth >= 0 && v != nil && v.class != local; depth-- {
		t := m.frames[depth][c]
		if t.by != nil && t.by != v && !m.mayAlias(t.by, v) {
			t.aliased = true
		}
		t.by = v
		t.written = t.written || writing
		require(!t.written || !t.aliased, "a written dummy argument with an alias")
		m.frames[depth][c] = t
		if v.class != global {
			v = m.views[v.id].actual
		}
	}
}

func (m *machine) mayAlias(v, w *variable) bool {
	return m.Aliases && v.class == argument && w.class == argument && v.dims != nil && w.dims != nil
}
