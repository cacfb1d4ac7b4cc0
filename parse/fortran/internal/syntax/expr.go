package syntax

import (
	"cmp"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/restructure/restructure/parse/ir"
)

// Extent is a half-open range of a statement's text.
type Extent struct{ From, To int }

// Where returns the extent itself.
func (e Extent) Where() Extent { return e }

// Expr is an expression, or anything else that may stand in a list of them.
// Names are not resolved: A(I) may be an element, a call or a declarator.
type Expr interface{ Where() Extent }

// Operand is an [Expr] with no binary operator outside parentheses.
type Operand interface{ Expr }

type (
	// Name is a name; Key is in upper case. Where a generic name may stand, OPERATOR(==), ASSIGNMENT(=) and
	// READ(FORMATTED) are names too.
	Name struct {
		Extent
		Key string
	}

	// Literal is a constant of one token.
	Literal struct {
		Extent
		Token lexer.TokenType
	}

	// Operation applies an operator; X is nil if it is unary. Defined marks a
	// program's own operator, for which Op means nothing.
	Operation struct {
		Extent
		Op      ir.Op
		Defined bool
		X, Y    Expr
		symbol  string
	}

	// List is a parenthesised list: arguments, an expression in parentheses, a
	// complex constant or an implied DO. Type is what stands before "::" in ALLOCATE or FORALL.
	List struct {
		Extent
		Items []Expr
		Type  *TypeSpec
	}

	// Brackets holds the codimensions or the cosubscripts of a coarray.
	Brackets struct {
		Extent
		Items []Expr
	}

	// Coindexed is Base[Args], a part of another image's coarray.
	Coindexed struct {
		Extent
		Base Expr
		Args []Expr
	}

	// AssumedRank is the ".." of A(..).
	AssumedRank struct{ Extent }

	// BareType is a type as ALLOCATE and TYPE IS name it. A derived type T is held as if it were TYPE(T).
	BareType struct{ *TypeSpec }

	// Constructor is an array constructor. Typed is set if it names a Type.
	Constructor struct {
		Extent
		Items []Expr
		Typed bool
		Type  *TypeSpec
	}

	// Apply is Base followed by a list.
	Apply struct {
		Extent
		Base Expr
		Args []Expr
	}

	// Component is Base%Name.
	Component struct {
		Extent
		Base Expr
		Name *Name
	}

	// Range is Lo:Hi:Step, any of which may be nil.
	Range struct {
		Extent
		Lo, Hi, Step Expr
	}

	// Named is Name=Value or Name=>Value in a list.
	Named struct {
		Extent
		Name  *Name
		Value Expr
	}

	// Star is an asterisk, and the label of an alternate return if one follows.
	Star struct {
		Extent
		Label *Literal
	}

	// Passing is %VAL(X), %REF(X) or %LOC(X).
	Passing struct {
		Extent
		How string
		X   Expr
	}
)

func extentOf(token *lexer.Token) Extent {
	return Extent{token.Pos.Offset, token.Pos.Offset + len(token.Value)}
}

// Parse implements [participle.Parseable].
func (n *Name) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != nameToken {
		return participle.NextMatch
	}
	token := tokens.Next()
	*n = Name{extentOf(token), token.Value}
	if symbol, isOperator := strings.CutPrefix(n.Key, "OPERATOR("); isOperator {
		n.Key = operatorKey(strings.TrimSuffix(symbol, ")"))
	}
	return nil
}

// Key returns the key of the generic name that would define the operation, such as OPERATOR(==) for .EQ.
func (o *Operation) Key() string { return operatorKey(o.symbol) }

var relations = map[string]string{".EQ.": "==", ".NE.": "/=", ".LT.": "<", ".LE.": "<=", ".GT.": ">", ".GE.": ">="}

func operatorKey(symbol string) string { return "OPERATOR(" + cmp.Or(relations[symbol], symbol) + ")" }

// Parse implements [participle.Parseable] for the integers that are labels and lengths.
func (l *Literal) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != IntegerToken {
		return participle.NextMatch
	}
	*l = Literal{extentOf(tokens.Next()), IntegerToken}
	return nil
}

// Parse implements [participle.Parseable].
func (l *List) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Value != "(" {
		return participle.NextMatch
	}
	p := climber{tokens: tokens}
	*l = p.list(true)
	return p.err
}

// Parse implements [participle.Parseable].
func (b *Brackets) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Value != "[" {
		return participle.NextMatch
	}
	p := climber{tokens: tokens}
	*b = p.brackets()
	return p.err
}

// Parse implements [participle.Parseable].
func (t *BareType) Parse(tokens *lexer.PeekingLexer) error {
	p := climber{tokens: tokens}
	t.TypeSpec = p.bareType()
	return p.err
}

// Key returns the name that e consists of, or "".
func Key(e Expr) string {
	if name, ok := e.(*Name); ok {
		return name.Key
	}
	return ""
}
