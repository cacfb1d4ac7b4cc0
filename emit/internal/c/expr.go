package c

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

const (
	sequence splice.Level = iota
	assignment
	choice
	disjunction
	conjunction
	bitOr
	bitXor
	bitAnd
	equality
	ordering
	shift
	sum
	product
	prefix
	primary
)

var operators = map[ir.Op]struct {
	text  string
	level splice.Level
}{
	ir.Add: {"+", sum}, ir.Sub: {"-", sum}, ir.Mul: {"*", product}, ir.Div: {"/", product}, ir.Rem: {"%", product},
	ir.Neg: {"-", prefix}, ir.Plus: {"+", prefix}, ir.Not: {"!", prefix}, ir.BitNot: {"~", prefix},
	ir.Eq: {"==", equality}, ir.Ne: {"!=", equality}, ir.Eqv: {"==", equality}, ir.Neqv: {"!=", equality},
	ir.Lt: {"<", ordering}, ir.Le: {"<=", ordering}, ir.Gt: {">", ordering}, ir.Ge: {">=", ordering},
	ir.And: {"&&", conjunction}, ir.AndThen: {"&&", conjunction}, ir.Or: {"||", disjunction}, ir.OrElse: {"||", disjunction},
	ir.BitAnd: {"&", bitAnd}, ir.BitOr: {"|", bitOr}, ir.BitXor: {"^", bitXor},
	ir.Shl: {"<<", shift}, ir.Shr: {">>", shift}, ir.Comma: {",", sequence},
}

func atom(text string) splice.Term { return splice.Term{Text: text, Level: primary} }

// expr spells e; a missing expression is empty.
func (u *unit) expr(e ir.Expr) string {
	if e == nil {
		return ""
	}
	return u.term(e).Text
}

// value spells e where a comma would mean something else.
func (u *unit) value(e ir.Expr) string { return u.term(e).At(assignment) }

func (u *unit) values(list []ir.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = u.typed(e).At(assignment)
	}
	return strings.Join(texts, ", ")
}

// hasText reports whether the source spells a node, whatever is defined.
func (u *unit) hasText(n *ir.Node) bool {
	return n.HasText() && n.Span.End > n.Span.Start && !u.layoutOf(n.Span.Source).interrupted(n.Span.Start, n.Span.End)
}

// located returns the text at a node, which is all there is of one that is not modelled.
func (u *unit) located(n *ir.Node) string {
	if n.Span.Source == nil {
		panic("emit: a new node has no spelling in C")
	}
	return u.layoutOf(n.Span.Source).flatten(n.Span.Start, n.Span.End)
}

func (u *unit) term(e ir.Expr) splice.Term {
	e = splice.Unconverted(e)
	if u.hasText(e.At()) {
		return splice.Term{Text: u.located(e.At()), Level: writtenLevel(e)}
	}
	switch e := e.(type) {
	case *ir.IntConst:
		return integer(e, false)
	case *ir.RealConst:
		return floating(e)
	case *ir.Ref:
		return splice.Term{Text: u.name(e.Var), Level: writtenLevel(e)}
	case *ir.Deref:
		return prefixed("*", u.term(e.X))
	case *ir.AddressOf:
		return prefixed("&", u.term(e.X))
	case *ir.Unary:
		return prefixed(operators[e.Op].text, u.typed(e.X))
	case *ir.Binary:
		return u.binary(e)
	case *ir.Choice:
		then, otherwise := u.operands(e.Then, e.Else, true)
		return splice.Term{Text: u.term(e.Cond).At(equality) + " ? " + then.At(disjunction) + " : " + otherwise.At(disjunction), Level: choice}
	case *ir.Convert:
		return u.cast(e)
	case *ir.Intrinsic:
		return u.intrinsic(e)
	case *ir.Update:
		return u.update(e.Target, e.Value, e.Compound, e.Postfix)
	}
	return atom(u.postfix(e))
}

// writtenLevel returns how tightly the source text of e binds.
func writtenLevel(e ir.Expr) splice.Level {
	switch e := splice.Unconverted(e).(type) {
	case *ir.Unary, *ir.Deref, *ir.AddressOf, *ir.Convert:
		return prefix
	case *ir.Binary:
		return operators[e.Op].level
	case *ir.Choice:
		return choice
	case *ir.Update:
		if !e.Postfix {
			return assignment
		}
	case *ir.IntConst:
		if e.Value < 0 || strings.HasPrefix(string(e.Span.Text()), "sizeof") {
			return prefix
		}
	case *ir.Ref:
		if e.Var.Configurable && e.Var.Value != nil {
			return writtenLevel(e.Var.Value) // a macro may lack its parentheses
		}
	case *ir.OpaqueExpr:
		return sequence
	}
	return primary
}

func (u *unit) postfix(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.StringConst:
		return quoted(e.Value)
	case *ir.RoutineRef:
		return e.Name
	case *ir.Index:
		text := u.term(e.Base).At(primary)
		for _, sub := range slices.Backward(e.Subs) {
			text += "[" + u.expr(sub) + "]"
		}
		return text
	case *ir.Member:
		return u.member(e.Base) + e.Field.Name
	case *ir.Paren:
		return "(" + u.expr(e.X) + ")"
	case *ir.Call:
		return u.term(e.Callee).At(primary) + "(" + u.values(e.Args) + ")"
	case *ir.Aggregate:
		if e.Span.Source == nil {
			return "{" + u.values(e.Items) + "}" // for --dump alone
		}
	}
	return u.located(e.At())
}

// member spells what stands before the name of a field of base.
func (u *unit) member(base ir.Expr) string {
	switch base := base.(type) {
	case *ir.Deref:
		return u.term(base.X).At(primary) + "->"
	case *ir.Member:
		if base.Field.Name == "" {
			return u.member(base.Base)
		}
	}
	return u.term(base).At(primary) + "."
}

// prefixed keeps - -x from becoming --x.
func prefixed(op string, x splice.Term) splice.Term {
	text := x.At(prefix)
	if strings.HasPrefix(text, op) && op != "*" && op != "!" {
		text = "(" + text + ")"
	}
	return splice.Term{Text: op + text, Level: prefix}
}

func signed(text string) splice.Term {
	if strings.HasPrefix(text, "-") {
		return splice.Term{Text: text, Level: prefix}
	}
	return atom(text)
}

func integer(e *ir.IntConst, exact bool) splice.Term {
	suffix := ""
	if e.T.Size >= 8 && (exact || e.Value > math.MaxInt32 || e.Value <= math.MinInt32) {
		suffix = "L"
	}
	switch {
	case e.T.Unsigned && e.T.Size >= 4 && (exact || e.Value < 0 || e.Value > math.MaxInt32):
		return signed(fmt.Sprintf("%dU%s", e.Value, suffix))
	case e.Value == math.MinInt64 || e.Value == math.MinInt32 && suffix == "":
		return splice.Term{Text: fmt.Sprintf("%d%s - 1", e.Value+1, suffix), Level: sum}
	}
	return signed(strconv.FormatInt(e.Value, 10) + suffix)
}

func floating(e *ir.RealConst) splice.Term {
	text := e.Digits
	if !strings.ContainsAny(text, ".eEpP") {
		text += ".0"
	}
	switch e.T.Size {
	case 4:
		text += "f"
	case 16:
		text += "L"
	}
	return signed(text)
}

func quoted(value string) string {
	text := []byte{'"'}
	for _, c := range []byte(value) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\?`, c) >= 0 {
			text = fmt.Appendf(text, `\%03o`, c)
		} else {
			text = append(text, c)
		}
	}
	return string(text) + `"`
}

// typed spells e where its type matters and nothing converts it.
func (u *unit) typed(e ir.Expr) splice.Term {
	if constant, ok := splice.NewConstant(e); ok {
		return integer(constant, true)
	}
	if isPromotion(e) {
		return u.term(e)
	}
	return u.term(splice.Explicit(e))
}

// isPromotion reports whether e only widens a small integer, as C does unasked.
func isPromotion(e ir.Expr) bool {
	from := splice.Unconverted(e).Type()
	return ir.SameScalar(e.Type(), ir.Int32) && (from.Kind == ir.Logical || from.Kind == ir.Integer && from.Size < 4)
}

// operands spells two values of one type so that they meet in that type. If
// they are compared, neither changes its sign unseen, which compilers warn of.
func (u *unit) operands(x, y ir.Expr, compared bool) (left, right splice.Term) {
	t := x.Type()
	_, constant := splice.NewConstant(y)
	switch {
	case !t.IsArithmetic() || !ir.SameScalar(t, y.Type()):
		return u.term(x), u.term(y)
	case compared && losesSign(x):
		return u.typed(x), u.term(y)
	case compared && losesSign(y):
		return u.term(x), u.typed(y)
	case compared && t.Kind == ir.Integer || splice.Anchored(x, t) || splice.Anchored(y, t):
		return u.term(x), u.term(y)
	case constant:
		return u.term(x), u.typed(y)
	}
	return u.typed(x), u.term(y)
}

func losesSign(e ir.Expr) bool {
	x := splice.Unconverted(e)
	value, constant := ir.IntValue(x)
	return e.Type().Unsigned && x.Type().Kind == ir.Integer && !x.Type().Unsigned && !(constant && value >= 0)
}

func (u *unit) binary(e *ir.Binary) splice.Term {
	if e.Op == ir.Pow {
		return u.power(e)
	}
	op := operators[e.Op]
	var x, y splice.Term
	switch {
	case op.level == shift:
		x, y = u.typed(e.X), u.term(e.Y)
	case op.level <= conjunction:
		x, y = u.term(e.X), u.term(e.Y)
	default:
		x, y = u.operands(e.X, e.Y, e.Op.IsComparison())
	}
	// Beyond what the grammar needs, these are the parentheses of -Wparentheses.
	least := op.level + 1
	switch op.level {
	case disjunction, conjunction:
		least = equality
	case bitOr, bitXor, bitAnd, shift:
		least = product
	case equality, ordering:
		least = shift
		if strings.HasPrefix(x.Text, "!") {
			x = atom("(" + x.Text + ")")
		}
	}
	left, right := x.At(least), y.At(least)
	if x.Level == op.level && least != shift {
		left = x.Text
	}
	if y.Level == op.level && op.level <= conjunction {
		right = y.Text
	}
	if e.Op == ir.Comma {
		return splice.Term{Text: left + ", " + right, Level: sequence}
	}
	return splice.Term{Text: left + " " + op.text + " " + right, Level: op.level}
}

// power spells a constant power of two, which is the only kind that new code has.
func (u *unit) power(e *ir.Binary) splice.Term {
	exponent, _ := ir.Literal(e.Y)
	if u.file.Standard >= 1999 {
		return atom(fmt.Sprint("0x1p", exponent))
	}
	return atom(strconv.FormatFloat(math.Ldexp(1, int(exponent)), 'e', -1, 64))
}

func (u *unit) cast(e *ir.Convert) splice.Term {
	if e.T.Kind == ir.Logical && e.T.Size > 1 {
		return prefixed("!", prefixed("!", u.term(e.X)))
	}
	name := u.declaration(unqualified(e.T), "")
	if from := e.X.Type().Kind; (from == ir.Pointer || from == ir.Array) && e.T.Kind == ir.Integer && e.T.Size < 8 {
		name += ")(unsigned long"
	}
	return splice.Term{Text: "(" + name + ")" + u.term(e.X).At(prefix), Level: prefix}
}

func (u *unit) intrinsic(e *ir.Intrinsic) splice.Term {
	if term, ok := u.helpers.call(u, e); ok {
		return term
	}
	name := e.Spelling
	switch {
	case name != "":
	case e.Name == "max" || e.Name == "min":
		return u.term(splice.Extremum(e.Name, e.Args))
	case e.Name == "abs" && e.T.Kind == ir.Integer:
		return u.term(splice.Magnitude(e.Args[0]))
	case e.Name == "mod" && e.T.Kind == ir.Integer:
		return u.term(splice.Operation(ir.Rem, e.Args[0], e.Args[1]))
	case e.Name == "iand":
		return u.term(splice.Operation(ir.BitAnd, e.Args[0], e.Args[1]))
	case e.Name == "merge":
		return u.term(splice.Select(e.Args[2], e.Args[0], e.Args[1]))
	default:
		name = builtinName(e.Name, e.Args[0].Type())
	}
	return atom(name + "(" + u.values(e.Args) + ")")
}

// builtinName names a function of libm in a way that needs no header.
func builtinName(name string, t *ir.Type) string {
	size := t.Size
	if t.Kind == ir.Complex {
		name, size = "c"+name, size/2
	} else if name == "abs" || name == "mod" {
		name = "f" + name
	}
	return "__builtin_" + name + map[int64]string{4: "f", 16: "l"}[size]
}

// update spells an assignment, in its short form if it had one.
func (u *unit) update(target, value ir.Expr, compound, postfix bool) splice.Term {
	step, ok := splice.Unconverted(value).(*ir.Binary)
	if !compound || !ok || splice.Unconverted(step.X) != target {
		return splice.Term{Text: u.term(target).At(prefix) + " = " + u.value(value), Level: assignment}
	}
	op := operators[step.Op].text
	if postfix {
		return atom(u.term(target).At(primary) + op + op)
	}
	return splice.Term{Text: u.term(target).At(prefix) + " " + op + "= " + u.value(step.Y), Level: assignment}
}
