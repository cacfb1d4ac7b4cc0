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
