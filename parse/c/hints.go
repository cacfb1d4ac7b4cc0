package c

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads the pragmas that steer a parallelizer.

// pendingHint waits for the scope in which its names are looked up.
type pendingHint struct {
	ir.Hint
	names []string
	// arrays is the text of a list of arrays with their lengths.
	arrays string
	// next is the token that it stands before.
	next int
}

// noteHint takes a pragma if it is a hint.
func (l *lowerer) noteHint(p pragma, next int) bool {
	code := sgi.Squeeze(p.text)
	for _, family := range []rune{sgi.Assertions, sgi.KAP, sgi.Cray} {
		meaning, from, known := sgi.Lookup(family, code)
		if !known || strings.HasPrefix(code, "ASSERT") || !l.sgi.Obeys(family) {
			continue
		}
		h, err := l.sgi.Hint(family, meaning, code[from:max(from, len(code)-1)], p.span)
		if err != nil {
			l.ignore(p.span, err.Error())
			return true
		}
		pending := pendingHint{Hint: *h, next: next}
		if meaning.Operand == sgi.Arrays {
			pending.arrays = p.text[strings.Index(p.text, "(")+1 : len(p.text)-1]
		} else if meaning.Operand >= sgi.Variables {
			operand := p.text[strings.Index(p.text, "(")+1 : len(p.text)-1]
			pending.names = strings.FieldsFunc(operand, func(r rune) bool { return strings.ContainsRune(", *[]", r) })
			if len(pending.names) == 0 {
				l.ignore(p.span, "it names nothing")
				return true
			}
		}
		l.pending = append(l.pending, pending)
		return true
	}
	return false
}

func (l *lowerer) ignore(at ir.Span, why string) {
	l.file.Warnings = append(l.file.Warnings, &ir.Diagnostic{Span: at, Warning: true, Message: "this pragma is ignored: " + why})
}

// takeHints returns the hints that stand before a token, with their names resolved here.
func (l *lowerer) takeHints(token int) (hints []pendingHint) {
	for ; len(l.pending) > 0 && l.pending[0].next <= token; l.pending = l.pending[1:] {
		h := l.pending[0]
		if h.Kind == ir.Private {
			var err error
			h.Vars, h.Lengths, err = sgi.SizedArrays(h.arrays, l.variableNamed)
			if err != nil {
				l.ignore(h.Span, err.Error())
				continue
			}
		}
		unknown := slices.IndexFunc(h.names, func(name string) bool {
			switch e := l.lookup(name); {
			case h.Kind == ir.NoSideEffects:
				h.Symbols = append(h.Symbols, name)
			case e == nil || e.variable == nil:
				return true
			default:
				h.Vars = append(h.Vars, e.variable)
			}
			return false
		})
		if unknown >= 0 {
			l.ignore(h.Span, fmt.Sprintf("%s is not a variable here", h.names[unknown]))
		} else {
			hints = append(hints, h)
		}
	}
	return hints
}

func (l *lowerer) variableNamed(name string) *ir.Var {
	if e := l.lookup(name); e != nil {
		return e.variable
	}
	return nil
}

// fileHints returns the hints for a function that starts at a token: those of flags, and those outside functions above it.
func (l *lowerer) fileHints(token int) []*ir.Hint {
	for _, h := range l.takeHints(token) {
		if !h.Kind.IsAboutOneLoop() && h.next > l.lastFunctionEnd {
			l.settings = append(l.settings, &h.Hint)
		}
	}
	return slices.Concat(l.sgi.FlagHints(), l.settings)
}

// placeHints gives their scopes to the hints that were taken at a statement, which starts at a token.
func (l *lowerer) placeHints(hints []pendingHint, s ir.Stmt, token int) {
	for directive, ok := s.(*ir.OpenMP); ok && len(directive.Body) == 1; directive, ok = s.(*ir.OpenMP) {
		s = directive.Body[0]
	}
	for _, h := range hints {
		switch {
		case h.next == token && ir.IsLoop(s) && sgi.FitsOneLoop(h.Kind):
			h.Scope = s.At().Span
		case h.Kind.IsAboutOneLoop():
			// An earlier run may have put its guard between the hint and the loop.
			if !slices.ContainsFunc(l.tokens[token:], func(t cpp.Token) bool { return t.Marked }) {
				l.ignore(h.Span, "it must stand just above a loop")
			}
			continue
		default:
			h.Scope = l.tokens[h.next].Span()
			h.Scope.Start, h.Scope.End = max(h.Scope.Start-1, 0), l.routine.Span.End
		}
		l.routine.Hints = append(l.routine.Hints, &h.Hint)
	}
}

// sortHints restores the order of the directives, since inner statements are finished first.
func sortHints(hints []*ir.Hint) {
	slices.SortStableFunc(hints, func(a, b *ir.Hint) int { return a.Scope.Start - b.Scope.Start })
}
