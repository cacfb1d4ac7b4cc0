package fortran

import (
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// imageControl lowers a statement that orders or ends the images of a coarray program. It returns nil for any other.
func (b *builder) imageControl(node ir.Node, stmt *syntax.Statement) ir.Stmt {
	if stop, ok := stmt.Shape.(*syntax.QuietStop); ok {
		return &ir.Opaque{Node: node, What: stmt.Keyword + " with QUIET=", Operands: b.operands(stop.Code, stop.Quiet)}
	}
	switch stmt.Keyword {
	case "SYNC ALL", "SYNC IMAGES", "SYNC MEMORY", "SYNC TEAM", "LOCK", "UNLOCK", "EVENT POST", "EVENT WAIT",
		"FORM TEAM", "CHANGE TEAM", "END TEAM", "FAIL IMAGE":
		operands := b.operands(itemsOf(stmt.Shape.(*syntax.Header).List)...)
		return &ir.Opaque{Node: node, What: "the coarray statement " + stmt.Keyword, Operands: operands}
	}
	return nil
}
