package watch

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
)

// This file lists the variables of a watched loop, with what the analysis knows of them.

// subject is a loop that has probes.
type subject struct {
	Source
	number  int
	routine *ir.Routine
	stmt    ir.Stmt
	// variables are those whose addresses the probes give. That also brings out the accesses to a local variable,
	// which the compiler would not instrument otherwise.
	variables []*variable
	// reduced lists the variables that the loop only accumulates into, and feared those that keep it serial.
	reduced, feared []*ir.Var
	// isCounted is set if the trips are known when the loop starts, and hasUnknownCalls if a call is an obstacle.
	isCounted, hasUnknownCalls bool
}

// mostUnnamed bounds the variables that a loop does not name itself, since each makes its conflicts slower to sort.
const mostUnnamed = 128

// variable is a variable of the loop's routine, or with isTarget what a pointer of C leads to.
type variable struct {
	*ir.Var
	isTarget bool
	traits   int
}

// The traits of a variable, as in src/watch.c.
const (
	// open storage has no size that can be trusted.
	open = 1 << iota
	// handled variables are reductions and inductions, whose values may pass between iterations.
	handled
	// live variables may be read after the loop.
	live
	// count marks an integer that may be the length of an array.
	count
)

func (v *variable) isScalar() bool { return v.Type.IsScalar() && !v.isTarget }

// size is 0 for open storage.
func (v *variable) size() int64 {
	if v.traits&open != 0 {
		return 0
	}
	return v.Type.Size
}

func (l *subject) list() []ir.Stmt { return []ir.Stmt{l.stmt} }

// repeated returns the statements of one iteration.
func repeated(loop ir.Stmt) []ir.Stmt {
	switch loop := loop.(type) {
	case *ir.While:
		return slices.Concat(loop.Body, loop.Post)
	case *ir.Cycle:
		return loop.Body
	}
	return loop.(*ir.Loop).Body
}

func newSubject(number int, source Source, r *ir.Routine, stmt ir.Stmt, program *deps.Program) *subject {
	l := &subject{Source: source, number: number, routine: r, stmt: stmt}
	scope := program.Scope(r)
	site, body := scope.Site(stmt), repeated(stmt)
	stepped, private := l.analyse(scope)
	assigned := ir.AssignedVars(l.list())
	for _, v := range l.nameable() {
		// Without a probe, the accesses to a local scalar cost nothing.
		isOwn := v.Type.IsScalar() && v.Storage.Class == ir.Automatic && !v.Reachable && r.Kind != ir.MainProgram
		if isOwn && v.Type.Kind != ir.Pointer && (slices.Contains(private, v) || ir.IsIndexIn(body, v)) {
			continue
		}
		_, reduces := deps.FindReduction(body, v, nil)
		if reduces && ir.IsNamedIn(body, v) && !slices.Contains(stepped, v) {
			l.reduced = ir.AppendNew(l.reduced, v)
		}
		own, target := &variable{Var: v}, &variable{Var: v, isTarget: true, traits: open | live}
		isPointer := v.Type.Kind == ir.Pointer && v.Type.Elem != nil && v.Type.Elem.Kind != ir.Function
		switch isReduced := slices.Contains(l.reduced, v); {
		case isReduced && isPointer:
			target.traits |= handled
		case isReduced:
			own.traits |= handled
		}
		if slices.Contains(stepped, v) || followsIndex(stmt, v, stepped) {
			own.traits |= handled
		}
		if site.LiveAfter(v) {
			own.traits |= live
		}
		if l.isOpen(v) {
			own.traits |= open
		}
		if v.Type.Kind == ir.Integer && (v.Type.Size == 4 || v.Type.Size == 8) && !slices.Contains(assigned, v) {
			own.traits |= count
		}
		l.variables = append(l.variables, own)
		if isPointer && l.File.Language == ir.C {
			l.variables = append(l.variables, target)
		}
	}
	return l
}

// analyse fills in what the analysis reduces and fears. It returns the variables that follow from the index, and those
// that no iteration passes to another.
func (l *subject) analyse(scope *deps.Scope) (stepped, private []*ir.Var) {
	form := counted.NewRecognizer(l.routine, scope).FormOf(l.stmt)
	if form == nil {
		return nil, nil
	}
	if form.Loop != l.stmt {
		scope = scope.Site(l.stmt).Replace(form.Statements([]ir.Stmt{form.Loop}))
	}
	site := scope.Site(form.Loop)
	facts := site.Analyze()
	l.isCounted = true
	isCall := func(o deps.Obstacle) bool { return ir.Is[*ir.Call](o.Expr) }
	l.hasUnknownCalls = slices.ContainsFunc(facts.Obstacles, isCall)
	if len(facts.Obstacles) > 0 {
		stepped = countersBehindObstacles(site)
	}
	for _, reduction := range facts.Reductions {
		l.reduced = append(l.reduced, reduction.Var)
	}
	for _, d := range facts.Carried {
		l.feared = append(l.feared, d.Var)
	}
	for _, induction := range facts.Inductions {
		stepped = append(stepped, induction.Var)
	}
	for _, own := range facts.Private {
		private = append(private, own.Var)
	}
	return append(stepped, form.Index, form.Loop.Index), private
}

// countersBehindObstacles returns the local variables that would follow from the index in a loop without obstacles.
func countersBehindObstacles(site *deps.Site) (counters []*ir.Var) {
	if site = site.WithoutEffects(); site == nil {
		return nil
	}
	for _, induction := range site.Analyze().Inductions {
		if v := induction.Var; !v.Reachable && v.Storage.Class <= ir.Static {
			counters = append(counters, v)
		}
	}
	return counters
}

func (l *subject) isOpen(v *ir.Var) bool {
	isDummyArray := v.Type.Kind == ir.Array && v.Storage.Class == ir.Reference
	return l.File.Language == ir.Fortran && (v.Type.Size == 0 || isDummyArray)
}

// nameable lists the variables that the loop may touch and a probe can name, its own first.
func (l *subject) nameable() (vars []*ir.Var) {
	ir.Vars(l.list(), func(v *ir.Var) {
		vars = ir.AppendNew(vars, v)
		if selected := rootOf(v.Selector); selected != nil {
			vars = ir.AppendNew(vars, selected)
		}
	})
	named, hasCalls := len(vars), len(ir.CallsIn(l.list())) > 0
	for _, v := range slices.Concat(l.routine.Vars, l.earlierGlobals()) {
		if v.Storage == nil {
			continue
		}
		isShared := v.Storage.Class == ir.Global || v.Storage.Class == ir.Static
		if isShared && hasCalls && v.Type.Kind == ir.Array || !isShared && v.Reachable {
			vars = ir.AppendNew(vars, v)
		}
	}
	vars = vars[:min(len(vars), named+mostUnnamed)]
	inScope, scoped := l.localsInScope(), ir.LocalsOf(l.routine.Body)
	return slices.DeleteFunc(vars, func(v *ir.Var) bool {
		isOutOfScope := slices.Contains(scoped, v) && !slices.Contains(inScope, v)
		hides := func(local *ir.Var) bool { return local.Name == v.Name }
		nearest := slices.IndexFunc(inScope, hides)
		return isOutOfScope || nearest >= 0 && inScope[nearest] != v || !l.canPass(v)
	})
}

// earlierGlobals lists the variables of a C file that its routines use, and that are declared above the loop.
func (l *subject) earlierGlobals() (vars []*ir.Var) {
	if l.File.Language != ir.C {
		return nil
	}
	for _, r := range l.File.Routines {
		for _, v := range r.Vars {
			if slices.Contains(l.File.Globals, v) {
				vars = append(vars, v)
			}
		}
	}
	return vars
}

// localsInScope lists the parameters and the variables of the blocks around the loop, the innermost first.
func (l *subject) localsInScope() (vars []*ir.Var) {
	vars = slices.DeleteFunc(slices.Clone(l.routine.Params), func(v *ir.Var) bool { return v == nil })
	ir.Walk(l.routine.Body, func(s ir.Stmt) bool {
		if s != l.stmt && !ir.HoldsStmt([]ir.Stmt{s}, l.stmt) {
			return false
		}
		vars = append(vars, ir.DeclaredBy(s)...)
		return s != l.stmt
	})
	vars = slices.DeleteFunc(vars, l.isDeclaredLater)
	slices.Reverse(vars)
	return vars
}

func (l *subject) isDeclaredLater(v *ir.Var) bool {
	start := repeated(l.stmt)[0].At().Span
	return l.File.Language == ir.C && v.Decl.Source == start.Source && v.Decl.Start >= start.Start
}

// canPass reports whether a probe can be given a variable's address without a copy being made, or a null pointer read.
func (l *subject) canPass(v *ir.Var) bool {
	if v.Storage == nil || v.Temporary || v.Selector != nil || v.Pointer || v.Address != nil || l.isDeclaredLater(v) {
		return false
	}
	if t := v.Type.Element(); t.Polymorphic || t.Kind == ir.Unknown || t.Kind == ir.Function {
		return false
	}
	if l.File.Language == ir.C {
		return v.Type.Size > 0 || v.Storage.Class == ir.Automatic
	}
	return l.routine.NameOf(v) != "" && !v.Omittable
}

// rootOf returns the variable that a designator or a pointer starts from, or nil.
func rootOf(e ir.Expr) (root *ir.Var) {
	ir.Contains(e, func(x ir.Expr) bool {
		root = ir.VarOf(x)
		return root != nil
	})
	return root
}
