package transform

import (
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// nameUnmodelled makes a reason name the construct that the analysis does not follow, where the reader has named it.
func nameUnmodelled(n *pass.Nest, o deps.Obstacle, reason *Reason) {
	what, operands := "", []ir.Expr(nil)
	if e, ok := o.Expr.(*ir.OpaqueExpr); ok {
		what, operands = e.What, []ir.Expr{e}
	} else if s, ok := o.Stmt.(*ir.Opaque); ok {
		what, operands = s.What, s.Operands
	}
	if what == "" {
		if o.Expr != nil && ir.IsWritable(o.Expr) {
			reason.Message = version.Phrasef("the analysis does not follow %s", o.Expr)
		}
		return
	}
	reason.Message = Phrase{Format: "the analysis does not follow " + what}
	if modules := unseenModules(n.File); len(modules) > 0 && lacksType(operands) {
		reason.Hint = Phrase{Format: "if it needs the module " + strings.Join(modules, " or ") +
			", name that module's source on the command line too"}
	}
}

// unseenModules returns the first few modules that a file uses, and whose source is not in sight.
func unseenModules(file *ir.File) (names []string) {
	const most = 3
	for _, use := range file.Uses {
		if use.Source == nil && len(names) < most {
			names = append(names, use.Name)
		}
	}
	return names
}

func lacksType(operands []ir.Expr) bool {
	isUntypedName := func(e ir.Expr) bool { return ir.VarOf(e) != nil && e.Type().Element().Kind == ir.Unknown }
	for _, e := range operands {
		if ir.Contains(e, isUntypedName) {
			return true
		}
	}
	return false
}
