package main

import (
	"strings"

	"github.com/spf13/pflag"
)

// spelling is a flag as compilers spell it, which pflag would misread.
type spelling struct {
	text string
	// operand names the value, if there is one. After a blank, the value may
	// also be the next argument.
	operand string
	// long is the flag that pflag knows.
	long, help string
}

var spellings = []spelling{
	{"-x", " LANGUAGE", "language", "f77, f77-cpp-input or c, whatever the suffix says"},
	{"-I", " DIR", "include-dir", "look for included files in DIR"},
	{"-D", " NAME[=TEXT]", "define", "define a macro"},
	{"-U", " NAME", "undefine", "undefine a macro"},
	{"-include", " FILE", "include", "read FILE first"},
	{"-cpp", "", "cpp", "preprocess Fortran, whatever the suffix says"},
	{"-nocpp", "", "nocpp", "do not preprocess Fortran"},
	{"-std=", "DIALECT", "std", "the dialect, such as c89 or legacy"},
	{"-ffixed-line-length-", "N", "fixed-line-length", "the last column of a statement, or none"},
	{"-ffixed-form", "", "fixed-form", "fixed form, which is the only one"},
	{"-fdefault-real-8", "", "default-real-8", "REAL has 8 bytes"},
	{"-fdefault-double-8", "", "default-double-8", "DOUBLE PRECISION keeps 8 bytes"},
	{"-fdefault-integer-8", "", "default-integer-8", "INTEGER has 8 bytes"},
	{"-fcray-pointer", "", "cray-pointer", "allow Cray pointers"},
	{"-fopenmp", "", "openmp", "the input is OpenMP: its C$ lines are code"},
	{"-mp", "", "openmp", "the same, as SGI's compilers spell it"},
}

// spellingOf returns the longest spelling that arg starts with.
func spellingOf(arg string) (found spelling, ok bool) {
	for _, s := range spellings {
		if (arg == s.text || s.operand != "" && strings.HasPrefix(arg, s.text)) && len(s.text) > len(found.text) {
			found, ok = s, true
		}
	}
	return found, ok
}

// translate rewrites compiler spellings as long flags. The replacer turns
// those back, in a message, into what the user typed.
func translate(args []string, flags *pflag.FlagSet) (translated []string, typed *strings.Replacer, err error) {
	var pairs []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		s, isSpelling := spellingOf(arg)
		switch {
		case arg == "--":
			return append(translated, args[i:]...), strings.NewReplacer(pairs...), nil
		case isSpelling:
			long := "--" + s.long
			pairs = append(pairs, `"`+long+`"`, `"`+s.text+`"`)
			if arg == s.text && strings.HasPrefix(s.operand, " ") {
				if i++; i == len(args) {
					return nil, nil, usagef("%s needs a value", arg)
				}
				arg += args[i]
			}
			if s.operand != "" {
				long += "=" + arg[len(s.text):]
			}
			translated = append(translated, long)
		case takesNext(arg, flags) && i+1 < len(args):
			translated = append(translated, arg, args[i+1])
			i++
		case len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && arg[1] != 'o' && arg != "-h":
			return nil, nil, usagef("unknown flag: %s", arg)
		default:
			translated = append(translated, arg)
		}
	}
	return translated, strings.NewReplacer(pairs...), nil
}

// takesNext reports whether the argument after arg is its value.
func takesNext(arg string, flags *pflag.FlagSet) bool {
	name, isLong := strings.CutPrefix(arg, "--")
	flag := flags.Lookup(name)
	return arg == "-o" || isLong && flag != nil && flag.NoOptDefVal == ""
}

// firstOperand returns the index of the first argument that is neither a flag
// nor a flag's value, or len(args).
func firstOperand(args []string) int {
	flags := new(settings).ownFlags()
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		s, isSpelling := spellingOf(args[i])
		switch {
		case args[i] == standardInput || !strings.HasPrefix(args[i], "-"):
			return i
		case isSpelling && args[i] == s.text && strings.HasPrefix(s.operand, " "), takesNext(args[i], flags):
			i++
		}
	}
	return len(args)
}
