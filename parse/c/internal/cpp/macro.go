package cpp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Macro is one #define.
type Macro struct {
	Name         string
	Decl         ir.Span
	System       bool
	FunctionLike bool
	// Retired counts the tokens that came before the macro was undefined or
	// given another meaning; 0 if it never was.
	Retired int

	params   []string
	variadic bool
	body     []Token
	// compute gives the text of a built-in macro such as __LINE__.
	compute func() string
	// active macros are being expanded.
	active bool
}

// context is a list of tokens to read before those of the file.
type context struct {
	tokens []Token
	macro  *Macro
	// sealed contexts end the input instead of giving way to what is below.
	sealed bool
}

func (p *preprocessor) defineBuiltins() {
	builtin := func(name string, compute func() string) { p.macros[name] = &Macro{Name: name, compute: compute} }
	builtin("__LINE__", func() string {
		p.positional = true
		return strconv.Itoa(p.site.Line() + p.current().lineShift)
	})
	builtin("__COUNTER__", func() string {
		p.positional = true
		p.counter++
		return strconv.Itoa(p.counter - 1)
	})
	builtin("__INCLUDE_LEVEL__", func() string { return strconv.Itoa(len(p.includes) - 1) })
	builtin("__FILE__", func() string { return cmp.Or(p.current().presumedName, quote(p.site.Source.Path)) })
	builtin("__FILE_NAME__", func() string { return quote(p.site.Source.Path[strings.LastIndexByte(p.site.Source.Path, '/')+1:]) })
	builtin("__BASE_FILE__", func() string { return quote(p.Source.Path) })
	// The clock would make runs differ. These are gcc's values for an unknown time.
	builtin("__DATE__", func() string { return `"??? ?? ????"` })
	builtin("__TIME__", func() string { return `"??:??:??"` })
	builtin("__TIMESTAMP__", func() string { return `"??? ??? ?? ??:??:?? ????"` })
}

func (p *preprocessor) define(line []Token) {
	m := &Macro{Name: p.macroName(line), Decl: p.site, System: p.current().region.System, body: line[1:]}
	if len(m.body) > 0 && m.body[0].Text == "(" && !m.body[0].spaced {
		m.FunctionLike = true
		p.readParams(m)
	}
	if n := len(m.body); n > 0 && (m.body[0].Text == "##" || m.body[n-1].Text == "##") {
		p.fail("'##' cannot stand at either end of a macro")
	}
	p.Reserved[m.Name] = true
	p.PlainMacros[m.Name] = p.PlainMacros[m.Name] || !m.FunctionLike
	old := p.macros[m.Name]
	if old == nil || old.FunctionLike != m.FunctionLike || !slices.Equal(old.params, m.params) || Spell(old.body) != Spell(m.body) {
		p.bind(m.Name, m)
	}
}

func (p *preprocessor) bind(name string, m *Macro) {
	if old := p.macros[name]; old != nil && old != m {
		old.Retired = len(p.Tokens)
	}
	p.macros[name] = m
}

func (p *preprocessor) macroName(line []Token) string {
	if len(line) == 0 || line[0].Kind != Identifier {
		p.fail("expected the name of a macro")
	}
	return line[0].Text
}

// readParams moves the parameter list out of the body.
func (p *preprocessor) readParams(m *Macro) {
	closing := slices.IndexFunc(m.body, func(t Token) bool { return t.Text == ")" })
	if closing < 0 {
		p.fail("the parameter list of macro '%s' is never closed", m.Name)
	}
	list := m.body[1:closing]
	m.body = m.body[closing+1:]
	for i, t := range list {
		switch {
		case t.Text == "..." && i == len(list)-1:
			m.variadic = true
			if i%2 == 0 {
				m.params = append(m.params, "__VA_ARGS__")
			}
		case i%2 == 0 && t.Kind == Identifier:
			m.params = append(m.params, t.Text)
		case i%2 == 0 || t.Text != "," || i == len(list)-1:
			p.fail("unexpected '%s' in the parameter list of macro '%s'", t.Text, m.Name)
		}
	}
}

func (p *preprocessor) dropFinished() {
	for n := len(p.contexts) - 1; n >= 0 && len(p.contexts[n].tokens) == 0 && !p.contexts[n].sealed; n-- {
		if m := p.contexts[n].macro; m != nil {
			m.active = false
		}
		p.contexts = p.contexts[:n]
	}
}

// read returns the next token unexpanded. One from the file lengthens the call.
func (p *preprocessor) read() Token {
	p.dropFinished()
	if len(p.contexts) == 0 {
		t := p.fileToken()
		if t.Region.Source == p.site.Source {
			p.site.End = max(p.site.End, int(t.End))
		}
		return t
	}
	top := &p.contexts[len(p.contexts)-1]
	if len(top.tokens) == 0 {
		return Token{}
	}
	t := top.tokens[0]
	top.tokens = top.tokens[1:]
	if t.Kind == Identifier && !t.painted {
		m := p.macros[t.Text]
		t.painted = m != nil && m.active
	}
	p.spend(1)
	return t
}

func (p *preprocessor) readExpanded() Token {
	for {
		if t := p.read(); !p.expand(t) {
			return t
		}
	}
}

func (p *preprocessor) parenthesisFollows() bool {
	p.dropFinished()
	if len(p.contexts) == 0 {
		return p.current().ahead.Text == "("
	}
	rest := p.contexts[len(p.contexts)-1].tokens
	return len(rest) > 0 && rest[0].Text == "("
}

// within makes list the whole input while work runs.
func (p *preprocessor) within(list []Token, work func()) {
	depth := len(p.contexts)
	p.push(context{tokens: list, sealed: true})
	work()
	p.contexts = p.contexts[:depth]
}

func (p *preprocessor) push(c context) {
	if len(p.contexts) > ir.MaxNesting {
		p.fail("macros exceed the nesting limit of %d levels", ir.MaxNesting)
	}
	p.contexts = append(p.contexts, c)
}

func (p *preprocessor) expandAll(list []Token) (expanded []Token) {
	p.within(list, func() {
		for t := p.readExpanded(); t.Kind != end; t = p.readExpanded() {
			expanded = append(expanded, t)
		}
	})
	return expanded
}

// expand puts the replacement of name in front of the input, if name starts a macro call.
func (p *preprocessor) expand(name Token) bool {
	if name.Kind != Identifier || name.painted {
		return false
	}
	m := p.macros[name.Text]
	if m == nil {
		return p.expandQuery(name)
	}
	if m.FunctionLike && !p.parenthesisFollows() {
		return false
	}
	var replacement []Token
	if m.compute != nil {
		replacement = tokensOf(m.compute())
		replacement[0].From = name.From
	} else {
		c := call{preprocessor: p, from: &Expansion{Macro: m, Parent: name.From}}
		if name.From != nil {
			c.from.depth = name.From.depth + 1
		}
		if m.FunctionLike {
			c.args = p.arguments(m)
			c.expanded = make([][]Token, len(c.args))
		}
		replacement = c.substitute(m.body)
	}
	if len(replacement) > 0 {
		replacement[0].spaced = name.spaced
	}
	m.active = true
	p.push(context{tokens: replacement, macro: m})
	return true
}

func (p *preprocessor) arguments(m *Macro) [][]Token {
	p.read()
	args := [][]Token{nil}
	for depth := 0; ; {
		t := p.read()
		switch {
		case t.Kind == end:
			p.fail("the arguments of macro '%s' are never closed", m.Name)
		case t.Text == ")" && depth == 0:
			return p.matchParams(m, args)
		case t.Text == "," && depth == 0 && !(m.variadic && len(args) == len(m.params)):
			args = append(args, nil)
			continue
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		}
		if depth > ir.MaxNesting {
			p.fail("brackets exceed the nesting limit of %d levels", ir.MaxNesting)
		}
		args[len(args)-1] = append(args[len(args)-1], t)
	}
}

func (p *preprocessor) matchParams(m *Macro, args [][]Token) [][]Token {
	switch {
	case len(m.params) == 0 && len(args) == 1 && args[0] == nil:
		return nil
	case m.variadic && len(args) == len(m.params)-1:
		return append(args, nil)
	case len(args) != len(m.params):
		p.fail("macro '%s' takes %d arguments, not %d", m.Name, len(m.params), len(args))
	}
	return args
}

// call is one macro call whose replacement is being built.
type call struct {
	*preprocessor
	from           *Expansion
	args, expanded [][]Token
}

// substitute puts the arguments into body, and applies # and ##.
func (c *call) substitute(body []Token) []Token {
	out := make([]Token, 0, len(body))
	for len(body) > 0 {
		pasted := body[0].Text == "##" && len(out) > 0 && len(body) > 1
		if pasted {
			body = body[1:]
		}
		piece, length := c.piece(body, pasted)
		switch {
		case !pasted:
			out = append(out, piece...)
			if len(piece) > 0 {
				out[len(out)-len(piece)].spaced = body[0].spaced
			}
		case out[len(out)-1].Text != "," || !c.isVariadic(body[0]):
			out[len(out)-1] = c.paste(out[len(out)-1], piece[0])
			out = append(out, piece[1:]...)
		case piece[0].Kind == placeholder: // GNU: an empty ", ## __VA_ARGS__" loses its comma
			out = out[:len(out)-1]
		default:
			out = append(out, piece...)
		}
		c.spend(len(piece))
		body = body[length:]
	}
	return slices.DeleteFunc(out, func(t Token) bool { return t.Kind == placeholder })
}

// piece returns what the start of body turns into, and how many tokens that took.
func (c *call) piece(body []Token, pasted bool) (piece []Token, length int) {
	t := body[0]
	t.From, length = c.from, 1
	switch param := c.param(t); {
	case t.Text == "#" && len(body) > 1 && c.param(body[1]) >= 0:
		t.Kind, t.Text = String, quote(Spell(c.args[c.param(body[1])]))
		c.spend(len(t.Text))
		return []Token{t}, 2
	case t.Text == "__VA_OPT__" && c.from.Macro.variadic:
		length = 1 + Enclosed(body[1:])
		if length > 2 && len(c.expandedArg(len(c.args)-1)) > 0 {
			piece = c.substitute(body[2 : length-1])
		}
	case param < 0:
		return []Token{t}, 1
	case pasted || len(body) > 1 && body[1].Text == "##":
		piece = c.args[param]
	default:
		return c.expandedArg(param), 1
	}
	if len(piece) == 0 {
		piece = []Token{{Kind: placeholder}}
	}
	return piece, length
}

func (c *call) param(t Token) int { return slices.Index(c.from.Macro.params, t.Text) }

func (c *call) isVariadic(t Token) bool { return c.from.Macro.variadic && c.param(t) == len(c.args)-1 }

func (c *call) expandedArg(param int) []Token {
	if c.expanded[param] == nil {
		c.expanded[param] = c.expandAll(c.args[param])
	}
	return c.expanded[param]
}

func (c *call) paste(left, right Token) Token {
	switch {
	case right.Kind == placeholder:
		return left
	case left.Kind == placeholder:
		right.spaced = left.spaced
		return right
	}
	text := left.Text + right.Text
	c.spend(len(text))
	kind, length := measure(text)
	if length != len(text) || kind == openComment {
		c.fail("pasting '%s' and '%s' does not give a token", left.Text, right.Text)
	}
	return Token{Kind: kind, Text: text, From: c.from, spaced: left.spaced}
}

// Enclosed returns the length of the parenthesised group that starts list, or
// 0 if there is none.
func Enclosed(list []Token) int {
	depth := 0
	for i := range list {
		switch list[i].Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth <= 0 {
			if i == 0 {
				break
			}
			return i + 1
		}
	}
	return 0
}

func quote(text string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
}
