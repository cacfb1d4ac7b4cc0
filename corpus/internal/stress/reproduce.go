package stress

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

// candidatesAtOnce is how many simpler nests are tried in one file.
const candidatesAtOnce = 12

// only returns a checker that looks for just one failure, where this one showed.
func (c *checker) only(f failure) *checker {
	narrow := *c
	narrow.builds, narrow.enough = nil, 1
	narrow.wantsReports = c.wantsReports && f.fault == refused
	if f.fault != refused {
		narrow.builds = []harness.Build{f.build}
	}
	return &narrow
}

// shrink takes the simplest variant that still fails, until there is none.
func (c *checker) shrink(f failure) (failure, error) {
	narrow := c.only(f)
	for progress := true; progress; {
		progress = false
		for candidates := range slices.Chunk(f.nest.Simpler(), candidatesAtOnce) {
			found, err := narrow.check(candidates)
			if err != nil {
				return f, err
			}
			if progress = len(found) > 0 && found[0].fault.resembles(f.fault); progress {
				f = found[0]
				break
			}
		}
	}
	return f, nil
}

// resembles holds among faults at run time, since one mistake may show as any of them.
func (f fault) resembles(other fault) bool {
	atRunTime := []fault{wrongAnswer, raced, crashed}
	return f == other || slices.Contains(atRunTime, f) && slices.Contains(atRunTime, other)
}

// save writes a folder that shows the failure by itself, and sums it up.
func (c *checker) save(f failure, folder harness.Dir) (summary string, err error) {
	summary = string(f.fault)
	if f.fault != refused {
		summary += fmt.Sprintf(" (%s, %d threads)", strings.Join(f.build.Flags, " "), f.threads)
	}
	original := c.only(f)
	original.product = nil
	found, err := original.check([]*generate.Nest{f.nest})
	if err != nil {
		return summary, err
	}
	if found != nil {
		summary = "the original fails too, so blame the generator or the compiler: " + summary
	}
	summary += " [" + strings.Join(f.nest.Idioms, ", ") + "]"
	output, _ := c.product.Rewrite(c.dir, c.in) // a refusal is in the detail
	input, expected := script(f.nest)
	return summary, folder.Write(map[string]string{
		c.in:           generate.Source(f.nest),
		c.out:          output,
		"driver.c":     generate.Driver,
		"calls.txt":    input,
		"expected.txt": expected,
		"failure.txt":  summary + "\n\n" + f.detail + "\n",
		"run.sh":       c.shellScript(f),
	})
}

func (c *checker) shellScript(f failure) string {
	compile, link := f.build.Commands(c.compiler, c.out, "driver.o", "-rdynamic")
	lines := []string{
		"# Run with sh in this folder. RESTRUCTURE may name another binary.",
		"set -e",
		fmt.Sprintf(`"${RESTRUCTURE:-restructure}" %s %s > %s`, strings.Join(c.product[1:], " "), c.in, c.out),
	}
	if f.fault != refused {
		lines = append(lines, c.compiler[0]+" -c driver.c", strings.Join(compile, " "), strings.Join(link, " "))
		for _, variable := range append(f.build.Env(f.threads), generate.DriverEnv) {
			lines = append(lines, "export '"+variable+"'")
		}
		lines = append(lines, strings.Join(f.build.Command(), " ")+" < calls.txt > printed.txt", "diff expected.txt printed.txt")
	}
	return strings.Join(lines, "\n") + "\n"
}
