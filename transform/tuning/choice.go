package tuning

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Choice says which of a loop's safe versions to take. The zero Choice leaves that to the cost model.
type Choice struct {
	Ways Ways
	// Chunk, unless it is 0, has threads fetch so many iterations at a time, where any schedule is safe.
	Chunk int64
}

// Ways is a set of departures from the cost model.
type Ways uint16

const (
	// Untouched gives the loop no new code of its own. It may still be rewritten as a part of a loop around it.
	Untouched Ways = 1 << iota
	NoThreads
	// KeepOrder forbids every new order of the iterations, and NoTiles those that have tiles.
	KeepOrder
	NoTiles
	NoFusion
	// NoSimd leaves vectors to the compiler.
	NoSimd
	// SmallTiles and LargeTiles take the caches for half or twice what they are.
	SmallTiles
	LargeTiles
	// Eager and Wary start threads for less work than usual, or only for more.
	Eager
	Wary
	// Guided has threads fetch ever fewer iterations at a time, where any schedule is safe.
	Guided
	// TwoCopies leaves the original for the runs that get no threads, where a clause could send those to one thread.
	TwoCopies
	// InOrder keeps every bit of the results, as roundoff level 0 does.
	InOrder
)

// wayNames follows the order of the constants.
var wayNames = strings.Fields(`untouched no-threads keep-order no-tiles no-fusion no-simd small-tiles large-tiles
	eager wary guided two-copies in-order`)

const (
	defaultName  = "default"
	dynamicName  = "dynamic:"
	largestChunk = 1 << 20
)

// Has reports whether the choice has any of some ways.
func (c Choice) Has(ways Ways) bool { return c.Ways&ways != 0 }

// String spells the choice as a plan does.
func (c Choice) String() string {
	var words []string
	for i, name := range wayNames {
		if c.Has(1 << i) {
			words = append(words, name)
		}
	}
	if c.Chunk > 0 {
		words = append(words, fmt.Sprint(dynamicName, c.Chunk))
	}
	if words == nil {
		return defaultName
	}
	return strings.Join(words, ",")
}

// Dynamic returns the choice of a dynamic schedule, with the nearest chunk that a plan may hold.
func Dynamic(chunk int64) Choice { return Choice{Chunk: min(max(chunk, 1), largestChunk)} }

func parseChoice(text string) (c Choice, err error) {
	for word := range strings.SplitSeq(text, ",") {
		if chunk, isDynamic := strings.CutPrefix(word, dynamicName); isDynamic {
			if c.Chunk, err = strconv.ParseInt(chunk, 10, 64); err != nil || c.Chunk != Dynamic(c.Chunk).Chunk {
				return c, fmt.Errorf("the chunk of a dynamic schedule is from 1 to %d", largestChunk)
			}
		} else if i := slices.Index(wayNames, word); i >= 0 {
			c.Ways |= 1 << i
		} else if word != defaultName {
			return c, fmt.Errorf("there is no choice %q; the choices are %s, %s and %sN",
				word, defaultName, strings.Join(wayNames, ", "), dynamicName)
		}
	}
	return c, nil
}
