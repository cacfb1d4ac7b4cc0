# Arguments are tested for overlap, unless the user vouches for them or every call is in sight.
fixed s.f 'SUBROUTINE NEXT(N, X, Y)' 'INTEGER X(N), Y(N)' 'DO I = 1, N' 'Y(I) = X(I) + 1' 'END DO' END
fixed main.f 'INTEGER A(1001), B(1000)' 'A = 0' 'CALL NEXT(1000, A, B)' 'PRINT *, B(1000)' END
gfortran -c main.f || exit 2
survives 1 --min-work=0 gfortran s.f main.o
holds out/s.f 'LOC\('
survives 1 --min-work=0 --assume=no-aliasing gfortran s.f main.o
lacks out/s.f 'LOC\('
holds out/s.f 'OMP PARALLEL'
survives 1 --min-work=0 gfortran s.f main.f
lacks out/s.f 'LOC\('
sed -i 's/A, B)/A, A(2))/; s/\*, B(1000)/*, A(1001)/' main.f
survives 1000 --min-work=0 gfortran s.f main.f
gfortran -c main.f || exit 2
survives 1000 --min-work=0 gfortran s.f main.o
