! Array assignments, WHERE and FORALL whose two sides overlap in every way, and
! the reductions on data with no elements, NaNs and infinities.
! mips refuses: a WHERE inside a FORALL
module overlaps
  implicit none
  integer, parameter :: dp = kind(1d0)
  type cell
    real(dp) :: x, v(3)
  end type cell
  integer :: calls = 0
contains
  real(dp) function counted()
    calls = calls + 1
    counted = calls
  end function counted

  elemental subroutine bump(x, y)
    real(dp), intent(inout) :: x
    real(dp), intent(in) :: y
    x = x + 2*y
  end subroutine bump

  subroutine sections(n, step, a, b, m, order, c)
    integer, intent(in) :: n, step, order(n)
    real(dp), intent(inout) :: a(0:), b(n), m(-1:n-2,n)
    type(cell), intent(inout) :: c(:)
    integer :: i
! expect: parallel by lookahead
    a(1:) = a(:n-2) + b(2:)
! expect: parallel by threads
    a(1:n-2) = a(:n-3) + a(2:)
! expect: parallel by threads
    b(1:n:step) = b(1:n:step) + a(n-1:0:-step) + counted()
! expect: parallel by inspect
    b(order) = b(order) + [(real(i, dp), i = n, 1, -1)]
! expect: parallel by threads
    m(0:,:n-1) = m(:n-3,2:) + 3
! expect: parallel by threads
    m = cshift(m, step, 2) - eoshift(m, -1, 5d0) + spread(b, 1, n)
! expect: parallel by threads
    if (n > 0) a = a - a(n/2)
! expect: parallel by threads
    c%v(2) = c(n:1:-1)%x + c%v(2)
! expect: parallel by threads
    call bump(b, c%v(2))
  end subroutine sections

  subroutine masks(n, a, b, m)
    integer, intent(in) :: n
    real(dp), intent(inout) :: a(n), b(n), m(n,n)
    integer :: i, j
! expect: parallel by threads
    where (a > b)
      a = b - 1
      b = a(n:1:-1)
    elsewhere (a > -3)
      where (b(n:1:-1) > 0) b = b + a
    end where
! expect: exactly serial
    where (a > 0)
      a = a + 1
      b = b + sum(a)
    end where
! expect: parallel by threads
    forall (j = 1:n:2)
      forall (i = 1:j) m(i,j) = m(i,j) + a(i)
      where (m(:,j) > 3) m(:,j) = b
    end forall
! expect: parallel by threads
    forall (i = 1:n, j = 1:n, i /= j) m(i,j) = m(j,i) + 1
  end subroutine masks

  subroutine extremes(a, m, r, at)
    real(dp), intent(in) :: a(:), m(:,:)
    real(dp), intent(out) :: r(3)
    integer, intent(out) :: at(4)
! expect: parallel by threads
    r(1) = maxval(a)
! expect: parallel by threads
    r(2) = minval(m, mask=m > 8)
    r(3) = 0
    at(4) = 0
! expect: parallel by search
    if (any(m > 8.5)) r(3) = 1
! expect: parallel by select
    at(1:2) = maxloc(m)
! expect: parallel by select
    at(3) = minloc(a, 1)
! expect: parallel by search
    if (all(a < 9)) at(4) = 1
  end subroutine extremes

  subroutine allocating(a, b, kept, total)
    real(dp), intent(inout) :: a(:,:), b(:,:)
    real(dp), allocatable, intent(inout) :: kept(:,:)
    real(dp), intent(out) :: total
    real(dp), allocatable :: column(:), t(:,:)
    integer :: j
! expect: parallel by threads
    do j = 1, size(a, 2)
      column = 2*a(:,j)
      b(:,j) = column + maxval(column)
    end do
! expect: parallel by fuse
    t = a + b
! expect: parallel by fuse
    kept = t - 1
! expect: parallel by fuse
    total = sum(kept*t)
! expect: parallel by threads
    a = a + matmul(b, transpose(kept))
  end subroutine allocating
end module overlaps
! --- driver ---
program main
  use, intrinsic :: ieee_arithmetic
  use checks
  use overlaps
  implicit none
  integer, parameter :: sizes(6) = [0, 1, 2, 7, 130, 130]
  integer :: k, n, i, at(4)
  real(dp) :: r(3), total
  real(dp), allocatable :: a(:), b(:), m(:,:), p(:,:), kept(:,:)
  type(cell), allocatable :: c(:)
  do k = 1, size(sizes)
    n = sizes(k)
    a = noise(n, k)
    b = noise(n, k + 10)
    m = reshape(noise(n*n, k + 20), [n, n])
    c = [(cell(a(i), b(i)), i = 1, n)]
    call sections(n, 3, a, b, m, [(n + 1 - i, i = 1, n)], c)
    call masks(n, a, b, m)
    call show('a', a, n)
    call show('b', b, n)
    call show('m', m, n*n)
    print '(i3)', calls

    m = reshape(noise(n*n, k + 30), [n, n])
    p = m
    call allocating(m, p, kept, total)
    call show('m', m, n*n)
    call show('p', p, n*n)
    call show('kept', kept, size(kept))
    print '(es24.15)', total

    a = noise(n, k + 40)
    m = reshape(noise(n*n, k + 50), [n, n])
    do i = 1, 4
      if (i == 2) a(:n/2) = ieee_value(total, ieee_quiet_nan)
      if (i == 3) a(n/2+1:) = ieee_value(total, ieee_negative_inf)
      if (i == 4) a = ieee_value(total, ieee_quiet_nan)
      m(:,:n/3) = spread(a, 2, n/3)
      call extremes(a, m, r, at)
      print '(3es24.14e3, 4i5)', r, at
    end do
  end do
contains
  function noise(n, key)
    integer, intent(in) :: n, key
    real(dp) :: noise(n)
    call fill(noise, n, key)
  end function noise
end program main
