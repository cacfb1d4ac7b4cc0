package calls

import (
	"math"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// layout is one file's declarations of a shared block.
type layout struct {
	file    *ir.File
	storage *ir.Storage
}

// share notes the storage of a variable under the name that the linker knows it by.
func (g *Graph) share(file *ir.File, v *ir.Var) {
	s := v.Storage
	isModulePointer := v.Pointer && s != nil && s.Symbol != ""
	if !syntax.IsGlobal(v) && !isModulePointer || g.blockOf[s] != "" {
		return
	}
	name := v.Name
	switch {
	case s.Name != "" || s.Symbol != "":
		name = s.Symbol
	case file.Language == ir.Fortran:
		return
	}
	g.blockOf[s] = name
	g.blocks[name] = append(g.blocks[name], layout{file, s})
}

// Extent is a range of bytes in a block of storage, whichever file declares it.
type Extent struct {
	// block is the linker's name, or else the [ir.Storage].
	block      any
	Start, End int64
}

// Meets reports whether two extents share a byte.
func (a Extent) Meets(b Extent) bool { return a.Start < b.End && b.Start < a.End && a.block == b.block }

// ExtentOf returns the least extent that holds some variables of one block.
func (g *Graph) ExtentOf(vars ...*ir.Var) Extent {
	e := Extent{block: vars[0].Storage, Start: math.MaxInt64}
	if name := g.blockOf[vars[0].Storage]; name != "" {
		e.block = name
	}
	for _, v := range vars {
		e.Start = min(e.Start, max(v.Offset, 0))
		e.End = max(e.End, v.Offset+v.Type.Size)
		if v.Offset < 0 || syntax.IsOpenEnded(v) {
			e.End = math.MaxInt64
		}
	}
	return e
}

// VarsBeside returns the variables in v's storage, under the names that this file and
// the files that it calls give them. The file's own come first.
func (view *View) VarsBeside(v *ir.Var) []*ir.Var {
	layouts := view.blocks[view.blockOf[v.Storage]]
	if len(layouts) < 2 {
		return v.Storage.Vars
	}
	var own, others []*ir.Var
	for _, l := range layouts {
		if l.file == view.file {
			own = append(own, l.storage.Vars...)
		} else if view.leadsToFile(l.file) {
			others = append(others, l.storage.Vars...)
		}
	}
	return append(own, others...)
}

// leadsToFile reports whether the file's calls may lead to another file.
func (view *View) leadsToFile(other *ir.File) bool {
	if view.calledFiles == nil {
		view.calledFiles = map[*ir.File]bool{}
		for r := range view.Reach(view.file.Routines...) {
			view.calledFiles[view.FileOf(r)] = true
		}
	}
	return view.calledFiles[other]
}

// GlobalNamed returns the global variable that a routine, or else one that it calls, knows by a name.
func (view *View) GlobalNamed(r *ir.Routine, name string) *ir.Var {
	for user := range view.Reach(r) {
		for _, v := range view.outlines[user].Globals {
			if v.Name == name {
				return v
			}
		}
	}
	return nil
}
