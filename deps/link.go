package deps

import (
	"math"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Linked is a set of files taken as one program: who calls whom, and which
// storage they share. It never changes once made, so that the [Program]s of all
// its files can use it at the same time.
type Linked struct {
	files    []*ir.File
	outlines map[*ir.Routine]*outline
	// exported and local hold the routines that each symbol may stand for.
	exported map[string][]*ir.Routine
	local    map[fileSymbol][]*ir.Routine
	// usedIn gives the file in which a routine is named.
	usedIn map[*ir.RoutineRef]*ir.File
	named  map[string]bool
	// blockOf gives the linker's name for storage that other files can name.
	blockOf map[*ir.Storage]string
	blocks  map[string][]view
	// passed lists the routines used as values, and entries the routines with each ENTRY.
	passed  []*ir.RoutineRef
	entries map[string][]way
	calls   *callSites
	// isLibrary is set if the routines have other callers, whatever main program is among the files.
	isLibrary bool
	// sealed holds the routines out of sight that name nothing of the files.
	sealed map[string]bool
	// indirect is set if any routine is called through a variable.
	indirect bool
}

type fileSymbol struct {
	file   *ir.File
	symbol string
}

// view is one file's declarations of a shared block.
type view struct {
	file    *ir.File
	storage *ir.Storage
}

// outline is what one pass over a routine tells, without regard to its order.
type outline struct {
	file *ir.File
	// size counts the statements.
	size  int
	calls []*ir.Call
	// passed lists the routines that are used as values.
	passed []*ir.RoutineRef
	// named lists the global variables that the routine uses.
	named []*ir.Var
	// lastingVars lists those that it uses of any storage which may outlive a call.
	lastingVars []*ir.Var
	// wild is set if the routine may reach global storage without naming it or calling anything.
	wild bool
	// lasting is set if the routine uses a scalar that outlives its calls.
	lasting bool
	// transfers is set if it has an input or output statement.
	transfers bool
}

// Link joins files into one program. Their order does not matter. Several may
// define one symbol, as alternatives of which any might be linked.
func Link(files ...*ir.File) *Linked {
	l := &Linked{
		files: slices.Clone(files), outlines: map[*ir.Routine]*outline{}, usedIn: map[*ir.RoutineRef]*ir.File{},
		exported: map[string][]*ir.Routine{}, local: map[fileSymbol][]*ir.Routine{},
		blockOf: map[*ir.Storage]string{}, blocks: map[string][]view{}, entries: map[string][]way{}, named: map[string]bool{},
	}
	slices.SortStableFunc(l.files, func(a, b *ir.File) int { return strings.Compare(a.Source.Path, b.Source.Path) })
	for _, file := range l.files {
		for _, v := range file.Globals {
			l.declare(file, v)
		}
		for _, r := range file.Routines {
			l.outlines[r] = l.outline(file, r)
			if key := (fileSymbol{file, r.Symbol}); r.Kind == ir.Procedure {
				l.local[key] = append(l.local[key], r)
			}
			if r.Kind == ir.Procedure && !r.Private && r.Host == nil {
				l.exported[r.Symbol] = append(l.exported[r.Symbol], r)
			}
		}
	}
	l.calls = l.findCallSites()
	return l
}

// LinkLibrary is [Link] for files whose exported routines may be called from anywhere.
func LinkLibrary(files ...*ir.File) *Linked {
	l := Link(files...)
	l.isLibrary = true
	return l
}

// Seal says that some routines out of sight neither call the files' routines by name nor name their storage.
// It must come before any analysis.
func (l *Linked) Seal(symbols []string) {
	l.sealed = map[string]bool{}
	for _, symbol := range symbols {
		l.sealed[symbol] = true
	}
}

// isSealed reports whether a call runs such a routine, and gives it no global storage to remember.
func (l *Linked) isSealed(call *ir.Call) bool {
	return l.sealed[calleeName(call).Symbol] && !slices.ContainsFunc(call.Args, func(arg ir.Expr) bool {
		v := rootVar(arg)
		return call.ByReference && v != nil && v.Storage != nil &&
			v.Storage.Class != ir.Automatic && v.Storage.Class != ir.Static
	})
}

func (l *Linked) outline(file *ir.File, r *ir.Routine) *outline {
	o := &outline{file: file, wild: r.Unreadable}
	for _, v := range r.Vars {
		l.declare(file, v)
	}
	seen := map[*ir.Var]bool{}
	use := func(v *ir.Var) {
		if v.Storage == nil || seen[v] {
			return
		}
		seen[v], o.wild = true, o.wild || v.Storage.Class == ir.Indirect
		if v.Storage.Class != ir.Automatic || isBig(v) {
			o.lastingVars = append(o.lastingVars, v)
		}
		o.lasting = o.lasting || v.Type.IsScalar() && v.Storage.Class != ir.Automatic && !isDummy(v)
		if l.share(file, v); v.Storage.Class == ir.Global {
			o.named = append(o.named, v)
		}
	}
	ir.Vars(r.Body, use)
	for _, v := range r.Vars {
		VisitBounds(v.Type, use)
	}
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		if entry, ok := s.(*ir.Entry); ok {
			l.entries[entry.Symbol] = append(l.entries[entry.Symbol], way{r, entry.Params})
		}
		_, opaque := s.(*ir.Opaque)
		_, transfers := s.(*ir.IO)
		o.size, o.wild, o.transfers = o.size+1, o.wild || opaque, o.transfers || transfers
		return true
	})
	for name := range r.Names {
		// Fortran's routines for the floating-point environment come from a module, so their calls are opaque.
		if strings.HasPrefix(name, "IEEE_") {
			l.named[strings.ToLower(name)] = true
		}
	}
	called := map[*ir.RoutineRef]bool{}
	inExpr := func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Call:
			o.calls, called[calleeName(e)] = append(o.calls, e), true
			l.indirect = l.indirect || calleeName(e) == nil
		case *ir.RoutineRef:
			if l.usedIn[e], l.named[e.Symbol] = file, true; !called[e] {
				o.passed, l.passed = append(o.passed, e), append(l.passed, e)
			}
		case *ir.OpaqueExpr, *ir.BlockExpr:
			o.wild = true
		}
		return true
	}
	ir.WalkExprs(r.Body, inExpr)
	for _, v := range r.Vars {
		// A call in a bound is made on entry, where no statement shows it.
		o.wild = o.wild || slices.ContainsFunc(v.Type.Dims, func(d ir.Dim) bool { return ir.HasEffects(d.Lower) || ir.HasEffects(d.Upper) })
	}
	return o
}

// VisitBounds calls visit on the variables that size a type.
func VisitBounds(t *ir.Type, visit func(*ir.Var)) {
	for ; t != nil; t = t.Elem {
		bounds := []ir.Expr{t.Len}
		for _, d := range t.Dims {
			bounds = append(bounds, d.Lower, d.Upper)
		}
		for _, bound := range bounds {
			ir.Contains(bound, func(e ir.Expr) bool {
				if v := ir.VarOf(e); v != nil {
					visit(v)
				}
				return false
			})
		}
	}
}

// declare notes a variable's storage, and the routines among its initial values.
func (l *Linked) declare(file *ir.File, v *ir.Var) {
	l.share(file, v)
	for _, init := range v.Init {
		ir.Contains(init.Value, func(e ir.Expr) bool {
			if name, ok := e.(*ir.RoutineRef); ok {
				l.usedIn[name], l.passed = file, append(l.passed, name)
			}
			return false
		})
	}
}

// Uses reports whether the program names a routine that it does not define.
func (p *Program) Uses(symbol string) bool {
	return p.linked.named[symbol] && p.linked.exported[symbol] == nil
}

// share notes the storage of a variable under the name that the linker knows it by.
func (l *Linked) share(file *ir.File, v *ir.Var) {
	s := v.Storage
	if s == nil || s.Class != ir.Global || l.blockOf[s] != "" {
		return
	}
	name := v.Name
	switch {
	case s.Name != "":
		name = s.Symbol
	case file.Language == ir.Fortran:
		// To other files, a module's variable is Indirect.
		return
	}
	l.blockOf[s], l.blocks[name] = name, append(l.blocks[name], view{file, s})
}

// FileOf returns the file that holds a routine.
func (l *Linked) FileOf(r *ir.Routine) *ir.File { return l.outlines[r].file }

// definitions returns the routines that a name may stand for. A name that no
// file holds was generated for the given one.
func (l *Linked) definitions(name *ir.RoutineRef, generatedFor *ir.File) []*ir.Routine {
	if name == nil {
		return nil
	}
	file := l.usedIn[name]
	if file == nil {
		file = generatedFor
	}
	if own := l.local[fileSymbol{file, name.Symbol}]; own != nil || l.local[fileSymbol{file, name.Symbol + ".inline"}] != nil {
		return own
	}
	return l.exported[name.Symbol]
}

// extent is a range of bytes in a block of storage, whichever file declares it.
type extent struct {
	// block is the linker's name, or else the [ir.Storage].
	block      any
	start, end int64
}

func (a extent) meets(b extent) bool { return a.block == b.block && a.start < b.end && b.start < a.end }

func (l *Linked) extentOf(v *ir.Var) extent {
	e := extent{v.Storage, max(v.Offset, 0), v.Offset + v.Type.Size}
	if name := l.blockOf[v.Storage]; name != "" {
		e.block = name
	}
	if v.Offset < 0 || v.Type.Size == 0 || v.Type.Kind == ir.Array && !HasDeclaredSize(v.Type) {
		e.end = math.MaxInt64
	}
	return e
}

func (l *Linked) extentOfObject(o *object) extent {
	e := l.extentOf(o.vars[0])
	for _, v := range o.vars[1:] {
		other := l.extentOf(v)
		e.start, e.end = min(e.start, other.start), max(e.end, other.end)
	}
	return e
}
