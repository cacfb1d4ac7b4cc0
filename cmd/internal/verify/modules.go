package verify

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// A program with Fortran modules is compiled in the order of their use. Each compilation runs in a folder of its own,
// which holds the module files that it needs: a compiler looks there first, so neither the user's own module files
// nor those of another variant get in the way.

// neededBy lists, for each source, those whose modules it uses. A cycle is cut, and left for the compiler to report.
func neededBy(sources []Source) [][]int {
	makers := map[string]int{}
	for i, source := range sources {
		if source.File != nil {
			for _, module := range source.File.Modules {
				makers[module] = i
			}
		}
	}
	needs, entered, done := make([][]int, len(sources)), map[int]bool{}, map[int]bool{}
	var visit func(int)
	visit = func(i int) {
		if entered[i] || sources[i].File == nil {
			return
		}
		entered[i] = true
		for _, use := range sources[i].File.Uses {
			if maker, found := makers[use.Name]; found {
				if visit(maker); done[maker] && !slices.Contains(needs[i], maker) {
					needs[i] = append(needs[i], maker)
				}
			}
		}
		done[i] = true
	}
	for i := range sources {
		visit(i)
	}
	return needs
}

// runsApart reports whether a source is compiled in a folder of its own.
func (b *builder) runsApart(source Source) bool {
	definesModules := func(s Source) bool { return s.File != nil && len(s.File.Modules) > 0 }
	return source.Language == ir.Fortran && slices.ContainsFunc(b.Sources, definesModules)
}

// moduleFiles returns the texts of those that some compilations have written or were given, by name.
func moduleFiles(compilations []*compilation) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, c := range compilations {
		object, err := c.object()
		if err != nil {
			return nil, err
		}
		entries, err := os.ReadDir(filepath.Dir(object))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := entry.Name()
			if files[name] != nil || !strings.HasSuffix(name, ".mod") && !strings.HasSuffix(name, ".smod") {
				continue
			}
			if files[name], err = os.ReadFile(filepath.Join(filepath.Dir(object), name)); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}
