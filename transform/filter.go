package transform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Selection says which loops may be changed. The zero Selection allows all.
type Selection struct {
	// Only, unless it is empty, allows just the loops that it names and those inside them.
	Only []Selector
	// Skip keeps the loops that it names as they are, and so those inside and around them.
	Skip []Selector
}

// Selector names loops. A field that is zero matches any loop.
type Selector struct {
	// Routine may hold the wildcards of [filepath.Match]. Case matters only in C.
	Routine string
	// Path is a file's path, or its last elements.
	Path string
	// First and Last bound the line on which the loop starts.
	First, Last int
}

// NamesRoutine reports whether the selector can name loops of a routine.
func (s Selector) NamesRoutine(file *ir.File, r *ir.Routine) bool {
	pattern, name := s.Routine, r.Name
	if file.Language == ir.Fortran {
		pattern = strings.ToUpper(pattern)
		name = strings.ToUpper(name)
	}
	matched, _ := filepath.Match(pattern, name) // a bad pattern names nothing
	return (matched || s.Routine == "") && s.NamesFile(file)
}

// NamesFile reports whether the selector can name loops of a file.
func (s Selector) NamesFile(file *ir.File) bool {
	return s.Path == "" || strings.HasSuffix("/"+filepath.Clean(file.Source.Path), "/"+filepath.Clean(s.Path))
}

// Loops returns the loops of a routine that the selector names.
func (s Selector) Loops(file *ir.File, r *ir.Routine) []ir.Stmt {
	if !s.NamesRoutine(file, r) {
		return nil
	}
	return s.loopsIn(file, r.Body)
}

func (s Selector) loopsIn(file *ir.File, list []ir.Stmt) (loops []ir.Stmt) {
	for _, stmt := range list {
		at := stmt.At().Span
		isInRange := s.First == 0 || at.Source == file.Source && s.First <= at.Line() && at.Line() <= s.Last
		if isListed(stmt) && isInRange {
			loops = append(loops, stmt)
		}
		loops = append(loops, s.loopsIn(file, ownStatements(stmt))...)
	}
	return loops
}

// exclude leaves alone the loops of the routine that the selection does not allow.
func (p *planner) exclude(all []*candidate, selection Selection) {
	if len(selection.Only) == 0 && len(selection.Skip) == 0 {
		return
	}
	chosen, skipped := p.named(selection.Only), p.named(selection.Skip)
	for _, c := range all {
		holdsSkipped := ir.ContainsStmt([]ir.Stmt{c.stmt}, func(s ir.Stmt) bool { return skipped[s] })
		if holdsSkipped || len(selection.Only) > 0 && !chosen[c.stmt] {
			c.leftAlone = excluded
		}
	}
}

const excluded = "it is not among the selected loops"

// named returns the statements in the loops that the selectors name.
func (p *planner) named(selectors []Selector) map[ir.Stmt]bool {
	inside := map[ir.Stmt]bool{}
	for _, s := range selectors {
		loops := slices.DeleteFunc(s.Loops(p.file, p.routine), func(loop ir.Stmt) bool { return inside[loop] })
		ir.Walk(loops, func(stmt ir.Stmt) bool {
			inside[stmt] = true
			return true
		})
	}
	return inside
}
