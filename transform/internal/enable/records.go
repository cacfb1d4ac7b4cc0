package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// SpellOutRecords updates a record component by component, where a constructor or a procedure does just that.
// Each component may then turn out to be a reduction.
//
//	TOTAL = TOTAL + TALLY(E, 1)       =>       TOTAL%ENERGY = TOTAL%ENERGY + E
//	                                           TOTAL%COUNT = TOTAL%COUNT + 1
func SpellOutRecords(n *pass.Nest) *pass.Rewrite {
	if len(n.Facts.Obstacles) > 0 {
		return nil
	}
	v := version.New(version.Inline)
	isChanged := false
	body := build.ReplaceStmts(n.Loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		carries := func(d *deps.Dependence) bool { return d.Source.Stmt == s || d.Sink.Stmt == s }
		speller, isUpdate := &recordSpeller{n: n}, false
		var parts []ir.Stmt
		if update, ok := s.(*ir.Assign); ok && isFlatRecord(n, update.Target.Type()) {
			isUpdate = ir.Contains(update.Value, func(e ir.Expr) bool { return ir.Same(e, update.Target) })
			parts = speller.assignments(update)
		} else if evaluation, ok := s.(*ir.Eval); ok && ir.Is[*ir.Call](evaluation.X) {
			parts = speller.statements(evaluation.X.(*ir.Call))
		}
		if parts == nil || !isUpdate && !slices.ContainsFunc(n.Facts.Carried, carries) {
			return nil, false
		}
		isChanged = true
		v.Inlined = ir.AppendNew(v.Inlined, speller.inlined...)
		return parts, true
	})
	if !isChanged || len(n.Facts.Carried) == 0 {
		return nil
	}
	return &pass.Rewrite{Version: v, Loop: build.CopyLoop(build.WithBody(n.Loop, body))}
}

// maxComponents bounds the statements that stand for one.
const maxComponents = 12

// isFlatRecord reports whether a type is a few numbers, all of which the routine may name.
func isFlatRecord(n *pass.Nest, t *ir.Type) bool {
	isOther := func(f *ir.Field) bool {
		return !f.Type.IsScalar() || f.Pointer || f.Allocatable || !n.Routine.CanName(f)
	}
	return t.Kind == ir.Struct && t.Symbol != "" && !t.RunsCode && len(t.Fields) <= maxComponents &&
		!slices.ContainsFunc(t.Fields, isOther)
}

// recordSpeller finds the value of each component of a record.
type recordSpeller struct {
	n       *pass.Nest
	inlined []*ir.Routine
	depth   int
}

// assignments returns nil unless each component's new value needs none of those that are stored before it.
func (r *recordSpeller) assignments(s *ir.Assign) (parts []ir.Stmt) {
	var stored []string
	isStored := func(e ir.Expr) bool {
		member, ok := e.(*ir.Member)
		return ok && slices.Contains(stored, member.Field.Name)
	}
	for _, field := range s.Target.Type().Fields {
		target, value := memberOf(s.Target, field), r.component(s.Value, field.Name, nil)
		if value == nil || ir.HasEffects(value) || ir.HasEffects(target) || !ir.IsWritable(value) {
			return nil
		}
		if r.readsAny(value, s.Target, isStored) || ir.Contains(s.Target, isStored) {
			return nil
		}
		parts, stored = append(parts, ir.NewAssign(target, value)), append(stored, field.Name)
	}
	return parts
}

// statements returns those of a subroutine that only sets components of its first argument, in the terms of the loop.
func (r *recordSpeller) statements(call *ir.Call) (parts []ir.Stmt) {
	callee := r.n.Program.Callee(call)
	if callee == nil || callee.Result != nil || !r.passesRecord(call, callee) {
		return nil
	}
	own := &frame{arguments: map[*ir.Var]ir.Expr{}}
	for i, param := range callee.Params {
		own.arguments[param] = call.Args[i]
	}
	for _, s := range ir.WithoutNoOps(callee.Body, nil) {
		set, ok := s.(*ir.Assign)
		if !ok || len(parts) == maxComponents {
			return nil
		}
		member, ok := set.Target.(*ir.Member)
		if !ok || ir.VarOf(member.Base) != callee.Params[0] || member.Field.Pointer || member.Field.Allocatable {
			return nil
		}
		target, value := r.number(member, own), asField(r.number(set.Value, own), member.Field)
		if target == nil || value == nil || !target.Type().IsScalar() || !ir.IsWritable(value) {
			return nil
		}
		parts = append(parts, ir.NewAssign(target, value))
	}
	r.inlined = ir.AppendNew(r.inlined, callee)
	return parts
}

// passesRecord reports whether a call's first argument is a record, and no store into it can change the others.
func (r *recordSpeller) passesRecord(call *ir.Call, callee *ir.Routine) bool {
	if call.Interface == nil || call.Elemental || len(call.Args) == 0 || len(call.Args) != len(callee.Params) {
		return false
	}
	isOther := func(v *ir.Var) bool {
		return v == nil || v.Optional || v.Pointer || v.Allocatable || v.Type.Volatile || v.Intent == ir.IntentOut
	}
	isFinalized := func(v *ir.Var) bool { return v.Type.Element().RunsCode && !slices.Contains(callee.Params, v) }
	if slices.ContainsFunc(callee.Params, isOther) || slices.ContainsFunc(callee.Vars, isFinalized) {
		return false
	}
	record, param := ir.VarOf(call.Args[0]), callee.Params[0]
	if record == nil || record.Storage == nil || record.Storage.Class == ir.Indirect || record.Target ||
		record.Type.Kind != ir.Struct || record.Type.Symbol != param.Type.Symbol || param.Storage.Class != ir.Reference {
		return false
	}
	mayBeRecord := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Storage != nil && (v.Storage == record.Storage || v.Storage.Class == ir.Indirect)
	}
	return !slices.ContainsFunc(call.Args, ir.HasEffects) &&
		!slices.ContainsFunc(call.Args[1:], func(arg ir.Expr) bool { return ir.Contains(arg, mayBeRecord) })
}

// readsAny reports whether a value may read one of some components of a record. A pointer may lead to any.
func (r *recordSpeller) readsAny(value, record ir.Expr, isAmong func(ir.Expr) bool) bool {
	return ir.Contains(value, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Member:
			return e.Field.Pointer || isAmong(e) && shareComponents(e.Base.Type().Element(), record.Type())
		case *ir.Intrinsic:
			isRecord := func(arg ir.Expr) bool { return arg.Type().Element().Kind == ir.Struct }
			return !ir.IsInquiry(e) && slices.ContainsFunc(e.Args, isRecord)
		}
		v := ir.VarOf(e)
		return v != nil && v.Storage != nil && v.Storage.Class == ir.Indirect
	})
}

// shareComponents reports whether two types are one, or one extends the other.
func shareComponents(a, b *ir.Type) bool {
	return a.Symbol == b.Symbol || slices.Contains(a.Ancestors, b.Symbol) || slices.Contains(b.Ancestors, a.Symbol)
}

func memberOf(record ir.Expr, field *ir.Field) ir.Expr {
	return &ir.Member{Typed: ir.Typed{T: field.Type}, Base: record, Field: field}
}

// frame holds the arguments of a function that is being spelled out, and the frame in which they are to be read.
type frame struct {
	arguments map[*ir.Var]ir.Expr
	caller    *frame
}

// component returns a component of a value in the terms of the loop, or nil. The loop's own frame is nil.
func (r *recordSpeller) component(record ir.Expr, name string, in *frame) ir.Expr {
	isNamed := func(f *ir.Field) bool { return f.Name == name }
	switch e := ir.Bare(record).(type) {
	case *ir.Aggregate:
		if i := slices.IndexFunc(e.Fields, isNamed); i >= 0 {
			return asField(r.number(e.Items[i], in), e.Fields[i])
		}
	case *ir.Call:
		return r.result(e, name, in)
	case *ir.Ref, *ir.Index, *ir.Member:
		if in != nil && in.arguments[ir.VarOf(e)] != nil {
			return r.component(in.arguments[ir.VarOf(e)], name, in.caller)
		}
		fields := e.Type().Fields
		if i := slices.IndexFunc(fields, isNamed); in == nil && i >= 0 && r.n.Routine.CanName(fields[i]) {
			return memberOf(e, fields[i])
		}
	}
	return nil
}

func asField(value ir.Expr, field *ir.Field) ir.Expr {
	if value == nil || !value.Type().IsScalar() {
		return nil
	}
	return ir.NewConvert(value, field.Type)
}

// maxSpelledCalls bounds the calls that are spelled out inside each other.
const maxSpelledCalls = 4

// result returns a component of what a function returns, if its statements only set each of those, once.
func (r *recordSpeller) result(call *ir.Call, name string, in *frame) (value ir.Expr) {
	callee := r.n.Program.Callee(call)
	if callee == nil || callee.Result == nil || call.Elemental || r.depth == maxSpelledCalls {
		return nil
	}
	own := &frame{arguments: map[*ir.Var]ir.Expr{}, caller: in}
	for i, param := range callee.Params {
		isCall := func(e ir.Expr) bool { return ir.Is[*ir.Call](e) && e.Type().Kind != ir.Struct }
		if ir.Contains(call.Args[i], isCall) {
			return nil
		}
		own.arguments[param] = call.Args[i]
	}
	r.depth++
	defer func() { r.depth-- }()
	r.inlined = ir.AppendNew(r.inlined, callee)
	for _, s := range ir.WithoutNoOps(callee.Body, nil) {
		set, ok := s.(*ir.Assign)
		if !ok || ir.Mentions(set.Value, callee.Result) || !r.isPure(set.Value) {
			return nil
		}
		switch member, isMember := set.Target.(*ir.Member); {
		case ir.VarOf(set.Target) == callee.Result:
			value = r.component(set.Value, name, own)
		case !isMember || ir.VarOf(member.Base) != callee.Result:
			return nil
		case member.Field.Name == name:
			value = asField(r.number(set.Value, own), member.Field)
		}
	}
	if slices.ContainsFunc(call.Args, func(arg ir.Expr) bool { return !r.isPure(arg) }) {
		return nil
	}
	return value
}

// isPure reports whether a value may be left out, or computed again.
func (r *recordSpeller) isPure(e ir.Expr) bool {
	return !ir.Contains(e, func(x ir.Expr) bool {
		call, ok := x.(*ir.Call)
		return ok && (call.Interface == nil || !call.Interface.Pure) || ir.Is[*ir.OpaqueExpr](x)
	})
}

// number returns a scalar in the terms of the loop, or nil. What a function names itself may mean nothing there.
func (r *recordSpeller) number(e ir.Expr, in *frame) ir.Expr {
	if in == nil {
		return e
	}
	var operands []ir.Expr
	if !ir.Is[*ir.Member](e) {
		ir.Operands(e, func(x ir.Expr) { operands = append(operands, r.number(x, in)) })
	}
	if slices.Contains(operands, nil) {
		return nil
	}
	typed := ir.Typed{T: build.WithoutNames(e.Type())}
	switch e := e.(type) {
	case *ir.Member:
		return r.component(e.Base, e.Field.Name, in)
	case *ir.Ref:
		if arg := in.arguments[e.Var]; arg != nil {
			return r.number(arg, in.caller)
		}
	case *ir.IntConst:
		return ir.NewInt(e.Value, typed.T)
	case *ir.Paren:
		return &ir.Paren{Typed: typed, X: operands[0]}
	case *ir.Unary:
		return &ir.Unary{Typed: typed, Op: e.Op, X: operands[0]}
	case *ir.Binary:
		return &ir.Binary{Typed: typed, Op: e.Op, X: operands[0], Y: operands[1]}
	case *ir.Convert:
		return ir.NewConvert(operands[0], typed.T)
	case *ir.Intrinsic:
		if slices.Contains([]string{"max", "min", "abs"}, e.Name) && !r.n.Routine.Hidden[e.Name] {
			return ir.NewIntrinsic(e.Name, operands...)
		}
	}
	return nil
}
