package polyhedral

import (
	"errors"
	"math/bits"
	"slices"
)

// errTooBig ends the computations that keep to machine words, as schedules may.
var errTooBig = errors.New("polyhedral: numbers too big for a schedule")

// vector is a row of small integers.
type vector []int64

// wordLimit keeps the sum of a few products of two entries inside a word.
const wordLimit = 1 << 28

func (v vector) dot(w vector) (sum int64) {
	for i, x := range v {
		sum += x * w[i]
	}
	return sum
}

// reduce divides v by the greatest common divisor of its entries, and reports
// whether they are then within the limit.
func (v vector) reduce() bool {
	divisor := num(0)
	for i := 0; i < len(v) && divisor != 1; i++ {
		divisor = new(arithmetic).gcd(divisor, num(v[i]))
	}
	fits := true
	for i := range v {
		if divisor > 1 {
			v[i] /= int64(divisor)
		}
		fits = fits && -wordLimit < v[i] && v[i] < wordLimit
	}
	return fits
}

// cone is the sums of multiples of its lines and of non-negative multiples of its
// rays. It stands for a polyhedron: the last entry is 0 in a direction of the
// polyhedron, and the denominator in a vertex.
type cone struct {
	lines []vector
	rays  []ray
	fits  bool
}

// ray has a bit set in tight for each constraint so far that it meets exactly.
type ray struct {
	vector
	tight uint64
}

// generators returns the cone of the rational solutions of constraints over the
// first columns, by the double description method (Motzkin, Raiffa, Thompson and
// Thrall, 1953).
func generators(constraints []Constraint, columns int) (*cone, error) {
	c := &cone{fits: true}
	for i := range columns + 1 {
		c.lines = append(c.lines, make(vector, columns+1))
		c.lines[i][i] = 1
	}
	all := inequalities(append([]Constraint{{Const: 1}}, constraints...))
	for i, constraint := range all {
		normal := make(vector, columns+1)
		copy(normal, constraint.Coefs[:min(columns, len(constraint.Coefs))])
		if normal[columns] = constraint.Const; i >= 64 || len(c.rays) > 512 || !normal.reduce() {
			return nil, errTooBig
		}
		if c.cut(normal, 1<<i); !c.fits {
			return nil, errTooBig
		}
	}
	return c, nil
}

// cancel returns the combination of v and a positive multiple of w that is
// orthogonal to normal. v must be on normal's positive side.
func (c *cone) cancel(normal, v, w vector) vector {
	a, b := normal.dot(v), normal.dot(w)
	if b == 0 {
		return w
	}
	sum := make(vector, len(v))
	for i := range sum {
		sum[i] = a*w[i] - b*v[i]
	}
	c.fits = sum.reduce() && c.fits && max(a, b, -b) < 16*wordLimit
	return sum
}

// cut intersects the cone with normal·x >= 0.
func (c *cone) cut(normal vector, bit uint64) {
	if i := slices.IndexFunc(c.lines, func(line vector) bool { return normal.dot(line) != 0 }); i >= 0 {
		crossing := c.lines[i]
		if c.lines = slices.Delete(c.lines, i, i+1); normal.dot(crossing) < 0 {
			for j := range crossing {
				crossing[j] = -crossing[j]
			}
		}
		for j, line := range c.lines {
			c.lines[j] = c.cancel(normal, crossing, line)
		}
		for j, r := range c.rays {
			c.rays[j] = ray{c.cancel(normal, crossing, r.vector), r.tight | bit}
		}
		c.rays = append(c.rays, ray{crossing, bit - 1})
		return
	}
	var kept []ray
	for i, r := range c.rays {
		switch side := normal.dot(r.vector); {
		case side == 0:
			kept = append(kept, ray{r.vector, r.tight | bit})
		case side > 0:
			kept = append(kept, r)
			for j, outside := range c.rays {
				if normal.dot(outside.vector) < 0 && c.adjacent(i, j) {
					kept = append(kept, ray{c.cancel(normal, r.vector, outside.vector), r.tight&outside.tight | bit})
				}
			}
		}
	}
	c.rays = kept
}

// adjacent reports whether two rays span a face that holds no third.
func (c *cone) adjacent(i, j int) bool {
	common := c.rays[i].tight & c.rays[j].tight
	if bits.OnesCount64(common) < len(c.rays[i].vector)-len(c.lines)-2 {
		return false
	}
	for k, r := range c.rays {
		if k != i && k != j && r.tight&common == common {
			return false
		}
	}
	return true
}
