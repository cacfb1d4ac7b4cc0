package launch

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/pacer"
)

// This file decides whether a link gets the pacer, which may start fewer threads than OpenMP has promised.
// Our loops are right with any number. Other code may count on it, and the linker would send its calls there too.

func pacerPart(l linkage) runtimePart {
	flags, wrapping := pacer.Flags(l.wantsAny("__kmpc_"))
	linkerArgs := func(object string) ([]string, error) { return []string{object, wrapping}, nil }
	return runtimePart{name: "pacer.c", text: pacer.Source, flags: flags, linkerArgs: linkerArgs, isOptional: true}
}

// mayPace reports whether the linked objects have threads, and all of them are known to be ours.
func mayPace(r *Request, l linkage) bool {
	hasOurThreads := slices.ContainsFunc(l.objects, func(o *object) bool { return o.hasOnlyOurThreads && !o.isShared })
	return hasOurThreads && !mentions(r.Args, "-wrap") && !slices.ContainsFunc(l.objects, (*object).managesThreads) &&
		!slices.ContainsFunc(l.unread, r.mayManageThreads)
}

var (
	// isOpenMP matches the symbols by which code starts threads, counts them or sets their number.
	isOpenMP = hasPrefix("GOMP_", "__kmpc_", "omp_", "kmp_", "mp_set_numthreads", "mp_create", "mp_numthreads")
	// isUsedByUs matches those of them that a compiler makes of our own output.
	isUsedByUs = hasPrefix("GOMP_", "__kmpc_", "omp_get_max_threads", "omp_get_num_threads", "omp_get_thread_num")
)

func hasPrefix(prefixes ...string) func(symbol string) bool {
	return func(symbol string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
	}
}

// managesThreads reports whether an object has OpenMP of its own. A shared library's calls never reach the pacer.
func (o *object) managesThreads() bool {
	return !o.isShared && slices.ContainsFunc(o.wants, func(symbol string) bool {
		return isOpenMP(symbol) && !(o.hasOnlyOurThreads && isUsedByUs(symbol))
	})
}

// mayManageThreads is managesThreads for an input that the survey could not read.
func (r *Request) mayManageThreads(in unreadInput) bool {
	path := in.path
	for _, name := range in.names {
		if path == "" {
			path = r.findInSystem(name)
		}
	}
	if filepath.Ext(path) == ".so" {
		return false
	}
	objects, isWhole := objectsIn(path, 0)
	return !isWhole || slices.ContainsFunc(objects, (*object).managesThreads)
}

// findInSystem returns the path of a file in the compiler's own library folders, or "".
func (r *Request) findInSystem(name string) string {
	command := append(r.cCompiler(), "-print-file-name="+name)
	answer, err := exec.Command(command[0], command[1:]...).Output()
	if path := strings.TrimSpace(string(answer)); err == nil && path != name {
		return path
	}
	return ""
}
