package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/corpus/internal/harness"
)

var optimized = []string{"-O3", "-march=native"}

// here is the user's folder, to which all their paths are relative.
const here harness.Dir = ""

// A variant is one build of the program.
type variant struct {
	name string
	// cc, if set, compiles the C sources in place of gcc.
	cc harness.Compiler
	// flags are for the sources and the linker, but not for the companions.
	flags []string
	// product, if set, rewrites each source first.
	product harness.Product
	program string
	times   []time.Duration
}

// buildAll returns the original first.
func (o *options) buildAll(scratch harness.Dir) ([]*variant, error) {
	product, err := harness.FindProduct(o.binary, scratch)
	if err != nil {
		return nil, err
	}
	automatic := fmt.Sprint("-ftree-parallelize-loops=", o.threads)
	variants := []*variant{
		{name: strings.Join(optimized, " ")},
		{name: "+ " + automatic, flags: []string{automatic}},
		{name: "+ restructure, -fopenmp", flags: []string{"-fopenmp"}, product: product.With(o.flags...).With(preprocessorFlags(o.compilerFlags)...)},
	}
	if o.polly != "" && !slices.ContainsFunc(o.sources, func(path string) bool { return !harness.IsC(path) }) {
		// Polly calls GCC's OpenMP library.
		polly := strings.Fields("-fPIE -mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine")
		variants = slices.Insert(variants, 2, &variant{name: "clang with Polly", cc: harness.Compiler{o.polly}.With(polly...), flags: []string{"-lgomp"}})
	}
	for i, v := range variants {
		if err := o.build(v, harness.Dir(scratch.Path(fmt.Sprint(i)))); err != nil {
			return nil, err
		}
	}
	return variants, nil
}

// preprocessorFlags picks out -I, -D and -U, with their values.
func preprocessorFlags(flags []string) (picked []string) {
	names := []string{"-I", "-D", "-U"}
	for i, flag := range flags {
		if slices.Contains(names, flag[:min(2, len(flag))]) || i > 0 && slices.Contains(names, flags[i-1]) {
			picked = append(picked, flag)
		}
	}
	return picked
}

func (o *options) build(v *variant, dir harness.Dir) error {
	if err := dir.Write(nil); err != nil {
		return err
	}
	linker, objects := "gcc", []string{}
	for i, path := range slices.Concat(o.companions, o.sources) {
		// A rewritten file lies elsewhere, but must find the same includes.
		compiler := harness.Compiler{"gcc", "-iquote", filepath.Dir(path)}
		if !harness.IsC(path) {
			linker, compiler = "gfortran", harness.Compiler{"gfortran", "-std=legacy", "-I", filepath.Dir(path), "-J", string(dir)}
		}
		if i >= len(o.companions) {
			var err error
			if path, err = v.source(path, dir); err != nil {
				return err
			}
			if compiler = compiler.With(v.flags...); v.cc != nil {
				compiler = v.cc.With(compiler[1:]...)
			}
		}
		objects = append(objects, dir.Path(fmt.Sprint(i, ".o")))
		if _, err := here.Exec(compiler.With(optimized...).With(o.compilerFlags...).With("-w", "-c", path, "-o", objects[i])...); err != nil {
			return err
		}
	}
	v.program = dir.Path("program")
	_, err := here.Exec(slices.Concat([]string{linker, "-o", v.program}, objects, v.flags, o.compilerFlags, o.linkFlags, []string{"-lm"})...)
	return err
}

// source returns the file to compile in place of the user's.
func (v *variant) source(path string, dir harness.Dir) (string, error) {
	if v.product == nil {
		return path, nil
	}
	text, err := v.product.Rewrite(here, path)
	if err != nil {
		return "", err
	}
	name := filepath.Base(path)
	return dir.Path(name), dir.Write(map[string]string{name: text})
}
