// Package spelled builds and runs routines that are spelled as real programs spell them, and their textbook twins.
// The format is described in corpus/README.md.
package spelled

import (
	_ "embed"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/restructure/restructure/corpus/internal/harness"
)

//go:embed driver/main.c
var mainProgram string

// Case is one computation in two spellings.
type Case struct {
	// Spelled is as a program would write it, and Plain is one textbook nest.
	Spelled, Plain string
	// Side is the size at which to time the case. Each array holds planes squares of that side.
	Side, planes int

	suffix, driver string
}

var (
	plainLine  = regexp.MustCompile(`(?m)^(?:C +|/\* )--- plain ---.*\n`)
	driverLine = regexp.MustCompile(`(?m)^(?:C +|/\* )--- driver --- (\d+) x \d+(?: x (\d+))?.*\n`)
)

// Read reads the case in a file.
func Read(path string) (*Case, error) {
	bytes, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := string(bytes)
	parts := driverLine.Split(text, 2)
	spellings := plainLine.Split(parts[0], 2)
	if len(parts) != 2 || len(spellings) != 2 {
		return nil, fmt.Errorf("%s: want a `--- plain ---` line, and then `--- driver --- SIDE x SIDE`", path)
	}
	size := driverLine.FindStringSubmatch(text)
	side, _ := strconv.Atoi(size[1])   // the pattern has only digits
	planes, _ := strconv.Atoi(size[2]) // 0 if left out
	return &Case{
		Spelled: spellings[0], Plain: spellings[1], Side: side, planes: max(planes, 1),
		suffix: filepath.Ext(path), driver: parts[1],
	}, nil
}

// Program is one spelling of a case, linked with its driver.
type Program struct {
	dir    harness.Dir
	planes int
}

// Build compiles a spelling with the given flags, in a folder of its own. A product, unless nil, rewrites it first.
func (c *Case) Build(dir harness.Dir, spelling string, product harness.Product, flags ...string) (Program, error) {
	source, driver := "routine"+c.suffix, "driver"+c.suffix
	err := dir.Write(map[string]string{source: spelling, driver: c.driver, "main.c": mainProgram})
	if err != nil {
		return Program{}, err
	}
	compileMain := harness.GCC.With("-O1", "-c", "main.c")
	compiler := harness.Compiler{"gcc", "-w"}.With(flags...)
	if !harness.IsC(source) {
		compileMain = compileMain.With("-DFORTRAN")
		compiler = harness.Compiler{"gfortran", "-std=legacy", "-w"}.With(flags...)
	}
	commands := [][]string{compileMain, compiler.With("-c", driver)}
	if product != nil {
		rewritten := "out" + c.suffix
		commands = append(commands, product.With(source, "-o", rewritten))
		source = rewritten
		compiler = compiler.With("-fopenmp")
	}
	commands = append(commands, compiler.With(source, "driver.o", "main.o", "-lm", "-o", "program"))
	for _, command := range commands {
		if _, err := dir.Exec(command...); err != nil {
			return Program{}, err
		}
	}
	return Program{dir, c.planes}, nil
}

// Result is what a run printed.
type Result struct{ Checksum, Seconds float64 }

// Run runs the program at a size. Env adds to its environment.
func (p Program) Run(side int, env ...string) (Result, error) {
	args := []string{"./program", fmt.Sprint(side), fmt.Sprint(side * side * p.planes)}
	out, err := p.dir.Run(harness.Command{Args: args, Env: env})
	if err != nil {
		return Result{}, err
	}
	var r Result
	_, err = fmt.Sscan(out.Stdout, &r.Checksum, &r.Seconds)
	return r, err
}

// Agrees reports whether two runs differ by rounding at most. A NaN agrees with nothing.
func (r Result) Agrees(other Result) bool {
	return math.Abs(r.Checksum-other.Checksum) <= 1e-9*math.Abs(r.Checksum)
}
