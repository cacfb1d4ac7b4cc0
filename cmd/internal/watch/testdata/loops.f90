module work
  implicit none
contains
  subroutine scratch(order, c)
    integer, intent(in) :: order(:)
    real, intent(inout) :: c(:,:)
    real :: w(40)
    integer :: i, j
    do j = 1, size(c, 2)
      do i = 1, 40
        w(order(i)) = c(i,j)
      end do
      c(:,j) = w
    end do
  end subroutine
  subroutine exits(order, c)
    integer, intent(in) :: order(:)
    real, intent(inout) :: c(:,:)
    integer :: i, j, previous = 0
    columns: do j = 1, size(c, 2)
      i = min(previous, 0)
      previous = j
      do while (i < 40)
        i = i + 1
        c(order(i),j) = previous
        if (i == j + 1) cycle columns
        if (j == 30) exit columns
      end do
    end do columns
    c(1,1) = sum(c)
  end subroutine
end module
program main
  use work
  real, allocatable :: c(:,:)
  integer :: i
  allocate (c(40,40), source=1.0)
  call scratch([(41 - i, i = 1, 40)], c)
  call exits([(41 - i, i = 1, 40)], c)
  print *, c(1,1)
end program
