package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// Kernels returns the patches that put each packed product after its first caller, or inside it.
func (w *Writer) Kernels(kernels []*transform.Kernel) (patches []splice.Patch) {
	contains := map[*ir.Routine]bool{}
	for _, k := range kernels {
		u := w.kernelUnit(k)
		first, last := u.deck.lines(k.Beside.Span)
		p := u.newPrinter(ir.Edit{New: []ir.Stmt{k.Body}}, u.deck.cards[first].indent(), u.deck.cards[first].tabbed())
		at := u.deck.cards[last].next()
		if k.IsInternal() {
			end, _ := u.deck.statementAround(last)
			at = u.deck.cards[end].begin()
			if k.Beside.Closing.End == k.Beside.Span.End && !contains[k.Beside] {
				p.statement(p.word("CONTAINS"))
			}
			contains[k.Beside] = true
			p.indent += p.step
		} else if u.deck.cards[last].eol == "" {
			p.line("")
		}
		p.line("")
		p.kernel(k)
		patches = append(patches, splice.Patch{Start: at, End: at, Text: splice.Join(p.out)})
		patches = append(patches, w.hidingPatches(k)...)
	}
	return patches
}

// kernelUnit returns a unit whose names may hide those around it, but for those in its types.
func (w *Writer) kernelUnit(k *transform.Kernel) *unit {
	r := &ir.Routine{Name: k.Name, Scope: &ir.Scope{Host: k.Scope()}, Vars: slices.Concat(k.Params, k.Body.Locals)}
	u := w.newUnit(r)
	u.namer = splice.NewNamer(func(name string) bool {
		name = strings.ToUpper(name)
		isKind := func(v *ir.Var) bool {
			t := v.Type.Element()
			words := splice.Words(strings.ToUpper(t.Spelling))
			return r.Scope.NameOf(t.KindSymbol) == name || slices.Contains(words, name)
		}
		return w.file.Reserved[name] || slices.ContainsFunc(r.Vars, isKind)
	})
	return u
}

func (p *printer) kernel(k *transform.Kernel) {
	outer := p.indent
	if !p.file.FreeForm {
		outer = ""
	}
	for _, line := range p.paragraph(strings.Join(k.Comment, " ")) {
		p.line(p.comment(outer, line))
	}
	p.line(p.comment(outer, ir.Marker+" "+transform.KernelPurpose))
	for _, v := range p.routine.Vars {
		prefix, shape := p.shapeOf(v)
		if ir.IsArray(ir.NewRef(v)) && v.Type.Dims[0].Start != nil {
			shape = "(0:" + strings.Repeat(",0:", len(v.Type.Dims)-1) + ")"
		}
		p.declarations = append(p.declarations, declaration{prefix, p.namer.Reserve(v, p.word(v.Name)) + shape})
	}
	// Whatever the compiler's flags, each thread then has its own locals.
	p.statement(p.word("RECURSIVE SUBROUTINE ") + k.Name + "(" + p.commas(p.names(k.Params)...) + ")")

	body := p.newPrinter(ir.Edit{New: []ir.Stmt{k.Body}}, p.indent, p.tabs)
	if p.file.FreeForm {
		body.indent += p.step
	}
	body.block(k.Body)
	code := body.out
	body.out = nil
	body.kernelDeclarations(k)
	p.out = slices.Concat(p.out, body.out, code)
	p.statement(p.end("SUBROUTINE") + " " + k.Name)
}

// kernelDeclarations declares the variables, and the intrinsics whose names a host may have taken.
func (p *printer) kernelDeclarations(k *transform.Kernel) {
	for rest := p.declarations; len(rest) > 0; {
		prefix := rest[0].prefix
		var entities []string
		rest = slices.DeleteFunc(slices.Clone(rest), func(d declaration) bool {
			if d.prefix == prefix {
				entities = append(entities, d.entity)
			}
			return d.prefix == prefix
		})
		p.statement(p.declares(prefix) + p.commas(entities...))
	}
	hidden := slices.DeleteFunc(slices.Clone(p.called), func(name string) bool {
		_, found := k.Scope().Lookup(name)
		return !found && !k.Scope().IsOpen() && !k.Beside.Hidden[strings.ToLower(name)]
	})
	if len(hidden) > 0 {
		p.statement(p.declares(p.word("INTRINSIC")) + p.word(p.commas(hidden...)))
	}
}

// paragraph breaks the text of a comment into lines that fit a card.
func (p *printer) paragraph(text string) (lines []string) {
	const width = 66
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// hidingPatches keeps a module's product private. A submodule has no access statements.
func (w *Writer) hidingPatches(k *transform.Kernel) []splice.Patch {
	r := k.Beside
	if k.IsInternal() || !slices.Contains(w.file.Modules, r.Module) || k.Scope().Host != nil || w.containsOf(r) < 0 {
		return nil
	}
	u, at := w.newUnit(r), w.containsOf(r)
	p := u.newPrinter(ir.Edit{}, u.indentAbove(at), u.tabs)
	p.statement(u.word("PRIVATE :: ") + k.Name)
	return []splice.Patch{{Start: at, End: at, Text: splice.Join(p.out)}}
}
