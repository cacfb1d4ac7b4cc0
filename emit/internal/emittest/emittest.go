// Package emittest holds what the tests of emit and of its reports share.
package emittest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Read returns the result of deciding nothing about a text.
func Read(t *testing.T, path, text string, options parse.Options) *transform.Result {
	t.Helper()
	language, err := parse.LanguageOf(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parse.Read(&ir.Source{Path: path, Text: []byte(text)}, language, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	result := &transform.Result{File: file}
	for _, r := range file.Routines {
		result.Routines = append(result.Routines, &transform.RoutineResult{Routine: r})
	}
	return result
}

// Contents returns the text of a file.
func Contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Expect shows the first line at which a text is not the one wanted.
func Expect(t *testing.T, got []byte, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(string(got)+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i, line := range gotLines[:min(len(gotLines), len(wantLines))] {
		if line != wantLines[i] {
			t.Errorf("line %d is %q, want %q, in:\n%s", i+1, line, wantLines[i], got)
			return
		}
	}
}

// Command runs a program, which must succeed, and returns its output.
func Command(t *testing.T, dir string, stdin []byte, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=3", "OMP_WAIT_POLICY=passive")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", words, err, out)
	}
	return string(out)
}
