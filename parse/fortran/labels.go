package fortran

import (
	"strconv"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// labelRole is what a labelled statement is, or what a use needs it to be.
type labelRole uint8

const (
	undefined labelRole = iota
	jumpRole
	formatRole
	// idleRole is that of a declaration; eitherRole is what ASSIGN needs.
	idleRole
	eitherRole
)

type labelUse struct {
	number int
	role   labelRole
	at     ir.Span
}

// labelTable holds the statement numbers of one routine.
type labelTable struct {
	labels map[int]*ir.Label
	roles  map[int]labelRole
	uses   []labelUse
	// open are the assigned GO TOs that have no list of their own.
	open []*ir.Branch
}

func (t *labelTable) label(number int) *ir.Label {
	if t.labels == nil {
		t.labels, t.roles = map[int]*ir.Label{}, map[int]labelRole{}
	}
	if t.labels[number] == nil {
		t.labels[number] = &ir.Label{Number: number}
	}
	return t.labels[number]
}

func (t *labelTable) define(stmt *syntax.Statement, role labelRole) *ir.Label {
	label := t.label(stmt.Label)
	if t.roles[stmt.Label] != undefined {
		bail.Out(stmt.LabelSpan, "label %d is already in use", stmt.Label)
	}
	t.roles[stmt.Label] = role
	return label
}

func (s *scope) labelNumber(e syntax.Expr) int {
	const greatest = 99999
	number, err := strconv.Atoi(s.code(e))
	if err != nil || number < 1 || number > greatest {
		s.fail(e, "a label from 1 to %d is needed here", greatest)
	}
	return number
}

func (s *scope) useLabel(e syntax.Expr, role labelRole) *ir.Label {
	t, number := &s.owner.labels, s.labelNumber(e)
	t.uses = append(t.uses, labelUse{number, role, s.node(e).Span})
	return t.label(number)
}

func (s *scope) jumpTargets(list ...syntax.Expr) (targets []*ir.Label) {
	for _, e := range list {
		targets = append(targets, s.useLabel(e, jumpRole))
	}
	return targets
}

// resolve checks each use, and sends the open GO TOs to every assigned label.
func (t *labelTable) resolve() {
	var assigned []*ir.Label
	seen := map[int]bool{}
	for _, use := range t.uses {
		switch role := t.roles[use.number]; {
		case role == undefined:
			bail.Out(use.at, "no statement has label %d", use.number)
		case use.role == formatRole && role != formatRole:
			bail.Out(use.at, "label %d is not that of a FORMAT statement", use.number)
		case use.role == jumpRole && role != jumpRole:
			bail.Out(use.at, "label %d is on a statement that cannot be jumped to", use.number)
		case use.role == eitherRole && role == jumpRole && !seen[use.number]:
			assigned, seen[use.number] = append(assigned, t.labels[use.number]), true
		}
	}
	for _, branch := range t.open {
		branch.Targets = assigned
	}
}
