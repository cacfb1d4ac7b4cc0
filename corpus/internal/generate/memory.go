package generate

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// Driver is the C source of the program that calls nests.
//
//go:embed driver/driver.c
var Driver string

// DriverEnv makes Fortran's output and the driver's come out in order.
const DriverEnv = "GFORTRAN_UNBUFFERED_PRECONNECTED=y"

// EndOfCall ends what the driver prints for each call.
const EndOfCall = ";\n"

const (
	// maxArguments is the driver's MAX_ARGS.
	maxArguments = 48
	// margin is the cells on each side of an argument, where a stray store shows.
	margin = 4
	// poolOrigin is where overlapping arrays have their element 0, before their shifts.
	poolOrigin = margin + slack
)

// arguments decides all the data of one call.
type arguments struct {
	seed uint64
	// inputs holds the sizes, shifts and strides by name.
	inputs map[string]int
	// overlap puts the arguments that may overlap into one block.
	overlap bool
}

// A memory sets up one call, both for the interpreter and as the driver's input.
type memory struct {
	*machine
	arguments
	blocks []storage
	script strings.Builder
	// setup says what script does, for a caller that is written as source.
	setup Setup
	// pool is the index of the block that overlapping arguments share.
	pool int
}

type storage struct {
	typ   typ
	cells []cell
}

// random depends on no other variable, so the data stays put while a nest shrinks.
func (m *memory) random(id int) *rand.Rand { return rand.New(rand.NewPCG(m.seed, uint64(id))) }

// fill is the driver's formula: whole numbers from -9 to 9, over a divisor.
func fill(at uint32, divisor int) float64 {
	x := at * 2654435761
	x = (x ^ x>>15) * 2246822519
	return float64(int(x>>16)%19-9) / float64(divisor)
}

func (m *memory) reals(symbol string, t typ, count int, seed uint32) int {
	divisor, parts := 1, 1
	if m.Inexact {
		divisor = 7
	}
	if t == doubleComplex {
		parts = 2
	}
	cells := make([]cell, count)
	for i := range cells {
		at := seed + uint32(i*parts)
		cells[i] = complex(fill(at, divisor), 0)
		if t == doubleComplex {
			cells[i] += complex(0, fill(at+1, divisor))
		}
	}
	fmt.Fprintln(&m.script, "reals", symbol, count*parts, seed, divisor)
	m.setup.Blocks = append(m.setup.Blocks, Block{Global: globalName(symbol), Count: count * parts, Seed: int(seed)})
	return m.keep(storage{t, cells})
}

func (m *memory) ints(symbol string, values []int) int {
	cells := make([]cell, len(values))
	for i, n := range values {
		cells[i] = number(n)
	}
	fmt.Fprintln(&m.script, "ints", symbol, counted(values))
	m.setup.Blocks = append(m.setup.Blocks, Block{Global: globalName(symbol), Count: len(values), Integers: values})
	return m.keep(storage{integer, cells})
}

func counted(values []int) string {
	return fmt.Sprint(len(values), " ", strings.Trim(fmt.Sprint(values), "[]"))
}

func (m *memory) keep(s storage) int {
	m.blocks = append(m.blocks, s)
	return len(m.blocks) - 1
}

// block makes storage for count values of a variable.
func (m *memory) block(symbol string, v *variable, count int) int {
	r := m.random(v.id)
	if v.typ != integer {
		return m.reals(symbol, v.typ, count, r.Uint32N(1<<20))
	}
	values := make([]int, count)
	for i := range values {
		values[i] = r.IntN(4)
	}
	if v.content != smallNumbers {
		subscripts(r, v, values, m.inputs[v.countedBy])
	}
	return m.ints(symbol, values)
}

// subscripts fills an index array of which the first used elements matter.
func subscripts(r *rand.Rand, v *variable, values []int, used int) {
	origin := v.dims[0].low
	pattern, next := r.IntN(8), origin
	for i := range values {
		values[i] = next
		switch {
		case v.content == rowStarts:
			next += r.IntN(3)
		case pattern == 0:
			next += 1 + r.IntN(2)
		case pattern == 1:
			next = origin + r.IntN(6)
		default:
			next++
		}
	}
	front := values[:max(0, min(used, len(values)))]
	if v.content == rowStarts || len(front) < 2 {
		return
	}
	switch pattern {
	case 2:
		slices.Reverse(front)
	case 3:
		at := r.IntN(len(front) - 1)
		front[at+1] = front[at]
	case 4, 5, 6:
		r.Shuffle(len(front), func(i, j int) { front[i], front[j] = front[j], front[i] })
		if pattern == 4 {
			front[len(front)-1] = front[0]
		}
	}
}

func (m *memory) mayOverlap(v *variable) bool {
	if m.language == Fortran && v.dims == nil {
		return false // old code shares arrays, but its scalars are its own
	}
	return m.overlap && v.class == argument && v.typ == double && !v.restrict && v.layout != members
}

// sharePool makes the block for the arguments that overlap.
func (m *memory) sharePool(params []*variable) {
	longest := 0
	for _, v := range params {
		if m.mayOverlap(v) {
			_, size := m.shape(v)
			longest = max(longest, size)
		}
	}
	m.pool = m.reals("-", double, 2*poolOrigin+longest, uint32(m.seed%1000))
}

func (m *memory) passInput(v *variable) {
	n := m.inputs[v.name]
	if m.language == C && v.layout != boxed {
		fmt.Fprintln(&m.script, "value", n)
	} else {
		fmt.Fprintln(&m.script, "address", m.ints("-", []int{n}), 0)
	}
	actual := Actual{Input: v.name, Value: n}
	if v.layout == boxed {
		actual = Actual{Block: len(m.blocks) - 1, Cast: true}
	}
	m.setup.Actuals = append(m.setup.Actuals, actual)
}

func (m *memory) pass(v *variable) {
	w, size := m.shape(v)
	// C's pointer is to element 0, and Fortran's to the first one.
	before := 0
	if m.language == C && len(v.dims) > 0 {
		before = -v.dims[0].low
	}
	var block, first int
	switch {
	case m.mayOverlap(v):
		n := max(0, m.inputs["n"])
		block, first = m.pool, poolOrigin-before+pick(m.random(v.id), 0, 0, 0, 1, 2, max(0, n-1), n, n+1, n+2)
	case v.typ == integer:
		block = m.block("-", v, size)
	default:
		block, first = m.block("-", v, size+2*margin), margin
	}
	m.bind(v, m.blocks[block].cells[first:])
	if v.layout == rowPointers {
		m.passRows(v, w, block, first)
		return
	}
	bytes := map[typ]int{integer: 4, double: 8, doubleComplex: 16}[v.typ]
	fmt.Fprintln(&m.script, "address", block, (first+before)*bytes)
	actual := Actual{Block: block, Offset: first + before, Cast: len(v.dims) > 1}
	if v.typ == doubleComplex {
		actual.Offset *= 2
	}
	m.setup.Actuals = append(m.setup.Actuals, actual)
}

// passRows passes rows in order or shuffled, and at times two that overlap.
func (m *memory) passRows(v *variable, w view, block, first int) {
	r := m.random(v.id)
	rows := make([]int, w.extents[1])
	for i := range rows {
		rows[i] = i * w.extents[0]
	}
	if r.IntN(2) == 0 {
		r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	if len(rows) > 2 && r.IntN(3) == 0 {
		rows[r.IntN(len(rows))] = max(0, rows[1]-r.IntN(2))
	}
	m.views[v.id].rows = slices.Clone(rows)
	for i := range rows {
		rows[i] += first
	}
	fmt.Fprintln(&m.script, "rows", block, counted(rows))
	fmt.Fprintln(&m.script, "address", m.keep(storage{}), 0)
}

// checksum is the driver's, and depends on the place of each value.
func (m *memory) checksum() (sum uint64) {
	mix := func(value float64) {
		if value != 0 {
			sum ^= math.Float64bits(value)
		}
		sum = sum*0x9e3779b97f4a7c15 + 1
		sum ^= sum >> 32
	}
	for _, b := range m.blocks {
		for _, c := range b.cells {
			mix(real(c))
			if b.typ == doubleComplex {
				mix(imag(c))
			}
		}
	}
	return sum
}
