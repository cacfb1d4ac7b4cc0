package c

import (
	"bytes"
	"slices"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// function is the state of the routine being lowered.
type function struct {
	routine *ir.Routine
	result  *ir.Type
	listed  map[*ir.Var]bool
	written map[*ir.Var]bool
	labels  map[string]*ir.Label
	jumps   jumpTargets
	// addressed lists the labels used as values, which computedGotos may reach.
	addressed     []*ir.Label
	computedGotos []*ir.Branch
	// runTimeSizes lists each sizeof of a variable-length array.
	runTimeSizes []runTimeSize
	loops        []loopStart
	// hazard names what makes the control flow of the routine unknown, if anything.
	hazard     string
	hasCleanup bool
}

type runTimeSize struct {
	*ir.Convert
	measure ir.Expr
}

type loopStart struct {
	loop  *ir.While
	first int
}

// use lists v among the variables of the routine.
func (l *lowerer) use(v *ir.Var) {
	if l.function != nil && !l.listed[v] {
		l.listed[v] = true
		l.routine.Vars = append(l.routine.Vars, v)
	}
}

func (l *lowerer) leaveAlone(hazard string) {
	if l.function != nil {
		l.hazard = hazard
	}
}

func (l *lowerer) functionDefinition(n *cc.FunctionDefinition) {
	whole := extent{l.start(n), l.at(n.CompoundStatement.Token2)}
	l.progress = whole.first
	base := l.declarationSpecifiers(n.DeclarationSpecifiers)
	d := l.declarator(base.t, n.Declarator)
	if d.t.Kind != ir.Function || d.params == nil {
		l.fail(d.at, "'%s' has a body, but is not declared as a function", d.name)
	}
	found := l.attributesIn(extent{whole.first, l.at(n.CompoundStatement) - 1})
	e := l.declareFunction(d, found, base.static)
	if l.noteLinkage(d.name, base, found); l.tokens[whole.first].Region.System && !(l.readsHeaders && base.static) {
		return
	}
	r := &ir.Routine{
		Name: d.name, Symbol: e.symbol, Private: e.private, Recursive: true, Type: d.t,
		Span: l.node(whole).Span, NameSpan: l.tokens[d.at].Span(), ParamsSpan: l.node(d.params.extent).Span,
		DeclarationsEnd: l.lineAfter(l.at(n.CompoundStatement)), Names: l.namesIn(whole),
	}
	r.CanDeclare, r.Hints, l.lastFunctionEnd = r.DeclarationsEnd > 0, l.fileHints(whole.first), whole.last
	if d.t.Elem.Kind != ir.Void {
		r.Result = ir.NewVar(d.name, d.t.Elem, ir.Automatic)
	}
	l.function = &function{routine: r, result: d.t.Elem, listed: map[*ir.Var]bool{}, written: map[*ir.Var]bool{}}
	r.Params, r.Body = l.functionBody(d.params, n.DeclarationList, n.CompoundStatement)
	l.finishFunction()
	l.function = nil
	l.addRoutine(r, e, base.inline, d.at)
}

// addRoutine lets a definition replace an inline one, as GNU C does.
func (l *lowerer) addRoutine(r *ir.Routine, e *entity, inline bool, name int) {
	switch {
	case e.replaceable != nil:
		e.replaceable.Symbol += ".inline"
	case e.hasBody:
		l.fail(name, "'%s' is defined twice", r.Name)
	}
	if e.hasBody, e.replaceable = true, nil; inline {
		e.replaceable = r
	}
	l.file.Routines = append(l.file.Routines, r)
}

func (l *lowerer) functionBody(params *parameters, oldStyle *cc.DeclarationList, body *cc.CompoundStatement) ([]*ir.Var, []ir.Stmt) {
	params.scope.outer, l.scope = l.scope, params.scope
	defer l.closeScope()
	for ; oldStyle != nil; oldStyle = oldStyle.DeclarationList {
		l.oldStyleParameters(oldStyle.Declaration)
	}
	for _, v := range params.vars {
		l.use(v)
	}
	var list []ir.Stmt
	if slices.ContainsFunc(params.sizes, hasEffects) {
		list = append(list, &ir.Opaque{Node: implied(l.node(params.extent)), What: "an array length with side effects", Operands: params.sizes, Transparent: true})
	}
	// The first item is cc's own declaration of __func__.
	return params.vars, l.items(list, body.BlockItemList.BlockItemList)
}

func (l *lowerer) oldStyleParameters(n *cc.Declaration) {
	base := l.declarationSpecifiers(n.DeclarationSpecifiers)
	for list := n.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		d := l.declarator(base.t, list.InitDeclarator.Declarator)
		e := l.scope.names[d.name]
		if e == nil || e.variable == nil {
			l.fail(d.at, "'%s' is not a parameter", d.name)
		}
		e.variable.Type = l.parameterType(d)
		l.noteConfigurable(d, extent{l.start(n), l.at(n.InitDeclaratorList) - 1})
	}
}

// nestedFunction keeps the body of a GNU nested function for what it touches.
func (l *lowerer) nestedFunction(n *cc.BlockItem) ir.Stmt {
	d := l.declarator(l.declarationSpecifiers(n.DeclarationSpecifiers).t, n.Declarator)
	l.bind(d.name, &entity{symbol: l.routine.Symbol + "." + d.name, t: d.t})
	result, jumps := l.result, l.jumps
	l.result, l.jumps = d.t.Elem, jumpTargets{}
	_, body := l.functionBody(d.params, nil, n.CompoundStatement)
	l.result, l.jumps = result, jumps
	l.leaveAlone("a nested function")
	node := l.statementNode(extent{l.start(n), l.at(n.CompoundStatement.Token2)})
	return &ir.Opaque{Node: node, What: "a nested function", Bodies: [][]ir.Stmt{body}}
}

func (l *lowerer) finishFunction() {
	r := l.routine
	for _, jump := range l.computedGotos {
		jump.Targets = l.addressed
	}
	for _, size := range l.runTimeSizes {
		if !l.isSteady(size.X) {
			size.X = meaning(opaque(*size.X.At(), size.X.Type(), "the size of a variable-length array"), size.measure)
		}
	}
	l.pinPastRetiredMacros()
	sortHints(r.Hints)
	if l.hazard != "" {
		ir.Walk(r.Body, func(s ir.Stmt) bool {
			s.At().Pinned = true
			return true
		})
		node := ir.Node{Span: r.Span, Origin: ir.Expanded, Pinned: true}
		r.Body = []ir.Stmt{&ir.Opaque{Node: node, What: l.hazard, Bodies: [][]ir.Stmt{r.Body},
			Transparent: !l.hasCleanup, ReturnsTwice: true}}
	}
	ir.GroupCycles(r)
}

// isSteady reports whether e has one value for as long as its variables live.
func (l *lowerer) isSteady(e ir.Expr) bool {
	return !contains(e, func(x ir.Expr) bool {
		switch x := x.(type) {
		case *ir.Ref:
			v := x.Var
			return v.Storage != nil && (v.Storage.Class != ir.Automatic || v.Reachable || l.written[v])
		case *ir.IntConst, *ir.Paren, *ir.Unary, *ir.Binary, *ir.Choice, *ir.Convert:
			return false
		}
		return true
	})
}

// lineAfter returns the start of the line below a token that ends its own, or 0.
func (l *lowerer) lineAfter(i int) int {
	n := l.statementNode(extent{i, i})
	if n.Pinned {
		return 0
	}
	rest, _, _ := bytes.Cut(l.source.Text[n.Span.End:], []byte("\n"))
	if len(bytes.TrimSpace(rest)) > 0 {
		return 0
	}
	return n.Span.End + len(rest) + 1
}

func (l *lowerer) namesIn(e extent) map[string]bool {
	names := map[string]bool{}
	for _, t := range l.tokens[e.first : e.last+1] {
		if t.Kind == cpp.Identifier {
			names[t.Text] = true
		}
	}
	return names
}
