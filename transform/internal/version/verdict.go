package version

import "github.com/restructure/restructure/parse/ir"

// Verdict is what is safe for a loop, after any enabling transformation.
type Verdict uint8

const (
	Serial Verdict = iota
	// Partial loops have a part that is parallel once distributed.
	Partial
	// Conditional loops are parallel when a run-time test passes.
	Conditional
	Parallel
)

func (v Verdict) String() string {
	return [...]string{"serial", "partial", "conditional", "parallel"}[v]
}

// Phrase is prose about the program. Each %s in Format stands for the next of
// Args, which the writer spells in the source's language. With no Args, Format
// is plain text.
type Phrase struct {
	Format string
	Args   []ir.Expr
}

// Phrasef returns a phrase.
func Phrasef(format string, args ...ir.Expr) Phrase { return Phrase{Format: format, Args: args} }
