! The types and the helpers that all generated programs use.
module support
  implicit none
  integer, parameter :: wp = kind(1d0)

  type :: cell
    real(wp) :: x
    integer :: tag = 0
    real(wp) :: v(3) = 0
  end type

  type :: tile
    real(wp), allocatable :: cells(:,:)
  end type

  type :: grid
    integer :: n, m
    integer, pointer :: rows
    integer, allocatable :: order(:)
    real(wp) :: gain = 2, total = 1
    real(wp), allocatable :: u(:,:), v(:,:), w(:,:), work(:)
    real(wp), pointer :: p(:,:), q(:,:), r(:,:)
    type(tile) :: tiles(3)
  contains
    procedure, non_overridable :: damp
    procedure :: probe
  end type

  interface scaled
    module procedure twice, thrice
  end interface

  interface operator(+)
    module procedure add_cells
  end interface

  class(grid), allocatable :: spare
  integer :: calls

contains

  elemental real(wp) function twice(x)
    real(wp), intent(in) :: x
    twice = 2*x
  end function

  elemental real(wp) function thrice(k)
    integer, intent(in) :: k
    thrice = 3*k
  end function

  elemental real(wp) function blend(x, y, weight)
    real(wp), intent(in) :: x, y
    real(wp), intent(in), optional :: weight
    blend = x - y
    if (present(weight)) blend = weight*blend
  end function

  impure elemental real(wp) function counted(x)
    real(wp), intent(in) :: x
    calls = calls + 1
    counted = x + mod(calls, 5)
  end function

  elemental real(wp) function damp(g, x)
    class(grid), intent(in) :: g
    real(wp), intent(in) :: x
    damp = x - g%gain
  end function

  real(wp) function probe(g, x)
    class(grid), intent(in) :: g
    real(wp), intent(in) :: x
    probe = x + g%gain
  end function

  pure type(cell) function add_cells(a, b)
    type(cell), intent(in) :: a, b
    add_cells = cell(a%x + b%x, v=a%v + b%v)
  end function

  pure subroutine smooth(x, y)
    real(wp), intent(in) :: x(:)
    real(wp), intent(out) :: y(0:)
    integer :: i
    do i = 1, size(x)
      y(i-1) = x(i) + x(max(i-1, 1))
    end do
  end subroutine

  subroutine accumulate(s, x, y)
    real(wp), intent(in) :: s, x(:)
    real(wp), intent(inout) :: y(:)
    y = y + s*x
  end subroutine

  subroutine load(a, values, first_row, first_column)
    real(wp), allocatable, intent(out) :: a(:,:)
    real(wp), intent(in) :: values(:,:)
    integer, intent(in) :: first_row, first_column
    allocate (a(first_row:first_row+size(values, 1)-1, first_column:first_column+size(values, 2)-1))
    a(:,:) = values
  end subroutine

  subroutine store(a, values)
    real(wp), intent(in) :: a(:,:)
    real(wp), intent(out) :: values(:,:)
    values = a
  end subroutine
end module
