# With -fopenmp libgfortran calls pthread routines that it names only weakly, and that a static link leaves out.
printf '      PROGRAM HELLO\n      PRINT *, 42\n      END\n' > hello.f
gfortran -static hello.f -o plain && ./plain > want || exit 2
restructure gfortran -static hello.f -o ours 2>/dev/null || exit 2
{ ./ours > got; } 2>/dev/null; status=$?
[ $status = 0 ] && cmp -s want got || fail "a -static hello world exits with $status and writes $(wc -c < got) bytes"
