// Package sgi holds what the readers of both languages share about the
// directives of SGI's compilers: their options, the scopes of hints, and the
// rules for turning a parallel directive into OpenMP.
package sgi

import "strings"

// Options are SGI's flags that change what directives mean. The zero value obeys them all.
type Options struct {
	// Schedule and Chunk are -mp_schedtype= and -chunk=, for loops that name none.
	Schedule string
	Chunk    int
	// LocalData names the COMMON blocks of -Xlocaldata, with or without the
	// linker's final underscore. Each thread has its own copy of them.
	LocalData []string
	// Ignored holds the letters of the families to take for comments: a for
	// assertions, c for CDIR$, k for the other C*$*, p for parallel ones, v for CVD$.
	Ignored string
	// CrayIvdep is -OPT:cray_ivdep: IVDEP does not permit threads.
	CrayIvdep bool
	// Restrict is -OPT:alias=restrict: no two pointers overlap.
	Restrict bool
	// BoundsViolations is -WK,-assume=b: subscripts may leave their bounds.
	BoundsViolations bool
	// FixedRoundoff keeps a directive from raising the roundoff level.
	FixedRoundoff bool
}

// The families of directives.
const (
	Assertions = 'a'
	Cray       = 'c'
	KAP        = 'k'
	Parallel   = 'p'
	VAST       = 'v'
)

// Obeys reports whether a family of directives is read.
func (o Options) Obeys(family rune) bool {
	return !strings.ContainsRune(strings.ToLower(o.Ignored), family)
}
