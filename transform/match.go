package transform

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/tuning"
)

// This file finds the loops that a plan's entries are about, in a source that may have been edited since.

// LoopsOf lists the loops of a routine as reports and plans do, outer before inner.
func LoopsOf(r *ir.Routine) []ir.Stmt { return Selector{}.loopsIn(nil, r.Body) }

// EntryFor returns the entry that names one of [LoopsOf] in a plan, given its place in that list.
func EntryFor(loop ir.Stmt, place int) *tuning.Loop {
	return &tuning.Loop{
		Number: int64(place + 1), Line: int64(loop.At().Span.Line()), Index: indexName(loop),
		Sum: strings.TrimPrefix(checksumOf(&ir.Routine{Body: []ir.Stmt{loop}}), "sum "),
	}
}

func indexName(loop ir.Stmt) string {
	switch loop := loop.(type) {
	case *ir.Loop:
		return loop.Index.Name
	case *ir.While:
		if stepped := ir.AssignedVars(loop.Post); len(stepped) > 0 {
			return stepped[0].Name
		}
	}
	return ""
}

// matching is what a plan says about one routine.
type matching struct {
	entries  map[ir.Stmt]*tuning.Loop
	warnings []*ir.Diagnostic
}

// listingOf returns the plan's entry for a routine, or nil. Of several, it is the one whose path agrees best.
func listingOf(plan *tuning.Plan, file *ir.File, r *ir.Routine) (best *tuning.Routine) {
	for _, listed := range plan.Routines {
		isNamed := listed.Name == r.Name || file.Language == ir.Fortran && strings.EqualFold(listed.Name, r.Name)
		if isNamed && (best == nil || agreement(listed, file) > agreement(best, file)) {
			best = listed
		}
	}
	return best
}

// agreement counts the last elements that a routine's path in the plan shares with a file's.
func agreement(listed *tuning.Routine, file *ir.File) int {
	return tuning.SharedEnding(filepath.Clean(listed.Path), filepath.Clean(file.Source.Path))
}

// match pairs entries with the loops that have their statements, and then with edited ones that have their place.
func match(plan *tuning.Plan, file *ir.File, r *ir.Routine) matching {
	m := matching{entries: map[ir.Stmt]*tuning.Loop{}}
	listed := listingOf(plan, file, r)
	if listed == nil || len(listed.Loops) == 0 {
		return m
	}
	loops := LoopsOf(r)
	var present []*tuning.Loop
	for i, loop := range loops {
		present = append(present, EntryFor(loop, i))
	}
	// take gives an entry to the nearest free loop that fits.
	take := func(entry *tuning.Loop, fits func(*tuning.Loop) bool) ir.Stmt {
		free := slices.DeleteFunc(slices.Clone(present), func(p *tuning.Loop) bool {
			return !fits(p) || m.entries[loops[p.Number-1]] != nil
		})
		if len(free) == 0 {
			return nil
		}
		distance := func(p *tuning.Loop) int64 { return max(p.Number-entry.Number, entry.Number-p.Number) }
		nearest := slices.MinFunc(free, func(a, b *tuning.Loop) int { return cmp.Compare(distance(a), distance(b)) })
		m.entries[loops[nearest.Number-1]] = entry
		return loops[nearest.Number-1]
	}
	// Entries of other routines of this name, which modules and hosts may hold, are no concern of this one.
	var lost []*tuning.Loop
	for _, other := range plan.Routines {
		if other.Name != listed.Name || other.Path != listed.Path {
			continue
		}
		for _, entry := range other.Loops {
			if take(entry, func(p *tuning.Loop) bool { return p.Sum == entry.Sum }) == nil {
				lost = append(lost, entry)
			}
		}
	}
	isNamesake := func(other *ir.Routine) bool { return other != r && other.Name == r.Name }
	if agreement(listed, file) == 0 || slices.ContainsFunc(file.Routines, isNamesake) {
		return m
	}
	for _, entry := range lost {
		hasPlace := func(p *tuning.Loop) bool {
			return p.Number == entry.Number && strings.EqualFold(p.Index, entry.Index)
		}
		// What was seen of the old loop is no ground for an assertion about the new one.
		unwatched := *entry
		unwatched.Watch = nil
		if loop := take(&unwatched, hasPlace); loop != nil {
			m.warn(loop.At().Span, "this loop no longer matches the plan, whose choice for it may be out of date")
		} else {
			m.warn(r.Span, "the plan's loop from line %d no longer matches any in %s", entry.Line, r.Name)
		}
	}
	return m
}

func (m *matching) warn(at ir.Span, format string, args ...any) {
	m.warnings = append(m.warnings, staleWarning(at, format, args...))
}

func staleWarning(at ir.Span, format string, args ...any) *ir.Diagnostic {
	at.End = at.Start
	message := fmt.Sprintf(format, args...) + "; run restructure tune again"
	return &ir.Diagnostic{Span: at, Warning: true, Message: message}
}

// matched returns what the plan says about a routine of the program.
func (u *filePlanner) matched(r *ir.Routine) matching {
	m, known := u.matchings[r]
	if !known {
		m = match(u.Plan, u.program.FileOf(r), r)
		u.matchings[r] = m
	}
	return m
}

// mismatches warns of the plan's entries for the file that no longer fit it.
func (u *filePlanner) mismatches() (warnings []*ir.Diagnostic) {
	if u.Plan == nil {
		return nil
	}
	for _, r := range u.file.Routines {
		warnings = append(warnings, u.matched(r).warnings...)
	}
	for _, listed := range u.Plan.Routines {
		isIt := func(r *ir.Routine) bool { return strings.EqualFold(r.Name, listed.Name) }
		isOfFile := Selector{Path: listed.Path}.NamesFile(u.file)
		if isOfFile && len(listed.Loops) > 0 && !slices.ContainsFunc(u.file.Routines, isIt) {
			const gone = "the plan's routine %q no longer matches any here"
			warnings = append(warnings, staleWarning(ir.Span{Source: u.file.Source}, gone, listed.Name))
		}
	}
	return warnings
}
