package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// declaration spells a declaration of name, or with no name, a type.
func (u *unit) declaration(t *ir.Type, name string) string {
	base, declarator := u.declarator(t, name)
	return strings.TrimSpace(base + " " + declarator)
}

func (u *unit) declarator(t *ir.Type, name string) (base, declarator string) {
	derived := t.Spelling == "" || t.Kind == ir.Array || t.IsScalar() && u.routine.Hidden[t.Spelling]
	switch {
	case derived && t.Kind == ir.Pointer:
		name = "*" + qualifiers(t) + name
		if t.Elem.Kind == ir.Array || t.Elem.Kind == ir.Function {
			name = "(" + name + ")"
		}
		return u.declarator(t.Elem, name)
	case derived && t.Kind == ir.Array:
		for _, dim := range slices.Backward(t.Dims) {
			name += "[" + u.expr(extent(dim)) + "]"
		}
		return u.declarator(t.Elem, name)
	case derived && t.Kind == ir.Function:
		return u.declarator(t.Elem, name+"("+u.parameterTypes(t)+")")
	case derived:
		return qualifiers(t) + basicName(t), name
	}
	return qualifiers(t) + t.Spelling, name
}

func (u *unit) parameterTypes(t *ir.Type) string {
	var types []string
	for _, param := range t.Params {
		types = append(types, u.declaration(param, ""))
	}
	if t.Variadic {
		types = append(types, "...")
	}
	return strings.Join(types, ", ")
}

// extent returns the length of a dimension that starts at 0, or nil if it is unknown.
func extent(dim ir.Dim) ir.Expr {
	if dim.Upper == nil {
		return nil
	}
	if length, ok := offsetFrom(dim.Upper, ir.Sub); ok {
		return length
	}
	return ir.Offset(dim.Upper, 1)
}

// offsetFrom returns x if e is x op 1.
func offsetFrom(e ir.Expr, op ir.Op) (ir.Expr, bool) {
	sum, ok := splice.Unconverted(e).(*ir.Binary)
	if !ok || sum.Op != op || !splice.IsLiteral(sum.Y, 1) || sum.Origin == ir.Expanded && !sum.X.At().HasText() {
		return nil, false
	}
	return sum.X, true
}

func qualifiers(t *ir.Type) string {
	text := ""
	if t.Const {
		text += "const "
	}
	if t.Volatile {
		text += "volatile "
	}
	if t.Restrict && t.Spelling == "" {
		text += "__restrict "
	}
	return text
}

// unqualified returns the type of a variable that can be given a value of type t.
func unqualified(t *ir.Type) *ir.Type {
	plain := *t
	plain.Const, plain.Restrict = false, false
	if t.Kind == ir.Array {
		plain.Elem = unqualified(t.Elem)
	}
	return &plain
}

var (
	integerNames = map[int64]string{1: "signed char", 2: "short", 4: "int", 8: "long", 16: "__int128"}
	realNames    = map[int64]string{4: "float", 8: "double", 16: "long double"}
)

func basicName(t *ir.Type) string {
	switch {
	case t.Kind == ir.Integer && t.Unsigned:
		return "unsigned " + strings.TrimPrefix(integerNames[t.Size], "signed ")
	case t.Kind == ir.Integer:
		return integerNames[t.Size]
	case t.Kind == ir.Logical && t.Size == 1:
		return "_Bool"
	case t.Kind == ir.Logical:
		return "int"
	case t.Kind == ir.Real:
		return realNames[t.Size]
	case t.Kind == ir.Complex:
		return realNames[t.Size/2] + " _Complex"
	}
	return "void"
}
