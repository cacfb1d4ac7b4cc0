package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// This file takes SGI's pragmas out of the tokens. A parallel one leaves in its
// place the bare OpenMP construct, and a hint nothing.

// pragma is one #pragma line.
type pragma struct {
	span  ir.Span
	words []string
	// text is the words on one line, without comments.
	text string
}

// translated is a parallel pragma, whose clauses may go on in the lines that follow it.
type translated struct {
	sgi.Directive
	lines []ir.Span
	err   error
}

var sgiConstructs = map[string]string{
	"parallel": "parallel", "pfor": "for", "critical": "critical", "one processor": "single", "independent": "single",
	"synchronize": "barrier", "exit gate": "barrier",
}

// pragmaAt returns the pragma that starts tokens, and its length in tokens, or 0.
func pragmaAt(tokens []cpp.Token) (p pragma, length int) {
	if len(tokens) == 0 || tokens[0].Kind != cpp.Pragma {
		return p, 0
	}
	p.span = tokens[0].Span()
	for length = 1; tokens[length].Kind != cpp.PragmaEnd; length++ {
		p.words = append(p.words, tokens[length].Text)
	}
	p.text = cpp.Spell(tokens[1:length])
	return p, length + 1
}

func (p pragma) construct() (name, construct string) {
	for n := 1; n <= min(2, len(p.words)); n++ {
		if name = strings.Join(p.words[:n], " "); sgiConstructs[name] != "" {
			return name, sgiConstructs[name]
		}
	}
	return "", ""
}

func (l *lowerer) withoutSGI(tokens []cpp.Token) []cpp.Token {
	if !slices.ContainsFunc(tokens, func(t cpp.Token) bool { return t.Kind == cpp.Pragma && !t.Region.System }) {
		return tokens
	}
	kept := make([]cpp.Token, 0, len(tokens))
	defaults := l.sgi.Defaults()
	// region is the depth of braces around the open parallel region, or 0.
	depth, region := 0, 0
	for len(tokens) > 0 {
		p, length := pragmaAt(tokens)
		if length == 0 {
			if tokens[0].Text == "{" {
				depth++
			} else if tokens[0].Text == "}" {
				if depth--; depth <= region {
					region = 0
				}
			}
			kept, tokens = append(kept, tokens[0]), tokens[1:]
			continue
		}
		if t, taken := l.parallelPragma(tokens, depth > 0, region > 0); t != nil {
			if t.Construct == "parallel" {
				region = depth
			}
			t.Defaults, l.translated[len(kept)] = defaults, t
			word, end := tokens[1], tokens[length-1]
			omp := word
			omp.Text, word.Text = "omp", t.Construct
			kept, length = append(kept, tokens[0], omp, word, end), taken
		} else if clauses, err := sgi.Clauses(strings.TrimPrefix(p.text, "set ")); err == nil && strings.HasPrefix(p.text, "set ") {
			defaults = slices.Concat(defaults, clauses)
		} else if !l.noteHint(p, len(kept)) {
			kept = append(kept, tokens[:length]...)
		}
		tokens = tokens[length:]
	}
	return kept
}

// parallelPragma reads the directive that starts tokens, if it is SGI's. Other
// compilers have a "parallel" and an "independent" too, which stand above a loop.
func (l *lowerer) parallelPragma(tokens []cpp.Token, inFunction, inRegion bool) (t *translated, length int) {
	p, length := pragmaAt(tokens)
	name, construct := p.construct()
	if construct == "" || !inFunction || !l.sgi.Obeys(sgi.Parallel) || !inRegion && (name == "pfor" || name == "independent") {
		return nil, 0
	}
	t = &translated{Directive: sgi.Directive{Construct: construct}, lines: []ir.Span{p.span}}
	if name == "independent" {
		t.Clauses = []sgi.Clause{{Name: "nowait"}}
	}
	if name != "parallel" && name != "pfor" {
		return t, length
	}
	text := strings.TrimPrefix(p.text, name)
	next, more := pragmaAt(tokens[length:])
	for ; len(next.words) > 0 && sgi.IsClause(next.words[0]); next, more = pragmaAt(tokens[length:]) {
		text, t.lines, length = text+" "+next.text, append(t.lines, next.span), length+more
	}
	if following, _ := next.construct(); name == "parallel" && following != "pfor" && (length == len(tokens) || tokens[length].Text != "{") {
		return nil, 0
	}
	t.Clauses, t.err = sgi.Clauses(text)
	return t, length
}

// spellOut translates the directive that starts at a token, if that was SGI's.
func (l *lowerer) spellOut(first int, body []ir.Stmt) {
	t := l.translated[first]
	if t == nil {
		return
	}
	if slices.ContainsFunc(t.lines, func(line ir.Span) bool { return line.Source != l.source || line.Text()[0] != '#' }) {
		l.fail(first, "SGI's parallel pragmas cannot be translated in an included file or a macro")
	}
	d := ir.SpelledDirective{Construct: t.Construct}
	if t.err == nil {
		d.Clauses, t.err = t.OpenMP(body, ir.C)
	}
	if t.err != nil {
		l.fail(first, "%v", t.err)
	}
	l.file.Translations = append(l.file.Translations, ir.Translation{Span: t.lines[0], Directives: []ir.SpelledDirective{d}})
	for _, line := range t.lines[1:] {
		l.file.Translations = append(l.file.Translations, ir.Translation{Span: line})
	}
}
