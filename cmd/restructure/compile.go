package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/launch"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/emit/report"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
)

// asksForCode reports whether a command line is `restructure -S|-c|-mips4 FILE...`. Its first operand is at that index.
func asksForCode(words []string, at int, hasLanguage bool) bool {
	isFile := hasLanguage || isSourceName(words[at]) || slices.Contains([]string{".o", ".a", ".so", ".s"}, filepath.Ext(words[at]))
	isShown := slices.ContainsFunc(words, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains([]string{"--report", "--diff", "--in-place", "--out-dir", "--help", "-h", "--version"}, name)
	})
	return isFile && !isShown && namesBackEnd(words)
}

func namesBackEnd(words []string) bool {
	return gcc.Parse(words).Has("-S", "-c", "-mips4", "--target", "--target=mips4")
}

// addSchedules runs the back end for the sake of the report, if that was asked for.
func (s *settings) addSchedules(report *report.Report, results []*transform.Result) error {
	if s.native == nil {
		return nil
	}
	var readings []parse.Options
	for _, result := range results {
		recipe, err := s.recipeOf(result.File.Source.Path, result.File.Language)
		if err != nil {
			return err
		}
		readings = append(readings, recipe.Reading)
	}
	compiled, err := launch.CompileResults(results, readings, *s.native)
	if err == nil {
		report.AddSchedules(compiled.Schedules)
	}
	return err
}

func (s *settings) setTarget(name string) error {
	if name != "mips4" {
		return errors.New("the only target is mips4")
	}
	s.target = name
	return nil
}

func compileCommand(words []string, c console) error {
	s := &settings{}
	flags := s.ownFlags()
	words, err := gcc.Expand(words)
	if err != nil {
		return err
	}
	rest, sgiFlags, err := sgi.Translate(words, widthUnder(flags))
	if err != nil {
		return usageError{err}
	}
	var ours, theirs []string
	for width := widthUnder(flags); len(rest) > 0; rest = rest[width(rest):] {
		if name, _, _ := strings.Cut(rest[0], "="); strings.HasPrefix(name, "--") && name != "--output" {
			ours = append(ours, rest[:width(rest)]...)
		} else {
			theirs = append(theirs, rest[:width(rest)]...)
		}
	}
	if err := flags.Parse(ours); err != nil {
		return usageError{err}
	}
	args := gcc.Parse(theirs)
	if i := slices.IndexFunc(args, gcc.Arg.LacksValue); i >= 0 {
		return usagef("%s needs a value", args[i].Flag)
	}
	operands := args.Values("")
	if len(operands) > 1 && args.Has("-o") && args.Has("-c", "-S") {
		return usagef("-o cannot name the output of several files under -c or -S")
	}
	if err := s.settle(flags, sgiFlags, args); err != nil {
		return err
	}
	request := &launch.Request{Args: args, SGI: sgiFlags, Reading: s.reading, Deciding: s.deciding}
	if err := s.aimAtMIPS(request, flags); err != nil {
		return err
	}
	return runRequest(request, c)
}

// aimAtMIPS makes a request one for the back end.
func (s *settings) aimAtMIPS(r *launch.Request, own *pflag.FlagSet) error {
	if len(s.context) > 0 {
		return usagef("the back end takes no --context; give it the files of a program together")
	}
	options := s.nativeOptions(r.Args, own)
	r.Deciding = s.deciding
	r.Deciding.Optimized = true // the back end needs no room for COMMON blocks at any level
	r.UseBackEnd(options)
	return nil
}

var levelsBelowTop = map[string]int{"0": 3, "1": 2, "g": 2, "": 1, "2": 1, "s": 1, "z": 1}

// nativeOptions also tunes the loop optimizer for the back end's processor.
func (s *settings) nativeOptions(args gcc.Args, own *pflag.FlagSet) backend.Options {
	options := s.sgi.ForNative()
	for _, arg := range args {
		if level, ok := strings.CutPrefix(arg.Flag, "-O"); ok {
			options.Level = 3 - levelsBelowTop[level]
		}
	}
	if march := args.Value("-march="); march == "r8000" || march == "r10000" {
		options.Processor = march
	}
	if !own.Changed("machine") {
		s.deciding.Machine = options.Processor
	}
	options.Roundoff, options.AssumeAliasing = s.deciding.Roundoff, s.deciding.AssumeAliasing
	options.Shared = args.Has("-shared", "-fPIC", "-fpic")
	return options
}
