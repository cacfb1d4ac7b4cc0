package scalarize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// concurrent spells DO CONCURRENT as the plain loops that a compiler makes of it.
func (x *expander) concurrent(s *ir.Opaque) {
	m, body := s.Masked, s.Bodies[0]
	var next *ir.Label
	if last := len(body) - 1; last >= 0 && ir.Is[*ir.LabelDef](body[last]) && body[last].At().Origin == ir.Expanded {
		next, body = body[last].(*ir.LabelDef).Label, body[:last]
	}
	if m.Mask != nil && len(body) > 0 {
		body = build.When(m.Mask, body)
	}
	assigned, renamed := ir.AssignedVars(body), map[*ir.Var]ir.Expr{}
	bound := func(e ir.Expr, index *ir.Var) ir.Expr {
		if e == nil {
			return nil
		}
		require(!slices.ContainsFunc(m.Ranges, func(r ir.Range) bool { return ir.Mentions(e, r.Index) }))
		if len(m.Ranges) > 1 && (ir.HasEffects(e) || ir.MayTrap(e) && !ir.IsInquiry(e) || ir.MentionsAny(e, assigned)) {
			e = x.saved(e)
		}
		return ir.NewConvert(e, index.Type)
	}
	for _, r := range byStride(m.Ranges, body) {
		require(r.Index.Type.Kind == ir.Integer)
		loop := &ir.Loop{Node: ir.Node{Span: s.Span, Origin: ir.Rebuilt}, Index: r.Index, Body: body, Next: next}
		loop.Lo, loop.Hi, loop.Step = bound(r.Lo, r.Index), bound(r.Hi, r.Index), bound(r.Step, r.Index)
		if !x.mayCountWith(r.Index) {
			loop.Index = x.temporary(r.Index.Name, r.Index.Type)
			renamed[r.Index] = ir.NewRef(loop.Index)
		}
		body, next = []ir.Stmt{loop}, nil
	}
	if len(renamed) > 0 {
		var ok bool
		body, ok = ir.Rewrite(body, func(e ir.Expr) ir.Expr { return renamed[ir.VarOf(e)] })
		require(ok)
	}
	x.add(body...)
}
