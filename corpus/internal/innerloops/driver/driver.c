/* Runs each generated loop at every trip count up to 40 and at some longer ones. Each array
   is tried with its last element against an unmapped page, and then with its first. */
#include <stdio.h>
#include <sys/mman.h>

enum { ARRAYS = 6, ROOM = 1 << 16 };
struct array { int kind, stride, lowest, highest, fill; };
enum { PLAIN, WITH_ODDITIES, ENDS_IN_NINE, STARTS_WITH_NINE };
extern struct loop {
    double (*run)(int, void *, void *, void *, void *, void *, void *);
    struct array arrays[ARRAYS];
} loops[];

int two = 2;
const int table[8] = {3, -1, 4, 1, -5, 2, 0, -2};
static char *pages[ARRAYS];

/* Returns a number that tells NaNs and the two zeros apart. */
double code(double x) { return x != x ? 77 : x == 0 && __builtin_signbit(x) ? 55 : 2 * x; }

static long size(struct array a) { return a.kind == 'd' || a.kind == 'l' ? 8 : 4; }
static long count(struct array a, int n) { return n ? a.stride * (n - 1) + a.highest - a.lowest + 1 : 0; }

/* Returns an element, and leaves a new value in its place. */
static long exchange(struct array a, void *data, long i, double value)
{
#define EXCHANGE(type) { double old = ((type *)data)[i]; ((type *)data)[i] = value; return old != old ? 77 : old; }
    switch (a.kind) {
    case 'd': EXCHANGE(double)
    case 'f': EXCHANGE(float)
    case 'l': EXCHANGE(long)
    default: EXCHANGE(int)
    }
}

static double first_value(struct array a, int k, long i, int n)
{
    long usual = (i * i + 3 * k * i + n) % 7 - 3;
    if (a.fill == ENDS_IN_NINE && i == count(a, n) - 1 || a.fill == STARTS_WITH_NINE && i == 0)
        return 9;
    if (a.fill != WITH_ODDITIES || a.kind == 'i' || a.kind == 'l')
        return usual;
    if (n % 4 == 1 && i == n * n % 37)
        return __builtin_nan("");
    if (n % 3 == 0 && usual * (n % 2 ? 1 : -1) >= 0) /* a zero is the greatest, or the least */
        return (i * i / 5 + n) % 3 ? 0.0 : -0.0;
    return usual + (i == n * 5 / 7) * (n % 5 - 2) * 4;
}

static unsigned long run(struct loop *l, int n, int at_end)
{
    char *data[ARRAYS], *p[ARRAYS];
    for (int k = 0; k < ARRAYS; k++) {
        struct array a = l->arrays[k];
        data[k] = pages[k] + at_end * (ROOM - count(a, n) * size(a));
        p[k] = data[k] - a.lowest * size(a);
        for (long i = 0; i < count(a, n); i++)
            exchange(a, data[k], i, first_value(a, k, i, n));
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
