package generate

import (
	"math"
	"math/cmplx"
)

const (
	// Whole numbers below maxReal add up exactly in any order: a call makes
	// fewer than 2^16 additions, and a double has 53 bits.
	maxReal = 1 << 37
	// maxInteger leaves room for a restructurer to add two values.
	maxInteger = 1 << 30
)

func number(n int) cell { return complex(float64(n), 0) }

func truth(b bool) cell {
	if b {
		return 1
	}
	return 0
}

func (m *machine) integer(e *expr) int { return int(real(m.eval(e))) }
func (m *machine) holds(e *expr) bool  { return m.eval(e) != 0 }

func (m *machine) evalAs(t typ, e *expr) cell { return converted(t, e.typ, m.eval(e)) }

// converted follows C's rules, which include Fortran's. A size_t that has wrapped
// around is kept as a negative number, and is good only for more additions and
// multiplications, or as a subscript.
func converted(to, from typ, value cell) cell {
	x := real(value)
	if to == double || to == doubleComplex {
		require(from != sizeT || x >= 0, "a wrapped size_t")
		if to == double {
			return complex(x, 0)
		}
		return value
	}
	require(math.Abs(x) < maxReal, "overflow")
	n := int(x)
	result := n
	switch to {
	case unsignedChar:
		result = int(uint8(n))
	case short:
		result = int(int16(n))
	case unsigned:
		result = int(uint32(n))
	case integer:
		require(-maxInteger < n && n < maxInteger, "overflow")
	}
	require(from < double || from == pointer || result == n && (to != sizeT || n >= 0), "a real out of an integer's range")
	return number(result)
}

func (m *machine) eval(e *expr) cell {
	switch e.op {
	case opConstant:
		return number(e.value)
	case opRef:
		return m.load(e.v, m.offset(e))
	case opAddress:
		return 0
	case opStep:
		return m.advance(e.v, e.value)
	case opCall:
		return m.call(e)
	case opConvert:
		return m.evalAs(e.typ, e.args[0])
	case opAnd, opOr:
		left := m.holds(e.args[0])
		decided := left == (e.op == opOr)
		if decided && m.language == C {
			return truth(left)
		}
		right := m.holds(e.args[1]) // Fortran may evaluate it even when it need not
		return truth(decided && left || !decided && right)
	case opChoose:
		if m.holds(e.args[0]) {
			return m.evalAs(e.typ, e.args[1])
		}
		return m.evalAs(e.typ, e.args[2])
	}
	if len(e.args) == 1 {
		return m.checked(e, unary(e.op, m.eval(e.args[0])))
	}
	t := commonType(e.args[0], e.args[1])
	a, b := m.evalAs(t, e.args[0]), m.evalAs(t, e.args[1])
	if t == sizeT && e.op != opAdd && e.op != opSub && e.op != opMul {
		require(real(a) >= 0 && real(b) >= 0, "a wrapped size_t")
	}
	return m.checked(e, arithmetic(e.op, t, a, b))
}

// checked fits the result of an operation to its type.
func (m *machine) checked(e *expr, value cell) cell {
	switch e.typ {
	case double, doubleComplex:
		x, y := real(value), imag(value)
		require(math.Abs(x) < maxReal && math.Abs(y) < maxReal, "overflow")
		require(m.Inexact || x == math.Trunc(x) && y == math.Trunc(y), "an inexact value")
		return value
	case pointer:
		m.checkPointer(e.pointee(), value)
		return value
	}
	return converted(e.typ, integer, value)
}

// pointee returns the array that a pointer expression points into.
func (e *expr) pointee() *variable {
	switch {
	case e.op == opAddress:
		return e.v
	case e.v != nil:
		return e.v.host
	}
	return e.args[0].pointee()
}

func unary(o op, a cell) cell {
	switch o {
	case opAbs:
		return complex(math.Abs(real(a)), 0)
	case opSqrt:
		return complex(math.Sqrt(real(a)), 0)
	case opConjugate:
		return cmplx.Conj(a)
	case opImaginary:
		return complex(imag(a), 0)
	case opSquare:
		return product(a, a)
	}
	return a + 1
}

// product rounds each term, which keeps Go from fusing it into the sum.
func product(a, b cell) cell {
	return complex(float64(real(a)*real(b))-float64(imag(a)*imag(b)), float64(real(a)*imag(b))+float64(imag(a)*real(b)))
}

func arithmetic(o op, t typ, a, b cell) cell {
	x, y := real(a), real(b)
	switch o {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return product(a, b)
	case opDiv:
		require(y != 0, "division by zero")
		if t == double {
			return complex(x/y, 0)
		}
		return number(int(x) / int(y))
	case opMod:
		require(y != 0, "division by zero")
		return number(int(x) % int(y))
	case opMin:
		return complex(min(x, y), 0)
	case opMax:
		return complex(max(x, y), 0)
	case opComplex:
		return complex(x, y)
	case opLess:
		return truth(x < y)
	case opLessEqual:
		return truth(x <= y)
	case opGreater:
		return truth(x > y)
	case opGreaterEqual:
		return truth(x >= y)
	case opEqual:
		return truth(x == y)
	}
	return truth(x != y)
}
