! gfortran keeps the length of a function's deferred string where threads would share it, even in a pure procedure.
module tags
  implicit none
contains
  pure function tag(i) result(text)
    integer, intent(in) :: i
    character(:), allocatable :: text
    text = repeat('x', mod(i, 7) + 1)
  end function
  pure integer function width(i)
    integer, intent(in) :: i
    width = len(tag(i) // 'a')
  end function
  subroutine tabulate(f, k)
    procedure(width) :: f
    integer :: k(:), i
    ! expect: exactly serial
    do i = 1, size(k)
      k(i) = f(i)
    end do
  end subroutine
end module
! --- driver ---
program main
  use tags
  integer :: k(3000)
  call tabulate(width, k)
  print *, sum(k)
end program
