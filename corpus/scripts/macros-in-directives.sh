# The preprocessor expands macros in directives, so none of ours may use a word that the program has defined.
cat > s.c <<'E'
#include <stdio.h>
int main(void)
{
    long s = 0;
    for (int i = 0; i < 1000; i++)
        s += i % 7;
    printf("%ld\n", s);
}
E
survives 2997 --min-work=0 gcc -Dreduction=2 -Dsimd=4 s.c
fixed s.F 'K = 0' 'DO I = 1, 1000' 'K = K + MOD(I, 7)' 'END DO' 'PRINT *, K' END
survives 3003 --min-work=0 gfortran -DREDUCTION=2 -DSIMD=4 s.F
survives 3003 --min-work=0 gfortran -DREDUCE=2 s.F
holds out/s.F 'OMP PARALLEL'
