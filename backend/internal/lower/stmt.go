package lower

import (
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

func (f *function) locateSpan(span ir.Span) { f.locate(&ir.Node{Span: span}) }

func (f *function) statement(s ir.Stmt) {
	// A statement that leaves in the middle, as STOP does, may not have freed its temporaries.
	defer func(mark int) { f.cleanups = f.cleanups[:mark] }(len(f.cleanups))
	f.locate(s.At())
	switch s := ir.AsWritten(s).(type) {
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
		f.jumpTo(s.Target)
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
		f.block(s)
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
	switch t := s.Target.Type(); {
	case t.Kind == ir.Array:
		f.assignArray(s.Target, s.Value, nil)
	case ir.IsAllocatable(s.Target):
		f.assignAllocatable(s.Target, s.Value)
	case t.Kind == ir.Struct && !f.isFortran():
		f.assignStruct(s.Target, s.Value)
	case t.Kind == ir.Struct || t.Kind == ir.Character:
		f.freeingTemps(func() {
			from := f.elementAt(s.Value)
			f.replace(f.elementAt(s.Target), from)
		})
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
		} else if v.Type.IsScalar() && v.Type.Size <= 8 && !v.Type.Volatile && !f.isFortran() {
			f.forget(f.variable(v))
		}
	}
}

// forget ends the value that a scalar had when its declaration was last reached, so that no register need keep that.
func (f *function) forget(p place) {
	start := len(f.Block.Values)
	f.store(p, f.number(0, p.t))
	for _, v := range f.Block.Values[start:] {
		if v.Op == ssa.Store {
			v.Access.IsPlaceholder = true
		}
	}
}

func (f *function) opaqueStatement(s *ir.Opaque) {
	switch {
	case s.Masked != nil:
		f.masked(s)
	case s.Action != ir.Unmodelled:
		f.bindings(s)
	case s.Meaning != nil:
		f.statement(s.Meaning)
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
