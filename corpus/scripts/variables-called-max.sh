# New bounds need MAX and MIN, and a routine may have variables of those names.
cat > s.f <<'E'
      SUBROUTINE SWEEP(MAX, MIN, A, B, C)
      REAL A(MAX,MAX), B(MAX,MAX), C(MAX,MAX)
      DO I = 1, MAX
         DO J = MIN, MAX
            A(I,J) = A(I,J) + B(I,J)
         END DO
      END DO
      DO I = 1, MAX
         DO J = 1, MAX
            DO K = 1, MAX
               C(I,J) = C(I,J) + A(I,K)*B(K,J)
            END DO
         END DO
      END DO
      END
      SUBROUTINE FIND(MAX, MIN, X, IX)
      REAL X(MAX)
      INTEGER IX(MAX)
      DO I = 1, MAX
         X(IX(I)) = I
      END DO
      DO I = 1, MAX
         IF (X(I) .LT. 300) GO TO 10
      END DO
   10 MIN = I
      END
E
cat > main.f <<'E'
      REAL A(70,70), B(70,70), C(70,70), X(1000)
      INTEGER IX(1000)
      A = 1
      B = 2
      C = 0
      X = 0
      IX = (/ (1001 - I, I = 1, 1000) /)
      CALL SWEEP(70, 2, A, B, C)
      CALL FIND(1000, M, X, IX)
      PRINT *, INT(C(70,70)), M
      END
E
gfortran -c main.f
survives '416 702' --min-work=0 gfortran s.f main.o
restructure --min-work=0 --report=json s.f > report
for action in interchange pack inspect search; do holds report "\"$action\""; done
