C     Each loop needs more registers than a MIPS processor has. APART's
C     may be cut anywhere. In BEHIND the first statement reads what the
C     last wrote an iteration before, and in PASSED the last needs T.
      SUBROUTINE APART(N, C, X, Y)
      DOUBLE PRECISION C(5,6), X(N), Y(N,6), T
      DO 10 I = 2, N
         Y(I,1) = C(1,1) + X(I)*(C(2,1) + X(I)*(C(3,1)
     &      + X(I)*(C(4,1) + X(I)*C(5,1))))
         Y(I,2) = C(1,2) + X(I)*(C(2,2) + X(I)*(C(3,2)
     &      + X(I)*(C(4,2) + X(I)*C(5,2))))
         Y(I,3) = C(1,3) + X(I)*(C(2,3) + X(I)*(C(3,3)
     &      + X(I)*(C(4,3) + X(I)*C(5,3))))
         Y(I,4) = C(1,4) + X(I)*(C(2,4) + X(I)*(C(3,4)
     &      + X(I)*(C(4,4) + X(I)*C(5,4))))
         Y(I,5) = C(1,5) + X(I)*(C(2,5) + X(I)*(C(3,5)
     &      + X(I)*(C(4,5) + X(I)*C(5,5))))
         Y(I,6) = C(1,6) + X(I)*(C(2,6) + X(I)*(C(3,6)
     &      + X(I)*(C(4,6) + X(I)*C(5,6))))
   10 CONTINUE
      END
      SUBROUTINE BEHIND(N, C, X, Y)
      DOUBLE PRECISION C(5,6), X(N), Y(N,6), T
      DO 10 I = 2, N
         Y(I,1) = C(1,1) + X(I)*(C(2,1) + X(I)*(C(3,1)
     &      + X(I)*(C(4,1) + X(I)*C(5,1)))) + Y(I-1,6)
         Y(I,2) = C(1,2) + X(I)*(C(2,2) + X(I)*(C(3,2)
     &      + X(I)*(C(4,2) + X(I)*C(5,2))))
         Y(I,3) = C(1,3) + X(I)*(C(2,3) + X(I)*(C(3,3)
     &      + X(I)*(C(4,3) + X(I)*C(5,3))))
         Y(I,4) = C(1,4) + X(I)*(C(2,4) + X(I)*(C(3,4)
     &      + X(I)*(C(4,4) + X(I)*C(5,4))))
         Y(I,5) = C(1,5) + X(I)*(C(2,5) + X(I)*(C(3,5)
     &      + X(I)*(C(4,5) + X(I)*C(5,5))))
         Y(I,6) = C(1,6) + X(I)*(C(2,6) + X(I)*(C(3,6)
     &      + X(I)*(C(4,6) + X(I)*C(5,6))))
   10 CONTINUE
      END
      SUBROUTINE PASSED(N, C, X, Y)
      DOUBLE PRECISION C(5,6), X(N), Y(N,6), T
      DO 10 I = 2, N
         T = Y(I,1)
         Y(I,1) = C(1,1) + X(I)*(C(2,1) + X(I)*(C(3,1)
     &      + X(I)*(C(4,1) + X(I)*C(5,1))))
         Y(I,2) = C(1,2) + X(I)*(C(2,2) + X(I)*(C(3,2)
     &      + X(I)*(C(4,2) + X(I)*C(5,2))))
         Y(I,3) = C(1,3) + X(I)*(C(2,3) + X(I)*(C(3,3)
     &      + X(I)*(C(4,3) + X(I)*C(5,3))))
         Y(I,4) = C(1,4) + X(I)*(C(2,4) + X(I)*(C(3,4)
     &      + X(I)*(C(4,4) + X(I)*C(5,4))))
         Y(I,5) = C(1,5) + X(I)*(C(2,5) + X(I)*(C(3,5)
     &      + X(I)*(C(4,5) + X(I)*C(5,5))))
         Y(I,6) = C(1,6) + X(I)*(C(2,6) + X(I)*(C(3,6)
     &      + X(I)*(C(4,6) + X(I)*C(5,6)))) + T
   10 CONTINUE
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION C(5,6), X(3000), Y(3000,6)
      DO 10 K = 1, 6
         DO 10 J = 1, 5
   10 C(J,K) = J - K
      DO 20 I = 1, 3000
         X(I) = MOD(I, 7)
         DO 20 K = 1, 6
   20 Y(I,K) = K
      CALL BEHIND(3000, C, X, Y)
      PRINT *, SUM(Y(:,1)), SUM(Y(:,6))
      CALL PASSED(3000, C, X, Y)
      PRINT *, SUM(Y(:,1)), SUM(Y(:,6))
      CALL APART(3000, C, X, Y)
      PRINT *, SUM(Y(:,1)), SUM(Y(:,6))
      END
