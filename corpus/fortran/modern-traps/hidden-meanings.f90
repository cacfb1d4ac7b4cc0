! Each routine means more than its statements seem to say.
module meanings
  implicit none
  type :: node
    integer :: value
    type(node), pointer :: next
  end type
  type :: pair
    integer :: a, b
  end type
  type, extends(pair) :: triple
    integer :: c
  end type
contains
  ! The pointers lead into the local array itself.
  integer function chain(n)
    integer, intent(in) :: n
    type(node), target :: list(n)
    integer :: i
    do i = 1, n
      list(i)%value = i
      list(i)%next => list(max(i-1, 1))
    end do
    do i = 1, n
      list(i)%value = list(i)%next%value + 2
    end do
    chain = sum(list%value)
  end function

  ! The index has the kind of K, and the items of the second constructor are truncated.
  integer(8) function constructed(n)
    integer, intent(in) :: n
    integer(8) :: k, cubes(n)
    integer :: i, whole(n)
    cubes = [(k*k*k, k = 1, n)]
    whole = [integer :: (i*0.7, i = 1, n)]*2
    constructed = cubes(n) + sum(whole)
  end function

  ! E%A is E%PAIR%A.
  integer function swapped(n)
    integer, intent(in) :: n
    type(triple) :: e(n)
    type(pair) :: total
    integer :: i
    e%a = 1
    e%b = 5
    total = pair(0, 0)
    do i = 1, n
      e(i)%pair = pair(e(i)%pair%b, e(i)%a)
      total = pair(total%a + i, total%b + 1)
    end do
    swapped = sum(e%b) + total%a
  end function

  ! A private copy would be another target, and would not be allocated yet.
  integer function identities(n)
    integer, intent(in) :: n
    integer, target :: s
    integer, pointer :: q
    integer, allocatable :: w(:)
    integer :: i, status, r(n)
    q => s
    do i = 1, n
      s = i
      r(i) = merge(s, 0, associated(q, s))
    end do
    do i = 1, n
      allocate (w(2), stat=status)
      if (status == 0) r(i) = -7
    end do
    identities = sum(r) + size(w)
  end function

  ! Z is its own source, N is an index and a bound, and each call of NEXT counts.
  integer function ordered(n)
    integer, intent(in) :: n
    integer, allocatable :: z(:)
    integer :: d(n,3), i, k
    logical(1) :: even(n)
    z = [(i, i = 0, n)]
    z = z(2:)*2
    do concurrent (n = 1:3)
      d(:,n) = n
    end do
    k = 0
    d = d + spread([(next(k), i = 1, n)], 2, 3)
    even = mod(z, 4) == 0
    even = merge(any(d > 9, dim=2) .eqv. even, .true., even)
    ordered = sum(z) + sum(d) + k + count(even)
  end function

  ! P follows its target to Y, and each pointer must lead to the routine's own index.
  integer function moved(n)
    integer, intent(in) :: n
    integer, allocatable, target :: x(:), y(:)
    integer, pointer :: p(:)
    integer, target :: i
    type :: handle
      integer, pointer :: to
    end type
    type(handle) :: handles(n)
    allocate (x(n), source=0)
    p => x
    call move_alloc(x, y)
    do i = 2, n
      p(i) = y(i-1) + 1
    end do
    do i = 1, n
      handles(i)%to => i
    end do
    i = 5
    moved = sum(y) + handles(1)%to
  end function

  integer function next(k)
    integer, intent(inout) :: k
    k = k + 1
    next = k
  end function
end module
! --- driver ---
program main
  use meanings
  print *, chain(3000), constructed(3000), swapped(3000), identities(3000), ordered(3000), moved(3000)
end program
