! Array functions, intrinsics, constructors, reallocation and masks, each once.
! The statements overlap in every way that needs a temporary.
module tools
  implicit none
  integer, parameter :: dp = kind(1d0)
  integer, parameter :: grid(2,3) = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  integer :: k
  integer, parameter :: squares(5) = [(k*k, k = 1, 5)]
  real(dp) :: start(4) = 2*[1.5_dp, 2.5_dp, 3.5_dp, 4.5_dp]
  character(3) :: words(3) = ['one', 'two', 'six']
contains
  function ramp(n, first) result(r)
    integer, intent(in) :: n
    integer, intent(in), optional :: first
    integer :: r(n), i
    r = [(i, i = 1, n)]
    if (present(first)) r = r + first - 1
  end function
  recursive function reversed(a) result(r)
    integer, intent(in) :: a(0:)
    integer :: r(size(a))
    if (size(a) > 0) r = [reversed(a(1:)), a(0)]
  end function
  function evens(a) result(r)
    integer, intent(in) :: a(:)
    integer, allocatable :: r(:)
    r = pack(a, mod(a, 2) == 0)
  end function
  function shout(s) result(r)
    character(*), intent(in) :: s
    character(len(s)+1) :: r
    r = s // '!'
  end function
  function twice(s) result(r)
    character(*), intent(in) :: s
    character(:), allocatable :: r
    r = s // s
  end function
  elemental integer function clip(v, top)
    integer, intent(in) :: v
    integer, intent(in), optional :: top
    clip = v
    if (present(top)) clip = min(v, top)
  end function
  elemental subroutine swap(a, b)
    integer, intent(inout) :: a, b
    integer :: t
    t = a; a = b; b = t
  end subroutine
  subroutine bump(a, n)
    integer :: n, a(n)
    a = a + 100
  end subroutine
  subroutine relay(a, by)
    integer :: a(-1:)
    integer, value, optional :: by
    print *, lbound(a), ubound(a), is_contiguous(a), present(by)
    call bump(a, size(a))
    call dense(a)
    if (present(by)) a(0) = by
  end subroutine
  subroutine dense(a)
    integer, contiguous :: a(:)
    a(1) = -a(1)
  end subroutine
  subroutine tops(a, top, mask)
    integer :: a(:)
    integer, optional :: top(:)
    logical, optional :: mask(:)
    print *, clip(a, top), sum(a, mask=mask)
  end subroutine
end module
subroutine run
  use tools
  implicit none
  integer :: a(10), m(3,4), i, j, ix(3), st
  integer, allocatable :: b(:), c(:,:)
  real(dp) :: x(5), e(0)
  logical :: l(2,2)
  complex :: z(2)
  character(:), allocatable :: s, list(:)
  character(40) :: msg
  print *, grid, squares, start, words, grid(2,:), squares(2:4)
  a = ramp(10); m = reshape(ramp(12, 5), shape(m))
  print *, reversed(a(2:9:2)), evens(a), size(evens(a(1:1)))
  a(2:10) = a(1:9); print *, a
  a = a(10:1:-1) + a(3); print *, a
  ix = [3, 1, 2]; a(ix) = a(1:3); ix(ix) = ix + 0; print *, a, ix, m(ix, 2), m(2, ix(:2))
  print *, sum(m), sum(m, 1), sum(m, dim=2, mask=m > 8), product(m(:,1)), maxval(m, 2), minval(m, m > 100)
  print *, maxloc(m), minloc(m, 1), maxloc(a, 1, back=.true.), findloc(m, 9), findloc(words, 'two'), maxloc(a, a < 0)
  print *, count(m > 7), count(m > 7, 2), any(m > 15, 1), all(m > 4), iall(a), iany(a), iparity(a), parity(a > 4)
  print *, transpose(m), cshift(a, 3), cshift(m, [1, -1, 2], 2), eoshift(a, -2), eoshift(m, 1, [7, 8, 9, 6]), eoshift(words, 1)
  print *, spread(ix, 1, 2), spread(4, 1, 3), pack(m, m > 12, ramp(6)), unpack(ix, a > 8 .and. a < 11, -a)
  print *, reshape(a, [2, 3], order=[2, 1]), reshape(ix, [2, 4], [0, 9]), matmul(m, transpose(m)), matmul(ix, m), matmul(m, a(:4))
  x = [3, -4, 12, 0, 84]; print *, norm2(x), maxval(e), minval(e), dot_product(x, x), maxloc(e), sum(x, x > 0)
  l = reshape([.true., .false., .false., .true.], [2, 2]); print *, matmul(l, l), dot_product(l(:,1), l(:,2))
  z = [(1, 2), (3, -4)]; print *, dot_product(z, z), z%im, abs(z); z%re = 0; print *, z
  print *, transfer('abcdefgh', a), transfer(a(1:2), 1_8), transfer(1633837924, 'xxxx'), transfer(a, [1_2], 3)
  b = a(3:6); print *, lbound(b), b
  b = [b, b]; print *, b
  deallocate (b); allocate (b(-2:2), source=7); b = b + ramp(5); print *, lbound(b), ubound(b), b
  allocate (c, mold=m); c = 1; c = transpose(m); print *, shape(c), c
  allocate (b(3), stat=st); print *, st
  deallocate (b); deallocate (b, stat=st); print *, st, allocated(b)
  block
    integer, allocatable :: d(:,:)
    call move_alloc(c, d); print *, allocated(c), d(2,:)
  end block
  s = 'ab'; s = s // shout(s) // twice('cd'); print *, s, len(s); s = s(3:); print *, s
  list = words // '-'; list = [character(6) :: list, 'longer one']; print *, list, len(list), list(:)(2:3)
  call swap(a(1:5), a(10:6:-1)); print *, a, clip(a, 7)
  call relay(m(2,:)); call relay(m(:,3), 5); call bump(m(1,::2), 2); print *, m
  call tops(a(:3)); call tops(a(:3), [9, 9, 1], [.true., .false., .true.])
  where (a > 8)
    a = a(10:1:-1)
    where (a > 5) a = -a
  elsewhere (a > 6)
    a = sum(a)
  elsewhere
    a = 0
  end where
  print *, a
  i = -1
  forall (i = 2:9, a(i) /= 0) a(i) = a(i-1) + a(i+1)
  forall (i = 1:3)
    ix(i) = ix(4-i)
    forall (j = 1:ix(i)) m(i,j) = m(j,i)
    m(i,3:) = m(4-i,:2)
  end forall
  do concurrent (i = 1:3, j = 1:4, i /= j)
    if (i == 3) cycle
    m(i,j) = m(i,j) + i*j
  end do
  print *, a, ix, m, i
  write (msg, '(10i4)') ramp(10); read (msg, *) a(10:2:-2), m(ix,1); print *, a, m
  print *, merge('yes', 'no ', a(:3) > 0), len_trim(words(:)(2:)), [(words(i)(:2), i = 1, 3)], [((i*j, i = 1, j), j = 1, 3)]
end
! --- driver ---
program main
  use tools
  implicit none
  integer :: m(3,4)
  call run
  m = reshape(ramp(12), [3, 4])
  m(2,:) = ramp(4, first=20)
  call relay(m(1,::2), 5)
  call relay(m(3,4:1:-1))
  print *, m, evens(m(:,2)), shout('a'), twice('bc'), start
end
