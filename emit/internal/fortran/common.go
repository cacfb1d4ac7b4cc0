package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// declareBorrowed declares the COMMON blocks of other routines that edits use, each once and with plain numbers.
func (u *unit) declareBorrowed(edits []ir.Edit, declared map[string][]*ir.Var) {
	for _, edit := range edits {
		shareBlock := func(a, b *ir.Var) bool { return a.Storage == b.Storage }
		blocks := slices.CompactFunc(slices.Clone(edit.Borrows), shareBlock)
		for _, first := range blocks {
			isElsewhere := func(v *ir.Var) bool { return !shareBlock(v, first) }
			members := slices.DeleteFunc(slices.Clone(edit.Borrows), isElsewhere)
			if declared[first.Storage.Symbol] == nil {
				declared[first.Storage.Symbol] = members
				u.declareCommon(members)
			}
		}
		ir.Walk(edit.New, func(s ir.Stmt) bool {
			if kept, ok := s.(*ir.Verbatim); ok {
				u.declareBorrowed(kept.Edits, declared)
			}
			return true
		})
	}
}

func (u *unit) declareCommon(members []*ir.Var) {
	var names []string
	for _, v := range members {
		plain := *v.Type.Element()
		plain.Spelling = ""
		name, shape := u.namer.Reserve(v, u.hint(v)), ""
		if v.Type.Kind == ir.Array {
			shape = u.bounds(&ir.Type{Dims: numericBounds(v.Type.Dims)})
		}
		u.declarations = append(u.declarations, declaration{u.typeName(&plain), name + shape})
		names = append(names, name)
	}
	block := strings.Trim(members[0].Storage.Name, "/")
	u.specifications = append(u.specifications, func(p *printer) {
		p.statement(p.word("COMMON /") + block + "/ " + strings.Join(names, ", "))
	})
}

func numericBounds(dims []ir.Dim) (plain []ir.Dim) {
	for _, d := range dims {
		lower, _ := ir.IntValue(d.Lower)
		upper, _ := ir.IntValue(d.Upper)
		plain = append(plain, ir.Dim{Lower: ir.NewInt(lower, ir.Int32), Upper: ir.NewInt(upper, ir.Int32)})
	}
	return plain
}
