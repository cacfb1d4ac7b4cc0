/* A cell has 2 bytes, and the closed form of p must step by as many. */
enum __attribute__((packed)) state { DEAD, ALIVE };
struct cell { enum state state; unsigned char age; };
void stamp(int n, unsigned char *p)
{
    for (int i = 0; i < n; i++) {
        *p = i & 1;
        p += sizeof(struct cell);
    }
}
/* --- driver --- */
#include <stdio.h>
void stamp(int, unsigned char *);
static unsigned char bytes[8000];
int main(void)
{
    long sum = 0;
    stamp(1000, bytes);
    for (int i = 0; i < 8000; i++)
        sum += (long)i * bytes[i];
    printf("%ld\n", sum);
}
