package splice

import (
	"strconv"

	"github.com/restructure/restructure/parse/ir"
)

// Namer gives the temporaries of one routine names that are free in it.
type Namer struct {
	taken func(name string) bool
	given map[string]bool
	names map[*ir.Var]string
	// idle and busy hold the names of each purpose that earlier edits and the
	// present edit have used.
	idle, busy map[purpose][]string
}

type purpose struct{ hint, shape string }

// NewNamer returns a Namer that avoids the names that are taken.
func NewNamer(taken func(name string) bool) *Namer {
	return &Namer{
		taken: taken,
		given: map[string]bool{},
		names: map[*ir.Var]string{},
		idle:  map[purpose][]string{},
		busy:  map[purpose][]string{},
	}
}

// Fresh returns a name like hint that has not been used.
func (n *Namer) Fresh(hint string) string {
	stem := hint
	if last := hint[len(hint)-1]; '0' <= last && last <= '9' {
		stem += "_"
	}
	name := hint
	for i := 2; n.given[name] || n.taken(name); i++ {
		name = stem + strconv.Itoa(i)
	}
	n.given[name] = true
	return name
}

// Another returns a name like one that is in use.
func (n *Namer) Another(name string) string {
	n.given[name] = true
	return n.Fresh(name)
}

// Lookup returns the name that v has been given, if any.
func (n *Namer) Lookup(v *ir.Var) (string, bool) {
	name, ok := n.names[v]
	return name, ok
}

// Name names v, and reports whether the name is a new one. Variables of
// different edits share a name if their hints and shapes agree.
func (n *Namer) Name(v *ir.Var, hint, shape string) (name string, isNew bool) {
	key := purpose{hint, shape}
	if idle := n.idle[key]; len(idle) > 0 {
		name, n.idle[key] = idle[0], idle[1:]
	} else {
		name, isNew = n.Fresh(hint), true
	}
	n.busy[key] = append(n.busy[key], name)
	n.names[v] = name
	return name, isNew
}

// Reserve gives v a name that no other variable will share.
func (n *Namer) Reserve(v *ir.Var, hint string) string {
	n.names[v] = n.Fresh(hint)
	return n.names[v]
}

// Shared returns the temporaries that more than one of edits mentions.
// They may carry a value from one edit to another, so they need [Namer.Reserve].
func Shared(edits []ir.Edit) []*ir.Var {
	var shared []*ir.Var
	users := map[*ir.Var]int{}
	for _, edit := range edits {
		for _, v := range Temporaries(edit.New) {
			if users[v]++; users[v] == 2 {
				shared = append(shared, v)
			}
		}
	}
	return shared
}

// EndEdit lets later edits reuse the names that this one took.
func (n *Namer) EndEdit() {
	for key, names := range n.busy {
		n.idle[key] = append(names, n.idle[key]...)
	}
	clear(n.busy)
}

// Temporaries lists the temporaries that new code mentions, in order.
func Temporaries(list []ir.Stmt) []*ir.Var {
	var found []*ir.Var
	seen := map[*ir.Var]bool{}
	add := func(vars ...*ir.Var) {
		for _, v := range vars {
			if v.Temporary && !seen[v] {
				seen[v] = true
				found = append(found, v)
			}
		}
	}
	inspect := func(e ir.Expr) bool {
		if ref, ok := e.(*ir.Ref); ok {
			add(ref.Var)
		}
		return true
	}
	WalkNew(list, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Loop:
			add(s.Index)
		case *ir.CountThreads:
			add(s.Var)
		case *ir.OpenMP:
			for _, clause := range s.Clauses {
				add(clause.Vars...)
			}
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, inspect) })
	})
	return found
}
