package fortran

import (
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
)

// macroAllowance is the room left for each macro, since columns are counted after it has been expanded.
const macroAllowance = 24

// room is the number of columns that the lines of a statement have.
type room struct {
	// first, later and inLiteral are for the first line, the others, and those that start inside a literal.
	first, later, inLiteral int
	// mark is what a line needs to say that another follows.
	mark int
	// extra columns are used only to keep a word whole, and endless lines have any number of them.
	extra   int
	endless bool
}

// piece is the part of a statement on one line.
type piece struct {
	text string
	// splitsWord is set if the next piece must follow without a blank, and splitsLiteral if that word is a literal.
	splitsWord, splitsLiteral bool
}

// wrap breaks a statement into the pieces that fit on its lines.
func (u *unit) wrap(text string, room room) []piece {
	columns := room.first
	if len(text) <= columns && !u.mentionsMacro(text) {
		return []piece{{text: text}}
	}
	costs, literal := breakCosts(text, u.file.FreeForm)
	var pieces []piece
	for start := 0; start < len(text); {
		if u.reach(text, start, columns) == len(text) {
			return append(pieces, piece{text: text[start:]})
		}
		columns = max(columns-room.mark, 1)
		cut := cheapestBreak(costs, start, u.reach(text, start, columns))
		if cut == start && room.extra > 0 {
			columns += room.extra
			cut = cheapestBreak(costs, start, u.reach(text, start, columns))
		}
		switch {
		case cut > start:
			pieces = append(pieces, piece{text: strings.TrimRight(text[start:cut], " ")})
			start, columns = len(text)-len(strings.TrimLeft(text[cut:], " ")), room.later
		case room.endless:
			return append(pieces, piece{text: text[start:]})
		default:
			cut = min(start+columns, len(text))
			pieces = append(pieces, piece{text[start:cut], true, literal[cut-1]})
			if start, columns = cut, room.later; literal[cut-1] {
				columns = room.inLiteral
			}
		}
	}
	return pieces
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
func breakCosts(text string, isFree bool) (costs []int, literal []bool) {
	costs, literal = make([]int, len(text)+1), make([]bool, len(text))
	lex := lexer{free: isFree}
	depth, upper := 0, asciiUpper(text)
	for i := range len(text) {
		inside := lex.inLiteral()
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
	case last == '(' && next != '/' || last == ')' && next != ',' && next != ')':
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
