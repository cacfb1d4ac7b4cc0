package tuning

import (
	"reflect"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func parse(text string) (*Plan, error) { return Parse(&ir.Source{Path: "p", Text: []byte(text)}) }

func TestAPlanIsReadAsItWasWritten(t *testing.T) {
	watch := &Watch{
		Finding: "dependence", Message: "A(I) is \"read\" # later\n", Variable: "A", Runs: 1, Complete: true,
		Accesses:   []Access{{"a.f", 3, -1, true}, {"a.f", 4, 0, false}},
		Assertions: []string{"C*$* ASSERT", "#pragma x"},
	}
	routine := &Routine{Name: "F", Path: "my src/ä.f", Loops: []*Loop{
		{Number: 1, Sum: "000000", Choice: Choice{Ways: NoFusion | InOrder, Chunk: 8}, Before: 0.0001234, Watch: watch},
		{Number: 2, Sum: "00ff00", Index: "I", Entries: 1 << 40, Trips: 2.5, GuardTested: 3},
	}}
	want := &Plan{Threads: 2, Before: 1.5, Coverage: 0.25, Routines: []*Routine{routine}}
	text := want.String()
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\t# note\r\n")} {
		if got, err := parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\nis read as\n%v\nwith the error %v", text, got, err)
		}
	}
}

func TestMalformedPlans(t *testing.T) {
	const start = "restructure plan 1\nroutine name=F file=a.f\n"
	for text, want := range map[string]string{
		"":                                   "p:1:1: error: this is not a plan",
		"\x7fELF\x00\xff":                    "p:1:1: error: this is not a plan",
		"restructure plan 2\n":               "p:1:18: error: the plan has version \"2\"",
		"restructure plan 1\nloop number=1":  "p:2:1: error: this loop follows no routine",
		start + "<<<<<<< HEAD\n":             "p:3:1: error: a line of a plan starts with",
		start + "loop number=1 use=default":  "p:3:1: error: this loop lacks the field sum",
		start + "loop use=threads":           "p:3:6: error: use: there is no choice \"threads\"",
		start + "loop use=dynamic:0":         "p:3:6: error: use: the chunk",
		start + "loop roundoff=3":            "p:3:6: error: this loop has no field \"roundoff\"",
		start + "loop number=x":              "p:3:6: error: number: give a whole number",
		start + "loop before=NaN":            "p:3:6: error: before: give a number",
		start + "loop number=1 number=2":     "p:3:15: error: number is given twice",
		start + "loop number":                "p:3:6: error: number needs a value",
		start + "routine name=\"G file=a.f":  "p:3:9: error: name: the quotes are malformed",
		start + "assertion text=x":           "p:3:1: error: this assertion follows no watch",
		start + "run threads=2 coverage=1.5": "p:3:1: error: the coverage is a share",
	} {
		if _, err := parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, not %s", text, err, want)
		}
	}
}
