package alias

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// root is what a pointer is derived from. The zero root is memory: a pointer
// that was loaded, returned by a call or made from an integer.
type root struct {
	// object is set for the address of a variable.
	object *Object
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
//
//	p = a + 1;                   p: {a, the allocation}
//	if (c) p = malloc(n);        q: {memory}
//	q = *table;
type pointerRoots struct {
	*Routine
	of map[*ir.Var][]root
	// escaped roots may have been stored in memory or handed to another routine.
	escaped map[root]bool
	changed bool
	// apart remembers which parameters every caller keeps apart.
	apart map[[2]root]bool
}

func (r *Routine) pointerRoots() *pointerRoots {
	if r.roots != nil {
		return r.roots
	}
	p := &pointerRoots{Routine: r, of: map[*ir.Var][]root{}, escaped: map[root]bool{}, apart: map[[2]root]bool{}}
	r.roots = p
	for _, param := range r.code.Params {
		if param != nil && param.Type.Kind == ir.Pointer {
			p.of[param] = []root{{pointer: param}}
		}
	}
	for p.changed = true; p.changed; {
		p.changed = false
		p.scan(r.code.Body)
	}
	return p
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
		if name := syntax.CalleeName(e); name == nil || name.Symbol != "free" && !calls.IsOutput(e) {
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

func isLocal(v *ir.Var) bool {
	return syntax.HasStorage(v) && v.Storage.Class == ir.Automatic && !v.Reachable
}

func (p *pointerRoots) flow(target, value ir.Expr) {
	v := ir.VarOf(ir.Bare(target))
	if target.Type().Kind != ir.Pointer {
		return
	}
	if !isLocal(v) {
		p.escape(value)
		return
	}
	for _, source := range p.ofExpr(value) {
		p.add(v, source)
	}
}

func (p *pointerRoots) add(v *ir.Var, source root) {
	if !slices.Contains(p.of[v], source) {
		p.of[v] = append(p.of[v], source)
		p.changed = true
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
	case isLocal(v):
		return p.of[v]
	case v.Type.Restrict && !v.Reachable && !p.Assigned[p.ObjectOf(v)]:
		return []root{{pointer: p.ObjectOf(v).Vars[0]}}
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
		if p.calls.Allocates(e) {
			return []root{{allocation: e}}
		}
	case *ir.BlockExpr, *ir.OpaqueExpr:
		return []root{{anything: true}}
	}
	return []root{{}}
}

func (p *pointerRoots) ofAddress(e ir.Expr) []root {
	switch e := ir.Bare(e).(type) {
	case *ir.Ref:
		if e.Var.Storage != nil {
			return []root{{object: p.ObjectOf(e.Var)}}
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

// Stored is the tag of a symbol whose value was found in storage.
type Stored interface {
	// Holder returns the scalar that held the value, or nil for other memory.
	Holder() *Object
}

func (p *pointerRoots) ofBase(base *sym.Atom) []root {
	switch tag := base.Tag.(type) {
	case AddressOf:
		return []root{{object: tag.Object}}
	case Stored:
		if tag.Holder() == nil {
			return []root{{}}
		}
		if roots := p.ofVar(tag.Holder().Vars[0]); len(roots) > 0 {
			return roots
		}
	}
	return []root{{anything: true}}
}
