package ir

// Expr is a typed expression. Operands of arithmetic and comparisons have been
// converted to a common type, and the right side of an assignment to the type
// of the left, by [Convert] nodes.
type Expr interface {
	At() *Node
	Type() *Type
}

// Typed is the part that all expressions share.
type Typed struct {
	Node
	T *Type
}

// Type returns the type of the expression's value.
func (t *Typed) Type() *Type { return t.T }

// Op is a unary or binary operator.
type Op uint8

const (
	Add Op = iota
	Sub
	Mul
	Div // truncates integers towards zero
	Rem // takes the sign of the dividend
	Pow
	Neg
	Plus
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Not
	And // Fortran may evaluate either operand first, or both
	Or
	AndThen // evaluates the right operand only if the left is true
	OrElse
	Eqv
	Neqv
	BitAnd
	BitOr
	BitXor
	BitNot
	Shl
	Shr
	Concat
	Comma
)

// IsComparison reports whether op is one of the six relations.
func (op Op) IsComparison() bool { return Eq <= op && op <= Ge }

type (
	// IntConst is an integer or, with a Logical type, 0 or 1.
	IntConst struct {
		Typed
		Value int64
	}

	// RealConst keeps its digits, in the form that strconv.ParseFloat reads.
	RealConst struct {
		Typed
		Digits string
	}

	// StringConst is a character, Hollerith or C string constant.
	StringConst struct {
		Typed
		Value     string
		Hollerith bool
	}

	// Ref names a variable or a named constant. The use of a macro that expands
	// to a whole constant expression is a Ref to a Configurable constant.
	Ref struct {
		Typed
		Var *Var
	}

	// RoutineRef names a routine as a value. Name is as written, and may be a generic name or a local one;
	// Symbol is that of the specific routine.
	RoutineRef struct {
		Typed
		Name, Symbol string
		// IsSystem is set if a system header declares it.
		IsSystem bool
	}

	// LabelRef is a label as a value: an alternate return, or the right side of ASSIGN.
	LabelRef struct {
		Typed
		Label *Label
	}

	// Index selects an element of Base, which is an array or a pointer. Subs
	// follow the order of [Type.Dims]. With a [Triplet] or an array among them
	// it is a section, and has an Array type.
	Index struct {
		Typed
		Base Expr
		Subs []Expr
	}

	// Triplet is a range of subscripts. Any part may be nil.
	Triplet struct {
		Typed
		Lo, Hi, Step Expr
	}

	// Substring is Base(Lo:Hi). Either bound may be nil.
	Substring struct {
		Typed
		Base, Lo, Hi Expr
	}

	// Member selects a field of a struct. C's p->f is a Member of a [Deref].
	// With an array for Base it is an array too, as A(:)%X is. In A(:)%Y(2) it has
	// the type of Y, and the [Index] above it has the rank of A(:).
	Member struct {
		Typed
		Base  Expr
		Field *Field
	}

	// Deref is the object that a pointer points to.
	Deref struct {
		Typed
		X Expr
	}

	// AddressOf is the address of X. An array used as a pointer is a [Convert].
	AddressOf struct {
		Typed
		X Expr
	}

	// Paren keeps parentheses, which in Fortran fix the order of evaluation
	// and turn a variable into a value.
	Paren struct {
		Typed
		X Expr
	}

	// Unary applies Neg, Plus, Not or BitNot.
	Unary struct {
		Typed
		Op Op
		X  Expr
	}

	// Binary applies an operator. Adding an integer to a pointer, or subtracting
	// pointers, counts in elements.
	Binary struct {
		Typed
		Op   Op
		X, Y Expr
	}

	// Choice evaluates only the arm that Cond selects.
	Choice struct {
		Typed
		Cond, Then, Else Expr
	}

	// Convert changes the type of X. An Implicit one has no text of its own:
	// it is written as X is.
	Convert struct {
		Typed
		X        Expr
		Implicit bool
	}

	// Intrinsic is a call of a built-in function that has no effect and whose
	// value depends on its arguments alone. Name is generic and in lower case:
	// "max" for DMAX1 and fmax, "abs" for IABS and fabs. Spelling is the name as
	// written. A complex constant is "cmplx".
	Intrinsic struct {
		Typed
		Name, Spelling string
		Args           []Expr
		// Keywords, if not nil, has one entry for each of Args; see [Intrinsic.Keyword].
		Keywords []string
		// IsUsers marks a function of the program's that is known to be as pure. It may fail on other arguments.
		IsUsers bool
	}

	// Call calls the [RoutineRef], dummy procedure or function pointer in Callee.
	// With ByReference, an argument that designates storage passes that storage.
	// %VAL(X) is a [Paren] with ByValue set for its position.
	Call struct {
		Typed
		Callee      Expr
		Args        []Expr
		ByReference bool
		ByValue     []bool
		// NeedsInterface is set if an argument is left out, or passed with its shape.
		NeedsInterface bool
		// Interface is the callee's explicit interface, or nil. With one, Args match its Params one to one.
		Interface *Interface
		// Elemental is set if an elemental routine is given arrays. It then runs once for each element, in order.
		Elemental bool
		// Form is nil if the call is written as Callee and a plain list of Args.
		Form *CallForm
	}

	// Absent stands for an optional argument that a call leaves out.
	Absent struct{ Typed }

	// Inline is a use of a statement function. Expansion is its body with Args
	// put in; its other nodes are [Expanded].
	Inline struct {
		Typed
		Name      string
		Args      []Expr
		Expansion Expr
	}

	// Update is an assignment inside an expression. When Compound, Value reads
	// Target through the very same node, and Target's address is computed once.
	// A Postfix update yields the old value.
	Update struct {
		Typed
		Target, Value     Expr
		Compound, Postfix bool
	}

	// ImpliedDo repeats the Items of an I/O list or an array constructor.
	ImpliedDo struct {
		Typed
		Index        *Var
		Lo, Hi, Step Expr
		Items        []Expr
	}

	// Aggregate is an array constructor, a compound literal or the initializer
	// of an automatic array or struct. Offsets, if set, places each item in
	// bytes, and Fields names those that are bit-fields; the rest is zero.
	// In a structure constructor Fields names every item, and the rest has its default value.
	Aggregate struct {
		Typed
		Items   []Expr
		Offsets []int64
		Fields  []*Field
	}

	// BlockExpr runs Body and yields Value, which may be nil.
	BlockExpr struct {
		Typed
		Body  []Stmt
		Value Expr
	}

	// OpaqueExpr is an expression that is not modelled. It may read and write
	// its Operands and anything that an unknown routine may.
	OpaqueExpr struct {
		Typed
		What     string
		Operands []Expr
		// Function, if set, names the intrinsic function or the operator that is applied to them.
		Function string
		// Meaning, if set, spells the expression out for a code generator.
		Meaning Expr
	}
)
