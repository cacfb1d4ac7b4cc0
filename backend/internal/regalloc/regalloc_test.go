package regalloc_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/backend/internal/backtest"
	"github.com/restructure/restructure/backend/internal/isel"
	"github.com/restructure/restructure/backend/internal/mir"
	"github.com/restructure/restructure/backend/internal/regalloc"
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

func hash(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return h.Sum64()
}

// machine runs instructions on names for values, which are hashes of how they were made.
type machine struct {
	registers map[mir.Reg]uint64
	spills    map[*ssa.Object]uint64
	// effects lists what the stores, calls and branches were given.
	effects []uint64
}

// effectsOf follows the path that a seed chooses.
func effectsOf(f *mir.Func, seed uint64) []uint64 {
	m := &machine{registers: map[mir.Reg]uint64{}, spills: map[*ssa.Object]uint64{}}
	for r := range mir.FirstVirtual {
		m.registers[r] = hash(r)
	}
	random, b := rand.New(rand.NewPCG(seed, 0)), f.Blocks[0]
	for range 60 {
		for i := range b.Insts {
			m.run(&b.Insts[i])
		}
		if len(b.Succs) == 0 {
			break
		}
		next := b.Succs[random.IntN(len(b.Succs))]
		incoming := map[mir.Reg]uint64{}
		for _, phi := range next.Phis {
			incoming[phi.Dst] = m.registers[phi.Args[slices.Index(next.Preds, b)]]
		}
		for r, value := range incoming {
			m.registers[r] = value
		}
		b = next
	}
	return m.effects
}

func isSpill(in *mir.Inst) bool { return in.Object != nil && in.Object.Name == "spill" }

func (m *machine) run(in *mir.Inst) {
	parts := []any{in.Op.Name, in.Imm, fmt.Sprintf("%p", in.Object)}
	for _, r := range slices.Concat(in.Src[:], slices.Collect(in.Passed.All())) {
		parts = append(parts, m.registers[r])
	}
	switch value := hash(parts...); {
	case in.IsMove():
		m.registers[in.Dst] = m.registers[in.Src[0]]
	case isSpill(in) && in.IsStore():
		m.spills[in.Object] = m.registers[in.Src[1]]
	case isSpill(in):
		m.registers[in.Dst] = m.spills[in.Object]
	case in.Dst != mir.Zero:
		m.registers[in.Dst] = value
	default:
		m.effects = append(m.effects, value)
	}
	if in.Op == mir.Call {
		for r := range mir.CallerSaved.All() {
			m.registers[r] = hash(len(m.effects), r)
		}
	}
}

// crowded returns a function that keeps n integers and n reals through random loops, branches and calls.
func crowded(name string, n int, random *rand.Rand) string {
	var text strings.Builder
	fmt.Fprintf(&text, "void %s(long *p, double *q) {\n", name)
	for i := range n {
		fmt.Fprintf(&text, "long i%d = p[%[1]d]; double x%[1]d = q[%[1]d];\n", i)
	}
	for range 12 {
		around := []string{"", "if (i%[1]d)", "if (__builtin_expect(i%[1]d, 0))", "while (i%[1]d--)"}[random.IntN(4)]
		work := []string{
			"i%[1]d = g(i%[2]d, x%[3]d); x%[2]d = h(x%[1]d);", "i%[2]d += i%[3]d ^ 123456; x%[1]d *= x%[2]d + 1.5;",
			"long t = i%[2]d; i%[2]d = i%[3]d; i%[3]d = t;", "x%[1]d = i%[2]d < i%[3]d ? x%[2]d : x%[3]d;",
		}[random.IntN(4)]
		fmt.Fprintf(&text, around+" { "+work+" }\n", random.IntN(n), random.IntN(n), random.IntN(n))
	}
	for i := range n {
		fmt.Fprintf(&text, "p[%d] = i%[1]d; q[%[1]d] = x%[1]d;\n", i)
	}
	return text.String() + "}\n"
}

func TestEveryInstructionGetsTheSameValues(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 2)), "long g(long, double); double h(double);\n"
	for n := 3; n < 45; n += 3 {
		text += crowded(fmt.Sprint("f", n), n, random)
	}
	m := backtest.Optimized(t, ir.C, text, 2)
	linker := isel.NewLinker(m, 8, false)
	for _, source := range m.Funcs {
		f := isel.Func(source, linker)
		var want [4][]uint64
		for seed := range want {
			want[seed] = effectsOf(f, uint64(seed))
		}
		regalloc.Func(f)
		for seed := range want {
			if !slices.Equal(effectsOf(f, uint64(seed)), want[seed]) {
				t.Errorf("%s has other effects on path %d", f.Object.Name, seed)
			}
		}
		for _, b := range f.Blocks {
			if slices.ContainsFunc(b.Insts, func(in mir.Inst) bool { return in.Dst.IsVirtual() }) {
				t.Errorf("%s still has a virtual register", f.Object.Name)
			}
		}
	}
}

func TestRareCallsCostTheUsualPathNothing(t *testing.T) {
	m := backtest.Optimized(t, ir.C, `void grow(void);
long f(long *p, long a, long b) { if (__builtin_expect(a > b, 0)) grow(); return p[a] + b; }`, 2)
	f := isel.Func(m.Funcs[0], isel.NewLinker(m, 8, false))
	regalloc.Func(f)
	for _, b := range f.Blocks {
		hasCall := slices.ContainsFunc(b.Insts, func(in mir.Inst) bool { return in.Op == mir.Call })
		for _, in := range b.Insts {
			if isSpill(&in) && !hasCall || in.Dst != mir.Zero && !mir.CallerSaved.Has(in.Dst) {
				t.Errorf("%s %s needs the frame", in.Op.Name, in.Dst)
			}
		}
	}
}
