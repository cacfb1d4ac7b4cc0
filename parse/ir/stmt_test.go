package ir_test

import (
	"slices"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func TestLoopsMadeOfJumps(t *testing.T) {
	for statements, want := range map[string]int{
		"top: i++; if (i < j) goto top;":                                            1,
		"top: if (i >= j) goto done; i++; goto top; done: ;":                        1,
		"outer: j = 0; inner: j++; if (j < i) goto inner; if (--i) goto outer;":     2,
		"if (u) { top: i++; if (i < j) goto top; }":                                 1,
		"if (u) goto skip; i++; skip: j++;":                                         0,
		"if (u) goto middle; top: i++; middle: j--; if (i < j) goto top; return 0;": 0,
	} {
		got := 0
		ir.Walk(body(t, statements), func(s ir.Stmt) bool {
			if ir.IsLoop(s) {
				got++
			}
			return true
		})
		if got != want {
			t.Errorf("%s: %d loops, want %d", statements, got, want)
		}
	}
}

const jumps = "while (i < j) { if (a[i]) goto next; if (u) goto out; if (x > y) break; a[i] = 1; next: i++; if (u) goto out; } out: ;"

func TestEscapes(t *testing.T) {
	list := body(t, jumps)
	if got := ir.Escapes(list[:1]); len(got) != 1 || got[0].Name != "out" || ir.CountJumps(list)[got[0]] != 2 {
		t.Errorf("the loop escapes to %v, want out alone, by two jumps", got)
	}
	if got := ir.Escapes(list); len(got) > 0 {
		t.Errorf("the whole body escapes to %v", got)
	}
}

func TestCopyHasItsOwnLabels(t *testing.T) {
	original := body(t, jumps)[:1]
	copied := ir.Copy(original)
	out, before := ir.Escapes(original), ir.CountJumps(original)
	after := ir.CountJumps(copied)
	if !slices.Equal(ir.Escapes(copied), out) || len(after) != len(before) {
		t.Fatalf("the copy jumps to %v, and the original to %v", after, before)
	}
	for label := range after {
		if shared := before[label] > 0; shared != slices.Contains(out, label) {
			t.Errorf("label %q: shared = %v", label.Name, shared)
		}
	}
}

func TestRewriteReachesEveryUse(t *testing.T) {
	for _, statements := range []string{
		"a[i] = i;",
		"a[i] += i;",
		"f(i);",
		"if (i) a[0] = 1; else a[1] = i;",
		"while (j < i) a[j++] = i;",
		"{ int k = i; a[k] = i ? i : -i; }",
		"switch (i) { case 1: a[0] = i; break; default: a[i] = 0; }",
	} {
		list := body(t, "i; u;\n"+statements)
		i, u := ir.VarOf(list[0].(*ir.Eval).X), list[1].(*ir.Eval).X
		uses := func(list []ir.Stmt, v *ir.Var) (count int) {
			ir.Vars(list, func(other *ir.Var) {
				if other == v {
					count++
				}
			})
			return count
		}
		before := uses(list[2:], i)
		rewritten, ok := ir.Rewrite(list[2:], renaming(i, u))
		if !ok || before == 0 || uses(rewritten, i) != 0 || uses(rewritten, ir.VarOf(u)) != before || uses(list[2:], i) != before {
			t.Errorf("%s: ok = %v, and %d of %d uses are left", statements, ok, uses(rewritten, i), before)
		}
	}
}

func TestPositions(t *testing.T) {
	source := &ir.Source{Path: "in.f", Text: []byte("ab\r\n\n\tcd")}
	for offset, want := range map[int]string{0: "1:1", 2: "1:3", 4: "2:1", 6: "3:2", 8: "3:4"} {
		d := &ir.Diagnostic{Span: ir.Span{Source: source, Start: offset, End: offset}, Message: "bad"}
		if want = "in.f:" + want + ": error: bad"; d.Error() != want {
			t.Errorf("offset %d: got %q, want %q", offset, d.Error(), want)
		}
	}
}
