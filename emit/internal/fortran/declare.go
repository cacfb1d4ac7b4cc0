package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

const threadCounter = "OMP_GET_MAX_THREADS"

// declaration is one entity of a type statement.
type declaration struct{ prefix, entity string }

// name returns the name of v, declaring a temporary on its first use.
func (u *unit) name(v *ir.Var) string {
	if name, ok := u.namer.Lookup(v); ok {
		return name
	}
	if !v.Temporary {
		return u.ownName(v)
	}
	if v.Lasts {
		return u.reserve(v)
	}
	prefix, shape := u.shapeOf(v)
	name, isNew := u.namer.Name(v, u.hint(v), prefix+shape)
	if isNew {
		u.declarations = append(u.declarations, declaration{prefix, name + shape})
	}
	return name
}

// ownName returns the name of a variable of the program, which a USE statement may have changed.
func (u *unit) ownName(v *ir.Var) string {
	name := u.routine.NameOf(v)
	if name == "" || name == v.Name {
		return v.Name
	}
	return u.word(name)
}

// freeHint makes a name unlikely if a module that is not in sight may bring any into the routine.
func (u *unit) freeHint(name string) string {
	if scope := u.routine.Scope; scope != nil && scope.Open {
		return name + u.word("_RS")
	}
	return name
}

// reserve names and declares a temporary that lives through the whole routine.
func (u *unit) reserve(v *ir.Var) string {
	name, ok := u.namer.Lookup(v)
	if !ok {
		prefix, shape := u.shapeOf(v)
		name = u.namer.Reserve(v, u.hint(v))
		u.declarations = append(u.declarations, declaration{prefix, name + shape})
	}
	return name
}

// hint leaves room for a suffix within the 31 characters of Fortran 90. A temporary may be named after a component.
func (u *unit) hint(v *ir.Var) string {
	name := strings.ReplaceAll(v.Name, "%", "_")
	return u.freeHint(u.word(name[:min(len(name), 26)]))
}

// shapeOf returns what stands before and after the name of v in its declaration.
func (u *unit) shapeOf(v *ir.Var) (prefix, shape string) {
	prefix = u.typeName(v.Type.Element())
	switch {
	case v.Lasts:
		return prefix + " ::", u.word(" = .TRUE.")
	case v.OnHeap || v.Allocatable:
		prefix, shape = prefix+u.word(", ALLOCATABLE"), deferredShape(v.Type)
	case v.Pointer:
		prefix, shape = prefix+u.word(", POINTER"), deferredShape(v.Type)
	case v.Intent == ir.NoIntent:
		return prefix, u.bounds(v.Type)
	default:
		shape = u.bounds(v.Type)
	}
	if v.Intent == ir.IntentIn {
		prefix += u.word(", INTENT(IN)")
	}
	return prefix + " ::", shape
}

func deferredShape(t *ir.Type) string {
	if t.Kind != ir.Array {
		return ""
	}
	return "(:" + strings.Repeat(",:", len(t.Dims)-1) + ")"
}

// bounds spells those of an array, and nothing for any other type.
func (u *unit) bounds(t *ir.Type) string {
	if len(t.Dims) == 0 {
		return ""
	}
	var dims []string
	for _, dim := range t.Dims {
		text := "*"
		if dim.Upper != nil {
			text = u.compact(dim.Upper)
		}
		if dim.Lower != nil && !splice.IsLiteral(dim.Lower, 1) {
			text = u.compact(dim.Lower) + ":" + text
		}
		dims = append(dims, text)
	}
	return "(" + strings.Join(dims, ",") + ")"
}

func (u *unit) names(vars []*ir.Var) (names []string) {
	for _, v := range vars {
		names = append(names, u.name(v))
	}
	return names
}

// declareClones gives a type to each external clone of a function that edits call.
func (u *unit) declareClones(edits []ir.Edit) {
	splice.Calls(edits, func(ref *ir.RoutineRef) {
		original := u.cloned[strings.ToUpper(ref.Name)]
		if original == nil || original.Result == nil || u.isContained(original) {
			return
		}
		d := declaration{u.typeName(original.Result.Type), u.word(ref.Name)}
		if !slices.Contains(u.declarations, d) {
			u.declarations = append(u.declarations, d)
		}
	})
}

// isContained reports whether a routine belongs to a module or another routine.
func (u *unit) isContained(r *ir.Routine) bool {
	return r.Host != nil || !r.HasPlainSymbol()
}

// declarationText returns the lines that go at the end of the declarations.
func (u *unit) declarationText() string {
	p := u.newPrinter(ir.Edit{}, u.indentAbove(u.routine.DeclarationsEnd), u.tabs)
	var prefixes []string
	entities := map[string][]string{}
	for _, d := range u.declarations {
		if entities[d.prefix] == nil {
			prefixes = append(prefixes, d.prefix)
		}
		entities[d.prefix] = append(entities[d.prefix], d.entity)
	}
	for _, prefix := range prefixes {
		// The standard limits the number of continuation lines.
		for names := range slices.Chunk(entities[prefix], 40) {
			p.statement(u.declares(prefix) + strings.Join(names, ", "))
		}
	}
	switch {
	case !u.countsThreads || u.knowsRoutine(threadCounter):
	case u.routine.Scope != nil && u.routine.Scope.Open:
		// A module that is not in sight may pass the name on, and then only the same meaning can join it.
		u.imports = append(u.imports, func(p *printer) { p.conditional(u.word("USE OMP_LIB, ONLY: " + threadCounter)) })
	case u.file.Naming != ir.OneUnderscore:
		p.bind("FUNCTION", threadCounter, "", "INTEGER(C_INT) "+threadCounter)
	case u.mayCallInConstruct():
		p.conditional(u.word("INTEGER, EXTERNAL :: " + threadCounter))
	default:
		p.conditional(u.declares(u.word("INTEGER")) + u.word(threadCounter))
	}
	for _, write := range u.specifications {
		write(p)
	}
	return splice.Join(p.out)
}

// mayCallInConstruct reports whether a new call may stand in a BLOCK or an ASSOCIATE. gfortran takes a name that it
// first meets there for a variable, unless it is EXTERNAL.
func (u *unit) mayCallInConstruct() bool {
	return u.file.FreeForm || u.routine.Scope.IsOpen() || ir.ContainsStmt(u.routine.Body, func(s ir.Stmt) bool {
		construct, isOpaque := s.(*ir.Opaque)
		return isOpaque && len(construct.Bodies) > 0 || ir.Is[*ir.Block](ir.AsWritten(s))
	})
}

// declares returns what stands before the names in a type statement.
func (u *unit) declares(prefix string) string {
	if u.colons && !strings.HasSuffix(prefix, "::") {
		return prefix + " :: "
	}
	return prefix + " "
}

// importPatch adds the USE statements that new code needs, below the routine's heading.
func (u *unit) importPatch() splice.Patch {
	first, last := u.deck.statementAround(u.deck.at(u.routine.Span.Start))
	at := u.deck.cards[last].next()
	if u.routine.NameSpan.Source == nil {
		at = u.deck.cards[first].begin()
	}
	p := u.newPrinter(ir.Edit{}, u.indentAbove(u.routine.DeclarationsEnd), u.tabs)
	for _, write := range u.imports {
		write(p)
	}
	return splice.Patch{Start: at, End: at, Text: splice.Join(p.out)}
}

// indentAbove returns the indentation of the statement above an offset.
func (u *unit) indentAbove(offset int) string {
	for i := u.deck.at(offset) - 1; i >= 0; i-- {
		c := &u.deck.cards[i]
		if c.free && c.kind == initial && c.start+c.head() == u.routine.Span.Start && u.routine.NameSpan.Source != nil {
			return c.indent() + u.step
		}
		if c.kind == initial {
			return c.indent()
		}
	}
	return ""
}

// bind declares a routine of OpenMP's library under the symbol that it has there, whatever
// the compiler's naming. The declaration types its argument or its result.
func (p *printer) bind(kind, name, argument, declaration string) {
	p.conditional(p.word("INTERFACE"))
	p.conditional(p.word(kind+" "+name+"("+argument+") BIND(C, NAME=") + "'" + ir.OneUnderscore.Symbol(name) + "')")
	p.conditional(p.word("USE, INTRINSIC :: ISO_C_BINDING"))
	p.conditional(p.word(declaration))
	p.conditional(p.word("END " + kind))
	p.conditional(p.word("END INTERFACE"))
}

// knowsRoutine reports whether the routine declares one of OpenMP's itself,
// or has all of OpenMP's library in scope.
func (u *unit) knowsRoutine(name string) bool {
	if _, found := u.routine.Scope.Lookup(name); found || u.routine.Names[name] {
		return true
	}
	first, last := u.deck.lines(u.routine.Span)
	return slices.ContainsFunc(u.deck.cards[first:last], func(c card) bool {
		if c.kind != initial {
			return false
		}
		text := squeeze(c.statement())
		return strings.HasPrefix(text, "USE") && strings.HasSuffix(text, "OMP_LIB") ||
			strings.HasPrefix(text, "INCLUDE") && strings.Contains(text, "OMP_LIB.H")
	})
}
