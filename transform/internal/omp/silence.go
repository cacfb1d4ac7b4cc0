package omp

import (
	"cmp"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// SilenceCallees gives a loop its version behind a test that its callees will not print, time themselves or stop.
//
//	DO J = 1, M                          IF (.NOT. TIMING) THEN
//	   CALL STEP(N, A(1,J))      =>         PARALLEL DO J = 1, M
//	                                           CALL STEP(N, A(1,J))
func SilenceCallees(n *pass.Nest) *version.Version {
	if len(n.Facts.Obstacles) == 0 || !n.IsAnalysed() {
		return nil
	}
	site, tests := n.Facts.Silenced()
	if site == nil {
		return nil
	}
	quiet := n.DerivedAt(site, n.Loop)
	inner := n.Driver.Solve(quiet)
	if inner == nil {
		explainRest(n, quiet, "even while the routines that it calls neither print nor stop")
		return nil
	}
	v := version.New(version.Unswitch)
	for _, test := range tests {
		v.Require(test)
		if ir.MayFault(test) {
			v.NeedTrips(1)
		}
	}
	v.Facts = cmp.Or(inner.Facts, quiet.Facts)
	v.Borrows = inner.Borrows
	v.Scratch = inner.Private
	if inner.Resume != nil || len(inner.Prelude) > 0 {
		v.Body = quiet.Embed(v, inner, nil)
		return v
	}
	v.Inherit(inner)
	v.JoinGuard(inner)
	v.Body = inner.Body
	return v
}
