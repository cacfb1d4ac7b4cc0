package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	maxDepth = 3
	// longest is the greatest size that a nest is called with.
	longest = 72
	// slack is how far below its origin an array may reach, for negative shifts.
	slack = 160
	// A vector's last subscript suits a multiple of the index, and a long one's a counter.
	vectorEnd, longVectorEnd = 320, 3000
)

// builder makes one nest. Idioms ask it for variables, and mostly get new ones,
// which keeps them apart; at times they get one in use, which makes them collide.
type builder struct {
	*rand.Rand
	language Language
	inexact  bool
	// origin is the first subscript of an ordinary array.
	origin int
	// depth is how deep the nest is to be, and restricted the percentage of restrict pointers.
	depth, restricted int

	ids    int
	idioms []string
	named  map[string]*variable
	// pools holds the variables in use, by what they are good for.
	pools  map[string][]*variable
	levels []*level
	// prologue and epilogue stand around the whole nest.
	prologue, epilogue []*stmt
	// sizes holds the variable that stands for each size in the spelled idioms.
	sizes map[string]*variable
}

// A level is a loop that is being built.
type level struct {
	index *variable
	// size is the input that bounds the index.
	size   *variable
	locals []*variable
	// before stands in front of the loop.
	before []*stmt
}

func newBuilder(r *rand.Rand, language Language, inexact bool) *builder {
	b := &builder{
		Rand: r, language: language, inexact: inexact,
		named: map[string]*variable{}, pools: map[string][]*variable{}, sizes: map[string]*variable{},
	}
	b.depth = pick(r, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3)
	if language == C {
		b.restricted = pick(r, 100, 100, 50, 0)
	} else {
		b.origin = 1
	}
	return b
}

func (b *builder) routineBody() []*stmt {
	body := b.nest()
	if b.chance(6) {
		body = append(body, b.nest()...)
	}
	if b.chance(3) {
		body = sequence(b.ifElse(compare(opGreater, b.input("mode"), 0), body, b.nest()))
	}
	return sequence(b.prologue, body, b.epilogue)
}

func (b *builder) chance(percent int) bool { return b.IntN(100) < percent }
func (b *builder) inC(percent int) bool    { return b.language == C && b.chance(percent) }

// twin decides whether an idiom gets a flaw that makes its usual treatment wrong.
func (b *builder) twin() bool { return b.chance(16) }

// offBy is 0, or in a twin 1 or -1.
func (b *builder) offBy() int {
	if b.twin() {
		return pick(b.Rand, 1, -1)
	}
	return 0
}

func (b *builder) oneOf(choices ...operand) *expr { return toExpr(pick(b.Rand, choices...)) }

func (b *builder) inner() *level { return b.levels[len(b.levels)-1] }

// index is the innermost loop's.
func (b *builder) index() *variable { return b.inner().index }

func (b *builder) anyLevel() *level { return pick(b.Rand, b.levels...) }

// last is the last subscript of size elements.
func (b *builder) last(size operand) *expr { return add(size, b.origin-1) }

func (b *builder) declare(prefix string, t typ, c class) *variable {
	b.ids++
	return &variable{id: b.ids - 1, name: fmt.Sprint(prefix, b.ids), typ: t, class: c, restrict: c == argument && b.chance(b.restricted)}
}

// byName returns the one variable of a name, and whether it is new.
func (b *builder) byName(name string, c class) (*variable, bool) {
	if v := b.named[name]; v != nil {
		return v, false
	}
	v := b.declare("", integer, c)
	v.name, b.named[name] = name, v
	return v, true
}

// input returns one of the inputs that [argumentSets] gives values to.
func (b *builder) input(name string) *variable {
	v, isNew := b.byName(name, input)
	if isNew && name == "n" && b.inC(8) {
		v.typ = sizeT
	}
	if name == "limit" && b.language == C {
		v.layout = boxed
	}
	return v
}

// pooled returns a variable of the pool with the given chance, or else adds one.
func (b *builder) pooled(pool string, percent int, create func() *variable) *variable {
	if len(b.pools[pool]) > 0 && b.chance(percent) {
		return pick(b.Rand, b.pools[pool]...)
	}
	v := create()
	b.pools[pool] = append(b.pools[pool], v)
	return v
}

func (b *builder) set(target, value operand) *stmt {
	s := simple(assigning, target, value)
	s.form = pick(b.Rand, block, terse, terse)
	return s
}

// update is target = target op value.
func (b *builder) update(target operand, o op, value operand) *stmt {
	return b.set(target, binary(o, target, value))
}

func (b *builder) when(test *expr, body ...piece) *stmt {
	return b.ifElse(test, sequence(body...), nil)
}

func (b *builder) ifElse(test *expr, body, orElse []*stmt) *stmt {
	f := pick(b.Rand, block, block, terse, terse, terse, goTo, arithmeticIf)
	return &stmt{action: branching, form: f, args: []*expr{test}, body: body, orElse: orElse}
}

// flawed makes a statement conditional in a twin.
func (b *builder) flawed(s *stmt) *stmt {
	if b.twin() {
		return b.when(b.condition(), s)
	}
	return s
}

// A span is the values of an index, none of which should exceed size by much.
type span struct {
	first, last, step *expr
	size              *variable
}

func (b *builder) upTo(size *variable) span {
	return span{toExpr(b.origin), b.last(size), toExpr(1), size}
}

// nextSize is the usual size of a loop that starts here.
func (b *builder) nextSize() *variable { return b.input([]string{"n", "m", "l"}[len(b.levels)]) }

func (b *builder) anySpan() span {
	s := b.upTo(b.nextSize())
	if len(b.levels) > 0 && b.chance(30) {
		outer := b.anyLevel()
		s = b.upTo(outer.size)
		switch b.IntN(5) {
		case 0, 1:
			s.last = sub(outer.index, b.IntN(2))
		case 2, 3:
			s.first = add(outer.index, b.IntN(2))
		}
	}
	switch b.IntN(20) {
	case 0, 1:
		s.first = add(s.first, 1)
	case 2:
		s.last = sub(s.last, 1)
	case 3:
		s.step = toExpr(2 + b.IntN(2))
	case 4, 5:
		s.first, s.last, s.step = s.last, s.first, b.oneOf(-1, -1, -2)
	case 6:
		if s.size.name == "n" {
			s.last = b.last(b.input("limit"))
		}
	}
	return s
}

// nest makes a loop, and within it others down to the nest's depth.
func (b *builder) nest() []*stmt {
	if len(b.levels) == 0 && b.chance(35) {
		return b.use(spelledIdioms)
	}
	if len(b.levels) == 0 && b.chance(20) {
		return b.use(nestIdioms)
	}
	if b.chance(20) {
		return b.use(loopIdioms)
	}
	return b.mixedLoop(b.anySpan(), nil)
}

// mixedLoop makes a loop that mixes the statements of core, if any, with other idioms.
func (b *builder) mixedLoop(s span, core func(i *variable) []*stmt) []*stmt {
	return b.loop(s, func(i *variable) []*stmt {
		var parts [][]*stmt
		if core != nil {
			parts = append(parts, core(i))
		}
		wanted := pick(b.Rand, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3)
		if len(b.levels) < b.depth {
			parts = append(parts, b.nest())
			wanted = min(wanted, 2)
		}
		for len(parts) < wanted {
			part := b.use(bodyIdioms)
			if b.chance(7) {
				part = sequence(b.when(b.condition(), part))
			}
			parts = append(parts, part)
		}
		return b.mix(parts)
	})
}

// mix strings parts together in any order, or riffles them like cards.
func (b *builder) mix(parts [][]*stmt) (body []*stmt) {
	b.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	if b.chance(75) {
		return slices.Concat(parts...)
	}
	for len(parts) > 0 {
		i := b.IntN(len(parts))
		body = append(body, parts[i][0])
		if parts[i] = parts[i][1:]; len(parts[i]) == 0 {
			parts = slices.Delete(parts, i, i+1)
		}
	}
	return body
}

// loop makes a loop with just the given body.
func (b *builder) loop(s span, body func(i *variable) []*stmt) []*stmt {
	index, isNew := b.byName([]string{"i", "j", "k"}[len(b.levels)], local)
	if isNew {
		b.dress(index)
	}
	l := &level{index: index, size: s.size}
	b.levels = append(b.levels, l)
	statements := body(index)
	b.levels = b.levels[:len(b.levels)-1]
	loop := b.header(index, s)
	loop.body, loop.locals = statements, l.locals
	return sequence(l.before, loop)
}

// dress gives an index its type, and at times a reader after the nest.
func (b *builder) dress(index *variable) {
	if b.inC(18) {
		index.typ = pick(b.Rand, unsigned, unsigned, sizeT, sizeT, sizeT, short, unsignedChar)
	}
	if b.chance(12) {
		b.liveOut(index)
	}
}

// header makes a loop with no body, in any of the language's forms.
func (b *builder) header(index *variable, s span) *stmt {
	loop := &stmt{action: looping, index: index}
	if b.language == C {
		loop.form = pick(b.Rand, block, terse, terse, declaring, declaring, declaring)
	} else {
		loop.form = pick(b.Rand, block, block, labelled, sharedLabel, sharedLabel)
	}
	if b.chance(12) {
		loop.form = pick(b.Rand, while, while, goTo, goTo, testAtBottom)
	} else if b.language == Fortran {
		loop.action, loop.args = counting, []*expr{s.first, s.last, s.step}
		return loop
	}
	loop.args = []*expr{s.first, b.test(index, s), s.step}
	if s.step.is(-1) && loop.form != testAtBottom && b.inC(50) {
		loop.args = []*expr{add(s.first, 1), compare(opGreater, index.step(-1), s.last), toExpr(0)}
	}
	return loop
}

// test is the condition on which a loop goes on.
func (b *builder) test(index *variable, s span) *expr {
	up, down := compare(opLessEqual, index, s.last), compare(opGreaterEqual, index, s.last)
	switch {
	case s.step.op != opConstant && b.inC(50):
		return typed(opChoose, logical, compare(opGreater, s.step, 0), up, down)
	case s.step.op == opConstant && s.step.value < 0:
		return down
	case s.step.is(1) && b.inC(8):
		return compare(opNotEqual, index, add(s.last, 1))
	case b.inC(90):
		return compare(opLess, index, add(s.last, 1))
	}
	return up
}
