# A file with DEC's structures gets threads in its other loops, and its big records stay off the stack.
cat > s.f <<'X'
      PROGRAM P
      PARAMETER N = 1000, HALF = 0.5
      PARAMETER M = N * 2
      STRUCTURE /POINT/
        REAL X, Y /2.0/
        INTEGER*2 E1, %FILL(3)
      END STRUCTURE
      STRUCTURE /CELL/
        RECORD /POINT/ AT, NEAR(2)
        STRUCTURE /TAG/ T, U(2)
          CHARACTER*4 NAME
        END STRUCTURE
        STRUCTURE INNER
          LOGICAL ON
        END STRUCTURE
        UNION
          MAP
            INTEGER WHOLE
          END MAP
          MAP
            INTEGER*2 LO, HI
          END MAP
        END UNION
      END STRUCTURE
      RECORD /CELL/ C(N), CELL
      RECORD /POINT/ Q
      REAL A(M)
      DO I = 1, M
         A(I) = JMOD(I, 7) * HALF + IIAND(INT2(I), INT2(1))
      END DO
D     A(1) = 1E6
      C(1).WHOLE = 0
      DO 10 I = 2, N
         c(i) . whole = C(I-1).LO + 1
         C(I).AT.X = A(I); C(I).NEAR(2).E1 = 1
         C(I).INNER.ON = C(I).AT.X.GT.1.E0.AND..NOT.C(I).LO.EQ.3
   10 CONTINUE
      CELL = C(N)
      CELL.U(1).NAME(1:2) = 'a.'
      Q.X = CELL.AT.Y
      IF (CELL.INNER.ON.OR.Q.X.EQ.2.) TYPE *, CELL.WHOLE, INT(Q.X)
      TYPE 20, CELL.U(1).NAME(1:2), INT(A(1) + A(M)), KOUNT(), KOUNT()
   20 FORMAT (A, 3I4)
      CALL BIG(K)
      TYPE '(I2)', K
      END
      SUBROUTINE BIG(K)
      STRUCTURE /HUGE/
        UNION
          MAP
            INTEGER*1 TINY
          END MAP
          MAP
            STRUCTURE ROWS(3000)
              INTEGER V(1000)
            END STRUCTURE
          END MAP
        END UNION
      END STRUCTURE
      RECORD /HUGE/ H
      DO I = 1, 3000
         H.ROWS(I).V = 7
      END DO
      K = H.ROWS(3000 - IARGC()).V(1)
      END
      FUNCTION KOUNT()
      STATIC L
      DATA L /0/
      L = 1
      KOUNT = L
      END
X
ulimit -s 8192
want='999 2 a. 4 1 1 7'
survives "$want" --min-work=0 gfortran -fdec s.f
[ "$(grep -ci 'omp parallel do' out/s.f)" -ge 1 ] || fail "$(cat out/s.f)"
holds out/s.f 'SAVE H'
launches "$want" --min-work=0 gfortran -fdec s.f
nm launched | grep -q GOMP_parallel || fail "no threads under -fdec"
launches '999 2 a.**** 1 1 7' --min-work=0 gfortran -fd-lines-as-code -fdec s.f
restructure s.f 2> errors && fail "STRUCTURE is read without its flag"
holds errors 'needs -fdec-structure'

# A member's subscript keeps a scalar alive, and an operator of the program's own is no member.
cat > live.f <<'X'
      MODULE OPS
      INTERFACE OPERATOR(.V.)
        MODULE PROCEDURE ADD
      END INTERFACE
      CONTAINS
      INTEGER FUNCTION ADD(I, J)
      INTENT(IN) I, J
      ADD = I + J
      END FUNCTION
      END
      USE OPS
      STRUCTURE /S/
        INTEGER V(1000)
      END STRUCTURE
      RECORD /S/ R
      INTEGER A(1000)
      R.V = 0
      R.V(1000) = 5
      DO I = 1, 1000
         K = I
         L = 2 * I
         A(I) = K + L
      END DO
      PRINT *, R.V(K), A(1).V.L
      END
X
survives '5 2003' --min-work=0 gfortran -fdec-structure live.f
holds out/live.f 'omp parallel'

# A STATIC variable passes from one call to the next.
fixed static.f 'INTEGER A(99999)' 'DO I = 1, 99999' 'A(I) = NEXT(I)' 'END DO' 'PRINT *, A(99999)' 'END' \
    'FUNCTION NEXT(I)' 'INTEGER, STATIC :: L' 'IF (I .EQ. 1) L = 0' 'L = L + 1' 'NEXT = L' 'END'
survives 99999 --min-work=0 gfortran -fdec-static static.f
lacks out/static.f 'omp parallel'

# What is not read is compiled untouched.
fixed auto.f 'AUTOMATIC A' 'REAL A(9)' 'A = 1' 'PRINT *, INT(A(9))' 'END'
launches 1 gfortran -fdec auto.f 2> errors
holds errors untouched

# PARAMETER needs neither parentheses nor a flag.
fixed bare.f 'PARAMETER K = 1' 'INTEGER A(0:999)' 'A(0) = 0' 'DO I = 1, 999' 'A(I) = A(I-K) + 1' 'END DO' \
    'PRINT *, A(999)' 'END'
survives 999 --min-work=0 gfortran bare.f

restructure -S -fdec bare.f 2> errors && fail "the back end takes -fdec"
holds errors 'does not support -fdec'
