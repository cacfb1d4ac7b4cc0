/* Runs each generated loop at every trip count up to 40 and at some longer ones. Each array
   is tried with its last element against an unmapped page, and then with its first. */
#include <stdio.h>
#include <sys/mman.h>

enum { ARRAYS = 6, ROOM = 1 << 16 };
struct array { int kind, stride, lowest, highest; };
extern struct loop {
    double (*run)(int, void *, void *, void *, void *, void *, void *);
    struct array arrays[ARRAYS];
} loops[];

int two = 2;
const int table[8] = {3, -1, 4, 1, -5, 2, 0, -2};
static char *pages[ARRAYS];

static long size(struct array a) { return a.kind == 'd' || a.kind == 'l' ? 8 : 4; }
static long count(struct array a, int n) { return n ? a.stride * (n - 1) + a.highest - a.lowest + 1 : 0; }

/* Returns an element, and leaves a new value in its place. */
static long exchange(struct array a, void *data, long i, long value)
{
#define EXCHANGE(type) { long old = ((type *)data)[i]; ((type *)data)[i] = value; return old; }
    switch (a.kind) {
    case 'd': EXCHANGE(double)
    case 'f': EXCHANGE(float)
    case 'l': EXCHANGE(long)
    default: EXCHANGE(int)
    }
}

static unsigned long run(struct loop *l, int n, int at_end)
{
    char *data[ARRAYS], *p[ARRAYS];
    for (int k = 0; k < ARRAYS; k++) {
        struct array a = l->arrays[k];
        data[k] = pages[k] + at_end * (ROOM - count(a, n) * size(a));
        p[k] = data[k] - a.lowest * size(a);
        for (long i = 0; i < count(a, n); i++)
            exchange(a, data[k], i, (i * i + 3 * k * i + n) % 7 - 3);
    }
    unsigned long sum = (long)l->run(n, p[0], p[1], p[2], p[3], p[4], p[5]);
    for (int k = 0; k < ARRAYS; k++)
        for (long i = 0; i < count(l->arrays[k], n); i++)
            sum = sum * 1000003 + exchange(l->arrays[k], data[k], i, 0);
    return sum;
}

int main(void)
{
    for (int k = 0; k < ARRAYS; k++) {
        pages[k] = (char *)mmap(0, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
        if (mprotect(pages[k], ROOM, PROT_READ | PROT_WRITE))
            return 1;
    }
    for (struct loop *l = loops; l->run; l++) {
        unsigned long sum = 0;
        for (int n = 0; n < 200; n += n < 40 ? 1 : 13)
            sum = sum * 31 + run(l, n, 0) * 7 + run(l, n, 1);
        printf("loop%d %lx\n", (int)(l - loops), sum);
        fflush(stdout);
    }
    return 0;
}
