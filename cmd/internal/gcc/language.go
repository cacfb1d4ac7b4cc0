package gcc

import (
	"path/filepath"
	"slices"
	"strings"
)

// Kind is what a compiler takes an operand for.
type Kind uint8

const (
	// LinkerInput is an object, a library or anything with an unknown suffix.
	LinkerInput Kind = iota
	C
	FixedForm
	FreeForm
	// Header files are precompiled, and never linked.
	Header
	// OtherSource is C++, assembly or another language.
	OtherSource
)

var suffixes = map[Kind][]string{
	C:           {".c", ".i"},
	FixedForm:   strings.Fields(".f .for .ftn .fpp .F .FOR .FTN .FPP"),
	FreeForm:    strings.Fields(".f90 .f95 .f03 .f08 .F90 .F95 .F03 .F08"),
	Header:      strings.Fields(".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc"),
	OtherSource: strings.Fields(".cc .cp .cxx .cpp .CPP .c++ .C .ii .m .mi .mm .M .mii .s .S .sx .cu .ll .bc"),
}

// IsFortran reports whether k is either form of Fortran.
func (k Kind) IsFortran() bool { return k == FixedForm || k == FreeForm }

// IsRead reports whether there is a reader for k.
func (k Kind) IsRead() bool { return k == C || k.IsFortran() }

// KindOf tells what an operand is under these arguments.
func (args Args) KindOf(operand Arg) Kind {
	kind := LinkerInput
	for k, known := range suffixes {
		if slices.Contains(known, filepath.Ext(operand.Value)) {
			kind = k
		}
	}
	switch language := operand.Language; {
	case language == "":
	case language == "c" || language == "cpp-output":
		kind = C
	case strings.HasPrefix(language, "f77"):
		kind = FixedForm
	case strings.HasPrefix(language, "f95"):
		if kind != FixedForm {
			kind = FreeForm
		}
	case strings.HasSuffix(language, "-header"):
		kind = Header
	default:
		kind = OtherSource
	}
	for _, arg := range args {
		if kind.IsFortran() && arg.Flag == "-ffixed-form" {
			kind = FixedForm
		} else if kind.IsFortran() && arg.Flag == "-ffree-form" {
			kind = FreeForm
		}
	}
	return kind
}
