package asm

import (
	"strconv"
	"strings"

	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/machine"
)

// fetchDistance instructions must stand between mflo or mfhi and the next multiplication or division.
const fetchDistance = 2

func (w *Writer) piece(p *piece) {
	for _, note := range p.Notes {
		w.printf("\t%s\n", note)
	}
	if p.isTarget {
		w.printf("%s:\n", p.label)
	}
	for i := range p.lines {
		if w.instruction(&p.lines[i]); i == 0 && p.isSecondTarget {
			w.printf("%s_:\n", p.label)
		}
	}
}

func (w *Writer) locate(span *ir.Span) {
	if span == nil || span.Source == nil {
		return
	}
	path, line := span.Presumed()
	if w.files[path] == 0 {
		w.files[path] = len(w.files) + 1
		w.printf("\t.file\t%d %s\n", w.files[path], quoted(path))
	}
	if file := w.files[path]; file != w.file || line != w.line {
		w.file, w.line = file, line
		w.printf("\t.loc\t%d %d\n", file, line)
	}
}

func (w *Writer) instruction(l *line) {
	for l.Dst == mir.HiLo && w.sinceFetch < fetchDistance {
		w.instruction(&line{Inst: mir.Inst{Op: mir.Nop}})
	}
	if w.sinceFetch++; l.Op.Class == machine.FromHiLo {
		w.sinceFetch = 0
	}
	w.locate(l.Span)
	name, immediate := l.Op.Name, l.Imm
	if l.Op.Class == machine.Shift && immediate >= 32 {
		name, immediate = name+"32", immediate-32
	} else if l.isLikely {
		name += "l"
	}
	text := append(append(append(w.text, '\t'), name...), '\t')
	for _, c := range []byte(l.Op.Operands) {
		switch c {
		case 'D':
			text = append(text, l.Dst.String()...)
		case 'A', 'B', 'C':
			text = append(text, l.Src[c-'A'].String()...)
		case 'I':
			text = appendImmediate(text, &l.Inst, immediate)
		case 'L':
			if text = append(text, l.target.label...); l.skips {
				text = append(text, '_')
			}
		default:
			text = append(text, c)
		}
	}
	if l.Cycle > 0 {
		text = append(strconv.AppendInt(append(text, "\t# ["...), int64(l.Cycle-1), 10), ']')
	}
	w.text = append(text, '\n')
}

func appendImmediate(text []byte, in *mir.Inst, n int64) []byte {
	if in.Relocation == "" {
		return strconv.AppendInt(text, n, 10)
	}
	text = append(text, "%"+in.Relocation+"("+in.Object.Name...)
	if n != 0 {
		text = strconv.AppendInt(append(text, '+'), n, 10)
	}
	return append(text, strings.Repeat(")", 1+strings.Count(in.Relocation, "("))...)
}

// quoted spells bytes as the assembler's strings have them.
func quoted(bytes string) string {
	text := []byte{'"'}
	for _, c := range []byte(bytes) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			text = append(text, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		} else {
			text = append(text, c)
		}
	}
	return string(append(text, '"'))
}
