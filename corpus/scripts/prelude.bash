# What every script may use. A script starts in an empty folder, with restructure on its PATH.
export OMP_WAIT_POLICY=passive OMP_NUM_THREADS=2 LC_ALL=C
ulimit -c 0

fail() {
    echo "line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# fixed FILE LINE... writes statements in fixed form.
fixed() { printf '      %s\n' "${@:2}" > "$1"; }

# unseen FILE compiles standard input as it is, to make callers that restructure cannot see.
unseen() { cat > "$1" && gcc -w -c "$@" || fail "$1 does not compile"; }

# holds FILE PATTERN and lacks FILE PATTERN look for an extended regular expression, in any case.
holds() { grep -Eiq -- "$2" "$1" || fail "$1 lacks '$2':"$'\n'"$(cat "$1")"; }
lacks() { ! grep -Eiq -- "$2" "$1" || fail "$1 holds '$2':"$'\n'"$(cat "$1")"; }

# prints WORDS COMMAND... runs a program, which must succeed and print those words.
prints() {
    local got
    got=$(timeout 20 "${@:2}") || fail "${*:2} exits with $? at $OMP_NUM_THREADS threads"
    got=$(xargs <<< "$got")
    [ "$got" = "$1" ] || fail "${*:2} prints '$got' at $OMP_NUM_THREADS threads, not '$1'"
}

# survives WORDS [--FLAG...] COMPILER ARG... builds ./original, and ./rewritten from the sources as they are
# restructured into out/. Both must print the words, and a second restructuring must change nothing.
survives() {
    local want=$1 ours=() sources=() others=() word
    shift
    while [[ $1 = --* ]]; do ours+=("$1") && shift; done
    for word in "${@:2}"; do
        case $word in
        *.[cfF] | *.[fF]90) sources+=("$word") ;;
        -D* | -ffpe-trap=* | -frecursive | -fopenmp | -fwrapv | -fno-strict-* | -fshort-enums | -fdec* | -trigraphs)
            ours+=("$word") others+=("$word") ;;
        *) others+=("$word") ;;
        esac
    done
    "$@" -w -o original || fail "the original does not compile"
    prints "$want" ./original
    rm -rf out again
    restructure "${ours[@]}" --out-dir out "${sources[@]}" || fail "the sources are refused"
    "$1" -w -fopenmp -I. "${sources[@]/#/out/}" "${others[@]}" -o rewritten || fail "the output does not compile"
    prints "$want" ./rewritten
    OMP_NUM_THREADS=7 prints "$want" ./rewritten
    (cd out && restructure "${ours[@]}" -I.. --out-dir ../again "${sources[@]}") || fail "the output is refused"
    diff -r out again || fail "restructuring the output changes it again"
}

# launches WORDS [--FLAG...] COMPILER ARG... builds ./launched through the launcher. It must print the words.
launches() {
    restructure "${@:2}" -w -o launched || fail "the launcher fails"
    prints "$1" ./launched
}

# sample writes a program that prints 500: main.f, sweep.f and grow.c. The last two gain threads.
sample() {
    fixed sweep.f 'SUBROUTINE SWEEP(M, N, A)' 'DOUBLE PRECISION A(M,N)' 'DO J = 2, N' 'DO I = 1, M' \
        'A(I,J) = A(I,J) + A(I,J-1)' 'END DO' 'END DO' END
    fixed main.f 'DOUBLE PRECISION A(2000,500)' 'SAVE A' 'A = 1' 'CALL SWEEP(2000, 500, A)' 'PRINT *, INT(A(7,500))' END
    printf 'void grow(int n, double *a)\n{\n    for (int i = 0; i < n; i++)\n        a[i] = 2 * a[i] + 1;\n}\n' > grow.c
}

# threaded FILE... and serial FILE... look for calls of OpenMP's library in objects, libraries or programs.
threaded() { for file; do nm "$file" | grep -Eq 'GOMP_parallel|kmpc_fork' || fail "$file has no threads"; done; }
serial() { for file; do ! nm "$file" | grep -Eq 'GOMP_|kmpc_' || fail "$file has threads"; done; }

# wrapper NAME LINE... writes a shell script.
wrapper() { printf '%s\n' '#!/bin/sh' "${@:2}" > "$1" && chmod +x "$1"; }
