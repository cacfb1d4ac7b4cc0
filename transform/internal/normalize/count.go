package normalize

import (
	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// CountLoops makes counted loops of the inner loops that have become fit for it, or that are so only under a test.
// The other outcome of that test is a STOP, which [Specialize] has to rule out.
func CountLoops(f *Form) bool {
	if !ir.ContainsStmt(f.Loop.Body, isUncounted) {
		return false
	}
	code := f.Code()
	recognizer := counted.NewRecognizer(&ir.Routine{Body: code}, f.Site.Replace(code))
	return f.setBody(build.ReplaceStmts(f.Loop.Body, func(s ir.Stmt) ([]ir.Stmt, bool) {
		if !isUncounted(s) {
			return nil, false
		}
		form := recognizer.FormOf(s)
		if form == nil {
			return nil, false
		}
		loop := []ir.Stmt{form.Loop}
		if form.Requires != nil {
			loop = []ir.Stmt{&ir.If{Cond: form.Requires, Then: loop, Else: []ir.Stmt{&ir.Stop{}}}}
		}
		return form.Statements(loop), true
	}))
}

func isUncounted(s ir.Stmt) bool { return ir.Is[*ir.While](s) || ir.Is[*ir.Cycle](s) }
