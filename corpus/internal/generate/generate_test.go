package generate

import (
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
	only := map[string]Language{"complex": Fortran, "pointer walk": C, "pointer loop": C, "side effect": C}
	for _, language := range []Language{Fortran, C} {
		seen := map[string]bool{}
		for number := range 900 {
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
