package fortran

import (
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// operatorIntrinsics are the operators that Fortran has only as functions.
var operatorIntrinsics = map[ir.Op]string{
	ir.Rem: "mod", ir.BitAnd: "iand", ir.BitOr: "ior", ir.BitXor: "ieor", ir.Shl: "shiftl", ir.Shr: "shifta",
}

// writtenIntrinsics are names that new code calls and a hint might ask for.
var writtenIntrinsics = strings.Fields(`MAX MAX0 AMAX1 DMAX1 MAXVAL MIN MIN0 AMIN1 DMIN1 MINVAL ABS IABS DABS MOD AMOD DMOD
	SQRT DSQRT IAND AND IOR OR IEOR XOR NOT SHIFTL LSHIFT SHIFTA RSHIFT INT INT8 IFIX IDINT REAL FLOAT SNGL DBLE
	CMPLX LOGICAL MERGE LOC
	TRANSFER KIND MODULO SIZE LBOUND UBOUND ALLOCATED ASSOCIATED PRESENT IS_CONTIGUOUS STORAGE_SIZE HUGE`)

// synonyms are the older names of an intrinsic for INTEGER, REAL and DOUBLE
// PRECISION arguments.
var synonyms = map[string][3]string{
	"max": {"max0", "amax1", "dmax1"}, "min": {"min0", "amin1", "dmin1"},
	"abs": {"iabs", "", "dabs"}, "mod": {"", "amod", "dmod"}, "sqrt": {"", "", "dsqrt"},
	"iand": {"and"}, "ior": {"or"}, "ieor": {"xor"}, "shiftl": {"lshift"}, "shifta": {"rshift"},
}

func (u *unit) hidden(name string) bool {
	return u.routine.Hidden[name] || u.isMacro(name)
}

func (u *unit) call(name string, args ...string) splice.Term {
	return atom(u.noteCall(name) + "(" + u.commas(args...) + ")")
}

// intrinsic spells a generic function, in other words if the routine has taken
// its name for something else.
func (u *unit) intrinsic(name string, t *ir.Type, args ...ir.Expr) splice.Term {
	if u.hidden(name) {
		if synonym := u.synonym(name, args[0].Type()); synonym != "" {
			name = synonym
		} else if term, ok := u.paraphrase(name, t, args); ok {
			return term
		}
	}
	texts := spellAll(args, u.typed)
	if name == "cmplx" && len(args) == 2 {
		texts = append(texts, u.kind(t))
	}
	return u.call(name, texts...)
}

func (u *unit) synonym(name string, t *ir.Type) string {
	var synonym string
	switch names := synonyms[name]; {
	case t.Kind == ir.Integer && t.Size == 4:
		synonym = names[0]
	case t.Kind == ir.Real && t.Size == 4 && !u.promoted:
		synonym = names[1]
	case t.Kind == ir.Real && t.Size == 8 && !u.promoted:
		synonym = names[2]
	}
	if u.hidden(synonym) {
		return ""
	}
	return synonym
}

func (u *unit) paraphrase(name string, t *ir.Type, args []ir.Expr) (splice.Term, bool) {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = splice.Explicit(arg)
	}
	switch {
	case name == "max" || name == "min":
		return u.term(splice.Extremum(name, args)), true
	case name == "abs" && args[0].Type().Kind != ir.Complex:
		return u.intrinsic("max", t, args[0], splice.Prefix(ir.Neg, args[0])), true
	case name == "mod" && t.Kind == ir.Integer:
		whole := splice.Operation(ir.Mul, splice.Operation(ir.Div, args[0], args[1]), args[1])
		return u.term(splice.Operation(ir.Sub, args[0], whole)), true
	case name == "merge" && t.Kind == ir.Logical:
		then := splice.Operation(ir.And, args[2], args[0])
		otherwise := splice.Operation(ir.And, splice.Prefix(ir.Not, args[2]), args[1])
		return u.term(splice.Operation(ir.Or, then, otherwise)), true
	case name == "merge":
		array := func(items ...ir.Expr) string { return u.designator(&ir.Aggregate{Items: items}) }
		mask := array(args[2], splice.Prefix(ir.Not, args[2]))
		return u.call("maxval", array(args[0], args[1]), u.word("MASK=")+mask), true
	}
	return splice.Term{}, false
}

// convert spells an explicit conversion.
func (u *unit) convert(e *ir.Convert) splice.Term {
	x, from, to := splice.Explicit(e.X), e.X.Type().Element(), e.T.Element()
	if from.Kind == ir.Logical && to.Kind == ir.Logical && from.Size != to.Size && !u.hidden("logical") {
		return u.call("logical", u.expr(x), u.kind(to))
	}
	if !to.IsArithmetic() || ir.SameScalar(from, to) {
		return u.typedTerm(x)
	}
	if constant, ok := x.(*ir.IntConst); ok && to.Kind != ir.Complex {
		return u.typedTerm(number(constant.Value, to))
	}
	kind := u.kind(to)
	switch {
	case from.Kind == ir.Logical:
		return u.intrinsic("merge", to, number(1, to), number(0, to), x)
	case to.Kind == ir.Complex:
		return u.call("cmplx", u.expr(x), u.word("KIND=")+kind)
	case to.Kind == ir.Real && kind == "8" && !u.promoted && !u.hidden("dble"):
		return u.call("dble", u.expr(x))
	case to.Kind == ir.Real && !u.hidden("real"):
		return u.call("real", u.expr(x), kind)
	case to.Kind == ir.Integer && kind == "4" && !u.hidden("int"):
		return u.call("int", u.expr(x))
	case to.Kind == ir.Integer && !u.hidden("int"):
		return u.call("int", u.expr(x), kind)
	}
	return u.convertUnnamed(x, to)
}

// convertUnnamed converts x when the usual function's name is taken: by a
// product if the conversion widens, and otherwise by a typed array constructor.
func (u *unit) convertUnnamed(x ir.Expr, to *ir.Type) splice.Term {
	from := x.Type()
	if from.Kind == ir.Integer && to.Kind == ir.Real || from.Kind == to.Kind && from.Size < to.Size {
		return atom("(" + u.typed(number(1, to)) + "*" + u.term(x).At(power) + ")")
	}
	name := "REAL"
	if to.Kind == ir.Integer {
		name = "INTEGER"
	}
	spec := u.word(name) + "(" + strconv.FormatInt(to.Size, 10) + ")"
	return u.call("maxval", strings.Join([]string{"(/", spec, "::", u.expr(x), "/)"}, " "))
}

func number(value int64, t *ir.Type) ir.Expr {
	if t.Kind == ir.Real {
		return &ir.RealConst{Typed: ir.Typed{T: t}, Digits: strconv.FormatInt(value, 10)}
	}
	return splice.Integer(value, t)
}

// noteCall remembers that new code calls an intrinsic, and returns its name in the file's case.
func (u *unit) noteCall(name string) string {
	if !u.routine.Names[strings.ToUpper(name)] {
		u.called = ir.AppendNew(u.called, strings.ToUpper(name))
	}
	return u.word(name)
}

// exposedIntrinsics lists those that only an edit calls, if a module that is not in sight may have taken their names.
func (p *printer) exposedIntrinsics(edit ir.Edit) []string {
	if !p.routine.Scope.IsOpen() || edit.Note == "" || p.isShielded {
		return nil
	}
	trial := p.newUnit(p.routine)
	trial.isShielded = true
	trial.newPrinter(edit, "", false).list(edit.New)
	return trial.called
}

// withIntrinsics prints statements in a scope where some names are the intrinsics, whatever they are in the routine.
func (p *printer) withIntrinsics(names []string, print func()) {
	defer func(was bool) { p.isShielded = was }(p.isShielded)
	p.isShielded = true
	p.statement(p.word("BLOCK"))
	p.nested(func() {
		p.statement(p.declares(p.word("INTRINSIC")) + p.word(strings.Join(names, ", ")))
		print()
	})
	p.statement(p.word("END BLOCK"))
}
