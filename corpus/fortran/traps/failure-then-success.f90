! An assertion spares the check of IX, but not the test that P%W is allocated.
module work
  type space
    integer, allocatable :: w(:)
  end type
contains
  subroutine smooth(n, k, p, a, ix, wanted)
    integer :: n, k, ix(n), i, j
    logical :: wanted
    type(space) :: p
    integer :: a(n)
!*$* assert permutation (ix)
    do i = 1, n
      a(ix(i)) = a(ix(i)) * 2 + 1
      if (wanted) then
        do j = 1, k
          p%w(j) = i + j
        end do
        do j = 1, k
          a(ix(i)) = a(ix(i)) + p%w(j) * p%w(k+2-j)
        end do
      end if
    end do
  end subroutine
end module

! --- driver ---
program main
  use work
  type(space) :: p
  integer :: ix(1000), i
  integer :: a(1000)
  ix = [(1001 - i, i = 1, 1000)]
  a = 1
  allocate (p%w(9))
  p%w = 1
  call smooth(1000, 8, p, a, ix, .true.)
  deallocate (p%w)
  call smooth(1000, 8, p, a, ix, .false.)
  print *, a(1), a(1000)
end program
