package pass

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file makes many tests of overlap by one call, which names the range of each array once. The tests of pairs
// grow with the square of the arrays. The writer adds the routine to the file.
//
//	(a + n <= b || b + m <= a) &&                    apart(1, 3, {{a, a + n}, {b, b + m}, {c, c + n}})
//	(a + n <= c || c + n <= a)             =>

// These intrinsics stand only in guards. The writers spell them.
const (
	// apart says that each of the first so many ranges overlaps no other. Its arguments are that number, the bytes in
	// an element, and two values for each range: an address and a number of elements, or in C two pointers.
	apart = "apart"
	// apartByColumns also lets columns interleave. Each range has two more values, those of [deps.Columns].
	apartByColumns = "apart_by_columns"
	// hasTeam says that a parallel region would get more than one thread.
	hasTeam = "has_team"
)

// mayCallHelper reports whether a guard may call a routine of the file's own that is not known to be pure.
func (n *Nest) mayCallHelper() bool {
	if linkage := n.File.Linkage[n.Routine.Name]; linkage != nil && linkage.Inline {
		return false
	}
	at := n.Loop.Span
	mustBePure := ir.ContainsStmt(n.Routine.Body, func(s ir.Stmt) bool {
		construct, ok := ir.AsWritten(s).(*ir.Opaque)
		isAround := ok && (at.Source == nil || construct.Span.Overlaps(at))
		return isAround && construct.Masked != nil && len(construct.Bodies) > 0
	})
	// The helper of an included file would land among another's routines, or inside its module.
	hasHome := !n.mayBeCompiledTwice() && !n.Program.IsIncluded(n.File)
	return n.canDeclare() && !n.Routine.Pure && !mustBePure && hasHome
}

// mayBeCompiledTwice reports whether macros choose the name of the routine or of its module, or whether that exists.
// One program may then hold several builds of the file, each of which would define the same helper.
func (n *Nest) mayBeCompiledTwice() bool {
	r := n.Routine
	for r.Host != nil {
		r = r.Host
	}
	if n.File.Language == ir.C { // whose helper is static, and clashes only if the text is included twice
		return string(r.NameSpan.Text()) != r.Name
	}
	if r.Kind == ir.MainProgram || !n.File.NeedsPreprocessor && len(n.File.Macros) == 0 {
		return false
	}
	name := r.NameSpan
	if r.Module != "" {
		heading := regexp.MustCompile(`(?im)^\s*(module\s+|submodule\s*\(\s*)` + regexp.QuoteMeta(r.Module) + `\b`)
		at := heading.FindIndex(n.File.Source.Text)
		if at == nil {
			return true
		}
		name = ir.Span{Source: n.File.Source, Start: at[1] - len(r.Module), End: at[1]}
	}
	chooses := func(group ir.Conditional) bool { return group.Span.Overlaps(name) }
	isWritten := strings.EqualFold(string(name.Text()), cmp.Or(r.Module, r.Name))
	return !isWritten || slices.ContainsFunc(n.File.Conditionals, chooses)
}

// CheckDisjoint returns code that clears a flag, which is set, if a block that is written overlaps another. Those
// come first. The code must follow the tests that the loop runs and that its condition holds.
func (n *Nest) CheckDisjoint(blocks []deps.Block, ok *ir.Var) []ir.Stmt {
	g := &guardParts{Nest: n, ok: ok, given: append(ir.Conjuncts(n.Facts.Condition), TripTest(n.Loop, 1))}
	blocks = slices.Clone(blocks)
	for i, b := range blocks {
		blocks[i].Start = g.simplified(b.Start)
		blocks[i].End = g.simplified(b.End)
	}
	steps := g.tableSteps(blocks)
	code := g.chain(ir.AndThen, g.afterNames(steps))
	return build.Scoped(g.names, code)
}

// entry is a block as a table lists it.
type entry struct {
	deps.Block
	// values are an address and numbers of elements, or two pointers.
	values []ir.Expr
}

// entries returns nil if some block cannot be listed.
func (g *guardParts) entries(blocks []deps.Block) (entries []entry, unit int64) {
	if g.File.Language == ir.C {
		for _, b := range blocks {
			ends := []ir.Expr{pointerIn(b.Start), pointerIn(b.End)}
			if slices.Contains(ends, nil) {
				return nil, 0
			}
			entries = append(entries, entry{b, ends})
		}
		return entries, 1
	}
	var sizes []ir.Expr
	none := ir.NewInt(0, ir.Int64)
	for _, b := range blocks {
		sizes = append(sizes, build.Minus(b.End, b.Start))
		if slices.ContainsFunc(blocks, hasColumns) {
			sizes = append(sizes, cmp.Or[ir.Expr](b.Columns.Used, none), cmp.Or[ir.Expr](b.Columns.Pitch, none))
		}
	}
	lengths, unit := g.Facts.InElements(sizes)
	for own := range slices.Chunk(lengths, len(sizes)/len(blocks)) {
		b := blocks[len(entries)]
		entries = append(entries, entry{b, append([]ir.Expr{b.Start}, own...)})
	}
	return entries, unit
}

// pointerIn returns the pointer that an address is converted from, or nil.
func pointerIn(address ir.Expr) ir.Expr {
	conversion, ok := address.(*ir.Convert)
	if !ok || conversion.X.Type().Kind != ir.Pointer || conversion.X.Type().Elem.Element().Volatile {
		return nil
	}
	return conversion.X
}

// tableSteps returns steps that set the flag to whether each written block overlaps no other. Those come first.
func (g *guardParts) tableSteps(blocks []deps.Block) (steps [][]ir.Stmt) {
	entries, unit := g.entries(blocks)
	if entries == nil || !g.mayCallHelper() {
		return g.pairSteps(testsOfPairs(blocks))
	}
	g.nameLongParts(entries, unit)
	if call := callApart(entries, unit); g.linesOf(call) <= mostLines {
		return [][]ir.Stmt{{build.Assign(g.ok, call)}}
	}
	// Each part of the table meets each other in some call.
	parts := g.halves(entries, unit)
	for i, part := range parts {
		for _, later := range parts[i+1:] {
			if part[0].Written {
				steps = append(steps, []ir.Stmt{build.Assign(g.ok, callApart(slices.Concat(part, later), unit))})
			}
		}
	}
	return steps
}

// wholeTest returns what [guardParts.tableSteps] tests, as one expression.
func (g *guardParts) wholeTest(blocks []deps.Block) ir.Expr {
	if entries, unit := g.entries(blocks); entries != nil {
		return callApart(entries, unit)
	}
	return ir.Join(ir.AndThen, testsOfPairs(blocks)...)
}

// halves cuts a table into two or more parts, each of which fills at most half a statement if it can.
func (g *guardParts) halves(entries []entry, unit int64) (parts [][]entry) {
	for rest := entries; len(rest) > 0; {
		size := 1
		for size < min(len(rest), len(entries)-1) {
			if longer := rest[:size+1]; g.linesOf(callApart(slices.Concat(longer, longer), unit)) > mostLines {
				break
			}
			size++
		}
		parts = append(parts, rest[:size])
		rest = rest[size:]
	}
	return parts
}

func testsOfPairs(blocks []deps.Block) (tests []ir.Expr) {
	for i, a := range blocks {
		for _, b := range blocks[i+1:] {
			if a.Written {
				before, after := ir.NewBinary(ir.Le, a.End, b.Start), ir.NewBinary(ir.Le, b.End, a.Start)
				tests = append(tests, ir.Join(ir.OrElse, before, after))
			}
		}
	}
	return tests
}

func callApart(entries []entry, unit int64) ir.Expr {
	var ranges []ir.Expr
	var written int64
	for _, e := range entries {
		ranges = append(ranges, e.values...)
		if e.Written {
			written++
		}
	}
	name := apart
	if len(entries[0].values) > 2 {
		name = apartByColumns
	}
	counts := []ir.Expr{ir.NewInt(written, ir.Int32), ir.NewInt(unit, ir.Int32)}
	return &ir.Intrinsic{Typed: ir.Typed{T: ir.Bool}, Name: name, Args: append(counts, ranges...)}
}

// rangesIn returns the values of each range, if e is such a call.
func rangesIn(e ir.Expr) [][]ir.Expr {
	widths := map[string]int{apart: 2, apartByColumns: 4}
	call, ok := e.(*ir.Intrinsic)
	if !ok || widths[call.Name] == 0 {
		return nil
	}
	return slices.Collect(slices.Chunk(call.Args[2:], widths[call.Name]))
}

// nameLongParts gives names to the offsets and lengths of a table that are long, or that it must do without to fit a
// statement.
func (g *guardParts) nameLongParts(entries []entry, unit int64) {
	for {
		for _, e := range entries {
			for i, value := range e.values {
				e.values[i] = g.withNames(value)
			}
		}
		hint, part, saving := g.bestPart(entries)
		isTooLong := g.linesOf(callApart(entries, unit)) > mostLines
		lines := 1
		if len(g.defined) == 0 {
			lines = 2 // the first name brings a block with it
		}
		if part == nil || saving < lines*g.lineLength() && !isTooLong {
			return
		}
		g.define(hint, part)
	}
}

// bestPart returns the offset or length whose name would take the most characters out of a table, or nil.
func (g *guardParts) bestPart(entries []entry) (hint string, best ir.Expr, saving int) {
	var parts []ir.Expr
	var hints []string
	for _, e := range entries {
		array, end := arrayName(e.Start), "_size"
		if g.File.Language == ir.C && offsetIn(e.values[0]) != nil {
			end = "_end"
		}
		parts = append(parts, offsetIn(e.values[0]), offsetIn(e.values[1]))
		hints = append(hints, array+"_start", array+end)
	}
	for i, part := range parts {
		if part == nil || !canName(part) {
			continue
		}
		own := 0
		for _, other := range parts[i:] {
			if other != nil && ir.Same(part, other) {
				own += g.lengthOf(part) - len(hints[i])
			}
		}
		if own > max(saving, shortAddress) {
			hint, best, saving = hints[i], part, own
		}
	}
	return hint, best, saving
}

// offsetIn returns what is added to a pointer or an address, which may be nil. A length is all offset.
func offsetIn(e ir.Expr) ir.Expr {
	hasBase := func(e ir.Expr) bool { return e.Type().Kind == ir.Pointer || isPlace(e) }
	if sum, ok := e.(*ir.Binary); ok && sum.Op == ir.Add && isNew(sum) && hasBase(sum.X) {
		return sum.Y
	}
	if hasBase(e) {
		return nil
	}
	return e
}
