package rounding

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/partial"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// This file rewrites floating-point reductions so that another order changes their rounding and nothing else.
// The loop works on temporaries, and a check decides whether their results stand.
//
//	DO I = 1, N                  P_VAL = P; P_HIGH = 1; P_LOW = 1
//	   P = P*X(I)       =>       DO I = 1, N
//	                                P_VAL = P_VAL*X(I)
//	                                P_HIGH = P_HIGH*MAX(ABS(X(I)), 1)
//	                                P_LOW = P_LOW*MIN(ABS(X(I)), 1)
//	                             if both are in range, P = P_VAL; or else the original loop runs
//
// A loop that changes its own input cannot run again, and gets what needs no check.

// needsProtection reports whether reordering a reduction as it is written could do more than the roundoff level allows.
func needsProtection(n *pass.Nest, r deps.Reduction) bool {
	switch {
	case r.Roundoff != 2 || n.Roundoff != 2 || slices.Contains(n.Protected, r.Var):
		return false
	case r.Bounds != nil:
		// Each thread's copy is wide enough for a sum, and is merged by a comparison.
		return r.Op == "*" || r.ByIntrinsic
	case r.IsExtreme():
		return mayTakeNaN(n, r) || !n.Facts.StartsAsNumber(r.Var)
	}
	return r.Op == "*" || partial.IsSingle(r.Var.Type) || !partial.IsMonotonic(r)
}

// mayTakeNaN reports whether an extreme may take a NaN among its candidates. C's fmax passes over one, as a comparison
// does.
func mayTakeNaN(n *pass.Nest, r deps.Reduction) bool {
	return r.ByIntrinsic && n.File.Language == ir.Fortran
}

// Unprotected lists the loop's scalar reductions that need protection.
func Unprotected(n *pass.Nest) []deps.Reduction {
	return slices.DeleteFunc(slices.Clone(n.Facts.Reductions), func(r deps.Reduction) bool {
		return r.Bounds != nil || !needsProtection(n, r)
	})
}

// Protect is the pass. A loop that must be cut up first gets it piece by piece.
func Protect(n *pass.Nest) *pass.Rewrite {
	reductions := Unprotected(n)
	if len(reductions) == 0 || n.CarriesThroughMemory() {
		return nil
	}
	return protect(n, reductions)
}

// WithProtection returns the version that solve finds, once the loop's reductions are protected.
func WithProtection(n *pass.Nest, solve pass.Solver) *version.Version {
	reductions := Unprotected(n)
	if len(reductions) == 0 {
		return solve(n)
	}
	if r := protect(n, reductions); r != nil {
		return n.Complete(r, solve)
	}
	return nil
}

func protect(n *pass.Nest, reductions []deps.Reduction) *pass.Rewrite {
	if !n.Enabled(version.Protect) || n.File.WatchesExceptions || len(n.Facts.Elements) > 0 {
		return nil
	}
	p := &protector{Version: version.New(version.Protect), n: n, updates: map[ir.Stmt][]ir.Stmt{}}
	p.mayRepeat = n.Facts.IsRepeatable()
	for _, r := range reductions {
		if !p.add(r) {
			return nil
		}
	}
	body := build.Substituted(n.Loop.Body, p.updates)
	for _, total := range p.unrolled {
		body = p.unchained(body, total)
	}
	loop := build.WithBody(n.Loop, body)
	after := p.finish()
	return &pass.Rewrite{
		Version: p.Version, Before: p.starts, Loop: loop, After: after, Protected: p.protected, OnlyAccumulates: true,
	}
}

// protector rewrites the reductions of one loop.
type protector struct {
	*version.Version
	n         *pass.Nest
	mayRepeat bool
	// updates holds the new statements for each old one, and protected the variables that they may reduce in any order.
	updates   map[ir.Stmt][]ir.Stmt
	protected []*ir.Var
	// unrolled are the sums that have several terms.
	unrolled []*ir.Var
	// starts run before the loop, and results after it if the checks hold. replaced are the variables that they set.
	starts, results []ir.Stmt
	checks          []ir.Expr
	replaced        []*ir.Var
}

func (p *protector) add(r deps.Reduction) bool {
	p.Reduced = append(p.Reduced, r.Var)
	switch {
	case r.Var.Optional || decidesOutside(p.n, r):
		return false
	case r.IsExtreme():
		return p.extreme(r)
	case r.Op == "*":
		return p.product(r)
	}
	return p.sum(r)
}

// accumulator adds a temporary that the new loop reduces into.
func (p *protector) accumulator(v *ir.Var, start ir.Expr) ir.Expr {
	p.Locals = append(p.Locals, v)
	p.protected = append(p.protected, v)
	p.starts = append(p.starts, build.Assign(v, start))
	return ir.NewRef(v)
}

// yield stores a result. A caller may have passed a constant for a variable that the loop turns out to leave alone.
func (p *protector) yield(v *ir.Var, value ir.Expr) {
	store := []ir.Stmt{build.Assign(v, value)}
	if MayBeLeftAlone(p.n, v) {
		store = build.When(ir.NewNot(isAtLeastAndAtMost(value, ir.NewRef(v))), store)
	}
	p.results = append(p.results, store...)
	p.replaced = append(p.replaced, v)
}

// isAtLeastAndAtMost is equality, in a form that no compiler warns of for real numbers.
func isAtLeastAndAtMost(x, y ir.Expr) ir.Expr {
	if x.Type().Kind == ir.Complex {
		return ir.NewBinary(ir.Eq, x, y)
	}
	return ir.Join(ir.AndThen, ir.NewBinary(ir.Ge, x, y), ir.NewBinary(ir.Le, x, y))
}

// rewrite replaces each update by what step makes of it. That gets the temporaries
// which now stand for the update's target, and for the running value that it reads.
func (p *protector) rewrite(r deps.Reduction, total *ir.Var,
	step func(u *deps.Update, target, running ir.Expr) []ir.Stmt) bool {
	renamed := map[*ir.Var]*ir.Var{r.Var: total}
	for _, carrier := range r.Carriers {
		renamed[carrier] = p.Temporary(carrier.Name+"_val", total.Type)
	}
	for _, u := range r.Updates {
		target := ir.NewRef(renamed[ir.VarOf(u.Target)])
		running := target
		if from := ir.VarOf(u.Running); from != ir.VarOf(u.Target) {
			running = ir.NewRef(renamed[from])
		}
		p.updates[u.Stmt] = step(u, target, running)
		if p.updates[u.Stmt] == nil {
			return false
		}
	}
	return true
}

func (p *protector) sum(r deps.Reduction) bool {
	sum := partial.Roomy(r.Var)
	if p.mayRepeat && !partial.IsMonotonic(r) {
		sum = partial.Watched(r.Var)
		p.checks = append(p.checks, partial.IsFinite(ir.NewRef(sum.Var)))
	}
	p.accumulator(sum.Var, sum.Start())
	p.yield(r.Var, sum.Result())
	if len(r.Carriers) == 0 && (len(r.Updates) > 1 || len(r.Updates[0].Terms) > 1) {
		p.unrolled = append(p.unrolled, sum.Var)
	}
	return p.rewrite(r, sum.Var, func(u *deps.Update, target, running ir.Expr) []ir.Stmt {
		if s, ok := sum.Add(u, target, running); ok {
			return []ir.Stmt{s}
		}
		return nil
	})
}

// product also multiplies the factors above 1 and those below it apart. Every partial product lies between the two.
func (p *protector) product(r deps.Reduction) bool {
	v, wide := r.Var, partial.Wide(r.Var.Type)
	if !p.mayRepeat || v.Type.Kind == ir.Complex && p.n.File.Language == ir.C { // whose cabs needs a library
		return false
	}
	greatest, least := "1e307", "1e-307"
	if partial.IsSingle(v.Type) {
		greatest = "1e37"
		least = "1e-37"
	}
	size := func(bound string, e ir.Expr) ir.Expr {
		return ir.NewIntrinsic(bound, ir.NewConvert(magnitude(e), ir.Float64), partial.Constant("1"))
	}
	total := ir.NewTemporary(v.Name+"_val", wide)
	p.accumulator(total, ir.NewRef(v))
	high := p.accumulator(ir.NewTemporary(v.Name+"_high", ir.Float64), size("max", ir.NewRef(v)))
	low := p.accumulator(ir.NewTemporary(v.Name+"_low", ir.Float64), size("min", ir.NewRef(v)))
	p.checks = append(p.checks,
		ir.NewBinary(ir.Lt, high, partial.Constant(greatest)), ir.NewBinary(ir.Gt, low, partial.Constant(least)))
	p.yield(v, ir.NewConvert(ir.NewRef(total), v.Type.Unqualified()))
	return p.rewrite(r, total, func(u *deps.Update, target, value ir.Expr) []ir.Stmt {
		code, factors := p.evaluated(u, v)
		for _, factor := range factors {
			value = build.Times(value, partial.As(factor, wide))
			code = append(code, ir.NewAssign(high, build.Times(high, size("max", factor))))
			code = append(code, ir.NewAssign(low, build.Times(low, size("min", factor))))
		}
		return withUpdate(code, u, target, value)
	})
}

// extreme needs a start that is a number, since OpenMP's merge would drop a NaN. Where the
// candidates can bring one in, their magnitudes are added up, which gives a NaN just if one of them is.
func (p *protector) extreme(r deps.Reduction) bool {
	v := r.Var
	if !p.n.Facts.StartsAsNumber(v) {
		p.Tests = append(p.Tests, ir.NewBinary(ir.Ge, ir.NewRef(v), ir.NewRef(v)))
	}
	if !mayTakeNaN(p.n, r) {
		p.protected = append(p.protected, v)
		return true
	}
	best := ir.NewTemporary(v.Name+"_val", v.Type.Unqualified())
	p.accumulator(best, ir.NewRef(v))
	seen := p.accumulator(ir.NewTemporary(v.Name+"_seen", best.Type), build.Constant(0, v.Type))
	hasNoNaN := ir.NewBinary(ir.Ge, seen, build.Constant(0, v.Type))
	if p.mayRepeat {
		p.checks = append(p.checks, hasNoNaN)
	} else {
		p.results = append(p.results, build.When(ir.NewNot(hasNoNaN), []ir.Stmt{build.Assign(best, seen)})...)
	}
	p.yield(v, ir.NewRef(best))
	return p.rewrite(r, best, func(u *deps.Update, target, running ir.Expr) []ir.Stmt {
		if len(u.Terms) == 0 && ir.VarOf(running) == ir.VarOf(target) {
			return build.RenamedIn(u.Stmt, v, best) // a comparison, beside other updates that call the function
		}
		code, candidates := p.evaluated(u, v)
		value := running
		for _, candidate := range candidates {
			value = ir.NewIntrinsic(r.Op, value, ir.NewConvert(candidate, best.Type))
			code = append(code, ir.NewAssign(seen, build.Plus(seen, ir.NewConvert(magnitude(candidate), best.Type))))
		}
		return withUpdate(code, u, target, value)
	})
}

// evaluated returns the terms of an update in a form that may be used several times, and the statements that this
// takes.
func (p *protector) evaluated(u *deps.Update, v *ir.Var) (code []ir.Stmt, terms []ir.Expr) {
	for _, term := range u.Terms {
		value := ir.NewConvert(term.Value, term.Value.Type())
		if ir.HasEffects(value) || p.n.Cost.Of(value) > 2 {
			held := p.Temporary(v.Name+"_term", value.Type())
			code = append(code, build.Assign(held, value))
			value = ir.NewRef(held)
		}
		terms = append(terms, value)
	}
	return code, terms
}

func withUpdate(code []ir.Stmt, u *deps.Update, target, value ir.Expr) []ir.Stmt {
	s, ok := partial.Reassigned(u, target, value)
	if !ok || slices.ContainsFunc(u.Terms, func(term deps.Term) bool { return !ir.IsWritable(term.Value) }) {
		return nil
	}
	return append(code, s)
}

func magnitude(e ir.Expr) ir.Expr {
	if call, ok := ir.Bare(e).(*ir.Intrinsic); ok && call.Name == "abs" {
		return e
	}
	t := e.Type()
	if t.Kind == ir.Complex {
		t = &ir.Type{Kind: ir.Real, Size: t.Size / 2, Align: t.Size / 2}
	}
	return &ir.Intrinsic{Typed: ir.Typed{T: t}, Name: "abs", Args: []ir.Expr{e}}
}

// finish returns what follows the new loop. If a check fails, the other variables
// that the loop steps get their old values back for the second run.
func (p *protector) finish() []ir.Stmt {
	if len(p.checks) == 0 {
		return p.results
	}
	var stepped []*ir.Var
	for _, r := range p.n.Facts.Reductions {
		stepped = append(stepped, r.Var)
	}
	for _, induction := range p.n.Facts.Inductions {
		stepped = append(stepped, induction.Var)
	}
	var undo []ir.Stmt
	for _, v := range stepped {
		if !slices.Contains(p.replaced, v) {
			old := p.Temporary(v.Name+"_old", v.Type)
			p.starts = append(p.starts, build.Assign(old, ir.NewRef(v)))
			undo = append(undo, build.Assign(v, ir.NewRef(old)))
		}
	}
	ok := p.MayFail()
	verdict := build.When(ir.NewRef(ok), p.results)
	if undo != nil {
		verdict = []ir.Stmt{&ir.If{Cond: ir.NewRef(ok), Then: p.results, Else: undo}}
	}
	return append(p.n.SetFlag(ok, p.checks), verdict...)
}
