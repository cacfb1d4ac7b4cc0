package asm

import (
	"math/bits"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

func (w *Writer) declare(o *ssa.Object) {
	if o.Weak {
		w.printf("\t.weak\t%s\n", o.Name)
	} else if o.Exported && o.Home != ssa.External {
		w.printf("\t.globl\t%s\n", o.Name)
	}
}

func (w *Writer) data() {
	for _, o := range w.Objects {
		switch {
		case o.Home == ssa.External:
			w.declare(o)
		case o.Home == ssa.Common && o.PerThread:
			w.printf("\t.tls_common\t%s,%d,%d\n", o.Name, max(o.Size, 1), o.Alignment())
		case o.Home == ssa.Common:
			w.printf("\t.comm\t%s,%d,%d\n", o.Name, max(o.Size, 1), o.Alignment())
		case o.Home == ssa.Data:
			w.object(o)
		}
	}
	for _, alias := range w.Aliases {
		if alias.Name.Exported && !alias.Name.Weak {
			w.printf("\t.globl\t%s\n", alias.Name.Name)
		}
		w.printf("%s = %s\n", alias.Name.Name, alias.Target)
	}
	for i, list := range [][]*ssa.Object{w.Constructors, w.Destructors} {
		for _, o := range list {
			w.printf("\t.section\t.%s_array,\"aw\"\n\t.align\t3\n\t.dword\t%s\n", [...]string{"init", "fini"}[i], o.Name)
		}
	}
}

func (w *Writer) sectionOf(o *ssa.Object) string {
	isZero := len(o.Contents) == 0
	switch {
	case o.PerThread && isZero:
		return `.tbss,"awT",@nobits`
	case o.PerThread:
		return `.tdata,"awT",@progbits`
	case w.IsSmall(o) && isZero:
		return ".sbss"
	case w.IsSmall(o):
		return ".sdata"
	case isZero:
		return ".bss"
	case !o.ReadOnly:
		return ".data"
	case slices.ContainsFunc(o.Contents, func(c ssa.Chunk) bool { return c.Target != nil }):
		return `.data.rel.ro,"aw"`
	}
	return ".rodata"
}

func (w *Writer) object(o *ssa.Object) {
	w.printf("\t.section\t%s\n\t.align\t%d\n", w.sectionOf(o), bits.Len64(uint64(o.Alignment()))-1)
	w.declare(o)
	w.printf("\t.type\t%s,@object\n\t.size\t%[1]s,%d\n%[1]s:\n", o.Name, o.Size)
	end := int64(0)
	padTo := func(offset int64) {
		if offset > end {
			w.printf("\t.space\t%d\n", offset-end)
		}
	}
	for _, chunk := range o.Contents {
		if padTo(chunk.Offset); chunk.Count > 1 {
			w.printf("\t.rept\t%d\n", chunk.Count)
		}
		if chunk.Target != nil {
			w.printf("\t.8byte\t%s%+d\n", chunk.Target.Name, chunk.Addend)
		} else {
			w.printf("\t.ascii\t%s\n", quoted(chunk.Bytes))
		}
		if end = chunk.Offset + chunk.Count*chunk.Size(); chunk.Count > 1 {
			w.printf("\t.endr\n")
		}
	}
	padTo(max(o.Size, 1))
}
