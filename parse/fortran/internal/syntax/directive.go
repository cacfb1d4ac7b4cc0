package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/card"
)

// Directive is the shape of an OpenMP directive. An SGI directive has none.
type Directive struct {
	End bool
	// Words name the construct, in lower case: "parallel", "do".
	Words   []string
	Clauses []*Clause
}

// Clause is one clause, with Name and Modifier in lower case. The list after
// the directive's own name, as in THREADPRIVATE (X), has no Name.
type Clause struct {
	Name, Modifier string
	Members        []*Member
	Arg            Expr
}

// constructWords gives the words that may follow each word of a construct's name.
var constructWords = map[string]string{
	"": "parallel do simd sections section single workshare master masked critical atomic ordered barrier " +
		"flush taskloop taskgroup taskwait taskyield task target teams distribute loop scope threadprivate " +
		"declare requires cancellationpoint cancel depobj scan error nothing",
	"parallel":   "do sections workshare master masked loop",
	"do":         "simd",
	"master":     "taskloop",
	"masked":     "taskloop",
	"taskloop":   "simd",
	"target":     "data enterdata exitdata update teams parallel simd",
	"teams":      "distribute loop",
	"distribute": "parallel simd",
}

var bareClauses = []string{"NOWAIT", "ORDERED", "UNTIED", "MERGEABLE", "NOGROUP", "READ", "WRITE", "UPDATE", "CAPTURE",
	"SEQ_CST", "ACQ_REL", "ACQUIRE", "RELEASE", "RELAXED", "COMPARE", "WEAK", "THREADS",
	"PARALLEL", "SECTIONS", "TASKGROUP", "DO"}

func (p *parser) directive() {
	s := p.statement
	s.Keyword = DirectiveKeyword
	if s.Kind == card.SGI {
		return
	}
	d := &Directive{End: strings.HasPrefix(p.rest(), "END")}
	if d.End {
		p.at += len("END")
	}
	for word := p.constructWord(""); word != ""; word = p.constructWord(word) {
		d.Words = append(d.Words, word)
	}
	if len(d.Words) == 0 {
		p.fail(0, "this is not an OpenMP directive that is supported")
	}
	for p.at < p.end && d.Words[0] != "declare" {
		d.Clauses = append(d.Clauses, p.clause(d.Words[0]))
	}
	s.Shape = d
}

func (p *parser) constructWord(previous string) string {
	for word := range strings.FieldsSeq(constructWords[previous]) {
		if strings.HasPrefix(p.rest(), strings.ToUpper(word)) {
			p.at += len(word)
			return word
		}
	}
	return ""
}

func (p *parser) clause(construct string) *Clause {
	if p.rest()[0] == ',' {
		p.at++
	}
	n := nameLength(p.rest())
	if i := slices.IndexFunc(bareClauses, func(word string) bool { return strings.HasPrefix(p.rest(), word) }); i >= 0 {
		n = len(bareClauses[i])
	}
	c := &Clause{Name: strings.ToLower(p.rest()[:n])}
	group := groupLength(p.rest()[n:])
	if n+group == 0 {
		p.rejectAt(Extent{p.at, min(p.at+1, p.end)})
	}
	p.at += n + group
	if inside := (Extent{p.at - group + 1, p.at - 1}); group > 0 && construct == "critical" {
		c.Name, c.Modifier = cmp.Or(c.Name, construct), strings.ToLower(p.code[inside.From:inside.To])
	} else if group > 0 {
		p.clauseOperands(c, inside)
	}
	return c
}

func (p *parser) clauseOperands(c *Clause, inside Extent) {
	separator := ":"
	if c.Name == "schedule" || c.Name == "dist_schedule" {
		separator = ","
	}
	before, after := p.cut(inside, separator)
	if _, kind := p.cut(inside, ":"); separator == "," && kind.From < kind.To {
		// Modifiers stand before the kind of a schedule.
		before, after = p.cut(kind, separator)
		before.From = inside.From
	}
	switch c.Name {
	case "schedule", "dist_schedule", "default", "proc_bind", "defaultmap", "order", "bind",
		"at", "severity", "fail", "update":
		c.Modifier = strings.ToLower(p.code[before.From:before.To])
		if separator == "," {
			c.Arg = p.clauseExpr(after)
		}
		return
	case "linear", "aligned":
		c.Members, c.Arg = p.clauseMembers(before), p.clauseExpr(after)
		return
	}
	if before != inside {
		c.Modifier, inside = strings.ToLower(p.code[before.From:before.To]), after
	}
	switch c.Name {
	case "if", "final", "num_threads", "collapse", "ordered", "safelen", "simdlen", "priority",
		"grainsize", "num_tasks", "num_teams", "thread_limit", "device", "hint", "filter", "message":
		c.Arg = p.clauseExpr(inside)
	default:
		if c.Modifier != "sink" && p.code[inside.From:inside.To] != "SOURCE" {
			c.Members = p.clauseMembers(inside)
		}
	}
}

// cut divides a part at its first mark outside parentheses. If there is none, after is empty.
func (p *parser) cut(part Extent, mark string) (before, after Extent) {
	i := outerIndex(p.code[part.From:part.To], mark)
	if i < 0 {
		return part, Extent{part.To, part.To}
	}
	return Extent{part.From, part.From + i}, Extent{part.From + i + len(mark), part.To}
}

// clauseMembers lets a variable stand for its components.
func (p *parser) clauseMembers(rest Extent) (list []*Member) {
	for rest.From < rest.To {
		var item Extent
		item, rest = p.cut(rest, ",")
		variable, _ := p.cut(item, "%")
		list = append(list, p.part(variable, members).(*Members).Members...)
	}
	return list
}

func (p *parser) part(extent Extent, parse func(*parser)) any {
	inner := newParser(p.statement.Statement, extent)
	inner.statement.Keyword = DirectiveKeyword
	parse(inner)
	return inner.statement.Shape
}

func (p *parser) clauseExpr(extent Extent) Expr {
	if list := p.part(extent, items).(*Items).Items; len(list) > 0 {
		return list[0]
	}
	return nil
}

// ParsePart parses a part of a directive as an expression, which is nil if the part is empty.
func ParsePart(source *card.Statement, part Extent) (*Statement, Expr) {
	p := newParser(source, Extent{0, len(source.Code)})
	return p.statement, p.clauseExpr(part)
}
