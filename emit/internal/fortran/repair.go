package fortran

import (
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform"
)

// This file writes the repairs that keep big variables and temporaries off the stack.

const keptStatic = "Kept static: OpenMP would move big local arrays to the stack."

// repairer writes the repairs of one routine.
type repairer struct {
	*unit
	transform.Repairs
	// start is what goes where the body starts.
	start *printer
}

// repair returns the patches for a routine's repairs, and adds their declarations to the unit's.
func (u *unit) repair(repairs transform.Repairs) []splice.Patch {
	r := &repairer{unit: u, Repairs: repairs,
		start: u.newPrinter(ir.Edit{}, u.indentAbove(u.routine.BodyStart), u.tabs)}
	patches := r.save()
	r.allocate()
	r.unsize()
	if r.Lock != nil {
		patches = append(patches, r.lock())
	}
	at := max(u.routine.BodyStart, u.deck.cards[0].start)
	return slices.Concat(patches, r.reworded(), []splice.Patch{{Start: at, End: at, Text: splice.Join(r.start.out)}})
}

// save adds the SAVE statements, each at its variables' own point.
func (r *repairer) save() (patches []splice.Patch) {
	var points []ir.Span
	for _, v := range slices.Concat(r.routine.SavedByFlag, r.Saved) {
		if !slices.Contains(points, v.Local.SavePoint) {
			points = append(points, v.Local.SavePoint)
		}
	}
	for _, point := range points {
		elsewhere := func(v *ir.Var) bool { return v.Local.SavePoint != point }
		byFlag := slices.DeleteFunc(slices.Clone(r.routine.SavedByFlag), elsewhere)
		big := slices.DeleteFunc(slices.Clone(r.Saved), elsewhere)
		write := func(p *printer) {
			p.listing("SAVE ", byFlag)
			if len(big) > 0 {
				p.line(p.comment(p.indent, keptStatic))
				p.listing("SAVE ", big)
			}
		}
		if r.routine.CanDeclare && point.Source == r.file.Source && point.Start == r.routine.DeclarationsEnd {
			r.specifications = append(r.specifications, write)
			continue
		}
		p := r.newPrinter(ir.Edit{}, "", r.tabs)
		if point.Source == r.file.Source {
			p.indent = r.indentAbove(point.Start)
		}
		write(p)
		patch := splice.Patch{Start: point.Start, End: point.End, Text: splice.Join(p.out)}
		if point.Source == r.file.Source {
			patches = append(patches, patch)
		} else {
			r.included = append(r.included, includedPatch{r.routine.Span, point.Source, patch})
		}
	}
	r.specifications = append(r.specifications, func(p *printer) { p.assumptions(r.Assumes) })
	return patches
}

// listing prints a statement that lists variables. The standard limits the number of continuation lines.
func (p *printer) listing(keyword string, vars []*ir.Var) {
	for some := range slices.Chunk(vars, 40) {
		p.statement(p.word(keyword) + strings.Join(p.names(some), ", "))
	}
}

// allocate moves the bounds of each variable from its declaration to an ALLOCATE. A return frees it.
func (r *repairer) allocate() {
	if len(r.Allocated) == 0 {
		return
	}
	r.specifications = append(r.specifications, func(p *printer) {
		p.line(p.comment(p.indent, "Allocated: each call needs its own, and a stack is too small."))
		p.listing("ALLOCATABLE ", r.Allocated)
	})
	for _, v := range r.Allocated {
		r.start.statement(r.deferShape(v))
	}
}

// deferShape takes the bounds out of a variable's declaration, and returns the ALLOCATE that has them.
func (u *unit) deferShape(v *ir.Var) string {
	text, shape := v.Name, v.Local.Shape
	if v.Type.Kind == ir.Array {
		text += "(" + u.text(shape) + ")"
		if deferred := deferredShape(v.Type); v.Local.SharesShape {
			u.insert(v.Decl.End, deferred)
		} else {
			colons := strings.Trim(deferred, "()")
			u.words = append(u.words, splice.Patch{Start: shape.Start, End: shape.End, Text: colons})
		}
	}
	return u.word("ALLOCATE (") + text + ")"
}

func (u *unit) insert(at int, text string) {
	u.words = append(u.words, splice.Patch{Start: at, End: at, Text: text})
}

// allocateInBlocks makes the automatic arrays of BLOCK constructs allocatable, where edits put those on threads.
func (u *unit) allocateInBlocks(edits []ir.Edit) {
	var arrays []*ir.Var
	for _, edit := range edits {
		splice.WalkNew(edit.New, func(s ir.Stmt) {
			if ir.Is[*ir.OpenMP](s) {
				arrays = ir.AppendNew(arrays, build.AutomaticArraysInTeams([]ir.Stmt{s})...)
			}
		})
	}
	for _, v := range arrays {
		declarations := u.declarationsOf(u.blockOf(v))
		_, last := u.deck.lines(declarations[len(declarations)-1].Span)
		if u.afterCard[last] == nil {
			u.afterCard[last] = []string{u.declares(u.word("ALLOCATABLE")) + v.Name}
		} else {
			u.afterCard[last][0] += ", " + v.Name
		}
		u.afterCard[last] = append(u.afterCard[last], u.deferShape(v))
	}
	slices.SortStableFunc(u.words, func(a, b splice.Patch) int { return a.Start - b.Start })
}

// linesAfter returns the statements that are to follow the one that ends on card i.
func (u *unit) linesAfter(i int) []splice.Line {
	if u.afterCard[i] == nil {
		return nil
	}
	first, _ := u.deck.statementAround(i)
	p := u.newPrinter(ir.Edit{}, u.deck.cards[first].indent(), u.deck.cards[first].tabbed())
	for _, text := range u.afterCard[i] {
		p.statement(text)
	}
	return p.out
}

// unsize adds a variable that is zero to the bounds of the arrays in each statement.
func (r *repairer) unsize() {
	if len(r.Unsized) == 0 {
		return
	}
	zero := r.namer.Reserve(ir.NewTemporary(transform.Zero, ir.Int32), r.word(transform.Zero))
	r.specifications = append(r.specifications, func(p *printer) {
		if !slices.ContainsFunc(r.written, func(p splice.Patch) bool { return strings.Contains(p.Text, zero) }) {
			return // edits have replaced all those statements
		}
		p.line(p.comment(p.indent, "Bounds with "+zero+" keep array temporaries off the stack."))
		if r.routine.Pure {
			p.statement(p.declares(p.word("INTEGER")) + zero)
		} else {
			p.statement(p.word("INTEGER :: ") + zero + " = 0")
		}
	})
	if r.routine.Pure {
		r.start.statement(zero + " = 0")
	}
	for _, u := range r.Unsized {
		for _, count := range u.Counts {
			r.insert(count.At().Span.End, "+"+zero)
		}
		for _, array := range u.Arrays {
			r.unsizeArray(array, "+"+zero)
		}
	}
}

func (r *repairer) unsizeArray(array ir.Expr, plusZero string) {
	section, ok := array.(*ir.Index)
	if !ok {
		var ranges []string
		for i := range array.Type().Dims {
			ranges = append(ranges, r.lowerBound(array, i)+plusZero+":")
		}
		r.insert(array.At().Span.End, "("+strings.Join(ranges, ",")+")")
		return
	}
	for i, sub := range section.Subs {
		if triplet, ok := sub.(*ir.Triplet); ok && triplet.Lo != nil {
			r.insert(triplet.Lo.At().Span.End, plusZero)
		} else if ok {
			r.insert(triplet.Span.Start, r.lowerBound(section.Base, i)+plusZero)
		}
	}
}

func (r *repairer) lowerBound(array ir.Expr, dim int) string {
	if value, ok := ir.Literal(array.Type().Dims[dim].Lower); ok {
		return strconv.FormatInt(value, 10)
	}
	return r.word("LBOUND(") + r.expr(array) + "," + strconv.Itoa(dim+1) + ")"
}

// lock takes a lock, and returns the patch that gives it back, to which each RETURN jumps. The lock nests, since old
// code enters a routine again through a function that it was given.
func (r *repairer) lock() splice.Patch {
	lock := r.namer.Reserve(ir.NewTemporary("turn", ir.Int64), r.word("turn"))
	made := r.namer.Reserve(ir.NewTemporary("made", ir.Bool), r.word("made"))
	r.specifications = append(r.specifications, func(p *printer) {
		p.conditional(p.word("INTEGER(8), SAVE :: ") + lock)
		p.conditional(p.word("LOGICAL, SAVE :: ") + made + p.word(" = .FALSE."))
		for _, name := range []string{"OMP_INIT_NEST_LOCK", "OMP_SET_NEST_LOCK", "OMP_UNSET_NEST_LOCK"} {
			if r.file.Naming != ir.OneUnderscore && !r.knowsRoutine(name) {
				p.bind("SUBROUTINE", name, "LOCK", "INTEGER(C_INT64_T) LOCK")
			}
		}
	})
	call := func(action string) string { return r.word("CALL OMP_"+action+"_NEST_LOCK(") + lock + ")" }
	r.start.line(r.comment(r.start.indent, "Calls from several threads take turns with the static arrays."))
	r.start.directive(r.word("CRITICAL (RESTRUCTURED_TURN)"))
	r.start.conditional(r.word("IF (.NOT. ") + made + ") " + call("INIT"))
	r.start.conditional(made + r.word(" = .TRUE."))
	r.start.directive(r.word("END CRITICAL (RESTRUCTURED_TURN)"))
	r.start.conditional(call("SET"))
	first := r.deck.at(r.Lock.Closing.Start)
	closing := &r.deck.cards[first]
	p := r.newPrinter(ir.Edit{}, r.start.indent, closing.tabbed())
	exit := closing.label()
	if exit == 0 && len(r.Lock.Returns) > 0 {
		exit = r.fresh(998)
	}
	for _, leave := range r.Lock.Returns {
		r.words = append(r.words, splice.Patch{Start: leave.Start, End: leave.End,
			Text: r.pair("GO", "TO", r.joinedGoto) + " " + strconv.Itoa(exit)})
	}
	if exit != 0 {
		p.landing(exit)
	}
	p.conditional(call("UNSET"))
	if closing.label() == 0 {
		return splice.Patch{Start: closing.begin(), End: closing.begin(), Text: splice.Join(p.out)}
	}
	return splice.Patch{Start: closing.begin(), End: closing.start + closing.body,
		Text: splice.Join(p.out) + r.layout().margin(closing, 0)}
}

// reworded returns the patches that print anew each statement in which words change.
func (r *repairer) reworded() (patches []splice.Patch) {
	slices.SortStableFunc(r.words, func(a, b splice.Patch) int { return a.Start - b.Start })
	done := -1
	for _, word := range r.words {
		if first, last := r.deck.statementAround(r.deck.at(word.End - 1)); first > done {
			done = first
			patches = append(patches, splice.Patch{Start: r.deck.cards[first].begin(), End: r.deck.cards[last].next(),
				Text: splice.Join(r.repairedLines(first))})
		}
	}
	return patches
}

// repairedLines returns the statement that starts on card i with its words changed, or nil if none are.
func (u *unit) repairedLines(i int) []splice.Line {
	top := &u.deck.cards[i]
	if len(u.words)+len(u.headers) == 0 || top.kind != initial {
		return nil
	}
	statement := u.deck.statementOn(u.file.Source, i)
	words := slices.Concat(u.words, u.headers)
	if _, ok := u.patchedText(statement.Span, words); !ok {
		return nil
	}
	p := u.newPrinter(ir.Edit{}, top.indent(), top.tabbed())
	p.first, p.last = u.deck.statementAround(i)
	for k := p.first; k <= p.last; k++ {
		for _, m := range u.mentions[k] {
			start := u.deck.cards[k].start
			words = append(words, splice.Patch{Start: start + m.from, End: start + m.to, Text: u.digits(m)})
		}
	}
	slices.SortStableFunc(words, func(a, b splice.Patch) int { return a.Start - b.Start })
	text, _ := u.patchedText(statement.Span, words)
	p.labelled(u.labelOn(i), text)
	p.remarks(statement.At())
	return p.out
}

// repairedText returns the text of a span on one line, if repairs change words in it.
func (u *unit) repairedText(span ir.Span) (string, bool) { return u.patchedText(span, u.words) }

func (u *unit) patchedText(span ir.Span, words []splice.Patch) (string, bool) {
	var text strings.Builder
	from := span.Start
	for _, word := range words {
		if span.Source == u.file.Source && span.Start < word.End && word.End <= span.End {
			text.WriteString(u.piece(from, word.Start) + word.Text)
			from = word.End
		}
	}
	if text.Len() == 0 {
		return "", false
	}
	return strings.TrimSpace(text.String() + u.piece(from, span.End)), true
}

// piece returns a part of a statement on one line, with the blank that it starts with.
func (u *unit) piece(from, to int) string {
	if from >= to {
		return ""
	}
	text := u.deck.flatten(from, to)
	if u.file.Source.Text[from] == ' ' && text != "" {
		return " " + text
	}
	return text
}
