package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// walker executes statements symbolically, forwards, once each. It either
// summarizes them, or notes in sites what is known at each loop among them.
//
//	K = N - 1                        reads N, writes K
//	IF (K .GT. 0) A(K+1) = 0    =>   writes A(N) if N >= 2
//	                                 and leaves K = N - 1
type walker struct {
	*routineFacts
	state
	// pending holds the states that have jumped to a label not yet reached. The
	// nil label is the end of the routine.
	pending map[*ir.Label][]state

	accesses []*access
	frames   []*frame
	// stores counts the writes to memory so far, which tells loads apart.
	stores int
	// locals are the objects that live and die inside the code.
	locals map[*object]bool
	// arrays lists the arrays of Fortran among the locals, which may have other bounds each time.
	arrays []*ir.Var
	// stmt is the statement being walked, and top the position in the loop's body of the one that holds it.
	stmt ir.Stmt
	top  int
	// target is the left side of the compound assignment being evaluated.
	target *compoundTarget
	result *object
	// headTest is that of the while loop whose iteration is being walked.
	headTest *headTest
	// allocations are those of the walked code, and isExiting is set on the way to an exit that is kept in order.
	allocations []allocation
	isExiting   bool
	// peeking is positive while accesses go unrecorded.
	peeking int
	// absorbed counts the steps of the callees' summaries so far, and largestCallee those of the largest.
	absorbed, largestCallee int

	// sites is nil in a walk that summarizes.
	sites *Scope
}

type compoundTarget struct {
	expr  ir.Expr
	value sym.Poly
}

func (r *routineFacts) newWalker() *walker {
	return &walker{routineFacts: r, pending: map[*ir.Label][]state{}, locals: map[*object]bool{}}
}

// unanalysable gives up on code whose control flow the walk cannot follow.
func (w *walker) unanalysable(e ir.Expr) {
	if w.sites == nil {
		panic(Obstacle{Cause: Unmodelled, Stmt: w.stmt, Expr: e})
	}
	w.forget()
}

func (w *walker) nextEpoch() int {
	w.epochs++
	return w.epochs
}

// forget drops the values of all scalars.
func (w *walker) forget() {
	w.bindings = nil
	w.epoch = w.nextEpoch()
}

// restart continues from a point that control may reach from anywhere.
func (w *walker) restart() {
	w.unanalysable(nil)
	w.path = &path{cond: w.maybe(), depth: 1}
	w.unreachable = false
}

func (w *walker) list(list []ir.Stmt) {
	for _, s := range list {
		w.statement(s)
	}
}

// maxBindings bounds what the walk of a whole routine remembers of the routine's own scalars.
const maxBindings = 150

func (w *walker) statement(s ir.Stmt) {
	w.stmt = s
	if w.sites != nil && len(w.bindings) > maxBindings+w.unnamed {
		w.forget()
	}
	switch s := s.(type) {
	case *ir.Assign:
		w.assign(s.Target, s.Value, s.Compound)
	case *ir.Eval:
		if !w.assertion(s) {
			w.read(s.X)
			w.mayJump(s)
		}
	case *ir.If:
		w.ifStatement(s)
	case *ir.Loop, *ir.While, *ir.Cycle:
		w.loop(s)
	case *ir.LabelDef:
		w.arrive(s.Label)
	case *ir.Goto:
		w.jump(sym.True, s.Target)
	case *ir.Branch:
		w.multiway(s)
	case *ir.Switch:
		w.switchOn(s)
	case *ir.Return:
		w.leave(s)
	case *ir.Stop:
		w.readAll(s.Code)
		w.affectWorld(Stops, nil)
		w.unreachable = true
	case *ir.Entry:
		w.enter(s)
	case *ir.IO:
		w.transfer(s)
	case *ir.Declare:
		w.declare(s)
	case *ir.Block:
		if s.Array != nil {
			w.enterArrayStatement(s)
		}
		w.open(s.Locals)
		w.list(s.Body)
	case *ir.CountThreads:
		w.store(w.locateVar(s.Var), w.table.Max(w.fresh(s.Var.Type), sym.Int(1)), ir.NewRef(s.Var))
	case *ir.OpenMP, *ir.Opaque, *ir.Verbatim:
		w.opaque(s)
	}
}

func (w *walker) open(locals []*ir.Var) {
	for _, v := range locals {
		if v.Storage != nil && v.Storage.Class == ir.Automatic {
			w.locals[w.objectOf(v)] = true
			w.enterScope(v)
			if w.isArrayValue(ir.NewRef(v)) {
				w.arrays = append(w.arrays, v)
			}
		}
		if v.Pointer && v.PointerClass == ir.Automatic {
			w.locals[w.objectOf(v)] = true
		}
	}
}

func (w *walker) declare(s *ir.Declare) {
	for i, v := range s.Vars {
		for t := v.Type; t.Elem != nil; t = t.Elem {
			isVariable := len(t.Dims) > 0 && t.Size == 0
			if isVariable && (t != v.Type && !w.isSteadyBound(&t.Dims[0]) || ir.HasEffects(t.Dims[0].Upper)) {
				// The row length may differ each time that this is reached.
				w.unanalysable(t.Dims[0].Upper)
			} else if len(t.Dims) > 0 {
				w.readAll(t.Dims[0].Upper)
			}
		}
		if i < len(s.Inits) && s.Inits[i] != nil {
			w.assign(ir.NewRef(v), s.Inits[i], false)
		}
	}
}

// isSteadyBound reports whether a dimension has one length throughout a call of the routine.
func (w *walker) isSteadyBound(d *ir.Dim) bool {
	return d.Upper != nil && w.declaredBound(&d.Upper).Atom() != w.table.Symbol(declared{&d.Upper})
}

// branch runs then where c holds and otherwise where it does not. Either may be nil.
func (w *walker) branch(c *sym.Cond, then, otherwise func()) {
	rejected := w.assuming(w.table.Not(c))
	w.require(c)
	if then != nil {
		then()
	}
	taken := w.state
	w.state = rejected
	if otherwise != nil {
		otherwise()
	}
	w.state = w.merge(taken, w.state)
}

// jump goes to a label if c holds.
func (w *walker) jump(c *sym.Cond, to *ir.Label) {
	if taken := w.assuming(c); !taken.unreachable {
		w.pending[to] = append(w.pending[to], taken)
	}
	w.require(w.table.Not(c))
}

func (w *walker) mayJump(s ir.Stmt) {
	ir.Targets(s, func(to *ir.Label) { w.jump(w.maybe(), to) })
}

func (w *walker) arrive(at *ir.Label) {
	if at == nil {
		return
	}
	w.gather(at)
	if w.unstructured.Labels[at] {
		w.restart()
	}
}

func (w *walker) gather(at *ir.Label) {
	// The latest jump first, so that each condition meets its own negation.
	for _, arrival := range slices.Backward(w.pending[at]) {
		w.state = w.merge(arrival, w.state)
	}
	delete(w.pending, at)
}

func (w *walker) multiway(s *ir.Branch) {
	t, value := w.table, w.value(s.Value)
	exact := s.Value.Type().Kind == ir.Integer
	for i, target := range s.Targets {
		switch {
		case s.Kind != ir.ByPosition && i == len(s.Targets)-1:
			w.jump(sym.True, target)
		case exact && s.Kind == ir.BySign:
			w.jump(t.GE(sym.Int(int64(i-1)), value), target)
		case exact && s.Kind == ir.ByPosition:
			w.jump(t.EQ(value, sym.Int(int64(i+1))), target)
		default:
			w.jump(w.maybe(), target)
		}
	}
}

func (w *walker) switchOn(s *ir.Switch) {
	t, value := w.table, w.value(s.Value)
	for _, c := range s.Cases {
		if kind := s.Value.Type(); kind.Kind == ir.Integer && !kind.Unsigned && c.Lo != nil && c.Hi != nil {
			w.jump(t.Between(w.peek(c.Lo), value, w.peek(c.Hi)), c.Label)
		} else {
			w.jump(w.maybe(), c.Label)
		}
	}
	done := s.Done
	if done == nil {
		done = &ir.Label{}
	}
	if s.Default != nil {
		w.jump(sym.True, s.Default)
	}
	w.jump(sym.True, done)
	w.list(s.Body)
	w.arrive(done)
}

func (w *walker) leave(s *ir.Return) {
	if s.Value != nil {
		value := w.value(s.Value)
		if w.result != nil && ir.SameScalar(s.Value.Type(), w.result.ValueType()) {
			w.bind(binding{w.result, value, true})
		}
	}
	w.jump(sym.True, nil)
}

// opaque steps over a statement whose effects are unknown.
func (w *walker) opaque(s ir.Stmt) {
	opaque, simple := s.(*ir.Opaque)
	if simple && syntax.IsModelled(opaque) && w.unstructured.Loops[s] == nil {
		w.bindObjects(opaque)
		return
	}
	if simple && len(opaque.Bodies) == 0 {
		w.touchOperands(opaque.Operands, Unmodelled, nil)
		w.mayJump(s)
		return
	}
	if !simple && w.sites == nil {
		panic(Obstacle{Cause: Directive, Stmt: s})
	}
	w.skipLoopsUnderDirectives(s)
}

// skip steps over a compound statement that cannot be summarized. The loops
// inside it still get sites, at which nothing is known.
func (w *walker) skip(s ir.Stmt) {
	w.unanalysable(nil)
	outside := w.state
	ir.Bodies(s, func(body []ir.Stmt) {
		w.restart()
		w.list(body)
	})
	w.state = outside
	w.forget()
	if w.unstructured.Loops[s] != nil {
		w.restart()
	}
	for _, to := range ir.Escapes([]ir.Stmt{s}) {
		w.jump(w.maybe(), to)
	}
	ir.Labels(s, func(l *ir.Label) { delete(w.pending, l) })
}
