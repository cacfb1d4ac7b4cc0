package c

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
)

// respell returns the text that cc is shown for a token. It differs where gcc
// takes a form that cc does not.
func (s *stream) respell(i int) string {
	switch t := &s.tokens[i]; {
	case t.Kind == cpp.String || t.Kind == cpp.Character:
		return respellQuoted(t.Text)
	case t.Kind == cpp.Number:
		return strings.TrimRight(t.Text, "qQ")
	case t.Text == ":" && s.word(i+1) == "}":
		return ": ;"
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

// respellQuoted deals with the u and U prefixes, constants of several
// characters, and bytes that are not UTF-8.
func respellQuoted(text string) string {
	text = strings.TrimPrefix(text, "u8")
	switch {
	case text[0] != '"' && text[0] != '\'':
		return "L" + text[1:]
	case text[0] == '\'' && len(text) > 3 && !strings.Contains(text, `\`):
		var packed int32
		for _, b := range []byte(text[1 : len(text)-1]) {
			packed = packed<<8 | int32(b)
		}
		if packed >= 0 {
			return strconv.Itoa(int(packed))
		}
	}
	escaped := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		if b >= 0x80 {
			escaped = fmt.Appendf(escaped, `\%o`, b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}
