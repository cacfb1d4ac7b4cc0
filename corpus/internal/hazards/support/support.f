C     Routines that fill and print the arrays of generated programs.
C     Offsets count from 0. support.c has the same routines for C.

C     Whole numbers from -9 to 9, by the formula of the nests' driver.
      SUBROUTINE FILL8(A, N, ISEED)
      DOUBLE PRECISION A(N)
      INTEGER*8 K
      DO I = 1, N
         K = IAND((ISEED + I - 1)*2654435761_8, 4294967295_8)
         K = IAND(IEOR(K, K/32768)*(-2048144777_8), 4294967295_8)
         A(I) = MOD(INT(K/65536), 19) - 9
      END DO
      END

C     Subscripts from 1 to M.
      SUBROUTINE KEYS(K, N, M)
      INTEGER K(N)
      DO I = 1, N
         K(I) = MOD(7*I + I/7, M) + 1
      END DO
      END

      SUBROUTINE PUT8(A, IFIRST, LAST, ISTEP, V)
      DOUBLE PRECISION A(0:*), V
      DO I = IFIRST, LAST, ISTEP
         A(I) = V
      END DO
      END

      SUBROUTINE PUT4(A, IFIRST, LAST, ISTEP, V)
      REAL A(0:*)
      DOUBLE PRECISION V
      DO I = IFIRST, LAST, ISTEP
         A(I) = REAL(V)
      END DO
      END

C     An infinity of the sign of K, or for 0 a NaN.
      DOUBLE PRECISION FUNCTION BYZERO(K)
      DOUBLE PRECISION ZERO
      ZERO = 0
      BYZERO = K/ZERO
      END

C     A checksum that depends on places, and not on the sign of a zero.
      SUBROUTINE SHOW8(A, N)
      DOUBLE PRECISION A(N)
      INTEGER*8 K, KBITS
      K = 0
      DO I = 1, N
         KBITS = 0
         IF (A(I) .NE. 0) KBITS = TRANSFER(A(I), KBITS)
         IF (A(I) .NE. A(I)) KBITS = 1
         K = MOD(K*48271 + MOD(KBITS, 2147483647_8), 2147483647_8)
      END DO
      WRITE (*, '(A, I0)') 'reals ', K
      END

      SUBROUTINE SHOWI(IA, N)
      INTEGER IA(N)
      INTEGER*8 K
      K = 0
      DO I = 1, N
         K = MOD(K*48271 + IA(I), 2147483647_8)
      END DO
      WRITE (*, '(A, I0)') 'integers ', K
      END

C     A value, and how far rounding may move it.
      SUBROUTINE NEAR(V, BOUND)
      DOUBLE PRECISION V, BOUND
      WRITE (*, '(A, 2ES26.17E3)') 'near', V, BOUND
      END

      SUBROUTINE FALLS(A, N)
      DOUBLE PRECISION A(N)
      WRITE (*, '(A, I0)') 'falls ', COUNT(A(2:N) .LT. A(1:N-1))
      END

      SUBROUTINE PART(K)
      WRITE (*, '(A, I0)') 'part ', K
      FLUSH (6)
      END

      SUBROUTINE DONE
      WRITE (*, '(A)') 'done'
      FLUSH (6)
      END

