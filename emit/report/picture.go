package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/restructure/restructure/emit/internal/highlight"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// picture is a dependence graph, laid out. The statements are a column of boxes
// in their order. Edges inside an iteration run down the left, and those between
// iterations on the right; each has a lane of its own wherever it would meet another.
type picture struct {
	Width, Height int
	// Left and BoxWidth place the column.
	Left, BoxWidth int
	Boxes          []*box
	Arrows         []*arrow
	// Omitted counts the statements that did not fit.
	Omitted int

	spell speller
}

type box struct {
	Line      int
	Text      string
	Y, Height int
	OnCycle   bool

	span ir.Span
	// ports counts the ends of arrows on the left and on the right.
	ports [2]int
}

type arrow struct {
	Label, Path    string
	LabelX, LabelY int
	OnCycle        bool

	from, to *box
	role     transform.Role
	// passesValue is set for a flow dependence.
	passesValue bool
	labels      []string
	lane        int
	// ports are the positions of the two ends among those of their boxes.
	ports [2]int
}

// Sizes, in pixels unless they say otherwise.
const (
	maxBoxes        = 8
	boxCharacters   = 44
	labelCharacters = 26
	characterWidth  = 7.3
	portHeight      = 15
	boxGap          = 8
	laneWidth       = 10
	margin          = 12
)

func newPicture(loop *transform.LoopReport, spell speller) *picture {
	p := &picture{spell: spell}
	ir.Bodies(loop.Stmt, func(body []ir.Stmt) {
		ir.Walk(body, func(s ir.Stmt) bool {
			switch s.(type) {
			case *ir.Assign, *ir.Eval, *ir.IO:
				p.boxOf(s)
			}
			return true
		})
	})
	for _, edge := range loop.Graph {
		p.connect(edge)
	}
	slices.SortStableFunc(p.Boxes, func(a, b *box) int { return cmp.Compare(a.span.Start, b.span.Start) })
	for _, a := range p.Arrows {
		if a.role == transform.Blocking {
			p.markCycle(a)
		}
	}
	p.prune()
	p.layOut()
	return p
}

// boxOf returns nil for a statement that has no text.
func (p *picture) boxOf(s ir.Stmt) *box {
	span := s.At().Span
	if span.Source == nil {
		return nil
	}
	if i := slices.IndexFunc(p.Boxes, func(b *box) bool { return b.span == span }); i >= 0 {
		return p.Boxes[i]
	}
	text := shortened(highlight.Printable(p.spell.quoted(s)), boxCharacters)
	p.Boxes = append(p.Boxes, &box{Line: span.Line(), Text: text, span: span})
	return p.Boxes[len(p.Boxes)-1]
}

func (p *picture) connect(edge transform.Edge) {
	from, to := p.boxOf(edge.From.Stmt), p.boxOf(edge.To.Stmt)
	if from == nil || to == nil {
		return
	}
	i := slices.IndexFunc(p.Arrows, func(a *arrow) bool { return a.from == from && a.to == to && a.role == edge.Role })
	if i < 0 {
		i = len(p.Arrows)
		p.Arrows = append(p.Arrows, &arrow{from: from, to: to, role: edge.Role})
	}
	a, label := p.Arrows[i], edge.Variable
	if edge.Distance > 0 {
		label += fmt.Sprint(" (distance ", edge.Distance, ")")
	}
	namesVariable := func(label string) bool { return strings.HasPrefix(label+" ", edge.Variable+" ") }
	if !slices.ContainsFunc(a.labels, namesVariable) {
		a.labels = append(a.labels, label)
	}
	a.passesValue = a.passesValue || edge.From.Write && !edge.To.Write
}

// markCycle marks a blocking arrow, and the shortest way back from its head to its tail.
func (p *picture) markCycle(blocking *arrow) {
	reachedBy := map[*box]*arrow{blocking.to: blocking}
	for queue := []*box{blocking.to}; len(queue) > 0; queue = queue[1:] {
		for _, a := range p.Arrows {
			orders := a.role == transform.Within || a.role == transform.Blocking
			if orders && a.from == queue[0] && reachedBy[a.to] == nil {
				reachedBy[a.to] = a
				queue = append(queue, a.to)
			}
		}
	}
	for a := cmp.Or(reachedBy[blocking.from], blocking); ; a = reachedBy[a.from] {
		a.OnCycle = true
		a.from.OnCycle = true
		a.to.OnCycle = true
		if a == blocking {
			return
		}
	}
}

// prune keeps the statements that matter most to the verdict, and the arrows that explain it.
func (p *picture) prune() {
	p.Arrows = slices.DeleteFunc(p.Arrows, func(a *arrow) bool {
		return a.role == transform.Within && !a.passesValue && !a.OnCycle
	})
	weight := map[*box]int{}
	for _, a := range p.Arrows {
		w := 1 + int(a.role)
		if a.OnCycle {
			w += int(transform.Blocking)
		}
		weight[a.from] = max(weight[a.from], w)
		weight[a.to] = max(weight[a.to], w)
	}
	kept := slices.Clone(p.Boxes)
	slices.SortStableFunc(kept, func(a, b *box) int { return weight[b] - weight[a] })
	for len(kept) > maxBoxes && !kept[len(kept)-1].OnCycle {
		kept = kept[:len(kept)-1]
	}
	p.Omitted = len(p.Boxes) - len(kept)
	p.Boxes = slices.DeleteFunc(p.Boxes, func(b *box) bool { return !slices.Contains(kept, b) })
	p.Arrows = slices.DeleteFunc(p.Arrows, func(a *arrow) bool {
		return !slices.Contains(kept, a.from) || !slices.Contains(kept, a.to)
	})
}

// TextY is the baseline that centres the box's text.
func (b *box) TextY() int { return b.Height/2 + 4 }

func textWidth(text string) int { return int(characterWidth * float64(utf8.RuneCountInString(text))) }

// side is 0 for the left and 1 for the right.
func (a *arrow) side() int { return min(int(a.role), 1) }

// Class names the arrow's role for the style sheet.
func (a *arrow) Class() string {
	return [...]string{transform.Within: "within", transform.Reduced: "reduced", transform.Tested: "tested",
		transform.Rewritten: "rewritten", transform.Blocking: "blocking"}[a.role]
}

func (p *picture) layOut() {
	rows := func(a *arrow) (top, bottom int) {
		from, to := slices.Index(p.Boxes, a.from), slices.Index(p.Boxes, a.to)
		return min(from, to), max(from, to)
	}
	length := func(a *arrow) int { top, bottom := rows(a); return bottom - top }
	slices.SortStableFunc(p.Arrows, func(a, b *arrow) int { return length(a) - length(b) })
	var lanes, gutter [2]int
	for i, a := range p.Arrows {
		top, bottom := rows(a)
		for slices.ContainsFunc(p.Arrows[:i], func(other *arrow) bool {
			first, last := rows(other)
			return other.side() == a.side() && other.lane == a.lane && first <= bottom && top <= last
		}) {
			a.lane++
		}
		side := a.side()
		a.Label = shortened(highlight.Printable(strings.Join(a.labels, ", ")), labelCharacters)
		lanes[side] = max(lanes[side], a.lane+1)
		gutter[side] = max(gutter[side], textWidth(a.Label)+margin)
	}
	// On each side of a box, arrows arrive above those that leave.
	for _, a := range p.Arrows {
		a.ports[1] = a.to.ports[a.side()]
		a.to.ports[a.side()]++
	}
	for _, a := range p.Arrows {
		a.ports[0] = a.from.ports[a.side()]
		a.from.ports[a.side()]++
	}
	p.Height = boxGap
	for _, b := range p.Boxes {
		b.Y = p.Height
		b.Height = max(b.ports[0], b.ports[1], 1)*portHeight + boxGap
		p.Height += b.Height + boxGap
		p.BoxWidth = max(p.BoxWidth, textWidth(fmt.Sprint(b.Line, "  ", b.Text))+2*margin)
	}
	p.Left = gutter[0] + lanes[0]*laneWidth + 2
	p.Width = p.Left + p.BoxWidth + gutter[1] + lanes[1]*laneWidth + margin
	for _, a := range p.Arrows {
		p.route(a, gutter[a.side()])
	}
}

// route draws an arrow out across the gutter that holds its label, along its lane, and back.
func (p *picture) route(a *arrow, gutter int) {
	const head = 7
	edge, outward := p.Left, -1
	if a.side() == 1 {
		edge = p.Left + p.BoxWidth
		outward = 1
	}
	y := func(b *box, port int) int {
		return b.Y + (b.Height-(b.ports[a.side()]-1)*portHeight)/2 + port*portHeight
	}
	start, end := y(a.from, a.ports[0]), y(a.to, a.ports[1])
	a.Path = fmt.Sprintf("M%d %dH%dV%dH%dm%d -4l%d 4l%d 4",
		edge, start, edge+outward*(gutter+a.lane*laneWidth), end, edge+outward,
		outward*head, -outward*head, outward*head)
	a.LabelX, a.LabelY = edge+outward*margin/2, start-3
}

// Description says in words what the picture shows.
func (p *picture) Description() string {
	var parts []string
	for _, a := range p.Arrows {
		if a.role != transform.Within || a.OnCycle {
			parts = append(parts, fmt.Sprintf("%s: %s from line %d to line %d",
				a.Class(), a.Label, a.from.Line, a.to.Line))
		}
	}
	return "Dependence graph. " + cmp.Or(strings.Join(parts, "; "), "No dependence crosses iterations")
}

// Legend lists the kinds of arrow in the picture.
func (p *picture) Legend() (entries []fact) {
	for role, text := range [...]string{
		transform.Within: "inside one iteration", transform.Reduced: "reduction",
		transform.Tested:    "ruled out by the run-time test",
		transform.Rewritten: "removed by the rewrite", transform.Blocking: "keeps the loop serial",
	} {
		if i := slices.IndexFunc(p.Arrows, func(a *arrow) bool { return a.role == transform.Role(role) }); i >= 0 {
			entries = append(entries, fact{p.Arrows[i].Class(), text})
		}
	}
	return entries
}
