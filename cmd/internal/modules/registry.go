package modules

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// The launcher notes the origin of each module file that it sees made. The note is kept in the cache, under the digest
// of the module file, so it follows a copy, leaves nothing in the build's folders, and cannot be taken for that of
// another file. Two sources that give one module file are equally good, since the reader takes no more from a source
// than its module file holds.

// origin is the note on one module file.
type origin struct {
	// Path is absolute, as are those in Reading.
	Path    string
	Reading parse.Options
	Texts   texts
	// Uses identifies the module files that the compiler read, and Private the module's [privatePart].
	Uses    Digests
	Private string

	source *ir.Source
}

// texts maps the absolute paths of a source and what it includes to their digests.
type texts map[string]string

func textsOf(file *ir.File) texts {
	all := texts{}
	if !file.Source.Assembled {
		all[absolute(file.Source.Path)] = digestOf(file.Source.Text)
	}
	for _, include := range file.Includes {
		if _, err := os.Stat(include.Source.Path); err == nil { // the reader has some headers of its own
			all[absolute(include.Source.Path)] = digestOf(include.Source.Text)
		}
	}
	return all
}

func (all texts) areUnchanged() bool {
	for path, digest := range all {
		if text, err := os.ReadFile(path); err != nil || digestOf(text) != digest {
			return false
		}
	}
	return true
}

// absolute does not clean a path, since ".." leaves the folder that a link leads to.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	here, _ := os.Getwd()
	return here + string(filepath.Separator) + path
}

// Used identifies the module files that compiling a file would read now.
func (r Recipe) Used(file *ir.File) Digests {
	used := Digests{}
	for _, use := range file.Uses {
		if !use.Direct {
			continue
		}
		if digest := r.Digest(use.Name); digest != "" {
			used[use.Name] = digest
		}
	}
	return used
}

// Written identifies the module files that compiling a file has just left.
func (r Recipe) Written(file *ir.File) Digests {
	written := Digests{}
	for _, module := range file.Modules {
		if digest := digestIn([]string{r.output()}, fileNames(module)...); digest != "" {
			written[module] = digest
		}
	}
	return written
}

// origins holds those that this process has noted or found good, by digest, so it needs no cache of its own.
var origins sync.Map

// Register notes that some module files were made from a file. Its text is that of source, before any pasting.
func (r Recipe) Register(written Digests, source *ir.Source, file *ir.File) {
	for _, module := range slices.Sorted(maps.Keys(written)) {
		o := &origin{Path: absolute(source.Path), Reading: r.Reading, Texts: textsOf(file), Uses: r.Used(file)}
		o.Texts[o.Path], o.source = digestOf(source.Text), &ir.Source{Path: o.Path, Text: source.Text}
		o.Private = digestIn([]string{r.output()}, privatePart(module))
		o.Reading.IncludeDirs = nil
		for _, folder := range r.Reading.IncludeDirs {
			o.Reading.IncludeDirs = append(o.Reading.IncludeDirs, absolute(folder))
		}
		origins.Store(written[module], o)
		// Where -include leads depends on the working directory, so no other command can read such a source.
		var encoded bytes.Buffer
		if len(o.Reading.ForcedIncludes) == 0 && gob.NewEncoder(&encoded).Encode(o) == nil {
			program.Cache(program.Key("module", written[module]), encoded.Bytes())
			// Another checkout may give the same module file, and then change.
			program.Cache(program.Key("module", written[module], realPath(r.output())), encoded.Bytes())
		}
	}
}

func realPath(folder string) string {
	path, _ := filepath.EvalSymlinks(absolute(folder))
	return path
}

// originOf returns nil if nothing is known of a module file, or its source has changed since.
func (r Recipe) originOf(digest string) *origin {
	if known, ok := origins.Load(digest); ok {
		return known.(*origin)
	}
	var keys []string
	for _, folder := range r.folders() {
		keys = append(keys, program.Key("module", digest, realPath(folder)))
	}
	for _, key := range append(keys, program.Key("module", digest)) {
		o := new(origin)
		if gob.NewDecoder(bytes.NewReader(program.Cached(key))).Decode(o) != nil {
			continue
		}
		o.source, _ = program.Load(o.Path)
		if o.source == nil || digestOf(o.source.Text) != o.Texts[o.Path] {
			continue
		}
		if delete(o.Texts, o.Path); o.Texts.areUnchanged() {
			known, _ := origins.LoadOrStore(digest, o)
			return known.(*origin)
		}
	}
	return nil
}

// Knows reports whether the sources of some module files are in sight.
func (r Recipe) Knows(files Digests) bool {
	for _, digest := range files {
		if r.originOf(digest) == nil {
			return false
		}
	}
	return true
}

// View is one compilation's sight of the registered modules.
type View struct {
	user  Recipe
	mutex sync.Mutex
	// meant holds the one module file that each name stands for, and agreeing the answers of agrees.
	meant    Digests
	agreeing map[string]bool
}

// NewView returns the view of the compilation that a recipe describes.
func NewView(user Recipe) *View {
	return &View{user: user, meant: Digests{}, agreeing: map[string]bool{}}
}

// Find is a [parse.Options.FindModule].
func (v *View) Find(module string) (*ir.Source, parse.Options) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	digest := v.user.Digest(module)
	if digest == "" || !v.agrees(module, digest) {
		return nil, parse.Options{}
	}
	return v.user.open(digest)
}

// agrees reports whether a module file, and those that it was made with, are the ones that their names stand for.
// A module that is out of date holds copies of what another has ceased to say.
func (v *View) agrees(module, digest string) bool {
	if v.meant[module] == "" {
		if v.meant[module] = v.user.Digest(module); v.meant[module] == "" {
			v.meant[module] = digest
		}
	}
	if v.meant[module] != digest {
		return false
	}
	if answer, known := v.agreeing[module]; known {
		return answer
	}
	o := v.user.originOf(digest)
	if v.agreeing[module] = true; o == nil {
		return true
	}
	private := digestIn(v.user.folders(), privatePart(module))
	answer := private == "" || private == o.Private
	for _, used := range slices.Sorted(maps.Keys(o.Uses)) {
		answer = answer && v.agrees(used, o.Uses[used])
	}
	v.agreeing[module] = answer
	return answer
}

// open returns the source of a module file, to be read with the modules that it was compiled with.
func (r Recipe) open(digest string) (*ir.Source, parse.Options) {
	if digest == "" {
		return nil, parse.Options{}
	}
	o := r.originOf(digest)
	if o == nil {
		return nil, parse.Options{}
	}
	options := o.Reading
	options.FindModule = func(module string) (*ir.Source, parse.Options) { return r.open(o.Uses[module]) }
	return o.source, options
}
