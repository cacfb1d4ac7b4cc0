package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/tuning"
)

// readPlan reads the file of --plan, if that is given.
func (s *settings) readPlan(own *pflag.FlagSet) error {
	switch {
	case !own.Changed("plan"):
		return nil
	case s.planPath == "":
		return usagef("--plan needs a value")
	}
	source, err := program.Load(s.planPath)
	if err == nil {
		s.deciding.Plan, err = tuning.Parse(source)
	}
	return err
}

// withoutPlan drops --plan from the flags of a build's launcher. Its file need not exist yet, or start from here.
func withoutPlan(flags []string) []string {
	if at := slices.Index(flags, "--plan"); at >= 0 {
		flags = slices.Concat(flags[:at], flags[min(at+2, len(flags)):])
	}
	return slices.DeleteFunc(slices.Clone(flags), func(word string) bool { return strings.HasPrefix(word, "--plan=") })
}

// planPaths lists the plan among the files that no output may replace.
func (s *settings) planPaths() []string {
	if s.planPath == "" {
		return nil
	}
	return []string{s.planPath}
}

// checkPlan warns of a plan that knows none of the files. It is right for a cold part of a program, and else a slip.
func (s *settings) checkPlan(files []*ir.File, c console) {
	isKnown := func(r *tuning.Routine) bool {
		return slices.ContainsFunc(files, func(file *ir.File) bool {
			isNamed := func(other *ir.Routine) bool { return other.Name == r.Name }
			return filepath.Base(r.Path) == filepath.Base(file.Source.Path) ||
				file.Source.Path == standardInputName && slices.ContainsFunc(file.Routines, isNamed)
		})
	}
	if plan := s.deciding.Plan; plan != nil && !slices.ContainsFunc(plan.Routines, isKnown) {
		fmt.Fprintf(c.err, "restructure: warning: %s matches no input file: it is another program's plan, "+
			"or these files were cold\n", s.planPath)
	}
}
