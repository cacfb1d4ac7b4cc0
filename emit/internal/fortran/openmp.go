package fortran

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

var reductionOperators = map[string]string{
	"&&": ".AND.", "||": ".OR.", "eqv": ".EQV.", "neqv": ".NEQV.", "&": "IAND", "|": "IOR", "^": "IEOR",
}

func (p *printer) openMP(s *ir.OpenMP) {
	words := strings.Fields(s.Construct)
	if at := slices.Index(words, "for"); at >= 0 {
		words[at] = "do"
	}
	name := p.word(strings.Join(words, " "))
	text := name
	for _, clause := range splice.MergeReductions(withPrivateLocals(s)) {
		switch clause.Name {
		case "nowait":
		case "critical":
			name += " (" + p.word(clause.Modifier) + ")"
			text = name
		default:
			text += " " + p.clause(clause)
		}
	}
	p.directive(text)
	p.depth++
	p.list(s.Body)
	p.depth--
	switch {
	case splice.HasClause(s, "nowait"):
		p.directive(p.word("END ") + name + p.word(" NOWAIT"))
	case len(s.Body) > 0 && !splice.IsLoopConstruct(s) && words[0] != "atomic" && words[0] != "section":
		p.directive(p.word("END ") + name)
	}
}

func (p *printer) directive(text string) {
	p.lines(p.layout().directive(p.indent, text))
	p.unmarked = true
}

func (p *printer) clause(c ir.Clause) string {
	text, modifier := strings.Join(p.names(c.Vars), ", "), p.word(cmp.Or(reductionOperators[c.Modifier], c.Modifier))
	switch {
	case c.Arg != nil && text != "":
		text += ":" + p.expr(c.Arg)
	case c.Arg != nil:
		text = p.expr(c.Arg)
	}
	return splice.Clause(p.word(c.Name), modifier, text)
}

// withPrivateLocals returns the clauses of s with the locals of the blocks
// inside it made private, since they are declared for the whole routine.
func withPrivateLocals(s *ir.OpenMP) []ir.Clause {
	threads := strings.HasPrefix(s.Construct, "parallel")
	if !threads && !strings.HasSuffix(s.Construct, "simd") {
		return s.Clauses
	}
	var locals []*ir.Var
	var index *ir.Var
	splice.WalkNew(s.Body, func(t ir.Stmt) {
		switch t := t.(type) {
		case *ir.Loop:
			if index == nil && splice.IsLoopConstruct(s) {
				index = t.Index
			}
		case *ir.Block:
			for _, v := range t.Locals {
				if (v.Temporary || !declaresLocals(t)) && !splice.Lists(s, v) && !slices.Contains(locals, v) {
					locals = append(locals, v)
				}
			}
		}
	})
	if !threads || strings.HasSuffix(s.Construct, "simd") {
		// The index of a SIMD loop is linear, and may not be called private.
		locals = slices.DeleteFunc(locals, func(v *ir.Var) bool { return v == index })
	}
	if len(locals) == 0 {
		return s.Clauses
	}
	clauses := slices.Clone(s.Clauses)
	at := slices.IndexFunc(clauses, func(c ir.Clause) bool { return c.Name == "private" })
	if at < 0 {
		return slices.Insert(clauses, 0, ir.Clause{Name: "private", Vars: locals})
	}
	clauses[at].Vars = slices.Concat(clauses[at].Vars, locals)
	return clauses
}
