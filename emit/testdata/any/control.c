#include <stdio.h>
#define TWICE(x) ((x) + (x))

struct point { int x, y; };

int main(void)
{
    struct point points[3] = {{1, 2}, {3, 4}, {5, 6}}, *p = points;
    int i, j, n = 3, s = 0;
    unsigned bits = 5;

    for (i = 0; i < n; i++) {
        /* a local that hides nothing */
        int t = TWICE(i), u[2] = {1, 2};
        for (j = 0; j < 4; j++) {
            if (j == 1)
                continue; // odd
            if (j == 3)
                break;
            else if (i == 2)
                goto next;
            s += t * (j - -u[1]) - (i - j) +
                 p[i].y;
        }
        switch (i) {
        case 0:
        case 1:
            s -= 3;
            break;
        default:
            continue;
        }
    next:
        bits = (bits << 1 | 1) ^ (unsigned)(s & 3);
        /* the end of the body */
    }
    do {
        s += (p++)->x ? 1 : 2;
    } while (p < points + 3);
    while (n--)
        printf("a string \
   in two lines %d\n", n);
again:
    if (++n < 3)
        goto again;
    printf("%d %u %d\n", s, bits, n);
    return 0;
}
