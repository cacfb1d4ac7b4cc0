package deps

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// The analysis takes Fortran's word that an argument which is written has no other name. Old callers
// pass one array twice all the same, so this file writes the tests that supply the proof.
//
//	DO I = 1, N                  IF (ABS(LOC(Y) - LOC(X)) .GE. 4*INT(N, 8)) THEN
//	   Y(I) = X(I)       =>         PARALLEL DO I = 1, N

// operand is the part of a dummy argument, or of an array in COMMON, that a loop touches.
type operand struct {
	*block
	v       *ir.Var
	written bool
}

// rivals pairs an operand that is written with the others that a caller could make it overlap.
type rivals struct {
	*operand
	others []*operand
}

// Exposed returns the variables that the loop takes to be apart, and that a caller could make overlap.
// It fails if the loop is beyond the analysis.
func (l *Loop) Exposed() (vars []*ir.Var, ok bool) {
	l.ask(func(p *prover) {
		for _, r := range p.rivals() {
			for _, o := range append(r.others, r.operand) {
				if !slices.Contains(vars, o.v) {
					vars = append(vars, o.v)
				}
			}
		}
		ok = true
	})
	slices.SortStableFunc(vars, func(a, b *ir.Var) int { return a.Decl.Start - b.Decl.Start })
	return vars, ok
}

// Unaliased returns few variables that no call in sight gives a second name, and that between them are in each pair of
// [Loop.Exposed] that has such a one.
func (l *Loop) Unaliased() (vars []*ir.Var) {
	l.ask(func(p *prover) {
		for _, r := range p.rivals() {
			if p.HasOneName(p.code, r.v) {
				vars = ir.AppendNew(vars, r.v)
				continue
			}
			for _, other := range r.others {
				if p.HasOneName(p.code, other.v) {
					vars = ir.AppendNew(vars, other.v)
				}
			}
		}
	})
	return vars
}

// OverlapTests returns tests that no variable of [Loop.Exposed] that is written overlaps another.
// Those that are vouched for need none.
func (l *Loop) OverlapTests(vouchedFor []*ir.Var) (tests []ir.Expr, ok bool) {
	l.ask(func(p *prover) {
		var pairs, plainPairs []ir.Expr
		for _, r := range p.rivals() {
			r.others = slices.DeleteFunc(r.others, func(other *operand) bool {
				return slices.Contains(vouchedFor, r.v) || slices.Contains(vouchedFor, other.v)
			})
			tests = append(tests, p.testRivals(r)...)
			for _, rival := range r.others {
				a, b := p.measured(r.operand), p.measured(rival)
				pairs = append(pairs, p.testPair(a, b))
				plainPairs = append(plainPairs, ir.Join(ir.OrElse, precedes(a, b), precedes(b, a)))
			}
		}
		// A guard can make the tests of many pairs by one table, unless it may call no routine.
		switch {
		case len(pairs) > fewPairs && !p.code.Pure:
			tests = plainPairs // so many arrays are hardly parts of one matrix
		case len(tests) > fewDistances && !p.code.Pure:
			tests = pairs
		}
		ok = true
	})
	return tests, ok
}

// fewDistances are the most tests of distances that are shorter than a table.
const fewDistances = 2

func (p *prover) operands() (operands []*operand) {
	if p.file.Language != ir.Fortran {
		return nil
	}
	for _, group := range p.groups() {
		if v := p.operandName(group); v != nil {
			operands = append(operands, &operand{block: &block{group: group}, v: v, written: isWritten(group)})
		}
	}
	return operands
}

func (p *prover) rivals() (all []rivals) {
	operands := p.operands()
	for i, written := range operands {
		r := rivals{operand: written}
		for j, other := range operands {
			isListed := j == i || j < i && other.written
			if written.written && !isListed && p.couldOverlap(written, other) {
				r.others = append(r.others, other)
			}
		}
		if len(r.others) > 0 {
			all = append(all, r)
		}
	}
	return all
}

// operandName returns the routine's own name for a group's storage, if a caller could pass that storage.
func (p *prover) operandName(group []*access) *ir.Var {
	o := objectAt(group[0].base())
	if o == nil || o.Owner != nil || o.Class() != ir.Reference && (o.Class() != ir.Global || o.IsScalar()) {
		return nil
	}
	v, _ := p.soleName(group)
	if v == nil || !p.canName(v) {
		v = p.nameOf(o)
	}
	// A scalar named LOC hides the function that would tell where it is.
	isLoc := strings.EqualFold(v.Name, "loc") && v.Type.IsScalar()
	// What needs an explicit interface is newer than the habit of passing one array twice.
	isModern := v.Optional || syntax.HasDescriptor(v.Type) || syntax.IsDerived(v.Type.Element())
	if isModern || v.Type.Kind == ir.Function || isLoc || !p.canName(v) {
		return nil
	}
	return v
}

// couldOverlap leaves out the pairs that the analysis has not taken to be apart. A scalar
// only counts against an array of its own type, of which it may be an element.
func (p *prover) couldOverlap(a, b *operand) bool {
	if !syntax.IsDummy(a.v) && !syntax.IsDummy(b.v) || p.aliases.ObjectsMayAlias(p.objectOf(a.v), p.objectOf(b.v)) {
		return false
	}
	s, t := a.v.Type, b.v.Type
	if s.Kind == ir.Array && t.Kind == ir.Array {
		return true
	}
	return (s.Kind == ir.Array || t.Kind == ir.Array) && ir.SameScalar(s.Element(), t.Element())
}

func (p *prover) testRivals(r rivals) (tests []ir.Expr) {
	own := p.measured(r.operand)
	var distances []ir.Expr
	length := own.extent
	for _, rival := range r.others {
		other := p.measured(rival)
		if longer, ok := p.commonLength(r.operand, rival, length); ok && p.rowsApartIfPartial(own, other) == nil {
			distances = append(distances, ir.NewIntrinsic("abs", ir.NewBinary(ir.Sub, own.address, other.address)))
			length = longer
			continue
		}
		tests = append(tests, p.testPair(own, other))
	}
	if len(distances) == 0 {
		return tests
	}
	nearest := distances[0]
	if len(distances) > 1 {
		nearest = ir.NewIntrinsic("min", distances...)
	}
	return slices.Insert(tests, 0, ir.NewBinary(ir.Ge, nearest, p.advance(nil, own.stride, length.hi.Plus(1))))
}

func (p *prover) testPair(a, b *block) ir.Expr {
	return ir.Join(ir.OrElse, precedes(a, b), precedes(b, a), p.rowsApartIfPartial(a, b))
}

// precedes returns the test that one block ends before another starts.
func precedes(a, b *block) ir.Expr {
	if a.end == nil {
		return ir.NewBinary(ir.Lt, a.start, b.start)
	}
	return ir.NewBinary(ir.Le, a.end, b.start)
}

// commonLength returns an extent that holds length and that of b, if one distance can keep both arrays apart.
// That is so if they are equally long, or nearly so and declared alike.
func (p *prover) commonLength(a, b *operand, length span) (span, bool) {
	if a.end == nil || b.end == nil || !a.stride.Equal(b.stride) || !a.extent.lo.Is(0) || !b.extent.lo.Is(0) {
		return length, false
	}
	sameBounds := func(x, y ir.Dim) bool { return ir.Same(x.Lower, y.Lower) && ir.Same(x.Upper, y.Upper) }
	s, t := a.v.Type, b.v.Type
	areSized := syntax.HasDeclaredSize(s) && syntax.HasDeclaredSize(t)
	declaredAlike := areSized && slices.EqualFunc(s.Dims, t.Dims, sameBounds)
	excess := b.extent.hi.Sub(length.hi)
	if !excess.Is(0) && !(excess.IsConst() && declaredAlike) {
		return length, false
	}
	length.hi = length.hi.Plus(max(excess.Const, 0))
	return length, true
}

// rowsApartIfPartial is rowsApart for two parts of columns, as routines on submatrices get them.
func (p *prover) rowsApartIfPartial(a, b *block) ir.Expr {
	isSubmatrix := func(x *block) bool {
		dims := x.group[0].dims
		if !x.bySubscripts || len(dims) != 2 || !dims[0].extent.Any(sym.NewTest(isVariable)) {
			return false
		}
		rows, ok := p.hull(x.group, firstSubscript)
		return ok && !rows.hi.Sub(dims[0].extent).IsConst()
	}
	if !isSubmatrix(a) || !isSubmatrix(b) {
		return nil
	}
	return p.rowsApart(a, b)
}

func isVariable(a *sym.Atom) bool { return ir.Is[entry](a.Tag) }

// measured finds the bytes of an operand that the loop may touch. Failing that it takes the
// size that the caller states, and failing that the first element, which has no end.
func (p *prover) measured(o *operand) *block {
	if o.address != nil {
		return o.block
	}
	o.address = addressOfVar(o.v)
	o.start = o.address
	if o.v.Type.Kind != ir.Array {
		return o.block
	}
	whole := p.newWalker().locateVar(o.v)
	inBytes := func(a *access) (span, bool) {
		offset := a.address(p.table).Sub(whole.origin)
		return span{offset, offset.Plus(a.size)}, a.size > 0
	}
	if stride, touched, ok := p.slowestRange(o.v, o.group); ok && p.delimit(o.block, stride, touched) {
		o.bySubscripts = true
		return o.block
	}
	if bytes, ok := p.hull(o.group, inBytes); ok && p.delimit(o.block, sym.Int(1), span{bytes.lo, bytes.hi.Plus(-1)}) {
		return o.block
	}
	if size, ok := p.newWalker().sizeOf(o.v.Type); ok && syntax.StatesItsSize(o.v) {
		p.delimit(o.block, p.known.Poly(size), span{})
	}
	return o.block
}

// MayShareArguments reports whether a caller could make one of two loops write what the other touches under another
// name.
func (l *Loop) MayShareArguments(other *Loop) bool {
	shares := true
	l.ask(func(p *prover) {
		if other.p == nil {
			return
		}
		theirs := other.p.operands()
		shares = slices.ContainsFunc(p.operands(), func(a *operand) bool {
			return slices.ContainsFunc(theirs, func(b *operand) bool {
				return (a.written || b.written) && a.v != b.v && p.couldOverlap(a, b)
			})
		})
	})
	return shares
}
