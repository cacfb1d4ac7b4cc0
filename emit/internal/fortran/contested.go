package fortran

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the intrinsics that new code may call only under the macros that the routine was read with.
//
//	#ifdef SPARSE
//	      INTEGER INDEX(N)
//	#endif

// isContested reports whether only an unread arm of an #if has a name, and so may use it for something else.
func (u *unit) isContested(name string) bool {
	return !u.routine.Names[name] && u.conditions.Mentions(name)
}

// contestedIntrinsics lists those of that kind that an edit brings into the routine.
func (u *unit) contestedIntrinsics(edit ir.Edit) []string {
	if !slices.ContainsFunc(writtenIntrinsics, u.isContested) && !u.isContested("INDEX") {
		return nil
	}
	trial := u.newUnit(u.routine)
	trial.isShielded = true
	trial.newPrinter(edit, "", false).list(edit.New)
	splice.WalkNew(edit.New, func(s ir.Stmt) {
		if directive, ok := s.(*ir.OpenMP); ok {
			for _, clause := range directive.Clauses {
				operator := cmp.Or(reductionOperators[clause.Modifier], clause.Modifier)
				trial.called = append(trial.called, strings.ToUpper(operator))
			}
		}
	})
	return slices.DeleteFunc(trial.called, func(name string) bool { return !u.isContested(name) })
}
