// Package c reads C into the tree of package ir.
//
// A file takes three steps. Package cpp expands it into tokens that know where
// they came from. modernc.org/cc parses and checks those tokens, lays out the
// structs and evaluates the constants. The lowering then builds the tree, and
// finds each node's text from its first and last token.
package c

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// Macro is one -D or -U option. Name may carry a parameter list. Value is the
// replacement text as it stands, so a bare -DX has the Value "1".
type Macro struct {
	Name, Value string
	Undefine    bool
}

// Options are the compiler flags that change what a file means.
type Options struct {
	IncludeDirs []string
	// Macros are applied in order.
	Macros []Macro
	// ForcedIncludes are the files of -include.
	ForcedIncludes []string
	// Standard is the value of -std=.
	Standard string
	// Compiler is the command to ask for predefined macros and header directories.
	Compiler []string
	SGI      sgi.Options
	// HeaderFunctions keeps the bodies of the static functions in system headers.
	HeaderFunctions bool
	// ShortEnums packs every enum.
	ShortEnums bool
	// Trigraphs turns them on in a dialect that has none.
	Trigraphs bool
}

// Read parses source and the files that it includes. An error is an [*ir.Diagnostic].
func Read(source *ir.Source, options Options) (*ir.File, error) {
	target, err := targetOf(options)
	if err != nil {
		return nil, &ir.Diagnostic{Span: ir.Span{Source: source}, Message: err.Error()}
	}
	// Each round settles the first enum that cc was shown at a wrong size, and mostly all the others.
	// It also finds the forms that need a repair.
	enumBases, repairs := map[int]string{}, map[int]repair{}
	observesLibm := false
	for {
		l := newLowerer(source, options.SGI)
		l.observesLibm = observesLibm
		l.enumBases, l.shortEnums = enumBases, options.ShortEnums
		repaired := len(repairs)
		l.repairs = repairs
		shown, err := l.read(target, options)
		if maps.Equal(shown, enumBases) && len(repairs) == repaired || shown == nil {
			if err != nil {
				return nil, err
			}
			// If errno shows the calls of libm, one more round makes them calls.
			observesLibm = l.namesErrno && !l.observesLibm && (!hasPlainErrno(l.file) || mayReadLibmErrno(l.file))
			if !observesLibm {
				return l.file, nil
			}
		}
	}
}

// read fills in the file. It returns the enumBases as they were when cc was given its text.
func (l *lowerer) read(target *target, options Options) (shown map[int]string, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *ir.Diagnostic:
			err = failure
		default: // cc panics on some damaged files, and lets others through half built
			err = &ir.Diagnostic{Span: l.reached(), Message: "the code here is not valid C, or is beyond this reader"}
		}
	}()
	unit, err := target.preprocess(preprocessorInput(l.source, options, target))
	if err != nil {
		return nil, err
	}
	l.types.init(target)
	l.hasTrigraphs = unit.HasTrigraphs
	l.fill(withMembersApart(l.source, l.withoutSGI(withGNUAttributes(unit.Tokens))))
	shown = maps.Clone(l.enumBases)
	l.readsHeaders, l.hasGNUInline = options.HeaderFunctions, target.Defines("__GNUC_GNU_INLINE__")
	config := target.config
	config.IgnoreStaticAssert = l.isApproximate
	l.translationUnit(l.translate(config), unit)
	l.file.Standard = l.standard(options.Standard, unit)
	return shown, nil
}

func preprocessorInput(source *ir.Source, options Options, target *target) cpp.Input {
	// cc's own prelude has one #if that only its own preprocessor takes.
	builtins := strings.Replace(cc.Builtin, "sizeof(double) == sizeof(long double)", "0", 1)
	return cpp.Input{
		Source:      source,
		Trigraphs:   options.Trigraphs,
		Predefined:  target.Predefined + "\n#ifndef _OPENMP\n#define _OPENMP 201511\n#endif\n" + builtins,
		CommandLine: commandLine(options),
		SystemDirs:  target.SystemDirs,
		QuoteDirs:   target.QuoteDirs,
		IncludeDirs: slices.DeleteFunc(slices.Clone(options.IncludeDirs), func(dir string) bool {
			return slices.Contains(target.SystemDirs, filepath.Clean(dir))
		}),
	}
}

// commandLine spells the options as directives.
func commandLine(options Options) string {
	var text strings.Builder
	for _, m := range options.Macros {
		if value, _, _ := strings.Cut(m.Value, "\n"); m.Undefine {
			fmt.Fprintf(&text, "#undef %s\n", m.Name)
		} else {
			fmt.Fprintf(&text, "#define %s %s\n", m.Name, value)
		}
	}
	for _, path := range options.ForcedIncludes {
		fmt.Fprintf(&text, "#include \"%s\"\n", path)
	}
	return text.String()
}

// standard returns the dialect named by -std=, or else the oldest that the file keeps to.
func (l *lowerer) standard(flag string, unit *cpp.Unit) int {
	switch flag {
	case "c89", "c90", "gnu89", "gnu90", "iso9899:1990", "iso9899:199409":
		return 1989
	case "c99", "c9x", "gnu99", "gnu9x", "iso9899:1999", "iso9899:199x":
		return 1999
	case "":
		if unit.LineComments {
			return max(l.dialect, 1999)
		}
		return l.dialect
	}
	return 2011
}
