package transform

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/internal/wrapping"
)

// This file gathers what the analysis of a loop has taken for granted about the rest of the program.
// Each premise becomes a test in the guard, or else an assumption that a marker comment names.

// premises holds those of one loop of the input, for whichever version it gets.
type premises struct {
	// apart are the tests that arguments do not overlap, and that nothing wraps around.
	apart []ir.Expr
	// inspectors are checks that follow those tests, as a version's own do.
	inspectors []func(ok *ir.Var) []ir.Stmt
	// needsOriginal is set if even the loop's counted form is right only under those tests.
	needsOriginal bool
	assumed       []ir.Assumption
	// unread are the variables that an assumption calls so.
	unread []*ir.Var
	// untestable says why the loop cannot be changed, if a premise can be neither tested nor assumed.
	untestable string
}

func (p *planner) premisesOf(c *candidate) *premises {
	if c.premises == nil {
		c.premises = p.findPremises(c, c.nest.Facts, nil)
	}
	return c.premises
}

// premisesFor returns those of one version of a loop, which may have seen into its calls.
func (p *planner) premisesFor(c *candidate, v *version.Version) *premises {
	if c.isRun {
		return premisesOfRun(c, v)
	}
	if v.Facts == nil {
		return p.premisesOf(c)
	}
	found := p.findPremises(c, v.Facts, v.Scratch)
	found.assumeUnedited(v.Inlined)
	return found
}

func (p *planner) findPremises(c *candidate, facts *deps.Loop, scratch []*ir.Var) *premises {
	found := &premises{}
	p.separateArguments(c, facts, found)
	p.ruleOutWrapping(c, found)
	p.assumeApart(facts, found)
	p.assumeUnread(c, scratch, found)
	return found
}

// separateArguments deals with the Fortran arguments that a caller could pass twice.
func (p *planner) separateArguments(c *candidate, facts *deps.Loop, found *premises) {
	isVouchedFor := p.AssumeNoAliasing || p.routine.Setting(c.stmt, ir.Concurrent) != nil
	if isVouchedFor || p.file.Language != ir.Fortran {
		return
	}
	exposed, ok := facts.Exposed()
	if ok && len(exposed) == 0 {
		return
	}
	if ok && p.program.SeesAllCallers(p.routine) && p.program.CallersKeepApart(p.routine, exposed) {
		found.assumed = append(found.assumed, ir.Assumption{Kind: ir.Apart, Names: ir.NamesOf(exposed)})
		return
	}
	var unaliased []*ir.Var
	if ok && p.program.SeesAllCallers(p.routine) {
		unaliased = facts.Unaliased()
	}
	if len(unaliased) > 0 {
		found.assumed = append(found.assumed, ir.Assumption{Kind: ir.Unaliased, Names: ir.NamesOf(unaliased)})
	}
	found.apart, ok = facts.OverlapTests(unaliased)
	namesLoc := func(e ir.Expr) bool { return ir.VarOf(e) != nil && strings.EqualFold(ir.VarOf(e).Name, "loc") }
	lacksLoc := p.file.StandardOnly || ir.Contains(ir.Join(ir.AndThen, found.apart...), namesLoc)
	if !ok || len(found.apart) > 0 && lacksLoc {
		found.untestable = "its arguments may overlap, and no test of that can be written; " +
			"--assume=no-aliasing says that they never do"
	}
}

// assumeApart names the C pointers that only the callers in sight keep apart.
func (p *planner) assumeApart(facts *deps.Loop, found *premises) {
	pairs := facts.PartedByCallers()
	var all []*ir.Var
	for _, pair := range pairs {
		all = ir.AppendNew(all, pair[:]...)
	}
	groups := [][]*ir.Var{all}
	if len(all) == 0 || !p.program.CallersKeepApart(p.routine, all) {
		groups = nil
		for _, pair := range pairs {
			groups = append(groups, pair[:])
		}
	}
	for _, group := range groups {
		found.assumed = withAssumption(found.assumed, ir.Assumption{Kind: ir.Apart, Names: ir.NamesOf(group)})
	}
	for _, paths := range facts.AssumedApart() {
		found.assumed = withAssumption(found.assumed, ir.Assumption{Kind: ir.Apart, Names: paths})
	}
	if paths := facts.AssumedUnshared(); len(paths) > 0 {
		found.assumed = append(found.assumed, ir.Assumption{Kind: ir.OwnBlocks, Names: paths})
	}
}

// assumeUnread names the global scratch variables whose last values no routine in sight reads.
func (p *planner) assumeUnread(c *candidate, scratch []*ir.Var, found *premises) {
	scratch = slices.Clone(scratch)
	ir.Walk([]ir.Stmt{c.stmt}, func(s ir.Stmt) bool {
		if inner := p.candidates[s]; inner != nil && inner.nest != nil {
			scratch = ir.AppendNew(scratch, scratchOf(inner.nest.Facts)...)
		}
		return true
	})
	found.unread = p.unreadAfter(c.stmt, scratch)
	if len(found.unread) > 0 {
		found.assumed = append(found.assumed, ir.Assumption{Kind: ir.Unread, Names: ir.NamesOf(found.unread)})
	}
}

// assumeUnedited names the routines whose statements new code holds a copy of.
func (found *premises) assumeUnedited(inlined []*ir.Routine) {
	for _, callee := range inlined {
		names := []string{callee.Name, checksumOf(callee)}
		found.assumed = append(found.assumed, ir.Assumption{Kind: ir.Copied, Names: names})
	}
}

// unreadAfter keeps those of vars that are global, and that nothing reads after a loop.
func (p *planner) unreadAfter(loop ir.Stmt, vars []*ir.Var) []*ir.Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v *ir.Var) bool {
		return v.Storage.Class != ir.Global || p.scope.Site(loop).LiveAfter(v)
	})
}

func scratchOf(facts *deps.Loop) []*ir.Var {
	vars := []*ir.Var{facts.Stmt.Index}
	for _, private := range facts.Private {
		vars = append(vars, private.Var)
	}
	for _, induction := range facts.Inductions {
		vars = append(vars, induction.Var)
	}
	return vars
}

func withAssumption(list []ir.Assumption, a ir.Assumption) []ir.Assumption {
	if slices.ContainsFunc(list, func(other ir.Assumption) bool { return other.String() == a.String() }) {
		return list
	}
	return append(list, a)
}

// kindTests returns the tests that the types which new code has spelled out are still
// those of the loop's variables. An included file or a macro may give them others.
func kindTests(n *pass.Nest, v *version.Version) (tests ir.Expr) {
	var frozen []string
	freeze := func(t *ir.Type) {
		if setting := t.Element().Setting; setting != "" {
			frozen = ir.AppendNew(frozen, setting)
		}
	}
	for _, local := range slices.Concat(v.Locals, ir.LocalsOf(v.Body)) {
		if local.Type.Element().Kind != ir.Struct { // a record is declared by its type's name
			freeze(local.Type)
		}
	}
	code := append(slices.Clip(v.Body),
		&ir.Eval{X: ir.Join(ir.AndThen, append([]ir.Expr{ir.NewBool(true)}, v.Tests...)...)})
	for _, inspect := range v.Inspectors {
		code = append(code, inspect(ir.NewTemporary("ok", ir.Bool))...)
	}
	ir.WalkExprs(code, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.AddressOf:
			// The distances from it are in terms of the sizes of the records around it too.
			ir.Inspect(e.X, func(part ir.Expr) bool {
				if part == e.X || part.Type().Element().Kind == ir.Struct {
					freeze(part.Type())
				}
				return true
			})
		case *ir.Member:
			if e.Field.Type.Kind == ir.Array && e.T != e.Field.Type { // numbers stand for bounds that have no name here
				freeze(e.Base.Type())
			}
		case *ir.Convert:
			if !e.Implicit && e.Span.Source == nil {
				freeze(e.T)
			}
		case *ir.Ref:
			if e.Var.Unlistable && e.T.Element().Kind != ir.Struct { // its place in an EQUIVALENCE depends on its size
				freeze(e.T)
			}
		}
		return true
	})
	inner := namesInside([]ir.Stmt{n.Loop})
	testify := func(witness ir.Expr) {
		if slices.Contains(inner, ir.LeadingVar(witness)) {
			return
		}
		t := witness.Type().Element()
		if i := slices.Index(frozen, t.Setting); i >= 0 && (t.IsScalar() || t.Kind == ir.Struct && !t.Polymorphic) {
			frozen = slices.Delete(frozen, i, i+1)
			tests = ir.Join(ir.AndThen, tests, kindTest(n, witness))
		}
	}
	ir.Vars([]ir.Stmt{n.Loop}, func(witness *ir.Var) {
		if !witness.Temporary {
			testify(ir.NewRef(witness))
		}
	})
	ir.WalkExprs([]ir.Stmt{n.Loop}, func(e ir.Expr) bool {
		if part := firstOfItsKind(e); part != nil && ir.Is[*ir.Member](e) {
			testify(part)
		}
		return true
	})
	return tests
}

// firstOfItsKind returns a designator with the first elements in place of its subscripts, for an inquiry about its
// type, which does not evaluate it. It returns nil for any other expression.
func firstOfItsKind(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Ref:
		if !e.Var.Temporary {
			return ir.NewRef(e.Var)
		}
	case *ir.Member:
		if base := firstOfItsKind(e.Base); base != nil {
			return &ir.Member{Typed: ir.Typed{T: e.T}, Base: base, Field: e.Field}
		}
	case *ir.Index:
		if base := firstOfItsKind(e.Base); base != nil && base.Type().Kind == ir.Array {
			first := &ir.Index{Typed: ir.Typed{T: e.T.Element()}, Base: base}
			for _, dim := range base.Type().Dims {
				lower, isKnown := ir.IntValue(dim.Lower)
				if !isKnown {
					lower = 1
				}
				first.Subs = append(first.Subs, ir.NewInt(lower, ir.Int32))
			}
			return first
		}
	}
	return nil
}

func kindTest(n *pass.Nest, witness ir.Expr) ir.Expr {
	t := witness.Type().Element()
	name, value := "kind", t.Size
	if n.Routine.Hidden[name] || t.Kind == ir.Struct {
		name = "storage_size"
		value = 8 * t.Size
	} else if t.Kind == ir.Complex {
		value /= 2
	}
	inquiry := &ir.Intrinsic{Typed: ir.Typed{T: ir.Int32}, Name: name, Args: []ir.Expr{witness}}
	return build.Compare(ir.Eq, inquiry, value)
}

const whyWraps = "its signed arithmetic may wrap around under -fwrapv, and no test before it can rule that out"

// ruleOutWrapping adds the tests that the exact operations of a nest fit their types.
func (p *planner) ruleOutWrapping(c *candidate, found *premises) {
	if !p.file.SignedWraps {
		return
	}
	tests, ok := wrapping.Tests(c.nest.Facts)
	found.apart = append(found.apart, tests...)
	found.needsOriginal = len(tests) > 0
	if !ok || found.needsOriginal && !c.counted.KeepsText {
		found.untestable = whyWraps
	}
}

// dropIfWrapping takes back a version that rests on what cannot be tested.
func (p *planner) dropIfWrapping(c *candidate) {
	if p.file.SignedWraps && c.version != nil && p.premisesOf(c).untestable == whyWraps {
		c.version = nil
		c.nest.Refuse(nil, whyWraps, "")
	}
}
