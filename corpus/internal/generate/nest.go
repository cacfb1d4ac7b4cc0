package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Nest is a routine that holds a loop nest, with the calls that test it.
type Nest struct {
	// Number tells the nest from the others in its file.
	Number int
	// Idioms names what went into it.
	Idioms []string
	// Calls is never empty.
	Calls []Call

	language Language
	inexact  bool
	// ids is one more than the highest id of a variable.
	ids     int
	main    *routine
	helpers []*routine
	globals []*variable
}

// Call is the driver's input for one call, and what it must then print.
type Call struct {
	Input, Output string

	arguments arguments
	steps     int
	setup     Setup
}

// New returns the nest of the given seed and number. If inexact is set, its
// results have rounding errors, and so depend on the order of operations.
func New(language Language, seed uint64, number int, inexact bool) *Nest {
	r := rand.New(rand.NewPCG(seed, uint64(number)))
	for {
		b := newBuilder(r, language, inexact)
		body := b.routineBody()
		n := &Nest{Number: number, Idioms: b.idioms, language: language, inexact: inexact, ids: b.ids}
		n.complete(body, argumentSets(r, language))
		if len(n.Calls) >= 4 && slices.ContainsFunc(n.Calls, func(c Call) bool { return c.steps > 64 }) {
			return n
		}
	}
}

// complete gives the nest its body, and the calls on which that is valid.
func (n *Nest) complete(body []*stmt, sets []arguments) {
	n.main = &routine{name: "nest", body: body}
	u := n.main.usage()
	n.main.params = u.ofClass(argument, input)
	if len(n.main.params) > maxArguments {
		return
	}
	n.collect(u)
	for _, set := range sets {
		if c, ok := n.try(u, set); ok {
			n.Calls = append(n.Calls, c)
		}
	}
}

// collect finds the globals and helpers, callees before their callers.
func (n *Nest) collect(u *usage) {
	for _, v := range u.ofClass(global) {
		if !slices.Contains(n.globals, v) {
			n.globals = append(n.globals, v)
		}
	}
	for _, callee := range u.callees {
		if !slices.Contains(n.helpers, callee) {
			n.collect(callee.usage())
			n.helpers = append(n.helpers, callee)
		}
	}
}

func (n *Nest) try(u *usage, set arguments) (c Call, valid bool) {
	defer func() {
		if why := recover(); why != nil {
			if _, ok := why.(invalid); !ok {
				panic(why)
			}
		}
	}()
	m := &memory{arguments: set, machine: &machine{language: n.language, inexact: n.inexact, views: make([]view, n.ids)}}
	for _, v := range u.ofClass(input) {
		m.bind(v, []cell{converted(v.typ, integer, number(set.inputs[v.name]))})
	}
	for _, v := range n.globals {
		_, size := m.shape(v)
		m.bind(v, m.blocks[m.block(n.symbol(v.name), v, size)].cells)
	}
	if set.overlap {
		m.sharePool(n.main.params)
	}
	for _, v := range n.main.params {
		if v.class == input {
			m.passInput(v)
		} else {
			m.pass(v)
		}
	}
	m.enter(n.main, u)
	symbol := n.symbol(n.main.name)
	return Call{
		Input:     fmt.Sprintf("%scall %s\n", &m.script, symbol),
		Output:    fmt.Sprintf("%s%s %016x%s", &m.printed, symbol, m.checksum(), EndOfCall),
		arguments: set,
		steps:     m.steps,
		setup:     m.setup,
	}, true
}

// Name returns the name of the nest's routine.
func (n *Nest) Name() string { return n.external(n.main.name) }

// external makes the name of a routine or a global unique in the file.
func (n *Nest) external(name string) string { return fmt.Sprintf("%s_%d", name, n.Number) }

// symbol is the linker's name for an external.
func (n *Nest) symbol(name string) string {
	if n.language == Fortran {
		return n.external(name) + "_"
	}
	return n.external(name)
}

// argumentSets covers many trips, few, one, none and fewer than none, with
// shifts on both sides of the distance at which iterations become independent.
func argumentSets(r *rand.Rand, language Language) []arguments {
	big := func() int { return 65 + r.IntN(longest-64) }
	few := func() int { return 2 + r.IntN(5) }
	sizes := [][3]int{
		{big(), few(), 2}, {big(), 2, few()}, {few(), big(), 2}, {2, 2, big()},
		{8 + r.IntN(12), few(), few()}, {8 + r.IntN(12), few(), 1}, {few(), few(), few()},
		{1, 1 + r.IntN(3), few()}, {-r.IntN(2), few(), few()}, {few(), -r.IntN(2), 1 - r.IntN(3)}, {few(), few(), -r.IntN(2)},
	}
	var sets []arguments
	for _, size := range sizes {
		n, m, l := size[0], size[1], size[2]
		reach := pick(r, n, n, m)
		sets = append(sets, arguments{
			seed:    r.Uint64(),
			overlap: language == C && r.IntN(3) == 0,
			inputs: map[string]int{
				"n": n, "m": m, "l": l, "limit": n,
				"kd":   pick(r, 0, 0, 1, -1, 2, -3, reach, -reach, reach-1, 1-reach, reach+1),
				"inc":  pick(r, 1, 1, -1, 2, -2, 3, 0),
				"mode": pick(r, 0, 0, 1, 2, -1),
				"ld":   pick(r, m, m, m+1, m-1, max(n, m, l)+2),
				"nb":   2*max(n, m, l, 4) + r.IntN(3),
			},
		})
	}
	return sets
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Source returns a file that holds the nests, which share a language.
func Source(nests ...*Nest) string {
	var text strings.Builder
	if nests[0].language == C {
		text.WriteString(CPreamble)
	}
	for _, n := range nests {
		if n.language == C {
			(&cWriter{Nest: n, text: &text}).file()
		} else {
			(&fortranWriter{Nest: n, text: &text}).file()
		}
	}
	return text.String()
}
