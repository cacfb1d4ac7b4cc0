# A loop that uses the start of a 20 MB work array must not copy all of it on each call.
cat > s.f <<'E'
      SUBROUTINE SMOOTH(M, N, A)
      COMMON /POOL/ W(0:5000000)
      REAL A(M,N)
      W(0) = 0
      DO J = 1, N
         DO I = 1, M
            W(I) = A(I,J)/2
         END DO
         DO I = 1, M
            A(I,J) = W(I) + W(I-1)
         END DO
      END DO
      END
E
cat > main.f <<'E'
      REAL A(200,500)
      A = 0
      CALL CPU_TIME(T0)
      DO K = 1, 300
         CALL SMOOTH(200, 500, A)
      END DO
      CALL CPU_TIME(T1)
      PRINT *, NINT(1000*(T1 - T0)) + 1
      END
E
gfortran -c main.f && gfortran -O3 s.f main.o -o before && restructure gfortran -O3 s.f main.o -o after || exit 2
a=$(./before) b=$(OMP_NUM_THREADS=1 ./after)
((b <= 5*a)) || fail "300 calls take" $b "ms of CPU, not" $a
