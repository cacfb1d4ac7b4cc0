// Package include finds included files and keeps their nesting within limits.
package include

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/ir"
)

// Files that include each other twice over multiply without end, so all
// inclusions draw on one budget, and even an empty file costs something.
const (
	maxTotalBytes = 4 * ir.MaxFileBytes
	leastCost     = 2048
)

// Finder opens the files that one source file includes.
type Finder struct {
	Main *ir.Source
	// Dirs are the directories of -I.
	Dirs []string
	// Load returns the bytes of a file.
	Load func(path string) ([]byte, error)
	// Builtin returns the text of a header that the compiler supplies, or nil.
	Builtin func(name string) []byte
	// Found lists the inclusions so far, but for those of built-in headers.
	Found []ir.Include

	loaded map[string]*ir.Source
	open   []string
	spent  int
}

// Load reads a file from disk, unless it is too big or may never end.
func Load(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > ir.MaxFileBytes:
		return nil, fmt.Errorf("it exceeds the size limit of %d MiB", ir.MaxFileBytes>>20)
	}
	return os.ReadFile(path)
}

// Fortran calls read on the file that an INCLUDE line names.
func (f *Finder) Fortran(name string, at ir.Span, read func(*ir.Source)) {
	dirs := slices.Concat([]string{filepath.Dir(f.Main.Path)}, f.Dirs, []string{filepath.Dir(at.Source.Path)})
	source := f.find(name, dirs, at)
	f.refuseCycle(source, at)
	f.enter(source, at, read)
}

// Header calls read on the file that an #include line names. A header may
// include itself behind a guard, so a cycle shows only at the depth limit.
func (f *Finder) Header(name string, at ir.Span, read func(*ir.Source)) {
	dirs := slices.Concat([]string{filepath.Dir(at.Source.Path)}, f.Dirs, []string{filepath.Dir(f.Main.Path)})
	f.enter(f.find(name, dirs, at), at, read)
}

// Forced calls read on a file of -include, which is sought in the working directory first.
func (f *Finder) Forced(name string, read func(*ir.Source)) {
	at := ir.Span{Source: f.Main}
	f.enter(f.find(name, slices.Concat([]string{".", filepath.Dir(f.Main.Path)}, f.Dirs), at), at, read)
}

func (f *Finder) refuseCycle(source *ir.Source, at ir.Span) {
	if source.Path == filepath.Clean(f.Main.Path) || slices.Contains(f.open, source.Path) {
		bail.Fatal(at, "circular include: %s includes itself", source.Path)
	}
}

func (f *Finder) enter(source *ir.Source, at ir.Span, read func(*ir.Source)) {
	if len(f.open) == ir.MaxIncludeDepth {
		f.refuseCycle(source, at)
		bail.Fatal(at, "includes exceed the nesting limit of %d levels", ir.MaxIncludeDepth)
	}
	if f.spent += max(len(source.Text), leastCost); f.spent > maxTotalBytes {
		bail.Fatal(at, "included text exceeds the limit of %d MiB", maxTotalBytes>>20)
	}
	f.open = append(f.open, source.Path)
	read(source)
	f.open = f.open[:len(f.open)-1]
}

func (f *Finder) find(name string, dirs []string, at ir.Span) *ir.Source {
	if filepath.IsAbs(name) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		if source := f.load(filepath.Join(dir, name), at); source != nil {
			f.Found = append(f.Found, ir.Include{Name: name, Quoted: true, From: at.Source, Source: source, Line: at})
			return source
		}
	}
	text := f.Builtin(name)
	if text == nil {
		bail.Fatal(at, "cannot find the included file %q; name its directory with -I", name)
	}
	return &ir.Source{Path: name, Text: text}
}

func (f *Finder) load(path string, at ir.Span) *ir.Source {
	if source := f.loaded[path]; source != nil {
		return source
	}
	text, err := f.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		bail.Fatal(at, "cannot include %s: %v", path, err)
	case bytes.IndexByte(text, 0) >= 0:
		bail.Fatal(at, "cannot include %s: it is a binary file", path)
	}
	if f.loaded == nil {
		f.loaded = map[string]*ir.Source{}
	}
	f.loaded[path] = &ir.Source{Path: path, Text: text}
	return f.loaded[path]
}
