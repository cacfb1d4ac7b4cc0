C     Products in several spellings. In SOLVE and FACTOR the result is
C     an operand too. In TWIN a column needs the whole one before it.
      SUBROUTINE PROD(N, M, A, B, C)
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90), T
C     expect: parallel by pack
      DO 20 J = 1, N
      DO 20 I = 1, M
C        one element
         T = 0
         DO 10 K = 1, N
   10    T = T + A(K,I)*B(K,J)
   20 C(I,J) = C(I,J)/2 + T
      END
      SUBROUTINE UPPER(N, M, A, B, C)
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90), T
C     expect: parallel by pack
      DO 20 J = 1, N
      DO 20 K = 1, M
         IF (B(J,K) .NE. 0) THEN
            T = 3*B(J,K)
            DO 10 I = 1, J
   10       C(I,J) = C(I,J) + T*A(I,K)
         END IF
   20 CONTINUE
      END
      SUBROUTINE PATHS(N, M, A, B, C)
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90)
C     expect: parallel by pack
      DO 10 I = 1, M
      DO 10 J = 1, N
      DO 10 K = N, 1, -1
   10 C(I,J) = MIN(C(I,J), A(I,K) - B(K,J))
      END
      SUBROUTINE SOLVE(N, M, A, B, C)
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90)
C     expect: parallel by pack
      DO 10 J = 1, M
      DO 10 K = 1, N
         C(K,J) = C(K,J)/A(K,K)
         DO 10 I = K + 1, N
   10 C(I,J) = C(I,J) - C(K,J)*A(I,K)
      END
      SUBROUTINE FACTOR(N, M, A, B, C)
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90)
C     expect: serial by pack, tile
      DO 20 K = 1, N
         DO 10 I = K + 1, N
   10    A(I,K) = A(I,K)/A(K,K)
         DO 20 J = K + 1, N
         DO 20 I = K + 1, N
   20 A(I,J) = A(I,J) - A(I,K)*A(K,J)
      END
      SUBROUTINE TWIN(N, M, A, B, C)
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90)
C     expect: exactly serial
      DO 10 J = 2, N
      DO 10 K = 1, M
      DO 10 I = 1, M
   10 C(I,J) = C(I,J) + A(I,K)*C(K,J-1)/200
      END
C     --- driver ---
      PROGRAM MAIN
      EXTERNAL PROD, UPPER, PATHS, SOLVE, FACTOR, TWIN
      CALL TRY(PROD)
      CALL TRY(UPPER)
      CALL TRY(PATHS)
      CALL TRY(SOLVE)
      CALL TRY(FACTOR)
      CALL TRY(TWIN)
      END
      SUBROUTINE TRY(KERNEL)
      EXTERNAL KERNEL
      DOUBLE PRECISION A(90,90), B(90,90), C(90,90), S
      INTEGER NV(6), MV(6)
      DATA NV /0, 1, 9, 24, 89, 50/, MV /3, 0, 25, 8, 70, 90/
      DO 30 IN = 1, 6
         DO 10 J = 1, 90
         DO 10 I = 1, 90
            A(I,J) = 1.D0/(1 + MOD(3*I + J, 17))
            IF (I .EQ. J) A(I,J) = 40
            B(I,J) = MOD(I + 5*J*J, 7 + 300*MOD(IN,2))/7.D0
   10    C(I,J) = 1 + MOD(I*J, 5)/3.D0
         CALL KERNEL(NV(IN), MV(IN), A, B, C)
         S = 0
         DO 20 J = 1, 90
         DO 20 I = 1, 90
   20    S = S + (ABS(A(I,J)) + ABS(C(I,J)))*MOD(I + 7*J, 31)
   30 PRINT *, NV(IN), MV(IN), S
      END
