package ir

import "slices"

// HasDirectiveIn reports whether some text of the file holds a line for the preprocessor, or one that -fopenmp would
// turn into code.
func (f *File) HasDirectiveIn(text Span) bool {
	holds := func(offset int) bool { return text.Start <= offset && offset < text.End }
	startsOrEnds := func(group Conditional) bool { return holds(group.Span.Start) || holds(group.Span.End-1) }
	includes := func(include Include) bool { return include.Line.Overlaps(text) }
	return slices.ContainsFunc(f.Anchors, holds) || slices.ContainsFunc(f.Conditionals, startsOrEnds) ||
		slices.ContainsFunc(f.Includes, includes) || slices.ContainsFunc(f.DormantLines, text.Overlaps)
}
