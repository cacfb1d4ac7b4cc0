# Apple's clang rejects -fopenmp, some compilers ignore it, and clang is often installed without the library.
sample
echo 'int printf(const char *, ...); void grow(int, double *);
int main(void) { double a[2] = {1, 2}; grow(2, a); printf("%g\n", a[1]); }' > use.c
wrapper rejects 'case " $* " in *" -fopenmp "*) echo "unsupported option" >&2; exit 1; esac' 'exec gcc "$@"'
wrapper ignores 'for a; do shift; [ "$a" = -fopenmp ] || set -- "$@" "$a"; done' 'exec gcc "$@"'
wrapper headless 'exec clang-19 -nobuiltininc "$@"'
for cc in ./rejects ./ignores ./headless; do
    CC=$cc restructure --report grow.c > report || fail "$cc gives no report"
    holds report parallel
    restructure $cc -c grow.c 2> log || fail "$(cat log)"
    holds log 'untouched: .* has no OpenMP'
    launches 5 $cc use.c grow.o
    serial launched
done
