# gfortran puts a big array temporary of constant size on the heap, but under -fopenmp on the stack.
# These programs have no loop to change, and must still run once the launcher has added that flag.
printf '      SUBROUTINE TOUCH(T)\n      DOUBLE PRECISION T(*)\n      PRINT *, T(1)\n      END\n' > touch.f
gfortran -c touch.f || exit 2
bad=
for statement in 'A = TRANSPOSE(A)' 'A = MATMUL(A(:,:2), B(:2,:))' 'A = CSHIFT(A, 1) + B' 'CALL TOUCH(A + B)'; do
    printf '      %s\n' 'DOUBLE PRECISION A(1200,1200), B(1200,1200)' 'COMMON A, B' 'A = 1' 'B = 2' \
        'CALL TOUCH(A)' "$statement" 'CALL TOUCH(A)' END > s.f
    gfortran s.f touch.o -o p && ./p > /dev/null || exit 2
    restructure gfortran s.f touch.o -o p 2> /dev/null || exit 2
    { ./p; } > /dev/null 2>&1 || bad="$bad [$statement]"
done
[ -z "$bad" ] || fail "the stack overflows after the launcher for$bad"
