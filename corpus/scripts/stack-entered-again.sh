# A routine whose calls take turns with a big array is entered again, through the function that it was given.
cat > s.f <<'E'
      FUNCTION Q(F, K)
      REAL W(3000000)
      CALL FILL(W, K)
      Q = W(1)
      Q = Q + F(K)
      END
      SUBROUTINE INNER(K, R)
      BLOCK
      REAL W(3000000)
      CALL FILL(W, K)
      R = W(1)
      IF (K .EQ. 2) RETURN
      END BLOCK
      R = 0
      END
E
unseen main.f <<'E'
      EXTERNAL G
      CALL INNER(2, R)
      PRINT *, NINT(Q(G, 2)), NINT(R)
      END
      FUNCTION G(K)
      EXTERNAL H
      G = Q(H, K + 1)
      END
      FUNCTION H(K)
      H = 10*K
      END
      SUBROUTINE FILL(W, K)
      REAL W(*)
      W(1) = K
      END
E
survives '35 2' gfortran s.f main.o
holds out/s.f 'NEST_LOCK'
