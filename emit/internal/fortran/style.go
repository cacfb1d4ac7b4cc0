package fortran

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
)

// style is the habits of a file, which new code follows.
type style struct {
	eol   string
	lower bool
	tabs  bool
	// step is one level of indentation.
	step                      string
	commentMark, continueMark byte
	// labelColumn is the number of blanks before a label, or -1 if labels end in column 5.
	labelColumn int
	// symbolic files write >= for .GE., and tight ones no blanks around it.
	symbolic, tight bool
	// joinedEnd files write ENDDO, and joinedGoto ones GOTO.
	joinedEnd, joinedGoto bool
	// ifOpen is what stands between IF and its condition.
	ifOpen string
	// colons files write :: in their declarations.
	colons bool
	// In free form, leadingAmpersand files start their continuation lines with one, flushDirectives files start their
	// directives in column 1, and usualWidth is where new lines end.
	leadingAmpersand, flushDirectives bool
	usualWidth                        int
	// macros holds the names that the preprocessor replaces.
	macros map[string]bool
}

// habits counts what the lines of a file do.
type habits struct {
	lower, tabs, symbolic, tight, joinedEnd, joinedGoto splice.Tally[bool]
	step, ifOpen                                        splice.Tally[string]
	commentMark, continueMark                           splice.Tally[byte]
	labelColumn                                         splice.Tally[int]
	colons, leadingAmpersand, flushDirectives           splice.Tally[bool]
	// longest is the length of the longest line of code.
	longest int
	// flush is set if some body is not indented, which counts only if none is.
	flush bool
}

func styleOf(d *deck, eol string) style {
	var h habits
	var opener *card
	for i := range d.cards {
		c := &d.cards[i]
		h.longest = max(h.longest, c.closed)
		switch {
		case c.kind == directive && c.free && strings.HasPrefix(strings.TrimLeft(c.text, blanks), "!$"):
			h.flushDirectives.Add(c.text[0] == '!')
		case c.kind == continuation && c.free:
			h.leadingAmpersand.Add(c.joins)
		case c.kind == comment && c.text != "" && strings.IndexByte("Cc*!", c.text[0]) >= 0:
			h.commentMark.Add(c.text[0])
		case c.kind == continuation:
			h.continueMark.Add(c.text[c.body-1])
		case c.kind == initial:
			if opener != nil && opener.tabbed() == c.tabbed() {
				if step, ok := strings.CutPrefix(c.indent(), opener.indent()); ok && step != "" {
					h.step.Add(step)
				} else if ok && c.label() == 0 {
					h.flush = true
				}
			}
			if opener = nil; h.observe(c) {
				opener = c
			}
		}
	}
	s := style{
		eol: eol, lower: h.lower.Or(false), tabs: h.tabs.Or(false), step: h.step.Or("   "),
		continueMark: h.continueMark.Or('&'), labelColumn: h.labelColumn.Or(-1),
		symbolic: h.symbolic.Or(d.free), colons: d.free && h.colons.Or(true), tight: h.tight.Or(false),
		joinedEnd: h.joinedEnd.Or(false), joinedGoto: h.joinedGoto.Or(false), ifOpen: h.ifOpen.Or(" ("),
	}
	if d.free {
		s.step, s.usualWidth = h.step.Or("  "), h.usualWidth(d.width)
		s.leadingAmpersand, s.flushDirectives = h.leadingAmpersand.Or(false), h.flushDirectives.Or(false)
	}
	if h.flush {
		s.step = h.step.Or("")
	}
	s.commentMark = h.commentMark.Or(s.word("C")[0])
	return s
}

// standardWidth is the last column of free form, unless a flag says otherwise.
const standardWidth = 132

// usualWidth keeps new lines within the file's own, if it has had to continue any.
func (h *habits) usualWidth(limit int) int {
	const narrow, wide = 80, 100
	least := narrow
	if h.leadingAmpersand.IsEmpty() {
		least = wide
	}
	return min(max(h.longest, least), cmp.Or(limit, standardWidth))
}

var typeStatement = regexp.MustCompile(`^(?:INTEGER|REAL|LOGICAL|DOUBLE ?PRECISION)\b`)

// observe notes the habits of a statement and reports whether it opens a block.
func (h *habits) observe(c *card) bool {
	h.tabs.Add(c.tabbed())
	if c.label() != 0 && !c.tabbed() {
		column := len(c.text) - len(strings.TrimLeft(c.text, " "))
		if len(c.text) > 4 && c.text[4] != ' ' {
			column = -1
		}
		h.labelColumn.Add(column)
	}
	text := c.statement()
	upper := strings.ToUpper(text)
	starts := func(prefix string) bool { return strings.HasPrefix(upper, prefix) }
	if starts("DO ") || starts("END") || starts("IF") || starts("CALL ") {
		h.lower.Add(text[0] >= 'a')
	}
	if starts("ENDDO") || starts("ENDIF") || starts("END DO") || starts("END IF") {
		h.joinedEnd.Add(text[3] != ' ')
	}
	if c.free && typeStatement.MatchString(upper) {
		h.colons.Add(strings.Contains(upper, "::"))
	}
	if strings.Contains(upper, "GOTO") || strings.Contains(upper, "GO TO") {
		h.joinedGoto.Add(strings.Contains(upper, "GOTO"))
	}
	for _, open := range []string{"( ", " ( ", "(", " ("} {
		if starts("IF" + open) {
			h.ifOpen.Add(open)
			h.observeRelation(upper)
			break
		}
	}
	return starts("DO ") && strings.Contains(upper, "=") || strings.HasSuffix(upper, "THEN")
}

func (h *habits) observeRelation(condition string) {
	for _, relation := range []string{".EQ.", ".NE.", ".LT.", ".LE.", ".GT.", ".GE.", "==", "/=", "<", ">"} {
		if at := strings.Index(condition, relation); at > 0 {
			h.symbolic.Add(relation[0] != '.')
			h.tight.Add(condition[at-1] != ' ')
			return
		}
	}
}

// word puts a keyword or a new name in the file's case.
func (s *style) word(text string) string {
	if s.lower {
		return s.avoidingMacros(strings.ToLower(text))
	}
	return s.avoidingMacros(strings.ToUpper(text))
}

// avoidingMacros capitalizes the keywords that the preprocessor would replace. It tells cases apart, and Fortran does
// not.
func (s *style) avoidingMacros(text string) string {
	if len(s.macros) == 0 {
		return text
	}
	return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
		if !s.macros[word] {
			return word
		}
		return strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
	})
}

var wordPattern = regexp.MustCompile(`\w+`)

// pair spells a keyword of two words, such as END DO.
func (s *style) pair(first, second string, joined bool) string {
	if joined {
		return s.word(first + second)
	}
	return s.word(first + " " + second)
}

func (s *style) end(construct string) string { return s.pair("END", construct, s.joinedEnd) }
func (s *style) goTo() string                { return s.pair("GO", "TO", s.joinedGoto) }

// test spells IF and its condition.
func (s *style) test(keyword, condition string) string {
	if strings.HasSuffix(s.ifOpen, " ") {
		condition += " "
	}
	return s.word(keyword) + s.ifOpen + condition + ")"
}
