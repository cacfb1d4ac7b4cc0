package emit

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/emit/internal/emittest"
	"github.com/restructure/restructure/parse/ir"
)

func TestDiagnostic(t *testing.T) {
	long := strings.Repeat("x", 100)
	for name, c := range map[string]struct{ before, after, want string }{
		"plain":       {"one\n  X = ", "* 2\r\nthree\n", "a.f:2:7: error: bad\n    2 |   X = * 2\n      |       ^\n"},
		"tabs":        {"\tX =\t", ")\n", "a.f:1:6: error: bad\n    1 | \tX =\t)\n      | \t   \t^\n"},
		"UTF-8":       {"'é' ", "?", "a.f:1:6: error: bad\n    1 | 'é' ?\n      |     ^\n"},
		"binary":      {"\x1b[2J\xff", "\x00", "a.f:1:6: error: bad\n    1 | �[2J��\n      |      ^\n"},
		"end of file": {"X = (\n", "", "a.f:1:7: error: bad\n    1 | X = (\n      |      ^\n"},
		"no text":     {"", "", "a.f:1:1: error: bad\n"},
		"huge": {long + long, long + long,
			"a.f:1:201: error: bad\n    1 | ..." + long + long + "...\n      | " + strings.Repeat(" ", 103) + "^\n"},
	} {
		t.Run(name, func(t *testing.T) {
			source := &ir.Source{Path: "a.f", Text: []byte(c.before + c.after)}
			d := &ir.Diagnostic{Span: ir.Span{Source: source, Start: len(c.before)}, Message: "bad"}
			emittest.Expect(t, []byte(Diagnostic(d)), c.want)
		})
	}
}
