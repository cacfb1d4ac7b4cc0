package launch

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/restructure/restructure/cmd/internal/libmp"
	"github.com/restructure/restructure/cmd/internal/program"
)

// This file adds to a link the little C that a restructured program runs with: libmp and the pacer.

// runtimePart is one source of that code.
type runtimePart struct {
	name  string
	text  []byte
	flags []string
	// linkerArgs returns what links the part, given its object.
	linkerArgs func(object string) ([]string, error)
	// isOptional is set if the program is right without the part, should it not compile for the target.
	isOptional bool
}

// buildRuntime returns the arguments that add the parts which a link has a use for.
func (s *session) buildRuntime(r *Request, l linkage) ([]string, error) {
	var parts []runtimePart
	if mayPace(r, l) {
		parts = append(parts, pacerPart(l))
	}
	if !r.Args.Has("-shared") {
		asItIs := func(object string) ([]string, error) { return []string{object}, nil }
		parts = append(parts, runtimePart{name: "libmp.c", text: libmp.Startup, linkerArgs: asItIs})
	}
	if !l.isComplete() || l.wantsAny("mp_") || slices.ContainsFunc(r.Args.Values("-u"), hasPrefix("mp_")) {
		flags := libmp.Flags(r.Args.Naming())
		parts = append(parts, runtimePart{name: "libmp.c", text: libmp.Routines, flags: flags, linkerArgs: s.archive})
	}
	compiler := r.cCompiler()
	args, failures := program.Each(parts, func(part runtimePart) ([]string, error) {
		object, err := s.compileOnce(compiler, part)
		switch {
		case err == nil:
			return part.linkerArgs(object)
		case part.isOptional:
			return nil, nil
		}
		return nil, err
	})
	return slices.Concat(args...), cmp.Or(failures...)
}

// archive wraps libmp's routines, so that the user's own of the same names win.
func (s *session) archive(object string) ([]string, error) {
	// CMake would add a name that ends in .a to every later link of the project.
	archive := filepath.Join(filepath.Dir(object), "libmp")
	return []string{archive}, s.execute([]string{"ar"}, []string{"rcs", archive, object}, s.Err)
}

// compileOnce returns the object of a part, from the cache if it can: a small link would take twice as long.
func (s *session) compileOnce(compiler []string, part runtimePart) (string, error) {
	var installed string
	if tool, err := exec.LookPath(compiler[0]); err == nil {
		if info, err := os.Stat(tool); err == nil {
			installed = fmt.Sprint(tool, info.Size(), info.ModTime().UnixNano())
		}
	}
	key := program.Key("runtime", compiler, installed, part.flags, string(part.text))
	if object := program.Cached(key); len(object) > 0 {
		return s.write(part.name+".o", object)
	}
	path, err := s.writeSteady(string(part.text), part.name, part.text)
	if err != nil {
		return "", err
	}
	messages := s.Err
	if part.isOptional {
		messages = io.Discard
	}
	args := slices.Concat(part.flags, []string{"-w", "-fPIC", "-fopenmp", "-c", "-x", "c", path, "-o", path + ".o"})
	if err := s.execute(compiler, args, messages); err != nil {
		return "", err
	}
	object, err := os.ReadFile(path + ".o")
	program.Cache(key, object)
	return path + ".o", err
}
