# An IF that skips a whole inner loop stays around it: in the innermost loop, a sparse mask would save nothing.
cat > masked.f <<'END'
      SUBROUTINE MASKED(N, MASK, A, B, C)
      LOGICAL MASK(N,N)
      DOUBLE PRECISION A(N,N), B(N,N), C(N,N)
      DO J = 1, N
         DO I = 1, N
            IF (MASK(I,J)) THEN
               DO K = 1, N
                  C(I,J) = C(I,J) + A(I,K)*B(K,J)
               END DO
            END IF
         END DO
      END DO
      END
END
restructure masked.f > out.f || fail "masked.f is refused"
lacks out.f 'moved outwards'
holds out.f 'threads on J'

# A mask on whole columns is no obstacle.
sed 's/MASK(I,J)/MASK(1,J)/' masked.f > columns.f
restructure columns.f > out.f || fail "columns.f is refused"
holds out.f 'moved outwards|packed product'
