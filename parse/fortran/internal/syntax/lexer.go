package syntax

import (
	"errors"
	"io"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/restructure/restructure/parse/fortran/internal/card"
)

// The types of token. A token's Value is its masked text, and its offset an
// index of the statement.
const (
	keywordToken lexer.TokenType = lexer.EOF - 1 - iota
	typeToken
	nameToken
	dottedToken
	punctuationToken
	IntegerToken
	RealToken
	StringToken
	HollerithToken
	BOZToken
	LogicalToken
)

// definition gives participle the names of the token types.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Keyword": keywordToken, "Type": typeToken, "Integer": IntegerToken}
}

func (definition) Lex(string, io.Reader) (lexer.Lexer, error) {
	return nil, errors.New("a statement is classified before it is split into tokens")
}

// scanner splits code[at:end] into tokens. Without blanks a keyword runs into
// what follows, so the classifier takes keywords and labels off first.
type scanner struct {
	code    string
	at, end int
	marked  []lexer.Token
	// operatorNames makes OPERATOR(+) one name.
	operatorNames bool
}

func (s *scanner) rest() string { return s.code[s.at:s.end] }

func (s *scanner) take(kind lexer.TokenType, length int) lexer.Token {
	s.at += length
	return lexer.Token{Type: kind, Value: s.code[s.at-length : s.at], Pos: lexer.Position{Offset: s.at - length}}
}

func (s *scanner) mark(kind lexer.TokenType, length int) {
	s.marked = append(s.marked, s.take(kind, length))
}

// markWord marks word as a token, if it comes next.
func (s *scanner) markWord(kind lexer.TokenType, word string) bool {
	found := strings.HasPrefix(s.rest(), word)
	if found {
		s.mark(kind, len(word))
	}
	return found
}

// markDigits keeps the E1 of DO 10 E1 out of the number.
func (s *scanner) markDigits() {
	if n := digits(s.rest()); n > 0 {
		s.mark(IntegerToken, n)
	}
}

// markGroup marks the tokens of a group in parentheses or brackets, if one comes next.
func (s *scanner) markGroup() {
	for end := s.at + groupLength(s.rest()); s.at < end; {
		s.mark(s.measure())
	}
}

// Next implements [lexer.Lexer].
func (s *scanner) Next() (token lexer.Token, err error) {
	switch {
	case len(s.marked) > 0:
		token, s.marked = s.marked[0], s.marked[1:]
		return token, nil
	case s.at == s.end:
		return lexer.EOFToken(lexer.Position{Offset: s.end}), nil
	}
	return s.take(s.measure()), nil
}

func (s *scanner) measure() (lexer.TokenType, int) {
	text := s.rest()
	switch c := text[0]; {
	case isLetter(c):
		return s.measureName(text)
	case isDigit(c) || c == '.' && digits(text[1:]) > 0:
		return measureNumber(text)
	case isQuote(c):
		n := stringLength(text)
		if nameLength(text[n:]) == 1 && strings.IndexByte("BOZX", text[n]) >= 0 {
			return BOZToken, n + 1
		}
		return StringToken, n
	case c == '.' && dottedLength(text) > 0:
		n := dottedLength(text)
		if text[:n] == ".TRUE." || text[:n] == ".FALSE." {
			return LogicalToken, n + kindLength(text[n:])
		}
		return dottedToken, n
	}
	switch text[:min(2, len(text))] {
	case "**", "//", "==", "/=", "<=", ">=", "=>", "::", "..":
		return punctuationToken, 2
	}
	return punctuationToken, 1
}

func (s *scanner) measureName(text string) (lexer.TokenType, int) {
	n := nameLength(text)
	switch name := text[:n]; {
	case s.operatorNames && (name == "OPERATOR" || name == "ASSIGNMENT" || name == "READ" || name == "WRITE"):
		n += groupLength(text[n:])
	case n == len(text) || !isQuote(text[n]):
	case n == 1 && strings.Contains("BOZX", name):
		return BOZToken, n + stringLength(text[n:])
	case text[n-1] == '_':
		return StringToken, n + stringLength(text[n:])
	}
	return nameToken, n
}

func measureNumber(text string) (lexer.TokenType, int) {
	kind, n := IntegerToken, digits(text)
	if n < len(text) && text[n] == card.HollerithMark {
		return HollerithToken, len(text) - len(strings.TrimLeft(text[n+1:], string(card.Masked)))
	}
	if n+1 < len(text) && text[n] == '_' && isQuote(text[n+1]) {
		return StringToken, n + 1 + stringLength(text[n+1:])
	}
	if n < len(text) && text[n] == '.' && dottedLength(text[n:]) == 0 {
		kind, n = RealToken, n+1+digits(text[n+1:])
	}
	if n+1 < len(text) && strings.IndexByte("EDQ", text[n]) >= 0 {
		exponent := n + 1
		if text[exponent] == '+' || text[exponent] == '-' {
			exponent++
		}
		if count := digits(text[exponent:]); count > 0 {
			kind, n = RealToken, exponent+count
		}
	}
	return kind, n + kindLength(text[n:])
}

func isLetter(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isQuote(c byte) bool  { return c == '\'' || c == '"' }

func isNamePart(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '$' }

func digits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func nameLength(text string) (n int) {
	for n < len(text) && (isLetter(text[n]) || n > 0 && isNamePart(text[n])) {
		n++
	}
	return n
}

func kindLength(text string) int {
	if !strings.HasPrefix(text, "_") {
		return 0
	}
	return 1 + max(digits(text[1:]), nameLength(text[1:]))
}

func dottedLength(text string) int {
	n := 1
	for n < len(text) && isLetter(text[n]) {
		n++
	}
	if n == 1 || n == len(text) || text[n] != '.' {
		return 0
	}
	return n + 1
}

// stringLength counts a doubled quote as part of the string.
func stringLength(text string) (n int) {
	for n < len(text) && text[n] == text[0] {
		n += strings.IndexByte(text[n+1:], text[0]) + 2
	}
	return n
}

// groupLength returns the length of the group in parentheses or brackets that opens text,
// or 0 if there is none or it is not closed.
func groupLength(text string) int {
	closing := ")"
	if strings.HasPrefix(text, "[") {
		closing = "]"
	} else if !strings.HasPrefix(text, "(") {
		return 0
	}
	if inside := outerIndex(text[1:], closing); inside >= 0 {
		return inside + 2
	}
	return 0
}

// outerIndex finds the first mark outside parentheses and brackets, or returns -1.
func outerIndex(text, mark string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case depth == 0 && c == mark[0] && strings.HasPrefix(text[i:], mark):
			return i
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		}
	}
	return -1
}
