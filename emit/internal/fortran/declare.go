package fortran

import (
	"fmt"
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
		return v.Name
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

// hint leaves room for a suffix within the 31 characters of Fortran 90.
func (u *unit) hint(v *ir.Var) string { return u.word(v.Name[:min(len(v.Name), 26)]) }

// shapeOf returns what stands before and after the name of v in its declaration.
func (u *unit) shapeOf(v *ir.Var) (prefix, shape string) {
	prefix = u.typeName(v.Type.Element())
	switch {
	case v.Lasts:
		return prefix + " ::", u.word(" = .TRUE.")
	case v.Type.Kind != ir.Array:
		return prefix, ""
	case v.OnHeap:
		return prefix + u.word(", ALLOCATABLE ::"), "(:" + strings.Repeat(",:", len(v.Type.Dims)-1) + ")"
	}
	return prefix, u.bounds(v.Type)
}

func (u *unit) bounds(t *ir.Type) string {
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

func (u *unit) typeName(t *ir.Type) string {
	switch {
	case t.Kind == ir.Character && t.Len == nil && t.Size == 0:
		return u.sized("CHARACTER", "*", "(*)")
	case t.Kind == ir.Character && t.Len != nil:
		return u.sized("CHARACTER", u.compact(t.Len), "("+u.compact(t.Len)+")")
	case t.Kind != ir.Character && t.Spelling != "" && !(u.routine.DeclaresEarly && strings.Contains(t.Spelling, "(")):
		return t.Spelling
	case t.Kind == ir.Real && t.Size == 8 && !u.promoted:
		return u.word("DOUBLE PRECISION")
	}
	name, usual := "INTEGER", int64(4)
	switch t.Kind {
	case ir.Logical:
		name = "LOGICAL"
	case ir.Real:
		name = "REAL"
	case ir.Complex:
		name, usual = "COMPLEX", 8
	case ir.Character:
		name, usual = "CHARACTER", 1
	}
	if t.Size != usual || u.promoted && t.IsFloat() {
		return u.sized(name, fmt.Sprint(kindOf(t)), fmt.Sprint(t.Size))
	}
	return u.word(name)
}

// sized spells a type with a parameter: in parentheses in free form, and after a star in fixed form.
func (u *unit) sized(name, parameter, starred string) string {
	if u.file.FreeForm {
		return u.word(name) + "(" + parameter + ")"
	}
	return u.word(name) + "*" + starred
}

// kindOf returns the number by which compilers know the size of a type.
func kindOf(t *ir.Type) int64 {
	if t.Kind == ir.Complex {
		return t.Size / 2
	}
	return t.Size
}

// isPromoted reports whether t looks like the work of -fdefault-real-8.
func isPromoted(t *ir.Type) bool {
	if t.Kind != ir.Real {
		return false
	}
	spelling := squeeze(t.Spelling)
	return t.Size == 8 && (spelling == "" || spelling == "REAL") || t.Size == 16 && spelling == "DOUBLEPRECISION"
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
	case u.file.Naming != ir.OneUnderscore:
		p.bind("FUNCTION", threadCounter, "", "INTEGER(C_INT) "+threadCounter)
	default:
		p.conditional(u.declares(u.word("INTEGER")) + u.word(threadCounter))
	}
	for _, write := range u.specifications {
		write(p)
	}
	return splice.Join(p.out)
}

// declares returns what stands before the names in a type statement.
func (u *unit) declares(prefix string) string {
	if u.colons && !strings.HasSuffix(prefix, "::") {
		return prefix + " :: "
	}
	return prefix + " "
}

// indentAbove returns the indentation of the statement above an offset.
func (u *unit) indentAbove(offset int) string {
	for i := u.deck.at(offset) - 1; i >= 0; i-- {
		if c := &u.deck.cards[i]; c.kind == initial {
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
	if u.routine.Names[name] {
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
