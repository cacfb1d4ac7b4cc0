! Each nest walks its arrays across their columns, through a call. A new loop order needs the callee's statements.
module rows
  implicit none
  integer, parameter :: wp = kind(1d0)
  private :: blur
  real(wp), allocatable :: weight(:,:)
  real(wp), private :: bias = 0.5_wp
  type grid
    real(wp), allocatable :: u(:,:)
    real(wp) :: rate
  contains
    procedure, non_overridable :: scale_row
  end type
  type fresh
    real(wp) :: total = 0
  end type
  interface add
    module procedure add_rows
  end interface
contains
  subroutine add_rows(x, y, factor)
    real(wp), intent(in) :: x(:)
    real(wp), intent(inout) :: y(0:)
    real(wp), intent(in), optional :: factor
    integer :: k
    do k = 1, size(x)
      if (present(factor)) then
        y(k-1) = y(k-1) + factor*x(k)
      else
        y(k-1) = y(k-1) + x(k)
      end if
    end do
  end subroutine

  subroutine weigh(x, i)
    real(wp), intent(inout) :: x(:)
    integer, intent(in) :: i
    x = x*weight(i,:)
  end subroutine

  subroutine shift(x)
    real(wp), intent(inout) :: x(:)
    integer :: k
    do k = 1, size(x)
      x(k) = x(k) + bias
    end do
  end subroutine

  subroutine scale_row(self, i)
    class(grid), intent(inout) :: self
    integer, intent(in) :: i
    integer :: j
    do j = 1, size(self%u, 2)
      self%u(i,j) = self%rate*self%u(i,j)
    end do
  end subroutine

  subroutine add_up(x, s)
    real(wp), intent(in) :: x(:)
    type(fresh), intent(out) :: s
    integer :: k
    do k = 1, size(x)
      s%total = s%total + x(k)
    end do
  end subroutine

  subroutine blur_twice(a, b)
    real(wp), intent(inout) :: a(:,:), b(:,:)
    call blur(2, a, b)
    call blur(2, b, a)
  end subroutine

  ! Every call passes 2, so the compiler can unroll the inner loop on threads too.
  subroutine blur(r, a, b)
    integer, intent(in) :: r
    real(wp), intent(in) :: a(:,:)
    real(wp), intent(inout) :: b(:,:)
    integer :: i, j, k
    ! expect: parallel by unswitch
    do j = 1, size(a, 2)
      do i = r + 1, size(a, 1) - r
        do k = -r, r
          b(i,j) = b(i,j) + a(i+k,j)/8
        end do
      end do
    end do
  end subroutine
end module

subroutine sweeps(m, n, a, b, g, sums)
  use rows
  implicit none
  integer, intent(in) :: m, n
  real(wp), intent(inout) :: a(m,n), b(m,n)
  type(grid), intent(inout) :: g
  type(fresh), intent(inout) :: sums(m)
  real(wp) :: work(m,n), lift
  integer :: i
  ! expect: parallel by inline
  do i = 1, m
    call add(a(i,2:n), b(i,:))
  end do
  print *, b(1,1)
  ! expect: parallel by inline
  do i = 1, m
    call add(y=a(i,:), x=b(i,:), factor=2.0_wp)
  end do
  print *, a(1,1)
  do i = 1, m
    call add(a(i,n:2:-2), b(i,2::2))
  end do
  print *, b(1,2)
  ! expect: conditional by inline
  do i = 1, m
    call weigh(a(i,:), i)
  end do
  print *, a(1,2)
  ! expect: conditional by inline
  do i = 1, m
    call g%scale_row(i)
  end do
  lift = 3
  ! expect: parallel by inline
  do i = 1, m
    call raise(i)
  end do
  print *, work(m,n)
  ! The caller cannot name BIAS, and the second call sets a default value that no statement shows.
  do i = 1, m
    call shift(b(i,:))
  end do
  do i = 1, m
    call add_up(a(i,:), sums(i))
  end do
contains
  subroutine raise(row)
    integer, intent(in) :: row
    integer :: j
    do j = 1, n
      work(row,j) = a(row,j) + lift
    end do
  end subroutine
end subroutine

! --- driver ---
program driver
  use rows
  implicit none
  integer, parameter :: m = 70, n = 51
  real(wp) :: a(m,n), b(m,n)
  type(grid) :: g
  type(fresh) :: sums(m)
  integer :: i
  a = reshape([(mod(7*i, 19), i = 1, m*n)], [m, n])
  b = 1 - a/4
  weight = a/8
  g = grid(a + b, 0.5_wp)
  sums%total = 9
  call sweeps(m, n, a, b, g, sums)
  call blur_twice(a, b)
  print *, a(::9,::7), b(::9,::5), g%u(::9,::7), sums(::9)
end program
