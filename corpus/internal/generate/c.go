package generate

import (
	"fmt"
	"slices"
	"strings"
)

// CPreamble starts a file of nests, and CStructures one that only calls them.
const CPreamble = `#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SQUARE(x) ((x) * (x))
#define NEXT(i) ((i) + 1)

` + CStructures

const CStructures = `struct point { double x, y; };
struct box { int count; };
`

var cTypes = map[typ]string{
	logical: "int", unsignedChar: "unsigned char", short: "short", integer: "int",
	unsigned: "unsigned", sizeT: "size_t", double: "double",
}

type cWriter struct {
	*Nest
	labels
	text  *strings.Builder
	depth int
	// current is the routine being written.
	current *routine
}

func (w *cWriter) line(format string, args ...any) {
	w.text.WriteString(strings.Repeat("    ", w.depth) + fmt.Sprintf(format, args...) + "\n")
}

// mark writes a label, if anything goes to it.
func (w *cWriter) mark(label int) {
	if label != 0 {
		w.line("l%d:;", label)
	}
}

func (w *cWriter) file() {
	w.line("")
	for _, v := range w.globals {
		w.line("%s;", w.declaration(v))
	}
	if w.fields != nil {
		w.line("struct %s {", w.external("state"))
		w.scope(w.fields, nil)
		w.line("};")
	}
	for _, r := range w.helpers {
		w.routine("static ", r)
	}
	w.routine("", w.main)
}

func (w *cWriter) routine(storage string, r *routine) {
	w.current, w.labels = r, labels{}
	result := "void"
	if r.result != nil {
		result = cTypes[r.result.typ]
	}
	params := joined(r.params, w.declaration)
	if r != w.main && r.usesFields() {
		params = strings.TrimSuffix(fmt.Sprintf("struct %s *state, %s", w.external("state"), params), ", ")
	}
	w.line("%s%s %s(%s)", storage, result, w.external(r.name), params)
	w.line("{")
	if r == w.main && w.fields != nil {
		w.line("    struct %s state;", w.external("state"))
	}
	locals := r.usage().ofClass(local, overlay, saved)
	w.scope(locals, r.body)
	for _, v := range locals {
		if v.layout == allocated {
			w.line("    free(%s);", v.name)
		}
	}
	if r.result != nil {
		w.line("    return %s;", r.result.name)
	}
	w.line("}")
}

func (w *cWriter) name(v *variable) string {
	switch {
	case v.class == global:
		return w.external(v.name)
	case v.class == field && w.current == w.main:
		return "state." + v.name
	case v.class == field && w.current != nil:
		return "state->" + v.name
	}
	return v.name
}

func (w *cWriter) declaration(v *variable) string {
	element, name, restrict := cTypes[v.typ], w.name(v), ""
	if v.restrict {
		restrict = "restrict "
	}
	if v.class == saved {
		element = "static " + element
	}
	switch {
	case v.typ == pointer:
		return cTypes[v.host.typ] + " *" + name
	case v.class == overlay:
		return fmt.Sprintf("%s *%s = %s + %d", element, name, w.name(v.host), v.offset)
	case v.layout == boxed:
		return "const struct box *" + name
	case v.layout == members:
		return "struct point *" + restrict + name
	case v.layout == rowPointers:
		return element + " **" + name
	case v.layout == allocated:
		return fmt.Sprintf("%s *%s = malloc((%s) * sizeof(%[1]s))", element, name, w.expr(add(v.dims[0].high, 1)))
	case v.open && len(v.dims) == 1:
		return element + " *" + name
	case v.open && v.class == local:
		return fmt.Sprintf("%s (*%s)[%s]", element, name, w.expr(add(v.dims[0].high, 1)))
	case v.class == argument && (v.dims == nil || len(v.dims) == 1 && v.assumed != ""):
		return element + " *" + restrict + name
	}
	for i, d := range slices.Backward(v.dims) {
		extent := w.expr(add(d.high, 1))
		if i == len(v.dims)-1 {
			if v.assumed != "" {
				extent = ""
			}
			extent = strings.TrimSpace(restrict + extent)
		}
		name += "[" + extent + "]"
	}
	return element + " " + name
}

// scope writes declarations and statements, one level further in.
func (w *cWriter) scope(locals []*variable, list []*stmt) {
	w.depth++
	for _, v := range locals {
		w.line("%s;", w.declaration(v))
	}
	for _, s := range list {
		switch {
		case s.action == branching:
			w.branch(s)
		case s.action == looping && isFor(s):
			w.forLoop(s)
		case s.action == looping:
			w.loop(s)
		default:
			w.line("%s;", w.simple(s))
		}
	}
	w.depth--
}

func isFor(s *stmt) bool { return s.form == block || s.form == terse || s.form == declaring }

// arm writes a head and the statements that it governs, with no braces if bare allows.
func (w *cWriter) arm(head string, bare bool, locals []*variable, body []*stmt) {
	if bare && locals == nil && len(body) == 1 && (body[0].action != looping || isFor(body[0])) {
		w.line("%s", head)
		w.scope(nil, body)
		return
	}
	w.line("%s {", head)
	w.scope(locals, body)
	w.line("}")
}

func (w *cWriter) branch(s *stmt) {
	dangles := s.orElse != nil && contains(s.body, branching)
	w.arm("if ("+w.expr(s.args[0])+")", s.form == terse && !dangles, nil, s.body)
	if s.orElse != nil {
		w.arm("else", s.form == terse, nil, s.orElse)
	}
}

func (w *cWriter) forLoop(s *stmt) {
	w.push(s)
	defer w.pop()
	index, step := s.index.name, ""
	if s.form == declaring {
		index = w.declaration(s.index)
	}
	if !s.args[2].is(0) {
		step = " " + w.simple(increment(s))
	}
	w.arm(fmt.Sprintf("for (%s = %s; %s;%s)", index, w.expr(s.args[0]), w.expr(s.args[1]), step), s.form != block, s.locals, s.body)
}

// loop writes a loop that steps its own index.
func (w *cWriter) loop(s *stmt) {
	t := w.push(s)
	defer w.pop()
	test, top := w.expr(s.args[1]), w.fresh()
	w.line("%s = %s;", s.index.name, w.expr(s.args[0]))
	switch s.form {
	case while:
		w.line("while (%s) {", test)
	case goTo:
		w.line("l%d: if (%s) {", top, test)
	default:
		w.line("do {")
	}
	w.scope(s.locals, s.body)
	w.mark(t.cycle)
	if !s.args[2].is(0) {
		w.scope(nil, sequence(increment(s)))
	}
	switch s.form {
	case while:
		w.line("}")
	case goTo:
		w.line("    goto l%d;", top)
		w.line("}")
	default:
		w.line("} while (%s);", test)
	}
	w.mark(t.exit)
}

func (w *cWriter) simple(s *stmt) string {
	switch s.action {
	case assigning:
		return w.assignment(s)
	case pointing:
		return w.pointing(s)
	case calling:
		return w.expr(s.args[0])
	case printing:
		return `printf("%12d\n", ` + w.expr(s.args[0]) + ")"
	case returning:
		if w.current.result != nil {
			return "return " + w.current.result.name
		}
		return "return"
	}
	switch t := w.innermost(); {
	case s.action == exiting && t.loop.form == goTo:
		return fmt.Sprint("goto l", w.need(&t.exit))
	case s.action == exiting:
		return "break"
	case isFor(t.loop):
		return "continue"
	default:
		return fmt.Sprint("goto l", w.need(&t.cycle))
	}
}

func (w *cWriter) assignment(s *stmt) string {
	target, value := w.expr(s.args[0]), s.args[1]
	if s.form != terse || value.op != opAdd && value.op != opSub && value.op != opMul || w.expr(value.args[0]) != target {
		return target + " = " + w.expr(value)
	}
	operator := strings.TrimSpace(spellings[value.op].c)
	if value.args[1].is(1) && value.op != opMul {
		return speller(w.spell).within(primary, s.args[0]) + operator + operator
	}
	return target + " " + operator + "= " + w.expr(value.args[1])
}

func (w *cWriter) pointing(s *stmt) string {
	target, to := w.name(s.args[0].v), s.args[1]
	switch {
	case s.form != terse || len(to.args) == 0:
		return target + " = " + w.address(to)
	case to.v == s.args[0].v && to.args[0].is(1):
		return target + "++"
	case to.v == s.args[0].v:
		return target + " += " + w.expr(to.args[0])
	}
	line := w.subscripted(to.v, to.args[1:])
	if to.args[0].is(0) {
		return target + " = " + line
	}
	return target + " = " + line + " + " + speller(w.spell).within(multiplicative, to.args[0])
}

// address spells a pointer to a scalar, to an element or to a whole array.
func (w *cWriter) address(ref *expr) string {
	if ref.v.dims != nil && len(ref.args) == 0 {
		return w.name(ref.v)
	}
	return strings.TrimPrefix("&"+w.expr(ref), "&*")
}

func (w *cWriter) expr(e *expr) string { return speller(w.spell).within(loosest, e) }

func (w *cWriter) spell(e *expr) (string, int) {
	spell := speller(w.spell)
	switch e.op {
	case opConstant:
		return constant(e, ".0")
	case opRef:
		return w.reference(e)
	case opAddress:
		return w.name(e.v), primary
	case opStep:
		if e.value < 0 {
			return e.v.name + "--", primary
		}
		return e.v.name + "++", primary
	case opCall:
		return w.call(e), primary
	case opConvert:
		return "(" + cTypes[e.typ] + ")" + spell.within(primary, e.args[0]), multiplicative
	case opMod:
		return spell.infix(e, " % ", multiplicative)
	case opChoose:
		return w.expr(e.args[0]) + " ? " + w.expr(e.args[1]) + " : " + w.expr(e.args[2]), loosest
	}
	switch s := spellings[e.op]; {
	case s.precedence != primary:
		return spell.infix(e, s.c, s.precedence)
	case e.typ == double && s.cReal != "":
		return spell.apply(s.cReal, e.args)
	default:
		return spell.apply(s.c, e.args)
	}
}

func (w *cWriter) reference(e *expr) (string, int) {
	text := w.name(e.v)
	switch {
	case e.v.layout == boxed:
		return text + "->count", primary
	case e.v.layout == members:
		return fmt.Sprintf("%s[%s].%c", text, w.expr(e.args[1]), "xy"[e.args[0].value]), primary
	case e.v.class == argument && e.v.dims == nil:
		return "*" + text, multiplicative
	case len(e.args) == 1 && e.args[0].typ == pointer:
		return "*" + speller(w.spell).within(primary, e.args[0]), multiplicative
	case len(e.args) == 1 && e.v.open && e.args[0].is(0):
		return "*" + text, multiplicative
	}
	return w.subscripted(e.v, e.args), primary
}

func (w *cWriter) subscripted(v *variable, subscripts []*expr) string {
	text := w.name(v)
	for _, subscript := range slices.Backward(subscripts) {
		text += "[" + w.expr(subscript) + "]"
	}
	return text
}

func (w *cWriter) call(e *expr) string {
	var args []string
	switch {
	case !e.callee.usesFields():
	case w.current == w.main:
		args = append(args, "&state")
	default:
		args = append(args, "state")
	}
	for i, arg := range e.args {
		if e.callee.params[i].class == argument {
			args = append(args, w.address(arg))
		} else {
			args = append(args, w.expr(arg))
		}
	}
	return w.external(e.callee.name) + "(" + strings.Join(args, ", ") + ")"
}
