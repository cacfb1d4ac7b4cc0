package c

import (
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
)

// respell returns the text that cc is shown for a token. It differs where gcc
// takes a form that cc does not.
func (s *stream) respell(i int) string {
	switch t := &s.tokens[i]; {
	case t.Kind == cpp.Number:
		return strings.TrimRight(t.Text, "qQ")
	case t.Text == ":" && s.word(i+1) == "}":
		return ": ;"
	case t.Text == "{" && s.enumBases[i] != "":
		return ": " + s.enumBases[i] + " {"
	case strings.Trim(t.Text, "_") == "aligned" && i < s.attributeEnd && s.word(i+1) != "(":
		return "aligned(__alignof__(long double))"
	case t.Text == "*" && s.word(i+1) == "]" && s.word(s.partner(i+1)-1) != "]": // a parameter, which is a pointer
		return ""
	case t.Text == "__const__":
		return "const"
	case strings.HasPrefix(t.Text, "_Float") && s.word(i+1) == ";": // glibc's typedefs, for clang
		return "_" + t.Text
	case !strings.HasPrefix(t.Text, "_Float") || s.word(i-1) != "_Complex" && s.word(i+1) != "_Complex":
	case t.Text == "_Float32":
		return "float"
	case t.Text == "_Float64" || t.Text == "_Float32x":
		return "double"
	case t.Text == "_Float64x", t.Text == "_Float128":
		return "long double"
	}
	return s.word(i)
}
