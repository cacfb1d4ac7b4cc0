package syntax

import "strings"

var intrinsicTypes = []string{"INTEGER", "REAL", "DOUBLEPRECISION", "DOUBLECOMPLEX", "COMPLEX", "LOGICAL", "CHARACTER"}

var typeWords = append([]string{"BYTE", "TYPE(", "CLASS(", "PROCEDURE", "ENUMERATOR"}, intrinsicTypes...)

// typeName returns the word that names a type at the start of text, or "".
func typeName(text string) string {
	for _, name := range typeWords {
		if strings.HasPrefix(text, name) {
			return strings.TrimSuffix(name, "(")
		}
	}
	return ""
}

func (p *parser) markType() bool {
	name := typeName(p.rest())
	if name == "" {
		return false
	}
	p.mark(typeToken, len(name))
	if p.markWord(punctuationToken, "*") {
		p.markDigits()
	}
	p.markGroup()
	return true
}

// markAttribute marks a word such as INTENT or RESULT, and its list.
func (p *parser) markAttribute() bool {
	n := nameLength(p.rest())
	if n > 0 {
		p.mark(keywordToken, n)
		p.markGroup()
	}
	return n > 0
}

func (p *parser) declaration() {
	p.statement.Keyword = DeclarationKeyword
	p.markType()
	if outerIndex(p.rest(), "::") >= 0 {
		p.markAttributes()
	}
	declaration(p)
}

func (p *parser) markAttributes() {
	for p.markWord(punctuationToken, ",") && p.markAttribute() {
	}
}

func (p *parser) typeDefinition() {
	p.markAttributes()
	members(p)
	if list := p.statement.Shape.(*Members).Members; len(list) != 1 || list[0].Name == nil {
		p.fail(p.statement.From, "syntax error: this TYPE statement needs one name")
	}
}

func (p *parser) genericBinding() {
	p.markAttributes()
	p.operatorNames = true
	generic(p)
}

func (p *parser) implicitStatement() {
	for p.markType() {
		p.markGroup()
		p.markWord(punctuationToken, ",")
	}
	implicit(p)
}

// markHeading marks the words up to SUBROUTINE or FUNCTION, or changes nothing.
func (p *parser) markHeading(context Context) bool {
	saved := p.scanner
	typed := false
	for {
		switch {
		case !typed && p.markWord(keywordToken, "SUBROUTINE"):
			p.statement.Keyword = "SUBROUTINE"
			return true
		case p.markWord(keywordToken, "FUNCTION") && (!typed || hasParams(p.rest()) && !p.splitsName(p.at)):
			p.statement.Keyword = "FUNCTION"
			return true
		case p.markPrefix(context):
		case !typed && p.markType():
			typed = true
		default:
			p.scanner = saved
			return false
		}
	}
}

func (p *parser) markPrefix(context Context) bool {
	for _, word := range []string{"RECURSIVE", "NON_RECURSIVE", "PURE", "IMPURE", "ELEMENTAL"} {
		if p.markWord(keywordToken, word) {
			return true
		}
	}
	return context == BetweenProcedures && !strings.HasPrefix(p.rest(), "MODULEPROCEDURE") && p.markWord(keywordToken, "MODULE")
}

// hasParams tells REAL FUNCTION S(X) from the array in REAL FUNCTIONS(10).
func hasParams(text string) bool {
	n, open := nameLength(text), strings.IndexByte(text, '(')
	return n > 0 && open > 0 && digits(text[open+1:]) == 0 && outerIndex(text, ",") < 0
}

func (p *parser) finishHeading() {
	if n := nameLength(p.rest()); n > 0 {
		p.mark(nameToken, n)
	}
	if p.markWord(punctuationToken, "*") {
		p.markDigits()
		p.markGroup()
	}
	for p.markGroup(); p.markAttribute(); {
	}
	heading(p)
}
