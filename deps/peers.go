package deps

import (
	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/parse/ir"
)

// peers is what the analyses of several files share on behalf of one of them, the root.
type peers struct {
	root *Program
	// of holds the analysis of each file, with its own view of shared storage.
	of          map[*ir.File]*Program
	lifetimes   map[calls.Extent]*lifetime
	relationsOf map[*ir.Routine][]relation
}

func newPeers(root *Program) *peers {
	return &peers{
		root:        root,
		of:          map[*ir.File]*Program{root.file: root},
		lifetimes:   map[calls.Extent]*lifetime{},
		relationsOf: map[*ir.Routine][]relation{},
	}
}

// Peer returns the analysis of another file of the program, whose facts count
// towards what this one has relied on.
func (p *Program) Peer(file *ir.File) *Program {
	if p.peers.of[file] == nil {
		peer := newProgram(p.PeerView(file), file, p.assumeAliasing)
		peer.peers = p.peers
		peer.pointsTo = p.pointsTo
		p.peers.of[file] = peer
	}
	return p.peers.of[file]
}

func (c *peers) scopeOf(r *ir.Routine) *Scope { return c.root.Peer(c.root.FileOf(r)).Scope(r) }
