package sgi

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Operand is what stands in a hint's parentheses.
type Operand uint8

const (
	NoOperand Operand = iota
	level
	Variables
	Routines
	Condition
	Arrays
)

// Meaning is what one spelling of a hint says.
type Meaning struct {
	Kind    ir.HintKind
	Value   int64
	Operand Operand
}

// Squeeze puts a directive's words in the form in which they are looked up.
func Squeeze(text string) string { return strings.ToUpper(strings.Join(strings.Fields(text), "")) }

var meanings = map[rune]map[string]Meaning{
	Assertions: {
		"ASSERTDO(CONCURRENT)":       {Kind: ir.Concurrent},
		"ASSERTDO(SERIAL)":           {Kind: ir.KeepSerial},
		"ASSERTDOPREFER(CONCURRENT)": {Kind: ir.PreferConcurrent},
		"ASSERTDOPREFER(SERIAL)":     {Kind: ir.PreferSerial},
		"ASSERTCONCURRENTCALL":       {Kind: ir.ConcurrentCalls},
		"ASSERTPERMUTATION":          {Kind: ir.Permutation, Operand: Variables},
		"ASSERTNORECURRENCE":         {Kind: ir.NoRecurrence, Operand: Variables},
		"ASSERTPRIVATE":              {Kind: ir.Private, Operand: Arrays},
		"ASSERTRELATION":             {Kind: ir.Relation, Operand: Condition},
		"ASSERTARGUMENTALIASING":     {Kind: ir.ArgumentAliasing, Value: 1},
		"ASSERTBOUNDSVIOLATIONS":     {Kind: ir.BoundsViolations, Value: 1},

		"CONCURRENT":       {Kind: ir.Concurrent},
		"SERIAL":           {Kind: ir.KeepSerial},
		"PREFERCONCURRENT": {Kind: ir.PreferConcurrent},
		"PREFERSERIAL":     {Kind: ir.PreferSerial},
		"CONCURRENTCALL":   {Kind: ir.ConcurrentCalls},
		"PERMUTATION":      {Kind: ir.Permutation, Operand: Variables},
		"PRIVATE":          {Kind: ir.Private, Operand: Arrays},
		"DISTINCT":         {Kind: ir.Distinct, Operand: Variables},
		"NOSIDEEFFECTS":    {Kind: ir.NoSideEffects, Operand: Routines},
	},
	KAP: {
		"CONCURRENTIZE":   {Kind: ir.Concurrentize, Value: 1},
		"NOCONCURRENTIZE": {Kind: ir.Concurrentize},
		"MINCONCURRENT":   {Kind: ir.MinConcurrent, Operand: level},
		"OPTIMIZE":        {Kind: ir.Optimize, Operand: level},
		"ROUNDOFF":        {Kind: ir.Roundoff, Operand: level},
	},
	Cray: {
		"IVDEP":      {Kind: ir.Concurrent},
		"NEXTSCALAR": {Kind: ir.KeepSerial},
	},
	VAST: {
		"CNCALL":   {Kind: ir.ConcurrentCalls},
		"NODEPCHK": {Kind: ir.Concurrent},
		"CONCUR":   {Kind: ir.Concurrentize, Value: 1},
		"NOCONCUR": {Kind: ir.Concurrentize},
		"ASSOC":    {Kind: ir.Roundoff, Value: 2},
		"NOASSOC":  {Kind: ir.Roundoff},
	},
}

// Lookup finds the meaning of a directive's squeezed text, and the offset of its
// operand, which ends one byte before the text does.
func Lookup(family rune, code string) (m Meaning, operand int, found bool) {
	if m, found = meanings[family][code]; found && m.Operand == NoOperand {
		return m, 0, true
	}
	name, _, _ := strings.Cut(code, "(")
	m, found = meanings[family][name]
	return m, len(name) + 1, found && m.Operand != NoOperand && strings.HasSuffix(code, ")")
}

// Hint returns the hint of a directive whose squeezed operand is given. Names
// and conditions are left for the reader to fill in.
func (o Options) Hint(family rune, m Meaning, operand string, at ir.Span) (*ir.Hint, error) {
	h := &ir.Hint{Kind: m.Kind, Value: m.Value, Span: at, Text: strings.Join(strings.Fields(string(at.Text())), " ")}
	h.OnlyVectors = family == Cray && m.Kind == ir.Concurrent && o.CrayIvdep
	h.OnlyLowers = m.Kind == ir.Roundoff && o.FixedRoundoff
	if m.Operand == level {
		value, err := strconv.ParseUint(operand, 10, 31)
		if err != nil || m.Kind == ir.Roundoff && value > 3 {
			return nil, fmt.Errorf("%s is not a value that it takes", operand)
		}
		h.Value = int64(value)
	}
	return h, nil
}

// FlagHints returns the hints that flags give to every routine.
func (o Options) FlagHints() (hints []*ir.Hint) {
	if o.Restrict {
		hints = append(hints, &ir.Hint{Kind: ir.Distinct, Text: "-OPT:alias=restrict"})
	}
	if o.BoundsViolations {
		hints = append(hints, &ir.Hint{Kind: ir.BoundsViolations, Value: 1, Text: "-WK,-assume=b"})
	}
	return hints
}

// FitsOneLoop reports whether a hint that stands right above a loop is about that loop alone.
func FitsOneLoop(kind ir.HintKind) bool {
	return kind.IsAboutOneLoop() || kind == ir.Permutation || kind == ir.Relation
}
