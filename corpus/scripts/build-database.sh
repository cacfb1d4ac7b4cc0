# -p reads each file under its own command and directory.
mkdir -p src one two build/deep
fixed one/k.h 'INTRINSIC SIN'
fixed two/k.h 'VOLATILE A'
for name in loose tied; do
    fixed src/$name.F "SUBROUTINE $name(N, A)" "INCLUDE 'k.h'" 'KIND A(0:N)' 'DO I = 1, N' 'A(I) = SIN(A(I))' \
        'END DO' END
done
fixed src/main.f 'REAL*8 A(0:200000)' 'A = 1' 'CALL LOOSE(200000, A)' 'CALL TIED(200000, A)' 'PRINT *, A(9)' END
printf 'void grow(int n, T *a)\n{\n    for (int i = 0; i < n; i++)\n        a[i] = 2 * a[i] + 1;\n}\n' > src/grow.in
echo 'subroutine other; end' > src/other.f90
echo 'module kinds; integer, parameter :: wp = BYTES; end' > one/kinds.F90
printf '%s\n' 'subroutine user(a)' 'use kinds' 'real(wp) a(900000)' 'do i = 1, 900000' 'a(i) = sin(a(i))' 'end do' end \
    > src/user.f90
echo '-I../../two -DKIND=REAL*8' > build/deep/flags
cat > build/compile_commands.json <<E
[{"directory": "$PWD/build", "file": "../src/loose.F",
  "command": "restructure --roundoff=0 gfortran -I ../one '-DKIND=DOUBLE PRECISION' -Jdeep -c ../src/loose.F"},
 {"directory": "$PWD/build/deep", "file": "$PWD/src/tied.F",
  "arguments": ["gfortran", "@flags", "-c", "../../src/tied.F"]},
 {"directory": "..", "file": "src/main.f", "command": "gfortran -c src/main.f"},
 {"directory": "$PWD/src", "file": "grow.in",
  "command": "ccache gcc \"-DT=long double\" -MD -MF $PWD/grow.d -x c -c grow.in"},
 {"directory": "$PWD/src", "file": "other.f90", "command": "gfortran -fno-align-commons -c other.f90"},
 {"directory": "$PWD/src", "file": "user.f90", "command": "gfortran -I../two -c user.f90"},
 {"directory": "$PWD/one", "file": "kinds.F90", "command": "gfortran -DBYTES=8 -J../two -c kinds.F90"}]
E
restructure -p build --diff > all 2> log || fail "$(cat log)"
holds all '^\+\+\+ src/loose.F'
holds all '^\+\+\+ src/grow.in'
lacks all '^\+\+\+ src/tied'
holds log 'other.f90 is left out'
(cd src && restructure --report -p=../build/compile_commands.json tied.F) > one.txt || fail "one file is refused"
holds one.txt serial
lacks one.txt loose
restructure --report -p build src/other.f90 2> log && fail "a flag that is not modelled is taken"
restructure -p build src/user.f90 > user.txt || fail "a module's user is refused"
holds user.txt 'omp parallel'
restructure --report -p build one/k.h 2> log && fail "a file that is not listed is taken"
holds log 'no command for one/k.h'
restructure --report -p src 2> log && fail "a missing database is taken"
sed -i 's/ -fno-align-commons//' build/compile_commands.json
restructure verify -p build --threads=2 > log 2>&1 || fail "$(cat log)"
restructure --in-place -p build 2> log
holds src/loose.F 'OMP PARALLEL'
[ ! -e grow.d ] || fail "a file of the build is written"

# CMake's own.
mkdir project && cd project && sample
mv sweep.f sweep.F && sed -i 's/DOUBLE PRECISION/WIDE/' sweep.F
cat > CMakeLists.txt <<'E'
cmake_minimum_required(VERSION 3.20)
project(sample Fortran)
add_executable(sample main.f sweep.F)
target_compile_definitions(sample PRIVATE "WIDE=DOUBLE PRECISION")
E
cmake -G Ninja -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON > log 2>&1 || fail "$(cat log)"
restructure --diff -p build > all || fail "CMake's database is refused"
holds all '^\+\+\+ sweep.F'
