package ir

// Translation gives the OpenMP directives that stand in for one of SGI's. A
// compiler does not know the original, so a writer always carries it out.
type Translation struct {
	// Span is the directive in the file's own Source: in Fortran, its whole lines.
	// It is empty where a flag asks for a directive that has no original.
	Span       Span
	Directives []SpelledDirective
}

// SpelledDirective is like [OpenMP], with operands that are only text.
type SpelledDirective struct {
	Construct string
	// End marks the directive that closes a Fortran construct.
	End     bool
	Clauses []SpelledClause
}

// SpelledClause is like [Clause]. The list that belongs to the construct itself has no Name.
type SpelledClause struct{ Name, Modifier, Text string }
