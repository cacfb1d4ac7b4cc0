package sgi

import (
	"slices"
	"strings"
)

// kapOptions reads the list after -WK, which was meant for Kuck's optimizer.
func (f *Flags) kapOptions(list string) error {
	for option := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(strings.TrimPrefix(option, "-"), "=")
		var err error
		switch strings.ToLower(name) {
		case "":
		case "r", "roundoff":
			err = setNumber(&f.kapRoundoff, value, 0, 3)
		case "mc", "minconcurrent":
			err = setNumber(&f.minWork, value, 0, maxNumber)
		case "conc", "concurrentize":
			f.serial = false
		case "nconc", "noconc", "noconcurrentize":
			f.serial = true
		case "o", "optimize":
			var level int
			err = setNumber(&level, value, 0, 5)
			f.serial = f.serial || level == 0
		case "as", "assume":
			letters := strings.ToLower(value)
			f.aliasing, f.Directives.BoundsViolations = strings.Contains(letters, "a"), strings.Contains(letters, "b")
		case "dr", "directives", "ndr", "nodirectives":
			f.Directives.Ignored = otherFamilies(value)
		case "l", "list":
			f.list, f.listingName = true, value
		case "cmp", "fortran":
			f.keep, f.keptName = true, value
		default:
			addOnce(&f.meaningless, "-WK,"+option)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// otherFamilies returns the letters of the directives that are not among those obeyed.
func otherFamilies(obeyed string) string {
	return string(slices.DeleteFunc([]rune("ackpv"), func(letter rune) bool {
		return strings.ContainsRune(strings.ToLower(obeyed), letter)
	}))
}

// optGroup reads the settings after -OPT:, whose names may be cut short.
func (f *Flags) optGroup(list string) error {
	for setting := range strings.SplitSeq(list, ":") {
		name, value, _ := strings.Cut(strings.ToLower(setting), "=")
		is := func(full string) bool { return len(name) >= 2 && strings.HasPrefix(full, name) }
		switch {
		case name == "":
		case is("roundoff"):
			if err := setNumber(&f.optRoundoff, value, 0, 3); err != nil {
				return err
			}
		case is("alias") && slices.Contains([]string{"restrict", "disjoint", "any"}, value):
			f.Directives.Restrict = value != "any"
		case is("ieee_arithmetic"):
			var level int
			if err := setNumber(&level, value, 1, 3); err != nil {
				return err
			}
			f.native.Reciprocals = level == 3
			f.noteNative("-OPT:" + setting)
		case is("cray_ivdep"):
			f.Directives.CrayIvdep = !isOff(value)
		default:
			addOnce(&f.meaningless, "-OPT:"+setting)
		}
	}
	return nil
}
