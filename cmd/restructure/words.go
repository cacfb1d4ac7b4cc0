package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/parse"
)

// A command line mixes three families of flags. Package sgi takes its own out
// first. Of the rest, ours start with two dashes and go to pflag, which would
// misread a compiler's.

// widthUnder returns a function that counts the words of the first argument in a list.
func widthUnder(own *pflag.FlagSet) func([]string) int {
	return func(words []string) int {
		name, isLong := strings.CutPrefix(words[0], "--")
		if flag := own.Lookup(name); isLong && flag != nil && flag.NoOptDefVal == "" || words[0] == "-p" {
			return min(2, len(words))
		}
		return len(gcc.Next(words).Words)
	}
}

// firstOperand returns the index of the first word that is neither a flag nor a
// flag's value, or len(words). It also tells whether a -x comes before it.
func firstOperand(words []string) (at int, hasLanguage bool) {
	width := widthUnder(new(settings).ownFlags())
	for ; at < len(words); at += max(sgi.Width(words[at:]), width(words[at:])) {
		switch arg := gcc.Next(words[at:]); {
		case arg.Flag == "--":
			return len(words), hasLanguage
		case arg.Flag == "":
			return at, hasLanguage
		case arg.Flag == "-x" && sgi.Width(words[at:]) == 0:
			hasLanguage = true
		}
	}
	return at, hasLanguage
}

// isSourceName reports whether an operand names a source rather than a compiler.
func isSourceName(word string) bool {
	_, err := parse.LanguageOf(word)
	return err == nil || word == standardInput || gcc.Args{}.KindOf(gcc.Operand(word)).IsFortran()
}

// divide separates a compiler's flags from our own flags and the operands.
func divide(words []string, own *pflag.FlagSet) (ours []string, theirs gcc.Args, err error) {
	for width := widthUnder(own); len(words) > 0; {
		arg, n := gcc.Next(words), width(words)
		name, _, _ := strings.Cut(words[0], "=")
		isOurs := strings.HasPrefix(name, "--") && (own.Lookup(name[2:]) != nil || !arg.IsUsual())
		switch {
		case arg.Flag == "--":
			return append(ours, words...), theirs, nil
		case arg.Flag != "" && name != "-target" && own.Lookup(name[1:]) != nil: // -machine=X would pass for gcc's
			return nil, nil, usagef("unknown flag: %s; ours has two dashes", words[0])
		case isOurs || name == "-p" || slices.Contains([]string{"", "-o", "-h"}, arg.Flag):
			ours = append(ours, words[:n]...)
		case arg.LacksValue():
			return nil, nil, usagef("%s needs a value", arg.Flag)
		default:
			theirs = append(theirs, arg)
		}
		words = words[n:]
	}
	return ours, theirs, nil
}

// wrappers run the compiler that their first argument names.
var wrappers = []string{"ccache", "sccache", "distcc", "icecc"}

// compilerWords counts the words that name the compiler.
func compilerWords(words []string) int {
	n := 1
	for n < len(words) && slices.Contains(wrappers, filepath.Base(words[n-1])) && !strings.HasPrefix(words[n], "-") {
		n++
	}
	return n
}
