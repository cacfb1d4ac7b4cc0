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
	m, driver := OnMIPS{Source: "in" + c.suffix, Flags: c.flags}, "driver"+c.suffix
	m.Compiler = harness.CompilerFor(m.Source).ForMIPS().With(c.flags...)
	if err := dir.Write(map[string]string{m.Source: c.source, driver: c.driver}); err != nil {
		return m, err
	}
	_, err := dir.Exec(m.Compiler.With("-w", "-c", driver)...)
	return m, err
}

// JudgeOnMIPS compiles the case with the back end, links it with GCC's driver, and compares it with GCC's build.
func (c *Case) JudgeOnMIPS(product harness.Product, dir harness.Dir) error {
	m, err := c.PrepareForMIPS(dir)
	if err != nil {
		return err
	}
	if strings.Contains(c.source, "__int128") {
		if _, err := dir.Exec(product.With("-S", m.Source)...); err == nil || !strings.Contains(err.Error(), "cannot compile a value that is a 128-bit integer") {
			return fmt.Errorf("128-bit integers are not refused by name: %v", err)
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
