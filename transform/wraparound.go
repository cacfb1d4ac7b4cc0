package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// forwarding follows a run of statements, and gives the value of each scalar that
// they assign in terms of the values before them. A nil value is unknown.
type forwarding map[*ir.Var]ir.Expr

// maxForwarded bounds the size of a forwarded expression, in operations.
const maxForwarded = 40

func (n *nest) forward(list []ir.Stmt) forwarding {
	values := forwarding{}
	for _, s := range list {
		v, value := ir.ScalarAssignment(s)
		if v != nil && !ir.HasEffects(value) && n.facts.IsNamedOnly(v) {
			values[v] = values.apply(ir.NewConvert(value, v.Type))
			continue
		}
		ir.Vars([]ir.Stmt{s}, func(v *ir.Var) {
			if v != n.loop.Index && v.Storage != nil && v.Type.IsScalar() && !n.facts.IsUnwritten(ir.NewRef(v)) &&
				(ir.HasHiddenStores([]ir.Stmt{s}) || slices.Contains(ir.AssignedVars([]ir.Stmt{s}), v) || !n.facts.IsNamedOnly(v)) {
				values[v] = nil
			}
		})
	}
	return values
}

// apply returns e in terms of the values before the statements, or nil.
func (f forwarding) apply(e ir.Expr) ir.Expr {
	known, size := true, 0
	result, ok := ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		value, assigned := f[ir.VarOf(x)]
		known = known && (!assigned || value != nil)
		return value
	})
	if !ok || !known || !ir.IsWritable(result) || ir.Contains(result, func(ir.Expr) bool { size++; return size > maxForwarded }) {
		return nil
	}
	return result
}

// maxLag is the most iterations back that a wrapped-around value may come from.
const maxLag = 3

// wrapAround peels the first iterations of a loop in which a scalar keeps a value
// from an earlier iteration that can be computed again, such as the last index.
func (n *nest) wrapAround() *version {
	body := ir.Statements(n.loop)
	if len(n.facts.Obstacles) > 0 || !ir.IsStraight(body) || !n.hasFixedBounds() {
		return nil
	}
	if block, ok := ir.Only[*ir.Block](body); ok {
		if body = block.Body; !ir.IsStraight(body) {
			return nil
		}
	}
	ends := n.forward(body)
	var starts []ir.Stmt
	lag := int64(0)
	for _, d := range n.facts.Carried {
		if _, assigned := ends[d.Var]; assigned && !d.Aliased && !slices.Contains(ir.LocalsOf(n.loop.Body), d.Var) {
			if value, back := n.earlierValue(d.Var, ends, 1); value != nil && n.facts.IsUnwritten(value) {
				starts, lag = append(starts, build.Assign(d.Var, value)), max(lag, back)
			}
		}
	}
	if len(starts) == 0 {
		return nil
	}
	peeled := build.WithRange(n.loop, n.loop.Lo, build.Advanced(n.loop, n.loop.Lo, lag-1))
	rest := build.WithBody(n.loop, append(starts, n.loop.Body...))
	rest.Lo = build.Advanced(n.loop, n.loop.Lo, lag)
	v := newVersion("wraparound")
	v.trips = lag + 1
	if n.operations(starts) > n.totalOperations(n.loop.Body)*2/3 {
		v.poor = "computing the wrapped-around value again would cost what threads gain"
	}
	return n.inPieces(v, []*ir.Loop{peeled, rest}, []bool{true, false}, nil)
}

// earlierValue returns what v held at the end of the iteration that was the given
// number before the present one, and how far back its operands reach.
func (n *nest) earlierValue(v *ir.Var, ends forwarding, back int64) (value ir.Expr, reach int64) {
	if ends[v] == nil || back > maxLag {
		return nil, 0
	}
	reach, known := back, true
	value, ok := ir.RewriteExpr(ends[v], func(e ir.Expr) ir.Expr {
		used := ir.VarOf(e)
		if used == n.loop.Index {
			return build.Advanced(n.loop, e, -back)
		}
		if _, assigned := ends[used]; !assigned {
			return nil
		}
		earlier, further := n.earlierValue(used, ends, back+1)
		reach, known = max(reach, further), known && earlier != nil
		return earlier
	})
	if !ok || !known {
		return nil, 0
	}
	return value, reach
}
