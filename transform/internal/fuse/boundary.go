package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file deals with the small statements among the nests. One that meets no stage on its way runs before or after
// the fused loop. One that sets a row or an element becomes a loop of one trip, and so a stage like any other.
//
//	DO I = 1, N                 DO J = M+1, M+1
//	   W(I,M+1) = 0      =>        DO I = 1, N
//	                                  W(I,M+1) = 0

func (f *fusion) placeBoundaries() bool {
	if all(f.stages, f.isMain) {
		return true
	}
	meets := func(s *stage) func(*stage) bool {
		return func(other *stage) bool {
			for range conflicts(f.facts, s, other) {
				return true
			}
			return false
		}
	}
	var rest []*stage
	for _, s := range f.stages {
		if f.mayLeave(s) && !slices.ContainsFunc(rest, meets(s)) {
			f.Before = append(f.Before, s.link())
		} else {
			rest = append(rest, s)
		}
	}
	var staying []*stage
	for _, s := range slices.Backward(rest) {
		if f.mayLeave(s) && !slices.ContainsFunc(staying, meets(s)) {
			f.After = slices.Insert(f.After, 0, s.link())
		} else {
			staying = slices.Insert(staying, 0, s)
		}
	}

	f.stages = nil
	for _, s := range staying {
		if rows := f.asRows(s); rows != nil {
			f.stages = append(f.stages, rows...)
		} else if len(s.levels) > 0 {
			f.stages = append(f.stages, s)
		} else {
			return false
		}
	}
	return f.survey()
}

// mayLeave reports whether a stage could run outside the fused loop. It must set no integer that the loop's guard,
// which comes first, might read; the start of a reduction is not one.
func (f *fusion) mayLeave(s *stage) bool {
	staysIn := func(touch *deps.Touch) bool {
		kind := touch.Expr.Type().Kind
		isReduced := touch.Scalar && slices.ContainsFunc(f.stages, func(other *stage) bool {
			return f.isMain(other) && other.writes(touch.Storage)
		})
		return f.isWork(touch) || touch.Write && (kind == ir.Integer || kind == ir.Pointer) && !isReduced
	}
	return !f.isMain(s) && !slices.ContainsFunc(s.touches, staysIn)
}

// asRows returns a stage of one row for each statement of a boundary stage, or nil if they do not set whole rows.
// The iterations of a stage are independent, so its statements may have a loop each.
func (f *fusion) asRows(s *stage) (rows []*stage) {
	if f.isMain(s) || s.keepsOrder() {
		return nil
	}
	for _, stmt := range s.body {
		assignment, ok := stmt.(*ir.Assign)
		if !ok {
			return nil
		}
		row := slowestSubscript(assignment.Target)
		if row == nil || !ir.IsWritable(row) || row.Type().Unsigned || !f.facts.Whole.IsInvariant(row) {
			return nil
		}
		index := ir.NewTemporary("row", row.Type().Unqualified())
		rows = append(rows, &stage{
			levels: append([]*ir.Loop{build.Count(index, row, row)}, s.levels...),
			body:   []ir.Stmt{stmt},
			owned:  append([]*ir.Var{index}, s.owned...),
		})
	}
	return rows
}

// slowestSubscript returns the subscript of an element that has the longest stride, or nil.
func slowestSubscript(e ir.Expr) ir.Expr {
	element, ok := ir.Bare(e).(*ir.Index)
	if !ok {
		return nil
	}
	if inner, ok := ir.Bare(element.Base).(*ir.Index); ok {
		return slowestSubscript(inner)
	}
	return element.Subs[len(element.Subs)-1]
}
