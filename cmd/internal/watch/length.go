package watch

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// lengthOf spells how many elements of an open array the runs touched, or returns "" if that cannot be said. It
// prefers a variable, a small multiple of one, or a product of two, if that was the length in every run.
func (t *trial) lengthOf(v *variable) string {
	isOfAnother := func(s sample) bool { return t.loop.variables[s.variable] != v }
	samples := slices.DeleteFunc(slices.Clone(t.log.samples), isOfAnother)
	if len(samples) == 0 || v.Type.Elem == nil || v.Type.Elem.Size == 0 || len(v.Type.Dims) > 1 {
		return ""
	}
	elements := func(s sample) int64 { return (s.bytes + v.Type.Elem.Size - 1) / v.Type.Elem.Size }
	fits := func(formula func(values []int64) int64) bool {
		return !slices.ContainsFunc(samples, func(s sample) bool { return formula(s.values) != elements(s) })
	}
	var counts []int
	for k, other := range t.loop.variables[:len(samples[0].values)] {
		if other.traits&count != 0 && ir.IsNamedIn(t.loop.list(), other.Var) {
			counts = append(counts, k)
		}
	}
	name := func(k int) string { return t.loop.variables[k].Name }
	for _, k := range counts {
		if fits(func(values []int64) int64 { return values[k] }) {
			return name(k)
		}
	}
	for i, k := range counts {
		for _, other := range counts[i:] {
			if fits(func(values []int64) int64 { return values[k] * values[other] }) {
				return name(k) + "*" + name(other)
			}
		}
	}
	const largestFactor = 4
	for factor := int64(2); factor <= largestFactor; factor++ {
		for _, k := range counts {
			if fits(func(values []int64) int64 { return factor * values[k] }) {
				return fmt.Sprint(factor, "*", name(k))
			}
		}
	}
	var longest int64
	for _, s := range samples {
		longest = max(longest, elements(s))
	}
	return fmt.Sprint(longest)
}
