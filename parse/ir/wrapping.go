package ir

// Under -fwrapv any signed operation may wrap around, and a subscript such as i*n+j that may is beyond the analysis.
// So the operations that place a loop's accesses stay exact, and whoever changes the loop must test that they fit.
// Every other operation gets a type that [Type.Wraps].

// MayOverflow reports whether e is a signed operation whose true result may not fit its type.
func MayOverflow(e Expr) bool {
	if t := e.Type(); t.Kind != Integer || t.Unsigned {
		return false
	}
	switch e := e.(type) {
	case *Binary:
		isNumber := e.X.Type().Kind == Integer
		return isNumber && (e.Op == Add || e.Op == Sub || e.Op == Mul || e.Op == Shl || e.Op == Pow)
	case *Unary:
		return e.Op == Neg
	case *Intrinsic:
		return e.Name == "abs"
	}
	return false
}

// MarkWrapping gives a file that has just been read the meaning of -fwrapv.
func MarkWrapping(file *File) {
	file.SignedWraps = true
	for _, r := range file.Routines {
		exact := exactOperations(r.Body)
		r.PresumesNoWrap = len(exact) > 0
		WalkExprs(r.Body, func(e Expr) bool {
			if MayOverflow(e) && !exact[e] && !e.Type().Wraps {
				wrapping := *e.Type()
				wrapping.Wraps = true
				e.(interface{ retype(*Type) }).retype(&wrapping)
			}
			return true
		})
	}
}

func (t *Typed) retype(to *Type) { t.T = to }

// placing gathers the operations behind the subscripts and the bounds in loops.
type placing struct {
	exact map[Expr]bool
	// values holds what the loops assign to each scalar, until that is seen to matter.
	values map[*Var][]Expr
}

func exactOperations(body []Stmt) map[Expr]bool {
	p := placing{map[Expr]bool{}, map[*Var][]Expr{}}
	var roots []Expr
	Walk(body, func(outermost Stmt) bool {
		if !IsLoop(outermost) {
			return true
		}
		Walk([]Stmt{outermost}, func(s Stmt) bool {
			roots = append(roots, p.note(s)...)
			return true
		})
		WalkExprs([]Stmt{outermost}, func(e Expr) bool {
			switch e := e.(type) {
			case *Index:
				roots = append(roots, e.Subs...)
			case *Binary:
				if e.T.Kind == Pointer {
					roots = append(roots, e.Y)
				}
			}
			return true
		})
		return false
	})
	each(p.follow, roots...)
	return p.exact
}

// note records the values that a statement assigns, and returns its bounds if it is a loop.
func (p placing) note(s Stmt) (bounds []Expr) {
	switch s := s.(type) {
	case *Assign:
		if v := VarOf(s.Target); v != nil && !Mentions(s.Value, v) {
			p.values[v] = append(p.values[v], s.Value)
		}
	case *Declare:
		for i, value := range s.Inits {
			p.values[s.Vars[i]] = append(p.values[s.Vars[i]], value)
		}
	case *Loop:
		return []Expr{s.Lo, s.Hi, s.Step}
	case *While:
		if s.Cond == nil {
			return nil
		}
		if test, ok := Bare(s.Cond).(*Binary); ok && test.Op.IsComparison() && len(s.Post) > 0 {
			return []Expr{test.X, test.Y}
		}
	}
	return nil
}

func (p placing) follow(root Expr) {
	if root.Type().Kind != Integer || Contains(root, isData) {
		return
	}
	Inspect(root, func(e Expr) bool {
		if ref, ok := e.(*Ref); ok {
			values := p.values[ref.Var]
			delete(p.values, ref.Var)
			each(p.follow, values...)
		} else if MayOverflow(e) {
			p.exact[e] = true
		}
		return true
	})
}

// isData reports whether e has a value that no test before a loop could bound.
func isData(e Expr) bool {
	switch e.(type) {
	case *Index, *Member, *Deref, *Call, *Update, *BlockExpr, *OpaqueExpr:
		return true
	}
	return e.Type().IsFloat()
}
