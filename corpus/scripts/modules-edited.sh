# The output stays right when a module of another file is edited, or was never in sight.
mkdir lib
cat > lib/sizes.f90 <<'E'
module sizes
  integer, parameter :: wp = 8
  integer, parameter, private :: width = 4
  real(wp) :: row(width)
  type cell
    real(wp) :: x, v(width)
  end type
end module
E
cat > work.f90 <<'E'
subroutine work(n, c, d, a)
  use sizes, only: wp, cell, row
  integer :: n, i, k
  type(cell), target :: c(n), d(n)
  real(wp) :: a(n), t
  do i = 1, n
    c(i)%x = d(i)%x + 1
  end do
  do i = 1, n
    do k = 1, size(row)
      row(k) = i + k
    end do
    t = sum(row)
    a(i) = t/3
  end do
end subroutine
E
cat > main.f90 <<'E'
use sizes
type(cell), target :: c(900)
real(wp) :: a(600)
c%x = 0
call work(600, c(301), c, a)
print *, int(sum(c%x)), a(599), int(sum(row))
end
E
cat > total.f90 <<'E'
subroutine total(n, x, s)
  use sizes, only: wp
  real(wp) :: x(n), s
  do i = 1, n
    s = s + x(i)
  end do
end subroutine
E
restructure --min-work=0 -Ilib work.f90 -o seen.f90 || fail "the source is refused"
holds seen.f90 'omp parallel'
restructure --min-work=0 total.f90 -o unseen.f90 || fail "the source is refused without its module"
holds unseen.f90 'omp parallel'
holds unseen.f90 'kind\(.\) == 8'

sed -i 's/wp = 8/wp = 4/; s/width = 4/width = 40/' lib/sizes.f90
gfortran lib/sizes.f90 main.f90 work.f90 -o before || exit 2
gfortran -fopenmp lib/sizes.f90 main.f90 seen.f90 unseen.f90 -o after || fail "the output does not compile"
OMP_NUM_THREADS=7 prints "$(./before | xargs)" ./after
