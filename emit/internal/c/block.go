package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// loopOwning returns the loop that is all of a block and whose index is its
// only local, if the dialect lets the loop declare it.
func (u *unit) loopOwning(s *ir.Block) *ir.Loop {
	if len(s.Locals) != 1 || u.file.Standard < 1999 {
		return nil
	}
	for body := s.Body; len(body) == 1; {
		if loop, ok := body[0].(*ir.Loop); ok && loop.Index == s.Locals[0] {
			return loop
		}
		directive, ok := body[0].(*ir.OpenMP)
		if !ok || splice.Lists(directive, s.Locals[0]) {
			break
		}
		body = directive.Body
	}
	return nil
}

// needsBraces reports whether a block has names of its own to keep in.
func (u *unit) needsBraces(s *ir.Block) bool {
	declares := slices.ContainsFunc(s.Body, func(t ir.Stmt) bool { return isDeclaration([]ir.Stmt{t}) })
	return declares || len(s.Locals) > 0 && u.loopOwning(s) == nil
}

// transparent prints a block that needs no braces.
func (p *printer) transparent(s *ir.Block) {
	if loop := p.loopOwning(s); loop != nil {
		p.owned[loop] = true
		defer p.enter(s.Locals)()
	}
	p.commentsAbove(s.At())
	p.list(s.Body)
}

// scope prints a block as a statement, with last just before its closing brace.
func (p *printer) scope(s *ir.Block, last func()) {
	p.line("{")
	p.depth++
	contents := func() {
		p.inside(s)
		last()
	}
	// Text that is kept has its own indentation, and would seem to stand outside deeper braces.
	if p.Keeps && splice.SurveyOf(s.Body).Keeps {
		contents()
	} else {
		p.indented(contents)
	}
	p.depth--
	p.line("}")
}

// enter brings variables into scope, until leave is called.
func (p *printer) enter(vars []*ir.Var) (leave func()) {
	added := slices.DeleteFunc(slices.Clone(vars), func(v *ir.Var) bool { return p.inScope[v] })
	for _, v := range added {
		p.inScope[v] = true
	}
	return func() {
		for _, v := range added {
			delete(p.inScope, v)
		}
	}
}

// inside prints the contents of a block. Declarations come first, as C89 wants.
func (p *printer) inside(s *ir.Block) {
	defer p.enter(s.Locals)()
	declared := map[*ir.Var]bool{}
	splice.WalkPrinted(s.Body, func(t ir.Stmt) {
		if declare, ok := t.(*ir.Declare); ok {
			for _, v := range declare.Vars {
				declared[v] = true
			}
		}
	})
	var allocated []string
	var plain []*ir.Var
	for _, v := range s.Locals {
		if v.OnHeap {
			p.allocate(v, s)
			allocated = append(allocated, p.name(v))
		} else if v.Lasts {
			p.line("static " + p.declaration(v.Type, p.name(v)) + " = 1;")
		} else if !declared[v] {
			plain = append(plain, v)
		}
	}
	p.declarations(plain)
	body := s.Body
	for len(body) > 0 && isDeclaration(body[:1]) {
		p.stmt(body[0])
		body = body[1:]
	}
	if failed := "!" + strings.Join(allocated, " || !"); s.Status != nil {
		p.line(p.name(s.Status) + " = " + failed + ";")
	} else if allocated != nil {
		p.line("if" + p.gap + "(" + failed + ")")
		p.lineAt(p.indent+p.step, "__builtin_abort();")
	}
	p.list(body)
	for _, name := range allocated {
		p.line("__builtin_free(" + name + ");")
	}
	if p.isInside(s.At()) {
		codeEnd, _ := p.page.preceding(s.Span.End - 1)
		p.commentsWithin(codeEnd, s.Span.End)
	}
}

// declarations declares variables, those of one type together as far as a line holds them.
func (p *printer) declarations(vars []*ir.Var) {
	var lines []string
	latest := map[string]int{}
	for _, v := range vars {
		base, declarator := p.declarator(unqualified(v.Type), p.name(v))
		// A macro may stand for a pointer type, whose star would not reach the second name.
		i, joins := latest[base]
		isPlainType := v.Type.Element().Spelling == "" || v.Type.Element().IsArithmetic()
		if joins && isPlainType && p.indent+len(lines[i]+declarator) < lineWidth {
			lines[i] += ", " + declarator
		} else {
			latest[base] = len(lines)
			lines = append(lines, base+" "+declarator)
		}
	}
	for _, line := range lines {
		p.line(line + ";")
	}
}

// allocate declares a heap array as a pointer to its rows. It asks for at least
// one, so that a null pointer means failure.
func (p *printer) allocate(v *ir.Var, s *ir.Block) {
	t, name := unqualified(v.Type), p.name(v)
	slowest, row := len(t.Dims)-1, t.Elem
	if slowest > 0 {
		row = &ir.Type{Kind: ir.Array, Elem: t.Elem, Dims: t.Dims[:slowest]}
	}
	count := extent(t.Dims[slowest])
	if _, literal := ir.Literal(count); !literal {
		count = splice.Extremum("max", []ir.Expr{count, splice.Integer(1, ir.Int32)})
	}
	// A compiler drops an allocation that nothing uses, and takes it to have succeeded.
	isUsed := false
	ir.Vars(s.Body, func(other *ir.Var) { isUsed = isUsed || other == v })
	pointer := p.declaration(&ir.Type{Kind: ir.Pointer, Elem: row, Volatile: !isUsed}, name)
	p.line(pointer + " = __builtin_malloc(" + p.term(count).At(prefix) + " * sizeof *" + name + ");")
}
