# A main program's locals, and the big ones of a subroutine, survive when an included file enlarges them.
fixed size.h 'PARAMETER (NX = 12, NY = 150)'
cat > s.f <<'E'
      INCLUDE 'size.h'
      COMPLEX*16 TOP(NX,NX,NX)
      CALL MARK(TOP, NX**3)
      CALL PLANE
      END
      SUBROUTINE PLANE
      INCLUDE 'size.h'
      COMPLEX*16, DIMENSION(NY/2,NY) :: W
      W = 1
      PRINT *, NINT(DBLE(SUM(W)))
      END
E
unseen mark.f <<'E'
      SUBROUTINE MARK(W, N)
      COMPLEX*16 W(N)
      W = 1
      PRINT *, N
      END
E
survives '1728 11250' gfortran s.f mark.o
fixed size.h 'PARAMETER (NX = 96, NY = 1200)'
gfortran -fopenmp -I. out/s.f mark.o -o grown || fail "the output does not compile with other sizes"
prints '884736 720000' ./grown
