C     Changes the basis of a three-index tensor, one index at a time.
C     The basis is orthogonal, so the norm must stay as it was.
      PROGRAM TENSOR
      PARAMETER (N = 150)
      DOUBLE PRECISION T(N,N,N), U(N,N,N), Q(N,N), PI, BEFORE, AFTER
      PI = 4*ATAN(1.D0)
      DO 20 K = 1, N
      DO 20 J = 1, N
         Q(J,K) = SQRT(2.D0/(N + 1))*SIN(PI*J*K/(N + 1))
         DO 10 I = 1, N
            T(I,J,K) = MOD(I + 3*J + 7*K, 11) - 5
   10    CONTINUE
   20 CONTINUE
      BEFORE = SUM(T**2)
      DO 30 ISTEP = 1, 3
         CALL MIDDLE(N, Q, T, U)
         CALL LAST(N, Q, U, T)
   30 CONTINUE
      AFTER = SUM(T**2)
      PRINT '(A,F14.6)', 'corner', T(1,2,3)
      IF (.NOT. ABS(AFTER/BEFORE - 1) .LT. 1D-9) STOP 1
      PRINT '(A)', 'the norm is kept'
      END

      SUBROUTINE MIDDLE(N, Q, T, U)
      DOUBLE PRECISION Q(N,N), T(N,N,N), U(N,N,N)
      DO 20 K = 1, N
      DO 20 J = 1, N
      DO 20 I = 1, N
         U(I,J,K) = 0
         DO 10 L = 1, N
            U(I,J,K) = U(I,J,K) + T(I,L,K)*Q(L,J)
   10    CONTINUE
   20 CONTINUE
      END

      SUBROUTINE LAST(N, Q, U, T)
      DOUBLE PRECISION Q(N,N), T(N,N,N), U(N,N,N), S
      DO 20 K = 1, N
      DO 20 J = 1, N
      DO 20 I = 1, N
         S = 0
         DO 10 L = 1, N
            S = S + U(I,J,L)*Q(L,K)
   10    CONTINUE
         T(I,J,K) = S
   20 CONTINUE
      END
