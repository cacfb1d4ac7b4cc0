C     flags: -cpp
C     A copy of the first loop would see another Q. In the last, the
C     temporary for MAX must not take the name of the intrinsic MAX0.
      SUBROUTINE MOVED(B, N, K, MAX)
      REAL B(*)
      DO I = 1, N
#define Q 2
         B(I+K) = B(I) + Q
#undef Q
#define Q 3
      END DO
C     expect: parallel
      DO I = 1, N
         B(MAX) = B(MAX) + Q
         MAX = MAX + 1
      END DO
      END
C --- driver ---
      REAL B(300)
      DO I = 1, 300
         B(I) = MOD(I, 7)
      END DO
      M = 5
      CALL MOVED(B, 100, 100, M)
      PRINT *, M, SUM(B)
      END
