! Work space that callees find in a module or in their host, under many spellings.
module space
  implicit none
  integer, parameter :: wp = kind(1d0)
  integer, parameter, private :: depth = 24
  real(wp) :: row(0:depth), carried = 0
  real(wp), allocatable :: grown(:)
end module space

module helpers
  use space
  implicit none
  private
  public :: fill, spread_out, drain, carry, gain, set_pair
  real(wp) :: secret(3) = 0
  real(wp), public, protected :: pair(2) = 0
  interface fill
    module procedure fill_row
  end interface
contains
  subroutine fill_row(x, shift, times)
    real(wp), intent(in) :: x
    real(wp), intent(in), optional :: shift, times
    integer :: k
    do k = 0, 24
      row(k) = x + k
      if (present(shift)) row(k) = row(k) + shift
      if (present(times)) row(k) = row(k)*times
    end do
  end subroutine

  subroutine spread_out(x)
    real(wp), intent(in) :: x
    grown(:) = x
    grown(lbound(grown, 1)) = size(grown)
  end subroutine

  pure real(wp) function drain()
    drain = sum(grown)
  end function

  real(wp) function gain(x)
    real(wp), intent(in) :: x
    secret = [x, 2*x, 3*x]
    gain = secret(1) + secret(2)*secret(3)
  end function

  subroutine set_pair(x)
    real(wp), intent(in) :: x
    pair(1) = x
    pair(2) = mod(x, 7.0_wp)
  end subroutine

  subroutine carry(x)
    real(wp), intent(inout) :: x
    x = x + carried
    carried = mod(x, 5.0_wp)
  end subroutine
end module helpers

subroutine through_modules(n, a)
  use space, only: wp, line => row, grown
  use helpers
  implicit none
  integer, intent(in) :: n
  real(wp), intent(inout) :: a(n)
  integer :: i
! expect: parallel by threads
  do i = 1, n
    call fill(a(i), times=2.0_wp)
    a(i) = line(mod(i, 25)) - line(0)
  end do
! expect: parallel by threads
  do i = 1, n
    call spread_out(a(i))
    a(i) = drain()
  end do
! expect: parallel by threads
  do i = 1, n
    a(i) = gain(a(i))
  end do
! expect: parallel by clone
  do i = 1, n
    call set_pair(a(i))
    a(i) = pair(1) - pair(2)
  end do
! expect: exactly serial
  do i = 1, n
    call carry(a(i))
  end do
end subroutine

subroutine through_the_host(m, n, a)
  implicit none
  integer, intent(in) :: m, n
  double precision, intent(inout) :: a(m,n)
  double precision :: w(-1:m), mean
  integer :: i, j
! expect: parallel by threads
  do j = 1, n
    call load(j)
    call store(j)
  end do
! expect: parallel by threads
  do j = 1, n
    mean = sum(a(:,j))
    call centre
  end do
contains
  subroutine load(j)
    integer, intent(in) :: j
    w(-1:0) = j
    do i = 1, m
      w(i) = a(i,j) + mod(w(i-1), 3d0)
    end do
  end subroutine

  subroutine store(j)
    integer, intent(in) :: j
    do i = 1, m
      a(i,j) = w(i) - w(i-2) + size(w)
    end do
  end subroutine

  subroutine centre
    do i = 1, m
      a(i,j) = m*a(i,j) - mean
    end do
  end subroutine
end subroutine

subroutine shapes(n, a, w, total)
  implicit none
  integer, intent(in) :: n
  double precision, intent(inout) :: a(n), w(2:)
  double precision, intent(inout), optional :: total
  double precision, allocatable :: t(:)
  character(:), allocatable :: text
  integer :: i
! The callee touches two elements, and sees how many there are.
! expect: parallel by threads
  do i = 1, n
    call start(w, a(i))
    a(i) = w(2) + w(3)
  end do
! expect: parallel by threads
  do i = 1, n
    allocate (t(mod(i, 4) + 1))
    t(:) = a(i)
    a(i) = sum(t)
    deallocate (t)
  end do
! gfortran would let threads share the bounds of these arrays.
! expect: parallel by threads
  do i = 1, n
    block
      double precision :: u(mod(i, 5) + 1)
      integer, dimension(0:mod(i, 3)) :: k, l
      u = a(i)
      k = 1
      l = k + size(u)
      a(i) = sum(u) + sum(l)
    end block
  end do
! gfortran cannot compile this substring in a parallel region.
  text = repeat('ab', n)
  do i = 1, n
    a(i) = a(i) + ichar(text(i:i))
  end do
! gfortran cannot take a directive on this header.
! expect: parallel by threads
  do i = 1, size(w) - size(w)/2
    w(i+1) = w(i+1) + 1
  end do
  do i = 1, n
    if (present(total)) total = total + a(i)
  end do
contains
  subroutine start(v, x)
    double precision, intent(inout) :: v(:)
    double precision, intent(in) :: x
    v(1) = x
    v(2) = size(v)
  end subroutine
end subroutine

subroutine sweep(n, a, calls)
  use space
  use helpers
  implicit none
  integer, intent(in) :: n
  real(wp), intent(inout) :: a(9,n)
  integer, intent(inout) :: calls
  integer :: i, j
! expect: serial by pipeline, clone
  do j = 2, n
    call tally
    do i = 2, 9
      a(i,j) = mod(gain(a(i-1,j)) + a(i,j-1), 17.0_wp)
    end do
  end do
! Here the call beside the inner loop sees what that has done, and starts the next row.
  do j = 2, n
    call peek(a(9,j-1), a(1,j))
    do i = 2, 9
      a(i,j) = mod(gain(a(i-1,j)) + a(i,j-1), 13.0_wp)
    end do
  end do
contains
  subroutine tally
    calls = mod(3*calls + 1, 101)
  end subroutine

  subroutine peek(x, y)
    real(wp), intent(in) :: x
    real(wp), intent(out) :: y
    y = x + 1
  end subroutine
end subroutine
! --- driver ---
program main
  use space
  implicit none
  interface
    subroutine shapes(n, a, w, total)
      integer, intent(in) :: n
      double precision, intent(inout) :: a(n), w(2:)
      double precision, intent(inout), optional :: total
    end subroutine
  end interface
  integer, parameter :: sizes(4) = [0, 1, 2, 900]
  real(wp) :: a(9,900), w(7), total
  integer :: i, k, n, calls
  calls = 0
  row = 0
  w = 0
  total = 0
  do k = 1, 4
    n = sizes(k)
    a = reshape([(mod(i, 11), i = 1, size(a))], shape(a))
    if (k == 2) allocate (grown(-3:40), source=0.0_wp)
    call through_modules(n, a)
    call through_the_host(9, n, a)
    call sweep(n, a, calls)
    call shapes(n, a, w)
    call shapes(n, a, w, total)
    print *, sum(a), row(3), carried, w, total, calls
    if (k > 1) print *, grown(-3), grown(40)
  end do
end program
