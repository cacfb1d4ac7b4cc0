package watch

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file completes the run time with its limits and the program's probes.

//go:embed src/watch.c
var runtimeSource []byte

// limits bound the cost of watching.
type limits struct {
	// A loop's further runs are not watched after so many runs, or after enough accesses. A run is cut short at most
	// accesses. The code after the loop is watched for afterwards more.
	runs, enough, most, afterwards int
	// loopBytes bounds the shadow memory of one loop, and bytes that of all.
	loopBytes, bytes int
}

var defaultLimits = limits{
	runs: 1000, enough: 20e6, most: 200e6, afterwards: 50e6, loopBytes: 256 << 20, bytes: 512 << 20,
}

// compileFlags keep each access on its line and each callee in a frame of its own. Without -fno-builtin, a short
// memcpy would become moves that have no hooks.
var compileFlags = strings.Fields("-Og -g -fsanitize=thread -fno-inline -fno-lto -fno-builtin -U_FORTIFY_SOURCE")

func linkFlags() []string {
	wrapped := strings.Fields("memcpy memmove memset free realloc fwrite")
	for kind := range strings.FieldsSeq("integer logical real complex character array") {
		wrapped = append(wrapped, "_gfortran_transfer_"+kind, "_gfortran_transfer_"+kind+"_write")
	}
	return []string{"-Wl,--wrap=" + strings.Join(wrapped, ",--wrap=")}
}

func (s *session) runtime() (text []byte) {
	define := func(name string, value int) { text = fmt.Appendf(text, "#define %s %dL\n", name, value) }
	define("LOOPS", len(s.subjects))
	most := 1
	for _, loop := range s.subjects {
		most = max(most, len(loop.variables))
	}
	define("MOST_VARIABLES", most)
	define("MOST_RUNS", s.limits.runs)
	define("ENOUGH_ACCESSES", s.limits.enough)
	define("MOST_ACCESSES", s.limits.most)
	define("MOST_AFTERWARDS", s.limits.afterwards)
	define("LOOP_BYTES", s.limits.loopBytes)
	define("MOST_BYTES", s.limits.bytes)
	define("MILLISECONDS", int(s.Limit.Milliseconds()))
	text = append(text, runtimeSource...)
	for _, loop := range s.subjects {
		symbol := func(probe string) string { return symbolOf(loop.File, loop.probe(probe)) }
		text = fmt.Appendf(text, "LOOP(%d, %s, %s, %s)\n", loop.number, symbol(enter), symbol(iterate), symbol(leave))
		for k, v := range loop.variables {
			size := "given"
			if loop.File.Language == ir.Fortran {
				size = fmt.Sprint(v.size())
			}
			probe := symbol(naming(k))
			text = fmt.Appendf(text, "VARIABLE(%s, %d, %d, %s, %d)\n", probe, loop.number, k, size, v.traits)
		}
	}
	for n, m := range s.moves {
		text = fmt.Appendf(text, "MOVE(%s, %d, %d, %t)\n", symbolOf(m.file, moveProbe(n)), n, m.bytes, m.writes)
	}
	return text
}

func symbolOf(file *ir.File, probe string) string {
	if file.Language == ir.Fortran {
		return file.Naming.Symbol(probe)
	}
	return probe
}
