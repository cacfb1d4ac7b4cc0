package polyhedral

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// String writes the set in the notation that [Parse] reads.
func (a *Set) String() string {
	names := a.names()
	var pieces []string
	for _, piece := range a.pieces {
		pieces = append(pieces, a.tuples(names)+a.formula(piece, names))
	}
	text := "{ " + cmp.Or(strings.Join(pieces, "; "), a.tuples(names)+" : false") + " }"
	if len(a.params) > 0 {
		return tuple(a.params) + " -> " + text
	}
	return text
}

// names returns a distinct name for each visible column.
func (sp space) names() []string {
	names := slices.Clone(sp.params)
	for i, name := range sp.dims {
		if i < sp.inputs || sp.inputs == 0 {
			names = appendDistinct(names, cmp.Or(name, fmt.Sprint("i", i)))
		} else {
			names = appendDistinct(names, cmp.Or(name, fmt.Sprint("o", i-sp.inputs)))
		}
	}
	return names
}

func appendDistinct(names []string, name string) []string {
	for slices.Contains(names, name) {
		name += "'"
	}
	return append(slices.Clip(names), name)
}

func tuple(names []string) string { return "[" + strings.Join(names, ", ") + "]" }

func (sp space) tuples(names []string) string {
	dims := names[len(sp.params):]
	if sp.inputs == 0 {
		return tuple(dims)
	}
	return tuple(dims[:sp.inputs]) + " -> " + tuple(dims[sp.inputs:])
}

func (a *Set) formula(piece *system, names []string) string {
	if len(piece.rows) == 0 {
		return ""
	}
	for i := range piece.locals(a.visible()) {
		names = appendDistinct(names, fmt.Sprint("e", i))
	}
	text := printer{&a.numbers, names}.conjunction(piece.rows)
	if locals := names[a.visible():]; len(locals) > 0 {
		text = "exists (" + strings.Join(locals, ", ") + " : " + text + ")"
	}
	return " : " + text
}

// printer writes each row as a bound on its last term, its subject.
type printer struct {
	numbers *arithmetic
	names   []string
}

func subject(r row) term { return r.terms[len(r.terms)-1] }

// conjunction joins a lower and an upper bound on one subject: 0 <= i < n.
func (p printer) conjunction(rows []row) string {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(subject(a).col-subject(b).col, side(subject(a).coef)-side(subject(b).coef))
	})
	var parts []string
	for ; len(rows) > 0; rows = rows[1:] {
		r, t := rows[0], subject(rows[0])
		name := p.form([]term{t}, 0, t.coef.sign())
		upper := slices.IndexFunc(rows, func(u row) bool { return !u.eq && subject(u) == term{t.col, -t.coef} })
		switch bound, orEqual := p.bound(r); {
		case r.eq:
			parts = append(parts, name+" = "+bound)
		case t.coef < 0:
			parts = append(parts, name+" <"+orEqual+" "+bound)
		case upper < 0:
			parts = append(parts, name+" >"+orEqual+" "+bound)
		default:
			top, orTop := p.bound(rows[upper])
			parts = append(parts, bound+" <"+orEqual+" "+name+" <"+orTop+" "+top)
			rows = slices.Delete(rows, upper, upper+1)
		}
	}
	return strings.Join(parts, " and ")
}

// bound returns what r compares its subject with, and "=" unless it does so strictly.
func (p printer) bound(r row) (text, orEqual string) {
	rest, sign := r.terms[:len(r.terms)-1], -subject(r).coef.sign()
	if r.k == -1 && len(rest) > 0 && !r.eq {
		return p.form(rest, 0, sign), ""
	}
	return p.form(rest, r.k, sign), "="
}

// form writes sign * (terms + k).
func (p printer) form(terms []term, k, sign num) string {
	var text strings.Builder
	write := func(coef num, name string) {
		if text.Len() > 0 {
			text.WriteString([]string{" + ", " - "}[side(coef)])
		} else if coef < 0 {
			text.WriteString("-")
		}
		if coef.abs() != 1 || name == "" {
			text.WriteString(p.numbers.toBig(coef.abs()).String())
		}
		text.WriteString(name)
	}
	for _, t := range terms {
		write(sign*t.coef, p.names[t.col])
	}
	if k != 0 || len(terms) == 0 {
		write(sign*k, "")
	}
	return text.String()
}
