# Our calls of OpenMP, libmp, and the symbols of routines and blocks follow the compiler's naming.
sample
fixed big.f 'SUBROUTINE BIG_ONE(K)' 'INTEGER W(4000000)' 'W = K' 'K = W(K) + 1' END
fixed count.f 'K = 2' 'CALL BIG_ONE(K)' 'CALL MP_SET_NUMTHREADS(K)' 'PRINT *, MP_NUMTHREADS()' END
for flags in -ff2c -fsecond-underscore -fno-underscoring '-ff2c -fno-second-underscore -fdefault-integer-8'; do
    # The output needs nothing from the launcher, and can be read again.
    rm -rf out again
    restructure $flags --out-dir out sweep.f && restructure $flags big.f -o out/big.f || fail "$flags is refused"
    holds out/sweep.f OMP_GET_MAX_THREADS
    holds out/big.f NEST_LOCK
    gfortran $flags -Wall -Werror -fopenmp out/sweep.f out/big.f main.f -o plain || fail "$flags does not link"
    prints 500 ./plain
    (cd out && for file in *.f; do restructure $flags --out-dir ../again $file; done)
    diff -r out again || fail "restructuring the output changes it again"
    restructure gfortran $flags -c big.f && launches 3 gfortran $flags count.f big.o
done

# Of two C functions, and two C variables, the naming picks one.
cat > steps.c <<'E'
int the_sum_, the_sum__, the_sum;
void one_step_(int *k) { *k += 1; }
void one_step__(int *k) { *k = ++the_sum__; }
void one_step(int *k) { *k = ++the_sum; }
E
fixed calls.f 'SUBROUTINE CALLS(N, K)' 'INTEGER K(N)' 'DO I = 1, N' 'CALL ONE_STEP(K(I))' 'END DO' END
fixed block.f 'SUBROUTINE BLOCK(N, K)' 'INTEGER K(N)' 'COMMON /THE_SUM/ L' 'DO I = 1, N' 'CALL PEEK(K(I))' 'L = I' \
    'END DO' END
verdict() { restructure --report=json "$@" | grep -Eom1 'parallel|conditional|partial|serial'; }
[ "$(verdict calls.f steps.c)" = parallel ] || fail "one underscore"
[ "$(verdict -ff2c calls.f steps.c)" = serial ] || fail "two underscores"
[ "$(verdict -fno-underscoring calls.f steps.c)" = serial ] || fail "no underscore"
echo 'extern int the_sum__; void peek_(int *k) { *k = the_sum__; }' > peek.c
[ "$(verdict -ff2c block.f peek.c)" = serial ] || fail "a block with two underscores"
