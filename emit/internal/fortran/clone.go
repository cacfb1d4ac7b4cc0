package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// clone returns the patch that puts a copy of the routine after it.
func (u *unit) clone(clone *transform.Clone) splice.Patch {
	var extra []string
	for _, v := range clone.Extra {
		extra = append(extra, u.reserve(v))
	}
	name := u.word(clone.Name)
	first, last := u.deck.lines(u.routine.Span)
	start, end := u.deck.cards[first].begin(), u.deck.cards[last].next()
	patches := slices.Concat(u.repairs(), u.patches(clone.Edits), u.declarationPatches(), []splice.Patch{
		u.reword(first, func(end int) string { return u.cloneHeading(name, extra, end) }),
		u.reword(last, func(end int) string { return u.cloneEnd(name, last, end) }),
	})
	text := u.eol + u.comment(u.cloneIndent(first), ir.Marker+" a copy of "+u.routine.Name+" "+clone.Purpose()) + u.eol
	if u.deck.cards[last].eol == "" {
		text = u.eol + text
	}
	return splice.Patch{Start: end, End: end,
		Text: text + string(splice.Apply(u.file.Source.Text, start, end, u.breakLines(patches)))}
}

// cloneIndent returns the indentation of the marker above a copy of the routine on card i.
func (u *unit) cloneIndent(i int) string {
	if !u.file.FreeForm {
		return ""
	}
	return u.deck.cards[i].indent()
}

// reword replaces the statement on card i by what text makes of it, given the
// offset at which it ends.
func (u *unit) reword(i int, text func(end int) string) splice.Patch {
	first, last := u.deck.statementAround(i)
	top, bottom := &u.deck.cards[first], &u.deck.cards[last]
	p := u.newPrinter(ir.Edit{}, top.indent(), top.tabbed())
	p.labelled(top.label(), text(bottom.next()))
	return splice.Patch{Start: top.begin(), End: bottom.next(), Text: splice.Join(p.out)}
}

func (u *unit) cloneHeading(name string, extra []string, end int) string {
	r := u.routine
	params := u.deck.flatten(r.ParamsSpan.Start, r.ParamsSpan.End)
	if own := strings.Trim(params, "() \t"); own != "" {
		extra = slices.Insert(extra, 0, own)
	}
	suffix := u.deck.flatten(r.ParamsSpan.End, end)
	if r.Result != nil && strings.EqualFold(r.Result.Name, r.Name) {
		suffix = u.word("RESULT(") + r.Name + ") " + suffix
	}
	prefix := strings.TrimSpace(u.deck.flatten(r.Span.Start, r.NameSpan.Start))
	length := u.deck.flatten(r.NameSpan.End, r.ParamsSpan.Start)
	return strings.TrimSpace(prefix + " " + name + length + "(" + strings.Join(extra, ", ") + ") " + suffix)
}

func (u *unit) cloneEnd(name string, last, end int) string {
	first, _ := u.deck.statementAround(last)
	switch text := u.deck.flatten(u.deck.cards[first].begin(), end); {
	case squeeze(text) == "END":
		return text
	case u.routine.Result != nil:
		return u.word("END FUNCTION ") + name
	}
	return u.word("END SUBROUTINE ") + name
}
