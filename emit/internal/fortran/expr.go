package fortran

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

const (
	definedBinary splice.Level = iota
	equivalence
	disjunction
	conjunction
	negation
	relation
	concatenation
	sum // and a leading sign
	product
	power
	definedUnary
	primary
)

var operators = map[ir.Op]struct {
	text, symbol string
	level        splice.Level
}{
	ir.Add: {"+", "", sum}, ir.Sub: {"-", "", sum}, ir.Neg: {"-", "", sum}, ir.Plus: {"+", "", sum},
	ir.Mul: {"*", "", product}, ir.Div: {"/", "", product}, ir.Pow: {"**", "", power},
	ir.Eq: {".EQ.", "==", relation}, ir.Ne: {".NE.", "/=", relation},
	ir.Lt: {".LT.", "<", relation}, ir.Le: {".LE.", "<=", relation},
	ir.Gt: {".GT.", ">", relation}, ir.Ge: {".GE.", ">=", relation},
	ir.Not: {".NOT.", "", negation}, ir.Concat: {"//", "", concatenation},
	ir.And: {".AND.", "", conjunction}, ir.AndThen: {".AND.", "", conjunction},
	ir.Or: {".OR.", "", disjunction}, ir.OrElse: {".OR.", "", disjunction},
	ir.Eqv: {".EQV.", "", equivalence}, ir.Neqv: {".NEQV.", "", equivalence},
}

func atom(text string) splice.Term { return splice.Term{Text: text, Level: primary} }

// expr spells e; a missing expression is empty.
func (u *unit) expr(e ir.Expr) string {
	if e == nil {
		return ""
	}
	return u.term(e).Text
}

// compact spells a subscript or a bound.
func (u *unit) compact(e ir.Expr) string {
	defer func(was bool) { u.inSubscript = was }(u.inSubscript)
	u.inSubscript = true
	return u.expr(e)
}

func spellAll(list []ir.Expr, spell func(ir.Expr) string) []string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = spell(e)
	}
	return texts
}

func (u *unit) commas(texts ...string) string {
	if u.inSubscript {
		return strings.Join(texts, ",")
	}
	return strings.Join(texts, ", ")
}

// hasText reports whether the source spells a node, whatever is defined.
func (u *unit) hasText(n *ir.Node) bool {
	return n.HasText() && n.Span.End > n.Span.Start && !u.deckOf(n.Span.Source).interrupted(n.Span)
}

// readsAlikeHere reports whether the text of e keeps its meaning in the routine, if it is from another scope.
func (u *unit) readsAlikeHere(e ir.Expr) bool {
	span := e.At().Span
	if span.Overlaps(u.routine.Span) {
		return true
	}
	isModuleFile := slices.ContainsFunc(u.file.Uses, func(m ir.ModuleUse) bool { return m.Source == span.Source })
	return !isModuleFile && !ir.Contains(e, func(x ir.Expr) bool {
		if v := ir.VarOf(x); v != nil {
			return u.routine.NameOf(v) != v.Name
		}
		isNumber := ir.Is[*ir.RealConst](x) || ir.Is[*ir.IntConst](x)
		return isNumber && bytes.ContainsRune(x.At().Span.Text(), '_')
	})
}

func (u *unit) text(span ir.Span) string { return u.deckOf(span.Source).flatten(span.Start, span.End) }

func (u *unit) term(e ir.Expr) splice.Term {
	e = splice.Unconverted(e)
	if u.hasText(e.At()) && u.readsAlikeHere(e) {
		return splice.Term{Text: u.writtenText(e), Level: u.writtenLevel(e)}
	}
	switch e := e.(type) {
	case *ir.IntConst:
		return u.integer(e, false)
	case *ir.RealConst:
		return u.real(e)
	case *ir.Ref:
		if value, ok := ir.IntValue(e); ok && u.routine.NameOf(e.Var) == "" && !e.Span.Overlaps(u.routine.Span) {
			return u.integer(&ir.IntConst{Typed: ir.Typed{T: e.T}, Value: value}, true)
		}
		return splice.Term{Text: u.name(e.Var), Level: u.writtenLevel(e)}
	case *ir.Call:
		return u.callTerm(e)
	case *ir.Unary:
		return u.unary(e)
	case *ir.Binary:
		return u.binary(e)
	case *ir.Choice:
		return u.intrinsic("merge", e.T, e.Then, e.Else, e.Cond)
	case *ir.Convert:
		return u.convert(e)
	case *ir.Intrinsic:
		return u.intrinsicCall(e)
	}
	return atom(u.designator(e))
}

// writtenText returns that of e, with the repairs that keep its value off the stack. A designator takes no room.
func (u *unit) writtenText(e ir.Expr) string {
	isDesignator := ir.Is[*ir.Ref](e) || ir.Is[*ir.Member](e) || ir.Is[*ir.Index](e) || ir.Is[*ir.Triplet](e)
	if !isDesignator && (e.Type().Kind == ir.Array || ir.Is[*ir.Call](e)) {
		if text, ok := u.repairedText(e.At().Span); ok {
			return text
		}
	}
	return u.text(e.At().Span)
}

// writtenLevel returns how tightly the source text of e binds.
func (u *unit) writtenLevel(e ir.Expr) splice.Level {
	switch e := splice.Unconverted(e).(type) {
	case *ir.Unary:
		if op, ok := operators[e.Op]; ok {
			return op.level
		}
	case *ir.Binary:
		if op, ok := operators[e.Op]; ok {
			return op.level
		}
	case *ir.IntConst:
		if e.Value < 0 {
			return sum
		}
	case *ir.RealConst:
		return signed(e.Digits).Level
	case *ir.Ref:
		if e.Var.Value != nil && u.isMacro(e.Var.Name) {
			return u.writtenLevel(e.Var.Value)
		}
	case *ir.Call:
		_, level := operatorOf(e)
		return level
	case *ir.OpaqueExpr:
		return definedBinary
	}
	return primary
}

// designator spells the expressions that never need parentheses.
func (u *unit) designator(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.StringConst:
		if e.Hollerith {
			return strconv.Itoa(len(e.Value)) + "H" + e.Value
		}
		return "'" + strings.ReplaceAll(e.Value, "'", "''") + "'"
	case *ir.RoutineRef:
		if u.cloned[strings.ToUpper(e.Name)] != nil {
			return u.word(e.Name)
		}
		return e.Name
	case *ir.LabelRef:
		return "*" + strconv.Itoa(u.current(e.Label.Number))
	case *ir.Index:
		return u.expr(e.Base) + "(" + strings.Join(spellAll(e.Subs, u.compact), ",") + ")"
	case *ir.Triplet:
		if e.Step == nil {
			return u.compact(e.Lo) + ":" + u.compact(e.Hi)
		}
		return u.compact(e.Lo) + ":" + u.compact(e.Hi) + ":" + u.compact(e.Step)
	case *ir.Substring:
		return u.expr(e.Base) + "(" + u.compact(e.Lo) + ":" + u.compact(e.Hi) + ")"
	case *ir.Member:
		return u.expr(e.Base) + "%" + e.Field.Name
	case *ir.Deref:
		return u.expr(e.X)
	case *ir.AddressOf:
		return u.noteCall("LOC") + "(" + u.expr(e.X) + ")"
	case *ir.Paren:
		return "(" + u.expr(e.X) + ")"
	case *ir.Inline:
		return "(" + u.typed(e.Expansion) + ")"
	case *ir.ImpliedDo:
		return "(" + u.commas(append(spellAll(e.Items, u.expr), u.control(e.Index, e.Lo, e.Hi, e.Step))...) + ")"
	case *ir.Aggregate:
		return u.constructor(e)
	}
	return u.located(e.At())
}

// located falls back on the span of a node that only its source can spell.
func (u *unit) located(n *ir.Node) string {
	if n.Span.Source == nil {
		panic("emit: a new node has no spelling in Fortran")
	}
	return u.text(n.Span)
}

// control spells what follows DO.
func (u *unit) control(index *ir.Var, lo, hi, step ir.Expr) string {
	text := u.name(index) + " = " + u.expr(lo) + ", " + u.expr(hi)
	if step != nil {
		text += ", " + u.expr(step)
	}
	return text
}

// typed spells e where its type matters and nothing converts it.
func (u *unit) typed(e ir.Expr) string {
	if e == nil {
		return ""
	}
	return u.typedTerm(e).Text
}

func (u *unit) typedTerm(e ir.Expr) splice.Term {
	if constant, ok := splice.NewConstant(e); ok {
		return u.integer(constant, true)
	}
	return u.term(splice.Explicit(e))
}

func signed(text string) splice.Term {
	if strings.HasPrefix(text, "-") {
		return splice.Term{Text: text, Level: sum}
	}
	return atom(text)
}

func (u *unit) integer(e *ir.IntConst, exact bool) splice.Term {
	switch {
	case e.T.Kind == ir.Logical && e.Value != 0:
		return atom(u.word(".TRUE."))
	case e.T.Kind == ir.Logical:
		return atom(u.word(".FALSE."))
	case e.Value == math.MinInt64:
		return signed(fmt.Sprintf("%d_8 - 1", e.Value+1))
	case e.Value == math.MinInt32 && e.T.Size == 4:
		return signed(fmt.Sprintf("%d - 1", e.Value+1))
	case e.Value > math.MaxInt32 || e.Value <= math.MinInt32:
		return signed(fmt.Sprintf("%d_8", e.Value))
	case exact && e.T.Size != 4:
		return signed(fmt.Sprintf("%d_%s", e.Value, u.kind(e.T)))
	}
	return signed(strconv.FormatInt(e.Value, 10))
}

func (u *unit) real(e *ir.RealConst) splice.Term {
	mantissa, exponent, scaled := strings.Cut(strings.ToUpper(e.Digits), "E")
	isNamed := u.kindName(e.T) != ""
	if e.T.Size == 8 && !u.promoted && !isNamed {
		if !scaled {
			exponent = "0"
		}
		return signed(u.word(mantissa + "D" + exponent))
	}
	text := u.word(e.Digits)
	if !scaled && !strings.Contains(text, ".") {
		text += ".0"
	}
	if e.T.Size != 4 || u.promoted || isNamed {
		text += "_" + u.kind(e.T)
	}
	return signed(text)
}

func (u *unit) unary(e *ir.Unary) splice.Term {
	if e.Op == ir.BitNot {
		return u.intrinsic("not", e.T, e.X)
	}
	op := operators[e.Op]
	text := u.word(op.text)
	if e.Op == ir.Not && !u.tight {
		text += " "
	}
	level := op.level + 1
	if e.Op == ir.Not {
		level = primary // .NOT. A .LT. B is legal, but misleads
	}
	return splice.Term{Text: text + u.typedTerm(e.X).At(level), Level: op.level}
}

func (u *unit) binary(e *ir.Binary) splice.Term {
	if name, ok := operatorIntrinsics[e.Op]; ok {
		return u.intrinsic(name, e.T, e.X, e.Y)
	}
	op := operators[e.Op]
	left, right := op.level, op.level+1
	switch op.level {
	case power:
		left, right = right, left
	case relation:
		left = right
	case conjunction, disjunction:
		// Readers do not all remember that .AND. binds tighter than .OR.
		x, y := u.term(e.X), u.term(e.Y)
		return splice.Term{Text: clause(x, op.level) + " " + u.word(op.text) + " " + clause(y, op.level), Level: op.level}
	}
	x, y := u.operands(withoutIdleWidening(e))
	text := u.word(op.text)
	if u.symbolic && op.symbol != "" {
		text = op.symbol
	}
	if op.level < product && !u.inSubscript && !(op.level == relation && u.tight) {
		text = " " + text + " "
	}
	return splice.Term{Text: x.At(left) + text + y.At(right), Level: op.level}
}

// withoutIdleWidening drops a new conversion of an integer that is only compared with a number that it can hold.
func withoutIdleWidening(e *ir.Binary) *ir.Binary {
	wide, isConverted := e.X.(*ir.Convert)
	number, isNumber := splice.NewConstant(e.Y)
	if !e.Op.IsComparison() || !isConverted || !isNumber || wide.Span.Source != nil {
		return e
	}
	if from := wide.X.Type(); from.Kind != ir.Integer || from.Size > wide.T.Size || !from.Holds(number.Value) {
		return e
	}
	return &ir.Binary{Typed: e.Typed, Op: e.Op, X: wide.X, Y: e.Y}
}

func clause(t splice.Term, level splice.Level) string {
	if t.Level == level {
		return t.Text
	}
	return t.At(negation)
}

// operands spells both sides of an operator so that it works in its own type.
func (u *unit) operands(e *ir.Binary) (x, y splice.Term) {
	_, constant := splice.NewConstant(e.Y)
	switch {
	case !e.T.IsArithmetic() || splice.Anchored(e.X, e.T) || splice.Anchored(e.Y, e.T):
		return u.term(e.X), u.term(e.Y)
	case constant && e.Op != ir.Pow:
		return u.term(e.X), u.typedTerm(e.Y)
	}
	return u.typedTerm(e.X), u.term(e.Y)
}
