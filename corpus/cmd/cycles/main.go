// Cycles compares the back end's code with GCC's, under QEMU. For a kernel it prints the cycles of
// an iteration on a model of the R8000; with -cases, the instructions that a case executes at -O2.
//
//	go run ./corpus/cmd/cycles corpus/kernels/*
//	go run ./corpus/cmd/cycles -cases corpus/fortran/*/*.f corpus/c/*/*.c
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/restructure/restructure/corpus/internal/cases"
	"github.com/restructure/restructure/corpus/internal/cycles"
	"github.com/restructure/restructure/corpus/internal/harness"
)

func main() {
	binary := flag.String("restructure", "", "the `binary` to measure (default: build the checkout's)")
	isCases := flag.Bool("cases", false, "count the instructions of cases, not the cycles of kernels")
	if flag.Parse(); flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	measure := kernel
	if *isCases {
		measure = instructions
	}
	if err := run(*binary, measure, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "cycles:", err)
		os.Exit(1)
	}
}

type measurement func(product harness.Product, dir harness.Dir, path string) (ours, gcc float64, err error)

func run(binary string, measure measurement, paths []string) error {
	scratch, err := os.MkdirTemp("", "cycles")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	product, err := harness.FindProduct(binary, harness.Dir(scratch))
	if err != nil {
		return err
	}
	fmt.Printf("%-56s %12s %12s %6s\n", "", "restructure", "GCC", "ratio")
	logs := 0.0
	for _, path := range paths {
		ours, gcc, err := measure(product, harness.Dir(scratch), path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		logs += math.Log(ours / gcc)
		fmt.Printf("%-56s %12.2f %12.2f %6.2f\n", path, ours, gcc, ours/gcc)
	}
	fmt.Printf("geometric mean of the ratios: %.3f\n", math.Exp(logs/float64(len(paths))))
	return nil
}

// gccFlags are tried in turn, and the best counts.
var gccFlags = []string{
	"-O3 -march=r8000",
	"-Ofast -march=r8000 -funroll-loops -fvariable-expansion-in-unroller -fmodulo-sched",
	"-Ofast -mtune=r10000 -funroll-loops -fvariable-expansion-in-unroller --param max-variable-expansions-in-unroller=8",
}

func kernel(product harness.Product, dir harness.Dir, path string) (ours, gcc float64, err error) {
	measure := func(compiler []string) (float64, string, error) {
		assembly, err := harness.Dir("").Exec(append(compiler, "-S", path, "-o", "-")...)
		if err != nil {
			return 0, "", err
		}
		return cycles.PerIteration(dir, assembly)
	}
	ours, got, err := measure(product.With("--no-parallel"))
	gcc = math.Inf(1)
	tool := "gfortran"
	if filepath.Ext(path) == ".c" {
		tool = "gcc"
	}
	for _, flags := range gccFlags {
		cross := harness.Compiler{harness.CrossTool(tool), "-march=mips4"}
		count, want, failure := measure(cross.With(strings.Fields(flags)...))
		gcc, err = min(gcc, count), errors.Join(err, failure, harness.Compare(want, got, 1e-9))
	}
	return ours, gcc, err
}

// instructions gives both compilers the same text, which restructure leaves as it is.
func instructions(product harness.Product, dir harness.Dir, path string) (ours, gcc float64, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, 0, err
	}
	c, err := cases.Parse(filepath.Ext(path), string(text))
	if err != nil {
		return 0, 0, err
	}
	m, err := c.PrepareForMIPS(dir)
	count := func(compiler []string) float64 {
		var program *cycles.Program
		if err == nil {
			_, err = dir.Exec(append(compiler, "-O2", "-c", m.Source, "-o", "case.o")...)
		}
		if err == nil {
			program, err = cycles.Link(dir, "case.o", "driver.o")
		}
		n := 0
		if err == nil {
			n, err = program.Instructions()
		}
		return float64(n)
	}
	ours = count(product.With(m.Flags...).With("--no-parallel", "--disable=interchange,tile,skew,pack,simd"))
	gcc = count(m.Compiler.With("-w", "-fno-reorder-functions"))
	return ours, gcc, err
}
