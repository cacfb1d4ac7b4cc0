package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

var voidType = &ir.Type{Kind: ir.Void}

// symbolOf keeps the compiler's own routines apart from namesakes in the program.
func (r *reader) symbolOf(sym *symbol) string {
	switch {
	case sym.link != "":
		return sym.link
	case sym.is(intrinsic):
		return "_gfortran_" + strings.ToLower(sym.key)
	}
	return r.file.Naming.Symbol(sym.key)
}

func (s *scope) routineRef(name *syntax.Name, sym *symbol) *ir.RoutineRef {
	s.owner.names[name.Key] = true
	if sym.link == "" {
		s.file.Reserved[sym.key] = true
	}
	t := &ir.Type{Kind: ir.Function, Elem: ir.UnknownType}
	return &ir.RoutineRef{Typed: s.typed(name, t), Name: s.text(name), Symbol: s.symbolOf(sym)}
}

// mayBeIntrinsic holds for a name that has at most been given a type.
func (sym *symbol) mayBeIntrinsic() bool {
	return sym.attrs&^(used|intrinsic) == 0 && sym.function == nil
}

func (s *scope) functionCall(e *syntax.Apply, name *syntax.Name, sym *symbol) ir.Expr {
	if sym.function != nil {
		return s.inline(e, sym)
	}
	if sym.mayBeIntrinsic() && sym.bound == nil {
		if entry := s.intrinsicNamed(sym); entry != nil {
			sym.attrs |= intrinsic
			return s.intrinsic(e, sym, entry)
		}
	}
	if sym.bound != nil || sym.is(constant|inCommon|saved|namelist|result) && !sym.is(procedure) && sym.elementType().Kind != ir.Unknown {
		s.fail(name, "%s is neither an array nor a function", s.text(name))
	}
	return s.call(e, name, e.Args, sym, true)
}

func (s *scope) subroutineCall(e syntax.Expr) ir.Expr {
	callee, args := e, []syntax.Expr(nil)
	if apply, ok := e.(*syntax.Apply); ok {
		callee, args = apply.Base, apply.Args
	}
	if _, isBound := callee.(*syntax.Component); isBound {
		return s.opaque(e, voidType, "a call through a derived type", s.operands(slices.Concat([]syntax.Expr{callee}, args)...)...)
	}
	name := s.nameOf(callee)
	sym := s.lookup(name)
	if sym.dims != nil || sym.function != nil || sym.is(constant|namelist|result) {
		s.fail(name, "%s is not a subroutine", s.text(name))
	}
	if sym.mayBeIntrinsic() && s.isIntrinsicSubroutine(sym.key) {
		sym.attrs |= intrinsic
	}
	return s.call(e, name, args, sym, false)
}

func (s *scope) call(e syntax.Expr, name *syntax.Name, args []syntax.Expr, sym *symbol, isFunction bool) ir.Expr {
	if sym.is(foreign) || sym.is(constant|inCommon|saved|result) && !sym.is(procedure) {
		v := s.use(sym)
		operands := append([]ir.Expr{&ir.Ref{Typed: s.typed(name, v.Type), Var: v}}, s.operands(args...)...)
		return s.opaque(e, ir.UnknownType, s.text(name)+", which comes from a module that is not in this file", operands...)
	}
	if !sym.is(procedure | generic | intrinsic) {
		sym.attrs, sym.stale = sym.attrs|procedure, true
	}
	t, isPlain := voidType, !sym.is(generic) && !slices.ContainsFunc(args, isNamed)
	if isFunction {
		t = s.resultType(sym)
	}
	if !isPlain {
		s.escaping[s.symbolOf(sym)] = true
		return s.opaque(e, t, "a call of "+s.text(name)+" through a generic name or with keywords", s.operands(args...)...)
	}
	call := &ir.Call{Typed: s.typed(e, t), Callee: s.callee(name, sym, t), ByReference: true}
	for i, arg := range args {
		s.addArgument(call, arg, sym.callee.param(i), isFunction)
	}
	call.NeedsInterface = sym.callee.needsInterface(len(args))
	if u := sym.callee; u != nil && (u.hasPrefix("ELEMENTAL") && rankOf(call.Args...) > 0 || u.returnsPointer()) {
		s.escaping[s.symbolOf(sym)] = true
		return s.opaque(e, shaped(t.Element(), max(len(t.Dims), rankOf(call.Args...))), "a call of "+s.text(name)+" that is elemental or gives a pointer", call.Args...)
	}
	return call
}

func isNamed(e syntax.Expr) bool {
	_, named := e.(*syntax.Named)
	return named
}

func (s *scope) callee(name *syntax.Name, sym *symbol, result *ir.Type) ir.Expr {
	t := &ir.Type{Kind: ir.Function, Elem: result}
	if sym.isVariable() {
		return &ir.Ref{Typed: s.typed(name, t), Var: s.use(sym)}
	}
	ref := s.routineRef(name, sym)
	ref.T = t
	return ref
}

// param returns a dummy argument of an interface, or nil if it is not known.
func (u *unit) param(i int) *symbol {
	if u == nil || u.scope == nil {
		return nil
	}
	if heading, ok := u.heading.Shape.(*syntax.Heading); ok && i < len(itemsOf(heading.Params)) {
		return u.scope.symbols[syntax.Key(heading.Params.Items[i])]
	}
	return nil
}

// needsInterface reports whether a call with that many arguments is more than their addresses.
func (u *unit) needsInterface(count int) bool {
	for i := 0; u.param(i) != nil; i++ {
		param := u.param(i)
		if dims := param.variable().Type.Dims; i >= count || param.is(pointer) || len(dims) > 0 && dims[0].Lower == nil {
			return true
		}
	}
	return false
}

func (u *unit) returnsPointer() bool {
	return u.scope != nil && u.scope.result != nil && u.scope.result.is(pointer)
}

// resultType drops extents and lengths that are in terms of the callee's dummies.
func (s *scope) resultType(sym *symbol) *ir.Type {
	u := sym.callee
	switch {
	case sym.is(generic):
		return ir.UnknownType
	case u == nil:
		return sym.elementType()
	case u.scope == nil || u.scope.result == nil:
		return ir.UnknownType
	}
	t := u.scope.result.variable().Type
	if t.Element().Kind == ir.Character && t.Element().Size == 0 {
		return shaped(someCharacter, len(t.Dims))
	}
	// The spelling may use a kind that only the callee can name.
	return shaped(spelled(t.Element(), ""), len(t.Dims))
}

func (s *scope) addArgument(call *ir.Call, arg syntax.Expr, param *symbol, isFunction bool) {
	var value ir.Expr
	isValue := param != nil && param.is(byValue)
	if star, ok := arg.(*syntax.Star); ok && star.Label != nil && !isFunction {
		value = &ir.LabelRef{Typed: s.typed(arg, s.types.integer), Label: s.useLabel(star.Label, jumpRole)}
	} else if passing, ok := arg.(*syntax.Passing); ok && passing.How != "LOC" {
		if value = s.expr(passing.X); passing.How == "VAL" {
			value, isValue = &ir.Paren{Typed: s.typed(arg, value.Type()), X: value}, true
		}
	} else if value = s.expr(arg); isValue {
		value = &ir.Paren{Typed: ir.Typed{Node: implied(value.At().Span), T: value.Type()}, X: value}
	} else if param != nil && param.is(pointer|target) {
		expose(value)
	}
	call.Args = append(call.Args, value)
	if isValue || call.ByValue != nil {
		call.ByValue = append(call.ByValue, make([]bool, len(call.Args)-len(call.ByValue))...)
		call.ByValue[len(call.Args)-1] = isValue
	}
}
