# The rewritten routine is right only for the shift that the main program passed at the time.
# It must stay right after an edit of the caller.
cat > slide.f <<'E'
      SUBROUTINE SLIDE(N, K, A)
      DOUBLE PRECISION A(*)
      DO I = 1, N
         A(I+K) = A(I) + 1
      END DO
      END
E
cat > main.f <<'E'
      DOUBLE PRECISION A(1000001)
      A = 0
      CALL SLIDE(1000000, 0, A)
      PRINT *, A(1000000)
      END
E
restructure --in-place main.f slide.f || exit 2
sed -i 's/1000000, 0, A/1000000, 1, A/' main.f
gfortran -O2 main.f slide.f -o serial && gfortran -O2 -fopenmp main.f slide.f -o threaded || exit 2
want=$(./serial) got=$(./threaded)
[ "$got" = "$want" ] || fail "after an edit of the caller it prints" $got "not" $want
