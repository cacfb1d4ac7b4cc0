package fortran

import (
	"regexp"
	"strings"
)

// This file reads the lines of free form. Their positions index text:
//
//	10  x = y + &  ! why
//	  ^body    ^code
//	             ^closed
//	               ^remark

// freeMargin matches what stands before the code of a statement's first line: a sentinel, a label, both or neither.
var freeMargin = regexp.MustCompile(`^(?:[ \t]*!\$)?(?:[ \t]*[0-9]{1,5}\b)?`)

// classifyFree is [deck.classify] for free form, where the line above says whether this one continues it.
func (d *deck) classifyFree(c *card, isContinued bool) {
	code := strings.TrimLeft(c.text, blanks)
	switch {
	case len(code) >= 5 && strings.EqualFold(code[:5], "!$omp"):
		c.kind = directive
		return
	case strings.HasPrefix(code, "!$ "), strings.HasPrefix(code, "!$\t"), isContinued && strings.HasPrefix(code, "!$&"):
		c.body = len(c.text) - len(code) + len("!$")
		code = strings.TrimLeft(c.text[c.body:], blanks)
	}
	switch c.end = len(c.text); {
	case code == "" || code[0] == '!':
		c.body = 0
	case !isContinued:
		c.kind, c.body = initial, len(freeMargin.FindString(c.text))
	case code[0] == '&':
		c.kind, c.body, c.joins = continuation, len(c.text)-len(code)+1, true
	default:
		c.kind = continuation
	}
}

// isAmpersand reports whether the rest of a line says that the next one continues it.
func isAmpersand(rest string, inLiteral bool) bool {
	after, ok := strings.CutPrefix(rest, "&")
	if !ok {
		return false
	}
	after = strings.TrimLeft(after, blanks)
	return after == "" || after[0] == '!' && !inLiteral
}

// continuity follows, through the arms of #if groups, whether the next line continues a statement.
type continuity struct {
	isContinued bool
	groups      []continuityGroup
}

// continuityGroup holds the state at an #if, and whether all of its finished arms left a statement unfinished.
type continuityGroup struct{ before, always, hasElse bool }

// follow takes a line of the preprocessor's. An arm that ends in mid-statement, where another does not, may be junk.
func (c *continuity) follow(line string) {
	keyword := strings.TrimLeft(line, "# \t")
	if strings.HasPrefix(keyword, "if") {
		c.groups = append(c.groups, continuityGroup{before: c.isContinued, always: true})
	}
	if len(c.groups) == 0 {
		return
	}
	switch g := &c.groups[len(c.groups)-1]; {
	case strings.HasPrefix(keyword, "el"):
		g.always, g.hasElse = g.always && c.isContinued, strings.HasPrefix(keyword, "else")
		c.isContinued = g.before
	case strings.HasPrefix(keyword, "endif"):
		c.isContinued = c.isContinued && g.always && (g.hasElse || g.before)
		c.groups = c.groups[:len(c.groups)-1]
	}
}

// blanked returns the indentation that takes as much room as text.
func blanked(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, text)
}

// freeGap returns what belongs between the code so far, which ends on card above, and the next piece, on card c.
func freeGap(above, c *card, left, right string) string {
	splitsWord := c.joins && above.closed == above.code+1 && c.indent() == ""
	if splitsWord || left == "" || right == "" || strings.HasSuffix(left, "(") || right[0] == ')' || right[0] == ',' {
		return ""
	}
	return " "
}
