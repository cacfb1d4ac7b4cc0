// Package gcc reads the command line that gcc, gfortran and clang share.
package gcc

import (
	"slices"
	"strings"
)

// Arg is one flag with its value, or one operand.
type Arg struct {
	// Words is the argument as it was typed.
	Words []string
	// Flag is the usual spelling, without the value; it is empty for an operand.
	Flag, Value string
	// Language is the -x that governs an operand.
	Language string
}

// joinable flags take a value in the same word or in the next.
var joinable = strings.Fields(`-o -x -I -D -U -J -L -l -B -MF -MT -MQ -include -imacros -isystem -iquote -idirafter
	-module-dir`)

// separate flags take the next word as their value.
var separate = strings.Fields(`-A -T -e -u -z -MJ -Xassembler -Xclang -Xlinker -Xpreprocessor -aux-info -dumpbase
	-dumpbase-ext -dumpdir -fintrinsic-modules-path -imultilib -include-pch -iprefix -isysroot -ivfsoverlay -iwithprefix
	-iwithprefixbefore -mllvm -rpath -specs -target -wrapper --param --serialize-diagnostics
	--specs --sysroot`)

var longSpellings = map[string]string{
	"--output": "-o", "--language": "-x", "--include-directory": "-I", "--define-macro": "-D", "--undefine-macro": "-U",
	"--include": "-include", "--imacros": "-imacros", "--library-directory": "-L", "--compile": "-c", "--assemble": "-S",
	"--preprocess": "-E", "--shared": "-shared", "--static": "-static", "--ansi": "-ansi",
	"--write-dependencies": "-MD", "--write-user-dependencies": "-MMD", "--dependencies": "-M", "--user-dependencies": "-MM",
}

// Next returns the argument that words start with.
func Next(words []string) Arg {
	word := words[0]
	arg := Arg{Words: words[:1:1], Flag: word}
	if word == "-" || !strings.HasPrefix(word, "-") {
		return Arg{Words: arg.Words, Value: word}
	}
	if name, value, joined := strings.Cut(word, "="); name == "--std" {
		arg.Flag = word[1:]
	} else if name == "-ffixed-line-length" && joined { // flang's spelling
		arg.Flag = name + "-" + value
	} else if usual, ok := longSpellings[name]; ok {
		if arg.Flag, arg.Value = usual, value; joined {
			return arg
		}
	}
	if slices.Contains(joinable, arg.Flag) || slices.Contains(separate, arg.Flag) {
		if len(words) > 1 {
			arg.Words, arg.Value = words[:2:2], words[1]
		}
		return arg
	}
	for _, flag := range joinable {
		if value, ok := strings.CutPrefix(word, flag); ok {
			arg.Flag, arg.Value = flag, value
		}
	}
	return arg
}

// LacksValue reports whether the command line ended before the flag's value.
func (a Arg) LacksValue() bool {
	return len(a.Words) == 1 && (slices.Contains(joinable, a.Words[0]) || slices.Contains(separate, a.Words[0]))
}

var (
	linkerFlags    = strings.Fields(`-l -L -T -e -u -z -r -s -Xlinker -rpath -pie -no-pie -rdynamic -nostdlib -nostartfiles -nodefaultlibs`)
	linkerPrefixes = strings.Fields(`-Wl, -static -shared -fuse-ld=`)
)

// IsForLinker reports whether a flag means nothing to a compilation.
func (a Arg) IsForLinker() bool {
	return slices.Contains(linkerFlags, a.Flag) || a.hasPrefix(linkerPrefixes)
}

func (a Arg) hasPrefix(prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(a.Flag, prefix) })
}

// Args is a compiler's arguments, in order.
type Args []Arg

// Parse splits words into arguments. A -x is folded into the operands that it governs.
func Parse(words []string) Args {
	var args Args
	language := ""
	for len(words) > 0 {
		arg := Next(words)
		words = words[len(arg.Words):]
		if arg.Flag == "-x" && !arg.LacksValue() {
			if language = arg.Value; language == "none" {
				language = ""
			}
			continue
		}
		if arg.Flag == "" {
			arg.Language = language
		}
		args = append(args, arg)
	}
	return args
}

// Words spells the arguments out again.
func (args Args) Words() []string {
	var words []string
	language := ""
	for _, arg := range args {
		if arg.Flag == "" && arg.Language != language {
			if language = arg.Language; language == "" {
				words = append(words, "-x", "none")
			} else {
				words = append(words, "-x", language)
			}
		}
		words = append(words, arg.Words...)
	}
	return words
}

// Operand returns the argument that names a file.
func Operand(path string) Arg { return Arg{Words: []string{path}, Value: path} }

// Has reports whether any of the flags is given.
func (args Args) Has(flags ...string) bool {
	return slices.ContainsFunc(args, func(a Arg) bool { return slices.Contains(flags, a.Flag) })
}

// Without returns the arguments but for the flags named.
func (args Args) Without(flags ...string) Args {
	return args.Where(func(a Arg) bool { return !slices.Contains(flags, a.Flag) })
}

// Where returns the arguments that pass a test.
func (args Args) Where(test func(Arg) bool) Args {
	return slices.DeleteFunc(slices.Clone(args), func(a Arg) bool { return !test(a) })
}

// Values returns the values of a flag, which may be a prefix such as -march=.
func (args Args) Values(flag string) []string {
	var values []string
	for _, arg := range args {
		if rest, ok := strings.CutPrefix(arg.Flag, flag); ok && strings.HasSuffix(flag, "=") {
			values = append(values, rest)
		} else if arg.Flag == flag {
			values = append(values, arg.Value)
		}
	}
	return values
}

// Value returns the last of a flag's [Args.Values], or "".
func (args Args) Value(flag string) string {
	if values := args.Values(flag); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Enabled reports whether the last word on -fNAME and -fno-NAME is the first of them.
func (args Args) Enabled(name string) bool { return args.last(name) == "-f"+name }

// Disabled reports whether it is the second.
func (args Args) Disabled(name string) bool { return args.last(name) == "-fno-"+name }

func (args Args) last(name string) string {
	for _, arg := range slices.Backward(args) {
		if flag, _, _ := strings.Cut(arg.Flag, "="); flag == "-f"+name || flag == "-fno-"+name {
			return flag
		}
	}
	return ""
}

// AllowsInterposition reports whether the code may go into a shared library whose exported routines a program can
// replace. The compiler does not inline those either.
func (args Args) AllowsInterposition() bool {
	bindsLocally := slices.ContainsFunc(args, func(a Arg) bool {
		text := strings.Join(a.Words, " ")
		return strings.Contains(text, "Bsymbolic") || text == "-fno-semantic-interposition"
	})
	return args.Has("-shared", "-fPIC", "-fpic") && !bindsLocally
}
