package harness

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Compare checks that two programs printed the same words. Real numbers may
// differ by a relative tolerance; integers may not.
func Compare(want, got string, tolerance float64) error {
	wanted, found := words(want), words(got)
	for i := range min(len(wanted), len(found)) {
		if wanted[i] != found[i] && !near(wanted[i], found[i], tolerance) {
			return fmt.Errorf("printed %s, not %s (word %d)", found[i], wanted[i], i+1)
		}
	}
	if len(wanted) != len(found) {
		return fmt.Errorf("printed %d words, not %d", len(found), len(wanted))
	}
	return nil
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",()=", r) })
}

var fortranExponent = strings.NewReplacer("D", "e", "d", "e")

func near(a, b string, tolerance float64) bool {
	x, errX := strconv.ParseFloat(fortranExponent.Replace(a), 64)
	y, errY := strconv.ParseFloat(fortranExponent.Replace(b), 64)
	if errX != nil || errY != nil || tolerance == 0 || !strings.Contains(a+b, ".") {
		return false
	}
	return math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y))
}
