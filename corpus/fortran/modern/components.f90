! Loops over components, sections and the names of ASSOCIATE, each beside a twin that must stay serial.
module records
  implicit none
  integer, parameter :: dp = kind(1d0)
  type :: vec
    real(dp) :: x = 0, y = 0
  end type vec
  type :: cell
    real(dp), allocatable :: flux(:), old(:)
    real(dp) :: pull(2) = 0, mass = 1
    integer :: count = 0
  end type cell
  type :: mesh
    integer :: n = 0
    type(cell), allocatable :: cells(:)
    real(dp), allocatable :: u(:,:), v(:,:), work(:), bins(:)
    real(dp) :: total = 0
  end type mesh
  interface operator(+)
    module procedure plus
  end interface
contains
  pure type(vec) function plus(a, b)
    type(vec), intent(in) :: a, b
    plus = vec(a%x + b%x, a%y + b%y)
  end function plus

  subroutine ragged(m)
    type(mesh), intent(inout) :: m
    integer :: i, k
! expect: parallel
    do i = 2, m%n
      do k = 1, m%cells(i)%count
        m%cells(i)%flux(k) = m%cells(i)%flux(k) + m%cells(i-1)%old(1)
      end do
    end do
! expect: exactly serial
    do i = 2, m%n
      m%cells(i)%flux(1) = mod(3*m%cells(i-1)%flux(1) + m%cells(i)%flux(1), 64.0_dp)
    end do
! expect: parallel
    do i = 1, m%n
      call age(m%cells(i))
    end do
! expect: exactly serial
    do i = 2, m%n
      call take(m%cells(i), m%cells(i-1))
    end do
! expect: parallel
    do i = 1, m%n/2
      call age_all(m%cells(2*i-1:2*i))
    end do
! expect: exactly serial
    do i = 1, m%n - 1
      call age_all(m%cells(i+1:i:-1))
    end do
  end subroutine ragged

  subroutine age(c)
    class(cell), intent(inout) :: c
    c%old(:) = mod(c%old + 2*c%flux, 128.0_dp)
  end subroutine age

  subroutine age_all(c)
    type(cell), intent(inout) :: c(0:)
    integer :: k
    do k = 0, size(c) - 1
      c(k)%flux(1) = mod(c(k)%flux(1)*3 + k, 64.0_dp)
    end do
  end subroutine age_all

  subroutine take(to, from)
    type(cell), intent(inout) :: to
    type(cell), intent(in) :: from
    to%old(1) = mod(to%old(1) + 3*from%old(1), 64.0_dp)
  end subroutine take

  subroutine sums(m, moment)
    type(mesh), intent(inout) :: m
    type(vec), intent(inout) :: moment
    integer :: i, j
! expect: parallel
    do i = 1, m%n
      do j = 1, i - 1
        m%cells(i)%pull(1) = m%cells(i)%pull(1) + m%cells(j)%mass
        m%cells(j)%pull(1) = m%cells(j)%pull(1) - m%cells(i)%mass
      end do
    end do
! expect: parallel
    do i = 1, m%n
      m%bins(mod(m%cells(i)%count, 3)) = m%bins(mod(m%cells(i)%count, 3)) + m%cells(i)%mass
      m%total = m%total + m%cells(i)%pull(1)*i
      moment = moment + vec(m%cells(i)%mass, real(i, dp))
    end do
! expect: exactly serial
    do i = 1, m%n
      moment = vec(mod(moment%y + i, 32.0_dp), mod(3*moment%x, 32.0_dp))
    end do
  end subroutine sums

  subroutine columns(m)
    type(mesh), intent(inout) :: m
    real(dp), allocatable :: line(:)
    integer :: i, j
! expect: parallel
    do j = 1, size(m%u, 2)
      m%work(:) = m%u(:,j)
      call shift(m%work)
      m%u(:,j) = m%work
    end do
! expect: parallel
    do i = 1, size(m%u, 1)
      call shift(m%u(i,:))
    end do
! expect: exactly serial
    do i = 2, size(m%u, 1)
      call shift(m%u(i-1:i,1))
    end do
! expect: parallel
    do j = 1, size(m%u, 2)
      line = m%u(1:1+mod(j, 3),j) + 1
      m%v(1,j) = line(size(line)) + sum(line)
    end do
    associate (u => m%u, edge => m%v(2,:), n => m%n)
! expect: parallel
      do j = 1, n
        edge(j) = edge(j) + u(1,j) + m%v(1,max(j-1, 1))
      end do
! expect: exactly conditional
      do j = 2, n
        edge(j) = mod(3*m%v(2,j-1) + edge(j), 64.0_dp)
      end do
    end associate
! expect: parallel
    do j = 1, m%n
      associate (c => m%cells(j), twice => 2*m%u(1,j))
        c%mass = c%mass + twice + c%flux(1)
      end associate
    end do
! expect: exactly serial
    do j = 2, m%n
      associate (c => m%cells(j), before => m%cells(j-1))
        c%mass = mod(c%mass + 3*before%mass, 64.0_dp)
      end associate
    end do
  end subroutine columns

  subroutine shift(x)
    real(dp), intent(inout) :: x(:)
    integer :: k
    do k = 2, size(x)
      x(k) = mod(x(k) + 3*x(k-1), 64.0_dp)
    end do
  end subroutine shift

  ! The compiler copies all of A in and out around each call, since A may have gaps.
  subroutine packed(a, n)
    real(dp), intent(inout) :: a(:,:)
    integer, intent(in) :: n
    integer :: j
! expect: exactly serial
    do j = 1, n
      call bump(a, size(a, 1), j)
    end do
! expect: parallel
    do j = 1, n
      call bump(a(:,j), size(a, 1), 1)
    end do
  end subroutine packed

  subroutine bump(a, rows, j)
    integer, intent(in) :: rows, j
    real(dp), intent(inout) :: a(rows,*)
    a(1,j) = a(1,j) + 1
  end subroutine bump
end module records
! --- driver ---
program main
  use records
  implicit none
  type(mesh) :: m
  type(vec) :: moment
  integer :: i, j, n
  do n = 0, 300, 150
    m%n = n
    allocate (m%cells(n), m%u(6,n), m%v(6,n), m%work(6), m%bins(0:2))
    m%bins = 0
    do j = 1, n
      m%cells(j)%count = 1 + mod(j, 4)
      m%cells(j)%mass = mod(j, 7)
      m%cells(j)%flux = [(real(mod(i*j, 9), dp), i = 1, m%cells(j)%count)]
      m%cells(j)%old = m%cells(j)%flux + 1
      m%u(:,j) = [(mod(i*j, 11), i = 1, 6)]
      m%v(:,j) = j
    end do
    call ragged(m)
    call sums(m, moment)
    if (n > 0) call columns(m)
    call packed(m%u(1::2,:), n)
    print *, m%total, m%bins, moment, sum([(j*sum(m%u(:,j) + m%v(:,j)), j = 1, n)])
    print *, sum([(j*(sum(m%cells(j)%flux + m%cells(j)%old) + m%cells(j)%mass), j = 1, n)])
    if (n > 0) print *, m%work
    deallocate (m%cells, m%u, m%v, m%work, m%bins)
  end do
end program main
