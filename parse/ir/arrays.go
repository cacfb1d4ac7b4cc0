package ir

import (
	"slices"
	"strings"
)

// This file describes Fortran's array statements.

// ArrayStatement says that a [Block] is one statement, spelled out as loops.
//
//	A(:,J) = 2*B(2:,J)    =>    DO I = 1, N
//	                               A(I,J) = 2*B(I+1,J)
type ArrayStatement struct {
	// Stmt is the statement in array form. It has no text if it is one step of another.
	Stmt Stmt
	// Loops is the body that the block was made with.
	Loops []Stmt
	// InPlace, if set, is the statement without the temporary that holds its right side. That is right only where its
	// loops carry no dependence.
	InPlace *Block
	// MayAlias is set if it needs that temporary only because two names may stand for one array.
	MayAlias bool
	// Buffered, if set, is the statement with such a temporary, where its loops spare that by their order.
	Buffered *Block
	// Allocation, if set, allocates the target as the statement would, unless it is allocated. It may run beforehand,
	// and is there only if nothing else is seen to allocate the target.
	Allocation Stmt
	// Elements is the number of values that it computes, or -1 if that is not a constant.
	Elements int64
	// Rounds is set if the compiler's library may round in another way than the loops. With Multiplies, it is also
	// much faster than they are.
	Rounds, Multiplies bool
	// Strip, if set, returns in array form the part of the statement that some iterations of its outermost loop do.
	Strip func(first, last Expr) Stmt
}

// Masked is the structure of a WHERE, a FORALL or a DO CONCURRENT.
type Masked struct {
	// Ranges is empty for a WHERE, and Mask may be nil for the others.
	Ranges []Range
	Mask   Expr
	// Body and Else hold assignments and further masked statements. A masked ELSEWHERE is a WHERE alone in Else. The
	// body of a DO CONCURRENT is that of its [Opaque].
	Body, Else []Stmt
	// HasNames is set if its text holds a label or names a construct, and so cannot stand twice in a routine.
	HasNames bool
}

// Range gives the values of one index. Index is the routine's variable of that name, whose own value stays as it is.
type Range struct {
	Index        *Var
	Lo, Hi, Step Expr
}

// IsArrayStatement reports whether s itself, as it is written, runs over the elements of arrays.
func IsArrayStatement(s Stmt) bool {
	switch s := s.(type) {
	case *Assign:
		return s.Target.Type().Kind == Array || Contains(s.Value, IsReduction)
	case *If:
		return Contains(s.Cond, IsReduction)
	case *Eval:
		call, ok := s.X.(*Call)
		return ok && call.Elemental
	case *Opaque:
		return s.Masked != nil
	}
	return false
}

// Reductions names the intrinsics that make a loop of any statement.
var Reductions = strings.Fields("sum product count any all dot_product norm2 maxval minval maxloc minloc")

// IsReduction reports whether e calls one of the [Reductions].
func IsReduction(e Expr) bool {
	call, ok := e.(*Intrinsic)
	return ok && slices.Contains(Reductions, call.Name)
}

// ArrayBlock returns s if it stands for an array statement, and otherwise nil.
func ArrayBlock(s Stmt) *Block {
	if block, ok := s.(*Block); ok && block.Array != nil {
		return block
	}
	return nil
}

// AsWritten returns the array statement that s stands for, as long as its loops have at most been copied. Otherwise it
// returns s.
func AsWritten(s Stmt) Stmt {
	if block := ArrayBlock(s); block != nil && isCopy(block.Body, block.Array.Loops, isIdentical) {
		return block.Array.Stmt
	}
	return s
}

// WalkWritten is [Walk] with array statements in place of their loops.
func WalkWritten(list []Stmt, visit func(Stmt) bool) {
	for _, s := range list {
		if s = AsWritten(s); visit(s) {
			Bodies(s, func(body []Stmt) { WalkWritten(body, visit) })
		}
	}
}

func isIdentical(a, b Expr) bool { return a == b }

// isCopy reports whether two lists differ only in their own loops and labels, and as far as same allows.
func isCopy(copied, original []Stmt, same func(copied, original Expr) bool) bool {
	labels := map[*Label]*Label{}
	var sameList func(a, b []Stmt) bool
	sameStmt := func(a, b Stmt) bool {
		switch a := a.(type) {
		case *Assign:
			b, ok := b.(*Assign)
			return ok && same(a.Target, b.Target) && same(a.Value, b.Value)
		case *Loop:
			b, ok := b.(*Loop)
			if ok {
				labels[a.Next], labels[a.Done] = b.Next, b.Done
			}
			return ok && a.Index == b.Index && same(a.Lo, b.Lo) && same(a.Hi, b.Hi) && same(a.Step, b.Step) &&
				sameList(a.Body, b.Body)
		case *If:
			b, ok := b.(*If)
			return ok && same(a.Cond, b.Cond) && sameList(a.Then, b.Then) && sameList(a.Else, b.Else)
		case *Block:
			b, ok := b.(*Block)
			return ok && slices.Equal(a.Locals, b.Locals) && sameList(a.Body, b.Body)
		case *Goto:
			b, ok := b.(*Goto)
			return ok && (a.Target == b.Target || labels[a.Target] == b.Target)
		}
		return a == b
	}
	sameList = func(a, b []Stmt) bool { return slices.EqualFunc(a, b, sameStmt) }
	return sameList(copied, original)
}

// arrayAfterRewrite returns what a block's new body stands for. An assignment stays one if some of its variables have
// been given other names.
func arrayAfterRewrite(old *Block, body []Stmt) *ArrayStatement {
	array := old.Array
	if opaque, ok := array.Stmt.(*Opaque); ok && opaque.Masked.HasNames {
		return nil
	}
	assignment, ok := array.Stmt.(*Assign)
	if !ok || isCopy(body, array.Loops, isIdentical) {
		return array
	}
	names := renaming{}
	if !isCopy(body, array.Loops, names.explains) || !names.suits(assignment) {
		return array
	}
	stmts, ok := Rewrite([]Stmt{assignment}, func(e Expr) Expr {
		if v := VarOf(e); v != nil && names[v] != nil && names[v] != v {
			return NewRef(names[v])
		}
		return nil
	})
	if !ok {
		return array
	}
	renamed := *array
	renamed.Stmt, renamed.Loops, renamed.InPlace, renamed.Buffered, renamed.Strip = stmts[0], body, nil, nil, nil
	renamed.Allocation = nil
	return &renamed
}

// renaming gives the variable that stands in a copy for each of the original's.
type renaming map[*Var]*Var

// explains reports whether two expressions differ only by the renaming, which it extends.
func (names renaming) explains(copied, original Expr) bool {
	if copied == nil || original == nil {
		return copied == original
	}
	if from, to := VarOf(original), VarOf(copied); from != nil && to != nil {
		if names[from] == nil {
			names[from] = to
		}
		return names[from] == to && (from == to || SameScalar(from.Type.Element(), to.Type.Element()))
	}
	return (copied == original || sameOperator(copied, original) && SameScalar(copied.Type(), original.Type())) &&
		slices.EqualFunc(operandsOf(copied), operandsOf(original), names.explains)
}

// suits reports whether an assignment means the same under the renaming. The new arrays may have other bounds.
func (names renaming) suits(s *Assign) bool {
	taken := map[*Var]bool{}
	for _, to := range names {
		if taken[to] {
			return false
		}
		taken[to] = true
	}
	isOpen := func(sub Expr) bool {
		triplet, ok := sub.(*Triplet)
		return ok && (triplet.Lo == nil || triplet.Hi == nil)
	}
	var needsBounds func(e Expr) bool
	needsBounds = func(e Expr) bool {
		if section, ok := e.(*Index); ok && VarOf(section.Base) != nil && !slices.ContainsFunc(section.Subs, isOpen) {
			return slices.ContainsFunc(section.Subs, needsBounds)
		}
		if v := VarOf(e); v != nil {
			return v.Type.Kind == Array && names[v] != nil && names[v] != v
		}
		return slices.ContainsFunc(operandsOf(e), needsBounds)
	}
	return !needsBounds(s.Target) && !needsBounds(s.Value)
}
