package launch_test

import "testing"

const crossGfortran = "mips64-linux-gnuabi64-gfortran -march=mips4 "

func TestBackEndObeysFlagsAsGfortranDoes(t *testing.T) {
	p := newProject(t, files{
		"fresh.f": `      DO K = 1, 2
         CALL TALLY(K + 2)
      END DO
      END
      SUBROUTINE TALLY(N)
      INTEGER SMALL(5), BIG(50000), SIZED(N)
      CHARACTER*3 WORD
      PRINT *, M, SUM(SMALL), SUM(BIG), SUM(SIZED), ICHAR(WORD(2:2))
      CALL SPOIL(M, SMALL, BIG, SIZED, WORD)
      END
      SUBROUTINE SPOIL(M, I, J, K, WORD)
      INTEGER I(5), J(9), K(3)
      CHARACTER*3 WORD
      M = 1
      I = 2
      J = 3
      K = 4
      WORD = 'abc'
      END
`,
		"record.f": "      WRITE (9) 1, 2, 3\n      END\n",
		"stop.f":   "      COMMON X\n      X = 1E30\n      X = X*X\n      PRINT *, X\n      STOP\n      END\n",
	})
	for _, flags := range []string{
		"-finit-local-zero fresh.f",
		"-fconvert=little-endian -frecord-marker=8 record.f",
		"-fmax-subrecord-length=8 -fbackslash record.f",
		"-ffpe-summary=none -g -Wall -funroll-loops -O1 stop.f",
		"-ffpe-trap=overflow -ffpe-trap=zero -fno-backtrace stop.f",
	} {
		const run = "; rm -f fort.9; touch fort.9; ulimit -c 0; " + qemu + "./a.out 2>&1 || echo failed; od -tx1 fort.9"
		p.prints("restructure -mips4 "+flags+run, p.run(crossGfortran+flags+run))
	}
}

func TestBackEndRefusesFlagsByName(t *testing.T) {
	p := newProject(t, files{"tab.f": "      PRINT *, 'a\\tb'\n      END\n", "one.c": "int one;\n"})
	for _, flag := range []string{
		"-fbounds-check", "-finit-real=nan", "-ff2c", "-fno-underscoring", "-fno-sign-zero", "-fconvert=sideways",
		"-ftrapv", "-fsanitize=address", "-pg", "-EL", "-march=octeon", "-Wa,-EL", "-fmade-up", "-fbackslash",
	} {
		p.says("restructure --target=mips4 gfortran -c tab.f "+flag, 1, "error: .*"+flag)
	}
	p.says("restructure -S -fvisibility=hidden one.c", 1, "does not support -fvisibility=hidden")
	p.prints("ls", "one.c tab.f")
}

func TestBackEndListsDependencies(t *testing.T) {
	p := newProject(t, files{
		"one.h": "#define ONE 1\n", "one.c": "#include \"one.h\"\nint main(void) { return ONE - 1; }\n",
		"two.F": "#include \"one.h\"\n      PRINT *, ONE\n      END\n",
	})
	p.prints("mkdir o; restructure -c -MMD -MP one.c -o o/1.o; cat o/1.d", "o/1.o: one.c one.h one.h:")
	p.prints("restructure -mips4 -MMD -MT all -MF rules one.c -o one; cat rules", "all: one.c one.h")
	p.says("restructure --target=mips4 gfortran -MD -c two.F; cat two.d", 0, `two\.o: two\.F`, `one\.h`)
}

func TestCompiledOutputSparesSources(t *testing.T) {
	sources := files{
		"main.f": "      INCLUDE 'sizes'\n      INCLUDE 'main.l'\n      END\n", "sizes": "      PARAMETER (N = 1)\n",
		"main.l": "      PARAMETER (M = 1)\n", "other.f": "      END\n",
		"one.c": "#include \"one.s\"\n", "one.s": "int one;\n",
	}
	p := newProject(t, sources)
	p.run("mkdir was; cp *.* sizes was; ln -s other.f link")
	for _, command := range []string{
		"gfortran main.f -o main.f", "gfortran -o other.f main.f", "gfortran main.f -o sizes",
		"gfortran -c main.f -o link",
		"gfortran -pfa list -c main.f", "gfortran -pfa list -WK,-l=main.f -c other.f", "gcc -MD -MF other.f -c one.c",
		"-mips4 -o other.f main.f", "-S main.f -o sizes", "-S one.c", "-c other.f -o one.c",
	} {
		p.says("restructure "+command, 2, "will not be overwritten")
	}
	p.run("for name in $(ls was); do cmp $name was/$name; done")
	for range 2 {
		p.run("restructure -S other.f; restructure gcc -E one.c -o one.i; restructure gfortran other.f")
	}
}
