package launch

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
)

// contexts lets the units of one working directory share what they have read, if their flags agree.
type contexts map[string]*program.Context

// around returns the files of u's --context that bear on files.
func (known contexts) around(u *unit, files []*ir.File, warnings io.Writer) []*ir.File {
	if len(u.Context) == 0 {
		return nil
	}
	return known.among(u, files, func() []string { return u.contextPaths(warnings) })
}

func (r *Request) contextPaths(warnings io.Writer) (paths []string) {
	for _, pattern := range r.Context {
		matches, _ := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		if len(matches) == 0 {
			fmt.Fprintf(warnings, "restructure: warning: --context=%s matches no file\n", pattern)
		}
		paths = append(paths, matches...)
	}
	return paths
}

// among returns those of the listed files that bear on files, read under u's flags.
func (known contexts) among(u *unit, files []*ir.File, list func() []string) []*ir.File {
	options, _ := u.flags.Dialect(u.operand, u.Compiler, u.Reading)
	dialect := fmt.Sprint(u.kind, filepath.IsAbs(u.path()), options)
	if known[dialect] == nil {
		known[dialect] = program.NewContext(u.sourcesIn(list()), dialect, func(path string) (*ir.File, error) {
			return guarded(u.sibling(path).read)
		})
	}
	var own []string
	for _, file := range files {
		own = append(own, file.Source.Path, originOf(file.Source))
	}
	return known[dialect].For(files, func(path string) bool {
		return slices.ContainsFunc(own, func(other string) bool { return filepath.Base(path) == filepath.Base(other) && sameFile(path, other) })
	})
}

// sourcesIn keeps the sources among paths, once each, and spells them relative
// or absolute as u is, so that files in one folder are seen to be.
func (u *unit) sourcesIn(paths []string) []string {
	here, _ := os.Getwd()
	var sources []string
	for _, path := range paths {
		if !u.flags.KindOf(gcc.Operand(path)).IsRead() {
			continue
		}
		if wanted := filepath.IsAbs(u.path()); wanted && !filepath.IsAbs(path) {
			path = filepath.Join(here, path)
		} else if relative, err := filepath.Rel(here, path); !wanted && err == nil && filepath.IsLocal(relative) {
			path = relative
		}
		sources = append(sources, filepath.Clean(path))
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

var firstMarker = regexp.MustCompile(`\A# \d+ "([^"\n]*)"`)

// originOf returns the file that a source was preprocessed from, as Ninja builds do, or its own path.
func originOf(source *ir.Source) string {
	var origin string
	if match := firstMarker.FindSubmatch(source.Text); match != nil {
		origin = string(match[1])
	}
	return cmp.Or(origin, source.Path)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}
