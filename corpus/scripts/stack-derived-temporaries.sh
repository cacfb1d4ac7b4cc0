# Temporaries for the components of an array, a reversed array of a derived type, and a computed selector.
cat > s.f <<'E'
      TYPE POINT
         REAL X, Y
      END TYPE
      PARAMETER (N = 3000000)
      TYPE(POINT) Q(N)
      COMPLEX C(N)
      DOUBLE PRECISION A(N)
      Q%X = 1
      C = 2
      A = 3
      CALL BUMP(Q%X)
      CALL BUMP(C%RE)
      Q = Q(N:1:-1)
      ASSOCIATE (T => A + A)
         PRINT *, NINT(Q(N)%X), NINT(REAL(C(1))), NINT(T(4))
      END ASSOCIATE
      END
E
unseen bump.f <<'E'
      SUBROUTINE BUMP(X)
      REAL X(*)
      X(1) = X(1) + 5
      END
E
gfortran s.f bump.o -o original && want=$(./original | xargs)
[[ $want = *' 6' ]] || fail "the original prints '$want'"
survives "$want" gfortran s.f bump.o

# What cannot be repaired is named, and the launcher spares it.
fixed t.f 'TYPE GRID' 'REAL*8 U(1200,1200)' 'END TYPE' 'TYPE(GRID) Q' 'INTEGER LBOUND' 'Q%U = 0' 'Q%U(1,2) = 4' \
    'Q%U = TRANSPOSE(Q%U)' 'PRINT *, NINT(Q%U(2,1))' END
restructure t.f 2> log > /dev/null
holds log 't.f:8:.*warning: .*big temporary'
launches 4 gfortran t.f
