package hazards

import (
	"fmt"
	"strings"
)

// each writes a loop over the subscripts of an array of a size, in any of the language's forms.
func (r *routine) each(index, size string, body func()) {
	r.local(integer, index)
	first := fmt.Sprint(r.b.origin())
	if r.b.chance(92) {
		r.loop(index, first, r.b.last(size), "1", body)
		return
	}
	r.do("%s = %s", index, first)
	test := index + spelled(r.b, " <= ", " < ") + size
	r.block(spelled(r.b, "do while ("+test+")", "while ("+test+")"), "end do", func() {
		body()
		r.do("%s = %[1]s + 1", index)
	})
}

// loop writes a counted loop, which runs downwards if its step is written with a minus.
func (r *routine) loop(index, first, last, step string, body func()) {
	r.local(integer, index)
	if !r.b.isFortran() {
		r.block(r.forHead(index, first, last, step), "", body)
		return
	}
	control := strings.TrimSuffix(fmt.Sprintf("%s = %s, %s, %s", index, first, last, step), ", 1")
	if r.b.chance(50) {
		r.block("do "+control, "end do", body)
		return
	}
	r.lastLabel += 10
	label := r.lastLabel
	r.do("do %d %s", label, control)
	r.indented(body)
	r.body += r.format(label, "continue")
}

func (r *routine) forHead(index, first, last, step string) string {
	test, advance := index+" <= "+last, index+" += "+step
	if size, ok := strings.CutSuffix(last, " - 1"); ok {
		test = index + " < " + size
	}
	if down, ok := strings.CutPrefix(step, "-"); ok {
		test, advance = index+" >= "+last, index+" -= "+down
	}
	if step == "1" {
		advance = pick(r.b, index+"++", "++"+index)
	}
	return fmt.Sprintf("for (%s = %s; %s; %s)", index, first, test, advance)
}

// when writes a statement under a condition.
func (r *routine) when(test, format string, args ...any) {
	statement := fmt.Sprintf(format, args...)
	if r.b.chance(60) {
		r.do("if (%s) %s", test, statement)
		return
	}
	r.block("if ("+test+")"+spelled(r.b, " then", ""), "end if", func() { r.do("%s", statement) })
}

// update writes target = target operator value. The value must bind tighter than the operator.
func (r *routine) update(target, operator, value string) {
	switch {
	case !r.b.isFortran() && r.b.chance(60):
		r.do("%s %s= %s", target, operator, value)
	case operator != "-" && r.b.chance(25):
		r.do("%s = %s %s %[1]s", target, value, operator)
	default:
		r.do("%s = %[1]s %s %s", target, operator, value)
	}
}

func (r *routine) block(head, fortranEnd string, body func()) {
	r.body += r.format(0, head+spelled(r.b, "", " {"))
	r.indented(body)
	r.body += r.format(0, spelled(r.b, fortranEnd, "}"))
}

func (r *routine) indented(body func()) {
	r.depth++
	body()
	r.depth--
}

// atStart writes statements ahead of those that the routine has.
func (r *routine) atStart(write func()) {
	rest := r.body
	r.body = ""
	write()
	r.body += rest
}
