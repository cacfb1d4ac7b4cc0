package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file copies a routine for one call of it. The copy has no text: each of its names is the caller's or new.

type copier struct {
	*Form
	call   *ir.Call
	callee *ir.Routine
	file   *ir.File

	// values holds what the callee's scalars and structs become, and views its arrays.
	values map[*ir.Var]ir.Expr
	views  map[*ir.Var]*view
	labels map[*ir.Label]*ir.Label
	// entry binds the parameters, and exit is where RETURN goes.
	entry    []ir.Stmt
	exit     *ir.Label
	locals   []*ir.Var
	borrowed []*ir.Var
}

// view is an array of the callee's, as a pointer and a shape.
type view struct {
	first ir.Expr
	// lowers and strides go from the fastest varying dimension to the slowest. A stride counts elements.
	lowers, strides []ir.Expr
}

// newCopier returns nil for a call that cannot be inlined.
func (f *Form) newCopier(call *ir.Call) *copier {
	callee := f.Program.Callee(call)
	if callee == nil || call.ByValue != nil || call.NeedsInterface || slices.ContainsFunc(call.Args, ir.HasEffects) {
		return nil
	}
	file := f.Program.FileOf(callee)
	isAlike := file.Language == f.File.Language && !file.SignedWraps && !f.File.SignedWraps &&
		file.WatchesExceptions == f.File.WatchesExceptions && file.AnyTypeAliases == f.File.AnyTypeAliases
	isConditional := slices.ContainsFunc(file.Conditionals, func(group ir.Conditional) bool {
		return group.Span.Overlaps(callee.Span)
	})
	hasOtherWays := ir.ContainsStmt(callee.Body, func(s ir.Stmt) bool {
		return ir.Is[*ir.Entry](s) || ir.Is[*ir.OpenMP](s) && !ir.ContainsStmt([]ir.Stmt{s}, ir.IsLoop)
	})
	isVariadic := callee.Type != nil && callee.Type.Variadic
	if !isAlike || isConditional || hasOtherWays || isVariadic || len(callee.Hints) > 0 || callee.Host != nil {
		return nil
	}
	linkage := file.Linkage[callee.Name]
	isWeak := linkage != nil && linkage.Weak
	if callee == f.Routine || Size(callee.Body) > MaxSize || isWeak {
		return nil
	}
	return &copier{
		Form: f, call: call, callee: callee, file: file, exit: &ir.Label{},
		values: map[*ir.Var]ir.Expr{}, views: map[*ir.Var]*view{}, labels: map[*ir.Label]*ir.Label{},
	}
}

// commit notes that the copy is used.
func (c *copier) commit() {
	c.Program.RelyOnCallees(c.call)
	c.Inlined = ir.AppendNew(c.Inlined, c.callee)
	c.Borrowed = ir.AppendNew(c.Borrowed, c.borrowed...)
}

// body returns statements that do what the call does.
func (c *copier) body() (code []ir.Stmt, ok bool) {
	if !c.bindParameters(false) {
		return nil, false
	}
	code = c.list(c.callee.Body)
	if last := len(code) - 1; last >= 0 && ir.Is[*ir.Goto](code[last]) && code[last].(*ir.Goto).Target == c.exit {
		code = code[:last]
	}
	if ir.CountJumps(code)[c.exit] > 0 {
		code = append(code, &ir.LabelDef{Label: c.exit})
	}
	// A block of its own keeps the callee's jumps apart from the rest of the calling statement.
	return append(c.entry, &ir.Block{Body: code}), true
}

// withResult returns the calling statement with the result in place of the call, or nil.
func (c *copier) withResult(s ir.Stmt, call *ir.Call) ir.Stmt {
	if c.callee.Result == nil {
		return nil
	}
	t := c.callee.Result.Type
	if isAlike := call.T.IsScalar() && ir.SameScalar(call.T, t) || isRecord(call.T) && isRecord(t); !isAlike {
		return nil
	}
	result := c.variable(c.callee.Result)
	if result == nil {
		return nil
	}
	return respelledHead(s, func(e ir.Expr) ir.Expr {
		if e == ir.Expr(call) {
			return result
		}
		return nil
	})
}

// expression returns the value of a function that only computes one, or nil.
func (c *copier) expression() ir.Expr {
	result := c.callee.Result
	if result == nil || !c.call.T.IsScalar() || !ir.SameScalar(c.call.T, result.Type) || !c.bindParameters(true) {
		return nil
	}
	value := c.returned(flat(c.callee.Body))
	if len(c.entry)+len(c.locals) > 0 {
		return nil
	}
	return value
}

func (c *copier) returned(list []ir.Stmt) ir.Expr {
	if len(list) == 0 {
		return nil
	}
	switch s := list[0].(type) {
	case *ir.Return:
		if s.Value != nil && c.file.Language == ir.C {
			return c.expr(s.Value)
		}
	case *ir.Assign:
		isLast := len(list) == 1 || ir.Is[*ir.Return](list[1])
		if ir.VarOf(s.Target) == c.callee.Result && isLast && c.file.Language == ir.Fortran {
			return c.expr(s.Value)
		}
	case *ir.If:
		// Fortran's MERGE would evaluate both arms.
		if c.file.Language != ir.C || !c.call.T.IsArithmetic() {
			return nil
		}
		cond, then := c.expr(s.Cond), c.returned(flat(s.Then))
		otherwise := c.returned(flat(slices.Concat(s.Else, list[1:])))
		if cond != nil && then != nil && otherwise != nil {
			return &ir.Choice{Typed: ir.Typed{T: c.call.T}, Cond: cond, Then: explicit(then), Else: explicit(otherwise)}
		}
	}
	return nil
}

// bindParameters gives each parameter its argument. With isPure the callee stores nothing, and needs no copy of one.
func (c *copier) bindParameters(isPure bool) bool {
	var arrays []int
	for i, param := range c.callee.Params {
		if param == nil || param.Optional || param.Type.Volatile {
			return false
		}
		if param.Type.Kind == ir.Array || hasVariableSize(param.Type) {
			arrays = append(arrays, i)
		} else if !c.bindScalar(param, c.call.Args[i], isPure) {
			return false
		}
	}
	// The shapes of arrays use the scalars.
	return !slices.ContainsFunc(arrays, func(i int) bool { return !c.bindArray(c.callee.Params[i], c.call.Args[i]) })
}

func (c *copier) bindScalar(param *ir.Var, arg ir.Expr, isPure bool) bool {
	if param.Type.Kind == ir.Struct {
		return c.bindStruct(param, arg)
	}
	if !param.Type.IsScalar() || !ir.SameScalar(param.Type, arg.Type()) {
		return false
	}
	isByReference := param.Storage.Class == ir.Reference
	isDirect := !isByReference && (isPure || c.isStable(arg)) && !mayAssign(c.callee, param)
	switch {
	case isByReference && ir.VarOf(arg) != nil && ir.VarOf(arg).Storage != nil:
		c.values[param] = ir.NewRef(ir.VarOf(arg))
	case isDirect || isByReference && isPure:
		c.values[param] = arg
	case isByReference && isElement(arg):
		c.values[param] = &ir.Deref{Typed: ir.Typed{T: arg.Type()}, X: c.saved(param.Name, addressOf(arg))}
	default:
		c.values[param] = c.saved(param.Name, arg)
		ir.VarOf(c.values[param]).Reachable = param.Reachable
	}
	return true
}

// bindStruct binds a struct that is passed by value. [SplitStructs] takes a copy of one apart.
func (c *copier) bindStruct(param *ir.Var, arg ir.Expr) bool {
	if c.call.ByReference || param.Reachable || arg.Type().Kind != ir.Struct {
		return false
	}
	if ir.VarOf(arg) != nil && !mayAssign(c.callee, param) && c.isStable(arg) {
		c.values[param] = arg
		return true
	}
	c.values[param] = c.saved(param.Name, arg)
	return isRecord(arg.Type())
}

// isStable reports whether an argument has a value that no routine can change.
func (c *copier) isStable(arg ir.Expr) bool {
	switch e := ir.Bare(arg).(type) {
	case *ir.AddressOf:
		return ir.VarOf(e.X) != nil
	case *ir.Convert:
		return c.isStable(e.X)
	case *ir.Ref:
		if e.Var.Storage == nil || e.T.Kind == ir.Array {
			return true
		}
		return !c.call.ByReference && e.Var.Storage.Class == ir.Automatic && !e.Var.Reachable
	}
	return ir.IsConstant(arg)
}

// addressOf returns a pointer to an element, or to the first element of an array.
func addressOf(e ir.Expr) ir.Expr {
	return &ir.AddressOf{Typed: ir.Typed{T: ir.PointerTo(e.Type().Element())}, X: e}
}

// saved returns a temporary that gets a value on entry.
func (c *copier) saved(name string, value ir.Expr) ir.Expr {
	v := ir.NewTemporary(name, value.Type().Unqualified())
	c.locals = append(c.locals, v)
	c.entry = append(c.entry, build.Assign(v, explicit(value)))
	return ir.NewRef(v)
}

// bindArray makes a view of a Fortran array, or of a C pointer to rows of variable length.
func (c *copier) bindArray(param *ir.Var, arg ir.Expr) bool {
	var dims []ir.Dim
	element := param.Type
	if element.Kind == ir.Pointer {
		element = element.Elem
		dims = []ir.Dim{{Lower: ir.NewInt(0, ir.Int32)}}
		if mayAssign(c.callee, param) || arg.Type().Kind != ir.Pointer {
			return false
		}
	} else if startsArray(arg) {
		arg = addressOf(arg)
	} else {
		return false
	}
	for ; element.Kind == ir.Array; element = element.Elem {
		dims = slices.Concat(element.Dims, dims)
	}
	if !element.IsScalar() || !ir.SameScalar(element, arg.Type().Elem.Element()) {
		return false
	}
	first := &ir.Convert{Typed: ir.Typed{T: ir.PointerTo(element)}, X: arg, Implicit: true}
	v := &view{first: c.saved(param.Name, first)}
	stride := ir.NewInt(1, ir.Int64)
	for k, dim := range dims {
		lower := c.bound(dim.Lower)
		if lower == nil {
			return false
		}
		v.lowers = append(v.lowers, lower)
		v.strides = append(v.strides, stride)
		if k < len(dims)-1 {
			upper := c.bound(dim.Upper)
			if upper == nil {
				return false
			}
			stride = c.saved("stride", build.Times(stride, ir.Offset(build.Minus(upper, lower), 1)))
		}
	}
	c.views[param] = v
	return true
}

// startsArray reports whether an argument can stand for a dummy array: it is an element, or a whole array.
func startsArray(arg ir.Expr) bool {
	if isElement(arg) && arg.Type().IsScalar() {
		return true
	}
	v := ir.VarOf(arg)
	return v != nil && v.Type.Kind == ir.Array && v.Storage != nil
}

// bound returns the value that a bound has on entry, or nil.
func (c *copier) bound(e ir.Expr) ir.Expr {
	if e == nil || ir.HasEffects(e) {
		return nil
	}
	e = c.expr(e)
	if e == nil {
		return nil
	}
	e = ir.NewConvert(e, ir.Int64)
	if ir.IsConstant(e) {
		return e
	}
	return c.saved("bound", e)
}

func (c *copier) label(l *ir.Label) *ir.Label {
	if l != nil && c.labels[l] == nil {
		c.labels[l] = &ir.Label{}
	}
	return c.labels[l]
}

// list copies statements. One that has no copy becomes a STOP, which [Specialize] has to rule out.
func (c *copier) list(list []ir.Stmt) (code []ir.Stmt) {
	for _, s := range list {
		isCopied := true
		copied := c.statement(s, func(e ir.Expr) ir.Expr {
			if e == nil {
				return nil
			}
			e = c.expr(e)
			isCopied = isCopied && e != nil
			return e
		})
		if !isCopied {
			copied = []ir.Stmt{&ir.Stop{}}
		}
		code = append(code, copied...)
	}
	return code
}

func (c *copier) statement(s ir.Stmt, expr func(ir.Expr) ir.Expr) []ir.Stmt {
	one := func(s ir.Stmt) []ir.Stmt { return []ir.Stmt{s} }
	switch s := s.(type) {
	case *ir.Continue, *ir.Declaration:
		return nil
	case *ir.Assign, *ir.Eval, *ir.Declare:
		return c.simple(s, expr)
	case *ir.Block:
		return c.list(s.Body)
	case *ir.If:
		return one(&ir.If{Cond: expr(s.Cond), Then: c.list(s.Then), Else: c.list(s.Else)})
	case *ir.Loop:
		loop := &ir.Loop{Index: ir.VarOf(expr(ir.NewRef(s.Index))), Lo: expr(s.Lo), Hi: expr(s.Hi), Step: expr(s.Step)}
		loop.Body = c.list(s.Body)
		loop.Next, loop.Done = c.label(s.Next), c.label(s.Done)
		if loop.Index != nil && !slices.Contains(c.borrowed, loop.Index) {
			return one(loop)
		}
	case *ir.While:
		loop := &ir.While{Init: c.list(s.Init), Cond: expr(s.Cond), Body: c.list(s.Body), Post: c.list(s.Post)}
		loop.TestLast = s.TestLast
		loop.Next, loop.Done = c.label(s.Next), c.label(s.Done)
		return one(loop)
	case *ir.Cycle:
		return one(&ir.Cycle{Head: c.label(s.Head), Body: c.list(s.Body)})
	case *ir.LabelDef:
		return one(&ir.LabelDef{Label: c.label(s.Label)})
	case *ir.Goto:
		return one(&ir.Goto{Target: c.label(s.Target)})
	case *ir.Branch:
		branch := &ir.Branch{Kind: s.Kind, Value: expr(s.Value)}
		for _, target := range s.Targets {
			branch.Targets = append(branch.Targets, c.label(target))
		}
		return one(branch)
	case *ir.Return:
		leave := &ir.Goto{Target: c.exit}
		if s.Value == nil {
			return one(leave)
		}
		if c.file.Language == ir.C && c.callee.Result != nil {
			return append(c.simple(&ir.Assign{Target: ir.NewRef(c.callee.Result), Value: s.Value}, expr), leave)
		}
	}
	return one(&ir.Stop{})
}

// simple copies an assignment, a declaration or a call, once its effects have statements of their own.
func (c *copier) simple(s ir.Stmt, expr func(ir.Expr) ir.Expr) (code []ir.Stmt) {
	for _, part := range splitStatement(s) {
		switch part := part.(type) {
		case *ir.Assign:
			if part.Compound && ir.HasEffects(part.Target) {
				// The target's address is computed once.
				address := &ir.AddressOf{Typed: ir.Typed{T: ir.PointerTo(part.Target.Type())}, X: part.Target}
				pointer := ir.NewVar("place", address.T, ir.Automatic)
				target := &ir.Deref{Typed: ir.Typed{T: part.Target.Type()}, X: ir.NewRef(pointer)}
				code = append(code, &ir.Assign{Target: expr(ir.NewRef(pointer)), Value: expr(address)})
				part = &ir.Assign{Target: target, Value: spelledOut(part.Value, func(e ir.Expr) ir.Expr {
					if e == address.X {
						return target
					}
					return nil
				})}
			}
			if part.Value == nil {
				return []ir.Stmt{&ir.Stop{}}
			}
			code = append(code, &ir.Assign{Target: expr(part.Target), Value: expr(part.Value)})
		case *ir.Eval:
			code = append(code, &ir.Eval{X: expr(part.X)})
		case *ir.Declare:
			code = append(code, &ir.Stop{})
		default:
			code = append(code, c.list([]ir.Stmt{part})...)
		}
	}
	return code
}

// expr copies an expression, or returns nil.
func (c *copier) expr(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Ref:
		return c.reference(e.Var)
	case *ir.Index:
		if element, isViewed := c.element(e); isViewed {
			return element
		}
	case *ir.Member:
		return c.member(e)
	case *ir.Convert:
		return c.conversion(e)
	case *ir.Intrinsic:
		return c.intrinsic(e)
	case *ir.Aggregate:
		copied := &ir.Aggregate{Typed: ir.Typed{T: e.T}, Offsets: e.Offsets, Fields: e.Fields}
		for _, item := range e.Items {
			copied.Items = append(copied.Items, c.expr(item))
		}
		if !isRecord(e.T) || slices.Contains(copied.Items, nil) {
			return nil
		}
		return copied
	case *ir.Call:
		copied := &ir.Call{Typed: ir.Typed{T: e.T}, Callee: e.Callee, ByReference: e.ByReference, ByValue: e.ByValue}
		for _, arg := range e.Args {
			copied.Args = append(copied.Args, c.expr(arg))
		}
		if slices.Contains(copied.Args, nil) || c.Program.Callee(e) == nil && !c.isCopy(e) || e.NeedsInterface {
			return nil
		}
		return copied
	case *ir.Update:
		// The test of while (n-- > 0) keeps its update, so that the loop can be counted.
		target, value := c.expr(e.Target), c.expr(e.Value)
		if ir.VarOf(target) == nil || value == nil {
			return nil
		}
		return &ir.Update{Typed: ir.Typed{T: e.T}, Target: target, Value: value, Postfix: e.Postfix}
	}
	return simplified(withOperands(e, c.expr))
}

// simplified turns *&x, which an argument may have made, into x.
func simplified(e ir.Expr) ir.Expr {
	if target, ok := e.(*ir.Deref); ok {
		if address, ok := ir.Bare(target.X).(*ir.AddressOf); ok && address.X.Type() == target.T {
			return address.X
		}
	}
	return e
}

// element returns a reference to one of the callee's views, if e is one. It is nil if it cannot be copied.
func (c *copier) element(e *ir.Index) (element ir.Expr, isViewed bool) {
	var subs []ir.Expr
	var base ir.Expr = e
	for index, ok := e, true; ok; index, ok = ir.Bare(base).(*ir.Index) {
		subs = append(subs, index.Subs...)
		base = index.Base
	}
	array := ir.VarOf(ir.Bare(base))
	if array == nil || array.Storage == nil {
		return nil, false
	}
	if c.views[array] == nil {
		c.reference(array) // which may make a view of a variable in COMMON
	}
	v := c.views[array]
	if v == nil {
		return nil, false
	}
	if len(subs) > len(v.lowers) || e.T.Kind == ir.Array && c.file.Language != ir.C {
		return nil, true
	}
	position, skipped := ir.NewInt(0, ir.Int64), len(v.lowers)-len(subs)
	for k, sub := range subs {
		sub = c.expr(sub)
		if sub == nil || sub.Type().Kind != ir.Integer {
			return nil, true
		}
		steps := build.Minus(ir.NewConvert(sub, ir.Int64), v.lowers[skipped+k])
		position = build.Plus(position, build.Times(steps, v.strides[skipped+k]))
	}
	position = c.copyOf(position)
	if position == nil {
		return nil, true
	}
	// A row of a C array stands for its first element, whose address is all that can be taken of it.
	return &ir.Index{Typed: ir.Typed{T: v.first.Type().Elem}, Base: c.copyOf(v.first), Subs: []ir.Expr{position}}, true
}

// copyOf returns an expression that is already in the caller's terms, with nodes of its own.
func (c *copier) copyOf(e ir.Expr) ir.Expr {
	if isCall(e) || ir.Is[*ir.Update](e) {
		return e // which has just been copied, for this one use
	}
	return withOperands(e, c.copyOf)
}

func (c *copier) conversion(e *ir.Convert) ir.Expr {
	x := c.expr(e.X)
	switch {
	case x == nil:
		return nil
	case e.T.Kind == ir.Pointer && e.X.Type().Kind == ir.Array && x.Type().Kind != ir.Array:
		return addressOf(x)
	case e.T.Kind == ir.Pointer && e.Implicit && x.Type().Kind == ir.Pointer && x.Type().Elem.Kind != ir.Void:
		return x // a qualifier is added
	case e.T.Kind == ir.Pointer && !e.Implicit && !e.T.Elem.IsArithmetic():
		return nil
	}
	t := c.typeFor(e.T)
	if t == nil {
		return nil
	}
	return &ir.Convert{Typed: ir.Typed{T: t}, X: x, Implicit: e.Implicit}
}
