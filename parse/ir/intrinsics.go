package ir

import (
	"slices"
	"strings"
	"sync"
)

// dummyTable names the arguments of the intrinsic functions. A row is some functions, and their dummies in order.
const dummyTable = `
sum product maxval minval iall iany iparity: array dim mask
all any parity: mask dim
count: mask dim kind
norm2: x dim
maxloc minloc: array dim mask kind back
findloc: array value dim mask kind back
size lbound ubound: array dim kind
shape: source kind
dot_product: vector_a vector_b
matmul: matrix_a matrix_b
transpose: matrix
cshift: array shift dim
eoshift: array shift boundary dim
spread: source dim ncopies
reshape: source shape pad order
pack: array mask vector
unpack: vector mask field
transfer: source mold size
merge: tsource fsource mask
int nint aint anint real ceiling floor storage_size: a kind
logical: l kind
cmplx: x y kind
mod modulo: a p
sign: a b
dim hypot dprod: x y
atan2: y x
iand ior ieor: i j
btest ibset ibclr: i pos
ibits: i pos len
ishft shifta shiftl shiftr: i shift
ishftc: i shift size
len len_trim: string kind
trim adjustl adjustr: string
repeat: string ncopies
index: string substring back kind
scan verify: string set back kind
char achar: i kind
ichar iachar: c kind
associated: pointer target
selected_int_kind: r
selected_real_kind: p r radix
`

var dummies = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for row := range strings.Lines(dummyTable) {
		functions, names, _ := strings.Cut(row, ":")
		for function := range strings.FieldsSeq(functions) {
			table[function] = strings.Fields(names)
		}
	}
	return table
})

var inquiries = strings.Fields(`size lbound ubound shape len kind rank present allocated associated is_contiguous
	storage_size sizeof epsilon huge tiny digits precision range radix bit_size maxexponent minexponent
	same_type_as extends_type_of`)

// IsInquiry reports whether e is an intrinsic that reads no element of its argument.
func IsInquiry(e Expr) bool {
	call, ok := e.(*Intrinsic)
	return ok && slices.Contains(inquiries, call.Name)
}

// DummiesOf returns the names of an intrinsic function's arguments, or nil if they are not listed.
func DummiesOf(function string) []string { return dummies()[function] }

// Arg returns the argument for one of the function's dummies, or nil if it is absent.
func (e *Intrinsic) Arg(dummy string) Expr {
	if i := slices.Index(e.Keywords, dummy); i >= 0 {
		return e.Args[i]
	}
	if i := slices.Index(DummiesOf(e.Name), dummy); 0 <= i && i < len(e.Args) && e.Keyword(i) == "" {
		return e.Args[i]
	}
	return nil
}

// Keyword returns what must be written before an argument, because an earlier one is absent.
func (e *Intrinsic) Keyword(i int) string {
	if i < len(e.Keywords) {
		return e.Keywords[i]
	}
	return ""
}
