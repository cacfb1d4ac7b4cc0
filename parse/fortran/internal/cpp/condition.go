package cpp

import (
	"regexp"
	"sync"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/internal/ppexpr"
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
	text = definedTest().ReplaceAllStringFunc(p.expandText(text, at), func(test string) string {
		if names := definedTest().FindStringSubmatch(test); p.macros[names[1]+names[2]] != nil {
			return " 1 "
		}
		return " 0 "
	})
	return ppexpr.Evaluate(&condition{tokens: conditionToken().FindAllString(text, -1), at: at})
}

// condition feeds the tokens of an #if to its evaluator.
type condition struct {
	tokens []string
	at     ir.Span
}

func (c *condition) Peek() string {
	if len(c.tokens) == 0 {
		return ""
	}
	return c.tokens[0]
}

func (c *condition) Advance() { c.tokens = c.tokens[1:] }

func (c *condition) Fail(format string, args ...any) { bail.Fatal(c.at, format, args...) }

func (c *condition) Operand() (ppexpr.Value, bool) {
	token := c.Peek()
	if len(token) == 3 && token[0] == '\'' {
		return ppexpr.Value{Bits: int64(token[1])}, true
	}
	return ppexpr.Value{}, token != "" && isNameStart(token[0])
}
