package stack

import "github.com/restructure/restructure/parse/ir"

// NamesBigBlocks reports whether code names COMMON blocks, or groups of an EQUIVALENCE, that a worker's stack could not
// hold. Unless it optimizes, gfortran 12 gives a parallel region an unused copy of the whole of each one that it names.
func NamesBigBlocks(code []ir.Stmt) bool {
	var blocks []*ir.Storage
	ir.Vars(code, func(v *ir.Var) {
		if block := v.Storage; block != nil && (block.Name != "" || v.Unlistable && len(block.Vars) > 1) {
			blocks = ir.AppendNew(blocks, block)
		}
	})
	var total int64
	for _, block := range blocks {
		var size int64
		for _, v := range block.Vars {
			size = max(size, v.Offset+v.Type.Size)
		}
		total += size
	}
	return total > WorkerBytes
}
