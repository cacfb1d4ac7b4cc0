package generate

import (
	"fmt"
	"math/rand/v2"
	"regexp"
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
	options  Options
	// ids is one more than the highest id of a variable.
	ids     int
	main    *routine
	helpers []*routine
	globals []*variable
	// fields and statics keep their values from one call of a helper to the next.
	fields, statics []*variable
}

// Options says what kind of nest is wanted.
type Options struct {
	// Inexact results have rounding errors, and so depend on the order of operations.
	Inexact bool
	// Aliases lets a Fortran helper write an array that it was passed twice, as old code does. Such a nest keeps
	// its meaning only without optimization.
	Aliases bool
	// Idiom, unless nil, must match the name of one of the nest's idioms.
	Idiom *regexp.Regexp
}

// Call is the driver's input for one call, and what it must then print.
type Call struct {
	Input, Output string

	arguments arguments
	steps     int
	setup     Setup
}

// New returns the nest of the given seed and number, or nil if no idiom of the language matches.
func New(language Language, seed uint64, number int, o Options) *Nest {
	r := rand.New(rand.NewPCG(seed, uint64(number)))
	const attempts = 100000
	for range attempts {
		b := newBuilder(r, language, o.Inexact)
		body := b.routineBody()
		if o.Idiom != nil && !slices.ContainsFunc(b.idioms, o.Idiom.MatchString) {
			continue
		}
		n := &Nest{Number: number, Idioms: b.idioms, language: language, options: o, ids: b.ids}
		n.complete(body, argumentSets(r, language))
		if len(n.Calls) >= 4 && slices.ContainsFunc(n.Calls, func(c Call) bool { return c.steps > 64 }) {
			return n
		}
	}
	return nil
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
	if n.language == Fortran && (n.main.hidesIntrinsic() || slices.ContainsFunc(n.helpers, (*routine).hidesIntrinsic)) {
		return
	}
	for _, set := range sets {
		if c, ok := n.try(u, set); ok {
			n.Calls = append(n.Calls, c)
		}
	}
}

// collect finds the variables that outlive a call, and the helpers, callees before their callers.
func (n *Nest) collect(u *usage) {
	n.globals = union(n.globals, u.ofClass(global))
	n.fields = union(n.fields, u.ofClass(field))
	n.statics = union(n.statics, u.ofClass(saved))
	for _, callee := range u.callees {
		if !slices.Contains(n.helpers, callee) {
			n.collect(callee.usage())
			n.helpers = append(n.helpers, callee)
		}
	}
}

func union(list, more []*variable) []*variable {
	for _, v := range more {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

func (n *Nest) try(u *usage, set arguments) (c Call, valid bool) {
	defer func() {
		if why := recover(); why != nil {
			if _, ok := why.(invalid); !ok {
				panic(why)
			}
		}
	}()
	m := &memory{arguments: set, machine: &machine{
		language: n.language, Options: n.options, views: make([]view, n.ids), usages: map[*routine]*usage{},
	}}
	for _, v := range u.ofClass(input) {
		m.bind(v, []cell{converted(v.typ, integer, number(set.inputs[v.name]))})
	}
	for _, v := range n.globals {
		_, size := m.shape(v)
		m.bind(v, m.blocks[m.block(n.symbol(v.name), v, size)].cells)
	}
	for _, v := range slices.Concat(n.fields, n.statics) {
		m.allocate(v)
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

// Has reports whether a routine, named in any case, is the nest's own or one of its helpers.
func (n *Nest) Has(routine string) bool { return strings.HasSuffix(routine, n.external("")) }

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
				"lda":  max(n, m, l) + 2 + r.IntN(2),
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
