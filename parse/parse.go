// Package parse reads a source file into the tree of package ir.
package parse

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/c"
	"github.com/restructure/restructure/parse/fortran"
	"github.com/restructure/restructure/parse/internal/compiler"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// Macro is one -D or -U option. Name may carry a parameter list. Value is the
// replacement text as it stands, so a bare -DX has the Value "1".
type Macro struct {
	Name, Value string
	Undefine    bool
}

// Options are the compiler flags that change what a file means. The zero value
// reads a file as gfortran or gcc does with no flags.
type Options struct {
	IncludeDirs []string
	// Macros are applied in order.
	Macros []Macro
	// ForcedIncludes are the files of -include.
	ForcedIncludes []string
	// Preprocess and NoPreprocess are -cpp and -nocpp. With neither, the suffix
	// of a Fortran file decides.
	Preprocess, NoPreprocess bool
	// Standard is the value of -std=.
	Standard string
	// Compiler is the compiler to ask for its target, predefined macros and header
	// directories, with the flags that change them, such as -march= and -isystem.
	// By default it is $CC, cc or gcc for C, and none is asked about Fortran.
	Compiler []string
	// LineLength is the last column of a Fortran statement: 0 for 72, -1 for none.
	LineLength int
	// FreeForm and FixedForm are -ffree-form and -ffixed-form. With neither, the suffix decides.
	FreeForm, FixedForm bool
	// FreeLineLength is the last column in free form: 0 for 132, -1 for none.
	FreeLineLength int
	// FindModule returns the file that defines a module, named as in [ir.File.Modules], and the options to read
	// it with. It returns nil if the module is not in sight. Readers may call it from several goroutines.
	FindModule func(name string) (*ir.Source, Options)

	DefaultReal8, DefaultDouble8, DefaultInteger8 bool
	CrayPointers                                  bool
	// DebugLines is set by -fd-lines-as-code and -fd-lines-as-comments.
	DebugLines ir.DebugLines
	// Naming is set by -ff2c, -fsecond-underscore and -fno-underscoring.
	Naming ir.Naming
	// StaticLocals is -fno-automatic, and StackLocals -frecursive.
	StaticLocals, StackLocals bool
	// OpenMP is set by the user's own -fopenmp or -mp.
	OpenMP bool
	// TrapsExceptions is -ffpe-trap with a list that is not empty.
	TrapsExceptions bool
	// SignedWraps is -fwrapv, AnyTypeAliases -fno-strict-aliasing, and ShortEnums -fshort-enums.
	SignedWraps, AnyTypeAliases, ShortEnums bool
	// Trigraphs is -trigraphs.
	Trigraphs bool
	// DEC holds the parts of -fdec.
	DEC DEC
	// KeepGoing turns a syntax error into a warning and an unreadable routine.
	KeepGoing bool
	// HeaderFunctions keeps the static functions of system headers, which a code generator needs.
	HeaderFunctions bool
	SGI             SGIOptions
}

// SGIOptions are the flags of SGI's compilers that change what directives mean.
type SGIOptions = sgi.Options

// DEC says which of gfortran's -fdec extensions are on.
type DEC = fortran.DEC

// LanguageOf tells a file's language from its suffix.
func LanguageOf(path string) (ir.Language, error) {
	if hasFreeSuffix(path) {
		return ir.Fortran, nil
	}
	switch filepath.Ext(path) {
	case ".f", ".for", ".ftn", ".f77", ".F", ".FOR", ".FTN", ".F77", ".fpp", ".FPP":
		return ir.Fortran, nil
	case ".c", ".i":
		return ir.C, nil
	}
	return 0, fmt.Errorf("%s: the suffix names no known language; give -x f77, -x f95 or -x c", path)
}

func hasFreeSuffix(path string) bool {
	return slices.Contains([]string{".f90", ".f95", ".f03", ".f08", ".f18"}, strings.ToLower(filepath.Ext(path)))
}

var bareReturn = regexp.MustCompile(`\r[ \t]*[^ \t\r\n]`)

// Read parses source and the files that it includes. An error is an [*ir.Diagnostic].
func Read(source *ir.Source, language ir.Language, options Options) (*ir.File, error) {
	if err := checkText(source, language); err != nil {
		return nil, err
	}
	read := readFortran
	if language == ir.C {
		read = readC
	}
	file, err := read(source, options)
	if err != nil {
		return nil, err
	}
	if options.TrapsExceptions || slices.ContainsFunc(file.Routines, watchesExceptions) {
		file.WatchesExceptions = true
	}
	noteTextFacts(file)
	file.AnyTypeAliases = options.AnyTypeAliases
	if options.SignedWraps {
		ir.MarkWrapping(file)
	}
	return file, nil
}

// checkText refuses what is not source text.
func checkText(source *ir.Source, language ir.Language) error {
	if len(source.Text) > ir.MaxFileBytes {
		return errorAt(source, 0, fmt.Sprintf("the file exceeds the size limit of %d MiB", ir.MaxFileBytes>>20))
	}
	if bytes.HasPrefix(source.Text, []byte("\xff\xfe")) || bytes.HasPrefix(source.Text, []byte("\xfe\xff")) {
		return errorAt(source, 0, "this file is in UTF-16; save it as UTF-8")
	}
	if at := bytes.IndexByte(source.Text, 0); at >= 0 {
		return errorAt(source, at, "this is a binary file, not source text: it holds a NUL byte")
	}
	// For gcc a carriage return alone ends a line, while gfortran skips it.
	endsLines := language == ir.C || !bytes.Contains(source.Text, []byte("\n"))
	if found := bareReturn.FindIndex(source.Text); found != nil && endsLines {
		return errorAt(source, found[0],
			"this line ends in a carriage return alone; save the file with LF or CRLF line ends")
	}
	return nil
}

// watchesExceptions reports whether a Fortran routine tests the floating-point flags, or makes them trap.
func watchesExceptions(r *ir.Routine) bool {
	return r.Names["IEEE_GET_FLAG"] || r.Names["IEEE_SET_HALTING_MODE"]
}

func readC(source *ir.Source, options Options) (*ir.File, error) {
	macros := make([]c.Macro, len(options.Macros))
	for i, m := range options.Macros {
		macros[i] = c.Macro(m)
	}
	return c.Read(source, c.Options{
		IncludeDirs: options.IncludeDirs, Macros: macros, ForcedIncludes: options.ForcedIncludes, Standard: options.Standard,
		Compiler: options.Compiler, SGI: options.SGI, HeaderFunctions: options.HeaderFunctions,
		ShortEnums: options.ShortEnums, Trigraphs: options.Trigraphs,
	})
}

var directive = regexp.MustCompile(`(?m)^#`)

func readFortran(source *ir.Source, options Options) (*ir.File, error) {
	settled, err := fortranOptions(source, options)
	if err != nil {
		return nil, err
	}
	return fortran.Read(source, settled)
}

// moduleFinder adapts [Options.FindModule]. A file whose options cannot be settled is not in sight.
func moduleFinder(find func(string) (*ir.Source, Options)) func(string) (*ir.Source, fortran.Options) {
	if find == nil {
		return nil
	}
	return func(name string) (*ir.Source, fortran.Options) {
		source, options := find(name)
		if source == nil || checkText(source, ir.Fortran) != nil {
			return nil, fortran.Options{}
		}
		settled, err := fortranOptions(source, options)
		if err != nil {
			return nil, fortran.Options{}
		}
		return source, settled
	}
}

// fortranOptions settles what the suffix and the compiler decide.
func fortranOptions(source *ir.Source, options Options) (fortran.Options, error) {
	macros := make([]fortran.Macro, len(options.Macros))
	for i, macro := range options.Macros {
		macros[i] = fortran.Macro(macro)
	}
	suffix := filepath.Ext(source.Path)
	bySuffix := suffix == ".fpp" || strings.HasPrefix(suffix, ".F")
	preprocess, predefined := (bySuffix || options.Preprocess) && !options.NoPreprocess, ""
	if len(options.Compiler) > 0 {
		description, err := compiler.Describe(options.Compiler, ir.Fortran)
		if err != nil {
			return fortran.Options{}, errorAt(source, 0, err.Error())
		}
		predefined = description.Predefined
		if description.IsFlang() && options.FreeLineLength == 0 {
			options.FreeLineLength = -1
		}
		// flang obeys the directives of any file, but then defines no macro itself.
		if description.IsFlang() && !preprocess && directive.Match(source.Text) {
			preprocess, predefined, macros = true, "\n", nil
		}
	}
	return fortran.Options{
		IncludeDirs:     options.IncludeDirs,
		Preprocess:      preprocess,
		Macros:          macros,
		Predefined:      predefined,
		ForcedIncludes:  options.ForcedIncludes,
		Standard:        options.Standard,
		LineLength:      options.LineLength,
		FreeForm:        options.FreeForm || hasFreeSuffix(source.Path) && !options.FixedForm,
		FreeLineLength:  options.FreeLineLength,
		FindModule:      moduleFinder(options.FindModule),
		DefaultReal8:    options.DefaultReal8,
		DefaultDouble8:  options.DefaultDouble8,
		DefaultInteger8: options.DefaultInteger8,
		OpenMP:          options.OpenMP,
		KeepGoing:       options.KeepGoing,
		DebugLines:      options.DebugLines,
		Naming:          options.Naming,
		StaticLocals:    options.StaticLocals,
		StackLocals:     options.StackLocals,
		SGI:             options.SGI,
		DEC:             options.DEC,
		ShortEnums:      options.ShortEnums,
	}, nil
}

func errorAt(source *ir.Source, offset int, message string) error {
	return &ir.Diagnostic{Span: ir.Span{Source: source, Start: offset, End: offset}, Message: message}
}

// Compiler is what a compiler says of itself.
type Compiler = compiler.Description

// Describe asks a compiler, given with its flags, about a language. It returns nil if there is no answer.
func Describe(command []string, language ir.Language) *Compiler {
	description, _ := compiler.Describe(command, language) // an unsupported target is the readers' to report
	return description
}

// DefaultCompiler returns the C compiler that is asked if none is named.
func DefaultCompiler() (string, error) { return c.DefaultCompiler() }

// StopCompilers ends any compiler that a reader is asking, for a process that is about to end at a signal.
func StopCompilers() { compiler.Stop() }
