package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/writer"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/machine"
	"github.com/restructure/restructure/transform/tuning"
)

// Report is the decisions about a program, spelled out. Its methods return the
// formats of docs/review.md.
type Report struct {
	listing listing
	// nests are in the order of their work, the greatest first.
	nests []*nest
	// excluded counts the loops that were not selected.
	excluded int
	// mismatches counts the places where the source has changed since it was measured.
	mismatches int
}

// listing is the JSON report.
type listing struct {
	Version  int     `json:"version"`
	Profiled bool    `json:"profiled"`
	Threaded float64 `json:"threaded"`
	// ThreadedIfLarge is Threaded if every size test passes.
	ThreadedIfLarge float64       `json:"threadedIfLarge,omitempty"`
	Measured        *measuredRun  `json:"measured,omitempty"`
	Files           []*listedFile `json:"files"`
}

type listedFile struct {
	Path  string        `json:"path"`
	Loops []*listedLoop `json:"loops"`

	result *transform.Result
}

type listedLoop struct {
	// Path is set for a loop in an included file.
	Path       string         `json:"path,omitempty"`
	Line       int            `json:"line"`
	LastLine   int            `json:"lastLine"`
	Unit       string         `json:"unit"`
	Index      string         `json:"index"`
	Depth      int            `json:"depth"`
	Work       float64        `json:"work"`
	Verdict    string         `json:"verdict"`
	Condition  string         `json:"condition,omitempty"`
	Actions    []string       `json:"actions"`
	Guard      string         `json:"guard,omitempty"`
	Private    []string       `json:"private,omitempty"`
	Reduced    []string       `json:"reduced,omitempty"`
	Reordered  bool           `json:"reordered"`
	Reasons    []listedReason `json:"reasons"`
	Assertions []string       `json:"assertions,omitempty"`
	Measured   *measuredLoop  `json:"measured,omitempty"`
	Evidence   *tuning.Watch  `json:"evidence,omitempty"`
	// Schedules has an entry for each copy of the loop that the back end saw.
	Schedules []machine.Schedule `json:"schedules,omitempty"`

	report *transform.LoopReport
	nest   *nest
	// outer is the listed loop around this one, if any.
	outer *listedLoop
	spell speller
	// inThreads is set if a loop or a directive around this one has threads.
	inThreads bool
}

type listedReason struct {
	Message    string            `json:"message"`
	Variable   string            `json:"variable,omitempty"`
	Lines      []int             `json:"lines"`
	Hint       string            `json:"hint,omitempty"`
	Distance   int64             `json:"distance,omitempty"`
	Direction  string            `json:"direction,omitempty"`
	References []listedReference `json:"references,omitempty"`

	kind transform.ReasonKind
}

type listedReference struct {
	Text   string `json:"text"`
	Line   int    `json:"line"`
	Access string `json:"access"`

	stmt ir.Stmt
}

func (r listedReference) path() string { return r.stmt.At().Span.Source.Path }

// nest is an outermost listed loop, and then those inside it.
type nest struct {
	file  *listedFile
	loops []*listedLoop
	// calledOnThreads is set if most calls of the nest's routine are made on threads.
	calledOnThreads bool
	basis           basis
}

// New ranks the loops of a program by the times in the plan that the results followed. Without one it goes by the work
// in a profile or, if that is nil, by estimated work.
func New(results []*transform.Result, profile *Profile) *Report {
	r := &Report{listing: listing{Version: 1, Profiled: profile != nil, Files: []*listedFile{}}}
	ifLarge := newWorkload(results, profile, func(*transform.LoopReport) bool { return true })
	load := newWorkload(results, profile, func(loop *transform.LoopReport) bool {
		return loop.LeastWork == 0 || ifLarge.WorkPerRun(loop.Stmt) >= loop.LeastWork
	})
	r.listing.Threaded = roundedShare(load.Threaded())
	r.listing.Measured = measuredRunOf(results)
	if r.listing.Measured != nil {
		r.listing.Threaded = r.listing.Measured.Coverage
	} else {
		r.listing.ThreadedIfLarge = roundedShare(ifLarge.Threaded())
	}
	for _, result := range results {
		file := &listedFile{Path: result.File.Source.Path, Loops: []*listedLoop{}, result: result}
		r.mismatches += len(result.Mismatches)
		syntax := writer.For(result.File)
		for _, routine := range result.Routines {
			if len(routine.Loops) > 0 {
				r.addRoutine(file, routine, syntax.Speller(routine.Routine), ifLarge)
			}
		}
		r.listing.Files = append(r.listing.Files, file)
	}
	slices.SortStableFunc(r.nests, func(a, b *nest) int { return cmp.Compare(b.loops[0].Work, a.loops[0].Work) })
	return r
}

type loopTest func(*transform.LoopReport) bool

// newWorkload credits threads to the loops that have them, and whose guards pass.
func newWorkload(results []*transform.Result, profile *Profile, passes loopTest) *cost.Workload {
	var routines []cost.Routine
	for _, result := range results {
		counts := profile.countsOf(result.File.Source)
		for _, r := range result.Routines {
			routine := cost.Routine{File: result.File, Routine: r.Routine, Loops: map[ir.Stmt]cost.Loop{}}
			for _, loop := range r.Loops {
				isThreaded := hasThreads(loop.Actions) && passes(loop)
				routine.Loops[loop.Stmt] = cost.Loop{Trips: loop.Trips, HasThreads: isThreaded}
			}
			if profile != nil {
				routine.Runs = counts.of
			}
			routines = append(routines, routine)
		}
	}
	return cost.NewWorkload(routines)
}

func (r *Report) addRoutine(file *listedFile, routine *transform.RoutineResult, spell speller, load *cost.Workload) {
	var around []*listedLoop
	for _, report := range routine.Loops {
		if report.Excluded {
			r.excluded++
			around = slices.DeleteFunc(around, func(outer *listedLoop) bool { return outer.Depth >= report.Depth })
			continue
		}
		loop := spell.loop(report)
		loop.Unit = routine.Routine.Name
		loop.Work = roundedShare(load.Share(report.Stmt))
		if run := r.listing.Measured; run != nil {
			loop.Work = run.shareOf(loop.Measured)
		}
		if source := report.Stmt.At().Span.Source; source != nil && source != file.result.File.Source {
			loop.Path = source.Path
		}
		around = slices.DeleteFunc(around, func(outer *listedLoop) bool { return outer.Depth >= loop.Depth })
		if len(around) == 0 {
			loop.nest = &nest{file: file, calledOnThreads: load.IsCalledOnThreads(report.Stmt), basis: r.basis()}
			if run := loop.Measured; run != nil && run.Threaded < run.After/2 {
				loop.nest.calledOnThreads = false // whatever was estimated
			}
			r.nests = append(r.nests, loop.nest)
		} else {
			outer := around[len(around)-1]
			loop.outer = outer
			loop.nest = outer.nest
			loop.inThreads = outer.inThreads || hasThreads(outer.Actions)
		}
		around = append(around, loop)
		loop.nest.loops = append(loop.nest.loops, loop)
		file.Loops = append(file.Loops, loop)
	}
}

// roundedShare drops the digits that may differ between processors.
func roundedShare(share float64) float64 { return math.Round(share*1e9) / 1e9 }

// JSON lists every loop, in the order of the source.
func (r *Report) JSON() []byte { return encoded(r.listing) }

func encoded(document any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		panic(err) // strings and finite numbers always encode
	}
	return out.Bytes()
}

func (l *listedLoop) path() string { return cmp.Or(l.Path, l.nest.file.Path) }

func hasThreads(actions []string) bool {
	return slices.Contains(actions, "threads") || slices.Contains(actions, "strips")
}

func lastLine(span ir.Span) int {
	span.Start = max(span.Start, span.End-1)
	return span.Line()
}

// speller spells an expression in the language of its source.
type speller func(ir.Expr) string

func (spell speller) loop(report *transform.LoopReport) *listedLoop {
	span := report.Stmt.At().Span
	loop := &listedLoop{
		Line: span.Line(), LastLine: lastLine(span), Depth: report.Depth, Verdict: report.Verdict.String(),
		Condition: spell.phrase(report.Condition), Actions: append([]string{}, report.Actions...),
		Private: names(report.Private), Reduced: names(report.Reduced), Reordered: report.Reordered,
		Reasons: []listedReason{}, Assertions: report.Assertions, report: report, spell: spell,
	}
	if report.Index != nil {
		loop.Index = report.Index.Name
	}
	if report.Measured != nil {
		loop.Measured = newMeasuredLoop(report.Measured)
		loop.Evidence = report.Measured.Watch
	}
	if report.Guard != nil {
		loop.Guard = spell(report.Guard)
	}
	for _, reason := range report.Reasons {
		loop.Reasons = append(loop.Reasons, spell.reason(reason))
	}
	return loop
}

func (spell speller) reason(reason transform.Reason) listedReason {
	listed := listedReason{
		Message: spell.phrase(reason.Message), Variable: reason.Variable, Lines: append([]int{}, reason.Lines...),
		Hint: spell.phrase(reason.Hint), Distance: reason.Distance, Direction: reason.Direction, kind: reason.Kind(),
	}
	for _, end := range reason.References {
		if end.Stmt == nil || end.Stmt.At().Span.Source == nil {
			continue
		}
		span, access := end.Stmt.At().Span, "read"
		if end.Write {
			access = "write"
		}
		text := strings.TrimSuffix(spell.phrase(end.Text), ",")
		listed.References = append(listed.References, listedReference{text, span.Line(), access, end.Stmt})
	}
	return listed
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

// AddSchedules gives each schedule to the innermost loop around its line. Copies of a loop that fared alike count once.
func (r *Report) AddSchedules(schedules []machine.Schedule) {
	for _, s := range schedules {
		var home *listedLoop
		for _, file := range r.listing.Files {
			for _, loop := range file.Loops {
				if loop.path() == s.Path && loop.Line <= s.Line && s.Line <= loop.LastLine {
					home = loop
				}
			}
		}
		isAlike := func(other machine.Schedule) bool { return other.Summary() == s.Summary() }
		if home != nil && !slices.ContainsFunc(home.Schedules, isAlike) {
			home.Schedules = append(home.Schedules, s)
		}
	}
}
