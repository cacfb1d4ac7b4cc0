package hazards

import (
	"fmt"
	"strings"

	"github.com/restructure/restructure/corpus/internal/generate"
)

// nest calls a random loop nest: as it is, with overlapping arrays, or with constants that are later changed.
func (b *builder) nest() {
	overlap := b.chance(55) && b.aliases("overlapping arguments of a nest")
	number := b.program.Number*10 + len(b.program.Parts)
	nest := generate.NewCallable(b.Rand, b.Language, number, overlap)
	if overlap || b.entry.file == hidden {
		nest.Changed = nil
	}
	if len(nest.Changed) > 0 {
		b.has("changed argument")
	}
	b.program.text[kernels] += nest.Rest
	b.entry.above += nest.Externs
	if b.entry.file != kernels { // GCC 12 may crash on a prototype with variable lengths after the definition
		b.entry.above += nest.Prototype
	}
	if b.isFortran() {
		k := b.kernel()
		k.opening = nest.Opening
		k.body = nest.Body
		b.dress(k)
	}
	blocks := b.nestData(nest)
	var args []string
	for _, actual := range nest.Actuals {
		later, changes := nest.Changed[actual.Input]
		switch {
		case changes:
			args = append(args, b.changingConstant(actual.Value, later))
		case actual.Input != "":
			args = append(args, fmt.Sprint(actual.Value))
		case actual.Cast && !b.isFortran():
			args = append(args, "(void *)("+b.from(blocks[actual.Block], actual.Offset)+")")
		default:
			args = append(args, b.from(blocks[actual.Block], actual.Offset))
		}
	}
	b.entry.call(nest.Name, args...)
	for _, a := range blocks {
		if a.size > 0 {
			b.show(a)
		}
	}
}

// nestData declares and fills the blocks that are passed or global. The others stay empty.
func (b *builder) nestData(nest generate.Callable) []array {
	passed := map[int]bool{}
	for _, actual := range nest.Actuals {
		if actual.Input == "" {
			passed[actual.Block] = true
		}
	}
	blocks := make([]array, len(nest.Blocks))
	for i, block := range nest.Blocks {
		if passed[i] || block.Global != "" {
			blocks[i] = b.nestBlock(block)
		}
	}
	return blocks
}

func (b *builder) nestBlock(block generate.Block) array {
	a := array{b.unique("v"), double, max(1, block.Count)}
	if block.Integers != nil {
		a.typ = integer
	}
	switch {
	case block.Global == "" && a.typ == integer:
		return b.table(block.Integers)
	case block.Global == "":
		a = b.zeros(double, a.size)
	case b.isFortran():
		b.entry.localArray(a.typ, a.name, a.size)
		b.entry.declare("common /%s/ %s", block.Global, a)
	default:
		b.entry.declare("%s *%s = (void *)&%s", a.typ.c, a, block.Global)
	}
	if a.typ == double {
		b.fill(a, block.Seed)
		return a
	}
	values := b.table(block.Integers)
	index := b.unique("i")
	b.entry.each(index, fmt.Sprint(a.size), func() { b.entry.do("%s[%s] = %s[%[2]s]", a, index, values) })
	return a
}

// table returns an array that starts with the given integers.
func (b *builder) table(values []int) array {
	if len(values) == 0 {
		return b.zeros(integer, 1)
	}
	a := array{b.unique("v"), integer, len(values)}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ", ")
	if b.isFortran() {
		b.entry.localArray(integer, a.name, a.size)
		b.entry.declare("data %s /%s/", a, list)
	} else {
		b.entry.declare("static int %s[] = {%s}", a, list)
	}
	return a
}
