package enable

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// FixTrips applies [normalize.FixTrips] to a parallel nest that keeps its order.
func FixTrips(n *pass.Nest) *pass.Rewrite {
	if len(n.Path) > 1 || len(n.Facts.Obstacles)+len(n.Facts.Carried) > 0 || !ir.ContainsStmt(n.Loop.Body, ir.IsLoop) {
		return nil
	}
	form := normalize.New(normalize.Place{File: n.File, Routine: n.Routine, Program: n.Program, Site: n.Site}, n.Facts)
	if !normalize.FixTrips(form) {
		return nil
	}
	v := version.New(version.Unswitch)
	for _, test := range form.Tests {
		v.Presume(test)
	}
	return &pass.Rewrite{Version: v, Loop: form.Loop}
}
