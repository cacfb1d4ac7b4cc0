package transform_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/restructure/restructure/transform"
)

// Bytes allocated stand for work here because, unlike time, they do not depend on the machine's load.
func TestWorkGrowsLinearlyWithLoops(t *testing.T) {
	for name, nest := range map[string]string{
		"threads in one region": "DO J = 1, N; DO I = 1, M; T = G(I,J)*S; G(I,J) = G(I,J) + T*T; END DO; END DO",
		"sums":                  loop("S = S + A(I)*B(I)"),
		"recurrences":           loop("A(I) = A(I-1) + B(I)"),
		"wrong order":           "DO I = 1, M; DO J = 2, N; G(I,J) = G(I,J-1)*S; END DO; END DO",
	} {
		t.Run(name, func(t *testing.T) {
			allocated := func(nests int) uint64 {
				file := fortran(t, strings.Repeat(nest+"; ", nests)+"CONTINUE")
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				decide(file, transform.DefaultOptions())
				runtime.ReadMemStats(&after)
				return after.TotalAlloc - before.TotalAlloc
			}
			if few, many := allocated(24), allocated(240); many > 15*few {
				t.Errorf("24 nests took %d bytes, and 240 took %d", few, many)
			}
		})
	}
}
