// Package libmp holds the C source of a stand-in for SGI's libmp, on top of OpenMP.
package libmp

import (
	_ "embed"

	"github.com/restructure/restructure/parse/ir"
)

// Routines defines the mp_* routines, for Fortran and for C.
//
//go:embed src/routines.c
var Routines []byte

// Startup reads MP_SET_NUMTHREADS and MP_SCHEDTYPE before the main program runs.
//
//go:embed src/startup.c
var Startup []byte

// Flags returns what [Routines] must be compiled with, for Fortran of some naming.
func Flags(naming ir.Naming) []string {
	if naming == ir.NoUnderscore {
		return []string{"-DNO_UNDERSCORE"}
	}
	return nil
}
