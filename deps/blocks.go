package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/pointsto"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file asks package pointsto whether two addresses of the walk are in different blocks of memory.
//
//	the load from (the load from s + 16) + 40        =>        the path s->atoms->f

// pathTo returns the path of a base, which may be nil. The path is not valid if the base has none.
func (r *routineFacts) pathTo(base *sym.Atom) pointsto.Path {
	if base == nil {
		return pointsto.Path{}
	}
	switch tag := base.Tag.(type) {
	case alias.AddressOf:
		if v := r.nameOf(tag.Object); r.isOfInput(v) {
			return pointsto.AddressOf(v)
		}
	case entry:
		switch v := r.nameOf(tag.object); {
		case r.isOfInput(v):
			return pointsto.ValueOf(v)
		case v.CopyOf != nil:
			return r.pathOfValue(r.newWalker().peek(v.CopyOf))
		}
	case *unknown:
		if tag.isOfCallee {
			return pointsto.InCallees()
		}
	case loaded:
		return r.pathThrough(base.Args[0])
	case rowsOf:
		if paths := r.pathsToRows(tag); paths != nil {
			return paths[len(paths)-1]
		}
	}
	return pointsto.Path{}
}

// pathsToRows returns the path of the pointers at each level of a matrix, or nil.
func (r *routineFacts) pathsToRows(matrix rowsOf) (paths []pointsto.Path) {
	path := r.pathTo(matrix.table)
	if !path.IsValid() {
		return nil
	}
	for _, at := range matrix.route.all() {
		path = path.Load(at.offset, at.size)
		paths = append(paths, path)
	}
	return paths
}

// hasOwnRows reports whether the program allocates each row of a matrix, and each table below its first, by itself.
func (p *prover) hasOwnRows(matrix []*access) bool {
	paths := p.pathsToRows(matrix[0].base().Tag.(rowsOf))
	mayBeShared := func(path pointsto.Path) bool { return !p.pointsTo.Holds(p.code, pointsto.Unshared(path)) }
	hasOtherSize := func(a *access) bool { return a.size != matrix[0].size }
	if paths == nil || slices.ContainsFunc(matrix, hasOtherSize) || slices.ContainsFunc(paths, mayBeShared) {
		return false
	}
	p.relyOnAllFiles()
	return true
}

// isOfInput tells the variables of the routine's text from those that a pass has brought in.
func (r *routineFacts) isOfInput(v *ir.Var) bool {
	return !v.Temporary && (v.Storage.Class != ir.Automatic || slices.Contains(r.code.Vars, v))
}

// pathOfValue returns the path of a pointer that has no offset from its base.
func (r *routineFacts) pathOfValue(value sym.Poly) pointsto.Path { return r.pathTo(value.Atom()) }

// pathThrough returns the path of the pointer at an address.
func (r *routineFacts) pathThrough(address sym.Poly) pointsto.Path {
	base := baseOf(address)
	holder := r.pathTo(base)
	if !holder.IsValid() {
		return holder
	}
	offset := address.Sub(base.Poly())
	return holder.Load(offset.Const, offset.Content())
}

// pathPair identifies a question about two paths.
type pathPair struct {
	roots [2]*ir.Var
	texts [2]string
}

// inOtherBlocks reports whether two bases point into different blocks, in all the calls that the program makes.
func (r *routineFacts) inOtherBlocks(a, b *sym.Atom) bool {
	if a == b || r.FileOf(r.code).Language != ir.C {
		return false
	}
	x, y := r.pathTo(a), r.pathTo(b)
	if !x.IsValid() || !y.IsValid() {
		return false
	}
	pair := pathPair{[2]*ir.Var{x.Root(), y.Root()}, [2]string{x.String(), y.String()}}
	apart, asked := r.apartPaths[pair]
	if !asked {
		apart = r.pointsTo.Holds(r.code, pointsto.Apart(x, y))
		r.apartPaths[pair] = apart
		if apart {
			r.relyOnAllFiles()
		}
	}
	return apart
}

// relyOnAllFiles notes that a fact holds only while no file stores another pointer.
func (p *Program) relyOnAllFiles() {
	if p.reliesOnAllFiles {
		return
	}
	p.reliesOnAllFiles = true
	for _, file := range p.Files() {
		p.RelyOn(file.Routines...)
	}
}

// conflictFromAnyCaller is conflict, without the facts about the blocks that the callers in sight provide.
func (p *prover) conflictFromAnyCaller(a, b []*access) (write, other *access) {
	if p.onlyCallersPart(a, b) {
		return p.conflictBy(a, b, p.mayAliasHere)
	}
	return p.conflict(a, b)
}

// canTestCallers reports whether a guard can compare all the groups that only those facts keep apart.
// If it cannot, a marker comment names them all.
func (p *prover) canTestCallers(groups [][]*access) bool {
	pairs := p.pairsPartedByCallers(groups)
	if len(pairs) == 0 {
		return false
	}
	tests := len(pairs)
	for i, a := range groups {
		for _, b := range groups[:i] {
			if p.mayConflict(a, b) {
				tests++
			}
		}
	}
	isUntestable := func(pair [2][]*access) bool { return p.apart(pair[0], pair[1]) == nil }
	return tests <= maxOverlapTests && !slices.ContainsFunc(pairs, isUntestable)
}

func (p *prover) pairsPartedByCallers(groups [][]*access) (pairs [][2][]*access) {
	if p.file.Language != ir.C {
		return nil
	}
	for i, a := range groups {
		for _, b := range groups[:i] {
			if (isWritten(a) || isWritten(b)) && p.onlyCallersPart(a, b) {
				pairs = append(pairs, [2][]*access{b, a})
			}
		}
	}
	return pairs
}

// onlyCallersPart reports whether two groups would conflict but for the blocks that the callers in sight provide.
func (p *prover) onlyCallersPart(a, b []*access) bool {
	x, y := a[0].base(), b[0].base()
	if write, _ := p.conflictBy(a, b, p.mayAliasHere); write == nil || !p.inOtherBlocks(x, y) {
		return false
	}
	return !p.pointsTo.AlwaysHolds(p.code, pointsto.Apart(p.pathTo(x), p.pathTo(y)))
}
