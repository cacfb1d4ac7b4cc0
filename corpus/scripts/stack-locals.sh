# Big locals stay off the stack however they are declared, and wherever the routine returns.
unseen main.f <<'E'
      DO K = 1, 2
         CALL TYPED(K)
         CALL BLOCKED(K)
         CALL FOLDED(K)
         CALL SHARED(K)
         CALL HOST(K)
         CALL KEEPS(K)
      END DO
      END
      SUBROUTINE SHOW(W, K)
      INTEGER W(*)
      W(3000000) = K
      PRINT *, W(3000000)
      END
E
cat > s.f <<'E'
      SUBROUTINE TYPED(K)
      TYPE CELL
         INTEGER V(1000)
      END TYPE
      TYPE MESH
         TYPE(CELL) C(3000)
      END TYPE
      TYPE(MESH) M
      CALL SHOW(M%C(1)%V, K)
      IF (K .EQ. 1) RETURN
      PRINT *, 7
   99 RETURN
      END
      SUBROUTINE BLOCKED(K)
      L = K + 2
      BLOCK
         INTEGER, DIMENSION(1500,2000) :: W
         CALL SHOW(W, L)
      END BLOCK
      END
      SUBROUTINE FOLDED(K)
      INTEGER, PARAMETER :: D(2) = (/2000, 2000/)
      PARAMETER (N = INT(SQRT(4E6)), M = CEILING(EXP(7.5)))
      INTEGER U(N,M), V(PRODUCT(D))
      CALL SHOW(U, K)
      CALL SHOW(V, -K)
      END
      SUBROUTINE SHARED(K)
      CHARACTER*12000000 TEXT
      INTEGER W(3000000)
      EQUIVALENCE (W, TEXT)
      CALL SHOW(W, K)
      END
      SUBROUTINE HOST(K)
      CALL GUEST
      CONTAINS
      SUBROUTINE GUEST
      INTEGER W(3000000)
      CALL SHOW(W, K)
      END SUBROUTINE
      END
      SUBROUTINE KEEPS(K)
      INTEGER W(30000)
      IF (K .EQ. 1) W = 9
      PRINT *, W(29000 + K)
      END
E
want='1 3 1 -1 1 1 9 2 7 4 2 -2 2 2 9'
survives "$want" gfortran s.f main.o
launches "$want" gfortran -O1 s.f main.o

fixed small.f 'SUBROUTINE SMALL(K)' 'PARAMETER (N = 3E2)' 'INTEGER W(N)' 'CALL USE(W, K)' END
restructure small.f | cmp small.f - || fail "a small local is repaired"
