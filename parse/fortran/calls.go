package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers calls of functions and subroutines.

var voidType = &ir.Type{Kind: ir.Void}

// symbolOf keeps the compiler's own routines apart from namesakes in the program.
func (r *reader) symbolOf(sym *symbol) string {
	switch sym.subprogram(); {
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
	return &ir.RoutineRef{Typed: s.typed(name, t), Name: s.text(name), Symbol: sym.home.symbolOf(sym)}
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
	if part, isBound := callee.(*syntax.Component); isBound {
		object := s.expr(part.Base)
		if call := s.boundCall(&invocation{whole: e}, part, object, args); call != nil {
			return call
		}
		what := "a call of " + s.text(part) + ", a binding of a type that is not in sight or not modelled"
		return s.opaqueCall(e, voidType, what, append([]actual{{value: object}}, s.actuals(args, false)...))
	}
	name := s.nameOf(callee)
	if sym, d := s.search(name.Key); sym == nil && d == libraryDoubt {
		s.owner.local(name)
	}
	sym := s.lookup(name)
	if sym.isArray() || sym.function != nil || sym.is(constant|namelist|result) {
		s.fail(name, "%s is not a subroutine", s.text(name))
	}
	if sym.mayBeIntrinsic() && s.isIntrinsicSubroutine(sym.key) {
		sym.attrs |= intrinsic
	}
	return s.call(e, name, args, sym, false)
}

// invocation is a call, or a defined operation, being lowered.
type invocation struct {
	// whole is the call, and name what stands before its list.
	whole, name syntax.Expr
	args        []actual
	isFunction  bool
	// operator or binding is set as in [ir.CallForm].
	operator, binding string
}

func (c *invocation) unknownResult() *ir.Type {
	if c.isFunction {
		return ir.UnknownType
	}
	return voidType
}

func (s *scope) opaqueCall(e syntax.Expr, t *ir.Type, what string, args []actual) ir.Expr {
	var operands []ir.Expr
	for _, arg := range args {
		if arg.value != nil && !ir.Is[*ir.LabelRef](arg.value) {
			operands = append(operands, arg.value)
		}
	}
	return s.opaque(e, t, what, operands...)
}

func (s *scope) call(e syntax.Expr, name *syntax.Name, list []syntax.Expr, sym *symbol, isFunction bool) ir.Expr {
	if sym.is(foreign) && sym.home.isBuiltin && sym.key == "COMPILER_OPTIONS" {
		// Only a compiler knows the text. Our back end says -O, so that guards which ask for optimization pass.
		own := &ir.StringConst{Typed: s.typed(e, s.characterOf(2)), Value: "-O"}
		return &ir.OpaqueExpr{Typed: s.typed(e, someCharacter), What: sym.describeForeign(), Meaning: own}
	}
	if sym.is(foreign) || sym.is(constant|inCommon|saved|result) && !sym.is(procedure) {
		v := s.use(sym)
		operands := append([]ir.Expr{&ir.Ref{Typed: s.typed(name, v.Type), Var: v}}, s.operands(list...)...)
		return s.opaque(e, ir.UnknownType, sym.describeForeign(), operands...)
	}
	if !sym.is(procedure | generic | intrinsic) {
		sym.attrs, sym.stale = sym.attrs|procedure, true
	}
	c := &invocation{whole: e, name: name, args: s.actuals(list, isFunction), isFunction: isFunction}
	if sym.is(generic) {
		return s.genericCall(c, name, sym, list)
	}
	p := sym.subprogram()
	if p == nil {
		return s.implicitCall(c, sym)
	}
	if x := p.explicit(); x != nil {
		if call := s.callOf(c, &specific{explicitInterface: x, sym: sym, passed: -1}); call != nil {
			return call
		}
	}
	s.escaping[sym.home.symbolOf(sym)] = true
	what := "a call of " + s.text(name) + " that does not match a known interface"
	return s.opaqueCall(e, c.unknownResult(), what, c.args)
}

// implicitCall lowers a call of a procedure without an explicit interface, or of an intrinsic that has effects.
func (s *scope) implicitCall(c *invocation, sym *symbol) ir.Expr {
	t := voidType
	if c.isFunction {
		t = sym.elementType()
	}
	args, ok := c.args, !slices.ContainsFunc(c.args, actual.hasKeyword)
	if !ok && sym.is(intrinsic) {
		args, ok = inStandardOrder(sym.key, c.args)
	}
	if !ok {
		s.escaping[sym.home.symbolOf(sym)] = true
		return s.opaqueCall(c.whole, t, "a call of "+s.text(c.name)+" with keywords, and no interface in sight", c.args)
	}
	call := &ir.Call{Typed: s.typed(c.whole, t), Callee: s.callee(c, sym, t), ByReference: true}
	for _, arg := range args {
		s.addArgument(call, arg, nil)
	}
	call.Form = formOf(c, args, -1)
	return call
}

// callOf returns the call of a specific with an interface, or nil if the arguments do not match that.
func (s *scope) callOf(c *invocation, sp *specific) ir.Expr {
	args, ok := sp.associate(c)
	if !ok || c.isFunction != (sp.Result != nil) {
		return nil
	}
	if isDeclaration(s.stmt.Keyword) || s.stmt.Keyword == "FUNCTION" || s.defining != nil {
		s.markEscaping([]*specific{sp}) // the call is in no body, and other files work out the size of a result
	}
	call := &ir.Call{Typed: s.typed(c.whole, voidType), ByReference: true, Interface: sp.Interface}
	for i, arg := range args {
		s.addArgument(call, arg, sp.dummies[i])
	}
	if c.isFunction {
		call.T = s.resultType(sp.Result.Type)
	}
	if sp.object != nil {
		call.Callee = s.boundCallee(c, sp, &ir.Type{Kind: ir.Function, Elem: call.T})
	} else {
		call.Callee = s.callee(c, sp.sym, call.T)
	}
	if rank := rankOf(call.Args...); sp.isElemental && rank > 0 {
		call.Elemental = true
		if c.isFunction {
			call.T = shaped(call.T, rank)
		}
	}
	call.Form = formOf(c, args, sp.passed)
	call.NeedsInterface = slices.ContainsFunc(args, actual.isAbsent) || slices.ContainsFunc(sp.dummies, takesDescriptor)
	if what, t := whyOpaque(call, sp); what != "" {
		s.escaping[calleeSymbol(call)] = true
		if sp.object != nil && sp.passed < 0 {
			args = append(args, actual{value: sp.object})
		}
		if t == call.T {
			return meaning(s.opaqueCall(c.whole, t, what, args), call)
		}
		return s.opaqueCall(c.whole, t, what, args)
	}
	return call
}

// whyOpaque names a call that an [ir.Call] cannot describe, and gives the type of its result.
func whyOpaque(call *ir.Call, sp *specific) (what string, t *ir.Type) {
	hasUnknownRank := func(e ir.Expr) bool { return e.Type().Kind == ir.Unknown && !ir.Is[*ir.Absent](e) }
	switch {
	case sp.isElemental && slices.ContainsFunc(call.Args, hasUnknownRank):
		return "an elemental call with an argument of unknown rank", ir.UnknownType
	case sp.Result == nil:
	case sp.Result.Pointer:
		return "a function that gives a pointer", call.T
	case sp.Result.Allocatable && call.T.Element().Kind == ir.Character && call.T.Element().Size == 0:
		// gfortran keeps that length in a static variable of the caller, which threads would share.
		return "a function that gives a string of deferred length", call.T
	}
	return "", nil
}

func takesDescriptor(dummy *symbol) bool {
	if dummy == nil {
		return false
	}
	t := dummy.variable().Type
	return dummy.is(pointer|allocatable) || dummy.hasAssumedRank() || t.Element().Polymorphic ||
		t.Kind == ir.Array && t.Dims[0].Lower == nil
}

// formOf returns nil for a call that is a name and a plain list.
func formOf(c *invocation, args []actual, passed int) *ir.CallForm {
	form := &ir.CallForm{Operator: c.operator}
	if c.operator == "" && passed >= 0 {
		form.Binding, form.Object = c.binding, passed
	}
	if slices.ContainsFunc(args, actual.hasKeyword) {
		for _, arg := range args {
			form.Keywords = append(form.Keywords, arg.keyword)
		}
	}
	isPlainList := form.Keywords == nil && !slices.ContainsFunc(args, actual.isAbsent)
	if isPlainList && form.Operator == "" && form.Binding == "" {
		return nil
	}
	return form
}

func (s *scope) callee(c *invocation, sym *symbol, result *ir.Type) ir.Expr {
	typed := s.typed(c.name, &ir.Type{Kind: ir.Function, Elem: result})
	if c.operator != "" {
		typed.Node = unwritten(typed.Node)
	}
	if sym.isVariable() {
		return &ir.Ref{Typed: typed, Var: s.use(sym)}
	}
	if c.operator != "" {
		return &ir.RoutineRef{Typed: typed, Name: sym.name, Symbol: sym.home.symbolOf(sym)}
	}
	ref := s.routineRef(c.name.(*syntax.Name), sym)
	ref.T = typed.T
	return ref
}

// unwritten locates a part of a call that has no text, and that does not keep the call from being written anew.
func unwritten(at ir.Node) ir.Node {
	if at.Origin == ir.Written {
		at.Origin = ir.Rebuilt
	}
	return at
}

// resultType drops the extents, the lengths and the spelling that are in the callee's terms.
func (s *scope) resultType(t *ir.Type) *ir.Type {
	elem := spelled(t.Element(), "")
	if elem.Kind == ir.Character && elem.Size == 0 {
		elem = someCharacter
	} else if elem.Kind == ir.Character {
		elem = s.characterOf(elem.Size)
	}
	varies := func(d ir.Dim) bool { return ir.IsConfigurable(d.Lower) || ir.IsConfigurable(d.Upper) }
	if t.Kind != ir.Array || t.Size == 0 || slices.ContainsFunc(t.Dims, varies) {
		return shaped(elem, len(t.Dims))
	}
	array := s.portable(t)
	array.Elem = elem
	return array
}
