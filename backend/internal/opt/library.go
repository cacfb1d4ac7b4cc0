package opt

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file knows some functions of the C library and of libgfortran.

// exits lists those that never return.
var exits = strings.Fields(`abort exit _exit _Exit quick_exit longjmp _longjmp siglongjmp __longjmp_chk __assert_fail
	pthread_exit _gfortran_exit_i4 _gfortran_abort`)

// libraryName returns the name of what v calls, if that is defined elsewhere.
func libraryName(v *ssa.Value) string {
	if v.Op != ssa.Call || v.Object == nil || v.Object.Home != ssa.External || v.Object.Weak {
		return ""
	}
	return v.Object.Name
}

// maxCopiedWords bounds the loads that stand in for a call.
const maxCopiedWords = 8

// expandCopies makes loads and stores of the short copies between objects whose alignment is known.
//
//	strcpy(name, "abcdefg");        *(long *)name = *(long *)"abcdefg";
func (o *optimizer) expandCopies() {
	for _, block := range o.Blocks {
		if !slices.ContainsFunc(block.Values, func(v *ssa.Value) bool { return copiedBytes(v) > 0 }) {
			continue
		}
		b := o.at(block)
		rebuild(b, func(v *ssa.Value) *ssa.Value {
			if size := copiedBytes(v); size > 0 && o.copyWords(b, v.Args[0], v.Args[1], size) {
				return v.Args[0]
			}
			block.Append(v)
			return v
		})
	}
	o.Resolve()
}

// copiedBytes returns how many a call copies from its second argument to its first, or 0 if that is not known.
func copiedBytes(v *ssa.Value) int64 {
	name := libraryName(v)
	isReal := func(x *ssa.Value) bool { return x.Type.IsFloat() }
	if name == "" || isReal(v) || slices.ContainsFunc(v.Args, isReal) {
		return 0
	}
	switch {
	case (name == "memcpy" || name == "memmove") && len(v.Args) == 3 && v.Args[2].Op == ssa.Const:
		return v.Args[2].Aux
	case name == "strcpy" && len(v.Args) == 2 && v.Args[1].Op == ssa.Addr:
		text := v.Args[1].Object
		if text.ReadOnly && !text.Exported && len(text.Contents) > 0 && text.Contents[0].Offset == 0 {
			return int64(strings.IndexByte(text.Contents[0].Bytes, 0) + 1)
		}
	}
	return 0
}

// copyWords reports whether it has made the copy.
func (o *optimizer) copyWords(b *ssa.Builder, to, from *ssa.Value, size int64) bool {
	toBase, toOffset := to.SplitOffset()
	fromBase, fromOffset := from.SplitOffset()
	width := min(alignmentAt(toBase, toOffset), alignmentAt(fromBase, fromOffset))
	if width == 0 || size > maxCopiedWords*width || o.mayBeDummy(toBase.Object) || o.mayBeDummy(fromBase.Object) {
		return false
	}
	var loads []*ssa.Value
	for done := int64(0); done < size; done += width {
		for width > size-done {
			width /= 2
		}
		access := &ssa.Access{Size: width, Object: fromBase.Object}
		loads = append(loads, b.Load(ssa.Int, fromBase, fromOffset+done, access))
	}
	for _, x := range loads {
		b.Store(toBase, toOffset, x, &ssa.Access{Size: x.Access.Size, Object: toBase.Object})
		toOffset += x.Access.Size
	}
	return true
}

// alignmentAt returns a power of two, up to 8, that divides an address in an object of this module, or else 0.
func alignmentAt(base *ssa.Value, offset int64) int64 {
	if base.Op != ssa.Addr || base.Object.Exported || base.Object.Home != ssa.Frame && base.Object.Home != ssa.Data {
		return 0
	}
	offset |= base.Object.Alignment() | 8
	return offset & -offset
}
