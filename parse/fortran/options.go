package fortran

import (
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// Macro is one -D or -U option.
type Macro struct {
	Name, Value string
	Undefine    bool
}

// Options are the flags of gfortran that change what a file means.
type Options struct {
	IncludeDirs []string
	// Preprocess turns on the preprocessor, which Macros and ForcedIncludes need.
	Preprocess     bool
	Macros         []Macro
	ForcedIncludes []string
	// Predefined holds the compiler's own #define lines. Without them, the usual ones stand in.
	Predefined string
	// Standard is the value of -std=, which decides what is an intrinsic.
	Standard string
	// LineLength is the last column of a statement: 0 for 72, -1 for none.
	LineLength int
	// FreeForm selects free source form. FreeLineLength is its last column: 0 for 132, -1 for none.
	FreeForm       bool
	FreeLineLength int
	// FindModule returns the file that defines a module, and the options to read it with, or nil if it is not in sight.
	FindModule func(name string) (*ir.Source, Options)

	DefaultReal8, DefaultDouble8, DefaultInteger8 bool
	DebugLines                                    ir.DebugLines
	Naming                                        ir.Naming
	// StaticLocals is -fno-automatic, and StackLocals -frecursive.
	StaticLocals, StackLocals bool
	// OpenMP makes code of the lines that start with "C$ ".
	OpenMP bool
	// KeepGoing turns a syntax error into a warning and an unreadable routine.
	KeepGoing bool
	SGI       sgi.Options
	DEC       DEC
	// ShortEnums is -fshort-enums, under which an ENUM is refused.
	ShortEnums bool
}
