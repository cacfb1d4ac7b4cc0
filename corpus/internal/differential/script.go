package differential

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/hazards"
)

// A script is the shell commands that build and run some sources. A reproducer holds the very same ones.
type script struct {
	setting
	hazards.Sources
	language generate.Language
}

// hangSeconds only ends a hang. A whole batch runs for a fraction of a second.
const hangSeconds = 20

func command(words ...[]string) string { return strings.Join(slices.Concat(words...), " ") + "\n" }

func (s script) product() []string { return append([]string{`"$RESTRUCTURE"`}, s.flags...) }

// compiler probes each page of a frame, so that a stack which overflows crashes at once.
func (s script) compiler(args ...string) []string {
	return harness.CompilerFor(s.language.Suffix()).With("-w", "-fstack-clash-protection", "-I.").With(args...)
}

// restructure writes the output into out/, and then edits the program as a user might.
func (s script) restructure() string {
	text := "mkdir -p out\n"
	switch s.route {
	case allAtOnce:
		text += command(s.product(), []string{"--out-dir", "out"}, s.Seen)
	case fileByFile:
		for _, file := range s.Seen {
			text += command(s.product(), []string{file, ">", "out/" + file})
		}
	}
	if s.Text[hazards.SourceEdits] != "" {
		text += command([]string{"sed -i -f", hazards.SourceEdits}, s.Seen, s.outputs())
	}
	if s.Text[hazards.IncludeEdits] != "" {
		text += command([]string{"sed -i -f", hazards.IncludeEdits, "*.h"})
	}
	return text
}

func (s script) outputs() (paths []string) {
	if s.route == launcher {
		return nil
	}
	for _, file := range s.Seen {
		paths = append(paths, "out/"+file)
	}
	return paths
}

func objects(sources []string) (names []string) {
	for _, source := range sources {
		names = append(names, strings.TrimSuffix(source, path.Ext(source))+".o")
	}
	return names
}

// compileHidden makes the objects that both builds share.
func (s script) compileHidden() string {
	if s.Hidden == nil {
		return ""
	}
	return command(s.compiler("-c"), s.Hidden)
}

func (s script) buildOriginal() string {
	return command(s.compiler(), s.Seen, s.HiddenThreaded, objects(s.Hidden), []string{"-lm -o original"})
}

func (s script) buildOutput() string {
	compiler := s.compiler()
	if s.optimized {
		compiler = append(compiler, "-O2")
	}
	link := []string{"-lm -o output"}
	if s.route != launcher {
		if s.serial {
			// An overflow often wraps to the right answer. With -fopenmp, the compiler's own would trap too.
			compiler = append(compiler, "-fsanitize=signed-integer-overflow", "-fsanitize-undefined-trap-on-error")
		} else {
			compiler = append(compiler, "-fopenmp")
		}
		return command(compiler, s.outputs(), s.HiddenThreaded, objects(s.Hidden), link)
	}
	if s.HiddenThreaded == nil {
		return command(s.product(), compiler, s.Seen, objects(s.Hidden), link)
	}
	return command(compiler, []string{"-fopenmp -c"}, s.HiddenThreaded) +
		command(s.product(), compiler, s.Seen, objects(s.HiddenThreaded), objects(s.Hidden), link, []string{"-lgomp"})
}

// An execution is a way to run a program.
type execution struct {
	program string
	threads int
	// unlimited lifts the limit on the main stack, which leaves each worker only 2 MB.
	unlimited bool
}

var original = execution{program: "original", threads: 1}

func (s script) executions() []execution {
	if s.serial {
		return []execution{{program: "output", threads: 1}}
	}
	return []execution{{program: "output", threads: 2}, {program: "output", threads: 7, unlimited: true}}
}

// command runs the program, which reads the numbers of the programs to run.
func (e execution) command() string {
	stack := "8192"
	if e.unlimited {
		stack = `"$(ulimit -H -s)"`
	}
	env := strings.Join(harness.Build{}.Env(e.threads), " ")
	return fmt.Sprintf("(ulimit -c 0; ulimit -S -s %s; %s timeout %d ./%s)", stack, env, hangSeconds, e.program)
}

// reproducer is a run.sh that works on a copy of the sources, since it edits them.
func (s script) reproducer(numbers string) string {
	text := `# Run with sh in this folder. RESTRUCTURE may name another binary, by its full path.
# A line "near VALUE BOUND" may differ by the bound, except at --roundoff=0.
set -e
RESTRUCTURE=${RESTRUCTURE:-restructure}
rm -rf work
cp -r src work
cd work
`
	text += s.restructure() + s.compileHidden() + s.buildOutput() + s.buildOriginal()
	text += fmt.Sprintf("printf '%%s\\n' %s > numbers.txt\n", strings.Join(strings.Fields(numbers), " "))
	text += original.command() + " < numbers.txt > expected.txt\n"
	for _, e := range s.executions() {
		text += e.command() + " < numbers.txt > printed.txt\ndiff expected.txt printed.txt\n"
	}
	return text
}
