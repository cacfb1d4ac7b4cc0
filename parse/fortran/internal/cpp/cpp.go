package cpp

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/include"
	"github.com/restructure/restructure/parse/ir"
)

// Preprocessor holds the state that outlives an included file.
type Preprocessor struct {
	// Groups lists the #if groups of the main file, in order of their starts.
	Groups []*Group
	// Names holds every macro name that was ever defined.
	Names    map[string]bool
	Warnings []*ir.Diagnostic
	// Anchors locates, in order, the main file's text that means something else
	// if it is moved: #define, #undef, #include and __LINE__.
	Anchors []int

	finder *include.Finder
	emit   func(*Line)
	macros map[string]*Macro
	// pushed holds what push_macro saved; nil stands for no definition.
	pushed   map[string][]*Macro
	group    *Group
	expanded int
	// initials marks the first characters of Names.
	initials [256]bool
}

// New returns a preprocessor that calls emit on each line. A directive becomes
// an empty line. Predefined holds the compiler's #define lines, if it was asked.
func New(finder *include.Finder, predefined string, emit func(*Line)) *Preprocessor {
	p := &Preprocessor{Names: map[string]bool{}, finder: finder, emit: emit, macros: map[string]*Macro{},
		pushed: map[string][]*Macro{}}
	for _, definition := range definitionsIn(predefined) {
		p.Define(definition, "")
	}
	return p
}

// Define does what -Dname=value does.
func (p *Preprocessor) Define(name, value string) {
	p.define(name+" "+value, ir.Span{Source: p.finder.Main})
}

// Undefine does what -Uname does.
func (p *Preprocessor) Undefine(name string) { delete(p.macros, name) }

// choice is the state of an open #if group.
type choice struct {
	opening ir.Span
	// active is set in the arm being read; decided once no later arm can be.
	active, decided, sawElse bool
	group                    *Group
	tests                    []string
}

type fileReader struct {
	*Preprocessor
	input   *input
	choices []*choice
}

// Read preprocesses one file.
func (p *Preprocessor) Read(source *ir.Source) {
	f := &fileReader{Preprocessor: p, input: newInput(source)}
	for f.input.more() {
		if !f.passPlainLine() {
			f.readLine()
		}
	}
	if len(f.choices) > 0 {
		bail.Fatal(f.choices[len(f.choices)-1].opening, "this #if has no #endif")
	}
}

func (f *fileReader) active() bool {
	return len(f.choices) == 0 || f.choices[len(f.choices)-1].active
}

// passPlainLine emits the next line as it stands, if it is one of the many that preprocessing leaves alone.
func (f *fileReader) passPlainLine() bool {
	ahead := *f.input
	line := ahead.next()
	if !isWholeLine(line.Text) || f.active() && f.mentionsMacro(line.Text) {
		return false
	}
	if !f.active() {
		line.Text = nil
	}
	line.Group, *f.input = f.group, ahead
	f.emit(&line)
	return true
}

func (f *fileReader) readLine() {
	line := Line{Span: ir.Span{Source: f.input.source, Start: f.input.offset}, Group: f.group}
	chars := f.input.logical()
	isDirective := len(chars) > 0 && chars[0].value == '#'
	if !isDirective && f.active() {
		line.chars = (&expander{Preprocessor: f.Preprocessor, source: line.Source, input: f.input}).expand(chars)
		line.chars = slices.DeleteFunc(line.chars, func(c char) bool { return c.value == seam[0] })
		line.Text = textOf(line.chars)
	}
	line.End = f.input.offset
	f.emit(&line)
	if isDirective {
		at := line.Span
		at.End = at.Start + len(strings.TrimRight(string(at.Text()), "\r\n"))
		name, rest := cutName(trim(string(textOf(chars[1:]))))
		if name != "define" {
			rest = strings.ReplaceAll(rest, seam, " ")
		}
		f.directive(name, trim(rest), at)
	}
}

func trim(text string) string { return strings.Trim(text, " \t\f\r"+seam) }

func (f *fileReader) directive(name, rest string, at ir.Span) {
	switch name {
	case "if", "ifdef", "ifndef":
		f.openGroup(at)
		f.arm(testOf(name, rest), at)
	case "elif", "elifdef", "elifndef":
		f.top(name, at)
		f.arm(testOf(strings.TrimPrefix(name, "el"), rest), at)
	case "else":
		c := f.top(name, at)
		c.active, c.decided, c.sawElse = !c.decided, true, true
	case "endif":
		f.closeGroup(f.top(name, at), at)
	default:
		if name == "define" || name == "undef" || name == "include" {
			f.anchor(at)
		}
		if f.active() {
			f.command(name, rest, at)
		}
	}
}

func (p *Preprocessor) anchor(at ir.Span) {
	if at.Source == p.finder.Main {
		p.Anchors = append(p.Anchors, at.Start)
	}
}

func (f *fileReader) command(name, rest string, at ir.Span) {
	switch name {
	case "define":
		f.define(rest, at)
	case "undef":
		macro, _ := cutName(rest)
		f.Undefine(macro)
	case "include":
		f.finder.Header(f.headerName(rest, at), at, f.Read)
	case "error":
		bail.Fatal(at, "#error %s", rest)
	case "warning":
		f.Warnings = append(f.Warnings, &ir.Diagnostic{Span: at, Warning: true, Message: "#warning " + rest})
	case "pragma":
		f.pragma(rest, at)
	case "", "line", "ident", "sccs", "assert", "unassert":
	default:
		bail.Fatal(at, "#%s is not a preprocessor directive", name)
	}
}

var macroPragma = lazyRegexp(`^(push|pop)_macro\s*\(\s*"(\w+)"`)

// pragma obeys push_macro and pop_macro, which save a definition and bring it back.
func (p *Preprocessor) pragma(text string, at ir.Span) {
	match := macroPragma().FindStringSubmatch(text)
	if match == nil {
		return
	}
	p.anchor(at)
	name := match[2]
	if stack := p.pushed[name]; match[1] == "push" {
		p.pushed[name] = append(stack, p.macros[name])
	} else if top := len(stack) - 1; top >= 0 {
		p.macros[name], p.pushed[name] = stack[top], stack[:top]
	}
}

func (f *fileReader) headerName(text string, at ir.Span) string {
	if text != "" && isNameStart(text[0]) {
		text = strings.TrimSpace(f.expandText(text, at))
	}
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "<") {
		if end := strings.IndexAny(text[1:], `">`); end > 0 {
			return text[1 : 1+end]
		}
	}
	bail.Fatal(at, `#include needs a "file" or a <file>`)
	return ""
}

func (p *Preprocessor) expandText(text string, at ir.Span) string {
	e := expander{Preprocessor: p, source: at.Source, inDirective: true}
	return string(textOf(e.expand(charsOf(text, at.Start, nil))))
}

func testOf(directive, operand string) string {
	name, _ := cutName(operand)
	switch directive {
	case "ifdef":
		return "defined(" + name + ")"
	case "ifndef":
		return "!defined(" + name + ")"
	}
	return operand
}

func (f *fileReader) top(directive string, at ir.Span) *choice {
	if len(f.choices) == 0 {
		bail.Fatal(at, "this #%s has no #if", directive)
	}
	c := f.choices[len(f.choices)-1]
	if c.sawElse && directive != "endif" {
		bail.Fatal(at, "this #%s follows #else", directive)
	}
	return c
}

func (f *fileReader) openGroup(at ir.Span) {
	if len(f.choices) == ir.MaxNesting {
		bail.TooDeep(at)
	}
	c := &choice{opening: at, decided: !f.active()}
	if f.active() && at.Source == f.finder.Main {
		c.group = &Group{Conditional: ir.Conditional{Span: at}, Parent: f.group}
		f.group, f.Groups = c.group, append(f.Groups, c.group)
	}
	f.choices = append(f.choices, c)
}

func (f *fileReader) arm(test string, at ir.Span) {
	c := f.choices[len(f.choices)-1]
	if c.decided {
		c.active = false
		return
	}
	c.active = f.evaluate(test, at)
	if c.decided = c.active; c.active {
		c.tests = append(c.tests, "("+test+")")
	} else {
		c.tests = append(c.tests, "!("+test+")")
	}
}

func (f *fileReader) closeGroup(c *choice, at ir.Span) {
	f.choices = f.choices[:len(f.choices)-1]
	if g := c.group; g != nil {
		g.Span.End, g.After, g.Test = at.End, f.input.offset, strings.Join(c.tests, " && ")
		f.group = g.Parent
	}
}
