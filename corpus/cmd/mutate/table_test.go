package main

import (
	"testing"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

func TestEachMutationStillApplies(t *testing.T) {
	mutations, err := parseTable(table)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range mutations {
		if _, err := m.apply("../../.."); err != nil {
			t.Errorf("%s: %v", m.name, err)
		}
	}
}

func TestTextMustOccurOnce(t *testing.T) {
	dir := harness.Dir(t.TempDir())
	if err := dir.Write(map[string]string{"a.go": "x := a < b || a < c"}); err != nil {
		t.Fatal(err)
	}
	for old, want := range map[string]string{"x := a < b": "true || a < c", "a <": "", "a > b": ""} {
		mutations, err := parseTable("# comment\nname: n\nfile: a.go\nlang: c\nnew: true\nold:  " + old)
		if err != nil || len(mutations) != 1 || mutations[0].language != generate.C {
			t.Fatalf("got %v, %v", mutations, err)
		}
		if got, err := mutations[0].apply(dir); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", old, got, err)
		}
	}
}

func TestMalformedTables(t *testing.T) {
	for _, text := range []string{"file: a.go", "name: n\nodl: x", "name: n\nlang: go"} {
		if _, err := parseTable(text); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
}
