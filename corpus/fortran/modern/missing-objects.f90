! The first call has null pointers, unallocated components and absent arguments. No guard, copy or fused loop may
! touch what the original does not.
module missing
  implicit none
  type inner
    integer :: n, k
    real, allocatable :: v(:)
  end type
  type outer
    type(inner), pointer :: in => null()
    type(inner), allocatable :: al
    integer, pointer :: shift => null()
    logical, pointer :: flag => null()
    real, pointer :: p(:) => null()
    logical :: on = .false.
  end type
contains
  subroutine rework(o, x, y, m, step, mask, total, found, last)
    type(outer) :: o
    real :: x(:), y(:,:)
    integer :: m, i, j
    integer, optional :: step
    logical, optional :: mask(:)
    real, optional, intent(inout) :: total, last
    logical, optional, intent(inout) :: found
    do i = 2, size(x)
      if (o%on) then
        if (o%flag) x(i) = x(i-1)
      end if
      x(i) = x(i) + 1
    end do
    do i = 1, size(x)/2
      if (associated(o%shift)) x(i+o%shift) = x(i) + 1
    end do
    do j = 1, size(y,2)
      if (associated(o%in)) then
        do i = 1, o%in%n
          y(i,j) = y(i,j) + o%in%v(i)
        end do
      end if
    end do
    do j = 1, size(y,2)
      if (allocated(o%al)) then
        do i = 1, size(o%al%v)
          y(i,j) = y(i,j) + o%al%v(i)
        end do
      end if
    end do
    do j = 1, m
      do i = 1, o%in%n
        y(j,i) = y(j,i) + size(o%in%v)
      end do
    end do
    do j = 1, size(y,2)
      do i = 1, m
        y(i,j) = y(i,j) + o%in%v(i + o%in%k)
        o%p(i) = j
      end do
    end do
    do j = 1, size(y,2)
      if (present(step)) then
        do i = 1, size(y,1), step
          y(i,j) = 2*y(i,j)
        end do
      end if
      if (present(mask)) then
        do i = 1, size(mask)
          if (mask(i)) y(i,j) = 0
        end do
      end if
    end do
! expect: parallel by promote
    do i = 1, size(x)
      x(i) = x(i) + 1
      if (present(total)) total = total + x(i)
      if (present(last)) last = x(i)
      if (present(found)) found = found .or. x(i) > 5
    end do
    do i = 1, size(x)
      if (o%on) o%in%v(mod(i,3)+1) = o%in%v(mod(i,3)+1) + x(i)
    end do
    do j = 1, size(y,2)
      if (o%on) then
        o%al%v(:) = y(:3,j)
        y(:3,j) = o%al%v(3:1:-1)
      end if
    end do
    do j = 1, m
      do i = 1, o%shift
        y(j,i) = y(j,i)*2
      end do
    end do
    do j = 1, m
      do i = 1, step
        y(j,i) = y(j,i)*2
      end do
    end do
  end subroutine
end module
! --- driver ---
program main
  use missing
  type(outer) :: o
  real :: x(30000), y(40,3000), total, last
  logical :: found
  x = 1; y = 1; total = 0; found = .false.
  call rework(o, x, y, 0)
  print *, sum(x), sum(y)
  allocate (o%in, o%al, o%shift, o%flag, o%p(5))
  o%in = inner(3, 1, [1., 2., 3., 4.]); o%al = inner(3, 0, [1., 2., 3.]); o%shift = 2; o%flag = .false.; o%on = .true.
  x = mod(x, 3.)
  call rework(o, x(:90), y, 2, 2, [.true., .false.], total, found, last)
  print *, sum(x), sum(y), total, found, last, o%in%v, o%al%v, o%p(:2)
end program
