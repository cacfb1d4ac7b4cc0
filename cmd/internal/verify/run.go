package verify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// No file can have these names, since they end in a slash.
const (
	standardOutput = "standard output/"
	standardError  = "standard error/"
)

// These variables tell src/clock.c to log the readings of the clock, or to take them from the log.
const recording, replaying = "RESTRUCTURE_RECORD", "RESTRUCTURE_REPLAY"

// outcome is what one run did.
type outcome struct {
	// outputs holds the two streams and each file that was written.
	outputs map[string][]byte
	// failure completes "the program ...", and is empty if it ended well.
	failure  string
	timedOut bool
	elapsed  time.Duration
	// memory is the most bytes that it held.
	memory int64
}

// names lists the outputs that hold something.
func (o *outcome) names() (names []string) {
	const most = 6
	for _, name := range slices.Sorted(maps.Keys(o.outputs)) {
		if len(o.outputs[name]) > 0 {
			names = append(names, outputName(name))
		}
	}
	if len(names) > most {
		return append(names[:most-1], count(len(names)-most+1, "more file"))
	}
	return names
}

func outputName(name string) string { return printable(strings.TrimSuffix(name, "/")) }

// lastWords quotes what a program that failed said about it.
func (o *outcome) lastWords() string {
	const lines = 8
	said := o.outputs[standardError]
	if start := bytes.Index(said, []byte("WARNING: ThreadSanitizer")); start >= 0 {
		return ":" + indented(string(bytes.Join(raceLines.FindAll(said[start:], lines), []byte("\n"))), 0, lines)
	}
	if len(said) == 0 {
		said = o.outputs[standardOutput]
	}
	text, _, _ := strings.Cut(string(said), "Backtrace")
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return ":" + indented(text, max(strings.Count(text, "\n")+1-lines, 0), lines)
}

// raceLines picks the two accesses out of ThreadSanitizer's report.
var raceLines = regexp.MustCompile(`(?m)^WARNING: ThreadSanitizer[^(\n]*|^  (?:Previous )?(?:[Aa]tomic )?(?:[Rr]ead|[Ww]rite) of size.*\n.*`)

// indented returns some lines of a text, each after a line end.
func indented(text string, skip, most int) (block string) {
	lines := strings.Split(text, "\n")[skip:]
	for _, line := range lines[:min(most, len(lines))] {
		block += "\n    " + printable(line)
	}
	return block
}

// setting is the circumstances of one run.
type setting struct {
	threads int
	// reversed has the threads of a team run last first; see src/reverse.c.
	reversed bool
	// limit, unless it is 0, cuts the run short. environment points to further variables, if there are any.
	limit       time.Duration
	environment *[]string
}

func (s setting) String() string {
	if s.reversed {
		return "at " + threadCounts(s.threads) + ", run last first"
	}
	return "at " + threadCounts(s.threads)
}

// runner runs programs, all with the same files, input and readings of the clock.
type runner struct {
	*Request
	ctx     context.Context
	scratch string
	// folders has one for each of the programs that run by turns. All others run in the first.
	folders []*folder
	limit   time.Duration
}

func newRunner(ctx context.Context, request *Request, scratch string) (*runner, error) {
	first, err := copyWorkingFolder(scratch, "run")
	return &runner{Request: request, ctx: ctx, scratch: scratch, folders: []*folder{first}, limit: request.Timeout}, err
}

func (r *runner) inputPath() string { return filepath.Join(r.scratch, "input") }

// record runs the original, and keeps what it reads for the later runs. Its input
// is copied as it goes, since a pipe that it does not read may never end.
func (r *runner) record(program executable, s setting) (*outcome, error) {
	saved, err := os.Create(r.inputPath())
	if err != nil {
		return nil, err
	}
	defer saved.Close()
	reading, writing, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reading.Close()
	input := reading
	if file, ok := r.Input.(*os.File); ok && isRegular(file) {
		writing.Close()
		if _, err := io.Copy(saved, file); err != nil {
			return nil, fmt.Errorf("cannot read standard input: %w", err)
		}
		if input, err = os.Open(r.inputPath()); err != nil {
			return nil, err
		}
		defer input.Close()
	} else {
		go func() {
			defer writing.Close()
			if r.Input != nil {
				io.Copy(io.MultiWriter(saved, writing), r.Input) // it fails once the program has ended
			}
		}()
	}
	got, err := r.run(program, s, input, recording)
	if err == nil {
		// Threads on every tiny loop can cost far more than the loops do.
		r.limit = cmp.Or(r.limit, time.Minute+500*got.elapsed)
	}
	return got, err
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (r *runner) replay(program executable, s setting) (*outcome, error) {
	input, err := os.Open(r.inputPath())
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return r.run(program, s, input, replaying)
}

func (r *runner) run(program executable, s setting, input *os.File, clockVariable string) (*outcome, error) {
	p := r.newProcess(program, s, r.folders[0], input, clockVariable)
	p.proceed(forever)
	return r.outcomeOf(p)
}

func (r *runner) newProcess(program executable, s setting, in *folder, input *os.File, clockVariable string) *process {
	p := &process{folder: in, limit: min(cmp.Or(s.limit, r.limit, forever), cmp.Or(r.Timeout, forever))}
	command := exec.CommandContext(r.ctx, program.path, r.Args...)
	command.Args[0], command.Dir, command.WaitDelay = "a.out", in.path, time.Second
	command.Stdin, command.Stdout, command.Stderr = input, &p.stdout, &p.stderr
	clock := clockVariable + "=" + filepath.Join(r.scratch, "clock-")
	command.Env = slices.Concat(command.Environ(), environment(program.profile, s), []string{clock})
	p.command = command
	return p
}

// outcomeOf returns what a process did, once it is over, and puts its folder back.
func (r *runner) outcomeOf(p *process) (got *outcome, err error) {
	got = &outcome{elapsed: p.elapsed, timedOut: p.timedOut, memory: p.memory()}
	r.awaitSharedSignal(p.command.ProcessState)
	switch exit, ran := errors.AsType[*exec.ExitError](p.err); {
	case r.ctx.Err() != nil:
		return nil, r.ctx.Err()
	case p.timedOut:
		got.failure = fmt.Sprint("did not end in ", p.limit.Round(time.Millisecond))
		if p.limit == r.limit {
			got.failure += " (--timeout sets the limit)"
		}
	case ran && bytes.Contains(p.stderr.Bytes(), []byte("ThreadSanitizer: data race")):
		got.failure = "has a data race"
	case ran:
		got.failure = "ended with " + exit.String()
	case p.err != nil && !errors.Is(p.err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("cannot run the program: %w", p.err)
	}
	if got.outputs, err = p.folder.takeChanges(); err != nil {
		return nil, err
	}
	got.outputs[standardOutput] = p.stdout.Bytes()
	got.outputs[standardError] = flagsNote.ReplaceAll(p.stderr.Bytes(), nil)
	return got, nil
}

// awaitSharedSignal lets a signal that has ended a program reach the context too. A terminal sends it to both, and the
// program may be the quicker, which is no failure of its own.
func (r *runner) awaitSharedSignal(ended *os.ProcessState) {
	if ended == nil {
		return
	}
	switch ended.Sys().(syscall.WaitStatus).Signal() {
	case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP:
		select {
		case <-r.ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// flagsNote is gfortran's remark on floating-point flags, which each thread has its own of.
var flagsNote = regexp.MustCompile(`Note: The following floating-point exceptions are signalling:.*\n`)

func environment(p profile, s setting) []string {
	variables := []string{fmt.Sprint("OMP_NUM_THREADS=", s.threads)}
	if s.environment != nil {
		variables = append(variables, *s.environment...)
	}
	if s.reversed {
		variables = append(variables, "RESTRUCTURE_REVERSE=1")
	}
	if p != timed {
		// Idle threads must sleep, since there may be more of them than cores.
		variables = append(variables, "OMP_WAIT_POLICY=passive", "OMP_DYNAMIC=false")
	}
	if p == sanitized {
		variables = append(variables, "OMP_TOOL_LIBRARIES="+archer(), "TSAN_OPTIONS=ignore_noninstrumented_modules=1 halt_on_error=1 atexit_sleep_ms=0")
	}
	return variables
}
