package gcc

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// Language returns the reader's name for a kind of source.
func (k Kind) Language() ir.Language {
	if k.IsFortran() {
		return ir.Fortran
	}
	return ir.C
}

// Describe asks a compiler about a language, as the readers will under these arguments. It returns nil if there is
// no answer.
func (args Args) Describe(compiler []string, language ir.Language) *parse.Compiler {
	if len(compiler) == 0 {
		return nil
	}
	command := slices.Concat(compiler, args.unwrapped().Where(Arg.shapesHeaders).Words())
	if standard := args.Value("-std="); standard != "" && language == ir.C && !strings.Contains(standard, "++") {
		command = append(command, "-std="+standard)
	}
	return parse.Describe(command, language)
}

// withHidden adds the flags that a wrapper, such as MPI's, gives the compiler unasked.
func (args Args) withHidden(operand Arg, compiler []string) (Args, error) {
	language := args.KindOf(operand).Language()
	description := args.Describe(compiler, language)
	if description == nil {
		return args, nil // the reader says why
	}
	// The answer holds the effect of the others: macros, and the directories of C.
	counts := func(a Arg) bool {
		return strings.HasPrefix(a.Flag, "-f") && a.Flag != "-fopenmp" && !a.shapesHeaders() ||
			language == ir.Fortran && (a.Flag == "-I" || strings.HasPrefix(a.Flag, "-std="))
	}
	before := Parse(Split([]byte(description.FlagsBefore))).Where(counts)
	after := Parse(Split([]byte(description.FlagsAfter))).Where(counts)
	// These need more than a reading: one is taken off the command, and the other is checked against the text.
	for _, flag := range []string{"-fno-automatic", "-fbackslash"} {
		if before.Has(flag) || after.Has(flag) {
			return nil, fmt.Errorf("%s is not supported inside %s", flag, strings.Join(compiler, " "))
		}
	}
	return slices.Concat(before, args, after), nil
}

var (
	usualFlags = strings.Fields(`-w -pg -pipe -MD -MMD -MF -MT -MQ -MP -Xassembler -Xclang -Xpreprocessor
		-module-dir -fintrinsic-modules-path --param --coverage --specs -specs`)
	usualPrefixes = strings.Fields(`-g -W -pedantic -save-temps -specs= --specs= --param=`)
)

// IsUsual reports whether a flag is one that builds give to a compiler, as far as its spelling tells.
// Only a compiler knows all those that start with -f.
func (a Arg) IsUsual() bool {
	isDialect, _ := a.SetDialect(new(parse.Options))
	return isDialect || a.isBeyondReaders() || a.shapesHeaders() || a.IsForLinker() ||
		slices.Contains(usualFlags, a.Flag) || a.hasPrefix(usualPrefixes)
}

// Naming returns the rule by which gfortran spells external names under these arguments.
func (args Args) Naming() ir.Naming {
	switch {
	case args.Disabled("underscoring"):
		return ir.NoUnderscore
	case args.Enabled("second-underscore"), args.Enabled("f2c") && !args.Disabled("second-underscore"):
		return ir.SecondUnderscore
	}
	return ir.OneUnderscore
}

// codeWithBackslash matches a line, other than a comment or a directive, up to a backslash. Its key is free form.
var codeWithBackslash = map[bool]*regexp.Regexp{
	false: regexp.MustCompile(`(?m)^[^cC*!#\n].*\\`),
	true:  regexp.MustCompile(`(?m)^[ \t]*[^ \t!#\n].*\\`),
}

// CheckBackslashes fails if -fbackslash makes a difference to a file, since the reader knows no escapes.
func (args Args) CheckBackslashes(file *ir.File) error {
	if file.Language != ir.Fortran || !args.Enabled("backslash") {
		return nil
	}
	sources := []*ir.Source{file.Source}
	for _, include := range file.Includes {
		sources = append(sources, include.Source)
	}
	for _, source := range sources {
		if found := codeWithBackslash[file.FreeForm].FindIndex(source.Text); found != nil {
			at := found[0] + bytes.IndexByte(source.Text[found[0]:], '\\')
			span := ir.Span{Source: source, Start: at, End: at + 1}
			return &ir.Diagnostic{Span: span, Message: "the escapes of -fbackslash are not supported"}
		}
	}
	return nil
}
