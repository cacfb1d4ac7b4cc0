C     An inner loop of IF and GO TO that ends by jumping to the head of
C     the outer one, and a twin that also goes back there early.
      SUBROUTINE SCALE(N, A)
      DOUBLE PRECISION A(20,20)
      J = 0
C     expect: parallel by counted, threads
   10 J = J + 1
      IF (J .GT. N) RETURN
      I = 1
   20 IF (I .GT. N) GO TO 10
      A(I,J) = 2*A(I,J) + J
      I = I + 1
      GO TO 20
      END
      SUBROUTINE TWIN(N, A)
      DOUBLE PRECISION A(20,20)
      J = 0
      I = 0
   10 J = J + 1
      IF (J .GT. N) RETURN
   20 I = I + 1
      IF (A(I,J) .LT. 0) GO TO 10
      A(I,J) = A(I,J) + I
      IF (I .LT. N) GO TO 20
      END
C     --- driver ---
      DOUBLE PRECISION A(20,20)
      DO 20 N = 0, 18, 6
         DO 10 J = 1, 20
         DO 10 I = 1, 20
   10    A(I,J) = MOD(3*I + J, 7) - 1
         CALL TWIN(N, A)
         CALL SCALE(N, A)
   20 PRINT *, SUM(A), A(5,6)
      END
