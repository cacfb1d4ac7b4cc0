package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// routineSummary describes a call in terms of the parameters and global storage
// (Triolet, Irigoin and Feautrier, "Direct parallelization of call statements", 1986).
//
//	SUBROUTINE CLEAR(N, X)           writes X(1 + c) for 0 <= c < N,
//	DO I = 1, N               =>     so CALL CLEAR(M, A(1,J)) writes A(1 + c, J) for 0 <= c < M
//	   X(I) = 0
type routineSummary struct {
	accesses []*access
	frames   []*frame
	// exit holds the values of the scalars that the routine may change.
	exit   []binding
	result *binding
	// steps is the cost of one use, and widest the summary with no detail, once that is needed.
	steps      int
	widest     *routineSummary
	hasEffects bool
}

// maxHiddenTerms bounds the summary of a routine that leads to a call through a
// variable. Such a call may do anything, so detail around it seldom frees a loop,
// and it multiplies in each caller.
const maxHiddenTerms = 50

// summarize returns nil for a routine that must be treated as unknown.
func (r *routineFacts) summarize() *routineSummary {
	if r.summarizing || r.callDepth >= maxCallDepth || r.code.PresumesNoWrap {
		return r.summary
	}
	r.summarizing = true
	if !r.IsOwn(r.code) {
		if r.isPastBudget(r.code) {
			r.gap = Oversized
			return nil
		}
		// The count that this leaves includes that of the callees.
		before, start := r.foreignSteps, r.table.Built
		defer func() { r.foreignSteps = before + r.table.Built - start }()
	}
	r.callDepth++
	defer func() { r.callDepth-- }()
	if r.CallsItself(r.code) {
		r.summarizeCycle()
	} else {
		attempt(func() { r.summary = r.describe() })
	}
	return r.summary
}

func (r *routineFacts) describe() *routineSummary {
	w := r.newWalker()
	if result := r.code.Result; result != nil && result.Type.IsScalar() && !syntax.HasEntry(r.code) {
		w.result = r.objectOf(result)
	}
	for _, v := range r.code.Vars {
		// Bounds are evaluated on entry, except those that a statement declares.
		isSizedOnEntry := r.FileOf(r.code).Language == ir.Fortran || slices.Contains(r.code.Params, v)
		if isSizedOnEntry && !r.isAbsent(v) && !r.isSizedByAbsent(v) {
			w.readBounds(v.Type)
		}
		if r.code.Host == nil || !slices.Contains(r.code.Host.Vars, v) {
			w.enterScope(v)
		}
	}
	w.unreachable = r.entry != nil
	w.routineBody()
	w.gather(nil)
	w.settleAllocations()
	if syntax.HasEntry(r.code) && slices.ContainsFunc(w.accesses, r.usesAbsent) {
		return nil
	}
	tr := translate(w.stableValues(nil), nil)
	s := &routineSummary{}
	isUnseen := func(a *access) bool { return a.covered || r.diesOnReturn(objectAt(a.base())) }
	s.accesses = tr.inPlace(slices.DeleteFunc(w.accesses, isUnseen))
	if r.outlines {
		s.accesses = r.outlineArrays(s.accesses)
	}
	s.accesses = r.withoutRepeats(s.accesses)
	for _, f := range w.frames[:min(len(w.frames), maxRoutineAccesses)] {
		s.frames = append(s.frames, tr.frame(f))
	}
	for _, b := range w.bindings {
		b.value = tr.Poly(b.value)
		if b.object == w.result && b.defined {
			s.result = &b
		} else if !r.diesOnReturn(b.object) && !w.unreachable {
			s.exit = append(s.exit, b)
		}
	}
	if tr.Size() > maxHiddenTerms && r.TraitsOf(r.code).Indirect && slices.ContainsFunc(s.accesses, hasEffect) {
		return nil
	}
	s.steps = tr.Size() + len(s.accesses) + len(s.frames)
	if r.outlines {
		s.frames = nil
		s.steps = stepsOf(s.accesses)
	}
	s.hasEffects = slices.ContainsFunc(s.accesses, hasEffect)
	return w.fitted(s)
}

func (w *walker) readBounds(t *ir.Type) {
	for ; t != nil; t = t.Elem {
		w.readAll(t.Len)
		for _, d := range t.Dims {
			w.readAll(d.Start, d.Lower, d.Upper)
		}
	}
}

// diesOnReturn reports whether an object, which may be nil, is on the routine's stack.
func (r *routineFacts) diesOnReturn(o *object) bool {
	if o == nil || o == r.world {
		return false
	}
	return o.Class() == ir.Automatic && r.declares(o) && !r.StaticBySize(r.code, o.Root().Vars[0])
}

// declares tells the routine's own variables from those of its host.
func (r *routineFacts) declares(o *object) bool {
	host := r.code.Host
	return host == nil || !slices.Contains(host.Vars, o.Root().Vars[0])
}

func (w *walker) call(call *ir.Call) sym.Poly {
	if w.isSafe(call) {
		return w.safeCall(call)
	}
	if result, known := w.libraryCall(call); known {
		return result
	}
	if w.report(call) {
		return w.fresh(call.T)
	}
	if callee := w.entered(call); callee != nil && callee.summarize() != nil && w.passesCleanly(call, callee) {
		w.RelyOn(callee.code)
		return w.applyCall(call, callee)
	}
	w.noteCall(call)
	codes := w.Callees(call)
	if w.sites != nil {
		codes = w.glanced(call)
	}
	var callees []*routineFacts
	for _, code := range codes {
		callee := w.callee(code)
		if summary := callee.summarize(); summary != nil && w.passesCleanly(call, callee) {
			callees = append(callees, callee)
		}
	}
	isUnseen := len(callees) == 0 || len(callees) < len(codes)
	if isUnseen && isPure(call) && !w.MayRunUnfitPure(call) {
		return w.callPure(call)
	}
	if isUnseen {
		return w.callUnseen(call)
	}
	w.RelyOn(codes...)
	return w.applyAny(call, callees)
}

// applyAny allows for each of the definitions that a call may be linked to.
func (w *walker) applyAny(call *ir.Call, callees []*routineFacts) sym.Poly {
	if len(callees) == 1 {
		return w.applyCall(call, callees[0])
	}
	w.branch(w.maybe(), func() { w.applyCall(call, callees[0]) }, func() { w.applyAny(call, callees[1:]) })
	return w.fresh(call.T)
}

// callUnseen steps over a call that has no summary.
func (w *walker) callUnseen(call *ir.Call) sym.Poly {
	if w.overlooksEffects() {
		return w.callHarmless(call)
	}
	isOutput := len(w.DefinitionsOf(syntax.CalleeName(call))) == 0 && calls.IsOutput(call)
	w.read(call.Callee)
	for i, arg := range call.Args {
		passesStorage := call.ByReference && syntax.IsDesignator(arg)
		switch {
		case passesStorage && isScalarVar(arg) && !w.MayDefineArg(call, i):
			w.read(arg)
		case passesStorage:
			w.touchArgument(arg)
		case isOutput && arg.Type().Kind == ir.Pointer && arg.Type().Elem.Kind != ir.Struct:
			w.record(location{origin: w.value(arg), t: arg.Type().Elem}.somewhere(), false, arg)
		default:
			w.read(arg)
		}
	}
	switch name := syntax.CalleeName(call); {
	case isOutput:
		w.affectWorld(InputOutput, call)
		return w.fresh(call.T)
	case calls.IsStopper(name) && len(w.DefinitionsOf(name)) == 0:
		// What runs at exit may read anything.
		w.recordEffect(location{partial: true}, false, call, Stops)
		w.affectWorld(Stops, call)
		return w.fresh(call.T)
	}
	spared := w.spared(call)
	w.touchEverything(UnknownCall, call)
	for _, b := range spared {
		w.bind(b)
	}
	return w.fresh(call.T)
}

func isScalarVar(e ir.Expr) bool { return e.Type().IsScalar() && ir.VarOf(e) != nil }

// spared returns the values of the global scalars that nothing below a call assigns.
func (w *walker) spared(call *ir.Call) (kept []binding) {
	callees := w.Callees(call)
	if w.sites == nil || len(callees) == 0 || !call.ByReference {
		return nil
	}
	for _, o := range w.exposed {
		mayStore := func(r *ir.Routine) bool { return w.MayStore(r, o.Extent) }
		if o.Class() == ir.Global && o.ValueType().Kind == ir.Integer && !slices.ContainsFunc(callees, mayStore) {
			kept = append(kept, binding{o, w.valueIn(&w.state, o), w.isDefined(o)})
			w.RelyOnReach(callees)
		}
	}
	return kept
}

func (w *walker) applyCall(call *ir.Call, callee *routineFacts) sym.Poly {
	s, arguments := w.affordable(callee.summary), w.bindArguments(call, callee)
	passed := func(root *sym.Atom) (standIn, bool) {
		bound, ok := arguments[objectAt(root)]
		return bound.actual, ok
	}
	here := w.instantiate(func(a *sym.Atom) (sym.Poly, bool) {
		switch tag := a.Tag.(type) {
		case entry:
			if bound, ok := arguments[tag.object]; ok {
				return bound.value, true
			}
			isFollowed := w.names[tag.object] != nil || slices.Contains(w.exposed, tag.object)
			if tag.Class() == ir.Automatic && callee.declares(tag.object) || !isFollowed {
				return w.fresh(tag.ValueType()), true
			}
		case alias.AddressOf:
			if bound, ok := arguments[tag.Object]; ok {
				return bound.address, true
			}
			return w.carriedAtom(a, passed)
		case slot:
			return w.carriedAtom(a, passed)
		case presence:
			bound, ok := arguments[tag.object]
			return bound.presence, ok
		case named:
			return w.table.Symbol(named{w.ownConstant(tag.Var)}).Poly(), true
		case declared, extentOf:
			return w.passedShape(a, callee, arguments), true
		}
		return sym.Poly{}, false
	})
	if w.sites == nil {
		w.absorbCall(call, s, arguments, translate(here, nil))
	}
	for i, param := range callee.parameters() {
		if param != nil && arguments[w.objectOf(param)].copied != nil {
			w.copyInAndOut(call, i, *arguments[w.objectOf(param)].copied)
		}
	}
	w.invalidateAll(s.accesses, here)
	writesVaguely := func(a *access) bool { return a.write && arguments[parameterAt(a.base())].vague }
	if slices.ContainsFunc(s.accesses, writesVaguely) {
		w.stores++
	}
	w.defineResults(s, arguments, here)
	for _, b := range s.exit {
		t := b.object.ValueType()
		l := location{origin: here.Poly(b.object.Address.Poly()), size: t.Size, t: t}
		if o := w.scalarAt(l); o != nil && !w.GetsAliases(callee.code) {
			w.bind(binding{o, here.Poly(b.value), b.defined || w.isDefined(o)})
		}
	}
	if s.result != nil && isOnHeap(objectAt(s.result.value.Atom())) {
		return w.allocate(call)
	}
	if s.result != nil && ir.SameScalar(s.result.object.ValueType(), call.T) {
		return here.Poly(s.result.value)
	}
	return w.fresh(call.T)
}

// defineResults notes the scalars that a callee surely assigns through the pointers that it is given.
func (w *walker) defineResults(s *routineSummary, arguments map[*object]argument, here *sym.Subst) {
	for _, a := range s.accesses {
		if !a.write || !a.isExact() || a.frame != nil || objectAt(a.base()) != nil {
			continue
		}
		if passed := arguments[parameterAt(a.base())]; objectAt(passed.value.Atom()) == nil {
			continue
		}
		l := location{origin: here.Poly(a.address(w.table)), size: a.size, t: a.t}
		if o := w.scalarAt(l); o != nil && here.Cond(a.guard) == sym.True {
			w.bind(binding{o, w.fresh(o.ValueType()), true})
		}
	}
}

// absorbCall adds the callee's accesses to the walk's own, each under the expression that the caller knows it by.
func (w *walker) absorbCall(call *ir.Call, s *routineSummary, arguments map[*object]argument, tr *translation) {
	for _, f := range s.frames {
		w.frames = append(w.frames, tr.frame(f))
	}
	for _, a := range s.accesses {
		if w.isMuted(a) {
			continue
		}
		c := tr.access(a)
		c.call = call
		c.inCallee = a
		c.stmt = w.stmt
		o := objectAt(a.base())
		switch bound, isPassed := arguments[parameterAt(a.base())]; {
		case !isPassed && arguments[o.Root()].expr != nil:
			c.expr = arguments[o.Root()].expr
		case !isPassed || a.effect == UnknownCall:
			c.expr = call
			c.hidden = c.hidden || o != nil
		case isTarget(a.base()):
			c.expr = bound.expr
		default:
			c.expr = bound.expr
			w.placeInCaller(c, bound)
		}
		w.absorb(c, sym.True)
	}
}
