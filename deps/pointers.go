package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// root is what a pointer is derived from. The zero root is memory: a pointer
// that was loaded, returned by a call or made from an integer.
type root struct {
	// object is set for the address of a variable.
	object *object
	// pointer is set for the value of a parameter or a restrict pointer.
	pointer *ir.Var
	// allocation is the call that returned fresh memory.
	allocation *ir.Call
	// anything is set where even the routine's own pointers may be the source.
	anything bool
}

// pointerRoots says what each pointer variable of a routine may be derived from,
// without regard to the order of statements (after Andersen, "Program analysis
// and specialization for the C programming language", 1994).
type pointerRoots struct {
	*routine
	of map[*ir.Var][]root
	// escaped roots may have been stored in memory or handed to another routine.
	escaped map[root]bool
	changed bool
	// apart remembers which parameters every caller keeps apart.
	apart map[[2]root]bool
}

func (r *routine) pointerRoots() *pointerRoots {
	if r.pointers == nil {
		p := &pointerRoots{routine: r, of: map[*ir.Var][]root{}, escaped: map[root]bool{}, apart: map[[2]root]bool{}}
		r.pointers = p
		for _, param := range r.code.Params {
			if param != nil && param.Type.Kind == ir.Pointer {
				p.of[param] = []root{{pointer: param}}
			}
		}
		for p.changed = true; p.changed; {
			p.changed = false
			p.scan(r.code.Body)
		}
	}
	return r.pointers
}

func (p *pointerRoots) scan(list []ir.Stmt) {
	ir.Walk(list, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			p.flow(s.Target, s.Value)
		case *ir.Declare:
			for i, init := range s.Inits {
				if init != nil {
					p.flow(ir.NewRef(s.Vars[i]), init)
				}
			}
		case *ir.Opaque:
			p.scramble(s.Operands)
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, p.scanExpr) })
		return true
	})
}

func (p *pointerRoots) scanExpr(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Update:
		p.flow(e.Target, e.Value)
	case *ir.BlockExpr:
		p.scan(e.Body)
	case *ir.OpaqueExpr:
		p.scramble(e.Operands)
	case *ir.Aggregate:
		p.escape(e.Items...)
	case *ir.Convert:
		if e.T.Kind == ir.Integer {
			p.escape(e.X)
		}
	case *ir.Call:
		if name := calleeName(e); name == nil || name.Symbol != "free" && !isOutputCall(e) {
			p.escape(e.Args...)
		}
	}
	return true
}

func (p *pointerRoots) scramble(operands []ir.Expr) {
	p.escape(operands...)
	for _, operand := range operands {
		if v := ir.VarOf(ir.Bare(operand)); v != nil {
			p.add(v, root{anything: true})
		}
	}
}

func (p *pointerRoots) isLocal(v *ir.Var) bool {
	return v != nil && v.Storage != nil && v.Storage.Class == ir.Automatic && !v.Reachable
}

func (p *pointerRoots) flow(target, value ir.Expr) {
	v := ir.VarOf(ir.Bare(target))
	if target.Type().Kind != ir.Pointer {
		return
	}
	if !p.isLocal(v) {
		p.escape(value)
		return
	}
	for _, source := range p.ofExpr(value) {
		p.add(v, source)
	}
}

func (p *pointerRoots) add(v *ir.Var, source root) {
	if !slices.Contains(p.of[v], source) {
		p.of[v], p.changed = append(p.of[v], source), true
	}
}

func (p *pointerRoots) escape(values ...ir.Expr) {
	for _, value := range values {
		if value.Type().Kind == ir.Pointer {
			for _, source := range p.ofExpr(value) {
				p.escaped[source] = true
			}
		}
	}
}

func (p *pointerRoots) ofVar(v *ir.Var) []root {
	switch {
	case v.Temporary || v.Storage == nil:
		return []root{{anything: true}}
	case p.isLocal(v):
		return p.of[v]
	case v.Type.Restrict && !v.Reachable && !p.assigned[p.objectOf(v)]:
		return []root{{pointer: p.objectOf(v).vars[0]}}
	}
	return append([]root{{}}, p.of[v]...)
}

func (p *pointerRoots) ofExpr(e ir.Expr) []root {
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		return p.ofVar(e.Var)
	case *ir.AddressOf:
		return p.ofAddress(e.X)
	case *ir.Convert:
		if _, null := ir.Literal(e.X); null {
			return nil
		}
		if e.X.Type().Kind == ir.Array {
			return p.ofAddress(e.X)
		}
		if e.X.Type().Kind == ir.Pointer {
			return p.ofExpr(e.X)
		}
	case *ir.Binary:
		if e.Y.Type().Kind == ir.Pointer {
			return p.ofExpr(e.Y)
		}
		return p.ofExpr(e.X)
	case *ir.Choice:
		return slices.Concat(p.ofExpr(e.Then), p.ofExpr(e.Else))
	case *ir.Update:
		return slices.Concat(p.ofExpr(e.Target), p.ofExpr(e.Value))
	case *ir.Call:
		if name := calleeName(e); name != nil && p.Callee(e) == nil && slices.Contains(allocators, name.Symbol) {
			return []root{{allocation: e}}
		}
	case *ir.BlockExpr, *ir.OpaqueExpr:
		return []root{{anything: true}}
	}
	return []root{{}}
}

var allocators = []string{"malloc", "calloc", "aligned_alloc", "memalign", "alloca", "__builtin_alloca", "__builtin_malloc"}

func (p *pointerRoots) ofAddress(e ir.Expr) []root {
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		if e.Var.Storage != nil {
			return []root{{object: p.objectOf(e.Var)}}
		}
	case *ir.Member:
		return p.ofAddress(e.Base)
	case *ir.Deref:
		return p.ofExpr(e.X)
	case *ir.Index:
		if e.Base.Type().Kind == ir.Pointer {
			return p.ofExpr(e.Base)
		}
		return p.ofAddress(e.Base)
	}
	return []root{{}}
}

func (p *pointerRoots) ofBase(base *sym.Atom) []root {
	var roots []root
	switch tag := base.Tag.(type) {
	case addressOf:
		roots = []root{{object: tag.object}}
	case entry:
		roots = p.ofVar(tag.vars[0])
	case loaded, rowsOf:
		roots = []root{{}}
	}
	if len(roots) == 0 {
		return []root{{anything: true}}
	}
	return roots
}

// isExclusive reports whether only pointers derived from r reach its memory.
func (r root) isExclusive() bool {
	return r.allocation != nil || r.pointer != nil && r.pointer.Type.Restrict || r.object != nil && r.object.class() == ir.Automatic
}

// mayBeCopiedTo reports whether r is a lasting pointer from which another routine
// may have derived other, as restrict allows.
func (r root) mayBeCopiedTo(other root) bool {
	isLasting := func(r root) bool { return r.pointer != nil && r.pointer.Storage.Class != ir.Automatic }
	return isLasting(r) && other.object == nil && !isLasting(other)
}

func (p *pointerRoots) mayMeet(a, b root) bool {
	if meet, decided := p.decideHere(a, b); decided {
		return meet
	}
	return !p.callersKeepApart(a, b)
}

// decideHere is mayMeet, as far as it can be told without the routine's callers.
func (p *pointerRoots) decideHere(a, b root) (meet, decided bool) {
	if a == b || a.anything || b.anything {
		return true, true
	}
	for _, pair := range [][2]root{{a, b}, {b, a}} {
		if own, other := pair[0], pair[1]; own.isExclusive() && (other != root{} || !p.escaped[own]) && !own.mayBeCopiedTo(other) {
			return false, true
		}
	}
	if a.object != nil && b.object != nil {
		return p.objectsMayAlias(a.object, b.object), true
	}
	return true, false
}

// callersKeepApart reports whether two parameters, or a parameter and a variable,
// are different objects at every call of a routine that only this file calls.
func (p *pointerRoots) callersKeepApart(a, b root) bool {
	key := [2]root{a, b}
	if apart, known := p.apart[key]; known {
		return apart
	}
	p.apart[key] = false
	sites := p.Callers(p.code)
	if len(sites) == 0 || p.callDepth >= maxCallDepth || slices.ContainsFunc(sites, func(site Call) bool { return p.FileOf(site.Caller) != p.FileOf(p.code) }) {
		return false
	}
	p.callDepth++
	defer func() { p.callDepth-- }()
	for _, site := range sites {
		caller := p.routine.routine(site.Caller).pointerRoots()
		for _, x := range p.atCall(a, caller, site.Expr) {
			for _, y := range p.atCall(b, caller, site.Expr) {
				// The caller's restrict says nothing of objects that nobody writes, but those cannot conflict.
				if caller.mayMeet(x, y) {
					return false
				}
			}
		}
	}
	if p.apart[key] = true; !p.code.Private {
		p.closure.relyOnAll()
	}
	return true
}

func (p *pointerRoots) atCall(r root, caller *pointerRoots, call *ir.Call) []root {
	if i := slices.Index(p.code.Params, r.pointer); r.pointer != nil && i >= 0 {
		return caller.ofExpr(call.Args[i])
	}
	if r.object != nil {
		return []root{r}
	}
	return []root{{anything: true}}
}
