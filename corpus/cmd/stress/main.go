// Stress puts random loop nests through restructure, and checks that the output
// compiles, computes what the original does, and has no data race. With -programs
// it tests whole programs, which have the hazards that surround loops.
//
//	go run ./corpus/cmd/stress -lang f77 -seed 1 -nests 20000
//	go run ./corpus/cmd/stress -lang c -seed 1 -programs 25000
//	go run ./corpus/cmd/stress -lang f90 -seed 1 -programs 20000
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/differential"
	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/modern"
	"github.com/restructure/restructure/corpus/internal/stress"
)

func main() {
	c := stress.Config{Config: campaign.Config{Log: os.Stdout}}
	binary := flag.String("restructure", "", "the `binary` to test (default: build the checkout's)")
	flag.StringVar((*string)(&c.Language), "lang", "f77", "the language: f77 or c, or with -programs f90")
	flag.BoolVar(&c.MIPS, "mips", false, "compile with the back end, and run under QEMU")
	flag.Uint64Var(&c.Seed, "seed", 1, "the seed; with its number, it decides a nest or a program")
	flag.IntVar(&c.First, "first", 0, "the number of the first nest or program")
	flag.IntVar(&c.Count, "nests", 2000, "how many nests to test")
	flag.Func("idiom", "take only nests with an idiom that this `regexp` matches", func(text string) (err error) {
		c.Idiom, err = regexp.Compile(text)
		return err
	})
	programs := flag.Int("programs", 0, "how many whole programs to test, in place of nests")
	flag.IntVar(&c.Jobs, "jobs", runtime.NumCPU(), "how many files to test at once")
	flag.StringVar((*string)(&c.Reproducers), "out", "stress-failures", "the `folder` for reproducers")
	flag.IntVar(&c.Shrink, "shrink", 10, "how many failures to shrink, or for programs to confirm alone")
	flag.IntVar(&c.StopAfter, "stop", 0, "stop after this many failures (default: never)")
	show := flag.Bool("print", false, "print the source, and test nothing")
	flag.Parse()
	os.Setenv("RESTRUCTURE_CHECK", "1") // a malformed tree is fatal
	debug.SetGCPercent(800)             // the interpreter makes much garbage, and keeps little
	wholePrograms := *programs > 0
	knownLanguage := c.Language == generate.Fortran || c.Language == generate.C ||
		c.Language == modern.Language && wholePrograms
	badCount := c.Count < 1 || c.First < 0 || *programs < 0
	if !knownLanguage || badCount || wholePrograms && c.MIPS || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if !wholePrograms && generate.New(c.Language, c.Seed, 0, generate.Options{Idiom: c.Idiom}) == nil {
		fmt.Fprintf(os.Stderr, "stress: no idiom of %s matches %q\n", c.Language, c.Idiom)
		os.Exit(2)
	}
	if wholePrograms {
		c.Count = *programs
	}
	switch {
	case *show && c.Language == modern.Language:
		fmt.Print(modern.Source(c.Config))
	case *show && wholePrograms:
		fmt.Print(differential.Source(c.Config))
	case *show:
		fmt.Print(c.Source())
	default:
		if err := run(c, wholePrograms, *binary); err != nil {
			fmt.Fprintln(os.Stderr, "stress:", err)
			os.Exit(1)
		}
	}
}

func run(c stress.Config, wholePrograms bool, binary string) error {
	scratch, err := os.MkdirTemp("", "product")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	c.Product, err = harness.FindProduct(binary, harness.Dir(scratch))
	if err := errors.Join(err, harness.LimitStack()); err != nil {
		return err
	}
	summary, failures, err := test(c, wholePrograms)
	if err != nil {
		return err
	}
	fmt.Println(summary)
	if failures > 0 {
		return fmt.Errorf("reproducers are in %s", c.Reproducers)
	}
	return nil
}

func test(c stress.Config, wholePrograms bool) (summary fmt.Stringer, failures int, err error) {
	if c.Language == modern.Language {
		s, err := modern.Run(c.Config)
		return s, len(s.Failed), err
	}
	if wholePrograms {
		s, err := differential.Run(c.Config)
		return s, len(s.Failed), err
	}
	s, err := stress.Run(c)
	return s, len(s.Failed), err
}
