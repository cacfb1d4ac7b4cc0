package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// This file gets past cc the forms that gcc takes and cc does not. Some show only by their types,
// so cc's own errors find them, and the file is read again.

// repair is a way to show cc something other than what starts at a token.
type repair uint8

const (
	// excessItems are hidden. gcc does not even evaluate them.
	excessItems repair = iota + 1
	// complexStep is a postfix ++ or --. It is hidden, and applied when its operand is lowered.
	complexStep
	// complexPrefix is a prefix ++ or --, and is shown as +.
	complexPrefix
	// functionType is the operand of sizeof, and is shown as char.
	functionType
	// resultParameter names a parameter of the function that another returns, which cc takes for one of the other's
	// own. It is hidden.
	resultParameter
)

// noteRepair finds the repair for one of cc's errors, if there is one.
func (s *stream) noteRepair(at int, message string) {
	switch {
	case at >= len(s.tokens):
	case strings.HasPrefix(message, "too many items in initializer"):
		s.repairs[at] = excessItems
	case strings.HasPrefix(message, "invalid operand: ") && strings.Contains(message, "_Complex"):
		for i := at; i < len(s.tokens) && s.word(i) != ";"; i = max(i, s.partner(i)) + 1 {
			if s.word(i) == "++" || s.word(i) == "--" {
				s.repairs[i] = complexStep
				return
			}
		}
	case strings.HasPrefix(message, "operand shall have real or pointer type") && strings.Contains(message, "_Complex"):
		if s.word(at-1) == "++" || s.word(at-1) == "--" {
			s.repairs[at-1] = complexPrefix
		}
	case strings.Contains(message, "abstract declarator") && s.word(at) == "(" && s.word(s.partner(at)+1) == ")":
		if open := s.partner(s.partner(at) + 1); s.word(open-1) == "sizeof" {
			s.repairs[open+1] = functionType
		}
	case strings.HasPrefix(message, "redeclaration of") && s.isResultParameter(at):
		s.repairs[at] = resultParameter
	}
}

// isResultParameter reports whether a token is in the last list of `int (*choose(int a))(int b) {`.
func (s *stream) isResultParameter(at int) bool {
	end := s.seek(at, ");}")
	if s.word(end) != ")" {
		return false
	}
	open := s.partner(end)
	return s.word(open-2) == ")" && s.word(open-1) == ")" && s.word(end+1) == "{"
}

func (s *stream) showRepaired(at int) {
	switch s.repairs[at] {
	case excessItems:
		end := s.seek(at, ",}")
		for s.word(end) == "," && s.word(end+1) != "[" && s.word(end+1) != "." {
			end = s.seek(end+1, ",}")
		}
		if s.word(end) == "}" {
			end--
		}
		s.hideThrough(max(end, at))
	case complexStep, resultParameter:
		s.hideThrough(at)
	case complexPrefix:
		s.show("+")
	case functionType:
		s.show("char")
		s.hideThrough(s.partner(at-1) - 1)
	}
}

// openAlignof shows the start of __typeof__ around the operand of the __alignof__ at i, and returns the brackets that
// end it. cc wants parentheses there, and would take an array for a pointer.
func (s *stream) openAlignof(i int) (last int, closing string) {
	last = s.endOfUnary(i + 1)
	if s.word(i+1) == "(" && s.partner(i+1) == last {
		s.text = append(s.text, "(__typeof__"...)
		return last, ")"
	}
	s.text = append(s.text, "(__typeof__("...)
	return last, "))"
}

func isAlignof(word string) bool {
	return word == "__alignof__" || word == "__alignof" || word == "_Alignof"
}

var prefixOperators = strings.Fields(`* & + - ~ ! ++ -- sizeof __real__ __imag__ __extension__`)

// endOfUnary returns the last token of the unary expression that starts at i.
func (s *stream) endOfUnary(i int) int {
	isWord := func(i int) bool { return i < len(s.tokens) && s.tokens[i].Kind != cpp.Punctuator }
	for {
		if slices.Contains(prefixOperators, s.word(i)) || isAlignof(s.word(i)) {
			i++
		} else if s.word(i) == "(" && isWord(s.partner(i)+1) { // a cast
			i = s.partner(i) + 1
		} else {
			break
		}
	}
	for i < len(s.tokens) {
		i = max(i, s.partner(i))
		switch s.word(i + 1) {
		case "[", "(", "++", "--":
			i++
		case ".", "->":
			i += 2
		default:
			return i
		}
	}
	return i
}

// withMembersApart gives each member a declaration of its own, in those lists of them where one has an attribute
// that changes the layout.
func withMembersApart(source *ir.Source, tokens []cpp.Token) []cpp.Token {
	s := &stream{source: source, tokens: tokens}
	s.pairBrackets()
	specifiers := map[int][]cpp.Token{}
	for i := range tokens {
		if open, ok := s.bodyOf(i); ok && s.word(i) != "enum" {
			for first := open + 1; first < s.partner(open); {
				end := s.seek(first, ";}")
				s.splitMembers(extent{first, end}, specifiers)
				first = end + 1
			}
		}
	}
	if len(specifiers) == 0 {
		return tokens
	}
	var out []cpp.Token
	for i, t := range tokens {
		if repeated, ok := specifiers[i]; ok {
			out = append(append(out, respelled(t, ";")), repeated...)
		} else {
			out = append(out, t)
		}
	}
	return out
}

// bodyOf returns the opening brace of the struct, union or enum whose keyword is at i. Without one, it returns the
// token after the tag.
func (s *stream) bodyOf(i int) (open int, ok bool) {
	if word := s.word(i); word != "struct" && word != "union" && word != "enum" {
		return i, false
	}
	if open = s.pastAttributes(i + 1); s.word(open) != "{" {
		open++
	}
	return open, s.word(open) == "{"
}

var (
	typeWords = strings.Fields(`void char short int long float double signed unsigned _Bool _Complex __complex__
		__int128 __signed__`)
	qualifierWords = strings.Fields(`const volatile _Atomic __const __const__ __volatile__ __extension__`)
)

// splitMembers notes, for each comma of a declaration that needs splitting, the specifiers to repeat after it.
func (s *stream) splitMembers(e extent, after map[int][]cpp.Token) {
	if s.seek(e.first, ",;}") == e.last {
		return
	}
	var specifiers []cpp.Token
	i, hasType := e.first, false
	for ; i < e.last && s.tokens[i].Kind == cpp.Identifier; i++ {
		first, word := i, strings.Trim(s.word(i), "_")
		if open, hasBody := s.bodyOf(i); hasBody {
			if s.tokens[open-1].Kind != cpp.Identifier || open-1 == i {
				return // a type without a name cannot be repeated
			}
			specifiers, hasType = append(specifiers, s.tokens[i], s.tokens[open-1]), true
			i = s.pastAttributes(s.partner(open)+1) - 1
			continue
		} else if open > i {
			i, hasType = open-1, true
		} else if s.isAttribute(i) || s.word(i) == "_Alignas" {
			i = s.partner(i + 1)
		} else if (word == "typeof" || word == "Atomic") && s.word(i+1) == "(" {
			i, hasType = s.partner(i+1), true
		} else if !slices.Contains(qualifierWords, s.word(i)) {
			if hasType && !slices.Contains(typeWords, s.word(i)) {
				break
			}
			hasType = true
		}
		specifiers = append(specifiers, s.tokens[first:max(i, first)+1]...)
	}
	if s.attributesIn(extent{i, e.last}).changeLayout() {
		for comma := s.seek(i, ",;}"); comma < e.last; comma = s.seek(comma+1, ",;}") {
			after[comma] = specifiers
		}
	}
}
