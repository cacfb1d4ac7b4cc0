package sgi

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend"
)

// This file reads the flags that only the MIPS back end obeys.

var nativeFlag = regexp.MustCompile(`^-(64|mips4|r8000|r10000|G[0-9]*|SWP:.*)$`)

func isForNative(word string) bool { return nativeFlag.MatchString(word) }

func isOff(value string) bool { return slices.Contains([]string{"0", "off", "false"}, value) }

func (f *Flags) noteNative(flag string) {
	addOnce(&f.meaningless, flag)
	f.forNative = append(f.forNative, flag)
}

// readNative returns how many of the words make up the flag.
func (f *Flags) readNative(words []string) (taken int, err error) {
	taken = 1
	switch word := words[0]; {
	case strings.HasPrefix(word, "-SWP:"):
		return 1, f.swpGroup(strings.TrimPrefix(word, "-SWP:"))
	case strings.HasPrefix(word, "-r"):
		f.native.Processor = word[1:]
	case word == "-G" && len(words) == 1:
		return 0, errors.New("the flag needs a value")
	case strings.HasPrefix(word, "-G"):
		value, size := word[2:], 0
		if value == "" {
			value, taken = words[1], 2
		}
		err = setNumber(&size, value, 0, maxNumber)
		f.native.SmallData = int64(size)
	}
	f.noteNative(strings.Join(words[:taken], " "))
	return taken, err
}

// swpGroup reads the settings after -SWP:, whose names may be cut short.
func (f *Flags) swpGroup(list string) error {
	for setting := range strings.SplitSeq(list, ":") {
		name, value, _ := strings.Cut(strings.ToLower(setting), "=")
		is := func(full string) bool { return len(name) >= 2 && strings.HasPrefix(full, name) }
		switch {
		case name == "":
			f.native.NoPipelining = isOff(value)
		case is("if_conversion"):
			f.native.NoIfConversion = isOff(value)
		case is("unroll_times_max"):
			if err := setNumber(&f.native.MaxUnroll, value, 1, maxNumber); err != nil {
				return err
			}
		default:
			addOnce(&f.meaningless, "-SWP:"+setting)
			continue
		}
		f.noteNative("-SWP:" + setting)
	}
	return nil
}

// otherABIs ask for code that the back end does not make.
var otherABIs = strings.Fields("-32 -o32 -n32 -mips1 -mips2 -mips3")

// ForNative returns what the flags ask of the back end. They are then no longer remarked on as ignored.
func (f *Flags) ForNative() backend.Options {
	f.meaningless = slices.DeleteFunc(f.meaningless, func(flag string) bool {
		if slices.Contains(otherABIs, flag) {
			addOnce(&f.unmet, flag)
			return true
		}
		return slices.Contains(f.forNative, flag)
	})
	return f.native
}
