package tune

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

const steps = `      SUBROUTINE STEPS(N, A)
      REAL A(N,N)
      DO K = 1, 100
         DO J = 1, N
            CALL ROW(N, A(1,J))
         END DO
         DO J = 1, N
            A(J,J) = 1
         END DO
         DO J = 1, N
            A(1,J) = 0
         END DO
      END DO
      END
      SUBROUTINE ROW(N, X)
      REAL X(N)
      DO I = 1, N
         X(I) = X(I) + 1
      END DO
      END
`

func at(seconds float64, s state, lines ...int) sample {
	made := sample{seconds: seconds, state: s}
	for _, line := range lines {
		made.places = append(made.places, place{"a.f", line})
	}
	return made
}

// stepsProfile has the last loop of STEPS cold.
var stepsProfile = profile{at(0.6, alone, 18, 5), at(0.1, alone, 5), at(0.2999, alone, 8), at(0.0001, alone, 11)}

func hotOutline(t *testing.T) outline { return outlineFor(t, steps).worthTiming(stepsProfile) }

func outlineFor(t *testing.T, text string) outline {
	file, err := parse.Read(&ir.Source{Path: "a.f", Text: []byte(text)}, ir.Fortran, parse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return outlineOf([]*ir.File{file})
}

func TestTimesFollowCalls(t *testing.T) {
	o := hotOutline(t)
	found := o.sharesOf(stepsProfile)
	want := map[int][2]float64{3: {1, 0}, 4: {0.7, 0.1}, 7: {0.3, 0.3}, 17: {0.6, 0.6}}
	if len(o.loops()) != len(want) {
		t.Errorf("%d loops are hot, not %d", len(o.loops()), len(want))
	}
	for _, l := range o.loops() {
		shares := want[l.extent.first]
		if math.Abs(found.whole[l]-shares[0])+math.Abs(found.self[l]-shares[1]) > 0.001 {
			t.Errorf("line %d has %g and %g, not %v", l.extent.first, found.whole[l], found.self[l], shares)
		}
	}
}

func TestCoverageCountsEveryThreadAndNoWaiting(t *testing.T) {
	if got := (profile{at(1, alone), at(1, threaded), at(5, waiting)}).coverage(3); got != 0.75 {
		t.Errorf("the coverage is %g", got)
	}
}

func TestACalleeIsDecidedWithItsCaller(t *testing.T) {
	loops := hotOutline(t).loops()
	caller, diagonal, callee := loops[1], loops[2], loops[3]
	outer := &proposal{changes: []change{{caller.span(), "threads"}, {diagonal.span(), "simd"}}}
	inner := &proposal{choices{caller: untouched}, []change{{diagonal.span(), "simd"}, {callee.span(), "threads"}}}
	nests := nestsOf([]*proposal{outer, inner}, loops, stepsProfile)
	if len(nests) != 2 || !slices.Equal(nests[0].loops, []*loop{diagonal}) ||
		!slices.Equal(nests[1].loops, []*loop{caller, callee}) {
		t.Fatalf("the nests are %+v", nests)
	}
	if len(nests[0].versions) != 2 || len(nests[1].versions) != 3 {
		t.Errorf("the nests have %d and %d versions, not 2 and 3", len(nests[0].versions), len(nests[1].versions))
	}
	onThreads := profile{at(0.25, threaded, 18, 5), at(0.125, waiting, 4), at(2, alone, 8)}
	trials := []*trial{
		{proposal: &proposal{}, runs: []*run{{profile: stepsProfile, pace: 1}}},
		{proposal: outer, runs: []*run{{profile: onThreads, pace: 1}}},
		{proposal: inner, runs: []*run{{profile: profile{at(1, threaded, 18, 5), at(6, alone, 8)}, pace: 2}}},
	}
	if got := nests[0].timings(trials)[1]; !slices.Equal(got, timing{2, 3}) {
		t.Errorf("the version that both programs have took %v", got)
	}
	if got := nests[1].timings(trials); !slices.Equal(got[1], timing{0.375}) || !slices.Equal(got[2], timing{0.5}) {
		t.Errorf("the versions of the caller took %v", got)
	}
}

func TestColdLoopsThatAddUpAreDecidedTogether(t *testing.T) {
	const loops = 40
	text := "      SUBROUTINE FLAT(N, A)\n      REAL A(N)\n" +
		strings.Repeat("      DO I = 1, N\n      A(I) = A(I) + 1\n      END DO\n", loops) + "      END\n"
	for _, c := range []struct {
		each         float64
		loops, nests int
	}{{0.0015, loops, 2}, {0.0001, 1, 1}} {
		p := profile{at(1, alone, 4)}
		for i := 1; i < loops; i++ {
			p = append(p, at(c.each, alone, 4+3*i))
		}
		hot, all := outlineFor(t, text).worthTiming(p).loops(), &proposal{}
		for _, l := range hot {
			all.changes = append(all.changes, change{l.span(), "threads"})
		}
		if nests := nestsOf([]*proposal{all}, hot, p); len(hot) != c.loops || len(nests) != c.nests {
			t.Errorf("loops of %g s give %d loops in %d nests", c.each, len(hot), len(nests))
		}
	}
}
