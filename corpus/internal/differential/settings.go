package differential

import (
	"slices"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/hazards"
)

// A route is a way to put sources through restructure.
type route int

const (
	fileByFile route = iota
	allAtOnce
	launcher
)

// A setting is how a program is made, restructured and compiled.
type setting struct {
	shape hazards.Shape
	route route
	flags []string
	// optimized compiles the output with -O2, and serial without -fopenmp.
	optimized, serial bool
}

var (
	eager = []string{"--min-work=0"}
	exact = []string{"--min-work=0", "--roundoff=0"}
	tiled = []string{"--min-work=0", "--machine=tiny"}
)

// settings go to programs in turn.
var settings = []setting{
	{shape: hazards.Library, route: fileByFile, flags: eager},
	{shape: hazards.Closed, route: allAtOnce, flags: eager},
	{shape: hazards.Library, route: allAtOnce, flags: tiled},
	{shape: hazards.Library, route: fileByFile},
	{shape: hazards.Library, route: launcher, flags: eager},
	{shape: hazards.Closed, route: fileByFile, flags: eager},
	{shape: hazards.Library, route: fileByFile, flags: exact},
	{shape: hazards.Library, route: allAtOnce, flags: eager, optimized: true},
	{shape: hazards.Closed, route: allAtOnce, flags: tiled},
	{shape: hazards.Library, route: fileByFile, flags: eager, serial: true},
	{shape: hazards.Closed, route: launcher, flags: eager},
	{shape: hazards.Library, route: fileByFile, flags: tiled},
	{shape: hazards.Library, route: allAtOnce, serial: true},
}

// soloEvery is how rare solo programs are. Each needs files and links of its own, and costs as much as 20 others.
const soloEvery = 151

// settingOf depends on the number alone, so that a program can be repeated by itself.
func settingOf(number int) setting {
	s := settings[number%len(settings)]
	if isSolo(number) {
		s.shape = hazards.Solo
	}
	return s
}

func isSolo(number int) bool { return number%soloEvery == soloEvery-1 }

// keepsBits reports whether even sums must be the original's to the last bit.
func (s setting) keepsBits() bool { return slices.Contains(s.flags, "--roundoff=0") }

func (s setting) options(language generate.Language) hazards.Options {
	needsWork := s.flags == nil && !s.serial
	return hazards.Options{Language: language, Shape: s.shape, Optimized: s.optimized, Long: needsWork}
}

// batchSize programs share their files, which spreads the cost of starting compilers.
const batchSize = 100

// batches groups the numbers of count programs, so that each group has one setting.
func batches(first, count int) (all [][]int) {
	// open gives the place in all of each setting's latest batch.
	open := map[int]int{}
	for number := first; number < first+count; number++ {
		if isSolo(number) {
			all = append(all, []int{number})
			continue
		}
		at, ok := open[number%len(settings)]
		if !ok || len(all[at]) == batchSize {
			at = len(all)
			open[number%len(settings)] = at
			all = append(all, nil)
		}
		all[at] = append(all[at], number)
	}
	return all
}
