# The program's own threads call a routine with a big local, by way of another. No two calls may share it.
cat > main.f <<'E'
      INTEGER R(40)
C$OMP PARALLEL DO
      DO J = 1, 40
         CALL OUTER(J, R(J))
      END DO
      PRINT *, SUM(R)
      END
E
cat > work.f <<'E'
      SUBROUTINE OUTER(K, R)
      INTEGER R
      CALL INNER(K, R)
      END
      SUBROUTINE INNER(K, R)
      INTEGER R, W(0:99999)
      W = K
      R = 0
      DO 10 I = 0, 99999
         IF (W(I) .NE. K) RETURN
   10 CONTINUE
      R = K
      END
E
survives 820 gfortran -fopenmp main.f work.f
lacks out/work.f 'SAVE|CRITICAL'

# With the threads out of sight, the routine must be safe for them all the same.
gfortran -fopenmp -c main.f && restructure work.f -o alone.f && gfortran -fopenmp alone.f main.o -o alone || exit 2
OMP_NUM_THREADS=7 prints 820 ./alone

# With no threads at all, the calls need not take turns.
sed -i '/OMP/d' main.f
survives 820 gfortran main.f work.f
lacks out/work.f CRITICAL
