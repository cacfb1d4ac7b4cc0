package launch_test

import (
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

func TestAPlanKeepsColdLoopsSmall(t *testing.T) {
	const text = scaleRoutine + `      SUBROUTINE STEP(N, X, Y)
      REAL*8 X(N), Y(N)
      DO I = 1, N
         X(I) = 2*Y(I)
      END DO
      CALL OTHER(X)
      DO J = 1, N
         Y(J) = X(J) + 1
      END DO
      END
`
	file, err := parse.Read(&ir.Source{Path: "two.f", Text: []byte(text)}, ir.Fortran, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	hot := transform.EntryFor(transform.LoopsOf(file.Routines[1])[1], 1)
	step := &tuning.Routine{Path: "two.f", Name: "STEP", Loops: []*tuning.Loop{hot}}
	plan := &tuning.Plan{Threads: 2, Routines: []*tuning.Routine{step}}
	p := newProject(t, files{"two.f": text, "two.plan": plan.String()})
	const compile = "restructure -S --no-parallel --assume=no-aliasing --plan=two.plan two.f -o - | grep -i 'loop line'"
	p.says(compile, 0, `line 3 .*cold`, `line 9 .*cold`, `Pipelined loop line 13`)
}
