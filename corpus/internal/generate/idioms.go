package generate

import "slices"

// An idiom is a habit of real programs. Most come at times as a twin, which looks
// almost the same but must not be treated the same.
type idiom struct {
	name   string
	weight int
	// make returns nil, having changed nothing, where the idiom does not fit.
	make func(*builder) []*stmt
}

// bodyIdioms are statements for a loop's body, loopIdioms whole loops, and nestIdioms whole nests.
// spelledIdioms are textbook nests as real programs spell them, with helpers, pointers and neighbours.
var bodyIdioms, loopIdioms, nestIdioms, spelledIdioms []idiom

func init() { // idioms use the tables, so an initializer would be a cycle
	bodyIdioms = []idiom{
		{"plain", 6, (*builder).plainUpdate},
		{"neighbours", 4, (*builder).neighbours},
		{"shift", 3, (*builder).shift},
		{"stride", 3, (*builder).stride},
		{"random subscripts", 6, (*builder).randomSubscripts},
		{"interleaved", 2, (*builder).interleaved},
		{"fixed element", 2, (*builder).fixedElement},
		{"recurrence", 4, (*builder).recurrence},
		{"anti-dependence", 3, (*builder).antiDependence},
		{"overlay", 3, (*builder).overlays},
		{"members", 2, (*builder).structMembers},
		{"scatter", 3, (*builder).scatter},
		{"sparse rows", 1, (*builder).sparseRows},
		{"print", 2, (*builder).printLine},
		{"search", 3, (*builder).search},
		{"cycle", 2, (*builder).skip},
		{"private scalar", 5, (*builder).privateScalar},
		{"last value", 2, (*builder).lastValue},
		{"element as temporary", 2, (*builder).elementTemporary},
		{"work array", 5, (*builder).workArray},
		{"induction", 5, (*builder).induction},
		{"higher induction", 3, (*builder).higherInduction},
		{"wrap-around", 3, (*builder).wrapAround},
		{"pointer walk", 3, (*builder).pointerWalk},
		{"side effect", 2, (*builder).sideEffect},
		{"sum", 6, (*builder).sum},
		{"integer sum", 2, (*builder).integerSum},
		{"product", 1, (*builder).productOf},
		{"extreme", 3, (*builder).extremeValue},
		{"location", 3, (*builder).location},
		{"place alone", 1, (*builder).placeAlone},
		{"placed pointer", 1, (*builder).placedPointer},
		{"logical", 1, (*builder).logicalReduction},
		{"complex", 2, (*builder).complexSum},
		{"histogram", 3, (*builder).histogram},
		{"prefix sum", 2, (*builder).prefixSum},
		{"call on a column", 3, (*builder).columnCall},
		{"call with scratch", 2, (*builder).scratchCall},
		{"call sets the ends", 2, (*builder).endsByCall},
		{"call that traces", 2, (*builder).tracedCall},
		{"call on scalars", 2, (*builder).scalarCall},
		{"pair sums", 2, (*builder).pairSums},
		{"miss count", 2, (*builder).missCount},
		{"hidden work", 2, (*builder).hiddenWork},
	}
	loopIdioms = []idiom{
		{"mirror", 3, (*builder).mirror},
		{"symbolic step", 3, (*builder).symbolicStep},
		{"symbolic relation", 3, (*builder).symbolicRelation},
		{"enclosing test", 2, (*builder).enclosingTest},
		{"random bounds", 3, (*builder).randomBounds},
		{"changing bound", 1, (*builder).changingBound},
		{"two tests", 2, (*builder).twoTests},
		{"pointer loop", 2, (*builder).pointerLoop},
	}
	nestIdioms = []idiom{
		{"contraction", 6, (*builder).contraction},
		{"stencil", 3, (*builder).stencil},
		{"cross grain", 2, (*builder).crossGrain},
		{"short sum", 1, (*builder).shortSum},
		{"edges", 2, (*builder).edges},
		{"two strides", 1, (*builder).twoStrides},
		{"cube", 1, (*builder).cube},
		{"bins", 1, (*builder).bins},
		{"ragged counter", 2, (*builder).raggedCounter},
		{"shrinking scratch", 1, (*builder).shrinkingScratch},
		{"register tile", 2, (*builder).registerTile},
		{"masked divisions", 2, (*builder).maskedDivisions},
	}
	spelledIdioms = []idiom{
		{"product by lines", 4, (*builder).productByLines},
		{"elimination", 2, (*builder).elimination},
		{"pivoting", 2, (*builder).pivoting},
		{"line by line", 2, (*builder).lineByLine},
		{"running counter", 1, (*builder).runningCounter},
		{"marching", 6, (*builder).marching},
		{"chain", 6, (*builder).chain},
	}
}

// use makes a random idiom of the table.
func (b *builder) use(table []idiom) []*stmt {
	const heaviest = 6
	for {
		chosen := pick(b.Rand, table...)
		if b.IntN(heaviest) >= chosen.weight {
			continue
		}
		if made := chosen.make(b); made != nil {
			b.note(chosen.name)
			return made
		}
	}
}

// note records that an idiom, or a way to spell one, went into the nest.
func (b *builder) note(name string) {
	if !slices.Contains(b.idioms, name) {
		b.idioms = append(b.idioms, name)
	}
}
