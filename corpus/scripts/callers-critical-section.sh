# A Fortran caller holds the unnamed lock while an array reduction is merged, also in a static program.
fixed s.f 'SUBROUTINE TALLY(N, KEY, BINS)' 'INTEGER KEY(N), BINS(20000)' \
    'DO I = 1, N' 'BINS(KEY(I)) = BINS(KEY(I)) + 1' 'END DO' END
unseen main.f -fopenmp <<'E'
      INTEGER KEY(400000), BINS(20000)
      COMMON KEY, BINS
      KEY = 7
C$OMP CRITICAL
      CALL TALLY(400000, KEY, BINS)
C$OMP END CRITICAL
      PRINT *, BINS(7)
      END
E
survives 400000 --min-work=0 gfortran -fopenmp s.f main.o
holds out/s.f 'OMP CRITICAL \('
launches 400000 --min-work=0 gfortran -static s.f main.o
