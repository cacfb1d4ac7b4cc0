package opt_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/restructure/restructure/backend/internal/backtest"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// Each function f is to give the same results at every level. At level 2 its form has or lacks a pattern.
const integerFunctions = `
static int twice(int x) { return 2 * x; }
static void bump(int *p) { ++*p; }
static long tenth(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) { return i - j; }
static int fact(int n) { return n < 2 ? 1 : n * fact(n - 1); }
int inlined(int a, int b) { bump(&a); return twice(a) + tenth(0, 0, 0, 0, 0, 0, 0, 0, a, b); }
int recursive(int a, int b) { return fact(a & 7); }
int threaded(int a, int b) { int x, ok = a > 3 ? (x = a / 3, 1) : 0; if (ok) return b % x; return -1; }
int correlated(int a, int b) { int r = 1; if (a) r = b / a; r += 2; if (!a) r /= b | 1; return r; }
int circular(int a, int b) { int k = 1, s = 0; for (int i = 0; i < (a & 63); i++) { s += k * b; k = 2 - k; } return s; }
int drifting(int a, int b) { int k = 1, s = 0; for (int i = 0; i < (a & 63); i++) { s += k * b; k = 3 - k; } return s; }
int cell; int joined(int a, int b) { if (a) cell = b / a; else cell = 7; return cell; }
int idle(int a, int b) { int s = 0; for (int i = 0; i < (a & 63); i++) s += i; return b; }
int digit(int a, int b) { return (a >= 48) & (a <= 57); }
int masked(int a, int b) { unsigned char x = a, y = b; return (unsigned char)((x >> 1) ^ y) + (x & 0x1ff); }
long field(unsigned a, int b) { return ((a >> 7) & 0xff) * 16L + (long)(a + b) * 4; }
int bytewise(int a, int b) { for (unsigned char i = 0; i < 200; i += 7) a = a * 3 % 1000 + i; return a; }
int wrapping(int a, int b) { int n = 0; for (unsigned char i = 0; i < 250; i += 100) n += i; return n; }
long subscripts(unsigned a, unsigned b) {
  long s = 0;
  for (unsigned i = 0; i < (a & 31); i++) s += i * b + 5;
  return s;
}
long high(unsigned a, unsigned b) { long s = 0; for (unsigned i = a; i < a + (b & 15); i++) s += i; return s; }
int machine(unsigned a, int b) {
  int state = 0, n = 0;
  for (; a; a >>= 2)
    switch (state) {
    case 0: state = a & 1 ? 1 : 2; break;
    case 1: if (a & 2) state = 3; n += 1; break;
    case 2: state = a & 3 ? 4 : 0; n += 10; break;
    case 3: state = 0; n += 100; break;
    case 4: state = a & 1 ? 3 : 1; n += b; break;
    }
  return n + state;
}
int computed(unsigned a, int b) {
  static const void *const table[] = { [0 ... 3] = &&other, [1] = &&add, [2] = &&stop };
  void *again = &&add;
  goto *table[a & 3];
add: b += 3; a >>= 2; goto *table[a & 3];
other: if (!a) goto stop; b ^= 5; a >>= 1; goto *again;
stop: return b;
}`

func TestIntegerFunctions(t *testing.T) {
	plain, better := backtest.Optimized(t, ir.C, integerFunctions, 0), backtest.Optimized(t, ir.C, integerFunctions, 2)
	inputs := []int64{0, 1, 2, 5, 48, 57, 58, 255, 1000, -1, -77, 0x1234567, 0x7ffffff9, -0x7ffffffb}
	for _, c := range []struct{ name, has, lacks string }{
		{"inlined", "", "call|load|store"},
		{"recursive", "call", ""},
		{"threaded", "", "phi"},
		{"correlated", "", `(?s)\ton .*\ton `},
		{"circular", "", "mul"},
		{"drifting", "mul", ""},
		{"joined", "store", "load|(?s)store.*store"},
		{"idle", "", "phi|\ton "},
		{"digit", "ltu", "and"},
		{"masked", "", `and|(?s)zeroext.*zeroext.*zeroext`},
		{"field", `and v\d+ 4080`, "zeroext"},
		{"bytewise", "", "zeroext"},
		{"wrapping", "zeroext", ""},
		{"subscripts", "", "mul"},
		{"high", "", ""},
		{"machine", "", `(-> b\d+\s+){5}`},
		{"computed", "", "load"},
	} {
		before, after := backtest.Func(t, plain, c.name), backtest.Func(t, better, c.name)
		expectForm(t, after, c.has, c.lacks)
		for _, a := range inputs {
			for _, b := range inputs[:10] {
				if want, got := run(before, a, b), run(after, a, b); got != want {
					t.Fatalf("%s(%d, %d) gives %d, want %d:\n%s", c.name, a, b, got, want, after)
				}
			}
		}
	}
}

func expectForm(t *testing.T, f *ssa.Func, has, lacks string) {
	t.Helper()
	text := f.String()
	if !regexp.MustCompile(has).MatchString(text) || lacks != "" && regexp.MustCompile(lacks).MatchString(text) {
		t.Errorf("%s should have %q and lack %q:\n%s", f.Object.Name, has, lacks, text)
	}
}

// A copy of a callee may keep its static object only if that is none of the caller's dummy arguments.
func TestInlinedCodeKeepsItsOrderWithAliases(t *testing.T) {
	m := backtest.Optimized(t, ir.Fortran, `
      SUBROUTINE TOP
      COMMON /C/ K
      EXTERNAL SHARED
      CALL KEEP(SHARED)
      CALL SHARED(K, L)
      END
      SUBROUTINE SHARED(N, M)
      N = 1
      CALL SET
      M = N
      END
      SUBROUTINE APART(N, M)
      N = 1
      CALL SET
      M = N
      END
      SUBROUTINE TWICE(N, M)
      CALL PAIR(N, N, M)
      END
      SUBROUTINE PAIR(I, J, M)
      I = 1
      J = 2
      M = I
      END
      SUBROUTINE SET
      COMMON /C/ K
      K = 2
      END`, 2)
	expectForm(t, backtest.Func(t, m, "shared_"), "load", "call")
	expectForm(t, backtest.Func(t, m, "apart_"), "", "call|load")
	expectForm(t, backtest.Func(t, m, "twice_"), "", `call|store v\d+ 1\n`)
}

func TestLocalsEndAtComputedGotos(t *testing.T) {
	m := backtest.Optimized(t, ir.C, `
void slow(void);
void run(const char *pc, double *r, int *tag) {
  static void *const table[] = { &&add, &&scale, &&stop };
  goto *table[*pc++];
add: { double x; if (tag[0]) x = r[1]; slow(); if (tag[1]) r[0] += x; goto *table[*pc++]; }
scale: { double y; if (tag[1]) y = r[2]; slow(); if (tag[0]) r[0] *= y; goto *table[*pc++]; }
stop: ;
}`, 2)
	isReal := func(v *ssa.Value) bool { return v.Type.IsFloat() }
	for _, b := range m.Funcs[0].Blocks {
		if b.Table != nil && slices.ContainsFunc(b.Phis(), isReal) {
			t.Errorf("a local goes from one handler to the next:\n%s", m.Funcs[0])
		}
	}
}

// frame is one call of a function of integers, whose memory is read as it was written.
type frame struct {
	*ssa.Func
	values    map[*ssa.Value]int64
	addresses map[*ssa.Object]int64
	memory    map[int64]int64
}

func run(f *ssa.Func, a, b int64) int64 {
	outermost := &frame{addresses: map[*ssa.Object]int64{}, memory: map[int64]int64{}}
	return outermost.call(f, map[ssa.Place]int64{{Register: 4}: a, {Register: 5}: b})
}

func (fr *frame) value(v *ssa.Value) int64 {
	switch {
	case v.Op == ssa.Const:
		return v.Aux
	case v.Op != ssa.Addr:
		return fr.values[v]
	case v.Object.Home == ssa.Arguments:
		return 0
	case fr.addresses[v.Object] == 0:
		start := int64(len(fr.memory)+1) << 16
		fr.addresses[v.Object], fr.memory[start] = start, 0
	}
	return fr.addresses[v.Object]
}

func (fr *frame) call(f *ssa.Func, passed map[ssa.Place]int64) int64 {
	fr = &frame{f, map[*ssa.Value]int64{}, map[*ssa.Object]int64{}, fr.memory}
	var from *ssa.Block
	for b := f.Blocks[0]; ; from, b = b, fr.next(b) {
		var incoming []int64
		for _, phi := range b.Phis() {
			incoming = append(incoming, fr.value(phi.From(from)))
		}
		for i, v := range b.Values {
			switch v.Op {
			case ssa.Phi:
				fr.values[v] = incoming[i]
			case ssa.Param:
				fr.values[v] = passed[ssa.Place{Register: v.Aux}]
			case ssa.Return:
				return fr.value(append(slices.Clone(v.Args), f.Int(0))[0])
			default:
				fr.values[v] = fr.operate(v)
			}
		}
	}
}

func (fr *frame) next(b *ssa.Block) *ssa.Block {
	switch {
	case b.Table != nil:
		return b.Succs[b.Table[fr.value(b.Control)]]
	case b.Control != nil && fr.value(b.Control) == 0:
		return b.Succs[1]
	}
	return b.Succs[0]
}

func (fr *frame) operate(v *ssa.Value) int64 {
	copied := *v
	copied.Args = nil
	for _, arg := range v.Args {
		copied.Args = append(copied.Args, fr.Int(fr.value(arg)))
	}
	switch args := copied.Args; {
	case v.Op == ssa.Load:
		return fr.memory[args[0].Aux+v.Aux]
	case v.Op == ssa.Store:
		fr.memory[args[0].Aux+v.Aux] = args[1].Aux
		return 0
	case v.Op == ssa.Call:
		passed := map[ssa.Place]int64{}
		for i, place := range v.Passing.Places {
			passed[place] = args[i].Aux
			if place.Size > 0 {
				fr.memory[place.Offset] = args[i].Aux
			}
		}
		return fr.call(v.Object.Func, passed)
	case v.Op == ssa.Select && args[0].Aux != 0:
		return args[1].Aux
	case v.Op == ssa.Select:
		return args[2].Aux
	}
	return fr.Evaluate(&copied).Aux
}
