package emit

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/transform"
)

// TextReport lists every loop of the results as a compiler's remarks, and ends
// with a summary.
func TextReport(results []*transform.Result) []byte {
	var out remarks
	var loops []listedLoop
	for _, file := range listingOf(results).Files {
		for _, loop := range file.Loops {
			out.loop(cmp.Or(loop.Path, file.Path), loop)
		}
		loops = append(loops, file.Loops...)
	}
	if len(loops) > 0 {
		out.WriteString("\n")
	}
	out.WriteString(summary(loops) + "\n")
	return out.Bytes()
}

type remarks struct{ bytes.Buffer }

func (r *remarks) add(path string, line int, text string) {
	r.WriteString(printable(fmt.Sprintf("%s:%d: %s", path, line, text)) + "\n")
}

func (r *remarks) loop(path string, loop listedLoop) {
	r.add(path, loop.Line, headline(loop))
	detail := func(line int, label, text string) {
		if text != "" {
			r.add(path, line, "  "+label+": "+text)
		}
	}
	detail(loop.Line, "safe if", loop.Condition)
	if loop.Guard != loop.Condition {
		detail(loop.Line, "guard", loop.Guard)
	}
	detail(loop.Line, "private", strings.Join(loop.Private, ", "))
	detail(loop.Line, "reduced", strings.Join(loop.Reduced, ", "))
	if loop.Reordered {
		detail(loop.Line, "roundoff", "floating-point operations are reordered; --roundoff=0 forbids it")
	}
	for _, reason := range loop.Reasons {
		line := loop.Line
		if len(reason.Lines) > 0 {
			line = reason.Lines[0]
		}
		detail(line, "note", reason.Message+dependence(reason))
		detail(line, "hint", reason.Hint)
	}
}

func headline(loop listedLoop) string {
	text := loop.Verdict + " loop"
	if loop.Index != "" {
		text += " over " + loop.Index
	}
	if loop.Unit != "" {
		text += " in " + loop.Unit
	}
	return text + ": " + cmp.Or(strings.Join(loop.Actions, ", "), "unchanged")
}

func dependence(reason listedReason) string {
	var facts []string
	if reason.Distance != 0 {
		facts = append(facts, fmt.Sprint("distance ", reason.Distance))
	}
	if reason.Direction != "" {
		facts = append(facts, "direction "+reason.Direction)
	}
	if facts == nil {
		return ""
	}
	return " [" + strings.Join(facts, ", ") + "]"
}

func summary(loops []listedLoop) string {
	if len(loops) == 0 {
		return "no loops"
	}
	count := func(matches func(listedLoop) bool) int {
		return len(loops) - len(slices.DeleteFunc(slices.Clone(loops), matches))
	}
	var verdicts []string
	for _, verdict := range []transform.Verdict{transform.Parallel, transform.Conditional, transform.Partial, transform.Serial} {
		if n := count(func(l listedLoop) bool { return l.Verdict == verdict.String() }); n > 0 {
			verdicts = append(verdicts, fmt.Sprint(n, " ", verdict))
		}
	}
	given := func(action string) int {
		return count(func(l listedLoop) bool { return slices.Contains(l.Actions, action) })
	}
	noun := "loops"
	if len(loops) == 1 {
		noun = "loop"
	}
	return fmt.Sprintf("%d %s: %s; %d on threads, %d with SIMD",
		len(loops), noun, strings.Join(verdicts, ", "), given("threads"), given("simd"))
}
