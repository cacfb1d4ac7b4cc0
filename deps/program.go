// Package deps establishes facts about loops: symbolic values, aliasing,
// liveness, array data flow, routine summaries and dependences. It never edits
// the tree.
//
// One symbolic walk (walk.go) describes a loop body or a routine by the memory
// that it touches, in terms of the values that variables have on entry. Such a
// summary does not depend on where it is used, so it is made once and
// substituted into the enclosing loop or the caller. A [Site] adds what is
// known where a loop stands, and [Site.Analyze] classifies the loop.
//
// The walk rests on the packages under internal: calls has the call graph, alias
// the objects, pointsto the blocks that pointers lead to, and sym the symbolic values.
package deps

import (
	"maps"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/calls"
	"github.com/restructure/restructure/deps/internal/pointsto"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// Linked is a set of files taken as one program: who calls whom, and which
// storage they share. It never changes once made, so that the [Program]s of all
// its files can use it at the same time.
type Linked struct {
	*calls.Graph
	pointsTo *pointsto.Analysis
}

func newLinked(graph *calls.Graph) *Linked { return &Linked{graph, pointsto.New(graph)} }

// Link joins files into one program. Their order does not matter. Several may
// define one symbol, as alternatives of which any might be linked.
func Link(files ...*ir.File) *Linked { return newLinked(calls.Link(files, false)) }

// LinkLibrary is [Link] for files whose exported routines may be called from anywhere.
func LinkLibrary(files ...*ir.File) *Linked { return newLinked(calls.Link(files, true)) }

// Call is a call, and the routine that makes it.
type Call = calls.Call

// Program holds the facts about one file of a program. It is not safe for concurrent use.
type Program struct {
	*calls.View
	file           *ir.File
	assumeAliasing bool
	table          *sym.Table
	objects        *alias.File
	pointsTo       *pointsto.Analysis
	// reliesOnAllFiles is set once a fact has been taken from pointsTo.
	reliesOnAllFiles bool
	// world stands for files and devices, and constants for literal storage.
	world, constants *object

	routines map[*ir.Routine]*routineFacts
	entries  map[*ir.Entry]*routineFacts
	// inOutline holds the facts of the routines whose summaries are outlines. It is nil until needed.
	inOutline map[*ir.Routine]*routineFacts
	// recentSkips holds what the latest views have left out, the latest first.
	recentSkips []*skipped
	effectless  effectless
	scopes      map[*ir.Routine]*Scope
	peers       *peers
	// asLoop holds each routine's body as a loop of one trip.
	asLoop map[*ir.Routine]*ir.Loop

	// columns holds the answers of [Program.ColumnsOf].
	columns map[ir.Expr][2]Columns

	// noise finds the routines that lead to input, output or unknown calls. It is nil until needed.
	noise *calls.Search

	// callDepth counts the routine summaries under way.
	callDepth int
	epochs    int
	// foreignSteps counts the expressions built for the summaries of other files' routines.
	foreignSteps int
	// configurable is set once a configurable constant has been evaluated.
	configurable bool
}

// Program starts the analysis of one of the files. With assumeAliasing, dummy
// arguments may overlap each other and global storage.
func (l *Linked) Program(file *ir.File, assumeAliasing bool) *Program {
	p := newProgram(l.ViewFrom(file), file, assumeAliasing)
	p.pointsTo = l.pointsTo
	p.peers = newPeers(p)
	return p
}

func newProgram(view *calls.View, file *ir.File, assumeAliasing bool) *Program {
	table := sym.NewTable()
	objects := alias.NewFile(file, view, table, assumeAliasing)
	return &Program{
		View:           view,
		file:           file,
		assumeAliasing: assumeAliasing,
		table:          table,
		objects:        objects,
		world:          objects.World,
		constants:      objects.Constants,
		routines:       map[*ir.Routine]*routineFacts{},
		entries:        map[*ir.Entry]*routineFacts{},
		scopes:         map[*ir.Routine]*Scope{},
		columns:        map[ir.Expr][2]Columns{},
		asLoop:         map[*ir.Routine]*ir.Loop{},
	}
}

// builtPerStep is how many expressions count as much as one linear system.
const builtPerStep = 100

// Steps measures the work so far, in linear systems solved, for budgets that are repeatable.
func (p *Program) Steps() int { return p.table.Steps + p.table.Built/builtPerStep }

// Release forgets the analyses of a routine's loops; what is needed again is worked out again.
// To ask more of a [Loop] that is already analysed, call restore first.
func (p *Program) Release(code *ir.Routine) (restore func()) {
	r, scope := p.routines[code], p.scopes[code]
	if scope == nil {
		return func() {}
	}
	loops, analyses := r.loops, map[*Site]*Loop{}
	r.loops = map[ir.Stmt]*loopSummary{}
	for _, site := range scope.sites {
		analyses[site] = site.analysis
		site.analysis = nil
	}
	return func() {
		maps.Copy(r.loops, loops)
		for site, analysis := range analyses {
			site.analysis = analysis
		}
	}
}

// Terms counts the symbolic terms built so far, which is what summaries cost.
func (p *Program) Terms() int { return p.table.Built }
