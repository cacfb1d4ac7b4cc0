# MPI's wrappers add flags of their own, and print a banner under -v.
sample
cat > ranks.f <<'E'
      INCLUDE 'mpif.h'
      DOUBLE PRECISION A(500000), TOTAL
      CALL MPI_INIT(IERR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD, ME, IERR)
      DO 10 I = 1, 500000
   10 A(I) = SQRT(DBLE(I)) * ME
      CALL GROW(%VAL(500000), A)
      CALL MPI_ALLREDUCE(A(9), TOTAL, 1, MPI_DOUBLE_PRECISION, MPI_SUM,
     &   MPI_COMM_WORLD, IERR)
      IF (ME .EQ. 0) PRINT *, INT(TOTAL)
      CALL MPI_FINALIZE(IERR)
      END
E
sed -i '1i #include <mpi.h>' grow.c
restructure mpif77.mpich -c ranks.f 2> log && restructure mpicc.mpich -Dgrow=grow_ -c grow.c 2>> log &&
    restructure mpif77.mpich ranks.o grow.o -o ranks || fail "$(cat log)"
lacks log untouched
threaded ranks.o grow.o
prints 8 mpiexec.mpich -launcher fork -n 2 ./ranks

# The wrapper's folder is searched where the wrapper puts it. One header makes SIN an unknown function.
mkdir 'its own' mine
fixed 'its own/k.h' 'INTRINSIC SIN'
fixed mine/k.h 'EXTERNAL SIN'
fixed shift.f 'SUBROUTINE SHIFT(N, A)' "INCLUDE 'k.h'" 'REAL A(0:N)' 'DO I = 1, N' 'A(I) = SIN(A(I))' 'END DO' END
wrapper first 'exec gfortran "-Iits own" "$@"'
wrapper last 'exec gfortran "$@" -I "its own"'
restructure ./first -Imine -c shift.f && threaded shift.o
restructure ./last -Imine -c shift.f && serial shift.o
restructure ./last -c shift.f && threaded shift.o

# Its other flags count as the user's do.
wrapper wide 'exec gfortran -fsecond-underscore "$@"'
launches 500 ./wide sweep.f main.f
wrapper packed 'exec gcc -fpack-struct "$@"'
sample
restructure ./packed -c grow.c 2> log
holds log 'untouched: -fpack-struct'
