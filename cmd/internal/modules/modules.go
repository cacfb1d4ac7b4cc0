// Package modules finds the source of the Fortran modules that a file uses.
//
// A compiler takes a module from a module file, m.mod, which it wrote when it compiled the module's source. Our reader
// takes it from that source, so it must be the right one, read under the right flags. There are three ways to know:
//
//   - The user gives the files of a program together (index.go).
//   - The launcher has seen the module file being made (registry.go).
//   - Compiling the source again gives the very same module file (proof.go).
//
// Any other module is out of sight, which is always safe.
package modules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/parse"
)

// Recipe is how one source is compiled, and how it is read.
type Recipe struct {
	Compiler []string
	Flags    gcc.Args
	Operand  gcc.Arg
	Reading  parse.Options
}

// Digests maps the names of modules to digests of their module files.
type Digests map[string]string

// output returns the folder in which the compiler writes module files.
func (r Recipe) output() string {
	return cmp.Or(r.Flags.Value("-J"), r.Flags.Value("-module-dir"), ".")
}

// folders lists those in which it looks for them.
func (r Recipe) folders() []string {
	own := []string{".", filepath.Dir(r.Operand.Value), r.output()}
	return slices.Concat(own, r.Reading.IncludeDirs, r.Flags.Values("-fintrinsic-modules-path"))
}

// fileNames returns the names that gfortran and flang give to the file of a module, or of a submodule "ancestor@name".
func fileNames(module string) []string {
	if strings.Contains(module, "@") {
		return []string{module + ".smod", strings.Replace(module, "@", "-", 1) + ".mod"}
	}
	return []string{module + ".mod"}
}

// privatePart names the file in which gfortran keeps what only the submodules of a module see.
func privatePart(module string) string { return module + ".smod" }

// conflict is the digest of files that differ. Compilers do not agree on which of them counts.
const conflict = "conflict"

// digestIn returns the digest of the files of some names in some folders, or "" if there is none.
func digestIn(folders []string, names ...string) (digest string) {
	for _, folder := range folders {
		for _, name := range names {
			text, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				continue
			}
			if digest != "" && digest != digestOf(text) {
				return conflict
			}
			digest = digestOf(text)
		}
	}
	return digest
}

func digestOf(text []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(text)) }

// Digest identifies the module file that the compiler would read now. It is "" if there is none.
func (r Recipe) Digest(module string) string { return digestIn(r.folders(), fileNames(module)...) }

// IsShadowed reports whether the compiler may read another file for a module than the one it is about to write.
func (r Recipe) IsShadowed(module string) bool {
	others := slices.DeleteFunc(r.folders(), func(folder string) bool { return isSameFile(folder, r.output()) })
	return digestIn(others, fileNames(module)...) != ""
}

func isSameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}

// Diverted returns flags under which a compiler reads the same module files, but writes its own in a folder.
func Diverted(flags gcc.Args, folder string) gcc.Args {
	diverted := flags.Without("-J", "-module-dir")
	for _, old := range slices.Concat(flags.Values("-J"), flags.Values("-module-dir")) {
		diverted = append(diverted, gcc.Next([]string{"-I", old}))
	}
	return append(diverted, gcc.Next([]string{"-J", folder}))
}
