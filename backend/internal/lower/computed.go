package lower

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers GNU C's goto *p. The value of a label is a small number. All such jumps of a function go through one
// jump table, so that the edges grow with the labels and not with their square. Package asm copies the jump back.

// dispatcher is a block that jumps by the number in a cell.
type dispatcher struct {
	block  *ssa.Block
	number place
}

func (f *function) computedGoto(s *ir.Branch) {
	// In goto *table[i] with a constant table, i itself can be the number.
	table, subscript := constantTableOf(s.Value)
	d, exists := f.dispatchers[table]
	if !exists {
		d = f.newDispatcher(s.Targets, table)
		f.dispatchers[table] = d
	}
	f.store(d.number, value{f.integer(subscript)})
	f.Jump(d.block)
	f.startUnreachable()
}

// constantTableOf takes table[i] apart. It returns any other expression as the second result.
func constantTableOf(e ir.Expr) (*ir.Var, ir.Expr) {
	inner := ir.Bare(e)
	if cast, ok := inner.(*ir.Convert); ok && cast.X.Type().Kind == ir.Pointer {
		inner = ir.Bare(cast.X)
	}
	if element, ok := inner.(*ir.Index); ok && element.Base.Type().Kind == ir.Array && element.T.Kind == ir.Pointer {
		v := ir.VarOf(element.Base)
		if v != nil && v.Type.Const && !v.Type.Volatile && len(v.Init) > 0 && v.Storage.Class == ir.Static {
			return v, element.Subs[0]
		}
	}
	return nil, e
}

func (f *function) newDispatcher(labels []*ir.Label, table *ir.Var) dispatcher {
	var arms []arm
	for _, label := range labels {
		n := f.labelNumber(label).Aux
		arms = append(arms, arm{n, n, f.label(label)})
	}
	if table != nil {
		arms = f.armsThrough(table, arms)
	}
	d, resumed, stray := dispatcher{f.NewBlock(), f.temporary(ir.Int64)}, f.Block, f.NewBlock()
	f.Block = stray
	f.fail("")
	f.Block = d.block
	if arms = sortedArms(arms); len(arms) > 0 && isDense(arms) {
		f.jumpTable(f.With(ssa.Sub, f.load(d.number)[0], arms[0].lo), arms, stray)
	} else {
		f.dispatch(f.load(d.number)[0], arms, stray)
	}
	f.Block = resumed
	return d
}

// armsThrough returns an arm for each element of a table that holds the number of one.
func (f *function) armsThrough(table *ir.Var, byNumber []arm) (arms []arm) {
	image, contents := f.newImage(table.Decl), &ssa.Object{}
	for _, init := range table.Init {
		image.put(init)
	}
	image.finishInto(contents)
	bytes := make([]byte, table.Type.Size)
	for _, chunk := range contents.Contents {
		copy(bytes[chunk.Offset:], strings.Repeat(chunk.Bytes, int(chunk.Count)))
	}
	for i := range table.Type.Size / 8 {
		number := int64(binary.BigEndian.Uint64(bytes[8*i:]))
		if k := slices.IndexFunc(byNumber, func(a arm) bool { return a.lo == number }); k >= 0 {
			arms = append(arms, arm{i, i, byNumber[k].target})
		}
	}
	return arms
}
