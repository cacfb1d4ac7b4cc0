package generate

import (
	"fmt"
	"strings"
)

// Precedences, the same in both languages.
const (
	loosest = iota
	disjunction
	conjunction
	comparison
	additive
	multiplicative
	primary
)

// A spelling is an infix operator, or with precedence primary a function's name.
type spelling struct {
	precedence int
	fortran, c string
	// cReal is C's name for a function of doubles, if it has another.
	cReal string
}

var spellings = map[op]spelling{
	opAdd:          {additive, " + ", " + ", ""},
	opSub:          {additive, " - ", " - ", ""},
	opMul:          {multiplicative, "*", " * ", ""},
	opDiv:          {multiplicative, "/", " / ", ""},
	opLess:         {comparison, " .LT. ", " < ", ""},
	opLessEqual:    {comparison, " .LE. ", " <= ", ""},
	opGreater:      {comparison, " .GT. ", " > ", ""},
	opGreaterEqual: {comparison, " .GE. ", " >= ", ""},
	opEqual:        {comparison, " .EQ. ", " == ", ""},
	opNotEqual:     {comparison, " .NE. ", " != ", ""},
	opAnd:          {conjunction, " .AND. ", " && ", ""},
	opOr:           {disjunction, " .OR. ", " || ", ""},
	opMod:          {primary, "MOD", "", ""},
	opMin:          {primary, "MIN", "MIN", "fmin"},
	opMax:          {primary, "MAX", "MAX", "fmax"},
	opAbs:          {primary, "ABS", "abs", "fabs"},
	opSqrt:         {primary, "SQRT", "sqrt", ""},
	opComplex:      {primary, "DCMPLX", "", ""},
	opConjugate:    {primary, "CONJG", "", ""},
	opImaginary:    {primary, "DIMAG", "", ""},
	opSquare:       {primary, "SQUARE", "SQUARE", ""},
	opNext:         {primary, "NEXT", "NEXT", ""},
}

// A speller returns the text of an expression, and how tightly that binds.
type speller func(*expr) (text string, precedence int)

func (spell speller) within(precedence int, e *expr) string {
	text, own := spell(e)
	if own < precedence {
		return "(" + text + ")"
	}
	return text
}

func (spell speller) infix(e *expr, operator string, precedence int) (string, int) {
	return spell.within(precedence, e.args[0]) + operator + spell.within(precedence+1, e.args[1]), precedence
}

func (spell speller) apply(name string, args []*expr) (string, int) {
	return name + "(" + joined(args, func(e *expr) string { return spell.within(loosest, e) }) + ")", primary
}

func constant(e *expr, realSuffix string) (string, int) {
	text := fmt.Sprint(e.value)
	if e.typ == double {
		text += realSuffix
	}
	if e.value < 0 {
		return text, additive
	}
	return text, primary
}

func joined[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, ", ")
}

// targets holds the labels that a loop's exits and cycles go to; 0 until one does.
type targets struct {
	loop        *stmt
	exit, cycle int
}

// labels hands out the labels of a routine.
type labels struct {
	last  int
	loops []*targets
}

func (l *labels) fresh() int {
	l.last += 10
	return l.last
}

// need returns a label, which it makes on first use.
func (l *labels) need(label *int) int {
	if *label == 0 {
		*label = l.fresh()
	}
	return *label
}

func (l *labels) push(loop *stmt) *targets {
	l.loops = append(l.loops, &targets{loop: loop})
	return l.innermost()
}

func (l *labels) pop()                { l.loops = l.loops[:len(l.loops)-1] }
func (l *labels) innermost() *targets { return l.loops[len(l.loops)-1] }
