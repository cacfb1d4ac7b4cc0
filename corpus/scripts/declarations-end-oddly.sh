# Wherever the declarations end, a sum gets its new variables, a big local is repaired, and the report says what is so.
fixed table.h 'INTEGER STEP' 'STEP = 2'
fixed outer.h "INCLUDE 'table.h'"
unseen main.f <<'E'
      CALL TOTAL(3000000, T)
      PRINT *, NINT(T)
      END
E
try() {
    {
        printf '      %s\n' 'SUBROUTINE TOTAL(N, T)' 'REAL W(3000000)'
        printf '%s\n' "$@"
        printf '      %s\n' 'DO I = 1, N' 'W(I) = STEP' 'END DO' 'T = 0' 'DO I = 1, N' 'T = T + W(N+1-I)' 'END DO' END
    } > s.F
    survives 6000000 gfortran s.F main.o
    claimed=$(restructure --report=json s.F | grep -c '"threads"')
    written=$(grep -c 'OMP PARALLEL' out/s.F)
    ((claimed == 2 && written == 2)) || fail "after $*, $claimed loops are said to have threads, and $written have"
}
try "      INCLUDE 'outer.h'"
try '#ifndef COARSE' '      INTEGER STEP' '      STEP = 2' '#else' '      STEP = 4' '#endif'
gfortran -fopenmp -DCOARSE out/s.F main.o -o coarse || fail "the other arm does not compile"
prints 12000000 ./coarse
try '      INTEGER STEP; STEP = 1; STEP = STEP + 1'
