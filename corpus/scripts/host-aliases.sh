# A contained routine gets a second name for an array of its host: directly, through the host's own arguments, or
# through another contained routine. Each loop below is then a recurrence.
step() { printf '%s\n' "subroutine step($1)" "real(8) $2" 'do i = 1, n' "$3" 'end do' 'end subroutine'; }
relay() { printf '%s\n' 'subroutine relay(v)' 'real(8) v(*)' 'call step(v)' 'end subroutine'; }
{
    printf '%s\n' 'real(8) w(8000,3)' 'w = 0' 'n = 7999' 'call direct(n, w(2,1), w(1,1))' \
        'call relayed(n, w(2,2), w(1,2))' 'call twice(n, w(2,3), w(1,3), w)' 'print *, int(w(8000,:))' 'call own(n)' end
    printf '%s\n' 'subroutine direct(n, a, x)' 'real(8) a(*), x(*)' 'call step(x)' contains
    step u 'u(*)' 'a(i) = u(i) + 1' && echo end
    printf '%s\n' 'subroutine relayed(n, a, x)' 'real(8) a(*), x(*)' 'call relay(x)' contains
    relay && step u 'u(*)' 'a(i) = u(i) + 1' && echo end
    printf '%s\n' 'subroutine twice(n, a, x, y)' 'real(8) a(*), x(*), y(*)' 'call step(x, y, y)' contains
    step 'u, p, q' 'u(*), p(*), q(*)' 'a(i) = u(i) + 1 + p(i) - q(i)' && echo end
    printf '%s\n' 'subroutine own(n)' 'real(8) a(8000)' 'a = 0' 'call relay(a(2))' 'print *, int(a(8000))' contains
    relay && step u 'u(*)' 'u(i) = a(i) + 1' && echo end
} > host.f90
survives '7999 7999 7999 7999' --min-work=0 gfortran host.f90
