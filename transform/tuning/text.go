package tuning

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file reads and writes plans. After the heading, each line is a keyword and fields, and its indentation is only
// for the eye:
//
//	restructure plan 1
//	run threads=2 before=2.31 after=1.2
//	routine name=CALC1 file=swim.f before=0.7
//	  loop number=1 line=315 index=J use=default sum=9c01b2 before=0.7 after=0.37

const (
	heading = "restructure plan"
	version = "1"
	legend  = "# Made by `restructure tune`, for --plan. Times are in seconds. Other loops stay as they are.\n"
)

// Rounded returns the four digits of a figure that a plan's file keeps.
func Rounded(figure float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(figure, 'e', 3, 64), 64)
	return rounded
}

// field ties a name in the file to a *string, an *int64, a *float64, a *bool or a *Choice.
type field struct {
	name  string
	value any
}

func (p *Plan) fields() []field {
	return []field{
		{"threads", &p.Threads}, {"before", &p.Before}, {"untuned", &p.Untuned}, {"after", &p.After},
		{"coverage", &p.Coverage},
	}
}

func (r *Routine) fields() []field {
	return []field{{"name", &r.Name}, {"file", &r.Path}, {"before", &r.Before}, {"after", &r.After}}
}

func (l *Loop) fields() []field {
	return []field{
		{"number", &l.Number}, {"line", &l.Line}, {"index", &l.Index}, {"use", &l.Choice}, {"sum", &l.Sum},
		{"before", &l.Before}, {"after", &l.After}, {"self-before", &l.SelfBefore}, {"self-after", &l.SelfAfter},
		{"threaded", &l.Threaded}, {"entries", &l.Entries}, {"trips", &l.Trips},
		{"guard-tested", &l.GuardTested}, {"guard-passed", &l.GuardPassed},
	}
}

func (w *Watch) fields() []field {
	return []field{
		{"finding", &w.Finding}, {"variable", &w.Variable}, {"runs", &w.Runs}, {"iterations", &w.Iterations},
		{"complete", &w.Complete}, {"message", &w.Message}, {"hint", &w.Hint},
	}
}

func (a *Access) fields() []field {
	return []field{{"file", &a.Path}, {"line", &a.Line}, {"iteration", &a.Iteration}, {"write", &a.Write}}
}

func assertionFields(text *string) []field { return []field{{"text", text}} }

// String returns the text of the plan's file, or "" for no plan.
func (p *Plan) String() string {
	if p == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(heading + " " + version + "\n" + legend)
	writeLine(&text, "run", p.fields())
	for _, r := range p.Routines {
		writeLine(&text, "\nroutine", r.fields())
		for _, loop := range r.Loops {
			writeLine(&text, "  loop", loop.fields())
			if loop.Watch != nil {
				loop.Watch.write(&text)
			}
		}
	}
	return text.String()
}

func (w *Watch) write(text *strings.Builder) {
	writeLine(text, "    watch", w.fields())
	for _, access := range w.Accesses {
		writeLine(text, "      access", access.fields())
	}
	for _, assertion := range w.Assertions {
		writeLine(text, "      assertion", assertionFields(&assertion))
	}
}

var needsNoQuotes = regexp.MustCompile(`^[\w./+$-]*$`)

// writeLine leaves out the fields that are zero.
func writeLine(text *strings.Builder, keyword string, fields []field) {
	text.WriteString(keyword)
	for _, f := range fields {
		var spelled string
		switch value := f.value.(type) {
		case *string:
			if spelled = *value; !needsNoQuotes.MatchString(spelled) {
				spelled = strconv.Quote(spelled)
			}
		case *int64:
			spelled = strconv.FormatInt(*value, 10)
		case *float64:
			spelled = strconv.FormatFloat(Rounded(*value), 'f', -1, 64)
		case *bool:
			spelled = strconv.FormatBool(*value)
		case *Choice:
			spelled = value.String()
		}
		if spelled != "" && spelled != "0" {
			fmt.Fprintf(text, " %s=%s", f.name, spelled)
		}
	}
	text.WriteString("\n")
}

// word is a run of characters without blanks, but for those in quotes.
type word struct {
	text string
	at   ir.Span
}

func (w word) errorf(format string, args ...any) error {
	return &ir.Diagnostic{Span: w.at, Message: fmt.Sprintf(format, args...)}
}

var wordPattern = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^\s\x{feff}])+`)

// linesOf returns the words of each line that has some before any comment.
func linesOf(source *ir.Source) (lines [][]word) {
	start := 0
	for line := range strings.Lines(string(source.Text)) {
		var words []word
		for _, at := range wordPattern.FindAllStringIndex(line, -1) {
			if line[at[0]] == '#' {
				break
			}
			span := ir.Span{Source: source, Start: start + at[0], End: start + at[1]}
			words = append(words, word{string(span.Text()), span})
		}
		if words != nil {
			lines = append(lines, words)
		}
		start += len(line)
	}
	return lines
}

// Parse reads a plan. An error is an [ir.Diagnostic].
func Parse(source *ir.Source) (*Plan, error) {
	lines := linesOf(source)
	if len(lines) == 0 || len(lines[0]) != 3 || lines[0][0].text+" "+lines[0][1].text != heading {
		start := word{at: ir.Span{Source: source}}
		return nil, start.errorf("this is not a plan, which starts with \"%s %s\"", heading, version)
	}
	if given := lines[0][2]; given.text != version {
		return nil, given.errorf("the plan has version %q, and only %s can be read; tune again", given.text, version)
	}
	p := &Plan{}
	for _, words := range lines[1:] {
		if err := p.readLine(words[0], words[1:]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Plan) readLine(keyword word, words []word) error {
	routine := last(p.Routines)
	var loop *Loop
	if routine != nil {
		loop = last(routine.Loops)
	}
	switch name := keyword.text; {
	case name == "run":
		if err := readFields(keyword, words, p.fields()); err != nil || p.Coverage <= 1 {
			return err
		}
		return keyword.errorf("the coverage is a share, from 0 to 1")
	case name == "routine":
		p.Routines = append(p.Routines, &Routine{})
		return readFields(keyword, words, last(p.Routines).fields(), "name", "file")
	case name == "loop" && routine != nil:
		routine.Loops = append(routine.Loops, &Loop{})
		return readFields(keyword, words, last(routine.Loops).fields(), "number", "use", "sum")
	case name == "watch" && loop != nil:
		loop.Watch = &Watch{}
		return readFields(keyword, words, loop.Watch.fields(), "finding")
	case name == "access" && loop != nil && loop.Watch != nil:
		var access Access
		err := readFields(keyword, words, access.fields())
		loop.Watch.Accesses = append(loop.Watch.Accesses, access)
		return err
	case name == "assertion" && loop != nil && loop.Watch != nil:
		var text string
		err := readFields(keyword, words, assertionFields(&text), "text")
		loop.Watch.Assertions = append(loop.Watch.Assertions, text)
		return err
	case owners[name] != "":
		return keyword.errorf("this %s follows no %s", name, owners[name])
	}
	return keyword.errorf("a line of a plan starts with run, routine, loop, watch, access or assertion")
}

// owners gives the keyword of the line that each other belongs to.
var owners = map[string]string{"loop": "routine", "watch": "loop", "access": "watch", "assertion": "watch"}

func last[T any](list []*T) *T {
	if len(list) == 0 {
		return nil
	}
	return list[len(list)-1]
}

func readFields(keyword word, words []word, fields []field, required ...string) error {
	given := map[string]bool{}
	for _, w := range words {
		name, text, _ := strings.Cut(w.text, "=")
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
		switch {
		case i < 0:
			return w.errorf("this %s has no field %q", keyword.text, name)
		case text == "":
			return w.errorf("%s needs a value", name)
		case given[name]:
			return w.errorf("%s is given twice", name)
		}
		if err := fields[i].set(text); err != nil {
			return w.errorf("%s: %v", name, err)
		}
		given[name] = true
	}
	for _, name := range required {
		if !given[name] {
			return keyword.errorf("this %s lacks the field %s", keyword.text, name)
		}
	}
	return nil
}

// largestNumber keeps sums and products of a plan's numbers finite.
const largestNumber = math.MaxInt64

func (f field) set(text string) (err error) {
	switch value := f.value.(type) {
	case *string:
		*value = text
		if strings.Contains(text, `"`) {
			if *value, err = strconv.Unquote(text); err != nil {
				return errors.New("the quotes are malformed")
			}
		}
	case *int64:
		if *value, err = strconv.ParseInt(text, 10, 64); err != nil {
			return errors.New("give a whole number")
		}
	case *float64:
		if *value, err = strconv.ParseFloat(text, 64); err != nil || !(0 <= *value && *value <= largestNumber) {
			return errors.New("give a number that is not negative")
		}
	case *bool:
		if *value, err = strconv.ParseBool(text); err != nil {
			return errors.New("give true or false")
		}
	case *Choice:
		*value, err = parseChoice(text)
	}
	return err
}
