package c

import (
	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// declared is what a declarator says. C builds the type from the outside in, so
// the last array or function suffix applied is the one that touches the name.
type declared struct {
	name string
	// at is the name's token.
	at int
	t  *ir.Type
	// inBrackets holds the qualifiers of a[restrict n].
	inBrackets qualifiers
	params     *parameters
}

// parameters is a parameter list, with its parentheses.
type parameters struct {
	extent
	scope *scope
	vars  []*ir.Var
	sizes []ir.Expr
}

func (l *lowerer) declarator(base *ir.Type, n *cc.Declarator) declared {
	d := declared{t: base}
	for n != nil {
		d.t = l.pointerChain(d.t, n.Pointer)
		direct := n.DirectDeclarator
		for ; direct.DirectDeclarator != nil; direct = direct.DirectDeclarator {
			switch direct.Case {
			case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
				l.functionSuffix(&d, direct.Token, direct.ParameterTypeList, direct.IdentifierList)
			default:
				l.arraySuffix(&d, direct.AssignmentExpression, direct.TypeQualifiers)
			}
		}
		if n = direct.Declarator; n == nil {
			d.at = l.at(direct.Token)
			d.name = l.word(d.at)
		}
	}
	return d
}

// attributed is like declarator, and applies the attributes there and among the specifiers.
func (l *lowerer) attributed(base *ir.Type, n *cc.Declarator, specifiers extent) (declared, attributes) {
	first := l.start(n)
	found := l.attributesIn(specifiers, extent{first, l.seek(first, ",;=)}")})
	return l.declarator(retyped(base, found, n.Type()), n), found
}

func (l *lowerer) abstractDeclarator(base *ir.Type, n *cc.AbstractDeclarator) declared {
	d := declared{t: base}
	for n != nil {
		d.t = l.pointerChain(d.t, n.Pointer)
		direct := n.DirectAbstractDeclarator
		for n = nil; direct != nil; direct = direct.DirectAbstractDeclarator {
			switch direct.Case {
			case cc.DirectAbstractDeclaratorDecl:
				n = direct.AbstractDeclarator
			case cc.DirectAbstractDeclaratorFunc:
				l.functionSuffix(&d, direct.Token, direct.ParameterTypeList, nil)
			default:
				l.arraySuffix(&d, direct.AssignmentExpression, direct.TypeQualifiers)
			}
		}
	}
	return d
}

func (l *lowerer) typeName(n *cc.TypeName) *ir.Type {
	base := l.specifierQualifiers(n.SpecifierQualifierList)
	first := l.start(n)
	found := l.attributesIn(extent{first, l.seek(first, "):")})
	return l.abstractDeclarator(retyped(base, found, n.Type()), n.AbstractDeclarator).t
}

func (l *lowerer) pointerChain(t *ir.Type, n *cc.Pointer) *ir.Type {
	for ; n != nil; n = n.Pointer {
		t = l.qualified(l.pointerTo(t), qualifierList(n.TypeQualifiers))
	}
	return t
}

func (l *lowerer) arraySuffix(d *declared, size cc.ExpressionNode, q *cc.TypeQualifiers) {
	d.inBrackets = qualifierList(q)
	if size == nil {
		d.t = l.arrayOf(d.t, nil, -1)
		return
	}
	length := l.promote(l.value(size))
	if kind := length.Type().Kind; kind != ir.Integer && kind != ir.Unknown {
		l.fail(l.at(size), "the length of an array must be an integer")
	}
	count, constant := constantValue(size, length)
	if !constant {
		count = -1
		l.sizes = append(l.sizes, length)
		l.requires(1999, l.at(size))
	}
	d.t = l.arrayOf(d.t, length, count)
}

func (l *lowerer) functionSuffix(d *declared, open cc.Token, prototype *cc.ParameterTypeList, names *cc.IdentifierList) {
	l.descend(open)
	l.openScope()
	outerSizes := l.sizes
	l.sizes = nil
	first := l.at(open)
	d.params = &parameters{extent: extent{first, l.partner(first)}, scope: l.scope}
	d.t = &ir.Type{Kind: ir.Function, Elem: l.unqualified(d.t)}
	for ; names != nil; names = names.IdentifierList {
		at := l.at(names.Token2)
		l.addParameter(d.params, declared{name: l.word(at), at: at, t: l.intType})
	}
	if prototype != nil {
		d.t.Params, d.t.Variadic = []*ir.Type{}, prototype.Case == cc.ParameterTypeListVar
		for list := prototype.ParameterList; list != nil; list = list.ParameterList {
			if p := l.parameter(list.ParameterDeclaration); p.t.Kind != ir.Void {
				d.t.Params = append(d.t.Params, l.addParameter(d.params, p).Type)
				l.noteConfigurable(p, extent{l.start(list.ParameterDeclaration), p.at - 1})
			}
		}
	}
	d.params.sizes, l.sizes = l.sizes, outerSizes
	l.closeScope()
	l.depth--
}

func (l *lowerer) parameter(n *cc.ParameterDeclaration) declared {
	base := l.declarationSpecifiers(n.DeclarationSpecifiers).t
	if n.Declarator != nil {
		d, _ := l.attributed(base, n.Declarator, extent{l.start(n), l.at(n.Declarator) - 1})
		return d
	}
	d := l.abstractDeclarator(base, n.AbstractDeclarator)
	d.at = l.at(n)
	return d
}

func (l *lowerer) addParameter(params *parameters, d declared) *ir.Var {
	v := ir.NewVar(d.name, l.parameterType(d), ir.Automatic)
	v.Decl = l.tokens[d.at].Span()
	params.vars = append(params.vars, v)
	if d.name != "" {
		l.bind(d.name, &entity{variable: v})
	}
	return v
}

func (l *lowerer) parameterType(d declared) *ir.Type {
	switch d.t.Kind {
	case ir.Array:
		return l.qualified(l.pointerTo(d.t.Elem), d.inBrackets)
	case ir.Function:
		return l.pointerTo(d.t)
	}
	return d.t
}
