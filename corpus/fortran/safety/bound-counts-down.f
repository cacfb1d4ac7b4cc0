C     The loop changes its own bound, which a new order must not see.
      SUBROUTINE DOWN(N, A, W)
      DOUBLE PRECISION A(*), W(4)
      K = N
      DO I = 1, K
         K = K - 1
         W(1) = A(I)
         DO J = 2, 4
            W(J) = W(J-1) + J
         END DO
      END DO
      A(1) = K
      END
      SUBROUTINE SHARED(N, A)
      DOUBLE PRECISION A(1)
      EQUIVALENCE (K, L)
      K = N
      DO I = 1, K
         L = L - 1
         DO J = I - 1, 1, -1
            A(1) = I + J
         END DO
      END DO
      END
C     --- driver ---
      DOUBLE PRECISION A(50), W(4)
      DO I = 1, 50
         A(I) = I
      END DO
      CALL DOWN(50, A, W)
      CALL SHARED(50, A(2))
      PRINT *, A(1), A(2), W
      END
