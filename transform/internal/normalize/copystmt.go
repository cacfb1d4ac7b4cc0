package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file copies the statements of a routine into its caller.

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
		if len(c.windows) > 0 && loop.Lo != nil && loop.Hi != nil && (loop.Step == nil) == (s.Step == nil) {
			loop.Hi = unclamped(loop)
		}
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
			if part.Value == nil || c.isWholeAssignment(part) {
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

// isWholeAssignment reports whether Fortran assigns an array, or an object that [SplitStructs] will not take apart.
// The caller may have a defined assignment for its type.
func (c *copier) isWholeAssignment(s *ir.Assign) bool {
	isOwn := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Storage != nil && v.Storage.Class == ir.Automatic && !isFromHost(c.callee, v)
	}
	kind := s.Target.Type().Kind
	staysWhole := kind == ir.Array || kind == ir.Struct && !isOwn(s.Target) && !isOwn(s.Value)
	return c.file.Language == ir.Fortran && staysWhole
}
