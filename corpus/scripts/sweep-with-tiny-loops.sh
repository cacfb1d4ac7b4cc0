# A three-way sweep is pipelined, though its tiny inner loops could be reordered.
cat > k.f <<'E'
C     A sweep in which each cell needs its three lower neighbours and
C     then solves a small system. The sweep can be pipelined; reordering
C     the tiny inner loops instead must not win.
      SUBROUTINE SWEEP(N, V, D)
      DOUBLE PRECISION V(4,N,N,N), D(4,4,N,N,N), T(4,4), F
      DO 60 K = 2, N
      DO 60 J = 2, N
      DO 60 I = 2, N
         DO 10 M = 1, 4
            V(M,I,J,K) = V(M,I,J,K) + (V(M,I-1,J,K) + V(M,I,J-1,K)
     &                 + V(M,I,J,K-1))/4
   10    CONTINUE
         DO 20 M = 1, 4
         DO 20 L = 1, 4
            T(M,L) = D(M,L,I,J,K)
   20    CONTINUE
         DO 40 IP = 1, 3
            DO 40 M = IP + 1, 4
               F = T(M,IP)/(T(IP,IP)**2 + 100)
               DO 30 L = IP + 1, 4
                  T(M,L) = T(M,L) - F*T(IP,L)
   30          CONTINUE
               V(M,I,J,K) = V(M,I,J,K) - F*V(IP,I,J,K)
   40    CONTINUE
   60 CONTINUE
      END
E
restructure k.f > out.f || fail 'the source is refused'
holds out.f 'threads on K, pipelined'
