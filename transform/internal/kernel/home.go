package kernel

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file finds a place for a routine where its callers see it, and where it can name their types.

// Place is a kind of scope.
type Place int

const (
	// Static is a function of C that stands before its first caller.
	Static Place = iota
	// External is a Fortran subroutine that stands after its first caller.
	External
	// InModule is a private procedure that stands after its first caller.
	InModule
	// Internal is a procedure that its caller, or the host of that, contains.
	Internal
)

// Home is where a routine is written.
type Home struct {
	Place Place
	// Beside has no host.
	Beside *ir.Routine
}

// IsInternal reports whether Beside contains the routine.
func (h Home) IsInternal() bool { return h.Place == Internal }

// Scope holds the names that a Fortran routine inherits there.
func (h Home) Scope() *ir.Scope {
	switch h.Place {
	case InModule:
		return h.Beside.Scope.Host
	case Internal:
		return h.Beside.Scope
	}
	return nil
}

// Caller says what one routine can pass to a product.
type Caller struct {
	*Set
	routine *ir.Routine
	// outermost is the routine or its host.
	outermost *ir.Routine
}

// In returns the set as a routine sees it.
func (set *Set) In(r *ir.Routine) Caller {
	c := Caller{set, r, r}
	for c.outermost.Host != nil {
		c.outermost = c.outermost.Host
	}
	return c
}

// CanCall reports whether the routine can have a product at all. An inline function of C may call no static one,
// and the product of an included file would land among another's routines.
func (c Caller) CanCall() bool {
	r := c.outermost
	if linkage := c.file.Linkage[r.Name]; linkage != nil && linkage.Inline && !r.Private {
		return false
	}
	return r.Span.Source == c.file.Source && !c.program.IsIncluded(c.file) &&
		(!c.needsInterfaces() || c.TakesSections())
}

// canJoinModule reports whether the routine is compiled whenever its module is, whose PRIVATE statement will name the
// product.
func (c Caller) canJoinModule() bool {
	r := c.outermost
	if r.Module == "" {
		return false
	}
	heading := regexp.MustCompile(`(?im)^\s*(module\s+|submodule\s*\(\s*)` + regexp.QuoteMeta(r.Module) + `\b`)
	parts := func(group ir.Conditional) bool {
		return group.Span.Encloses(r.Span) && !heading.Match(c.file.Source.Text[group.Span.Start:r.Span.Start])
	}
	return !slices.ContainsFunc(c.file.Conditionals, parts)
}

var noImplicitInterfaces = regexp.MustCompile(`(?i)implicit *none *\([^)]*external`)

// needsInterfaces reports whether a Fortran routine cannot call an external product.
func (c Caller) needsInterfaces() bool {
	r := c.outermost
	return c.isFortran() && (r.Module != "" || noImplicitInterfaces.Match(r.Span.Text()) || c.mayBeRenamed())
}

// mayBeRenamed reports whether the preprocessor names the routine. The file may then be compiled under several names
// for one program, in which an external product would be defined twice.
func (c Caller) mayBeRenamed() bool {
	r := c.outermost
	isAsWritten := strings.EqualFold(string(r.NameSpan.Text()), r.Name)
	return r.Kind != ir.MainProgram && (!isAsWritten || c.mayVary(r.NameSpan))
}

// TakesSections reports whether a product can have an explicit interface.
func (c Caller) TakesSections() bool { return c.canJoinModule() || c.canContain() }

// AsksSizes reports whether the routine can call the intrinsic SIZE.
func (c Caller) AsksSizes() bool { return !c.routine.Hidden["size"] }

// canContain reports whether lines can be added around the END or CONTAINS of the outermost routine.
func (c Caller) canContain() bool {
	closing := c.outermost.Closing
	if closing.Source != c.file.Source {
		return false
	}
	before := closing.Source.Text[:closing.Start]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	// gfortran loses the label of an END that follows a procedure.
	return !bytes.ContainsAny(before, ";0123456789") && !c.mayVary(closing)
}

// mayVary reports whether #if may put other text in place of a part of the outermost routine.
func (c Caller) mayVary(part ir.Span) bool {
	return slices.ContainsFunc(c.file.Conditionals, func(group ir.Conditional) bool {
		return group.Span.Overlaps(part) && !group.Span.Encloses(c.outermost.Span)
	})
}

// homeFor returns the widest scope that can hold the routine for a product.
func (c Caller) homeFor(p *Product) Home {
	lacksType := func(home Home) bool {
		return slices.ContainsFunc(p.parameters(), func(param parameter) bool {
			t := param.scalar
			if param.startOf != nil {
				t = param.startOf.Value.Type
			}
			return t != nil && (isFollowing(t) || !isNamedIn(home.Scope(), c.declared(t)))
		})
	}
	hasSection := slices.ContainsFunc(p.matrices(), func(m *Matrix) bool { return m.Layout == Section })
	home := Home{External, c.outermost}
	switch {
	case !c.isFortran():
		return Home{Static, c.outermost}
	case c.canJoinModule():
		home.Place = InModule
	case hasSection || c.needsInterfaces():
		home.Place = Internal
	}
	if lacksType(home) {
		home.Place = Internal
	}
	return home
}

// reaches reports whether the caller can use a routine at an earlier home in place of one at its own, whatever
// is defined when the file is compiled.
func (c Caller) reaches(earlier, own Home) bool {
	parts := func(group ir.Conditional) bool {
		return group.Span.Overlaps(earlier.Beside.Span) && !earlier.Beside.Span.Encloses(group.Span) &&
			!group.Span.Encloses(own.Beside.Span)
	}
	return earlier.Place == own.Place && earlier.Scope() == own.Scope() &&
		!slices.ContainsFunc(c.file.Conditionals, parts)
}
