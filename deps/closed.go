package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// closure is what the analyses of several files share on behalf of one of them.
// A program is closed if its main program is given and every call that this may
// lead to runs a given routine or a known one of the library. Only then are all
// the callers of a routine, and all the readers of global storage, in sight.
type closure struct {
	root *Program
	// peers analyse the other files, each with its own view of shared storage.
	peers map[*ir.File]*Program
	// running is what the main program may run; nil until needed.
	running *reach
	// escaping is what may run at times that no call shows.
	escaping *reach
	roots    []*ir.Routine

	lifetimes map[extent]*lifetime
	entries   map[*ir.Routine][]relation
}

// Peer returns the analysis of another file of the program, whose facts count
// towards what this one has relied on.
func (p *Program) Peer(file *ir.File) *Program {
	c := p.closure
	if c.peers[file] == nil {
		c.peers[file] = p.linked.Program(file, p.assumeAliasing)
		c.peers[file].closure, c.peers[file].relied = c, p.relied
	}
	return c.peers[file]
}

func (c *closure) scopeOf(r *ir.Routine) *Scope { return c.root.Peer(c.root.FileOf(r)).Scope(r) }

func isMain(r *ir.Routine) bool { return r.Kind == ir.MainProgram || r.Symbol == "main" && !r.Private }

func (c *closure) isClosed() bool {
	if c.running != nil {
		return !c.running.open
	}
	p := c.root
	var mains []*ir.Routine
	for _, file := range p.linked.files {
		for _, r := range file.Routines {
			if isMain(r) {
				mains = append(mains, r)
			} else if r.Escapes {
				c.roots = append(c.roots, r)
			}
		}
	}
	if slices.ContainsFunc(mains, p.isOwn) {
		mains = slices.DeleteFunc(mains, func(r *ir.Routine) bool { return !p.isOwn(r) })
	}
	if c.running = (&reach{open: true}); len(mains) == 0 || p.linked.isLibrary {
		return false
	}
	unseen := false
	for _, name := range p.linked.passed {
		c.roots, unseen = append(c.roots, p.definitionsOf(name)...), unseen || len(p.definitionsOf(name)) == 0 && !p.isLibrary(name)
	}
	c.running, c.escaping = p.reachFrom(slices.Concat(mains, c.roots)...), p.reachFrom(c.roots...)
	c.running.open = c.running.open || unseen
	return !c.running.open
}

// relyOnAll notes that a fact holds only while the program has no other calls or statements.
func (c *closure) relyOnAll() { c.root.relyOn(c.running.routines...) }

// Call is a call, and the routine that makes it.
type Call struct {
	Caller *ir.Routine
	Expr   *ir.Call
}

// Callers returns all the calls of a routine, or nil if there may be others.
func (p *Program) Callers(r *ir.Routine) []Call {
	c, calls := p.closure, p.callSites().all[r]
	if c.isClosed() && !slices.Contains(c.roots, r) && !isMain(r) {
		return slices.DeleteFunc(slices.Clone(calls), func(call Call) bool { return !c.running.has[call.Caller] || !c.running.has[r] })
	}
	if r.Private && !r.Escapes && !p.callSites().miscalled[r] && !hasEntry(r) {
		return calls
	}
	return nil
}

func hasEntry(r *ir.Routine) bool {
	return slices.ContainsFunc(r.Body, func(s ir.Stmt) bool { _, ok := s.(*ir.Entry); return ok })
}

// relation says that, whenever a routine is called, the integer v equals base
// plus offset, or offset alone if base is nil.
type relation struct {
	v, base *ir.Var
	offset  int64
}

// Limits on the calls, and the integers, among which relations are sought.
const (
	maxCallers  = 50
	maxIntegers = 40
)

// relations returns what every call of a routine agrees on: constants (Callahan,
// Cooper, Kennedy and Torczon, "Interprocedural constant propagation", 1986), and
// constant differences.
func (c *closure) relations(r *ir.Routine) []relation {
	if known, asked := c.entries[r]; asked || !c.isClosed() {
		return known
	}
	c.entries[r] = nil // for a recursive call
	calls := c.root.Callers(r)
	integers := slices.DeleteFunc(slices.Concat(r.Params, c.root.linked.outlines[r].named), func(v *ir.Var) bool {
		return v == nil || v.Storage == nil || v.Type.Kind != ir.Integer || v.Type.Volatile || v.Optional || v.Storage.ThreadPrivate
	})
	integers = integers[:min(len(integers), maxIntegers)]
	if len(calls) == 0 || len(calls) > maxCallers || len(integers) == 0 {
		return nil
	}
	values := make([][]sym.Poly, len(calls))
	for i, call := range calls {
		values[i] = c.scopeOf(call.Caller).valuesAt(call.Expr, r, integers)
	}
	var found []relation
	for i, v := range integers {
		for j := -1; j < i; j++ {
			if offset, ok := commonOffset(values, i, j); ok {
				found = append(found, relation{v, append([]*ir.Var{nil}, integers...)[j+1], offset})
				break
			}
		}
	}
	c.entries[r] = found
	return found
}

// commonOffset returns the constant by which value i exceeds value j, or 0 if j is negative, in every row.
func commonOffset(rows [][]sym.Poly, i, j int) (offset int64, ok bool) {
	for n, row := range rows {
		difference := row[i]
		if j >= 0 {
			difference = difference.Sub(row[j])
		}
		if !difference.IsConst() || !isModest(difference.Const) || n > 0 && difference.Const != offset {
			return 0, false
		}
		offset = difference.Const
	}
	return offset, true
}

// callPoint is what the walk of a routine knows just before a call.
type callPoint struct {
	state state
	args  []sym.Poly
}

func (w *walker) noteCall(call *ir.Call) {
	if w.sites == nil || w.sites.calls == nil || w.unreachable || slices.ContainsFunc(call.Args, ir.HasEffects) {
		return
	}
	// The order in which the operands of an expression are evaluated is open.
	if statement, ok := w.stmt.(*ir.Eval); !ok || statement.X != ir.Expr(call) {
		if assignment, ok := w.stmt.(*ir.Assign); !ok || assignment.Compound || ir.HasEffects(assignment.Target) || unconverted(assignment.Value) != ir.Expr(call) {
			return
		}
	}
	point := &callPoint{w.assuming(sym.True), make([]sym.Poly, len(call.Args))}
	for i, arg := range call.Args {
		if arg.Type().Kind == ir.Integer {
			point.args[i] = w.peek(arg)
		}
	}
	w.sites.calls[call] = point
}

// valuesAt returns the values that a call gives to parameters and global variables of its callee.
func (s *Scope) valuesAt(call *ir.Call, callee *ir.Routine, integers []*ir.Var) []sym.Poly {
	r := s.r
	s.walk()
	values, point := make([]sym.Poly, len(integers)), s.calls[call]
	// What the caller's own callers agree on passes through it.
	caller := &prover{routine: r, site: &Site{scope: s, state: state{epoch: s.epoch}}, stance: trustingCallers}
	caller.agreed = caller.site.agreed()
	caller.constants = r.table.NewSubst(caller.constantValue)
	fixed := caller.constants
	for i, v := range integers {
		values[i] = r.fresh(v.Type)
		if point == nil {
			continue
		}
		attempt(func() {
			if at := slices.Index(callee.Params, v); at >= 0 && ir.SameScalar(v.Type, call.Args[at].Type()) && call.ByReference == isDummy(v) && call.ByValue == nil {
				values[i] = fixed.Poly(point.args[at])
			}
			for _, o := range r.exposed {
				if v.Storage.Class == ir.Global && r.linked.extentOfObject(o) == r.linked.extentOf(v) && ir.SameScalar(o.valueType(), v.Type) {
					values[i] = fixed.Poly(r.valueIn(&point.state, o))
				}
			}
		})
	}
	return values
}
