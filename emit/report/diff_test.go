package report

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
)

func TestDiffText(t *testing.T) {
	before := "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13"
	after := "1\ntwo\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n13\n"
	emittest.Expect(t, diffOf("a.f", []byte(before), []byte(after), false), `--- a.f
+++ a.f
@@ -1,5 +1,5 @@
 1
-2
+two
 3
 4
 5
@@ -10,4 +10,4 @@
 10
 11
 12
-13
\ No newline at end of file
+13
`)
	emittest.Expect(t, diffOf("a.f", []byte(before), []byte(before), false), "")
}

func TestDiffColour(t *testing.T) {
	emittest.Expect(t, diffOf("a", []byte("x\r\n"), []byte("y\r\n"), true),
		"\x1b[1m--- a\x1b[m\n\x1b[1m+++ a\x1b[m\n\x1b[36m@@ -1,1 +1,1 @@\x1b[m\n\x1b[31m-x\x1b[m\r\n\x1b[32m+y\x1b[m\r\n")
}

func TestPatchAppliesDiff(t *testing.T) {
	type change struct{ name, before, after string }
	changes := []change{
		{"crlf.f", "a\r\nb\r\nc", "a\r\nB\r\nB\r\nc"},
		{"latin1.f", "C caf\xe9\nx\n", "C caf\xe9\ny \xff\n"},
		{"was-empty.f", "", "x\n"},
		{"loses-newline.f", "x\n", "x"},
		{"with blank.f", "x\n", "y\n"},
		{"with\"quote\tand tab.f", "x\n", "y\n"},
		{"looks-like-a-diff.f", "-- a\n++ b\n@@\n", "@@\n++ b\n-- a\n"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var lines strings.Builder
		for range 40 {
			fmt.Fprintln(&lines, max(random.IntN(12), 9))
		}
		return lines.String()
	}
	for i := range 20 {
		changes = append(changes, change{fmt.Sprint("random", i), text(), text()})
	}
	dir := t.TempDir()
	var diff []byte
	for _, c := range changes {
		if err := os.WriteFile(filepath.Join(dir, c.name), []byte(c.before), 0o666); err != nil {
			t.Fatal(err)
		}
		diff = append(diff, diffOf(c.name, []byte(c.before), []byte(c.after), false)...)
	}
	emittest.Command(t, dir, diff, "patch", "-p0", "--fuzz=0")
	for _, c := range changes {
		if got := emittest.Contents(t, filepath.Join(dir, c.name)); got != c.after {
			t.Errorf("%s became %q, not %q", c.name, got, c.after)
		}
	}
}

// diffOf is like [Changes] for any two texts.
func diffOf(path string, before, after []byte, colour bool) []byte {
	return unified(path, compareLines(before, after), colour, func([]diffLine) string { return "" })
}
