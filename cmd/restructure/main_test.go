package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// The only change to good is the repair of a comment, whatever the passes decide.
const (
	good     = "      X = 1\nC$    X = 2\n      END\n"
	repaired = "      X = 1\nC $    X = 2\n      END\n"
	bad      = "      X = (1\n      END\n"
)

type files map[string]string

// inFolder makes the test's working directory a new one with the files in it.
func inFolder(t *testing.T, contents files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range contents {
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(text), 0o666))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectFiles(t *testing.T, want files) {
	t.Helper()
	got := files{}
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		got[path] = string(text)
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, not %q", got, want)
	}
}

func invoke(line string) (status int, stdout, stderr string) {
	var out, err strings.Builder
	status = run(strings.Fields(line), console{in: strings.NewReader(good), out: &out, err: &err})
	return status, out.String(), err.String()
}

func TestOutputs(t *testing.T) {
	diff := "--- a.f\n+++ a.f\n@@ -1,3 +1,3 @@ a comment that -fopenmp would compile is disabled\n       X = 1\n-C$    X = 2\n+C $    X = 2\n       END\n"
	for _, c := range []struct {
		line, stdout string
		written      files
	}{
		{"a.f", repaired, nil},
		{"-x f77 -", repaired, nil},
		{"-xf77 notes.txt", repaired, nil},
		{"a.f -fopenmp", good, nil},
		{"-mp -- -odd.f", good, nil},
		{"sub/b.c", "int x;\n", nil},
		{"a.f -o -", repaired, nil},
		{"a.f -o " + os.DevNull, "", nil},
		{"a.f -o -mp", "", files{"-mp": repaired}},
		{"--diff a.f sub/b.c", diff, nil},
		{"--report a.f sub/b.c", "no loops\n", nil},
		{"--report a.f -oreport", "", files{"report": "no loops\n"}},
		{"--out-dir out a.f ./sub/b.c", "", files{"out/a.f": repaired, "out/sub/b.c": "int x;\n"}},
		{"--out-dir=out --diff a.f", diff, files{"out/a.f": repaired}},
		{"--keep-going bad.f", bad, nil},
	} {
		t.Run(c.line, func(t *testing.T) {
			folder := files{"a.f": good, "notes.txt": good, "-odd.f": good, "bad.f": bad, "sub/b.c": "int x;\n"}
			inFolder(t, folder)
			if status, stdout, stderr := invoke(c.line); status != exitDone || stdout != c.stdout {
				t.Errorf("status %d, output %q, want %q\n%s", status, stdout, c.stdout, stderr)
			}
			maps.Copy(folder, c.written)
			expectFiles(t, folder)
		})
	}
}

func TestFailuresTouchNothing(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"", exitBadUsage, "no input file"},
		{"--frobnicate a.f", exitBadUsage, "--frobnicate"},
		{"-fno-such a.f", exitBadUsage, "unknown flag: -fno-such"},
		{"a.f -I", exitBadUsage, "-I needs a value"},
		{"a.f -o", exitBadUsage, "needs an argument"},
		{"--out-dir= a.f", exitBadUsage, "--out-dir needs a value"},
		{"-D=1 a.f", exitBadUsage, "-D=1: the macro has no name"},
		{"-ffixed-line-length-5 a.f", exitBadUsage, "-ffixed-line-length-5: the length must be"},
		{"--roundoff=4 a.f", exitBadUsage, "from 0 to 3"},
		{"--min-work=-1 a.f", exitBadUsage, "cannot be negative"},
		{"--assume=luck a.f", exitBadUsage, "only aliasing"},
		{"--disable=nothing a.f", exitBadUsage, `no pass "nothing"`},
		{"--dump=nothing a.f", exitBadUsage, `no pass "nothing"`},
		{"--report=xml a.f", exitBadUsage, "--report=xml: the format is"},
		{"--report --diff a.f", exitBadUsage, "cannot be combined"},
		{"-o x --out-dir y a.f", exitBadUsage, "cannot be combined"},
		{"a.f bad.f", exitBadUsage, "several input files"},
		{"-", exitBadUsage, "needs -x"},
		{"-x ada a.f", exitBadUsage, "-x ada"},
		{"-x f77 --out-dir out -", exitBadUsage, "no name"},
		{"a.f -o ./a.f", exitBadUsage, "is an input"},
		{"--out-dir . a.f", exitBadUsage, "is an input"},
		{"--out-dir out a.f ./a.f", exitBadUsage, "would both be written"},
		{"missing.f -o old.f", exitBadInput, "cannot read missing.f: no such file"},
		{"-ffree-line-length-3 a.f", exitBadUsage, "at least 4"},
		{"bad.f -o old.f", exitBadInput, "bad.f:1:13: error: "},
		{"--out-dir out a.f bad.f", exitBadInput, "    1 |       X = (1\n      |             ^\n"},
		{"--diff a.f bad.f binary.f", exitBadInput, "binary.f:1:2: error: this is a binary file"},
		{"a.f -o nowhere/out.f", exitBadInput, "cannot write nowhere/out.f"},
		{"--diff --out-dir taken a.f old.f", exitBadInput, "cannot write taken/old.f: it is a directory"},
	} {
		t.Run(c.line, func(t *testing.T) {
			folder := files{"a.f": good, "bad.f": bad, "old.f": good, "binary.f": "x\x00", "taken/a.f": "old", "taken/old.f/x": ""}
			inFolder(t, folder)
			status, stdout, stderr := invoke(c.line)
			if status != c.status || stdout != "" || !strings.Contains(stderr, c.says) {
				t.Errorf("status %d, output %q, errors:\n%s", status, stdout, stderr)
			}
			expectFiles(t, folder)
		})
	}
}

func TestSizeLimit(t *testing.T) {
	inFolder(t, files{"huge.f": ""})
	must(t, os.Truncate("huge.f", ir.MaxFileBytes+1))
	status, stdout, stderr := invoke("huge.f")
	if status != exitBadInput || stdout != "" || stderr != "huge.f:1:1: error: the file exceeds the size limit of 64 MiB\n" {
		t.Errorf("status %d, output %q, errors %q", status, stdout, stderr)
	}
}

func TestOutputKeepsLinkAndMode(t *testing.T) {
	inFolder(t, files{"a.f": good, "real.f": "old"})
	must(t, os.Chmod("real.f", 0o640))
	must(t, os.Symlink("real.f", "link.f"))
	invoke("a.f -o link.f")
	expectFiles(t, files{"a.f": good, "real.f": repaired, "link.f": repaired})
	if info, err := os.Stat("real.f"); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the mode has changed: %v, %v", info, err)
	}
}

func TestOutputStaysUnderItsFolder(t *testing.T) {
	inFolder(t, files{"a.f": good, "here/sub/b.f": good})
	t.Chdir("here")
	absolute, err := filepath.Abs("sub/b.f")
	must(t, err)
	invoke("--out-dir out ../a.f " + absolute)
	expectFiles(t, files{"sub/b.f": good, "out/a.f": repaired, "out/sub/b.f": repaired})
}

func TestFlagsReachTheirOptions(t *testing.T) {
	s, err := parseArguments(strings.Fields(`-Ia -I b,c -DX -U X -D Y=1=2 -DZ= -include first.h -nocpp -cpp -std=c89
		-ffixed-form -ffixed-line-length-132 -ffixed-line-length-none -fdefault-real-8 -fdefault-double-8 in.f
		-fdefault-integer-8 -fcray-pointer -fopenmp --keep-going --roundoff 0 --min-work=7 --no-parallel --assume=aliasing`))
	must(t, err)
	reading := parse.Options{
		IncludeDirs: []string{"a", "b,c"}, ForcedIncludes: []string{"first.h"},
		Macros:     []parse.Macro{{Name: "X", Value: "1"}, {Name: "X", Undefine: true}, {Name: "Y", Value: "1=2"}, {Name: "Z"}},
		Preprocess: true, Standard: "c89", LineLength: -1, DefaultReal8: true, DefaultDouble8: true, DefaultInteger8: true,
		CrayPointers: true, OpenMP: true, StackLocals: true, KeepGoing: true, SGI: parse.SGIOptions{FixedRoundoff: true, CrayIvdep: true},
		FixedForm: true,
	}
	deciding := transform.DefaultOptions()
	deciding.Roundoff, deciding.MinWork, deciding.NoParallel, deciding.AssumeAliasing = 0, 7, true, true
	deciding.SkipReports = true
	got, err := s.readingOf("a.f", ir.Fortran)
	must(t, err)
	if !reflect.DeepEqual(got, reading) || !reflect.DeepEqual(s.deciding, deciding) {
		t.Errorf("got %+v and %+v", got, s.deciding)
	}
}

func TestJSONReport(t *testing.T) {
	inFolder(t, files{"a.f": good})
	_, stdout, _ := invoke("--report=json a.f")
	var report struct {
		Version int
		Files   []struct{ Path string }
	}
	must(t, json.Unmarshal([]byte(stdout), &report))
	if report.Version != 1 || len(report.Files) != 1 || report.Files[0].Path != "a.f" {
		t.Errorf("got %s", stdout)
	}
}

func TestHelpAndDocsNameEveryFlag(t *testing.T) {
	docs, err := os.ReadFile("../../docs/usage.md")
	must(t, err)
	status, help, _ := invoke("--help")
	if status != exitDone || !strings.Contains(help, "--min-work=N") {
		t.Fatalf("status %d:\n%s", status, help)
	}
	for line := range strings.Lines(help) {
		if rest, ok := strings.CutPrefix(line, "  -"); ok {
			if flag := "`-" + rest[:strings.IndexAny(rest, " =[")]; !strings.Contains(string(docs), flag) {
				t.Errorf("docs/usage.md lacks %s`", flag)
			}
		}
	}
	if status, version, _ := invoke("--version"); status != exitDone || !strings.HasPrefix(version, "restructure ") {
		t.Errorf("status %d, version %q", status, version)
	}
}
