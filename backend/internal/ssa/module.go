package ssa

import "slices"

// MayBeReplaced reports whether the linker may take another module's definition, given whether this one is shared.
func (o *Object) MayBeReplaced(isShared bool) bool { return o.Weak || o.Exported && isShared }

// Entered returns a set that holds each function which may be entered other than by a call from this module.
func (m *Module) Entered() map[*Object]bool {
	entered, names := map[*Object]bool{}, map[string]bool{}
	for _, alias := range m.Aliases {
		names[alias.Target] = true
	}
	for _, o := range m.Objects {
		if o.Exported || names[o.Name] {
			entered[o] = true
		}
		for _, chunk := range o.Contents {
			entered[chunk.Target] = true
		}
	}
	for _, o := range slices.Concat(m.Constructors, m.Destructors) {
		entered[o] = true
	}
	note := func(v *Value) {
		if v != nil && v.Op == Addr {
			entered[v.Object] = true
		}
	}
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			note(b.Control)
			for _, v := range b.Values {
				for _, arg := range v.Args {
					note(arg)
				}
			}
		}
	}
	return entered
}

// Initial returns what a load finds in its object when the program starts, or nil if that is no simple constant.
func (f *Func) Initial(load *Value) *Value {
	object, size := load.Args[0].Object, load.Access.Size
	i, _ := slices.BinarySearchFunc(object.Contents, load.Aux+1, func(c Chunk, end int64) int {
		return int(c.Offset - end)
	})
	if i == 0 {
		return nil
	}
	chunk := object.Contents[i-1]
	at := (load.Aux - chunk.Offset) % chunk.Size()
	if load.Aux >= chunk.Offset+chunk.Count*chunk.Size() || at+size > chunk.Size() || chunk.Target != nil {
		return nil
	}
	var bits int64
	for _, b := range []byte(chunk.Bytes[at : at+size]) {
		bits = bits<<8 | int64(b)
	}
	if unused := 64 - 8*size; !load.Access.Unsigned {
		bits = bits << unused >> unused
	}
	return f.Bits(load.Type, bits)
}
