C     Sweeps whose dependences all point forwards run as pipelines. In TWIN
C     one points back in I, and in CARRY a scalar runs along each row.
      SUBROUTINE UP(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), T
C     expect: serial by pipeline
      DO 20 J = 1, N
         DO 10 I = 1, M
            CALL MIX(A(I-1,J), A(I,J-1), T)
            A(I,J) = T + B(I,J)
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE DOWN(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), T
C     expect: serial by pipeline
      DO 20 J = N, 1, -1
         DO 10 I = M, 1, -1
            CALL MIX(B(I+1,J), B(I,J+1), T)
            B(I,J) = T + A(I,J)
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE TWIN(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), T
      DO 20 J = 1, N
         DO 10 I = 1, M
            CALL MIX(A(I-1,J), A(I+1,J-1), T)
            A(I,J) = T + B(I,J)
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE CARRY(N, M, A, B)
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), T, U
      DO 20 J = 1, N
         DO 10 I = 1, M
            IF (I .EQ. 1) U = 0
            CALL MIX(B(I-1,J) + U, B(I,J-1), T)
            B(I,J) = T
            U = T + A(I,J)
   10    CONTINUE
   20 CONTINUE
      END
C     The EQUIVALENCE keeps this from being inlined, and the nests tiled.
      SUBROUTINE MIX(X, Y, Z)
      DOUBLE PRECISION X, Y, Z, S, T
      EQUIVALENCE (S, T)
      S = 3*X + 5*Y
      Z = MOD(T, 101D0)
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(0:41,0:41), B(0:41,0:41), S
      INTEGER NV(5)
      DATA NV /0, 1, 2, 9, 40/
      DO 30 IN = 1, 5
      DO 30 IM = 1, 5
         DO 10 J = 0, 41
         DO 10 I = 0, 41
            A(I,J) = MOD(I*37 + J*5, 19) - 6
   10    B(I,J) = MOD(I*11 + J*J, 23) - 9
         CALL UP(NV(IN), NV(IM), A, B)
         CALL DOWN(NV(IN), NV(IM), A, B)
         CALL TWIN(NV(IN), NV(IM), A, B)
         CALL CARRY(NV(IN), NV(IM), A, B)
         S = 0
         DO 20 J = 0, 41
         DO 20 I = 0, 41
   20    S = S + (A(I,J) + 3*B(I,J))*(MOD(I*43 + J, 251) + 1)
         PRINT *, NV(IN), NV(IM), S
   30 CONTINUE
      END
