// Package machine describes the processors that loops are tuned for. A description
// steers speed alone: code made for one is right on all.
package machine

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// Description is what the cost model knows of one core. Sizes are in bytes.
type Description struct {
	// Names starts with the one that is listed; the others are values of -march.
	Names []string
	// L1 and L2 are the data caches, and Line their unit of transfer.
	L1, L2, Line int64
	// Vector is the width of a register, and Registers the number of them.
	Vector, Registers int64
	// Jam is how many independent recurrences it takes to keep the pipelines full.
	Jam int64
	// Block is the size at which a factorization's panels start to cost what its updates gain.
	Block int64
}

var table = []Description{
	{[]string{"x86-64", "x86-64-v2", "core2", "nehalem", "westmere"}, 32 << 10, 256 << 10, 64, 16, 16, 8, 64},
	{[]string{"x86-64-v3", "sandybridge", "ivybridge", "haswell", "broadwell", "skylake", "alderlake", "znver1", "znver2", "znver3"},
		32 << 10, 512 << 10, 64, 32, 16, 16, 64},
	{[]string{"x86-64-v4", "skylake-avx512", "cascadelake", "icelake-client", "icelake-server", "tigerlake", "sapphirerapids", "znver4", "znver5"},
		32 << 10, 1 << 20, 64, 64, 32, 16, 64},
	{[]string{"armv8-a", "armv8.1-a", "armv8.2-a", "armv8.4-a", "armv9-a"}, 64 << 10, 1 << 20, 64, 16, 32, 8, 64},
	// The R8000's floating-point loads bypass the first-level cache.
	{[]string{"r8000"}, 64 << 10, 4 << 20, 128, 8, 32, 8, 64},
	{[]string{"r10000"}, 32 << 10, 1 << 20, 32, 8, 32, 4, 64},
	// No processor: small tests of code tuned for it reach the edges of every tile.
	{[]string{"tiny"}, 640, 512, 16, 16, 10, 3, 3},
}

// Pipelines reports whether the processor has no vectors. Its compiler is then taken to
// pipeline inner loops, and to interleave their sums itself.
func (d Description) Pipelines() bool { return d.Vector <= 8 }

// Names lists one name for each description.
func Names() (names []string) {
	for _, d := range table {
		names = append(names, d.Names[0])
	}
	return names
}

// Named finds a description. The host is "native", or has no name.
func Named(name string) (Description, bool) {
	if name == "" || name == "native" {
		name = host()
	}
	i := slices.IndexFunc(table, func(d Description) bool { return slices.Contains(d.Names, name) })
	if i < 0 {
		return Description{}, false
	}
	return table[i], true
}

func host() string {
	switch {
	case cpu.X86.HasAVX512F:
		return "x86-64-v4"
	case cpu.X86.HasAVX:
		return "x86-64-v3"
	case cpu.ARM64.HasASIMD:
		return "armv8-a"
	}
	return "x86-64"
}
