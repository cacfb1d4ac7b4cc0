package watch

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file gives the conflicts of the log their variables and their lines.

// conflict is a pair of accesses to one address, from different iterations.
type conflict struct {
	logged
	source, sink *place
	// own is the variable of the loop's routine that was touched, or nil if only a callee has a name for it.
	own  *variable
	name string
}

// probeBit marks a place that is the number of a [move].
const probeBit = 1 << 31

func (s *session) placeOf(at uint32) *place {
	if at&probeBit == 0 {
		return s.places.ofCall(at)
	}
	return s.places.ofLine(s.moves[at&^probeBit].stmt.At().Span.Presumed())
}

// conflictsOf lists those that matter, in the order in which they happened.
func (s *session) conflictsOf(l *subject, log *loopLog) (conflicts []*conflict) {
	for _, entry := range log.conflicts {
		c := &conflict{logged: entry, source: s.placeOf(entry.from), sink: s.placeOf(entry.to)}
		if s.name(l, log, c) {
			conflicts = append(conflicts, c)
		}
	}
	slices.SortFunc(conflicts, func(a, b *conflict) int {
		return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.later, b.later), cmp.Compare(a.sink.line, b.sink.line),
			cmp.Compare(a.source.line, b.source.line), cmp.Compare(a.name, b.name))
	})
	return conflicts
}

// name finds the variable of a conflict. It returns false for a callee's local variable that the compiler has made
// static, as gfortran does with big arrays. Threads would have one each.
func (s *session) name(l *subject, log *loopLog, c *conflict) bool {
	var nearest *variable
	if c.variable >= 0 {
		nearest = l.variables[c.variable]
	}
	writer := c.source
	if c.kind == anti {
		writer = c.sink
	}
	target := targetAt(writer)
	root := rootOf(target)
	isBehindPointer := root != nil && root.Type.Kind == ir.Pointer && ir.VarOf(target) == nil
	isRoot := func(v *variable) bool { return v.Var == root && v.isTarget == isBehindPointer }
	named := slices.IndexFunc(l.variables, isRoot)
	static, home := s.places.variableAt(c.address)
	switch {
	case nearest != nil && (nearest.traits&open == 0 || c.kind == leftover):
		c.own = nearest
	case named >= 0 && fieldOf(target) == "":
		c.own = l.variables[named]
		c.isBeyond = c.isBeyond || c.own != nearest
	case static != nil && static.Local != nil && home != l.routine && s.ran(home, log) && c.kind != flow:
		return false
	case nearest != nil && mayBePassed(target) && s.places.objectAt(c.address) == s.places.objectAt(c.base):
		c.own = nearest
	}
	switch {
	case c.own != nil:
		c.name = c.own.Name
	case static != nil && (root == nil || mayBePassed(target)):
		c.name = static.Name
	case root != nil:
		c.name = cmp.Or(fieldOf(target), root.Name)
	default:
		c.name = "memory without a name"
	}
	return true
}

// ran reports whether the loop called a routine, however indirectly.
func (s *session) ran(r *ir.Routine, log *loopLog) bool {
	return slices.ContainsFunc(log.routines, func(at uint32) bool { return s.places.ofCall(at).routine == r })
}

// targetAt returns what the statements of a line store into, or nil if that is not one array or one scalar.
func targetAt(p *place) ir.Expr {
	var scalars, others []ir.Expr
	for _, s := range p.stmts {
		forEachStore(s, func(target, _ ir.Expr) {
			if v := ir.VarOf(target); v == nil || !v.Type.IsScalar() {
				others = append(others, target)
			} else if v.Storage.Class != ir.Automatic {
				scalars = append(scalars, target)
			}
		})
		if eval, ok := s.(*ir.Eval); ok {
			if call, ok := eval.X.(*ir.Call); ok && slices.Contains(copiers, calleeOf(call)) && len(call.Args) > 0 {
				others = append(others, call.Args[0])
			}
		}
	}
	targets := append(others, scalars...)
	differs := func(e ir.Expr) bool { return rootOf(e) != rootOf(targets[0]) }
	if len(targets) == 0 || slices.ContainsFunc(targets, differs) {
		return nil
	}
	return targets[0]
}

// copiers write what their first argument points to.
var copiers = []string{"memcpy", "memmove", "memset"}

// calleeOf returns "" for a call through a pointer or a dummy procedure.
func calleeOf(call *ir.Call) string {
	if callee, ok := call.Callee.(*ir.RoutineRef); ok {
		return callee.Symbol
	}
	return ""
}

// fieldOf returns the name of the member that leads to a target in another block of memory, as in s->work[i], or "".
func fieldOf(target ir.Expr) string {
	for e := target; e != nil; {
		member, ok := e.(*ir.Member)
		if ok && (member.Field.Allocatable || member.Field.Pointer || e != target && member.T.Kind == ir.Pointer) {
			return member.Field.Name
		}
		var first ir.Expr
		ir.Operands(e, func(x ir.Expr) { first = cmp.Or(first, x) })
		e = first
	}
	return ""
}

// mayBePassed reports whether a callee's target, which may be unknown, can be storage that it was given.
func mayBePassed(target ir.Expr) bool {
	root := rootOf(target)
	if root == nil {
		return true
	}
	isLocalPointer := root.Type.Kind == ir.Pointer && root.Storage.Class == ir.Automatic
	return fieldOf(target) == "" && (isLocalPointer || root.Storage.Class == ir.Reference)
}

// isHandled reports whether the conflict is a step of a reduction or of an induction. One in a callee is not.
func (l *subject) isHandled(c *conflict) bool {
	switch {
	case c.own == nil || c.own.traits&handled == 0:
		return false
	case c.own.isScalar() && c.kind != flow:
		return true
	}
	// A callee may read an induction variable, but not a running total.
	return c.source.routine == l.routine && (c.sink.routine == l.routine || !slices.Contains(l.reduced, c.own.Var))
}
