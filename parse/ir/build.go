package ir

// This file builds nodes for generated code, folding what a person would.

// NewInt returns an integer constant of type t.
func NewInt(value int64, t *Type) Expr { return &IntConst{Typed{T: t}, value} }

// NewBool returns a truth value.
func NewBool(value bool) Expr {
	if value {
		return NewInt(1, Bool)
	}
	return NewInt(0, Bool)
}

// NewRef returns a use of v.
func NewRef(v *Var) Expr { return &Ref{Typed{T: v.Type}, v} }

// NewIndex returns an element of the array v.
func NewIndex(v *Var, subs ...Expr) Expr { return &Index{Typed{T: v.Type.Elem}, NewRef(v), subs} }

// NewAssign returns target = value, converting as an assignment does.
func NewAssign(target, value Expr) Stmt {
	if t := target.Type(); t.IsScalar() && !SameScalar(t, value.Type()) {
		value = &Convert{Typed{T: t}, value, true}
	}
	return &Assign{Target: target, Value: value}
}

// NewConvert returns x as a value of type t.
func NewConvert(x Expr, t *Type) Expr {
	if convert, ok := x.(*Convert); ok && convert.Implicit && convert.X.Type().IsScalar() {
		// The conversion was implied by a context that x is now leaving.
		x = NewConvert(NewConvert(convert.X, convert.X.Type()), convert.T)
	}
	if SameScalar(x.Type(), t) {
		return x
	}
	if value, ok := Literal(x); ok && t.Kind == Integer && t.Holds(value) {
		return NewInt(value, t)
	}
	return &Convert{Typed{T: t}, x, false}
}

// NewIntrinsic returns a call of an intrinsic whose result has the type of its arguments.
func NewIntrinsic(name string, args ...Expr) Expr {
	return &Intrinsic{Typed: Typed{T: args[0].Type()}, Name: name, Args: args}
}

// Literal returns the value of an integer that is written as a number.
func Literal(e Expr) (int64, bool) {
	switch e := Bare(e).(type) {
	case *IntConst:
		return e.Value, e.T.Kind == Integer && isNumeral(e) && -1<<40 < e.Value && e.Value < 1<<40
	case *Convert:
		value, ok := Literal(e.X)
		return value, ok && e.Implicit && e.T.Kind == Integer && e.T.Holds(value)
	case *Unary:
		value, ok := Literal(e.X)
		return -value, ok && e.Op == Neg && !e.T.Unsigned
	}
	return 0, false
}

// isNumeral tells a number from a constant with a name, such as sizeof(x).
func isNumeral(e *IntConst) bool {
	text := e.Span.Text()
	return !e.HasText() || len(text) > 0 && '0' <= text[0] && text[0] <= '9'
}

// NewBinary returns x op y for operands of one type, or a pointer and an integer.
func NewBinary(op Op, x, y Expr) Expr {
	if value, ok := Literal(y); ok && x.Type().Kind == Integer {
		switch {
		case op == Add:
			return Offset(x, value)
		case op == Sub:
			return Offset(x, -value)
		case (op == Mul || op == Div) && value == 1:
			return x
		}
	}
	if value, ok := Literal(x); ok && op == Add && y.Type().Kind == Integer {
		return Offset(y, value)
	} else if ok && op == Mul && value == 1 {
		return y
	}
	t := x.Type()
	if op.IsComparison() {
		t = Bool
	}
	return &Binary{Typed{T: t}, op, x, y}
}

// Offset returns the integer x plus a constant.
func Offset(x Expr, by int64) Expr {
	if by == 0 {
		return x
	}
	t := x.Type()
	rest, own := SplitOffset(x)
	switch by += own; {
	case rest == nil:
		return NewInt(by, t)
	case by == 0:
		return rest
	case by < 0:
		return &Binary{Typed{T: t}, Sub, rest, NewInt(-by, t)}
	}
	return &Binary{Typed{T: t}, Add, rest, NewInt(by, t)}
}

// SplitOffset takes the number off the end of a sum. The rest of a number is nil.
func SplitOffset(x Expr) (rest Expr, offset int64) {
	if value, ok := Literal(x); ok {
		return nil, value
	}
	sum, ok := Bare(x).(*Binary)
	if !ok || sum.Op != Add && sum.Op != Sub || sum.T.Unsigned || sum.T.Wraps || sum.Origin == Expanded ||
		!IsWritable(sum.X) || !IsWritable(sum.Y) {
		return x, 0
	}
	value, ok := Literal(sum.Y)
	if !ok {
		return x, 0
	}
	if sum.Op == Sub {
		value = -value
	}
	rest, offset = SplitOffset(sum.X)
	return rest, offset + value
}

// NewNot returns the negation of a condition.
func NewNot(x Expr) Expr {
	switch x := Bare(x).(type) {
	case *Unary:
		if x.Op == Not && x.X.Type().Kind == Logical && IsWritable(x.X) {
			return Bare(x.X)
		}
	case *Binary:
		// An ordering of reals has no opposite, since either side may be NaN.
		exact := x.Op == Eq || x.Op == Ne || !x.X.Type().IsFloat()
		if x.Op.IsComparison() && exact && IsWritable(x.X) && IsWritable(x.Y) {
			return &Binary{Typed{T: Bool}, x.Op.Negated(), x.X, x.Y}
		}
	}
	return &Unary{Typed{T: Bool}, Not, x}
}

// Negated returns the comparison that holds of integers when op does not.
func (op Op) Negated() Op { return [...]Op{Ne, Eq, Ge, Gt, Le, Lt}[op-Eq] }

// Mirrored returns the comparison that holds with the operands exchanged.
func (op Op) Mirrored() Op { return [...]Op{Eq, Ne, Gt, Ge, Lt, Le}[op-Eq] }

// Join combines conditions with a logical operator. It skips nil ones, and
// returns nil if there are no others.
func Join(op Op, conds ...Expr) Expr {
	var joined Expr
	for _, c := range conds {
		if joined == nil {
			joined = c
		} else if c != nil {
			joined = &Binary{Typed{T: Bool}, op, joined, c}
		}
	}
	return joined
}

// IsWritable reports whether e can be written elsewhere without spelling out
// the inside of a macro.
func IsWritable(e Expr) bool {
	if convert, ok := e.(*Convert); ok && convert.Implicit {
		return IsWritable(convert.X)
	}
	_, isNumber := e.(*IntConst)
	writable := true
	if !e.At().HasText() && !isNumber && !Is[*Absent](e) {
		writable = e.At().Origin != Expanded || e.At().Span.Source == nil
		Operands(e, func(x Expr) { writable = writable && IsWritable(x) })
	}
	return writable
}

// NewUserFunction returns a call of a pure function of the program's in the form of an intrinsic.
func NewUserFunction(call *Call, name string) Expr {
	return &Intrinsic{Typed: Typed{T: call.T}, Name: "call of " + name, Spelling: name, Args: call.Args, IsUsers: true}
}

// IsUserFunction reports whether e was made by [NewUserFunction].
func IsUserFunction(e Expr) bool {
	function, ok := e.(*Intrinsic)
	return ok && function.IsUsers
}
