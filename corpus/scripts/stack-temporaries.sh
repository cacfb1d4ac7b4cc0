# Each statement makes a temporary of 11 MB. Its twin on small arrays needs no repair.
program() {
    fixed s.f "PARAMETER (N = $1)" 'DOUBLE PRECISION A(N,N), Z(0:N-1,-1:N-2), V(N*N)' 'INTEGER P(N)' \
        'COMMON A, Z, V, P' 'CALL FILL(N, A, Z, V, P)' \
        'A = CSHIFT(A, SHIFT=1, DIM=2)' 'CALL SHOW(A(2,3))' \
        'A = RESHAPE(SOURCE=V, SHAPE=(/N,N/)) + A' 'CALL SHOW(A(2,1))' \
        'A = A + SPREAD(V(1:N), DIM=1, NCOPIES=N)' 'CALL SHOW(A(2,1))' \
        'A = A(P,:)' 'CALL SHOW(A(N-1,1))' \
        'Z = TRANSPOSE(Z); V = (/V(2:), V(1)/)' 'CALL SHOW(Z(3,4))' 'CALL SHOW(V(N*N))' \
        'WHERE (Z .GT. 0) Z = TRANSPOSE(Z)' 'CALL SHOW(Z(3,4))' \
        'FORALL (I = 1:N, J = 1:N) A(I,J) = A(J,I)' 'CALL SHOW(A(1,N-1))' \
        'IF (MAXVAL(V - CSHIFT(V, 1)) .GT. 0) CALL SHOW(-V)' END
}
unseen fill.f <<'E'
      SUBROUTINE FILL(N, A, Z, V, P)
      DOUBLE PRECISION A(N,N), Z(N,N), V(N,N)
      INTEGER P(N)
      DO J = 1, N
         P(J) = N + 1 - J
         DO I = 1, N
            A(I,J) = I + 10*J
         END DO
      END DO
      Z = A
      V = A
      END
      SUBROUTINE SHOW(X)
      DOUBLE PRECISION X
      PRINT *, NINT(X)
      END
E
program 1200
survives '42 34 45 45 46 11 64 45 -12' gfortran s.f fill.o
program 12
restructure s.f | cmp s.f - || fail "small temporaries are repaired"
