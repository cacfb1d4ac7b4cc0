package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/cmd/internal/output"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/emit/report"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

var reportFormats = map[string]func(*report.Report) []byte{
	"text": (*report.Report).Text, "json": (*report.Report).JSON,
	"sarif": (*report.Report).SARIF, "html": (*report.Report).HTML,
}

// reviewing is what the command line says about choosing and showing changes.
type reviewing struct {
	only, skip, profiles []string
	inPlace              bool
}

func (r *reviewing) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&r.profiles, "profile", nil, "rank the report by the .gcov file or folder at `PATH`")
	flags.BoolVar(&r.inPlace, "in-place", false, "replace each file by its rewritten source")
	flags.StringSliceVar(&r.only, "only", nil, "change only these `LOOPS`: ROUTINE, FILE, [FILE:]LINE[-LINE], ...")
	flags.StringSliceVar(&r.skip, "skip", nil, "leave these `LOOPS` as they are")
}

// prepare checks the flags against the others, and completes s.deciding.
func (r *reviewing) prepare(s *settings) (err error) {
	switch {
	case s.report != "" && reportFormats[s.report] == nil:
		return usagef("--report=%s: the format is text, json, sarif or html", s.report)
	case len(r.profiles) > 0 && s.report == "":
		return usagef("--profile ranks a report, so it needs --report")
	case r.inPlace && (s.outDir != "" || s.output != "" && s.report == "" && !s.diff):
		return usagef("--in-place cannot be combined with -o or --out-dir")
	case r.inPlace && slices.Contains(s.paths, standardInput):
		return usagef("standard input cannot be changed in place")
	}
	s.deciding.SkipReports, s.deciding.Graphs = s.report == "" && !s.diff, s.report == "html"
	if s.deciding.Selection.Only, err = selectors("only", r.only); err != nil {
		return err
	}
	s.deciding.Selection.Skip, err = selectors("skip", r.skip)
	return err
}

func selectors(flag string, texts []string) (list []transform.Selector, err error) {
	for _, text := range texts {
		selector, ok := parseSelector(text)
		if !ok {
			return nil, usagef("--%s=%s: name loops by ROUTINE, FILE, LINE, FIRST-LAST, or FILE: and one of those", flag, text)
		}
		list = append(list, selector)
	}
	return list, nil
}

func parseSelector(text string) (s transform.Selector, ok bool) {
	if _, err := parse.LanguageOf(text); err == nil {
		return transform.Selector{Path: text}, true
	}
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		s.Path, text = text[:colon], text[colon+1:]
	}
	if text == "" || text[0] < '0' || text[0] > '9' {
		s.Routine = text
		return s, text != ""
	}
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	}
	// What is not a number becomes 0, which is no line.
	s.First, _ = strconv.Atoi(first)
	s.Last, _ = strconv.Atoi(last)
	return s, 0 < s.First && s.First <= s.Last
}

// checkSelection refuses a selector that names nothing, which is most likely a slip.
func (r *reviewing) checkSelection(selection transform.Selection, files []*ir.File) error {
	texts := slices.Concat(r.only, r.skip)
	for i, selector := range slices.Concat(selection.Only, selection.Skip) {
		if _, err := os.Stat(selector.Path); err == nil && !slices.ContainsFunc(files, selector.NamesFile) {
			continue // a makefile's rule gives the same flags for every file
		}
		found := slices.ContainsFunc(files, func(file *ir.File) bool {
			return slices.ContainsFunc(file.Routines, func(routine *ir.Routine) bool {
				return selector.First == 0 && selector.NamesRoutine(file, routine) || selector.Loops(file, routine) != nil
			})
		})
		if !found && selector.First > 0 {
			return usagef("no loop starts at %s; --report lists the loops", texts[i])
		} else if !found {
			return usagef("no routine or file of the input is named %s", texts[i])
		}
	}
	return nil
}

// replacesSource reports whether something else than the rewritten source is asked for.
func (r *reviewing) replacesSource(s *settings) bool { return s.report != "" || s.diff || r.inPlace }

// present returns the report or the diff, if one is asked for, and the files to change in place.
func (r *reviewing) present(
	s *settings, results []*transform.Result, colour bool,
) (text []byte, files []output.File, err error) {
	if s.report != "" {
		profile, err := r.readProfile(results)
		if err != nil {
			return nil, nil, err
		}
		report := report.New(results, profile)
		if err := s.addSchedules(report, results); err != nil {
			return nil, nil, err
		}
		text = reportFormats[s.report](report)
	}
	for _, result := range results {
		source := result.File.Source
		if s.diff {
			text = append(text, report.Changes(result, nameForPatch(source.Path), colour)...)
		}
		if r.inPlace {
			// An untouched file keeps its date, and so is not compiled again.
			if rewritten := emit.Source(result); !bytes.Equal(rewritten, source.Text) {
				files = append(files, output.File{Path: source.Path, Text: rewritten})
			}
		}
	}
	return text, files, nil
}

// nameForPatch spells a path as patch and git accept it: relative where it can be, and without dots.
func nameForPatch(path string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return filepath.Clean(path)
}

// readProfile returns nil if none was given.
func (r *reviewing) readProfile(results []*transform.Result) (*report.Profile, error) {
	if len(r.profiles) == 0 {
		return nil, nil
	}
	profile := &report.Profile{}
	for _, path := range r.profiles {
		for _, path := range profilesAt(path) {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, fileError("read", path, err)
			}
			if err := profile.Add(text); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	if !slices.ContainsFunc(results, func(result *transform.Result) bool { return profile.Covers(result.File.Source) }) {
		return nil, fmt.Errorf("%s has no counts for these files: build with --coverage, run the program, and then run gcov on the .gcda files",
			strings.Join(r.profiles, ", "))
	}
	return profile, nil
}

// profilesAt lists the .gcov files of a folder, or else the path itself.
func profilesAt(path string) (paths []string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".gcov" {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	return paths
}
