package launch_test

import "testing"

func TestBackEndJoinsObjectsAtTheLink(t *testing.T) {
	const fc = "restructure --target=mips4 gfortran "
	p := newProject(t, files{
		"main.f": `      PROGRAM MAIN
      REAL*8 X(100000), BLEND
      DO I = 1, 100000
         X(I) = BLEND(DBLE(I), 1D0)
      END DO
      PRINT '(2F9.2)', X(1), X(100000)
      END
`,
		"lib/blend.f": `      REAL*8 FUNCTION BLEND(X, Y)
      REAL*8 X, Y
      INCLUDE 'weight.h'
      BLEND = X + W*(Y - X)
      END
`,
		"lib/weight.h": "      PARAMETER (W = 0.25)\n",
	})
	p.run(fc + "-c main.f; cd lib; " + fc + "-c blend.f; ar rc libblend.a blend.o")
	const countThreads = "mips64-linux-gnuabi64-nm prog | grep -c 'GOMP_parallel' || true"
	for _, main := range []string{"main.o", "main.f"} {
		p.run(fc + main + " -Llib -lblend -o prog")
		p.prints("OMP_NUM_THREADS=2 "+qemu+"./prog", "1.00 75000.25")
		p.prints(countThreads, "1")
	}
	// An object whose source has changed is linked as it is.
	p.write(files{"lib/weight.h": "      PARAMETER (W = 0.5)\n"})
	p.run("XDG_CACHE_HOME=$PWD/other " + fc + "main.o lib/blend.o -o prog")
	p.prints(qemu+"./prog", "1.00 75000.25")
	p.prints(countThreads, "0")
}
