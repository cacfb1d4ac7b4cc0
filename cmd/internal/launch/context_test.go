package launch_test

import (
	"fmt"
	"testing"
)

const (
	caller = `      PROGRAM CALLER
      INTEGER A(1000,2000)
      DO 10 J = 1, 2000
         CALL COLUMN(A(1,J), J)
   10 CONTINUE
      PRINT *, A(1000,2000)
      END
`
	pureColumn = `      SUBROUTINE COLUMN(X, J)
      INTEGER X(1000)
      DO 10 I = 1, 1000
         X(I) = MOD(I + J, 7)
   10 CONTINUE
      END
`
	countingColumn = `      SUBROUTINE COLUMN(X, J)
      INTEGER X(1000), CALLS
      DATA CALLS /0/
      CALLS = CALLS + 1
      DO 10 I = 1, 1000
         X(I) = CALLS
   10 CONTINUE
      END
`
	withContext = "restructure '--context=src/**/*.f' gfortran "
)

// relyingProject has a main.o whose threads rely on the COLUMN of column.o.
func relyingProject(t *testing.T) *project {
	p := newProject(t, files{"src/main.f": caller, "src/lib/column.f": pureColumn, "other/column.f": countingColumn})
	p.run(withContext + "-c src/main.f src/lib/column.f")
	p.expectThreads("main.o", true)
	return p
}

func (p *project) editColumn() {
	p.write(files{"src/lib/column.f": countingColumn})
	p.run(withContext + "-c src/lib/column.f")
}

func TestSourcesOfOneLinkAreOneProgram(t *testing.T) {
	p := newProject(t, files{"main.f": caller, "column.f": pureColumn})
	p.prints("restructure gfortran main.f column.f", "")
	p.agrees("./a.out", "4")
	p.says("nm a.out", 0, `MAIN__._omp_fn`)
	p.run("restructure gfortran -c main.f column.f")
	p.expectThreads("main.o", false)
}

func TestFreshObjectsLinkAnyhow(t *testing.T) {
	p := relyingProject(t)
	p.prints("restructure gfortran main.o column.o; ./a.out; gfortran -fopenmp main.o column.o; ./a.out", "4 4")
	p.write(files{"src/lib/column.f": "C     A new comment changes no summary.\n" + pureColumn})
	p.prints(withContext+"-c src/lib/column.f; ar rc libcolumn.a column.o; restructure gfortran main.o -L. -lcolumn; ./a.out", "4")
	p.prints("restructure gfortran -shared -o lib.so $("+withContext+"-fPIC -c src/main.f src/lib/column.f; echo main.o column.o)", "")
}

func TestAStaleObjectIsRebuilt(t *testing.T) {
	p := relyingProject(t)
	p.editColumn()
	p.says("gfortran -fopenmp -Wl,--gc-sections main.o column.o", 1, "undefined reference to .restructure.summary.column_")
	p.says("mkdir elsewhere; cd elsewhere; restructure gfortran ../main.o ../column.o", 0, "main.o is stale: it relies on column_")
	p.agrees("elsewhere/a.out", "2000")
	p.prints("restructure gfortran main.o column.o", "")
}

func TestAStaleMemberIsRebuilt(t *testing.T) {
	p := relyingProject(t)
	p.editColumn()
	p.says("ar rc liball.a column.o main.o; rm *.o; restructure gfortran -L . -l all", 0, `liball.a\(main.f\) is stale`)
	p.agrees("./a.out", "2000")
}

func TestAnotherDefinitionMakesAnObjectStale(t *testing.T) {
	p := relyingProject(t)
	p.run("ar rc libcolumn.a column.o; gfortran -c other/column.f -o mine.o")
	p.says("restructure gfortran main.o mine.o libcolumn.a", 0, "stale")
	p.agrees("./a.out", "2000")
	p.expectThreads("main.o", true) // it is still right for the library
}

func TestRivalDefinitions(t *testing.T) {
	p := newProject(t, files{"src/main.f": caller, "src/column.f": pureColumn, "src/column_vec.f": pureColumn + "      SUBROUTINE MORE\n      END\n"})
	p.prints(withContext+"-c src/*.f; restructure gfortran main.o column.o; ./a.out; restructure gfortran main.o column_vec.o; ./a.out", "4 4")
	p.expectThreads("main.o", true)
	p.says("gfortran -fopenmp main.o column.o", 1, "link_through_the_launcher")
}

func TestTheLinkChoosesAmongRivals(t *testing.T) {
	p := newProject(t, files{"src/main.f": caller, "src/pure.f": pureColumn, "src/counting.f": countingColumn})
	p.run(withContext + "-c src/*.f; restructure gfortran main.o pure.o -o pure; restructure gfortran main.o counting.o -o counting")
	p.expectThreads("main.o", false)
	p.expectThreads("pure", true)
	p.expectThreads("counting", false)
	p.prints("./pure; ./counting", "4 2000")
	p.prints("rm -r src; restructure gfortran main.o pure.o; ./a.out", "4")
}

func TestAStaleObjectIsRefused(t *testing.T) {
	p := relyingProject(t)
	p.editColumn()
	p.write(files{"src/main.f": "      END\n"})
	p.says("restructure gfortran main.o column.o", 1, "error: main.o is stale.*cannot be rebuilt here: src/main.f has changed")
	p.says("rm src/main.f; restructure gfortran main.o column.o", 1, "cannot read src/main.f")
	p.prints("ls", "column.o main.o other src")
}

func TestObjectsThatHoldNoRecordRelyOnNothing(t *testing.T) {
	p := relyingProject(t)
	p.says(withContext+"-S src/main.f; grep -c GOMP_parallel main.s", 1, "^0\n$")
	p.says("restructure --context=nowhere/*.f gfortran -c src/main.f", 0, "matches no file")
}

func TestALargeContextIsIndexed(t *testing.T) {
	sources := files{"src/caller.f": "      SUBROUTINE CALLER" + caller[len("      PROGRAM CALLER"):], "src/column.f": pureColumn}
	for i := range 40 {
		sources[fmt.Sprintf("src/s%d.f", i)] = fmt.Sprintf("      SUBROUTINE S%d\n      END\n", i)
	}
	p := newProject(t, sources)
	p.prints(withContext+"-c src/caller.f; mv caller.o first.o; ls $XDG_CACHE_HOME/restructure | wc -l", "1")
	p.run(withContext + "-c src/caller.f; cmp caller.o first.o")
	p.expectThreads("caller.o", true)

	p.write(files{"src/column.f": "      END\n", "src/s7.f": pureColumn})
	p.run(withContext + "-c src/caller.f; grep -q src/s7.f caller.o")
	p.run("echo damaged | tee $XDG_CACHE_HOME/restructure/*; " + withContext + "-c src/caller.f; grep -q src/s7.f caller.o")
}

// TestARecordOfVersionOne links an object whose record has no plan, and digests that only its own release could make.
func TestARecordOfVersionOne(t *testing.T) {
	p := newProject(t, files{"main.f": caller, "column.f": countingColumn})
	p.write(files{"record": `{"Dir":"` + p.dir + `","Source":"main.f",` +
		`"Words":["--context=*.f","gfortran","-c","main.f"],` +
		`"Defines":[{"symbol":"MAIN__","path":"main.f","digest":"01"}],` +
		`"Relies":[{"symbol":"column_","path":"column.f","digest":"02"}],"Blocks":null,"SerialCalls":false}`})
	p.run("sed 's/PRINT .*/PRINT *, 0/' main.f > old.f; gfortran -c old.f")
	p.run("objcopy --add-section .restructure=record old.o main.o")
	p.run("rm old.f; cp main.o old.o; restructure '--context=*.f' gfortran -c column.f")
	p.says("restructure gfortran main.o column.o", 0, "main.o is stale")
	p.agrees("./a.out", "2000")
	p.says("touch -d tomorrow main.f; restructure gfortran old.o column.o", 1, "main.f has changed")
}
