package generate

import (
	"regexp"
	"slices"
	"testing"
)

func TestSeedDecidesTheNest(t *testing.T) {
	for number := range 20 {
		one, again, other := New(C, 1, number, Options{}), New(C, 1, number, Options{}), New(C, 2, number, Options{})
		sameCalls := slices.EqualFunc(one.Calls, again.Calls, func(a, b Call) bool { return a.Input == b.Input && a.Output == b.Output })
		if Source(one) != Source(again) || !sameCalls {
			t.Errorf("nest %d differs between runs", number)
		}
		if Source(one) == Source(other) {
			t.Errorf("nest %d ignores the seed", number)
		}
	}
}

// An idiom whose programs are all invalid would otherwise vanish unnoticed.
func TestEveryIdiomSurvives(t *testing.T) {
	only := map[string]Language{
		"complex": Fortran, "pointer walk": C, "pointer loop": C, "placed pointer": C, "side effect": C,
	}
	for _, language := range []Language{Fortran, C} {
		seen := map[string]bool{}
		for number := range 1200 {
			for _, name := range New(language, 1, number, Options{}).Idioms {
				seen[name] = true
			}
		}
		for _, idiom := range slices.Concat(bodyIdioms, loopIdioms, nestIdioms, spelledIdioms) {
			if want := only[idiom.name] == "" || only[idiom.name] == language; seen[idiom.name] != want {
				t.Errorf("%s: %q was seen: %v", language, idiom.name, !want)
			}
		}
	}
}

func TestInterpreterDropsInvalidPrograms(t *testing.T) {
	b := newBuilder(new(memory).random(0), Fortran, false)
	a, s, k := b.array("a", double, 10), b.declare("s", double, local), b.declare("k", integer, local)
	x, y := b.declare("x", double, input), b.declare("y", double, argument)
	copier := b.helper(x, y)
	copier.body = sequence(b.set(y, x))
	for name, c := range map[string]struct {
		body  *stmt
		valid bool
	}{
		"in bounds":     {b.set(a.at(10), 1), true},
		"out of bounds": {b.set(a.at(11), 1), false},
		"undefined":     {b.set(a.at(1), s), false},
		"overflow":      {b.set(k, mul(1<<20, 1<<20)), false},
		"inexact":       {b.set(s, div(convert(double, 1), 3)), false},
		"zero step":     {&stmt{action: counting, index: k, args: toExprs(1, 2, 0)}, false},
		"no alias":      {simple(calling, copier.call(a.at(1), a.at(2))), true},
		"alias":         {simple(calling, copier.call(a.at(1), a.at(1))), false},
	} {
		n := &Nest{language: Fortran, ids: b.ids}
		if n.complete(sequence(c.body), []arguments{{}}); (len(n.Calls) > 0) != c.valid {
			t.Errorf("%s: taken as valid: %v", name, !c.valid)
		}
	}
}

func TestEverySpellingSurvives(t *testing.T) {
	inBoth := []string{
		"accessor", "line routine", "unrolled", "early return", "changed argument",
		"helper with a global", "saved state",
		"sweep routine", "plane numbers", "copying back", "pool", "step of 2", "cycle in a nest", "debugging flag",
		"variable called MAX", "work array partly written", "work array read later", "sum between stages",
	}
	for language, own := range map[Language][]string{
		Fortran: {"reshaped dummy"},
		C:       {"swapped pointers", "row pointers", "named row", "walking pointer"},
	} {
		for _, name := range slices.Concat(inBoth, own) {
			if New(language, 1, 0, Options{Idiom: regexp.MustCompile(name)}) == nil {
				t.Errorf("%s: no valid nest has %q", language, name)
			}
		}
	}
}

func TestInterpreterFollowsPointers(t *testing.T) {
	b := newBuilder(new(memory).random(0), C, false)
	a, p, q := b.array("a", double, 9), b.pointer(local), b.pointer(local)
	output := func(body ...piece) string {
		n := &Nest{language: C, ids: b.ids}
		n.complete(sequence(body...), []arguments{{}})
		if len(n.Calls) == 0 {
			return "invalid"
		}
		return n.Calls[0].Output
	}
	direct := output(b.set(a.at(3), 77))
	moved := output(b.point(p, a.at(2)), b.point(q, p.at(2)), b.point(p, a), b.set(q.at(-1), 77))
	if moved != direct || direct == "invalid" {
		t.Errorf("a store through pointers gives %q, not %q", moved, direct)
	}
	for name, got := range map[string]string{
		"never set":        output(b.set(a.at(0), p.at(0))),
		"past the end":     output(b.point(p, a.at(11))),
		"before the start": output(b.point(p, a.at(1)), b.set(p.at(-2), 1)),
	} {
		if got != "invalid" {
			t.Errorf("a pointer that is %s was taken as valid", name)
		}
	}
}
