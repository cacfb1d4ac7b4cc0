package fortran

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads the directives that steer a parallelizer.

// fileHints is what outlasts the routine that a directive stands in.
type fileHints struct {
	// settings hold for the rest of the file.
	settings []*ir.Hint
	// unasserted is set by C*$* NO ASSERTIONS.
	unasserted bool
}

// noteDefaults obeys the C$MP_SCHEDTYPE and C$CHUNK above a statement.
func (b *builder) noteDefaults(stmt *syntax.Statement) {
	for _, note := range stmt.Notes {
		if note.Sentinel != "$" {
			continue
		}
		clauses, err := sgi.Clauses(note.Text)
		if b.sgiDefaults = slices.Concat(b.sgiDefaults, clauses); err != nil {
			b.warn(note.Line, fmt.Sprintf("this directive is ignored: %v", err))
		}
	}
}

// readHints comes after the body, when every name and loop is known.
func (b *builder) readHints() {
	r, statements := b.routine, b.unit.statements
	r.Hints = slices.Concat(b.options.SGI.FlagHints(), b.settings)
	if b.unit.heading != nil {
		statements = slices.Concat([]*syntax.Statement{b.unit.heading}, statements)
	}
	// An earlier run may have put its guard between a hint and the loop.
	isRewritten := slices.ContainsFunc(statements, func(s *syntax.Statement) bool { return s.Generated })
	for i, stmt := range statements {
		for _, note := range stmt.Notes {
			next := slices.IndexFunc(statements[i:], func(s *syntax.Statement) bool { return s.Keyword != syntax.DirectiveKeyword })
			err := b.hint(note, stmt, b.loopAt(statements[i+max(next, 0)]))
			if err != nil && (err != errNoLoop || !isRewritten) {
				b.warn(note.Line, fmt.Sprintf("this directive is ignored: %v", err))
			}
		}
	}
}

func (b *builder) loopAt(stmt *syntax.Statement) (loop ir.Stmt) {
	at := spanOf(stmt)
	ir.Walk(b.routine.Body, func(s ir.Stmt) bool {
		if span := s.At().Span; ir.IsLoop(s) && span.Source == at.Source && span.Start == at.Start {
			loop = s
		}
		return loop == nil
	})
	return loop
}

var errNoLoop = errors.New("it must stand just above a DO")

// hint adds what a note above stmt says. loop is the DO that follows, if one does.
func (b *builder) hint(note card.Note, stmt *syntax.Statement, loop ir.Stmt) error {
	family, code, reach := map[string]rune{"*$*": sgi.KAP, "DIR$": sgi.Cray, "VD$": sgi.VAST}[note.Sentinel], note.Code, byte('L')
	switch {
	case family == sgi.KAP && strings.TrimPrefix(code, "NO") == "ASSERTIONS":
		b.unasserted = code != "ASSERTIONS"
	case family == sgi.KAP && strings.HasPrefix(code, "ASSERT"):
		family = sgi.Assertions
	case family == sgi.VAST && strings.Contains("LRG", code[:1]):
		// CVD$L, CVD$R and CVD$G speak for a loop, the routine and the file.
		reach, code = code[0], code[1:]
	}
	meaning, from, known := sgi.Lookup(family, code)
	if !known || !b.options.SGI.Obeys(family) || family == sgi.Assertions && b.unasserted {
		return nil
	}
	operand := syntax.Extent{From: from, To: max(from, len(code)-1)}
	h, err := b.options.SGI.Hint(family, meaning, code[operand.From:operand.To], note.Line)
	if err == nil && meaning.Operand >= sgi.Variables {
		err = b.fillOperand(h, meaning.Operand, note.Statement, operand)
	}
	if err != nil {
		return err
	}
	switch forLoop := family == sgi.VAST && reach == 'L'; {
	case loop != nil && (forLoop || sgi.FitsOneLoop(h.Kind)):
		h.Scope = loop.At().Span
	case forLoop || h.Kind.IsAboutOneLoop():
		return errNoLoop
	case !sgi.FitsOneLoop(h.Kind) && (reach == 'G' || stmt == b.unit.heading && family != sgi.VAST):
		b.settings = append(b.settings, h)
	case b.routine.Span.Source == b.file.Source:
		h.Scope = ir.Span{Source: b.file.Source, Start: stmt.Before, End: b.routine.Span.End}
	}
	b.routine.Hints = append(b.routine.Hints, h)
	return nil
}

func (b *builder) fillOperand(h *ir.Hint, kind sgi.Operand, source *card.Statement, operand syntax.Extent) error {
	if kind == sgi.Arrays {
		var err error
		h.Vars, h.Lengths, err = sgi.SizedArrays(source.Code[operand.From:operand.To], b.valueNamed)
		return err
	}
	if kind == sgi.Variables {
		for _, key := range sgi.Items(source.Code[operand.From:operand.To]) {
			sym, _ := b.find(key)
			if sym == nil || !sym.isVariable() {
				return fmt.Errorf("%s is not a variable of this routine", key)
			}
			h.Vars = append(h.Vars, sym.variable())
		}
		if h.Vars == nil {
			return errors.New("it names no variable")
		}
		return nil
	}
	saved := b.context
	defer func() { b.context = saved }()
	fault := bail.Catch(func() {
		stmt, cond := syntax.ParsePart(source, operand)
		if b.context = (context{stmt: stmt}); cond != nil {
			h.Cond = b.expr(cond)
		}
	})
	if fault != nil || h.Cond == nil || h.Cond.Type().Kind != ir.Logical {
		return errors.New("it does not hold a condition")
	}
	return nil
}

// valueNamed returns the variable or the named constant that a name stands for, or nil.
func (b *builder) valueNamed(key string) *ir.Var {
	if sym, _ := b.find(key); sym != nil && sym.isVariable() {
		return sym.variable()
	}
	return nil
}
