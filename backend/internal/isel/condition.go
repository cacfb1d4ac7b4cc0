package isel

import (
	"math"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
)

// outcome is a register that is set, or with inverted clear, when a condition holds.
type outcome struct {
	reg mir.Reg
	// isBit is set for an integer register that holds 0 or 1.
	inverted, isFlag, isBit bool
}

// foldsTest reports whether a user in b makes a comparison itself. Flags are too few to be kept for long.
func foldsTest(cond *ssa.Value, b *ssa.Block) bool {
	return cond.Op.IsComparison() && (cond.Block == b || cond.Args[0].Type.IsFloat())
}

// test returns the outcome of a condition.
func (s *selector) test(cond *ssa.Value) outcome {
	if !foldsTest(cond, s.source) || !s.isFolded(cond) && cond.Args[0].Type == ssa.Int {
		return outcome{reg: s.reg(cond)}
	}
	if s.lastTest != cond {
		s.lastOutcome = s.compare(cond)
		s.lastTest = cond
	}
	return s.lastOutcome
}

func (s *selector) compare(v *ssa.Value) outcome {
	x, y := v.Args[0], v.Args[1]
	switch {
	case x.Type.IsFloat():
		name := map[ssa.Op]string{ssa.Eq: "c.eq", ssa.Ne: "c.eq", ssa.Lt: "c.lt", ssa.Le: "c.le"}[v.Op] + format(x.Type)
		s.lastTest = nil
		return outcome{reg: s.emit(name, s.f.NewReg(mir.Flags), s.reg(x), s.reg(y)), isFlag: true, inverted: v.Op == ssa.Ne}
	case v.Op == ssa.Eq || v.Op == ssa.Ne:
		return outcome{reg: s.difference(x, y), inverted: v.Op == ssa.Eq}
	}
	isUnsigned, inverted := v.Op == ssa.LtU || v.Op == ssa.LeU, v.Op == ssa.Le || v.Op == ssa.LeU
	if inverted {
		x, y = y, x
	}
	suffix := map[bool]string{true: "u"}[isUnsigned]
	switch { // on x < y
	case y.Op == ssa.Const && mir.FitsImmediate(y.Aux):
		return outcome{reg: s.emitImmediate("slti"+suffix, s.temp(), s.reg(x), y.Aux), isBit: true, inverted: inverted}
	case x.Op == ssa.Const && x.Aux != 0 && x.Aux != -1 && math.MinInt16 <= x.Aux && x.Aux < math.MaxInt16:
		return outcome{reg: s.emitImmediate("slti"+suffix, s.temp(), s.reg(y), x.Aux+1), isBit: true, inverted: !inverted}
	}
	return outcome{reg: s.emit("slt"+suffix, s.temp(), s.reg(x), s.reg(y)), isBit: true, inverted: inverted}
}

// difference returns a register that is zero if x equals y.
func (s *selector) difference(x, y *ssa.Value) mir.Reg {
	switch {
	case y.IsInt(0):
		return s.reg(x)
	case y.Op == ssa.Const && mir.FitsImmediate(-y.Aux):
		return s.emitImmediate("daddiu", s.temp(), s.reg(x), -y.Aux)
	}
	return s.emit("xor", s.temp(), s.reg(x), s.reg(y))
}

func (s *selector) truthValue(v *ssa.Value) {
	switch o, dst := s.compare(v), s.result(v); {
	case o.isFlag:
		s.emit(o.mover(true), dst, mir.Zero, o.reg, s.constant(s.f.Int(1), 0))
	case o.inverted:
		s.emitImmediate("sltiu", dst, o.reg, 1)
	case o.isBit:
		s.block.Insts[len(s.block.Insts)-1].Dst = dst
	default:
		s.emit("sltu", dst, mir.Zero, o.reg)
	}
}

// mover names the instruction that moves if the condition holds, or if it fails.
func (o outcome) mover(onFailure bool) string {
	names := [2]string{"movn", "movz"}
	if o.isFlag {
		names = [2]string{"movt", "movf"}
	}
	if o.inverted != onFailure {
		return names[1]
	}
	return names[0]
}

// conditionalMove overwrites the operand that is likelier to be needed no more.
func (s *selector) conditionalMove(v *ssa.Value) {
	cond, moved, kept := v.Args[0], v.Args[1], v.Args[2]
	spare := func(x *ssa.Value) int32 {
		others := s.uses[x.ID] - 1
		if cond.Op.IsComparison() && (cond.Args[0] == x || cond.Args[1] == x) {
			others--
		}
		switch {
		case x.Block == nil || x.Block.Loop != v.Block.Loop || others > 0:
			return 0
		case x.Op == ssa.Phi:
			return 1
		}
		return 2
	}
	swapped := spare(moved) > spare(kept)
	if swapped {
		moved, kept = kept, moved
	}
	x, y := s.reg(moved), s.reg(kept)
	o := s.test(cond)
	s.emit(o.mover(swapped)+format(v.Type), s.result(v), x, o.reg, y)
}

// branchFor names the branch that makes a comparison by itself, or returns "".
func branchFor(cond *ssa.Value) string {
	if !cond.Op.IsComparison() || cond.Args[0].Type != ssa.Int {
		return ""
	}
	switch {
	case cond.Op == ssa.Eq || cond.Op == ssa.Ne:
		return map[ssa.Op]string{ssa.Eq: "beq", ssa.Ne: "bne"}[cond.Op]
	case cond.Args[1].IsInt(0):
		return map[ssa.Op]string{ssa.Lt: "bltz", ssa.Le: "blez"}[cond.Op]
	case cond.Args[0].IsInt(0):
		return map[ssa.Op]string{ssa.Lt: "bgtz", ssa.Le: "bgez"}[cond.Op]
	}
	return ""
}

func (s *selector) branch(b *ssa.Block) {
	cond := b.Control
	switch {
	case cond == nil:
	case b.Table != nil:
		s.block.TableObject = s.newTable()
		table := s.constant(s.f.Addr(s.block.TableObject), 0)
		entry := s.emit("daddu", s.temp(), table, s.emitImmediate("dsll", s.temp(), s.reg(cond), 3))
		s.emit("jr", mir.Zero, s.emit("ld", s.temp(), entry))
	case branchFor(cond) != "" && cond.Args[0].IsInt(0):
		s.emit(branchFor(cond), mir.Zero, s.reg(cond.Args[1]))
	case branchFor(cond) != "":
		s.emit(branchFor(cond), mir.Zero, s.reg(cond.Args[0]), s.reg(cond.Args[1]))
	default:
		o, op := s.test(cond), mir.BranchUnequal
		if o.isFlag {
			op = mir.Named("bc1t")
		}
		if o.inverted {
			op = op.Opposite()
		}
		s.emit(op.Name, mir.Zero, o.reg)
	}
}
