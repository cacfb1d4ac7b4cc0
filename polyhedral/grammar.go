package polyhedral

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Formulas and expressions share one grammar, since a parenthesis may open
// either. The reader tells them apart.
type (
	setSyntax struct {
		Params []*nameSyntax  `parser:"('[' (@@ (',' @@)*)? ']' '->')?"`
		Pieces []*pieceSyntax `parser:"'{' @@ (';' @@)* '}'"`
	}
	nameSyntax struct {
		Pos  lexer.Position
		Text string `parser:"@Name"`
	}
	pieceSyntax struct {
		Pos     lexer.Position
		First   []*sumSyntax `parser:"( '[' (@@ (',' @@)*)? ']'"`
		Arrow   bool         `parser:"  (@'->'"`
		Second  []*sumSyntax `parser:"   '[' (@@ (',' @@)*)? ']')? )?"`
		Formula *orSyntax    `parser:"(':' @@?)?"`
	}
	orSyntax struct {
		Terms []*andSyntax `parser:"@@ ('or' @@)*"`
	}
	andSyntax struct {
		Terms []*literalSyntax `parser:"@@ ('and' @@)*"`
	}
	literalSyntax struct {
		Pos    lexer.Position
		Nots   []string      `parser:"@'not'*"`
		Truth  string        `parser:"( @('true' | 'false')"`
		Exists *existsSyntax `parser:"| 'exists' ('(' @@ ')' | @@)"`
		Chain  *chainSyntax  `parser:"| @@ )"`
	}
	existsSyntax struct {
		Names []*nameSyntax `parser:"@@ (',' @@)* ':'"`
		Body  *orSyntax     `parser:"@@"`
	}
	chainSyntax struct {
		First []*sumSyntax  `parser:"@@ (',' @@)*"`
		Links []*linkSyntax `parser:"@@*"`
	}
	linkSyntax struct {
		Relation string       `parser:"@Relation"`
		Operands []*sumSyntax `parser:"@@ (',' @@)*"`
	}
	sumSyntax struct {
		Terms []*productSyntax `parser:"@@ ((?= '+' | '-') @@)*"`
	}
	productSyntax struct {
		Signs []string      `parser:"@('+' | '-')*"`
		First *factorSyntax `parser:"@@"`
		Rest  []*stepSyntax `parser:"@@*"`
	}
	// A step with no operator multiplies, as in 2i.
	stepSyntax struct {
		Operator string        `parser:"(?= '*' | 'mod' | '%' | '(' | 'floor' | 'ceil' | Name) @('*' | 'mod' | '%')?"`
		Factor   *factorSyntax `parser:"@@"`
	}
	factorSyntax struct {
		Pos      lexer.Position
		Number   string         `parser:"  @Number"`
		Name     string         `parser:"| @Name"`
		Group    *orSyntax      `parser:"| '(' @@ ')'"`
		Rounding string         `parser:"| @('floor' | 'ceil')"`
		Dividend *productSyntax `parser:"  '(' @@"`
		Divisor  *factorSyntax  `parser:"  '/' @@ ')'"`
	}
)

var grammar = sync.OnceValue(func() *participle.Parser[setSyntax] {
	return participle.MustBuild[setSyntax](participle.Lexer(lexer.MustSimple([]lexer.SimpleRule{
		{Name: "space", Pattern: `\s+`},
		{Name: "Keyword", Pattern: `(and|or|not|exists|true|false|floor|ceil|mod)\b`},
		{Name: "Name", Pattern: `[A-Za-z_]\w*'*`},
		{Name: "Number", Pattern: `\d+`},
		{Name: "Mark", Pattern: `->|[-+*/%,:;(){}\[\]]`},
		{Name: "Relation", Pattern: `[<>!]=|[<>=]`},
	})))
})

const maxNesting = 1000

func parseSyntax(text string) (*setSyntax, error) {
	if err := checkNesting(text); err != nil {
		return nil, err
	}
	syntax, err := grammar().ParseString("", text)
	if bad, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		// Its own message would name the types above.
		if bad.Unexpected.EOF() {
			return nil, errorAt(bad.Position(), "unexpected end of text")
		}
		return nil, errorAt(bad.Position(), "unexpected %q", bad.Unexpected.Value)
	}
	return syntax, err
}

// checkNesting keeps the parser's recursion off the end of the stack.
func checkNesting(text string) error {
	tokens, err := grammar().Lex("", strings.NewReader(text))
	if err != nil {
		return err
	}
	depth, outer := 0, []int{}
	for i, token := range tokens {
		switch token.Value {
		case "(":
			outer = append(outer, depth)
			depth++
		case "exists":
			if tokens[i+1].Value != "(" { // its body runs to the end of the group
				depth++
			}
		case ")":
			if last := len(outer) - 1; last >= 0 {
				depth, outer = outer[last], outer[:last]
			}
		}
		if depth > maxNesting {
			return errorAt(token.Pos, "more than %d levels of nesting", maxNesting)
		}
	}
	return nil
}

func errorAt(pos lexer.Position, format string, args ...any) error {
	return fmt.Errorf("%d:%d: %s", pos.Line, pos.Column, fmt.Sprintf(format, args...))
}
