package program

import (
	"bytes"
	"encoding/gob"
	"os"

	"github.com/restructure/restructure/parse/ir"
)

// indexedFiles is the size from which a context's outlines are kept between
// compilations. A smaller one is as quick to read again.
const indexedFiles = 32

// index holds the outlines of a context's files. It only chooses which files
// to read, so one that is lost or out of date cannot make a result wrong.
type index struct {
	// key is the index's name in the cache, or "".
	key     string
	entries map[string]indexEntry
	stamps  map[string]stamp
}

type indexEntry struct {
	Outline outline
	// Stamps covers the file and what it includes.
	Stamps []stamp
}

type stamp struct {
	Path           string
	Size, Modified int64
}

func newIndex(paths []string, dialect string) *index {
	x := &index{stamps: map[string]stamp{}}
	if len(paths) >= indexedFiles {
		here, _ := os.Getwd()
		x.key = Key("index", here, paths, dialect)
	}
	return x
}

func (x *index) load() {
	if x.entries == nil {
		var text []byte
		if x.key != "" {
			text = Cached(x.key)
		}
		if gob.NewDecoder(bytes.NewReader(text)).Decode(&x.entries) != nil || x.entries == nil {
			x.entries = map[string]indexEntry{}
		}
	}
}

func (x *index) stampOf(path string) stamp {
	s, known := x.stamps[path]
	if !known {
		if info, err := os.Stat(path); err == nil {
			s = stamp{path, info.Size(), info.ModTime().UnixNano()}
		}
		x.stamps[path] = s
	}
	return s
}

// knows reports whether the index has an outline of the file as it is now.
func (x *index) knows(path string) bool {
	entry, found := x.entries[path]
	for _, s := range entry.Stamps {
		found = found && s == x.stampOf(s.Path)
	}
	return found
}

func (x *index) add(files []*ir.File) {
	for _, file := range files {
		entry := indexEntry{outlineOf(file), []stamp{x.stampOf(file.Source.Path)}}
		seen := map[string]bool{}
		for _, include := range file.Includes {
			if path := include.Source.Path; !seen[path] {
				seen[path] = true
				entry.Stamps = append(entry.Stamps, x.stampOf(path))
			}
		}
		x.entries[file.Source.Path] = entry
	}
	var text bytes.Buffer
	if x.key != "" && gob.NewEncoder(&text).Encode(x.entries) == nil {
		Cache(x.key, text.Bytes())
	}
}
