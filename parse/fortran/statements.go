package fortran

import (
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// simple lowers a statement that holds no block.
func (b *builder) simple(stmt *syntax.Statement) ir.Stmt {
	node := b.statementNode()
	if isDeclaration(stmt.Keyword) && stmt.Keyword != "DATA" {
		b.fail(stmt, "a declaration may not follow an executable statement")
	}
	if control := b.imageControl(node, stmt); control != nil {
		return control
	}
	switch shape := stmt.Shape.(type) {
	case *syntax.Assignment:
		return b.assignment(node, shape)
	case *syntax.ArithmeticIf:
		return &ir.Branch{Node: node, Kind: ir.BySign, Value: b.expr(shape.Value), Targets: b.jumpTargets(shape.Negative, shape.Zero, shape.Positive)}
	case *syntax.Goto:
		return b.jump(node, shape)
	case *syntax.AssignLabel:
		target := b.expr(shape.Variable)
		return &ir.Assign{Node: node, Target: target, Value: &ir.LabelRef{Typed: b.typed(shape.Label, target.Type()), Label: b.useLabel(shape.Label, eitherRole)}}
	case *syntax.Transfer:
		return b.transfer(node, shape.Control.Items, shape.Items)
	case *syntax.Items:
		return b.listStatement(node, shape.Items)
	case *syntax.Data:
		b.data(shape)
		return &ir.Declaration{Node: node}
	case *syntax.Heading:
		entry := &ir.Entry{Node: node, Name: b.text(shape.Name), Symbol: b.owner.entrySymbol(stmt)}
		entry.Params, entry.Result = b.owner.signature(shape)
		b.file.Reserved[shape.Name.Key] = true
		return entry
	case *syntax.Header:
		return b.headerStatement(node, shape)
	}
	return b.misplaced()
}

func (b *builder) misplaced() ir.Stmt {
	b.fail(b.stmt, "%s cannot stand here", b.stmt.Keyword)
	return nil
}

func (b *builder) headerStatement(node ir.Node, header *syntax.Header) ir.Stmt {
	switch stmt := b.stmt; {
	case stmt.Keyword == "CONTINUE":
		return &ir.Continue{Node: node}
	case stmt.Keyword == "EXIT" || stmt.Keyword == "CYCLE":
		return &ir.Goto{Node: node, Target: b.leave(stmt.Keyword, header.Name)}
	case stmt.Keyword == "ALLOCATE" || stmt.Keyword == "DEALLOCATE" || stmt.Keyword == "NULLIFY":
		return b.allocate(node, header.List.Items)
	case stmt.Action == nil:
		return b.misplaced()
	case stmt.Keyword != "IF":
		return b.masked(stmt)
	}
	stmt := b.stmt
	short := &ir.If{Node: node, Cond: b.condition(header), Short: true}
	if b.stmt = stmt.Action; b.stmt.Keyword == "ENTRY" || b.stmt.Keyword == "DATA" {
		b.misplaced()
	}
	action := b.simple(stmt.Action)
	action.At().Generated, short.Then, b.stmt = false, []ir.Stmt{action}, stmt
	return short
}

func (b *builder) assignment(node ir.Node, a *syntax.Assignment) ir.Stmt {
	if a.Pointer {
		return b.pointerAssignment(node, a)
	}
	target, value := b.expr(a.Target), b.expr(a.Value)
	_, isOpaque := target.(*ir.OpaqueExpr)
	if v := ir.LeadingVar(target); !isOpaque && (v == nil || v.Storage == nil || v.Type.Kind == ir.Function) {
		b.fail(a.Target, "%s cannot be assigned to: it is not a variable or a declared array", b.text(b.rootName(a.Target)))
	}
	if stmt := b.recordAssignment(node, a, target, value); stmt != nil {
		return stmt
	}
	to, from := elementOf(target), elementOf(value)
	if isBOZ(a.Value) && to.IsFloat() {
		value = fromBits(value, plain(to), *value.At())
	}
	text, isText := value.(*ir.StringConst)
	isBuiltIn := to.IsScalar() && (from.IsScalar() || isText && text.Hollerith) || to.Kind == ir.Character && from.Kind == ir.Character
	if isOpaque || !isBuiltIn || rankOf(value) > rankOf(target) {
		return &ir.Opaque{Node: node, What: "an assignment of a type that is not modelled", Operands: []ir.Expr{target, value}}
	}
	return &ir.Assign{Node: node, Target: target, Value: convert(value, to)}
}

func (b *builder) jump(node ir.Node, g *syntax.Goto) ir.Stmt {
	switch {
	case g.Label != nil:
		return &ir.Goto{Node: node, Target: b.useLabel(g.Label, jumpRole)}
	case g.Choices != nil:
		return &ir.Branch{Node: node, Kind: ir.ByPosition, Value: b.integer(g.Selector), Targets: b.jumpTargets(g.Choices.Items...)}
	}
	branch := &ir.Branch{Node: node, Kind: ir.ByAddress, Value: b.expr(g.Variable), Targets: b.jumpTargets(itemsOf(g.Possible)...)}
	if g.Possible == nil {
		b.owner.labels.open = append(b.owner.labels.open, branch)
	}
	return branch
}

// listStatement lowers a statement whose keyword is followed by a bare list.
func (b *builder) listStatement(node ir.Node, items []syntax.Expr) ir.Stmt {
	keyword := b.stmt.Keyword
	needsItem := keyword != "RETURN" && keyword != "PAUSE" && !strings.HasSuffix(keyword, "STOP")
	switch {
	case len(items) == 0 && needsItem:
		b.fail(b.stmt, "syntax error: this %s statement is incomplete", keyword)
	case keyword == "READ" || keyword == "PRINT":
		return b.transfer(node, []syntax.Expr{&syntax.Star{}, items[0]}, items[1:])
	case len(items) > 1:
		b.fail(items[1], "syntax error: %s takes no list", keyword)
	case keyword == "CALL":
		return b.callStatement(node, items[0])
	case needsItem:
		return b.transfer(node, items, nil)
	case keyword == "PAUSE":
		return &ir.IO{Node: node, Verb: "pause", Items: b.listItems(items, false)}
	}
	var value ir.Expr
	if len(items) > 0 {
		value = b.expr(items[0])
	}
	if keyword == "RETURN" {
		return &ir.Return{Node: node, Value: value}
	}
	return &ir.Stop{Node: node, Code: value, Failure: strings.HasPrefix(keyword, "ERROR")}
}

func (b *builder) callStatement(node ir.Node, e syntax.Expr) ir.Stmt {
	call := b.subroutineCall(e)
	opaque, ok := call.(*ir.OpaqueExpr)
	if !ok {
		return &ir.Eval{Node: node, X: call}
	}
	stmt := &ir.Opaque{Node: node, What: opaque.What, Operands: opaque.Operands}
	if apply, ok := e.(*syntax.Apply); ok {
		for _, arg := range apply.Args {
			if star, ok := arg.(*syntax.Star); ok && star.Label != nil {
				stmt.Targets = append(stmt.Targets, b.useLabel(star.Label, jumpRole))
			}
		}
	}
	return stmt
}

func (b *builder) transfer(node ir.Node, control, items []syntax.Expr) ir.Stmt {
	io := &ir.IO{Node: node, Verb: strings.ToLower(strings.ReplaceAll(b.stmt.Keyword, " ", ""))}
	for i, item := range control {
		if named, ok := item.(*syntax.Named); ok {
			b.specifier(io, strings.ToLower(named.Name.Key), named.Value)
		} else if i < 2 {
			b.specifier(io, [...]string{"unit", "fmt"}[i], item)
		} else {
			b.fail(item, "this specifier needs a keyword")
		}
	}
	io.Items = append(io.Items, b.listItems(items, false)...)
	return io
}

func (b *builder) specifier(io *ir.IO, name string, value syntax.Expr) {
	spec := ir.IOSpec{Name: name}
	literal, _ := value.(*syntax.Literal)
	_, isStar := value.(*syntax.Star)
	switch group, _ := b.find(syntax.Key(value)); {
	case isStar:
	case name == "err" || name == "end" || name == "eor":
		spec.Label = b.useLabel(value, jumpRole)
	case name == "fmt" && literal != nil && literal.Token == syntax.IntegerToken:
		spec.Label = b.useLabel(value, formatRole)
	case group != nil && group.is(namelist):
		spec.Name, spec.Group = "nml", group.name
		for _, member := range group.group {
			v := b.use(member)
			io.Items = append(io.Items, &ir.Ref{Typed: ir.Typed{Node: implied(b.node(value).Span), T: v.Type}, Var: v})
		}
	default:
		spec.Value = b.expr(value)
		spec.Defined = isDefined(io.Verb, name, spec.Value)
		if spec.Value.Type().Kind == ir.Unknown && (name == "nml" || name == "fmt") {
			// A NAMELIST group of an unseen module touches that module's variables.
			spec.Value = b.opaque(value, ir.UnknownType, "a format or a NAMELIST group that is not in this file", spec.Value)
		}
	}
	io.Specs = append(io.Specs, spec)
}

func isDefined(verb, specifier string, value ir.Expr) bool {
	switch specifier {
	case "iostat", "iomsg", "size", "newunit":
		return true
	case "id":
		return verb == "read" || verb == "write"
	case "unit":
		return verb == "write" && value.Type().Kind != ir.Integer
	}
	return verb == "inquire" && specifier != "file"
}
