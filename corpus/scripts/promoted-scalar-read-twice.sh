# A scalar in COMMON is kept in a temporary. Each of a statement's references to it must use that.
cat > s.f <<'E'
      SUBROUTINE STEP(N, A, B, C)
      DOUBLE PRECISION A(-160:*), B(*), C(*)
      COMMON /PLACE/ K
      K = 0
      DO 10 I = 1, N
         B(I) = 2*C(I)
         A(I) = B(I) + B(I+1)
         A(K) = A(I+1) - A(K)
         K = K - 1
   10 CONTINUE
      END
      SUBROUTINE RESET
      COMMON /PLACE/ KS(1)
      KS(1) = 0
      END
E
unseen main.f <<'E'
      DOUBLE PRECISION A(-160:160), B(200), C(200)
      A = 1
      A(1:) = 5
      B = 1
      C = 2
      CALL STEP(50, A, B, C)
      PRINT *, NINT(A(0)), NINT(A(-49)), NINT(A(-50))
      END
E
survives '4 4 1' --min-work=0 gfortran s.f main.o
holds out/s.f 'K_VAL'
