package fortran

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file spells types and kinds, by the names that the routine has for them.

// namedType returns the routine's own words for a type, or "" if it has none.
func (u *unit) namedType(t *ir.Type) string {
	if t.Kind == ir.Character {
		return ""
	}
	spelling := t.Spelling
	if t.Kind != ir.Struct && u.routine.DeclaresEarly && strings.Contains(spelling, "(") {
		return ""
	}
	if named := u.routine.Spell(t); named != "" && (t.Kind == ir.Struct || !u.routine.DeclaresEarly) {
		if u.spellings == nil {
			u.spellings = map[string]string{}
			for _, v := range u.routine.Vars {
				if own := v.Type.Element(); own.Spelling != "" && !u.routine.Inherits(v) {
					u.spellings[strings.Replace(squeeze(own.Spelling), "(KIND=", "(", 1)] = own.Spelling
				}
			}
		}
		return cmp.Or(u.spellings[named], u.word(named))
	}
	if t.Kind == ir.Struct || t.KindUnseen || t.KindSymbol == "" && u.knowsNames(parameterOf(spelling)) {
		return spelling
	}
	return ""
}

// parameterOf returns what the spelling of a type has in parentheses.
func parameterOf(spelling string) string {
	_, inside, _ := strings.Cut(strings.TrimSuffix(spelling, ")"), "(")
	return strings.TrimSpace(kindKeyword.ReplaceAllString(inside, ""))
}

var (
	kindKeyword = regexp.MustCompile(`(?i)^ *kind *=`)
	// plainName matches a name, and the parenthesis or the equals sign that shows it to be a function or a keyword.
	plainName = regexp.MustCompile(`\b[A-Za-z][\w$]* *[(=]?`)
)

// knowsNames reports whether the routine's declarations can use the names in an expression. Those of a BLOCK it cannot.
func (u *unit) knowsNames(text string) bool {
	scope := u.routine.Scope
	return scope == nil || !slices.ContainsFunc(plainName.FindAllString(text, -1), func(name string) bool {
		_, found := scope.Lookup(strings.TrimSpace(name))
		return !found && !strings.ContainsAny(name, "(=") && !scope.IsOpen() && !u.isMacro(strings.TrimSpace(name))
	})
}

// kindName returns the constant that gives a type its kind here, or "".
func (u *unit) kindName(t *ir.Type) string {
	if name := parameterOf(u.namedType(t)); name != "" && plainName.FindString(name) == name && !u.isMacro(name) {
		return name
	}
	return ""
}

// kind spells the kind of a type.
func (u *unit) kind(t *ir.Type) string {
	return cmp.Or(u.kindName(t), strconv.FormatInt(kindOf(t), 10))
}

func (u *unit) typeName(t *ir.Type) string {
	if named := u.namedType(t); named != "" {
		return named
	}
	switch {
	case t.Kind == ir.Character && t.Len == nil && t.Size == 0:
		return u.sized("CHARACTER", "*", "(*)")
	case t.Kind == ir.Character && t.Len != nil:
		return u.sized("CHARACTER", u.compact(t.Len), "("+u.compact(t.Len)+")")
	case t.Kind == ir.Real && t.Size == 8 && !u.promoted:
		return u.word("DOUBLE PRECISION")
	}
	name, usual := "INTEGER", int64(4)
	switch t.Kind {
	case ir.Logical:
		name = "LOGICAL"
	case ir.Real:
		name = "REAL"
	case ir.Complex:
		name, usual = "COMPLEX", 8
	case ir.Character:
		name, usual = "CHARACTER", 1
	}
	if t.Size != usual || u.promoted && t.IsFloat() {
		return u.sized(name, fmt.Sprint(kindOf(t)), fmt.Sprint(t.Size))
	}
	return u.word(name)
}

// sized spells a type with a parameter: in parentheses in free form, and after a star in fixed form.
func (u *unit) sized(name, parameter, starred string) string {
	if u.file.FreeForm {
		return u.word(name) + "(" + parameter + ")"
	}
	return u.word(name) + "*" + starred
}

// kindOf returns the number by which compilers know the size of a type.
func kindOf(t *ir.Type) int64 {
	if t.Kind == ir.Complex {
		return t.Size / 2
	}
	return t.Size
}
