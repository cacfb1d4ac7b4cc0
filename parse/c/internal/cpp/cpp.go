// Package cpp is a C preprocessor that remembers where each token came from.
//
// Rewriting a file in place needs what an ordinary preprocessor throws away:
// where a macro call ends, which macros a constant passed through, which arm of
// an #if was read, and where each pragma stood.
package cpp

import (
	"fmt"

	"github.com/restructure/restructure/parse/ir"
)

// Kind is the class of a token.
type Kind uint8

const (
	end Kind = iota
	Identifier
	Number
	Character
	String
	Punctuator
	// Stray is a byte that starts no token, or an unclosed quote.
	Stray
	// Directive stands for a #define, #undef, #include or #line.
	Directive
	// Pragma and PragmaEnd enclose the words of a #pragma or _Pragma. A #pragma
	// in a skipped arm has none.
	Pragma
	PragmaEnd
	openComment
	// placeholder is an empty macro argument beside ##.
	placeholder
)

// Token is one token of the preprocessed text.
type Token struct {
	Text string
	// From is the innermost macro expansion that made the token, or nil.
	From *Expansion
	// Region, Start and End locate the token, or else the outermost macro call
	// or the pragma that it is part of.
	Region     *Region
	Start, End int32
	Kind       Kind
	// Joined is set if the token before is part of the same call or pragma.
	Joined bool
	// Marked tokens follow an [ir.Marker] comment.
	Marked bool
	// Positional tokens start a macro call that used __LINE__ or __COUNTER__.
	Positional bool

	spaced, startsLine bool
	// painted names were met inside their own expansion, and never expand.
	painted bool
}

// Span returns the bytes that stand for the token.
func (t *Token) Span() ir.Span {
	return ir.Span{Source: t.Region.Source, Start: int(t.Start), End: int(t.End)}
}

// Region is one inclusion of a file or one arm of an #if, less the regions
// inside it. Text can be cut out only between two tokens of one region.
type Region struct {
	Source *ir.Source
	System bool
}

// Expansion is one use of a macro. Parent made the macro's name.
type Expansion struct {
	Macro  *Macro
	Parent *Expansion
	depth  int
}

// Made reports whether t comes from this expansion, at any depth.
func (e *Expansion) Made(t *Token) bool {
	from := t.From
	for from != nil && from.depth > e.depth {
		from = from.Parent
	}
	return from == e
}

// Input is a file to preprocess and the setting to do it in.
type Input struct {
	Source *ir.Source
	// Predefined is read first, as a system header, and then CommandLine.
	Predefined, CommandLine string
	// QuoteDirs are searched only for a name in quotes.
	QuoteDirs, IncludeDirs, SystemDirs []string
	// Trigraphs turns them on in a dialect that has none.
	Trigraphs bool
	// Answer returns the number that the compiler gives for a query.
	Answer func(Query) string
}

// Unit is a preprocessed file.
type Unit struct {
	Tokens   []Token
	Includes []ir.Include
	// Conditionals lists the #if groups of the main file, outer before inner.
	Conditionals []ir.Conditional
	// Reserved holds every macro's name, and the names in the main file's skipped arms.
	Reserved map[string]bool
	// PlainMacros holds the names that were ever given a macro without parameters.
	PlainMacros map[string]bool
	// LineComments is set if the main file has a // comment.
	LineComments bool
	// HasTrigraphs is set if trigraphs were replaced, should there be any.
	HasTrigraphs bool
}

// Work is counted in tokens. The budget grows with the text read, so that only
// runaway expansion or inclusion exhausts it.
const (
	baseBudget    = 4 << 20
	budgetPerByte = 8
)

type preprocessor struct {
	Input
	Unit
	files    map[string]*file
	includes []*inclusion
	macros   map[string]*Macro
	pushed   map[string][]*Macro
	contexts []context

	// site is the outermost macro call or the directive being worked on.
	site   ir.Span
	budget int
	// counter is the next value of __COUNTER__.
	counter int
	// marked and positional wait for the token that they will be set on.
	marked, positional bool
	// vanished is the last macro call, if it expanded to nothing.
	vanished Token
}

// Run preprocesses a file. An error is an [*ir.Diagnostic].
func Run(input Input) (unit *Unit, err error) {
	p := &preprocessor{Input: input, budget: baseBudget,
		files: map[string]*file{}, macros: map[string]*Macro{}, pushed: map[string][]*Macro{}}
	p.Reserved, p.PlainMacros = map[string]bool{}, map[string]bool{}
	p.Tokens = make([]Token, 0, 4096+len(input.Source.Text)/8)
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *ir.Diagnostic:
			unit, err = nil, failure
		default:
			panic(failure)
		}
	}()
	p.defineBuiltins()
	p.readFile(&ir.Source{Path: "<built-in>", Text: []byte(input.Predefined)}, true)
	p.readFile(&ir.Source{Path: "<command line>", Text: []byte(input.CommandLine)}, false)
	p.HasTrigraphs = p.hasTrigraphs()
	p.LineComments = p.readFile(input.Source, false).lineComment
	return new(p.Unit), nil
}

func (p *preprocessor) fail(format string, args ...any) {
	panic(&ir.Diagnostic{Span: p.site, Message: fmt.Sprintf(format, args...)})
}

func (p *preprocessor) spend(work int) {
	if p.budget -= work; p.budget < 0 {
		p.fail("macros and includes expand past the limit on preprocessing work")
	}
}

func (p *preprocessor) readFile(source *ir.Source, system bool) *inclusion {
	outermost := p.enter(p.addFile(source), system, 0)
	for len(p.includes) > 0 {
		t := p.fileToken()
		switch {
		case t.Kind == end:
			p.leave()
		case t.Kind == Identifier && (p.macros[t.Text] != nil || t.Text == "_Pragma" || p.isQuery(t.Text)):
			p.outermostCall(t)
		default:
			p.emitWritten(t)
		}
	}
	return outermost
}

// fileToken returns the next token of the innermost file, obeying directives.
func (p *preprocessor) fileToken() Token {
	for {
		in := p.current()
		t := p.rawToken(in)
		p.marked = p.marked || t.Marked
		if t.Text != "#" || !t.startsLine {
			return t
		}
		site := p.site
		p.directive(t, in.restOfLine())
		p.site = site
	}
}

func (p *preprocessor) hasTrigraphs() bool { return p.Trigraphs || p.macros["__STRICT_ANSI__"] != nil }

func (p *preprocessor) rawToken(in *inclusion) Token {
	t := in.next()
	t.Region = in.region
	if t.Kind == openComment {
		p.site = t.Span()
		p.fail("this comment is never closed")
	}
	p.budget--
	return t
}

// emitWritten gives an empty macro call to the semicolon after it, so that the
// statement TRACE(x); keeps all its text.
func (p *preprocessor) emitWritten(t Token) {
	if t.Text == ";" && p.vanished.Region == t.Region {
		t.Start = p.vanished.Start
	}
	p.emit(t)
}

func (p *preprocessor) emit(t Token) {
	p.vanished.Region = nil
	t.Marked = p.marked && t.Kind != Directive
	p.marked = p.marked && !t.Marked
	p.Tokens = append(p.Tokens, t)
}

// outermostCall expands the macro that name starts, and all that it leads to.
func (p *preprocessor) outermostCall(name Token) {
	first := len(p.Tokens)
	p.site, p.positional = name.Span(), false
	p.contexts = append(p.contexts, context{tokens: []Token{name}})
	for p.dropFinished(); len(p.contexts) > 0; p.dropFinished() {
		switch t := p.read(); {
		case p.expand(t):
		case t.Text == "_Pragma":
			p.pragmaOperator()
		default:
			p.emit(t)
		}
	}
	name.End = int32(p.site.End)
	p.locate(first, name)
	if first < len(p.Tokens) {
		p.Tokens[first].Positional = p.positional
	} else if p.vanished.Region != name.Region {
		p.vanished = name
	}
}

// locate gives the tokens from first onwards the place of whole.
func (p *preprocessor) locate(first int, whole Token) {
	for i := first; i < len(p.Tokens); i++ {
		t := &p.Tokens[i]
		t.Region, t.Start, t.End, t.Joined = whole.Region, whole.Start, whole.End, i > first
	}
}
