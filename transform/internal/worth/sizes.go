package worth

import (
	"math"
	"slices"

	"github.com/restructure/restructure/deps/counted"
	"github.com/restructure/restructure/parse/ir"
)

// This file spells the lengths of loops in the program's own sizes. It looks through constant offsets, and through
// variables that are assigned in one place.
//
//	NP1 = N + 1
//	DO J = 2, NP1 - 1          =>     N
//	   DO I = 1, 2*J           =>     2*N

// reading is what is known of the sizes in one routine.
type reading struct {
	*Gauge
	routine *ir.Routine
	// values lists what is assigned to each variable, with nil for a loop's index.
	values map[*ir.Var][]ir.Expr
	trips  map[ir.Stmt]count
	// indexes holds the trips of the loops around the statement that is being read.
	indexes map[*ir.Var]count
	// depth counts the definitions that are being followed.
	depth int
}

const (
	// maxDefinitions is how many definitions of one size by another are followed.
	maxDefinitions = 4
	// guessedStep stands for one that only the run knows.
	guessedStep = 4
)

func (g *Gauge) read(r *ir.Routine) *reading {
	if g.readings[r] == nil {
		g.readings[r] = &reading{Gauge: g, routine: r, values: valuesIn(r), indexes: map[*ir.Var]count{}}
	}
	return g.readings[r]
}

func valuesIn(r *ir.Routine) map[*ir.Var][]ir.Expr {
	values := map[*ir.Var][]ir.Expr{}
	ir.Walk(r.Body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Loop:
			values[s.Index] = append(values[s.Index], nil)
		case *ir.Declare:
			for i, value := range s.Inits {
				if value != nil {
					values[s.Vars[i]] = append(values[s.Vars[i]], value)
				}
			}
		case *ir.Assign:
			if v := ir.VarOf(s.Target); v != nil {
				values[v] = append(values[v], s.Value)
			}
		}
		return true
	})
	return values
}

// tripsOf returns the iterations of one run of a loop of the routine.
func (r *reading) tripsOf(loop ir.Stmt) count {
	if r.trips == nil {
		r.trips = map[ir.Stmt]count{}
		r.countTrips(r.routine.Body)
	}
	return r.trips[loop]
}

func (r *reading) countTrips(list []ir.Stmt) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if !ir.IsLoop(s) {
			return true
		}
		trips, index := r.lengthOf(s), indexOf(s)
		r.indexes[index] = trips
		r.countTrips(ir.BodyOf(s))
		delete(r.indexes, index)
		if trips.sizes[0] != 0 && repeats(s) {
			trips.repeats = 1
		}
		r.trips[s] = trips
		return false
	})
}

func (r *reading) lengthOf(s ir.Stmt) count {
	switch s := s.(type) {
	case *ir.Loop:
		step, isFixed := ir.IntValue(s.Step)
		if !isFixed && s.Step != nil {
			step = guessedStep
		}
		if step < 0 {
			return shortened(r.distance(s, s.Hi, s.Lo), step)
		}
		return shortened(r.distance(s, s.Lo, s.Hi), step)
	case *ir.While:
		if trips := counted.ApparentTrips(s); trips != nil {
			return r.sizeOf(trips)
		}
		if value, isFixed := ir.IntValue(s.Cond); isFixed && value == 0 {
			return once
		}
	}
	return r.named(s)
}

// distance returns about how many integers lie from lo to hi. If that is no known size, it names a new one.
func (r *reading) distance(name any, lo, hi ir.Expr) count {
	from, first := ir.SplitOffset(unconverted(lo))
	to, last := ir.SplitOffset(unconverted(hi))
	if from != nil && to != nil && ir.Same(from, to) {
		return count{constant: max(float64(last-first+1), 1)}
	}
	if sum, ok := unconverted(to).(*ir.Binary); ok && sum.Op == ir.Add && from != nil && ir.Same(sum.X, from) {
		return r.sizeOf(sum.Y)
	}
	length := r.sizeOf(hi)
	start, isFixed := ir.IntValue(lo)
	switch {
	case length.sizes[0] != 0:
	case isFixed:
		length.constant = max(length.constant+1-float64(start), 1)
	case length.constant < guessedLength:
		return r.named(name) // it starts far below zero
	}
	return length
}

func unconverted(e ir.Expr) ir.Expr {
	if conversion, ok := ir.Bare(e).(*ir.Convert); ok {
		return unconverted(conversion.X)
	}
	return e
}

func shortened(c count, step int64) count {
	c.constant /= max(math.Abs(float64(step)), 1)
	if c.sizes[0] == 0 {
		c.constant = max(c.constant, 1)
	}
	return c
}

// sizeOf returns about the value of an integer.
func (r *reading) sizeOf(e ir.Expr) count {
	if value, ok := ir.IntValue(e); ok {
		return count{constant: max(float64(value), 1)}
	}
	switch e := e.(type) {
	case *ir.Paren:
		return r.sizeOf(e.X)
	case *ir.Convert:
		return r.sizeOf(e.X)
	case *ir.Deref:
		return r.sizeOf(e.X)
	case *ir.AddressOf:
		return r.sizeOf(e.X)
	case *ir.Ref:
		return r.sizeOfVariable(e.Var)
	case *ir.Member:
		return r.named(field(e.Field.Name))
	case *ir.Index:
		if len(e.Subs) == 1 && ir.IsConstant(e.Subs[0]) {
			position, _ := ir.IntValue(e.Subs[0])
			return r.named(element{identityOf(e.Base), position})
		}
		return r.named(identityOf(e.Base))
	case *ir.Binary:
		return r.sizeOfOperation(e)
	}
	return r.named(e)
}

func (r *reading) sizeOfOperation(e *ir.Binary) count {
	if e.Op == ir.Sub {
		return r.distance(e, e.Y, e.X)
	}
	x, y := r.sizeOf(e.X), r.sizeOf(e.Y)
	isFixed := func(c count) bool { return c.sizes[0] == 0 }
	switch {
	case e.Op == ir.Mul:
		return x.times(y)
	case e.Op == ir.Div && isFixed(y):
		return shortened(x, int64(y.constant))
	case e.Op == ir.Add && (isFixed(y) || x.sizes == y.sizes):
		return x
	case e.Op == ir.Add && isFixed(x):
		return y
	}
	return r.named(e)
}

func (r *reading) sizeOfVariable(v *ir.Var) count {
	if trips, isIndex := r.indexes[v]; isIndex {
		return trips
	}
	owner, values := r, r.values[v]
	if position := slices.Index(r.routine.Params, v); position >= 0 && len(values) == 0 {
		return count{constant: 1, sizes: sizes{size(-position - 1)}}
	}
	identity := identityOf(ir.NewRef(v))
	if place, isGlobal := identity.(global); isGlobal {
		owner, values = r.definitionOf(place)
	}
	// A constant may be only a default, which input replaces.
	if len(values) != 1 || values[0] == nil || ir.IsConstant(values[0]) || owner.depth == maxDefinitions {
		return r.named(identity)
	}
	owner.depth++
	defined := owner.sizeOf(values[0])
	owner.depth--
	if usesParameter := defined.sizes[0] < 0; usesParameter && owner.routine != r.routine {
		return r.named(identity)
	}
	return defined
}

// definitionOf returns what the routines in sight assign to a global, and the last routine that does.
func (r *reading) definitionOf(place global) (owner *reading, values []ir.Expr) {
	if r.globals == nil && r.runningWith(r.routine) != nil {
		r.globals = map[global]definition{}
		for _, routine := range r.running {
			for v, assigned := range r.read(routine).values {
				if place, isGlobal := identityOf(ir.NewRef(v)).(global); isGlobal {
					r.globals[place] = definition{routine, slices.Concat(r.globals[place].values, assigned)}
				}
			}
		}
	}
	if found, ok := r.globals[place]; ok {
		return r.read(found.routine), found.values
	}
	return r, nil
}

type definition struct {
	routine *ir.Routine
	values  []ir.Expr
}

// These identify sizes across files.
type (
	field  string
	global struct {
		symbol string
		offset int64
	}
	element struct {
		array    any
		position int64
	}
)

func identityOf(e ir.Expr) any {
	switch e := ir.Bare(e).(type) {
	case *ir.Member:
		return field(e.Field.Name)
	case *ir.Convert:
		return identityOf(e.X)
	case *ir.Ref:
		v := e.Var
		switch {
		case v.Storage == nil || v.Storage.Class != ir.Global && v.Storage.Class != ir.Static:
		case v.Storage.Name != "":
			return global{v.Storage.Name, v.Offset}
		case v.Storage.Class == ir.Global:
			return global{v.Storage.Symbol + " " + v.Name, 0}
		}
		return v
	}
	return e
}

// named returns the size that stands for something.
func (g *Gauge) named(identity any) count {
	if g.sizes[identity] == 0 {
		g.sizes[identity] = size(len(g.sizes) + 1)
	}
	return count{constant: 1, sizes: sizes{g.sizes[identity]}}
}

// atCall returns a term of a callee in the sizes of the routine that makes the call.
func (r *reading) atCall(t term, call *ir.Call) term {
	all := t.count.sizes.list()
	parameters := slices.IndexFunc(append(slices.Clip(all), 0), func(s size) bool { return s >= 0 })
	t.count.sizes = sizes{}
	copy(t.count.sizes[:], all[parameters:])
	for _, parameter := range all[:parameters] {
		if position := int(-parameter - 1); position < len(call.Args) && call.Args[position] != nil {
			t = t.times(r.sizeOf(call.Args[position]))
		} else {
			t = t.times(r.named(call))
		}
	}
	return t
}

// indexOf returns the variable that a loop counts with, or nil.
func indexOf(s ir.Stmt) *ir.Var {
	steps := ir.BodyOf(s)
	switch s := s.(type) {
	case *ir.Loop:
		return s.Index
	case *ir.While:
		steps = slices.Concat(s.Post, s.Body)
	}
	for _, step := range steps {
		if v, value := ir.ScalarAssignment(step); v != nil && v.Type.Kind == ir.Integer && ir.Mentions(value, v) {
			return v
		}
	}
	return nil
}

// takesSteps reports whether a loop of the routine is one over many steps in time.
func (r *reading) takesSteps(loop ir.Stmt) bool {
	trips := r.tripsOf(loop)
	return trips.repeats > 0 || trips.guess() >= innerSteps && repeats(loop)
}

// repeats reports whether a loop seems to take steps in time: it runs other loops, and its index picks no elements.
func repeats(loop ir.Stmt) bool {
	body, index := ir.BodyOf(loop), indexOf(loop)
	if !ir.ContainsStmt(body, ir.IsLoop) && len(ir.CallsIn(body)) == 0 {
		return false
	}
	picksElement := func(e ir.Expr) bool {
		return (ir.Is[*ir.Index](e) || ir.Is[*ir.Deref](e)) && ir.Mentions(e, index)
	}
	makesSubscript := func(s ir.Stmt) bool {
		v, value := ir.ScalarAssignment(s)
		return v != nil && v != index && !v.Type.IsFloat() && ir.Mentions(value, index)
	}
	return index == nil || !ir.ContainsExpr(body, picksElement) && !ir.ContainsStmt(body, makesSubscript)
}
