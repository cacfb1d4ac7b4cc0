// Package sgi translates the flags of SGI's f77 and cc, so that an IRIX
// makefile works with today's compilers.
package sgi

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/parse"
)

// Flags is what SGI's flags on one command line say.
type Flags struct {
	// Show is -show: print each command before it runs.
	Show bool
	// Directives is what the readers need to know.
	Directives parse.SGIOptions

	// automatic is -pfa, -pca or -apo; manual is -mp; scalarOnly is -sopt.
	automatic, manual, scalarOnly bool
	// list and keep ask for the listing and the transformed source, which may be given names.
	list, keep            bool
	listingName, keptName string
	// level is the last -O.
	level int
	// optRoundoff, kapRoundoff and minWork are negative if they are not given.
	optRoundoff, kapRoundoff, minWork int
	serial, aliasing                  bool
	// fortran, c and both are the same wishes in gcc's spelling.
	fortran, c, both []string
	// native is what the back end is to do; forNative lists the flags that said so.
	native    backend.Options
	forNative []string
	// meaningless and unmet are the flags that were dropped, without and with harm.
	meaningless, unmet []string
}

// equivalent spells a flag as gfortran or gcc does. For the other language the flag is dropped.
type equivalent struct{ fortran, c string }

var equivalents = map[string]equivalent{
	"-col72":         {fortran: "-ffixed-line-length-72"},
	"-col120":        {fortran: "-ffixed-line-length-120"},
	"-extend_source": {fortran: "-ffixed-line-length-132"},
	"-r8":            {fortran: "-fdefault-real-8 -fdefault-double-8"},
	"-i8":            {fortran: "-fdefault-integer-8"},
	"-d_lines":       {fortran: "-fd-lines-as-code"},
	"-check_bounds":  {fortran: "-fcheck=bounds"},
	"-fixedform":     {fortran: "-ffixed-form"},
	"-freeform":      {fortran: "-ffree-form"},
	"-trapuv":        {fortran: "-finit-real=snan"},
	"-fullwarn":      {fortran: "-Wall", c: "-Wall"},
	"-KPIC":          {fortran: "-fPIC", c: "-fPIC"},
	"-cckr":          {c: "-std=gnu89 -fcommon"},
	"-xansi":         {c: "-std=gnu89"},
	"-c99":           {c: "-std=gnu99"},
	"-signed":        {c: "-fsigned-char"},
	// These ask for what gfortran does anyway.
	"-d8": {}, "-i4": {}, "-r4": {}, "-backslash": {}, "-align64": {}, "-noextend_source": {},
}

// replacements keep their place, which matters to the linker.
var replacements = map[string][]string{
	"-non_shared":          {"-static"},
	"-lcomplib.sgimath":    {"-llapack", "-lblas"},
	"-lcomplib.sgimath_mp": {"-llapack", "-lblas"},
	"-lscs":                {"-llapack", "-lblas"},
	"-lscs_mp":             {"-llapack", "-lblas"},
	"-lfastm":              {"-lm"},
	"-lmp":                 {},
}

var (
	meaningless = strings.Fields(`-32 -o32 -n32 -mips1 -mips2 -mips3 -r3000 -r4000 -r5000 -r12000
		-r14000 -r16000 -align128 -float -prototypes -nocount -xgot -multigot -noinline -common -call_shared -ansiposix
		-lftn -lfortran -lF77 -lI77 -lU77 -lisam -lmalloc -lfpe -lsun`)
	meaninglessPairs    = strings.Fields(`-woff -Olimit -MDupdate`)
	meaninglessPrefixes = strings.Fields(`-TENV: -GCM: -LNO: -CG: -LIST: -IPA: -INLINE: -TARG: -LANG: -DEBUG: -MP: -WOPT:
		-FLIST: -CLIST: -W0, -Wf, -Wb, -Wc, -Wo, -Wj, -Wk, -woff`)
	// unmet flags change what a program means, and gfortran has nothing like them.
	unmet = strings.Fields(`-onetrip -1 -66 -i2 -d16 -align8 -align16 -align32 -vms_cc -vms_endfile -vms_stdin -bytereclen`)
)

var parallelizers = []string{"-pfa", "-pca", "-apo"}

// Translate takes SGI's flags out of a command line. Width tells how many of the
// words belong to any other argument, so that a value is never taken for a flag.
func Translate(words []string, width func([]string) int) (rest []string, f *Flags, err error) {
	f = &Flags{optRoundoff: -1, kapRoundoff: -1, minWork: -1}
	// A first pass finds the flags that decide how others are read.
	if _, err := f.translate(words, width); err != nil {
		return nil, nil, err
	}
	f = &Flags{optRoundoff: -1, kapRoundoff: -1, minWork: -1, native: backend.DefaultOptions(), automatic: f.automatic, manual: f.manual}
	rest, err = f.translate(words, width)
	return rest, f, err
}

// Width returns how many of the words make up one of SGI's flags, or 0.
func Width(words []string) int {
	taken, _ := new(Flags).take(words)
	return taken
}

func (f *Flags) translate(words []string, width func([]string) int) (rest []string, err error) {
	for len(words) > 0 {
		if words[0] == "--" {
			return append(rest, words...), nil
		}
		replacement, replaced := replacements[words[0]]
		taken := 1
		if replaced {
			rest = append(rest, replacement...)
		} else if taken, err = f.take(words); err != nil {
			return nil, fmt.Errorf("%s: %w", words[0], err)
		} else if taken == 0 {
			taken = width(words)
			rest = append(rest, f.pass(words[:taken])...)
		}
		words = words[taken:]
	}
	return rest, nil
}

// pass notes the level of a -O, and gives the argument back in gcc's spelling.
func (f *Flags) pass(arg []string) []string {
	switch level, ok := strings.CutPrefix(arg[0], "-O"); {
	case !ok:
	case strings.HasPrefix(level, "fast="):
		f.level = 3
		return []string{"-O3"}
	case level == "fast":
		f.level = 3
	default:
		f.level, _ = strconv.Atoi(level)
	}
	return arg
}

// take returns how many of the words make up one of SGI's flags, or 0.
func (f *Flags) take(words []string) (int, error) {
	word := words[0]
	head, list, _ := strings.Cut(word, ",")
	name, value, _ := strings.Cut(word, "=")
	e, hasEquivalent := equivalents[word]
	switch {
	case slices.Contains(parallelizers, word):
		f.automatic = true
		if len(words) > 1 && f.output(words[1]) {
			return 2, nil
		}
	case len(word) > 4 && slices.Contains(parallelizers, word[:4]) && f.output(word[4:]):
		f.automatic = true
	case slices.Contains(parallelizers, head):
		f.automatic = true
		return 1, f.kapOptions(list)
	case head == "-WK":
		return 1, f.kapOptions(list)
	case head == "-sopt":
		f.scalarOnly = true
		return 1, f.kapOptions(list)
	case strings.HasPrefix(word, "-OPT:"):
		return 1, f.optGroup(strings.TrimPrefix(word, "-OPT:"))
	case isForNative(word):
		return f.readNative(words)
	case word == "-mp":
		f.manual = true
		f.both = append(f.both, "-fopenmp")
	case word == "-mp_keep" || word == "-keep":
		f.keep = true
	case name == "-mp_schedtype":
		return 1, f.schedule(value)
	case name == "-chunk":
		return 1, setNumber(&f.Directives.Chunk, value, 1, maxNumber)
	case word == "-Xlocaldata" && len(words) > 1:
		f.Directives.LocalData = append(f.Directives.LocalData, words[1])
		return 2, nil
	case strings.HasPrefix(word, "-Wl,-Xlocaldata,"):
		blocks := slices.DeleteFunc(strings.Split(list, ","), func(s string) bool { return s == "-Xlocaldata" })
		f.Directives.LocalData = append(f.Directives.LocalData, blocks...)
	case word == "-show":
		f.Show = true
	case word == "-static" && f.automatic:
		f.fortran = append(f.fortran, "-fno-automatic")
	case word == "-C" && f.Parallel():
		f.fortran = append(f.fortran, "-fcheck=bounds")
	case word == "-u" && f.Parallel() && (len(words) == 1 || strings.ContainsAny(words[1], "-.")):
		f.fortran = append(f.fortran, "-fimplicit-none") // gcc's own -u is followed by a symbol
	case hasEquivalent:
		f.fortran = append(f.fortran, strings.Fields(e.fortran)...)
		f.c = append(f.c, strings.Fields(e.c)...)
	case slices.Contains(unmet, word):
		addOnce(&f.unmet, word)
	case slices.Contains(meaninglessPairs, word) || word == "-Xlocaldata":
		if len(words) == 1 {
			return 0, errors.New("the flag needs a value")
		}
		addOnce(&f.meaningless, word+" "+words[1])
		return 2, nil
	case slices.Contains(meaningless, word), word == "-IPA" && f.Parallel(),
		slices.ContainsFunc(meaninglessPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
		addOnce(&f.meaningless, word)
	default:
		return 0, nil
	}
	return 1, nil
}

// output takes the word that may follow -pfa.
func (f *Flags) output(word string) bool {
	if word != "list" && word != "keep" {
		return false
	}
	f.list, f.keep = true, f.keep || word == "keep"
	return true
}

var schedules = strings.Fields("SIMPLE STATIC INTERLEAVE INTERLEAVED DYNAMIC GSS GUIDED RUNTIME")

func (f *Flags) schedule(name string) error {
	if f.Directives.Schedule = strings.ToUpper(name); !slices.Contains(schedules, f.Directives.Schedule) {
		return errors.New("the schedule is simple, interleave, dynamic, gss or runtime")
	}
	return nil
}

const maxNumber = 1<<31 - 1

func setNumber(to *int, text string, least, most int) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return fmt.Errorf("%q is not a number from %d to %d", text, least, most)
	}
	*to = n
	return nil
}

func addOnce(list *[]string, flag string) {
	if !slices.Contains(*list, flag) {
		*list = append(*list, flag)
	}
}
