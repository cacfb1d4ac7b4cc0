package pass

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file keeps a guard from touching an argument that is absent, or an object that has no storage.
//
//	SIZE(W) .GE. N         =>         OK = ALLOCATED(W)
//	                                  IF (OK) OK = SIZE(W) .GE. N

// withPrerequisites puts before some tests what they need, unless the loop's own bounds need it too.
func (n *Nest) withPrerequisites(tests []ir.Expr) []ir.Expr {
	if !slices.ContainsFunc(tests, isDelicate) {
		return tests
	}
	// The bounds of a new loop, such as a fused one, may be some that the original never evaluates.
	var known []ir.Expr
	if ir.HoldsStmt(n.Routine.Body, n.Loop) {
		known = slices.Concat(deps.Prerequisites(n.Loop.Lo), deps.Prerequisites(n.Loop.Hi))
	}
	// An array statement may allocate the very array that its loops are bounded by.
	asked := ir.Conjuncts(ir.Join(ir.AndThen, tests...))
	known = slices.DeleteFunc(known, func(fact ir.Expr) bool {
		return slices.ContainsFunc(asked, func(test ir.Expr) bool { return ir.Same(fact, test) })
	})
	var early, late []ir.Expr
	add := func(list *[]ir.Expr, test ir.Expr) {
		if !slices.ContainsFunc(known, func(other ir.Expr) bool { return ir.Same(other, test) }) {
			known, *list = append(known, test), append(*list, test)
		}
	}
	for _, whole := range tests {
		for _, test := range ir.Conjuncts(whole) {
			for _, needed := range deps.Prerequisites(test) {
				if ir.MayTrap(needed) {
					add(&late, needed)
				} else {
					add(&early, needed)
				}
			}
			if isAboutShape(test) {
				add(&early, test)
			} else {
				add(&late, test)
			}
		}
	}
	return append(sortedByNeeds(early), late...)
}

func isDelicate(test ir.Expr) bool { return len(deps.Prerequisites(test)) > 0 || takesElement(test) }

// takesElement reports whether a test has the address of an element, which must exist.
func takesElement(test ir.Expr) bool {
	return ir.Contains(test, func(e ir.Expr) bool {
		address, ok := e.(*ir.AddressOf)
		return ok && address.T.Kind == ir.Integer && ir.Is[*ir.Index](address.X)
	})
}

// isAboutShape reports whether a test only asks whether an object is there, is empty, or has gaps.
func isAboutShape(test ir.Expr) bool {
	if comparison, ok := test.(*ir.Binary); ok && comparison.Op == ir.Gt && ir.IsConstant(comparison.Y) {
		test = comparison.X
	}
	inquiry, ok := test.(*ir.Intrinsic)
	return ok && slices.Contains(shapeInquiries, inquiry.Name) && !ir.MayTrap(test)
}

var shapeInquiries = []string{"present", "allocated", "associated", "size", "is_contiguous"}

// sortedByNeeds orders tests so that they take few stages. A test needs more than each of those that it needs.
func sortedByNeeds(tests []ir.Expr) []ir.Expr {
	needs := func(test ir.Expr) int { return len(deps.Prerequisites(test)) }
	slices.SortStableFunc(tests, func(a, b ir.Expr) int { return needs(a) - needs(b) })
	return tests
}

// rests reports whether a test may be made only once a part of a stage has been found to hold.
func rests(test, stage ir.Expr) bool {
	return slices.ContainsFunc(deps.Prerequisites(test), func(needed ir.Expr) bool {
		return ir.Contains(stage, func(e ir.Expr) bool { return ir.Same(e, needed) })
	})
}
