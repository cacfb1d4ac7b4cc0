package cpp

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Prefix returns the L, u, U or u8 that starts a string or a character constant, or "".
func Prefix(literal string) string { return literal[:strings.IndexAny(literal, `"'`)] }

// Units decodes a string or a character constant into elements of 1, 2 or 4 bytes,
// which hold UTF-8, UTF-16 and UTF-32.
func Units(literal string, width int64) (units []uint32) {
	for text := literal[len(Prefix(literal))+1 : len(literal)-1]; text != ""; {
		code, isRaw, length := nextCharacter(text)
		text = text[length:]
		switch {
		case isRaw || width == 4:
			units = append(units, uint32(uint64(code)%(1<<(8*width))))
		case width == 2:
			for _, half := range utf16.AppendRune(nil, rune(code)) {
				units = append(units, uint32(half))
			}
		default:
			for _, b := range utf8.AppendRune(nil, rune(code)) {
				units = append(units, uint32(b))
			}
		}
	}
	return units
}

var simpleEscapes = map[byte]uint32{'a': 7, 'b': 8, 't': 9, 'n': 10, 'v': 11, 'f': 12, 'r': 13, 'e': 27, 'E': 27}

// nextCharacter decodes the start of text. A raw code is one element as it stands; any other is a code point.
func nextCharacter(text string) (code uint32, isRaw bool, length int) {
	if text[0] != '\\' {
		r, size := utf8.DecodeRuneInString(text)
		if size == 1 {
			return uint32(text[0]), true, 1
		}
		return uint32(r), false, size
	}
	switch letter := text[1]; {
	case '0' <= letter && letter <= '7':
		code, length = digits(text[1:], 8, 3)
		return code, true, 1 + length
	case letter == 'x':
		code, length = digits(text[2:], 16, len(text))
		return code, true, 2 + length
	case letter == 'u':
		code, length = digits(text[2:], 16, 4)
		return code, false, 2 + length
	case letter == 'U':
		code, length = digits(text[2:], 16, 8)
		return code, false, 2 + length
	case simpleEscapes[letter] != 0:
		return simpleEscapes[letter], true, 2
	}
	return uint32(text[1]), true, 2
}

func digits(text string, base, most int) (value uint32, length int) {
	for ; length < min(most, len(text)); length++ {
		digit, err := strconv.ParseUint(text[length:length+1], base, 8)
		if err != nil {
			break
		}
		value = value*uint32(base) + uint32(digit)
	}
	return value, length
}

// CharacterValue returns the value of a character constant whose elements have a width and a sign.
func CharacterValue(literal string, width int64, unsigned bool) int64 {
	units := Units(literal, width)
	var packed uint32
	for _, unit := range units {
		packed = packed<<8 | unit
		if width > 1 {
			packed = unit // the last of several wide characters counts
		}
	}
	switch {
	case width == 1 && len(units) > 1:
		return int64(int32(packed))
	case unsigned:
		return int64(packed)
	case width == 1:
		return int64(int8(packed))
	}
	return int64(int32(packed))
}
