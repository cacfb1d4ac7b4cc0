      PROGRAM MAIN
      PARAMETER (N = 50)
      REAL A(N), B(N), W(2*N), C(N,N), T(N)
      INTEGER IP(N), IQ(N), IR(N)
      DO I = 1, N
         A(I) = I
         B(I) = 1
         IP(I) = N + 1 - I
         IQ(I) = I
         IR(I) = MOD(I, 7) + 1
      END DO
      C = 1; IQ(9) = 4
      CALL SKIPS(N, W)
      CALL FLOW(N, IQ, A)
      CALL NONE(N, IP, A, B, S)
      CALL ANTI(N, A)
      CALL SCRATCH(N, IP, C, W)
      CALL KEPT(N, IR, B, T)
      PRINT *, T(3), S
      CALL CALLEE(N, A)
      CALL HIDDEN(N, IP, C)
      CALL EXITS(N, IP, A)
      CALL EXITS(N - 20, IP, A)
      CALL JUMPS(N, A)
      CALL ZEROED(N, IP, C)
      CALL UNSEEN(N, A)
      CALL SHARED(N, IP, C)
      END
      SUBROUTINE FLOW(N, IQ, A)
      REAL A(N)
      INTEGER IQ(N)
      DO 10 I = 1, N
         T = A(IQ(I))
   10 A(I) = T + 1
      END
      SUBROUTINE NONE(N, IP, A, B, S)
      REAL A(*), B(*)
      INTEGER IP(N)
      S = 0
      K = 0
      DO 10 I = 1, N
         K = K + 1
         T = A(IP(I))
         A(IP(N+1-IP(I))) = T + B(K)
         S = S + T
   10 CONTINUE
      END
      SUBROUTINE ANTI(N, A)
      REAL A(N)
      DO I = 1, N - 2
         A(I) = A(I+2)
      END DO
      END
      SUBROUTINE SCRATCH(N, IP, C, W)
      REAL C(N,N), W(*)
      INTEGER IP(N)
      DO J = 1, N
         CALL SHUFFL(N, IP, C(1,J), W)
      END DO
      END
      SUBROUTINE KEPT(N, IR, B, T)
      REAL B(N), T(N)
      INTEGER IR(N)
      DO I = 1, N
         T(IR(I)) = B(I)
      END DO
      END
      SUBROUTINE CALLEE(N, A)
      REAL A(N)
      DO I = 1, N
         CALL DRAW(A(I))
      END DO
      END
      SUBROUTINE HIDDEN(N, IP, C)
      REAL C(N,N)
      INTEGER IP(N)
      DO J = 1, N
         CALL STAGE(N, IP, C(1,J))
      END DO
      END
      SUBROUTINE EXITS(N, IP, A)
      REAL A(*)
      INTEGER IP(N)
      K = 0
      DO 10 I = 1, N
         K = K + 1
         A(IP(I)) = K
         IF (I .EQ. 40) GO TO 20
         IF (N + I - 45) 10, 30, 10
         RETURN
   10 CONTINUE
   20 A(1) = A(IP(1))
   30 A(2) = A(IP(2))
      END
      SUBROUTINE JUMPS(N, A)
      REAL A(N)
      I = 1
      X = 1
   10 X = 1/(X + A(I))
      I = I + 1
      IF (I .LE. N) GO TO 10
      A(1) = X
      END
      SUBROUTINE ZEROED(N, IP, C)
      REAL C(N,N), F(3)
      INTEGER IP(N)
      DO J = 1, N
         CALL FORCE(F, C(1,IP(J)))
         C(1,IP(J)) = F(2)
      END DO
      END
      SUBROUTINE UNSEEN(N, A)
      REAL A(N)
      DO I = 1, N
         CALL RANDOM_NUMBER(A(I))
      END DO
      END
      SUBROUTINE SHARED(N, IP, C)
      REAL C(N,N)
      INTEGER IP(N)
      DO 10 J = 2, N
      DO 10 I = 1, N
         IF (I .EQ. 3) GO TO 10
         C(IP(I),J) = C(I,J-1)
   10 CONTINUE
      END
      SUBROUTINE NEVER(N, A)
      REAL A(N)
      DO I = 2, N
         A(I) = A(I-1)
      END DO
      END
      SUBROUTINE SKIPS(N, A)
      REAL A(N)
      K = 1
      DO 10 I = 1, N
         IF (I .GT. 40) RETURN
         IF (MOD(I, 3) .EQ. 0) GO TO 10
         K = K + 1
         A(K) = I
   10 CONTINUE
      END
