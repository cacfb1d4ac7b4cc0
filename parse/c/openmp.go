package c

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// directive is a #pragma omp. In a function, cc is shown
//
//	#pragma omp parallel for if(n > 9) private(t) schedule(static, k)
//
// as "while (0, (n > 9), (k))". That has it check the expressions in their
// scope, and hang the governed statement on the directive as a loop's body.
type directive struct {
	extent
	construct string
	parts     []clausePart
	shown     bool
}

// clausePart is a clause, or the parenthesised list of the construct itself.
type clausePart struct {
	name string
	// open and closing are the parentheses, or 0 without any.
	open, closing int
	// expression is the token before the clause's expression, or 0 without one.
	expression int
}

// continuesConstruct reports whether word is part of the directive's name rather than a clause.
func continuesConstruct(previous, word string) bool {
	switch previous {
	case "parallel", "for", "target", "teams", "distribute", "master", "masked", "taskloop", "enter", "exit":
		return slices.Contains([]string{"parallel", "for", "simd", "sections", "teams", "distribute", "loop", "master",
			"masked", "taskloop", "data", "enter", "exit", "update", "target"}, word)
	}
	return previous == "omp"
}

func (s *stream) parseDirective(e extent) *directive {
	d := &directive{extent: e}
	var words []string
	for i := e.first + 2; i < e.last; i++ {
		part := clausePart{name: s.word(i)}
		inName := len(d.parts) == 0 && continuesConstruct(s.word(i-1), part.name)
		if inName {
			words = append(words, part.name)
		}
		if length := cpp.Enclosed(s.tokens[i+1 : e.last]); length > 0 {
			part.open, part.closing = i+1, i+length
			part.expression = s.clauseExpression(part)
			i = part.closing
		}
		if part.name != "," && (!inName || part.open > 0) {
			d.parts = append(d.parts, part)
		}
	}
	d.construct = strings.Join(words, " ")
	return d
}

func (s *stream) clauseExpression(part clausePart) int {
	switch part.name {
	case "if", "num_threads", "collapse", "safelen", "simdlen", "ordered", "final", "priority", "grainsize", "num_tasks":
		if s.word(part.open+2) == ":" {
			return part.open + 2
		}
		return part.open
	case "schedule":
		for i := part.open; i < part.closing; i++ {
			if s.word(i) == "," && s.word(i+2) != ":" {
				return i
			}
		}
	case "linear", "aligned":
		return s.colonOf(part)
	}
	return 0
}

// colonOf returns the first colon of a clause that is not in an array section, or 0.
func (s *stream) colonOf(part clausePart) int {
	for i := part.open; i < part.closing && s.word(i) != "["; i++ {
		if s.word(i) == ":" {
			return i
		}
	}
	return 0
}

// isDeclarative reports whether the directive is no statement at all.
func (d *directive) isDeclarative() bool {
	word, _, _ := strings.Cut(d.construct, " ")
	return slices.Contains([]string{"", "declare", "begin", "end", "requires", "allocate", "assumes", "nothing", "error"}, word)
}

func (d *directive) standsAlone() bool {
	switch d.construct {
	case "barrier", "flush", "taskwait", "taskyield", "threadprivate", "cancel", "cancellation", "scan", "depobj", "interop",
		"target update", "target enter data", "target exit data":
		return true
	}
	return d.construct == "ordered" && slices.ContainsFunc(d.parts, func(p clausePart) bool { return p.name == "depend" || p.name == "doacross" })
}

func (s *stream) showDirective(e extent, inFunction bool) {
	d := s.parseDirective(e)
	s.directives[e.first] = d
	if d.shown = inFunction && !d.isDeclarative(); !d.shown {
		s.barriers = append(s.barriers, e.first)
		s.hideThrough(e.last)
		return
	}
	s.show("while (0")
	for _, part := range d.parts {
		if part.expression > 0 {
			s.hideThrough(part.expression - 1)
			s.show(", (")
			s.pairWithin(extent{part.expression + 1, part.closing - 1})
			for i := part.expression + 1; i <= part.closing; i++ {
				s.show(s.respell(i))
			}
		}
	}
	s.hideThrough(e.last - 1)
	if s.show(")"); d.standsAlone() {
		s.text = append(s.text, ";\n"...)
	}
}

// pairWithin pairs the parentheses of a clause's expression.
func (s *stream) pairWithin(e extent) {
	var open []int
	for i := e.first; i <= e.last; i++ {
		switch t := &s.tokens[i]; {
		case t.Kind == cpp.Stray:
			s.failStray(i)
		case len(open) > ir.MaxNesting || i-e.first > maxChain:
			s.fail(i, "this clause exceeds the nesting limit of %d levels", ir.MaxNesting)
		case t.Text == "(":
			open = append(open, i)
		case t.Text == ")":
			s.pair(open[len(open)-1], i)
			open = open[:len(open)-1]
		}
	}
}

func (l *lowerer) openMP(d *directive, n *cc.IterationStatement) (ir.Stmt, int) {
	list, _ := n.ExpressionList.(*cc.ExpressionList)
	s, last := &ir.OpenMP{Construct: d.construct, Clauses: l.clauses(d, list)}, d.last
	if !d.standsAlone() {
		s.Body, last = l.body(n.Statement)
	}
	s.Node = l.statementNode(extent{d.first, last})
	l.spellOut(d.first, s.Body)
	if len(s.Body) == 1 {
		governed := s.Body[0].At()
		s.Generated = s.Generated || governed.Generated && n.Statement.Case != cc.StatementCompound
		governed.Generated = governed.Generated || s.Generated
	}
	return s, last
}

// clauses lowers the clauses of d, whose expressions follow the head of list.
func (l *lowerer) clauses(d *directive, list *cc.ExpressionList) (clauses []ir.Clause) {
	for _, part := range d.parts {
		clause := ir.Clause{Name: part.name}
		names := extent{part.open + 1, part.closing - 1}
		if part.expression > 0 && list != nil {
			list, names.last = list.ExpressionList, part.expression-1
			clause.Arg = l.value(list.AssignmentExpression.(*cc.PrimaryExpression).ExpressionList)
		}
		colon := l.colonOf(part)
		switch {
		case part.name == "schedule" || part.name == "default" || part.name == "proc_bind" || part.name == "critical":
			clause.Modifier, names = l.word(names.last), extent{1, 0}
		case part.name == "if":
			names = extent{1, 0}
		case colon > 0 && colon < names.last:
			clause.Modifier, names.first = l.word(colon-1), colon+1
		}
		clause.Vars, clause.HasSection = l.variablesIn(names), l.hasWord(names, "[")
		for _, v := range clause.Vars {
			v.Storage.ThreadPrivate = v.Storage.ThreadPrivate || part.name == "threadprivate"
		}
		clauses = append(clauses, clause)
	}
	return clauses
}

// variablesIn lists the variables in a clause, without those that bound an array section.
func (l *lowerer) variablesIn(e extent) (vars []*ir.Var) {
	for i, depth := e.first, 0; i <= e.last; i++ {
		switch word := l.word(i); word {
		case "[":
			depth++
		case "]":
			depth--
		default:
			if found := l.lookup(word); depth == 0 && found != nil && found.variable != nil && found.variable.Storage != nil {
				l.use(found.variable)
				vars = append(vars, found.variable)
			}
		}
	}
	return vars
}
