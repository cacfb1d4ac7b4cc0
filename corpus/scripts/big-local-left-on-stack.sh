# gfortran keeps big locals static until -fopenmp is given. None of these may end up on the stack.
printf '      SUBROUTINE TOUCH(T)\n      REAL T(*)\n      T(1) = 1\n      END\n' > touch.f
gfortran -c touch.f || exit 2
bad=
try() {
    name=$1; shift
    printf '      %s\n' 'CALL S' 'END' 'SUBROUTINE S' "$@" 'END' > s.f
    gfortran s.f touch.o -o p && ./p || exit 2
    restructure s.f -o out.f 2> said && gfortran -fopenmp out.f touch.o -o p || exit 2
    { ./p; } > /dev/null 2>&1 || bad="$bad $name"
}
try real-parameter 'PARAMETER (N = 3E6)' 'REAL A(N)' 'CALL TOUCH(A)'
try length-over-step 'PARAMETER (XL = 3000., DX = 1E-3, N = NINT(XL/DX))' 'REAL A(N)' 'CALL TOUCH(A)'
try derived-array 'TYPE PT' 'REAL X, Y, Z' 'END TYPE' 'TYPE(PT) Q(1000000)' 'CALL TOUCH(Q)'
try derived-scalar 'TYPE GRID' 'REAL V(3000000)' 'END TYPE' 'TYPE(GRID) Q' 'CALL TOUCH(Q%V)'
try block 'BLOCK' 'REAL A(3000000)' 'CALL TOUCH(A)' 'END BLOCK'
try size-of-another 'REAL B(3000000), A(SIZE(B))' 'CALL TOUCH(A)'
[ -z "$bad" ] || fail "the stack overflows for:$bad"
