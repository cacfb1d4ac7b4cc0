package c

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// This file answers __has_attribute and its kin. A process for each would be slow,
// so the file is preprocessed with guesses, and one process then checks them all.
// Only a wrong guess has the file preprocessed again.

// answers maps a compiler's command and a query, as [target.key] joins them, to the answer.
var answers sync.Map

func (t *target) key(q cpp.Query) string {
	return strings.Join(t.command, "\x00") + "\x00" + q.Operator + "\x00" + q.Operand
}

func (t *target) preprocess(input cpp.Input) (*cpp.Unit, error) {
	for {
		guesses := map[cpp.Query]string{}
		input.Answer = func(q cpp.Query) string {
			if known, ok := answers.Load(t.key(q)); ok {
				return known.(string)
			}
			guesses[q] = t.guess(q)
			return guesses[q]
		}
		unit, failure := cpp.Run(input)
		truths, err := t.ask(slices.Collect(maps.Keys(guesses)))
		if err != nil {
			return nil, &ir.Diagnostic{Span: ir.Span{Source: input.Source}, Message: err.Error()}
		}
		if maps.Equal(guesses, truths) {
			return unit, failure
		}
	}
}

// guess is right for most of what the system's headers ask.
func (t *target) guess(q cpp.Query) string {
	isClang := t.Defines("__clang__")
	switch {
	case q.Operand == "__deprecated__" && !isClang:
		return "201904" // gcc gives the date of a standard attribute
	case q.Operator == "__has_attribute", q.Operator == "__has_builtin":
		return "1"
	case isClang && (q.Operand == "" || q.Operator == "__has_extension"):
		return "1"
	}
	return "0"
}

// ask runs the compiler once, and remembers its answers.
func (t *target) ask(queries []cpp.Query) (map[cpp.Query]string, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	var text strings.Builder
	for _, q := range queries {
		call := "1"
		if q.Operand != "" {
			call = q.Operator + "(" + q.Operand + ")"
		}
		fmt.Fprintf(&text, "#ifdef %s\n%s\n#else\n0\n#endif\n", q.Operator, call)
	}
	output, _, err := t.Preprocess([]string{"-P", "-w", "-x", "c"}, text.String())
	numbers := strings.Fields(output)
	if err != nil || len(numbers) != len(queries) {
		return nil, fmt.Errorf("'%s' rejects a use of __has_attribute, __has_builtin or their like", t.command[0])
	}
	truths := map[cpp.Query]string{}
	for i, q := range queries {
		truths[q] = numbers[i]
		answers.Store(t.key(q), numbers[i])
	}
	return truths, nil
}
