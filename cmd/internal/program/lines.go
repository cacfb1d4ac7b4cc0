package program

import "github.com/restructure/restructure/parse/ir"

// LastLine returns the line on which a span ends. Like [ir.Span.Presumed], it follows line markers.
func LastLine(span ir.Span) int {
	span.Start = max(span.Start, span.End-1)
	_, line := span.Presumed()
	return line
}
