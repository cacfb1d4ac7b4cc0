package hazards

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A typ is a type in both languages.
type typ struct {
	fortran, c string
	// bytes ends the names of support routines, and the kinds of Fortran's constants.
	bytes int
	// An integer type has a greatest value. A real one has a greatest power of two, and a unit roundoff.
	greatest, maxExponent int
	roundoff              float64
}

var (
	double  = typ{fortran: "double precision", c: "double", bytes: 8, maxExponent: 1023, roundoff: 0x1p-53}
	single  = typ{fortran: "real", c: "float", bytes: 4, maxExponent: 127, roundoff: 0x1p-24}
	short   = typ{fortran: "integer*2", c: "short", bytes: 2, greatest: math.MaxInt16}
	integer = typ{fortran: "integer", c: "int", bytes: 4, greatest: math.MaxInt32}
	long    = typ{fortran: "integer*8", c: "long long", bytes: 8, greatest: math.MaxInt64}
)

// whole spells an integer constant of a type.
func (b *builder) whole(t typ, value int) string {
	if b.isFortran() && t != integer {
		return fmt.Sprintf("%d_%d", value, t.bytes)
	}
	return fmt.Sprint(value)
}

// real spells a constant of double precision.
func (b *builder) real(value float64) string {
	return strings.Replace(strconv.FormatFloat(value, 'e', -1, 64), "e", spelled(b, "d", "e"), 1)
}

// widened converts to double precision.
func (b *builder) widened(value string) string { return spelled(b, "dble(", "(double)(") + value + ")" }

// origin is the first subscript of an array.
func (b *builder) origin() int { return spelled(b, 1, 0) }

// last is the last subscript of an array of a size.
func (b *builder) last(size string) string { return size + spelled(b, "", " - 1") }

// element is a reference to a matrix. The row varies fastest.
func (b *builder) element(name, row, column string) string {
	return fmt.Sprintf(spelled(b, "%s[%s, %s]", "%[1]s[%[3]s][%[2]s]"), name, row, column)
}

// plus adds a constant to an expression.
func plus(e string, constant int) string {
	switch {
	case constant < 0:
		return fmt.Sprint(e, " - ", -constant)
	case constant > 0:
		return fmt.Sprint(e, " + ", constant)
	}
	return e
}
