# The plain command takes the flags of a build, and refuses slips and what it cannot model.
sample
restructure --report sweep.f grow.c > want
restructure --report -g -ggdb3 -w -Wall -Wno-unused -Werror=implicit -fPIC -pipe -pthread -pedantic -O2 -mtune=generic \
    -fallow-argument-mismatch -fallow-invalid-boz -fdollar-ok -fbackslash -finit-local-zero -fconvert=big-endian \
    -frecord-marker=4 -funroll-loops -fno-tree-vrp -fcheck=bounds --param max-unroll-times=2 --std=gnu17 --coverage \
    -MD -MF x.d -Jmod -isystem inc -L. -lm -Wl,-z,now sweep.f grow.c > got || fail "a flag is refused"
diff want got || fail "the flags change the report"
[ ! -e x.d ] || fail "a file is written"

refused() {
    restructure --report "${@:2}" sweep.f > got 2> log
    [ $? = 2 ] || fail "${*:2} is taken"
    holds log "$1"
}
for flag in --roundof=0 -roundoff=0 -min-work=0 -machine=zen3 -diff -only=SWEEP -fdefault-real8 -E; do
    refused 'unknown flag' $flag
done
for flag in -m32 -fpack-struct -freal-4-real-8; do refused 'not supported' $flag; done
printf 'subroutine s(a)\nreal a(900000)\ndo i = 1, 900000 %140s\na(i) = sin(a(i))\nend do\nend\n' ', 1' > free.f
restructure -ffree-form -ffree-line-length-none -std=f2018 -Jmods free.f > out || fail "-ffree-form is refused"
holds out '^ *!\$omp parallel'
restructure -x f95 -ffree-line-length-0 - < free.f | cmp - out || fail "-x f95 reads another form"
restructure -ffree-form free.f 2> log && fail "a line that is too long is taken"
fixed slash.f "PRINT *, 'A\\n'" END
restructure -fbackslash slash.f 2> log && fail "an escape is taken"

# Those that choose macros and headers count.
mkdir inc
printf '#if defined __AVX2__ && defined _REENTRANT && X == 2\n#define OK\n#endif\n' > inc/ok.h
printf '#include <ok.h>\n#ifndef OK\n#error\n#endif\n' > probe.c
restructure -isystem inc -D__AVX2__ -pthread -Wp,-DX=2 probe.c > got || fail "the flags do not count"
