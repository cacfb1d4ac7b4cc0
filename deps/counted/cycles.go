package counted

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file reads a loop made of IF and GOTO as a while loop.

// asWhile lists the usual shapes that a cycle has. following is the statement after it, if any.
func asWhile(cycle *ir.Cycle, following ir.Stmt) (shapes []whileForm) {
	jumps := ir.CountJumps(cycle.Body)
	body := ir.WithoutNoOps(cycle.Body[1:], jumps)
	if len(body) == 0 || jumps[cycle.Head] != 1 {
		return nil
	}
	last, rest := body[len(body)-1], body[:len(body)-1]
	if ir.Is[*ir.Goto](last) {
		return testedAtTop(cycle, following, rest)
	}
	test, ok := last.(*ir.If)
	if !ok || ir.JumpAtEnd(test) != cycle.Head {
		return nil
	}
	inner := test.Then[:len(test.Then)-1]
	if len(rest) == 0 || len(inner) == 0 {
		loop := whileAt(cycle)
		loop.Cond = test.Cond
		loop.Body = slices.Concat(rest, ir.WithoutNoOps(inner, jumps))
		loop.TestLast = len(rest) > 0
		shapes = append(shapes, loop)
	}
	if len(inner) > 0 || len(test.Else) > 0 || !ir.IsWritable(test.Cond) {
		return shapes
	}
	// A search counts at its top, and ends in IF (not found) GO TO.
	done := &ir.Label{}
	for _, search := range testedAtTop(cycle, following, append(slices.Clip(rest), exitUnless(test.Cond, done))) {
		if search.exit == nil {
			search.Done = done
			shapes = append(shapes, search)
		}
	}
	return shapes
}

func whileAt(cycle *ir.Cycle) whileForm {
	return whileForm{While: &ir.While{Node: ir.Node{Span: cycle.Span, Origin: ir.Rebuilt}}}
}

// testedAtTop reads statements, which the jump back follows, that start with an exit or with a step and an exit.
func testedAtTop(cycle *ir.Cycle, following ir.Stmt, body []ir.Stmt) []whileForm {
	loop := whileAt(cycle)
	if len(body) > 1 && ir.Is[*ir.Assign](body[0]) {
		loop.rotated = body[0]
		body = append(slices.Clone(body[1:]), body[0])
	}
	if len(body) == 0 {
		return nil
	}
	test, ok := body[0].(*ir.If)
	if !ok || len(test.Then) != 1 || len(test.Else) > 0 {
		return nil
	}
	target := ir.JumpAtEnd(test)
	if !ir.Is[*ir.Return](test.Then[0]) && !slices.Contains(ir.Escapes([]ir.Stmt{cycle}), target) {
		return nil
	}
	if place, ok := following.(*ir.LabelDef); !ok || place.Label != target {
		loop.exit = test.Then[0]
	}
	loop.Cond = ir.NewNot(test.Cond)
	loop.Body = body[1:]
	return []whileForm{loop}
}
