package opt

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// poly is a sum of products of values, in 64 bits. Its terms are sorted, and none is zero.
type poly []term

// term has its factors sorted, with any nil ones last. The constant term has none.
type term struct {
	scale   int64
	factors [maxDegree]*ssa.Value
}

const maxDegree, maxTerms = 3, 16

func compareFactors(a, b *ssa.Value) int {
	if a == nil || b == nil {
		return cmp.Compare(truth(a == nil), truth(b == nil))
	}
	return cmp.Compare(a.ID, b.ID)
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func compareTerms(a, b term) int {
	return slices.CompareFunc(a.factors[:], b.factors[:], compareFactors)
}

func constant(n int64) poly { return poly{{scale: n}}.normal() }

func atom(v *ssa.Value) poly { return poly{{1, [maxDegree]*ssa.Value{v}}} }

func (p poly) normal() (sum poly) {
	slices.SortFunc(p, compareTerms)
	for _, t := range p {
		if n := len(sum); n > 0 && sum[n-1].factors == t.factors {
			sum[n-1].scale += t.scale
		} else {
			sum = append(sum, t)
		}
	}
	return slices.DeleteFunc(sum, func(t term) bool { return t.scale == 0 })
}

// plus returns p + scale*q.
func (p poly) plus(scale int64, q poly) poly {
	sum := slices.Clone(p)
	for _, t := range q {
		sum = append(sum, term{scale * t.scale, t.factors})
	}
	return sum.normal()
}

// times fails if the product would be too big.
func (p poly) times(q poly) (product poly, ok bool) {
	for _, a := range p {
		for _, b := range q {
			factors := slices.Concat(a.factors[:], b.factors[:])
			if slices.SortFunc(factors, compareFactors); factors[maxDegree] != nil {
				return nil, false
			}
			product = append(product, term{a.scale * b.scale, [maxDegree]*ssa.Value(factors)})
		}
	}
	return product.normal(), len(product) <= maxTerms
}

// split takes the constant term off.
func (p poly) split() (rest poly, n int64) {
	if last := len(p) - 1; last >= 0 && p[last].factors[0] == nil {
		return p[:last], p[last].scale
	}
	return p, 0
}

func (p poly) value() (n int64, isConstant bool) {
	rest, n := p.split()
	return n, len(rest) == 0
}

// partition separates the terms that have a factor for which test holds from the others.
func (p poly) partition(test func(*ssa.Value) bool) (with, without poly) {
	for _, t := range p {
		if slices.ContainsFunc(t.factors[:], func(v *ssa.Value) bool { return v != nil && test(v) }) {
			with = append(with, t)
		} else {
			without = append(without, t)
		}
	}
	return with, without
}

// maxExpansion bounds the depth to which a value is taken apart.
const maxExpansion = 10

// expand takes an integer apart. It leaves whole a product that the loop does not change.
func (s *survey) expand(v *ssa.Value, depth int) poly {
	if v.Op == ssa.Const {
		return constant(v.Aux)
	}
	if v.Word && !v.NoWrap || depth == maxExpansion || v.Op != ssa.Add && v.Op != ssa.Sub && v.Op != ssa.Mul && v.Op != ssa.Shl {
		return atom(v)
	}
	x, y := v.Args[0], v.Args[1]
	if v.Op == ssa.Shl && y.Op != ssa.Const || v.Op == ssa.Mul && y.Op != ssa.Const && !s.varies(v) {
		return atom(v)
	}
	p, q, ok := s.expand(x, depth+1), s.expand(y, depth+1), true
	switch v.Op {
	case ssa.Add:
		p = p.plus(1, q)
	case ssa.Sub:
		p = p.plus(-1, q)
	case ssa.Shl:
		p = poly(nil).plus(1<<(y.Aux&63), p)
	case ssa.Mul:
		p, ok = p.times(q)
	}
	if !ok || len(p) > maxTerms {
		return atom(v)
	}
	return p
}

// expandFactors takes apart the factors of a sum that a loop inside this one has left whole.
func (s *survey) expandFactors(p poly) (sum poly) {
	for _, t := range p {
		product, ok := constant(t.scale), true
		for _, v := range t.factors {
			if v != nil && ok {
				product, ok = product.times(s.expand(v, 0))
			}
		}
		if !ok {
			return p
		}
		sum = sum.plus(1, product)
	}
	return sum
}

// compute emits p. Terms from outer loops come first, so that their sum can leave the inner ones,
// and a scale that several share is applied once.
func compute(b *ssa.Builder, p poly) *ssa.Value {
	depth := func(t term) (deepest int) {
		for _, v := range t.factors {
			if v != nil {
				deepest = max(deepest, v.Block.Depth())
			}
		}
		return deepest
	}
	size := func(t term) int64 { return max(t.scale, -t.scale) }
	terms, n := p.split()
	terms = slices.SortedStableFunc(slices.Values(terms), func(x, y term) int {
		return cmp.Or(cmp.Compare(depth(x), depth(y)), cmp.Compare(size(x), size(y)), cmp.Compare(y.scale, x.scale))
	})
	sum := b.Int(0)
	for len(terms) > 0 {
		first, group := terms[0], b.Int(0)
		for ; len(terms) > 0 && depth(terms[0]) == depth(first) && size(terms[0]) == size(first); terms = terms[1:] {
			product, op := b.Int(1), ssa.Add
			for _, v := range terms[0].factors {
				if v != nil {
					product = b.Op(ssa.Mul, product, v)
				}
			}
			if terms[0].scale != first.scale {
				op = ssa.Sub
			}
			group = b.Op(op, group, product)
		}
		if first.scale < 0 {
			sum = b.Op(ssa.Sub, sum, b.With(ssa.Mul, group, -first.scale))
		} else {
			sum = b.Op(ssa.Add, sum, b.With(ssa.Mul, group, first.scale))
		}
	}
	return b.With(ssa.Add, sum, n)
}

// stepOf returns what each iteration adds to a phi of the header, if that never changes.
func (s *survey) stepOf(phi *ssa.Value) (step poly, ok bool) {
	if phi.Op != ssa.Phi || phi.Block != s.Header || phi.Type != ssa.Int {
		return nil, false
	}
	varying, step := s.expand(phi.From(s.Latch), 0).partition(s.varies)
	return step, slices.Equal(varying, atom(phi))
}

// linear writes a sum as start + stride*k in iteration k, if it is that.
func (s *survey) linear(p poly) (start, stride poly, ok bool) {
	varying, start := p.partition(s.varies)
	for _, t := range varying {
		i := slices.IndexFunc(t.factors[:], s.varies)
		phi, others := t.factors[i], slices.Concat(t.factors[:i], t.factors[i+1:], []*ssa.Value{nil})
		rest := poly{{t.scale, [maxDegree]*ssa.Value(others)}}
		step, isInduction := s.stepOf(phi)
		if again, _ := rest.partition(s.varies); !isInduction || again != nil {
			return nil, nil, false
		}
		first, okFirst := rest.times(s.expand(phi.From(s.Preheader), 0))
		step, okStep := rest.times(step)
		if start, stride = start.plus(1, first), stride.plus(1, step); !okFirst || !okStep {
			return nil, nil, false
		}
	}
	return start, stride, true
}

// addressOf takes apart the address of a load or a store.
func (s *survey) addressOf(v *ssa.Value) poly { return s.expand(v.Args[0], 0).plus(1, constant(v.Aux)) }
