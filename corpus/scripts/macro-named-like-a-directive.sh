# Traditional cpp expands macros in C$OMP lines.
cat > wave.F <<'E'
      SUBROUTINE WAVE(N, A)
      REAL A(N)
      DO 10 I = 1, N
         A(I) = SIN(A(I))
   10 CONTINUE
      END
E
restructure -DPARALLEL wave.F > out.F || exit 2
gfortran -DPARALLEL -fopenmp -c out.F 2> log ||
    fail "under -DPARALLEL the output does not compile: $(grep Error log | head -1)"
