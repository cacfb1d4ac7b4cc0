package ir

import "slices"

// Copy returns list in a form that can stand beside the original: it has its
// own loops and labels, and shares every other statement.
func Copy(list []Stmt) []Stmt {
	copied, _ := Rewrite(list, nil)
	return copied
}

// Rewrite is [Copy] with each expression for which replace returns another
// exchanged for it. It fails where the text around a replacement cannot be
// written anew: inside a macro, a statement function or an I/O statement.
func Rewrite(list []Stmt, replace func(Expr) Expr) (rewritten []Stmt, ok bool) {
	r := &rewriter{replace: replace, labels: map[*Label]*Label{}}
	Walk(list, func(s Stmt) bool {
		Labels(s, func(l *Label) { r.labels[l] = &Label{} })
		return true
	})
	rewritten = r.list(list)
	return rewritten, !r.failed
}

// RewriteExpr is [Rewrite] for one expression.
func RewriteExpr(e Expr, replace func(Expr) Expr) (rewritten Expr, ok bool) {
	r := &rewriter{replace: replace}
	rewritten = r.expr(e)
	return rewritten, !r.failed
}

type rewriter struct {
	replace func(Expr) Expr
	labels  map[*Label]*Label
	failed  bool
}

func (r *rewriter) label(l *Label) *Label {
	if renewed := r.labels[l]; renewed != nil {
		return renewed
	}
	return l
}

func (r *rewriter) list(list []Stmt) []Stmt {
	var result []Stmt
	for _, s := range list {
		result = append(result, r.stmt(s))
	}
	return result
}

// Rebuild returns a shallow copy of a node, marked as changed.
func Rebuild[T any, P interface {
	*T
	At() *Node
}](node P) P {
	copied := P(new(T))
	*copied = *node
	if at := copied.At(); at.Origin == Written && at.Span.Source != nil {
		at.Origin = Rebuilt
	}
	return copied
}

func (r *rewriter) stmt(s Stmt) Stmt {
	switch s := s.(type) {
	case *Assign:
		return r.assign(s)
	case *Eval:
		if x := r.expr(s.X); x != s.X {
			c := Rebuild(s)
			c.X = x
			return r.checked(c)
		}
	case *Return:
		if value := r.expr(s.Value); value != s.Value {
			c := Rebuild(s)
			c.Value = value
			return r.checked(c)
		}
	case *If:
		c := Rebuild(s)
		c.Cond, c.Then, c.Else = r.expr(s.Cond), r.list(s.Then), r.list(s.Else)
		if c.Cond != s.Cond || !slices.Equal(c.Then, s.Then) || !slices.Equal(c.Else, s.Else) {
			return r.checked(c)
		}
	case *Loop:
		c := Rebuild(s)
		c.Lo, c.Hi, c.Step, c.Body = r.expr(s.Lo), r.expr(s.Hi), r.expr(s.Step), r.list(s.Body)
		c.Next, c.Done, c.Terminal, c.Name = r.label(s.Next), r.label(s.Done), nil, ""
		return r.checked(c)
	case *While:
		c := Rebuild(s)
		c.Init, c.Cond, c.Body, c.Post = r.list(s.Init), r.expr(s.Cond), r.list(s.Body), r.list(s.Post)
		c.Next, c.Done, c.Terminal, c.Name = r.label(s.Next), r.label(s.Done), nil, ""
		return r.checked(c)
	case *Cycle:
		c := Rebuild(s)
		c.Head, c.Body = r.label(s.Head), r.list(s.Body)
		return c
	case *Block:
		c := Rebuild(s)
		if c.Body = r.list(s.Body); s.Array != nil {
			c.Array = arrayAfterRewrite(s, c.Body)
		}
		return c
	case *OpenMP:
		c := Rebuild(s)
		c.Clauses, c.Body = r.clauses(s.Clauses), r.list(s.Body)
		return c
	case *Declare:
		c := Rebuild(s)
		if c.Inits = r.exprs(s.Inits); !slices.Equal(c.Inits, s.Inits) {
			return r.checked(c)
		}
	case *LabelDef, *Goto, *Branch, *Switch:
		return r.jump(s)
	default:
		if construct, ok := s.(*Opaque); ok && construct.GivesNames() {
			return r.association(construct)
		}
		Walk([]Stmt{s}, func(inner Stmt) bool {
			if loop, ok := inner.(*Loop); ok {
				r.failed = r.failed || VarOf(r.expr(NewRef(loop.Index))) != loop.Index
			}
			Exprs(inner, func(e Expr) { r.failed = r.failed || r.expr(e) != e })
			return true
		})
	}
	return s
}

// association rewrites the bodies of an ASSOCIATE or a SELECT TYPE. Its selectors must stay as they are.
func (r *rewriter) association(s *Opaque) Stmt {
	c := Rebuild(s)
	c.Bodies = nil
	for _, body := range s.Bodies {
		c.Bodies = append(c.Bodies, r.list(body))
	}
	r.failed = r.failed || !slices.Equal(r.exprs(s.Operands), s.Operands)
	return r.checked(c)
}

// clauses follows a variable to its new name. A clause can list nothing else.
func (r *rewriter) clauses(clauses []Clause) []Clause {
	clauses = slices.Clone(clauses)
	for i, clause := range clauses {
		clauses[i].Arg, clauses[i].Vars = r.expr(clause.Arg), slices.Clone(clause.Vars)
		for j, v := range clause.Vars {
			if renamed := VarOf(r.expr(NewRef(v))); renamed != nil {
				clauses[i].Vars[j] = renamed
			} else {
				r.failed = true
			}
		}
	}
	return clauses
}

func (r *rewriter) assign(s *Assign) Stmt {
	c := Rebuild(s)
	c.Target = r.expr(s.Target)
	if s.Compound {
		c.Value = r.compound(s.Value, s.Target, c.Target)
	} else {
		c.Value = r.expr(s.Value)
	}
	if c.Target == s.Target && c.Value == s.Value {
		return s
	}
	return r.checked(c)
}

// compound rewrites the implied x + e of x += e, which must go on sharing x.
func (r *rewriter) compound(e, target, newTarget Expr) Expr {
	if e == target {
		return newTarget
	}
	switch e := e.(type) {
	case *Convert:
		if x := r.compound(e.X, target, newTarget); x != e.X {
			return &Convert{Typed{T: e.T}, x, true}
		}
	case *Binary:
		if x, y := r.compound(e.X, target, newTarget), r.expr(e.Y); x != e.X || y != e.Y {
			return &Binary{Typed{T: e.T}, e.Op, x, y}
		}
	}
	return e
}

// checked fails the rewrite if s is part of a macro.
func (r *rewriter) checked(s Stmt) Stmt {
	r.failed = r.failed || s.At().Origin == Expanded
	return s
}

func (r *rewriter) jump(s Stmt) Stmt {
	switch s := s.(type) {
	case *LabelDef:
		c := Rebuild(s)
		c.Label = r.label(s.Label)
		return c
	case *Goto:
		c := Rebuild(s)
		c.Target = r.label(s.Target)
		return c
	case *Branch:
		c := Rebuild(s)
		c.Value, c.Targets = r.expr(s.Value), nil
		for _, target := range s.Targets {
			c.Targets = append(c.Targets, r.label(target))
		}
		return c
	}
	old := s.(*Switch)
	c := Rebuild(old)
	c.Value, c.Body, c.Default, c.Done = r.expr(old.Value), r.list(old.Body), r.label(old.Default), r.label(old.Done)
	c.Cases = slices.Clone(old.Cases)
	for i := range c.Cases {
		c.Cases[i].Label = r.label(c.Cases[i].Label)
	}
	return r.checked(c)
}

func (r *rewriter) exprs(list []Expr) []Expr {
	result := make([]Expr, len(list))
	for i, e := range list {
		result[i] = r.expr(e)
	}
	return result
}

func (r *rewriter) expr(e Expr) Expr {
	if e == nil || r.replace == nil {
		return e
	}
	if replacement := r.replace(e); replacement != nil {
		r.failed = r.failed || e.At().Origin == Expanded && !IsWritable(e)
		return replacement
	}
	var operands []Expr
	changed := false
	Operands(e, func(x Expr) {
		operands = append(operands, r.expr(x))
		changed = changed || operands[len(operands)-1] != x
	})
	if !changed {
		return e
	}
	rebuilt := withOperands(e, operands)
	if rebuilt == nil || !IsWritable(rebuilt) {
		r.failed = true
		return e
	}
	return rebuilt
}

// withOperands returns a copy of e with other operands, or nil if e is a kind
// that is only ever copied as text.
func withOperands(e Expr, operands []Expr) Expr {
	switch e := e.(type) {
	case *Index:
		c := Rebuild(e)
		c.Base, c.Subs = operands[0], operands[1:]
		return c
	case *Triplet:
		c := Rebuild(e)
		for _, part := range []*Expr{&c.Lo, &c.Hi, &c.Step} {
			if *part != nil {
				*part, operands = operands[0], operands[1:]
			}
		}
		return c
	case *Aggregate:
		if e.Offsets == nil {
			c := Rebuild(e)
			c.Items = operands
			return c
		}
	case *Member:
		c := Rebuild(e)
		c.Base = operands[0]
		return c
	case *Deref:
		c := Rebuild(e)
		c.X = operands[0]
		return c
	case *AddressOf:
		c := Rebuild(e)
		c.X = operands[0]
		return c
	case *Paren:
		c := Rebuild(e)
		c.X = operands[0]
		return c
	case *Unary:
		c := Rebuild(e)
		c.X = operands[0]
		return c
	case *Convert:
		c := Rebuild(e)
		c.X = operands[0]
		return c
	case *Binary:
		c := Rebuild(e)
		c.X, c.Y = operands[0], operands[1]
		return c
	case *Choice:
		c := Rebuild(e)
		c.Cond, c.Then, c.Else = operands[0], operands[1], operands[2]
		return c
	case *Intrinsic:
		c := Rebuild(e)
		c.Args = operands
		return c
	case *Call:
		c := Rebuild(e)
		c.Callee, c.Args = operands[0], operands[1:]
		return c
	}
	return nil
}
