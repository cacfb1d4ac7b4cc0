package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/libmp"
	"github.com/restructure/restructure/cmd/internal/program"
)

// link runs a command whose operands are all for the linker.
func (s *session) link(r *Request, args gcc.Args) error {
	args, err := s.chooseObjects(r, args)
	if err != nil {
		return err
	}
	if !args.Has("-r", "-nostdlib", "-nodefaultlibs") && !args.Disabled("openmp") && !r.lacksOpenMP() {
		library, err := s.buildLibmp(r)
		if err != nil {
			return err
		}
		args = slices.Concat(args, gcc.Parse(library), gcc.Parse([]string{"-fopenmp"}), threadRoutines(args))
	}
	return s.execute(r.Compiler, slices.Concat(r.quiet(), args.Words()), s.Err)
}

// weakRoutines are those of the thread library that libgfortran calls once a program has threads, but names only
// weakly.
var weakRoutines = strings.Fields(`mutex_init mutex_destroy mutex_lock mutex_trylock mutex_unlock cond_init cond_destroy
	cond_wait cond_broadcast cond_signal create join self key_create key_delete getspecific setspecific
	rwlock_rdlock rwlock_wrlock rwlock_unlock`)

// threadRoutines returns the flag that makes a static link take them from its archive.
func threadRoutines(args gcc.Args) gcc.Args {
	if !args.Has("-static", "--static", "-static-pie") {
		return nil
	}
	return gcc.Parse([]string{"-Wl,-u,pthread_" + strings.Join(weakRoutines, ",-u,pthread_")})
}

// buildLibmp returns the files that give a program SGI's routines and environment
// variables. The routines are an archive, so that the user's own of the same names win.
func (s *session) buildLibmp(r *Request) ([]string, error) {
	sources := [][]byte{libmp.Routines}
	if !r.Args.Has("-shared") {
		sources = append(sources, libmp.Startup)
	}
	compiler, flags := r.cCompiler(), append(libmp.Flags(r.Args.Naming()), "-w", "-fPIC", "-fopenmp", "-c", "-x", "c")
	objects, failures := program.Each(sources, func(text []byte) (string, error) {
		return s.compileOnce(compiler, flags, text)
	})
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	// CMake would add a name that ends in .a to every later link of the project.
	archive := filepath.Join(filepath.Dir(objects[0]), "libmp")
	return append(objects[1:], archive), s.execute([]string{"ar"}, []string{"rcs", archive, objects[0]}, s.Err)
}

// compileOnce returns the object of a source of libmp, from the cache if it can: a small link would take twice as long.
func (s *session) compileOnce(compiler, flags []string, text []byte) (string, error) {
	var installed string
	if tool, err := exec.LookPath(compiler[0]); err == nil {
		if info, err := os.Stat(tool); err == nil {
			installed = fmt.Sprint(tool, info.Size(), info.ModTime().UnixNano())
		}
	}
	key := program.Key("libmp", compiler, installed, flags, string(text))
	if object := program.Cached(key); len(object) > 0 {
		return s.write("libmp.c.o", object)
	}
	path, err := s.writeSteady(string(text), "libmp.c", text)
	if err != nil {
		return "", err
	}
	if err := s.execute(compiler, slices.Concat(flags, []string{path, "-o", path + ".o"}), s.Err); err != nil {
		return "", err
	}
	object, err := os.ReadFile(path + ".o")
	program.Cache(key, object)
	return path + ".o", err
}
