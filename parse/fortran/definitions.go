package fortran

import (
	"maps"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file describes derived types to a code generator.

// completeDefinitions comes last, when the procedures behind all bindings are known.
func (r *reader) completeDefinitions() {
	for _, symbol := range slices.Sorted(maps.Keys(r.derived)) {
		d := r.derived[symbol]
		if d.t == nil {
			continue
		}
		isOwn := d.home.reader == r.main
		for level := d; isOwn && level != nil; level = level.parent {
			level.describe(true)
		}
		if d.describe(isOwn); isOwn && d.t.Definition.Module != "" {
			r.file.Types = append(r.file.Types, d.t)
		}
	}
}

// describe fills in the type's definition. To find the symbols of another file's bindings takes more reading.
func (d *derivedType) describe(withSymbols bool) {
	described := ir.Definition{}
	if d.t.Definition.Name != "" && !withSymbols {
		return
	}
	if d.parent != nil {
		d.parent.describe(withSymbols)
		described = *d.parent.t.Definition
		described.Parent, described.Bindings = d.parent.t, slices.Clone(described.Bindings)
	}
	if described.Name, described.Module = strings.ToLower(d.name), ""; d.home.unit.kind == "MODULE" {
		described.Module = d.home.moduleName
	}
	described.HasFinal = described.HasFinal || len(d.finals) > 0
	for key := range d.generics {
		described.HasAssignment = described.HasAssignment || key == assignmentKey
		isTransfer := strings.HasPrefix(key, "READ(") || strings.HasPrefix(key, "WRITE(")
		described.HasTransfers = described.HasTransfers || isTransfer
	}
	for _, key := range slices.Sorted(maps.Keys(d.bindings)) {
		b, bound := d.bindings[key], ir.BoundProcedure{Name: strings.ToLower(key)}
		if withSymbols && !b.isDeferred {
			bound.Symbol = b.symbol()
		}
		isOverridden := func(old ir.BoundProcedure) bool { return old.Name == bound.Name }
		if i := slices.IndexFunc(described.Bindings, isOverridden); i >= 0 {
			described.Bindings[i] = bound
		} else if !b.isFinal {
			described.Bindings = append(described.Bindings, bound)
		}
	}
	for _, c := range d.components {
		if c.field.Allocatable {
			c.resolved() // a copy follows it, though the file may never name it
		}
	}
	*d.t.Definition = described
}

func (b *binding) symbol() string {
	if sym, _ := b.home.find(b.procedure); sym != nil {
		return sym.home.symbolOf(sym)
	}
	return ""
}

// meaning tells a code generator what an opaque expression stands for.
func meaning(opaque, spelledOut ir.Expr) ir.Expr {
	opaque.(*ir.OpaqueExpr).Meaning = spelledOut
	return opaque
}

// withCopiedSource returns a defined assignment whose procedure gets a copy of the right side.
func withCopiedSource(node ir.Node, call *ir.Call) ir.Stmt {
	copied, source := *call, call.Args[1]
	copied.Args = []ir.Expr{call.Args[0], &ir.Paren{Typed: ir.Typed{Node: *source.At(), T: source.Type()}, X: source}}
	return &ir.Eval{Node: node, X: &copied}
}
