package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/cmd/internal/output"
	"github.com/restructure/restructure/cmd/internal/tune"
	"github.com/restructure/restructure/parse/ir"
)

const defaultPlan = "restructure.plan"

// tuneFlags defines the flags that tune has beyond those of verify.
func tuneFlags(request *tune.Request) *pflag.FlagSet {
	flags := pflag.NewFlagSet("tune", pflag.ContinueOnError)
	flags.Func("budget", "take about `TIME`, such as 5m, and not that of 40 runs", func(text string) (err error) {
		if request.Budget, err = time.ParseDuration(text); err != nil || request.Budget <= 0 {
			return errors.New("give a time that is positive, such as 90s or 5m")
		}
		return nil
	})
	return flags
}

// notForTune lists the flags that ask for another output than a plan, or that only verify has a use for.
var notForTune = strings.Fields("out-dir in-place diff report profile context dump version plan race")

// tuneCommand runs `restructure tune`, given every argument but that word.
func tuneCommand(args []string, c console) error {
	request := tune.Request{Start: time.Now(), Progress: c.err}
	v, s := &verifying{command: "tune", refused: notForTune}, &settings{}
	flags := s.ownFlags()
	flags.AddFlagSet(tuneFlags(&request))
	if err := v.prepare(s, args, flags, c); err != nil || s.help {
		return err
	}
	request.Request = v.Request
	request.Threads = defaultThreads()
	if flags.Changed("threads") {
		request.Threads = slices.Max(v.Threads)
	}
	if !flags.Changed("output") {
		s.output = defaultPlan
	}
	report := c.out
	if s.output == "-" {
		report = c.err
	} else if err := v.checkPlace(s.output); err != nil {
		return err
	}

	ctx, stop := untilSignal()
	plan, err := tune.Run(ctx, request, report)
	stop()
	if err != nil {
		return err
	}
	if s.output == "-" {
		_, err = fmt.Fprint(c.out, plan)
		return err
	}
	if err := writeFiles([]output.File{{Path: s.output, Text: []byte(plan.String())}}); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "%-32swritten; give --plan=%s to the other commands\n", "plan:", s.output)
	return nil
}

// defaultThreads returns the number that OpenMP would take.
func defaultThreads() int {
	if threads, err := strconv.Atoi(os.Getenv("OMP_NUM_THREADS")); err == nil && threads > 0 {
		return threads
	}
	return runtime.GOMAXPROCS(0)
}

// checkPlace refuses a path for the plan before any time is spent on that.
func (v *verifying) checkPlace(path string) error {
	if path == "" {
		return usagef("--output needs a value")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fileError("write", path, errors.New("it is a folder"))
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fileError("write", path, err)
	}
	targets, inputs := []output.Target{{Path: path}}, slices.Concat(v.Libraries, v.Args, []string{standardInput})
	var files []*ir.File
	for _, source := range v.Sources {
		inputs = append(inputs, source.Operand.Value)
		if source.File != nil {
			files = append(files, source.File)
		}
	}
	if err := output.Check(targets, inputs); err != nil {
		return err
	}
	return output.CheckIncludes(targets, files...)
}
