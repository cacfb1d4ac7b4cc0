package ir

import "slices"

// Same reports whether two expressions compute the same value from the same
// variables, whatever their parentheses. Expressions with effects never do.
func Same(a, b Expr) bool {
	a, b = Bare(a), Bare(b)
	return SameScalar(a.Type(), b.Type()) && sameOperator(a, b) && slices.EqualFunc(operandsOf(a), operandsOf(b), Same)
}

// SameExcept is [Same], but lets decide settle any pair of corresponding parts first.
func SameExcept(a, b Expr, decide func(x, y Expr) (same, decided bool)) bool {
	a, b = Bare(a), Bare(b)
	if same, decided := decide(a, b); decided {
		return same
	}
	same := func(x, y Expr) bool { return SameExcept(x, y, decide) }
	return SameScalar(a.Type(), b.Type()) && sameOperator(a, b) && slices.EqualFunc(operandsOf(a), operandsOf(b), same)
}

func operandsOf(e Expr) []Expr {
	var operands []Expr
	Operands(e, func(x Expr) { operands = append(operands, x) })
	return operands
}

func sameOperator(a, b Expr) bool {
	switch a := a.(type) {
	case *IntConst:
		return alike(b, func(b *IntConst) bool { return a.Value == b.Value })
	case *RealConst:
		return alike(b, func(b *RealConst) bool { return a.Digits == b.Digits })
	case *Ref:
		return alike(b, func(b *Ref) bool { return a.Var == b.Var && !a.T.Volatile })
	case *Member:
		return alike(b, func(b *Member) bool { return a.Field == b.Field })
	case *Unary:
		return alike(b, func(b *Unary) bool { return a.Op == b.Op })
	case *Binary:
		return alike(b, func(b *Binary) bool { return a.Op == b.Op })
	case *Intrinsic:
		return alike(b, func(b *Intrinsic) bool { return a.Name == b.Name && slices.Equal(a.Keywords, b.Keywords) })
	case *Index:
		return alike[*Index](b, nil)
	case *Deref:
		return alike[*Deref](b, nil)
	case *AddressOf:
		return alike[*AddressOf](b, nil)
	case *Convert:
		return alike[*Convert](b, nil)
	case *Choice:
		return alike[*Choice](b, nil)
	case *Inline:
		return alike[*Inline](b, nil)
	}
	return false
}

func alike[T Expr](e Expr, agrees func(T) bool) bool {
	node, ok := e.(T)
	return ok && (agrees == nil || agrees(node))
}

// Contains reports whether test holds for e or an expression inside it.
func Contains(e Expr, test func(Expr) bool) bool {
	found := false
	if e != nil {
		Inspect(e, func(x Expr) bool {
			found = found || test(x)
			return !found
		})
	}
	return found
}

// Mentions reports whether e uses v.
func Mentions(e Expr, v *Var) bool {
	return Contains(e, func(x Expr) bool { return VarOf(x) == v })
}

// VarOf returns the variable that e is, or nil if e is anything else.
func VarOf(e Expr) *Var {
	if ref, ok := e.(*Ref); ok {
		return ref.Var
	}
	return nil
}

// HasEffects reports whether evaluating e may do more than yield a value.
func HasEffects(e Expr) bool {
	return Contains(e, func(x Expr) bool {
		switch x.(type) {
		case *Call, *Update, *BlockExpr, *OpaqueExpr, *ImpliedDo:
			return true
		}
		return x.Type().Volatile
	})
}

// Vars calls visit on each use of a variable or named constant in list,
// including as the index of a loop.
func Vars(list []Stmt, visit func(*Var)) {
	Walk(list, func(s Stmt) bool {
		if loop, ok := s.(*Loop); ok {
			visit(loop.Index)
		}
		Exprs(s, func(e Expr) {
			Inspect(e, func(x Expr) bool {
				if v := VarOf(x); v != nil {
					visit(v)
				} else if implied, ok := x.(*ImpliedDo); ok {
					visit(implied.Index)
				}
				return true
			})
		})
		return true
	})
}

// Escapes returns the labels outside list that it jumps to, in order of first use.
func Escapes(list []Stmt) []*Label {
	inside := map[*Label]bool{}
	var targets []*Label
	Walk(list, func(s Stmt) bool {
		Labels(s, func(l *Label) { inside[l] = true })
		Targets(s, func(l *Label) { targets = append(targets, l) })
		return true
	})
	return slices.DeleteFunc(targets, func(l *Label) bool {
		seen := inside[l]
		inside[l] = true
		return seen
	})
}

// Conjuncts returns the conditions that cond, which may be nil, joins with AND.
func Conjuncts(cond Expr) []Expr {
	if both, ok := cond.(*Binary); ok && both.Op == AndThen {
		return append(Conjuncts(both.X), Conjuncts(both.Y)...)
	}
	if cond == nil {
		return nil
	}
	return []Expr{cond}
}
