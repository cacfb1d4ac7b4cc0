package launch_test

import "testing"

// modular has a loop that needs a module's declarations, in fill, and one that needs a procedure's body too, in main.
var modular = files{
	"lib/state.F90": `module state
#ifdef SHARED
  integer, pointer :: a(:), b(:)
#else
  integer, allocatable :: a(:), b(:)
#endif
  integer :: calls = 0
contains
  subroutine start(n)
    allocate (a(n), source=1)
#ifdef SHARED
    b => a
#else
    b = a
#endif
  end subroutine
  integer function law(i)
    law = mod(i, 7)
  end function
end module
`,
	"fill.f90": `subroutine fill(n)
  use state
  do i = 2, n
    a(i) = mod(b(i-1) + i, 1000)
  end do
end
`,
	"main.f90": `use state
call start(2000000)
call fill(2000000)
do i = 1, 2000000
  b(i) = a(i) + law(i)
end do
print *, b(1999999)
end
`,
}

const compileState = "restructure gfortran -Jmods -c lib/state.F90 "

func TestModulesAcrossCompilations(t *testing.T) {
	p := newProject(t, modular)
	const link = "restructure -show gfortran state.o fill.o main.o"
	p.run("mkdir mods; " + compileState + "; restructure gfortran -Imods -c fill.f90 main.f90")
	p.expectThreads("fill.o", true)
	p.expectThreads("main.o", false)
	// The link needs no cache to find the module.
	p.says("rm -r $XDG_CACHE_HOME/*; "+link, 0, `-c -o \S+/main\.o`)
	p.agrees("./a.out", "1")

	// This edit leaves the module file as it is, so make would not compile its users.
	p.run(`sed -i 's/law = .*/calls = mod(3*calls + i, 11); law = calls/' lib/state.F90`)
	p.run(compileState + "; " + link)
	p.agrees("./a.out", p.run("gfortran -fopenmp -Imods state.o fill.f90 main.f90 -o serial; ./serial"))
	p.prints("find . -name '*mod*' -type f", "./mods/state.mod")
}

func TestAModuleIsReadAsItsFileWasMade(t *testing.T) {
	p := newProject(t, modular)
	const compileFill = "restructure gfortran -Imods -c fill.f90 "
	p.run("mkdir mods; " + compileState + "; " + compileFill + "; gfortran -Imods -c main.f90")
	// The module file is now one that the launcher has not seen being made.
	p.run("gfortran -DSHARED -Jmods -c lib/state.F90; " + compileFill)
	p.expectThreads("fill.o", false)
	// Under this command's flags the source would give another.
	p.run("restructure '--context=lib/*' gfortran -Imods -c fill.f90")
	p.expectThreads("fill.o", false)
	p.run("gfortran -Jmods -c lib/state.F90; rm -r $XDG_CACHE_HOME/*")
	p.run("restructure '--context=lib/*' gfortran -Imods -c fill.f90")
	p.expectThreads("fill.o", true)
	p.run(compileState + "; echo >> lib/state.F90; " + compileFill)
	p.expectThreads("fill.o", false)
}

func TestThreadsLeaveAModuleFileAsItWas(t *testing.T) {
	p := newProject(t, files{"m.f90": `module m
contains
  real(8) function total(x, n)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    total = 0
    do i = 1, n
      total = total + sqrt(x(i))
    end do
  end function
end module
`})
	p.run(`gfortran -fsyntax-only m.f90; zcat m.mod | grep -q IMPLICIT_PURE
		touch -t 200001010000 m.mod; cp -p m.mod plain
		restructure gfortran -c m.f90; cmp m.mod plain; [ ! m.mod -nt plain ]`)
	p.expectThreads("m.o", true)
}
