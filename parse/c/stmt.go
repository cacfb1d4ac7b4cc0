package c

import (
	"cmp"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// items appends the declarations and statements of a block to list.
func (l *lowerer) items(list []ir.Stmt, items *cc.BlockItemList) []ir.Stmt {
	for sawStatement := false; items != nil; items = items.BlockItemList {
		switch n := items.BlockItem; n.Case {
		case cc.BlockItemStmt:
			list, _ = l.statement(list, n.Statement)
			sawStatement = true
		case cc.BlockItemDecl:
			if list = append(list, l.declaration(n.Declaration)); sawStatement {
				l.requires(1999, l.at(n))
			}
		case cc.BlockItemFuncDef:
			list = append(list, l.nestedFunction(n))
		case cc.BlockItemLabel:
			list = append(list, l.localLabels(n.LabelDeclaration))
		}
	}
	return list
}

// statement appends what n turns into to list, and returns n's last token.
func (l *lowerer) statement(list []ir.Stmt, n *cc.Statement) (_ []ir.Stmt, last int) {
	for ; n.Case == cc.StatementLabeled; n = n.LabeledStatement.Statement {
		list = append(list, l.place(n.LabeledStatement))
	}
	l.descend(n)
	defer func() { l.depth-- }()
	l.progress = l.at(n)
	first := l.progress
	hints := l.takeHints(first)
	var s ir.Stmt
	defer func() { l.placeHints(hints, s, first) }()
	switch n.Case {
	case cc.StatementExpr:
		return l.expressionStatement(list, n.ExpressionStatement)
	case cc.StatementCompound:
		s, last = l.block(n.CompoundStatement)
	case cc.StatementSelection:
		s, last = l.selection(n.SelectionStatement)
	case cc.StatementIteration:
		s, last = l.loop(n.IterationStatement)
	case cc.StatementJump:
		s, last = l.jump(n.JumpStatement)
	case cc.StatementAsm:
		s, last = l.assembly(n.AsmStatement)
	}
	return append(list, s), last
}

func (l *lowerer) block(n *cc.CompoundStatement) (*ir.Block, int) {
	e := extent{l.at(n.Token), l.at(n.Token2)}
	l.openScope()
	body := l.items(nil, n.BlockItemList)
	return &ir.Block{Node: l.statementNode(e), Locals: l.closeScope(), Body: body}, e.last
}

// body lowers an arm or the body of a loop. Braces that declare nothing leave no trace.
func (l *lowerer) body(n *cc.Statement) ([]ir.Stmt, int) {
	if n.Case != cc.StatementCompound {
		return l.statement(nil, n)
	}
	block, last := l.block(n.CompoundStatement)
	for items := n.CompoundStatement.BlockItemList; items != nil; items = items.BlockItemList {
		if items.BlockItem.Case != cc.BlockItemStmt {
			return []ir.Stmt{block}, last
		}
	}
	return block.Body, last
}

func (l *lowerer) expressionStatement(list []ir.Stmt, n *cc.ExpressionStatement) ([]ir.Stmt, int) {
	last := l.at(n.Token)
	if l.word(last) != ";" { // cc implies an empty statement between a label and a declaration
		return list, last
	}
	node := l.statementNode(extent{l.start(n), last})
	if n.ExpressionList == nil {
		return append(list, &ir.Continue{Node: node}), last
	}
	parts := effects(nil, l.value(n.ExpressionList))
	for _, s := range parts {
		if len(parts) == 1 {
			*s.At() = node
		} else {
			s.At().Pinned = true
		}
	}
	return append(list, parts...), last
}

// effects splits an expression whose value is not used into statements. They
// are Expanded, since their spans hold no semicolon.
func effects(list []ir.Stmt, e ir.Expr) []ir.Stmt {
	switch x := ir.Bare(e).(type) {
	case *ir.Update:
		return append(list, &ir.Assign{Node: implied(x.Node), Target: x.Target, Value: x.Value, Compound: x.Compound})
	case *ir.Binary:
		isAssert := ir.Is[*ir.BlockExpr](ir.Bare(x.Y)) && !hasEffects(x.X) // which stays one statement, with its text
		if x.Op == ir.Comma && !isAssert {
			return effects(effects(list, x.X), x.Y)
		}
	}
	return append(list, &ir.Eval{Node: implied(*e.At()), X: e})
}

func (l *lowerer) selection(n *cc.SelectionStatement) (ir.Stmt, int) {
	if n.Case == cc.SelectionStatementSwitch {
		return l.switchStatement(n)
	}
	s := &ir.If{Cond: l.condition(n.ExpressionList), Short: n.Statement.Case != cc.StatementCompound}
	var last int
	s.Then, last = l.body(n.Statement)
	switch other := n.Statement2; {
	case other == nil:
	case other.Case == cc.StatementSelection && other.SelectionStatement.Case != cc.SelectionStatementSwitch:
		var next ir.Stmt
		next, last = l.selection(other.SelectionStatement)
		next.(*ir.If).Chained = true
		s.Else = []ir.Stmt{next}
	default:
		s.Else, last = l.body(other)
	}
	s.Node = l.statementNode(extent{l.at(n.Token), last})
	return s, last
}

func (l *lowerer) switchStatement(n *cc.SelectionStatement) (_ ir.Stmt, last int) {
	s := &ir.Switch{Value: l.promote(l.value(n.ExpressionList)), Done: &ir.Label{}}
	if isUnknown(s.Value) {
		s.Value = l.convert(s.Value, l.basic(cc.LongLong))
	}
	outer := l.jumps
	l.jumps.done, l.jumps.cases = &s.Done, s
	s.Body, last = l.body(n.Statement)
	l.jumps = outer
	s.Node = l.statementNode(extent{l.at(n.Token), last})
	return s, last
}

func (l *lowerer) loop(n *cc.IterationStatement) (_ ir.Stmt, last int) {
	first := l.at(n.Token)
	if d := l.directives[first]; d != nil {
		return l.openMP(d, n)
	}
	s := &ir.While{TestLast: n.Case == cc.IterationStatementDo}
	l.openScope()
	cond, post := n.ExpressionList, cc.ExpressionNode(nil)
	switch n.Case {
	case cc.IterationStatementFor:
		s.Init, cond, post = l.headerPart(n.ExpressionList), n.ExpressionList2, n.ExpressionList3
	case cc.IterationStatementForDecl:
		s.Init, post = []ir.Stmt{l.declaration(n.Declaration)}, n.ExpressionList2
		l.requires(1999, first)
	}
	if cond != nil {
		s.Cond = l.condition(cond)
	}
	s.Post = l.headerPart(post)
	outer := l.jumps
	l.jumps.next, l.jumps.done = &s.Next, &s.Done
	if s.Body, last = l.body(n.Statement); s.TestLast {
		last = l.at(n.Token5)
	}
	l.jumps = outer
	s.Locals = l.closeScope()
	s.Node = l.statementNode(extent{first, last})
	s.Pinned = s.Pinned || l.jumps.inExpression
	if why := cmp.Or(l.whyHeld(extent{first, last}), l.whyUnspellable()); why != "" {
		l.routine.Pin(s, why)
	}
	l.loops = append(l.loops, loopStart{s, first})
	return s, last
}

func (l *lowerer) headerPart(n cc.ExpressionNode) []ir.Stmt {
	if n == nil {
		return nil
	}
	return effects(nil, l.value(n))
}

// blockExpr lowers a GNU statement expression, whose value is that of its last statement.
func (l *lowerer) blockExpr(n *cc.CompoundStatement, node ir.Node) ir.Expr {
	if l.function == nil {
		reject(node, "a statement expression must be inside a function")
	}
	outer := l.jumps
	l.jumps.inExpression, l.jumps.outsideNext, l.jumps.outsideDone = true, outer.next, outer.done
	l.openScope()
	x := &ir.BlockExpr{Typed: typed(node, l.voidType)}
	leading, final := withoutFinalExpression(n.BlockItemList)
	x.Body = l.items(nil, leading)
	if final != nil {
		x.Value = l.value(final)
		x.T = l.unqualified(x.Value.Type())
	}
	l.closeScope()
	l.jumps = outer
	return x
}

// withoutFinalExpression cuts a last expression statement, but not its labels, off a list.
func withoutFinalExpression(list *cc.BlockItemList) (*cc.BlockItemList, cc.ExpressionNode) {
	link := &list
	for *link != nil && (*link).BlockItemList != nil {
		link = &(*link).BlockItemList
	}
	if *link == nil || (*link).BlockItem.Statement == nil {
		return list, nil
	}
	s := (*link).BlockItem.Statement
	for s.Case == cc.StatementLabeled {
		s = s.LabeledStatement.Statement
	}
	if s.Case != cc.StatementExpr {
		return list, nil
	}
	final := s.ExpressionStatement.ExpressionList
	if s.ExpressionStatement.ExpressionList = nil; s == (*link).BlockItem.Statement {
		*link = nil
	}
	return list, final
}

func (l *lowerer) assembly(n *cc.AsmStatement) (ir.Stmt, int) {
	e := extent{l.at(n), l.at(n.Token)}
	s := &ir.Opaque{Node: l.statementNode(e), What: "inline assembly"}
	for section := n.Asm.AsmArgList; section != nil; section = section.AsmArgList {
		for list := section.AsmExpressionList; list != nil; list = list.AsmExpressionList {
			switch item := list.AssignmentExpression.(type) {
			case *cc.PostfixExpression: // cc reads "=r"(x) as a call
				operand := l.expr(item.ArgumentExpressionList.AssignmentExpression)
				l.expose(operand)
				s.Operands = append(s.Operands, operand)
			case *cc.PrimaryExpression:
				if item.Case == cc.PrimaryExpressionIdent {
					s.Targets = append(s.Targets, l.label(item.Token.SrcStr()))
					l.noteJump(true)
				}
			}
		}
	}
	return s, e.last
}
