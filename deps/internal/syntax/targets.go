package syntax

import "github.com/restructure/restructure/parse/ir"

// VisitTargets calls visit on each expression that list may store into. definesArg says
// whether a call may store into an argument that is passed by reference.
func VisitTargets(list []ir.Stmt, visit func(ir.Expr), definesArg func(*ir.Call, int) bool) {
	targetFinder{visit, definesArg}.list(list)
}

type targetFinder struct {
	visit      func(ir.Expr)
	definesArg func(*ir.Call, int) bool
}

func (f targetFinder) list(list []ir.Stmt) {
	ir.Walk(list, func(s ir.Stmt) bool {
		f.statement(s)
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, f.expression) })
		return true
	})
}

func (f targetFinder) statement(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Assign:
		f.visit(s.Target)
	case *ir.Loop:
		f.visit(ir.NewRef(s.Index))
	case *ir.Opaque:
		f.opaque(s)
	case *ir.IO:
		if s.Verb == "read" {
			f.allParts(s.Items)
		}
		for _, spec := range s.Specs {
			if spec.Defined && spec.Value != nil {
				f.visit(spec.Value)
			}
		}
	}
}

func (f targetFinder) opaque(s *ir.Opaque) {
	if !IsModelled(s) {
		f.allParts(s.Operands)
		return
	}
	for _, report := range Reports(s) {
		f.visit(report)
	}
	for _, b := range s.Bindings {
		f.visit(b.Object)
		if s.Action >= ir.Associates && IsDesignator(b.Source) {
			f.visit(b.Source)
		}
	}
}

func (f targetFinder) expression(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Update:
		f.visit(e.Target)
	case *ir.ImpliedDo:
		f.visit(ir.NewRef(e.Index))
	case *ir.OpaqueExpr:
		f.allParts(e.Operands)
	case *ir.BlockExpr:
		f.list(e.Body)
	case *ir.Call:
		for i, arg := range e.Args {
			if e.ByReference && f.definesArg(e, i) {
				f.visit(arg)
			}
		}
	}
	return true
}

func (f targetFinder) allParts(operands []ir.Expr) {
	for _, operand := range operands {
		ir.Inspect(operand, func(e ir.Expr) bool {
			f.visit(e)
			return true
		})
	}
}
