package c

import (
	"regexp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds where a function starts on the page, which may be before the first token that the compiler saw:
//
//	#pragma omp declare simd
//	#ifndef SHARED
//	static
//	#endif
//	EXPORT void f(void)

var (
	// specifiers matches the words and attributes with which code ends, if it has not ended a declaration.
	specifiers           = regexp.MustCompile(`((\b__(attribute__|declspec)\s*\([^;{}]*\)|\b[A-Za-z_]\w*)\s*)+$`)
	pragmaOfFunction     = regexp.MustCompile(`^#\s*pragma\s+(omp\s+declare\s+(simd|variant)|acc\s+routine)\b`)
	conditionalDirective = regexp.MustCompile(`^#\s*(if|el|endif)`)
)

// aboveHeading returns the place for a declaration that a routine needs. That is above its comments and all that may
// belong to its heading in some build, but below every definition, which the declaration may need in turn.
func (u *unit) aboveHeading(r *ir.Routine) int {
	// isOptional reports whether a build that has the routine may lack the text before an offset.
	isOptional := func(offset int) bool {
		return slices.ContainsFunc(u.file.Conditionals, func(group ir.Conditional) bool {
			isInside := group.Span.Start < u.page.lineStart(offset) && offset < group.Span.End
			return isInside && !group.Span.Encloses(r.Span)
		})
	}
	at := r.Span.Start
	mustRise := isOptional(at)
	for _, p := range slices.Backward(u.page.overlapping(0, r.Span.Start)) {
		text, start := u.page.text[p.start:min(p.end, r.Span.Start)], p.start
		switch {
		case p.kind == comment:
			continue
		case p.kind == code:
			found := specifiers.FindStringIndex(text)
			if found == nil {
				return u.aboveComments(at)
			}
			start, mustRise = p.start+found[0], true
		case pragmaOfFunction.MatchString(text):
			mustRise = true
		case !conditionalDirective.MatchString(text) || !isOptional(start) && !isOptional(u.page.lineEnd(p.end)):
			return u.aboveComments(at)
		}
		if mustRise && !isOptional(start) {
			at, mustRise = start, false
		}
		if start > p.start {
			break
		}
	}
	return u.aboveComments(at)
}
