package kernel

import (
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file gives a routine's parameters types that stay those of its arguments, whatever a header comes to say.

// CanPass reports whether a product can declare a type so that it stays the caller's. An included file may give a
// variable another kind before the output is compiled, and a call with the wrong kind would not compile.
func (c Caller) CanPass(t *ir.Type) bool {
	if t.Setting == "" {
		return true
	}
	isNamed := strings.HasPrefix(t.Setting, "KIND=") && c.routine.Spell(t) != "" && !c.routine.DeclaresEarly
	return isNamed && (c.canJoinModule() && isNamedIn(c.outermost.Scope.Host, t) ||
		c.canContain() && isNamedIn(c.outermost.Scope, t))
}

// CountType returns the type of a product's lengths, given that of its indexes. No name in it can come to mean another.
func (c Caller) CountType(index *ir.Type) *ir.Type {
	if index.Size > ir.Int32.Size || c.file.WideIntegers {
		return ir.Int64
	}
	return ir.Int32
}

// CanDeclare reports whether new code has a name for the type of each value of a product.
// It spells an integer of four bytes INTEGER, which -fdefault-integer-8 makes another type.
func (c Caller) CanDeclare(p *Product) bool {
	isNarrow := func(v *ir.Var) bool { return !v.Type.IsFloat() && v.Type.Size == ir.Int32.Size }
	return !c.file.WideIntegers ||
		!slices.ContainsFunc(p.matrices(), func(m *Matrix) bool { return isNarrow(m.Value) }) &&
			!slices.ContainsFunc(p.Scalars, func(s *Scalar) bool { return isNarrow(s.Value) })
}

func isNamedIn(scope *ir.Scope, t *ir.Type) bool {
	return t.Setting == "" || scope.NameOf(t.KindSymbol) != ""
}

// Passable returns the type for a copy of a value. Where it fixes a kind, the guard tests that by its Setting.
func (c Caller) Passable(t *ir.Type) *ir.Type {
	plain := t.Unqualified()
	if !c.CanPass(t) {
		plain.Spelling, plain.KindSymbol, plain.KindUnseen = "", "", false
	}
	return plain
}

// following starts the Setting of a type that is spelled as the kind of a caller's array: REAL(KIND(A)).
const following = "KIND OF "

func isFollowing(t *ir.Type) bool { return strings.HasPrefix(t.Setting, following) }

var families = map[ir.Kind]string{ir.Integer: "INTEGER", ir.Real: "REAL", ir.Complex: "COMPLEX"}

// TypeInPlace returns the type by which a product can take the array of an element without a copy, or nil.
func (c Caller) TypeInPlace(element ir.Expr) *ir.Type {
	t, host := element.Type().Unqualified(), c.outermost
	if c.CanPass(t) {
		return t
	}
	array := ir.VarOf(ir.Parent(element))
	if array == nil || array.Temporary || array.Selector != nil || array.Local != nil && array.Local.IsInBlock {
		return nil
	}
	isHosts := c.routine == host || c.routine.Inherits(array)
	if _, isNamed := host.Scope.Lookup(array.Name); !isNamed || !isHosts || host.NameOf(array) != array.Name ||
		host.Hidden["kind"] || !c.canContain() {
		return nil
	}
	t.Setting, t.KindSymbol, t.KindUnseen = following+t.Setting, "", false
	t.Spelling = families[t.Kind] + "(KIND(" + array.Name + "))"
	if array.Name != strings.ToUpper(array.Name) {
		t.Spelling = strings.ToLower(t.Spelling)
	}
	return t
}

// ScaleType is the type of a matrix, but with a kind that a caller can give to a number.
func (m *Matrix) ScaleType() *ir.Type {
	t := m.Value.Type.Unqualified()
	if isFollowing(t) {
		t.Setting, t.Spelling = strings.TrimPrefix(t.Setting, following), ""
	}
	return t
}

// declared returns a passable type as the product's own declarations spell it.
func (c Caller) declared(t *ir.Type) *ir.Type {
	plain := t.Unqualified()
	if isFollowing(t) {
		return plain
	}
	if plain.KindSymbol == "" {
		plain.Setting = ""
	}
	// The writer finds the name of a module's kind by itself.
	if c.isFortran() && strings.Contains(t.Spelling, "(") || !c.isFortran() && c.isLocalName(t.Spelling) {
		plain.Spelling = ""
	}
	return plain
}

// isLocalName reports whether the name of a C type means nothing, or something else, above the routine.
func (c Caller) isLocalName(name string) bool {
	if name == "" || strings.Contains(name, " ") {
		return false
	}
	defines := regexp.MustCompile(`(#\s*define\s+|\btypedef\b[^;]*\b)` + regexp.QuoteMeta(name) + `\b`)
	return !c.file.Reserved[name] || defines.Match(c.routine.Span.Text())
}

func (c Caller) sameType(a, b *ir.Type) bool {
	a, b = c.declared(a), c.declared(b)
	return ir.SameScalar(a, b) && a.Setting == b.Setting && (c.isFortran() || a.Spelling == b.Spelling)
}
