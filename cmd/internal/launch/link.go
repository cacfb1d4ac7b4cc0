package launch

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
)

// link runs a command whose operands are all for the linker. The command itself has just made the objects of own.
func (s *session) link(r *Request, given gcc.Args, own []*unit) error {
	args, l, err := s.chooseObjects(r, given, own)
	if err != nil {
		return err
	}
	if !args.Has("-r", "-nostdlib", "-nodefaultlibs") && !args.Disabled("openmp") && !r.lacksOpenMP() {
		runtime, err := s.buildRuntime(r, l)
		if err != nil {
			return err
		}
		args = slices.Concat(args, gcc.Parse(runtime), gcc.Parse([]string{"-fopenmp"}), threadRoutines(args))
	}
	return s.execute(r.Compiler, slices.Concat(r.quiet(), args.Words()), s.Err)
}

// chooseObjects returns the linker's arguments with the objects that suit the program, and what it will take of them.
func (s *session) chooseObjects(r *Request, given gcc.Args, own []*unit) (gcc.Args, linkage, error) {
	l := survey(given)
	args, changed, err := s.refresh(r, given, l)
	if err != nil || given.Has("-r") {
		return args, l, err
	}
	if changed {
		l = survey(args)
	}
	whole := &wholeProgram{session: s, args: given, linkage: l, own: own}
	args, changed, err = whole.restructure(r, args)
	if changed {
		l = survey(args)
	}
	return args, l, err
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
