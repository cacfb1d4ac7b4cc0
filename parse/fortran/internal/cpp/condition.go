package cpp

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/ir"
)

var (
	definedTest    = lazyRegexp(`\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))`)
	conditionToken = lazyRegexp(`\w+|'.'|&&|\|\||<<|>>|[<>=!]=|\S`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// evaluate returns the truth of the expression of an #if.
func (p *Preprocessor) evaluate(text string, at ir.Span) bool {
	text = definedTest().ReplaceAllStringFunc(text, func(test string) string {
		names := definedTest().FindStringSubmatch(test)
		return " " + strconv.FormatInt(truth(p.macros[names[1]+names[2]] != nil), 10) + " "
	})
	c := condition{tokens: conditionToken().FindAllString(p.expandText(text, at), -1), at: at}
	value := c.binary(1)
	c.expect("")
	return value != 0
}

type condition struct {
	tokens []string
	at     ir.Span
	depth  int
}

func (c *condition) peek() string {
	if len(c.tokens) == 0 {
		return ""
	}
	return c.tokens[0]
}

func (c *condition) next() string {
	token := c.peek()
	c.tokens = c.tokens[min(1, len(c.tokens)):]
	return token
}

func (c *condition) expect(token string) {
	if c.next() != token {
		c.fail()
	}
}

func (c *condition) fail() { bail.Fatal(c.at, "the condition of this directive is malformed") }

var precedence = map[string]int{
	"?": 1, "||": 2, "&&": 3, "|": 4, "^": 5, "&": 6, "==": 7, "!=": 7,
	"<": 8, ">": 8, "<=": 8, ">=": 8, "<<": 9, ">>": 9, "+": 10, "-": 10, "*": 11, "/": 11, "%": 11,
}

const unaryPrecedence = 12

func (c *condition) binary(least int) int64 {
	if c.depth++; c.depth > ir.MaxNesting {
		bail.TooDeep(c.at)
	}
	x := c.operand()
	for precedence[c.peek()] >= least {
		if op := c.next(); op != "?" {
			x = apply(op, x, c.binary(precedence[op]+1))
			continue
		}
		then := c.binary(1)
		c.expect(":")
		if otherwise := c.binary(1); x == 0 {
			then = otherwise
		}
		x = then
	}
	c.depth--
	return x
}

func (c *condition) operand() int64 {
	switch token := c.next(); {
	case token == "(":
		x := c.binary(1)
		c.expect(")")
		return x
	case token == "!":
		return truth(c.binary(unaryPrecedence) == 0)
	case token == "~":
		return ^c.binary(unaryPrecedence)
	case token == "-" || token == "+":
		return apply(token, 0, c.binary(unaryPrecedence))
	case len(token) == 3 && token[0] == '\'':
		return int64(token[1])
	case token != "" && isNameStart(token[0]):
		return 0
	default:
		x, err := strconv.ParseUint(strings.TrimRight(token, "uUlL"), 0, 64)
		if err != nil {
			c.fail()
		}
		return int64(x)
	}
}

// apply lets division by zero give 0: it may stand in an operand that is not evaluated.
func apply(op string, x, y int64) int64 {
	switch op {
	case "||":
		return truth(x != 0 || y != 0)
	case "&&":
		return truth(x != 0 && y != 0)
	case "|":
		return x | y
	case "^":
		return x ^ y
	case "&":
		return x & y
	case "==", "!=":
		return truth((x == y) == (op == "=="))
	case "<", ">=":
		return truth((x < y) == (op == "<"))
	case ">", "<=":
		return truth((x > y) == (op == ">"))
	case "<<":
		return x << uint64(y)
	case ">>":
		return x >> uint64(y)
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	switch {
	case y == 0:
		return 0
	case op == "/":
		return x / y
	}
	return x % y
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
