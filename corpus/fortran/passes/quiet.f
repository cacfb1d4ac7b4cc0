C     Callees that initialize themselves, trace, or check arguments.
C     Each twin differs in one point.
      SUBROUTINE EACH(N, K, A)
      INTEGER K(N)
      DOUBLE PRECISION A(N), TABLED, AGAIN, TRACED, CHATTY
      COMMON /DEBUG/ LEVEL
C     expect: parallel by firstcall
      DO 10 I = 1, N
   10 A(I) = TABLED(K(I))
C     expect: exactly serial
      DO 20 I = 1, N
   20 A(I) = A(I) + AGAIN(K(I))
C     expect: conditional by unswitch
      DO 30 I = 1, N
   30 A(I) = A(I) + TRACED(K(I), N)
C     expect: exactly serial
      DO 40 I = 1, N
   40 A(I) = A(I) + CHATTY(K(I))
      END
      SUBROUTINE LATE(N, K, A)
      INTEGER K(N)
      DOUBLE PRECISION A(N), FIRSTK
C     expect: exactly serial
      DO 10 I = 1, N
   10 IF (K(I) .GT. 8) A(I) = FIRSTK(I)
      END
      DOUBLE PRECISION FUNCTION TABLED(K)
      LOGICAL FIRST
      DIMENSION T(10)
      SAVE
      DATA FIRST /.TRUE./
      IF (FIRST) THEN
         PRINT *, 'TABLE'
         DO 10 I = 1, 10
   10    T(I) = I*K
         FIRST = .FALSE.
      END IF
      TABLED = T(K)
      END
      DOUBLE PRECISION FUNCTION AGAIN(K)
      SAVE
      DATA INIT /0/
      IF (INIT .EQ. 0) THEN
         T = K
         INIT = 1
      END IF
      IF (K .EQ. 3) INIT = 0
      AGAIN = T
      END
      DOUBLE PRECISION FUNCTION FIRSTK(K)
      SAVE
      DATA INIT /0/
      IF (INIT .EQ. 0) THEN
         T = K
         INIT = 1
      END IF
      FIRSTK = T
      END
      DOUBLE PRECISION FUNCTION TRACED(K, N)
      COMMON /DEBUG/ IPRINT
      IF (IPRINT .GT. 1) PRINT *, K
      IF (N .GT. 100000) STOP 'N'
      TRACED = K*K
      END
      DOUBLE PRECISION FUNCTION CHATTY(K)
      COMMON /DEBUG/ IPRINT
      IF (IPRINT .GT. 5) PRINT *, K
      IPRINT = K - 4
      CHATTY = K
      END
C     --- driver ---
      PROGRAM MAIN
      INTEGER K(300)
      DOUBLE PRECISION A(300), S
      COMMON /DEBUG/ LEVEL
      DO 10 I = 1, 300
   10 K(I) = MOD(7*I,10) + 1
      DO 30 L = 0, 2
         LEVEL = L
         CALL EACH(300 - 145*L, K, A)
         CALL LATE(300, K, A)
         S = 0
         DO 20 I = 1, 300
   20    S = S + A(I)*I
         PRINT *, S
   30 CONTINUE
      END
