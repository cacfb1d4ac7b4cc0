package c

import (
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
)

// attributes maps the name of each GNU attribute, without underscores, to its
// arguments run together. An asm label is listed as "asm".
type attributes map[string]string

func (a attributes) has(names ...string) bool {
	for _, name := range names {
		if _, ok := a[name]; ok {
			return true
		}
	}
	return false
}

func (a attributes) changeLayout() bool { return a.has("aligned", "packed") || a.changeType() }

// changeType reports whether the type is no longer what its specifiers say.
func (a attributes) changeType() bool { return a.has("vector_size", "ext_vector_type", "mode") }

func (s *stream) isAttribute(i int) bool {
	return (s.word(i) == "__attribute__" || s.word(i) == "__attribute") && s.word(i+1) == "(" && s.word(i+2) == "("
}

func (s *stream) isAsm(i int) bool {
	return (s.word(i) == "__asm__" || s.word(i) == "__asm" || s.word(i) == "asm") && s.word(i+1) == "("
}

// attributesIn collects the attributes in some ranges of tokens, outside any brackets there.
func (s *stream) attributesIn(ranges ...extent) attributes {
	var found attributes
	add := func(name string, open int) {
		if found == nil {
			found = attributes{}
		}
		found[strings.Trim(name, "_")] = s.argumentText(open)
	}
	for _, e := range ranges {
		for i := e.first; i <= e.last; i = max(i, s.partner(i)) + 1 {
			if s.isAsm(i) {
				add("asm", i+1)
			} else if s.isAttribute(i) {
				for name := i + 3; name < s.partner(i+2); name = s.seek(name, ",)") + 1 {
					add(s.word(name), name+1)
				}
			}
		}
	}
	return found
}

func (s *stream) argumentText(open int) (text string) {
	if s.word(open) != "(" {
		return ""
	}
	for _, t := range s.tokens[open+1 : s.partner(open)] {
		if t.Kind == cpp.String || t.Kind == cpp.Identifier {
			text += strings.Trim(t.Text, `"`)
		}
	}
	return text
}
