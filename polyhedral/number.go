package polyhedral

import (
	"cmp"
	"math/big"
)

// num is an integer of any size in one word. A magnitude below firstLarge
// stands for itself; firstLarge+i stands for entry i of an [arithmetic]'s table.
// The table holds each magnitude once, so ==, negation and comparison with a
// small constant work on the word itself. All else goes through the methods.
type num int64

const firstLarge = 1 << 62

func (a num) small() bool { return -firstLarge < a && a < firstLarge }
func (a num) abs() num    { return max(a, -a) }
func (a num) sign() num   { return min(max(a, -1), 1) }

// arithmetic computes in int64, and redoes with math/big what would overflow.
type arithmetic struct {
	large []*big.Int
	index map[string]int
}

func (z *arithmetic) toBig(a num) *big.Int {
	switch {
	case a.small():
		return big.NewInt(int64(a))
	case a < 0:
		return new(big.Int).Neg(z.large[-a-firstLarge])
	}
	return new(big.Int).Set(z.large[a-firstLarge])
}

func (z *arithmetic) fromBig(v *big.Int) num {
	if v.IsInt64() && num(v.Int64()).small() {
		return num(v.Int64())
	}
	key := string(v.Bytes())
	i, known := z.index[key]
	if !known {
		if z.index == nil {
			z.index = map[string]int{}
		}
		i = len(z.large)
		z.index[key] = i
		z.large = append(z.large, new(big.Int).Abs(v))
	}
	return num(v.Sign()) * (firstLarge + num(i))
}

func (z *arithmetic) fromInt(v int64) num {
	if num(v).small() {
		return num(v)
	}
	return z.fromBig(big.NewInt(v))
}

func (z *arithmetic) toInt(a num) (value int64, fits bool) {
	if a.small() {
		return int64(a), true
	}
	if v := z.toBig(a); v.IsInt64() {
		return v.Int64(), true
	}
	return 0, false
}

// dot returns a*x + b*y.
func (z *arithmetic) dot(a, x, b, y num) num {
	const half = 1 << 30
	if uint64((a+half)|(x+half)|(b+half)|(y+half)) < 2*half {
		return a*x + b*y
	}
	return z.wideDot(a, x, b, y)
}

func (z *arithmetic) wideDot(a, x, b, y num) num {
	// A product with a table entry fails this estimate too, unless it is zero.
	if float64(a.abs())*float64(x.abs())+float64(b.abs())*float64(y.abs()) < firstLarge/2 {
		return a*x + b*y
	}
	left, right := z.toBig(a), z.toBig(b)
	return z.fromBig(left.Add(left.Mul(left, z.toBig(x)), right.Mul(right, z.toBig(y))))
}

func (z *arithmetic) add(a, b num) num { return z.dot(1, a, 1, b) }
func (z *arithmetic) mul(a, b num) num { return z.dot(a, b, 0, 0) }

// floorDiv rounds a/b down, for a positive b.
func (z *arithmetic) floorDiv(a, b num) num {
	if !a.small() || !b.small() {
		return z.fromBig(new(big.Int).Div(z.toBig(a), z.toBig(b)))
	}
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// roundDiv rounds a/b to the nearest integer, halves down, for a positive b.
func (z *arithmetic) roundDiv(a, b num) num {
	return -z.floorDiv(z.dot(-2, a, 1, b), z.mul(2, b))
}

func (z *arithmetic) gcd(a, b num) num {
	if !a.small() || !b.small() {
		return z.fromBig(new(big.Int).GCD(nil, nil, z.toBig(a), z.toBig(b)))
	}
	for b != 0 {
		a, b = b, a%b
	}
	return a.abs()
}

func (z *arithmetic) compare(a, b num) int {
	if a.small() || b.small() {
		return cmp.Compare(a, b)
	}
	return z.toBig(a).Cmp(z.toBig(b))
}
