package c

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// declaration binds the names of a declaration, and returns what runs when it is reached.
func (l *lowerer) declaration(n *cc.Declaration) ir.Stmt {
	first := l.start(n)
	l.progress = first
	node := l.statementNode(extent{first, l.seek(first, ";")})
	declare := &ir.Declare{Node: node}
	outerSizes := l.sizes
	l.sizes = nil
	switch n.Case {
	case cc.DeclarationAuto:
		l.inferredVariable(declare, n)
	case cc.DeclarationDecl:
		l.initDeclarators(declare, n, first)
	}
	sizes := l.sizes
	l.sizes = outerSizes
	switch {
	case slices.ContainsFunc(sizes, hasEffects), len(sizes) > 0 && len(declare.Vars) == 0:
		inner := *declare
		inner.Node = implied(node)
		return &ir.Opaque{Node: node, What: "a variable-length type", Operands: sizes, Bodies: [][]ir.Stmt{{&inner}}, Transparent: true}
	case len(declare.Vars) == 0:
		return &ir.Declaration{Node: node}
	}
	return declare
}

func (l *lowerer) initDeclarators(declare *ir.Declare, n *cc.Declaration, first int) {
	if n.InitDeclaratorList == nil && l.word(first+2) == ";" && l.scope.tags[l.word(first+1)] == nil {
		// A bare "struct s;" hides the s of any outer scope.
		outer := l.scope.outer
		l.scope.outer = nil
		defer func() { l.scope.outer = outer }()
	}
	base := l.declarationSpecifiers(n.DeclarationSpecifiers)
	for list := n.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		item := list.InitDeclarator
		specifiers := extent{first, l.at(n.InitDeclaratorList) - 1}
		d, found := l.attributed(base.t, item.Declarator, specifiers)
		for _, reference := range []string{"alias", "weakref", "ifunc", "cleanup"} {
			if found.has(reference) {
				l.escaping[found[reference]] = true
			}
		}
		switch {
		case base.typedef:
			l.declareTypedef(d)
		case d.t.Kind == ir.Function:
			l.declareFunction(d, found, base.static)
			l.noteLinkage(d.name, base, found)
		default:
			v := l.declareVariable(d, base, found)
			l.placeVariable(v, item, base, found)
			l.initialize(declare, v, item.Initializer)
			if item.Initializer != nil && l.isSwitchable(extent{d.at, l.seek(d.at, ",;")}) {
				l.switchableValue(v)
			}
		}
		l.noteConfigurable(d, specifiers)
	}
}

func (l *lowerer) declareTypedef(d declared) {
	e := &entity{t: d.t, local: l.function != nil, namesStruct: isUnnamedStruct(d.t)}
	if e.namesStruct && l.plain(d.t) == d.t && d.t.Kind == ir.Struct {
		l.nameStruct(d.t, d.name)
	} else if e.namesStruct {
		l.nameStructs("(("+d.name+" *)0)[0]", d.t)
	}
	l.bind(d.name, e)
}

func (l *lowerer) declareFunction(d declared, found attributes, static bool) *entity {
	e := l.linked[d.name]
	switch {
	case e == nil:
		e = &entity{symbol: d.name, t: d.t}
		l.linked[d.name] = e
	case e.variable != nil:
		l.fail(d.at, "'%s' is already declared as a variable", d.name)
	case d.t.Params != nil || e.t.Params == nil:
		e.t = d.t
	}
	e.private = e.private || static
	e.isSystem = e.isSystem || l.tokens[d.at].Region.System
	if found.has("asm") {
		e.symbol = found["asm"]
	}
	l.weak[d.name] = l.weak[d.name] || found.has("weak")
	l.escaping[d.name] = l.escaping[d.name] || found.has("used", "constructor", "destructor")
	e.returnsTwice = e.returnsTwice || found.has("returns_twice")
	l.bind(d.name, e)
	return e
}

func (l *lowerer) declareVariable(d declared, base specifiers, found attributes) *ir.Var {
	class := ir.Automatic
	switch {
	case base.static:
		class = ir.Static
	case base.extern || l.function == nil:
		class = ir.Global
	}
	var v *ir.Var
	if base.extern || l.function == nil {
		v = l.linkedVariable(d, class)
	} else {
		v = l.localVariable(d, class)
	}
	if isUnnamedStruct(d.t) {
		l.scope.names[d.name].namesStruct = true
		l.nameStructs(d.name, d.t)
	}
	v.Storage.ThreadPrivate = v.Storage.ThreadPrivate || base.threadLocal
	if found.has("alias", "weakref", "asm") {
		v.Storage.Class, v.Reachable = ir.Indirect, true
		l.escaping[found["asm"]] = true
	}
	if found.has("cleanup") {
		v.Reachable = true
		l.leaveAlone("a cleanup attribute")
		if l.function != nil {
			l.hasCleanup = true
		}
	}
	l.use(v)
	return v
}

func (l *lowerer) newVariable(d declared, class ir.Class) *ir.Var {
	v := ir.NewVar(d.name, d.t, class)
	v.Decl = l.tokens[d.at].Span()
	return v
}

func (l *lowerer) localVariable(d declared, class ir.Class) *ir.Var {
	if l.scope.names[d.name] != nil {
		l.fail(d.at, "'%s' is already declared in this scope", d.name)
	}
	if r := l.records[l.plain(d.t)]; d.t.Kind == ir.Void || r != nil && !r.complete {
		l.fail(d.at, "the size of '%s' is not known", d.name)
	}
	v := l.newVariable(d, class)
	l.scope.locals = append(l.scope.locals, v)
	l.bind(d.name, &entity{variable: v})
	return v
}

// linkedVariable returns the one variable that all declarations of a name share.
func (l *lowerer) linkedVariable(d declared, class ir.Class) *ir.Var {
	e := l.linked[d.name]
	switch {
	case e == nil:
		e = &entity{variable: l.newVariable(d, class)}
		l.linked[d.name] = e
		l.file.Globals = append(l.file.Globals, e.variable)
	case e.variable == nil:
		l.fail(d.at, "'%s' is already declared as a function", d.name)
	case e.variable.Type.Kind == ir.Array && e.variable.Type.Size == 0:
		e.variable.Type = d.t
	}
	l.bind(d.name, e)
	return e.variable
}

func (l *lowerer) inferredVariable(declare *ir.Declare, n *cc.Declaration) {
	value := l.value(n.Initializer.AssignmentExpression)
	v := l.declareVariable(l.declarator(l.unqualified(value.Type()), n.Declarator), specifiers{}, nil)
	l.giveValue(declare, v, []ir.Initializer{{Count: 1, Value: value}}, nil)
}

func (l *lowerer) initialize(declare *ir.Declare, v *ir.Var, n *cc.Initializer) {
	var values []ir.Initializer
	var braces *ir.Node
	if n != nil {
		values, v.Type = l.initializer(v.Type, n)
		if first := l.at(n); n.Case == cc.InitializerInitList && !(v.Type.IsScalar() && len(values) == 1) {
			braces = new(l.node(extent{first, l.partner(first)}))
		}
	}
	l.giveValue(declare, v, values, braces)
}

func (l *lowerer) giveValue(declare *ir.Declare, v *ir.Var, values []ir.Initializer, braces *ir.Node) {
	var value ir.Expr
	switch {
	case v.Storage.Class != ir.Automatic && !(v.Storage.Class == ir.Indirect && slices.Contains(l.scope.locals, v)):
		v.Init = append(v.Init, values...)
		return
	case braces != nil:
		value = aggregate(*braces, v.Type, values)
	case len(values) > 0:
		value = values[0].Value
	}
	declare.Vars, declare.Inits = append(declare.Vars, v), append(declare.Inits, value)
}
