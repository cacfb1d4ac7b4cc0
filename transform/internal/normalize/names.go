package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds what the names in a copied routine become in its caller. Each function returns nil for none.

// reference returns a use of a variable or a constant.
func (c *copier) reference(v *ir.Var) ir.Expr {
	if c.views[v] == nil {
		if value := c.variable(v); value != nil {
			return ownCopy(value)
		}
	}
	array := c.views[v]
	switch {
	case array == nil:
		return nil
	case v.Type.Kind == ir.Pointer:
		return c.copyOf(array.first)
	}
	// A whole array is passed on as its first element is.
	first := []ir.Expr{ir.NewInt(0, ir.Int32)}
	return &ir.Index{Typed: ir.Typed{T: array.first.Type().Elem}, Base: c.copyOf(array.first), Subs: first}
}

func (c *copier) variable(v *ir.Var) ir.Expr {
	if _, isKnown := c.values[v]; !isKnown {
		c.values[v] = c.counterpart(v)
	}
	return c.values[v]
}

func (c *copier) counterpart(v *ir.Var) ir.Expr {
	switch {
	case v.Storage == nil:
		return c.constant(v)
	case v.Type.Volatile || v.Storage.ThreadPrivate:
		return nil
	case isFromModule(c.file, v):
		return c.byUse(v)
	case isFromHost(c.callee, v):
		return c.byHost(v)
	case v.Storage.Class == ir.Indirect || v.Storage.Class == ir.Reference:
		return nil
	case v.Storage.Class == ir.Automatic:
		return c.local(v)
	case c.file.Language == ir.C && c.isVisible(v):
		return ir.NewRef(v)
	case v.Type.IsScalar() && len(v.Init) == 1 && v.Init[0].Value != nil && isConstantData(c.file, c.callee, v):
		return c.converted(v.Init[0].Value, v.Type)
	case v.Storage.Name != "":
		return c.inCommon(v)
	}
	return nil
}

func (c *copier) local(v *ir.Var) ir.Expr {
	t := c.localType(v.Type)
	isPlain := len(v.Storage.Vars) <= 1 && v.Premise == nil && !v.Allocatable && v.Selector == nil
	if t == nil || !isPlain || hasVariableSize(t) {
		return nil
	}
	own := ir.NewTemporary(v.Name, t.Unqualified())
	if own.Name == "" {
		own.Name = c.callee.Name
	}
	own.Reachable = v.Reachable
	c.locals = append(c.locals, own)
	return ir.NewRef(own)
}

// localType returns the type of the caller's copy of a local: a scalar, a small struct or a small work array.
func (c *copier) localType(t *ir.Type) *ir.Type {
	switch {
	case isRecord(t):
		return t // which is split before anything is written
	case t.IsScalar():
		return c.typeFor(t)
	case !isWorkArray(t):
		return nil
	}
	array := &ir.Type{Kind: ir.Array, Size: t.Size, Align: t.Align, Elem: c.localType(t.Elem)}
	for _, dim := range t.Dims {
		lower, upper := c.expr(dim.Lower), c.expr(dim.Upper)
		if lower == nil || upper == nil || !ir.IsConstant(lower) || !ir.IsConstant(upper) {
			return nil
		}
		array.Dims = append(array.Dims, ir.Dim{Lower: lower, Upper: upper})
	}
	if array.Elem == nil {
		return nil
	}
	return array
}

// typeFor returns a type as the caller can spell it.
func (c *copier) typeFor(t *ir.Type) *ir.Type {
	if t.Kind == ir.Pointer || t.Kind == ir.Void {
		return t // a pointer is gone before anything is written
	}
	if c.file.Language == ir.Fortran && c.Routine.Spell(t) != "" {
		named := t.Unqualified()
		named.Spelling = ""
		return named
	}
	if t.Setting != "" {
		// The size may change with an included file or a macro, and must do so here too.
		hasSetting := func(v *ir.Var) bool { return v.Type.Element().Setting == t.Setting }
		if i := slices.IndexFunc(c.Routine.Vars, hasSetting); i >= 0 && c.file == c.File {
			return c.Routine.Vars[i].Type.Element().Unqualified()
		}
		return nil
	}
	plain := t.Unqualified()
	if c.file != c.File || c.file.Language == ir.Fortran || !c.isEarlier(c.callee.Span) || c.mayBeCaptured(t.Spelling) {
		plain.Spelling, plain.Enumeration = "", false
	}
	return plain
}

func (c *copier) converted(value ir.Expr, t *ir.Type) ir.Expr {
	value = c.expr(value)
	t = c.typeFor(t)
	if value == nil || t == nil || !value.Type().IsScalar() {
		return nil
	}
	return ir.NewConvert(value, t)
}

// constant keeps a name that the caller has too, and else takes the value, unless that may change.
func (c *copier) constant(v *ir.Var) ir.Expr {
	if own := c.Program.ConstantIn(c.Routine, v); own != nil {
		return ir.NewRef(own)
	}
	if isFromModule(c.file, v) && c.byUse(v) != nil {
		return c.byUse(v)
	}
	if isFromHost(c.callee, v) && c.byHost(v) != nil {
		return c.byHost(v)
	}
	if c.file.Language == ir.C && v.Configurable && c.isVisible(v) {
		return ir.NewRef(v)
	}
	isDerived := c.file.Language == ir.Fortran && v.Decl.Overlaps(c.callee.Span) && !c.file.Macros[v.Name] &&
		v.Value != nil && ir.IsConfigurable(v.Value)
	if v.Value == nil || !v.Type.IsScalar() || v.Configurable && !isDerived {
		return nil
	}
	return c.converted(v.Value, v.Type)
}

// mayBeCaptured reports whether a #define or an #undef between the callee and the caller's end names a word of a text.
func (c *copier) mayBeCaptured(text string) bool {
	caller := c.Routine.Span
	between := ir.Span{Source: caller.Source, End: caller.End}
	if c.callee.Span.Source == caller.Source && c.callee.Span.Start < caller.Start {
		between.Start = c.callee.Span.Start
	}
	namesWord := func(match [][]byte) bool { return slices.Contains(strings.Fields(text), string(match[1])) }
	return c.File.Language == ir.C && slices.ContainsFunc(macroLine.FindAllSubmatch(between.Text(), -1), namesWord)
}

var macroLine = regexp.MustCompile(`#\s*(?:define|undef)\s+(\w+)`)

// isEarlier reports whether a place in the file's text, or in one of its headers, comes before the caller.
func (c *copier) isEarlier(at ir.Span) bool {
	if at.Source == c.Routine.Span.Source {
		return at.Start < c.Routine.Span.Start
	}
	isLater := func(i ir.Include) bool { return i.From == c.Routine.Span.Source && i.Line.Start > c.Routine.Span.Start }
	return c.Routine.Span.Source == c.File.Source && !slices.ContainsFunc(c.File.Includes, isLater)
}

// isVisible reports whether a C name that the callee takes from its file means the same in the caller.
func (c *copier) isVisible(v *ir.Var) bool {
	isNamesake := func(other *ir.Var) bool { return other != v && other.Name == v.Name }
	if c.file != c.File || slices.ContainsFunc(c.Routine.Vars, isNamesake) || v.Decl.Overlaps(c.callee.Span) {
		return false
	}
	if v.Storage == nil {
		// A macro may be defined again between the two.
		return ir.CountUses(c.Routine.Body, v) > 0 || c.isEarlier(v.Decl) && !v.IsRetired && v.Decl.Source != nil
	}
	return slices.Contains(c.File.Globals, v) && c.isEarlier(v.Decl)
}

// inCommon returns the caller's name for a member of a COMMON block, which it borrows if it has none for the block.
func (c *copier) inCommon(v *ir.Var) ir.Expr {
	inBlock := func(other *ir.Var) bool { return other.Storage != nil && other.Storage.Symbol == v.Storage.Symbol }
	known := slices.Concat(c.Routine.Vars, c.Borrowed, c.borrowed)
	if !slices.ContainsFunc(known, inBlock) {
		members := c.callee.Vars
		if slices.ContainsFunc(c.Lent, inBlock) {
			members = c.Lent // the routine can declare a block only once
		}
		known = c.borrow(slices.DeleteFunc(slices.Clone(members), func(other *ir.Var) bool { return !inBlock(other) }))
	}
	i := slices.IndexFunc(known, func(other *ir.Var) bool {
		if !inBlock(other) {
			return false
		}
		return other.Offset == v.Offset && other.Type.Size == v.Type.Size && other.Type.Kind == v.Type.Kind
	})
	if i < 0 || v.Offset < 0 || !ir.SameScalar(v.Type.Element(), known[i].Type.Element()) {
		return nil
	}
	// A constant that may change must move the members of both alike.
	if own := known[i]; own != v && !haveSameLayout(c.Routine, own, c.callee, v) {
		return nil
	}
	if v.Type.Kind == ir.Array {
		c.bindArray(v, ir.NewRef(known[i]))
		return nil
	}
	return ir.NewRef(known[i])
}

func isConfigurable(v *ir.Var) bool {
	varies := func(d ir.Dim) bool {
		return ir.Contains(d.Lower, ir.IsConfigurable) || ir.Contains(d.Upper, ir.IsConfigurable)
	}
	return v.Type.Element().Setting != "" || slices.ContainsFunc(v.Type.Dims, varies)
}

// haveSameLayout reports whether two routines' names for one place stay so under any -D or included file.
func haveSameLayout(r *ir.Routine, a *ir.Var, other *ir.Routine, b *ir.Var) bool {
	mayMove := func(in *ir.Routine, v *ir.Var) bool {
		return slices.ContainsFunc(in.Vars, func(member *ir.Var) bool {
			return member.Storage == v.Storage && member.Offset <= v.Offset && isConfigurable(member)
		})
	}
	return !mayMove(r, a) && !mayMove(other, b) || a.Name == b.Name
}

// borrow takes over the callee's declaration of a COMMON block, if that can be written again with plain numbers.
func (c *copier) borrow(members []*ir.Var) []*ir.Var {
	slices.SortStableFunc(members, func(a, b *ir.Var) int { return int(a.Offset - b.Offset) })
	name := strings.ToUpper(members[0].Storage.Name)
	if !c.Routine.CanDeclare || c.Routine.DeclaresEarly || c.Routine.Host != nil || c.Routine.Names[name] {
		return nil
	}
	end := int64(0)
	for _, v := range members {
		isPlain := v.Type.Size > 0 && v.Type.Element().IsScalar() && !c.isIncluded(v) && len(v.Init) == 0
		if !isPlain || v.Offset != end || isConfigurable(v) || v.Type.Volatile {
			return nil
		}
		end += v.Type.Size
	}
	c.borrowed = append(c.borrowed, members...)
	return members
}

// isIncluded reports whether a variable is declared in an included file, which may change on its own.
func (c *copier) isIncluded(v *ir.Var) bool {
	return v.Decl.Source != c.file.Source && !slices.Contains(c.Lent, v)
}

// member looks the field up in the caller's own type, which another file declares apart.
func (c *copier) member(e *ir.Member) ir.Expr {
	base := c.expr(e.Base)
	if target, ok := base.(*ir.Deref); ok && target.X.Type().Kind == ir.Pointer {
		base = &ir.Deref{Typed: ir.Typed{T: target.X.Type().Elem}, X: target.X}
		if address, ok := ir.Bare(unconverted(target.X)).(*ir.AddressOf); ok && address.X.Type().Kind == ir.Struct {
			base = address.X
		}
	}
	if base == nil || base.Type().Kind != ir.Struct {
		return nil
	}
	fields := base.Type().Fields
	i := slices.IndexFunc(fields, func(f *ir.Field) bool {
		isSamePlace := f.Name == e.Field.Name && f.Offset == e.Field.Offset
		return isSamePlace && ir.SameScalar(f.Type, e.Field.Type) && f.Bits == 0 && e.Field.Bits == 0
	})
	if i < 0 || !c.Routine.CanName(fields[i]) || c.mayBeCaptured(e.Field.Name) ||
		c.file.Language == ir.C && !c.isComplete(fields) {
		return nil
	}
	return &ir.Member{Typed: ir.Typed{T: fields[i].Type}, Base: base, Field: fields[i]}
}

// isComplete reports whether the caller comes after the definition of a struct, as some use of a member shows.
func (c *copier) isComplete(fields []*ir.Field) bool {
	return slices.ContainsFunc(c.File.Routines, func(r *ir.Routine) bool {
		return (r == c.Routine || c.isEarlier(r.Span)) && ir.ContainsExpr(r.Body, func(e ir.Expr) bool {
			member, ok := e.(*ir.Member)
			return ok && slices.Contains(fields, member.Field)
		})
	})
}

func (c *copier) intrinsic(e *ir.Intrinsic) ir.Expr {
	if len(e.Args) > 0 && c.argumentFor(e.Args[0]) != nil {
		if e.Name == "present" {
			return truthValue(!ir.Is[*ir.Absent](c.argumentFor(e.Args[0])), e.T)
		}
		if w := c.windows[ir.VarOf(e.Args[0])]; w != nil {
			return c.inquiry(e, w)
		}
	}
	copied, ok := withOperands(e, c.expr).(*ir.Intrinsic)
	if !ok || e.Spelling == "" {
		return withOperands(e, c.expr)
	}
	isNamesake := func(v *ir.Var) bool { return strings.EqualFold(v.Name, e.Spelling) }
	isTaken := c.Routine.Hidden[strings.ToLower(e.Spelling)] || slices.ContainsFunc(c.Routine.Vars, isNamesake)
	if symbol, _ := c.Routine.Scope.Lookup(e.Spelling); c.file.Language == ir.Fortran && (isTaken || symbol != "") {
		return nil
	}
	isDeclared := c.file == c.File && c.isEarlier(c.callee.Span) && !isTaken && !c.mayBeCaptured(e.Spelling)
	if c.file.Language == ir.C && !isDeclared && !strings.HasPrefix(e.Spelling, "__builtin_") {
		copied.Spelling = "__builtin_" + e.Spelling
	}
	return copied
}

func truthValue(holds bool, t *ir.Type) ir.Expr {
	value := &ir.IntConst{Typed: ir.Typed{T: t}}
	if holds {
		value.Value = 1
	}
	return value
}
