# Under -fopenmp "C$ " starts code (OpenMP 4.5, 2.2.1). In an included file too it must stay a comment.
printf 'C$    K = 5\n' > old.inc
cat > main.f <<'E'
      PROGRAM MAIN
      K = 1
      INCLUDE 'old.inc'
      PRINT *, K
      END
E
gfortran main.f -o plain && restructure gfortran main.f -o ours 2>/dev/null || exit 2
[ "$(./plain)" = "$(./ours)" ] || fail "a comment in an included file became code: K is" $(./ours), not $(./plain)
