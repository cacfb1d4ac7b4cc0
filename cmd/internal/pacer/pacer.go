// Package pacer holds the C source that keeps a program's threads to the processors that other jobs leave free.
package pacer

import (
	_ "embed"
	"slices"
	"strings"
)

// Source is compiled for the target, and linked with [Flags].
//
//go:embed src/pacer.c
var Source []byte

// The routines whose calls go through the pacer.
var (
	ofLibgomp = strings.Fields(`GOMP_parallel GOMP_parallel_loop_nonmonotonic_dynamic GOMP_barrier
		omp_get_max_threads omp_get_max_threads_ omp_get_max_threads__`)
	ofLibomp = strings.Fields(`__kmpc_fork_call __kmpc_push_num_threads __kmpc_barrier`)
)

// Flags returns what [Source] is compiled with, and the linker's flag that sends it the calls
// of a program's objects. The calls of shared libraries stay as they are.
func Flags(callsLibomp bool) (compile []string, link string) {
	compile = []string{"-O1", "-std=gnu99"}
	wrapped := ofLibgomp
	if callsLibomp {
		compile = append(compile, "-DLIBOMP")
		wrapped = slices.Concat(ofLibgomp, ofLibomp)
	}
	return compile, "-Wl,--wrap=" + strings.Join(wrapped, ",--wrap=")
}
