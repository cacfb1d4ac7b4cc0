package calls

import "github.com/restructure/restructure/parse/ir"

// This file tells other analyses of the whole program what it is made of, and what lies around it.

// Files returns the program's files, in the order of their paths.
func (g *Graph) Files() []*ir.File { return g.files }

// IsLibrary reports whether the exported routines may have other callers, whatever main program is among the files.
func (g *Graph) IsLibrary() bool { return g.isLibrary }

// IsSealed reports whether a routine out of sight is known to name nothing of the files; see [Graph.Seal].
func (g *Graph) IsSealed(symbol string) bool { return g.sealed[symbol] }
