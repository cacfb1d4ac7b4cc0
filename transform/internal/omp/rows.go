package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// InspectRows adds the check that tables of row pointers are separate matrices. It
// takes one pass over each table, and so accepts only rows in ascending order,
// which is how allocators hand them out.
func InspectRows(n *pass.Nest, v *version.Version, check *deps.RowCheck) {
	v.Require(check.Test)
	v.Inspectors = append(v.Inspectors, func(ok *ir.Var) []ir.Stmt {
		row := ir.NewTemporary("row", ir.Int64)
		next := ir.NewTemporary("next", ir.Int64)
		locals := []*ir.Var{row}
		var code []ir.Stmt
		for _, rows := range check.Written {
			code = append(code, checkRowsAscend(rows, row, ok))
		}
		for _, pair := range check.Apart {
			if pair[1].Table == nil {
				code = append(code, checkRowsMiss(pair[0], pair[1], row, ok))
			} else {
				code = append(code, checkRowsInterleave(pair[0], pair[1], row, next, ok)...)
				locals = ir.AppendNew(locals, next)
			}
		}
		return build.Scoped(locals, code)
	})
	v.Conditions = append(v.Conditions, version.Phrase{Format: "no row that is written overlaps another row or array"})
	v.Avoided = append(slices.Clip(v.Avoided), check.Frees)
	v.Verdict = min(v.Verdict, version.Conditional)
	v.NeedTrips(1)
	v.Did(version.Inspect)
	if len(n.Levels()) == 1 { // or else a row takes much longer than its check
		const comparison = 6
		n.Charge(v, comparison*float64(len(check.Written)+len(check.Apart)), 0, "checking its row pointers")
	}
}

func failIf(cond ir.Expr, ok *ir.Var) ir.Stmt {
	return build.When(cond, []ir.Stmt{build.Flag(ok, false)})[0]
}

func checkRowsAscend(rows *deps.Rows, row, ok *ir.Var) ir.Stmt {
	start, _ := rows.Span(ir.NewRef(row))
	_, previousEnd := rows.Span(ir.Offset(ir.NewRef(row), -1))
	return build.Count(row, ir.Offset(rows.First, 1), rows.Last, failIf(ir.NewBinary(ir.Lt, start, previousEnd), ok))
}

func checkRowsMiss(rows, region *deps.Rows, row, ok *ir.Var) ir.Stmt {
	start, end := rows.Span(ir.NewRef(row))
	otherStart, otherEnd := region.Span(nil)
	meets := ir.Join(ir.AndThen, ir.NewBinary(ir.Lt, start, otherEnd), ir.NewBinary(ir.Lt, otherStart, end))
	return build.Count(row, rows.First, rows.Last, failIf(meets, ok))
}

// checkRowsInterleave merges two tables: for each row of other, next is the first
// written row that ends after it starts.
func checkRowsInterleave(written, other *deps.Rows, row, next, ok *ir.Var) []ir.Stmt {
	start, end := other.Span(ir.NewRef(row))
	nextStart, nextEnd := written.Span(ir.NewRef(next))
	_, passedEnd := written.Span(ir.Offset(ir.NewRef(next), -1))
	first, last := ir.NewConvert(written.First, next.Type), ir.NewConvert(written.Last, next.Type)
	hasPassed := ir.NewBinary(ir.Gt, ir.NewRef(next), first)
	remains := ir.NewBinary(ir.Le, ir.NewRef(next), last)
	return []ir.Stmt{build.Assign(next, first), build.Count(row, other.First, other.Last,
		&ir.While{
			Cond: ir.Join(ir.AndThen, remains, ir.NewBinary(ir.Le, nextEnd, start)),
			Body: []ir.Stmt{build.Assign(next, ir.Offset(ir.NewRef(next), 1))},
		},
		failIf(ir.Join(ir.AndThen, remains, ir.NewBinary(ir.Lt, nextStart, end)), ok),
		failIf(ir.Join(ir.AndThen, hasPassed, ir.NewBinary(ir.Lt, start, passedEnd)), ok),
	)}
}
