package modules

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// Index knows which of some sources define which modules. It opens none before it is asked about a module.
type Index struct {
	// Paths lists the Fortran sources that the user has named.
	Paths []string
	// LooksAround adds those in the folders that a compiler searches for module files.
	LooksAround bool
	// RecipeOf is asked about any of them.
	RecipeOf func(path string) (Recipe, error)

	sources memo[func() (*ir.Source, error)]
	// tables maps a folder, or "" for Paths, to the paths that define each module.
	tables memo[map[string][]string]
	proofs memo[bool]
}

// memo computes the value of each key once.
type memo[Value any] struct{ values sync.Map }

func (m *memo[Value]) of(key string, compute func() Value) Value {
	once, _ := m.values.LoadOrStore(key, sync.OnceValue(compute))
	return once.(func() Value)()
}

// Load returns the bytes of a file. It reads each once, so a module's users see the text that is restructured.
func (x *Index) Load(path string) (*ir.Source, error) {
	return x.sources.of(path, func() func() (*ir.Source, error) {
		return sync.OnceValues(func() (*ir.Source, error) { return program.Load(path) })
	})()
}

// source returns nil if the file cannot be read, or is a stream that may never end.
func (x *Index) source(path string) *ir.Source {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	source, _ := x.Load(path)
	return source
}

func (x *Index) table(paths []string) map[string][]string {
	definers := map[string][]string{}
	for _, path := range paths {
		if source := x.source(path); source != nil {
			for _, name := range definedIn(source.Text) {
				definers[name] = append(definers[name], path)
			}
		}
	}
	return definers
}

func (x *Index) named(module string) []string {
	return distinct(x.tables.of("", func() map[string][]string { return x.table(x.Paths) })[module])
}

// Names reports whether one of Paths seems to define a module.
func (x *Index) Names(module string) bool { return len(x.named(module)) > 0 }

// supplied matches the modules that come with a compiler or with MPI, of which programs keep stand-ins.
var supplied = regexp.MustCompile(`^(iso_.*|ieee_.*|omp_lib.*|openacc.*|mpi|mpi_f08)$`)

func (x *Index) around(user Recipe, module string) (paths []string) {
	if !x.LooksAround || supplied.MatchString(module) {
		return nil
	}
	for _, folder := range user.sourceFolders() {
		table := x.tables.of(folder, func() map[string][]string { return x.table(sourcesIn(folder)) })
		paths = append(paths, table[module]...)
	}
	return distinct(paths)
}

func (r Recipe) sourceFolders() []string {
	return append([]string{filepath.Dir(r.Operand.Value)}, r.Reading.IncludeDirs...)
}

func sourcesIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if (gcc.Args{}).KindOf(gcc.Operand(entry.Name())).IsFortran() {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func distinct(paths []string) (kept []string) {
	for _, path := range paths {
		if !slices.ContainsFunc(kept, func(other string) bool { return other == path || isSameFile(other, path) }) {
			kept = append(kept, path)
		}
	}
	return kept
}

// Open returns the text of a path and the options to read it with, or nil.
func (x *Index) Open(path string) (*ir.Source, parse.Options) {
	if path == "" {
		return nil, parse.Options{}
	}
	recipe, err := x.RecipeOf(path)
	if err != nil {
		return nil, parse.Options{}
	}
	return x.source(path), recipe.Reading
}

var directive = regexp.MustCompile(`(?m)^#`)

// Choose returns the path of the source from which a user takes a module, or "".
func (x *Index) Choose(user Recipe, module string) string {
	named := x.named(module)
	if len(named) == 1 {
		return named[0]
	}
	if user.Digest(module) != "" {
		return x.Maker(user, module)
	}
	// Nothing is built yet, so the module is found as an included file would be.
	near := slices.DeleteFunc(slices.Clone(named), func(path string) bool {
		isHome := func(folder string) bool { return isSameFile(folder, filepath.Dir(path)) }
		return !slices.ContainsFunc(user.sourceFolders(), isHome)
	})
	if len(named) == 0 {
		near = x.around(user, module)
	}
	// The user's flags need not hold the macros of a file that was not named.
	if len(near) != 1 || len(named) == 0 && directive.Match(x.source(near[0]).Text) {
		return ""
	}
	return near[0]
}

// Maker returns the path of a source that gives the very module file which a user's compiler will read, or "".
func (x *Index) Maker(user Recipe, module string) string {
	digest := user.Digest(module)
	if digest == "" || digest == conflict {
		return ""
	}
	candidates := x.named(module)
	if len(candidates) == 0 {
		candidates = x.around(user, module)
	}
	for _, path := range candidates {
		gives := x.proofs.of(path+digest, func() bool {
			recipe, err := x.RecipeOf(path)
			return err == nil && recipe.gives(x.source(path), module, digest)
		})
		if gives {
			return path
		}
	}
	return ""
}

// Finder returns the [parse.Options.FindModule] of a user that is part of the index's program.
func (x *Index) Finder(user Recipe) func(string) (*ir.Source, parse.Options) {
	return func(module string) (*ir.Source, parse.Options) { return x.Open(x.Choose(user, module)) }
}
