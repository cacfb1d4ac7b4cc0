package c

import (
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

func (p *printer) construct(s *ir.OpenMP) {
	indent := p.indent
	if p.flushPragmas {
		indent = 0
	}
	text, margin := "#pragma omp "+s.Construct, indent
	for _, c := range splice.MergeReductions(s.Clauses) {
		clause := p.clause(c)
		if margin+len(text)+len(clause)+3 > lineWidth {
			p.lineAt(margin, text+` \`)
			text, margin = clause, indent+2*min(p.step, 4)
		} else {
			text += " " + clause
		}
		for margin+len(text)+2 > lineWidth {
			cut := weakestBreak(text, lineWidth-margin-2)
			if cut == 0 {
				break
			}
			p.lineAt(margin, text[:cut]+` \`)
			text, margin = text[cut+1:], indent+3*min(p.step, 4)
		}
	}
	p.lineAt(margin, text)
	switch {
	case len(s.Body) == 0:
	case splice.IsLoopConstruct(s) || isPlain(s.Body) || p.isScope(s.Body):
		p.list(s.Body)
	default:
		p.scope(&ir.Block{Body: s.Body}, func() {})
	}
}

func (p *printer) clause(c ir.Clause) string {
	if c.Name == "critical" {
		return "(" + c.Modifier + ")"
	}
	var names []string
	for _, v := range c.Vars {
		names = append(names, p.listed(c, v))
	}
	text := strings.Join(names, ", ")
	switch {
	case c.Arg != nil && text != "":
		text += ":" + p.value(c.Arg)
	case c.Arg != nil:
		text = p.value(c.Arg)
	}
	return splice.Clause(c.Name, c.Modifier, text)
}

// listed spells a variable in a clause. A heap array is a pointer, so a
// reduction must be told its length.
func (p *printer) listed(c ir.Clause, v *ir.Var) string {
	if v.OnHeap && c.Name == "reduction" {
		return p.name(v) + "[:" + p.expr(extent(v.Type.Dims[len(v.Type.Dims)-1])) + "]"
	}
	return p.name(v)
}
