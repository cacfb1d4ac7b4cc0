package calls

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// View is the call graph as one file sees it: where several files define a symbol, the
// file's own definition is the one that it will be linked with. It is not safe for concurrent use.
type View struct {
	*Graph
	file       *ir.File
	components map[*ir.Routine]*component
	// searchesFor and searchesForStores hold the searches of [View.LeadsTo] and [View.MayStore].
	searchesFor       map[*ir.Routine]*Search
	searchesForStores map[Extent]*Search
	// calledFiles holds the files that the file's calls may lead to, and threaded
	// what the program's own threads may run. Both are nil until needed.
	calledFiles map[*ir.File]bool
	threaded    *routineSet
	// unfitPure and unfitShapes serve [View.MayRunUnfitPure], and are nil until needed.
	unfitPure   *Search
	unfitShapes map[callShape]bool
	// relied and closure are shared with the view's peers.
	relied  map[*ir.Routine]bool
	closure *closure
}

// ViewFrom returns the view of one of the files.
func (g *Graph) ViewFrom(file *ir.File) *View {
	view := &View{
		Graph:             g,
		file:              file,
		components:        map[*ir.Routine]*component{},
		searchesFor:       map[*ir.Routine]*Search{},
		searchesForStores: map[Extent]*Search{},
		relied:            map[*ir.Routine]bool{},
	}
	view.closure = &closure{root: view}
	return view
}

// PeerView returns the view of another file, whose facts count towards what this one has relied on.
func (view *View) PeerView(file *ir.File) *View {
	peer := view.ViewFrom(file)
	peer.relied = view.relied
	peer.closure = view.closure
	return peer
}

// IsOwn reports whether a routine is in the view's file.
func (view *View) IsOwn(r *ir.Routine) bool { return view.FileOf(r) == view.file }

// DefinitionsOf returns the routines that a name may stand for.
func (view *View) DefinitionsOf(name *ir.RoutineRef) []*ir.Routine {
	return view.preferOwn(view.definitions(name, view.file))
}

// preferOwn keeps only the file's own among rival routines, if it has any.
func (view *View) preferOwn(rivals []*ir.Routine) []*ir.Routine {
	if len(rivals) < 2 || !slices.ContainsFunc(rivals, view.IsOwn) {
		return rivals
	}
	return slices.DeleteFunc(slices.Clone(rivals), func(r *ir.Routine) bool { return !view.IsOwn(r) })
}

// maxRivals bounds the definitions of one symbol that are all allowed for.
const maxRivals = 4

// Callees returns the routines of which a call runs one, or nil if that is unknown.
func (view *View) Callees(call *ir.Call) []*ir.Routine {
	all := view.DefinitionsOf(syntax.CalleeName(call))
	if len(all) > maxRivals || slices.ContainsFunc(all, func(r *ir.Routine) bool { return misfits(r, call) }) {
		return nil
	}
	return all
}

// misfits reports whether a routine's text says nothing about what a call of it does.
func misfits(r *ir.Routine, call *ir.Call) bool {
	return r.Unreadable || len(r.Params) != len(call.Args)
}

// Callee returns the routine that a call is known to run, or nil.
func (view *View) Callee(call *ir.Call) *ir.Routine {
	if all := view.Callees(call); len(all) == 1 {
		return all[0]
	}
	return nil
}

// RelyOn notes that a fact was taken from the text of routines.
func (view *View) RelyOn(routines ...*ir.Routine) {
	for _, r := range routines {
		view.relied[r] = true
	}
}

// RelyOnReach is RelyOn for routines and all that they call.
func (view *View) RelyOnReach(routines []*ir.Routine) {
	for _, r := range routines {
		view.relyOnComponent(view.componentOf(r))
	}
}

func (view *View) relyOnComponent(c *component) {
	if c.isRelied {
		return
	}
	c.isRelied = true
	view.RelyOn(c.routines...)
	for _, other := range c.below {
		view.relyOnComponent(other)
	}
}

// Relied returns the routines of other files whose text the facts so far rest on.
func (view *View) Relied() (routines []*ir.Routine) {
	for r := range view.routines {
		if view.relied[r] && !view.IsOwn(r) {
			routines = append(routines, r)
		}
	}
	return routines
}

// Entered returns the routines that a call may run some of: its callees, or the one that it enters at an ENTRY.
func (view *View) Entered(call *ir.Call) []*ir.Routine {
	if r, _ := view.EntryOf(call); r != nil {
		return []*ir.Routine{r}
	}
	return view.Callees(call)
}
