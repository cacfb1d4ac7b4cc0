package cpp

import (
	"strings"

	"github.com/restructure/restructure/parse/internal/ppexpr"
)

// condition feeds the tokens of an #if to its evaluator.
type condition struct {
	*preprocessor
	ahead Token
}

func (p *preprocessor) evaluate(line []Token) (holds bool) {
	p.within(line, func() { holds = ppexpr.Evaluate(&condition{preprocessor: p, ahead: p.readExpanded()}) })
	return holds
}

func (c *condition) Peek() string {
	if c.ahead.Kind == end {
		return ""
	}
	return c.ahead.Text
}

func (c *condition) Advance() { c.ahead = c.readExpanded() }

func (c *condition) Fail(format string, args ...any) { c.fail(format, args...) }

func (c *condition) Operand() (ppexpr.Value, bool) {
	switch t := c.ahead; {
	case t.Text == "defined":
		return ppexpr.Truth(c.defined()), true
	case isHeaderQuery(t.Text):
		return ppexpr.Truth(c.hasHeader(t.Text)), true
	case t.Kind == Character:
		return c.character(t.Text), true
	}
	return ppexpr.Value{}, c.ahead.Kind == Identifier
}

func (p *preprocessor) isDefined(name string) bool {
	return p.macros[name] != nil || isHeaderQuery(name) || p.isQuery(name)
}

func (c *condition) defined() bool {
	name := c.read()
	if name.Text == "(" {
		if name = c.read(); c.read().Text != ")" {
			c.fail("expected ')' after 'defined'")
		}
	}
	return c.isDefined(c.macroName([]Token{name}))
}

func (c *condition) character(text string) ppexpr.Value {
	width, unsigned := int64(1), true
	switch Prefix(text) {
	case "":
		return ppexpr.Value{Bits: CharacterValue(text, 1, c.macros["__CHAR_UNSIGNED__"] != nil)}
	case "u":
		width = 2
	case "U":
		width = 4
	case "L":
		wchar := c.macros["__WCHAR_TYPE__"]
		width, unsigned = 4, wchar != nil && strings.Contains(Spell(wchar.body), "unsigned")
	}
	return ppexpr.Value{Bits: CharacterValue(text, width, unsigned), Unsigned: unsigned}
}
