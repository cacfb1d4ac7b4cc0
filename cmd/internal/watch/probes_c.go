package watch

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/restructure/restructure/parse/ir"
)

// This file puts probes into C. No line moves, and the compiler's cleanup finds every way out of the loop.
//
//	for (i = 0; i < n; i++)    =>    { int run __attribute__((cleanup(leave))) = enter(); for (i = 0; i < n; i++)
//	    a[k[i]] = i;                     if (iterate() && (name(&i, sizeof i), ..., 0)) ; else a[k[i]] = i; ;}

func whyNoProbesInC(stmt ir.Stmt) string {
	loop, ok := stmt.(*ir.While)
	if !ok {
		return "it is made of jumps"
	}
	if len(loop.Body) == 0 {
		return "its body is empty"
	}
	if body := loop.Body[0].At().Span; body.Source != loop.Span.Source || body.Start <= loop.Span.Start {
		return "it is inside a macro"
	}
	if first := loop.Body[0]; first.At().Pinned && ir.IsLoop(first) {
		return "a pragma or a macro starts its body"
	}
	return ""
}

// insertion is text to go before the byte at an offset.
type insertion struct {
	offset int
	text   string
}

// withProbesInC takes the loops outer before inner.
func withProbesInC(file *ir.File, loops []*subject) (text []byte) {
	if len(loops) == 0 {
		return nil
	}
	source := bytes.Clone(file.Source.Text)
	var closings, openings []insertion
	for _, l := range loops {
		text = fmt.Appendf(text, "int %s(void), %s(void);\nvoid %s(int *);\n",
			l.probe(enter), l.probe(iterate), l.probe(leave))
		names := ""
		for k, v := range l.variables {
			text = fmt.Appendf(text, "void %s(const volatile void *, __SIZE_TYPE__);\n", l.probe(naming(k)))
			if v.isTarget {
				names += fmt.Sprintf("%s(%s, 0), ", l.probe(naming(k)), v.Name)
			} else {
				names += fmt.Sprintf("%s(&%s, sizeof %[2]s), ", l.probe(naming(k)), v.Name)
			}
		}
		span, body := l.stmt.At().Span, repeated(l.stmt)[0].At().Span
		const entry = "{ int %s __attribute__((cleanup(%s))) = %s(); "
		openings = append(openings,
			insertion{span.Start, fmt.Sprintf(entry, l.probe("run"), l.probe(leave), l.probe(enter))},
			insertion{body.Start, fmt.Sprintf(" if (%s() && (%s0)) ; else ", l.probe(iterate), names)})
		closings = append(closings, insertion{span.End, ";}"})
		dropRegisters(source[l.routine.Span.Start:l.routine.Span.End])
	}
	text = fmt.Appendf(text, "#line 1 %s\n", strconv.Quote(file.Source.Path))
	insertions := slices.Concat(closings, openings)
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	copied := len(source) - len(bytes.TrimPrefix(source, []byte("\ufeff")))
	for _, in := range insertions {
		text = append(append(text, source[copied:in.offset]...), in.text...)
		copied = in.offset
	}
	return append(text, source[copied:]...)
}

// withInlineDefinitions adds to a file's text, which is nil if it has no probes, the external definitions of its
// inline functions. The program may have none, if it relies on inlining, which the watched build does without.
func withInlineDefinitions(file *ir.File, text []byte) []byte {
	for _, r := range file.Routines {
		if link := file.Linkage[r.Name]; link == nil || !link.Inline {
			continue
		}
		if text == nil {
			text = bytes.Clone(file.Source.Text)
		}
		text = fmt.Appendf(text, "\n#undef %s\n#pragma weak %[1]s\nextern __typeof__(%[1]s) %[1]s;\n", r.Name)
	}
	return text
}

// registerKeyword also matches the rest of a declaration that names no type.
var registerKeyword = regexp.MustCompile(`\bregister\b([\s*]*\w+\s*[,;=])?`)

// dropRegisters overwrites the keyword that forbids taking a variable's address.
func dropRegisters(text []byte) {
	for _, match := range registerKeyword.FindAllSubmatchIndex(text, -1) {
		if impliesInt := match[2] >= 0; impliesInt {
			copy(text[match[0]:], "int     ")
		} else {
			copy(text[match[0]:], "        ")
		}
	}
}
