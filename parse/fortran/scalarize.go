package fortran

import "github.com/restructure/restructure/parse/internal/scalarize"

// scalarize comes last, since it must know which variables share storage.
func (r *reader) scalarize() {
	for _, routine := range r.file.Routines {
		scalarize.Routine(routine)
	}
}
