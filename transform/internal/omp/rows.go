package omp

import (
	"math"
	"slices"
	"strconv"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// InspectRows adds the check that tables of row pointers are separate matrices. It
// takes one pass over each table, and so accepts only rows in ascending order,
// which is how allocators hand them out.
func InspectRows(n *pass.Nest, v *version.Version, check *deps.RowCheck) {
	v.Require(check.Test)
	v.Inspectors = append(v.Inspectors, func(ok *ir.Var) []ir.Stmt {
		r := &rowInspector{ok: ok, vars: map[string]*ir.Var{}}
		var code []ir.Stmt
		for _, rows := range check.Written {
			code = append(code, r.ascend(rows)...)
		}
		for _, pair := range check.Apart {
			code = append(code, r.apart(pair[0], pair[1])...)
		}
		return build.Scoped(r.locals, code)
	})
	v.Conditions = append(v.Conditions, version.Phrase{Format: "no row that is written overlaps another row or array"})
	v.Avoided = append(slices.Clip(v.Avoided), check.Frees)
	v.Verdict = min(v.Verdict, version.Conditional)
	v.NeedTrips(1)
	v.Did(version.Inspect)
	isShort := func(l deps.Level) bool { return l.IsShorterThan(cost.VectorTrips) }
	long := slices.DeleteFunc(slices.Clone(n.Levels()), isShort)
	if len(long) <= check.Depth() { // or else a row takes much longer than its check
		const comparison = 6
		rows := math.Pow(cost.GuessedTrips, float64(check.Depth()-1))
		n.Charge(v, comparison*rows*float64(len(check.Written)+len(check.Apart)), 0, "checking its row pointers")
	}
}

func failIf(cond ir.Expr, ok *ir.Var) ir.Stmt {
	return build.When(cond, []ir.Stmt{build.Flag(ok, false)})[0]
}

// rowInspector writes checks, which clear ok if they fail.
type rowInspector struct {
	ok     *ir.Var
	vars   map[string]*ir.Var
	locals []*ir.Var
}

func (r *rowInspector) local(name string, t *ir.Type) *ir.Var {
	if r.vars[name] == nil {
		r.vars[name] = ir.NewTemporary(name, t)
		r.locals = append(r.locals, r.vars[name])
	}
	return r.vars[name]
}

// eachRow returns loops that run body for the span of every row, in the order of their subscripts.
func (r *rowInspector) eachRow(rows *deps.Rows, body func(start, end ir.Expr) []ir.Stmt) []ir.Stmt {
	var subscripts []ir.Expr
	for level := range rows.Entries {
		name := "row"
		if above := len(rows.Entries) - 1 - level; above > 0 {
			name = "table" + strconv.Itoa(above)
		}
		subscripts = append(subscripts, ir.NewRef(r.local(name, ir.Int64)))
	}
	code := body(rows.Span(subscripts...))
	for level, entries := range slices.Backward(rows.Entries) {
		code = []ir.Stmt{build.Count(ir.VarOf(subscripts[level]), entries.First, entries.Last, code...)}
	}
	return code
}

func (r *rowInspector) ascend(rows *deps.Rows) []ir.Stmt {
	if len(rows.Entries) == 1 {
		row, entries := r.local("row", ir.Int64), rows.Entries[0]
		start, _ := rows.Span(ir.NewRef(row))
		_, previousEnd := rows.Span(ir.Offset(ir.NewRef(row), -1))
		overlaps := failIf(ir.NewBinary(ir.Lt, start, previousEnd), r.ok)
		return []ir.Stmt{build.Count(row, ir.Offset(entries.First, 1), entries.Last, overlaps)}
	}
	reached := r.local("reached", deps.AddressType)
	return append([]ir.Stmt{build.Assign(reached, ir.NewInt(0, ir.Int32))},
		r.eachRow(rows, func(start, end ir.Expr) []ir.Stmt {
			return []ir.Stmt{failIf(ir.NewBinary(ir.Lt, start, ir.NewRef(reached)), r.ok), build.Assign(reached, end)}
		})...)
}

func (r *rowInspector) apart(rows, other *deps.Rows) []ir.Stmt {
	switch {
	case len(other.Entries) == 0:
		start, end := other.Span()
		return r.miss(rows, start, end)
	case len(rows.Entries) == 1:
		return r.interleave(rows, other)
	}
	// Tables of tables are not merged: the others must lie outside all that is between the first row and the last.
	var firsts, lasts []ir.Expr
	for _, entries := range rows.Entries {
		firsts = append(firsts, entries.First)
		lasts = append(lasts, entries.Last)
	}
	start, _ := rows.Span(firsts...)
	_, end := rows.Span(lasts...)
	return r.miss(other, start, end)
}

// miss checks that no row meets a range of addresses.
func (r *rowInspector) miss(rows *deps.Rows, from, to ir.Expr) []ir.Stmt {
	return r.eachRow(rows, func(start, end ir.Expr) []ir.Stmt {
		meets := ir.Join(ir.AndThen, ir.NewBinary(ir.Lt, start, to), ir.NewBinary(ir.Lt, from, end))
		return []ir.Stmt{failIf(meets, r.ok)}
	})
}

// interleave merges two tables: for each row of other, next is the first written row that ends after it starts.
func (r *rowInspector) interleave(written, other *deps.Rows) []ir.Stmt {
	next, entries := r.local("next", ir.Int64), written.Entries[0]
	nextStart, nextEnd := written.Span(ir.NewRef(next))
	_, passedEnd := written.Span(ir.Offset(ir.NewRef(next), -1))
	first, last := ir.NewConvert(entries.First, next.Type), ir.NewConvert(entries.Last, next.Type)
	hasPassed := ir.NewBinary(ir.Gt, ir.NewRef(next), first)
	remains := ir.NewBinary(ir.Le, ir.NewRef(next), last)
	return append([]ir.Stmt{build.Assign(next, first)}, r.eachRow(other, func(start, end ir.Expr) []ir.Stmt {
		return []ir.Stmt{
			&ir.While{
				Cond: ir.Join(ir.AndThen, remains, ir.NewBinary(ir.Le, nextEnd, start)),
				Body: []ir.Stmt{build.Step(next, 1)},
			},
			failIf(ir.Join(ir.AndThen, remains, ir.NewBinary(ir.Lt, nextStart, end)), r.ok),
			failIf(ir.Join(ir.AndThen, hasPassed, ir.NewBinary(ir.Lt, start, passedEnd)), r.ok),
		}
	})...)
}
