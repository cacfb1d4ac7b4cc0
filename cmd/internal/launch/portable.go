package launch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
)

// This file keeps out of a record what a repeatable build must not show: the object's
// own name, and the folder that -ffile-prefix-map hides.

// hiddenRoot stands for that folder. No path can hold it.
const hiddenRoot = "\x00"

func (r *record) makePortable(flags gcc.Args) {
	r.Words = slices.Clone(r.Words)
	for _, arg := range flags.Where(func(a gcc.Arg) bool { return a.Flag == "-o" }) {
		if at := slices.Index(r.Words, arg.Words[0]); at >= 0 {
			r.Words = slices.Delete(r.Words, at, at+len(arg.Words))
		}
	}
	for _, pair := range slices.Concat(flags.Values("-ffile-prefix-map="), flags.Values("-fdebug-prefix-map=")) {
		root, _, _ := strings.Cut(pair, "=")
		if root = strings.TrimSuffix(root, "/"); root != "" && strings.HasPrefix(r.Dir+"/", root+"/") {
			r.replaceRoot(root, hiddenRoot)
		}
	}
}

func (r *record) replaceRoot(from, to string) {
	r.Dir, r.Source = strings.ReplaceAll(r.Dir, from, to), strings.ReplaceAll(r.Source, from, to)
	for i, word := range r.Words {
		r.Words[i] = strings.ReplaceAll(word, from, to)
	}
}

// findRoot takes for the hidden folder the nearest one around the link's in which the source is found.
func (r *record) findRoot() {
	if !strings.HasPrefix(r.Dir, hiddenRoot) {
		return
	}
	for root, _ := os.Getwd(); root != filepath.Dir(root); root = filepath.Dir(root) {
		tried := record{Dir: r.Dir, Source: r.Source}
		tried.replaceRoot(hiddenRoot, root)
		if _, err := os.Stat(tried.sourcePath()); err == nil {
			r.replaceRoot(hiddenRoot, root)
			return
		}
	}
}
