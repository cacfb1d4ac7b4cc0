# A cross compiler gets threads, and a libmp for its own target.
sample
cross=mips64-linux-gnuabi64
fixed count.f 'CALL MP_SET_NUMTHREADS(3)' 'PRINT *, MP_NUMTHREADS()' END
restructure $cross-gfortran -O2 -c sweep.f 2> log && restructure $cross-gcc -c grow.c 2>> log || fail "$(cat log)"
restructure clang-19 --target=aarch64-linux-gnu -c grow.c -o arm.o 2>> log || fail "$(cat log)"
lacks log .
threaded sweep.o grow.o arm.o
restructure $cross-gfortran -static main.f sweep.o grow.o -o program 2> log || fail "$(cat log)"
prints 500 qemu-mips64 -cpu MIPS64R2-generic ./program
restructure $cross-gfortran count.f sweep.f -o count || fail "libmp does not link"
prints 3 qemu-mips64 -cpu MIPS64R2-generic -L /usr/$cross ./count
