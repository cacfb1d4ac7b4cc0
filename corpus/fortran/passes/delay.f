C     Factorizations that choose pivots, or build reflections, run in
C     panels. In LOOKS the pivot's choice reads the next column too, in
C     CHAIN each column needs its neighbour, in PEEKS a step reads
C     the last column after its update, and WHOLE swaps rows of columns
C     that later updates read: those get no panels.
      SUBROUTINE PIVOT(A, LD, N, IP, INFO)
      DOUBLE PRECISION A(LD,*), T
      INTEGER IP(*)
C     expect: serial by delay
      DO 60 K = 1, N - 1
         KP1 = K + 1
         L = K
         DO 10 I = KP1, N
            IF (ABS(A(I,K)) .GT. ABS(A(L,K))) L = I
   10    CONTINUE
         IP(K) = L
         T = A(L,K)
         IF (T .EQ. 0) GO TO 50
         A(L,K) = A(K,K)
         A(K,K) = T
         DO 20 I = KP1, N
   20    A(I,K) = -A(I,K)/T
         DO 40 J = KP1, N
            T = A(L,J)
            A(L,J) = A(K,J)
            A(K,J) = T
            IF (T .EQ. 0) GO TO 40
            DO 30 I = KP1, N
   30       A(I,J) = A(I,J) + A(I,K)*T
   40    CONTINUE
         GO TO 60
   50    INFO = K
   60 CONTINUE
      END
      SUBROUTINE APART(A, LD, N)
      DOUBLE PRECISION A(LD,*), T
C     expect: serial by delay
      DO K = 1, N
         L = K
         DO I = K + 1, N
            IF (ABS(A(I,K)) .GT. ABS(A(L,K))) L = I
         END DO
         IF (L .NE. K) THEN
            DO J = K, N
               T = A(L,J)
               A(L,J) = A(K,J)
               A(K,J) = T
            END DO
         END IF
         DO I = K + 1, N
            A(I,K) = A(I,K)/(A(K,K) + 1D-3)
         END DO
         DO J = K + 1, N
            DO I = K + 1, N
               A(I,J) = A(I,J) - A(I,K)*A(K,J)
            END DO
         END DO
      END DO
      END
      SUBROUTINE WHOLE(A, LD, N)
      DOUBLE PRECISION A(LD,*), T
      DO K = 1, N
         L = K
         DO I = K + 1, N
            IF (ABS(A(I,K)) .GT. ABS(A(L,K))) L = I
         END DO
         IF (L .NE. K) THEN
            DO J = 1, N
               T = A(L,J)
               A(L,J) = A(K,J)
               A(K,J) = T
            END DO
         END IF
         DO I = K + 1, N
            A(I,K) = A(I,K)/(A(K,K) + 1D-3)
         END DO
         DO J = K + 1, N
            DO I = K + 1, N
               A(I,J) = A(I,J) - A(I,K)*A(K,J)
            END DO
         END DO
      END DO
      END
      SUBROUTINE REFLECT(A, LD, N)
      DOUBLE PRECISION A(LD,*), S, T, DOT
C     expect: serial by delay
      DO 20 K = 1, N
         S = DOT(N-K+1, A(K,K), A(K,K))
         IF (S .EQ. 0) GO TO 20
         DO 10 J = K + 1, N
            T = -2*DOT(N-K+1, A(K,K), A(K,J))/S
            CALL ADDTO(N-K+1, T, A(K,K), A(K,J))
   10    CONTINUE
   20 CONTINUE
      END
      SUBROUTINE LOOKS(A, LD, N)
      DOUBLE PRECISION A(LD,*), T
      DO K = 1, N - 1
         L = K
         IF (A(N,K+1) .GT. A(K,K)) L = N
         DO J = K + 1, N
            T = A(L,J)/(1 + ABS(A(L,J)))
            DO I = K + 1, N
               A(I,J) = A(I,J)/2 + A(I,K)*T/4
            END DO
         END DO
      END DO
      END
      SUBROUTINE CHAIN(A, LD, N)
      DOUBLE PRECISION A(LD,*), T
      DO K = 1, N - 1
         L = K
         IF (A(N,K) .GT. A(K,K)) L = N
         DO J = K + 1, N
            T = A(L,J)/(1 + ABS(A(L,J)))
            DO I = K + 1, N
               A(I,J) = A(I,J+1)/2 + A(I,K)*T/4
            END DO
         END DO
      END DO
      END
      SUBROUTINE PEEKS(A, LD, N, W)
      DOUBLE PRECISION A(LD,*), T, W(*)
      DO K = 1, N - 1
         L = K
         IF (A(N,K) .GT. A(K,K)) L = N
         DO J = K + 1, N
            T = A(L,J)/(1 + ABS(A(L,J)))
            DO I = K + 1, N
               A(I,J) = A(I,J)/2 + A(I,K)*T/4
            END DO
         END DO
         W(K) = A(N,N)
      END DO
      END
      DOUBLE PRECISION FUNCTION DOT(N, X, Y)
      DOUBLE PRECISION X(*), Y(*)
      DOT = 0
      DO 10 I = 1, N
   10 DOT = DOT + X(I)*Y(I)
      END
      SUBROUTINE ADDTO(N, S, X, Y)
      DOUBLE PRECISION S, X(*), Y(*)
      DO 10 I = 1, N
   10 Y(I) = Y(I) + S*X(I)
      END
C     --- driver ---
      PROGRAM MAIN
      DOUBLE PRECISION A(41,42), W(41), S
      INTEGER NV(6), IP(41)
      DATA NV /0, 1, 2, 4, 7, 40/
      DO 40 IN = 1, 6
      DO 40 KIND = 1, 7
         N = NV(IN)
         INFO = 0
         DO 10 J = 1, 42
         DO 10 I = 1, 41
            A(I,J) = SIN(DBLE(I*I + 7*J*I + J))
            IF (J .EQ. 5) A(I,J) = 0
            IP(I) = 0
   10    W(I) = 0
         IF (KIND .EQ. 1) CALL PIVOT(A, 41, N, IP, INFO)
         IF (KIND .EQ. 2) CALL WHOLE(A, 41, N)
         IF (KIND .EQ. 3) CALL REFLECT(A, 41, N)
         IF (KIND .EQ. 4) CALL LOOKS(A, 41, N)
         IF (KIND .EQ. 5) CALL CHAIN(A, 41, N)
         IF (KIND .EQ. 6) CALL PEEKS(A, 41, N, W)
         IF (KIND .EQ. 7) CALL APART(A, 41, N)
         S = 0
         DO 20 J = 1, 42
         DO 20 I = 1, 41
   20    S = S + ABS(A(I,J) + W(I) + IP(I))*(MOD(I*43 + J, 251) + 1)
         PRINT *, N, KIND, INFO, S
   40 CONTINUE
      END
