package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Kernels returns the patches that put each packed product before its first caller.
func (w *Writer) Kernels(kernels []*transform.Kernel) (patches []splice.Patch) {
	for _, k := range kernels {
		w.clones[k.Name] = true
	}
	for _, k := range kernels {
		u := w.newUnit(&ir.Routine{Name: k.Name})
		at := u.aboveHeading(k.Beside)
		text := u.kernelText(k) + u.eol
		if !u.page.startsLine(at) {
			text = u.eol + text
		}
		patches = append(patches, splice.Patch{Start: at, End: at, Text: text})
	}
	return patches
}

func (u *unit) kernelText(k *transform.Kernel) string {
	p := u.newPrinter(ir.Edit{New: []ir.Stmt{k.Body}}, 0)
	for line := range strings.Lines("/* " + strings.Join(k.Comment, "\n   ") + " */") {
		p.line(strings.TrimSuffix(line, "\n"))
	}
	p.line(marker(transform.KernelPurpose))
	if u.hasConditionalBody(k.Beside) {
		p.line("__attribute__((unused))") // another build may leave the calls out
	}

	var params []string
	for _, v := range k.Params {
		params = append(params, u.declaration(v.Type, u.namer.Reserve(v, v.Name)))
	}
	p.arguments("static void "+k.Name, params, "")
	p.scope(k.Body, func() {})
	return splice.Join(p.out)
}

func (w *Writer) hasConditionalBody(r *ir.Routine) bool {
	takesPart := func(group ir.Conditional) bool { return group.Span.Overlaps(r.Span) && !group.Span.Encloses(r.Span) }
	return slices.ContainsFunc(w.file.Conditionals, takesPart)
}

// newCall prints a call that has no text, and reports whether s is one.
func (p *printer) newCall(s ir.Stmt) bool {
	eval, ok := s.(*ir.Eval)
	if !ok || s.At().Span.Source != nil || !ir.Is[*ir.Call](eval.X) || eval.X.At().Span.Source != nil {
		return false
	}
	call := eval.X.(*ir.Call)
	var args []string
	for _, arg := range call.Args {
		args = append(args, p.values([]ir.Expr{arg}))
	}
	p.arguments(p.term(call.Callee).At(primary), args, ";")
	return true
}

// arguments prints a list in parentheses after a name, on as many lines as it needs.
func (p *printer) arguments(name string, items []string, end string) {
	text, indent := name+"(", p.indent
	for i, item := range items {
		switch {
		case i == 0:
			text += item
		case indent+len(text+item+end)+len(", )") > lineWidth:
			p.lineAt(indent, text+",")
			text, indent = item, p.indent+2*min(p.step, 4)
		default:
			text += ", " + item
		}
	}
	p.lineAt(indent, text+")"+end)
}
