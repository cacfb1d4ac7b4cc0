// Package calls is the call graph of a program, and what its calls do to arguments and global storage.
//
// A [Graph] is made once for all the files, and never changes. Each file then asks through a [View] of its own,
// which remembers whose text the answers rest on.
package calls

import (
	"bytes"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// Graph is a set of files taken as one program: who calls whom, and which storage they share.
// It is safe for concurrent use.
type Graph struct {
	files    []*ir.File
	outlines map[*ir.Routine]*Outline
	// exported and local hold the routines that each symbol may stand for, and entries those with an ENTRY of its name.
	exported map[string][]*ir.Routine
	local    map[fileSymbol][]*ir.Routine
	entries  map[string][]entryPoint
	// usedIn gives the file in which a routine is named, and named holds all such symbols.
	usedIn map[*ir.RoutineRef]*ir.File
	named  map[string]bool
	// passed lists the routines that are used as values.
	passed []*ir.RoutineRef

	// blockOf gives the linker's name for storage that other files can name, and blocks each file's layout of it.
	blockOf map[*ir.Storage]string
	blocks  map[string][]layout

	sites    callSites
	effects  sideEffects
	bindings bindings

	// isLibrary is set if the routines have other callers, whatever main program is among the files.
	isLibrary bool
	// sealed holds the routines out of sight that name nothing of the files.
	sealed map[string]bool
}

type fileSymbol struct {
	file   *ir.File
	symbol string
}

// entryPoint is a routine, entered at its start or at an ENTRY.
type entryPoint struct {
	routine *ir.Routine
	params  []*ir.Var
	at      *ir.Entry
}

// Link joins files into one program. Their order does not matter. Several may define one symbol, as alternatives
// of which any might be linked. The exported routines of a library may be called from anywhere.
func Link(files []*ir.File, isLibrary bool) *Graph {
	g := &Graph{
		files:     slices.Clone(files),
		outlines:  map[*ir.Routine]*Outline{},
		exported:  map[string][]*ir.Routine{},
		local:     map[fileSymbol][]*ir.Routine{},
		entries:   map[string][]entryPoint{},
		usedIn:    map[*ir.RoutineRef]*ir.File{},
		named:     map[string]bool{},
		blockOf:   map[*ir.Storage]string{},
		blocks:    map[string][]layout{},
		isLibrary: isLibrary,
	}
	slices.SortStableFunc(g.files, func(a, b *ir.File) int { return strings.Compare(a.Source.Path, b.Source.Path) })
	for _, file := range g.files {
		for _, v := range file.Globals {
			g.declare(file, v)
		}
		for _, r := range file.Routines {
			g.add(file, r)
		}
	}
	g.findCallSites()
	g.findSideEffects()
	g.findBindings()
	return g
}

func (g *Graph) add(file *ir.File, r *ir.Routine) {
	g.outlines[r] = g.outline(file, r)
	if r.Kind != ir.Procedure {
		return
	}
	key := fileSymbol{file, r.Symbol}
	g.local[key] = append(g.local[key], r)
	if !r.Private && r.Host == nil {
		g.exported[r.Symbol] = append(g.exported[r.Symbol], r)
	}
}

// IsIncluded reports whether one of the files includes the text of another.
func (g *Graph) IsIncluded(file *ir.File) bool {
	isFile := func(i ir.Include) bool { return i.Source != nil && bytes.Equal(i.Source.Text, file.Source.Text) }
	return slices.ContainsFunc(g.files, func(f *ir.File) bool { return slices.ContainsFunc(f.Includes, isFile) })
}

// Seal says that some routines out of sight neither call the files' routines by name nor name their storage.
// It must come before any analysis.
func (g *Graph) Seal(symbols []string) {
	g.sealed = map[string]bool{}
	for _, symbol := range symbols {
		g.sealed[symbol] = true
	}
}

// routines yields the routines of all the files.
func (g *Graph) routines(yield func(*ir.Routine) bool) {
	for _, file := range g.files {
		for _, r := range file.Routines {
			if !yield(r) {
				return
			}
		}
	}
}

// FileOf returns the file that holds a routine.
func (g *Graph) FileOf(r *ir.Routine) *ir.File { return g.outlines[r].file }

// Uses reports whether the program names a routine that it does not define.
func (g *Graph) Uses(symbol string) bool { return g.named[symbol] && g.exported[symbol] == nil }

// IsDefined reports whether some file defines a routine of that name, in either language.
func (g *Graph) IsDefined(name string) bool {
	symbols := []string{name, strings.ToLower(name), ir.OneUnderscore.Symbol(name), ir.SecondUnderscore.Symbol(name)}
	return slices.ContainsFunc(symbols, func(symbol string) bool { return g.exported[symbol] != nil })
}

// IsEntry reports whether a name is that of an ENTRY.
func (g *Graph) IsEntry(name *ir.RoutineRef) bool { return len(g.entries[name.Symbol]) > 0 }

// EntryOf returns the ENTRY at which a call is known to go into a routine, or nil.
func (g *Graph) EntryOf(call *ir.Call) (*ir.Routine, *ir.Entry) {
	name := syntax.CalleeName(call)
	if name == nil || len(g.entries[name.Symbol]) != 1 || len(g.definitions(name, nil)) > 0 {
		return nil, nil
	}
	e := g.entries[name.Symbol][0]
	if len(e.params) != len(call.Args) || !slices.Contains(e.routine.Body, ir.Stmt(e.at)) {
		return nil, nil
	}
	return e.routine, e.at
}

// definitions returns the routines that a name may stand for. A name that no
// file holds was generated for the given one.
func (g *Graph) definitions(name *ir.RoutineRef, generatedFor *ir.File) []*ir.Routine {
	if name == nil {
		return nil
	}
	file := g.usedIn[name]
	if file == nil {
		file = generatedFor
	}
	own := g.local[fileSymbol{file, name.Symbol}]
	isInline := g.local[fileSymbol{file, name.Symbol + ".inline"}] != nil
	if own != nil || isInline {
		return own
	}
	return g.exported[name.Symbol]
}
