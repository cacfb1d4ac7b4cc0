package fortran

import (
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// jumper numbers the labels of new code as jumps ask for them.
type jumper struct {
	numbers map[*ir.Label]int
	// asked lists the keys of numbers, in order.
	asked  []*ir.Label
	placed map[*ir.Label]bool
	// constructs holds those that are being printed, innermost last.
	constructs []construct
	// spelled counts the jumps to each label that CYCLE or EXIT has spelled.
	spelled map[*ir.Label]int
}

// number returns the number of a label. A label of the source keeps its own,
// unless both a copy and the original text place it.
func (p *printer) number(label *ir.Label) int {
	if number, ok := p.numbers[label]; ok {
		return number
	}
	if label.Number != 0 && !p.placed[label] && !(p.Keeps && p.Places[label]) {
		return p.current(label.Number)
	}
	near := 99
	if terminal := terminalOf(p.old); terminal != nil {
		near = terminal.Number
	}
	p.numbers[label], p.placed[label] = p.fresh(near), false
	p.asked = append(p.asked, label)
	return p.numbers[label]
}

// forget lets a label that has been placed be placed again, under another number.
func (p *printer) forget(labels ...*ir.Label) {
	for _, label := range labels {
		if p.placed[label] {
			delete(p.numbers, label)
		}
	}
}

// land places an implied label if a jump has asked for its number.
func (p *printer) land(label *ir.Label) {
	if number, ok := p.numbers[label]; ok && !p.placed[label] {
		p.landing(number)
		p.placed[label] = true
	}
}

func (p *printer) place(s *ir.LabelDef) {
	if p.Jumps[s.Label] > p.spelled[s.Label] || !p.Keeps && p.old != nil && p.enteredFromOutside(p.old, s.Label) {
		p.landing(p.number(s.Label))
		p.placed[s.Label] = true
	}
}

// landStrays places the labels that jumps out of the new code have asked for.
// One that leaves a loop of the source does so from here.
func (p *printer) landStrays() {
	for _, label := range slices.Clone(p.asked) {
		if p.placed[label] || !p.exits[label].Encloses(p.old) {
			continue
		}
		past := &ir.Label{}
		p.statement(p.goTo() + " " + strconv.Itoa(p.number(past)))
		p.land(label)
		p.statement(p.jump(label))
		p.land(past)
	}
	for _, label := range p.asked {
		p.land(label)
	}
}

// jump spells the statement that goes to label.
func (p *printer) jump(label *ir.Label) string {
	if text := p.leave(label); text != "" {
		p.spelled[label]++
		return text
	}
	if exit := p.exits[label]; exit.Encloses(p.old) {
		around := construct{name: p.writtenName(exit.Owner)}
		verb := "EXIT"
		if exit.Next {
			verb = "CYCLE"
		}
		if around.name != "" || !p.isInLoop() {
			return p.word(verb) + around.closing()
		}
	}
	return p.goTo() + " " + strconv.Itoa(p.number(label))
}

func (p *printer) branch(s *ir.Branch) string {
	var numbers []string
	for _, label := range s.Targets {
		numbers = append(numbers, strconv.Itoa(p.number(label)))
	}
	targets := strings.Join(numbers, ", ")
	switch s.Kind {
	case ir.BySign:
		return p.test("IF", p.expr(s.Value)) + " " + targets
	case ir.ByPosition:
		return p.goTo() + " (" + targets + "), " + p.expr(s.Value)
	}
	return p.goTo() + " " + p.expr(s.Value)
}

// keepsTargets reports whether the text of s still names the labels it jumps to.
func (p *printer) keepsTargets(s ir.Stmt) bool {
	keeps := true
	ir.Targets(s, func(label *ir.Label) {
		keeps = keeps && label.Number != 0 && p.number(label) == label.Number
	})
	return keeps
}
