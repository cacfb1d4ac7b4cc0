package syntax

import (
	"slices"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/restructure/restructure/parse/ir"
)

// MaxChain limits the operators of an expression and the arms of an IF. Both
// make deep trees without any nesting, and passes recurse on trees.
const MaxChain = 100_000

// Levels of precedence, loosest first.
const (
	definedLevel = iota + 1
	equivalenceLevel
	orLevel
	andLevel
	notLevel
	relationLevel
	concatLevel
	sumLevel
	productLevel
	powerLevel
	primaryLevel
)

// binaryOperator returns a level of 0 for a token that is none.
func binaryOperator(token *lexer.Token) (op ir.Op, level int) {
	switch token.Value {
	case "+":
		return ir.Add, sumLevel
	case "-":
		return ir.Sub, sumLevel
	case "*":
		return ir.Mul, productLevel
	case "/":
		return ir.Div, productLevel
	case "**":
		return ir.Pow, powerLevel
	case "//":
		return ir.Concat, concatLevel
	case ".EQ.", "==":
		return ir.Eq, relationLevel
	case ".NE.", "/=":
		return ir.Ne, relationLevel
	case ".LT.", "<":
		return ir.Lt, relationLevel
	case ".LE.", "<=":
		return ir.Le, relationLevel
	case ".GT.", ">":
		return ir.Gt, relationLevel
	case ".GE.", ">=":
		return ir.Ge, relationLevel
	case ".AND.":
		return ir.And, andLevel
	case ".OR.":
		return ir.Or, orLevel
	case ".EQV.":
		return ir.Eqv, equivalenceLevel
	case ".NEQV.", ".XOR.":
		return ir.Neqv, equivalenceLevel
	}
	if token.Type == dottedToken && token.Value != ".NOT." {
		return 0, definedLevel
	}
	return 0, 0
}

// limitError says that the input passed a limit at an index of the statement.
type limitError struct {
	at      int
	nesting bool
}

func (*limitError) Error() string { return "limit exceeded" }

// climber parses expressions by precedence climbing (Richards and
// Whitby-Strevens, 1979). After an error it sees only the end of the input, so
// that its loops and recursion unwind by themselves.
type climber struct {
	tokens           *lexer.PeekingLexer
	depth, operators int
	// end is where the last token that was taken ends.
	end int
	err error
}

func parseExpr(tokens *lexer.PeekingLexer) (Expr, error) { return climb(tokens, definedLevel) }

func parseOperand(tokens *lexer.PeekingLexer) (Operand, error) { return climb(tokens, primaryLevel) }

func climb(tokens *lexer.PeekingLexer, level int) (Expr, error) {
	if tokens.Peek().EOF() {
		return nil, participle.NextMatch
	}
	p := climber{tokens: tokens}
	e := p.binary(level)
	return e, p.err
}

var endOfInput = lexer.EOFToken(lexer.Position{})

func (p *climber) peek() *lexer.Token {
	if p.err != nil {
		return &endOfInput
	}
	return p.tokens.Peek()
}

func (p *climber) second() string {
	saved := p.tokens.MakeCheckpoint()
	p.tokens.Next()
	value := p.peek().Value
	p.tokens.LoadCheckpoint(saved)
	return value
}

func (p *climber) next() *lexer.Token {
	token := p.tokens.Next()
	p.end = extentOf(token).To
	return token
}

func (p *climber) accept(value string) bool {
	found := p.peek().Value == value
	if found {
		p.next()
	}
	return found
}

func (p *climber) expect(value string) {
	if !p.accept(value) {
		p.unexpected()
	}
}

func (p *climber) unexpected() {
	if p.err == nil {
		p.err = &participle.UnexpectedTokenError{Unexpected: *p.peek()}
	}
}

func (p *climber) countOperator() {
	if p.operators++; p.operators > MaxChain && p.err == nil {
		p.err = &limitError{at: p.end}
	}
}

func (p *climber) binary(least int) Expr {
	from := p.peek().Pos.Offset
	x := p.unary(least)
	for {
		op, level := binaryOperator(p.peek())
		if level < least || op == ir.Div && p.second() == ")" {
			return x
		}
		symbol := p.next().Value
		p.countOperator()
		y := p.binary(min(level+1, powerLevel))
		x = &Operation{Extent{from, p.end}, op, level == definedLevel, x, y, symbol}
	}
}

// unary also takes a sign after another operator, as in A * -B.
func (p *climber) unary(least int) Expr {
	token := p.peek()
	operation := Operation{}
	switch {
	case token.Value == "-":
		operation.Op, least = ir.Neg, max(least, productLevel)
	case token.Value == "+":
		operation.Op, least = ir.Plus, max(least, productLevel)
	case token.Value == ".NOT.":
		operation.Op, least = ir.Not, max(least, notLevel)
	case token.Type == dottedToken:
		if _, level := binaryOperator(token); level != definedLevel {
			p.unexpected()
		}
		operation.Defined, least = true, primaryLevel
	default:
		return p.primary()
	}
	p.next()
	p.countOperator()
	p.descend()
	y := p.binary(least)
	p.depth--
	return &Operation{Extent{token.Pos.Offset, p.end}, operation.Op, operation.Defined, nil, y, token.Value}
}

func (p *climber) primary() Expr {
	switch token := p.peek(); {
	case token.Type == nameToken:
		return p.suffixes(p.name())
	case token.Type == StringToken:
		return p.suffixes(&Literal{extentOf(p.next()), token.Type})
	case token.Type <= IntegerToken:
		return &Literal{extentOf(p.next()), token.Type}
	case token.Value == "[" || token.Value == "(" && p.second() == "/":
		return p.constructor()
	case token.Value == "(":
		list := p.list(false)
		return &list
	case token.Value == "*":
		return p.star()
	case token.Value == "%":
		return p.passing()
	}
	p.unexpected()
	return &Star{}
}

func (p *climber) name() *Name {
	if p.peek().Type != nameToken {
		p.unexpected()
	}
	token := p.next()
	return &Name{extentOf(token), token.Value}
}

func (p *climber) suffixes(x Expr) Expr {
	for from := x.Where().From; ; p.countOperator() {
		switch {
		case p.peek().Value == "(":
			args := p.list(false).Items
			x = &Apply{Extent{from, p.end}, x, args}
		case p.peek().Value == "[":
			args := p.brackets().Items
			x = &Coindexed{Extent{from, p.end}, x, args}
		case p.accept("%"):
			name := p.name()
			x = &Component{Extent{from, p.end}, x, name}
		default:
			return x
		}
	}
}

func (p *climber) star() Expr {
	star := &Star{Extent: extentOf(p.next())}
	if p.peek().Type == IntegerToken {
		star.Label = &Literal{extentOf(p.next()), IntegerToken}
		star.To = p.end
	}
	return star
}

func (p *climber) passing() Expr {
	from := p.next().Pos.Offset
	how := p.peek().Value
	if how != "VAL" && how != "REF" && how != "LOC" {
		p.unexpected()
	}
	p.next()
	p.enter("(")
	x := p.binary(definedLevel)
	p.leave(")")
	return &Passing{Extent{from, p.end}, how, x}
}

func (p *climber) enter(opening string) {
	p.expect(opening)
	p.descend()
}

func (p *climber) descend() {
	if p.depth++; p.depth > ir.MaxNesting && p.err == nil {
		p.err = &limitError{at: p.end - 1, nesting: true}
	}
}

func (p *climber) leave(closing string) {
	p.expect(closing)
	p.depth--
}

// list takes a leading type only if asked, since A(T::2) is a section.
func (p *climber) list(mayBeTyped bool) List {
	list := List{Extent: extentOf(p.peek())}
	p.enter("(")
	if mayBeTyped {
		list.Type = p.leadingType()
	}
	list.Items = p.items(")")
	p.leave(")")
	list.To = p.end
	return list
}

func (p *climber) brackets() Brackets {
	from := p.peek().Pos.Offset
	p.enter("[")
	items := p.items("]")
	p.leave("]")
	return Brackets{Extent{from, p.end}, items}
}

func (p *climber) constructor() Expr {
	c := &Constructor{Extent: extentOf(p.peek())}
	if p.peek().Value == "[" {
		p.enter("[")
		c.Type = p.leadingType()
		c.Items = p.items("]")
		p.leave("]")
	} else {
		p.enter("(")
		p.expect("/")
		c.Type = p.leadingType()
		c.Items = p.items("/")
		p.expect("/")
		p.leave(")")
	}
	c.To, c.Typed = p.end, c.Type != nil
	return c
}

// items reads up to closing. Items lie side by side in the tree, so only the
// longest adds to the count of operators.
func (p *climber) items(closing string) (items []Expr) {
	if p.peek().Value == closing {
		return nil
	}
	before, longest := p.operators, p.operators
	for more := true; more; more = p.accept(",") {
		p.operators = before
		items = append(items, p.item())
		longest = max(longest, p.operators)
	}
	p.operators = longest
	return items
}

// leadingType takes a type and "::", if they come next.
func (p *climber) leadingType() *TypeSpec {
	if !p.atType() {
		return nil
	}
	spec := p.bareType()
	p.expect("::")
	return spec
}

func (p *climber) atType() bool {
	if p.peek().Type != nameToken {
		return false
	}
	defer p.tokens.LoadCheckpoint(p.tokens.MakeCheckpoint())
	p.tokens.Next()
	if p.tokens.Peek().Value == "*" {
		p.tokens.Next()
		if p.tokens.Peek().Type == IntegerToken {
			p.tokens.Next()
		}
	}
	for depth := 0; !p.tokens.Peek().EOF() && (depth > 0 || p.tokens.Peek().Value == "("); {
		switch p.tokens.Next().Value {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	return p.tokens.Peek().Value == "::"
}

func (p *climber) bareType() *TypeSpec {
	spec := &TypeSpec{Pos: p.peek().Pos}
	name := p.name()
	switch spec.Name = name.Key; {
	case !slices.Contains(intrinsicTypes, name.Key):
		derived := p.suffixes(name)
		spec.Name, spec.Params = "TYPE", &List{Extent: derived.Where(), Items: []Expr{derived}}
	case p.peek().Value == "(":
		spec.Params = new(p.list(false))
	case !p.accept("*"):
	case p.peek().Type == IntegerToken:
		spec.Length = &Length{Digits: &Literal{extentOf(p.next()), IntegerToken}}
	default:
		spec.Length = &Length{List: new(p.list(false))}
	}
	spec.EndPos.Offset = p.end
	return spec
}

func (p *climber) item() Expr {
	if p.peek().Value == ".." {
		return &AssumedRank{extentOf(p.next())}
	}
	if p.peek().Type == nameToken {
		if after := p.second(); after == "=" || after == "=>" {
			name := p.name()
			p.next()
			value := p.rangeOrExpr()
			return &Named{Extent{name.From, p.end}, name, value}
		}
	}
	return p.rangeOrExpr()
}

func (p *climber) rangeOrExpr() Expr {
	from := p.peek().Pos.Offset
	var hi, step Expr
	switch lo := p.bound(); {
	case p.accept("::"):
		step = p.binary(definedLevel)
		return &Range{Extent{from, p.end}, lo, nil, step}
	case p.accept(":"):
		if hi = p.bound(); p.accept(":") {
			step = p.binary(definedLevel)
		}
		return &Range{Extent{from, p.end}, lo, hi, step}
	case lo != nil:
		return lo
	}
	p.unexpected()
	return &Star{}
}

// bound returns nil where a bound of a range is left out.
func (p *climber) bound() Expr {
	switch p.peek().Value {
	case ":", "::", ",", ")", "]":
		return nil
	}
	return p.binary(definedLevel)
}
