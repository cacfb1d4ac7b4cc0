// Package stack keeps stacks from overflowing: the main one, to which -fopenmp would move big variables and
// temporaries, and the small ones of threads.
package stack

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// gfortran keeps big locals in static storage and big temporaries on the heap, until -fopenmp moves
// them all to the stack. One rule undoes that: nothing big goes on a stack, and no two calls that may
// run at the same time share storage.
//
//	the program's threads call the routine     each call has its own: on the stack if small, else allocated
//	the variable is small, and proved scratch  the same
//	no threads can call the routine            SAVE
//	otherwise                                  SAVE, and the calls take turns

const (
	// smallFrame is the most that a routine's big variables may add to a stack.
	smallFrame = 256 << 10
	// growth is how many times as long a configurable dimension may become, and leastStack the least stack of a thread.
	growth, leastStack = 8, 2 << 20
)

// Repairs are the changes that keep a Fortran routine working under -fopenmp.
type Repairs struct {
	// Saved get a SAVE statement, and Allocated become allocatable.
	Saved, Allocated []*ir.Var
	// Lock, if set, makes the calls take turns.
	Lock *Lock
	// Unsized lists the statements whose array temporaries must not be of constant size.
	Unsized []Unsizing
	// unsizedBefore lists those that an earlier run repaired. They keep their loops unchanged, as they did then.
	unsizedBefore []Unsizing
	Assumes       []ir.Assumption
	// Unmended warns of what could not be repaired.
	Unmended []*ir.Diagnostic
}

// Lock is held from the routine's BodyStart to just above Closing.
type Lock struct {
	// Closing is the last RETURN, END or CONTAINS. Returns are the others, which now jump there.
	Closing ir.Span
	Returns []ir.Span
}

// IsEmpty reports whether the repairs leave the text as it is.
func (r Repairs) IsEmpty() bool {
	return len(r.Saved) == 0 && len(r.Allocated) == 0 && len(r.Unsized) == 0 && len(r.Assumes) == 0
}

// Touches reports whether a repair changes a statement inside a span, other than an array statement that starts it.
func (r Repairs) Touches(span ir.Span) bool {
	isInside := func(u Unsizing) bool { return u.Stmt.Overlaps(span) && u.Stmt.Start != span.Start }
	return r.Lock != nil && slices.ContainsFunc(r.Lock.Returns, span.Overlaps) ||
		slices.ContainsFunc(r.Unsized, isInside) || slices.ContainsFunc(r.unsizedBefore, isInside)
}

// repairer decides on the repairs of one routine.
type repairer struct {
	file    *ir.File
	program *deps.Program
	Repairs
	routine *ir.Routine
}

// RepairsOf returns the repairs of a routine of file.
func RepairsOf(file *ir.File, program *deps.Program, r *ir.Routine) Repairs {
	if file.Language != ir.Fortran || file.StackLocals || r.Unreadable {
		return Repairs{}
	}
	m := &repairer{file: file, program: program, routine: r}
	m.placeLocals()
	m.unsizeTemporaries()
	if v := r.Result; v != nil && v.Type.Size > smallFrame {
		m.warn(v.Decl, "the result of "+r.Name+" is big, and -fopenmp may put it on its callers' stacks; "+
			"make it ALLOCATABLE, or give -frecursive if it fits")
	}
	return m.Repairs
}

func (m *repairer) warn(at ir.Span, message string) {
	m.Unmended = append(m.Unmended, &ir.Diagnostic{Span: at, Warning: true, Message: message})
}

// bigLocals returns one variable for each piece of the routine's own storage that the compiler keeps off the stack.
func (m *repairer) bigLocals() (big []*ir.Var) {
	r := m.routine
	vars := ir.AppendNew(slices.Clone(r.Vars), ir.LocalsOf(r.Body)...)
	for _, v := range vars {
		// A main program runs once, so nothing is lost by allowing for another size in an included file.
		mayGrow := r.Kind == ir.MainProgram && v.Local != nil && grownSize(v) > float64(v.Local.Bytes)
		isHosts := r.Inherits(v)
		sharesStorage := func(other *ir.Var) bool { return other.Storage == v.Storage }
		if (mayGrow || m.program.StaticBySize(r, v)) && !isHosts && !slices.ContainsFunc(big, sharesStorage) &&
			m.isUsed(v) {
			big = append(big, v)
		}
	}
	return big
}

// grownSize allows each dimension that a macro or an included file sets to become longer, after the file is rewritten.
func grownSize(v *ir.Var) float64 {
	bytes := float64(v.Local.Bytes)
	for _, d := range v.Type.Dims {
		if d.Upper != nil && ir.IsConfigurable(d.Upper) {
			bytes *= growth
		}
	}
	return bytes
}

// isUsed reports whether any code may touch a variable. The compiler gives no room to one that is only declared.
func (m *repairer) isUsed(v *ir.Var) bool {
	isNamed := func(alias *ir.Var) bool {
		return alias.Reachable || alias.Local != nil && alias.Local.IsNamed || ir.IsNamedIn(m.routine.Body, alias)
	}
	return slices.ContainsFunc(v.Storage.Vars, isNamed) || len(m.file.Conditionals) > 0
}

func (m *repairer) placeLocals() {
	r, big := m.routine, m.bigLocals()
	if len(big) == 0 {
		return
	}
	isThreaded := r.Kind != ir.MainProgram && m.program.RunsOnOwnThreads(r)
	isSerial := r.Kind == ir.MainProgram || !isThreaded && m.program.SeesAllCallers(r)
	var stacked []*ir.Var
	room := int64(smallFrame)
	for _, v := range big {
		needsOwn := r.Kind != ir.MainProgram && (isThreaded || r.Pure || v.Local.IsActive)
		fits := v.Local.Bytes <= room && grownSize(v) <= leastStack
		switch {
		case v.Local.MayVary && r.Kind != ir.MainProgram:
			m.warn(v.Decl, "the size of "+v.Name+" is in another file, and -fopenmp would put it on the stack; "+
				"-frecursive says that it fits")
		case fits && (needsOwn || m.isMarkedScratch(v) || !isSerial && m.program.IsScratch(r, v)):
			stacked = append(stacked, v)
			room -= v.Local.Bytes
		case needsOwn && m.canAllocate(v):
			m.Allocated = append(m.Allocated, v)
		case r.Pure || v.Local.IsActive && r.Kind != ir.MainProgram || v.Local.SavePoint.Source == nil:
			m.warn(v.Decl, v.Name+" is big, and -fopenmp would put it on the stack; "+
				"make it ALLOCATABLE, or give -frecursive if it fits")
		default:
			m.Saved = append(m.Saved, v)
		}
	}
	if unmarked := slices.DeleteFunc(stacked, m.isMarkedScratch); len(unmarked) > 0 && r.CanDeclare {
		m.Assumes = append(m.Assumes, ir.Assumption{Kind: ir.Scratch, Names: ir.NamesOf(unmarked)})
	}
	switch {
	case len(m.Saved) == 0 || r.Kind == ir.MainProgram:
	case isSerial && r.CanDeclare:
		m.Assumes = append(m.Assumes, ir.Assumption{Kind: ir.Unshared, Names: ir.NamesOf(m.Saved)})
		m.program.RelyOnCallers()
	case !isSerial:
		m.takeTurns()
	}
}

// isMarkedScratch reports whether an earlier run left v on the stack. The proof may not see through what that run
// wrote.
func (m *repairer) isMarkedScratch(v *ir.Var) bool {
	return slices.ContainsFunc(m.routine.Assumptions(), func(a ir.Assumption) bool {
		return a.Kind == ir.Scratch && slices.Contains(a.Names, v.Name)
	})
}

// canAllocate reports whether a variable can be made allocatable, and allocated where the body starts.
func (m *repairer) canAllocate(v *ir.Var) bool {
	r := m.routine
	isEditable := v.Type.Kind != ir.Array || v.Local.Shape.Source == m.file.Source
	return isEditable && !v.Unlistable && !v.Local.IsInBlock && !v.Local.SizesAnother && r.CanDeclare && !hasEntry(r) &&
		m.startsBefore(v)
}

func hasEntry(r *ir.Routine) bool {
	return ir.ContainsStmt(r.Body, func(s ir.Stmt) bool { return ir.Is[*ir.Entry](s) })
}

// startsBefore reports whether a statement at the routine's BodyStart runs once, before any use of the variables.
func (m *repairer) startsBefore(vars ...*ir.Var) bool {
	for _, s := range m.routine.Body {
		at := s.At().Span
		if at.Source == m.file.Source && at.Start >= m.routine.BodyStart {
			at.End = at.Start + 1
			return !m.isConditional(at) // another arm may declare
		}
		isUse := func(v *ir.Var) bool { return ir.CountUses([]ir.Stmt{s}, v) > 0 }
		if !ir.Is[*ir.Assign](s) && !ir.Is[*ir.Declaration](s) || slices.ContainsFunc(vars, isUse) {
			return false
		}
	}
	return true
}

// takeTurns locks a routine whose callers are out of sight, since their threads would share what it saves.
func (m *repairer) takeTurns() {
	r := m.routine
	if hasEntry(r) {
		return // its entries share the storage by design
	}
	lock, body := &Lock{Closing: r.Closing}, slices.Clone(r.Body)
	body = slices.DeleteFunc(body, func(s ir.Stmt) bool { return ir.Is[*ir.Declaration](s) })
	if last := len(body) - 1; last >= 0 && m.isPlainReturn(body[last]) && !m.isConditional(body[last].At().Span) {
		lock.Closing = body[last].At().Span
		body = body[:last]
	}
	possible := r.CanDeclare && m.startsBefore(m.Saved...) &&
		lock.Closing.Source == m.file.Source && !m.hasHiddenReturn()
	ir.Walk(body, func(s ir.Stmt) bool {
		branch, ok := s.(*ir.Branch)
		if ok && branch.Kind == ir.ByAddress || ir.Is[*ir.Return](s) && !m.isPlainReturn(s) {
			possible = false
		} else if ir.Is[*ir.Return](s) {
			lock.Returns = append(lock.Returns, s.At().Span)
		}
		return possible
	})
	if possible && !m.program.SharesWork(r) {
		m.Lock = lock
		return
	}
	names := strings.Join(ir.NamesOf(m.Saved), ", ")
	m.warn(m.Saved[0].Decl, names+" stays static, so no two threads may call "+r.Name+" at once; "+
		"-frecursive gives each call its own")
}

func (m *repairer) isPlainReturn(s ir.Stmt) bool {
	leave, ok := s.(*ir.Return)
	return ok && leave.Value == nil && !leave.Pinned && leave.HasText() && leave.Span.Source == m.file.Source
}

// isConditional reports whether a span lies in an #if group within the routine.
func (m *repairer) isConditional(span ir.Span) bool {
	return slices.ContainsFunc(m.file.Conditionals, func(group ir.Conditional) bool {
		return group.Span.Overlaps(span) && group.Span.Start > m.routine.Span.Start
	})
}

// hasHiddenReturn reports whether an #if group of the routine may hold a RETURN, which another arm would compile.
func (m *repairer) hasHiddenReturn() bool {
	return slices.ContainsFunc(m.file.Conditionals, func(group ir.Conditional) bool {
		isInside := group.Span.Overlaps(m.routine.Span) && group.Span.Start > m.routine.Span.Start
		return isInside && group.MayReturn
	})
}
