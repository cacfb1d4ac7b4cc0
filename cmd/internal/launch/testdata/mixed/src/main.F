      PROGRAM MIXED
      USE REPORT
      INCLUDE 'grid.inc'
      INTEGER*8 TOTAL
      DO 10 J = 1, N
         CALL COLUMN(A(1,J), M, J * FACTOR)
   10 CONTINUE
      CALL SMOOTH
      CALL SHOW(TOTAL(A, M * N))
      END
