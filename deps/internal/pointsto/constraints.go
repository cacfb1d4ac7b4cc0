package pointsto

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file turns statements and expressions into constraints. The value of a struct or an array is its address.
//
//	s->next = p + 1        =>        what p points to, moved by any number of elements, is
//	                                 stored at the offset of next in what s points to

// untraceable lists the constructs that run code, or pass it pointers, in ways that the tree does not show.
var untraceable = []string{"a nested function", "a cleanup attribute"}

func (in *instance) statements(list []ir.Stmt) {
	ir.Walk(list, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			in.assign(s.Target, s.Value)
		case *ir.Declare:
			for i, init := range s.Inits {
				if init != nil {
					in.assignVar(s.Vars[i], init.Type(), in.value(init))
				}
			}
		case *ir.Return:
			if result := in.routine.Result; s.Value != nil && result != nil {
				in.assignVar(result, s.Value.Type(), in.value(s.Value))
			} else if s.Value != nil {
				in.effects(s.Value)
			}
		case *ir.Opaque:
			hidesCalls := s.ReturnsTwice && !s.Transparent
			in.hasFailed = in.hasFailed || hidesCalls || slices.Contains(untraceable, s.What)
			in.opaque(s.Operands)
		default:
			ir.Exprs(s, in.effects)
		}
		return true
	})
}

// initialize gives a static or global variable its initial values.
func (in *instance) initialize(v *ir.Var) {
	for _, init := range v.Init {
		if init.Value == nil {
			continue
		}
		at, t := move{offset: init.Offset}, init.Value.Type()
		if init.Count > 1 {
			at.stride = max(t.Size, 1)
		}
		if value := in.value(init.Value); value != nil {
			in.storeValue(in.moved(in.pointerTo(in.blockOf(v)), at), t, value)
		}
	}
}

// effects evaluates an expression whose value goes nowhere that a pointer could be made from.
func (in *instance) effects(e ir.Expr) {
	switch e.(type) {
	case *ir.Call, *ir.Update, *ir.BlockExpr, *ir.OpaqueExpr:
		in.value(e)
	default:
		ir.Operands(e, in.effects)
	}
}

func isAggregate(t *ir.Type) bool { return t.Kind == ir.Struct || t.Kind == ir.Array }

// value returns what an expression may point to.
func (in *instance) value(e ir.Expr) *node {
	switch e := e.(type) {
	case *ir.Ref:
		return in.valueOfVar(e.Var)
	case *ir.Index, *ir.Member, *ir.Deref:
		return in.valueInMemory(e)
	case *ir.AddressOf:
		return in.address(e.X)
	case *ir.Paren:
		return in.value(e.X)
	case *ir.Convert:
		return in.converted(e)
	case *ir.Unary:
		return in.arithmetic(e, e.Op != ir.Not)
	case *ir.Binary:
		return in.binary(e)
	case *ir.Intrinsic:
		return in.arithmetic(e, true)
	case *ir.Choice:
		in.effects(e.Cond)
		return in.either(in.value(e.Then), in.value(e.Else))
	case *ir.Update:
		return in.update(e)
	case *ir.Call:
		return in.call(e)
	case *ir.BlockExpr:
		in.statements(e.Body)
		if e.Value == nil {
			return nil
		}
		return in.value(e.Value)
	case *ir.Aggregate:
		return in.aggregate(e)
	case *ir.RoutineRef:
		return in.routineValue(e)
	case *ir.IntConst, *ir.RealConst, *ir.LabelRef:
		return nil
	case *ir.OpaqueExpr:
		in.opaque(e.Operands)
	}
	return in.fromOutside
}

func (in *instance) valueOfVar(v *ir.Var) *node {
	switch {
	case v.Storage == nil && v.Value != nil && v.Type.Kind == ir.Pointer:
		return in.value(v.Value)
	case v.Storage == nil || !carries(v.Type) && !isAggregate(v.Type):
		return nil
	case isRegister(v):
		return in.register(v)
	}
	return in.loadValue(in.pointerTo(in.blockOf(v)), v.Type)
}

func (in *instance) loadValue(address *node, t *ir.Type) *node {
	if isAggregate(t) || t.Kind == ir.Function {
		return address
	}
	return in.load(address, sizeOf(t))
}

func (in *instance) valueInMemory(e ir.Expr) *node {
	switch t := e.Type(); {
	case carries(t) || isAggregate(t):
		return in.loadValue(in.address(e), t)
	case in.mayPun(e):
		in.escape(in.load(in.address(e), sizeOf(t)))
	default:
		in.effects(e)
	}
	return nil
}

// mayPun reports whether a number may be read from the bytes of a pointer, or written over them.
func (in *instance) mayPun(e ir.Expr) bool {
	switch e := ir.Bare(e).(type) {
	case *ir.Member:
		return e.Base.Type().Union || in.mayPun(e.Base)
	case *ir.Index:
		return e.Base.Type().Kind == ir.Array && in.mayPun(e.Base) || in.file.AnyTypeAliases
	}
	return in.file.AnyTypeAliases
}

// address returns where a designator may be.
func (in *instance) address(e ir.Expr) *node {
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		if e.Var.Storage != nil {
			return in.pointerTo(in.blockOf(e.Var))
		}
		return in.fromOutside
	case *ir.Deref:
		return in.value(e.X)
	case *ir.Member:
		return in.moved(in.value(e.Base), toField(e.Base.Type(), e.Field))
	case *ir.Index:
		return in.advanced(in.value(e.Base), e.Subs[0], e.T)
	}
	return in.value(e)
}

// advanced returns a pointer plus or minus a count of elements. It stays in its block, whatever the count is made of.
func (in *instance) advanced(pointer *node, count ir.Expr, element *ir.Type) *node {
	if pointer == nil { // as in (char *)0 + address
		return in.madeFromNumber(count, in.value(count))
	}
	in.effects(count)
	if n, isLiteral := ir.Literal(count); isLiteral && n == 0 {
		return pointer
	}
	return in.moved(pointer, overElements(element))
}

func (in *instance) converted(e *ir.Convert) *node {
	from, to := e.X.Type(), e.T
	if to.Kind == ir.Logical || to.Kind == ir.Void {
		in.effects(e.X)
		return nil
	}
	value := in.value(e.X)
	switch {
	case to.Kind == ir.Struct && from.Kind != ir.Struct: // a cast to a union
		union := in.pointerTo(&block{})
		in.storeValue(union, from, value)
		return union
	case !carries(to) && !isAggregate(to):
		in.escape(value)
		return nil
	case to.Kind != ir.Pointer:
		return value
	case from.IsArithmetic():
		return in.madeFromNumber(e.X, value)
	case to.Elem.Kind == ir.Struct && from.Elem != nil && from.Elem.Kind != ir.Struct:
		return in.moved(value, move{leavesArray: true})
	case to.Elem.Kind == ir.Struct && from.Elem != nil && from.Elem.Size != to.Elem.Size:
		return in.moved(value, move{leavesArray: true})
	}
	return value
}

// madeFromNumber returns a pointer that is cast from an integer. If that was computed from a pointer
// on the spot, as in rounding one up, it stays in its block.
func (in *instance) madeFromNumber(number ir.Expr, value *node) *node {
	if n, isLiteral := ir.Literal(number); isLiteral && n == 0 {
		return nil
	}
	if isRounded(number) {
		return value
	}
	return in.either(value, in.fromOutside)
}

// isRounded reports whether an integer is a pointer that was moved or masked.
func isRounded(e ir.Expr) bool {
	switch e := ir.Bare(e).(type) {
	case *ir.Convert:
		return e.T.Size == pointerSize && (e.X.Type().Kind == ir.Pointer || isRounded(e.X))
	case *ir.Binary:
		isMask := e.Op == ir.BitAnd || e.Op == ir.BitOr
		movesBySize := (e.Op == ir.Add || e.Op == ir.Sub) && !ir.Contains(e.Y, isPointerValue)
		return (isMask || movesBySize) && isRounded(e.X)
	}
	return false
}

func isPointerValue(e ir.Expr) bool { return e.Type().Kind == ir.Pointer }

func (in *instance) binary(e *ir.Binary) *node {
	x, y := e.X, e.Y
	switch {
	case e.Op == ir.Comma:
		in.effects(x)
		return in.value(y)
	case e.Op == ir.Sub && isPointerValue(y) && ir.IsConstant(y): // as in p - (char *)0
		return in.arithmetic(e, true)
	case e.T.Kind != ir.Pointer:
		isTest := e.Op.IsComparison() || e.Op == ir.AndThen || e.Op == ir.OrElse
		return in.arithmetic(e, !isTest && !isPointerValue(x))
	case isPointerValue(y):
		x, y = y, x
	}
	return in.advanced(in.value(x), y, e.T.Elem)
}

// arithmetic returns the result of an operation on numbers, which may keep something of the pointers among them.
func (in *instance) arithmetic(e ir.Expr, keepsBits bool) (result *node) {
	if !keepsBits || e.Type().IsFloat() {
		in.effects(e)
		return nil
	}
	ir.Operands(e, func(x ir.Expr) { result = in.either(result, in.value(x)) })
	return in.moved(in.moved(result, move{leavesArray: true}), anywhere)
}

func (in *instance) update(e *ir.Update) *node {
	stored := in.assign(e.Target, e.Value)
	if e.Postfix {
		return in.value(e.Target)
	}
	return stored
}

func (in *instance) assign(target, value ir.Expr) *node {
	stored, t := in.value(value), target.Type()
	if v := ir.VarOf(ir.Bare(target)); syntax.HasStorage(v) {
		in.assignVar(v, t, stored)
		return stored
	}
	switch {
	case !carries(t) && !isAggregate(t) && in.mayPun(target):
		in.store(in.address(target), sizeOf(t), in.fromOutside)
	case stored == nil:
		in.effects(target)
	case t.Kind == ir.Pointer && in.routine != nil:
		in.storeAs(in.freshnessOf(in.routine).stores[target], in.address(target), pointerSize, stored)
	default:
		in.storeValue(in.address(target), t, stored)
	}
	return stored
}

// assignVar stores a value of type t. Without a prototype that may not be the type of the parameter.
func (in *instance) assignVar(v *ir.Var, t *ir.Type, value *node) {
	switch {
	case value == nil:
	case isAggregate(t) != isAggregate(v.Type) || !carries(v.Type) && !isAggregate(t):
		in.escapeValue(value, t)
		if carries(v.Type) || isAggregate(v.Type) {
			in.assignVar(v, v.Type, in.fromOutside)
		}
	case isRegister(v):
		in.flow(value, in.register(v))
	default:
		in.storeValue(in.pointerTo(in.blockOf(v)), v.Type, value)
	}
}

func (in *instance) storeValue(address *node, t *ir.Type, value *node) {
	if !isAggregate(t) {
		in.store(address, sizeOf(t), value)
		return
	}
	for _, part := range carryingParts(t) {
		at := move{offset: part.start}
		in.store(in.moved(address, at), part.width, in.load(in.moved(value, at), part.width))
	}
}

func (in *instance) escapeValue(value *node, t *ir.Type) {
	if isAggregate(t) {
		value = in.load(value, sizeOf(t))
	}
	in.escape(value)
}

func (in *instance) aggregate(e *ir.Aggregate) *node {
	whole := in.pointerTo(&block{})
	for i, item := range e.Items {
		at := anywhere
		if i < len(e.Offsets) {
			at = move{offset: e.Offsets[i]}
		}
		if value := in.value(item); value != nil {
			in.storeValue(in.moved(whole, at), item.Type(), value)
		}
	}
	if isAggregate(e.T) {
		return whole
	}
	in.escape(whole) // a scalar compound literal, whose address may be taken
	return in.fromOutside
}

// opaque allows for an operation that may do anything with its operands.
func (in *instance) opaque(operands []ir.Expr) {
	for _, operand := range operands {
		operand = ir.Bare(operand)
		t := operand.Type()
		in.escape(in.value(operand))
		if !syntax.IsDesignator(operand) || !carries(t) {
			continue
		}
		if v := ir.VarOf(operand); v != nil {
			in.assignVar(v, t, in.fromOutside)
		} else {
			in.store(in.address(operand), sizeOf(t), in.fromOutside)
		}
	}
}
