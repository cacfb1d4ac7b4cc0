package fortran

import (
	"maps"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file resolves the names that USE statements bring, one at a time and on demand.

// doubt says whether a module that is not in sight may supply a name.
type doubt uint8

const (
	noDoubt doubt = iota
	// libraryDoubt comes from a common library, which lacks the name unless the program has its own version.
	libraryDoubt
	fullDoubt
)

// imports holds the USE statements of a scope.
type imports struct {
	// whole lists the statements without ONLY, and byName the names that any statement gives, by local key.
	whole  []*syntax.Use
	byName map[string][]listedName
	// renamed holds the names that are known only under others.
	renamed map[remoteName]bool
	// missing holds the names that were searched for in vain.
	missing map[string]doubt
	// unseen is set if any name may come from a parent or an interface that is not in sight.
	unseen bool
	// unseenPrefixes start the names that the text of a built-in module leaves out.
	unseenPrefixes []string
	// exported caches [scope.exportedKeys].
	exported []string
}

type remoteName struct{ module, key string }

type listedName struct {
	use    *syntax.Use
	remote string
	// spelling and at are those of the local name.
	spelling string
	at       ir.Span
}

func (s *scope) setAccess(members []*syntax.Member, public bool) {
	if len(members) == 0 {
		s.owner.access[""] = public
	}
	for _, member := range members {
		if member.Name != nil {
			s.owner.access[member.Name.Key] = public
		}
	}
}

func (s *scope) useModule(use *syntax.Use) {
	if s.byName == nil {
		s.byName, s.renamed = map[string][]listedName{}, map[remoteName]bool{}
	}
	s.missing = map[string]doubt{}
	if !use.Only {
		s.whole = append(s.whole, use)
	}
	for _, rename := range use.Renames {
		key := rename.Local.Key
		name := listedName{use, key, s.text(rename.Local), s.node(rename.Local).Span}
		if rename.Remote != nil {
			name.remote = rename.Remote.Key
			s.renamed[remoteName{use.Module.Key, name.remote}], s.owner.names[name.remote] = true, true
		}
		s.byName[key] = append(s.byName[key], name)
	}
	if s.reader == s.main {
		s.file.Reserved[use.Module.Key] = true
		s.moduleOf(use)
	}
}

func (s *scope) moduleOf(use *syntax.Use) *scope {
	nature := ""
	if use.Nature != nil {
		nature = use.Nature.Key
	}
	return s.module(use.Module.Key, nature)
}

// own returns what s declares or imports under a name.
func (s *scope) own(key string) (*symbol, doubt) {
	if sym := s.symbols[key]; sym != nil {
		return sym, noDoubt
	}
	if s.unseen && s.missing == nil || hasAnyPrefix(key, s.unseenPrefixes) {
		return nil, fullDoubt
	}
	if d, isKnown := s.missing[key]; isKnown || s.missing == nil {
		return nil, d
	}
	s.missing[key] = fullDoubt // in case the modules use each other
	sym, d := s.searchImports(key)
	if sym != nil {
		s.symbols[key] = sym
		return sym, noDoubt
	}
	if s.unseen {
		d = fullDoubt
	}
	s.missing[key] = d
	return nil, d
}

func hasAnyPrefix(key string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// searchImports stops at the first sure meaning, since only a generic name may have several.
func (s *scope) searchImports(key string) (found *symbol, d doubt) {
	for _, name := range s.byName[key] {
		if found = s.merged(found, s.importListed(key, name)); found.isSettled() {
			return found, noDoubt
		}
	}
	for _, use := range s.whole {
		if s.renamed[remoteName{use.Module.Key, key}] {
			continue
		}
		sym, doubted := s.exportOf(use, key)
		if found = s.merged(found, sym); found.isSettled() {
			return found, noDoubt
		}
		d = max(d, doubted)
	}
	if found != nil && d == fullDoubt {
		found = s.merged(found, &symbol{attrs: foreign})
	}
	return found, d
}

func (sym *symbol) isSettled() bool { return sym != nil && !sym.is(generic|foreign|intrinsic) }

// exportOf returns what the module of a USE makes public under a name.
func (s *scope) exportOf(use *syntax.Use, key string) (*symbol, doubt) {
	module := s.moduleOf(use)
	switch prefixes := libraryPrefixes[use.Module.Key]; {
	case module == nil && prefixes != nil && !hasAnyPrefix(key, prefixes):
		return nil, libraryDoubt
	case module == nil:
		return nil, fullDoubt
	case !module.exports(key):
		return nil, noDoubt
	}
	sym, d := module.own(key)
	if sym != nil && sym.isUndeclared && sym.is(intrinsic) {
		return nil, noDoubt
	}
	return sym, d
}

func (s *scope) exports(key string) bool {
	if public, stated := s.access[key]; stated {
		return public
	}
	return s.access[""]
}

func (s *scope) importListed(key string, name listedName) *symbol {
	sym, _ := s.exportOf(name.use, name.remote)
	switch {
	case sym == nil:
		sym = &symbol{key: key, name: name.spelling, decl: name.at, home: s, attrs: foreign}
		sym.identity, sym.unseenIn = foreignIdentity(name.use.Module.Key, name.remote), name.use.Module.Key
		if module := s.moduleOf(name.use); module != nil {
			sym.unseenIn = module.unseenModule(name.remote, map[*scope]bool{})
		}
		return sym
	case key == name.remote || !sym.isVariable():
		return sym
	}
	return s.alias(sym, name.spelling)
}

// unseenModule returns the key of a module that is not in sight and may bring a name into s, or "".
func (s *scope) unseenModule(key string, visited map[*scope]bool) string {
	_, doubted := s.search(key)
	for ; s != nil && !visited[s]; s = s.parent {
		visited[s] = true
		for _, use := range s.whole {
			if _, d := s.exportOf(use, key); d == noDoubt || d < doubted {
				continue
			}
			if module := s.moduleOf(use); module != nil {
				return module.unseenModule(key, visited)
			}
			return use.Module.Key
		}
		if s.unseen && s.isModule() {
			ancestor, _ := s.unit.ancestry()
			return ancestor
		}
	}
	return ""
}

// describeForeign names a foreign symbol for a report.
func (sym *symbol) describeForeign() string {
	switch {
	case sym.home.isBuiltin || sym.unseenIn == "":
		return sym.name + ", which is not modelled"
	case sym.isUndeclared:
		return sym.name + ", which may come from the unseen module " + strings.ToLower(sym.unseenIn)
	}
	return sym.name + ", which comes from the unseen module " + strings.ToLower(sym.unseenIn)
}

// foreignIdentity tells a name of an unseen module from others. It is not a symbol of the linker's.
func foreignIdentity(where, key string) string { return "?" + where + "%" + key }

// alias gives a variable that is known by another name a Var of that name,
// in the same place, so that new code spells it rightly.
func (s *scope) alias(sym *symbol, name string) *symbol {
	v, alias := *sym.variable(), *sym
	v.Name, v.Unlistable = name, v.Storage != nil
	v.Type = s.portable(v.Type)
	alias.v = &v
	s.weights[&v] = s.weights[sym.v]
	if v.Storage != nil {
		v.Storage.Vars = append(v.Storage.Vars, &v)
	}
	s.noteSizedByName(&alias)
	return &alias
}

// merged returns the meaning of a name that two USE statements bring. Either may be nil.
func (s *scope) merged(a, b *symbol) *symbol {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	case a.is(generic):
		return a.extendedBy(b)
	case b.is(generic):
		return b.extendedBy(a)
	case b.isSettled() || b.is(foreign) && a.is(intrinsic) && b.home != nil:
		return b
	}
	return a
}

// importAll resolves every name that the USE statements are known to bring, so that new code can avoid them.
func (s *scope) importAll() {
	for _, key := range s.importedKeys() {
		s.own(key)
		s.owner.names[key] = true
	}
}

func (s *scope) importedKeys() []string {
	keys := slices.Sorted(maps.Keys(s.byName))
	for _, use := range s.whole {
		if module := s.moduleOf(use); module != nil {
			keys = append(keys, module.exportedKeys()...)
		}
	}
	return keys
}

func (s *scope) exportedKeys() []string {
	if s.exported != nil {
		return s.exported
	}
	s.exported = []string{} // in case the modules use each other
	keys := slices.Collect(maps.Keys(s.access))
	if s.exports("") {
		keys = slices.AppendSeq(append(keys, s.importedKeys()...), maps.Keys(s.symbols))
	}
	isHidden := func(key string) bool {
		sym := s.symbols[key]
		return key == "" || !s.exports(key) || sym != nil && sym.isUndeclared && sym.is(intrinsic)
	}
	slices.Sort(keys)
	s.exported = append(s.exported, slices.DeleteFunc(slices.Compact(keys), isHidden)...)
	return s.exported
}
