// Package watch runs a program to see what its serial loops really touch. For each it reports the first dependence,
// or that there was none, with the assertion that would give the loop threads. It changes no file of the user's.
//
// The original is compiled with -fsanitize=thread, which calls a hook before each access, and linked with the hooks
// of src/watch.c in place of the sanitizer's. Probes in each loop (probes.go) tell those where an iteration starts and
// where the variables lie. The conflicts that they log get their lines from the debug information (places.go) and
// their names from the tree (conflicts.go). An assertion is offered once the planner has accepted it (assertions.go).
package watch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

// Request says which loops to watch, and how to run their program.
type Request struct {
	Sources []Source
	// Loops are statements of the sources' files. They may be inside one another.
	Loops    []ir.Stmt
	Deciding transform.Options
	// Limit is the time after which the program stops, with what it has seen so far; 0 is no limit.
	Limit time.Duration
	// IsOver, if set, says when to stop looking for assertions. The first of Loops have their turn first.
	IsOver func() bool
	// Run builds the program and runs it once, on one thread. It returns the path of the executable, which must
	// outlast the call. The program may end early, so its output and its status mean nothing.
	Run func(Build) (program string, err error)
}

// Source is one file of the program.
type Source struct {
	// File is nil for a source that is not read, such as C++.
	File    *ir.File
	Reading parse.Options
}

// Build is what differs from the build of the original.
type Build struct {
	// Texts follows the order of the sources, and holds nil for one that is compiled as it is.
	Texts [][]byte
	// Flags go last when a source is compiled, and not to the link.
	Flags []string
	// Runtime is C, to be compiled without Flags and linked in.
	Runtime   []byte
	LinkFlags []string
	Env       []string
}

// session is the state of one watched run.
type session struct {
	Request
	limits limits
	files  []*ir.File
	linked *deps.Linked
	// subjects are the loops that have probes, and moves the statements; a probe's number is its place here.
	subjects []*subject
	moves    []move
	places   *places
}

// Loops watches a run. It has a result for each of the loops, if only to say why that could not be watched.
func Loops(request Request) (map[ir.Stmt]*tuning.Watch, error) {
	return watchWithin(request, defaultLimits)
}

func watchWithin(request Request, limits limits) (map[ir.Stmt]*tuning.Watch, error) {
	s := &session{Request: request, limits: limits}
	for _, source := range s.Sources {
		if source.File != nil {
			s.files = append(s.files, source.File)
		}
	}
	s.linked = deps.Link(s.files...)
	found := map[ir.Stmt]*tuning.Watch{}
	s.chooseSubjects(found)
	if len(s.subjects) == 0 {
		return found, nil
	}
	scratch, err := os.MkdirTemp("", "restructure-watch-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer os.RemoveAll(scratch)
	logPath, err := filepath.Abs(filepath.Join(scratch, "log"))
	if err != nil {
		return nil, err
	}
	logs, failure := s.run(logPath)
	byRank := func(a, b *subject) int { return slices.Index(s.Loops, a.stmt) - slices.Index(s.Loops, b.stmt) }
	for _, loop := range slices.SortedFunc(slices.Values(s.subjects), byRank) {
		if failure != nil {
			found[loop.stmt] = unwatched(failure.Error())
		} else {
			found[loop.stmt] = s.judge(loop, logs[loop.number])
		}
	}
	return found, nil
}

// chooseSubjects lists the loops that can have probes, and says in found why the others cannot.
func (s *session) chooseSubjects(found map[ir.Stmt]*tuning.Watch) {
	for _, source := range s.Sources {
		if source.File == nil {
			continue
		}
		program := s.linked.Program(source.File, s.Deciding.AssumeAliasing)
		for _, r := range source.File.Routines {
			ir.Walk(r.Body, func(stmt ir.Stmt) bool {
				if !slices.Contains(s.Loops, stmt) {
					return true
				}
				if why := whyNoProbes(source.File, r, stmt); why != "" {
					found[stmt] = unwatched(why)
				} else {
					s.subjects = append(s.subjects, newSubject(len(s.subjects), source, r, stmt, program))
				}
				return true
			})
		}
	}
}

// run returns the log of each subject.
func (s *session) run(logPath string) ([]*loopLog, error) {
	build := Build{Flags: compileFlags, LinkFlags: linkFlags(), Env: []string{"RESTRUCTURE_WATCH=" + logPath}}
	for _, source := range s.Sources {
		build.Texts = append(build.Texts, s.withProbes(source.File))
	}
	build.Runtime = s.runtime()
	program, err := s.Run(build)
	if err != nil {
		return nil, fmt.Errorf("the program failed with probes in it: %s", gist(err))
	}
	if s.places, err = readPlaces(program, s.files); err != nil {
		return nil, fmt.Errorf("the program's debug information cannot be read: %w", err)
	}
	return readLog(logPath, len(s.subjects))
}

// complaint matches the line in which a compiler or a linker says what is wrong, less the path before it.
var complaint = regexp.MustCompile(`(?i)(?:error:|undefined reference).*`)

// gist returns one line of a failure.
func gist(err error) string {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return cmp.Or(complaint.FindString(err.Error()), first)
}

func unwatched(why string) *tuning.Watch {
	return &tuning.Watch{Finding: tuning.FoundUnknown, Message: "the loop was not watched: " + why}
}
