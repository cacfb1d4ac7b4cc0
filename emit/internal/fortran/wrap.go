package fortran

import (
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
)

const (
	// softWidth is where statements wrap when lines have no limit.
	softWidth = 126
	// macroAllowance is the room left for each macro, since columns are counted
	// after it has been expanded.
	macroAllowance = 24
	hangingIndent  = "   "
)

// wrap breaks a statement into the parts that follow column 6 of each line.
func (u *unit) wrap(indent, text string) []string {
	width := u.deck.width
	if width == 0 {
		width = softWidth
	}
	indent = indent[:min(len(indent), width/2)]
	if len(indent)+len(text) <= width && !u.mentionsMacro(text) {
		return []string{indent + text}
	}
	hanging := indent + hangingIndent
	costs, literal := breakCosts(text)
	var parts []string
	for start := 0; ; {
		limit := u.reach(text, start, width-len(indent))
		if limit == len(text) {
			return append(parts, indent+text[start:])
		}
		cut := cheapestBreak(costs, start, limit)
		switch {
		case cut > start:
			parts = append(parts, indent+strings.TrimRight(text[start:cut], " "))
			start, indent = len(text)-len(strings.TrimLeft(text[cut:], " ")), hanging
		case u.deck.width == 0:
			return append(parts, indent+text[start:])
		default:
			// A literal goes on exactly from the last column to the first.
			cut = min(start+width-len(indent), len(text))
			parts = append(parts, indent+text[start:cut])
			if start, indent = cut, hanging; literal[cut-1] {
				indent = ""
			}
		}
		if start == len(text) {
			return parts
		}
	}
}

// reach returns how far into text a line gets that starts at start.
func (u *unit) reach(text string, start, room int) int {
	limit := min(start+room, len(text))
	for i := start; i < limit; i++ {
		from := i
		for i < len(text) && splice.IsWordByte(text[i]) {
			i++
		}
		if i > from && i <= limit && u.isMacro(text[from:i]) {
			room -= macroAllowance
			limit = min(max(start+room, i), len(text))
		}
	}
	return limit
}

const forbidden = 1 << 20

// breakCosts rates a line break before each byte of text, and marks the bytes
// of literals. Breaks are best outside parentheses and at weak operators.
func breakCosts(text string) (costs []int, literal []bool) {
	costs, literal = make([]int, len(text)+1), make([]bool, len(text))
	var lex lexer
	depth, upper := 0, asciiUpper(text)
	for i := range len(text) {
		inside := lex.quote != 0 || lex.hollerith > 0
		literal[i] = lex.feed(text[i])
		costs[i] = forbidden
		if i > 0 && !inside && !(literal[i-1] && (literal[i] || text[i-1] == ' ')) {
			costs[i] = 30*depth + gapCost(upper[:i], upper[i:])
		}
		switch {
		case literal[i]:
		case text[i] == '(':
			depth++
		case text[i] == ')':
			depth--
		}
	}
	costs[len(text)] = forbidden
	return costs, literal
}

func gapCost(before, after string) int {
	last, next := before[len(before)-1], after[0]
	switch {
	case strings.HasSuffix(before, ".OR."):
		return 0
	case strings.HasSuffix(before, ".AND."):
		return 5
	case last == ',':
		return 15
	case strings.HasPrefix(after, " THEN"):
		return 90
	case last == ')' && next == ' ' && len(after) > 1 && splice.IsWordByte(after[1]):
		return 0
	case last == ' ' && (next == '+' || next == '-'):
		return 35
	case last == ' ':
		return 55
	case last != '*' && last != '/' && last != '(' && (next == '*' || next == '/'):
		return 60
	case last == '(' || last == ')' && next != ',' && next != ')':
		return 120
	}
	return forbidden
}

// cheapestBreak weighs each break against the room that it wastes. It returns
// start if there is none.
func cheapestBreak(costs []int, start, limit int) int {
	best, least := start, forbidden
	for i := limit; i > start+1; i-- {
		if cost := costs[i] + limit - i; cost < least {
			best, least = i, cost
		}
	}
	return best
}

// asciiUpper keeps every byte in its place, whatever the encoding.
func asciiUpper(text string) string {
	upper := []byte(text)
	for i, c := range upper {
		if 'a' <= c && c <= 'z' {
			upper[i] = c - 'a' + 'A'
		}
	}
	return string(upper)
}
