package fortran

import (
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// This file spells calls in the form that the source gave them, and constructors.

// operatorLevels holds how tightly the operators bind that a program may extend.
var operatorLevels = func() map[string]splice.Level {
	levels := map[string]splice.Level{}
	for _, op := range operators {
		levels[op.text], levels[op.symbol] = op.level, op.level
	}
	return levels
}()

// operatorOf returns the operator that stands for a call, and how tightly it binds.
func operatorOf(call *ir.Call) (string, splice.Level) {
	if call.Form == nil || call.Form.Operator == "" {
		return "", primary
	}
	if level, ok := operatorLevels[strings.ToUpper(call.Form.Operator)]; ok {
		return call.Form.Operator, level
	}
	if len(call.Args) == 1 {
		return call.Form.Operator, definedUnary
	}
	return call.Form.Operator, definedBinary
}

func (u *unit) callTerm(call *ir.Call) splice.Term {
	operator, level := operatorOf(call)
	if operator == "" {
		return atom(u.callee(call) + "(" + u.arguments(call) + ")")
	}
	last := u.typedTerm(call.Args[len(call.Args)-1])
	switch {
	case operator == "=":
		return atom(u.expr(call.Args[0]) + " = " + last.Text)
	case len(call.Args) == 1:
		return splice.Term{Text: operator + last.At(primary), Level: level}
	}
	left, right := level, level+1
	if level == power || level == relation {
		left = right
	}
	if level != product && level != power {
		operator = " " + operator + " "
	}
	return splice.Term{Text: u.typedTerm(call.Args[0]).At(left) + operator + last.At(right), Level: level}
}

// callStatement spells the call of a subroutine, which may be a defined assignment.
func (u *unit) callStatement(e ir.Expr) string {
	if call, ok := e.(*ir.Call); ok && call.Form != nil && call.Form.Operator == "=" {
		return u.callTerm(call).Text
	}
	return u.word("CALL ") + u.expr(e)
}

func (u *unit) callee(call *ir.Call) string {
	if form := call.Form; form != nil && form.Binding != "" {
		return u.expr(call.Args[form.Object]) + "%" + form.Binding
	}
	return u.expr(call.Callee)
}

func (u *unit) arguments(call *ir.Call) string {
	var texts []string
	form := call.Form
	for i, arg := range call.Args {
		if ir.Is[*ir.Absent](arg) || form != nil && form.Binding != "" && i == form.Object {
			continue
		}
		text := u.typed(arg)
		if i < len(call.ByValue) && call.ByValue[i] && call.Interface == nil && !strings.HasPrefix(text, "%") {
			text = u.word("%VAL(") + u.typed(ir.Bare(arg)) + ")"
		}
		if form != nil {
			text = u.keyword(form.Keywords, i) + text
		}
		texts = append(texts, text)
	}
	return u.commas(texts...)
}

// keyword returns what stands before argument i.
func (u *unit) keyword(keywords []string, i int) string {
	if i >= len(keywords) || keywords[i] == "" {
		return ""
	}
	return u.word(keywords[i]) + "="
}

// intrinsicCall spells a function under the name that it was written with, if it was.
func (u *unit) intrinsicCall(e *ir.Intrinsic) splice.Term {
	if isOptimizationTest(e) {
		return u.optimizationTest()
	}
	if term, ok := u.helpers.call(u, e); ok {
		return term
	}
	name := e.Spelling
	// The tree keeps the kind of CMPLX in its type, not among its arguments.
	if strings.EqualFold(name, "cmplx") || name == "" && len(e.Keywords) == 0 {
		return u.intrinsic(e.Name, e.T.Element(), e.Args...)
	}
	if name == "" {
		name = u.noteCall(e.Name)
	}
	texts := spellAll(e.Args, u.typed)
	for i := range texts {
		texts[i] = u.keyword(e.Keywords, i) + texts[i]
	}
	return atom(name + "(" + u.commas(texts...) + ")")
}

// constructor spells that of an array or of a structure.
func (u *unit) constructor(e *ir.Aggregate) string {
	texts := spellAll(e.Items, u.typed)
	if e.T != nil && e.T.Kind == ir.Struct {
		for i := range texts {
			if i >= len(e.T.Fields) || len(texts) != len(e.T.Fields) || e.Fields[i].Name != e.T.Fields[i].Name {
				for ; i < len(texts); i++ {
					texts[i] = e.Fields[i].Name + "=" + texts[i]
				}
				break
			}
		}
		return parameterOf(u.typeName(e.T)) + "(" + u.commas(texts...) + ")"
	}
	items := u.commas(texts...)
	if e.T != nil && (len(texts) == 0 || e.T.Element().Kind == ir.Character && e.T.Element().Size > 0) {
		items = strings.TrimSpace(u.typeName(e.T.Element()) + " :: " + items)
	}
	if u.file.FreeForm {
		return "[" + items + "]"
	}
	return "(/ " + items + " /)"
}
