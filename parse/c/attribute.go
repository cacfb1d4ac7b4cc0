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

func (s *stream) pastAttributes(i int) int {
	for s.isAttribute(i) {
		i = s.partner(i+1) + 1
	}
	return i
}

// tagAttributes returns those of a struct or an enum itself: after its keyword, and after its closing brace.
func (s *stream) tagAttributes(keyword, open int) attributes {
	after := s.partner(open) + 1
	return s.attributesIn(extent{keyword, open - 1}, extent{after, s.pastAttributes(after) - 1})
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
		if t.Kind == cpp.String || t.Kind == cpp.Identifier || t.Kind == cpp.Number {
			text += strings.Trim(t.Text, `"`)
		}
	}
	return text
}

// withGNUAttributes respells each [[gnu::name(...), ...]] as __attribute__((name(...), ...)).
// Attributes of other families mean nothing to the tree, and are dropped from the list.
func withGNUAttributes(tokens []cpp.Token) []cpp.Token {
	var out []cpp.Token
	copied := 0
	for i := 0; i+1 < len(tokens); i++ {
		if tokens[i].Text != "[" || tokens[i+1].Text != "[" {
			continue
		}
		list, end := gnuItems(tokens, i+2)
		if end+1 >= len(tokens) || tokens[end+1].Text != "]" {
			continue
		}
		keyword, open := tokens[i], respelled(tokens[i+1], "(")
		keyword.Kind, keyword.Text = cpp.Identifier, "__attribute__"
		out = append(out, tokens[copied:i]...)
		out = append(out, keyword, open, open)
		out = append(out, list...)
		out = append(out, respelled(tokens[end], ")"), respelled(tokens[end+1], ")"))
		i, copied = end+1, end+2
	}
	if out == nil {
		return tokens
	}
	return append(out, tokens[copied:]...)
}

func respelled(t cpp.Token, text string) cpp.Token {
	t.Text = text
	return t
}

// gnuItems returns GNU's attributes in a list, without their prefixes, and the bracket that ends the list.
func gnuItems(tokens []cpp.Token, first int) (list []cpp.Token, end int) {
	isGNU := false
	for end = first; end < len(tokens) && tokens[end].Text != "]"; end++ {
		length := max(cpp.Enclosed(tokens[end:]), 1)
		switch text := tokens[end].Text; {
		case text == ":":
		case !isGNU:
			isGNU = strings.Trim(text, "_") == "gnu"
		default:
			list = append(list, tokens[end:end+length]...)
			isGNU = text != ","
		}
		end += length - 1
	}
	if n := len(list); n > 0 && list[n-1].Text == "," {
		list = list[:n-1]
	}
	return list, end
}
