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
	for _, r := range w.helpers {
		w.routine("static ", r)
	}
	w.routine("", w.main)
}

func (w *cWriter) routine(storage string, r *routine) {
	w.labels = labels{}
	result := "void"
	if r.result != nil {
		result = cTypes[r.result.typ]
	}
	w.line("%s%s %s(%s)", storage, result, w.external(r.name), joined(r.params, w.declaration))
	w.line("{")
	w.scope(r.usage().ofClass(local, overlay), r.body)
	if r.result != nil {
		w.line("    return %s;", r.result.name)
	}
	w.line("}")
}

func (w *cWriter) name(v *variable) string {
	if v.class == global {
		return w.external(v.name)
	}
	return v.name
}

func (w *cWriter) declaration(v *variable) string {
	element, name, restrict := cTypes[v.typ], w.name(v), ""
	if v.restrict {
		restrict = "restrict "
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
	case calling:
		return w.expr(s.args[0])
	case printing:
		return `printf("%12d\n", ` + w.expr(s.args[0]) + ")"
	case returning:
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
		return e.v.name + map[int]string{1: "++", -1: "--"}[e.value], primary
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
	}
	for _, subscript := range slices.Backward(e.args) {
		text += "[" + w.expr(subscript) + "]"
	}
	return text, primary
}

func (w *cWriter) call(e *expr) string {
	var args []string
	for i, arg := range e.args {
		text := w.expr(arg)
		if e.callee.params[i].class == argument {
			text = strings.TrimPrefix("&"+text, "&*")
		}
		args = append(args, text)
	}
	return w.external(e.callee.name) + "(" + strings.Join(args, ", ") + ")"
}
