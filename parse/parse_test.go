package parse

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

func TestLanguageOf(t *testing.T) {
	for path, want := range map[string]ir.Language{"a.f": ir.Fortran, "a.FOR": ir.Fortran, "a.F08": ir.Fortran, "d.f/a.c": ir.C} {
		if got, err := LanguageOf(path); got != want || err != nil {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
	for path, want := range map[string]string{"a.txt": "no known language"} {
		if _, err := LanguageOf(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestRead(t *testing.T) {
	const failsIfPreprocessed = "#error cpp\n      END\n"
	const bareReturn = "this line ends in a carriage return alone; save the file with LF or CRLF line ends"
	for _, c := range []struct {
		path, text string
		options    Options
		want       string
	}{
		{"a.f", failsIfPreprocessed, Options{}, ""},
		{"a.F", failsIfPreprocessed, Options{}, "a.F:1:1: error: #error cpp"},
		{"a.f", failsIfPreprocessed, Options{Preprocess: true}, "a.f:1:1: error: #error cpp"},
		{"a.F", failsIfPreprocessed, Options{NoPreprocess: true}, ""},
		{"a.f", "\x7fELF\x00", Options{}, "a.f:1:5: error: this is a binary file, not source text: it holds a NUL byte"},
		{"a.f90", "\xff\xfee\x00", Options{}, "a.f90:1:1: error: this file is in UTF-16; save it as UTF-8"},
		{"a.f90", "end\n", Options{}, ""},
		{"a.f", "end\n", Options{FreeForm: true}, ""},
		{"a.f90", "C\n      END\n", Options{FixedForm: true}, ""},
		{"a.f", "C\r      END\r", Options{}, "a.f:1:2: error: " + bareReturn},
		{"a.f", "C a\rb\n      END\r\r\n", Options{}, ""},
		{"a.c", "\n// a\r int x;\n", Options{}, "a.c:2:5: error: " + bareReturn},
		{"a.f", strings.Repeat(" ", ir.MaxFileBytes+1), Options{}, "a.f:1:1: error: the file exceeds the size limit of 64 MiB"},
	} {
		language, _ := LanguageOf(c.path)
		_, err := Read(&ir.Source{Path: c.path, Text: []byte(c.text)}, language, c.options)
		if (err == nil) != (c.want == "") || err != nil && err.Error() != c.want {
			t.Errorf("%s, %+v: got %v, want %q", c.path, c.options, err, c.want)
		}
	}
}
