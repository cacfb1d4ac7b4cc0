package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds a test under which a loop's callees neither trace, time nor reject their arguments.
//
//	SUBROUTINE STEP(N, X)
//	IF (TIMING) CALL TIMER(4)           =>       .NOT. TIMING .AND. N .GE. 0
//	IF (N .LT. 0) STOP 'N'

// Silenced returns such tests, and the loop's site as it is seen while they hold. It returns nil if there are none.
func (l *Loop) Silenced() (site *Site, tests []ir.Expr) {
	if l.silence == nil {
		l.silence = &silence{}
		l.ask(func(p *prover) {
			if slices.ContainsFunc(p.accesses, isEffectOfCallee) {
				l.silence.site, l.silence.tests = p.silenced()
			}
		})
	}
	return l.silence.site, l.silence.tests
}

// silence is the answer of [Loop.Silenced].
type silence struct {
	site  *Site
	tests []ir.Expr
}

func isEffectOfCallee(a *access) bool { return a.effect != 0 && a.call != nil }

func (p *prover) silenced() (*Site, []ir.Expr) {
	site := p.site
	switches, tests := p.switches()
	if len(tests) > 0 {
		site = site.seenThrough(func(r *routineFacts) { r.skip(switches, false) })
		p = site.newProver(proving)
		if p.summary.failure != nil || slices.ContainsFunc(tests, func(e ir.Expr) bool { return !p.isInvariant(e) }) {
			return nil, nil
		}
	}
	if !slices.ContainsFunc(p.accesses, isEffectOfCallee) {
		return site, tests
	}
	test, ok := p.testForSilence()
	if !ok {
		return nil, nil
	}
	if test != nil {
		tests = append(tests, test)
	}
	return site.seenThrough(func(r *routineFacts) { r.mutesCalls = true }), tests
}

// switches finds the IFs, in the loop and below it, by which a global flag turns on input, output or an unknown call.
// It returns their conditions, and the tests that all those flags are off.
func (p *prover) switches() (conditions map[ir.Expr]bool, tests []ir.Expr) {
	conditions = map[ir.Expr]bool{}
	search := func(body []ir.Stmt) (called []*ir.Routine) {
		jumps := ir.CountJumps(body)
		ir.Walk(body, func(s ir.Stmt) bool {
			called = append(called, p.calledBy(s)...)
			test, ok := s.(*ir.If)
			if !ok || len(test.Else) > 0 || ir.HasEffects(test.Cond) || !ir.IsSealed(test.Then, jumps) {
				return true
			}
			off := p.switchedOff(test.Cond)
			if off == nil || !p.isNoisy(test.Then) {
				return true
			}
			conditions[test.Cond] = true
			if !slices.ContainsFunc(tests, func(other ir.Expr) bool { return ir.Same(other, off) }) {
				tests = append(tests, off)
			}
			return false
		})
		return called
	}
	var searched []*ir.Routine
	for queue := search(p.site.stmt.(*ir.Loop).Body); len(queue) > 0; queue = queue[1:] {
		if len(searched) == maxSearched || len(tests) > maxSwitches {
			return nil, nil
		}
		if !slices.Contains(searched, queue[0]) {
			searched = append(searched, queue[0])
			queue = append(queue, search(queue[0].Body)...)
		}
	}
	return conditions, tests
}

// Limits on the routines that are searched for switches, and on the tests of those.
const (
	maxSearched = 30
	maxSwitches = 4
)

// calledBy returns the routines that a statement calls, those inside it aside.
func (p *Program) calledBy(s ir.Stmt) (called []*ir.Routine) {
	ir.Exprs(s, func(e ir.Expr) {
		for _, call := range ir.CallsIn([]ir.Stmt{&ir.Eval{X: e}}) {
			called = append(called, p.Callees(call)...)
		}
	})
	return called
}

// isNoisy reports whether some statements lead to input, output or a call that cannot be followed.
func (p *Program) isNoisy(list []ir.Stmt) bool {
	isOutOfSight := func(call *ir.Call) bool { return len(p.Entered(call)) == 0 && p.ModelOf(call) == calls.Unmodelled }
	if p.noise == nil {
		p.noise = p.NewSearch(func(r *ir.Routine) bool {
			return p.TraitsOf(r).Transfers || slices.ContainsFunc(p.OutlineOf(r).Calls, isOutOfSight)
		})
	}
	return ir.ContainsStmt(list, ir.IsStmt[*ir.IO]) || slices.ContainsFunc(ir.CallsIn(list), func(call *ir.Call) bool {
		return isOutOfSight(call) || slices.ContainsFunc(p.Callees(call), p.noise.FindsFrom)
	})
}

// switchedOff returns a test, for use before the loop, that makes a condition false by a flag that is 0 or low; or nil.
func (p *prover) switchedOff(cond ir.Expr) ir.Expr {
	e, isBinary := ir.Bare(unconverted(cond)).(*ir.Binary)
	if !isBinary {
		if flag := p.ownFlag(cond); flag != nil {
			return ir.NewNot(flag)
		}
		return nil
	}
	if e.Op == ir.And || e.Op == ir.AndThen {
		if off := p.switchedOff(e.X); off != nil {
			return off
		}
		return p.switchedOff(e.Y)
	}
	level, isLiteral := ir.Literal(e.Y)
	isLevel := e.Op == ir.Gt && level >= 0 || (e.Op == ir.Ge || e.Op == ir.Eq) && level > 0
	isOffAtZero := isLiteral && (isLevel || e.Op == ir.Ne && level == 0)
	flag := p.ownFlag(e.X)
	if flag == nil || !isOffAtZero || flag.Type().Kind != ir.Integer || e.X.Type().Unsigned != flag.Type().Unsigned {
		return nil
	}
	return ir.NewBinary(e.Op.Negated(), flag, ir.NewInt(level, flag.Type().Unqualified()))
}

// ownFlag returns the loop's own name for e, if that is a lasting integer or truth value; or nil.
func (p *prover) ownFlag(e ir.Expr) ir.Expr {
	v := ir.VarOf(ir.Bare(unconverted(e)))
	if !syntax.HasStorage(v) || v.Type.Kind != ir.Integer && v.Type.Kind != ir.Logical {
		return nil
	}
	o := p.objectOf(v)
	if !o.IsScalar() || !o.OutlivesCalls() {
		return nil
	}
	for _, name := range o.Vars {
		if !p.isDeclaredInside(name) && p.seesShared(name) {
			return ir.NewRef(name)
		}
	}
	return nil
}

// testForSilence returns a test, which is nil if none is needed, under which no callee prints or stops.
func (p *prover) testForSilence() (ir.Expr, bool) {
	t := p.table
	// The test must leave the loop its work.
	work := p.atIteration(sym.Int(8))
	for _, a := range slices.Backward(p.accesses) {
		if a.write && a.effect == 0 && len(a.dims) > 0 {
			work = p.typical(a, a)
			break
		}
	}
	test := sym.True
	for _, a := range where(p.accesses, isEffectOfCallee) {
		if a.effect != InputOutput && a.effect != Stops {
			return nil, false
		}
		if happens := t.And(a.guard, p.inRange); p.possible(t.And(happens, test)) {
			test = t.And(test, p.avoid(happens, t.And(work, test)))
		}
		if isHopeless(test) {
			return nil, false
		}
	}
	test = p.simplify(test, 1)
	if test == sym.True {
		return nil, true
	}
	written := p.exprBuilder().writeCond(test)
	return written, written != nil && test != sym.False && literals(test) <= maxLiterals
}

// isMuted reports whether the view leaves out an access of a callee.
func (v *view) isMuted(a *access) bool {
	return v.mutesCalls && (a.effect == InputOutput || a.effect == Stops)
}
