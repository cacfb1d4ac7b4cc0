package ir

import (
	"fmt"
	"slices"
	"strings"
)

// Check returns the first rule of the tree that some statements break, or nil. They may be a part of a routine, and
// so may jump to labels, and use temporaries, that they do not define at all.
func Check(list []Stmt) error {
	k := &checker{defined: map[*Label]bool{}, owned: map[*Label]bool{}, declared: map[*Var]bool{}}
	Walk(list, k.survey)
	k.list(list)
	return k.err
}

// CheckEdit is [Check] for finished code, which must declare all its temporaries.
func CheckEdit(edit Edit) error {
	if err := Check(edit.New); err != nil {
		return err
	}
	var err error
	locals := LocalsOf(edit.New)
	Vars(edit.New, func(v *Var) {
		if v.Temporary && !slices.Contains(locals, v) {
			err = fmt.Errorf("the temporary %s is not declared", v.Name)
		}
	})
	return err
}

type checker struct {
	// defined holds every label of the code, and owned those that belong to a loop or a switch.
	defined, owned map[*Label]bool
	// declared holds the temporaries that the code declares somewhere.
	declared map[*Var]bool
	// around lists the statements that enclose the present one.
	around []Stmt
	err    error
}

func (k *checker) require(holds bool, format string, args ...any) {
	if !holds && k.err == nil {
		k.err = fmt.Errorf(format, args...)
	}
}

// survey notes the labels and the temporaries that a statement defines.
func (k *checker) survey(s Stmt) bool {
	if s == nil || Is[*Verbatim](s) {
		k.require(s != nil, "a statement is nil")
		return false
	}
	Labels(s, func(l *Label) {
		k.require(!k.defined[l], "a label is defined twice")
		k.defined[l] = true
		k.owned[l] = !Is[*LabelDef](s)
	})
	for _, v := range DeclaredBy(s) {
		k.declared[v] = v.Temporary
	}
	return true
}

func (k *checker) list(list []Stmt) {
	for _, s := range list {
		if k.err != nil || Is[*Verbatim](s) {
			continue
		}
		if k.shape(s); k.err != nil {
			return
		}
		k.around = append(k.around, s)
		Targets(s, k.jump)
		Exprs(s, k.expr)
		Bodies(s, k.list)
		k.around = k.around[:len(k.around)-1]
	}
}

// shape checks that a statement has the parts that its kind needs.
func (k *checker) shape(s Stmt) {
	switch s := s.(type) {
	case *Assign:
		k.require(s.Target != nil && s.Value != nil, "an assignment lacks a side")
		k.require(!Is[*IntConst](s.Target) && !Is[*Binary](s.Target), "an assignment stores into a value")
	case *Eval:
		k.require(s.X != nil, "a call has no expression")
	case *If:
		k.require(s.Cond != nil, "an IF has no test")
	case *Loop:
		k.require(s.Index != nil && s.Lo != nil && s.Hi != nil, "a loop lacks its index or a bound")
		if k.err == nil {
			k.require(!IsIndexIn(s.Body, s.Index) || s.Span.Source != nil, "nested loops count with %s", s.Index.Name)
			k.use(s.Index)
		}
	case *Goto:
		k.require(s.Target != nil, "a jump has no label")
	case *OpenMP:
		words := strings.Fields(s.Construct)
		if s.Span.Source == nil && (slices.Contains(words, "for") || slices.Contains(words, "simd")) {
			governed := len(s.Body) == 1 && (IsLoop(s.Body[0]) || Is[*Verbatim](s.Body[0]))
			k.require(governed, "the directive %q does not stand on one loop", s.Construct)
		}
	}
}

// jump checks that a CYCLE or an EXIT lies inside its loop.
func (k *checker) jump(target *Label) {
	owns := func(s Stmt) (found bool) {
		Labels(s, func(l *Label) { found = found || l == target })
		return found
	}
	k.require(!k.owned[target] || slices.ContainsFunc(k.around, owns), "a jump names a loop that is not around it")
}

func (k *checker) expr(e Expr) {
	k.require(e != nil, "an operand is nil")
	if k.err != nil || Is[*BlockExpr](e) {
		return
	}
	k.require(e.Type() != nil, "an expression of kind %T has no type", e)
	switch e := e.(type) {
	case *Ref:
		k.require(e.Var != nil, "a reference has no variable")
		k.use(e.Var)
	case *Binary:
		k.require(e.X != nil && e.Y != nil, "an operation lacks an operand")
	case *Index:
		k.require(len(e.Subs) > 0 && !slices.Contains(e.Subs, nil), "an element lacks a subscript")
	}
	Operands(e, k.expr)
}

func (k *checker) use(v *Var) {
	declares := func(s Stmt) bool { return slices.Contains(DeclaredBy(s), v) }
	if k.declared[v] {
		k.require(slices.ContainsFunc(k.around, declares), "the temporary %s is used outside its block", v.Name)
	}
}
