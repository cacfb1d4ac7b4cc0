package transform

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// RestructureProgram decides what to do with every loop of files, which make one
// program together with the files of context. Each result stands alone: it is
// right whether or not the other files are restructured, and the same whichever
// list they are in.
//
// The files are worked on at the same time, so options.Trace must allow for that.
// progress, if not nil, is called after each file, never concurrently.
func RestructureProgram(files, context []*ir.File, options Options, progress func(done, total int)) []*Result {
	link := func(files ...*ir.File) *deps.Linked {
		if options.Library {
			return deps.LinkLibrary(files...)
		}
		linked := deps.Link(files...)
		linked.Seal(options.Sealed)
		return linked
	}
	linked := link(slices.Concat(files, context)...)
	rechecker := newRechecker(slices.Concat(files, context), link)
	digests := map[*ir.File]func() string{}
	for _, file := range slices.Concat(files, context) {
		digests[file] = sync.OnceValue(func() string { return digestOf(file) })
	}
	results, failures := make([]*Result, len(files)), make([]string, len(files))
	var workers sync.WaitGroup
	var reporting sync.Mutex
	cores, done := make(chan struct{}, runtime.GOMAXPROCS(0)), 0
	for i, file := range files {
		cores <- struct{}{}
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failures[i] = fmt.Sprintf("%s: %v\n%s", file.Source.Path, cause, debug.Stack())
				}
				<-cores
			}()
			program := linked.Program(file, options.AssumeAliasing)
			results[i] = restructureFile(file, program, options, rechecker)
			for _, r := range program.Relied() {
				other := linked.FileOf(r)
				if !r.Private {
					relied := Definition{r.Symbol, other.Source.Path, digests[other]()}
					results[i].Relies = append(results[i].Relies, relied)
				}
			}
			reporting.Lock()
			defer reporting.Unlock()
			done++
			if progress != nil {
				progress(done, len(files))
			}
		})
	}
	workers.Wait()
	if failure := cmp.Or(failures...); failure != "" {
		// Only on its own goroutine can the caller recover.
		panic(failure)
	}
	return results
}
