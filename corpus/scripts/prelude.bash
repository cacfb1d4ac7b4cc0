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
        *.[cfF]) sources+=("$word") ;;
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
