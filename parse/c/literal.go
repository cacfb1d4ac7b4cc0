package c

import (
	"fmt"
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// This file reads strings and character constants. cc knows neither their prefixes
// nor UTF-8, so it is only shown something of the same length or value.

// elementOf returns the type of the characters of a literal with a prefix.
func (ts *types) elementOf(prefix string) *ir.Type {
	switch {
	case prefix == "u":
		return ts.basic(cc.UShort)
	case prefix == "U", prefix == "L" && ts.unsignedWchar:
		return ts.basic(cc.UInt)
	case prefix == "L":
		return ts.intType
	}
	return ts.basic(cc.Char)
}

// adjacentStrings returns the strings that join the one at first, and the prefix that they all take.
func (s *stream) adjacentStrings(first int) (e extent, prefix string) {
	for i := first; i < len(s.tokens); i++ {
		switch t := &s.tokens[i]; t.Kind {
		case cpp.String:
			e = extent{first, i}
			prefix = max(prefix, cpp.Prefix(t.Text))
		case cpp.Pragma:
			i = s.partner(i)
		case cpp.Directive:
		default:
			return e, prefix
		}
	}
	return e, prefix
}

func (s *stream) unitsOf(e extent, width int64) (units []uint32) {
	for i := e.first; i <= e.last; i = max(i, s.partner(i)) + 1 {
		if s.tokens[i].Kind == cpp.String {
			units = append(units, cpp.Units(s.word(i), width)...)
		}
	}
	return units
}

func (l *lowerer) showStrings(first int) {
	e, prefix := l.adjacentStrings(first)
	width := l.elementOf(prefix).Size
	var text strings.Builder
	if width > 1 {
		text.WriteByte('L')
	}
	text.WriteByte('"')
	for _, unit := range l.unitsOf(e, width) {
		if ' ' <= unit && unit <= '~' && unit != '"' && unit != '\\' {
			text.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&text, `\%03o`, byte(unit))
		}
	}
	l.show(text.String() + `"`)
	l.hideThrough(e.last)
	if node := l.node(e); width > 1 && !node.HasText() {
		l.holds = append(l.holds, hold{first, "a wide string inside a macro"}) // it could not be written out again
	}
	l.isApproximate = l.isApproximate || prefix == "u"
}

// stringLiteral counts the final NUL in the type, and leaves it out of the value.
// The value has the bytes of each wide character with the most significant first.
func (l *lowerer) stringLiteral(first int) (ir.Expr, extent) {
	e, prefix := l.adjacentStrings(first)
	elem := l.elementOf(prefix)
	units := l.unitsOf(e, elem.Size)
	var bytes []byte
	for _, unit := range units {
		for shift := 8 * (elem.Size - 1); shift >= 0; shift -= 8 {
			bytes = append(bytes, byte(unit>>shift))
		}
	}
	t := l.arrayOf(elem, nil, int64(len(units))+1)
	return &ir.StringConst{Typed: typed(l.node(e), t), Value: string(bytes)}, e
}

func (l *lowerer) character(at int) *ir.IntConst {
	prefix := cpp.Prefix(l.word(at))
	t := l.elementOf(prefix)
	if prefix == "u8" {
		t = l.basic(cc.UChar)
	}
	value := cpp.CharacterValue(l.word(at), t.Size, t.Unsigned)
	if prefix == "" {
		t = l.intType
	}
	return &ir.IntConst{Typed: typed(l.node(extent{at, at}), t), Value: value}
}

// showCharacter gives cc a number, unless that would need a sign.
func (l *lowerer) showCharacter(at int) {
	switch c := l.character(at); {
	case c.Value < -128:
		l.show(fmt.Sprintf("%#x", uint32(c.Value)))
	case c.Value < 0:
		l.show(fmt.Sprintf(`'\%o'`, byte(c.Value)))
	case c.T.Unsigned && c.T.Size == 4:
		l.show(fmt.Sprint(c.Value, "u"))
	default:
		l.show(fmt.Sprint(c.Value))
	}
	l.isApproximate = l.isApproximate || strings.HasPrefix(l.word(at), "u")
}
