C     Each assertion frees a loop. Beside it, a twin has none, or has one
C     that contradicts what can be proved.
      SUBROUTINE CONCUR(N, IP, A, B)
      INTEGER IP(*)
      DOUBLE PRECISION A(*), B(*)
C*$* ASSERT DO (CONCURRENT)
C     expect: parallel by threads
      DO 10 I = 1, N
         A(IP(I)) = A(IP(I)+N) + B(I)
   10 CONTINUE
C     expect: exactly serial
      DO 20 I = 1, N
         A(IP(I)) = A(IP(I)+1) + B(I)
   20 CONTINUE
C*$* ASSERT DO (CONCURRENT)
C     expect: exactly serial
      DO 30 I = 2, N
         B(I) = MOD(3*B(I-1) + B(I), 17D0)
   30 CONTINUE
      END
      SUBROUTINE NAMED(N, IP, A, B)
      INTEGER IP(*)
      DOUBLE PRECISION A(*), B(*)
C*$* ASSERT PERMUTATION (IP)
C     expect: parallel by threads
      DO 10 I = 1, N
         A(IP(I)) = 2*A(IP(I)) + B(I)
   10 CONTINUE
C*$* ASSERT NO RECURRENCE (A)
C     expect: parallel by threads
      DO 20 I = 1, N
         A(IP(I)) = A(IP(I)+N) + 1
   20 CONTINUE
C*$* ASSERT NO RECURRENCE (A)
C     expect: exactly serial
      DO 30 I = 1, N
         B(IP(I)) = B(IP(I)+1) + A(I)
   30 CONTINUE
      END
      SUBROUTINE RELATE(N, M, A, B)
      DOUBLE PRECISION A(*), B(*)
C*$* ASSERT RELATION (M .GE. N)
C     expect: parallel by threads
      DO 10 I = 1, N
         A(I) = A(I+M) + B(I)
   10 CONTINUE
      K = M
C*$* ASSERT RELATION (K .GE. N)
      K = 1
C     expect: exactly serial
      DO 20 I = 1, N
         B(I+K) = MOD(3*B(I) + A(I), 17D0)
   20 CONTINUE
      END
      SUBROUTINE CALLS(N, A, B)
      DOUBLE PRECISION A(*), B(*), T
C*$* ASSERT CONCURRENT CALL
C     expect: parallel by threads
      DO 10 I = 1, N
         CALL TWICE(A(I), T)
         B(I) = B(I) + T
   10 CONTINUE
C     expect: exactly serial
      DO 20 I = 1, N
         CALL TWICE(A(I), T)
   20 CONTINUE
      END
C     Without -pfa, IVDEP speaks of vectors, which may read ahead.
      SUBROUTINE AHEAD(N, IP, A, B)
      INTEGER IP(*)
      DOUBLE PRECISION A(*), B(*)
CDIR$ IVDEP
C     expect: exactly serial
      DO 10 I = 1, N
         A(I) = A(I+IP(I)) + B(I)
   10 CONTINUE
      END
      SUBROUTINE ALIAS(N, A, B)
      DOUBLE PRECISION A(*), B(*)
C*$* ASSERT ARGUMENT ALIASING
      DO 10 I = 1, N
         A(I) = B(I) + 1
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(2000), B(2000), S
      INTEGER IP(900), NV(4)
      DATA NV /0, 1, 37, 900/
      DO 30 IN = 1, 4
         N = NV(IN)
         DO 10 I = 1, 2000
            IF (I .LE. N) IP(I) = N + 1 - I
            A(I) = MOD(I*37 + I/7, 19) - 6
   10    B(I) = MOD(I*11 + I/5, 23) - 9
         CALL CONCUR(N, IP, A, B)
         CALL NAMED(N, IP, A, B)
         CALL RELATE(N, N + 3, A, B)
         CALL CALLS(N, A, B)
         CALL AHEAD(N, IP, A, B)
         CALL ALIAS(N, A(2), A(1))
         S = 0
         DO 20 I = 1, 2000
   20    S = S + (A(I) + 3*B(I))*(MOD(I,251) + 1)
         PRINT *, N, S
   30 CONTINUE
      END
      SUBROUTINE TWICE(X, Y)
      DOUBLE PRECISION X, Y
      Y = 2*X
      X = X + 1
      END
