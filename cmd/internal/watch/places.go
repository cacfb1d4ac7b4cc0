package watch

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/tuning"
)

// This file turns addresses in the executable into lines, and lines into statements.

// place is a line of a source. If the tree has it, stmts are the statements there.
type place struct {
	path    string
	line    int
	routine *ir.Routine
	stmts   []ir.Stmt
}

// places holds the debug information of an executable.
type places struct {
	files []*ir.File
	// start is the address that the run time counts from.
	start   uint64
	rows    []dwarf.LineEntry
	objects []elf.Symbol
	known   map[uint32]*place
}

func readPlaces(path string, files []*ir.File) (*places, error) {
	executable, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer executable.Close()
	p := &places{files: files, known: map[uint32]*place{}}
	if i := slices.IndexFunc(executable.Progs, func(h *elf.Prog) bool { return h.Type == elf.PT_LOAD }); i >= 0 {
		p.start = executable.Progs[i].Vaddr
	}
	symbols, err := executable.Symbols()
	if err != nil {
		return nil, err
	}
	p.objects = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_OBJECT })
	data, err := executable.DWARF()
	if err != nil {
		return nil, err
	}
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if unit == nil || err != nil {
			slices.SortStableFunc(p.rows, func(a, b dwarf.LineEntry) int { return cmp.Compare(a.Address, b.Address) })
			return p, err
		}
		if err := p.readRows(data, unit); err != nil {
			return nil, err
		}
	}
}

func (p *places) readRows(data *dwarf.Data, unit *dwarf.Entry) error {
	lines, err := data.LineReader(unit)
	for lines != nil && err == nil {
		var row dwarf.LineEntry
		if err = lines.Next(&row); err == nil && !row.EndSequence && row.File != nil {
			p.rows = append(p.rows, row)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// objectAt returns the index of the static object that holds an offset, or -1.
func (p *places) objectAt(offset int64) int {
	return slices.IndexFunc(p.objects, func(s elf.Symbol) bool { return p.start+uint64(offset)-s.Value < s.Size })
}

// variableAt returns the static or global variable that lies at an offset, and a routine that has it, or nil.
func (p *places) variableAt(offset int64) (found *ir.Var, home *ir.Routine) {
	i := p.objectAt(offset)
	if i < 0 {
		return nil, nil
	}
	symbol, inside := p.objects[i].Name, int64(p.start+uint64(offset)-p.objects[i].Value)
	// The symbol of a routine's own variable is its name and a number.
	name, _, isOwn := strings.Cut(symbol, ".")
	for _, file := range p.files {
		for _, r := range file.Routines {
			for _, v := range r.Vars {
				if v.Storage == nil {
					continue
				}
				isMember := v.Storage.Symbol == symbol && v.Offset <= inside && inside < v.Offset+v.Type.Size
				isStatic := v.Storage.Class <= ir.Static && v.Type.Size == int64(p.objects[i].Size)
				isGlobal := v.Symbol == symbol || v.Name == symbol
				isNamed := isGlobal || isOwn && isStatic && strings.EqualFold(v.Name, name)
				// Of namesakes, one that keeps its value is the safer guess.
				if (isMember || isNamed) && (found == nil || found.Local != nil && v.Local == nil) {
					found, home = v, r
				}
			}
		}
	}
	return found, home
}

// ofCall returns the place of the call that returns to an offset.
func (p *places) ofCall(offset uint32) *place {
	if p.known[offset] == nil {
		p.known[offset] = &place{}
		isAfter := func(i int) bool { return p.rows[i].Address >= p.start+uint64(offset) }
		if i := sort.Search(len(p.rows), isAfter); i > 0 {
			p.known[offset] = p.ofLine(p.rows[i-1].File.Name, p.rows[i-1].Line)
		}
	}
	return p.known[offset]
}

// ofLine takes a path as the compiler has it, which may differ from the tree's in its first folders.
func (p *places) ofLine(path string, line int) *place {
	found, best := &place{path: path, line: line}, 0
	for _, file := range p.files {
		for _, r := range file.Routines {
			own, first := r.Span.Presumed()
			stmts := statementsOn(r, path, line)
			if len(stmts) > 0 {
				own, _ = stmts[0].At().Span.Presumed()
			}
			// A contained routine comes after its host, and takes its place.
			holds := len(stmts) > 0 || first <= line && line <= r.Span.LastLine()
			shared := tuning.SharedEnding(filepath.Clean(own), filepath.Clean(path))
			if holds && shared > 0 && shared >= best {
				found, best = &place{own, line, r, stmts}, shared
			}
		}
	}
	if len(found.stmts) > 0 {
		// gfortran names the last line of a statement that has several.
		_, found.line = found.stmts[len(found.stmts)-1].At().Span.Presumed()
	}
	return found
}

// statementsOn lists the statements whose own expressions lie on a line.
func statementsOn(r *ir.Routine, path string, line int) (stmts []ir.Stmt) {
	ir.WalkWritten(r.Body, func(s ir.Stmt) bool {
		span := s.At().Span
		if span.Source == nil {
			return true
		}
		own, first := span.Presumed()
		last := first
		ir.Exprs(s, func(e ir.Expr) {
			if e.At().Span.Source == span.Source {
				last = max(last, e.At().Span.LastLine())
			}
		})
		if first <= line && line <= last && filepath.Base(own) == filepath.Base(path) {
			stmts = append(stmts, s)
		}
		return true
	})
	return stmts
}
