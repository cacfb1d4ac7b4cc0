C     The place of a minimum in two dimensions, with ties and with NaNs.
C     A jump past the update takes a NaN, and then whatever follows it.
C     RUNNER keeps the minimum before the last, which blocks would miss.
      SUBROUTINE M1(N, M, A, IM, JM, AM)
      DOUBLE PRECISION A(N,M), AM
      AM = A(1,1)
      IM = 1
      JM = 1
C     expect: parallel by select
      DO 20 J = 1, M
      DO 10 I = 1, N
         IF (A(I,J) .GE. AM) GO TO 10
         AM = A(I,J)
         IM = I
         JM = J
   10 CONTINUE
   20 CONTINUE
      END
      SUBROUTINE M2(N, M, A, IM, JM, AM)
      DOUBLE PRECISION A(N,M), AM
      AM = 1D30
C     expect: parallel by select
      DO 10 J = 1, M
      DO 10 I = 1, N
         IF (.NOT. (A(I,J) .LT. AM)) GO TO 10
         AM = A(I,J)
         IM = I
         JM = J
   10 CONTINUE
      END
      SUBROUTINE M3(N, M, A, IM, JM)
      DOUBLE PRECISION A(N,M)
      IM = 1
      JM = 1
C     expect: parallel by select
      DO 10 J = 1, M
      DO 10 I = 1, N
         IF (A(I,J) .GE. A(IM,JM)) GO TO 10
         IM = I
         JM = J
   10 CONTINUE
      END
      SUBROUTINE M4(N, M, A, IM, JM, AM)
      DOUBLE PRECISION A(N,M), AM, T
      AM = 1D30
C     expect: parallel by select
      DO 10 J = 1, M
      DO 10 I = 1, N
         T = ABS(A(I,J))
         IF (T - AM) 5, 10, 10
    5    AM = T
         IM = I
         JM = J
   10 CONTINUE
      END
      SUBROUTINE M5(N, M, A, IM, JM, AM)
      DOUBLE PRECISION A(N,M), AM
      AM = 1D30
C     expect: parallel by select
      DO 10 J = 1, M
      DO 10 I = 1, N
         IF (AM .LE. A(I,J)) GO TO 10
         IM = I
         JM = J
         AM = A(IM,JM)
   10 CONTINUE
      END
      SUBROUTINE RUNNER(N, M, A, IM, JM, AM)
      DOUBLE PRECISION A(N,M), AM
      IM = 1
      JM = 1
C     expect: exactly serial
      DO 10 J = 1, M
      DO 10 I = 1, N
         IF (A(I,J) .GE. A(IM,JM)) GO TO 10
         AM = A(IM,JM)
         IM = I
         JM = J
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(7,200), AM, Z
      Z = 0
      DO 30 NAN = 0, 1400, 70
      DO 30 KIND = 1, 6
         DO 10 J = 1, 200
         DO 10 I = 1, 7
            A(I,J) = MOD(I*I*7 + I*J*J, 53) + J/20
            IF (7*(J-1) + I .EQ. NAN) A(I,J) = Z/Z
   10    CONTINUE
         IM = 0
         JM = 0
         AM = 0
         IF (KIND .EQ. 1) CALL M1(7, 200, A, IM, JM, AM)
         IF (KIND .EQ. 2) CALL M2(7, 200, A, IM, JM, AM)
         IF (KIND .EQ. 3) CALL M3(7, 200, A, IM, JM)
         IF (KIND .EQ. 4) CALL M4(7, 200, A, IM, JM, AM)
         IF (KIND .EQ. 5) CALL M5(7, 200, A, IM, JM, AM)
         IF (KIND .EQ. 6) CALL RUNNER(7, 200, A, IM, JM, AM)
         IF (AM .NE. AM) AM = -1
   30 PRINT *, NAN, KIND, IM, JM, AM
      END
