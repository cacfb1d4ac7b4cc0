! I*(I-1)/2 is no parity: the nests over a packed matrix keep their steps, and may take any order.
subroutine unpack(n, p, b)
  integer :: n, i, j, k
  double precision :: p(*), b(n, n)
  k = 0
  ! expect: conditional by interchange
  do i = 1, n
    do j = 1, i
      k = k + 1
      b(i, j) = p(k)
    end do
  end do
end subroutine

subroutine packed_product(n, a, b, c)
  integer :: n, i, j, k, ij
  double precision :: a(n, n), b(n, n), c(*), s
  ij = 0
  ! expect: conditional by threads
  do i = 1, n
    do j = 1, i
      ij = ij + 1
      s = 0
      do k = 1, n
        s = s + a(i, k)*b(k, j)
      end do
      c(ij) = s
    end do
  end do
end subroutine

! Each row needs the one before it.
subroutine accumulate(n, p)
  integer :: n, i, j
  double precision :: p(*)
  ! expect: exactly serial
  do i = 2, n
    do j = 1, i - 1
      p(i*(i - 1)/2 + j) = p(i*(i - 1)/2 + j) + p((i - 1)*(i - 2)/2 + i - j)/2
    end do
  end do
end subroutine

! --- driver ---
program main
  integer :: n, i, m
  double precision, allocatable :: p(:), a(:, :), b(:, :), c(:)
  do n = 0, 201, 67
    m = n*(n + 1)/2
    allocate (p(m), c(m), a(n, n), b(n, n))
    p = [(1 + mod(7*i, 13), i = 1, m)]
    a = reshape([(1 + mod(5*i, 11), i = 1, n*n)], [n, n])
    b = 1
    call unpack(n, p, b)
    call packed_product(n, a, b, c)
    call accumulate(n, p)
    print *, sum(a*b), sum(c*[(mod(i, 17), i = 1, m)]), sum(p)
    deallocate (p, c, a, b)
  end do
end program
