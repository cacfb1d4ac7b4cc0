package cpp

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// value is an intmax_t or a uintmax_t.
type value struct {
	bits     int64
	unsigned bool
}

func truth(holds bool) value {
	if holds {
		return value{bits: 1}
	}
	return value{}
}

// condition evaluates the expression of an #if by precedence climbing.
type condition struct {
	*preprocessor
	ahead Token
	depth int
}

func (p *preprocessor) evaluate(line []Token) (holds bool) {
	p.within(line, func() {
		c := condition{preprocessor: p, ahead: p.readExpanded()}
		holds = c.expression(0, true).bits != 0
		if c.ahead.Kind != end {
			c.unexpected()
		}
	})
	return holds
}

func (p *preprocessor) isDefined(name string) bool {
	return p.macros[name] != nil || isHeaderQuery(name) || p.isQuery(name)
}

func (c *condition) unexpected() {
	if c.ahead.Kind == end {
		c.fail("the expression of this directive is incomplete")
	}
	c.fail("unexpected '%s' in the expression of this directive", c.ahead.Text)
}

func (c *condition) advance() { c.ahead = c.readExpanded() }

func (c *condition) expect(text string) {
	if c.ahead.Text != text {
		c.unexpected()
	}
	c.advance()
}

func precedence(op string) int {
	switch op {
	case ",":
		return 1
	case "?":
		return 2
	case "||":
		return 3
	case "&&":
		return 4
	case "|":
		return 5
	case "^":
		return 6
	case "&":
		return 7
	case "==", "!=":
		return 8
	case "<", ">", "<=", ">=":
		return 9
	case "<<", ">>":
		return 10
	case "+", "-":
		return 11
	case "*", "/", "%":
		return 12
	}
	return 0
}

const unaryPrecedence = 13

// expression takes the operators that bind tighter than floor. Where live is
// false the value is not used, and dividing by zero is no error.
func (c *condition) expression(floor int, live bool) value {
	if c.depth++; c.depth > ir.MaxNesting {
		c.fail("the expression exceeds the nesting limit of %d levels", ir.MaxNesting)
	}
	x := c.operand(live)
	for op := c.ahead.Text; precedence(op) > floor; op = c.ahead.Text {
		c.advance()
		holds := x.bits != 0
		if op == "?" {
			x = c.choice(holds, live)
			continue
		}
		y := c.expression(precedence(op), live && (op != "&&" || holds) && (op != "||" || !holds))
		if (op == "/" || op == "%") && y.bits == 0 {
			if y.bits = 1; live {
				c.fail("division by zero in the expression of this directive")
			}
		}
		x = apply(op, x, y)
	}
	c.depth--
	return x
}

func (c *condition) choice(holds, live bool) value {
	then := c.expression(0, live && holds)
	c.expect(":")
	otherwise := c.expression(precedence(","), live && !holds)
	if !holds {
		then.bits = otherwise.bits
	}
	return value{then.bits, then.unsigned || otherwise.unsigned}
}

func (c *condition) operand(live bool) (x value) {
	switch t := c.ahead; {
	case t.Text == "(":
		c.advance()
		x = c.expression(0, live)
		c.expect(")")
		return x
	case t.Text == "+" || t.Text == "-" || t.Text == "~" || t.Text == "!":
		c.advance()
		x = c.expression(unaryPrecedence, live)
		switch t.Text {
		case "~":
			return value{^x.bits, x.unsigned}
		case "!":
			return truth(x.bits == 0)
		}
		return apply(t.Text, value{}, x)
	case t.Text == "defined":
		x = truth(c.defined())
	case isHeaderQuery(t.Text):
		x = truth(c.hasHeader(t.Text))
	case t.Kind == Number:
		x = c.number(t.Text)
	case t.Kind == Character:
		x = c.character(t.Text)
	case t.Kind != Identifier:
		c.unexpected()
	}
	c.advance()
	return x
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

func (c *condition) number(text string) value {
	digits := strings.TrimRight(text, "uUlL")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		c.fail("'%s' is not an integer", text)
	}
	return value{int64(n), int64(n) < 0 || strings.ContainsAny(text[len(digits):], "uU")}
}

func (c *condition) character(text string) value {
	width, unsigned := int64(1), true
	switch Prefix(text) {
	case "":
		return value{bits: CharacterValue(text, 1, c.macros["__CHAR_UNSIGNED__"] != nil)}
	case "u":
		width = 2
	case "U":
		width = 4
	case "L":
		wchar := c.macros["__WCHAR_TYPE__"]
		width, unsigned = 4, wchar != nil && strings.Contains(Spell(wchar.body), "unsigned")
	}
	return value{CharacterValue(text, width, unsigned), unsigned}
}

func apply(op string, x, y value) value {
	switch op {
	case ",":
		return y
	case "&&":
		return truth(x.bits != 0 && y.bits != 0)
	case "||":
		return truth(x.bits != 0 || y.bits != 0)
	case "<<", ">>":
		y.unsigned = x.unsigned
	}
	if x.unsigned || y.unsigned {
		return arithmetic(op, uint64(x.bits), uint64(y.bits), true)
	}
	return arithmetic(op, x.bits, y.bits, false)
}

func arithmetic[T int64 | uint64](op string, x, y T, unsigned bool) value {
	switch op {
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "/":
		x /= y
	case "%":
		x %= y
	case "&":
		x &= y
	case "|":
		x |= y
	case "^":
		x ^= y
	case "<<":
		x <<= uint64(y)
	case ">>":
		x >>= uint64(y)
	case "!=":
		return truth(x != y)
	default: // the other relations hold when they contain the sign of the order
		return truth(strings.IndexByte(op, "<=>"[cmp.Compare(x, y)+1]) >= 0)
	}
	return value{int64(x), unsigned}
}
