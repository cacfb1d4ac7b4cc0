! Test data and checksums, for the drivers of cases in free form.
module checks
  implicit none
contains
  subroutine fill(a, n, key)
    integer, intent(in) :: n, key
    double precision, intent(out) :: a(n)
    integer :: i, state
    state = 97*key
    do i = 1, n
      state = mod(state*1103 + 4721, 65521)
      a(i) = mod(state, 19) - 9
    end do
  end subroutine fill

  subroutine show(tag, a, n)
    character(*), intent(in) :: tag
    integer, intent(in) :: n
    double precision, intent(in) :: a(n)
    double precision :: total
    integer :: i
    total = 0
    do i = 1, n
      total = total + a(i)*(mod(i, 251) + 1)
    end do
    print '(a, i9, es23.14)', tag, n, total
  end subroutine show
end module checks
