package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Cause is a kind of obstacle.
type Cause uint8

const (
	_ Cause = iota
	InputOutput
	Stops
	UnknownCall
	Volatile
	// Unmodelled statements and expressions have unknown effects.
	Unmodelled
	Directive
	ThreadPrivate
	// Leaves is a jump or a RETURN out of the loop.
	Leaves
	// Tangled jumps go backwards or into a loop.
	Tangled
	// Uncounted loops have no integer index that only the loop itself changes.
	Uncounted
	// SharedIndex loops call a routine that reads their index, by a name of its own.
	SharedIndex
	// Overrun is a subscript that leaves its array, for a variable beside it that the loop uses too.
	Overrun
	// TooComplex loops exceed a limit of the analysis.
	TooComplex
)

// Obstacle is something other than a dependence that keeps a loop serial.
type Obstacle struct {
	Cause Cause
	// Stmt and Expr locate it, where that is known.
	Stmt ir.Stmt
	Expr ir.Expr
}

// Loop holds the facts about a counted loop. Its iterations may run in any order
// if there are no Obstacles, Elements or Carried dependences, Condition, Checks and
// Rows hold, and the other variables listed here are given their treatment.
type Loop struct {
	Stmt      *ir.Loop
	Obstacles []Obstacle
	// Carried holds one dependence for each variable that nothing below frees.
	Carried []*Dependence
	// Condition, if not nil, rules out the dependences in Avoided when it holds
	// just before a loop of at least one trip.
	Condition ir.Expr
	Avoided   []*Dependence
	// Presumed, if not nil, is a further test that holds as things stand: of configurable
	// constants, of what the callers in sight pass, or of doubtful subscripts.
	Presumed ir.Expr

	Private    []Private
	Inductions []Induction
	Reductions []Reduction
	Elements   []Element
	Checks     []Check
	Rows       *RowCheck
	// Trusts lists the hints that these facts rest on.
	Trusts []*ir.Hint
	// Steps is what finding the dependences cost; see [Program.Steps].
	Steps int

	p *prover
	// test is Condition without the tests for overlap, which are in apart.
	test  *sym.Cond
	apart []ir.Expr
	// hasRangeTest is set if a part of test comes from the range test.
	hasRangeTest bool
	// disjoint pairs the groups that those tests keep wholly apart.
	disjoint [][2][]*access
	// isReordered is set if the tests must also hold for another order of the inner loops.
	isReordered bool
	// unneeded tests the facts that hold as things stand, and that Presumed does without.
	unneeded ir.Expr
	// silence is nil until needed.
	silence *silence
}

// LastValue says how a private variable gets its value after the loop.
type LastValue uint8

const (
	// Unused values are not read after the loop.
	Unused LastValue = iota
	// Assigned values are set in full by every iteration.
	Assigned
	// Rewritten values are set by the last iteration wherever any iteration sets them.
	Rewritten
	// Sporadic values come from whichever iteration happens to set them last.
	Sporadic
)

// Private is a variable whose value no iteration passes to another.
type Private struct {
	Var *ir.Var
	// CopyIn is set if an iteration may read what the variable held before the loop.
	CopyIn bool
	Last   LastValue
	// Hidden is set if a routine that the loop calls names the storage itself.
	Hidden bool
	Copy
}

// Induction is a scalar whose value at the start of an iteration has a closed form.
type Induction struct {
	Var *ir.Var
	// Value uses the loop's index, and each Saved in place of its Var before the loop.
	Value ir.Expr
	Saved *ir.Var
}

// Element is an array element that every iteration touches, and that can be
// kept in a scalar because nothing else in the loop touches it.
type Element struct {
	// Refs are its references. The first can be copied out of the loop.
	Refs []ir.Expr
}

// Analyze classifies the loop at a site, which must be an [ir.Loop].
func (s *Site) Analyze() *Loop {
	if s.analysis != nil {
		return s.analysis
	}
	s.analysis = s.withInnerLoads(s.classify(proving))
	if s.analysis.mayGainByPresuming() {
		s.analysis = s.presume(s.analysis)
	}
	s.analysis = s.withLimitedBins(s.analysis)
	s.analysis.Presumed = ir.Join(ir.AndThen, s.analysis.Presumed, s.premises(), s.analysis.viewedArraysExist())
	s.analysis = s.asserted(s.analysis, false)
	return s.analysis
}

func (l *Loop) mayGainByPresuming() bool {
	isFinal := func(o Obstacle) bool { return o.Cause != Overrun }
	return l.rank() > 0 && !slices.ContainsFunc(l.Obstacles, isFinal) && l.p.mayGainByPresuming()
}

// Survey returns the loop at a site unclassified, for its methods alone.
func (s *Site) Survey() *Loop {
	l := &Loop{Stmt: s.stmt.(*ir.Loop)}
	attempt(func() { l.p = s.newProver(proving) })
	return l
}

// rank orders outcomes from the best, 0.
func (l *Loop) rank() int {
	rank := 4 * (len(l.Obstacles) + len(l.Carried))
	if l.Condition != nil {
		rank += 1 + min(literals(l.test), 1)
	}
	if l.hasGrowingCopy() {
		rank += 3 // to clear and merge copies of unknown length costs more than any check
	}
	return rank + l.Inspections()
}

// IsBlocked reports whether something keeps the loop serial that no treatment or test listed here removes.
func (l *Loop) IsBlocked() bool { return len(l.Obstacles) > 0 || len(l.Carried) > 0 }

// HasDependences reports whether iterations may depend on each other unless Condition holds, or even if it does.
func (l *Loop) HasDependences() bool { return len(l.Carried) > 0 || len(l.Avoided) > 0 }

// NeedsRewriting reports whether some variable needs more than a private copy.
func (l *Loop) NeedsRewriting() bool {
	return len(l.Reductions) > 0 || len(l.Inductions) > 0 || len(l.Elements) > 0
}

// NeedsOnlyPrivates reports whether the iterations may run in any order, with no
// run-time test, once the variables in Private have been given copies.
func (l *Loop) NeedsOnlyPrivates() bool {
	isGuarded := l.Condition != nil || l.Presumed != nil || l.Inspections() > 0
	return !l.IsBlocked() && !l.NeedsRewriting() && !isGuarded
}

// Inspections counts the checks that need a pass over memory before the loop.
func (l *Loop) Inspections() int {
	if l.Rows != nil {
		return len(l.Checks) + 1
	}
	return len(l.Checks)
}

func (s *Site) classify(stance stance) *Loop {
	l := &Loop{Stmt: s.stmt.(*ir.Loop), test: sym.True}
	failure := attempt(func() {
		l.p = s.newProver(stance)
		l.findObstacles()
		if len(l.Obstacles) == 0 {
			start, deadline := l.p.Steps(), l.p.deadline
			l.classifyAccesses()
			l.Steps = l.p.Steps() - start
			l.p.deadline = deadline
		}
	})
	if failure != nil {
		*l = Loop{Stmt: l.Stmt, Obstacles: []Obstacle{*failure}}
	}
	return l
}

func (l *Loop) findObstacles() {
	p, s := l.p, l.p.summary
	if s.failure != nil {
		panic(*s.failure)
	}
	if !s.counted {
		l.addObstacle(Obstacle{Cause: Uncounted, Stmt: l.Stmt})
	}
	for _, a := range s.accesses {
		if cause := l.obstacleIn(a); cause != 0 {
			l.addObstacle(Obstacle{cause, a.stmt, a.expr})
		}
	}
	if a := p.overrun; a != nil {
		l.addObstacle(Obstacle{Overrun, a.stmt, a.expr})
	}
	for _, exit := range Exits(l.Stmt) {
		if !p.overlooksEffects() {
			l.addObstacle(Obstacle{Cause: Leaves, Stmt: exit})
		}
	}
	if s.counted && slices.ContainsFunc(p.accesses, p.reachesIndexByAlias) {
		l.addObstacle(Obstacle{Cause: Uncounted, Stmt: l.Stmt})
	}
}

// addObstacle keeps one of each cause for a statement.
func (l *Loop) addObstacle(o Obstacle) {
	isAlike := func(other Obstacle) bool { return other.Cause == o.Cause && other.Stmt == o.Stmt }
	if !slices.ContainsFunc(l.Obstacles, isAlike) {
		l.Obstacles = append(l.Obstacles, o)
	}
}

// obstacleIn returns 0 for an access that is at worst a dependence.
func (l *Loop) obstacleIn(a *access) Cause {
	o := objectAt(a.base())
	switch {
	case a.effect != 0 || o == nil:
		return a.effect
	case o.Vars[0].Storage.ThreadPrivate:
		return ThreadPrivate
	case l.p.moves(o):
		return Unmodelled
	case o == l.p.summary.index:
		// A thread's copy of the index has only the one name.
		hasOtherName := a.hidden || a.call == nil && ir.VarOf(a.expr) != l.Stmt.Index
		if a.hidden && !a.write {
			return SharedIndex
		}
		if hasOtherName || a.write && !a.partial {
			return Uncounted
		}
	}
	return 0
}

// moves reports whether o is a Cray pointee whose pointer the loop may change.
func (p *prover) moves(o *object) bool {
	pointer := o.Vars[0].Address
	return pointer != nil && slices.ContainsFunc(p.accesses, func(a *access) bool {
		return a.write && objectAt(a.base()) == p.objectOf(pointer)
	})
}

func (p *prover) reachesIndexByAlias(a *access) bool {
	index := p.summary.index
	return a.effect == 0 && objectAt(a.base()) != index && p.mayAlias(a.location, startOf(index))
}

// Exits returns the statements that leave a loop early, other than STOP.
func Exits(loop *ir.Loop) []ir.Stmt {
	var exits []ir.Stmt
	outside := slices.DeleteFunc(ir.Escapes(loop.Body), func(l *ir.Label) bool { return l == loop.Next })
	ir.Walk(loop.Body, func(s ir.Stmt) bool {
		_, leaves := s.(*ir.Return)
		ir.Targets(s, func(to *ir.Label) { leaves = leaves || slices.Contains(outside, to) })
		if leaves {
			exits = append(exits, s)
		}
		return true
	})
	return exits
}

// groups sorts the accesses that matter across iterations by their base.
func (p *prover) groups() [][]*access { return p.groupsOf(p.accesses) }

func (p *prover) groupsOf(accesses []*access) [][]*access {
	var groups [][]*access
	position := map[*sym.Atom]int{}
	for _, a := range accesses {
		if o := objectAt(a.base()); o != nil && (o == p.summary.index || p.summary.locals[o]) {
			continue
		}
		i, known := position[a.base()]
		if !known {
			i = len(groups)
			groups = append(groups, nil)
			position[a.base()] = i
		}
		groups[i] = append(groups[i], a)
	}
	return groups
}

func isWritten(group []*access) bool { return slices.ContainsFunc(group, (*access).isWrite) }

// isScalarGroup reports whether a group's storage is one value.
func isScalarGroup(group []*access) bool { return isScalarAccess(group[0]) }

func (l *Loop) classifyAccesses() {
	p := l.p
	groups := p.groupsOf(p.withMatrices())
	var scalars [][]*access
	for _, group := range groups {
		if isWritten(group) && isScalarGroup(group) {
			scalars = append(scalars, group)
		}
	}
	l.classifyScalars(scalars)
	groups = slices.DeleteFunc(groups, l.isAllocatedAnew)
	for _, group := range groups {
		if isWritten(group) && !isScalarGroup(group) {
			l.classifyArray(group)
		}
	}
	p.assuming(l.sizeTest(), func() {
		l.separateRows(groups)
		l.separateMany(groups)
	})
	if l.test != sym.True && len(l.Carried) == 0 {
		l.writeCondition()
	}
	l.Condition = ir.Join(ir.AndThen, append([]ir.Expr{l.Condition}, l.apart...)...)
}
