package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// group is an #if whose #endif has not been reached.
type group struct {
	opening ir.Span
	outer   *Region
	// tests holds the negated test of each arm passed over, then that of the arm read.
	tests          []string
	taken, hasElse bool
	// listed is the group's place in Conditionals, or -1.
	listed int
}

// directive obeys one line, and any arms that it causes to be skipped.
func (p *preprocessor) directive(hash Token, line []Token) {
	if len(line) == 0 {
		return
	}
	p.setSite(&hash, line)
	p.spend(len(line))
	first := len(p.Tokens)
	switch verb, rest := line[0].Text, line[1:]; verb {
	case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif":
		for !p.conditional(line) {
			line = p.skipArm()
		}
		return
	case "define":
		p.define(rest)
	case "undef":
		p.bind(p.macroName(rest), nil)
	case "include", "include_next":
		p.include(rest, verb == "include_next")
	case "pragma":
		p.pragma(rest)
		p.locate(first, hash)
		return
	case "error":
		p.fail("#error %s", Spell(rest))
	case "warning", "ident", "sccs", "assert", "unassert":
		return
	case "line":
		p.renumber(p.expandAll(rest))
	default:
		if line[0].Kind != Number {
			p.fail("unknown directive #%s", verb)
		}
		p.renumber(line)
		if len(line) < 3 || line[2].Text != "1" && line[2].Text != "2" {
			return // only a marker that enters or leaves a file is like an #include
		}
	}
	p.emit(Token{Kind: Directive})
	p.locate(first, hash)
}

// setSite stretches hash over its whole directive, and makes that the site.
func (p *preprocessor) setSite(hash *Token, line []Token) {
	hash.End = line[len(line)-1].End
	p.site = hash.Span()
}

func (p *preprocessor) renumber(line []Token) {
	if len(line) == 0 || line[0].Kind != Number {
		p.fail("expected a line number")
	}
	number, _ := strconv.Atoi(line[0].Text)
	p.current().lineShift = number - p.site.Line() - 1
	if len(line) > 1 && line[1].Kind == String {
		p.current().presumedName = line[1].Text
	}
}

// conditional obeys a line of an #if group, and reports whether the text after it is read.
func (p *preprocessor) conditional(line []Token) bool {
	in, verb := p.current(), line[0].Text
	p.vanished.Region = nil
	if strings.HasPrefix(verb, "if") {
		p.openGroup(in)
	} else if len(in.groups) == 0 {
		p.fail("#%s without #if", verb)
	}
	g := &in.groups[len(in.groups)-1]
	switch {
	case verb == "endif":
		p.closeGroup(in, g)
		return true
	case g.hasElse:
		p.fail("#%s after #else", verb)
	}
	g.hasElse = verb == "else"
	if g.taken {
		return false
	}
	in.region = new(*g.outer)
	if g.taken = g.hasElse; !g.taken {
		var test string
		g.taken, test = p.test(verb, line[1:])
		g.tests = append(g.tests, test)
	}
	return g.taken
}

// test evaluates the condition of an arm, and spells the outcome as an expression.
func (p *preprocessor) test(verb string, operands []Token) (holds bool, outcome string) {
	if !strings.HasSuffix(verb, "def") {
		if p.evaluate(operands) {
			return true, "(" + Spell(operands) + ")"
		}
		return false, "!(" + Spell(operands) + ")"
	}
	name := p.macroName(operands)
	defined := p.isDefined(name)
	if outcome = "defined(" + name + ")"; !defined {
		outcome = "!" + outcome
	}
	return defined != strings.HasSuffix(verb, "ndef"), outcome
}

func (p *preprocessor) openGroup(in *inclusion) {
	if len(in.groups) >= ir.MaxNesting {
		p.fail("#if groups exceed the nesting limit of %d levels", ir.MaxNesting)
	}
	g := group{opening: p.site, outer: in.region, listed: -1}
	if in.source == p.Source && len(p.includes) == 1 {
		g.listed = len(p.Conditionals)
		p.Conditionals = append(p.Conditionals, ir.Conditional{})
	}
	in.groups = append(in.groups, g)
}

func (p *preprocessor) closeGroup(in *inclusion, g *group) {
	if g.listed >= 0 {
		span := g.opening
		span.End = p.site.End
		p.Conditionals[g.listed] = ir.Conditional{Span: span, Test: strings.Join(g.tests, " && ")}
	}
	in.region = g.outer
	in.groups = in.groups[:len(in.groups)-1]
}

// skipArm passes the text up to the group's next directive, and returns that.
func (p *preprocessor) skipArm() []Token {
	in := p.current()
	for depth := 0; ; {
		t := p.rawToken(in)
		switch {
		case t.Kind == end:
			p.requireClosedGroups()
		case t.Kind == Identifier && in.source == p.Source:
			p.Reserved[t.Text] = true
		case t.Text == "#" && t.startsLine:
			line := in.restOfLine()
			if len(line) == 0 {
				continue
			}
			p.setSite(&t, line)
			switch verb := line[0].Text; verb {
			case "if", "ifdef", "ifndef":
				depth++
			case "elif", "elifdef", "elifndef", "else", "endif":
				if depth == 0 {
					return line
				} else if verb == "endif" {
					depth--
				}
			default:
				p.noteSkipped(t, line)
			}
		}
	}
}

// noteSkipped records what a directive would do under other macros.
func (p *preprocessor) noteSkipped(hash Token, line []Token) {
	switch {
	case len(line) < 2 || hash.Region.Source != p.Source:
	case line[0].Text == "define":
		p.Reserved[line[1].Text] = true
	case line[0].Text == "pragma" && !isIgnored(line[1:]):
		first := len(p.Tokens)
		p.Tokens = append(p.Tokens, Token{Kind: Pragma}, Token{Kind: PragmaEnd})
		p.locate(first, hash)
	}
}

func (p *preprocessor) requireClosedGroups() {
	if groups := p.current().groups; len(groups) > 0 {
		p.site = groups[len(groups)-1].opening
		p.fail("this #if has no #endif")
	}
}

// isIgnored recognizes the markers of polyhedral tools, which mean nothing to a compiler.
func isIgnored(pragma []Token) bool {
	return len(pragma) == 0 || pragma[0].Text == "scop" || pragma[0].Text == "endscop"
}

func (p *preprocessor) pragma(words []Token) {
	if isIgnored(words) {
		return
	}
	switch words[0].Text {
	case "once":
		p.current().once = true
	case "push_macro", "pop_macro":
		if len(words) == 4 {
			p.stackMacro(words[0].Text == "push_macro", strings.Trim(words[2].Text, `"`))
		}
	case "omp":
		words = slices.Concat(words[:1], p.expandAll(words[1:]))
	}
	p.emit(Token{Kind: Pragma})
	p.Tokens = append(append(p.Tokens, words...), Token{Kind: PragmaEnd})
}

func (p *preprocessor) stackMacro(push bool, name string) {
	if stack := p.pushed[name]; push {
		p.pushed[name] = append(stack, p.macros[name])
	} else if n := len(stack); n > 0 {
		p.bind(name, stack[n-1])
		p.pushed[name] = stack[:n-1]
	}
}

func (p *preprocessor) pragmaOperator() {
	open, text, closing := p.readExpanded(), p.readExpanded(), p.readExpanded()
	if open.Text != "(" || text.Kind != String || closing.Text != ")" {
		p.fail("_Pragma takes one string in parentheses")
	}
	_, inner, _ := strings.Cut(text.Text[:len(text.Text)-1], `"`)
	p.pragma(tokensOf(strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(inner)))
}
