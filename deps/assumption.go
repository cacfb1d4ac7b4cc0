package deps

import (
	"slices"

	"github.com/restructure/restructure/deps/internal/alias"
	"github.com/restructure/restructure/deps/internal/pointsto"
	"github.com/restructure/restructure/deps/internal/sym"
	"github.com/restructure/restructure/parse/ir"
)

// This file states the facts about callers that no guard tests, and checks them again in a later run.

// CallersKeepApart reports whether no call in sight makes any two of a routine's variables overlap.
func (p *Program) CallersKeepApart(code *ir.Routine, vars []*ir.Var) bool {
	meet := p.areBound
	if r := p.routine(code); p.FileOf(code).Language == ir.C {
		meet = r.aliases.VarsMayMeet
	}
	for i, v := range vars {
		if slices.ContainsFunc(vars[:i], func(other *ir.Var) bool { return meet(v, other) }) {
			return false
		}
	}
	return true
}

// HasOneName reports whether no call in sight makes a variable of a Fortran routine overlap any other that
// the routine or its callees can name.
func (p *Program) HasOneName(code *ir.Routine, v *ir.Var) bool {
	var others []*ir.Var
	if code.Host != nil {
		others = slices.DeleteFunc(slices.Clone(code.Host.Vars), func(other *ir.Var) bool { return !other.Reachable })
	}
	others = append(others, code.Vars...)
	for r := range p.Reach(code) {
		others = append(others, p.OutlineOf(r).Globals...)
	}
	return !slices.ContainsFunc(others, func(other *ir.Var) bool { return p.areBound(v, other) })
}

// areBound reports whether some call makes two variables overlap.
func (p *Program) areBound(a, b *ir.Var) bool {
	return a != b && a.Storage != nil && b.Storage != nil && (p.Binds(a, b) || p.Binds(b, a))
}

// PartedByCallers returns the pairs of C variables that the loop takes to be apart because all the calls in sight
// agree.
func (l *Loop) PartedByCallers() (pairs [][2]*ir.Var) {
	l.ask(func(p *prover) {
		if p.file.Language != ir.C {
			return
		}
		groups := p.groups()
		for i, a := range groups {
			for _, b := range groups[:i] {
				if isWritten(a) || isWritten(b) {
					pairs = append(pairs, p.partedByCallers(b[0], a[0])...)
				}
			}
		}
	})
	return pairs
}

func (p *prover) partedByCallers(a, b *access) [][2]*ir.Var {
	isOutOfReach := func(base *sym.Atom) bool {
		o := objectAt(base)
		return base == nil || o != nil && !o.Reachable && o.Class() != ir.Global
	}
	x, y := a.reference(), b.reference()
	if isOutOfReach(x.Base) || isOutOfReach(y.Base) || !alias.TypesMayAlias(x.Type, y.Type) {
		return nil
	}
	return p.aliases.PartedByCallers(x.Base, y.Base, p.nameOf)
}

// maxNamedTogether keeps a marker comment short.
const maxNamedTogether = 5

// AssumedApart returns the paths, such as s->atoms->f, that the loop takes to be in different blocks
// because of what the callers in sight store and pass. The members of each list are all apart.
func (l *Loop) AssumedApart() (lists [][]string) {
	l.ask(func(p *prover) {
		if p.file.Language != ir.C {
			return
		}
		var cliques [][]*sym.Atom
		for _, pair := range l.untestedPairs() {
			cliques = p.withPair(cliques, pair[0][0].base(), pair[1][0].base())
		}
		for _, clique := range cliques {
			var texts []string
			for _, base := range clique {
				texts = ir.AppendNew(texts, p.pathTo(base).String())
			}
			lists = append(lists, texts)
		}
	})
	return lists
}

// untestedPairs returns the groups that only the callers keep apart, and that no guard compares.
func (l *Loop) untestedPairs() (pairs [][2][]*access) {
	p := l.p
	groups := p.groupsOf(p.withMatrices())
	if l.IsBlocked() || !p.canTestCallers(groups) {
		pairs = p.pairsPartedByCallers(groups)
	}
	for _, bound := range p.groupsOf(p.summary.header) {
		for _, group := range groups {
			if isWritten(group) && p.onlyCallersPart(group, bound) {
				pairs = append(pairs, [2][]*access{bound, group})
			}
		}
	}
	return pairs
}

// withPair makes some list of bases that are all apart hold two given ones.
func (p *prover) withPair(cliques [][]*sym.Atom, a, b *sym.Atom) [][]*sym.Atom {
	holdsBoth := func(clique []*sym.Atom) bool { return slices.Contains(clique, a) && slices.Contains(clique, b) }
	if slices.ContainsFunc(cliques, holdsBoth) {
		return cliques
	}
	for i, clique := range cliques {
		meets := func(other *sym.Atom) bool {
			return other != a && !p.inOtherBlocks(other, a) || other != b && !p.inOtherBlocks(other, b)
		}
		wider := ir.AppendNew(slices.Clip(clique), a, b)
		if len(wider) <= maxNamedTogether && !slices.ContainsFunc(clique, meets) {
			cliques[i] = wider
			return cliques
		}
	}
	return append(cliques, []*sym.Atom{a, b})
}

// PathsAreApart reports whether no two of the paths that [Loop.AssumedApart] has listed can be in one block.
func (p *Program) PathsAreApart(code *ir.Routine, texts []string) bool {
	for i, text := range texts {
		for _, other := range texts[:i] {
			if !p.someAreApart(code, p.pathsNamed(code, text), p.pathsNamed(code, other)) {
				return false
			}
		}
	}
	return true
}

// someAreApart allows for variables of one name in several blocks, and for names that have gone.
func (p *Program) someAreApart(code *ir.Routine, some, others []pointsto.Path) bool {
	return len(some) == 0 || len(others) == 0 || slices.ContainsFunc(some, func(x pointsto.Path) bool {
		isApart := func(y pointsto.Path) bool { return p.pointsTo.Holds(code, pointsto.Apart(x, y)) }
		return slices.ContainsFunc(others, isApart)
	})
}

// AssumedUnshared returns the paths, such as a[], of the written rows that the loop takes
// to be blocks of their own because of how the callers in sight allocate them.
func (l *Loop) AssumedUnshared() (texts []string) {
	l.ask(func(p *prover) {
		for _, group := range p.groupsOf(p.withMatrices()) {
			if !isMatrix(group) || !isWritten(group) || !p.hasOwnRows(group) {
				continue
			}
			for _, path := range p.pathsToRows(group[0].base().Tag.(rowsOf)) {
				if !p.pointsTo.AlwaysHolds(p.code, pointsto.Unshared(path)) {
					texts = ir.AppendNew(texts, path.String())
				}
			}
		}
	})
	return texts
}

// PathsAreUnshared reports whether what [Loop.AssumedUnshared] has listed still holds.
func (p *Program) PathsAreUnshared(code *ir.Routine, texts []string) bool {
	isUnshared := func(path pointsto.Path) bool { return p.pointsTo.Holds(code, pointsto.Unshared(path)) }
	return !slices.ContainsFunc(texts, func(text string) bool {
		paths := p.pathsNamed(code, text)
		return len(paths) > 0 && !slices.ContainsFunc(paths, isUnshared)
	})
}

func (p *Program) pathsNamed(code *ir.Routine, text string) (paths []pointsto.Path) {
	if text == pointsto.InCallees().String() {
		return []pointsto.Path{pointsto.InCallees()}
	}
	name := pointsto.RootName(text)
	vars := slices.Clone(code.Vars)
	for r := range p.Reach(code) {
		vars = append(vars, p.OutlineOf(r).LastingVars...)
	}
	for _, v := range vars {
		if v.Name != name || v.Storage == nil {
			continue
		}
		if path, ok := pointsto.Find(v, text); ok {
			paths = append(paths, path)
		}
	}
	return paths
}

// IsUnreadAfter reports whether nothing in the program reads what a statement of a routine leaves in a variable.
func (p *Program) IsUnreadAfter(r *ir.Routine, loop ir.Stmt, v *ir.Var) bool {
	return p.Scope(r).isDeadAfter(loop, p.objectOf(v))
}
