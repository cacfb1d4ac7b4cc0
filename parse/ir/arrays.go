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
	// Elements is the number of values that it computes, or -1 if that is not a constant.
	Elements int64
	// Rounds is set if the compiler's library may round in another way than the loops. With Multiplies, it is also
	// much faster than they are.
	Rounds, Multiplies bool
	// Strip, if set, returns in array form the part of the statement that some iterations of its outermost loop do.
	Strip func(first, last Expr) Stmt
}

// mayRepeat reports whether the text of the statement can stand a second time.
func (a *ArrayStatement) mayRepeat() bool {
	opaque, ok := a.Stmt.(*Opaque)
	return !ok || !opaque.Masked.HasNames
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
		return s.Target.Type().Kind == Array || Contains(s.Value, isReduction)
	case *If:
		return Contains(s.Cond, isReduction)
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

func isReduction(e Expr) bool {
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
	if block := ArrayBlock(s); block != nil && isCopy(block.Body, block.Array.Loops) {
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

// isCopy reports whether two lists differ only in their own loops and labels, as after [Copy].
func isCopy(copied, original []Stmt) bool {
	labels := map[*Label]*Label{}
	var sameList func(a, b []Stmt) bool
	sameStmt := func(a, b Stmt) bool {
		switch a := a.(type) {
		case *Loop:
			b, ok := b.(*Loop)
			if ok {
				labels[a.Next], labels[a.Done] = b.Next, b.Done
			}
			return ok && a.Index == b.Index && a.Lo == b.Lo && a.Hi == b.Hi && a.Step == b.Step && sameList(a.Body, b.Body)
		case *If:
			b, ok := b.(*If)
			return ok && a.Cond == b.Cond && sameList(a.Then, b.Then) && sameList(a.Else, b.Else)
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
