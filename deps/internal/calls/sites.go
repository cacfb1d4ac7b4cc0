package calls

import (
	"bytes"
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Call is a call, and the routine that makes it.
type Call struct {
	Caller *ir.Routine
	Expr   *ir.Call
}

// callSites holds the calls in sight of each routine.
type callSites struct {
	of map[*ir.Routine][]Call
	// twice holds the routines that some call gives the same pointer twice, and
	// miscalled those that one gives too few or too many arguments.
	twice, miscalled map[*ir.Routine]bool
}

func (g *Graph) findCallSites() {
	g.sites = callSites{of: map[*ir.Routine][]Call{}, twice: map[*ir.Routine]bool{}, miscalled: map[*ir.Routine]bool{}}
	for caller := range g.routines {
		for _, call := range g.outlines[caller].Calls {
			for _, callee := range g.definitions(syntax.CalleeName(call), nil) {
				g.sites.add(Call{caller, call}, callee)
			}
		}
	}
}

func (s callSites) add(call Call, callee *ir.Routine) {
	if len(callee.Params) != len(call.Expr.Args) {
		s.miscalled[callee] = true
		return
	}
	s.of[callee] = append(s.of[callee], call)
	if repeatsPointer(call.Expr.Args) {
		s.twice[callee] = true
	}
}

func repeatsPointer(args []ir.Expr) bool {
	for i, arg := range args {
		isSame := func(other ir.Expr) bool { return bytes.Equal(other.At().Span.Text(), arg.At().Span.Text()) }
		if arg.Type().Kind == ir.Pointer && slices.ContainsFunc(args[:i], isSame) {
			return true
		}
	}
	return false
}

// CallsInSight returns the calls of a routine that the files hold. There may be others; see [View.Callers].
func (g *Graph) CallsInSight(r *ir.Routine) []Call { return g.sites.of[r] }

// GetsPointerTwice reports whether some call spells two of a routine's pointer arguments alike.
func (g *Graph) GetsPointerTwice(r *ir.Routine) bool { return g.sites.twice[r] }

// untilStable applies a step to every call in the program, again and again, until none reports news. It goes
// forwards and backwards in turn, so that news travels a whole chain of calls in one sweep, in either order.
func (g *Graph) untilStable(step func(caller *ir.Routine, call *ir.Call) (isNews bool)) {
	callers := slices.Collect(g.routines)
	for changed := true; changed; slices.Reverse(callers) {
		changed = false
		for _, caller := range callers {
			for _, call := range g.outlines[caller].Calls {
				if step(caller, call) {
					changed = true
				}
			}
		}
	}
}
