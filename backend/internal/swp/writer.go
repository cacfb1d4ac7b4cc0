package swp

import (
	"math/bits"

	"github.com/restructure/restructure/backend/internal/mir"
)

// writer appends instructions to a block before or after the kernel.
type writer struct {
	*body
	block *mir.Block
	// doubt, if there is one, is not zero when the original loop must run.
	doubt mir.Reg
}

func (w *writer) add(in mir.Inst, file mir.File) mir.Reg {
	in.Dst = w.NewReg(file)
	w.block.Insts = append(w.block.Insts, in)
	return in.Dst
}

func (w *writer) emit(name string, file mir.File, sources ...mir.Reg) mir.Reg {
	in := mir.Inst{Op: mir.Named(name)}
	copy(in.Src[:], sources)
	return w.add(in, file)
}

func (w *writer) integer(name string, sources ...mir.Reg) mir.Reg {
	return w.emit(name, mir.Integers, sources...)
}

func (w *writer) with(name string, source mir.Reg, n int64) mir.Reg {
	return w.add(mir.Inst{Op: mir.Named(name), Src: [3]mir.Reg{source}, Imm: n}, mir.Integers)
}

func (w *writer) isZero(r mir.Reg) mir.Reg { return w.with("sltiu", r, 1) }

func (w *writer) constant(n int64) mir.Reg {
	r := w.NewReg(mir.Integers)
	w.block.Insts = append(w.block.Insts, mir.Constant(r, n)...)
	return r
}

// withAny uses the second instruction if n does not fit in the first.
func (w *writer) withAny(immediate, general string, source mir.Reg, n int64) mir.Reg {
	if mir.FitsImmediate(n) {
		return w.with(immediate, source, n)
	}
	return w.integer(general, source, w.constant(n))
}

func (w *writer) plus(r mir.Reg, n int64) mir.Reg {
	if n == 0 {
		return r
	}
	return w.withAny("daddiu", "daddu", r, n)
}

func (w *writer) times(r mir.Reg, n int64) mir.Reg {
	switch {
	case n == 1:
		return r
	case n&(n-1) == 0:
		return w.with("dsll", r, int64(bits.TrailingZeros64(uint64(n))))
	}
	product := mir.Inst{Op: mir.Named("dmult"), Dst: mir.HiLo, Src: [3]mir.Reg{r, w.constant(n)}}
	w.block.Insts = append(w.block.Insts, product)
	return w.integer("mflo", mir.HiLo)
}

func (w *writer) doubtIf(r mir.Reg) {
	if w.doubt != mir.Zero {
		r = w.integer("or", w.doubt, r)
	}
	w.doubt = r
}
