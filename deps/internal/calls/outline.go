package calls

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Outline is what one pass over a routine tells, without regard to its order.
type Outline struct {
	// Size counts the statements.
	Size  int
	Calls []*ir.Call
	// Globals lists the global variables that the routine uses.
	Globals []*ir.Var
	// LastingVars lists those that it uses of any storage which may outlive a call.
	LastingVars []*ir.Var

	file *ir.File
	// passed lists the routines that are used as values.
	passed []*ir.RoutineRef
	// isOpaque is set if the routine may reach global storage without naming it or calling anything.
	isOpaque bool
	// transfers is set if it has an input or output statement.
	transfers bool
	// hasLastingScalar is set if it uses a scalar that outlives its calls.
	hasLastingScalar bool
}

// OutlineOf returns the outline of a routine in one of the files.
func (g *Graph) OutlineOf(r *ir.Routine) *Outline { return g.outlines[r] }

func (g *Graph) outline(file *ir.File, r *ir.Routine) *Outline {
	o := &Outline{file: file, isOpaque: r.Unreadable || hasCallInBounds(r)}
	o.isOpaque = o.isOpaque || slices.ContainsFunc(r.Vars, syntax.IsFinalized)
	g.outlineVars(o, r)
	g.outlineStatements(o, r)
	g.outlineCalls(o, r)
	for name := range r.Names {
		// Fortran's routines for the floating-point environment come from a module, so their calls are opaque.
		if strings.HasPrefix(name, "IEEE_") {
			g.named[strings.ToLower(name)] = true
		}
	}
	return o
}

// hasCallInBounds reports whether a call is made on entry, where no statement shows it.
func hasCallInBounds(r *ir.Routine) bool {
	hasEffects := func(d ir.Dim) bool { return ir.HasEffects(d.Lower) || ir.HasEffects(d.Upper) }
	return slices.ContainsFunc(r.Vars, func(v *ir.Var) bool { return slices.ContainsFunc(v.Type.Dims, hasEffects) })
}

func (g *Graph) outlineVars(o *Outline, r *ir.Routine) {
	for _, v := range r.Vars {
		g.declare(o.file, v)
	}
	seen := map[*ir.Var]bool{}
	use := func(v *ir.Var) {
		if v.Storage != nil && !seen[v] {
			seen[v] = true
			g.share(o.file, v)
			o.use(v)
		}
	}
	ir.Vars(r.Body, use)
	for _, v := range r.Vars {
		syntax.VisitBounds(v.Type, use)
	}
}

func (o *Outline) use(v *ir.Var) {
	class := v.Storage.Class
	if v.Pointer {
		class = v.PointerClass // its targets are lent, and so never taken to be unread
	} else if class == ir.Indirect && v.Selector == nil {
		o.isOpaque = true
	}
	if class == ir.Global {
		o.Globals = append(o.Globals, v)
	}
	if class != ir.Automatic || syntax.IsBig(v) {
		o.LastingVars = append(o.LastingVars, v)
	}
	isShared := v.Reachable || class != ir.Automatic && class != ir.Reference
	if isShared && (v.Type.IsScalar() || v.Allocatable || v.Pointer) {
		o.hasLastingScalar = true
	}
}

func (g *Graph) outlineStatements(o *Outline, r *ir.Routine) {
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		o.Size++
		switch s := s.(type) {
		case *ir.Entry:
			g.entries[s.Symbol] = append(g.entries[s.Symbol], entryPoint{r, s.Params, s})
		case *ir.Opaque:
			o.isOpaque = o.isOpaque || !syntax.IsModelled(s)
		case *ir.IO:
			o.transfers = true
		}
		return true
	})
}

func (g *Graph) outlineCalls(o *Outline, r *ir.Routine) {
	called := map[*ir.RoutineRef]bool{}
	ir.WalkExprs(r.Body, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Call:
			o.Calls = append(o.Calls, e)
			called[syntax.CalleeName(e)] = true
		case *ir.RoutineRef:
			g.usedIn[e] = o.file
			g.named[e.Symbol] = true
			if !called[e] {
				o.passed = append(o.passed, e)
				g.passed = append(g.passed, e)
			}
		case *ir.OpaqueExpr:
			o.isOpaque = true
		case *ir.BlockExpr:
			o.isOpaque = o.isOpaque || !syntax.OnlyTestsAndCalls(e)
		}
		return true
	})
}

// declare notes a variable's storage, and the routines among its initial values.
func (g *Graph) declare(file *ir.File, v *ir.Var) {
	g.share(file, v)
	for _, init := range v.Init {
		ir.Contains(init.Value, func(e ir.Expr) bool {
			if name, ok := e.(*ir.RoutineRef); ok {
				g.usedIn[name] = file
				g.passed = append(g.passed, name)
			}
			return false
		})
	}
}
