# A helper in another file names the scratch that each thread needs a copy of.
printf 'extern double w[8], a[1000];\nvoid ends(int i);\n' > shared.h
printf '#include "shared.h"\nvoid ends(int i)\n{\n    w[0] = i;\n    w[7] = 2;\n}\n' > ends.c
cat > main.c <<'C'
#include <stdio.h>
#include "shared.h"
double w[8], a[1000];
int main(void)
{
    for (int i = 0; i < 1000; i++)
        a[i] = 0;
    sweep();
    printf("%g\n", a[999]);
}
C
cat > sweep.c <<'C'
#include "shared.h"
void sweep(void)
{
    for (int i = 0; i < 1000; i++) {
        ends(i);
        for (int k = 1; k < 7; k++)
            w[k] = w[k - 1] + w[7];
        a[i] = w[i % 7];
    }
}
C
sed -i 's/^void ends/void sweep(void);\n&/' shared.h
survives 1009 --min-work=0 --disable=inline gcc main.c sweep.c ends.c
holds out/sweep.c 'static void ends_own'

# The helper's text would mean something else in the other file.
sed -i 's/= 2;/= step;/; s/^void ends/static double step = 2;\n&/' ends.c
survives 1009 --min-work=0 --disable=inline gcc main.c sweep.c ends.c
lacks out/sweep.c 'ends_own'
