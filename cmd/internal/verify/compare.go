package verify

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Tolerance is how far two real numbers may lie apart: by a share of their size,
// or by an amount, which is for residuals and other numbers that are all error.
type Tolerance struct{ Relative, Absolute float64 }

var (
	forDoublePrecision = Tolerance{1e-8, 1e-10}
	forSinglePrecision = Tolerance{1e-3, 1e-5}
)

func (t Tolerance) String() string {
	if t.isExact() {
		return "identical"
	}
	return fmt.Sprintf("equal within --tolerance=%g,%g", t.Relative, t.Absolute)
}

func (t Tolerance) isExact() bool { return t == Tolerance{} }

func (t Tolerance) allows(x, y, slack float64) bool {
	return math.Abs(x-y) <= max(t.Relative*min(math.Abs(x), math.Abs(y)), t.Absolute)+slack
}

// comparer's methods describe the first difference, or return "".
type comparer struct {
	Tolerance
	ignore []*regexp.Regexp
}

func (c comparer) ignores(text string) bool {
	return slices.ContainsFunc(c.ignore, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
}

func (c comparer) outcomes(want, got *outcome) string {
	names := slices.Concat([]string{standardOutput, standardError}, slices.Sorted(maps.Keys(want.outputs)), slices.Sorted(maps.Keys(got.outputs)))
	seen := map[string]bool{}
	for _, name := range names {
		a, inWant := want.outputs[name]
		b, inGot := got.outputs[name]
		what := ""
		switch {
		case seen[name] || name != standardOutput && name != standardError && c.ignores(name):
		case !inGot:
			what = "is not written"
		case !inWant:
			what = "is written, which the original does not do"
		case bytes.Equal(a, b):
		case bytes.IndexByte(a, 0) >= 0:
			what = c.binaries(a, b)
		default:
			what = c.texts(string(a), string(b))
		}
		if seen[name] = true; what != "" {
			return outputName(name) + " " + what
		}
	}
	return ""
}

type line struct {
	number int
	text   string
}

func (c comparer) lines(text string) (lines []line) {
	number := 0
	for text := range strings.Lines(text) {
		if number++; !c.ignores(strings.TrimRight(text, "\r\n")) {
			lines = append(lines, line{number, text})
		}
	}
	return append(lines, line{number + 1, ""})
}

func (c comparer) texts(want, got string) string {
	a, b := c.lines(want), c.lines(got)
	for i := range min(len(a), len(b)) {
		if column := c.mismatch(a[i].text, b[i].text); column >= 0 {
			return fmt.Sprintf("differs at line %d\n    expected: %s\n    found:    %s", a[i].number, excerpt(a[i].text, column), excerpt(b[i].text, column))
		}
	}
	return ""
}

// word matches a number, in C's or Fortran's spelling, or any other character.
var word = regexp.MustCompile(`[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eEdDqQ][-+]?[0-9]+)?|\S`)

// mismatch returns the offset in want at which two lines differ, or -1.
func (c comparer) mismatch(want, got string) int {
	if want == got {
		return -1
	}
	if c.isExact() || want == "" || got == "" {
		same := 0
		for same < min(len(want), len(got)) && want[same] == got[same] {
			same++
		}
		return same
	}
	a, b := word.FindAllStringIndex(want, -1), word.FindAllString(got, -1)
	for i, at := range a {
		if text := want[at[0]:at[1]]; i == len(b) || text != b[i] && !c.near(text, b[i]) {
			return at[0]
		}
	}
	if len(b) > len(a) {
		return len(want)
	}
	return -1
}

var fortranExponent = strings.NewReplacer("D", "e", "d", "e", "Q", "e", "q", "e", "E", "e")

// near allows for one unit of the last digit, which the least error can round the other way.
func (c comparer) near(a, b string) bool {
	a, b = fortranExponent.Replace(a), fortranExponent.Replace(b)
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	const roundedUp = 1.001
	return errX == nil && errY == nil && strings.ContainsAny(a+b, ".e") && c.allows(x, y, roundedUp*min(lastDigit(a), lastDigit(b)))
}

// lastDigit returns the value of a unit in the last place of a number.
func lastDigit(number string) float64 {
	mantissa, exponent, _ := strings.Cut(number, "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent)
	return math.Pow10(power - len(decimals))
}

// binaries allows for bytes that are part of a real number. Nothing says where
// those lie, but Fortran's records and C's structures start them at multiples of 4.
func (c comparer) binaries(want, got []byte) string {
	if len(want) != len(got) {
		return fmt.Sprintf("has %d bytes, not %d", len(got), len(want))
	}
	for i := range want {
		if start := i &^ 3; want[i] != got[i] && !c.nearAt(want, got, start, 4) && !c.nearAt(want, got, start, 8) && !c.nearAt(want, got, start-4, 8) {
			return fmt.Sprintf("differs at byte %d", i+1)
		}
	}
	return ""
}

func (c comparer) nearAt(want, got []byte, start, size int) bool {
	if c.isExact() || start < 0 || start+size > len(want) {
		return false
	}
	x, y := realAt(want[start:], size), realAt(got[start:], size)
	// Integers, and halves of other numbers, look like reals that are absurdly small.
	const least = 1e-30
	isReal := func(x float64) bool { return x == 0 || math.Abs(x) > least }
	return isReal(x) && isReal(y) && c.allows(x, y, 0)
}

func realAt(data []byte, size int) float64 {
	if size == 4 {
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(data)))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(data))
}

// excerpt returns the part of a line around an offset.
func excerpt(text string, offset int) string {
	const reach = 60
	if text == "" {
		return "(the end)"
	}
	start, end := max(min(offset, len(text))-reach, 0), min(offset+reach, len(text))
	part := strings.TrimRight(text[start:end], "\n")
	if start > 0 {
		part = "..." + part
	}
	if end < len(text)-1 {
		part += "..."
	}
	return printable(part)
}

// printable keeps what a program wrote from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
