module report
contains
  subroutine show(total)
    integer(8), intent(in) :: total
    !$ print *, 'this line must stay a comment'
    print *, total
  end subroutine
end module
