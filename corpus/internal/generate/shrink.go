package generate

import (
	"slices"
)

// Simpler returns the valid nests that lack one part of this one, numbered from 1.
// Those that keep just one call come first, and then the shortest.
func (n *Nest) Simpler() []*Nest {
	var sets []arguments
	for _, c := range n.Calls {
		sets = append(sets, c.arguments)
	}
	var found []*Nest
	try := func(body []*stmt, sets []arguments) {
		simpler := &Nest{Number: len(found) + 1, Idioms: n.Idioms, language: n.language, options: n.options, ids: n.ids}
		if simpler.complete(body, sets); len(simpler.Calls) > 0 {
			found = append(found, simpler)
		}
	}
	if len(sets) > 1 {
		for _, set := range slices.Backward(sets) {
			try(n.main.body, []arguments{set})
		}
	}
	oneCall := len(found)
	for _, body := range simplerLists(n.main.body) {
		try(body, sets)
	}
	for _, helper := range n.helpers {
		for _, body := range simplerLists(helper.body) {
			try(withHelperBody(n, helper, body), sets)
		}
	}
	length := map[*Nest]int{}
	for _, simpler := range found {
		length[simpler] = len(Source(simpler))
	}
	slices.SortStableFunc(found[oneCall:], func(a, b *Nest) int { return length[a] - length[b] })
	return found
}

// withHelperBody returns the nest's body, with its calls going to helpers of which one has another body.
func withHelperBody(n *Nest, changed *routine, body []*stmt) []*stmt {
	s := substitution{routines: map[*routine]*routine{}}
	for _, helper := range n.helpers {
		clone := *helper
		if helper == changed {
			clone.body = body
		}
		clone.body = s.statements(clone.body)
		s.routines[helper] = &clone
	}
	return s.statements(n.main.body)
}

func replaced[T any](list []T, at int, with ...T) []T {
	return slices.Concat(list[:at], with, list[at+1:])
}

func simplerLists(list []*stmt) (lists [][]*stmt) {
	for i, s := range list {
		for _, replacement := range s.replacements() {
			lists = append(lists, replaced(list, i, replacement...))
		}
	}
	return lists
}

// replacements lists what could stand in a statement's place.
func (s *stmt) replacements() [][]*stmt {
	found := [][]*stmt{nil}
	changed := func(change func(*stmt)) {
		clone := *s
		change(&clone)
		found = append(found, sequence(&clone))
	}
	switch {
	case s.action == branching:
		found = append(found, s.body)
		if s.orElse != nil {
			found = append(found, s.orElse)
		}
	case s.isLoop() && !jumps(s.body):
		found = append(found, sequence(simple(assigning, s.index, s.args[0]), s.body))
	}
	for _, body := range simplerLists(s.body) {
		changed(func(c *stmt) { c.body = body })
	}
	for _, orElse := range simplerLists(s.orElse) {
		changed(func(c *stmt) { c.orElse = orElse })
	}
	for i, arg := range s.args {
		isValue := s.action != calling && s.action != pointing && (s.action != assigning || i > 0)
		for _, e := range arg.replacements(isValue) {
			changed(func(c *stmt) { c.args = replaced(s.args, i, e) })
		}
	}
	return found
}

// replacements lists simpler expressions of the same type. Unless only its value
// matters, the expression itself stays, and just its operands change.
func (e *expr) replacements(isValue bool) (found []*expr) {
	if isValue && len(e.args) > 0 {
		if e.typ == integer || e.typ == double {
			found = append(found, convert(e.typ, 1))
		}
		for _, arg := range e.args {
			if arg.typ == e.typ && arg.op != opConstant {
				found = append(found, arg)
			}
		}
	}
	for i, arg := range e.args {
		for _, simpler := range arg.replacements(e.op != opCall || e.callee.params[i].class == input) {
			clone := *e
			clone.args = replaced(e.args, i, simpler)
			found = append(found, &clone)
		}
	}
	return found
}
