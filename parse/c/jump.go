package c

import (
	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/ir"
)

// jumpTargets says where continue, break and case labels lead at present. The
// labels of a loop are made on first use.
type jumpTargets struct {
	next, done **ir.Label
	cases      *ir.Switch
	// inExpression is set inside a statement expression, and outsideNext and
	// outsideDone are then the targets that lie outside it.
	inExpression             bool
	outsideNext, outsideDone **ir.Label
}

// noteJump gives up on a routine that jumps out of an expression, since a walk
// over its statements would miss that.
func (l *lowerer) noteJump(mayLeave bool) {
	if mayLeave && l.jumps.inExpression {
		l.leaveAlone("a jump in a statement expression")
	}
}

func (l *lowerer) label(name string) *ir.Label {
	for s := l.scope; s != nil; s = s.outer {
		if local := s.labels[name]; local != nil {
			return local
		}
	}
	if l.labels[name] == nil {
		put(&l.labels, name, &ir.Label{Name: name})
	}
	return l.labels[name]
}

func (l *lowerer) localLabels(n *cc.LabelDeclaration) ir.Stmt {
	e := extent{l.at(n), l.at(n.Token2)}
	for i := e.first + 1; i < e.last; i += 2 {
		put(&l.scope.labels, l.word(i), &ir.Label{Name: l.word(i)})
	}
	return &ir.Declaration{Node: l.statementNode(e)}
}

func (l *lowerer) place(n *cc.LabeledStatement) ir.Stmt {
	e := extent{l.at(n.Token), l.at(n.Token2)}
	label, owner := &ir.Label{}, l.jumps.cases
	switch {
	case n.Case == cc.LabeledStatementLabel:
		label = l.label(l.word(e.first))
	case owner == nil:
		l.fail(e.first, "'%s' is not inside a switch", l.word(e.first))
	case n.Case == cc.LabeledStatementDefault:
		owner.Default = label
	default:
		low := l.assigned(l.value(n.ConstantExpression), owner.Value.Type())
		high := low
		if n.Case == cc.LabeledStatementRange {
			high, e.last = l.assigned(l.value(n.ConstantExpression2), owner.Value.Type()), l.at(n.Token3)
		}
		owner.Cases = append(owner.Cases, ir.Case{Lo: low, Hi: high, Label: label})
	}
	return &ir.LabelDef{Node: l.statementNode(e), Label: label}
}

func (l *lowerer) jump(n *cc.JumpStatement) (ir.Stmt, int) {
	first := l.at(n.Token)
	last := l.seek(first, ";")
	node := l.statementNode(extent{first, last})
	switch n.Case {
	case cc.JumpStatementBreak:
		return l.leave(node, l.jumps.done, l.jumps.outsideDone, "'break' is not inside a loop or a switch"), last
	case cc.JumpStatementContinue:
		return l.leave(node, l.jumps.next, l.jumps.outsideNext, "'continue' is not inside a loop"), last
	}
	l.noteJump(true)
	switch n.Case {
	case cc.JumpStatementGoto:
		return &ir.Goto{Node: node, Target: l.label(n.Token2.SrcStr())}, last
	case cc.JumpStatementGotoExpr:
		s := &ir.Branch{Node: node, Kind: ir.ByAddress, Value: l.value(n.ExpressionList)}
		l.computedGotos = append(l.computedGotos, s)
		return s, last
	}
	s := &ir.Return{Node: node}
	if n.ExpressionList != nil {
		s.Value = l.assigned(l.value(n.ExpressionList), l.result)
	}
	return s, last
}

func (l *lowerer) leave(node ir.Node, target, outside **ir.Label, misplaced string) ir.Stmt {
	if target == nil {
		reject(node, "%s", misplaced)
	}
	if *target == nil {
		*target = &ir.Label{}
	}
	l.noteJump(target == outside)
	return &ir.Goto{Node: node, Target: *target}
}
