package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file copies a routine for one call of it. The copy has no text: each of its names is the caller's or new.

type copier struct {
	*Form
	call   *ir.Call
	callee *ir.Routine
	file   *ir.File

	// values holds what the callee's scalars and structs become, and views or windows its arrays.
	values  map[*ir.Var]ir.Expr
	views   map[*ir.Var]*view
	windows map[*ir.Var]*window
	// isPure is set if the callee stores nothing, so that no argument needs a copy.
	isPure bool
	labels map[*ir.Label]*ir.Label
	// entry binds the parameters, and exit is where RETURN goes.
	entry    []ir.Stmt
	exit     *ir.Label
	locals   []*ir.Var
	borrowed []*ir.Var
}

// newCopier returns nil for a call that cannot be inlined.
func (f *Form) newCopier(call *ir.Call) *copier {
	callee := f.Program.Callee(call)
	if callee == nil || call.ByValue != nil || call.Elemental || slices.ContainsFunc(call.Args, ir.HasEffects) {
		return nil
	}
	file := f.Program.FileOf(callee)
	isSameDialect := file.Language == f.File.Language && !file.SignedWraps && !f.File.SignedWraps &&
		file.WatchesExceptions == f.File.WatchesExceptions && file.AnyTypeAliases == f.File.AnyTypeAliases
	isConditional := slices.ContainsFunc(file.Conditionals, func(group ir.Conditional) bool {
		return group.Span.Overlaps(callee.Span)
	})
	hasOtherWays := ir.ContainsStmt(callee.Body, func(s ir.Stmt) bool {
		return ir.Is[*ir.Entry](s) || ir.Is[*ir.OpenMP](s) && !ir.ContainsStmt([]ir.Stmt{s}, ir.IsLoop)
	})
	isVariadic := callee.Type != nil && callee.Type.Variadic
	if !isSameDialect || isConditional || hasOtherWays || isVariadic || len(callee.Hints) > 0 || actsUnseen(callee) {
		return nil
	}
	linkage := file.Linkage[callee.Name]
	isReplaceable := linkage != nil && linkage.Weak || f.Interposable && !callee.Private
	if callee == f.Routine || Size(callee.Body) > MaxSize || isReplaceable {
		return nil
	}
	return &copier{
		Form: f, call: call, callee: callee, file: file, exit: &ir.Label{},
		values: map[*ir.Var]ir.Expr{}, views: map[*ir.Var]*view{}, labels: map[*ir.Label]*ir.Label{},
		windows: map[*ir.Var]*window{},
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
	if !c.bindParameters() {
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
	if fits := call.T.IsScalar() && ir.SameScalar(call.T, t) || isRecord(call.T) && isRecord(t); !fits {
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
	c.isPure = true
	if result == nil || !c.call.T.IsScalar() || !ir.SameScalar(c.call.T, result.Type) || !c.bindParameters() {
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
