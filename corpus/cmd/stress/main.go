// Stress puts random loop nests through restructure, and checks that the output
// compiles, computes what the original does, and has no data race.
//
//	go run ./corpus/cmd/stress -lang f77 -seed 1 -nests 20000
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/stress"
)

func main() {
	c := stress.Config{Log: os.Stdout}
	binary := flag.String("restructure", "", "the `binary` to test (default: build the checkout's)")
	flag.StringVar((*string)(&c.Language), "lang", "f77", "the language: f77 or c")
	flag.BoolVar(&c.MIPS, "mips", false, "compile with the back end, and run under QEMU")
	flag.Uint64Var(&c.Seed, "seed", 1, "the seed; with its number, it decides a nest")
	flag.IntVar(&c.First, "first", 0, "the number of the first nest")
	flag.IntVar(&c.Nests, "nests", 2000, "how many nests to test")
	flag.IntVar(&c.Jobs, "jobs", runtime.NumCPU(), "how many files to test at once")
	flag.StringVar((*string)(&c.Reproducers), "out", "stress-failures", "the `folder` for reproducers")
	flag.IntVar(&c.Shrink, "shrink", 10, "how many failures to shrink; later ones are saved as they are")
	flag.IntVar(&c.StopAfter, "stop", 0, "stop after this many failures (default: never)")
	show := flag.Bool("print", false, "print the nests' source, and test nothing")
	flag.Parse()
	debug.SetGCPercent(800) // the interpreter makes much garbage, and keeps little
	if c.Language != generate.Fortran && c.Language != generate.C || c.Nests < 1 || c.First < 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if *show {
		fmt.Print(c.Source())
	} else if err := run(c, *binary); err != nil {
		fmt.Fprintln(os.Stderr, "stress:", err)
		os.Exit(1)
	}
}

func run(c stress.Config, binary string) error {
	scratch, err := os.MkdirTemp("", "product")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	c.Product, err = harness.FindProduct(binary, harness.Dir(scratch))
	if err := errors.Join(err, harness.LimitStack()); err != nil {
		return err
	}
	summary, err := stress.Run(c)
	if err != nil {
		return err
	}
	fmt.Println(summary)
	if len(summary.Failed) > 0 {
		return fmt.Errorf("reproducers are in %s", c.Reproducers)
	}
	return nil
}
