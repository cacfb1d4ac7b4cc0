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
	{
		Names: []string{"x86-64", "x86-64-v2", "core2", "nehalem", "westmere"},
		L1:    32 << 10, L2: 256 << 10, Line: 64, Vector: 16, Registers: 16, Jam: 8, Block: 64,
	},
	{
		Names: []string{
			"x86-64-v3", "sandybridge", "ivybridge", "haswell", "broadwell", "skylake", "alderlake",
			"znver1", "znver2", "znver3",
		},
		L1: 32 << 10, L2: 512 << 10, Line: 64, Vector: 32, Registers: 16, Jam: 16, Block: 64,
	},
	{
		Names: []string{
			"x86-64-v4", "skylake-avx512", "cascadelake", "icelake-client", "icelake-server", "tigerlake",
			"sapphirerapids", "znver4", "znver5",
		},
		L1: 32 << 10, L2: 1 << 20, Line: 64, Vector: 64, Registers: 32, Jam: 16, Block: 64,
	},
	{
		Names: []string{"armv8-a", "armv8.1-a", "armv8.2-a", "armv8.4-a", "armv9-a"},
		L1:    64 << 10, L2: 1 << 20, Line: 64, Vector: 16, Registers: 32, Jam: 8, Block: 64,
	},
	// The R8000's floating-point loads bypass the first-level cache.
	{Names: []string{"r8000"}, L1: 64 << 10, L2: 4 << 20, Line: 128, Vector: 8, Registers: 32, Jam: 8, Block: 64},
	{Names: []string{"r10000"}, L1: 32 << 10, L2: 1 << 20, Line: 32, Vector: 8, Registers: 32, Jam: 4, Block: 64},
	// No processor: small tests of code tuned for it reach the edges of every tile.
	{Names: []string{"tiny"}, L1: 640, L2: 512, Line: 16, Vector: 16, Registers: 10, Jam: 3, Block: 3},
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
