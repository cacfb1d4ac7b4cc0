package transform

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// structure turns forward jumps into IF blocks, which the other passes can take
// apart (Erosa and Hendren, "Taming control flow", 1994).
func structure(n *pass.Nest) *pass.Rewrite {
	jumps := ir.CountJumps(n.Loop.Body)
	if len(jumps) == 0 || !n.OnlyObstacles(callFreeCauses...) {
		return nil
	}
	s := structurer{jumps: jumps}
	body := s.list(n.Loop.Body, []*ir.Label{n.Loop.Next})
	if !s.changed {
		return nil
	}
	loop := build.WithBody(n.Loop, ir.WithoutNoOps(body, ir.CountJumps(body)))
	return &pass.Rewrite{Version: version.New(""), Loop: loop}
}

type structurer struct {
	jumps   map[*ir.Label]int
	changed bool
}

// list structures statements after which control goes where the labels in ends are.
func (s *structurer) list(list []ir.Stmt, ends []*ir.Label) []ir.Stmt {
	list = ir.WithoutNoOps(list, s.jumps)
	for i := 0; i < len(list); i++ {
		test, ok := list[i].(*ir.If)
		if !ok || ir.JumpAtEnd(test) == nil {
			list[i] = build.WithBodies(list[i], func(body []ir.Stmt) []ir.Stmt { return s.inner(list[i], body) })
			continue
		}
		target := ir.JumpAtEnd(test)
		join := labelPosition(list, i, target, ends)
		if join < 0 || !ir.IsSealed(list[i+1:join], s.jumps) {
			continue
		}
		taken, skipped := test.Then[:len(test.Then)-1], list[i+1:join]
		s.jumps[target]--
		// When the skipped part ends by jumping over what follows, that is the other arm.
		if over, ok := lastOf[*ir.Goto](skipped); ok && s.jumps[target] == 0 && join < len(list) {
			if end := labelPosition(list, join, over.Target, ends); end >= 0 && ir.IsSealed(list[join:end], s.jumps) {
				s.jumps[over.Target]--
				taken, skipped, join, target = slices.Concat(taken, list[join+1:end]), skipped[:len(skipped)-1], end, over.Target
			}
		}
		inner := []*ir.Label{target}
		if join == len(list) {
			inner = append(inner, ends...)
		}
		list = slices.Replace(list, i, join, choose(test, s.list(taken, inner), s.list(skipped, inner)))
		s.changed = true
	}
	return ir.WithoutNoOps(list, s.jumps)
}

func (s *structurer) inner(parent ir.Stmt, body []ir.Stmt) []ir.Stmt {
	if loop, ok := parent.(*ir.Loop); ok {
		return s.list(body, []*ir.Label{loop.Next})
	}
	if ir.Is[*ir.Switch](parent) || ir.Is[*ir.Cycle](parent) {
		return body
	}
	return s.list(body, nil)
}

// labelPosition returns where a label stands in list after position from, or -1.
func labelPosition(list []ir.Stmt, from int, label *ir.Label, ends []*ir.Label) int {
	for i := from + 1; i < len(list); i++ {
		if place, ok := list[i].(*ir.Place); ok && place.Label == label {
			return i
		}
	}
	if slices.Contains(ends, label) {
		return len(list)
	}
	return -1
}

func lastOf[T ir.Stmt](list []ir.Stmt) (T, bool) { return ir.Only[T](list[max(len(list)-1, 0):]) }

// choose rebuilds an IF with other arms.
func choose(original *ir.If, then, otherwise []ir.Stmt) ir.Stmt {
	s := ir.Rebuild(original)
	s.Then, s.Else, s.Short, s.Chained = then, otherwise, false, false
	if len(then) == 0 {
		s.Cond, s.Then, s.Else = ir.NewNot(s.Cond), otherwise, nil
	}
	return s
}
