package main

import (
	"github.com/spf13/pflag"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/transform"
)

// reviewing is what the command line says about choosing and showing changes.
type reviewing struct{}

func (r *reviewing) addFlags(flags *pflag.FlagSet) {}

// prepare checks the flags against the others, and completes s.deciding.
func (r *reviewing) prepare(s *settings) error {
	s.deciding.SkipReports = s.report == ""
	if s.report != "" && s.report != "text" && s.report != "json" {
		return usagef("--report=%s: the format is text or json", s.report)
	}
	return nil
}

// replacesSource reports whether something else than the rewritten source is asked for.
func (r *reviewing) replacesSource(s *settings) bool { return s.report != "" || s.diff }

// present returns the report or the diff, if one is asked for, and the files to change in place.
func (r *reviewing) present(s *settings, results []*transform.Result, colour bool) (text []byte, files []outputFile, err error) {
	switch {
	case s.report == "json":
		text = emit.JSONReport(results)
	case s.report != "":
		text = emit.TextReport(results)
	case s.diff:
		for _, result := range results {
			text = append(text, emit.Diff(result.File.Source.Path, result.File.Source.Text, emit.Source(result), colour)...)
		}
	}
	return text, nil, nil
}
