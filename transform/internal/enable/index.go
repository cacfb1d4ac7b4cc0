package enable

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// CountApart gives a loop a counter of its own where a callee reads the index from a host, a module or COMMON. The
// index is then a work variable like any other, which a clone can take as an argument.
//
//	DO J = 1, N              DO J_COUNT = 1, N
//	   CALL ROW      =>         J = J_COUNT
//	                            CALL ROW
func CountApart(n *pass.Nest) *pass.Rewrite {
	if len(n.Facts.Obstacles) == 0 || !n.OnlyObstacles(deps.SharedIndex) {
		return nil
	}
	r, index := &pass.Rewrite{Version: version.New("")}, n.Loop.Index
	counter := r.Temporary(index.Name+"_count", index.Type)
	r.Loop = build.WithBody(n.Loop, append([]ir.Stmt{build.Assign(index, ir.NewRef(counter))}, n.Loop.Body...))
	r.Loop.Index = counter
	if n.Site.LiveAfter(index) {
		r.After = []ir.Stmt{build.Assign(index, ir.NewRef(counter))}
	}
	return r
}
