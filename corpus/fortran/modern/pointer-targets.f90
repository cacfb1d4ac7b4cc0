! Pointers as operands, as bounds and as cursors. Each routine is called with targets that are apart, and that are not.
module pointers
  implicit none
  integer, parameter :: dp = kind(1d0)
  type :: solver
    integer, pointer :: n => null()
    integer, pointer, contiguous :: ia(:) => null(), ja(:) => null()
    real(dp), pointer, contiguous :: a(:) => null(), x(:) => null(), y(:) => null()
    real(dp), pointer :: scale => null(), extra(:) => null()
  end type solver
  type :: item
    real(dp) :: value = 0
    real(dp), allocatable :: history(:)
    real(dp), pointer :: shared(:) => null()
  end type item
  type, extends(item) :: heavy
    real(dp) :: weight = 2
  end type heavy
contains
  subroutine multiply(this, more)
    class(solver), intent(inout) :: this
    logical, intent(in) :: more
    real(dp) :: total
    integer :: i, k
! expect: conditional
    do i = 1, this%n
      total = 0
      do k = this%ia(i), this%ia(i+1) - 1
        total = total + this%a(k)*this%x(this%ja(k))
      end do
      this%y(i) = mod(total*this%scale, 64.0_dp)
    end do
! expect: conditional
    do i = 1, this%n
      if (more) this%y(i) = mod(this%y(i) + this%extra(i), 64.0_dp)
    end do
  end subroutine multiply

  subroutine cursors(a, items)
    real(dp), target, intent(inout) :: a(:,:)
    type(item), target, intent(inout) :: items(:)
    real(dp), pointer :: line(:), last(:)
    type(item), pointer :: it
    integer :: i, j
! expect: parallel
    do j = 1, size(a, 2)
      line => a(:,j)
      do i = 2, size(line)
        line(i) = mod(line(i) + 3*line(i-1), 64.0_dp)
      end do
    end do
! expect: exactly serial
    do j = 2, size(a, 2)
      line => a(1,j-1:j)
      line(2) = mod(line(2) + 3*line(1), 64.0_dp)
    end do
    last => a(:,1)
! expect: exactly serial
    do j = 2, size(a, 2)
      a(2,j) = mod(a(2,j) + 3*last(2), 64.0_dp)
      last => a(:,j)
    end do
! expect: parallel
    do j = 1, size(items)
      it => items(j)
      do i = 1, size(it%history)
        it%history(i) = it%history(i) + it%value
      end do
    end do
! expect: exactly serial
    do j = 1, size(items)
      items(j)%shared(1) = mod(3*items(j)%shared(1) + j, 64.0_dp)
    end do
  end subroutine cursors

  subroutine weigh(items, out)
    class(item), intent(inout) :: items(:)
    real(dp), intent(out) :: out(:)
    real(dp), allocatable :: w(:)
    integer :: j
! expect: parallel
    do j = 1, size(items)
      select type (it => items(j))
      type is (heavy)
        it%weight = it%weight + it%value
        out(j) = it%weight
      class default
        out(j) = it%value
      end select
    end do
! expect: parallel
    do j = 1, size(items)
      if (allocated(w)) deallocate (w)
      allocate (w(j:j+2), source=out(j))
      out(j) = w(j) + w(j+2)
    end do
    if (allocated(w)) out(1) = lbound(w, 1)
    select type (items)
    type is (heavy)
! expect: parallel
      do j = 1, size(items)
        items(j)%value = items(j)%weight + out(j)
      end do
    end select
  end subroutine weigh
end module pointers
! --- driver ---
program main
  use pointers
  implicit none
  integer, parameter :: n = 400
  integer, target :: rows, ia(n+1), ja(2*n)
  real(dp), target :: a(2*n), pool(3*n), scale, grid(5,n), cell(1)
  type(item), target :: items(n)
  type(heavy) :: heavies(n)
  type(solver) :: s
  real(dp) :: out(n)
  integer :: i
  rows = n
  scale = 3
  cell = 1
  ia = [(2*i - 1, i = 1, n + 1)]
  ja = [(1 + mod(7*i, n), i = 1, 2*n)]
  a = [(mod(i, 5), i = 1, 2*n)]
  pool = [(mod(i, 13), i = 1, 3*n)]
  grid = reshape([(mod(i, 17), i = 1, 5*n)], shape(grid))
  s = solver(rows, ia, ja, a, pool(:n), pool(n+1:2*n), scale)
  call multiply(s, .false.)
  s%extra => pool(2*n+1:)
  call multiply(s, .true.)
  s%extra => pool(3*n-100:2*n-99:-1)
  s%x => pool(n/2:)
  call multiply(s, .true.)
  s%x => pool(:n)
  s%scale => pool(n+9)
  s%extra => pool(n:)
  call multiply(s, .true.)
  do i = 1, n
    items(i)%value = i
    items(i)%history = [1.0_dp, 2.0_dp]
    items(i)%shared => cell
    heavies(i)%value = mod(i, 3)
  end do
  call cursors(grid, items)
  call weigh(items, out)
  print *, sum([(i*pool(i), i = 1, 3*n)]), sum([(i*sum(grid(:,i) + items(i)%history(2)), i = 1, n)]), cell, sum(out)
  call weigh(heavies, out)
  print *, sum(out), sum(heavies%value)
end program main
