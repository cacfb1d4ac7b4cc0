package hazards

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Done ends what each program prints.
const Done = "done\n"

// Compare checks what a program printed against what the original did. Unless exact is set, a line "near V BOUND"
// may differ by the original's bound. It returns the part in which the first difference lies.
func Compare(want, got string, exact bool) (part int, err error) {
	wanted, found := strings.Split(want, "\n"), strings.Split(got, "\n")
	for i, line := range wanted {
		if i >= len(found) {
			return part, fmt.Errorf("printed nothing for %q", line)
		}
		if line != found[i] && !isNear(line, found[i], exact) {
			return part, fmt.Errorf("printed %q, not %q", found[i], line)
		}
		if number, ok := strings.CutPrefix(line, "part "); ok {
			part, _ = strconv.Atoi(number) // the original's own count
		}
	}
	if len(found) > len(wanted) {
		return part, fmt.Errorf("printed %d lines too many", len(found)-len(wanted))
	}
	return part, nil
}

func isNear(want, got string, exact bool) bool {
	wanted, bound, wantOK := parseNear(want)
	found, _, gotOK := parseNear(got)
	switch {
	case !wantOK || !gotOK:
		return false
	case math.IsNaN(wanted):
		return math.IsNaN(found)
	case exact || math.IsInf(wanted, 0) || math.IsInf(found, 0):
		return found == wanted
	}
	return math.Abs(found-wanted) <= bound
}

func parseNear(line string) (value, bound float64, ok bool) {
	words := strings.Fields(strings.ReplaceAll(line, "-nan", "nan"))
	if len(words) != 3 || words[0] != "near" {
		return 0, 0, false
	}
	value, valueErr := strconv.ParseFloat(words[1], 64)
	bound, boundErr := strconv.ParseFloat(words[2], 64)
	return value, bound, valueErr == nil && boundErr == nil
}
