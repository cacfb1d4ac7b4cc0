package launch_test

import (
	"strings"
	"testing"
)

// routineWith puts directives above a loop whose body is given.
func routineWith(directives, body string) string {
	return "      SUBROUTINE S(N, M, A, IP, X, L)\n      REAL A(*)\n      INTEGER IP(*)\n      LOGICAL L\n" +
		directives + "\n      DO 10 I = 1, N\n         " + body + "\n   10 CONTINUE\n      END\n"
}

func TestDoacrossBecomesOpenMP(t *testing.T) {
	p := newProject(t, nil)
	for _, c := range []struct{ flags, directives, body, want string }{
		{"", "C$DOACROSS", "A(I) = 0", "LASTPRIVATE(I)"},
		{"", "C$    DOACROSS LOCAL(I, T) SHARE(A) IF(N .GT. 9)", "A(I) = 0", "PRIVATE(I, T) IF(N.GT.9)"},
		{"", "C$DOACROSS LOCAL(I),\nC$& REDUCTION(X)" + strings.Repeat(" ", 56) + "SEQ00010", "X = X - A(I) + 1", "REDUCTION(+:X) PRIVATE(I)"},
		{"", "C$DOACROSS LOCAL(I) REDUCTION(X)", "IF (X .GT. A(I)) X = A(I)", "REDUCTION(MIN:X) PRIVATE(I)"},
		{"", "C$DOACROSS LOCAL(I) REDUCTION(X)", "X = AMAX1(A(I), X)", "REDUCTION(MAX:X) PRIVATE(I)"},
		{"", "C$PAR PARALLEL DO LOCAL(I) REDUCTION(L)", "L = L .OR. A(I) .GT. 0", "REDUCTION(.OR.:L) PRIVATE(I)"},
		{"", "C$DOACROSS CHUNK=MAX(M,2) LOCAL(I)", "A(I) = 0", "PRIVATE(I) SCHEDULE(DYNAMIC, MAX(M,2))"},
		{"", "C$DOACROSS NEST(I) AFFINITY(I) = DATA(A(I))", "A(I) = 0", "LASTPRIVATE(I)"},
		{"-mp_schedtype=gss", "C$DOACROSS LOCAL(I)", "A(I) = 0", "PRIVATE(I) SCHEDULE(GUIDED)"},
		{"-mp_schedtype=gss -chunk=4", "C$MP_SCHEDTYPE=INTERLEAVE\nC$DOACROSS LOCAL(I)", "A(I) = 0", "PRIVATE(I) SCHEDULE(STATIC, 4)"},
	} {
		p.write(files{"in.f": routineWith(c.directives, c.body)})
		p.prints("restructure "+c.flags+" in.f -o out.f; gfortran -fopenmp -c out.f; restructure out.f | cmp - out.f; grep 'OMP' out.f",
			"C$OMP PARALLEL DO "+c.want)
	}
}

func TestDirectivesThatCannotBeTranslated(t *testing.T) {
	p := newProject(t, files{
		"mixed.f":   routineWith("C$DOACROSS REDUCTION(X)", "X = 2*X + A(I)"),
		"element.f": routineWith("C$DOACROSS REDUCTION(A(1))", "A(1) = A(1) + I"),
		"unknown.f": routineWith("C$DOACROSS ORDER(I)", "A(I) = 0"),
		"region.f":  "C$PAR PARALLEL ORDER(I)\n      I = 1\nC$PAR END PARALLEL\n      END\n",
		"open.f":    "C$PAR PARALLEL\n      I = 1\n      END\n",
		"outer.f":   "      INCLUDE 'inner.h'\n      END\n",
		"inner.h":   "C$PAR BARRIER\n",
		"intel.c":   "void f(int *a) {\n#pragma parallel\n  for (int i = 0; i < 9; i++) a[i]++;\n}\n",
	})
	for _, name := range []string{"mixed.f", "element.f", "unknown.f"} {
		p.says("restructure "+name+" | cmp - "+name, 0, `:5:\d+: warning: .*the loop stays serial`)
	}
	p.says("restructure region.f", 1, "error: .*ORDER.* is not a clause")
	p.says("restructure open.f", 1, "error: .*not closed")
	p.says("restructure outer.f", 1, "error: .*included file")
	p.prints("restructure intel.c | cmp - intel.c; restructure -WK,-ndr region.f | cmp - region.f", "")
}

func TestPragmasBecomeOpenMP(t *testing.T) {
	p := newProject(t, files{"in.c": `#define LEAST 9
double f(int n, double *a)
{
    int i;
    double top = 0;
#pragma set chunksize(8)
#pragma parallel if(n > LEAST) numthreads(max=4)
#pragma shared(a) byvalue(n)
#pragma local(i) reduction(top)
    {
#pragma pfor iterate(i = 0; n; 1) schedtype(interleave)
        for (i = 1; i < n; i++)
            top = top > a[i] ? top : a[i];
#pragma independent
        { a[0] = 0; }
#pragma enter gate
#pragma exit gate
    }
    return top;
}
`})
	p.prints("restructure in.c -o out.c; gcc -fopenmp -c out.c; restructure out.c | cmp - out.c; grep pragma out.c", `#pragma set chunksize(8)
		#pragma omp parallel reduction(max:top) firstprivate(n) private(i) if(n > LEAST) num_threads(4)
		#pragma omp for schedule(static, 8)
		#pragma omp single nowait
		#pragma enter gate
		#pragma omp barrier`)
}

func TestHintsSteerTheDecisions(t *testing.T) {
	const free, feared, sum = "A(I) = A(I) + 1", "A(IP(I)) = A(IP(I)+N) + 1", "X = X + A(I)"
	p := newProject(t, nil)
	for _, c := range []struct {
		flags, directives, body string
		threads                 bool
		says                    string
	}{
		{"", "C*$* ASSERT DO (CONCURRENT)", feared, true, `rests on the assertion C\*\$\* ASSERT DO \(CONCURRENT\) on line 5`},
		{"-WK,-dr=kp", "C*$* ASSERT DO (CONCURRENT)", feared, false, ""},
		{"", "C*$* NO ASSERTIONS\nC*$* ASSERT DO (CONCURRENT)", feared, false, ""},
		{"", "C*$* ASSERT DO (CONCURRENT)\n      M = 0", feared, false, "warning: .*just above a DO"},
		{"", "C*$* ASSERT NO RECURRENCE (B)", feared, false, "warning: .*B is not a variable"},
		{"", "C*$* ASSERT RELATION (N .GT.)", feared, false, "warning: .*condition"},
		{"-pfa", "CDIR$ IVDEP", feared, true, "rests on"},
		{"-pfa -OPT:cray_ivdep", "CDIR$ IVDEP", feared, false, ""},
		{"", "!DIR$ IVDEP", "A(I) = A(I+IP(1)*IP(2)/M) + 1", false, "simd"},
		{"", "c*$* assert do (serial)", free, false, "keeps it serial"},
		{"", "C*$* ASSERT DO PREFER (SERIAL)", free, false, "keeps threads from"},
		{"", "C*$* NOCONCURRENTIZE\n      M = 0", free, false, "keeps threads from"},
		{"", "C*$* NOCONCURRENTIZE\nC*$* CONCURRENTIZE", free, true, ""},
		{"", "CVD$R NOCONCUR\n      M = 0", free, false, "keeps threads from"},
		{"", "C*$* OPTIMIZE(0)", free, false, "keeps it serial"},
		{"", "C*$* MINCONCURRENT(10)", free, true, "sets the least work"},
		{"", "C*$* UNROLL(4)", free, true, ""},
		{"", "C*$* ROUNDOFF(0)", sum, false, "sets the roundoff"},
		{"-pfa", "C*$* ROUNDOFF(2)", sum, true, "sets the roundoff"},
		{"--roundoff=0", "C*$* ROUNDOFF(2)", sum, false, ""},
	} {
		p.write(files{"in.f": routineWith(c.directives, c.body)})
		if got := strings.Contains(p.run("restructure "+c.flags+" in.f"), "OMP PARALLEL"); got != c.threads {
			t.Errorf("%s %q: threads are %v", c.flags, c.directives, got)
		}
		p.says("restructure --report "+c.flags+" in.f | tr -s ' \n' ' '", 0, c.says)
	}
}

func TestMarchChoosesTheMachine(t *testing.T) {
	p := newProject(t, files{"mm.f": `      SUBROUTINE MM(N, A, B, C)
      DOUBLE PRECISION A(N,N), B(N,N), C(N,N)
      DO 10 J = 1, N
      DO 10 K = 1, N
      DO 10 I = 1, N
   10 C(I,J) = C(I,J) + A(I,K)*B(K,J)
      END
`})
	p.write(files{"fc": "#!/bin/sh\nfor a; do case $a in *.f) cat $a;; esac; done\n"})
	tuned := func(words string) string { return p.run("restructure " + words + " -S mm.f") }
	if old := tuned("./fc -march=nehalem"); old != tuned("--machine=x86-64 ./fc -march=znver4") || old == tuned("./fc -march=znver4") {
		t.Error("-march does not act as --machine, or overrides it")
	}
}
