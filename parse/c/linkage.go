package c

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// This file keeps what only a code generator needs to know of a declaration.

func (l *lowerer) linkage(name string) *ir.Linkage {
	if l.file.Linkage[name] == nil {
		put(&l.file.Linkage, name, &ir.Linkage{})
	}
	return l.file.Linkage[name]
}

func (l *lowerer) noteLinkage(name string, base specifiers, found attributes) {
	if isGNU := l.hasGNUInline || found.has("gnu_inline"); l.function == nil && (!base.inline || base.extern != isGNU) {
		put(&l.external, name, true)
	}
	if !found.has("weak", "used", "constructor", "destructor", "alias", "section", "ifunc", "weakref",
		"noinline", "noipa") {
		return
	}
	link := l.linkage(name)
	link.Weak = link.Weak || found.has("weak")
	link.Constructor, link.Destructor = link.Constructor || found.has("constructor"), link.Destructor || found.has("destructor")
	link.Kept = link.Kept || found.has("used", "constructor", "destructor")
	link.NoInline = link.NoInline || found.has("noinline", "noipa")
	if found["constructor"] != "" || found["destructor"] != "" {
		link.Unsupported = "constructor or destructor with a priority"
	}
	if found.has("alias") && link.Alias == "" {
		link.Alias, l.file.Aliases = found["alias"], append(l.file.Aliases, name)
		link.Static = base.static
		l.linkage(link.Alias).Kept = true
	}
	for _, attribute := range []string{"section", "ifunc", "weakref"} {
		if found.has(attribute) {
			link.Unsupported = attribute
		}
	}
}

func (l *lowerer) placeVariable(v *ir.Var, n *cc.InitDeclarator, base specifiers, found attributes) {
	v.Align = max(v.Align, base.align, int64(n.Declarator.Type().Align()))
	if !base.extern && l.function != nil {
		return
	}
	if l.noteLinkage(v.Name, base, found); found.has("asm") {
		v.Symbol = found["asm"]
	}
	if (!base.extern || n.Initializer != nil) && !found.has("alias") && v.Name != "__predefined_declarator" {
		l.linkage(v.Name).Defined = true
	}
}

func (s *stream) hasWord(e extent, word string) bool {
	return e.first <= e.last && slices.ContainsFunc(s.tokens[e.first:e.last+1], func(t cpp.Token) bool { return t.Text == word })
}
