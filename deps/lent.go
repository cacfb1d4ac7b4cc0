package deps

import (
	"github.com/restructure/restructure/deps/internal/pointsto"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds that a local variable of C is dead although its address is taken. If callees only borrow
// that address, the variable is read nowhere but in statements that name it.
//
//	int near[27];
//	for (i = 0; i < n; i++)
//	    if (count[i]) { neighbours(i, near); ... }        =>        near needs no last value

// isLentAndDead reports whether that is so after a loop of the routine's own body.
func (s *Scope) isLentAndDead(loop ir.Stmt, o *object) bool {
	r, v := s.r, o.Vars[0]
	if o.Class() != ir.Automatic || r.FileOf(r.code).Language != ir.C || !r.isOfInput(v) || r.code.PresumesNoWrap {
		return false
	}
	if s.arrayLiveness == nil {
		s.arrayLiveness = map[*object]*liveness{}
	}
	if s.arrayLiveness[o] == nil {
		s.arrayLiveness[o] = s.livenessIfLent(o)
	}
	if s.arrayLiveness[o].after(loop, o) || !r.pointsTo.AlwaysHolds(r.code, pointsto.OnlyLent(v)) {
		return false
	}
	r.RelyOnReach([]*ir.Routine{r.code})
	return true
}

// livenessIfLent follows one object as if nothing but its name could reach it.
func (s *Scope) livenessIfLent(o *object) *liveness {
	l := s.newLiveness(o)
	l.bits[o] = 0
	l.all.SetBit(l.all, 0, 1)
	l.solve()
	return l
}
