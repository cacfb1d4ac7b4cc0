package lower

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// routine is what a function shares with the parallel regions cut out of it.
type routine struct {
	*unit
	code *ir.Routine
	// hiddenVars hold what the source does not name: addresses, bounds, lengths.
	hiddenVars map[hiddenKey]*ir.Var
	borrowed   map[*ir.Var]*ssa.Object
	// overlapping stands for all the dummy arguments that may overlap others.
	overlapping *ssa.Object
	formats     map[*ir.Label]string
	// assignedFormats lists the formats that ASSIGN names.
	assignedFormats []*ir.Label
	// reassigned holds the variables that the body may change.
	reassigned map[*ir.Var]bool
	// selectors holds the variables that ASSOCIATE gives a second name.
	selectors map[*ir.Var]bool
	// family is set in a host and in its contained procedures.
	family *family
}

// function is the state of one function being built.
type function struct {
	*routine
	ssa.Builder
	// prologue runs first, and is added to until the end.
	prologue, body *ssa.Block
	labels         map[*ir.Label]*ssa.Block
	bound          map[*ir.Var]place
	frame          map[*ir.Storage]*ssa.Object
	// dispatchers holds the targets of computed gotos, by their table of labels if they have one.
	dispatchers  map[*ir.Var]dispatcher
	threadCopies map[*ssa.Object]*ssa.Value
	// entry is the ENTRY statement that this function starts at, if any.
	entry      *ir.Entry
	entryBlock *ssa.Block
	// region is set in the body of a parallel region.
	region         *region
	result         *ir.Var
	stackArguments *ssa.Object
	// resultAddress holds where a result that comes back in memory goes.
	resultAddress, unnamedArguments *ssa.Value
	hasAlternateReturns             bool
	// hostAddress is that of the host's block, in a contained procedure.
	hostAddress *ssa.Value

	// stackTop holds the stack pointer below the last variable-length array in scope.
	stackTop    *ir.Var
	callsAlloca bool
	// cleanups holds what frees the temporaries, and scopes what frees the variables.
	cleanups     []func()
	scopes       []scope
	spareBlocks  []place
	cachedValues map[ir.Expr]value
	cachedPlaces map[ir.Expr]place
	// position holds the indexes, from 0, of the element that array expressions now stand for.
	position []*ssa.Value
	loop     *ssa.SourceLoop
	// lanes is what a SIMD directive promises of the next loop.
	lanes func() int64
	order int
	// foldsLibrary is set while an initial value is worked out.
	foldsLibrary bool
}

func (r *routine) newFunction(o *ssa.Object, at ir.Span) *function {
	f := &function{
		routine: r, labels: map[*ir.Label]*ssa.Block{}, bound: map[*ir.Var]place{}, frame: map[*ir.Storage]*ssa.Object{},
		threadCopies: map[*ssa.Object]*ssa.Value{}, cachedValues: map[ir.Expr]value{}, cachedPlaces: map[ir.Expr]place{},
		dispatchers: map[*ir.Var]dispatcher{},
	}
	f.Func, f.Builder.Span = &ssa.Func{Object: o, Span: at, Roundoff: r.Options.Roundoff, Exceptions: r.exceptions}, &at
	f.MayBeDummy = r.mayBeDummy
	f.Func.IsCold = r.isCold(at)
	f.stackArguments = &ssa.Object{Name: "arguments", Home: ssa.Arguments, Align: stackAlignment}
	f.prologue, f.body = f.NewBlock(), f.NewBlock()
	f.Block = f.body
	if o != nil {
		o.Func, r.Funcs = f.Func, append(r.Funcs, f.Func)
	}
	return f
}

// atEntry adds to the prologue.
func (f *function) atEntry(build func()) {
	block, span := f.Block, f.Builder.Span
	f.Block, f.Builder.Span = f.prologue, &f.Func.Span
	build()
	f.prologue, f.Block, f.Builder.Span = f.Block, block, span
}

func (f *function) finish() {
	f.prologue.Link(f.body)
	f.Order(nil)
}

func (f *function) refuse(format string, args ...any) { refuse(*f.Builder.Span, format, args...) }

func (u *unit) newRoutine(code *ir.Routine) *routine {
	r := &routine{unit: u, code: code, hiddenVars: map[hiddenKey]*ir.Var{}, borrowed: map[*ir.Var]*ssa.Object{},
		formats: map[*ir.Label]string{}, reassigned: changedIn(code.Body), selectors: map[*ir.Var]bool{}}
	r.overlapping = &ssa.Object{Name: "dummies", Home: ssa.Borrowed, Escapes: true}
	ir.Walk(code.Body, func(s ir.Stmt) bool {
		if d, ok := s.(*ir.Declaration); ok && d.Label != nil {
			r.formats[d.Label] = d.Format
		}
		if a, ok := s.(*ir.Assign); ok {
			if ref, ok := a.Value.(*ir.LabelRef); ok && !slices.Contains(r.assignedFormats, ref.Label) {
				r.assignedFormats = append(r.assignedFormats, ref.Label)
			}
		}
		return true
	})
	r.assignedFormats = slices.DeleteFunc(r.assignedFormats, func(l *ir.Label) bool { return r.formats[l] == "" })
	return r
}

// routine lowers the body once for each way in.
func (u *unit) routine(code *ir.Routine) {
	for _, v := range code.Vars {
		if u.isFortran() && v.Storage != nil && v.Storage.Class == ir.Global && len(v.Init) > 0 && !hasHandle(v) {
			u.static(v)
		}
	}
	if code.Kind == ir.BlockData {
		if code.Name != "BLOCK DATA" { // EXTERNAL may name it, to draw it out of a library
			f := u.newRoutine(code).newFunction(u.definition(code.Symbol, code.Name, code.Span), code.Span)
			f.returnNothing()
			f.finish()
		}
		return
	}
	u.entry(code, firstEntry(code), true)
	ir.Walk(code.Body, func(s ir.Stmt) bool {
		if entry, ok := s.(*ir.Entry); ok {
			u.entry(code, entry, false)
		}
		return u.isFortran()
	})
	if code.Kind == ir.MainProgram {
		u.fortranMain(code)
	}
}

func firstEntry(code *ir.Routine) *ir.Entry {
	return &ir.Entry{
		Node: ir.Node{Span: code.Span}, Name: code.Name, Symbol: code.Symbol, Params: code.Params, Result: code.Result,
	}
}

func (u *unit) entry(code *ir.Routine, entry *ir.Entry, isFirst bool) {
	o := u.definition(entry.Symbol, entry.Name, entry.Span)
	u.newRoutine(code).newFunction(o, entry.Span).lowerEntry(entry, isFirst)
}

func (f *function) lowerEntry(entry *ir.Entry, isFirst bool) {
	code := f.code
	f.result, f.callsAlloca = entry.Result, callsAlloca(code.Body)
	if f.startFamily(); f.isFortran() {
		f.openScope(func() { f.receiveByReference(entry) }, code.Body)
	} else {
		f.receiveByValue(entry)
	}
	if f.reserveSharing(); !isFirst {
		f.entry, f.entryBlock = entry, f.NewBlock()
		f.Jump(f.entryBlock)
		f.startUnreachable()
	}
	f.statements(code.Body)
	f.Builder.Span = &ir.Span{Source: code.Span.Source, Start: max(code.Span.End-1, code.Span.Start), End: code.Span.End}
	if !f.isFortran() && code.Name == "main" && code.Result != nil && code.Result.Type.Kind == ir.Integer {
		f.returnValue(code.Result.Type, value{f.Int(0)})
	} else {
		f.leave(nil)
	}
	f.finishFamily()
	f.finish()
}
