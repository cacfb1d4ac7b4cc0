// Package syntax parses one statement at a time. Fortran reserves no words, and
// fixed form ignores blanks, so a statement is first classified by its outline and its
// keywords are marked; participle then matches its shape.
package syntax

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
)

// Statement is a parsed statement.
type Statement struct {
	*card.Statement
	Extent
	// Keyword is spelled as in the standard, such as "END DO", or is one of the
	// constants below.
	Keyword string
	// Construct is the name before a colon.
	Construct *Name
	// Shape points to one of the shapes, or is nil.
	Shape any
	// Action is the statement under a one-line IF, WHERE or FORALL.
	Action *Statement
}

// Keywords for the statements that have none of their own.
const (
	AssignmentKeyword  = "assignment"
	DeclarationKeyword = "declaration"
	DirectiveKeyword   = "directive"
)

// Context says where a statement stands, which decides what REAL FUNCTION F(N)
// and MODULE PROCEDURES mean.
type Context uint8

const (
	InsideUnit Context = iota
	// BetweenUnits is the outermost level of a file.
	BetweenUnits
	// BetweenProcedures is after CONTAINS or INTERFACE.
	BetweenProcedures
)

// Parse parses a statement, or bails out.
func Parse(source *card.Statement, context Context) *Statement {
	if source.Fault != nil {
		bail.Out(source.Fault.Span, "%s", source.Fault.Message)
	}
	p := newParser(source, Extent{0, len(source.Code)})
	if source.Kind == card.Plain {
		p.classify(context)
	} else {
		p.directive()
	}
	return p.statement
}

type parser struct {
	scanner
	statement *Statement
	isAction  bool
}

func newParser(source *card.Statement, extent Extent) *parser {
	return &parser{
		scanner:   scanner{code: source.Code, at: extent.From, end: extent.To},
		statement: &Statement{Statement: source, Extent: extent},
	}
}

// shape returns a function that parses the rest of a statement as a T. The
// grammar is built when first needed, since most files use few shapes.
func shape[T any]() func(*parser) {
	grammar := sync.OnceValue(func() *participle.Parser[T] {
		return participle.MustBuild[T](participle.Lexer(definition{}),
			participle.ParseTypeWith(parseExpr), participle.ParseTypeWith(parseOperand))
	})
	return func(p *parser) {
		if len(p.marked) == 0 && p.at == p.end && isOptional(new(T)) {
			p.statement.Shape = new(T)
			return
		}
		tokens, err := lexer.Upgrade(&p.scanner)
		if err == nil {
			p.statement.Shape, err = grammar().ParseFromLexer(tokens)
		}
		if err != nil {
			p.reject(err)
		}
	}
}

// isOptional reports whether a shape matches no text at all.
func isOptional(shape any) bool {
	switch shape.(type) {
	case *Header, *Items, *Members, *Do:
		return true
	}
	return false
}

var (
	assignment   = shape[Assignment]()
	header       = shape[Header]()
	arithmeticIf = shape[ArithmeticIf]()
	do           = shape[Do]()
	goTo         = shape[Goto]()
	assignLabel  = shape[AssignLabel]()
	items        = shape[Items]()
	transfer     = shape[Transfer]()
	declaration  = shape[Declaration]()
	members      = shape[Members]()
	implicit     = shape[Implicit]()
	data         = shape[Data]()
	heading      = shape[Heading]()
	use          = shape[Use]()
	generic      = shape[Generic]()
	guard        = shape[Guard]()
	quietStop    = shape[QuietStop]()
)

// reject rewords an error of participle, whose own messages name Go types.
func (p *parser) reject(err error) {
	if limit, ok := errors.AsType[*limitError](err); ok {
		at := p.statement.Span(limit.at, limit.at+1)
		if limit.nesting {
			bail.TooDeep(at)
		}
		bail.Fatal(at, "the expression exceeds the limit of %d operators", MaxChain)
	}
	if unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		p.rejectAt(extentOf(&unexpected.Unexpected))
	}
	p.fail(p.statement.From, "syntax error: this %s is malformed or too long", p.description())
}

func (p *parser) rejectAt(token Extent) {
	const longestQuote = 40
	s := p.statement
	text := s.Text[token.From:min(token.To, token.From+longestQuote)]
	switch {
	case text == "&" && token.To == len(s.Text) && !s.Free:
		p.fail(token.From, "a line may not end with & in fixed form; %s", card.FreeFormAdvice)
	case text == "" && strings.Count(s.Code, "(") > strings.Count(s.Code, ")"):
		p.fail(token.From, "syntax error: this %s lacks a closing parenthesis", p.description())
	case text == "":
		p.fail(token.From, "syntax error: this %s is incomplete", p.description())
	}
	p.fail(token.From, "syntax error: unexpected %q in this %s", text, p.description())
}

func (p *parser) description() string {
	if keyword := p.statement.Keyword; keyword != strings.ToUpper(keyword) {
		return keyword
	}
	return fmt.Sprintf("%s statement", p.statement.Keyword)
}

func (p *parser) fail(at int, format string, args ...any) {
	if column := p.statement.CutAt; column > 0 {
		format, args = format+"; text past column %d is ignored, unless -ffixed-line-length-N allows it", append(args, column)
	}
	bail.Out(p.statement.Span(at, at+1), format, args...)
}
