package polyhedral

import (
	"maps"
	"math/big"
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
)

// Parse reads a set or a relation in the notation of isl, without tuple names:
//
//	[n] -> { [i, j] : 0 <= i, j < n and (i + j) mod 2 = 0; [i, i] : i < 0 }
//	{ [i] -> [floor(i/4), 2i + 1] : not exists (k : i = 3k) }
//
// Formulas use and, or, not, exists, true, false and chains of < <= = != >= >.
// Expressions are affine, with floor, ceil and mod by positive constants.
// An error in the text starts with its line and column.
func Parse(text string, budget *Budget) (*Set, error) {
	syntax, err := parseSyntax(text)
	if err != nil {
		return nil, err
	}
	r := &reader{}
	set, err := r.space(syntax).build(budget, func(w workspace) (pieces []*system) {
		r.workspace = w
		for _, piece := range syntax.Pieces {
			pieces = append(pieces, r.piece(piece)...)
		}
		return pieces
	})
	if r.err != nil {
		return nil, r.err
	}
	return set, err
}

// reader turns syntax into pieces. After an error it carries on with harmless values.
type reader struct {
	workspace
	scope     map[string]int // the column of each name
	divisions []row          // defines the floor divisions of the expressions being read
	err       error
}

func (r *reader) fail(pos lexer.Position, format string, args ...any) row {
	if r.err == nil {
		r.err = errorAt(pos, format, args...)
	}
	return row{}
}

// space takes its shape and its names from the first piece.
func (r *reader) space(syntax *setSyntax) (sp space) {
	for _, name := range syntax.Params {
		if slices.Contains(sp.params, name.Text) {
			r.fail(name.Pos, "parameter %s is declared twice", name.Text)
		}
		sp.params = append(sp.params, name.Text)
	}
	entries, inputs := syntax.Pieces[0].entries()
	for _, entry := range entries {
		sp.dims = append(sp.dims, entry.lone().Name)
	}
	sp.inputs = inputs
	return sp
}

func (p *pieceSyntax) entries() (all []*sumSyntax, inputs int) {
	if p.Arrow {
		inputs = len(p.First)
	}
	return slices.Concat(p.First, p.Second), inputs
}

// lone returns the factor that is all of a sum, or else a blank one.
func (e *sumSyntax) lone() *factorSyntax {
	if first := e.Terms[0]; len(e.Terms) == 1 && len(first.Signs)+len(first.Rest) == 0 {
		return first.First
	}
	return &factorSyntax{}
}

// piece binds each entry of the tuples that is a new name; any other fixes its dimension.
func (r *reader) piece(p *pieceSyntax) []*system {
	entries, inputs := p.entries()
	if len(entries) != len(r.dims) || inputs != r.inputs {
		r.fail(p.Pos, "the tuples differ in size from the first ones")
		return nil
	}
	r.scope, r.divisions = map[string]int{}, nil
	for col, name := range r.params {
		r.scope[name] = col
	}
	var fixed []row
	for i, col := range r.dimensions() {
		name := entries[i].lone().Name
		if _, bound := r.scope[name]; name != "" && !bound {
			r.scope[name] = col
		} else {
			fixed = append(fixed, r.equalTo(r.combine(1, r.variable(col), -1, r.sum(entries[i])), 0))
		}
	}
	pieces := r.where(append(fixed, r.divisions...)...)
	if p.Formula == nil {
		return pieces
	}
	return r.intersect(pieces, r.or(p.Formula))
}

func (r *reader) or(f *orSyntax) (union []*system) {
	for _, conjunction := range f.Terms {
		pieces := r.where()
		for _, literal := range conjunction.Terms {
			pieces = r.intersect(pieces, r.literal(literal))
		}
		union = append(union, pieces...)
	}
	return union
}

func (r *reader) literal(f *literalSyntax) (pieces []*system) {
	free := r.allColumns()
	switch {
	case f.Truth == "true":
		pieces = r.where()
	case f.Exists != nil:
		pieces = r.exists(f.Exists)
	case f.Chain != nil && len(f.Chain.Links) > 0:
		pieces = r.chain(f.Chain)
	case f.Chain != nil && len(f.Chain.First) == 1 && f.Chain.First[0].lone().Group != nil:
		pieces = r.or(f.Chain.First[0].lone().Group)
	case f.Chain != nil:
		r.fail(f.Pos, "expected a comparison")
	}
	if len(f.Nots)%2 == 1 {
		return r.subtract(r.where(), pieces, free)
	}
	return pieces
}

func (r *reader) exists(f *existsSyntax) []*system {
	outer := r.scope
	defer func() { r.scope = outer }()
	r.scope = maps.Clone(outer)
	for _, name := range f.Names {
		r.scope[name.Text] = r.newColumn()
	}
	return r.or(f.Body)
}

func (r *reader) chain(f *chainSyntax) []*system {
	r.divisions = nil
	pieces, left := r.where(), r.sums(f.First)
	for _, link := range f.Links {
		right := r.sums(link.Operands)
		for _, x := range left {
			for _, y := range right {
				pieces = r.intersect(pieces, r.relate(r.combine(1, x, -1, y), link.Relation))
			}
		}
		left = right
	}
	return r.intersect(pieces, r.where(r.divisions...))
}

// relate compares a form with zero.
func (r *reader) relate(form row, relation string) []*system {
	switch relation {
	case "<":
		return r.where(r.atMost(form, -1))
	case "<=":
		return r.where(r.atMost(form, 0))
	case ">":
		return r.where(r.atLeast(form, 1))
	case ">=":
		return r.where(form)
	case "=":
		return r.where(r.equalTo(form, 0))
	}
	return append(r.relate(form, "<"), r.relate(form, ">")...)
}

func (r *reader) sums(list []*sumSyntax) (forms []row) {
	for _, e := range list {
		forms = append(forms, r.sum(e))
	}
	return forms
}

func (r *reader) sum(e *sumSyntax) (form row) {
	for i, product := range e.Terms {
		signs, sign := product.Signs, num(1)
		if i > 0 { // the first is an operator, which binds less tightly than mod
			signs, sign = signs[1:], signOf(signs[:1])
		}
		form = r.combine(1, form, sign, r.product(signs, product))
	}
	return form
}

func signOf(signs []string) num {
	result := num(1)
	for _, sign := range signs {
		if sign == "-" {
			result = -result
		}
	}
	return result
}

func (r *reader) product(signs []string, e *productSyntax) row {
	form := r.scale(signOf(signs), r.factor(e.First))
	for _, step := range e.Rest {
		if step.Operator == "mod" || step.Operator == "%" {
			modulus := r.divisor(step.Factor)
			form = r.combine(1, form, -modulus, r.floor(form, modulus))
		} else if factor := r.factor(step.Factor); len(factor.terms) == 0 {
			form = r.scale(factor.k, form)
		} else if len(form.terms) == 0 {
			form = r.scale(form.k, factor)
		} else {
			r.fail(step.Factor.Pos, "a product of variables is not affine")
		}
	}
	return form
}

func (r *reader) scale(by num, form row) row { return r.combine(by, form, 0, row{}) }

func (r *reader) factor(e *factorSyntax) row {
	switch {
	case e.Number != "":
		value, _ := new(big.Int).SetString(e.Number, 10)
		return row{k: r.fromBig(value)}
	case e.Group != nil:
		f := e.Group.Terms[0].Terms[0]
		if len(e.Group.Terms) > 1 || len(e.Group.Terms[0].Terms) > 1 || len(f.Nots) > 0 ||
			f.Chain == nil || len(f.Chain.First) > 1 || len(f.Chain.Links) > 0 {
			return r.fail(e.Pos, "expected an expression")
		}
		return r.sum(f.Chain.First[0])
	case e.Rounding == "floor":
		return r.floor(r.product(e.Dividend.Signs, e.Dividend), r.divisor(e.Divisor))
	case e.Rounding == "ceil":
		return r.scale(-1, r.floor(r.scale(-1, r.product(e.Dividend.Signs, e.Dividend)), r.divisor(e.Divisor)))
	}
	if col, bound := r.scope[e.Name]; bound {
		return r.variable(col)
	}
	return r.fail(e.Pos, "unknown name %s", e.Name)
}

func (r *reader) divisor(e *factorSyntax) num {
	form := r.factor(e)
	if len(form.terms) > 0 || form.k <= 0 {
		r.fail(e.Pos, "a divisor must be a positive constant")
	}
	return max(form.k, 1)
}

// floor returns a new local q with 0 <= form - divisor*q < divisor.
func (r *reader) floor(form row, divisor num) row {
	if len(form.terms) == 0 {
		return row{k: r.floorDiv(form.k, divisor)}
	}
	q := r.variable(r.newColumn())
	remainder := r.combine(1, form, -divisor, q)
	r.divisions = append(r.divisions, remainder, r.atMost(remainder, r.add(divisor, -1)))
	return q
}
