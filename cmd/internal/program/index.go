package program

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/restructure/restructure/parse/ir"
)

const (
	// indexedFiles is the size from which a context's outlines are kept between
	// compilations. A smaller one is as quick to read again.
	indexedFiles  = 32
	indexLifetime = 30 * 24 * time.Hour
)

// index holds the outlines of a context's files. It only chooses which files
// to read, so one that is lost or out of date cannot make a result wrong.
type index struct {
	// path is where the index is kept, or "".
	path    string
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
	cache, err := os.UserCacheDir()
	if err == nil && len(paths) >= indexedFiles {
		here, _ := os.Getwd()
		x.path = filepath.Join(cache, "restructure", fmt.Sprintf("%x", sha256.Sum224(fmt.Append(nil, here, paths, dialect))))
	}
	return x
}

func (x *index) load() {
	if x.entries == nil {
		text, _ := os.ReadFile(x.path)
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
	if x.path != "" {
		x.save()
	}
}

// save gives up quietly. Of two compilations that save at once, the later wins.
func (x *index) save() {
	folder := filepath.Dir(x.path)
	os.MkdirAll(folder, 0o777)
	others, _ := os.ReadDir(folder)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > indexLifetime {
			os.Remove(filepath.Join(folder, other.Name()))
		}
	}
	staged, err := os.CreateTemp(folder, "staged-")
	if err != nil {
		return
	}
	defer os.Remove(staged.Name())
	if err := gob.NewEncoder(staged).Encode(x.entries); staged.Close() == nil && err == nil {
		os.Rename(staged.Name(), x.path)
	}
}
