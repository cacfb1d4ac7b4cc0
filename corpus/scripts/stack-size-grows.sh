# Locals that are small today survive when an included file makes each dimension eight times as long.
fixed size.h 'PARAMETER (NX = 12, NY = 150)'
cat > s.f <<'E'
      INCLUDE 'size.h'
      COMPLEX*16 TOP(NX,NX,NX)
      CALL MARK(TOP, NX**3)
      CALL CUBE
      CALL PLANE
      END
      SUBROUTINE CUBE
      INCLUDE 'size.h'
      COMPLEX*16 W
      DIMENSION W(NX,
     &            NX,0:NX)
      CALL MARK(W, SIZE(W))
      END
      SUBROUTINE PLANE
      INCLUDE 'size.h'
      COMPLEX*16, DIMENSION(NY/6,NY) :: U, V, W
      CALL MARK(U, SIZE(U))
      CALL MARK(V, SIZE(V))
      CALL MARK(W, SIZE(W))
      END
E
unseen mark.f <<'E'
      SUBROUTINE MARK(W, N)
      COMPLEX*16 W(N)
      W = 1
      PRINT *, N
      END
E
survives '1728 1872 3750 3750 3750' gfortran s.f mark.o
fixed size.h 'PARAMETER (NX = 96, NY = 1200)'
gfortran -fopenmp -I. out/s.f mark.o -o grown || fail "the output does not compile with other sizes"
prints '884736 893952 240000 240000 240000' ./grown
