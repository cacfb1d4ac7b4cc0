! Free form: continuations, semicolons, labels, construct names and a full line.
module kinds
  integer, parameter :: wp = kind(1d0)
  type :: pair
    real(wp) :: x, y = 2
  end type
  interface operator(.dot.)
    module procedure dot
  end interface
contains
  pure real(wp) function dot(p, q)
    type(pair), intent(in) :: p, q
    dot = p%x*q%x + p%y*q%y
  end function
  real(wp) function scaled(x, by, plus)
    real(wp), intent(in) :: x
    real(wp), intent(in), optional :: by, plus
    scaled = x
    if (present(by)) scaled = scaled*by
    if (present(plus)) scaled = scaled + plus
  end function
end module

program free
  use kinds
  implicit none
  integer :: i, j, hits
  real(wp) :: a(9), total
  character(170) :: text
  class(*), allocatable :: any
  any = 1
  a = [(i, i = 1, 9)]; total = 0; do i = 1, 9; total = total + a(i); end do; hits = 0
  do i = 1, 9 ! a trailing remark
    if (i > 2) then
      total = total + a(i)                                                                                                       + 1
    end if
    to&
    &tal = total + & ! inside a statement
      ! between its lines
      & scaled(a(i), plus=0.5_wp) + (pair(a(i)) .dot. pair(y=1, x=a(i))) * &
      2
    text = 'an ampersand & and a bang (!) stay in a long literal, which goes on to the &
      &next line,   with its blanks, and is too long for any one line of the file, &
      &however that is broken'
  end do
  print *, total, text
  rows: do j = 1, 5
    points: do i = 1, 5
      orbit: block
        use kinds, only: short => wp
        ! about the step
        integer, parameter :: limit = 3
        integer :: step
        real(short) trail
        dimension trail(limit)
        do step = 1, limit
          trail(step) = i*j + step
          if (trail(step) == 8) cycle points
          if (trail(step) == 9) cycle rows
          if (trail(step) > 11) exit orbit
        end do
        hits = hits + 1
      end block orbit
      near: associate (x => a(i))
        if (x > 7) exit near
        if (x < -3) cycle rows
        select type (any) ! which
        type is (integer)
          select case (any)
          case (1)
            hits = hits + 1
          end select
        class default
          hits = 0
        end select
      end associate near
      test: if (i == 2) then
        if (j == 2) exit test
        hits = hits + 10
      else test
        hits = hits + 100
      end if test
      if (hits > 900) exit rows
    end do points
    mask: where (a > j)
      a = a - 1
    elsewhere mask
      a = a + 2
    end where mask
  end do rows
  search: block
    do 10 i = 1, 9
      do 10 j = 1, 9
        if (i*j == 12) exit search
10  hits = hits + i
    hits = 0
  end block search
  print *, hits, a
end program
