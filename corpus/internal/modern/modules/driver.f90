! Runs a generated program at several sizes. It is never restructured.
module driver
  use support
  implicit none
  private
  public :: try

  ! An extension whose binding has an effect that the parent's lacks.
  type, extends(grid) :: noisy_grid
  contains
    procedure :: probe => noisy_probe
  end type

  abstract interface
    subroutine entry_routine(n, m, pool, g, total)
      import
      integer, intent(in) :: n, m
      real(wp), target :: pool(:,:), total
      class(grid), target :: g
    end subroutine
  end interface

contains

  real(wp) function noisy_probe(g, x)
    class(noisy_grid), intent(in) :: g
    real(wp), intent(in) :: x
    noisy_probe = counted(x) + g%gain
  end function

  ! Prints the program's number, and a checksum for each size.
  subroutine try(number, run)
    integer, intent(in) :: number
    procedure(entry_routine) :: run
    integer, parameter :: rows(6) = [0, 3, 1, 5, 9, 22], columns(6) = [3, 0, 1, 4, 14, 9]
    integer(8) :: sums(6)
    integer :: k
    if (.not. allocated(spare)) allocate (spare)
    do k = 1, 6
      sums(k) = checksum(run, rows(k), columns(k), is_noisy=k == 5)
    end do
    print '(*(i0, 1x))', number, sums
  end subroutine

  ! Gives -1 if a value is so big that the order of a sum could change it.
  integer(8) function checksum(run, n, m, is_noisy)
    procedure(entry_routine) :: run
    integer, intent(in), target :: n, m
    logical, intent(in) :: is_noisy
    class(grid), allocatable, target :: g
    real(wp), allocatable, target :: pool(:,:), results(:)
    real(wp), target :: total
    integer :: i
    if (is_noisy) allocate (noisy_grid :: g)
    if (.not. is_noisy) allocate (g)
    g%n = n
    g%m = m
    g%rows => n
    g%order = [(mod(i + 1, n) + 1, i = 1, n)]
    allocate (g%work(n))
    pool = reshape([(mod(mod(i*i*37 + 11*i, 1009), 19) - 9, i = 1, 2*n*(6*m + 1))], [2*n, 6*m + 1])
    total = 1
    calls = 0
    call run(n, m, pool, g, total)
    results = [pool, total, g%total, real(calls, wp)]
    checksum = -1
    if (.not. all(abs(results) < 1d13)) return
    checksum = 0
    do i = 1, size(results)
      checksum = modulo(31*checksum + int(results(i), 8), 1000000000039_8)
    end do
  end function
end module
