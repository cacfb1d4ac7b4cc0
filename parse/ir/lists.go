package ir

import (
	"slices"
	"strings"
	"unicode"
)

// This file answers questions about statement lists.

func ContainsStmt(list []Stmt, test func(Stmt) bool) (found bool) {
	Walk(list, func(s Stmt) bool {
		found = found || test(s)
		return !found
	})
	return found
}

func HoldsStmt(list []Stmt, s Stmt) bool {
	return ContainsStmt(list, func(other Stmt) bool { return other == s })
}

func BodyOf(s Stmt) (body []Stmt) {
	Bodies(s, func(list []Stmt) { body = append(body, list...) })
	return body
}

func IsIndexIn(list []Stmt, v *Var) bool {
	return ContainsStmt(list, func(s Stmt) bool { loop, ok := s.(*Loop); return ok && loop.Index == v })
}

func ContainsExpr(list []Stmt, test func(Expr) bool) (found bool) {
	WalkExprs(list, func(e Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

func Is[T any](node any) bool {
	_, ok := node.(T)
	return ok
}

func CountUses(list []Stmt, v *Var) (count int) {
	Vars(list, func(other *Var) {
		if other == v {
			count++
		}
	})
	return count
}

func MentionsAny(e Expr, vars []*Var) bool {
	return Contains(e, func(x Expr) bool { return slices.Contains(vars, VarOf(x)) && VarOf(x) != nil })
}

// IsConstant reports whether e names no variable.
func IsConstant(e Expr) bool {
	return !Contains(e, func(x Expr) bool { return VarOf(x) != nil && VarOf(x).Storage != nil })
}

// AssignedVars returns the variables that assignments and loops in list name as a whole.
func AssignedVars(list []Stmt) (vars []*Var) {
	Walk(list, func(s Stmt) bool {
		if v, _ := ScalarAssignment(s); v != nil {
			vars = AppendNew(vars, v)
		} else if loop, ok := s.(*Loop); ok {
			vars = AppendNew(vars, loop.Index)
		}
		return true
	})
	return vars
}

// ScalarAssignment returns the two sides of s if it assigns to a scalar variable.
func ScalarAssignment(s Stmt) (*Var, Expr) {
	switch s := s.(type) {
	case *Assign:
		if s.Target.Type().IsScalar() && VarOf(s.Target) != nil {
			return VarOf(s.Target), s.Value
		}
	case *Declare:
		if len(s.Vars) == 1 && len(s.Inits) == 1 && s.Inits[0] != nil && s.Vars[0].Type.IsScalar() {
			return s.Vars[0], s.Inits[0]
		}
	}
	return nil, nil
}

// HasHiddenStores reports whether list may define variables other than by assignment.
func HasHiddenStores(list []Stmt) bool {
	return ContainsStmt(list, func(s Stmt) bool { return Is[*IO](s) || Is[*Opaque](s) }) ||
		ContainsExpr(list, func(e Expr) bool {
			return Is[*Call](e) || Is[*Update](e) || Is[*AddressOf](e) || Is[*BlockExpr](e) || Is[*OpaqueExpr](e)
		})
}

// MayTrap reports whether e may read an element that does not exist or divide by zero.
func MayTrap(e Expr) bool {
	return MayDivideByZero(e) || Contains(e, func(x Expr) bool { return Is[*Index](x) })
}

func MayDivideByZero(e Expr) bool {
	return Contains(e, func(x Expr) bool {
		var divisor Expr
		if binary, ok := x.(*Binary); ok && (binary.Op == Div || binary.Op == Rem || binary.Op == Pow) {
			divisor = binary.Y
		} else if call, ok := x.(*Intrinsic); ok && (call.Name == "mod" || call.Name == "modulo") {
			divisor = call.Args[1]
		}
		value, _ := IntValue(divisor)
		return divisor != nil && x.Type().Kind == Integer && (value <= 0 || IsConfigurable(divisor))
	})
}

// WithoutNoOps drops the statements that do nothing: CONTINUE, and labels that are
// not among jumps.
func WithoutNoOps(list []Stmt, jumps map[*Label]int) []Stmt {
	return slices.DeleteFunc(slices.Clone(list), func(s Stmt) bool {
		place, ok := s.(*LabelDef)
		return Is[*Continue](s) || ok && jumps[place.Label] == 0
	})
}

// Statements returns a loop's body without what does nothing.
func Statements(loop *Loop) []Stmt { return WithoutNoOps(loop.Body, CountJumps(loop.Body)) }

// IsSealed reports whether only list's own jumps, of those counted in jumps, go to its labels.
func IsSealed(list []Stmt, jumps map[*Label]int) bool {
	inside := CountJumps(list)
	return !ContainsStmt(list, func(s Stmt) bool {
		place, ok := s.(*LabelDef)
		return ok && inside[place.Label] < jumps[place.Label]
	})
}

// IsStraight reports whether control passes through each statement of list in turn.
func IsStraight(list []Stmt) bool {
	return !slices.ContainsFunc(list, func(s Stmt) bool { return len(Escapes([]Stmt{s})) > 0 })
}

func IsSimple(s Stmt) bool {
	simple := true
	Bodies(s, func([]Stmt) { simple = false })
	return simple
}

// HidesName reports whether the text of list names v where the tree does not, as sizeof does.
func HidesName(list []Stmt, v *Var) bool {
	written, known := 0, map[Span]bool{v.Decl: true}
	Walk(list, func(s Stmt) bool {
		if IsSimple(s) {
			written += WordCount(s.At().Span, v.Name)
		} else {
			Exprs(s, func(e Expr) { written += WordCount(e.At().Span, v.Name) })
		}
		return true
	})
	WalkExprs(list, func(e Expr) bool {
		if VarOf(e) == v && e.At().HasText() {
			known[e.At().Span] = true
		}
		return true
	})
	return written > len(known)
}

func WordCount(text Span, word string) (count int) {
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for found := range strings.FieldsFuncSeq(string(text.Text()), isSeparator) {
		if found == word {
			count++
		}
	}
	return count
}

// IsNamedIn reports whether a statement or a clause in list names v.
func IsNamedIn(list []Stmt, v *Var) (named bool) {
	Vars(list, func(other *Var) { named = named || other == v })
	return named || ContainsStmt(list, func(s Stmt) bool {
		directive, ok := s.(*OpenMP)
		return ok && slices.ContainsFunc(directive.Clauses, func(c Clause) bool { return slices.Contains(c.Vars, v) })
	})
}

// LocalsOf lists the variables that blocks and loops in list declare.
func LocalsOf(list []Stmt) (locals []*Var) {
	Walk(list, func(s Stmt) bool {
		locals = append(locals, DeclaredBy(s)...)
		return true
	})
	return locals
}

func DeclaredBy(s Stmt) []*Var {
	switch s := s.(type) {
	case *Block:
		return s.Locals
	case *While:
		return s.Locals
	}
	return nil
}

// IsInScope reports whether list mentions the given locals only where it declares their names.
func IsInScope(list []Stmt, locals []*Var) bool {
	inScope := true
	for _, s := range list {
		undeclared := slices.DeleteFunc(slices.Clone(locals), func(v *Var) bool {
			return slices.ContainsFunc(DeclaredBy(s), func(other *Var) bool { return other.Name == v.Name })
		})
		if len(undeclared) > 0 && !Is[*Verbatim](s) {
			Exprs(s, func(e Expr) { inScope = inScope && !MentionsAny(e, undeclared) })
			Bodies(s, func(body []Stmt) { inScope = inScope && IsInScope(body, undeclared) })
		}
	}
	return inScope
}

func Only[T Stmt](list []Stmt) (s T, ok bool) {
	if len(list) == 1 {
		s, ok = list[0].(T)
	}
	return s, ok
}

func FirstName(e Expr) (name string) {
	Contains(e, func(x Expr) bool {
		if v := VarOf(x); v != nil {
			name = v.Name
		}
		return name != ""
	})
	return name
}

// MayFault also counts pointers, which a loop that does not run never follows.
func MayFault(e Expr) bool {
	return MayTrap(e) || Contains(e, func(x Expr) bool { return Is[*Deref](x) || readsMissing(x) })
}

func LiteralStep(loop *Loop) (int64, bool) {
	if loop.Step == nil {
		return 1, true
	}
	return Literal(loop.Step)
}

func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// JumpAtEnd returns where an IF without ELSE jumps as its last act, or nil.
func JumpAtEnd(s *If) *Label {
	if len(s.Then) > 0 && len(s.Else) == 0 {
		if jump, ok := s.Then[len(s.Then)-1].(*Goto); ok {
			return jump.Target
		}
	}
	return nil
}

func CallsIn(list []Stmt) (calls []*Call) {
	WalkExprs(list, func(e Expr) bool {
		if call, ok := e.(*Call); ok {
			calls = append(calls, call)
		}
		return true
	})
	return calls
}

func NamesOf(vars []*Var) (names []string) {
	for _, v := range vars {
		names = AppendNew(names, v.Name)
	}
	return names
}

// StartsTeam reports whether a directive opens a parallel region.
func (s *OpenMP) StartsTeam() bool { return strings.HasPrefix(s.Construct, "parallel") }

// IsStmt is [Is] in the form that searches among statements take.
func IsStmt[T Stmt](s Stmt) bool { return Is[T](s) }

// IsExpr is [Is] in the form that searches among expressions take.
func IsExpr[T Expr](e Expr) bool { return Is[T](e) }

// TakesAddress reports whether list takes the address of a variable as a whole.
func TakesAddress(list []Stmt, v *Var) bool {
	return ContainsExpr(list, func(e Expr) bool {
		address, ok := e.(*AddressOf)
		return ok && VarOf(Bare(address.X)) == v
	})
}
