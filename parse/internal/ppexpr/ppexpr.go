// Package ppexpr evaluates the expression of an #if, for the preprocessors of both languages.
package ppexpr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Tokens is the rest of a directive, with its macros expanded.
type Tokens interface {
	// Peek returns the next token, or "" at the end.
	Peek() string
	// Advance drops that token.
	Advance()
	// Operand returns the value of the next token, if that is a name or a character constant. The
	// token is left for Advance, though what belongs to it, as to "defined", may be consumed.
	Operand() (x Value, ok bool)
	// Fail reports an error, and does not return.
	Fail(format string, args ...any)
}

// Evaluate returns the truth of an expression, which must take all the tokens.
func Evaluate(tokens Tokens) bool {
	c := &condition{Tokens: tokens}
	x := c.expression(0, true)
	if c.Peek() != "" {
		c.unexpected()
	}
	return x.Bits != 0
}

// Value is an intmax_t or a uintmax_t.
type Value struct {
	Bits     int64
	Unsigned bool
}

// Truth returns 1 or 0.
func Truth(holds bool) Value {
	if holds {
		return Value{Bits: 1}
	}
	return Value{}
}

// condition evaluates by precedence climbing.
type condition struct {
	Tokens
	depth int
}

func (c *condition) unexpected() {
	if c.Peek() == "" {
		c.Fail("the expression of this directive is incomplete")
	}
	c.Fail("unexpected '%s' in the expression of this directive", c.Peek())
}

func (c *condition) expect(text string) {
	if c.Peek() != text {
		c.unexpected()
	}
	c.Advance()
}

var precedence = map[string]int{
	",": 1, "?": 2, "||": 3, "&&": 4, "|": 5, "^": 6, "&": 7, "==": 8, "!=": 8,
	"<": 9, ">": 9, "<=": 9, ">=": 9, "<<": 10, ">>": 10, "+": 11, "-": 11, "*": 12, "/": 12, "%": 12,
}

const unaryPrecedence = 13

// expression takes the operators that bind tighter than floor. Where live is
// false the value is not used, and dividing by zero is no error.
func (c *condition) expression(floor int, live bool) Value {
	c.depth++
	if c.depth > ir.MaxNesting {
		c.Fail("the expression exceeds the nesting limit of %d levels", ir.MaxNesting)
	}
	x := c.operand(live)
	for op := c.Peek(); precedence[op] > floor; op = c.Peek() {
		c.Advance()
		holds := x.Bits != 0
		if op == "?" {
			x = c.choice(holds, live)
			continue
		}
		isDecided := op == "&&" && !holds || op == "||" && holds
		y := c.expression(precedence[op], live && !isDecided)
		if (op == "/" || op == "%") && y.Bits == 0 {
			if live {
				c.Fail("division by zero in the expression of this directive")
			}
			y.Bits = 1
		}
		x = apply(op, x, y)
	}
	c.depth--
	return x
}

func (c *condition) choice(holds, live bool) Value {
	then := c.expression(0, live && holds)
	c.expect(":")
	otherwise := c.expression(precedence[","], live && !holds)
	if !holds {
		then.Bits = otherwise.Bits
	}
	return Value{then.Bits, then.Unsigned || otherwise.Unsigned}
}

func (c *condition) operand(live bool) Value {
	token := c.Peek()
	switch token {
	case "(":
		c.Advance()
		x := c.expression(0, live)
		c.expect(")")
		return x
	case "+", "-", "~", "!":
		c.Advance()
		return applyUnary(token, c.expression(unaryPrecedence, live))
	}
	x, ok := c.Operand()
	if !ok {
		x = c.number(token)
	}
	c.Advance()
	return x
}

func (c *condition) number(text string) Value {
	if strings.IndexAny(strings.TrimPrefix(text, "."), "0123456789") != 0 {
		c.unexpected()
	}
	digits := strings.TrimRight(text, "uUlL")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		c.Fail("'%s' is not an integer", text)
	}
	return Value{int64(n), int64(n) < 0 || strings.ContainsAny(text[len(digits):], "uU")}
}

func applyUnary(op string, x Value) Value {
	switch op {
	case "~":
		return Value{^x.Bits, x.Unsigned}
	case "!":
		return Truth(x.Bits == 0)
	}
	return apply(op, Value{}, x)
}

func apply(op string, x, y Value) Value {
	switch op {
	case ",":
		return y
	case "&&":
		return Truth(x.Bits != 0 && y.Bits != 0)
	case "||":
		return Truth(x.Bits != 0 || y.Bits != 0)
	case "<<", ">>":
		y.Unsigned = x.Unsigned
	}
	if x.Unsigned || y.Unsigned {
		return arithmetic(op, uint64(x.Bits), uint64(y.Bits), true)
	}
	return arithmetic(op, x.Bits, y.Bits, false)
}

func arithmetic[T int64 | uint64](op string, x, y T, unsigned bool) Value {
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
		return Truth(x != y)
	default: // the other relations hold when they contain the sign of the order
		return Truth(strings.IndexByte(op, "<=>"[cmp.Compare(x, y)+1]) >= 0)
	}
	return Value{int64(x), unsigned}
}
