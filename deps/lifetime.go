package deps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// lifetime is the liveness of one piece of lasting storage across routines (Liao,
// Diwan, Bosch, Ghuloum and Lam, "SUIF Explorer", 1999). It needs every reader in
// sight: the storage is static, or the program is closed.
//
//	CALL FIRST         fills /WORK/, and then reads it
//	CALL SECOND        does the same, so what FIRST leaves in /WORK/ is dead, and its loops may make that private
type lifetime struct {
	*peers
	storage calls.Extent
	// unseen is set if code that no call leads to may read the storage. owners,
	// for static storage, are the routines through which such code could.
	unseen bool
	owners []*ir.Routine
	// namers finds the routines that name the storage.
	namers *calls.Search
	// exposed says whether a routine may read the storage before it assigns it,
	// and outlives whether the storage may be read once the routine has returned.
	exposed, outlives map[*ir.Routine]bool
	solved            map[*ir.Routine]*liveness
	covered           map[ir.Stmt]bool
}

// isDeadAfter reports whether nothing, in any routine, reads what a loop leaves in an object.
func (s *Scope) isDeadAfter(loop ir.Stmt, o *object) bool {
	t := s.r.lifetimeOf(o)
	if t == nil || t.unseen {
		return false
	}
	l := t.after(s.r.code)
	if l.after(loop, l.only) {
		return false
	}
	if o.Class() == ir.Global {
		t.root.RelyOnCallers()
	}
	return true
}

// lifetimeOf returns nil if some reader of the object may be out of sight.
func (r *routineFacts) lifetimeOf(o *object) *lifetime {
	isBigLocal := o.Class() == ir.Automatic && r.declares(o) && r.StaticBySize(r.code, o.Vars[0])
	isStatic := o.Class() == ir.Static || isBigLocal
	isLent := o.Reachable && !r.isOnlyLentToClones(o)
	if isLent || o.Owner != nil || o.Vars[0].Storage.ThreadPrivate || o.ValueType().Element().Volatile {
		return nil
	}
	if !isStatic && (o.Class() != ir.Global || !r.IsClosed()) {
		return nil
	}
	if t := r.peers.lifetimes[o.Extent]; t != nil {
		return t
	}
	t := r.peers.newLifetime(o.Extent)
	if !isStatic {
		t.unseen = r.IsLent(o.Extent) && !o.Reachable || slices.ContainsFunc(r.Escaping(), t.isNamedBy)
		return t
	}
	// Whoever calls them, the routines that name static storage either all assign it first, or it is taken for live.
	inFile := r.FileOf(r.code).Routines
	t.owners = slices.DeleteFunc(slices.Clone(inFile), func(r *ir.Routine) bool { return !t.isNamedBy(r) })
	t.unseen = slices.ContainsFunc(t.owners, t.mayReadFirst) ||
		slices.ContainsFunc(inFile, func(r *ir.Routine) bool { return r.Unreadable })
	return t
}

// isOnlyLentToClones reports whether a C variable's address is taken only to call the clones of an earlier run,
// which keep no pointer.
func (r *routineFacts) isOnlyLentToClones(o *object) bool {
	isFortran := func(file *ir.File) bool { return file.Language != ir.C }
	hasClones := func(file *ir.File) bool { return file.HasOpenMP && slices.ContainsFunc(file.Routines, isClone) }
	if !slices.ContainsFunc(r.Files(), hasClones) || slices.ContainsFunc(r.Files(), isFortran) {
		return false
	}
	harmless := map[ir.Expr]bool{}
	lends := func(e ir.Expr) bool {
		if call, ok := e.(*ir.Call); ok && r.Callee(call) != nil && isClone(r.Callee(call)) {
			for i, arg := range call.Args {
				harmless[arg] = strings.Contains(r.Callee(call).Params[i].Name, cloneSuffix)
			}
		}
		v := passedVar(e)
		return e.Type().Kind == ir.Pointer && !harmless[e] && syntax.HasStorage(v) && r.ExtentOf(v).Meets(o.Extent)
	}
	startsAsAddress := func(v *ir.Var) bool {
		return slices.ContainsFunc(v.Init, func(init ir.Initializer) bool { return ir.Contains(init.Value, lends) })
	}
	isLender := func(code *ir.Routine) bool {
		return slices.ContainsFunc(code.Vars, startsAsAddress) || ir.ContainsExpr(code.Body, lends)
	}
	return !slices.ContainsFunc(r.Files(), func(file *ir.File) bool {
		return slices.ContainsFunc(file.Globals, startsAsAddress) || slices.ContainsFunc(file.Routines, isLender)
	})
}

// cloneSuffix is in the names of a clone and of the parameters that it adds.
const cloneSuffix = "_own"

func isClone(r *ir.Routine) bool { return r.Private && strings.Contains(r.Name, cloneSuffix) }

func (c *peers) newLifetime(storage calls.Extent) *lifetime {
	t := &lifetime{
		peers:    c,
		storage:  storage,
		exposed:  map[*ir.Routine]bool{},
		outlives: map[*ir.Routine]bool{},
		solved:   map[*ir.Routine]*liveness{},
		covered:  map[ir.Stmt]bool{},
	}
	t.namers = c.root.NewSearch(t.isNamedBy)
	c.lifetimes[storage] = t
	return t
}

// isNamedBy counts the dummy arguments that may stand for the storage.
func (t *lifetime) isNamedBy(r *ir.Routine) bool {
	return slices.ContainsFunc(t.root.OutlineOf(r).LastingVars, t.isName)
}

func (t *lifetime) isName(v *ir.Var) bool {
	return v.Storage != nil && (t.storage.Meets(t.root.ExtentOf(v)) || t.root.MayStandFor(v, t.storage))
}

func (t *lifetime) mayReadFirst(r *ir.Routine) bool {
	if exposed, asked := t.exposed[r]; asked {
		return exposed
	}
	t.exposed[r] = t.namers.FindsFrom(r) // for a recursive call
	if t.exposed[r] && !syntax.HasEntry(r) && !t.sizesVariableOf(r) {
		t.exposed[r] = t.solve(r, false).atStart.Bit(0) == 1
	}
	return t.exposed[r]
}

// sizesVariableOf reports whether a routine reads the storage on entry, in the bounds of a declaration.
func (t *lifetime) sizesVariableOf(r *ir.Routine) (found bool) {
	for _, v := range r.Vars {
		syntax.VisitBounds(v.Type, func(v *ir.Var) { found = found || t.isName(v) })
	}
	return found
}

// isReadBy reports whether a call may read the storage other than through its arguments.
func (t *lifetime) isReadBy(call *ir.Call) bool {
	return t.owners == nil && slices.ContainsFunc(t.root.Callees(call), t.mayReadFirst)
}

func (t *lifetime) mayOutlive(r *ir.Routine) bool {
	if outlives, asked := t.outlives[r]; asked {
		return outlives
	}
	t.outlives[r] = true // for a recursive call
	if t.owners != nil {
		// Only a routine that names the storage can read it, and only if it is under way.
		t.outlives[r] = slices.ContainsFunc(t.owners, func(owner *ir.Routine) bool { return t.mayLeadTo(owner, r) })
	} else if callers := t.root.Callers(r); len(callers) > 0 {
		t.outlives[r] = slices.ContainsFunc(callers, t.isLiveAfter)
	} else {
		endsProgram := syntax.IsMain(r) && len(t.root.CallsInSight(r)) == 0
		t.outlives[r] = !endsProgram
	}
	return t.outlives[r]
}

func (t *lifetime) isLiveAfter(call Call) bool {
	live, seen := t.after(call.Caller).afterCalls[call.Expr]
	return live || !seen
}

// mayLeadTo reports whether r may be called while caller is under way.
func (t *lifetime) mayLeadTo(caller, r *ir.Routine) bool {
	p := t.root
	if caller == r && !r.Recursive {
		return false
	}
	mayLead := func(callee *ir.Routine) bool { return p.TraitsOf(callee).MayRunAnything() || p.LeadsTo(callee, r) }
	return slices.ContainsFunc(p.OutlineOf(caller).Calls, func(call *ir.Call) bool {
		callees, name := p.Callees(call), syntax.CalleeName(call)
		p.RelyOnReach(callees)
		if len(callees) == 0 {
			return name == nil || !p.IsStandard(name)
		}
		return slices.ContainsFunc(callees, mayLead)
	})
}

func (t *lifetime) after(r *ir.Routine) *liveness {
	if t.solved[r] == nil {
		t.solved[r] = t.solve(r, t.mayOutlive(r))
	}
	return t.solved[r]
}

// solve follows the storage through one routine.
func (t *lifetime) solve(r *ir.Routine, atEnd bool) *liveness {
	scope := t.scopeOf(r)
	// Unless one object is exactly the storage, no assignment is sure to cover it.
	only := scope.r.constants
	if t.namers.FindsFrom(r) {
		only = cmp.Or(scope.r.objectWith(t.storage, r), only)
	}
	l := scope.newLiveness(only)
	l.across = t
	l.afterCalls = map[*ir.Call]bool{}
	l.bits[only] = 0
	l.all.SetBit(l.all, 0, 1)
	if atEnd {
		l.atEnd = l.all
	}
	l.solve()
	return l
}

// objectWith returns the object that holds all of some storage, as a routine and its callees see it, or nil.
func (p *Program) objectWith(storage calls.Extent, r *ir.Routine) *object {
	for user := range p.Reach(r) {
		for _, v := range p.OutlineOf(user).LastingVars {
			if p.ExtentOf(v).Meets(storage) {
				if e := p.objectOf(v).Extent; e.Start <= storage.Start && storage.End <= e.End {
					return p.objectOf(v)
				}
				return nil
			}
		}
	}
	return nil
}

// covers reports whether a loop reads only what the same iteration has written of an object.
func (t *lifetime) covers(scope *Scope, loop ir.Stmt, o *object) bool {
	covered, asked := t.covered[loop]
	if asked || o == scope.r.constants || !t.mayUse(loop) {
		return covered
	}
	r, whole := scope.r, location{origin: o.Address.Poly()}
	summary := r.summarizeLoop(loop)
	_, counted := loop.(*ir.Loop)
	inHeader := false
	if while, ok := loop.(*ir.While); ok {
		inHeader = t.mayUse(&ir.Block{Body: while.Init})
	}
	byOtherWay := func(a *access) bool {
		other := objectAt(a.base())
		return other != o && (a.base() == nil || other != nil && r.mayAlias(a.location, whole))
	}
	// Only what is said of global storage is checked again when the callers change.
	stance := proving
	if t.owners == nil {
		stance = trustingCallers
	}
	t.covered[loop] = !inHeader && !(counted && slices.ContainsFunc(summary.header, byOtherWay)) &&
		!slices.ContainsFunc(summary.accesses, byOtherWay) && scope.Site(loop).writesBeforeReading(o, stance)
	return t.covered[loop]
}

func (t *lifetime) mayUse(s ir.Stmt) (uses bool) {
	ir.WalkExprs([]ir.Stmt{s}, func(e ir.Expr) bool {
		call, ok := e.(*ir.Call)
		uses = uses || ok && t.isReadBy(call) || ir.VarOf(e) != nil && t.isName(ir.VarOf(e))
		return !uses
	})
	return uses
}

// noteCalls records, for the calls in a statement's own expressions, whether the storage is live when they return.
func (l *liveness) noteCalls(s ir.Stmt, before, after objectSet) {
	var whole ir.Expr
	if statement, ok := s.(*ir.Eval); ok && len(ir.CountJumps([]ir.Stmt{s})) == 0 {
		whole = statement.X
	}
	_, repeats := s.(*ir.While)
	ir.Exprs(s, func(e ir.Expr) {
		ir.Inspect(e, func(x ir.Expr) bool {
			if call, ok := x.(*ir.Call); ok {
				l.afterCalls[call] = repeats || after.Bit(0) == 1 || x != whole && before.Bit(0) == 1
			}
			return true
		})
	})
}
