// Package cases reads the corpus's test programs and judges what restructure
// makes of them. The format is described in corpus/README.md.
package cases

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// Case is one test program.
type Case struct {
	// suffix is the file's, and so tells the language.
	suffix string
	// source is to be restructured. Its expectations are blanked out.
	source string
	driver string
	// flags are for restructure and for the compilers.
	flags    []string
	expected []expectation
	// refusal, if not empty, is a part of the error that the back end must give.
	refusal string
}

// expectation is what the report must say about the loop on a line.
type expectation struct {
	line    int
	verdict string
	// exact forbids a better verdict.
	exact   bool
	actions []string
}

var (
	driverLine  = regexp.MustCompile(`(?m)^(?:C +|/\* |! )--- driver ---.*\n`)
	expectLine  = regexp.MustCompile(`^(C +|/\* | *! )expect:([^*\r\n]*)`)
	refusalText = regexp.MustCompile(`mips refuses: ([^*\r\n]*)`)
	expectText  = regexp.MustCompile(`^(exactly )?(` + strings.Join(harness.Verdicts, "|") + `)(?: by (.+))?$`)
)

//go:embed modules/checks.f90
var checksModule string

// Parse reads a case from the text of a file with the given suffix.
func Parse(suffix, text string) (*Case, error) {
	parts := driverLine.Split(text, 2)
	if len(parts) != 2 {
		return nil, fmt.Errorf("no `--- driver ---` line")
	}
	c := &Case{suffix: suffix, driver: parts[1]}
	if strings.Contains(c.driver, "use checks") && !strings.Contains(c.driver, "module checks") {
		c.driver = checksModule + c.driver
	}
	if found := refusalText.FindStringSubmatch(parts[0]); found != nil {
		c.refusal = strings.TrimSpace(found[1])
	}
	lines := strings.SplitAfter(parts[0], "\n")
	_, flags, _ := strings.Cut(lines[0], "flags:")
	c.flags = slices.DeleteFunc(strings.Fields(flags), func(word string) bool { return word[0] != '-' })
	for i, line := range lines {
		comment := expectLine.FindStringSubmatch(line)
		if comment == nil {
			continue
		}
		found := expectText.FindStringSubmatch(strings.TrimSpace(comment[2]))
		if found == nil {
			return nil, fmt.Errorf("line %d: want `expect: [exactly] VERDICT [by ACTION, ...]`", i+1)
		}
		actions := strings.Fields(strings.ReplaceAll(found[3], ",", " "))
		c.expected = append(c.expected, expectation{line: i + 2, exact: found[1] != "", verdict: found[2], actions: actions})
		lines[i] = strings.TrimRight(comment[1], " ") + " " + line[len(comment[0]):]
	}
	c.source = strings.Join(lines, "")
	return c, nil
}

// compileDriver writes both parts, and compiles the driver. In free form it may use the source's modules.
func (c *Case) compileDriver(dir harness.Dir, compiler harness.Compiler) error {
	source := "in" + c.suffix
	driver := "driver" + c.suffix
	if err := dir.Write(map[string]string{source: c.source, driver: c.driver}); err != nil {
		return err
	}
	if harness.IsFreeForm(source) {
		if _, err := dir.Exec(compiler.With("-w", "-fsyntax-only", source)...); err != nil {
			return err
		}
	}
	_, err := dir.Exec(compiler.With("-w", "-c", driver)...)
	return err
}

// check looks at the outermost loop that starts on the line.
func (e expectation) check(report []harness.Loop) error {
	at := slices.IndexFunc(report, func(l harness.Loop) bool { return l.Line == e.line })
	if at < 0 {
		return fmt.Errorf("the loop on line %d is not listed", e.line)
	}
	loop := report[at]
	got, want := slices.Index(harness.Verdicts, loop.Verdict), slices.Index(harness.Verdicts, e.verdict)
	if got < want || e.exact && got != want {
		return fmt.Errorf("the loop on line %d is %s, not %s", e.line, loop.Verdict, e.verdict)
	}
	for _, action := range e.actions {
		if !slices.Contains(loop.Actions, action) {
			return fmt.Errorf("the loop on line %d got %v, but not %s", e.line, loop.Actions, action)
		}
	}
	return nil
}
