# The routine of a packed product stands where its callers see it and its types mean the same, under a name of its own.
nest() { printf '%s\n' 'do j = 1, n' 'do k = 1, n' 'do i = 1, n' "c(i,j) = c(i,j) + $1" 'end do' 'end do' 'end do'; }
echo 'real*8 a(9,9), b(9,9), c(9,9)' > arrays.h
cat > kinds.f90 <<END
module kinds
integer, parameter :: wp = 8
end module
END
cat > algebra.f90 <<END
module algebra
use kinds
implicit none
integer :: min = 0
contains
subroutine shaped(n, a, b, c)
real(wp) :: a(:,:), b(:,:), c(:,:)
integer :: n, i, j, k
$(nest 'a(k,i)*b(k,j)')
end subroutine
end module
subroutine kinded(n, a, b, c)
use kinds
real(wp) :: a(n,n), b(n,n), c(n,n)
$(nest '2*a(i,k)*b(j,k)')
end
subroutine included(n, a, b, c)
include 'arrays.h'
$(nest 'a(i,k)*b(k,j)')
$(nest '(a(i,k) - 1)*b(k,j)*a(1,1)')
end
END
cat > main.f90 <<END
use kinds
use algebra
real(wp) :: a(9,9), b(9,9), c(9,9)
a = reshape([(mod(i, 7), i = 1, 81)], [9, 9])
b = a + 1
c = 0
call shaped(4, a(::2,:), b, c(9:1:-1,:))
call kinded(9, a, b, c)
call included(8, a, b, c)
n = 9
$(nest 'a(i,k)*a(j,k)')
print *, nint(sum(c*a))
end
END
survives 102922 --min-work=0 --machine=tiny gfortran kinds.f90 algebra.f90 main.f90 -fcheck=bounds
holds out/algebra.f90 'private :: packed_product'
holds out/algebra.f90 'real\(kind\(a\)\)'

# The same output serves another precision.
sed -i 's/wp = 8/wp = 4/' out/kinds.f90
sed -i 's/\*8/*4/' arrays.h
gfortran -fopenmp -I. out/{kinds,algebra,main}.f90 -o single || fail 'the output does not compile in single precision'
prints 102922 ./single

# Without memory for its panels, the routine runs plain loops.
cat > lower.c <<'END'
#include <stdio.h>
static double a[9][9], c[9][9];
int main(int n, char **words)
{
    n += 8;
    for (int i = 0; i < 81; i++)
        a[i / 9][i % 9] = i % 7;
    for (int i = 0; i < n; i++)
        for (int k = i; k >= 0; k--)
            for (int j = 0; j <= i; j++)
                c[i][j] = c[i][j] / 2 - a[i][k] * a[j][k];
    printf("%g %g %g\n", c[8][3], c[5][5], c[3][8]);
}
END
gcc lower.c -o original && restructure --min-work=0 lower.c -o out/lower.c || fail 'lower.c is refused'
holds out/lower.c 'static void packed_product'
gcc '-D__builtin_malloc(size)=0' out/lower.c -o starved || fail 'out/lower.c does not compile'
prints "$(./original)" ./starved
