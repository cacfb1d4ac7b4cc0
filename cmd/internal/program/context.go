package program

import (
	"maps"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// Context is the other source files of a program. It reads each at most once.
type Context struct {
	paths []string
	read  func(path string) (*ir.File, error)
	files map[string]*ir.File
	index *index
}

// NewContext returns the context made of the files at paths. Dialect must differ
// whenever read would make something else of them. Files that cannot be read are
// left out, which only makes their routines unknown.
func NewContext(paths []string, dialect string, read func(path string) (*ir.File, error)) *Context {
	return &Context{paths: paths, read: read, files: map[string]*ir.File{}, index: newIndex(paths, dialect)}
}

// For returns the files that can bear on the loops of files: all of them if the
// main program is in sight, since then callers count too, and otherwise those that
// files call, however indirectly. Paths that isAmong accepts are left out.
func (c *Context) For(files []*ir.File, isAmong func(path string) bool) []*ir.File {
	if !slices.ContainsFunc(files, hasLoops) {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(c.paths), isAmong)
	outlines := c.outlines(others)
	var roots []outline
	for _, file := range files {
		roots = append(roots, outlineOf(file))
	}
	others = slices.DeleteFunc(others, func(path string) bool { return slices.ContainsFunc(roots, outlines[path].rivals) })
	isMain := func(o outline) bool { return o.Main }
	if !slices.ContainsFunc(roots, isMain) && !slices.ContainsFunc(others, func(path string) bool { return outlines[path].Main }) {
		reached := reach(roots, outlines)
		others = slices.DeleteFunc(others, func(path string) bool { return !reached[path] })
	}
	return c.load(others)
}

func hasLoops(file *ir.File) bool {
	found := false
	for _, r := range file.Routines {
		ir.Walk(r.Body, func(s ir.Stmt) bool {
			found = found || ir.IsLoop(s)
			return !found
		})
	}
	return found
}

// outlines reads the files that the index does not know.
func (c *Context) outlines(paths []string) map[string]outline {
	c.index.load()
	unknown := slices.DeleteFunc(slices.Clone(paths), c.index.knows)
	if read := c.load(unknown); len(read) > 0 {
		c.index.add(read)
	}
	outlines := map[string]outline{}
	for _, path := range paths {
		if c.index.knows(path) {
			outlines[path] = c.index.entries[path].Outline
		}
	}
	return outlines
}

func (c *Context) load(paths []string) []*ir.File {
	unread := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { _, tried := c.files[path]; return tried })
	read, _ := Each(unread, c.read)
	for i, path := range unread {
		c.files[path] = read[i]
	}
	var files []*ir.File
	for _, path := range paths {
		if c.files[path] != nil {
			files = append(files, c.files[path])
		}
	}
	return files
}

// outline is a file's place in the call graph.
type outline struct {
	Defines, Uses []string
	Main          bool
}

// rivals reports whether two files define one symbol, and so cannot be linked together.
func (o outline) rivals(other outline) bool {
	return slices.ContainsFunc(o.Defines, func(symbol string) bool { return slices.Contains(other.Defines, symbol) })
}

func outlineOf(file *ir.File) outline {
	var o outline
	uses := map[string]bool{}
	for _, r := range file.Routines {
		if !r.Private && r.Host == nil {
			o.Defines = append(o.Defines, r.Symbol)
		}
		o.Main = o.Main || r.Kind == ir.MainProgram || r.Symbol == "main"
		ir.Walk(r.Body, func(s ir.Stmt) bool {
			if entry, ok := s.(*ir.Entry); ok {
				o.Defines = append(o.Defines, entry.Symbol)
			}
			return true
		})
		ir.WalkExprs(r.Body, func(e ir.Expr) bool {
			if ref, ok := e.(*ir.RoutineRef); ok {
				uses[ref.Symbol] = true
			}
			return true
		})
	}
	o.Uses = slices.Sorted(maps.Keys(uses))
	return o
}

// reach returns the paths of the files that the roots call, however indirectly.
func reach(roots []outline, outlines map[string]outline) map[string]bool {
	definers := map[string][]string{}
	for path, o := range outlines {
		for _, symbol := range o.Defines {
			definers[symbol] = append(definers[symbol], path)
		}
	}
	reached := map[string]bool{}
	for work := roots; len(work) > 0; work = work[1:] {
		for _, symbol := range work[0].Uses {
			for _, path := range definers[symbol] {
				if !reached[path] {
					reached[path] = true
					work = append(work, outlines[path])
				}
			}
		}
	}
	return reached
}
