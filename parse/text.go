package parse

import (
	"bytes"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file records the facts about a file's text that its tree does not show, so that no later stage reads text.

// placeMacros expand to something else in another place.
var placeMacros = []string{"__LINE__", "__COUNTER__", "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}

func noteTextFacts(file *ir.File) {
	text := file.Source.Text
	file.NeedsPreprocessor = hasDirective(text, "") || bytes.Contains(text, []byte("__FILE__"))
	for _, r := range file.Routines {
		text := r.Span.Text()
		holds := func(name string) bool { return bytes.Contains(text, []byte(name)) }
		r.DependsOnPlace = slices.ContainsFunc(placeMacros, holds) || hasDirective(text, "define", "undef", "include")
		ir.Walk(r.Body, noteHeader)
	}
	if file.Language == ir.Fortran {
		for i, group := range file.Conditionals {
			file.Conditionals[i].MayReturn = bytes.Contains(bytes.ToUpper(group.Span.Text()), []byte("RETURN"))
		}
	}
}

// hasDirective reports whether some preprocessor line starts with one of the words.
func hasDirective(text []byte, words ...string) bool {
	for line := range bytes.Lines(text) {
		rest, ok := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte("#"))
		startsWith := func(word string) bool { return bytes.HasPrefix(bytes.TrimLeft(rest, " \t"), []byte(word)) }
		if ok && slices.ContainsFunc(words, startsWith) {
			return true
		}
	}
	return false
}

// noteHeader marks a for loop that starts as for ((i) = 0; does.
func noteHeader(s ir.Stmt) bool {
	if loop, ok := s.(*ir.While); ok && len(loop.Init) > 0 {
		target, _, _ := bytes.Cut(loop.Span.Text(), []byte("="))
		loop.WrapsIndex = bytes.Count(target, []byte("(")) != 1 || bytes.Contains(target, []byte("__extension__"))
	}
	return true
}
