package fortran

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// This file spells the tests that only guards have, and the functions that a file's guards share.

// helpers lists those that new code has called.
type helpers struct{ called []*helper }

type helper struct {
	rangeTest
	name string
	// user is the first routine that calls it.
	user *unit
}

// rangeTest describes a function that compares a table of ranges.
type rangeTest struct {
	purpose string
	// width is the number of values for each range, and meaning says what they are.
	width   int
	meaning string
	// onOverlap is what follows the test that two ranges overlap.
	onOverlap string
}

// rangeTests holds them by their intrinsics.
var rangeTests = map[string]rangeTest{
	"apart": {"APART", 2, "Each is an address and a length.", "RETURN"},
	"apart_by_columns": {"APART2D", 4, `Each is an address, a length,
!MARKER the rows in use, and the leading dimension or 0.`, `THEN
    IF ($RANGES(4,$IR) .LE. 0 .OR. $RANGES(4,$IR) .NE. $RANGES(4,$JR)) RETURN
    $LGAP = MODULO($LGAP, $NBYTES*$RANGES(4,$IR))
    IF ($LGAP .LT. $NBYTES*$RANGES(3,$IR)) RETURN
    IF ($LGAP .GT. $NBYTES*($RANGES(4,$IR) - $RANGES(3,$JR))) RETURN
   END IF`},
}

// rangeTestText is recursive so that its variables are never static, since threads may call it at once.
// A blank in front is one level of indentation, and a word after a dollar sign is a name that must be free.
const rangeTestText = `!MARKER true if the first ranges, which are written,
!MARKER overlap no others. %s
RECURSIVE LOGICAL FUNCTION NAME($NFIRST, $NALL, $NBYTES, $RANGES)
 INTEGER $NFIRST, $NALL, $NBYTES, $IR, $JR
 INTEGER(8) $RANGES(%d,$NALL), $LGAP
 NAME = .FALSE.
 !MARKER continued
 DO $IR = 1, $NFIRST
  DO $JR = $IR + 1, $NALL
   $LGAP = $RANGES(1,$JR) - $RANGES(1,$IR)
   IF ($LGAP .LT. $NBYTES*$RANGES(2,$IR) .AND. -$LGAP .LT. $NBYTES*$RANGES(2,$JR)) %s
  END DO
 END DO
 NAME = .TRUE.
END FUNCTION`

// call spells an intrinsic that only guards have, if e is one.
func (h *helpers) call(u *unit, e *ir.Intrinsic) (term splice.Term, ok bool) {
	if e.Name == "has_team" {
		u.countsThreads = true
		threads := &ir.Call{Typed: ir.Typed{T: ir.Int32}, Callee: &ir.RoutineRef{Name: u.word(threadCounter)}}
		return u.term(splice.Operation(ir.Gt, threads, splice.Integer(1, ir.Int32))), true
	}
	test, ok := rangeTests[e.Name]
	if !ok {
		return term, false
	}
	var ranges []string
	for values := range slices.Chunk(e.Args[2:], test.width) {
		ranges = append(ranges, strings.Join(spellAll(values, u.compact), ","))
	}
	table := u.word("[INTEGER(8) :: ") + strings.Join(ranges, ", ") + "]"
	arguments := u.commas(u.expr(e.Args[0]), strconv.Itoa(len(ranges)), u.expr(e.Args[1]), table)
	return atom(h.declare(test, u) + "(" + arguments + ")"), true
}

// declare returns the name of a function, which a routine must declare.
func (h *helpers) declare(test rangeTest, u *unit) string {
	i := slices.IndexFunc(h.called, func(other *helper) bool { return other.rangeTest == test })
	if i < 0 {
		i = len(h.called)
		h.called = append(h.called, &helper{test, u.word(u.externalName(test.purpose)), u})
	}
	u.declarations = ir.AppendNew(u.declarations, declaration{u.word("LOGICAL, EXTERNAL ::"), h.called[i].name})
	return h.called[i].name
}

// externalName returns a name that no other file of the program has, since it is made from that of the routine.
func (u *unit) externalName(purpose string) string {
	const longest = 28
	owner := u.routine
	for owner.Host != nil {
		owner = owner.Host
	}
	name := purpose + "_" + owner.Name
	if owner.Module != "" || len(name) > longest {
		sum := sha256.Sum256([]byte(owner.Symbol))
		name = fmt.Sprintf("%s_%X", purpose, sum[:4])
	}
	return splice.NewNamer(func(name string) bool {
		hasIt := func(r *ir.Routine) bool { return r.Names[name] }
		return u.file.Reserved[name] || u.routines[name] || slices.ContainsFunc(u.file.Routines, hasIt)
	}).Fresh(strings.ToUpper(name))
}

// mostLines is what one statement of a guard may take.
const mostLines = 6

// guardStep prints a statement that sets a flag by one of these tests, and reports whether s is one.
func (p *printer) guardStep(s ir.Stmt) bool {
	step, condition := s, ""
	choice, isChoice := s.(*ir.If)
	if isChoice && choice.Short && len(choice.Then) == 1 {
		step = choice.Then[0]
	}
	_, value := ir.ScalarAssignment(step)
	test, ok := value.(*ir.Intrinsic)
	if !ok || test.Name != "has_team" && rangeTests[test.Name].width == 0 {
		return false
	}
	if isChoice {
		condition = p.test("IF", p.expr(choice.Cond)) + " "
	}
	text := condition + p.action(step)
	if test.Name == "has_team" {
		p.conditional(text) // without OpenMP the flag stays clear
		p.unmarked = true
		return true
	}
	p.table(text, p.helpers.declare(rangeTests[test.Name], p.unit))
	return true
}

// table prints a statement that calls a function. Lines break where parentheses are fewest, and at any comma. So the
// call's own parenthesis is hidden meanwhile, as are the commas within short ranges.
func (p *printer) table(text, function string) {
	const opening, comma, shortRange = "\x01", "\x02", 36
	items := strings.Split(strings.Replace(text, function+"(", function+opening, 1), ", ")
	for i, item := range items {
		if len(item) <= shortRange {
			items[i] = strings.ReplaceAll(item, ",", comma)
		}
	}
	text = strings.Join(items, ", ")
	lines := p.layout().statement(0, p.indent, text, p.tabs)
	if len(lines) > mostLines {
		lines = p.layout().statement(0, "", text, p.tabs)
	}
	for _, line := range lines {
		p.line(strings.NewReplacer(opening, "(", comma, ",").Replace(line))
	}
	p.unmarked = true
}

// patches returns the definitions of the functions that have been called, at the end of the file.
func (h *helpers) patches() (patches []splice.Patch) {
	for _, called := range h.called {
		patches = append(patches, called.definition())
	}
	return patches
}

func (h *helper) definition() splice.Patch {
	u := h.user
	namer := splice.NewNamer(func(name string) bool { return u.file.Reserved[name] })
	changes := []string{"NAME", h.name, "MARKER", ir.Marker}
	for _, local := range []string{"NFIRST", "NALL", "NBYTES", "RANGES", "IR", "JR", "LGAP"} {
		changes = append(changes, "$"+local, namer.Fresh(local))
	}
	p := u.newPrinter(ir.Edit{}, "", u.tabs)
	if text := u.file.Source.Text; text[len(text)-1] != '\n' {
		p.line("")
	}
	p.line("")
	template := fmt.Sprintf(rangeTestText, h.meaning, h.width, h.onOverlap)
	for line := range strings.SplitSeq(strings.NewReplacer(changes...).Replace(template), "\n") {
		text := strings.TrimLeft(line, " ")
		depth := len(line) - len(text)
		if !u.file.FreeForm {
			depth = max(depth-1, 0)
		}
		p.indent = strings.Repeat(u.step, depth)
		if comment, ok := strings.CutPrefix(text, "!"); ok {
			p.line(u.comment(p.indent, comment))
		} else {
			p.statement(u.word(text))
		}
	}
	end := len(u.file.Source.Text)
	return splice.Patch{Start: end, End: end, Text: splice.Join(p.out)}
}
