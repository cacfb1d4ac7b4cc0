package c

import (
	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/internal/sgi"
	"github.com/restructure/restructure/parse/ir"
)

// lowerer turns cc's tree into ours. It reports an error by panicking with a diagnostic.
type lowerer struct {
	stream
	types
	file *ir.File

	scope *scope
	// linked holds the variables and functions with linkage, which all scopes share.
	linked    map[string]*entity
	constants map[constantKey]*ir.Var
	// enumValues holds the present value of each enumeration constant, if that is known.
	enumValues map[*ir.Var]int64
	// retired gives the token at which a constant's macro lost its meaning.
	retired map[*ir.Var]int
	// defined holds the functions that have a body outside the system headers.
	defined map[string]bool
	// escaping and weak hold names, since either may be said before or after a definition.
	escaping, weak map[string]bool
	// plainMacros holds the names of the macros without parameters.
	plainMacros map[string]bool
	// observesLibm is set if the file looks at libm's errno or the floating-point environment.
	observesLibm, namesErrno bool
	// hasGNUInline is set if inline means what it did before C99.
	readsHeaders, hasGNUInline bool
	// external holds the functions that some declaration gives an external definition.
	external map[string]bool

	sgi sgi.Options
	// translated holds SGI's parallel pragmas by their first token.
	translated map[int]*translated
	// pending hints have not been reached yet; settings stand outside functions.
	pending         []pendingHint
	settings        []*ir.Hint
	lastFunctionEnd int

	// function is nil at file scope.
	*function
	depth int
	// unevaluated counts the enclosing operands of sizeof and typeof.
	unevaluated int
	// sizes collects the run-time array lengths of the declaration being lowered.
	sizes []ir.Expr
	// dialect is the year of the newest feature that the main file has used.
	dialect int
	// progress is the first token of the statement or declaration being lowered.
	progress int
}

// entity is what an ordinary identifier means: a variable or constant, a
// function if it has a symbol, and otherwise a typedef.
type entity struct {
	variable *ir.Var
	symbol   string
	t        *ir.Type

	private, hasBody, returnsTwice bool
	// isSystem is set for a function that a system header declares.
	isSystem bool
	// namesStruct is set if the spelling of a struct type uses this name.
	namesStruct bool
	// configurable is set if another macro or header may change the type.
	configurable bool
	// local marks a typedef in a block, which new code may be outside of.
	local bool
	// replaceable is the function's body if that was declared inline.
	replaceable *ir.Routine
}

type scope struct {
	outer *scope
	names map[string]*entity
	tags  map[string]*ir.Type
	// labels holds those declared by __label__.
	labels map[string]*ir.Label
	locals []*ir.Var
	// hidden holds the outer typedefs that are declared again here; hidesStruct
	// is set if the same befalls the name of a struct.
	hidden      map[string]bool
	hidesStruct bool
}

func newLowerer(source *ir.Source, options sgi.Options) *lowerer {
	return &lowerer{
		stream: stream{source: source}, file: &ir.File{Source: source, Language: ir.C},
		scope: &scope{}, linked: map[string]*entity{}, constants: map[constantKey]*ir.Var{}, retired: map[*ir.Var]int{},
		enumValues: map[*ir.Var]int64{},
		defined:    map[string]bool{}, escaping: map[string]bool{}, weak: map[string]bool{},
		dialect: 1989, progress: -1, sgi: options, translated: map[int]*translated{}, lastFunctionEnd: -1,
	}
}

func (l *lowerer) reached() ir.Span {
	if l.progress < 0 {
		return ir.Span{Source: l.source}
	}
	return l.tokens[l.progress].Span()
}

func (l *lowerer) openScope() { l.scope = &scope{outer: l.scope} }

func (l *lowerer) closeScope() []*ir.Var {
	closed := l.scope
	l.scope = closed.outer
	return closed.locals
}

func put[V any](table *map[string]V, name string, value V) {
	if *table == nil {
		*table = map[string]V{}
	}
	(*table)[name] = value
}

func (l *lowerer) bind(name string, e *entity) {
	l.noteHiding(name)
	put(&l.scope.names, name, e)
}

func (l *lowerer) lookup(name string) *entity {
	for s := l.scope; s != nil; s = s.outer {
		if e := s.names[name]; e != nil {
			return e
		}
	}
	return nil
}

// descend counts one level of nesting; the caller takes it off depth again.
func (l *lowerer) descend(n cc.Node) {
	if l.depth++; l.depth > ir.MaxNesting {
		l.fail(l.at(n), "the code exceeds the nesting limit of %d levels", ir.MaxNesting)
	}
}

// requires notes that the token at i is from the standard of some year.
func (l *lowerer) requires(year, i int) {
	if t := &l.tokens[i]; t.Region.Source == l.source && (t.From == nil || !t.From.Macro.System) {
		l.dialect = max(l.dialect, year)
	}
}

func (l *lowerer) translationUnit(ast *cc.AST, unit *cpp.Unit) {
	l.file.Includes, l.file.Conditionals, l.file.Reserved = unit.Includes, unit.Conditionals, unit.Reserved
	l.plainMacros = unit.PlainMacros
	for _, barrier := range l.barriers {
		if at := l.tokens[barrier].Span(); at.Source == l.source {
			l.file.Anchors = append(l.file.Anchors, at.Start)
		}
	}
	l.surveyTokens()
	for n := ast.TranslationUnit; n != nil; n = n.TranslationUnit {
		if f := n.ExternalDeclaration.FunctionDefinition; f != nil && !l.tokens[l.at(f)].Region.System {
			l.defined[f.Declarator.Name()] = true
		}
	}
	for n := ast.TranslationUnit; n != nil; n = n.TranslationUnit {
		switch external := n.ExternalDeclaration; {
		case external.FunctionDefinition != nil:
			l.functionDefinition(external.FunctionDefinition)
		case external.Declaration != nil:
			l.declaration(external.Declaration)
		}
	}
	l.finishFile()
}

// surveyTokens looks for what changes the meaning of the whole file.
func (l *lowerer) surveyTokens() {
	for i := range l.tokens {
		l.noteEnvironment(i)
		t := &l.tokens[i]
		if t.Region.System {
			continue
		}
		switch t.Text {
		case "restrict", "inline", "_Bool", "_Complex":
			l.requires(1999, i)
		case "_Generic", "_Static_assert", "_Alignas", "_Alignof", "_Atomic", "_Thread_local", "_Noreturn":
			l.requires(2011, i)
		case "weak":
			if l.tokens[i-1].Kind == cpp.Pragma {
				l.weak[l.word(i+1)] = true
				l.escaping[l.word(min(i+3, l.partner(i-1)))] = true
			}
		}
	}
}

func (l *lowerer) finishFile() {
	for name := range l.scope.names {
		l.file.Reserved[name] = true
	}
	for name, e := range l.linked {
		if l.file.Reserved[name] = true; l.weak[name] {
			l.linkage(name).Weak = true
		}
		if e.variable != nil && l.escaping[name] {
			e.variable.Reachable = true
		}
	}
	for _, r := range l.file.Routines {
		r.Escapes = l.escaping[r.Name]
		l.linkage(r.Name).Inline = !l.external[r.Name]
		if l.weak[r.Name] {
			r.Symbol += ".weak"
		}
	}
	for _, d := range l.directives {
		l.file.HasOpenMP = l.file.HasOpenMP || !l.tokens[d.first].Region.System
		if d.construct == "threadprivate" && !d.shown {
			l.clauses(d, nil)
		}
	}
}
