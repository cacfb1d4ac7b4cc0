// Package asm finishes functions whose registers are allocated, and prints a module for the GNU assembler.
package asm

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/backend/internal/isel"
	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/transform/machine"
)

// Writer collects the text of a module.
type Writer struct {
	*isel.Linker
	// Pipeline is nil if instructions are to stay in their order.
	Pipeline *machine.Pipeline

	text      []byte
	functions int
	// files numbers the paths in line tables; file and line are those last stated.
	files      map[string]int
	file, line int
	// sinceFetch counts the instructions since the last that read the multiplier's result.
	sinceFetch int
}

func (w *Writer) printf(format string, args ...any) { w.text = fmt.Appendf(w.text, format, args...) }

// Begin starts the text.
func (w *Writer) Begin() {
	w.files = map[string]int{}
	w.printf("\t.abicalls\n\t.set\tmips4\n\t.set\tnoreorder\n\t.set\tnomacro\n\t.set\tnoat\n")
}

// End adds the data, and returns the whole text.
func (w *Writer) End() []byte {
	w.data()
	permission := ""
	if w.RunsStack {
		permission = "x"
	}
	w.printf("\t.section\t.note.GNU-stack,%q,@progbits\n", permission)
	return w.text
}

func needsGP(f *mir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b *mir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(in mir.Inst) bool { return reads(&in, mir.GP) })
	})
}

// Func adds a function. One that the module calls itself finds $gp already set,
// and other callers come through a second function that sets it.
func (w *Writer) Func(f *mir.Func) {
	mayBeFar := isHuge(f)
	usesGP, inner := mayBeFar || needsGP(f), w.Inner[f.Object]
	switch {
	case inner == nil:
		w.body(f, f.Object, usesGP, mayBeFar)
	case !usesGP || !w.Outer[f.Object]:
		w.body(f, f.Object, false, mayBeFar)
		w.printf("%s = %s\n", inner.Name, f.Object.Name)
	default:
		w.body(gateway(f, inner), f.Object, true, false)
		w.body(f, inner, false, mayBeFar)
	}
}

// gateway returns a function that passes its arguments on to inner.
func gateway(f *mir.Func, inner *ssa.Object) *mir.Func {
	var list []mir.Inst
	arguments := &ssa.Object{Home: ssa.Arguments}
	for offset := int64(0); offset < f.StackArguments; offset += 8 {
		const carrier = 24 // neither an argument nor preserved
		list = append(list,
			mir.Inst{Op: mir.Load, Dst: carrier, Src: [3]mir.Reg{mir.SP}, Object: arguments, Imm: offset},
			mir.Inst{Op: mir.Store, Src: [3]mir.Reg{mir.SP, carrier}, Object: mir.Outgoing, Imm: offset - roundUp(f.StackArguments, stackAlignment)})
	}
	list = append(list,
		mir.Inst{Op: mir.Load, Dst: mir.CallTarget, Src: [3]mir.Reg{mir.GP}, Object: inner, Relocation: "got_disp"},
		mir.Inst{Op: mir.Call, Src: [3]mir.Reg{mir.CallTarget}},
		mir.Inst{Op: mir.JumpIndirect, Src: [3]mir.Reg{mir.ReturnAddress}})
	return &mir.Func{Func: f.Func, Blocks: []*mir.Block{{Insts: list}}, OutgoingBytes: f.StackArguments, HasCalls: true}
}

func (w *Writer) body(f *mir.Func, symbol *ssa.Object, setsGP, mayBeFar bool) {
	gp := mir.Zero
	if setsGP && !mayBeFar && replaceGP(f) {
		gp = mir.CallTarget
	} else if setsGP {
		gp = mir.GP
	}
	fr := newFrame(f, gp)
	fr.apply()
	dropEmptyBlocks(f)
	if w.Pipeline != nil {
		arrange(f)
		copyEnds(f)
		copyLatches(f)
	}
	for _, b := range f.Blocks {
		if w.Pipeline != nil && !b.IsScheduled {
			scheduleBlock(b, w.Pipeline)
		}
	}
	w.functions++
	pieces := layOut(f, fmt.Sprintf(".L%d_", w.functions), mayBeFar)
	fillSlots(pieces, w.Pipeline != nil)

	w.printf("\n\t.text\n\t.align\t3\n")
	w.declare(symbol)
	w.printf("\t.ent\t%s\n\t.type\t%[1]s,@function\n%[1]s:\n\t.cfi_startproc\n", symbol.Name)
	w.line, w.sinceFetch = 0, fetchDistance
	w.locate(&f.Span)
	for _, in := range fr.prologue() {
		w.instruction(&line{Inst: in})
	}
	if fr.size > 0 {
		w.printf("\t.cfi_def_cfa\t%d,%d\n", fr.base(), fr.size)
	}
	for i, r := range fr.saved {
		w.printf("\t.cfi_offset\t%d,%d\n", r, -fr.below(i))
	}
	for _, p := range pieces {
		w.piece(p)
	}
	w.printf("\t.cfi_endproc\n\t.end\t%s\n\t.size\t%[1]s,.-%[1]s\n", symbol.Name)
	w.tables(pieces)
}

func (w *Writer) tables(pieces []*piece) {
	for _, p := range pieces {
		if p.TableObject == nil {
			continue
		}
		w.printf("\t.section\t.data.rel.ro,\"aw\"\n\t.align\t3\n%s:\n", p.TableObject.Name)
		for _, succ := range p.Table {
			w.printf("\t.8byte\t.L%d_%d\n", w.functions, p.Succs[succ].Index)
		}
	}
}
