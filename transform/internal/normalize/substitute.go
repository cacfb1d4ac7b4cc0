package normalize

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Substitute replaces the integers and the pointers that the nest changes by their closed forms, and drops the
// assignments that are then unused (Gerlek, Stoltz and Wolfe, "Beyond induction variables", 1995).
//
//	for (i = 0; i < n; i++) {                  for (i = 0; i < n; i++)
//	    row = a + i*n;                 =>          for (j = 0; j < n; j++)
//	    for (j = 0; j < n; j++) {                      a[(long)i*n + j] = 0;
//	        *row = 0;
//	        row = row + 1;
func Substitute(f *Form) bool {
	assigned := f.scalars(ir.Integer, ir.Pointer)
	s := &substitution{Form: f, changed: ir.AssignedVars([]ir.Stmt{f.Loop})}
	if len(assigned) == 0 && !s.hasOtherWork() || f.traced() == nil {
		return false
	}
	s.forms.IsKept = func(v *ir.Var) bool { return slices.Contains(s.changed, v) && !slices.Contains(s.dropped, v) }
	s.exposed = slices.DeleteFunc(slices.Clone(assigned), func(v *ir.Var) bool {
		return slices.Contains(ir.LocalsOf(f.Loop.Body), v) || !isExposed(f.Loop.Body, v)
	})
	s.dropped = slices.DeleteFunc(assigned, func(v *ir.Var) bool {
		return !f.isPlain(v) || ir.IsIndexIn([]ir.Stmt{f.Loop}, v) && f.isLiveAfter(v)
	})
	// A variable that has to stay takes with it the closed forms that start from its old value.
	var body []ir.Stmt
	var finals []final
	for count := -1; count != len(s.dropped); {
		count = len(s.dropped)
		f.trace.ForgetTest()
		finals = s.finalValues()
		body = s.list(f.trace.Root.Bodies[0])
	}
	if slices.Equal(body, f.Loop.Body) {
		return false
	}
	f.require(f.trace.Test())
	f.finals = append(finals, f.finals...)
	return f.setBody(body)
}

type substitution struct {
	*Form
	forms deps.ClosedForms
	// changed lists all the scalars that the nest sets, and dropped those whose assignments are to go.
	changed, dropped []*ir.Var
	// exposed lists those of the integers and pointers that an iteration may read before it sets them.
	exposed []*ir.Var
}

// hasOtherWork reports whether the nest uses an index after its loop, or computes with a pointer.
func (s *substitution) hasOtherWork() bool {
	var visit func(list []ir.Stmt, open []*ir.Var) bool
	visit = func(list []ir.Stmt, open []*ir.Var) bool {
		return slices.ContainsFunc(list, func(stmt ir.Stmt) (found bool) {
			isWork := func(e ir.Expr) bool {
				v := ir.VarOf(e)
				if v != nil && v.Type.Kind == ir.Integer && slices.Contains(s.changed, v) && !slices.Contains(open, v) {
					return true
				}
				element, isIndexed := e.(*ir.Index)
				return isComputed(pointerOf(e)) || isIndexed && slices.ContainsFunc(element.Subs, s.mayWrap)
			}
			ir.Exprs(stmt, func(e ir.Expr) { found = found || ir.Contains(e, isWork) })
			if loop, ok := stmt.(*ir.Loop); ok {
				return found || visit(loop.Body, append(slices.Clip(open), loop.Index))
			}
			return found || visit(ir.BodyOf(stmt), open)
		})
	}
	return visit(s.Loop.Body, []*ir.Var{s.Loop.Index})
}

// mayWrap reports whether a subscript does unsigned arithmetic on an index. Its closed form is signed.
func (s *substitution) mayWrap(sub ir.Expr) bool {
	isUnsignedArithmetic := sub.Type().Unsigned && ir.Is[*ir.Binary](ir.Bare(sub))
	return isUnsignedArithmetic && ir.MentionsAny(sub, s.changed) && !ir.Contains(sub, isElement)
}

// pointerOf returns the pointer that the top node of a reference follows, or nil.
func pointerOf(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Deref:
		return e.X
	case *ir.Index:
		if e.Base.Type().Kind == ir.Pointer {
			return e.Base
		}
	}
	return nil
}

// isComputed reports whether a pointer is neither a variable nor loaded from memory.
func isComputed(pointer ir.Expr) bool {
	return pointer != nil && ir.VarOf(ir.Bare(pointer)) == nil && !isElement(ir.Bare(pointer))
}

func (s *substitution) mustKeep(v *ir.Var) {
	s.dropped = slices.DeleteFunc(s.dropped, func(other *ir.Var) bool { return other == v })
}

// finalValues finds what the dropped variables must hold when the new code ends, or keeps them.
func (s *substitution) finalValues() (finals []final) {
	first, next := s.trace.Root.Bodies[0][0], ir.NewRef(s.next)
	for _, v := range slices.Clone(s.dropped) {
		if slices.Contains(ir.LocalsOf(s.Loop.Body), v) || ir.IsIndexIn([]ir.Stmt{s.Loop}, v) {
			continue
		}
		isKept := func(other *ir.Var) bool { return other != v && slices.Contains(s.changed, other) }
		own := deps.ClosedForms{IsKept: isKept}
		found := final{v: v, isLive: s.isLiveAfter(v)}
		found.atStart = substituted(own.Value(first, ir.NewRef(v)), s.Loop.Index, next)
		if found.atStart == nil && !found.isLive {
			continue
		}
		found.atEnd = substituted(own.Value(s.trace.End, ir.NewRef(v)), s.Loop.Index, previous(s.Loop, next))
		if found.atEnd == nil {
			s.mustKeep(v)
			continue
		}
		found.atStart, found.atEnd = asType(found.atStart, v.Type), asType(found.atEnd, v.Type)
		finals = append(finals, found)
	}
	return finals
}

func asType(e ir.Expr, t *ir.Type) ir.Expr {
	if e == nil || t.Kind != ir.Integer {
		return e
	}
	return ir.NewConvert(e, t.Unqualified())
}

func (s *substitution) list(points []*deps.Point) (result []ir.Stmt) {
	for _, pt := range points {
		if v, _ := ir.ScalarAssignment(pt.Stmt); v != nil && slices.Contains(s.dropped, v) {
			continue
		}
		head := respelledHead(pt.Stmt, s.replacerAt(pt))
		if head == nil {
			head = pt.Stmt
		}
		s.keepWhatIsUsed(pt, head)
		rebuilt := withPoints(head, pt, s.list)
		if test, ok := rebuilt.(*ir.If); !ok || len(test.Then)+len(test.Else) > 0 {
			result = append(result, rebuilt)
		}
	}
	return result
}

// keepWhatIsUsed keeps the variables whose uses in a statement have not been replaced.
func (s *substitution) keepWhatIsUsed(pt *deps.Point, rewritten ir.Stmt) {
	var original []ir.Expr
	ir.Exprs(pt.Stmt, func(e ir.Expr) {
		ir.Inspect(e, func(x ir.Expr) bool {
			if s.isStale(pt, x) {
				original = append(original, x)
			}
			return true
		})
	})
	ir.Exprs(rewritten, func(e ir.Expr) {
		ir.Inspect(e, func(x ir.Expr) bool {
			if slices.Contains(original, x) {
				s.mustKeep(ir.VarOf(x))
			}
			return true
		})
	})
}

// isStale reports whether e is an integer or a pointer that the nest changes, other than the index of a loop around it.
func (s *substitution) isStale(pt *deps.Point, e ir.Expr) bool {
	v := ir.VarOf(e)
	isOwnIndex := func(loop *deps.Point) bool { return loop.Stmt.(*ir.Loop).Index == v }
	return v != nil && (v.Type.Kind == ir.Integer || v.Type.Kind == ir.Pointer) && slices.Contains(s.changed, v) &&
		!slices.ContainsFunc(pt.Loops(), isOwnIndex)
}

// isCarried reports whether e is a variable that stays, and that one iteration hands to the next. Its uses
// must stay too: without them it would pass for private, and the input's loop could not go on from the new code.
func (s *substitution) isCarried(e ir.Expr) bool {
	v := ir.VarOf(e)
	return slices.Contains(s.exposed, v) && !slices.Contains(s.dropped, v)
}

func (s *substitution) replacerAt(pt *deps.Point) replacer {
	var target ir.Expr
	if assignment, ok := pt.Stmt.(*ir.Assign); ok && ir.VarOf(assignment.Target) != nil {
		target = assignment.Target
	}
	subscripts := map[ir.Expr]bool{}
	isStale := func(e ir.Expr) bool { return s.isStale(pt, e) }
	isTarget := func(e ir.Expr) bool { return e == target }
	return func(e ir.Expr) ir.Expr {
		if element, ok := e.(*ir.Index); ok {
			for _, sub := range element.Subs {
				subscripts[sub] = true
			}
		}
		kind := e.Type().Kind
		switch {
		case e == target:
			return e
		case ir.Contains(e, s.isCarried):
		case isElement(e):
			if e.Type().IsScalar() && s.hasMovingPointer(pt, e) {
				return s.forms.Element(pt, e)
			}
		case subscripts[e] && s.mayWrap(e):
			return s.forms.Value(pt, e)
		case !ir.Contains(e, isStale) || ir.Contains(e, isElement) || ir.Contains(e, isTarget):
		case kind == ir.Pointer || kind == ir.Integer && subscripts[e]:
			return s.forms.Value(pt, e)
		case kind == ir.Integer:
			return asType(s.forms.Value(pt, e), e.Type())
		}
		return nil
	}
}

// hasMovingPointer reports whether a reference goes through a pointer that no variable or load holds throughout.
func (s *substitution) hasMovingPointer(pt *deps.Point, reference ir.Expr) bool {
	for e := reference; ; {
		if pointer := pointerOf(e); pointer != nil {
			if !s.isStale(pt, ir.Bare(pointer)) {
				return isComputed(pointer)
			}
			value := s.forms.Value(pt, pointer)
			return value == nil || isComputed(value)
		}
		switch part := e.(type) {
		case *ir.Index:
			e = ir.Bare(part.Base)
		case *ir.Member:
			e = ir.Bare(part.Base)
		default:
			return false
		}
	}
}
