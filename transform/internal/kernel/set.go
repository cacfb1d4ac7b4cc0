package kernel

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the calls that can share a routine, and fills in their arguments.

// Purpose describes a routine in the marker above it.
const Purpose = "a packed product, which loop nests of this file call"

// Routine is a new routine of a file. All its variables are temporaries.
type Routine struct {
	Name string
	Home
	Params []*ir.Var
	// Body declares the other variables.
	Body *ir.Block
	// Comment explains the parameters and the variables, in sentences.
	Comment []string
}

// Set holds the products that the plans for one file may call.
type Set struct {
	file    *ir.File
	program *deps.Program
	// proposed is keyed by the Symbol of a call.
	proposed map[string]*Product
	shared   []*sharing
}

// sharing is a routine and its calls. Its product has the scale factors and the slopes of all of them.
type sharing struct {
	Home
	product *Product
	calls   []*ir.Call
}

// NewSet returns an empty set.
func NewSet(file *ir.File, program *deps.Program) *Set {
	return &Set{file: file, program: program, proposed: map[string]*Product{}}
}

// Call returns a call for a product. [Set.Collect] and [Set.Routines] complete it, if it is chosen.
func (c Caller) Call(p *Product) ir.Stmt {
	nothing := ir.Typed{T: &ir.Type{Kind: ir.Void}}
	callee := &ir.RoutineRef{Typed: nothing, Name: "packed_product", Symbol: fmt.Sprint("product ", len(c.proposed))}
	c.proposed[callee.Symbol] = p
	call := &ir.Call{Typed: nothing, Callee: callee, ByReference: c.isFortran()}
	for _, param := range p.parameters() {
		call.Args = append(call.Args, *param.arg)
	}
	return &ir.Eval{X: call}
}

func (set *Set) isFortran() bool { return set.file.Language == ir.Fortran }

// productOf returns what a call was proposed for, with the arguments that it has now; or nil for any other call.
func (set *Set) productOf(call *ir.Call) *Product {
	callee, isNamed := call.Callee.(*ir.RoutineRef)
	if !isNamed || set.proposed[callee.Symbol] == nil {
		return nil
	}
	p := set.proposed[callee.Symbol].clone()
	for i, param := range p.parameters() {
		*param.arg = call.Args[i]
	}
	return p
}

// Collect notes the calls in the edits of a routine. Routines must come in the order of the file.
func (set *Set) Collect(r *ir.Routine, edits []ir.Edit) {
	for _, edit := range edits {
		ir.Walk(edit.New, func(s ir.Stmt) bool {
			switch s := s.(type) {
			case *ir.Verbatim:
				set.Collect(r, s.Edits)
				return false
			case *ir.Eval:
				if call, ok := s.X.(*ir.Call); ok {
					set.In(r).collect(call)
				}
			}
			return true
		})
	}
}

func (c Caller) collect(call *ir.Call) {
	p := c.productOf(call)
	if p == nil {
		return
	}
	home := c.homeFor(p)
	i := slices.IndexFunc(c.shared, func(s *sharing) bool {
		return c.reaches(s.Home, home) && s.product.isLike(p, c.sameType)
	})
	if i < 0 {
		i = len(c.shared)
		c.shared = append(c.shared, &sharing{Home: home, product: p})
	}
	c.shared[i].product.widen(p)
	c.shared[i].calls = ir.AppendNew(c.shared[i].calls, call)
}

// Routines returns the routines for the calls that were collected, and makes those call them.
func (set *Set) Routines() (routines []*Routine) {
	for _, s := range set.shared {
		name := set.freeName(s.Home, routines)
		var products []*Product
		for _, call := range s.calls {
			p := set.productOf(call)
			p.widen(s.product)
			s.product.widen(p) // by the strides of what stands in for a mask
			products = append(products, p)
		}
		for i, call := range s.calls {
			p := products[i]
			p.widen(s.product)
			call.Callee = &ir.RoutineRef{Typed: call.Typed, Name: name, Symbol: name}
			call.Args = nil
			for _, param := range p.parameters() {
				call.Args = append(call.Args, set.argument(param))
			}
		}
		routine := newRoutine(s.product, set.In(s.Beside).declared)
		routine.Name, routine.Home = name, s.Home
		routines = append(routines, routine)
	}
	return routines
}

// argument returns what a call passes. Fortran passes an element's address unasked, and C widens a stride.
func (set *Set) argument(param parameter) ir.Expr {
	arg := *param.arg
	switch {
	case set.isFortran():
		return arg
	case param.startOf != nil:
		return &ir.AddressOf{Typed: ir.Typed{T: ir.PointerTo(arg.Type())}, X: arg}
	}
	if value, ok := ir.Literal(arg); ok && param.isStride && ir.Int32.Holds(value) {
		return ir.NewInt(value, ir.Int32)
	}
	if widened, ok := arg.(*ir.Convert); ok && param.isStride && widened.Span.Source == nil {
		return widened.X
	}
	return arg
}

// freeName names a routine. One that the linker sees is named after its neighbour, which no other file can define.
func (set *Set) freeName(home Home, others []*Routine) string {
	const longestStem = 48 // leaves room within Fortran's 63 characters
	own := home.Beside.Name
	stem := "packed_product"
	if home.Place == External {
		stem = strings.TrimLeft(strings.ToLower(own[:min(len(own), longestStem)])+"_product_rs", "_")
	}
	if heading := home.Beside.Span.Text(); set.isFortran() && unicode.IsUpper(rune(heading[0])) {
		stem = strings.ToUpper(stem)
	}
	name := stem
	isGiven := func(r *Routine) bool { return strings.EqualFold(r.Name, name) }
	for i := 2; set.isTaken(name) || slices.ContainsFunc(others, isGiven); i++ {
		name = fmt.Sprint(stem, i)
	}
	return name
}

func (set *Set) isTaken(name string) bool {
	isAmong := func(names map[string]bool) bool { return names[name] || names[strings.ToUpper(name)] }
	isUsedIn := func(r *ir.Routine) bool {
		_, isInScope := r.Scope.Lookup(name)
		return isInScope || isAmong(r.Names)
	}
	return isAmong(set.file.Reserved) || slices.ContainsFunc(set.file.Routines, isUsedIn) ||
		set.isFortran() && set.program.IsDefined(name)
}
