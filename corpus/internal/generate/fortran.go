package generate

import (
	"fmt"
	"strings"
)

type fortranWriter struct {
	*Nest
	labels
	text  *strings.Builder
	depth int
	// current is the routine being written.
	current *routine
}

var fortranTypes = map[typ]string{logical: "LOGICAL", integer: "INTEGER", double: "DOUBLE PRECISION", doubleComplex: "COMPLEX*16"}

// line writes a statement, continued as needed. A label of 0 is none.
func (w *fortranWriter) line(label int, format string, args ...any) {
	w.text.WriteString(FixedForm(label, w.depth, fmt.Sprintf(format, args...)))
}

// FixedForm lays out a Fortran statement in capitals, depth levels in. A label of 0 is none.
func FixedForm(label, depth int, statement string) (text string) {
	margin := "      "
	if label != 0 {
		margin = fmt.Sprintf("%5d ", label)
	}
	indent := strings.Repeat("  ", depth)
	rest := strings.ToUpper(statement)
	for width := 66 - len(indent); len(rest) > width; margin = "     $" {
		cut := strings.LastIndexByte(rest[:width], ' ')
		if cut < width/2 {
			cut = width
		}
		text += margin + indent + rest[:cut] + "\n"
		rest = rest[cut:]
	}
	return text + margin + indent + rest + "\n"
}

// mark writes a label, if anything goes to it.
func (w *fortranWriter) mark(label int) {
	if label != 0 {
		w.line(label, "CONTINUE")
	}
}

func (w *fortranWriter) file() {
	w.routine(w.main)
	for _, r := range w.helpers {
		w.routine(r)
	}
}

func (w *fortranWriter) routine(r *routine) {
	w.opening(r)
	w.statements(r.body)
	w.line(0, "END")
}

// opening writes a routine as far as the end of its declarations.
func (w *fortranWriter) opening(r *routine) {
	w.current, w.labels = r, labels{}
	kind := "SUBROUTINE"
	if r.result != nil {
		kind = fortranTypes[r.result.typ] + " FUNCTION"
	}
	w.line(0, "%s %s(%s)", kind, w.external(r.name), joined(r.params, w.name))
	w.declarations(r.usage())
}

func (w *fortranWriter) name(v *variable) string {
	if v == w.current.result {
		return w.external(w.current.name)
	}
	return v.name
}

func (w *fortranWriter) declarations(u *usage) {
	for _, t := range []typ{integer, logical, double, doubleComplex} {
		var names []string
		for _, v := range u.variables {
			if v.typ == t && v != w.current.result {
				names = append(names, w.declarator(v))
			}
		}
		for _, callee := range u.callees {
			if callee.result != nil && callee.result.typ == t {
				names = append(names, w.external(callee.name))
			}
		}
		if names != nil {
			w.line(0, "%s %s", fortranTypes[t], strings.Join(names, ", "))
		}
	}
	for _, v := range u.ofClass(global) {
		w.line(0, "COMMON /%s/ %s", w.external(v.name), v.name)
	}
	for _, v := range u.ofClass(saved) {
		w.line(0, "SAVE %s", v.name)
	}
	for _, v := range u.ofClass(overlay) {
		w.line(0, "EQUIVALENCE (%s(%d), %s)", v.host.name, v.host.dims[0].low+v.offset, v.name)
	}
	if u.ops[opSquare] {
		w.line(0, "DOUBLE PRECISION SQUARE, SIDE")
		w.line(0, "SQUARE(SIDE) = SIDE*SIDE")
	}
	if u.ops[opNext] {
		w.line(0, "NEXT(I) = I + 1")
	}
}

func (w *fortranWriter) declarator(v *variable) string {
	if v.dims == nil {
		return v.name
	}
	var bounds []string
	for i, d := range v.dims {
		text := w.expr(d.high)
		if i == len(v.dims)-1 && v.assumed != "" {
			text = v.assumed
		}
		if d.low != 1 {
			text = fmt.Sprintf("%d:%s", d.low, text)
		}
		bounds = append(bounds, text)
	}
	return v.name + "(" + strings.Join(bounds, ",") + ")"
}

func (w *fortranWriter) statements(list []*stmt) {
	for _, s := range list {
		switch s.action {
		case branching:
			w.branch(s)
		case counting:
			w.do(s, 0)
		case looping:
			w.loop(s)
		default:
			w.line(0, "%s", w.simple(s))
		}
	}
}

func (w *fortranWriter) indented(list []*stmt) {
	w.depth++
	w.statements(list)
	w.depth--
}

func (w *fortranWriter) simple(s *stmt) string {
	switch s.action {
	case assigning:
		return w.expr(s.args[0]) + " = " + w.expr(s.args[1])
	case calling:
		return "CALL " + w.expr(s.args[0])
	case printing:
		return "WRITE (*,'(I12)') " + w.expr(s.args[0])
	case returning:
		return "RETURN"
	}
	t := w.innermost()
	word, label := "EXIT", &t.exit
	if s.action == cycling {
		word, label = "CYCLE", &t.cycle
	}
	if t.loop.form == block {
		return word
	}
	return fmt.Sprint("GO TO ", w.need(label))
}

func (w *fortranWriter) branch(s *stmt) {
	test := w.expr(s.args[0])
	switch {
	case s.form == terse && s.orElse == nil && len(s.body) == 1 && s.body[0].action != branching && !s.body[0].isLoop():
		w.line(0, "IF (%s) %s", test, w.simple(s.body[0]))
	case s.form == goTo || s.form == arithmeticIf:
		w.branchByLabels(s)
	default:
		w.line(0, "IF (%s) THEN", test)
		w.indented(s.body)
		if s.orElse != nil {
			w.line(0, "ELSE")
			w.indented(s.orElse)
		}
		w.line(0, "END IF")
	}
}

func (w *fortranWriter) branchByLabels(s *stmt) {
	test, otherwise, end := s.args[0], w.fresh(), 0
	if s.form == arithmeticIf && test.op == opGreater {
		then := w.fresh()
		w.line(0, "IF (%s) %d, %d, %d", w.expr(sub(test.args[0], test.args[1])), otherwise, otherwise, then)
		w.mark(then)
	} else {
		w.line(0, "IF (.NOT. (%s)) GO TO %d", w.expr(test), otherwise)
	}
	w.statements(s.body)
	if s.orElse != nil {
		w.line(0, "GO TO %d", w.need(&end))
	}
	w.mark(otherwise)
	w.statements(s.orElse)
	w.mark(end)
}

// do writes a DO loop. If shared is not 0, it is the outer loop's label, to end on.
func (w *fortranWriter) do(s *stmt, shared int) {
	t := w.push(s)
	defer w.pop()
	control := s.args
	if control[2].is(1) {
		control = control[:2]
	}
	if s.form == block {
		w.line(0, "DO %s = %s", s.index.name, joined(control, w.expr))
		w.indented(s.body)
		w.line(0, "END DO")
		return
	}
	t.cycle = shared
	w.line(0, "DO %d %s = %s", w.need(&t.cycle), s.index.name, joined(control, w.expr))
	if last := len(s.body) - 1; last >= 0 && canShareLabel(s, s.body[last]) {
		w.indented(s.body[:last])
		w.depth++
		w.do(s.body[last], t.cycle)
		w.depth--
	} else {
		w.indented(s.body)
	}
	if shared == 0 {
		w.mark(t.cycle)
		w.mark(t.exit)
	}
}

func canShareLabel(outer, inner *stmt) bool {
	return inner.action == counting && inner.form == sharedLabel && !jumps(outer.body) && !jumps(inner.body)
}

// loop writes a loop that steps its own index.
func (w *fortranWriter) loop(s *stmt) {
	t := w.push(s)
	defer w.pop()
	test, top := w.expr(s.args[1]), w.fresh()
	w.line(0, "%s = %s", s.index.name, w.expr(s.args[0]))
	switch s.form {
	case while:
		w.line(0, "DO WHILE (%s)", test)
	case goTo:
		w.line(top, "IF (.NOT. (%s)) GO TO %d", test, w.need(&t.exit))
	default:
		w.mark(top)
	}
	w.indented(s.body)
	w.mark(t.cycle)
	w.indented(sequence(increment(s)))
	switch s.form {
	case while:
		w.line(0, "END DO")
	case goTo:
		w.line(0, "GO TO %d", top)
	default:
		w.line(0, "IF (%s) GO TO %d", test, top)
	}
	w.mark(t.exit)
}

// increment is the statement that steps the index of a loop.
func increment(loop *stmt) *stmt {
	index := loop.index.at()
	return &stmt{action: assigning, form: terse, args: []*expr{index, add(index, loop.args[2])}}
}

func (w *fortranWriter) expr(e *expr) string { return speller(w.spell).within(loosest, e) }

func (w *fortranWriter) spell(e *expr) (string, int) {
	spell := speller(w.spell)
	switch e.op {
	case opConstant:
		return constant(e, "D0")
	case opRef:
		if len(e.args) == 0 {
			return w.name(e.v), primary
		}
		return spell.apply(e.v.name, e.args)
	case opCall:
		return spell.apply(w.external(e.callee.name), e.args)
	case opConvert:
		return spell.apply(map[typ]string{integer: "INT", double: "DBLE", doubleComplex: "DCMPLX"}[e.typ], e.args)
	}
	s := spellings[e.op]
	if s.precedence == primary {
		return spell.apply(s.fortran, e.args)
	}
	return spell.infix(e, s.fortran, s.precedence)
}
