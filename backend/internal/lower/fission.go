package lower

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file cuts an inner loop that needs too many registers into several that can be
// pipelined. Statements keep their order, and no value passes from one part to the next.

// A loop is cut if it would hold more than tooMany registers of one file throughout; its parts then aim for comfortable.
const tooMany, comfortable = 23, 16

// runLoop runs the body of a DO or a for with each value of a progression.
func (f *function) runLoop(p progression, s ir.Stmt) {
	if parts := f.partsOf(s, p.index); parts != nil {
		f.runParts(p, s, parts)
		return
	}
	f.iterate(p, func(top *ssa.Block) { f.iteration(s, top) })
}

// runInParts lowers a for that is to be cut, and reports whether s is one.
func (f *function) runInParts(s *ir.While) bool {
	advance, isAdvance := cmp.Or(s.Post...).(*ir.Assign)
	if !isAdvance || len(s.Locals) > 1 {
		return false
	}
	parts := f.partsOf(s, ir.VarOf(advance.Target))
	if parts == nil {
		return false
	}
	p, isCanonical := f.canonicalFor(s)
	if isCanonical {
		for _, v := range s.Locals {
			f.declare(v)
		}
		f.runParts(p, s, parts)
	}
	return isCanonical
}

func (f *function) runParts(p progression, s ir.Stmt, parts [][]ir.Stmt) {
	lanes := f.lanes
	for _, part := range parts {
		f.lanes = lanes
		f.iterate(p, func(top *ssa.Block) {
			f.inLoop(s, top, func() { f.statements(part) })
			f.locate(s.At())
		})
	}
}

// partsOf returns nil for a loop that is to stay whole.
func (f *function) partsOf(s ir.Stmt, index *ir.Var) (parts [][]ir.Stmt) {
	var body []ir.Stmt
	switch s := s.(type) {
	case *ir.Loop:
		body = s.Body
	case *ir.While:
		body = s.Body
	}
	if f.isCold(s.At().Span) {
		return nil
	}
	if !f.CutLoops || index == nil || index.Type.Kind != ir.Integer || len(body) < 2 || !onlyAssigns(body) ||
		registersHeld(body, index) <= tooMany {
		return nil
	}
	site, loop := f.countedSite(s)
	if site == nil || loop.Index != index || len(loop.Body) != len(body) {
		return nil
	}
	if facts := site.Analyze(); len(facts.Obstacles)+len(facts.Inductions) > 0 {
		return nil
	}
	graph := site.Survey().Graph()
	if graph == nil {
		return nil
	}
	start, cut := 0, 0
	for end := 1; end <= len(body); end++ {
		if cut > start && registersHeld(body[start:end], loop.Index) > comfortable {
			parts, start = append(parts, body[start:cut]), cut
		}
		if mayCut(graph, end) && registersHeld(body[end:], loop.Index) > 0 {
			cut = end
		}
	}
	if parts == nil {
		return nil
	}
	return append(parts, body[start:])
}

// mayCut reports whether the statements before a position may finish all their iterations before the others start.
func mayCut(graph *deps.Graph, at int) bool {
	return !slices.ContainsFunc(graph.Before[at:], func(before []bool) bool { return slices.Contains(before[:at], true) }) &&
		!slices.ContainsFunc(graph.Flows, func(flow deps.Flow) bool { return flow.From < at && at <= flow.To })
}

func onlyAssigns(body []ir.Stmt) bool {
	plain := true
	ir.Walk(body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign, *ir.If, *ir.Continue, *ir.LabelDef:
		case *ir.Declare:
			plain = plain && !slices.ContainsFunc(s.Vars, func(v *ir.Var) bool { return !isLoneScalar(v) })
		default:
			plain = false
		}
		ir.Exprs(s, func(e ir.Expr) { plain = plain && !ir.HasEffects(e) })
		return plain
	})
	return plain
}

// registersHeld estimates the fuller file: a register for each real value that outlives an iteration, or one for each column that is walked.
func registersHeld(body []ir.Stmt, index *ir.Var) int {
	var reals []ir.Expr
	var columns []*ir.Index
	assigned := map[*ir.Var]bool{}
	ir.Walk(body, func(s ir.Stmt) bool {
		if a, ok := s.(*ir.Assign); ok && ir.VarOf(a.Target) != nil && !ir.Mentions(a.Value, ir.VarOf(a.Target)) {
			assigned[ir.VarOf(a.Target)] = true
		} else if d, ok := s.(*ir.Declare); ok {
			for _, v := range d.Vars {
				assigned[v] = true
			}
		}
		return true
	})
	ir.WalkExprs(body, func(e ir.Expr) bool {
		element, isElement := e.(*ir.Index)
		if isElement && e.Type().Kind != ir.Array && ir.Mentions(e, index) {
			if !slices.ContainsFunc(columns, func(other *ir.Index) bool {
				return ir.Same(other.Base, element.Base) && slices.EqualFunc(other.Subs[1:], element.Subs[1:], ir.Same)
			}) {
				columns = append(columns, element)
			}
		} else if v := ir.VarOf(e); (isElement || v != nil && !assigned[v]) && e.Type().IsFloat() &&
			!slices.ContainsFunc(reals, func(other ir.Expr) bool { return ir.Same(other, e) }) {
			if reals = append(reals, e); e.Type().Kind == ir.Complex {
				reals = append(reals, e)
			}
		}
		return true
	})
	return max(len(reals), len(columns))
}
