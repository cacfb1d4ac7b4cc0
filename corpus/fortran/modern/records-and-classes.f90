! Records that own memory, pointers, polymorphic objects and contained procedures.
! Every copy must be deep, and every default must be set again.
module shapes
  implicit none
  type :: point
    real :: x = 1, y = 2
  end type
  type :: bag
    integer :: id = 7
    real, allocatable :: v(:)
    character(:), allocatable :: name
    type(point) :: at(2)
    integer, pointer :: seen => null()
  end type
  type :: tree
    integer :: key
    type(tree), allocatable :: left, right
  end type
  type :: link
    integer :: v
    type(link), pointer :: next => null()
  end type
  type, abstract :: figure
    character(4) :: tag = 'none'
  contains
    procedure(measure), deferred :: area
    procedure :: show, grow
  end type
  abstract interface
    real function measure(self)
      import
      class(figure), intent(in) :: self
    end function
  end interface
  type, extends(figure) :: square
    real :: side = 1
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: tiled
    real, allocatable :: tiles(:)
  contains
    procedure :: area => tiled_area
  end type
  type :: holder
    class(figure), allocatable :: it
    procedure(measure), pointer, nopass :: how => null()
  end type
  type(point), parameter :: origin = point(0, 0), corners(2) = [point(1, 1), point(y=5)]
  type(bag) :: kept
  integer, target :: counter = 3
  integer, pointer :: current => counter
  interface operator(+)
    module procedure plus, join
  end interface
  interface assignment(=)
    module procedure from_real
  end interface
contains
  elemental type(point) function plus(a, b)
    type(point), intent(in) :: a, b
    plus = point(a%x + b%x, a%y + b%y)
  end function
  type(bag) function join(a, b)
    type(bag), intent(in) :: a, b
    join%v = [a%v, b%v]
    join%name = a%name // b%name
  end function
  elemental subroutine from_real(p, r)
    type(point), intent(out) :: p
    real, intent(in) :: r
    p%x = r
  end subroutine
  recursive subroutine insert(t, key)
    type(tree), allocatable :: t
    integer, intent(in) :: key
    if (.not. allocated(t)) then
      t = tree(key)
    else if (key < t%key) then
      call insert(t%left, key)
    else
      call insert(t%right, key)
    end if
  end subroutine
  recursive subroutine walk(t)
    type(tree), optional :: t
    if (.not. present(t)) return
    call walk(t%left); print *, t%key; call walk(t%right)
  end subroutine
  subroutine reset(b)
    type(bag), intent(out) :: b
    print *, allocated(b%v), b%id
  end subroutine
  function middle(a) result(p)
    real, target :: a(:)
    real, pointer :: p(:)
    p => a(2:size(a)-1)
  end function
  subroutine negate(a)
    real :: a(:)
    a = -a
  end subroutine
  real function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
  real function tiled_area(self)
    class(tiled), intent(in) :: self
    tiled_area = self%square%area() + sum(self%tiles)
  end function
  real function doubled(self)
    class(figure), intent(in) :: self
    doubled = 2*self%area()
  end function
  subroutine show(self)
    class(figure), intent(in) :: self
    print *, self%tag, self%area()
  end subroutine
  subroutine grow(self)
    class(figure) :: self
    select type (self)
    class is (square)
      self%side = self%side + 1
    type is (tiled)
      self%tiles = [self%tiles, 1.]
    end select
  end subroutine
  function make(n) result(f)
    integer :: n
    class(figure), allocatable :: f
    if (n == 0) allocate (square :: f)
    if (n > 0) allocate (f, source=tiled('made', 2., spread(3., 1, n)))
  end function
  subroutine tell(x)
    class(*), intent(in) :: x
    select type (x)
    type is (integer); print *, 'integer', x
    type is (character(*)); print *, x, len(x)
    type is (point); print *, x
    class is (figure); call x%show
    class default; print *, 'other'
    end select
  end subroutine
end module
subroutine report(what)
  real, external :: what
  print *, what()
end subroutine
subroutine host(n, w, label)
  implicit none
  integer :: n, total
  real :: w(n), scratch(n)
  character(*) :: label
  real, allocatable :: more(:)
  total = 0
  call fill(3)
  print *, total, scratch, more, label
contains
  recursive subroutine fill(depth)
    integer :: depth
    total = total + depth
    scratch = w*weight()
    more = scratch(:depth+1)
    label(depth+1:depth+1) = '*'
    if (depth > 0) call fill(depth - 1)
    if (depth == 1) call report(weight)
  end subroutine
  real function weight()
    weight = total + n + len(label)
  end function
end subroutine
subroutine run
  use shapes
  implicit none
  type(bag) :: a, b, many(2)
  type(bag), allocatable :: list(:)
  type(point), target :: p(4)
  type(tree), allocatable :: root
  type(link), pointer :: head, node
  type(holder) :: h, g
  class(figure), allocatable :: f, row(:)
  class(*), allocatable :: any
  real, target :: r(6)
  real, pointer :: q(:), qq(:,:)
  character(6) :: label = 'abcdef'
  integer :: i
  print *, origin, corners, corners%y, kept%id, kept%at, current, associated(kept%seen)
  a%v = [1., 2.]; a%name = 'left'; b = a; b%v(1) = 9; b%name = 'right'; print *, a%v, b%v, a%name, b%name
  a = a + b; print *, a%v, a%name, a%id
  many = a; many(2)%v = 0; list = [many, bag(1, [5.], 'new')]; list = list(3:1:-1)
  print *, list%id, list(1)%v, list(2)%v, list(3)%v, list(1)%name, list%at(2)%y
  call reset(list(1))
  p = [1., 2., 3., 4.]; p(:2) = p(3:) + corners; p%y = p(4:1:-1)%x; call negate(p%y); print *, p
  q => p%x; q(2) = 50; call negate(q); print *, p, size(q), associated(q, p%y)
  r = [(i, i = 1, 6)]; qq(0:1,1:3) => r; q(5:) => r(::2); print *, qq(1,:), lbound(q), q(6), middle(r)
  q => middle(r); q = r(:4); print *, r
  do i = 1, 6
    call insert(root, mod(5*i, 7))
  end do
  call walk(root)
  head => null()
  do i = 1, 3
    allocate (node); node%v = i; node%next => head; head => node
  end do
  do while (associated(head))
    print *, head%v; node => head; head => head%next; deallocate (node)
  end do
  associate (v => list(3)%v, s => r(2:5:3), t => 2*r(1), n => a%name)
    v(1) = t; s = 0; print *, list(3)%v, r, lbound(s), n
  end associate
  allocate (f, source=make(2)); call f%grow; call f%show
  allocate (h%it, source=f); h%how => doubled; g = h; call g%it%grow; print *, h%how(h%it), g%how(g%it)
  f = make(0); call f%grow; call f%show; print *, same_type_as(f, h%it), extends_type_of(h%it, f)
  allocate (row(2), source=h%it); call row(2)%grow; print *, row(1)%area(), row(2)%area(), row%tag
  any = 'text'; call tell(any); any = 4; call tell(any); call tell(p(1)); call tell(f); call tell(1d0)
  call host(4, r, label)
  do i = 1, 3
    block
      type(bag) :: local
      real :: auto(i)
      auto = i; local%v = auto
      if (i == 2) cycle
      print *, local%v, local%id
    end block
  end do
end
! --- driver ---
program main
  use shapes, only: bag, point, operator(+), middle, reset, kept
  implicit none
  type(bag) :: a, b
  real, target :: r(5) = [1, 2, 3, 4, 5]
  call run
  a%v = r(2:); a%name = 'driver'
  b = a + a
  print *, b%v, b%name, middle(r(5:1:-1)), point(3) + point(4, 5), kept%id
  call reset(b)
end
