C     A triangular solve for many right-hand sides, with loops made of
C     IF and GO TO and a statement function for subscripts.
      SUBROUTINE FORWRD(N, NRHS, T, X)
      DOUBLE PRECISION T(*), X(*), S
      LOC(I,J) = I + (J - 1)*N
      J = 0
   10 J = J + 1
      IF (J .GT. NRHS) RETURN
      I = 1
   20 IF (I .GT. N) GO TO 10
      S = X(LOC(I,J))
      K = 1
   30 IF (K .GE. I) GO TO 40
      S = S - T(LOC(I,K))*X(LOC(K,J))
      K = K + 1
      GO TO 30
   40 X(LOC(I,J)) = S/T(LOC(I,I))
      I = I + 1
      GO TO 20
      END
C     --- plain ---
      SUBROUTINE FORWRD(N, NRHS, T, X)
      DOUBLE PRECISION T(N,N), X(N,NRHS)
      DO 20 J = 1, NRHS
      DO 20 I = 1, N
         DO 10 K = 1, I - 1
   10    X(I,J) = X(I,J) - T(I,K)*X(K,J)
   20 X(I,J) = X(I,J)/T(I,I)
      END
C     --- driver --- 1300 x 1300
      SUBROUTINE RUN(N, A, B, C)
      DOUBLE PRECISION A(N,N), B(*), C(*)
      DO 10 I = 1, N
   10 A(I,I) = 2*N
      CALL FORWRD(N, N, A, B)
      END
