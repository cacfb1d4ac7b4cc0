// Package c reads C into the tree of package ir.
//
// A file takes three steps. Package cpp expands it into tokens that know where
// they came from. modernc.org/cc parses and checks those tokens, lays out the
// structs and evaluates the constants. The lowering then builds the tree, and
// finds each node's text from its first and last token.
package c

import (
	"fmt"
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
}

// Read parses source and the files that it includes. An error is an [*ir.Diagnostic].
func Read(source *ir.Source, options Options) (file *ir.File, err error) {
	l := newLowerer(source, options.SGI)
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *ir.Diagnostic:
			file, err = nil, failure
		default: // cc panics on some damaged files, and lets others through half built
			file, err = nil, &ir.Diagnostic{Span: l.reached(), Message: "the code here is not valid C, or is beyond this reader"}
		}
	}()
	host, err := hostCompiler(options)
	if err != nil {
		return nil, &ir.Diagnostic{Span: ir.Span{Source: source}, Message: err.Error()}
	}
	unit, err := cpp.Run(preprocessorInput(source, options, host))
	if err != nil {
		return nil, err
	}
	l.stream.fill(l.withoutSGI(unit.Tokens))
	l.types.init(host.ABI)
	l.readsHeaders, l.hasGNUInline = options.HeaderFunctions, strings.Contains(host.Predefined, "#define __GNUC_GNU_INLINE__ ")
	l.translationUnit(l.translate(*host), unit)
	l.file.Standard = l.standard(options.Standard, unit)
	return l.file, nil
}

func preprocessorInput(source *ir.Source, options Options, host *cc.Config) cpp.Input {
	// cc's own prelude has one #if that only its own preprocessor takes.
	builtins := strings.Replace(cc.Builtin, "sizeof(double) == sizeof(long double)", "0", 1)
	return cpp.Input{
		Source:      source,
		Predefined:  host.Predefined + "\n#ifndef _OPENMP\n#define _OPENMP 201511\n#endif\n" + builtins,
		CommandLine: commandLine(options),
		SystemDirs:  host.SysIncludePaths,
		QuoteDirs:   host.HostIncludePaths,
		IncludeDirs: slices.DeleteFunc(slices.Clone(options.IncludeDirs), func(dir string) bool {
			return slices.Contains(host.SysIncludePaths, filepath.Clean(dir))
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
