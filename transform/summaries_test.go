package transform_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// layers returns routines that each use one of 166 COMMON blocks and call three in the next layer.
func layers(depth, width int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for w := range width {
		fmt.Fprintf(&text, "CALL S0X%d(A, N); ", w)
	}
	for d := range depth {
		for w := range width {
			fmt.Fprintf(&text, "END; SUBROUTINE S%dX%d(A, N); REAL A(N); ", d, w)
			fmt.Fprintf(&text, "COMMON /C%d/ W(10), Q; ", random.IntN(166))
			text.WriteString(loop("A(I) = A(I) + W(2)") + "; Q = Q + 1; ")
			for range 3 * min(depth-1-d, 1) {
				fmt.Fprintf(&text, "CALL S%dX%d(A, N); ", d+1, random.IntN(width))
			}
		}
	}
	return text.String() + "CONTINUE"
}

// guardedCalls returns routines that call earlier ones from arms chosen by COMMON, and loops that call the last.
func guardedCalls(routines int) string {
	const head = "END; SUBROUTINE %s%d(K); COMMON /SET/ MODE(500), P(4000,5), T(500), NP; "
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for r := range routines {
		fmt.Fprintf(&text, head+"IF (K .LT. 0) THEN; ", "S", r)
		for g := range 16 {
			fmt.Fprintf(&text, "ELSE IF (MODE(%d) .EQ. K+%d) THEN; ", 1+random.IntN(500), g)
			fmt.Fprintf(&text, "P(K+%d,%d) = T(%d) + P(MODE(%[3]d),1); ", g, g%5+1, 1+random.IntN(500))
			if r > 0 && g%4 == 0 {
				fmt.Fprintf(&text, "CALL S%d(K+%d); ", max(r-1-random.IntN(3), 0), g)
			}
		}
		fmt.Fprintf(&text, "END IF; "+head+"DO J = 1, NP; DO I = 1, NP; ", "U", r)
		for g := range 6 {
			fmt.Fprintf(&text, "IF (MODE(I+%d) .EQ. J) CALL S%d(I+%[1]d); ", g, r)
		}
		text.WriteString("END DO; END DO; ")
	}
	return text.String() + "CONTINUE"
}

// Both graphs have exponentially many paths.
func TestWorkGrowsLinearlyWithDepthOfCalls(t *testing.T) {
	for name, program := range map[string]func(depth int) string{
		"layers":        func(depth int) string { return layers(depth, 5) },
		"guarded calls": guardedCalls,
	} {
		t.Run(name, func(t *testing.T) {
			if few, many := workOn(fortran(t, program(8))), workOn(fortran(t, program(16))); many > 4*few {
				t.Errorf("a depth of 8 took %d bytes, and one of 16 took %d", few, many)
			}
		})
	}
}

func TestCallIntoMuchCodeOfAnotherFile(t *testing.T) {
	for _, test := range []struct {
		call, last string
		want       transform.Verdict
	}{
		{"BIG(A(I), 0, EXT)", "X = X/2", transform.Parallel},
		{"BIG(A(I), 0, EXT)", "PRINT *, X", transform.Serial},
		{"BIG(A(I), 0, EXT)", "IF (LEVEL .GT. 0) PRINT *, X", transform.Parallel},
		{"BIG(A(I), 1, EXT)", "IF (LEVEL .GT. 0) PRINT *, X", transform.Serial},
		{"BIG(A(I), 0, EXT)", "IF (LEVEL .GT. 0) CALL UNSEEN(X)", transform.Parallel},
		{"BIG(A(I), 1, EXT)", "IF (LEVEL .GT. 0) CALL UNSEEN(X)", transform.Serial},
		{"BIG(A(I), 0, EXT)", "IF (LEVEL .GT. 0) CALL HOOK(X)", transform.Parallel},
		{"BIG(A(I), 1, EXT)", "IF (LEVEL .GT. 0) CALL HOOK(X)", transform.Serial},
	} {
		callee := fortran(t, "END; SUBROUTINE BIG(X, LEVEL, HOOK); "+strings.Repeat("X = X*X + 1; ", 4100)+test.last)
		files := []*ir.File{fortran(t, "END; SUBROUTINE TOP(A, N); REAL A(N); EXTERNAL EXT; "+loop("CALL "+test.call))}
		result := transform.RestructureProgram(files, []*ir.File{callee}, eager(), nil)[0]
		if got := result.Routines[1].Loops[0].Verdict; got != test.want {
			t.Errorf("with %s and %s the loop is %v, want %v", test.call, test.last, got, test.want)
		}
	}
}

// Each routine reaches all that follow it, so a list of what each reaches would be quadratic.
func TestWorkGrowsLinearlyWithAChainOfCalls(t *testing.T) {
	chain := func(routines int) uint64 {
		head := "END; SUBROUTINE S%d(A, N); REAL A(N); " + loop("A(I) = 0") + "; "
		var text strings.Builder
		for r := range routines {
			fmt.Fprintf(&text, head+"CALL S%d(A, N); ", r, r+1)
		}
		return workOn(fortran(t, text.String()+fmt.Sprintf(head, routines)+"CONTINUE"))
	}
	if few, many := chain(100), chain(1000); many > 12*few {
		t.Errorf("100 routines took %d bytes, and 1000 took %d", few, many)
	}
}

func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// watchLiveHeap returns a function that ends the watch, and gives the most bytes that a collection has found in use.
func watchLiveHeap() (peak func() uint64) {
	runtime.GC()
	stop, result := make(chan struct{}), make(chan uint64)
	go func() {
		live, most := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
		for tick := time.Tick(5 * time.Millisecond); ; {
			metrics.Read(live)
			most = max(most, live[0].Value.Uint64())
			select {
			case <-tick:
			case <-stop:
				result <- most
				return
			}
		}
	}()
	return func() uint64 {
		close(stop)
		return <-result
	}
}

// BenchmarkScaling has each shape at two sizes. The larger should cost at most 12 times the smaller.
func BenchmarkScaling(b *testing.B) {
	repeated := func(nest string) func(int) string {
		return func(times int) string { return strings.Repeat(nest+"; ", 100*times) + "CONTINUE" }
	}
	for _, shape := range []struct {
		name    string
		program func(times int) string
	}{
		{"routines/layers", func(times int) string { return layers(10, 30*times) }},
		{"routines/guarded", func(times int) string { return guardedCalls(20 * times) }},
		{"loops/nests", repeated("DO J = 1, N; DO I = 1, M; T = G(I,J)*S; G(I,J) = G(I,J) + T*T; END DO; END DO")},
		{"loops/sums", repeated(loop("S = S + A(I)*B(I)"))},
		{"loops/recurrences", repeated(loop("A(I) = A(I-1) + B(I)"))},
		{"loops/reordered", repeated("DO I = 1, M; DO J = 2, N; G(I,J) = G(I,J-1)*S; END DO; END DO")},
	} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", shape.name, times), func(b *testing.B) {
				file, options := fortran(b, shape.program(times)), transform.DefaultOptions()
				options.SkipReports = true
				b.ReportAllocs()
				peak, start := watchLiveHeap(), cpuSeconds(b)
				for b.Loop() {
					transform.Restructure(file, options)
				}
				b.ReportMetric((cpuSeconds(b)-start)/float64(b.N), "cpu-s/op")
				b.ReportMetric(float64(peak())/1e6, "peak-MB")
			})
		}
	}
}
