package transform

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// hoist gives a nest another counted form if that lets a test tell its arrays apart.
// A guard cannot name m->cols, since only the inner loops read it and m may be null
// where those do not run. So such values are first copied, under the same conditions.
func (p *planner) hoist(c *candidate) {
	n := c.nest
	mayGo := func(d *deps.Dependence) bool { return d.Aliased || d.UsesUnnamedLoad() }
	if !p.enabled(version.Hoist) || !slices.ContainsFunc(n.Facts.Carried, mayGo) {
		return
	}
	if !ir.ContainsStmt(n.Loop.Body, ir.IsLoop) {
		return
	}
	if len(n.Facts.Obstacles) > 0 || c.counted.Requires != nil {
		return
	}
	h := &hoister{Nest: n, ok: true}
	copies, code := h.level([]ir.Stmt{n.Loop}, nil)
	if !h.ok || len(h.values) == 0 {
		return
	}
	form := *c.counted
	form.Loop = code[0].(*ir.Loop)
	form.KeepsText = false
	form.TakesDirective = false
	form.Hoisted = true
	form.Locals = slices.Concat(form.Locals, h.copies)
	form.Before = slices.Clone(form.Before)
	for _, v := range h.copies {
		assigns := func(s ir.Stmt) bool {
			target, _ := ir.ScalarAssignment(s)
			return target == v
		}
		if !slices.ContainsFunc(copies, assigns) {
			form.Before = append(form.Before, ir.NewAssign(ir.NewRef(v), build.Constant(0, v.Type)))
		}
	}
	form.Before = append(form.Before, copies...)
	site := p.scope.Site(c.stmt).Replace(form.Statements([]ir.Stmt{form.Loop}))
	hoisted := p.context.NewNest(site, form.Loop, n.Effort)
	hasGained := !hoisted.Facts.IsBlocked() || n.HasAliasedDependence() && !hoisted.HasAliasedDependence()
	if len(hoisted.Facts.Obstacles) == 0 && hasGained {
		c.counted, c.nest = &form, hoisted
	}
}

type hoister struct {
	*pass.Nest
	// values are the expressions that have copies, each in the variable at its position.
	values []ir.Expr
	copies []*ir.Var
	ok     bool
}

// level returns statements that copy what list is sure to evaluate, and list using
// the copies. Those at the positions in ready have been made already.
func (h *hoister) level(list []ir.Stmt, ready []int) (copies, code []ir.Stmt) {
	ready = slices.Clip(ready)
	sure := beforeJumps(list)
	ir.Walk(list, func(s ir.Stmt) bool {
		if !sure[s] {
			return false
		}
		ir.Exprs(s, func(e ir.Expr) {
			for _, value := range h.invariantsOf(e, ir.IsLoop(s)) {
				if i := h.positionOf(value); !slices.Contains(ready, i) {
					copies = append(copies, build.Assign(h.copies[i], value))
					ready = append(ready, i)
				}
			}
		})
		return ir.Is[*ir.Block](s)
	})
	useCopy := func(e ir.Expr) ir.Expr {
		if i := slices.IndexFunc(ready, func(i int) bool { return ir.Same(h.values[i], e) }); i >= 0 {
			return ir.NewRef(h.copies[ready[i]])
		}
		return nil
	}
	code = build.ReplaceStmts(list, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if ir.Is[*ir.Block](s) {
			return nil, false
		}
		loop, counted := s.(*ir.Loop)
		if !counted || !sure[s] || !h.hasInvariantBounds(loop) {
			rewritten, ok := ir.Rewrite([]ir.Stmt{s}, useCopy)
			h.ok = h.ok && ok
			return rewritten, true
		}
		inner, body := h.level(loop.Body, ready)
		header, ok := build.RewriteLoop(build.WithBody(loop, nil), useCopy)
		h.ok = h.ok && ok
		if inner != nil {
			copies = append(copies, build.When(pass.TripTest(header, 1), inner)...)
		}
		return []ir.Stmt{build.WithBody(header, body)}, true
	})
	return copies, code
}

// beforeJumps returns the statements of a list, and of its blocks, that control reaches before any jump or check.
func beforeJumps(list []ir.Stmt) map[ir.Stmt]bool {
	reached, mayHaveLeft := map[ir.Stmt]bool{}, false
	ir.Walk(list, func(s ir.Stmt) bool {
		reached[s] = !mayHaveLeft
		if ir.Is[*ir.Block](s) {
			return true
		}
		own := []ir.Stmt{s}
		mayStop := (ir.Is[*ir.If](s) || ir.Is[*ir.Eval](s)) && len(ir.CallsIn(own)) > 0
		mayHaveLeft = mayHaveLeft || mayStop || len(ir.Escapes(own)) > 0
		return false
	})
	return reached
}

func (h *hoister) hasInvariantBounds(loop *ir.Loop) bool {
	return h.Facts.IsInvariant(loop.Lo) && h.Facts.IsInvariant(loop.Hi) && h.Facts.IsInvariant(loop.Step)
}

// invariantsOf returns the members read through pointers that evaluating e is sure
// to load, and in a bound the narrowed values, as far as the nest leaves them alone.
func (h *hoister) invariantsOf(e ir.Expr, isBound bool) (values []ir.Expr) {
	ir.Inspect(e, func(x ir.Expr) bool {
		wanted := false
		switch x := x.(type) {
		case *ir.Choice, *ir.AddressOf, *ir.Inline:
			return false
		case *ir.Binary:
			return x.Op != ir.AndThen && x.Op != ir.OrElse
		case *ir.Member:
			wanted = ir.MayFault(x) && x.Field.Bits == 0 && isSizeOrArray(x.T)
		case *ir.Convert:
			wanted = isBound && x.T.Kind == ir.Integer && !x.Implicit && x.X.Type().Size > x.T.Size
		}
		wanted = wanted && h.canCopy(x)
		if wanted {
			values = append(values, x)
		}
		return !wanted
	})
	return values
}

// isSizeOrArray reports whether a type is a plain integer, or a pointer to numbers or to rows of them.
func isSizeOrArray(t *ir.Type) bool {
	if t.Kind != ir.Pointer {
		return t.Kind == ir.Integer && !t.Enumeration
	}
	for t.Kind == ir.Pointer {
		t = t.Elem
	}
	return t.IsArithmetic()
}

// canCopy reports whether a copy that is made before the nest can stand for a value.
func (h *hoister) canCopy(e ir.Expr) bool {
	return ir.IsWritable(e) && !ir.HasEffects(e) && !ir.Mentions(e, h.Loop.Index) && h.Facts.IsInvariant(e)
}

func (h *hoister) positionOf(value ir.Expr) int {
	i := slices.IndexFunc(h.values, func(other ir.Expr) bool { return ir.Same(other, value) })
	if i < 0 {
		name := "count"
		if member, ok := value.(*ir.Member); ok {
			name = ir.FirstName(member.Base) + "_" + member.Field.Name
		}
		i = len(h.values)
		h.values = append(h.values, value)
		h.copies = append(h.copies, ir.NewTemporary(name, value.Type().Unqualified()))
		h.copies[i].CopyOf = value
	}
	return i
}
