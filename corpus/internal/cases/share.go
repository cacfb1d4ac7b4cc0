package cases

import (
	"fmt"
	"os"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// leastShare is the part of the executed basic blocks that must run on threads.
const leastShare = 0.05

// blockCounter receives the call that -fsanitize-coverage puts in each basic block.
const blockCounter = `#include <omp.h>
#include <stdio.h>

static _Atomic long all, threaded;

void __sanitizer_cov_trace_pc(void)
{
    all++;
    if (omp_in_parallel())
        threaded++;
}

__attribute__((destructor)) static void save(void)
{
    FILE *file = fopen("blocks.txt", "w");
    fprintf(file, "%ld %ld\n", threaded, all);
    fclose(file);
}
`

var countingBuild = harness.Build{Name: "counting", Flags: []string{"-fopenmp", "-fsanitize-coverage=trace-pc"}}

// threadsDoWork catches a good verdict on a parallel version that never runs.
func (t *trial) threadsDoWork() error {
	if err := t.dir.Write(map[string]string{"counter.c": blockCounter}); err != nil {
		return err
	}
	if _, err := t.dir.Exec(harness.GCC.With("-c", "counter.c")...); err != nil {
		return err
	}
	program, err := countingBuild.Make(t.dir, t.compiler, t.out, "driver.o", "counter.o")
	if err != nil {
		return err
	}
	if _, err := program.Run(2, ""); err != nil {
		return err
	}
	counts, err := os.ReadFile(t.dir.Path("blocks.txt"))
	if err != nil {
		return err
	}
	var threaded, all float64
	if _, err := fmt.Sscan(string(counts), &threaded, &all); err != nil {
		return err
	}
	if threaded <= leastShare*all {
		return fmt.Errorf("only %.0f of %.0f basic blocks ran on threads", threaded, all)
	}
	return nil
}
