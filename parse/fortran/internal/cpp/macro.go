package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/ir"
)

// Macros that use each other twice over grow without end.
const (
	maxExpansionBytes = ir.MaxFileBytes
	maxLineBytes      = 1 << 20
)

// Macro is one definition.
type Macro struct {
	Name         string
	FunctionLike bool
	params       []string
	body         string
}

// define takes what follows "#define".
func (p *Preprocessor) define(text string, at ir.Span) {
	name, rest := cutName(text)
	if name == "" {
		bail.Fatal(at, "#define needs a macro name")
	}
	macro := &Macro{Name: name, FunctionLike: strings.HasPrefix(rest, "(")}
	if macro.FunctionLike {
		params, body, closed := strings.Cut(rest[1:], ")")
		if !closed {
			bail.Fatal(at, "the parameter list of macro %s is not closed", name)
		}
		macro.params, rest = strings.Fields(strings.NewReplacer(",", " ", seam, " ").Replace(params)), body
	}
	macro.body = trim(rest)
	p.macros[name] = macro
	p.Names[name], p.initials[name[0]] = true, true
}

func isNameStart(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }

func cutName(text string) (name, rest string) {
	n := 0
	for n < len(text) && (isNameStart(text[n]) || n > 0 && isDigit(text[n])) {
		n++
	}
	return text[:n], text[n:]
}

// mentionsMacro also looks inside strings, where no macro is replaced.
func (p *Preprocessor) mentionsMacro(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if !isNameStart(text[i]) {
			continue
		}
		start := i
		for i < len(text) && (isNameStart(text[i]) || isDigit(text[i])) {
			i++
		}
		if p.initials[text[start]] && p.macros[string(text[start:i])] != nil {
			return true
		}
	}
	return false
}

// substitute puts the arguments into the body, inside strings too.
func (m *Macro) substitute(args []string) string {
	var out strings.Builder
	for rest := m.body; rest != "" && out.Len() <= maxLineBytes; {
		name, after := cutName(rest)
		if name == "" {
			name, after = rest[:1], rest[1:]
		} else if i := slices.Index(m.params, name); i >= 0 {
			name = args[i]
		}
		out.WriteString(name)
		rest = after
	}
	return out.String()
}

// expander replaces the macros of one line.
type expander struct {
	*Preprocessor
	source *ir.Source
	// pending holds what is left to scan, last character first, so that an
	// expansion is pushed back for rescanning at the cost of its own length.
	pending []char
	// input, if not nil, supplies more lines to an unfinished argument list.
	input *input
	// inDirective keeps the operand of "defined" from being replaced.
	inDirective bool
}

func (e *expander) push(chars []char) {
	for _, c := range slices.Backward(chars) {
		e.pending = append(e.pending, c)
	}
}

func (e *expander) pop() char {
	c := e.pending[len(e.pending)-1]
	e.pending = e.pending[:len(e.pending)-1]
	return c
}

func (e *expander) peek() byte {
	if len(e.pending) == 0 {
		return 0
	}
	return e.pending[len(e.pending)-1].value
}

// take moves a name, a string or one other character to out.
func (e *expander) take(out []char) []char {
	first := e.pop()
	out = append(out, first)
	switch {
	case isNameStart(first.value):
		// The end of an expansion ends a name.
		for (isNameStart(e.peek()) || isDigit(e.peek())) && e.pending[len(e.pending)-1].call == first.call {
			out = append(out, e.pop())
		}
	case first.value == '\'' || first.value == '"':
		for escaped := false; len(e.pending) > 0; {
			c := e.pop()
			if out = append(out, c); c.value == first.value && !escaped {
				break
			}
			escaped = c.value == '\\' && !escaped
		}
	}
	return out
}

func (e *expander) expand(line []char) []char {
	e.push(line)
	out := make([]char, 0, len(line))
	for isTested := false; len(e.pending) > 0; {
		start := len(out)
		if out = e.take(out); isNameStart(out[start].value) {
			name := out[start:]
			if !isTested && e.replace(name) {
				out = out[:start]
			} else {
				isTested = e.inDirective && string(textOf(name)) == "defined"
			}
		}
		if len(out)+len(e.pending) > len(line)+maxLineBytes {
			bail.Fatal(e.spanOf(line[0]), "macro expansion exceeds the limit of %d MiB a line", maxLineBytes>>20)
		}
	}
	return out
}

func (e *expander) spanOf(c char) ir.Span {
	if c.call != nil {
		return c.call.Root.Span
	}
	return ir.Span{Source: e.source, Start: int(c.offset), End: int(c.offset) + 1}
}

// replace pushes the expansion of name, if it starts a macro call.
func (e *expander) replace(name []char) bool {
	macro := e.macros[string(textOf(name))]
	if macro == nil || macro.FunctionLike && !e.opensArguments() {
		return false
	}
	call := e.newCall(macro, name[0])
	body, last := macro.body, name[len(name)-1]
	switch {
	case macro.FunctionLike:
		var args []string
		args, last = e.arguments(call)
		body = macro.substitute(args)
	case macro.Name == "__LINE__":
		e.anchor(call.Span)
		body = strconv.Itoa(call.Span.Line())
	case macro.Name == "__FILE__":
		body = strconv.Quote(e.source.Path)
	}
	call.Root.Span.End = max(call.Root.Span.End, e.spanOf(last).End)
	if e.expanded += len(body) + len(name) + 8; e.expanded > maxExpansionBytes {
		bail.Fatal(call.Span, "macro expansion exceeds the limit of %d MiB", maxExpansionBytes>>20)
	}
	e.push(charsOf(strings.ReplaceAll(body, seam, ""), call.Span.Start, call))
	return true
}

// newCall refuses recursion. Arguments are rescanned as part of the body, so a
// function-like macro may nest in itself.
func (e *expander) newCall(macro *Macro, first char) *Call {
	call := &Call{Macro: macro, Parent: first.call, Span: e.spanOf(first)}
	call.Root = call
	depth := 0
	for outer := call.Parent; outer != nil; outer = outer.Parent {
		call.Root = outer
		if outer.Macro == macro && !macro.FunctionLike {
			bail.Fatal(call.Span, "macro %s expands to itself", macro.Name)
		}
		if depth++; depth >= ir.MaxNesting {
			bail.TooDeep(call.Span)
		}
	}
	return call
}

func (e *expander) opensArguments() bool {
	for _, c := range slices.Backward(e.pending) {
		if c.value != ' ' && c.value != '\t' {
			return c.value == '('
		}
	}
	return false
}

func (e *expander) arguments(call *Call) (args []string, closing char) {
	for e.pop().value != '(' {
	}
	var arg []char
	for depth := 0; depth >= 0; {
		e.refill(call)
		switch c := e.peek(); {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')' || c == ',' && depth == 0:
			args, arg, closing = append(args, string(textOf(arg))), nil, e.pop()
			if c == ')' {
				depth--
			}
			continue
		}
		arg = e.take(arg)
	}
	if want := len(call.Macro.params); len(args) != max(want, 1) {
		bail.Fatal(call.Span, "macro %s takes %d arguments, not %d", call.Macro.Name, want, len(args))
	}
	return args, closing
}

func (e *expander) refill(call *Call) {
	if len(e.pending) > 0 {
		return
	}
	if e.input == nil || !e.input.more() {
		bail.Fatal(call.Span, "the arguments of macro %s are not closed", call.Macro.Name)
	}
	e.push(e.input.logical())
	e.push(charsOf(" ", call.Span.Start, nil))
}
