package fortran

import "github.com/restructure/restructure/parse/ir"

// idleUse returns IF (.FALSE.) V = 0, which keeps a compiler from warning that the routine declares V in vain.
// It returns nil for a variable that the routine does not declare.
func (u *unit) idleUse(v *ir.Var) ir.Stmt {
	// A use would make a big array take its room on the stack.
	const smallArray = 4096
	if v.Type.Kind == ir.Array && (v.Type.Size == 0 || v.Type.Size > smallArray) {
		return nil
	}
	t := v.Type.Element()
	_, isNamed := u.routine.Scope.Lookup(v.Name)
	isInConstruct := v.Selector != nil || v.Local != nil && v.Local.IsInBlock
	if !isNamed || isInConstruct || u.routine.Inherits(v) || t.Spelling == "" || !t.IsArithmetic() {
		return nil
	}
	return &ir.If{Cond: ir.NewBool(false), Then: []ir.Stmt{ir.NewAssign(ir.NewRef(v), ir.NewInt(0, ir.Int32))}}
}
