// Package generate makes random loop nests, and knows what each must compute.
//
// A nest is built in a small model that prints as Fortran or as C. An interpreter
// runs the model on several sets of arguments. It drops each set on which the
// program would be invalid, or on which reordering a sum could change it, and for
// the rest predicts what the compiled nest prints when [Driver] calls it.
package generate

import "slices"

// Language is a language in which nests are written.
type Language string

const (
	Fortran Language = "f77"
	C       Language = "c"
)

// Suffix returns the suffix of the language's files.
func (l Language) Suffix() string { return "." + string(l[:1]) }

// A typ is the type of a value. Mixed operands convert to the later one.
type typ uint8

const (
	logical typ = iota
	unsignedChar
	short
	integer
	unsigned
	sizeT
	double
	doubleComplex
	// A pointer's value is a subscript of the one array that it points into.
	pointer
)

// A class says where a variable's storage comes from.
type class uint8

const (
	local class = iota
	// An argument is passed by address.
	argument
	// An input is a scalar argument that is never written; C passes it by value.
	input
	// A global is in COMMON, or at file scope.
	global
	// An overlay is part of its host: an EQUIVALENCE, or a pointer set once.
	overlay
	// A saved variable is SAVEd, or static. Each call of a nest must set it before use.
	saved
	// A field belongs to a C structure, which the nest declares and passes to the helpers that need it.
	field
)

// A layout is a way to declare a variable in C. The zero layout is the plain one.
type layout uint8

const (
	// rowPointers is double **p.
	rowPointers layout = iota + 1
	// members is an array of structures; the first subscript picks x or y.
	members
	// boxed is an integer behind a pointer to a structure.
	boxed
	// allocated is a local array from malloc.
	allocated
)

// A content says what an integer argument holds on entry.
type content uint8

const (
	smallNumbers content = iota
	// indices are subscripts, distinct in some calls and not in others.
	indices
	// rowStarts never decrease.
	rowStarts
)

type variable struct {
	// id is unique within a nest.
	id   int
	name string
	typ  typ
	// dims is in Fortran's order: the first varies fastest.
	dims []dimension
	// assumed, if not empty, is written in place of the last upper bound.
	assumed string
	// open is set if the array reaches as far as what it is given: an assumed-size dummy, or a C pointer.
	open     bool
	class    class
	layout   layout
	restrict bool
	content  content
	// countedBy names the input that says how many indices are in use.
	countedBy string
	// host is the array that a pointer or an overlay lies in; an overlay starts offset elements in.
	host   *variable
	offset int
}

type dimension struct {
	low  int
	high *expr
}

// An op is the operation of an expression.
type op uint8

const (
	opConstant op = iota
	// opRef is a variable; its operands are subscripts.
	opRef
	// opAddress points to element 0 of an array.
	opAddress
	// opStep is v++ or v--.
	opStep
	opCall
	opConvert
	opAdd
	opSub
	opMul
	opDiv
	opMod
	opMin
	opMax
	opAbs
	opSqrt
	opLess
	opLessEqual
	opGreater
	opGreaterEqual
	opEqual
	opNotEqual
	opAnd
	opOr
	opChoose
	opComplex
	opConjugate
	opImaginary
	// opSquare and opNext are statement functions, or macros.
	opSquare
	opNext
)

// An expr is immutable. All kinds share one shape, and so do all statements,
// which lets the shrinker treat them alike.
type expr struct {
	op     op
	typ    typ
	args   []*expr
	value  int
	v      *variable
	callee *routine
}

// An action is what a statement does.
type action uint8

const (
	// assigning stores args[1] in args[0].
	assigning action = iota
	// pointing makes the C pointer args[0] point to args[1]: an element, or with no subscripts a whole array.
	pointing
	// branching runs body if args[0] holds, and otherwise orElse.
	branching
	// counting is Fortran's DO, with args first, last and step.
	counting
	// looping is C's for, with args first, test and step.
	looping
	// calling runs the call args[0].
	calling
	// printing prints the integer args[0].
	printing
	exiting
	cycling
	returning
)

// A form is a way to spell a statement.
type form uint8

const (
	// block is END DO, END IF or braces, and an assignment written in full.
	block form = iota
	// terse is a logical IF, an arm with no braces, or +=.
	terse
	labelled
	// sharedLabel ends on the label of the loop around it, where it can.
	sharedLabel
	// declaring is for (int i = ...).
	declaring
	while
	goTo
	// testAtBottom makes at least one trip.
	testAtBottom
	arithmeticIf
)

type stmt struct {
	action       action
	form         form
	args         []*expr
	body, orElse []*stmt
	index        *variable
	// locals are declared again at the top of a loop's body, in C.
	locals []*variable
}

func (s *stmt) isLoop() bool { return s.action == counting || s.action == looping }

type routine struct {
	name   string
	params []*variable
	body   []*stmt
	// result is a function's value, and nil for a subroutine.
	result *variable
}

// contains reports whether a statement at any depth has the action.
func contains(list []*stmt, a action) bool {
	return slices.ContainsFunc(list, func(s *stmt) bool {
		return s.action == a || contains(s.body, a) || contains(s.orElse, a)
	})
}

// jumps reports whether a loop with this body has an exit or a cycle of its own.
func jumps(body []*stmt) bool {
	return slices.ContainsFunc(body, func(s *stmt) bool {
		return s.action == exiting || s.action == cycling || s.action == branching && (jumps(s.body) || jumps(s.orElse))
	})
}

// usage lists what a routine mentions. Variables come scalars first, then by id.
type usage struct {
	variables []*variable
	callees   []*routine
	ops       map[op]bool
}

func (r *routine) usage() *usage {
	u := &usage{ops: map[op]bool{}}
	for _, v := range r.params {
		u.variable(v)
	}
	u.variable(r.result)
	u.statements(r.body)
	slices.SortFunc(u.variables, func(a, b *variable) int { return a.id - b.id })
	slices.SortStableFunc(u.variables, func(a, b *variable) int { return min(len(a.dims), 1) - min(len(b.dims), 1) })
	return u
}

func (u *usage) statements(list []*stmt) {
	for _, s := range list {
		u.variable(s.index)
		for _, e := range s.args {
			u.expression(e)
		}
		u.statements(s.body)
		u.statements(s.orElse)
	}
}

func (u *usage) expression(e *expr) {
	u.ops[e.op] = true
	u.variable(e.v)
	if e.callee != nil && !slices.Contains(u.callees, e.callee) {
		u.callees = append(u.callees, e.callee)
	}
	for _, arg := range e.args {
		u.expression(arg)
	}
}

func (u *usage) variable(v *variable) {
	if v == nil || slices.Contains(u.variables, v) {
		return
	}
	u.variables = append(u.variables, v)
	u.variable(v.host)
	for _, d := range v.dims {
		u.expression(d.high)
	}
}

// usesFields reports whether a routine, or one that it calls, needs the nest's structure.
func (r *routine) usesFields() bool {
	u := r.usage()
	return len(u.ofClass(field)) > 0 || slices.ContainsFunc(u.callees, (*routine).usesFields)
}

// hidesIntrinsic reports whether a routine has a variable called MAX or MIN, and also needs that function.
func (r *routine) hidesIntrinsic() bool {
	u := r.usage()
	return slices.ContainsFunc(u.variables, func(v *variable) bool {
		return v.name == "max" && u.ops[opMax] || v.name == "min" && u.ops[opMin]
	})
}

// ofClass returns the variables of the given classes.
func (u *usage) ofClass(classes ...class) []*variable {
	return slices.DeleteFunc(slices.Clone(u.variables), func(v *variable) bool { return !slices.Contains(classes, v.class) })
}
