package ir

// Kind is the family of a type.
type Kind uint8

const (
	// Unknown is the type of what the reader could not see, such as a name
	// from a module in another file.
	Unknown Kind = iota
	Void
	Integer
	Logical
	Real
	Complex
	Character // a Fortran string; C's char is an Integer
	Pointer
	Array
	Struct // also a union, whose fields all start at offset 0
	Function
)

// Type describes a value and its layout.
type Type struct {
	Kind Kind
	// Size is in bytes; 0 when it is not a constant.
	Size     int64
	Align    int64
	Unsigned bool
	Volatile bool
	Const    bool
	Restrict bool
	// Wraps marks the result of a signed operation that may wrap around; see [MarkWrapping].
	Wraps bool
	// Enumeration marks a C enum, which is an Integer otherwise.
	Enumeration bool
	Union       bool
	// Polymorphic marks Fortran's CLASS: the object may be of any type that extends this one.
	Polymorphic bool
	// RunsCode marks a Fortran type whose objects cannot be made, copied or dropped without a call of the
	// program's: it, or a part of it, has a final procedure or a type-bound assignment, or is not in sight.
	RunsCode bool
	// Deep marks a Fortran type with an allocatable component, at any depth but behind a pointer: a copy allocates.
	// Initialized marks one that gives a component, at such a depth, a default value.
	Deep, Initialized bool
	// Symbol identifies a derived type in every file, and Ancestors the types that it extends, nearest first.
	// CLASS(*) is a Polymorphic Struct without one.
	Symbol    string
	Ancestors []string
	// Definition is set for a derived type.
	Definition *Definition
	// KindSymbol is the Symbol of the module's constant that gives a number its kind, if one does.
	KindSymbol string
	// KindUnseen is set if the kind comes from a module that is not in sight. Size is then a guess, under a Setting.
	KindUnseen bool
	// Spelling is how the source names a scalar type or struct, with its
	// macros and kind parameters: "REAL(WP)", "DATA_TYPE". Empty if implied, or if the
	// declaration is another scope's; [Routine.Spell] then looks for a spelling.
	Spelling string
	// Setting, if not empty, identifies an included declaration or a macro that may give the type
	// another size when the output is compiled. Types with one Setting change together.
	Setting string

	// Elem is the element of an Array, the target of a Pointer or the result
	// of a Function.
	Elem *Type
	// Dims lists an Array's dimensions, fastest varying first. A C array has
	// one, and its Elem may be another array.
	Dims []Dim
	// Len is the length of a Character; nil if it is assumed, as in LEN=*, or deferred.
	Len Expr
	// DeferredLen marks CHARACTER(LEN=:), whose length is set by allocation or association.
	DeferredLen bool
	Fields      []*Field
	// Params are a Function's parameter types, if it has a prototype.
	Params   []*Type
	Variadic bool
}

// Dim holds inclusive bounds, evaluated when the declaration is reached.
// Upper is nil for an assumed size; both are nil for a deferred or assumed shape.
type Dim struct {
	Lower, Upper Expr
	// Start is the lower bound of an assumed shape: 1 for A(:), 0 for A(0:). It is nil for any other shape.
	Start Expr
}

// Field is a member of a Struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int64
	// Bits is the width of a bit-field, which starts BitOffset bits after Offset.
	Bits, BitOffset int
	// Allocatable, Pointer and Contiguous are Fortran's attributes of those names. With either of the first two,
	// the field holds a descriptor, and a [Member] stands for the object of Type that it leads to.
	// Types may be recursive through such fields. The Type of a pointer that the file never names is Unknown.
	Allocatable, Pointer, Contiguous bool
	// LengthOffset locates the length of a CHARACTER(:) component.
	LengthOffset int64
	// Init is the default value of a component, or nil.
	Init Expr
	// PrivateTo is the only [Routine.Module] that may name the component, or "" if all may.
	PrivateTo string
	// Binding marks a type-bound procedure that the object's dynamic type selects. It takes no room, and is
	// not among the Fields; nor is an extended type's parent component, or the RE or IM of a complex number.
	Binding bool
}

// The types that generated code uses. Readers may share them.
var (
	UnknownType = &Type{}
	Int32       = &Type{Kind: Integer, Size: 4, Align: 4}
	Int64       = &Type{Kind: Integer, Size: 8, Align: 8}
	Bool        = &Type{Kind: Logical, Size: 4, Align: 4}
	Float64     = &Type{Kind: Real, Size: 8, Align: 8}
)

// IsArithmetic reports whether t is a number.
func (t *Type) IsArithmetic() bool { return t.Kind == Integer || t.IsFloat() }

// IsFloat reports whether arithmetic on t rounds.
func (t *Type) IsFloat() bool { return t.Kind == Real || t.Kind == Complex }

// IsScalar reports whether t is a single number, truth value or address.
func (t *Type) IsScalar() bool { return t.IsArithmetic() || t.Kind == Logical || t.Kind == Pointer }

// Element strips every level of array from t.
func (t *Type) Element() *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}

// SameScalar reports whether two scalar types hold the same values in the same way.
func SameScalar(a, b *Type) bool {
	return a.Kind == b.Kind && a.Size == b.Size && a.Unsigned == b.Unsigned
}

// Unqualified returns t without const, volatile and restrict.
func (t *Type) Unqualified() *Type {
	plain := *t
	plain.Const, plain.Volatile, plain.Restrict = false, false, false
	return &plain
}

// PointerTo returns the type of a pointer to t.
func PointerTo(t *Type) *Type { return &Type{Kind: Pointer, Size: 8, Align: 8, Elem: t} }
