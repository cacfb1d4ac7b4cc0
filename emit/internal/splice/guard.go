package splice

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Conditions knows which #if groups of a routine a proof may have leaned on.
type Conditions struct {
	groups []group
	fold   func(string) string
}

type group struct {
	ir.Conditional
	words map[string]bool
}

// ConditionsOf collects the groups that overlap a routine.
func ConditionsOf(file *ir.File, routine *ir.Routine) Conditions {
	c := Conditions{fold: func(name string) string { return name }}
	if file.Language == ir.Fortran {
		c.fold = strings.ToUpper
	}
	for _, conditional := range file.Conditionals {
		if !conditional.Span.Overlaps(routine.Span) || conditional.Span.Encloses(routine.Span) {
			continue
		}
		g := group{conditional, map[string]bool{}}
		for _, word := range Words(string(conditional.Span.Text())) {
			g.words[c.fold(word)] = true
		}
		c.groups = append(c.groups, g)
	}
	return c
}

// Mentions reports whether any arm of a group, read or not, has a name.
func (c Conditions) Mentions(name string) bool {
	return slices.ContainsFunc(c.groups, func(g group) bool { return g.words[c.fold(name)] })
}

// IsWordByte reports whether c can be part of a name or a number.
func IsWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$'
}

// Words splits text into its names and numbers.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r >= 0x80 || !IsWordByte(byte(r)) })
}

// Test returns the preprocessor expression under which a rewrite of old holds,
// or "" if it always does. The rewrite rests on the meanings of some further names.
func (c Conditions) Test(old ir.Stmt, further ...string) string {
	if len(c.groups) == 0 {
		return ""
	}
	span, names := old.At().Span, append(steeringNames(old), further...)
	var tests []string
	for _, g := range c.groups {
		if g.Span.Encloses(span) || slices.Contains(tests, g.Test) {
			continue
		}
		if g.Span.Overlaps(span) || slices.ContainsFunc(names, func(name string) bool { return g.words[c.fold(name)] }) {
			tests = append(tests, g.Test)
		}
	}
	if len(tests) > 1 {
		return "(" + strings.Join(tests, ") && (") + ")"
	}
	return strings.Join(tests, "")
}

// steeringNames lists the variables that s assigns or uses in a subscript or a bound.
func steeringNames(s ir.Stmt) []string {
	var names []string
	add := func(e ir.Expr) {
		ir.Inspect(e, func(x ir.Expr) bool {
			if ref, ok := x.(*ir.Ref); ok {
				names = append(names, ref.Var.Name)
			}
			return true
		})
	}
	ir.Walk([]ir.Stmt{s}, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign:
			add(s.Target)
		case *ir.Loop:
			names = append(names, s.Index.Name)
			ir.Exprs(s, add)
		case *ir.While:
			ir.Exprs(s, add)
		}
		return true
	})
	ir.WalkExprs([]ir.Stmt{s}, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Index:
			for _, sub := range e.Subs {
				add(sub)
			}
		case *ir.Deref:
			add(e.X)
		case *ir.Update:
			add(e.Target)
		}
		return true
	})
	return names
}

// Interleave puts each run of new lines under #if test. The original lines
// between the runs stay outside.
func Interleave(test string, lines []Line, eol string) []Line {
	var out []Line
	for i, line := range lines {
		if !line.Original && (i == 0 || lines[i-1].Original) {
			out = append(out, Line{Text: "#if " + test + eol})
		}
		out = append(out, line)
		if !line.Original && (i == len(lines)-1 || lines[i+1].Original) {
			out = append(out, Line{Text: "#endif" + eol})
		}
	}
	return out
}

// Choose puts the new lines under #if test and the original under #else.
func Choose(test string, lines, original []Line, eol string) []Line {
	return slices.Concat([]Line{{Text: "#if " + test + eol}}, lines,
		[]Line{{Text: "#else" + eol}}, original, []Line{{Text: "#endif" + eol}})
}
