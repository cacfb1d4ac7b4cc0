package verify

import (
	"encoding/binary"
	"math"
	"regexp"
	"strings"
	"testing"
)

func printed(text string) *outcome {
	return &outcome{outputs: map[string][]byte{standardOutput: []byte(text), standardError: nil}}
}

func TestComparingText(t *testing.T) {
	loose := Tolerance{1e-8, 1e-10}
	for _, c := range []struct {
		want, got string
		tolerance Tolerance
		same      bool
	}{
		{"x 1.00\n", "x 1.01\n", Tolerance{}, false},
		{"x 1.0\n", "x  1.0\n", Tolerance{}, false},
		{"x 1.00\n", "x 1.01\n", loose, true},
		{"x 1.00\n", "x 1.02\n", loose, false},
		{"s=0.1234567890123D+03,\n", "s=0.1234567890987D+03,\n", loose, true},
		{"s=0.1234567890123D+03,\n", "s=0.1234568890123D+03,\n", loose, false},
		{"  9.9999999999999\n", " 10.0000000000001\n", loose, true},
		{"3\n", "3.0000000001\n", loose, true},
		{"3\n", "3.5\n", loose, false},
		{"residual 1.2E-15\n", "residual -7.7E-14\n", loose, true},
		{"1000000000001\n", "1000000000002\n", loose, false},
		{"1.5\n", "NaN\n", loose, false},
		{"1.5\n", "1.5 2\n", loose, false},
		{"1.5 2\n", "1.5\n", loose, false},
		{"1.5\n", "1.5\n\n", loose, false},
		{"1.5\nend\n", "1.5\n", loose, false},
		{"pid 12\nok\n", "pid 13\npid 14\nok\n", Tolerance{}, true},
		{"pid 12\nok\n", "pid 13\nbad\n", Tolerance{}, false},
	} {
		comparer := comparer{c.tolerance, []*regexp.Regexp{regexp.MustCompile("^pid|output")}}
		if what := comparer.outcomes(printed(c.want), printed(c.got)); (what == "") != c.same {
			t.Errorf("%q and %q, %v: got %q", c.want, c.got, c.tolerance, what)
		}
	}
}

func TestComparingRecords(t *testing.T) {
	record := func(n uint32, x float64) []byte {
		data := binary.NativeEndian.AppendUint32(nil, 12)
		data = binary.NativeEndian.AppendUint64(data, math.Float64bits(x))
		return binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32(data, n), 12)
	}
	for _, c := range []struct {
		got       []byte
		tolerance Tolerance
		want      string
	}{
		{record(7, math.Pi+1e-13), forDoublePrecision, ""},
		{record(7, math.Pi+1e-13), Tolerance{}, "differs at byte"},
		{record(7, math.Pi+1e-3), forDoublePrecision, "differs at byte"},
		{record(8, math.Pi), forDoublePrecision, "differs at byte"},
		{record(7, math.Pi)[:16], forDoublePrecision, "has 16 bytes, not 20"},
	} {
		if got := (comparer{Tolerance: c.tolerance}).binaries(record(7, math.Pi), c.got); !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%x, %v: got %q, want %q", c.got, c.tolerance, got, c.want)
		}
	}
}

func TestOutputCannotSteerTheTerminal(t *testing.T) {
	got := comparer{}.outcomes(printed("a\n"), printed("\x1b[2Jb\n"))
	if want := "standard output differs at line 1\n    expected: a\n    found:    \ufffd[2Jb"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
