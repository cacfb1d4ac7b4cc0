package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// maxExpansion limits the nodes of an expanded statement function. Functions
// that use each other twice over grow exponentially; such a use is opaque.
const maxExpansion = 2000

type statementFunction struct {
	stmt   *syntax.Statement
	params []*syntax.Name
	body   syntax.Expr
	// free lists the variables that the body uses, also through other functions.
	free []*symbol
	// cost bounds the work of one expansion, with those of the functions it uses.
	cost              int
	checking, checked bool
}

// declareStatementFunction reports whether stmt defines a function rather than
// assigns to an element.
func (s *scope) declareStatementFunction(stmt *syntax.Statement) bool {
	assignment, ok := stmt.Shape.(*syntax.Assignment)
	if !ok || assignment.Pointer || s != s.owner {
		return false
	}
	head, ok := assignment.Target.(*syntax.Apply)
	if !ok || syntax.Key(head.Base) == "" || slices.ContainsFunc(head.Args, func(e syntax.Expr) bool { return syntax.Key(e) == "" }) {
		return false
	}
	name := head.Base.(*syntax.Name)
	if sym, doubtful := s.find(name.Key); doubtful || sym != nil && (sym.dims != nil || sym.is(foreign|dummy|result|inCommon|constant|procedure)) {
		return false
	}
	f := &statementFunction{stmt: stmt, body: assignment.Value}
	for _, arg := range head.Args {
		f.params = append(f.params, arg.(*syntax.Name))
		s.names[syntax.Key(arg)] = true
	}
	sym := s.local(name)
	if sym.function != nil {
		s.fail(name, "%s is not an array, and is already a statement function", sym.name)
	}
	sym.function = f
	s.postpone(func() { s.checkStatementFunction(f) })
	return true
}

// checkStatementFunction lowers the body once, to find its faults and its free variables.
func (s *scope) checkStatementFunction(f *statementFunction) {
	args := make([]ir.Expr, len(f.params))
	for i, param := range f.params {
		args[i] = &ir.OpaqueExpr{Typed: s.typed(param, s.dummyType(param))}
	}
	s.defining, f.checking, f.cost = f, true, f.stmt.To
	s.bind(f, args).expr(f.body)
	s.defining, f.checked = nil, true
	seen := map[*symbol]bool{}
	f.free = slices.DeleteFunc(f.free, func(sym *symbol) bool {
		repeated := seen[sym]
		seen[sym] = true
		return repeated
	})
	for _, sym := range f.free {
		sym.v.Unlistable = sym.v.Storage != nil
	}
}

// dummyType is the type that a variable of the same name has, or would have.
func (s *scope) dummyType(param *syntax.Name) *ir.Type {
	sym, _ := s.find(param.Key)
	if sym == nil {
		sym = &symbol{key: param.Key, home: s}
	}
	return sym.elementType()
}

func (s *scope) bind(f *statementFunction, args []ir.Expr) *scope {
	inner := s.nested()
	for i, param := range f.params {
		inner.symbols[param.Key] = &symbol{key: param.Key, home: inner, bound: args[i], declared: &declaredType{base: args[i].Type()}}
	}
	return inner
}

func (s *scope) inline(e *syntax.Apply, sym *symbol) ir.Expr {
	f, t := sym.function, sym.elementType()
	if len(e.Args) != len(f.params) {
		s.fail(e, "statement function %s takes %d arguments, not %d", sym.name, len(f.params), len(e.Args))
	}
	args := make([]ir.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = s.expr(arg)
	}
	if !f.checked {
		s.checkEarly(sym, e)
	}
	operands := slices.Clone(args)
	for _, free := range f.free {
		v := s.use(free)
		operands = append(operands, &ir.Ref{Typed: ir.Typed{Node: implied(s.node(e).Span), T: v.Type}, Var: v})
	}
	if s.defining != nil {
		s.defining.cost = min(s.defining.cost+f.cost, maxExpansion+1)
	} else if f.cost <= maxExpansion {
		if expansion := s.expand(e, sym, args); isExpandable(expansion, args) {
			return &ir.Inline{Typed: s.typed(e, t), Name: s.text(e.Base), Args: args, Expansion: expansion}
		}
	}
	return s.opaque(e, t, "statement function "+sym.name, operands...)
}

// checkEarly checks a function that is used above its definition.
func (s *scope) checkEarly(sym *symbol, use syntax.Expr) {
	f := sym.function
	if f.checking {
		s.fail(use, "statement function %s uses itself", sym.name)
	}
	s.within(f.stmt, func() { sym.home.checkStatementFunction(f) })
}

func (s *scope) expand(e *syntax.Apply, sym *symbol, args []ir.Expr) (expansion ir.Expr) {
	f, home, site := sym.function, sym.home, s.node(e).Span
	bound := make([]ir.Expr, len(args))
	for i, arg := range args {
		bound[i] = assignable(arg, home.dummyType(f.params[i]))
	}
	s.within(f.stmt, func() {
		s.site = &site
		expansion = assignable(home.bind(f, bound).expr(f.body), sym.elementType())
	})
	return expansion
}

// assignable converts e as assignment to a t would, a string's length included.
func assignable(e ir.Expr, t *ir.Type) ir.Expr {
	if t.Kind == ir.Character && t.Size != e.Type().Size {
		return &ir.Convert{Typed: ir.Typed{Node: implied(e.At().Span), T: t}, X: e, Implicit: true}
	}
	return convert(e, t)
}

// isExpandable reports whether an expansion is small, and evaluates each
// argument that may have an effect exactly once.
func isExpandable(expansion ir.Expr, args []ir.Expr) bool {
	size, uses := 0, map[ir.Expr]int{}
	ir.Inspect(expansion, func(e ir.Expr) bool {
		if size++; hasEffect(e) {
			uses[e]++
		}
		return size <= maxExpansion
	})
	ok := size <= maxExpansion
	for _, arg := range args {
		ir.Inspect(arg, func(e ir.Expr) bool {
			ok = ok && (!hasEffect(e) || uses[e] == 1)
			return ok
		})
	}
	return ok
}

func hasEffect(e ir.Expr) bool {
	switch e.(type) {
	case *ir.Call, *ir.OpaqueExpr:
		return true
	}
	return false
}
