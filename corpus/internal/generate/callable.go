package generate

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Callable is a nest with one valid call, for a program that calls it from source.
type Callable struct {
	Name string
	// Opening is the nest's routine as far as the end of its declarations, and Body is the rest but for the END.
	// Both are Fortran's only. Rest is the helpers, or in C everything.
	Opening, Body, Rest string
	// Externs is what a caller in C must declare, with Prototype if it is in another file.
	Externs, Prototype string
	Setup
	// Changed gives other values to some inputs, with which the call is valid too.
	Changed map[string]int
}

// Setup is the data of a call.
type Setup struct {
	Blocks  []Block
	Actuals []Actual
}

// Block is an array of integers, or else of the doubles that the driver's formula makes from Seed.
type Block struct {
	// Global is the name of the COMMON block or the C variable, if it is one.
	Global      string
	Count, Seed int
	Integers    []int
}

// Actual is an argument: the Value of a named Input, or else the address of an element of a block.
type Actual struct {
	Input         string
	Value         int
	Block, Offset int
	// Cast is set if C's parameter is not a plain pointer to the block's type.
	Cast bool
}

// maxIntegers keeps a caller's tables quick to compile.
const maxIntegers = 1000

func globalName(symbol string) string {
	return strings.TrimSuffix(strings.TrimPrefix(symbol, "-"), "_")
}

// NewCallable draws a nest whose sums are exact. If overlap is set, its arrays of reals lie in one block.
func NewCallable(r *rand.Rand, language Language, number int, overlap bool) Callable {
	for {
		b := newBuilder(r, language, false)
		body := b.routineBody()
		n := &Nest{Number: number, language: language, ids: b.ids}
		set := pick(r, argumentSets(r, language)[:6]...) // those with many trips
		set.overlap = overlap
		n.complete(body, []arguments{set})
		if len(n.Calls) > 0 && n.suitsSource(n.Calls[0]) && (!overlap || language == C || !n.main.hasOpenExtent()) {
			return n.callable(r, n.Calls[0])
		}
	}
}

// hasOpenExtent reports whether an array argument of reals has a subscript that no loop's bounds need limit.
// The product promises to test only the first element of such an array for overlap.
func (r *routine) hasOpenExtent() bool {
	stepped, subscripts := map[*variable]bool{}, &usage{ops: map[op]bool{}}
	isNonlinear := false
	var visit func(e *expr)
	visit = func(e *expr) {
		for _, arg := range e.args {
			visit(arg)
			if e.op == opRef && e.v.class == argument && e.v.typ == double {
				subscripts.expression(arg)
				isNonlinear = isNonlinear || hasNonlinearPart(arg)
			}
		}
	}
	var walk func(list []*stmt, nested bool)
	walk = func(list []*stmt, nested bool) {
		for _, s := range list {
			if nested && s.action == assigning {
				stepped[s.args[0].v] = true
			}
			for _, e := range s.args {
				visit(e)
				if nested && s.index != nil && readsElement(e) {
					stepped[s.index] = true
				}
			}
			walk(s.body, true)
			walk(s.orElse, true)
		}
	}
	walk(r.body, false)
	isLoose := func(v *variable) bool { return stepped[v] || len(v.dims) > 0 }
	return isNonlinear || slices.ContainsFunc(subscripts.variables, isLoose)
}

func readsElement(e *expr) bool {
	return e.op == opRef && len(e.args) > 0 || slices.ContainsFunc(e.args, readsElement)
}

func hasNonlinearPart(e *expr) bool {
	isConstant := func(x *expr) bool { return x.op == opConstant }
	isProduct := e.op == opMul && !slices.ContainsFunc(e.args, isConstant)
	return isProduct || e.op == opDiv || e.op == opMod || slices.ContainsFunc(e.args, hasNonlinearPart)
}

func (n *Nest) suitsSource(c Call) bool {
	if c.steps <= 64 {
		return false
	}
	integers := 0
	for _, block := range c.setup.Blocks {
		integers += len(block.Integers)
	}
	hasRows := slices.ContainsFunc(n.main.params, func(v *variable) bool { return v.layout == rowPointers })
	return integers <= maxIntegers && !hasRows
}

func (n *Nest) callable(r *rand.Rand, call Call) Callable {
	c := Callable{Name: n.Name(), Setup: call.setup, Changed: n.otherInputs(r, call)}
	var text strings.Builder
	take := func() string {
		defer text.Reset()
		return text.String()
	}
	if n.language == C {
		w := &cWriter{Nest: n, text: &text}
		w.file()
		c.Rest = take()
		for _, v := range n.globals {
			w.line("extern %s;", w.declaration(v))
		}
		c.Externs = take()
		w.line("void %s(%s);", c.Name, joined(n.main.params, w.declaration))
		c.Prototype = take()
		return c
	}
	w := &fortranWriter{Nest: n, text: &text}
	w.opening(n.main)
	c.Opening = take()
	w.statements(n.main.body)
	c.Body = take()
	for _, helper := range n.helpers {
		w.routine(helper)
	}
	c.Rest = take()
	return c
}

// otherInputs draws the shift, the stride and the mode anew, and keeps those that leave the call valid.
func (n *Nest) otherInputs(r *rand.Rand, call Call) map[string]int {
	changed := map[string]int{}
	valid := call.arguments
	for _, name := range []string{"kd", "inc", "mode"} {
		if !slices.ContainsFunc(call.setup.Actuals, func(a Actual) bool { return a.Input == name }) {
			continue
		}
		set := valid
		set.inputs = maps.Clone(valid.inputs)
		set.inputs[name] = pick(r, 0, 1, -1, 2)
		other, ok := n.try(n.main.usage(), set)
		sameSize := func(a, b Block) bool { return a.Count == b.Count }
		sameData := slices.EqualFunc(other.setup.Blocks, call.setup.Blocks, sameSize)
		if ok && sameData && set.inputs[name] != valid.inputs[name] {
			valid = set
			changed[name] = set.inputs[name]
		}
	}
	return changed
}
