# A running total of positive steps never decreases, not even at the edges of a scan's blocks.
cat > grid.f <<'E'
      SUBROUTINE GRID(N, DX, X)
      REAL X(N)
      T = 0
      DO I = 1, N
         T = T + DX
         X(I) = T
      END DO
      END
E
cat > main.f <<'E'
      PARAMETER (N = 1000000)
      REAL X(N)
      DX = 0.1
      CALL GRID(N, DX, X)
      PRINT *, COUNT(X(2:) .LT. X(:N-1)), MINVAL(X(2:) - X(:N-1))
      END
E
gfortran -c main.f && gfortran -O2 grid.f main.o -o before && restructure gfortran -O2 grid.f main.o -o after || exit 2
read -r count step < <(./before); ((count == 0)) || exit 2
read -r count step < <(./after)
((count == 0)) || fail "coordinates made of steps of 0.1 go backwards $count times, the worst step being $step"
