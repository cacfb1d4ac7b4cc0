package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
)

// Evidence is what a reviewer needs to know about a loop, beside the decision.
type Evidence struct {
	// Excluded is set if the [Selection] kept the loop from being considered.
	Excluded bool
	// Trips estimates the iterations of one run of the loop; 0 if nothing is known.
	Trips float64
	// LeastWork is the operations of one run of the loop from which its guard is meant to pass; 0 if it has none.
	LeastWork float64
	// Assertions are lines to put above a serial loop. If they are true, nothing else keeps it serial.
	Assertions []string
	// Graph illustrates the verdict, if [Options.Graphs] asks for it.
	Graph []Edge
}

// Reference is one end of a dependence.
type Reference struct {
	Text  Phrase
	Stmt  ir.Stmt
	Write bool
}

// Edge says that To, or a later instance of it, must wait for From.
type Edge struct {
	From, To Reference
	// Variable is the name of the storage, if it has one.
	Variable string
	Role     Role
	// Distance counts the iterations that the edge spans; 0 if none, or if that varies.
	Distance int64
}

// Role is what an [Edge] means for running a loop's iterations at once.
type Role uint8

const (
	// Within edges stay inside one iteration.
	Within Role = iota
	// Reduced edges go from one iteration to the next through a reduction.
	Reduced
	// Tested edges are ruled out by a run-time test.
	Tested
	// Rewritten edges are carried by the loop as written, but not by its new version.
	Rewritten
	// Blocking edges keep the loop serial.
	Blocking
)

// typicalTrips stands for a count that only a run would tell.
const typicalTrips = 100

func estimatedTrips(n *pass.Nest) float64 {
	level := n.Levels()[0]
	switch {
	case level.Known >= 0:
		return max(float64(level.Known), 1)
	case level.Limit > 0:
		return min(float64(level.Limit), typicalTrips)
	}
	return typicalTrips
}

// edges returns the dependence graph of a loop that got a verdict.
func edges(n *pass.Nest, verdict Verdict) (edges []Edge) {
	carried := Blocking
	if verdict >= Conditional {
		carried = Rewritten
	}
	for _, o := range n.Facts.Obstacles {
		if o.Stmt != nil && o.Stmt != ir.Stmt(n.Loop) {
			end := Reference{Stmt: o.Stmt, Write: true}
			edges = append(edges, Edge{From: end, To: end, Variable: obstacleTexts[o.Cause].label, Role: carried})
		}
	}
	for _, d := range n.Facts.Avoided {
		edges = append(edges, edgeOf(d, Tested))
	}
	for _, d := range n.Facts.Carried {
		edges = append(edges, edgeOf(d, carried))
	}
	for _, d := range n.Facts.Ties() {
		if !ir.IsIndexIn(n.Loop.Body, d.Var) {
			edges = append(edges, edgeOf(d, Within))
		}
	}
	for _, r := range n.Facts.Reductions {
		role := Reduced
		if verdict < Conditional && r.Roundoff > n.Roundoff {
			role = Blocking
		}
		ir.Walk(n.Loop.Body, func(s ir.Stmt) bool {
			if update, ok := s.(*ir.Assign); ok && ir.Mentions(update.Target, r.Var) {
				from, to := Reference{Stmt: s, Write: true}, Reference{Stmt: s}
				edges = append(edges, Edge{From: from, To: to, Variable: r.Var.Name, Role: role})
			}
			return true
		})
	}
	return slices.DeleteFunc(edges, func(e Edge) bool { return e.From.Stmt == nil || e.To.Stmt == nil })
}

func edgeOf(d *deps.Dependence, role Role) Edge {
	edge := Edge{From: referenceTo(d.Source), To: referenceTo(d.Sink), Role: role}
	if d.Var != nil {
		edge.Variable = d.Var.Name
	}
	if role != Within {
		edge.Distance = constantDistance(d)
	}
	return edge
}

func referenceTo(r deps.Reference) Reference { return Reference{describe(r), r.Stmt, r.Write} }

// constantDistance returns 0 if the distance varies.
func constantDistance(d *deps.Dependence) int64 {
	if d.Aliased {
		return 0
	}
	if least, greatest := d.Distance(); least == greatest {
		return least
	}
	return 0
}
