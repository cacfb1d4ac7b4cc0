# ccache hits on either side of the launcher, and still sees an edit.
sample
export CCACHE_DIR=$PWD/cache TMPDIR=$PWD/tmp
mkdir tmp
echo '#define STEP 1' > step.h
sed -i '1i #include "step.h"
s/+ 1/+ STEP/' grow.c

# hits COMMAND... compiles three times. The last two come from the cache.
hits() {
    ccache -Cz > /dev/null
    for run in 1 2 3; do
        rm -f grow.o grow.d
        "$@" -O2 -g -MD -c grow.c || fail "$* fails"
        threaded grow.o
        holds grow.d ' grow.c'
        lacks grow.d restructure-
    done
    prints 2 awk '/^(direct|preprocessed)_cache_hit/ { n += $2 } END { print n }' <(ccache --print-stats)
    cp grow.o before.o
    sed -i 's/$/1/' step.h
    "$@" -O2 -g -MD -c grow.c
    ! cmp -s grow.o before.o || fail "$* misses an edit"
}
hits restructure ccache gcc
hits restructure ccache clang-19
hits ccache restructure gcc
hits ccache restructure --roundoff=0 gcc
PATH=/usr/lib/ccache:$PATH hits restructure gcc
CCACHE_PREFIX=restructure hits ccache gcc

# Equal commands at one time do not share a copy.
for folder in a b c; do
    mkdir $folder && sed "s/grow/grow_$folder/" grow.c > $folder/grow.c
    (cd $folder && restructure ccache gcc -I.. -c grow.c) &
done
wait
for folder in a b c; do holds <(nm $folder/grow.o) "T grow_$folder"; done
prints '' ls tmp
