      INTEGER FUNCTION HINTS()
      PARAMETER (N = 1000)
      INTEGER A(2*N), IP(N)
      DO 10 I = 1, N
         IP(I) = N + 1 - I
         A(I) = I
         A(N+I) = 0
   10 CONTINUE
      CALL HINTED(A, IP, N)
      HINTS = A(1)
      END

      SUBROUTINE HINTED(A, IP, N)
      INTEGER A(*), IP(N)
C*$* ASSERT DO (CONCURRENT)
      DO 10 I = 1, N
         A(IP(I)+N) = A(IP(I)) + 1
   10 CONTINUE
CDIR$ IVDEP
      DO 20 I = 1, N
         A(IP(I)) = A(IP(I)+N) * 2
   20 CONTINUE
C*$* ASSERT CONCURRENT CALL
      DO 30 I = 1, N
         CALL BUMP(A(I))
   30 CONTINUE
CVD$ NOCONCUR
      DO 40 I = 1, N
         A(I) = A(I) * 10
   40 CONTINUE
      END
