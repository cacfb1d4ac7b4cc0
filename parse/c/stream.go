package c

import (
	"fmt"
	"sort"
	"strings"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// stream ties the preprocessed tokens to the text that cc is given. That text
// leaves out directives, pragmas and the attributes that cc has no use for.
type stream struct {
	source *ir.Source
	tokens []cpp.Token
	text   []byte
	// offsets locates each token in text. A hidden one shares the next one's offset.
	offsets []int32
	// partners pairs up brackets, and the two ends of a pragma.
	partners []int32
	// attributeStarts maps the last token of a hidden attribute to its first.
	attributeStarts map[int]int
	// barriers lists, in order, the tokens that cannot be copied or moved.
	barriers []int
	// holds lists the other tokens that keep a loop around them as it is.
	holds []hold
	// directives holds the OpenMP directives by their first token.
	directives map[int]*directive
	// attributeEnd is the last token of the latest attribute that cc is shown.
	attributeEnd int
	// enumBases gives, by the opening brace, the type that cc is told an enum has. enumEnds holds the closing braces.
	enumBases map[int]string
	enumEnds  map[int]bool
	// shortEnums is set if every enum is packed.
	shortEnums bool
	// repairs holds, by their first tokens, the forms that cc has refused and need not see.
	repairs map[int]repair
	// hasTrigraphs is set in a dialect that has them.
	hasTrigraphs bool
	// layoutPragmas lists the first tokens of the pragmas that change structs in ways that cc lacks.
	layoutPragmas []int
	// isApproximate is set if some size may be wrong in the text that cc is given.
	isApproximate bool
}

type hold struct {
	at   int
	what string
}

// extent is a range of tokens, with both ends included.
type extent struct{ first, last int }

func (s *stream) fail(at int, format string, args ...any) {
	span := ir.Span{Source: s.source}
	if at >= len(s.tokens) {
		at = len(s.tokens) - 1
	}
	if at >= 0 {
		span = s.tokens[at].Span()
	}
	panic(&ir.Diagnostic{Span: span, Message: fmt.Sprintf(format, args...)})
}

// sentinel ends the text. Without it, cc's error recovery can loop for ever at the end of the input.
const sentinel = "\n_Static_assert(1, \"\");\n"

// fill makes the text that cc is given.
func (l *lowerer) fill(tokens []cpp.Token) {
	l.tokens = tokens
	l.offsets = make([]int32, 0, len(tokens))
	l.attributeStarts, l.directives, l.enumEnds = map[int]int{}, map[int]*directive{}, map[int]bool{}
	l.pairBrackets()
	braces, closings := 0, map[int]string{}
	for i := 0; i < len(tokens); i = len(l.offsets) {
		switch tokens[i].Text {
		case "{":
			braces++
		case "}":
			braces--
		case "enum":
			l.noteEnum(i)
		}
		l.showNext(i, braces > 0)
		if isAlignof(tokens[i].Text) && l.repairs[i] == 0 {
			last, closing := l.openAlignof(i)
			closings[last] += closing
		}
		l.text = append(l.text, closings[len(l.offsets)-1]...)
		l.noteBarriers(extent{i, len(l.offsets) - 1})
	}
}

// showNext shows or hides the token at i, and any that go with it.
func (l *lowerer) showNext(i int, inBraces bool) {
	switch t := &l.tokens[i]; {
	case l.repairs[i] != 0:
		l.showRepaired(i)
	case t.Kind == cpp.Pragma:
		l.showPragma(i, inBraces)
	case t.Kind == cpp.String:
		l.showStrings(i)
	case t.Kind == cpp.Character:
		l.showCharacter(i)
	case l.isAttribute(i):
		l.showAttribute(extent{i, l.partner(i + 1)})
	case t.Kind == cpp.Directive, l.word(i-1) == "[" && (t.Text == "static" || t.Text == "*" && l.word(i+1) == "]"):
		l.hideThrough(i)
	default:
		l.show(l.respell(i))
	}
}

func (s *stream) noteBarriers(e extent) {
	for i := e.first; i <= e.last; i++ {
		t := &s.tokens[i]
		isPositional := t.Positional && !s.endsProgram(i)
		if isPositional || t.Kind == cpp.Directive || t.Kind == cpp.Pragma && (i > e.first || s.word(i+1) != "omp") {
			s.barriers = append(s.barriers, i)
		}
	}
}

// endsProgram reports whether the macro call at a token may end the program, as assert does. Its line number then only
// goes into a last message, and is that of the text which was compiled.
func (s *stream) endsProgram(at int) bool {
	for i := at; i < len(s.tokens) && (i == at || s.tokens[i].Joined); i++ {
		if name := s.tokens[i].Text; name == "__assert_fail" || name == "abort" || name == "exit" {
			return true
		}
	}
	return false
}

func (s *stream) showAttribute(e extent) {
	if s.isEnumAttribute(e.first) || !s.attributesIn(e).changeLayout() {
		s.attributeStarts[e.last] = e.first
		s.hideThrough(e.last)
		return
	}
	s.attributeEnd = e.last
	s.show(s.word(e.first))
}

func (s *stream) show(text string) {
	s.offsets = append(s.offsets, int32(len(s.text)))
	separator := byte(' ')
	if text == ";" || text == "}" {
		separator = '\n'
	}
	s.text = append(append(s.text, text...), separator)
}

func (s *stream) hideThrough(last int) {
	for len(s.offsets) <= last {
		s.offsets = append(s.offsets, int32(len(s.text)))
	}
}

func (s *stream) showPragma(first int, inFunction bool) {
	last := s.partner(first)
	switch s.word(first + 1) {
	case "omp":
		s.showDirective(extent{first, last}, inFunction)
		return
	case "pack":
		s.text = append(s.text, "\n#pragma "...)
		for _, t := range s.tokens[first:last] {
			s.text = append(s.text, t.Text...)
		}
		s.text = append(s.text, '\n')
	}
	s.noteLayoutPragma(first)
	s.hideThrough(last)
}

// maxChain bounds the operators and keywords that may be pending at once. They
// nest without brackets, and cc recurses on each with no limit of its own.
const maxChain = 50000

func (s *stream) pairBrackets() {
	s.partners = make([]int32, len(s.tokens))
	type opening struct{ at, chain int }
	open, chain := []opening{{}}, 0
	for i := 0; i < len(s.tokens); i++ {
		switch t := &s.tokens[i]; {
		case t.Kind == cpp.Pragma:
			i = s.pairPragma(i)
			chain++
		case t.Kind == cpp.Stray, t.Text == "#", t.Text == "##":
			s.failStray(i)
		case t.Text == "(" || t.Text == "[" || t.Text == "{":
			if open = append(open, opening{i, chain + 1}); len(open) > ir.MaxNesting+1 {
				s.fail(i, "brackets exceed the nesting limit of %d levels", ir.MaxNesting)
			}
			chain++
		case t.Text == ")" || t.Text == "]" || t.Text == "}":
			if len(open) == 1 {
				s.fail(i, "this '%s' closes nothing", t.Text)
			}
			top := open[len(open)-1]
			s.pair(top.at, i)
			open, chain = open[:len(open)-1], top.chain
			if t.Text == "}" && s.word(i+1) != "else" {
				chain = open[len(open)-1].chain
			}
		case t.Text == "," || t.Text == ";" && s.word(i+1) != "else":
			chain = open[len(open)-1].chain
		case t.Kind == cpp.Punctuator || t.Text == "sizeof" || t.Text == "do":
			chain++
		}
		if chain > maxChain {
			s.fail(i, "this statement exceeds the nesting limit: it chains over %d operators", maxChain)
		}
	}
	if last := open[len(open)-1].at; len(open) > 1 {
		s.fail(last, "this '%s' is never closed", s.word(last))
	}
}

func (s *stream) pair(first, last int) {
	if want := string(")]}"[strings.Index("([{", s.word(first))]); s.word(last) != want {
		s.fail(last, "expected '%s' before '%s', to close the '%s' on line %d", want, s.word(last), s.word(first), s.tokens[first].Span().Line())
	}
	s.partners[first], s.partners[last] = int32(last), int32(first)
}

func (s *stream) pairPragma(first int) (last int) {
	for last = first; s.tokens[last].Kind != cpp.PragmaEnd; {
		last++
	}
	s.partners[first], s.partners[last] = int32(last), int32(first)
	return last
}

func (s *stream) failStray(at int) {
	if quote := strings.IndexAny(s.word(at), `"'`); quote >= 0 {
		s.fail(at, "missing the closing %c", s.word(at)[quote])
	}
	s.fail(at, "stray %q in the program", s.word(at))
}

func (s *stream) partner(i int) int { return int(s.partners[i]) }

// word returns the text of a token, or nothing outside the stream.
func (s *stream) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].Text
}

// at returns the token with which a node of cc's tree starts.
func (s *stream) at(n cc.Node) int { return s.atOffset(n.Position().Offset) }

func (s *stream) atOffset(offset int) int {
	return sort.Search(len(s.offsets), func(i int) bool { return int(s.offsets[i]) > offset }) - 1
}

// start is like at, but takes in the hidden attributes in front.
func (s *stream) start(n cc.Node) int {
	first := s.at(n)
	for {
		attribute, ok := s.attributeStarts[first-1]
		if !ok {
			return first
		}
		first = attribute
	}
}

// seek returns the first token from i on, outside brackets opened since, that is one of the bytes in stops.
func (s *stream) seek(i int, stops string) int {
	for ; i < len(s.tokens); i++ {
		if text := s.word(i); len(text) == 1 && strings.Contains(stops, text) {
			return i
		}
		i = max(i, s.partner(i))
	}
	return len(s.tokens) - 1
}

// node locates a range of tokens, which is Written if its text can be cut out.
func (s *stream) node(e extent) ir.Node {
	first, last := &s.tokens[e.first], &s.tokens[e.last]
	n := ir.Node{Span: first.Span()}
	if last.Region.Source == n.Span.Source {
		n.Span.End = max(n.Span.End, int(last.End))
	}
	if first.Region != last.Region || first.Joined || e.last+1 < len(s.tokens) && s.tokens[e.last+1].Joined {
		n.Origin = ir.Expanded
	}
	return n
}

// statementNode is like node, and says whether the statement may be replaced.
func (s *stream) statementNode(e extent) ir.Node {
	n := s.node(e)
	n.Pinned = n.Origin == ir.Expanded || n.Span.Source != s.source
	n.Generated = s.tokens[e.first].Marked
	return n
}

// whyHeld says so if a loop holds a barrier or stands below a pragma.
func (s *stream) whyHeld(loop extent) string {
	next := sort.SearchInts(s.barriers, loop.first)
	if next < len(s.barriers) && s.barriers[next] <= loop.last {
		return "it holds a preprocessor directive, a pragma or a use of __LINE__"
	}
	for _, h := range s.holds {
		if loop.first <= h.at && h.at <= loop.last {
			return "it holds " + h.what
		}
	}
	if s.hasTrigraphs && cpp.Trigraph.Match(s.node(loop).Span.Text()) {
		return "it holds a trigraph"
	}
	above := loop.first - 1
	for s.tokens[above].Kind == cpp.Directive {
		above--
	}
	if s.tokens[above].Kind == cpp.PragmaEnd && s.directives[s.partner(above)] == nil {
		return "it stands below a pragma"
	}
	return ""
}
