package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/restructure/restructure/parse/fortran/internal/card"
)

// This file holds the forms that come from DEC's compilers.

// needs returns the flag that a keyword needs and lacks, or "".
func needs(keyword string, dec card.DEC) string {
	switch strings.TrimPrefix(keyword, "END ") {
	case "STRUCTURE", "RECORD", "UNION", "MAP":
		if !dec.Structures {
			return "-fdec-structure"
		}
	case "STATIC":
		if !dec.Static {
			return "-fdec-static"
		}
	}
	return ""
}

// isTypeOutput tells the TYPE that means PRINT from the one that defines a type.
func isTypeOutput(text string) bool {
	rest, ok := strings.CutPrefix(text, "TYPE")
	if !ok || rest == "" || rest[0] == '(' || outerIndex(rest, "::") >= 0 {
		return false
	}
	return rest[0] == '*' || isDigit(rest[0]) || isQuote(rest[0]) || outerIndex(rest, ",") > 0
}

// isBareParameter recognizes PARAMETER N = 1. gfortran never takes that for an assignment.
func isBareParameter(text string) bool {
	rest, ok := strings.CutPrefix(text, "PARAMETER")
	n := nameLength(rest)
	return ok && n > 0 && strings.HasPrefix(rest[n:], "=") && !strings.HasPrefix(rest[n:], "=>")
}

// bareParameter supplies the parentheses.
func (p *parser) bareParameter() {
	p.statement.Keyword = "PARAMETER"
	p.at += len("PARAMETER")
	bracket := func(text string, at int) lexer.Token {
		return lexer.Token{Type: punctuationToken, Value: text, Pos: lexer.Position{Offset: at}}
	}
	p.marked = append(p.marked, bracket("(", p.at-1))
	for p.at < p.end {
		p.mark(p.measure())
	}
	p.marked = append(p.marked, bracket(")", p.end-1))
	header(p)
}

// NameFillers gives each %FILL of a field's declaration a name of the same length, which no other one has there.
func NameFillers(code string) string {
	for i := byte(0); i < 26 && strings.Contains(code, "%FILL"); i++ {
		code = strings.Replace(code, "%FILL", string('A'+i)+"$FIL", 1)
	}
	return code
}

// RespellMembers returns code with a % for each dot that selects a member. Between two dots, only one of fields is
// taken for a member: A.B.C may also apply the operator .B.
func RespellMembers(code string, fields map[string]bool) string {
	if !strings.Contains(code, ".") {
		return code
	}
	out, followsPart := []byte(code), false
	for s := (scanner{code: code, end: len(code)}); s.at < s.end; {
		text := s.rest()
		if n := nameLength(text[1:]); text[0] == '.' && followsPart && n > 0 {
			dotted := lexer.Token{Value: text[:dottedLength(text)]}
			if _, level := binaryOperator(&dotted); dotted.Value == "" || level == 0 && fields[text[1:1+n]] {
				out[s.at] = '%'
				s.at += 1 + n
				continue
			}
		}
		token := s.take(s.measure())
		followsPart = token.Type == nameToken || token.Value == ")"
	}
	return string(out)
}
