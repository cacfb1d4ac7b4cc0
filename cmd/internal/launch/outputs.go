package launch

import (
	"bytes"
	"os"
	"slices"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/output"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// CheckOutputs refuses, before anything is written, a request that would overwrite a source.
// A compiler makes some of these checks itself, but it only sees our copies.
func (r *Request) CheckOutputs() error {
	var units []*unit
	var targets []output.Target
	makesSource := r.Args.Has("-E")
	for _, path := range r.Args.Values("-o") {
		targets = append(targets, output.Target{Path: path, IsSource: makesSource})
	}
	for _, arg := range r.Args {
		if arg.Flag == "-MF" {
			targets = append(targets, output.Target{Path: arg.Value})
		} else if arg.Flag == "" && r.Args.KindOf(arg) != gcc.LinkerInput {
			units = append(units, newUnit(r, arg))
		}
	}
	for _, u := range units {
		targets = append(targets, Listings(r.SGI, u.path(), languageOf(u.kind))...)
		if r.Args.Has("-S") && !r.Args.Has("-o") && u.kind != gcc.OtherSource {
			targets = append(targets, output.Target{Path: u.stem() + ".s"})
		}
	}
	if err := output.Check(targets, r.Args.Values("")); err != nil {
		return err
	}
	// Only text can be included, so the usual command need not read its sources twice.
	targets = slices.DeleteFunc(targets, func(t output.Target) bool {
		info, err := os.Stat(t.Path)
		return err != nil || !info.Mode().IsRegular() || output.IsBinary(t.Path) || isRuleFile(r, t.Path)
	})
	for _, u := range units {
		if len(targets) == 0 || u.path() == "-" {
			continue
		}
		// The command itself reports a source that cannot be read.
		if file, _ := guarded(u.readForTarget); file != nil {
			if err := output.CheckIncludes(targets, file); err != nil {
				return err
			}
		}
	}
	return nil
}

// isRuleFile recognizes the file of -MF by its usual suffix.
func isRuleFile(r *Request, path string) bool {
	return path == r.Args.Value("-MF") && path == withoutSuffix(path)+".d"
}

func (u *unit) readForTarget() (*ir.File, error) {
	if u.Native == nil {
		return u.read()
	}
	file, _, err := u.readNative(nil)
	return file, err
}

// Listings returns the files that SGI's flags ask for about a source.
func Listings(flags *sgi.Flags, path string, language ir.Language) (targets []output.Target) {
	// Their names do not depend on the source's text, so an empty one will do.
	empty := &transform.Result{File: &ir.File{Source: &ir.Source{Path: path}, Language: language}}
	for _, file := range flags.Files(path, empty) {
		isSource := bytes.Equal(file.Text, emit.NumberedSource(empty))
		targets = append(targets, output.Target{Path: file.Path, IsSource: isSource})
	}
	return targets
}
