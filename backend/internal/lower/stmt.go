package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

func (f *function) statements(list []ir.Stmt) {
	for _, s := range list {
		f.statement(s)
	}
}

// locate attributes what follows to a piece of the source.
func (f *function) locate(node *ir.Node) {
	if node.Span.Source != nil {
		f.Builder.Span = &node.Span
	}
}

func (f *function) statement(s ir.Stmt) {
	f.locate(s.At())
	switch s := s.(type) {
	case *ir.Assign:
		f.assign(s)
	case *ir.Eval:
		f.evaluate(s.X)
	case *ir.If:
		f.either(func(yes, no *ssa.Block) { f.branch(s.Cond, yes, no) }, func() { f.statements(s.Then) }, func() { f.statements(s.Else) })
	case *ir.Loop:
		f.doLoop(s)
	case *ir.While:
		f.scoped(func() { f.while(s) })
	case *ir.Cycle:
		f.inLoop(s, f.label(s.Head), func() { f.statements(s.Body) })
	case *ir.LabelDef:
		f.enter(f.label(s.Label))
	case *ir.Goto:
		f.Jump(f.label(s.Target))
		f.startUnreachable()
	case *ir.Branch:
		f.multiway(s)
	case *ir.Switch:
		f.switchOn(s)
	case *ir.Return:
		f.leave(s.Value)
	case *ir.Stop:
		f.stop(s)
	case *ir.Entry:
		if s == f.entry {
			f.enter(f.entryBlock)
		}
	case *ir.IO:
		f.inputOutput(s)
	case *ir.Declare:
		f.declaration(s)
	case *ir.Block:
		f.scoped(func() { f.block(s) })
	case *ir.OpenMP:
		f.directive(s)
	case *ir.Opaque:
		f.opaqueStatement(s)
	case *ir.Continue, *ir.Declaration:
	default:
		f.refuse("this statement")
	}
}

func (f *function) label(label *ir.Label) *ssa.Block {
	if f.labels[label] == nil {
		f.labels[label] = f.NewBlock()
	}
	return f.labels[label]
}

// placeLabel puts a label that may be nil here.
func (f *function) placeLabel(label *ir.Label) {
	if label != nil {
		f.enter(f.label(label))
	}
}

// scoped ends the life of the variable-length arrays that body declares.
func (f *function) scoped(body func()) {
	top := f.stackTop
	body()
	f.stackTop = top
}

func (f *function) assign(s *ir.Assign) {
	switch t := s.Target.Type(); t.Kind {
	case ir.Array:
		f.assignArray(s.Target, s.Value)
	case ir.Character:
		f.assignText(f.text(s.Target), s.Value)
	case ir.Struct:
		f.assignStruct(s.Target, s.Value)
	default:
		f.update(&ir.Update{Target: s.Target, Value: s.Value, Compound: s.Compound})
	}
}

func (f *function) declaration(s *ir.Declare) {
	for i, v := range s.Vars {
		if v.Storage.Class != ir.Automatic {
			refuse(v.Decl, "%s, a local variable in a named register", v.Name)
		}
		if f.declare(v); s.Inits[i] != nil {
			f.initialize(f.variable(v), s.Inits[i])
		}
	}
}

// block makes the variables of a Fortran BLOCK. In C each has a statement for that.
func (f *function) block(s *ir.Block) {
	var locals []*ir.Var
	if f.isFortran() {
		locals = slices.DeleteFunc(slices.Clone(s.Locals), func(v *ir.Var) bool { return v.Storage == nil || v.Storage.Class != ir.Automatic })
	}
	for _, v := range locals {
		f.declare(v)
		f.zeroLocal(v)
	}
	f.statements(s.Body)
	for _, v := range locals {
		if isDeferred(v.Type) {
			f.release(v)
		}
	}
}

func (f *function) opaqueStatement(s *ir.Opaque) {
	switch {
	case s.What == "ALLOCATE":
		f.allocate(s)
	case s.What == "DEALLOCATE":
		for _, operand := range f.startAllocation(s) {
			f.release(f.allocatable(operand))
		}
	case s.Transparent:
		f.ReturnsTwice = f.ReturnsTwice || s.ReturnsTwice
		for _, size := range s.Operands {
			f.fixBound(size)
		}
		for _, body := range s.Bodies {
			f.statements(body)
		}
	default:
		for _, operand := range s.Operands {
			if inner, ok := operand.(*ir.OpaqueExpr); ok {
				f.meaningOf(inner)
			}
		}
		f.refuse("%s", s.What)
	}
}

func (f *function) stop(s *ir.Stop) {
	name, quiet := "_gfortran_stop_", f.Int(0)
	if s.Failure {
		name = "_gfortran_error_stop_"
	}
	f.passCode(name, s.Code, quiet)
	f.startUnreachable()
}

// passCode calls the routine for STOP or PAUSE that suits its code, which may be nil.
func (f *function) passCode(prefix string, code ir.Expr, rest ...*ssa.Value) {
	switch {
	case code == nil:
		f.library(prefix+"string", append(value{f.Int(0), f.Int(0)}, rest...)...)
	case code.Type().Kind == ir.Character:
		text := f.text(code)
		f.library(prefix+"string", append(value{f.address(text), text.length}, rest...)...)
	default:
		f.library(prefix+"numeric", append(value{f.integer(code)}, rest...)...)
	}
}
