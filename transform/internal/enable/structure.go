package enable

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/normalize"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// Structure turns forward jumps into IF blocks, which the other passes can take apart. It writes no statement twice.
func Structure(n *pass.Nest) *pass.Rewrite {
	if !n.OnlyObstacles(callFreeCauses...) {
		return nil
	}
	body, changed := normalize.Structured(n.Loop, 1)
	if !changed {
		return nil
	}
	return &pass.Rewrite{Version: version.New(""), Loop: build.WithBody(n.Loop, body)}
}

// Flattened returns the loop with IF blocks for all its jumps, or nil. The locals of its body become v's.
func Flattened(n *pass.Nest, v *version.Version) *ir.Loop {
	loop := n.Loop
	if body, changed := normalize.Structured(loop, 1); changed {
		loop = build.WithBody(loop, body)
	}
	body, ok := flatBody(loop, v)
	if !ok || len(ir.CountJumps(body)) > 0 {
		return nil
	}
	return build.WithBody(loop, body)
}
