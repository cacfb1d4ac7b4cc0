package transform

import "github.com/restructure/restructure/parse/ir"

// Evidence is what a reviewer needs to know about a loop, beside the decision.
type Evidence struct {
	// Excluded is set if the [Selection] kept the loop from being considered.
	Excluded bool
}

// Reference is one end of a dependence.
type Reference struct {
	Text  Phrase
	Stmt  ir.Stmt
	Write bool
}
