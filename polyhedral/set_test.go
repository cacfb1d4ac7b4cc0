package polyhedral

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// must panics on an error, which no test that calls it expects.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func set(text string) *Set { return must(Parse(text, nil)) }

func equal(a, b *Set) bool { return must(a.IsSubset(b, nil)) && must(b.IsSubset(a, nil)) }

func TestParseAndString(t *testing.T) {
	for _, test := range [][2]string{
		{"{ [i] }", "{ [i] }"},
		{"{ [i] : 2i = 1 }", "{ [i] : false }"},
		{"[n] -> { : n > 0 }", "[n] -> { [] : n >= 1 }"},
		{"[n] -> { [i, j] : 0 <= i, j < n }", "[n] -> { [i, j] : 0 <= i < n and 0 <= j < n }"},
		{"{ [i] -> [i, 2*i - 1] }", "{ [i] -> [i', o1] : i' = i and o1 = 2i - 1 }"},
		{"{ [i] : i != 0 }", "{ [i] : i <= -1; [i] : i >= 1 }"},
		{"{ [i] : i > 5 or (i > 0 and true); [7] }", "{ [i] : i >= 1 }"},
		{"{ [i] : not (2(i + 1) > 7) }", "{ [i] : i <= 2 }"},
		{"{ [i] : i mod 2 = 0 }", "{ [i] : exists (e0 : 2e0 = i) }"},
		{"{ [i] : floor(i/4) = 2 }", "{ [i] : 8 <= i <= 11 }"},
		{"{ [i] : ceil(i/4) = 2 }", "{ [i] : 5 <= i <= 8 }"},
		{"{ [-1 mod 4, 0 - 1 mod 4] }", "{ [i0, i1] : i0 = 3 and i1 = -1 }"},
		{"{ [i] : exists j : 0 < j < i }", "{ [i] : i >= 2 }"},
		{"{ [i] : 3i >= 100000000000000000000 }", "{ [i] : i >= 33333333333333333334 }"},
	} {
		if got := set(test[0]).String(); got != test[1] {
			t.Errorf("%s prints as %s, want %s", test[0], got, test[1])
		}
	}
}

func TestParseErrors(t *testing.T) {
	for _, test := range [][2]string{
		{"{ [i] : i > 0", "1:14: unexpected end of text"},
		{"{ [i] :\n i > 0 0 }", `2:8: unexpected "0"`},
		{"{ [i] : i > n }", "1:13: unknown name n"},
		{"{ [i] : i }", "1:9: expected a comparison"},
		{"{ [i] : (i > 0) > 0 }", "1:9: expected an expression"},
		{"{ [i] : i*i > 0 }", "1:11: a product of variables is not affine"},
		{"{ [i] : i mod 0 = 0 }", "1:15: a divisor must be a positive constant"},
		{"{ [i]; [i, j] }", "1:8: the tuples differ in size from the first ones"},
		{"[n, n] -> { [i] }", "1:5: parameter n is declared twice"},
		{"{ :" + strings.Repeat("(", 2000), "1:1004: more than 1000 levels of nesting"},
	} {
		if _, err := Parse(test[0], nil); err == nil || err.Error() != test[1] {
			t.Errorf("%.30s: got %v, want %s", test[0], err, test[1])
		}
	}
}

func TestBinaryOperations(t *testing.T) {
	for _, test := range []struct {
		op         func(a, b *Set, budget *Budget) (*Set, error)
		a, b, want string
	}{
		{(*Set).Intersect, "{ [i] : i mod 4 = 1 }", "{ [i] : i mod 6 = 3 }", "{ [i] : i mod 12 = 9 }"},
		{(*Set).Intersect, "[n] -> { [i] : i < n }", "[m] -> { [j] : j > m }", "[m, n] -> { [i] : m < i < n }"},
		{(*Set).Union, "{ [i] : i mod 2 = 0 }", "{ [i] : i mod 2 = 1 }", "{ [i] }"},
		{(*Set).Subtract, "{ [i] }", "{ [i] : i mod 4294967296 = 0 }", "{ [i] : i mod 4294967296 > 0 }"},
		{(*Set).Subtract, "{ [i] : i >= 0 }", "{ [i] : exists (a, b : a, b >= 0 and i = 3a + 5b) }", "{ [1]; [2]; [4]; [7] }"},
		{(*Set).Gist, "[n] -> { [i] : 0 <= i < n and i < 9 }", "[n] -> { [i] : i > 0 and n < 5 }", "[n] -> { [i] : i < n }"},
		{(*Set).Gist, "{ [i] : i > 0 and i mod 2 = 0 }", "{ [i] : i mod 4 = 0 }", "{ [i] : i > 0 }"},
		{(*Set).Gist, "{ [i] : i < 0 or i > 9 }", "{ [i] : i > 20 }", "{ [i] }"},
		{(*Set).Apply, "{ [i] : 0 <= i < 3 }", "{ [i] -> [3i] }", "{ [0]; [3]; [6] }"},
		{(*Set).Apply, "{ [i] -> [floor(i/8), i mod 8] }", "{ [t, k] -> [8t + k] }", "{ [i] -> [i] }"},
	} {
		if got := must(test.op(set(test.a), set(test.b), nil)); !equal(got, set(test.want)) {
			t.Errorf("%s with %s: got %s, want %s", test.a, test.b, got, test.want)
		}
	}
}

func TestUnaryOperations(t *testing.T) {
	first := func(a *Set, budget *Budget) (*Set, error) { return a.Project([]bool{true}, budget) }
	for _, test := range []struct {
		op      func(a *Set, budget *Budget) (*Set, error)
		a, want string
	}{
		{first, "{ [i] -> [j] : i = 2j and j > 0 }", "{ [i] : i >= 2 and i mod 2 = 0 }"},
		{first, "{ [a, b] : 0 <= b <= 5 and b < a <= 5b }", "{ [a] : 2 <= a <= 25 }"},
		{first, "{ [a, b] : 5b <= a <= 6b }", "{ [0]; [5]; [6]; [a] : 10 <= a <= 12 or 15 <= a <= 18 or a >= 20 }"},
		{(*Set).Inverse, "{ [i] -> [i + 1, 0] }", "{ [j, 0] -> [j - 1] }"},
		{(*Set).LexMin, "[n] -> { [i, j] : 3i >= n and j > i }", "[n] -> { [ceil(n/3), ceil(n/3) + 1] }"},
		{(*Set).LexMin, "{ [i] -> [j] : j > i and j mod 4 = 0 }", "{ [i] -> [4floor(i/4) + 4] }"},
		{(*Set).LexMin, "[n] -> { [i] : i >= n or i >= 0 }", "[n] -> { [n] : n < 0; [0] : n >= 0 }"},
		{(*Set).LexMin, "{ [i] : i < 0 }", "{ [i] : false }"},
	} {
		if got := must(test.op(set(test.a), nil)); !equal(got, set(test.want)) {
			t.Errorf("%s: got %s, want %s", test.a, got, test.want)
		}
	}
}

func TestSampleOfUnboundedSet(t *testing.T) {
	a := set("[n] -> { [i, j] : n mod 7 = 3 and i < -n and j > i }")
	if got := must(a.Sample(nil)); !slices.Equal(got, []int64{3, -4, -3}) || !slices.Equal(a.Params(), []string{"n"}) {
		t.Errorf("got %v for %v", got, a.Params())
	}
}

func TestMisuse(t *testing.T) {
	line, plane := set("{ [i] : i > 10000000000000000000 }"), set("{ [i, j] }")
	_, union := line.Union(plane, nil)
	_, apply := line.Apply(plane, nil)
	_, contains := line.Contains(nil, nil)
	_, sample := line.Sample(nil)
	if errs := []error{union, apply, contains, sample}; slices.Contains(errs, nil) {
		t.Errorf("an error is missing from %v", errs)
	}
	if _, err := line.LexMin(NewBudget(3)); !errors.Is(err, ErrBudget) {
		t.Errorf("got %v, want ErrBudget", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("[n] -> { [i, j] : 0 <= i, j < n and (i + j) mod 2 = 0; [i, i] : i < 0 }")
	f.Add("{ [i] -> [floor(i/4), -2i + 1] : not exists (k : i = 3k) or ceil(i/3) != 2 * i % 5 }")
	f.Add("{ : exists a, b : true; ; [] -> [] : not not false }")
	f.Fuzz(func(t *testing.T, text string) {
		a, err := Parse(text, NewBudget(1e5))
		if err != nil {
			return
		}
		if again, err := Parse(a.String(), NewBudget(1e6)); !errors.Is(err, ErrBudget) && (err != nil || again.IsEmpty() != a.IsEmpty()) {
			t.Errorf("%s reads back as %v, %v", a, again, err)
		}
	})
}
