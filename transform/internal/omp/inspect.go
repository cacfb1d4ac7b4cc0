package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/rounding"
	"github.com/restructure/restructure/transform/internal/version"
)

// The cost, per element, of checking an index array.
var checkCosts = map[deps.Property]float64{deps.Distinct: 16, deps.Ascending: 2, deps.Holds: 2}

// inspect adds the run-time checks of index arrays that the loop needs.
func (t *team) inspect() bool {
	for _, check := range t.n.Facts.Checks {
		if check.Property == deps.Disjoint {
			t.inspectBlocks(check)
			continue
		}
		t.Inspectors = append(t.Inspectors, func(ok *ir.Var) []ir.Stmt { return inspector(t.n, check, ok) })
		t.Conditions = append(t.Conditions, describeCheck(t.n, check))
		t.Avoided = append(slices.Clip(t.Avoided), check.Frees)
		t.Verdict = min(t.Verdict, version.Conditional)
		t.NeedTrips(1)
		t.NeedsTwoThreads = true
		t.Did(version.Inspect)
		t.n.Charge(t.Version, checkCosts[check.Property], 0, "checking its index array")
	}
	if rows := t.n.Facts.Rows; rows != nil {
		InspectRows(t.n, t.Version, rows)
	}
	return len(t.Inspectors) == 0 || t.n.Enabled(version.Inspect)
}

func inspector(n *pass.Nest, check deps.Check, ok *ir.Var) []ir.Stmt {
	switch check.Property {
	case deps.Distinct:
		return checkDistinct(n, check, ok)
	case deps.Ascending:
		return checkAscending(check, ok)
	}
	each := build.Count(check.Index, check.Lo, check.Hi, failIf(ir.NewNot(check.Test), ok))
	return build.Scoped([]*ir.Var{check.Index}, []ir.Stmt{each})
}

func describeCheck(n *pass.Nest, check deps.Check) version.Phrase {
	switch check.Property {
	case deps.Distinct:
		return version.Phrasef("the elements of %s from %s to %s all differ", check.Element.Base, check.Lo, check.Hi)
	case deps.Ascending:
		const ascend = "the elements of %s from %s to %s never decrease"
		return version.Phrasef(ascend, check.Element.Base, check.Lo, check.Hi)
	}
	test, _ := ir.RewriteExpr(check.Test, build.Renaming(check.Index, n.Loop.Index))
	return version.Phrasef("%s for each %s from %s to %s", test, ir.NewRef(n.Loop.Index), check.Lo, check.Hi)
}

func elementAt(check deps.Check, sub ir.Expr) ir.Expr {
	e := check.Element
	return &ir.Index{Typed: ir.Typed{T: e.T}, Base: e.Base, Subs: append([]ir.Expr{sub}, e.Subs[1:]...)}
}

func checkAscending(check deps.Check, ok *ir.Var) []ir.Stmt {
	k := ir.NewTemporary("icheck", check.Hi.Type())
	descends := ir.NewBinary(ir.Lt, elementAt(check, ir.NewRef(k)), elementAt(check, ir.Offset(ir.NewRef(k), -1)))
	return build.Scoped([]*ir.Var{k}, []ir.Stmt{build.Count(k, ir.Offset(check.Lo, 1), check.Hi, failIf(descends, ok))})
}

// checkDistinct marks each value in a table, unless the values are too sparse for one.
func checkDistinct(n *pass.Nest, check deps.Check, ok *ir.Var) []ir.Stmt {
	const sparseness, smallTable = 16, 4096
	k := ir.NewTemporary("icheck", check.Hi.Type())
	lowest, highest := ir.NewTemporary("lowest", ir.Int64), ir.NewTemporary("highest", ir.Int64)
	spread := build.Minus(ir.NewRef(highest), ir.NewRef(lowest))
	length := ir.NewConvert(build.Minus(check.Hi, ir.NewConvert(check.Lo, k.Type)), ir.Int64)
	limit := ir.Offset(build.Times(ir.NewInt(sparseness, ir.Int64), length), smallTable)

	seen := build.OnHeap("seen", build.ArrayOf(&ir.Type{Kind: ir.Logical, Size: 1, Align: 1}, spread))
	mark := ir.NewIndex(seen, build.Minus(build.Promoted(elementAt(check, ir.NewRef(k)), ir.Int64), ir.NewRef(lowest)))
	marking := build.EachElement(seen, func(element func(*ir.Var) ir.Expr) []ir.Stmt {
		return []ir.Stmt{ir.NewAssign(element(seen), ir.NewBool(false))}
	})
	setMark := ir.NewAssign(mark, ir.NewBool(true))
	marking = append(marking, build.Count(k, check.Lo, check.Hi, failIf(mark, ok), setMark))

	return build.Scoped([]*ir.Var{k, lowest, highest}, slices.Concat(
		findExtremes(n, check, k, lowest, highest),
		[]ir.Stmt{build.Assign(ok, ir.NewBinary(ir.Lt, spread, limit))},
		build.When(ir.NewRef(ok), build.WithArrays(ok, []*ir.Var{seen}, marking)),
	))
}

// findExtremes returns code that finds the lowest and the highest of the checked elements, counting with k.
func findExtremes(n *pass.Nest, check deps.Check, k, lowest, highest *ir.Var) []ir.Stmt {
	value := func(sub ir.Expr) ir.Expr { return ir.NewConvert(elementAt(check, sub), ir.Int64) }
	var loop ir.Stmt = build.Count(k, check.Lo, check.Hi,
		build.Assign(lowest, build.Smaller(ir.NewRef(lowest), value(ir.NewRef(k)))),
		build.Assign(highest, build.Greater(ir.NewRef(highest), value(ir.NewRef(k)))))
	if rounding.CanName(n, "min") && rounding.CanName(n, "max") {
		loop = build.Directive("parallel for", loop, build.Reduction("min", lowest), build.Reduction("max", highest))
	}
	return []ir.Stmt{build.Assign(lowest, value(check.Lo)), build.Assign(highest, ir.NewRef(lowest)), loop}
}
