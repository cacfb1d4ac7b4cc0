# The words of a comment must not change a decision. A line for the preprocessor between two loops does.
regions() {
    cat > in.F <<END
      SUBROUTINE TWO(A, B, C, N)
      REAL A(N), B(N), C(N)
      DO I = 1, N
         A(I) = SIN(B(I))
      END DO
$1
      DO I = 1, N
         C(I) = SIN(A(I))
      END DO
      END
END
    restructure in.F | grep -ci 'OMP PARALLEL'
}
[ "$(regions 'C     Step 2')" = 1 ] || fail "the loops do not share a region"
[ "$(regions 'C     Step #2 costs $5')" = 1 ] || fail "a comment splits the region"
[ "$(regions '#define SIN COS')" = 2 ] || fail "the first loop's copy would follow the #define"
