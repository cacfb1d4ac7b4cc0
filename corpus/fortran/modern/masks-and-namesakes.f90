! A FORALL whose mask reads what it stores, one whose strips would need a test of their own length,
! and two contained routines of one name that both get a clone.
module first
  implicit none
contains
  subroutine shift(n, v)
    integer, intent(in) :: n
    real :: v(n)
    integer :: i
    forall (i = 2:n, v(i-1) > 0) v(i) = -v(i-1)
  end subroutine
  subroutine columns(n, m, a, c)
    integer, intent(in) :: n, m
    real :: a(0:n-1,m), c(-2:n-3,m)
    integer :: i, j
    forall (j = 2:max(1,m-1), i = 2:max(1,n-1)) a(i-1,j) = a(i-1,j-1) + c(i-3,j+1)
  end subroutine
  subroutine double(n, v)
    integer, intent(in) :: n
    real :: v(n), t
    integer :: i
    ! expect: conditional
    do i = 1, n
      call update(i)
    end do
  contains
    subroutine update(i)
      integer, intent(in) :: i
      t = v(i)
      v(i) = 2*t
    end subroutine
  end subroutine
end module

module second
  implicit none
contains
  subroutine square(n, v)
    integer, intent(in) :: n
    real :: v(n), t
    integer :: i
    ! expect: conditional
    do i = 1, n
      call update(i)
    end do
  contains
    subroutine update(i)
      integer, intent(in) :: i
      t = v(i)
      v(i) = t*t - t
    end subroutine
  end subroutine
end module
! --- driver ---
program main
  use first
  use second
  implicit none
  real :: v(40)
  integer :: i
  v = [(mod(i, 5) - 1, i = 1, 40)]
  call shift(40, v)
  call columns(4, 5, v(:20), v(21:))
  call double(40, v)
  call square(40, v)
  print *, nint(v)
end program
