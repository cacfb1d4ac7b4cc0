package cycles

import (
	_ "embed"
	"fmt"

	"github.com/restructure/restructure/corpus/internal/harness"
)

//go:embed driver/driver.c
var driver string

// The sizes differ by a multiple of any unrolling, so that all but the steady state cancels.
const smallSize, largeSize = 100, 292

// PerIteration assembles a kernel, and returns the cycles for each unit of its size and its result.
func PerIteration(dir harness.Dir, assembly string) (cycles float64, printed string, err error) {
	if err := dir.Write(map[string]string{"kernel.s": assembly, "driver.c": driver}); err != nil {
		return 0, "", err
	}
	if _, err := dir.Exec(harness.GCC.ForMIPS().With("-O1", "-c", "kernel.s", "driver.c")...); err != nil {
		return 0, "", err
	}
	program, err := Link(dir, "kernel.o", "driver.o")
	if err != nil {
		return 0, "", err
	}
	small, _, err := program.Cycles(fmt.Sprint(smallSize))
	if err != nil {
		return 0, "", err
	}
	large, printed, err := program.Cycles(fmt.Sprint(largeSize))
	return float64(large-small) / (largeSize - smallSize), printed, err
}
