package modules

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// gfortran notes in a module file which procedures it has found to be pure, and then moves their calls out of their
// users' loops. A directive takes the note away, though the procedure does no more than before. So the users get the
// module file of the original source, where that is the only difference.

// File is a module file as it was at some time.
type File struct {
	path     string
	text     []byte
	modified time.Time
}

// Files returns the module files that a compilation is about to replace, whether or not they exist.
func (r Recipe) Files(modules []string) (files []File) {
	for _, module := range modules {
		f := File{path: filepath.Join(r.output(), fileNames(module)[0])}
		if info, err := os.Stat(f.path); err == nil {
			f.text, _ = os.ReadFile(f.path)
			f.modified = info.ModTime()
		}
		files = append(files, f)
	}
	return files
}

// PreferOriginal replaces a module file that has just been written by its namesake in a folder, if they say the same.
// Like the compiler, it leaves the old date on one that ends up unchanged. After a failure either file will do.
func (f File) PreferOriginal(folder string) {
	rewritten, _ := os.ReadFile(f.path)
	original, _ := os.ReadFile(filepath.Join(folder, filepath.Base(f.path)))
	if said := declarations(original); said == "" || said != declarations(rewritten) {
		return
	}
	staged := f.path + "0" // as gfortran names its own
	defer os.Remove(staged)
	if os.WriteFile(staged, original, 0o666) != nil {
		return
	}
	if !bytes.Equal(original, f.text) || os.Chtimes(staged, time.Time{}, f.modified) == nil {
		os.Rename(staged, f.path)
	}
}

var inferred = strings.NewReplacer("IMPLICIT_PURE", "", "ARRAY_OUTER_DEPENDENCY", "", " ", "", "\n", "")

// declarations returns the text of one of gfortran's module files without what it infers from bodies, or "".
func declarations(file []byte) string {
	reader, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return ""
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return ""
	}
	return inferred.Replace(string(text))
}
