package transform

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// This file advises the edits that remove a dependence. Each hint states the condition under which its edit keeps the
// answers.

// editFor returns the hint for a dependence, or "" if no simple edit would free the loop of its variable. isReal says
// that a run has shown the dependence.
func editFor(n *pass.Nest, d *deps.Dependence, isReal bool) string {
	name := "the storage"
	if d.Var != nil {
		name = d.Var.Name
	}
	switch usage := d.Usage(); {
	case d.IsOnScalar():
		return editForScalar(d, name, isReal || usage.AlwaysRead)
	case d.Aliased && d.Var != nil && ir.LeadingVar(d.Source.Expr) == ir.LeadingVar(d.Sink.Expr):
		return "if the parts of " + name + " lie apart, keep them in one array, and compute the place of each"
	case d.Aliased:
		return "if " + name + " need not share its storage, give it an array of its own"
	case usage.OnlyUpdated && usage.StoresMeet:
		return "if each iteration only contributes to " + name + ", as to a sum or a maximum, " +
			"give each its own elements, and combine those after the loop"
	case isSeed(d) && staysPut(n, d):
		return "if " + name + " is the state of a random generator, draw the numbers into an array before the loop"
	case d.Source.Write && d.Sink.Write:
		return "give each iteration its own elements of " + name + ", and combine those after the loop"
	case usage.StoresMeet:
		return "" // a copy for the reads would leave the stores in each other's way
	case !d.Source.Write:
		return "read the old values of " + name + " from a copy that is made before the loop"
	case isReal || usage.Proved != nil:
		return "this is a recurrence, which must stay in order; only if the old values of " + name +
			" would do, read them from a copy"
	}
	return "if no iteration needs what another has stored in " + name + ", read the old values from a copy"
}

// editForScalar takes isNeeded to say that an iteration surely reads what an earlier one has left.
func editForScalar(d *deps.Dependence, name string, isNeeded bool) string {
	v, value := ir.ScalarAssignment(d.Source.Stmt)
	isUpdate := v != nil && v == d.Var && ir.Mentions(value, v)
	switch {
	case isSeed(d):
		return "if " + name + " is the state of a random generator, or a counter, store what it yields in an array " +
			"before the loop; if it never changes once set, set it before the loop"
	case d.Source.Call != nil && d.Usage().OnlyUpdated:
		return "if the calls only add to " + name + ", have them return their terms, and add those in the loop"
	case d.Source.Call != nil && isNeeded:
		return ""
	case d.Source.Call != nil:
		return "if no call needs the value that an earlier one left in " + name + ", make it a variable that each " +
			"call sets before it reads it; if it never changes once set, set it before the loop"
	case !isUpdate && !isNeeded:
		return "if no iteration needs the value that an earlier one left in " + name +
			", set it at the top of the loop's body"
	}
	return "if the values of " + name + " can be found without the rest of the body, store them in an array " +
		"in a loop beforehand, and set " + name + " from that at the top of the body"
}

// isSeed reports whether a dependence is on an integer that one call both reads and updates.
func isSeed(d *deps.Dependence) bool {
	isOfOneCall := d.Source.Call != nil && d.Source.Call == d.Sink.Call && d.Source.Write && !d.Sink.Write
	return isOfOneCall && d.Var != nil && d.Var.Type.Element().Kind == ir.Integer
}

// staysPut reports whether the references name the same elements in every iteration, as far as their subscripts or
// their text tell, and no other reference to the array goes by the index.
func staysPut(n *pass.Nest, d *deps.Dependence) bool {
	varies := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		switch {
		case v == nil:
			return ir.Is[*ir.Call](e)
		case v == d.Var:
			return v.Type.Kind == ir.Pointer && !n.Facts.IsInvariant(e)
		case v == n.Loop.Index || v.Type.Kind == ir.Array:
			return true
		}
		return !ir.IsIndexIn(n.Loop.Body, v) && !n.Facts.IsInvariant(e)
	}
	isByIndex := func(e ir.Expr) bool {
		return ir.Is[*ir.Index](e) && ir.LeadingVar(e) == d.Var && ir.Mentions(e, n.Loop.Index)
	}
	if ir.ContainsExpr(n.Loop.Body, isByIndex) {
		return false
	}
	moves := func(e ir.Expr) bool { return e == nil || ir.Contains(e, varies) }
	return !d.MovesWithIndex() || !moves(d.Source.Expr) && !moves(d.Sink.Expr)
}
