package cpp

import (
	"slices"
	"strings"
)

// Query is a question that only the compiler can answer, such as __has_builtin(x).
// Without an Operand it asks whether the compiler has the Operator at all.
type Query struct{ Operator, Operand string }

// queryOperators are those of gcc and clang, less the two that look for headers.
var queryOperators = strings.Fields(`__has_attribute __has_c_attribute __has_cpp_attribute __has_declspec_attribute
	__has_builtin __has_constexpr_builtin __has_feature __has_extension __has_warning __is_identifier __building_module
	__is_target_arch __is_target_vendor __is_target_os __is_target_environment`)

func (p *preprocessor) isQuery(name string) bool {
	return slices.Contains(queryOperators, name) && p.Answer(Query{Operator: name}) != "0"
}

// expandQuery puts the compiler's answer in front of the input, if name starts a query.
func (p *preprocessor) expandQuery(name Token) bool {
	if !p.isQuery(name.Text) || !p.parenthesisFollows() {
		return false
	}
	operand := p.queryOperand(name.Text)
	// gcc expands the macros in every operand, and clang only in an attribute's name.
	if p.macros["__clang__"] == nil || strings.HasSuffix(name.Text, "_attribute") {
		operand = p.expandAll(operand)
	}
	if len(operand) == 0 {
		p.fail("'%s' needs an operand", name.Text)
	}
	answer := tokensOf(p.Answer(Query{name.Text, Spell(operand)}))
	answer[0].From = name.From
	p.push(context{tokens: answer})
	return true
}

func (p *preprocessor) queryOperand(operator string) []Token {
	return p.arguments(&Macro{Name: operator, params: []string{"operand"}})[0]
}

func isHeaderQuery(name string) bool { return name == "__has_include" || name == "__has_include_next" }

func (p *preprocessor) hasHeader(operator string) bool {
	if !p.parenthesisFollows() {
		p.fail("expected '(' after '%s'", operator)
	}
	header, quoted := p.headerName(p.queryOperand(operator))
	_, found := p.find(header, quoted, operator == "__has_include_next")
	return found
}
