package fortran

import (
	"regexp"
	"slices"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// This file names the constructs of new code, so that EXIT and CYCLE can leave them, and prints BLOCK constructs.

// construct is one that is being printed, and the labels that CYCLE and EXIT reach in it.
type construct struct {
	name       string
	next, done *ir.Label
	isLoop     bool
}

// opening returns what stands before the first statement of the construct, and closing what follows the last.
func (c construct) opening() string {
	if c.name == "" {
		return ""
	}
	return c.name + ": "
}

func (c construct) closing() string {
	if c.name == "" {
		return ""
	}
	return " " + c.name
}

var constructName = regexp.MustCompile(`^([A-Za-z][\w$]*) *:[^:]`)

// writtenName returns the name that the source gives to a construct, or "".
func (u *unit) writtenName(s ir.Stmt) string {
	span := s.At().Span
	if span.Source != u.file.Source || s.At().Origin == ir.Expanded {
		return ""
	}
	_, last := u.deck.statementAround(u.deck.at(span.Start))
	if match := constructName.FindStringSubmatch(u.deck.flatten(span.Start, u.deck.cards[last].next())); match != nil {
		return match[1]
	}
	return ""
}

// open starts a construct. The source's name goes to the one copy that may have it, and others get a new one if a jump
// needs it.
func (p *printer) open(s ir.Stmt, c construct) construct {
	name := p.writtenName(s)
	isReplaced := !p.Keeps && p.first <= p.deck.at(s.At().Span.Start) && p.deck.at(s.At().Span.Start) <= p.last
	switch {
	case name != "" && isReplaced && !p.namesTaken[name]:
		c.name, p.namesTaken[name] = name, true
	case !isLeftFromAfar(s, c):
	case name != "":
		c.name = p.namer.Another(p.freeHint(name[:min(len(name), 56)]))
	case p.file.FreeForm:
		c.name = p.namer.Fresh(p.word(p.freeHint("outer")))
	}
	p.constructs = append(p.constructs, c)
	return c
}

func (p *printer) close() { p.constructs = p.constructs[:len(p.constructs)-1] }

// isLeftFromAfar reports whether a jump to the labels of s cannot do without its name.
func isLeftFromAfar(s ir.Stmt, c construct) (found bool) {
	if c.next == nil && c.done == nil {
		return false
	}
	splice.WalkPrinted([]ir.Stmt{s}, func(inner ir.Stmt) {
		if inner == s && !c.isLoop || inner != s && ir.IsLoop(inner) && !ir.Is[*ir.Cycle](inner) {
			found = found || ir.ContainsStmt([]ir.Stmt{inner}, func(t ir.Stmt) bool {
				jump, ok := t.(*ir.Goto)
				return ok && jump.Origin != ir.Expanded && (jump.Target == c.next || jump.Target == c.done)
			})
		}
	})
	return found
}

// leave spells the CYCLE or EXIT that goes to a label of an open construct, or returns "".
func (p *printer) leave(label *ir.Label) string {
	isInnermost := true
	for _, c := range slices.Backward(p.constructs) {
		verb := "EXIT"
		if label == c.next {
			verb = "CYCLE"
		}
		isTarget := label == c.next || label == c.done
		if isTarget && (c.name != "" || c.isLoop && isInnermost) {
			return p.word(verb) + c.closing()
		}
		isInnermost = isInnermost && !c.isLoop
	}
	return ""
}

func (p *printer) isInLoop() bool {
	return slices.ContainsFunc(p.constructs, func(c construct) bool { return c.isLoop })
}

// exitAtEnd returns the label that an EXIT from a BLOCK, an IF or the like goes to. It ends the last list inside it.
func exitAtEnd(s ir.Stmt) (label *ir.Label) {
	if test, ok := s.(*ir.If); ok && splice.ElseIf(test) != nil {
		return exitAtEnd(splice.ElseIf(test))
	}
	ir.Bodies(s, func(body []ir.Stmt) {
		if len(body) == 0 || ir.IsLoop(s) {
			return
		}
		place, ok := body[len(body)-1].(*ir.LabelDef)
		if ok && place.Label.Number == 0 && place.Origin == ir.Expanded && place.Span.End == s.At().Span.End {
			label = place.Label
		}
	})
	return label
}

// block prints a scope. Its temporaries are declared with the routine's
// variables; only a BLOCK of the source has text of its own.
func (p *printer) block(s *ir.Block) {
	var allocated, names []string
	for _, v := range s.Locals {
		if v.OnHeap {
			allocated, names = append(allocated, p.name(v)+p.bounds(v.Type)), append(names, p.name(v))
		}
	}
	if s.Status != nil {
		status := p.word("STAT=") + p.name(s.Status)
		allocated, names = append(allocated, status), append(names, status)
	}
	if names != nil {
		p.statement(p.word("ALLOCATE (") + p.commas(allocated...) + ")")
	}
	if original := p.sourceOf(s); original != nil {
		p.sourceBlock(s, original)
	} else {
		p.list(s.Body)
	}
	if names != nil {
		p.statement(p.word("DEALLOCATE (") + p.commas(names...) + ")")
	}
}

// declaresLocals reports whether the text of a block declares variables of its own.
func declaresLocals(s *ir.Block) bool {
	return slices.ContainsFunc(s.Locals, func(v *ir.Var) bool { return !v.Temporary && v.Decl.Overlaps(s.Span) })
}

// sourceBlocks returns the BLOCK constructs of the file.
func (w *Writer) sourceBlocks() map[ir.Span]*ir.Block {
	if w.blocks == nil {
		w.blocks = map[ir.Span]*ir.Block{}
		for _, r := range w.file.Routines {
			ir.WalkWritten(r.Body, func(s ir.Stmt) bool {
				if block, ok := s.(*ir.Block); ok && block.Span.Source != nil && block.Origin != ir.Expanded {
					w.blocks[block.Span] = block
				}
				return true
			})
		}
	}
	return w.blocks
}

// blockOf returns the BLOCK construct that declares v.
func (w *Writer) blockOf(v *ir.Var) *ir.Block {
	for _, block := range w.sourceBlocks() {
		if slices.Contains(block.Locals, v) {
			return block
		}
	}
	return nil
}

// sourceOf returns the BLOCK construct that s is a copy of, unless s has given up its variables.
func (u *unit) sourceOf(s *ir.Block) *ir.Block {
	if s.Span.Source == nil {
		return nil
	}
	original := u.sourceBlocks()[s.Span]
	if original == nil || declaresLocals(original) && !declaresLocals(s) {
		return nil
	}
	return original
}

func (p *printer) sourceBlock(s, original *ir.Block) {
	p.commentsAbove(s)
	c := p.open(s, construct{done: exitAtEnd(s)})
	p.statement(c.opening() + p.word("BLOCK"))
	p.remarks(s.At())
	p.nested(func() {
		for _, declaration := range p.declarationsOf(original) {
			p.commentsAbove(declaration)
			p.declaration(declaration)
			if declaration.Span.Source == p.file.Source {
				for _, text := range p.afterCard[p.deck.at(declaration.Span.End-1)] {
					p.statement(text)
				}
			}
		}
		p.list(s.Body)
	})
	p.close()
	p.statement(p.end("BLOCK") + c.closing())
}

// declarationsOf returns the statements between BLOCK and the first that does something.
func (u *unit) declarationsOf(s *ir.Block) (declarations []*ir.Declaration) {
	d := u.deckOf(s.Span.Source)
	opener, end := d.lines(s.Span)
	end, _ = d.statementAround(end)
	if i := slices.IndexFunc(s.Body, func(t ir.Stmt) bool { return !ir.Is[*ir.Declaration](t) }); i >= 0 {
		end = d.at(s.Body[i].At().Span.Start)
	}
	for i := opener + 1; i < end; i++ {
		if c := &d.cards[i]; c.kind == initial && c.label() == 0 {
			declarations = append(declarations, d.statementOn(s.Span.Source, i))
		}
	}
	return declarations
}
