package c

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// jumper names the labels of new code as jumps ask for them.
type jumper struct {
	names map[*ir.Label]string
	// asked lists the keys of names, in order.
	asked  []*ir.Label
	placed map[*ir.Label]bool
	open   openExits
	// cases is the innermost printed switch.
	cases *ir.Switch
}

// openExits holds what continue and break mean inside printed statements.
type openExits struct {
	next, done        *ir.Label
	inLoop, breakable bool
}

// labelName returns the name of a label. A label of the source keeps its own,
// unless both a copy and the original text place it.
func (p *printer) labelName(label *ir.Label) string {
	if name, ok := p.names[label]; ok {
		return name
	}
	if label.Name != "" && !p.placed[label] && !(p.Keeps && p.Places[label]) {
		return label.Name
	}
	p.names[label], p.placed[label] = p.namer.Fresh("resume"), false
	p.asked = append(p.asked, label)
	return p.names[label]
}

// forget lets a label that has been placed be placed again, under another name.
func (p *printer) forget(labels ...*ir.Label) {
	for _, label := range labels {
		if p.placed[label] {
			delete(p.names, label)
		}
	}
}

func (p *printer) landing(name string) { p.lineAt(p.indent-p.step, name+":;") }

// land places an implied label if a jump has asked for its name.
func (p *printer) land(label *ir.Label) {
	if name, ok := p.names[label]; ok && !p.placed[label] {
		p.landing(name)
		p.placed[label] = true
	}
}

func (p *printer) enteredFromOutside(label *ir.Label) bool {
	return p.old != nil && p.jumps[label] > 0 && p.jumps[label] > ir.CountJumps([]ir.Stmt{p.old})[label]
}

func (p *printer) place(s *ir.LabelDef) {
	if p.caseLabels(s.Label) {
		return
	}
	if p.Jumps[s.Label] > 0 || !p.Keeps && p.enteredFromOutside(s.Label) {
		p.landing(p.labelName(s.Label))
		p.placed[s.Label] = true
	}
}

// landStrays places the labels that jumps out of the new code have asked for.
// One that leaves a loop of the source does so from here.
func (p *printer) landStrays() {
	for _, label := range slices.Clone(p.asked) {
		if !p.placed[label] && p.exits[label].Encloses(p.old) {
			p.line("if" + p.gap + "(0) { " + p.names[label] + ": " + p.jump(label) + "; }")
			p.placed[label] = true
		}
	}
	for _, label := range p.asked {
		p.land(label)
	}
}

// jump spells the statement that goes to label.
func (p *printer) jump(label *ir.Label) string {
	switch exit := p.exits[label]; {
	case label == p.open.next || exit.Encloses(p.old) && exit.Next && !p.open.inLoop:
		return "continue"
	case label == p.open.done || exit.Encloses(p.old) && !exit.Next && !p.open.breakable:
		return "break"
	}
	return "goto " + p.labelName(label)
}
