package ir

// Operands calls visit on each direct operand of e that is not nil, in the
// order of evaluation. The operand of an [Inline] is its expansion.
func Operands(e Expr, visit func(Expr)) {
	switch e := e.(type) {
	case *Index:
		visit(e.Base)
		each(visit, e.Subs...)
	case *Triplet:
		each(visit, e.Lo, e.Hi, e.Step)
	case *Substring:
		each(visit, e.Base, e.Lo, e.Hi)
	case *Member:
		visit(e.Base)
	case *Deref:
		visit(e.X)
	case *AddressOf:
		visit(e.X)
	case *Paren:
		visit(e.X)
	case *Unary:
		visit(e.X)
	case *Binary:
		each(visit, e.X, e.Y)
	case *Choice:
		each(visit, e.Cond, e.Then, e.Else)
	case *Convert:
		visit(e.X)
	case *Intrinsic:
		each(visit, e.Args...)
	case *Call:
		visit(e.Callee)
		each(visit, e.Args...)
	case *Inline:
		visit(e.Expansion)
	case *Update:
		each(visit, e.Target, e.Value)
	case *ImpliedDo:
		each(visit, e.Lo, e.Hi, e.Step)
		each(visit, e.Items...)
	case *Aggregate:
		each(visit, e.Items...)
	case *BlockExpr:
		WalkExprs(e.Body, func(x Expr) bool { visit(x); return false })
		each(visit, e.Value)
	case *OpaqueExpr:
		each(visit, e.Operands...)
	}
}

func each(visit func(Expr), list ...Expr) {
	for _, e := range list {
		if e != nil {
			visit(e)
		}
	}
}

// Inspect calls visit on e and, while it returns true, on the operands below.
func Inspect(e Expr, visit func(Expr) bool) {
	if visit(e) {
		Operands(e, func(x Expr) { Inspect(x, visit) })
	}
}

// Exprs calls visit on the expressions of s itself, not of statements inside it.
func Exprs(s Stmt, visit func(Expr)) {
	switch s := s.(type) {
	case *Assign:
		each(visit, s.Target, s.Value)
	case *Eval:
		visit(s.X)
	case *If:
		visit(s.Cond)
	case *Loop:
		each(visit, s.Lo, s.Hi, s.Step)
	case *While:
		each(visit, s.Cond)
	case *Branch:
		visit(s.Value)
	case *Switch:
		visit(s.Value)
	case *Return:
		each(visit, s.Value)
	case *Stop:
		each(visit, s.Code)
	case *IO:
		for _, spec := range s.Specs {
			each(visit, spec.Value)
		}
		each(visit, s.Items...)
	case *Declare:
		each(visit, s.Inits...)
	case *OpenMP:
		for _, clause := range s.Clauses {
			each(visit, clause.Arg)
		}
	case *Opaque:
		each(visit, s.Operands...)
	}
}

// Bodies calls visit on each statement list directly inside s.
func Bodies(s Stmt, visit func([]Stmt)) {
	switch s := s.(type) {
	case *If:
		visit(s.Then)
		visit(s.Else)
	case *Loop:
		visit(s.Body)
	case *While:
		visit(s.Init)
		visit(s.Body)
		visit(s.Post)
	case *Cycle:
		visit(s.Body)
	case *Switch:
		visit(s.Body)
	case *Block:
		visit(s.Body)
	case *OpenMP:
		visit(s.Body)
	case *Opaque:
		for _, body := range s.Bodies {
			visit(body)
		}
	case *Verbatim:
		visit([]Stmt{s.Stmt})
	}
}

// Walk calls visit on each statement in order and, while it returns true, on
// the statements inside it.
func Walk(list []Stmt, visit func(Stmt) bool) {
	for _, s := range list {
		if visit(s) {
			Bodies(s, func(body []Stmt) { Walk(body, visit) })
		}
	}
}

// WalkExprs inspects every expression of every statement in list.
func WalkExprs(list []Stmt, visit func(Expr) bool) {
	Walk(list, func(s Stmt) bool {
		Exprs(s, func(e Expr) { Inspect(e, visit) })
		return true
	})
}

// Targets calls visit on each label that s itself may jump to.
func Targets(s Stmt, visit func(*Label)) {
	switch s := s.(type) {
	case *Goto:
		visit(s.Target)
	case *Branch:
		for _, label := range s.Targets {
			visit(label)
		}
	case *Switch:
		for _, c := range s.Cases {
			visit(c.Label)
		}
		if s.Default != nil {
			visit(s.Default)
		}
	case *IO:
		for _, spec := range s.Specs {
			if spec.Label != nil && spec.Name != "fmt" {
				visit(spec.Label)
			}
		}
	case *Opaque:
		for _, label := range s.Targets {
			visit(label)
		}
	case *Eval:
		if call, ok := s.X.(*Call); ok {
			for _, arg := range call.Args {
				if ref, ok := arg.(*LabelRef); ok {
					visit(ref.Label)
				}
			}
		}
	}
}

// Labels calls visit on each label that s itself defines.
func Labels(s Stmt, visit func(*Label)) {
	var defined [2]*Label
	switch s := s.(type) {
	case *LabelDef:
		defined[0] = s.Label
	case *Loop:
		defined = [2]*Label{s.Next, s.Done}
	case *While:
		defined = [2]*Label{s.Next, s.Done}
	case *Switch:
		defined[0] = s.Done
	}
	for _, label := range defined {
		if label != nil {
			visit(label)
		}
	}
}

// IsLoop reports whether s is a [Loop], a [While] or a [Cycle].
func IsLoop(s Stmt) bool {
	switch s.(type) {
	case *Loop, *While, *Cycle:
		return true
	}
	return false
}
