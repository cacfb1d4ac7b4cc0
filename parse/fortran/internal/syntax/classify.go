package syntax

import (
	"slices"
	"strings"
	"sync"
)

// form is a keyword, and the function that parses what follows it.
type form struct {
	keyword, squeezed string
	parse             func(*parser)
}

// forms is filled on first use. It is indexed by first letter, longest keyword first.
var (
	forms     [26][]form
	formsOnce sync.Once
)

func listForms() {
	add := func(parse func(*parser), keywords string) {
		for keyword := range strings.SplitSeq(keywords, ",") {
			list := &forms[keyword[0]-'A']
			*list = append(*list, form{keyword, strings.ReplaceAll(keyword, " ", ""), parse})
		}
	}
	add((*parser).nothing, "CONTINUE,CONTAINS,END,BLOCK,CRITICAL,END ENUM,SEQUENCE,FAIL IMAGE")
	add((*parser).name, "ELSE,EXIT,CYCLE,CASE DEFAULT,CLASS DEFAULT,RANK DEFAULT,PROGRAM,MODULE,BLOCK DATA,"+
		"END DO,END IF,END SELECT,END WHERE,END FORALL,END BLOCK,END ASSOCIATE,END CRITICAL,END TYPE,"+
		"END PROGRAM,END SUBROUTINE,END FUNCTION,END MODULE,END SUBMODULE,END PROCEDURE,END BLOCK DATA")
	add((*parser).listAndName, "SELECT CASE,SELECT TYPE,CASE,ASSOCIATE,SUBMODULE,PARAMETER,ALLOCATE,DEALLOCATE,NULLIFY")
	add((*parser).listAndName, "SELECT RANK,RANK")
	add(guard, "TYPE IS,CLASS IS")
	add(header, "ELSE WHERE,SYNC ALL,SYNC MEMORY,END TEAM")
	add((*parser).listAndName, "SYNC IMAGES,SYNC TEAM,LOCK,UNLOCK,EVENT POST,EVENT WAIT,FORM TEAM,CHANGE TEAM")
	add((*parser).stop, "STOP,ERROR STOP")
	add((*parser).genericBinding, "GENERIC")
	add((*parser).ifStatement, "IF")
	add((*parser).elseIf, "ELSE IF")
	add((*parser).masked, "WHERE,FORALL")
	add((*parser).doStatement, "DO")
	add(goTo, "GO TO")
	add((*parser).assign, "ASSIGN")
	add(items, "CALL,RETURN,PAUSE,PRINT,EQUIVALENCE")
	add(transfer, "WRITE,OPEN,CLOSE,INQUIRE,WAIT")
	add((*parser).transferOrItems, "READ,REWIND,BACKSPACE,END FILE,FLUSH")
	add((*parser).format, "FORMAT")
	add(members, "COMMON,NAMELIST,SAVE,DIMENSION,EXTERNAL,INTRINSIC,INTENT,OPTIONAL,TARGET,ALLOCATABLE,"+
		"VOLATILE,ASYNCHRONOUS,VALUE,PROTECTED,CONTIGUOUS,CODIMENSION,BIND,IMPORT,FINAL,MODULE PROCEDURE")
	add(withOperatorNames(members), "PUBLIC,PRIVATE,INTERFACE,ABSTRACT INTERFACE,END INTERFACE")
	add(withOperatorNames(use), "USE")
	add((*parser).pointer, "POINTER")
	add((*parser).implicitStatement, "IMPLICIT")
	add(header, "IMPLICIT NONE")
	add(data, "DATA")
	add((*parser).typeDefinition, "TYPE")
	add(members, "STRUCTURE,RECORD,STATIC")
	add((*parser).nothing, "END STRUCTURE,UNION,END UNION,MAP,END MAP")
	add((*parser).skip, "ENUM")
	for _, list := range forms {
		slices.SortStableFunc(list, func(a, b form) int { return len(b.squeezed) - len(a.squeezed) })
	}
}

func (p *parser) classify(context Context) {
	s := p.statement
	if text, n := p.rest(), nameLength(p.rest()); n > 0 && strings.HasPrefix(text[n:], ":") && nameLength(text[n+1:]) > 0 {
		s.Construct = &Name{Extent{p.at, p.at + n}, text[:n]}
		p.at += n + 1
	}
	switch text := p.rest(); {
	case !p.isAction && isBareParameter(text) && !p.splitsName(p.at+len("PARAMETER")):
		p.bareParameter()
	case isAssignment(text):
		s.Keyword = AssignmentKeyword
		assignment(p)
	case s.DEC.TypePrints && isTypeOutput(text):
		s.Keyword = "PRINT"
		p.at += len("TYPE")
		items(p)
	case strings.HasPrefix(text, "ENTRY"):
		s.Keyword = "ENTRY"
		p.markWord(keywordToken, s.Keyword)
		p.finishHeading()
	case context != InsideUnit && p.markHeading(context):
		p.finishHeading()
	case typeName(text) != "" && !isLoop(text):
		p.declaration()
	default:
		p.keywordStatement(context)
	}
}

func (p *parser) keywordStatement(context Context) {
	if f := p.findForm(context); f != nil {
		if flag := needs(f.keyword, p.statement.DEC); flag != "" {
			p.fail(p.at, "%s needs %s or -fdec", f.keyword, flag)
		}
		p.statement.Keyword = f.keyword
		p.at += len(f.squeezed)
		f.parse(p)
		return
	}
	if p.markHeading(BetweenUnits) {
		p.fail(p.statement.From, "an END is missing before this %s statement", p.statement.Keyword)
	}
	p.fail(p.at, "syntax error: this is not a Fortran statement")
}

// findForm returns the longest keyword that opens the statement, or nil. In free form, one that is a whole word
// comes first: END BLOCK DATA_IN closes a BLOCK.
func (p *parser) findForm(context Context) (found *form) {
	formsOnce.Do(listForms)
	text := p.rest()
	if text == "" || !isLetter(text[0]) {
		return nil
	}
	candidates := forms[text[0]-'A']
	for i := range candidates {
		switch f := &candidates[i]; {
		case !strings.HasPrefix(text, f.squeezed) || !f.fits(text[len(f.squeezed):], context):
		case !p.splitsName(p.at + len(f.squeezed)):
			return f
		case found == nil:
			found = f
		}
	}
	return found
}

// splitsName reports whether free form shows that the name before an index goes on past it.
func (p *parser) splitsName(at int) bool {
	s := p.statement
	return s.Free && at < p.end && isNamePart(p.code[at]) && !s.FollowsBlank(at)
}

// fits rules out a keyword that is really a shorter one and the start of a name.
func (f form) fits(rest string, context Context) bool {
	switch f.keyword {
	case "MODULE PROCEDURE":
		return context == BetweenProcedures
	case "ELSE IF", "TYPE IS", "CLASS IS":
		return strings.HasPrefix(rest, "(")
	}
	return true
}

// isAssignment tells DO10I=1.5 from DO10I=1,5 and IF(I)=1 from IF(L)I=1.
func isAssignment(text string) bool {
	n := nameLength(text)
	for n > 0 && n < len(text) {
		switch step := groupLength(text[n:]); {
		case step > 0:
			n += step
		case text[n] == '%':
			n += 1 + nameLength(text[n+1:])
		default:
			return text[n] == '=' && !isLoop(text)
		}
	}
	return false
}

func isLoop(text string) bool {
	n := nameLength(text)
	return strings.HasPrefix(text, "DO") && strings.HasPrefix(text[n:], "=") && outerIndex(text[n:], ",") >= 0
}

func (p *parser) skip() {}

func (p *parser) nothing() {
	if p.at < p.end {
		p.fail(p.statement.From, "syntax error: this is not a Fortran statement")
	}
	p.statement.Shape = &Header{}
}

func (p *parser) name() {
	if n := nameLength(p.rest()); p.at+n < p.end {
		p.rejectAt(Extent{p.at + n, p.at + n + 1})
	}
	header(p)
}

func (p *parser) listAndName() {
	if !strings.HasPrefix(p.rest(), "(") {
		p.rejectAt(Extent{p.at, p.end})
	}
	header(p)
}

func (p *parser) ifStatement() {
	group := groupLength(p.rest())
	switch after := p.rest()[group:]; {
	case group > 0 && digits(after) > 0:
		arithmeticIf(p)
	case after == "THEN":
		p.elseIf()
	case group > 0 && after == "":
		p.rejectAt(Extent{p.end, p.end})
	default:
		p.masked()
	}
}

func (p *parser) elseIf() {
	p.markGroup()
	if !p.markWord(keywordToken, "THEN") {
		p.fail(p.at, "syntax error: THEN is missing after the condition")
	}
	header(p)
}

// masked parses a list and the statement after it, if there is one.
func (p *parser) masked() {
	group := groupLength(p.rest())
	action := Extent{p.at + group, p.end}
	if group == 0 || action.From == action.To {
		p.listAndName()
		return
	}
	if p.isAction && (p.statement.Keyword == "IF" || !isAssignment(p.rest()[group:])) {
		p.fail(p.statement.From, "this statement may not follow a logical IF")
	}
	p.end = action.From
	header(p)
	inner := newParser(p.statement.Statement, action)
	inner.isAction = true
	inner.classify(InsideUnit)
	p.statement.Action = inner.statement
}

func (p *parser) doStatement() {
	p.markDigits()
	p.markWord(punctuationToken, ",")
	for _, word := range []string{"WHILE", "CONCURRENT"} {
		if strings.HasPrefix(p.rest(), word+"(") {
			p.markWord(keywordToken, word)
		}
	}
	do(p)
}

func (p *parser) assign() {
	p.markDigits()
	p.markWord(keywordToken, "TO")
	assignLabel(p)
}

// transferOrItems tells READ (5, 10) X from READ 10, X, and REWIND (5) from REWIND (I+1)/2.
func (p *parser) transferOrItems() {
	after := p.rest()[groupLength(p.rest()):]
	if strings.HasPrefix(p.rest(), "(") && (after == "" || strings.IndexByte("*/+-", after[0]) < 0) {
		transfer(p)
	} else {
		items(p)
	}
}

// format checks only the parentheses; the rest is for the run-time library to read.
func (p *parser) format() {
	if n := groupLength(p.rest()); n == 0 || p.at+n < p.end {
		p.fail(p.at+n, "syntax error: the parentheses of this FORMAT statement do not match")
	}
}

func withOperatorNames(parse func(*parser)) func(*parser) {
	return func(p *parser) {
		p.operatorNames = true
		parse(p)
	}
}

func (p *parser) pointer() {
	if strings.HasPrefix(p.rest(), "(") {
		items(p)
	} else {
		members(p)
	}
}

func (p *parser) stop() {
	if outerIndex(p.rest(), ",QUIET=") >= 0 {
		quietStop(p)
	} else {
		items(p)
	}
}
