package omp

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/cost"
	"github.com/restructure/restructure/transform/internal/partial"
)

// This file reduces into an array whose length nothing tells. Each thread reserves its share of the memory that copies
// may take, and clears and merges only as far as its updates reach. One beyond the reserve goes to the array itself.
//
//	f[k] += x;        =>       if (k > f_top && k < nrows) { clear f_own from f_top + 1 to k; f_top = k; }
//	                           if (k >= 0 && k <= f_top)
//	                               f_own[k] += x;
//	                           else
//	                               atomic: f[k] += x;

// growing holds the copies of a team that grow as they are used. All have room for one number of rows.
type growing struct {
	copies []*ir.Var
	rows   *ir.Var
}

const (
	// growthTests is the operations that each update gains.
	growthTests = 3
	// workPerElement is the least of a nest's operations for each element that a thread may have to clear and merge.
	workPerElement = 4
)

func (t *team) reduceGrowing(r deps.Reduction, widens bool) bool {
	if t.growing.rows == nil {
		t.growing.rows = t.Temporary("nrows", ir.Int32)
	}
	r.Bounds = slices.Clone(r.Bounds)
	slowest := &r.Bounds[len(r.Bounds)-1]
	first, _ := ir.Literal(slowest.Lower)
	slowest.Upper = ir.Offset(ir.NewRef(t.growing.rows), first-1)
	own, ok := t.rename(r.Var, r.Copy, widens)
	if !ok {
		return false
	}
	top := ir.NewTemporary(r.Var.Name+"_top", ir.Int32)
	t.copies = append(t.copies, top)
	t.growing.copies = append(t.growing.copies, own)
	t.n.Charge(t.Version, 0, growthTests*timesRun(t.loop.Body, own), "testing each subscript of "+r.Var.Name)

	sum := &arraySum{Reduction: r, own: own, last: ir.NewRef(top)}
	t.enter = append(t.enter, build.Assign(top, ir.NewInt(first-1, ir.Int32)))
	t.leave = append(t.leave, critical(build.EachElement(withSlowest(own, slowest.Lower, sum.last), sum.merge)))
	return t.rewriteUpdates(sum, func(u *deps.Update) []ir.Stmt { return sum.grown(u, *slowest, t.n.File.Language) })
}

// grown returns an update that first extends the part of the copy that is in use, as far as reserve allows.
func (s *arraySum) grown(u *deps.Update, reserve ir.Dim, language ir.Language) []ir.Stmt {
	beyond := s.directly(u)
	if beyond == nil {
		return nil
	}
	row := slowestSubscript(u.Target)
	// A pointer may lead into the middle of an array.
	mayBeNegative := language == ir.C && !isWidenedUnsigned(row)
	if row.Type().Unsigned {
		row = ir.NewConvert(row, ir.Int64)
	}
	narrow := ir.NewConvert(row, ir.Int32)
	extend := build.EachElement(withSlowest(s.own, ir.Offset(s.last, 1), narrow), s.start)
	extend = append(extend, ir.NewAssign(s.last, narrow))
	isNew := ir.Join(ir.AndThen, ir.NewBinary(ir.Gt, row, s.last), ir.NewBinary(ir.Le, row, reserve.Upper))
	fits := ir.NewBinary(ir.Le, row, s.last)
	if mayBeNegative {
		fits = ir.Join(ir.AndThen, build.Compare(ir.Ge, row, 0), fits)
	}
	return []ir.Stmt{
		&ir.If{Cond: isNew, Then: extend},
		&ir.If{Cond: fits, Then: build.Unchained([]ir.Stmt{u.Stmt}), Else: beyond},
	}
}

// isWidenedUnsigned reports whether the type of a value shows that it is not negative in 64 bits.
func isWidenedUnsigned(e ir.Expr) bool {
	if convert, ok := ir.Bare(e).(*ir.Convert); ok && convert.X.Type().Size < convert.T.Size {
		e = convert.X
	}
	return e.Type().Unsigned && e.Type().Size < 8
}

// directly returns an update of the array itself that other threads may make at the same time, or nil.
func (s *arraySum) directly(u *deps.Update) []ir.Stmt {
	element := s.Var.Type.Elem.Element()
	if s.Op != "+" || element.Kind == ir.Complex {
		if shared := s.onShared(u.Stmt); shared != nil {
			return []ir.Stmt{critical(shared)}
		}
		return nil
	}
	// The directive takes one operator. The first term has the sign of the whole.
	total, op := u.Terms[0].Value, ir.Add
	if u.Terms[0].Subtracted {
		op = ir.Sub
	}
	for _, term := range u.Terms[1:] {
		if term.Subtracted == u.Terms[0].Subtracted {
			total = build.Plus(total, term.Value)
		} else {
			total = build.Minus(total, term.Value)
		}
	}
	if sum, ok := total.(*ir.Binary); ok && (sum.Op == ir.Add || sum.Op == ir.Sub) {
		total = &ir.Paren{Typed: ir.Typed{T: sum.T}, X: sum}
	}
	update, ok := partial.Reassigned(u, u.Target, ir.NewBinary(op, u.Target, total))
	if !ok {
		return nil
	}
	if shared := s.onShared(update); shared != nil {
		return []ir.Stmt{&ir.OpenMP{Construct: "atomic", Body: shared}}
	}
	return nil
}

// timesRun estimates how many statements that assign to an array one pass through list runs.
func timesRun(list []ir.Stmt, array *ir.Var) (count float64) {
	for _, s := range list {
		weight := 1.0
		if update, ok := s.(*ir.Assign); ok && ir.Mentions(update.Target, array) {
			count++
		} else if ir.IsLoop(s) {
			weight = cost.GuessedTrips
		} else if ir.Is[*ir.If](s) {
			weight = 0.5
		}
		ir.Bodies(s, func(body []ir.Stmt) { count += weight * timesRun(body, array) })
	}
	return count
}

// shareOutRows returns the code that sets how many rows each growing copy may have. Together the threads stay within
// teamBytes, and none has more to clear than the nest's work repays.
func (t *team) shareOutRows() []ir.Stmt {
	if t.growing.rows == nil {
		return nil
	}
	var rowBytes ir.Expr
	for _, v := range t.growing.copies {
		one := ir.NewInt(1, ir.Int32)
		rowBytes = build.SumOf(rowBytes, build.BytesOf(withSlowest(v, one, one).Type))
	}
	if _, fixed := ir.Literal(rowBytes); !fixed {
		rowBytes = build.Greater(rowBytes, ir.NewInt(1, ir.Int64))
	}
	rows := ir.NewRef(t.growing.rows)
	bytes := ir.NewConvert(build.Quotient(ir.NewInt(teamBytes, ir.Int32), rows), ir.Float64)
	if leading, _ := t.n.Shape().Work(); t.n.MinWork > 0 {
		repaid := ir.NewInt(rounded(leading.Constant*8/workPerElement), ir.Int32)
		if trips := product(t.n, leading.Levels); trips != nil {
			repaid = build.Times(ir.NewConvert(trips, ir.Float64), build.Promoted(repaid, ir.Float64))
		}
		bytes = build.Smaller(bytes, build.Greater(ir.NewConvert(repaid, ir.Float64), partial.Constant("0")))
	}
	share := ir.NewConvert(build.Quotient(bytes, build.Promoted(rowBytes, ir.Float64)), ir.Int32)
	return []ir.Stmt{&ir.CountThreads{Var: t.growing.rows}, ir.NewAssign(rows, share)}
}
