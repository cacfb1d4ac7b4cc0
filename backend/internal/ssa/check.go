package ssa

import (
	"fmt"
	"slices"
	"strings"
)

// Check returns an error if f breaks a rule of the form. It reorders the blocks.
func (f *Func) Check() error {
	f.FindDominators()
	// position is 1 plus the index in its block, and 0 for a value in none.
	position := make([]int32, f.values)
	for _, b := range f.Blocks {
		if problem := b.edgeProblem(); problem != "" {
			return fmt.Errorf("b%d %s", b.ID, problem)
		}
		for i, v := range b.Values {
			if v.Block != b || position[v.ID] != 0 || v.replacement != nil {
				return fmt.Errorf("%s does not belong in b%d", v, b.ID)
			}
			position[v.ID] = int32(i + 1)
		}
	}
	reaches := func(v *Value, b *Block, at int) bool {
		return v.Op <= Addr || position[v.ID] != 0 && v.Block.Dominates(b) && (v.Block != b || int(position[v.ID]) <= at)
	}
	for _, b := range f.Blocks {
		for i, v := range b.Values {
			if problem := v.problem(i); problem != "" {
				return fmt.Errorf("%s %s", v, problem)
			}
			for k, arg := range v.Args {
				if v.Op == Phi && !reaches(arg, b.Preds[k], f.values) || v.Op != Phi && !reaches(arg, b, i) {
					return fmt.Errorf("%s uses v%d where it is not defined", v, arg.ID)
				}
			}
		}
		if b.Control != nil && (b.Control.Type != Int || !reaches(b.Control, b, f.values)) {
			return fmt.Errorf("b%d branches on %s", b.ID, b.Control)
		}
	}
	return nil
}

func (b *Block) edgeProblem() string {
	for i, succ := range b.Succs {
		if slices.Index(b.Succs, succ) != i || !slices.Contains(succ.Preds, b) {
			return "has a repeated or one-sided edge"
		}
	}
	switch {
	case slices.ContainsFunc(b.Preds, func(p *Block) bool { return !slices.Contains(p.Succs, b) }):
		return "has a predecessor that does not lead to it"
	case (b.Control != nil) != (len(b.Succs) > 1 || b.Table != nil), len(b.Succs) > 2 && b.Table == nil:
		return "has a control that does not suit its successors"
	}
	return ""
}

// problem checks the value at an index in its block.
func (v *Value) problem(at int) string {
	differs := func(t Type) func(*Value) bool { return func(arg *Value) bool { return arg.Type != t } }
	before := Phi
	if at > 0 {
		before = v.Block.Values[at-1].Op
	}
	switch {
	case slices.Contains(v.Args, nil):
		return "lacks an argument"
	case v.Op == Phi && (before != Phi || len(v.Args) != len(v.Block.Preds)):
		return "does not match its block"
	case v.Op == Result && before != Call, v.Op == Return && (at != len(v.Block.Values)-1 || len(v.Block.Succs) > 0):
		return "is out of place"
	case (Phi <= v.Op && v.Op <= ZeroExt || Neg <= v.Op && v.Op <= Nmsub) && slices.ContainsFunc(v.Args, differs(v.Type)),
		v.Op.IsComparison() && v.Args[0].Type != v.Args[1].Type,
		v.Op == Select && (v.Args[0].Type != Int || slices.ContainsFunc(v.Args[1:], differs(v.Type))),
		v.Access != nil && v.Args[0].Type != Int:
		return "mixes types"
	}
	return ""
}

var opNames = strings.Fields(`const addr phi add sub mul div divu rem remu and or xor shl shr shru signext zeroext eq ne lt le
	ltu leu neg abs sqrt recip rsqrt madd msub nmsub convert reinterpret select threadkey param load store call result return
	stack setstack fence`)

func (v *Value) name() string {
	switch {
	case v == nil:
		return "nil"
	case v.Op == Addr:
		return "&" + v.Object.Name
	case v.Op == Const && v.Type == Int:
		return fmt.Sprint(v.Aux)
	case v.Op == Const:
		return fmt.Sprintf("%#g", v.Float())
	}
	return fmt.Sprintf("v%d", v.ID)
}

func (v *Value) String() string {
	text := fmt.Sprintf("v%d = %s%s", v.ID, opNames[v.Op], [...]string{"", "", ".s", ".d"}[v.Type])
	if v.Word {
		text += ".w"
	}
	if v.Object != nil {
		text += " " + v.Object.Name
	}
	for _, arg := range v.Args {
		text += " " + arg.name()
	}
	if v.Aux != 0 {
		text += fmt.Sprintf(" [%d]", v.Aux)
	}
	return text
}

func (f *Func) String() string {
	var text strings.Builder
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "b%d:\n", b.ID)
		for _, v := range b.Values {
			fmt.Fprintf(&text, "\t%s\n", v)
		}
		if b.Control != nil {
			fmt.Fprintf(&text, "\ton %s", b.Control.name())
		}
		for _, succ := range b.Succs {
			fmt.Fprintf(&text, "\t-> b%d", succ.ID)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
