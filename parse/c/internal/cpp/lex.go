package cpp

import (
	"regexp"
	"sort"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// file is a source with its continued lines joined.
type file struct {
	source *ir.Source
	text   string
	joins  []join
	once   bool
}

// join says that the text from offset at onwards lies shift bytes later in the source.
type join struct{ at, shift int }

// Trigraph matches one.
var Trigraph = regexp.MustCompile(`\?\?[=(/)'<!>-]`)

func newFile(source *ir.Source, trigraphs bool) *file {
	f := &file{source: source}
	var joined strings.Builder
	joined.Grow(len(source.Text))
	read := 0
	for line := range strings.Lines(string(source.Text)) {
		start := read
		read += len(line)
		kept, continued := strings.CutSuffix(strings.TrimRight(line, " \t\r\n"), `\`)
		if trigraphs && !continued {
			kept, continued = strings.CutSuffix(kept, "??/")
		}
		if !continued {
			kept = line
		}
		copied := 0
		if trigraphs && strings.Contains(kept, "??") {
			for _, found := range Trigraph.FindAllStringIndex(kept, -1) {
				joined.WriteString(kept[copied:found[0]])
				copied = found[1]
				joined.WriteByte(`#[\]^{|}~`[strings.IndexByte(`=(/)'<!>-`, kept[copied-1])])
				f.joins = append(f.joins, join{joined.Len(), start + copied - joined.Len()})
			}
		}
		if joined.WriteString(kept[copied:]); continued {
			f.joins = append(f.joins, join{joined.Len(), read - joined.Len()})
		}
	}
	f.text = joined.String()
	return f
}

// sourceOffset maps an offset in the joined text to the file as saved.
func (f *file) sourceOffset(at int) int32 {
	if i := sort.Search(len(f.joins), func(i int) bool { return f.joins[i].at > at }); i > 0 {
		at += f.joins[i-1].shift
	}
	return int32(at)
}

// lexer splits a file into preprocessing tokens, and keeps one of them ahead.
type lexer struct {
	*file
	at          int
	ahead       Token
	lineComment bool
}

func newLexer(f *file) *lexer {
	x := &lexer{file: f, at: len(f.text) - len(strings.TrimPrefix(f.text, "\uFEFF"))}
	x.next()
	x.ahead.startsLine = true
	return x
}

// tokensOf splits text that stands in no file.
func tokensOf(text string) []Token {
	var list []Token
	for x := newLexer(&file{text: text}); x.ahead.Kind != end; {
		list = append(list, x.next())
	}
	return list
}

func (x *lexer) next() Token {
	current := x.ahead
	var t Token
	x.skipSpace(&t)
	kind, length := measure(x.text[x.at:])
	t.Kind, t.Text = kind, x.text[x.at:x.at+length]
	t.Start = x.sourceOffset(x.at)
	t.End = t.Start
	if length > 0 {
		t.End = x.sourceOffset(x.at+length-1) + 1
		if len(x.joins) > 0 && x.source.Text[t.End-1] != t.Text[length-1] {
			t.End += 2 // the rest of a trigraph
		}
	}
	if kind == Punctuator && length > 1 {
		t.Text = withoutDigraph(t.Text)
	}
	x.at += length
	x.ahead = t
	return current
}

// restOfLine returns the tokens up to the end of a directive.
func (x *lexer) restOfLine() []Token {
	var list []Token
	for !x.ahead.startsLine && x.ahead.Kind != end && x.ahead.Kind != openComment {
		list = append(list, x.next())
	}
	return list
}

// skipSpace passes blanks and comments, and notes in t what they held.
func (x *lexer) skipSpace(t *Token) {
	for x.at < len(x.text) {
		rest := x.text[x.at:]
		length := 1
		switch {
		case rest[0] == '\n':
			t.startsLine = true
		case rest[0] == ' ' || '\t' <= rest[0] && rest[0] <= '\r':
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			length, x.lineComment = len(comment), true
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return
			}
			length = len(comment) + 4
		default:
			return
		}
		if length > 1 && strings.HasPrefix(strings.TrimLeft(rest[2:length], " \t"), ir.Marker) {
			t.Marked = true
		}
		t.spaced = true
		x.at += length
	}
}

// measure returns the kind and length of the token that starts s.
func measure(s string) (Kind, int) {
	switch {
	case s == "":
		return end, 0
	case strings.HasPrefix(s, "/*"):
		return openComment, len(s)
	case isDigit(s[0]) || s[0] == '.' && len(s) > 1 && isDigit(s[1]):
		return Number, numberLength(s)
	case s[0] == '"' || s[0] == '\'':
		return measureQuoted(s, 0)
	case isLetter(s[0]):
		n := 1
		for n < len(s) && (isLetter(s[n]) || isDigit(s[n])) {
			n++
		}
		if word := s[:n]; n < len(s) && (s[n] == '"' || s[n] == '\'') && (word == "L" || word == "u" || word == "U" || word == "u8") {
			return measureQuoted(s, n)
		}
		return Identifier, n
	}
	return measurePunctuator(s)
}

func measurePunctuator(s string) (Kind, int) {
	for n := min(4, len(s)); n > 1; n-- {
		switch s[:n] {
		case "%:%:", "...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
			"*=", "/=", "%=", "+=", "-=", "&=", "^=", "|=", "##", "<:", ":>", "<%", "%>", "%:":
			return Punctuator, n
		}
	}
	if strings.IndexByte("[](){}.&*+-~!/%<>^|?:;=,#", s[0]) >= 0 {
		return Punctuator, 1
	}
	return Stray, 1
}

func withoutDigraph(text string) string {
	switch text {
	case "<:":
		return "["
	case ":>":
		return "]"
	case "<%":
		return "{"
	case "%>":
		return "}"
	case "%:":
		return "#"
	case "%:%:":
		return "##"
	}
	return text
}

func numberLength(s string) int {
	n := 1
	for ; n < len(s); n++ {
		signsExponent := (s[n] == '+' || s[n] == '-') && strings.IndexByte("eEpP", s[n-1]) >= 0
		if !signsExponent && !isLetter(s[n]) && !isDigit(s[n]) && s[n] != '.' {
			break
		}
	}
	return n
}

// measureQuoted takes an unclosed quote, as in the prose of a skipped arm, to
// run to the end of its line.
func measureQuoted(s string, open int) (Kind, int) {
	n := open + 1
	for ; n < len(s) && s[n] != '\n'; n++ {
		switch {
		case s[n] == '\\' && n+1 < len(s):
			n++
		case s[n] == s[open] && s[n] == '"':
			return String, n + 1
		case s[n] == s[open]:
			return Character, n + 1
		}
	}
	return Stray, n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

// Spell joins tokens, with one blank wherever the source had any.
func Spell(list []Token) string {
	var text strings.Builder
	for i, t := range list {
		if i > 0 && t.spaced {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}
