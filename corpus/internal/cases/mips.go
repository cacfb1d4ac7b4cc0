package cases

import (
	"fmt"
	"strings"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// OnMIPS is a case whose driver has been compiled for MIPS, by GCC.
type OnMIPS struct {
	// Source is the name of the rest, which Compiler can compile; Flags are those that any compiler needs for it.
	Source   string
	Compiler harness.Compiler
	Flags    []string
}

// PrepareForMIPS writes the source and driver.o.
func (c *Case) PrepareForMIPS(dir harness.Dir) (OnMIPS, error) {
	m := OnMIPS{Source: "in" + c.suffix, Flags: c.flags}
	m.Compiler = harness.CompilerFor(m.Source).ForMIPS().With(c.flags...)
	return m, c.compileDriver(dir, m.Compiler)
}

// JudgeOnMIPS compiles the case with the back end, links it with GCC's driver, and compares it with GCC's build.
func (c *Case) JudgeOnMIPS(product harness.Product, dir harness.Dir) error {
	m, err := c.PrepareForMIPS(dir)
	if err != nil {
		return err
	}
	if c.refusal != "" {
		_, err := dir.Exec(product.With(c.flags...).With("-S", m.Source)...)
		if err == nil || !strings.Contains(err.Error(), c.refusal) {
			return fmt.Errorf("want the refusal %q, got %v", c.refusal, err)
		}
		return nil
	}
	run := func(build harness.Build, source string) (string, error) {
		program, err := build.Make(dir, m.Compiler, source, "driver.o")
		if err != nil {
			return "", err
		}
		out, err := program.Run(3, "")
		return out.Stdout, err
	}
	want, err := run(harness.Build{Name: "original", Emulated: true}, m.Source)
	if err != nil {
		return fmt.Errorf("the case itself is broken: %w", err)
	}
	for _, flags := range [][]string{{"-O0", "--min-work=0"}, {"-O3", "--min-work=0"}, {"-O3", "--no-parallel"}} {
		_, err := dir.Exec(product.With(c.flags...).With(flags...).With("-S", m.Source, "-o", "out.s")...)
		if err == nil {
			var got string
			if got, err = run(harness.MIPSBuild, "out.s"); err == nil {
				err = harness.Compare(want, got, reordered)
			}
		}
		if err != nil {
			return fmt.Errorf("with %v: %w", flags, err)
		}
	}
	return nil
}
