package lower

import (
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file has Fortran's strings. One is a place with a length.

var characterType = &ir.Type{Kind: ir.Character, Align: 1}

// text lowers a string, or an array of them. It may add to the temporaries that [function.freeingTemps] frees.
func (f *function) text(e ir.Expr) place {
	if p, ok := f.cachedPlaces[e]; ok {
		return f.atPosition(p)
	}
	if f.typeOf(e).Kind == ir.Array && !isDesignator(e) {
		return f.arrayValue(e)
	}
	if text, ok := f.knownText(e); ok {
		return f.constantString(text)
	}
	switch e := e.(type) {
	case *ir.Ref, *ir.Index, *ir.Member:
		if v := ir.VarOf(e); v != nil && v.Storage == nil && v.Type.Kind != ir.Array {
			if v.Type.Size == 0 { // its length is that of a value such as REPEAT gives
				return f.text(v.Value)
			}
			return f.resized(v.Value, v.Type)
		}
		return f.place(e)
	case *ir.Substring:
		return f.partOfEach(f.text(e.Base), func(whole place) place { return f.substring(whole, e) })
	case *ir.Paren:
		return f.concatenation(f.text(e.X))
	case *ir.Binary:
		return f.concatenation(f.pieces(e)...)
	case *ir.Inline:
		return f.text(e.Expansion)
	case *ir.Convert:
		return f.resized(e.X, f.typeOf(e))
	case *ir.Call:
		if isRuntimeCall(e) {
			refuse(e.Span, "the intrinsic %s", strings.ToUpper(e.Callee.(*ir.RoutineRef).Name))
		}
		return f.resultOf(e)
	case *ir.Intrinsic:
		return f.textIntrinsic(e)
	case *ir.OpaqueExpr:
		return f.text(f.meaningOf(e))
	}
	refuse(e.At().Span, "this string")
	return place{}
}

func (f *function) constantString(text string) place {
	p := f.placeIn(f.literal(text, 8), characterType)
	p.length = f.Int(int64(len(text)))
	return p
}

// knownText returns the value of a constant string.
func (f *function) knownText(e ir.Expr) (string, bool) {
	switch e := e.(type) {
	case *ir.StringConst:
		return e.Value, true
	case *ir.Paren:
		return f.knownText(e.X)
	case *ir.Ref:
		if e.Var.Storage == nil && e.T.Kind == ir.Character {
			text, ok := f.knownText(e.Var.Value)
			return padded(text, e.T.Size, " "), ok && (e.T.Size > 0 || text == "")
		}
	case *ir.Convert:
		text, ok := f.knownText(e.X)
		return padded(text, e.T.Size, " "), ok && e.T.Kind == ir.Character && e.T.Size > 0
	case *ir.Binary:
		if x, ok := f.knownText(e.X); ok {
			y, ok := f.knownText(e.Y)
			return x + y, ok
		}
	case *ir.Intrinsic:
		if !strings.HasSuffix(e.Name, "char") {
			break
		}
		if code, ok := ir.IntValue(e.Args[0]); ok {
			return string([]byte{byte(code)}), true
		}
	}
	return "", false
}

func (f *function) constantText(e ir.Expr) string {
	text, ok := f.knownText(e)
	if !ok {
		refuse(e.At().Span, "this string, which it cannot reduce to a constant")
	}
	return text
}

func (f *function) substring(p place, e *ir.Substring) place {
	lo, hi := f.Int(1), p.length
	if e.Lo != nil {
		lo = f.subscript(e.Lo)
	}
	if e.Hi != nil {
		hi = f.subscript(e.Hi)
	}
	p = f.step(p, f.With(ssa.Sub, lo, 1), f.Int(1), characterType)
	if p.length = f.Max(f.count(lo, hi), f.Int(0)); e.Lo != nil && e.Hi != nil && ir.Same(e.Lo, e.Hi) {
		p.length = f.Int(1)
	}
	return p
}

// maxFrameTemp is the size above which a temporary goes on the heap.
const maxFrameTemp = 4096

// scratch returns room for some bytes until the end of the statement.
func (f *function) scratch(size *ssa.Value, t *ir.Type) place {
	if size.Op == ssa.Const && size.Aux <= maxFrameTemp {
		return f.temporary(&ir.Type{Size: size.Aux, Align: max(t.Align, 8)}).at(0, t)
	}
	start := f.malloc(size)
	f.later(func() { f.library("free", start) })
	object := &ssa.Object{Name: "temp", Home: ssa.Borrowed, Escapes: true}
	return place{base: start, t: t, object: object, align: max(t.Align, 8)}
}

func (f *function) malloc(size *ssa.Value) *ssa.Value {
	return f.orFail(f.library("malloc", f.Max(size, f.Int(1))))
}

func (f *function) orFail(start *ssa.Value) *ssa.Value {
	f.when(f.With(ssa.Eq, start, 0), func() { f.fail("there is not enough memory for an array or a string") })
	return start
}

func (f *function) newText(length *ssa.Value) place {
	p := f.scratch(length, characterType)
	p.length = length
	return p
}

func (f *function) resized(e ir.Expr, t *ir.Type) place {
	if t.Len == nil && t.Size == 0 {
		return f.text(e)
	}
	p := f.newText(f.sizeOf(t))
	f.assignText(p, e)
	return p
}

func (f *function) pieces(e ir.Expr) []place {
	if concat, ok := e.(*ir.Binary); ok && f.cachedPlaces[e].base == nil {
		return append(f.pieces(concat.X), f.pieces(concat.Y)...)
	}
	return []place{f.text(e)}
}

func (f *function) concatenation(pieces ...place) place {
	total := f.Int(0)
	for _, piece := range pieces {
		total = f.Op(ssa.Add, total, piece.length)
	}
	whole := f.newText(total)
	rest := whole
	for _, piece := range pieces {
		f.copyBytes(rest, piece, piece.length)
		rest = f.step(rest, piece.length, f.Int(1), characterType)
	}
	return whole
}

func (f *function) assignText(to place, e ir.Expr) {
	f.freeingTemps(func() { f.moveText(to, f.text(e)) })
}

// moveText cuts a string to fit, or pads it with blanks.
func (f *function) moveText(to, from place) {
	n := f.Min(to.length, from.length)
	f.copyBytes(to, from, n)
	f.fill(f.step(to, n, f.Int(1), characterType), ' ', f.Op(ssa.Sub, to.length, n))
}

func (f *function) firstByte(p place) *ssa.Value { return f.load(p.at(0, byteType))[0] }

func (f *function) compareText(op ir.Op, left, right ir.Expr) (holds *ssa.Value) {
	f.freeingTemps(func() {
		if x, y := f.text(left), f.text(right); x.length.IsInt(1) && y.length.IsInt(1) {
			holds = f.compare(op, value{f.firstByte(x)}, value{f.firstByte(y)}, ir.Int32)
		} else {
			order := f.library("_gfortran_compare_string", x.length, f.address(x), y.length, f.address(y))
			holds = f.compare(op, value{order}, value{f.Int(0)}, ir.Int32)
		}
	})
	return holds
}

func (f *function) trimmedLength(p place) *ssa.Value {
	return f.library("_gfortran_string_len_trim", p.length, f.address(p))
}

// textIntrinsic lowers the intrinsics that give a string.
func (f *function) textIntrinsic(e *ir.Intrinsic) place {
	switch e.Name {
	case "char", "achar", "new_line":
		p, code := f.newText(f.Int(1)), value{f.Int('\n')}
		if e.Name != "new_line" {
			code = f.valueAs(e.Args[0], byteType)
		}
		f.store(p.at(0, byteType), code)
		return p
	case "trim":
		p := f.text(e.Args[0])
		p.length = f.trimmedLength(p)
		return p
	case "adjustl", "adjustr":
		from := f.text(e.Args[0])
		p := f.newText(from.length)
		f.library("_gfortran_"+e.Name, f.address(p), from.length, f.address(from))
		return p
	case "repeat":
		from, times := f.text(e.Args[0]), f.Max(f.integer(e.Args[1]), f.Int(0))
		p := f.newText(f.Op(ssa.Mul, from.length, times))
		f.countUp(times, func(i *ssa.Value) { f.copyBytes(f.step(p, i, from.length, characterType), from, from.length) })
		return p
	}
	return f.wholeIntrinsic(e)
}

var lexicalOrders = map[string]ir.Op{"lge": ir.Ge, "lgt": ir.Gt, "lle": ir.Le, "llt": ir.Lt}

// textInquiry lowers the intrinsics that take strings and give a number.
func (f *function) textInquiry(e *ir.Intrinsic) (result *ssa.Value) {
	if op, ok := lexicalOrders[e.Name]; ok {
		return f.compareText(op, e.Args[0], e.Args[1])
	}
	if text, ok := f.knownText(e.Args[0]); ok && text != "" && strings.HasSuffix(e.Name, "char") {
		return f.Int(int64(text[0]))
	}
	f.freeingTemps(func() {
		if e.Name == "len" {
			result = f.whole(e.Args[0]).length
			return
		}
		switch x := f.text(e.Args[0]); e.Name {
		case "len_trim":
			result = f.trimmedLength(x)
		case "ichar", "iachar":
			result = f.firstByte(x)
		case "index", "scan", "verify":
			y, back := f.text(e.Args[1]), f.Int(0)
			if len(e.Args) > 2 && f.typeOf(e.Args[2]).Kind == ir.Logical {
				back = f.truth(e.Args[2])
			}
			result = f.library("_gfortran_string_"+e.Name, x.length, f.address(x), y.length, f.address(y), back)
		default:
			refuse(e.Span, "the intrinsic %s on strings", e.Spelling)
		}
	})
	return result
}
