module report
contains
  subroutine show(total)
    integer(8), intent(in) :: total
    !$ print *, 'this file must not get -fopenmp'
    print *, total
  end subroutine
end module
