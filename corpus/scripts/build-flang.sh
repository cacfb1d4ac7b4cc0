# flang takes neither C nor gcc's prefix maps, under any name.
sample
launches 500 flang-new-19 -O2 sweep.f main.f
threaded launched

mkdir src inc
fixed inc/kind.h 'DOUBLE PRECISION A(M,N)'
sed "2s/.*/      INCLUDE 'kind.h'/" sweep.f > src/sweep.F
fixed count.f 'CALL MP_SET_NUMTHREADS(3)' "PRINT *, MP_NUMTHREADS()$(printf '%60s' '+ 1')" END
wrapper fc 'exec flang-new-19 -Iinc "$@"'
restructure ./fc -g -c src/sweep.F 2> log || fail "$(cat log)"
lacks log .
threaded sweep.o
restructure ./fc -c main.f && restructure ./fc main.o sweep.o -o apart || fail "the objects do not link"
prints 500 ./apart
launches 4 ./fc -ffixed-line-length=132 count.f

# It obeys directives whatever the suffix, and writes them when CMake has it preprocess.
fixed chosen.f 'SUBROUTINE CHOSEN(N, A)' 'REAL A(N)' '#if 1' '#define BACK 1' '#else' '#define BACK 0' '#endif' \
    'DO I = 2, N' 'A(I) = SIN(A(I-BACK))' 'END DO' END
sed -i 's/^ *#/#/' chosen.f
./fc -E sweep.f -o sweep-pp.f
restructure ./fc -c chosen.f sweep-pp.f 2> log || fail "$(cat log)"
lacks log .
threaded sweep-pp.o
restructure verify --fc=flang-new-19 --threads=2 main.f sweep.f > log 2>&1 || fail "$(cat log)"
