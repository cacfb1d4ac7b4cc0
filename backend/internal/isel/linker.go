package isel

import (
	"encoding/binary"
	"fmt"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// Linker decides how the code of a module reaches its objects.
type Linker struct {
	*ssa.Module
	// SmallData is the size of the largest object to be addressed from $gp.
	SmallData int64
	// Shared is set if another module may replace what this one exports.
	Shared bool
	// Inner gives the entry point, past the setting of $gp, of each function that the module calls itself.
	Inner map[*ssa.Object]*ssa.Object
	// Outer holds the functions that may be entered from outside the module.
	Outer    map[*ssa.Object]bool
	literals map[string]*ssa.Object
	tables   int
}

// NewLinker surveys a module whose functions will change no more.
func NewLinker(m *ssa.Module, smallData int64, shared bool) *Linker {
	l := &Linker{Module: m, SmallData: smallData, Shared: shared,
		Inner: map[*ssa.Object]*ssa.Object{}, Outer: m.Entered(), literals: map[string]*ssa.Object{}}
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				l.note(v)
			}
		}
	}
	return l
}

func (l *Linker) note(v *ssa.Value) {
	o := v.Object
	isOwn := v.Op == ssa.Call && o != nil && o.Func != nil && !o.MayBeReplaced(l.Shared)
	if isOwn && !o.Func.Variadic && l.Inner[o] == nil {
		l.Inner[o] = &ssa.Object{Name: o.Name + ".inner", Home: ssa.Code}
	}
}

// IsSmall reports whether an object is in the area around $gp. It must be sure to be the one defined here.
func (l *Linker) IsSmall(o *ssa.Object) bool {
	return o.Home == ssa.Data && 0 < o.Size && o.Size <= l.SmallData && !o.PerThread && !o.MayBeReplaced(l.Shared)
}

// literal returns the object that holds a floating-point constant.
func (l *Linker) literal(v *ssa.Value) *ssa.Object {
	bytes := string(binary.BigEndian.AppendUint64(nil, uint64(v.Aux)))
	if v.Type == ssa.Single {
		bytes = bytes[4:]
	}
	if l.literals[bytes] == nil {
		size := int64(len(bytes))
		l.literals[bytes] = &ssa.Object{Name: fmt.Sprintf(".LF%d", len(l.literals)), Home: ssa.Data, Size: size, Align: size,
			ReadOnly: true, Contents: []ssa.Chunk{{Count: 1, Bytes: bytes}}}
		l.Objects = append(l.Objects, l.literals[bytes])
	}
	return l.literals[bytes]
}

func (l *Linker) newTable() *ssa.Object {
	l.tables++
	return &ssa.Object{Name: fmt.Sprintf(".LT%d", l.tables), Home: ssa.Data}
}
