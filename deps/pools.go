package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file keeps apart the many arrays that a program cuts from one pool. A test for each pair would fill pages,
// so their ends go into one table.
//
//	CALL STEP(W(L1), W(L2), ..., W(L20))

// Block is the memory that a loop may touch through one name.
type Block struct {
	// Start is the address of the first byte, and End that of the byte after the last.
	Start, End ir.Expr
	Written    bool
	// Columns is set if another block may lie between this one's columns.
	Columns Columns

	// exists are the tests under which the two can be computed.
	exists []ir.Expr
}

// fewPairs are tested one by one.
const fewPairs = 6

// separateMany is [Loop.separate], and where that fails tries one table of all the groups.
func (l *Loop) separateMany(groups [][]*access) {
	before := *l
	l.separate(groups)
	// Unlike the test of a pair, the table fails for an array that is updated in place. One with copies is not.
	hasCopies := slices.ContainsFunc(l.Reductions, func(r Reduction) bool { return r.Bounds != nil }) ||
		!l.AllPrivate(func(p Private) bool { return !p.Tested })
	isTooLong := (hasCopies || slices.ContainsFunc(l.apart, asksBounds)) && len(l.apart) > fewPairs
	if len(before.Carried) > 0 || len(l.Carried) == 0 && !isTooLong || l.Rows != nil {
		return
	}
	if blocks := l.p.blocksOf(groups); blocks != nil {
		all := slices.Concat(l.Avoided, l.Carried)
		frees := all[len(all)-1]
		*l = before
		l.Checks = append(l.Checks, Check{Property: Disjoint, Blocks: blocks, Frees: frees})
		l.Avoided = append(l.Avoided, frees)
		for _, b := range blocks {
			l.apart = append(l.apart, b.exists...)
		}
	}
}

// blocksOf measures the groups that may conflict with another, the written ones first. It returns nil if it cannot.
func (p *prover) blocksOf(groups [][]*access) []Block {
	var written, read []Block
	for i, group := range groups {
		conflicts := func(other []*access) bool {
			x, _ := p.conflict(group, other)
			return x != nil
		}
		if !slices.ContainsFunc(groups[:i], conflicts) && !slices.ContainsFunc(groups[i+1:], conflicts) {
			continue
		}
		b := Block{Written: isWritten(group)}
		b.Start, b.End, b.exists = p.endsOf(group)
		switch {
		case b.End == nil:
			return nil
		case b.Written:
			written = append(written, b)
		default:
			read = append(read, b)
		}
	}
	return append(written, read...)
}

// endsOf is [prover.region] in either language.
func (p *prover) endsOf(group []*access) (start, end ir.Expr, exists []ir.Expr) {
	if p.file.Language == ir.C {
		start, end = p.region(group)
		return start, end, nil
	}
	o := objectAt(group[0].base())
	if o == nil || o.Owner != nil || syntax.HasDescriptor(o.ValueType()) {
		return p.endsOfStretch(group)
	}
	v, _ := p.soleName(group)
	if v == nil {
		v = p.nameOf(o)
	}
	isAbsent := syntax.IsDummy(v) && v.Optional
	if v == nil || isAbsent || !p.canName(v) || p.code.Hidden["loc"] || v.Storage.Class == ir.Indirect {
		return nil, nil, nil
	}
	if v.Type.IsScalar() && isScalarGroup(group) {
		return addressOfVar(v), ir.Offset(addressOfVar(v), v.Type.Size), nil
	}
	b := p.measured(&operand{block: &block{group: group}, v: v})
	return b.start, b.end, nil
}

// InspectsOverlap reports whether it takes code before the loop, and not a test alone, to keep its arrays apart.
func (l *Loop) InspectsOverlap() bool {
	return l.Rows != nil || slices.ContainsFunc(l.Checks, func(c Check) bool { return c.Property == Disjoint })
}
