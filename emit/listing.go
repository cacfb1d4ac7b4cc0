package emit

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// listing is the decisions about some files, spelled out. Every report is a
// view of it, and the JSON report is all of it.
type listing struct {
	Version int          `json:"version"`
	Files   []listedFile `json:"files"`
}

type listedFile struct {
	Path  string       `json:"path"`
	Loops []listedLoop `json:"loops"`
}

type listedLoop struct {
	// Path is set for a loop in an included file.
	Path      string         `json:"path,omitempty"`
	Line      int            `json:"line"`
	Unit      string         `json:"unit"`
	Index     string         `json:"index"`
	Depth     int            `json:"depth"`
	Verdict   string         `json:"verdict"`
	Condition string         `json:"condition,omitempty"`
	Actions   []string       `json:"actions"`
	Guard     string         `json:"guard,omitempty"`
	Private   []string       `json:"private,omitempty"`
	Reduced   []string       `json:"reduced,omitempty"`
	Reordered bool           `json:"reordered"`
	Reasons   []listedReason `json:"reasons"`
}

type listedReason struct {
	Message   string `json:"message"`
	Variable  string `json:"variable,omitempty"`
	Lines     []int  `json:"lines"`
	Hint      string `json:"hint,omitempty"`
	Distance  int64  `json:"distance,omitempty"`
	Direction string `json:"direction,omitempty"`
}

// JSONReport lists every loop of the results in the format of docs/usage.md.
func JSONReport(results []*transform.Result) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(listingOf(results)); err != nil {
		panic(err) // strings and numbers always encode
	}
	return out.Bytes()
}

func listingOf(results []*transform.Result) listing {
	all := listing{Version: 1, Files: []listedFile{}}
	for _, result := range results {
		file := listedFile{Path: result.File.Source.Path, Loops: []listedLoop{}}
		writer := writerFor(result.File)
		for _, r := range result.Routines {
			if len(r.Loops) == 0 {
				continue
			}
			spell := speller(writer.Speller(r.Routine))
			for _, report := range r.Loops {
				loop := spell.loop(report)
				loop.Unit = r.Routine.Name
				if source := report.Stmt.At().Span.Source; source != nil && source != result.File.Source {
					loop.Path = source.Path
				}
				file.Loops = append(file.Loops, loop)
			}
		}
		all.Files = append(all.Files, file)
	}
	return all
}

// speller spells an expression in the language of its source.
type speller func(ir.Expr) string

func (spell speller) loop(report *transform.LoopReport) listedLoop {
	loop := listedLoop{
		Line: report.Stmt.At().Span.Line(), Depth: report.Depth, Verdict: report.Verdict.String(),
		Condition: spell.phrase(report.Condition), Actions: append([]string{}, report.Actions...),
		Private: names(report.Private), Reduced: names(report.Reduced), Reordered: report.Reordered,
		Reasons: []listedReason{},
	}
	if report.Index != nil {
		loop.Index = report.Index.Name
	}
	if report.Guard != nil {
		loop.Guard = spell(report.Guard)
	}
	for _, reason := range report.Reasons {
		loop.Reasons = append(loop.Reasons, listedReason{
			Message: spell.phrase(reason.Message), Variable: reason.Variable, Lines: append([]int{}, reason.Lines...),
			Hint: spell.phrase(reason.Hint), Distance: reason.Distance, Direction: reason.Direction,
		})
	}
	return loop
}

func (spell speller) phrase(p transform.Phrase) string {
	var text strings.Builder
	rest := p.Format
	for _, arg := range p.Args {
		before, after, found := strings.Cut(rest, "%s")
		if !found {
			break
		}
		text.WriteString(before + spell(arg))
		rest = after
	}
	return text.String() + rest
}

func names(vars []*ir.Var) []string {
	var list []string
	for _, v := range vars {
		list = append(list, v.Name)
	}
	return list
}
