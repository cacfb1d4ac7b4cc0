package omp

import (
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/version"
)

// inspectBlocks adds the check that no array which the loop writes overlaps another.
//
//	LFROM(0) = LOC(A); LTO(0) = LOC(A) + 8*N; and so on, the arrays that are written first
//	DO IARRAY = 0, those written - 1
//	   DO JARRAY = IARRAY + 1, all - 1
//	      IF (LFROM(IARRAY) .LT. LTO(JARRAY) .AND. LFROM(JARRAY) .LT. LTO(IARRAY)) OK = .FALSE.
func (t *team) inspectBlocks(check deps.Check) {
	t.Inspectors = append(t.Inspectors, func(ok *ir.Var) []ir.Stmt { return checkDisjoint(check.Blocks, ok) })
	t.Conditions = append(t.Conditions, version.Phrase{Format: "no array that is written overlaps another"})
	t.Verdict = min(t.Verdict, version.Conditional)
	t.NeedTrips(1)
}

func checkDisjoint(blocks []deps.Block, ok *ir.Var) []ir.Stmt {
	table := build.TableOf(blocks[0].Start.Type(), int64(len(blocks)))
	from, to := ir.NewTemporary("lfrom", table), ir.NewTemporary("lto", table)
	i, j := ir.NewTemporary("iarray", ir.Int32), ir.NewTemporary("jarray", ir.Int32)
	number := func(k int) ir.Expr { return ir.NewInt(int64(k), ir.Int32) }
	var code []ir.Stmt
	lastWritten := 0
	for k, b := range blocks {
		code = append(code, ir.NewAssign(ir.NewIndex(from, number(k)), b.Start))
		code = append(code, ir.NewAssign(ir.NewIndex(to, number(k)), b.End))
		if b.Written {
			lastWritten = k
		}
	}
	startsBeforeEnd := func(a, b *ir.Var) ir.Expr {
		return ir.NewBinary(ir.Lt, ir.NewIndex(from, ir.NewRef(a)), ir.NewIndex(to, ir.NewRef(b)))
	}
	overlaps := ir.Join(ir.AndThen, startsBeforeEnd(i, j), startsBeforeEnd(j, i))
	others := build.Count(j, ir.Offset(ir.NewRef(i), 1), number(len(blocks)-1), failIf(overlaps, ok))
	code = append(code, build.Count(i, number(0), number(lastWritten), others))
	return build.Scoped([]*ir.Var{from, to, i, j}, code)
}
