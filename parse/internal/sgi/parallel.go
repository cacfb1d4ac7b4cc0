package sgi

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Directive is one of SGI's parallel directives on its way to OpenMP.
type Directive struct {
	// Construct is as in [ir.OpenMP].
	Construct string
	// Defaults are the clauses that flags and earlier directives supply.
	Clauses, Defaults []Clause
}

// Defaults returns the clauses that flags give to every loop.
func (o Options) Defaults() (clauses []Clause) {
	if o.Schedule != "" {
		clauses = append(clauses, Clause{"schedule", o.Schedule})
	}
	if o.Chunk > 0 {
		clauses = append(clauses, Clause{"chunk", strconv.Itoa(o.Chunk)})
	}
	return clauses
}

func last(clauses []Clause, name string) string {
	for _, c := range slices.Backward(clauses) {
		if c.Name == name {
			return c.Text
		}
	}
	return ""
}

func (d Directive) setting(name string) string {
	return cmp.Or(last(d.Clauses, name), last(d.Defaults, name))
}

func (d Directive) list(name string) (items []string) {
	for _, c := range d.Clauses {
		if c.Name == name {
			items = append(items, Items(c.Text)...)
		}
	}
	return items
}

var wholeVariable = regexp.MustCompile(`^(?:[A-Za-z_$][\w$]*|/\w+/)$`)

// OpenMP returns the clauses that mean the same on the statements that d governs.
func (d Directive) OpenMP(body []ir.Stmt, language ir.Language) (clauses []ir.SpelledClause, err error) {
	same := func(a, b string) bool { return a == b || language == ir.Fortran && strings.EqualFold(a, b) }
	var listed []string
	add := func(name, modifier, item string) {
		if !wholeVariable.MatchString(item) {
			err = fmt.Errorf("OpenMP takes only whole variables in a clause, and %s is not one", item)
		}
		if slices.ContainsFunc(listed, func(other string) bool { return same(other, item) }) {
			return
		}
		listed = append(listed, item)
		if i := slices.IndexFunc(clauses, func(c ir.SpelledClause) bool { return c.Name == name && c.Modifier == modifier }); i >= 0 {
			clauses[i].Text += ", " + item
		} else {
			clauses = append(clauses, ir.SpelledClause{Name: name, Modifier: modifier, Text: item})
		}
	}
	for _, item := range d.list("reduction") {
		op := operatorOf(body, func(e ir.Expr) bool { return ir.VarOf(e) != nil && same(ir.VarOf(e).Name, item) })
		if add("reduction", op, item); op == "" && err == nil {
			err = fmt.Errorf("the code does not show one operator that %s is reduced with", item)
		}
	}
	for _, name := range []string{"lastprivate", "firstprivate", "private"} {
		for _, item := range d.list(name) {
			add(name, "", item)
		}
	}
	if d.Construct == "parallel for" && len(body) > 0 {
		// SGI's index keeps its last value unless it is called LOCAL.
		if loop, ok := body[len(body)-1].(*ir.Loop); ok && !loop.Index.Unlistable {
			add("lastprivate", "", loop.Index.Name)
		}
	}
	if strings.HasPrefix(d.Construct, "parallel") {
		clauses = append(clauses, d.team()...)
	}
	if strings.HasSuffix(d.Construct, "for") && err == nil {
		clauses, err = d.withSchedule(clauses)
	}
	if slices.Contains(d.Clauses, Clause{Name: "nowait"}) {
		clauses = append(clauses, ir.SpelledClause{Name: "nowait"})
	}
	return clauses, err
}

var limits = regexp.MustCompile(`^(?:min *=[^;]*;? *)?(?:max *= *([^;]*))?$|^percent *=`)

func (d Directive) team() (clauses []ir.SpelledClause) {
	if test := last(d.Clauses, "if"); test != "" {
		clauses = append(clauses, ir.SpelledClause{Name: "if", Text: test})
	}
	count := d.setting("num_threads")
	if match := limits.FindStringSubmatch(count); match != nil {
		count = match[1]
	}
	if count != "" {
		clauses = append(clauses, ir.SpelledClause{Name: "num_threads", Text: count})
	}
	return clauses
}

func (d Directive) withSchedule(clauses []ir.SpelledClause) ([]ir.SpelledClause, error) {
	schedule, chunk := ir.SpelledClause{Name: "schedule"}, d.setting("chunk")
	switch kind := strings.ToUpper(d.setting("schedule")); {
	case kind == "SIMPLE", kind == "STATIC", kind == "" && chunk == "":
		return clauses, nil
	case kind == "INTERLEAVE", kind == "INTERLEAVED":
		schedule.Modifier, schedule.Text = "static", cmp.Or(chunk, "1")
	case kind == "DYNAMIC", kind == "":
		schedule.Modifier, schedule.Text = "dynamic", chunk
	case kind == "GSS", kind == "GUIDED":
		schedule.Modifier = "guided"
	case kind == "RUNTIME":
		schedule.Modifier = "runtime"
	default:
		return nil, fmt.Errorf("%s is not a schedule", kind)
	}
	return append(clauses, schedule), nil
}
